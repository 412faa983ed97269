//! Decides which files of an output folder are written and deleted. Nothing here looks at the disk.
//!
//! This is the one rule, which `docs/teams.md` states for users:
//!
//! 1. A file is replaced or deleted only if the manifest lists it with the content that it has now, line ends aside.
//! 2. A file that already equals the output is adopted, and an empty one may be replaced.
//! 3. While the manifest has conflict markers, the text files that either side lists may be replaced. Git
//!    never mixes two pages, so a page must still have the content of one side.
//! 4. Any other file stops the atlas if it is in the way, and stays if it is not.
//! 5. `force` replaces such a file. It deletes nothing more, and never touches an input.

use std::collections::{HashMap, HashSet};

use super::entry::{Digest, Entry};
use crate::support::names::fold_case;
use crate::support::sorting::distinct;

/// What the disk holds under one name.
#[derive(Clone, Debug)]
pub(super) enum Found {
    File(FoundFile),
    /// A file that some atlas reads.
    Input,
    Folder,
    /// A link that leads nowhere, a pipe or a device.
    Special,
}

/// An ordinary file in the output folder, or one that a link there leads to.
#[derive(Clone, Debug, Default)]
pub(super) struct FoundFile {
    /// Its content as it is, and then with other line ends. There are none if it cannot be read.
    pub digests: Vec<Digest>,
    pub is_text: bool,
    pub has_conflict_markers: bool,
    pub is_read_only: bool,
    /// Whether a link leads to it.
    pub is_linked: bool,
}

impl FoundFile {
    fn is_empty(&self) -> bool {
        self.digests.first().is_some_and(|digest| digest.length == 0)
    }

    fn has_any_of(&self, digests: &[Digest]) -> bool {
        digests.iter().any(|digest| self.digests.contains(digest))
    }
}

/// Another atlas's record of a file.
pub(super) struct Claim<'a> {
    pub atlas: &'a str,
    pub digest: Digest,
}

/// Everything that the decision depends on.
pub(super) struct Situation<'a> {
    /// The files that the old manifest lists.
    pub listed: &'a [Entry],
    /// The listed files of atlases that give up their names to this one. They may be replaced, and are not deleted.
    pub surrendered: &'a [Entry],
    /// The folded names of the files whose manifest has conflict markers.
    pub merging: &'a HashSet<String>,
    /// The files of the other atlases that stay in the folder, by their folded names.
    pub claims: &'a HashMap<String, Claim<'a>>,
    /// The pages and data files that the atlas has now.
    pub outputs: &'a [Entry],
    /// The shared files that it has now. They have taken in what was in their place, so they may always replace it.
    pub shared: &'a [Entry],
    /// What exists under the names of `listed`, `outputs` and `shared`.
    pub disk: &'a HashMap<String, Found>,
    pub force: bool,
    /// Whether `listed` was written for another config or command. Without `force` the run would have been refused,
    /// so it deletes nothing.
    pub takes_over: bool,
    /// Whether the plan is only reported. Read-only files are then no obstacle.
    pub is_check: bool,
}

/// What a run does to the folder. It does nothing if there are obstacles.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Plan {
    pub write: Vec<String>,
    pub delete: Vec<String>,
    /// Listed files that are no longer outputs, and that stay all the same.
    pub spare: Vec<(String, Spared)>,
    pub obstacles: Vec<(String, Obstacle)>,
}

/// Why a file that is no longer an output is not deleted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spared {
    Changed,
    Linked,
    OtherOwner,
}

/// Why a file cannot be written or deleted.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Obstacle {
    /// No manifest lists the file. `force` overrides this.
    Unlisted,
    /// The manifest lists it with other content. `force` overrides this.
    Changed,
    ReadOnly,
    Input,
    Folder,
    Special,
    /// This other atlas has a file of the name.
    OtherAtlas(String),
    /// The atlas itself has a second file whose name differs at most in case.
    Duplicate,
}

/// Applies the rule.
pub(super) fn plan(situation: &Situation) -> Plan {
    let mut plan = Plan::default();
    plan_deletions(situation, &mut plan);
    plan_writes(situation, &mut plan);
    plan
}

