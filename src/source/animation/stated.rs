//! Finds, among an atlas's sprites, the frames of the animations that the data files of existing atlases state.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::Step;
use crate::import::StatedAnimation;
use crate::model::{Diagnostic, SpriteId, diagnostic};
use crate::source::Source;
use crate::support::wording::{counted, first_few};

/// An animation of a data file, with the sprites that are its frames.
pub(super) struct ResolvedAnimation<'a> {
    /// The name in the new atlas. It starts with the data file's name if other files have an animation of that name.
    pub name: String,
    pub stated: &'a StatedAnimation,
    /// The frames that are in the new atlas. There is at least one.
    pub steps: Vec<Step>,
}

/// An animation, and the data file that states it.
struct Statement<'a> {
    data_file: &'a Path,
    animation: &'a StatedAnimation,
}

/// The stated animations that have a frame among the sources. Warns of those that lack some of their frames.
pub(super) fn resolve<'a>(sources: &[Source<'a>], warnings: &mut Vec<Diagnostic>) -> Vec<ResolvedAnimation<'a>> {
    let mut animations_by_file = BTreeMap::new();
    let mut regions_by_path = HashMap::new();
    for (id, source) in SpriteId::of_each(sources) {
        if let Some(page) = source.file.page() {
            animations_by_file.insert(source.file.disk_path.as_path(), &*page.animations);
            regions_by_path.insert(source.path(), id);
        }
    }

    let mut resolved = Vec::new();
    let mut incomplete = Vec::new();
    for same_name in group_by_name(animations_by_file).into_values() {
        let is_in_several_files = same_name[0].data_file != same_name[same_name.len() - 1].data_file;
        for Statement { data_file, animation: stated } in same_name {
            let steps = find_steps(stated, &regions_by_path);
            // If its own file has its first frame and this atlas has none, they are excluded or go to another atlas.
            let is_left_out_on_purpose = steps.is_empty() && stated.starts_in_own_file;
            if steps.len() < stated.frames.len() && !is_left_out_on_purpose {
                incomplete.push(stated.name.as_str());
            }
            if steps.is_empty() {
                continue;
            }
            // The files of several characters may each have an `idle`.
            let name = match data_file.file_prefix() {
                Some(stem) if is_in_several_files => format!("{}/{}", stem.display(), stated.name),
                _ => stated.name.clone(),
            };
            resolved.push(ResolvedAnimation { name, stated, steps });
        }
    }

    if !incomplete.is_empty() {
        let count = counted(incomplete.len(), "animation");
        let names = first_few(&incomplete);
        warnings.push(diagnostic!(
            IncompleteAnimation,
            "frames are missing from {count}: {names}; give the data files of all pages"
        ));
    }
    resolved
}

/// The frames of an animation that are among these regions, with their durations.
fn find_steps(animation: &StatedAnimation, regions_by_path: &HashMap<&str, SpriteId>) -> Vec<Step> {
    let mut steps = Vec::new();
    for (index, frame) in animation.frames.iter().enumerate() {
        if let Some(&sprite) = regions_by_path.get(frame.as_str()) {
            steps.push(Step { sprite, duration: animation.durations.get(index).copied() });
        }
    }
    steps
}

/// Groups the animations of all data files by name. Linked sheets may each list the same animation with the same
/// frames, which then counts once.
fn group_by_name<'a>(
    animations_by_file: BTreeMap<&'a Path, &'a [StatedAnimation]>,
) -> BTreeMap<&'a str, Vec<Statement<'a>>> {
    let mut groups: BTreeMap<&str, Vec<Statement>> = BTreeMap::new();
    for (data_file, animations) in animations_by_file {
        for animation in animations {
            let same_name = groups.entry(&animation.name).or_default();
            let is_copy = same_name
                .first()
                .is_some_and(|first| first.data_file != data_file && first.animation.frames == animation.frames);
            if !is_copy {
                same_name.push(Statement { data_file, animation });
            }
        }
    }
    groups
}
