//! Regions whose names a chosen format refuses. Their user cannot rename a file, so they are renamed here.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::Source;
use super::animation::Sequence;
use crate::model::{Diagnostic, diagnostic};
use crate::support::names::without_png;
use crate::support::wording::quoted;

const UNUSUAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'_').remove(b'-').remove(b'.');

/// Returns a warning for each that it has renamed.
pub(crate) fn rename_refused(
    sources: &mut [Source],
    sequences: &mut [Sequence],
    faults: &[Diagnostic],
) -> Vec<Diagnostic> {
    let refused: HashSet<&str> = faults.iter().filter_map(|fault| fault.sprite()).collect();
    let mut taken: HashSet<String> = sources.iter().map(|source| without_png(source.path()).to_lowercase()).collect();
    let (mut warnings, mut number) = (Vec::new(), 1);
    for source in sources.iter_mut().filter(|source| source.is_region()) {
        if !refused.contains(source.path()) && !refused.contains(source.name()) {
            continue;
        }
        let (old, stem) = (quoted(source.name()), without_png(source.path()));
        let escaped = percent_encode(stem.as_bytes(), UNUSUAL).to_string();
        let mut new = escaped.clone();
        while !taken.insert(new.to_lowercase()) {
            number += 1;
            new = format!("{escaped}~{number}");
        }
        source.path = (new + &source.path()[stem.len()..]).into();
        source.settings.iter_mut().for_each(|settings| settings.gdx = None);
        let (file, new) = (source.file.file.file_name().unwrap_or_default().display(), quoted(source.name()));
        warnings.push(
            diagnostic!(RegionRenamed, "{file}: a format cannot hold the name of region {old}, so it becomes {new}")
                .of_sprite(source.name()),
        );
    }
    for Sequence { animation, frames, .. } in sequences {
        let names = Vec::from_iter(frames.iter().map(|&frame| sources[frame].name().to_owned()));
        animation.is_numbered &= names == animation.frames;
        animation.frames = names;
    }
    warnings
}