/// Deals with the listed files that the atlas no longer has.
fn plan_deletions(situation: &Situation, plan: &mut Plan) {
    let current: HashSet<&str> = situation.outputs.iter().chain(situation.shared).map(|entry| &*entry.path).collect();
    let listed = digests_by_name(situation.listed);
    let surrendered = digests_by_name(situation.surrendered);
    // Earlier releases listed kept layouts among the outputs. Those are shared files, and are never deleted.
    let old_outputs = situation.listed.iter().filter(|entry| !entry.is_layout());
    let leftovers = distinct(old_outputs.map(|entry| &*entry.path).filter(|path| !current.contains(path)));
    for path in leftovers {
        let name = fold_case(path);
        let Some(Found::File(file)) = situation.disk.get(path) else { continue };
        let is_unchanged =
            file.has_any_of(&listed[&name]) || (situation.merging.contains(&name) && file.has_conflict_markers);
        // After a merge two atlases can list one name. The file is then ours only if it has our content and not theirs.
        let is_of_other =
            situation.claims.get(&name).is_some_and(|claim| !is_unchanged || file.has_any_of(&[claim.digest]));
        if is_of_other || surrendered.contains_key(&name) {
            continue;
        }
        let path = path.to_owned();
        if !is_unchanged {
            plan.spare.push((path, Spared::Changed));
        } else if file.is_linked {
            plan.spare.push((path, Spared::Linked));
        } else if situation.takes_over {
            plan.spare.push((path, Spared::OtherOwner));
        } else if file.is_read_only && !situation.is_check {
            plan.obstacles.push((path, Obstacle::ReadOnly));
        } else {
            plan.delete.push(path);
        }
    }
}

/// Deals with the files that the atlas has now.
fn plan_writes(situation: &Situation, plan: &mut Plan) {
    let listed = digests_by_name(situation.listed.iter().chain(situation.surrendered));
    // An old name that differs only in case may be the very same file, so deleting it calls for writing the new one.
    let deleted: HashSet<String> = plan.delete.iter().map(|path| fold_case(path)).collect();
    let mut taken = HashSet::new();
    let outputs = situation.outputs.iter().map(|entry| (entry, false));
    let shared = situation.shared.iter().map(|entry| (entry, true));
    for (entry, is_shared) in outputs.chain(shared) {
        let name = fold_case(&entry.path);
        let found = situation.disk.get(&entry.path);
        let obstacle = match found {
            Some(Found::Input) => Some(Obstacle::Input),
            _ if let Some(claim) = situation.claims.get(&name) => Some(Obstacle::OtherAtlas(claim.atlas.to_owned())),
            _ if !taken.insert(name.clone()) => Some(Obstacle::Duplicate),
            Some(Found::Folder) => Some(Obstacle::Folder),
            Some(Found::Special) => Some(Obstacle::Special),
            Some(Found::File(file)) if file.has_any_of(&[entry.digest]) && !deleted.contains(&name) => continue,
            Some(Found::File(file)) if file.is_read_only && !situation.is_check => Some(Obstacle::ReadOnly),
            Some(Found::File(file)) if is_shared || situation.force || file.has_any_of(&[entry.digest]) => None,
            Some(Found::File(file)) => {
                obstacle_to_replacing(file, listed.get(&name), situation.merging.contains(&name))
            }
            None => None,
        };
        match obstacle {
            Some(obstacle) => plan.obstacles.push((entry.path.clone(), obstacle)),
            None => plan.write.push(entry.path.clone()),
        }
    }
}

/// Whether `file` may hold work of the user's. `listed` are the contents that manifests record under its name.
fn obstacle_to_replacing(file: &FoundFile, listed: Option<&Vec<Digest>>, is_merging: bool) -> Option<Obstacle> {
    match listed {
        _ if file.is_empty() => None,
        Some(listed) if (is_merging && file.is_text) || file.has_any_of(listed) => None,
        Some(_) => Some(Obstacle::Changed),
        None => Some(Obstacle::Unlisted),
    }
}

/// The contents that are recorded under each folded name. A merge or a killed run leaves more than one.
fn digests_by_name<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> HashMap<String, Vec<Digest>> {
    let mut digests: HashMap<String, Vec<Digest>> = HashMap::new();
    for entry in entries {
        digests.entry(fold_case(&entry.path)).or_default().push(entry.digest);
    }
    digests
}

#[cfg(test)]
mod tests;
