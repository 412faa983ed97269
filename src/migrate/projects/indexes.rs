//! libGDX's names: `run_3` is the region `run` with index 3, even alone, and no other number is an index.

use std::collections::{HashMap, HashSet};

use super::cover::{Reach, Wish, escaped};
use super::project::{Atlas, Project};
use crate::source::SourceFile;
use crate::support::names::split_number;
use crate::support::wording::first_few;

pub(super) const NO_ANIMATION: &str = "animation = false";

fn stem(file: &SourceFile) -> &str {
    file.stem_of_nine_patch().unwrap_or(file.stem())
}

/// The name and the index.
fn split_index(stem: &str) -> Option<(&str, &str)> {
    let is_index = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    stem.rsplit_once('_').filter(|(name, digits)| !name.is_empty() && is_index(digits))
}

/// Adds what makes the `libgdx` format name regions so. Files that fail the test have no index.
pub(super) fn carry(project: &mut Project, atlas: &mut Atlas, has_indexes: impl Fn(&SourceFile) -> bool) {
    let Atlas { art, rules, lone_frames, .. } = atlas;
    rules.extend(art.rules(project, Reach::Folders, None, |file| (!has_indexes(file)).then(|| NO_ANIMATION.into())));
    if !project.engine.has_format("libgdx") {
        return;
    }
    // As atlasmith groups them.
    let mut series: HashMap<&str, Vec<&SourceFile>> = HashMap::new();
    let numbered = art.files.iter().filter(|file| has_indexes(file));
    let numbered = Vec::from_iter(numbered.filter_map(|file| Some((file, split_number(stem(file))?.name))));
    for &(file, name) in &numbered {
        series.entry(name).or_default().push(file);
    }
    let indexed: HashMap<&str, usize> = series
        .iter()
        .map(|(&name, files)| (name, files.iter().filter(|file| split_index(stem(file)).is_some()).count()))
        .collect();
    let plain_names: HashSet<&str> = art.files.iter().map(stem).collect();
    let (mut wishes, mut renumbered, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
    for (file, own_name) in numbered {
        let Some((name, index)) = split_index(stem(file)) else {
            if series[own_name].len() > 1 {
                wishes.push(Wish { file, line: Some(NO_ANIMATION.into()) });
            }
            continue;
        };
        wishes.push(Wish { file, line: None });
        let is_alone = indexed[own_name] == 1;
        if name != own_name || (is_alone && plain_names.contains(name)) {
            renamed.push(stem(file));
        } else if is_alone {
            lone_frames.push((name.to_owned(), escaped(stem(file))));
            if index.contains(|digit| digit != '0') {
                renumbered.push(stem(file));
            }
        }
    }
    rules.extend(art.rules_for(project, &wishes, Reach::Series, None));
    if !renumbered.is_empty() {
        project.lost.push(format!("{}: a frame that is alone gets the index 0", first_few(&renumbered)));
    }
    if !renamed.is_empty() {
        project.lost.push(format!("{}: the region is not named as libGDX splits it at `_`", first_few(&renamed)));
    }
}
