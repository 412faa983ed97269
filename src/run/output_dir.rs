//! A folder that an atlas writes to: its output folder, or the one for its previews.

use std::path::{Path, PathBuf};

use super::job::{Job, JobContext};
use super::{Owner, owner};
use crate::model::{Error, ErrorKind, Remedy, Result, diagnostic};
use crate::output::{Destination, Manifest, OwnerMark};
use crate::support::files;
use crate::support::parallel;

/// A folder that an atlas writes to.
pub(super) struct OutputDir<'a> {
    /// The path as the user has written it.
    pub folder: &'a Path,
    /// The same path without links or `..`, for comparing it with others.
    pub real_folder: PathBuf,
    /// What the atlas's manifest there is to say about its owner.
    owner: Option<OwnerMark>,
    pub is_for_previews: bool,
}

/// What an atlas finds in one of its folders when its job starts.
pub(super) struct OutputDirState<'a> {
    pub dir: &'a OutputDir<'a>,
    pub destination: Destination<'a>,
    /// The last run's manifest, if the cache may trust it.
    pub manifest: Option<Manifest>,
}

impl<'a> OutputDir<'a> {
    pub fn new(folder: &'a Path, owner: &Owner, table: &str, is_for_previews: bool) -> Self {
        let real_folder = files::resolve(folder);
        Self { folder, owner: owner.mark(&real_folder, table), real_folder, is_for_previews }
    }

    /// Reads the job's manifest in this folder. It fails if the atlas there belongs to another config or command.
    pub fn state(&'a self, job: &'a Job, context: &'a JobContext) -> Result<OutputDirState<'a>> {
        let run = context.run;
        let manifest = Manifest::read(self.folder, job.name);
        let their_mark = manifest.as_ref().and_then(|manifest| manifest.owner.as_ref()).filter(|_| !run.owns_folder);
        let inputs = &job.config.settings.inputs;
        let rival = their_mark.and_then(|theirs| owner::rival(self.owner.as_ref(), theirs, inputs, &self.real_folder));
        // Two owners of one atlas would replace each other's work at every run.
        if let Some(rival) = rival.as_ref().filter(|_| !run.force) {
            let fix = format!("give one another name or output, or take it over with {}", Remedy::Force);
            let fault = diagnostic!(OtherOwner, "the atlas `{}` in this folder belongs to {rival}; {fix}", job.name);
            return Err(Error::at(ErrorKind::Output, self.folder, fault));
        }
        let destination = Destination {
            folder: self.folder,
            atlas: job.name,
            known: context.folders.get(&self.real_folder),
            inputs: context.inputs,
            check: run.check,
            force: run.force,
            is_private: run.owns_folder,
            takes_over: rival.is_some(),
        };
        let manifest = manifest.filter(|_| !run.force).and_then(|manifest| destination.manifest_for_cache(manifest));
        Ok(OutputDirState { dir: self, destination, manifest })
    }
}

impl OutputDirState<'_> {
    /// Whether the last run had this fingerprint and this owner, and all its files are as it left them.
    pub fn is_up_to_date(&self, fingerprint: Option<u128>) -> bool {
        let (Some(manifest), Some(fingerprint)) = (&self.manifest, fingerprint) else { return false };
        let entries = manifest.entries();
        let check = |index: usize| entries[index].is_intact(self.dir.folder).then_some(()).ok_or(());
        manifest.owner == self.dir.owner
            && manifest.has_fingerprint(fingerprint)
            && parallel::try_each_index(entries.len(), &check).is_ok()
    }

    /// The manifest for this run, still without files.
    pub fn new_manifest(&self, fingerprint: Option<u128>) -> Manifest {
        Manifest { owner: self.dir.owner.clone(), fingerprint, ..Manifest::default() }
    }
}
