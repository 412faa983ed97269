//! Makes an atlas name its regions as libGDX's packer does.
//!
//! There, `run_3` is the region `run` with index 3, even alone, and no other number is an index.

use std::collections::{HashMap, HashSet};

use super::cover::{GlobReach, WantedLine};
use super::migration::{AtlasDraft, Migration};
use crate::config::escape_glob;
use crate::model::Format;
use crate::source::SourceFile;
use crate::support::names::split_number;
use crate::support::wording::first_few;

/// The line of a rule that keeps numbered files from becoming frames.
const NO_ANIMATION: &str = "animation = false";

/// Splits `run_3` into the name and the index, as libGDX does. It gives `None` if there is no index.
fn split_index(stem: &str) -> Option<(&str, &str)> {
    let is_index = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    stem.rsplit_once('_').filter(|(name, digits)| !name.is_empty() && is_index(digits))
}

/// Adds the rules and animations that make the `libgdx` format give each region its old name and index.
///
/// Files for which `has_indexes` is false get no index, and are no frames in any format.
pub(super) fn carry(migration: &mut Migration, atlas: &mut AtlasDraft, has_indexes: impl Fn(&SourceFile) -> bool) {
    let AtlasDraft { art, rules, single_frame_animations, .. } = atlas;
    rules.extend(
        art.rules(migration, GlobReach::Folders, None, |file| (!has_indexes(file)).then(|| NO_ANIMATION.into())),
    );
    if !migration.engine.formats.contains(&Format::Libgdx) {
        return;
    }
    // The numbered files, each with the name of the animation that atlasmith would put it in.
    let mut numbered = Vec::new();
    let mut series: HashMap<&str, Vec<&SourceFile>> = HashMap::new();
    for file in art.files.iter().filter(|file| has_indexes(file)) {
        if let Some(parts) = split_number(file.plain_stem()) {
            numbered.push((file, parts.name));
            series.entry(parts.name).or_default().push(file);
        }
    }
    // How many files of each series have an index to libGDX.
    let mut indexed_counts = HashMap::new();
    for (&name, files) in &series {
        indexed_counts.insert(name, files.iter().filter(|file| split_index(file.plain_stem()).is_some()).count());
    }
    let plain_names: HashSet<&str> = art.files.iter().map(SourceFile::plain_stem).collect();
    let mut wanted_lines = Vec::new();
    let mut renumbered = Vec::new();
    let mut renamed = Vec::new();
    for (file, series_name) in numbered {
        let Some((name, index)) = split_index(file.plain_stem()) else {
            if series[series_name].len() > 1 {
                wanted_lines.push(WantedLine { file, line: Some(NO_ANIMATION.into()) });
            }
            continue;
        };
        wanted_lines.push(WantedLine { file, line: None });
        let is_alone = indexed_counts[series_name] == 1;
        if name != series_name || (is_alone && plain_names.contains(name)) {
            renamed.push(file.plain_stem());
        } else if is_alone {
            single_frame_animations.push((name.to_owned(), escape_glob(file.plain_stem())));
            if index.contains(|digit| digit != '0') {
                renumbered.push(file.plain_stem());
            }
        }
    }
    rules.extend(art.rules_for(migration, &wanted_lines, GlobReach::Series, None));
    if !renumbered.is_empty() {
        migration.lost.push(format!("{}: a frame that is alone gets the index 0", first_few(&renumbered)));
    }
    if !renamed.is_empty() {
        migration.lost.push(format!("{}: the region is not named as libGDX splits it at `_`", first_few(&renamed)));
    }
}
