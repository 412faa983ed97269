//! Replaces a set of files so that each is, at every moment, wholly the old one or wholly the new one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::busy::{self, with_retry};
use crate::model::{Error, File, Result};
use crate::support::files;

const STAGING_SUFFIX: &str = ".atlasmith-staging";

/// Removes the staging folders that killed runs have left in a folder. One that exists while we hold the lock is such.
pub(crate) fn remove_stale_staging(folder: &Path) -> Result<()> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_staging = |name: &str| name.starts_with('.') && name.ends_with(STAGING_SUFFIX);
    for staging in entries.filter(|entry| entry.file_name().to_str().is_some_and(is_staging)) {
        let _lock = Lock::take(folder)?;
        let _ = fs::remove_dir_all(staging.path());
    }
    Ok(())
}

/// Removes a folder that nothing is written to any more, unless something is in it.
pub(crate) fn remove_folder_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}

/// The sole right to change an output folder. The system takes it back when the process ends, however it ends.
pub(super) struct Lock<'a> {
    folder: &'a Path,
    _handle: fs::File,
}

impl<'a> Lock<'a> {
    /// Creates the folder if it is missing, and waits for any other run.
    pub fn take(folder: &'a Path) -> Result<Self> {
        let handle = fs::create_dir_all(folder).and_then(|()| busy::lock_folder(folder));
        Ok(Self { folder, _handle: handle.map_err(|cause| Error::writing(folder, &cause))? })
    }

    /// Makes an empty staging folder for an atlas, in place of any that a killed run has left.
    pub fn staging(&self, atlas: &str) -> Result<Staging<'_>> {
        let path = self.folder.join(format!(".{atlas}{STAGING_SUFFIX}"));
        let _ = fs::remove_dir_all(&path);
        fs::create_dir(&path).map_err(|cause| Error::writing(self.folder, &cause))?;
        Ok(Staging { folder: self.folder, path, beside_links: Vec::new(), staged: 0, replaced: Vec::new() })
    }
}

/// Files written in full beside their targets. Dropping it before [`Self::keep`] puts back what it replaced.
pub(super) struct Staging<'a> {
    folder: &'a Path,
    /// The hidden folder that holds the staged files and the backups.
    path: PathBuf,
    /// More such folders, beside the targets of links. A file cannot be renamed from one drive to another.
    beside_links: Vec<PathBuf>,
    /// How many files it holds. They are named by their numbers.
    staged: usize,
    /// Each file that has been written or deleted so far, with the backup of its former content if it had one.
    replaced: Vec<(PathBuf, Option<PathBuf>)>,
}

/// A file that is written in full under a hidden name, and waits to be renamed to its target.
pub(super) struct Staged {
    path: PathBuf,
    target: PathBuf,
}

impl Staging<'_> {
    /// Writes the file under a hidden name. If a link has its real name, the target of that link is what it replaces.
    pub fn stage(&mut self, file: &File) -> Result<Staged> {
        let named = self.folder.join(&file.path);
        self.stage_for(&named, file).map_err(|cause| Error::writing(&named, &cause))
    }

    fn stage_for(&mut self, named: &Path, file: &File) -> io::Result<Staged> {
        let mut target = named.to_owned();
        let mut folder = self.path.clone();
        if named.ancestors().take(file.path.split('/').count()).any(Path::is_symlink) {
            target = files::resolve(named);
            let home = target.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(self.folder);
            folder = home.join(format!(".linked{}", self.path.file_name().unwrap_or_default().display()));
            fs::create_dir_all(&folder)?;
            self.beside_links.push(folder.clone());
        }
        self.staged += 1;
        let path = folder.join(self.staged.to_string());
        let mut out = fs::File::create(&path)?;
        for part in &file.chunks {
            out.write_all(part)?;
        }
        if let Some(old) = fs::metadata(&target).ok().filter(fs::Metadata::is_file) {
            // Some file systems have no permissions to keep.
            let _ = out.set_permissions(old.permissions());
        }
        Ok(Staged { path, target })
    }

    /// Renames a staged file to its target, and keeps a backup of what was there.
    pub fn install(&mut self, Staged { path, target }: Staged) -> Result<()> {
        let replace = || -> io::Result<Option<PathBuf>> {
            fs::create_dir_all(target.parent().unwrap_or(self.folder))?;
            let backup =
                fs::symlink_metadata(&target).is_ok_and(|old| !old.is_dir()).then(|| path.with_extension("old"));
            if let Some(backup) = &backup {
                back_up(&target, backup)?;
            }
            with_retry(|| fs::rename(&path, &target)).map(|()| backup)
        };
        let backup = replace().map_err(|cause| Error::writing(&target, &cause))?;
        if backup.is_some() {
            // Some games, such as those of Bevy, reload a file when it changes, but not when another is renamed to it.
            let _ = fs::File::options().write(true).open(&target).and_then(|file| file.set_modified(SystemTime::now()));
        }
        self.replaced.push((target, backup));
        Ok(())
    }

    /// Deletes a file, in a way that can be undone.
    pub fn withdraw(&mut self, path: &str) -> Result<()> {
        self.staged += 1;
        let target = self.folder.join(path);
        let backup = self.path.join(self.staged.to_string());
        with_retry(|| fs::rename(&target, &backup)).map_err(|cause| Error::writing(&target, &cause))?;
        self.replaced.push((target, Some(backup)));
        Ok(())
    }

    /// Makes the changes final, and removes the folders that they have emptied.
    pub fn keep(mut self) {
        self.replaced.drain(..).for_each(|(target, _)| prune(self.folder, &target));
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // The run has its error already; what cannot be undone here, the next run repairs.
        for (target, backup) in self.replaced.drain(..).rev() {
            match backup {
                Some(backup) => drop(with_retry(|| fs::rename(&backup, &target))),
                None => drop(with_retry(|| fs::remove_file(&target)).map(|()| prune(self.folder, &target))),
            }
        }
        for folder in self.beside_links.iter().chain([&self.path]) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// Keeps the content of a file under a second name.
fn back_up(file: &Path, backup: &Path) -> io::Result<()> {
    // On Windows, a link to a file that a game holds open could not be deleted again.
    if !cfg!(windows) && fs::hard_link(file, backup).is_ok() {
        return Ok(());
    }
    with_retry(|| fs::copy(file, backup)).map(drop)
}

/// Removes the folders between `folder` and `file` that are empty.
fn prune(folder: &Path, file: &Path) {
    let _ = file
        .ancestors()
        .skip(1)
        .take_while(|parent| *parent != folder && parent.starts_with(folder))
        .try_for_each(fs::remove_dir);
}

/// Writes all of these files to `folder`, or none. No manifest lists them, so from then on they are the user's.
pub(crate) fn write_files(folder: &Path, files: impl IntoIterator<Item = Result<File>>) -> Result<()> {
    let lock = Lock::take(folder)?;
    let mut staging = lock.staging("files")?;
    let staged: Vec<Staged> = files.into_iter().map(|file| staging.stage(&file?)).collect::<Result<_>>()?;
    staged.into_iter().try_for_each(|staged| staging.install(staged))?;
    staging.keep();
    Ok(())
}
