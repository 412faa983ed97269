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
        let destination = Destination {
            folder: self.folder,
            atlas: job.name,
            known: folders.get(&self.real_folder),
            inputs,
            check: run.check,
            replace_any: run.force || run.owns_folder,
        };
        let last = Manifest::read(self.folder, job.name);
        if let Some(last) = last.as_ref().filter(|_| !destination.replace_any) {
            self.refuse_atlas_of_rival(job, last)?;
        }
        Ok(Visit { site: self, destination, last: last.filter(|last| !last.is_damaged && !run.force) })
    }

    /// Two owners of one atlas would replace each other's work at every run.
    fn refuse_atlas_of_rival(&self, job: &Job, last: &Manifest) -> Result<()> {
        let Some((ours, theirs)) = self.owner.as_ref().zip(last.owner.as_ref()) else { return Ok(()) };
        let Some(rival) = owner::rival(ours, theirs, &job.table.settings.inputs, &self.real_folder) else {
            return Ok(());
        };
        let fix = "give one another name or output, or take it over with --force";
        let cause = fault!("the atlas `{}` in this folder belongs to {rival}; {fix}", job.name);
        Err(Error::at(ErrorKind::Output, self.folder, cause))
    }
}

impl Visit<'_> {
    /// Whether the last run had this fingerprint, and the folder is as it left it.
    pub fn is_fresh(&self, fingerprint: Option<u128>) -> bool {
        self.last.as_ref().is_some_and(|last| {
            last.owner == self.site.owner
                && cache::is_fresh(last, fingerprint, self.site.folder)
                && !self.destination.has_orphans(last)
        })
    }

    pub fn new_manifest(&self, fingerprint: Option<u128>) -> Manifest {
        Manifest { owner: self.site.owner.clone(), fingerprint, ..Manifest::default() }
    }
}
