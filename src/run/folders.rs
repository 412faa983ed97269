//! The output folders of a run: which atlases they hold before it, and which of those are gone and can be removed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::atlas_config::FoundArt;
use super::job::Job;
use super::owner::{self, Relation};
use super::{AtlasConfig, Batch};
use crate::model::Result;
use crate::output::{self, Changes, Destination, Inputs, Ledger, Manifest, OutputFolder, OwnerMark};
use crate::support::files;

/// Every folder that a batch writes to, or has written to before.
pub(super) struct Folders {
    by_real_path: BTreeMap<PathBuf, OutputFolder>,
    /// The real paths of those that the tables name now.
    in_use: BTreeSet<PathBuf>,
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
                    gone.iter_mut().for_each(|gone| gone.target = target.cloned());
                }
                folder.gone =
                    gone.iter().filter(|gone| !has_failed(&gone.table)).map(|gone| gone.name.clone()).collect();
                all_gone.extend(gone);
            }
            by_real_path.insert(path.clone(), folder);
        }
        Self { by_real_path, in_use, gone: all_gone, ledger }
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

    /// Calls `remove` for each atlas that is certainly gone and `is_wanted`, and forgets it if that returns true.
    pub fn remove_gone(
        &mut self,
        is_wanted: impl Fn(&GoneAtlas) -> bool,
        mut remove: impl FnMut(&GoneAtlas, &OutputFolder) -> bool,
    ) {
        self.gone.retain(|gone| {
            let folder = &self.by_real_path[&gone.folder];
            !(folder.gone.contains(&gone.name) && is_wanted(gone) && remove(gone, folder))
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
        destination.remove()
    }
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
            gone.push(GoneAtlas { folder: path.to_owned(), name: name.clone(), table: theirs.table, target: None });
        }
    }
    gone
}
