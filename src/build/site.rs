//! A folder that an atlas writes to: its output, or the one for its previews.

use std::path::{Path, PathBuf};

use super::job::{Job, Shared};
use super::{Owner, cache, owner};
use crate::model::{Error, ErrorKind, Result, fault};
use crate::output::{Destination, Manifest, OwnerMark};
use crate::support::files;

pub(super) struct Site<'a> {
    pub folder: &'a Path,
    /// The same in its one true spelling.
    pub real_folder: PathBuf,
    pub owner: Option<OwnerMark>,
    pub is_for_previews: bool,
}

/// A site as one atlas finds it.
pub(super) struct Visit<'a> {
    site: &'a Site<'a>,
    pub destination: Destination<'a>,
    /// Unless it is damaged, or the run is forced.
    pub last: Option<Manifest>,
}

impl<'a> Site<'a> {
    pub fn new(folder: &'a Path, owner: &Owner, table: &str, is_for_previews: bool) -> Self {
        let real_folder = files::resolve(folder);
        Self { folder, owner: owner.mark(&real_folder, table), real_folder, is_for_previews }
    }

    pub fn visit(&'a self, job: &'a Job, Shared { run, inputs, folders, .. }: &'a Shared) -> Result<Visit<'a>> {
        let manifest = Manifest::read(self.folder, job.name);
        let their_mark = manifest.as_ref().and_then(|manifest| manifest.owner.as_ref()).filter(|_| !run.owns_folder);
        let inputs_of_job = &job.table.settings.inputs;
        let rival =
            their_mark.and_then(|theirs| owner::rival(self.owner.as_ref(), theirs, inputs_of_job, &self.real_folder));
        // Two owners of one atlas would replace each other's work at every run.
        if let Some(rival) = rival.as_ref().filter(|_| !run.force) {
            let fix = "give one another name or output, or take it over with --force";
            let cause = fault!("the atlas `{}` in this folder belongs to {rival}; {fix}", job.name);
            return Err(Error::at(ErrorKind::Output, self.folder, cause));
        }
        let destination = Destination {
            folder: self.folder,
            atlas: job.name,
            known: folders.get(&self.real_folder),
            inputs,
            check: run.check,
            force: run.force,
            is_private: run.owns_folder,
            takes_over: rival.is_some(),
        };
        let last = manifest.filter(|_| !run.force).and_then(|manifest| destination.manifest_for_cache(manifest));
        Ok(Visit { site: self, destination, last })
    }
}

impl Visit<'_> {
    /// Whether the last run had this fingerprint, and the folder is as it left it.
    pub fn is_fresh(&self, fingerprint: Option<u128>) -> bool {
        self.last
            .as_ref()
            .is_some_and(|last| last.owner == self.site.owner && cache::is_fresh(last, fingerprint, self.site.folder))
    }

    pub fn new_manifest(&self, fingerprint: Option<u128>) -> Manifest {
        Manifest { owner: self.site.owner.clone(), fingerprint, ..Manifest::default() }
    }
}
