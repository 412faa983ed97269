//! The animations that the data files of existing atlases state, with their frames found among an atlas's sprites.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::listed::Step;
use crate::import::StatedAnimation;
use crate::model::{Diagnostic, SpriteId, diagnostic};
use crate::source::Source;
use crate::support::wording::{counted, first_few};

pub(super) struct Found<'a> {
    pub name: String,
    pub stated: &'a StatedAnimation,
    pub steps: Vec<Step>,
}

pub(super) fn find<'a>(sources: &[Source<'a>], warnings: &mut Vec<Diagnostic>) -> Vec<Found<'a>> {
    let (mut by_file, mut by_path) = (BTreeMap::new(), HashMap::new());
    for (id, source) in SpriteId::of_each(sources) {
        if let Some(page) = source.file.page() {
            by_file.insert(source.file.file.as_path(), &*page.animations);
            by_path.insert(source.path(), id);
        }
    }
    let (mut found, mut incomplete) = (Vec::new(), Vec::new());
    for namesakes in by_name(by_file).into_values() {
        for &(file, stated) in &namesakes {
            let mut steps = Vec::new();
            for (at, frame) in stated.frames.iter().enumerate() {
                steps.extend(by_path.get(frame.as_str()).map(|&id| (id, stated.durations.get(at).copied())));
            }
            // One that has no frame here belongs to another atlas of the table, or is excluded.
            if steps.len() < stated.frames.len() && !(steps.is_empty() && stated.starts_here) {
                incomplete.push(stated.name.as_str());
            }
            // Every character has its `idle`.
            let is_in_several_files = namesakes[0].0 != namesakes[namesakes.len() - 1].0;
            let prefix = file.file_prefix().filter(|_| is_in_several_files).map(|stem| format!("{}/", stem.display()));
            found.push(Found { name: prefix.unwrap_or_default() + &stated.name, stated, steps });
        }
    }
    if !incomplete.is_empty() {
        let (count, names) = (counted(incomplete.len(), "animation"), first_few(&incomplete));
        warnings.push(diagnostic!(
            IncompleteAnimation,
            "frames are missing from {count}: {names}; give the data files of all pages"
        ));
    }
    found.retain(|one| !one.steps.is_empty());
    found
}

/// Linked sheets may each list the same animation, which then counts once.
fn by_name<'a>(
    by_file: BTreeMap<&'a Path, &'a [StatedAnimation]>,
) -> BTreeMap<&'a str, Vec<(&'a Path, &'a StatedAnimation)>> {
    let mut by_name: BTreeMap<&str, Vec<(&Path, &StatedAnimation)>> = BTreeMap::new();
    for (file, animations) in by_file {
        for stated in animations {
            let namesakes = by_name.entry(&stated.name).or_default();
            if namesakes.first().is_none_or(|(other, first)| *other == file || first.frames != stated.frames) {
                namesakes.push((file, stated));
            }
        }
    }
    by_name
}
