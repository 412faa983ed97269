//! Bringing an output folder in line with an atlas: what to write, what to delete, and what never to touch.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{Entry, Manifest};
use super::staging::Lock;
use super::{File, Inputs};
use crate::encode::png;
use crate::model::{Error, ErrorKind, Result};
use crate::support::{files, limits};

/// Where one atlas goes. Nothing here runs on the thread pool, where waiting for the lock could block its holder.
pub(crate) struct Destination<'a> {
    pub folder: &'a Path,
    pub atlas: &'a str,
    pub inputs: &'a Inputs<'a>,
    /// Only tell what would change.
    pub check: bool,
    /// Also replace files that no earlier run wrote.
    pub replace_any: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub written: Vec<String>,
    pub removed: Vec<String>,
}

impl Destination<'_> {
    /// Writes the files that differ, and deletes those that the atlas no longer has. `manifest` gains the files.
    /// `neighbours` are the atlases that the folder holds.
    pub fn update(&self, files: &[File], mut manifest: Manifest, neighbours: &[String]) -> Result<Changes> {
        manifest.files = files.iter().map(Entry::of).collect();
        let lock = (!self.check).then(|| Lock::take(self.folder)).transpose()?;
        self.refuse_conflicts(files, neighbours)?;
        let known = Manifest::read(self.folder, self.atlas);
        let old = known.clone().unwrap_or_default();
        let current: HashSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let stale = self.removable(old.files.iter().filter(|entry| !current.contains(entry.path.as_str())));
        let leaving: HashSet<String> = stale.iter().map(|path| path.to_lowercase()).collect();
        let manifest_file = manifest.to_file(self.atlas);
        let differs = files
            .iter()
            .zip(&manifest.files)
            .filter(|(file, entry)| !entry.is_intact(self.folder) || leaving.contains(&file.path.to_lowercase()));
        let changed: Vec<&File> = differs.map(|(file, _)| file).collect();
        self.refuse_foreign_files(files, &changed, known.as_ref())?;
        let mut changes = Changes { written: changed.iter().map(|file| file.path.clone()).collect(), removed: stale };
        let manifest_changed = !Entry::of(&manifest_file).is_intact(self.folder);
        changes.written.extend(manifest_changed.then(|| manifest_file.path.clone()));
        let Some(lock) = lock.filter(|_| !changes.written.is_empty()) else { return Ok(changes) };

        let mut staging = lock.staging(self.atlas)?;
        // If the run is killed half way, this manifest lets the next one account for every file.
        let interim = Manifest {
            fingerprint: None,
            drawings: Vec::new(),
            files: [&manifest.files[..], &old.files].concat(),
            ..manifest
        };
        let interim = staging.stage(&interim.to_file(self.atlas))?;
        let staged: Vec<_> =
            changed.into_iter().chain([&manifest_file]).map(|file| staging.stage(file)).collect::<Result<_>>()?;
        staging.install(interim)?;
        // Stale files go first, as a new name that differs only in case may be the same file.
        changes.removed.iter().try_for_each(|path| staging.withdraw(path))?;
        staged.into_iter().try_for_each(|staged| staging.install(staged))?;
        staging.keep();
        Ok(changes)
    }

    /// Deletes an atlas that no longer exists, and returns its files.
    pub fn remove(&self, manifest: &Manifest) -> Result<Vec<PathBuf>> {
        let lock = (!self.check).then(|| Lock::take(self.folder)).transpose()?;
        let mut paths = self.removable(manifest.files.iter());
        paths.push(Manifest::file_name(self.atlas));
        if let Some(lock) = lock {
            let mut staging = lock.staging(self.atlas)?;
            paths.iter().try_for_each(|path| staging.withdraw(path))?;
            staging.keep();
        }
        Ok(paths.iter().map(|path| self.folder.join(path)).collect())
    }

    /// Those that still hold what was written, are really inside the folder, and are no input.
    fn removable<'a>(&self, entries: impl Iterator<Item = &'a Entry>) -> Vec<String> {
        let mut paths: Vec<String> =
            entries.filter(|entry| entry.is_intact(self.folder)).map(|entry| entry.path.clone()).collect();
        paths.sort();
        paths.dedup();
        let inputs = self.inputs.among(&Vec::from_iter(paths.iter().map(|path| self.folder.join(path))));
        paths.retain(|path| {
            let real = files::resolve(&self.folder.join(path));
            real.starts_with(files::resolve(self.folder)) && !inputs.contains(&real)
        });
        paths
    }

    /// Refuses to replace what no earlier run wrote. If the manifest was lost or damaged, the files count as ours as
    /// long as the pages look like ours.
    fn refuse_foreign_files(&self, files: &[File], changed: &[&File], known: Option<&Manifest>) -> Result<()> {
        let listed: HashSet<String> =
            known.iter().flat_map(|known| &known.files).map(|entry| entry.path.to_lowercase()).collect();
        let unlisted = changed.iter().filter(|file| !self.replace_any && !listed.contains(&file.path.to_lowercase()));
        let mut foreign: Vec<PathBuf> =
            unlisted.map(|file| self.folder.join(&file.path)).filter(|target| target.exists()).collect();
        let is_page = |path: &PathBuf| {
            path.is_file()
                && files::read_bytes(path, limits::PNG_FILE_BYTES).is_ok_and(|bytes| png::looks_like_a_page(&bytes))
        };
        let pages = || files.iter().filter(|file| file.path.ends_with(".png")).map(|file| self.folder.join(&file.path));
        let was_ours =
            || self.folder.join(Manifest::file_name(self.atlas)).exists() || pages().any(|page| is_page(&page));
        let adopts = known.is_none() && !foreign.is_empty() && was_ours();
        foreign.retain(|path| if path.extension().is_some_and(|end| end == "png") { !is_page(path) } else { !adopts });
        let fault = |path: &PathBuf| {
            format!(
                "{}: this file was not written by atlasmith; move it, choose another --name, or replace it with --force",
                path.display()
            )
        };
        Error::unless_empty(ErrorKind::Output, foreign.iter().map(fault).collect())
    }

    fn refuse_conflicts(&self, files: &[File], neighbours: &[String]) -> Result<()> {
        let mut faults = Vec::new();
        let mut fault = |path: &Path, cause: &str| faults.push(format!("{}: {cause}", path.display()));
        let existing: Vec<PathBuf> =
            files.iter().map(|file| self.folder.join(&file.path)).filter(|target| target.exists()).collect();
        let inputs = self.inputs.among(&existing);
        for target in &existing {
            if !inputs.is_empty() && inputs.contains(&files::resolve(target)) {
                fault(target, "the output would replace this input; choose another --output or --name");
            } else if fs::symlink_metadata(target).is_ok_and(|target| target.is_dir()) {
                fault(
                    target,
                    "cannot write, since a folder has this name; move it, or choose another --output or --name",
                );
            }
        }
        // Many file systems ignore case, so names that differ only in case count as one.
        let mut writers: HashMap<String, String> = HashMap::new();
        let name = self.atlas.to_lowercase();
        let may_collide = |other: &&String| {
            let other_name = other.to_lowercase();
            *other != self.atlas && (other_name.starts_with(&name) || name.starts_with(&other_name))
        };
        for other in neighbours.iter().filter(may_collide) {
            let theirs = Manifest::read(self.folder, other).into_iter().flat_map(|manifest| manifest.files);
            writers.extend(
                theirs
                    .filter(|entry| self.folder.join(&entry.path).exists())
                    .map(|entry| (entry.path.to_lowercase(), other.clone())),
            );
        }
        for file in files {
            if let Some(other) = writers.insert(file.path.to_lowercase(), self.atlas.to_owned()) {
                fault(
                    &self.folder.join(&file.path),
                    &format!("the atlas `{other}` has a file of this name too; choose another --name"),
                );
            }
        }
        Error::unless_empty(ErrorKind::Output, faults)
    }
}
