//! The output folders of a run: what they hold before it, and the removal of the atlases that are gone after it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::batch::Failure;
use super::job::Job;
use super::owner::{self, Relation};
use super::{Batch, Outcome};
use crate::model::Result;
use crate::output::{self, Destination, Inputs, Ledger, Manifest, OutputFolder, OwnerMark};

pub(super) struct Folders {
    /// By real path.
    by_path: BTreeMap<PathBuf, OutputFolder>,
    /// Those that the tables name now.
    in_use: BTreeSet<PathBuf>,
    pub gone: Vec<GoneAtlas>,
    ledger: Option<Ledger>,
}

/// An atlas that this run's owner wrote, and that none of its tables was found to make.
pub(super) struct GoneAtlas {
    folder: PathBuf,
    pub name: String,
    pub table: String,
}

impl Folders {
    /// `is_faulty` tells the tables whose atlases are not known, and so not gone.
    pub fn survey(batch: &Batch, jobs: &[Job], is_faulty: impl Fn(&str) -> bool) -> Self {
        let (in_use, ledger) = (batch.output_folders(), batch.owner.ledger());
        let mut folders = Self { by_path: BTreeMap::new(), in_use, gone: Vec::new(), ledger };
        for path in folders.in_use.union(&folders.ledger.as_ref().map(Ledger::folders).unwrap_or_default()) {
            let mut folder = OutputFolder::read(path);
            for job in jobs.iter().filter(|job| job.sites().any(|site| site.real_folder == *path)) {
                folder.planned.insert(job.name.to_owned());
            }
            if let Some(ours) = batch.owner.mark(path, "") {
                for gone in gone_atlases(path, &folder, &ours) {
                    if !is_faulty(&gone.table) {
                        folder.gone.insert(gone.name.clone());
                    }
                    folders.gone.push(gone);
                }
            }
            folders.by_path.insert(path.clone(), folder);
        }
        folders
    }

    pub fn get(&self, real_path: &Path) -> &OutputFolder {
        &self.by_path[real_path]
    }

    /// Clears what killed runs left, and notes every folder before anything is written to it.
    pub fn open(&mut self) -> Result<()> {
        for path in self.by_path.keys() {
            output::clear_litter(path)?;
        }
        self.update_ledger()
    }

    /// Removes those of the gone atlases that are `wanted`.
    pub fn remove_gone(
        &mut self,
        wanted: impl Fn(&GoneAtlas) -> bool,
        inputs: &Inputs,
        check: bool,
        outcome: &mut Outcome,
    ) -> Result<()> {
        for gone in std::mem::take(&mut self.gone) {
            let (folder, known) = (&gone.folder, &self.by_path[&gone.folder]);
            if known.gone.contains(&gone.name) && wanted(&gone) {
                let destination = Destination {
                    folder,
                    atlas: &gone.name,
                    known,
                    inputs,
                    check,
                    force: false,
                    is_private: false,
                    takes_over: false,
                };
                match destination.remove() {
                    Ok(changes) => {
                        outcome.report.removed.extend(changes.removed.iter().map(|path| folder.join(path)));
                        outcome.report.warnings.extend(changes.warnings);
                    }
                    Err(error) => {
                        outcome.failures.push(Failure { name: gone.name.clone(), error });
                        self.gone.push(gone);
                    }
                }
            } else {
                self.gone.push(gone);
            }
        }
        if check { Ok(()) } else { self.update_ledger() }
    }

    fn update_ledger(&mut self) -> Result<()> {
        let Some(ledger) = &mut self.ledger else { return Ok(()) };
        ledger.record(&self.in_use.iter().chain(self.gone.iter().map(|gone| &gone.folder)).cloned().collect())
    }
}

/// An owner that may have moved counts as this one only if this run makes one of its atlases too.
fn gone_atlases(path: &Path, folder: &OutputFolder, ours: &OwnerMark) -> Vec<GoneAtlas> {
    let owner_of = |atlas: &String| Manifest::read(path, atlas)?.owner;
    let (mut gone, mut taken_over) = (Vec::new(), None);
    for name in folder.unplanned() {
        let Some(theirs) = owner_of(name) else { continue };
        let is_ours = match owner::relation(ours, &theirs, path) {
            Relation::Same => true,
            Relation::Former => {
                let marks =
                    taken_over.get_or_insert_with(|| Vec::from_iter(folder.planned.iter().filter_map(owner_of)));
                marks.iter().any(|mark| mark.id == theirs.id && mark.whereabouts == theirs.whereabouts)
            }
            Relation::Other => false,
        };
        if is_ours {
            gone.push(GoneAtlas { folder: path.to_owned(), name: name.clone(), table: theirs.table });
        }
    }
    gone
}
