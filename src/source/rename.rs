//! Renames the regions of existing atlases whose names a chosen format refuses. For loose art that is an error, but a
//! region has no file that its user could rename.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::Source;
use super::animation::Sequence;
use crate::import;
use crate::model::{Diagnostic, diagnostic};
use crate::support::names::without_png;
use crate::support::wording::quoted;

/// The characters that a new name writes as `%XX`, like a URL: all but ASCII letters, digits and `/_-.`.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'_').remove(b'-').remove(b'.');

/// Gives a safe and unique name to each region that one of `faults` is about, and updates the animations to match.
/// Returns a warning for each renamed region.
pub(crate) fn rename_refused(
    sources: &mut [Source],
    sequences: &mut [Sequence],
    faults: &[Diagnostic],
) -> Vec<Diagnostic> {
    let refused: HashSet<&str> = faults.iter().filter_map(|fault| fault.sprite()).collect();
    let mut taken: HashSet<String> = sources.iter().map(|source| without_png(source.path()).to_lowercase()).collect();
    let mut warnings = Vec::new();
    let mut last_number = 1;
    for source in sources.iter_mut().filter(|source| source.is_region()) {
        if !refused.contains(source.path()) && !refused.contains(source.name()) {
            continue;
        }
        let old_name = quoted(source.name());
        let (stem, extension) = source.path().split_at(without_png(source.path()).len());
        let escaped = percent_encode(stem.as_bytes(), ESCAPED).to_string();
        let mut new_stem = escaped.clone();
        while !taken.insert(new_stem.to_lowercase()) {
            last_number += 1;
            new_stem = format!("{escaped}~{last_number}");
        }
        source.path = (new_stem + extension).into();
        if let Some(settings) = &mut source.settings {
            import::forget_original_name(settings);
        }

        let file = source.file.disk_path.file_name().unwrap_or_default().display();
        let new_name = quoted(source.name());
        let warning = diagnostic!(
            RegionRenamed,
            "{file}: a format cannot hold the name of region {old_name}, so it becomes {new_name}"
        );
        warnings.push(warning.of_sprite(source.name()));
    }

    for Sequence { animation, frames, .. } in sequences {
        let names: Vec<String> = frames.iter().map(|&frame| sources[frame].name().to_owned()).collect();
        if names != animation.frames {
            animation.is_numbered = false;
            animation.frames = names;
        }
    }
    warnings
}
