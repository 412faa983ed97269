//! The output folders of a run: which atlases they hold before it, and which of those are gone and can be removed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::atlas_config::FoundArt;
use super::job::Job;
use super::owner::{self, Relation};
use super::{AtlasConfig, Batch, Owner};
use crate::model::Result;
use crate::output::{self, Changes, Destination, Inputs, Ledger, Manifest, OutputFolder, OwnerMark};
use crate::support::files;

/// Every folder that a batch writes to, or has written to before.
pub(super) struct Folders {
    by_real_path: BTreeMap<PathBuf, OutputFolder>,
    /// The real paths of those that the tables name now.
    in_use: BTreeSet<PathBuf>,
    /// The real paths of the folders in which targets get folders of their own.
    homes_of_targets: BTreeSet<PathBuf>,
    pub gone: Vec<GoneAtlas>,
    ledger: Option<Ledger>,
}

/// An atlas that this batch's owner once wrote, and that none of its tables was found to make.
pub(super) struct GoneAtlas {
    pub folder: PathBuf,
    pub name: String,
    /// The table that made it.
    pub table: String,
    /// The target that writes to its folder now, if one does.
    pub target: Option<String>,
    /// The folders that an atlas of its name goes to now, as the user has written them.
    new_folders: Vec<String>,
}

impl Folders {
    /// Looks into the folders. `found` is the art of the tables whose search has succeeded.
    pub fn survey(batch: &Batch, jobs: &[Job], found: &[FoundArt]) -> Self {
        // Nobody knows which atlases such a table makes, so none of its old ones counts as gone.
        let has_failed = |table: &str| {
            let versions = batch.configs.iter().filter(|config| config.name == table).count();
            found.iter().filter(|art| art.config.name == table).count() < versions
        };
        let in_use = batch.output_folders();
        let ledger = batch.owner.ledger();
        let mut by_real_path = BTreeMap::new();
        let mut all_gone = Vec::new();
        for path in in_use.union(&ledger.as_ref().map(Ledger::folders).unwrap_or_default()) {
            let mut folder = OutputFolder::read(path);
            let writers = jobs.iter().filter(|job| job.dirs().any(|dir| dir.real_folder == *path));
            folder.planned = writers.map(|job| job.name.to_owned()).collect();
            if let Some(ours) = batch.owner.mark(path, "") {
                let writes_here = |config: &&AtlasConfig| {
                    config.settings.output_folders().any(|folder| files::resolve(folder) == *path)
                };
                let mut gone = gone_atlases(path, &folder, &ours);
                if !gone.is_empty() {
                    let target = batch.configs.iter().find(writes_here).and_then(|config| config.target.as_ref());
                    for gone in &mut gone {
                        let namesakes = jobs.iter().filter(|job| job.name == gone.name);
                        gone.new_folders = namesakes.map(|job| job.output.folder.display().to_string()).collect();
                        gone.target = target.cloned();
                    }
                }
                folder.gone =
                    gone.iter().filter(|gone| !has_failed(&gone.table)).map(|gone| gone.name.clone()).collect();
                all_gone.extend(gone);
            }
            by_real_path.insert(path.clone(), folder);
        }
        Self { by_real_path, in_use, homes_of_targets: homes_of_targets(batch), gone: all_gone, ledger }
    }

    pub fn get(&self, real_path: &Path) -> &OutputFolder {
        &self.by_real_path[real_path]
    }

    /// Clears what killed runs have left, and records every folder before anything is written to it.
    pub fn prepare_for_writing(&mut self) -> Result<()> {
        for path in self.by_real_path.keys() {
            output::remove_stale_staging(path)?;
        }
        self.update_ledger()
    }

    /// Calls `remove` for each atlas that is certainly gone and `is_wanted`, and forgets it if that returns true. The
    /// folder of a gone target goes with its last file.
    pub fn remove_gone(
        &mut self,
        is_wanted: impl Fn(&GoneAtlas) -> bool,
        mut remove: impl FnMut(&GoneAtlas, &OutputFolder) -> bool,
    ) {
        self.gone.retain(|gone| {
            let folder = &self.by_real_path[&gone.folder];
            let is_removed = folder.gone.contains(&gone.name) && is_wanted(gone) && remove(gone, folder);
            let is_of_target = gone.folder.parent().is_some_and(|home| self.homes_of_targets.contains(home));
            if is_removed && is_of_target && !self.in_use.contains(&gone.folder) {
                output::remove_folder_if_empty(&gone.folder);
            }
            !is_removed
        });
    }

    /// Records, beside the config, the folders that are in use or still hold a gone atlas.
    pub fn update_ledger(&mut self) -> Result<()> {
        let Some(ledger) = &mut self.ledger else { return Ok(()) };
        ledger.record(&self.in_use.iter().chain(self.gone.iter().map(|gone| &gone.folder)).cloned().collect())
    }
}

impl GoneAtlas {
    /// Deletes its files or, for a `check`, only reports them. `known` is what its folder holds.
    pub fn remove(&self, known: &OutputFolder, inputs: &Inputs, check: bool) -> Result<Changes> {
        let destination = Destination {
            folder: &self.folder,
            atlas: &self.name,
            known,
            inputs,
            check,
            force: false,
            is_private: false,
            takes_over: false,
        };
        destination.remove(&self.new_folders)
    }
}

/// The real paths of the config's output folder, and of the folders that hold one named after a target.
fn homes_of_targets(batch: &Batch) -> BTreeSet<PathBuf> {
    let mut homes = BTreeSet::new();
    if let Owner::Config { output: Some(output), .. } = &batch.owner {
        homes.insert(output.as_path());
    }
    for config in &batch.configs {
        let is_named_after_target =
            |folder: &&Path| config.target.as_ref().is_some_and(|target| folder.ends_with(target));
        homes.extend(config.settings.output_folders().filter(is_named_after_target).filter_map(Path::parent));
    }
    homes.into_iter().map(files::resolve).collect()
}

/// The atlases in a folder that the owner `ours` wrote, and that this run does not make.
fn gone_atlases(path: &Path, folder: &OutputFolder, ours: &OwnerMark) -> Vec<GoneAtlas> {
    let owner_of = |atlas: &String| Manifest::read(path, atlas)?.owner;
    let mut owners_of_planned: Option<Vec<OwnerMark>> = None;
    let mut gone = Vec::new();
    for name in folder.unplanned() {
        let Some(theirs) = owner_of(name) else { continue };
        let is_ours = match owner::relation(ours, &theirs, path) {
            Relation::Same => true,
            // An owner that may have moved counts as this one only if this run makes one of its atlases too.
            Relation::Former => {
                let owners =
                    owners_of_planned.get_or_insert_with(|| folder.planned.iter().filter_map(owner_of).collect());
                owners.iter().any(|owner| owner.id == theirs.id && owner.whereabouts == theirs.whereabouts)
            }
            Relation::Other => false,
        };
        if is_ours {
            gone.push(GoneAtlas {
                folder: path.to_owned(),
                name: name.clone(),
                table: theirs.table,
                target: None,
                new_folders: Vec::new(),
            });
        }
    }
    gone
}
