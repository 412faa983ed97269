//! Copies a config and its art, as they were at a git revision, to a temporary folder, and builds them there.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use super::git::{Commit, Entry, EntryKind};
use super::side::Side;
use crate::config::Settings;
use crate::decode::{is_git_lfs_pointer, type_of};
use crate::export;
use crate::import::is_data_file;
use crate::model::{Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::output::TemporaryFolder;
use crate::run::{Batch, RunOptions};
use crate::support::files;

/// How many links and submodules may lie on the way to a file.
const MOST_DETOURS: usize = 8;

/// The files of a revision that a build needs.
pub(super) struct Checkout<'a> {
    revision: &'a str,
    commit: Commit,
    /// It stands for the top of the work tree.
    folder: TemporaryFolder,
    /// The path of the config from there.
    config: String,
    /// The paths on the disk of the files that Git LFS has not downloaded.
    pointers: HashSet<PathBuf>,
}

/// A part of a commit that is to be copied.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    /// A file or a folder of the commit. It is empty for all of that.
    path: &'a str,
    /// Where it goes in the temporary folder, which is another path only behind a link or a submodule.
    destination: &'a str,
    /// Whether the images in it are wanted too.
    with_images: bool,
    detours: usize,
}

impl<'a> Checkout<'a> {
    /// Finds the revision, and copies the config.
    pub fn new(revision: &'a str, config: &Path) -> Result<Self> {
        let at_config = |fault| Error::at(ErrorKind::Input, config, fault);
        let commit = Commit::open(files::folder_of(config), revision).map_err(at_config)?;
        let real_config = files::resolve(files::folder_of(config)).join(config.file_name().unwrap_or_default());
        let path = files::relative(&real_config, &commit.root);
        let folder = TemporaryFolder::new().map_err(at_config)?;
        let mut checkout = Self { revision, commit, folder, config: path.clone(), pointers: HashSet::new() };
        checkout.copy(&path, true).map_err(at_config)?;
        if !checkout.folder.path().join(&path).is_file() {
            let fault = diagnostic!(
                UnreadableRevision,
                "the revision `{revision}` does not have this file; choose a later one"
            );
            return Err(at_config(fault));
        }
        Ok(checkout)
    }

    /// Builds the config of the revision. `target` is that of the new side, which a config without targets ignores.
    pub fn side(mut self, target: Option<&str>, run: &RunOptions) -> Result<Side> {
        let side = self.prepare(target).and_then(|batch| Side::of_batch(&batch, run));
        side.map_err(|error| error.map(|fault| self.locate(fault)))
    }

    /// Loads the config, and copies all that it names for the target.
    fn prepare(&mut self, target: Option<&str>) -> Result<Batch> {
        let config = self.folder.path().join(&self.config);
        let mut batch = Batch::load(&config)?;
        if !batch.target_names().is_empty() {
            batch.targets.extend(target.map(str::to_owned));
        }
        let target = batch.reviewed_target().map(str::to_owned);
        let mut wanted = BTreeSet::new();
        let mut faults = Vec::new();
        for table in batch.configs.iter_mut().filter(|table| table.target == target) {
            table.settings.change_all(|settings| self.relocate(settings, &mut wanted, &mut faults));
        }
        faults.dedup();
        Error::unless_empty(ErrorKind::Input, faults)?;
        for (path, with_images) in wanted {
            self.copy(&path, with_images).map_err(|fault| Error::at(ErrorKind::Input, &config, fault))?;
        }
        Ok(batch)
    }

    /// Makes every path of a table lead into the temporary folder, and notes what must be there.
    fn relocate(&self, settings: &mut Settings, wanted: &mut BTreeSet<(String, bool)>, faults: &mut Vec<Diagnostic>) {
        let options = &mut settings.options;
        let read =
            settings.inputs.iter_mut().chain(&mut settings.page).chain(&mut options.overlay).chain(&mut options.script);
        for path in read {
            let Some(inner) = self.path_in_commit(path) else {
                let shown =
                    files::relative(&without_dots(path), files::folder_of(&self.folder.path().join(&self.config)));
                let shown = if path.starts_with(self.folder.path()) { shown } else { path.display().to_string() };
                let fix = "compare two output folders instead";
                faults.push(diagnostic!(
                    UnreadableRevision,
                    "{shown} is outside the repository, so git does not know it; {fix}"
                ));
                continue;
            };
            *path = self.folder.path().join(&inner);
            // The pages of an existing atlas lie beside its data file.
            let needed =
                if is_data_file(path) { inner.rsplit_once('/').map_or("", |(folder, _)| folder) } else { &inner };
            wanted.insert((needed.to_owned(), true));
        }
        // A kept layout decides the size of the pages.
        if let Some(inner) = self.path_in_commit(&options.output) {
            options.output = self.folder.path().join(&inner);
            if export::keeps_layout(settings) {
                wanted.insert((inner, false));
            }
        }
    }

    /// The path from the top of the repository that a path of the old config means, unless it leads outside.
    fn path_in_commit(&self, path: &Path) -> Option<String> {
        let plain = without_dots(path);
        let real = files::resolve(&plain);
        let inner = plain.strip_prefix(self.folder.path()).or_else(|_| real.strip_prefix(&self.commit.root)).ok()?;
        Some(inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn copy(&mut self, path: &str, with_images: bool) -> Result<(), Diagnostic> {
        let wanted = Wanted { path, destination: path, with_images, detours: 0 };
        copy(&self.commit, wanted, &self.folder, &mut self.pointers)
    }

    /// Makes an error name a file as git does, in place of its temporary copy.
    fn locate(&self, fault: Diagnostic) -> Diagnostic {
        let revision = self.revision;
        let mut located = fault.clone();
        if fault.file().is_some_and(|file| self.pointers.contains(file)) {
            let fix = format!("run `git lfs fetch origin {revision}`");
            located = diagnostic!(UnreadableRevision, "Git LFS has not downloaded this version of the file; {fix}");
        }
        match fault.file().map(without_dots).as_deref().map(|file| file.strip_prefix(self.folder.path())) {
            Some(Ok(inner)) => located.in_file(Path::new(&format!("{revision}:{}", inner.display()))),
            _ => located.prefixed(format_args!("at {revision}: ")),
        }
    }
}

/// Copies a part of a commit. Links are followed and submodules are entered, so the copy has only plain files.
fn copy(
    commit: &Commit,
    wanted: Wanted,
    folder: &TemporaryFolder,
    pointers: &mut HashSet<PathBuf>,
) -> Result<(), Diagnostic> {
    if wanted.detours > MOST_DETOURS {
        return Err(diagnostic!(UnreadableRevision, "the links at {} form a loop; remove one", wanted.destination));
    }
    let mut plain_files = Vec::new();
    for (path, entry) in entries_on_the_way(commit, wanted.path) {
        // What is wanted either holds the entry, or lies behind it.
        let (destination, behind) = match inside(path, wanted.path) {
            Some(rest) => (join(wanted.destination, rest), ""),
            None => (wanted.destination.to_owned(), inside(wanted.path, path).unwrap_or_default()),
        };
        let further = Wanted { path: behind, destination: &destination, detours: wanted.detours + 1, ..wanted };
        match entry.kind {
            EntryKind::File if behind.is_empty() && (wanted.with_images || type_of(path).is_none()) => {
                plain_files.push((destination, &*entry.id))
            }
            EntryKind::File => {}
            EntryKind::Link => {
                let target = target_of_link(commit, path, entry)?;
                // A search does not follow a link to a folder that it is in.
                if !behind.is_empty() || inside(path, &target).is_none() {
                    copy(commit, Wanted { path: &join(&target, behind), ..further }, folder, pointers)?;
                }
            }
            EntryKind::Submodule => {
                let submodule =
                    Commit::open(&commit.root.join(path), &entry.id).ok().filter(|inner| inner.root != commit.root);
                let fix = "run `git submodule update --init`, and fetch that commit in it";
                let missing =
                    || diagnostic!(UnreadableRevision, "the submodule {path} lacks the commit {}; {fix}", entry.id);
                copy(&submodule.ok_or_else(missing)?, further, folder, pointers)?;
            }
        }
    }
    let ids: Vec<&str> = plain_files.iter().map(|&(_, id)| id).collect();
    commit.read_all(&ids, |index, mut content| {
        let destination = &plain_files[index].0;
        if is_git_lfs_pointer(&content) {
            if let Some(real) = commit.lfs_content(&content) {
                content = real;
            } else {
                // It matters only if the build reads it.
                pointers.insert(folder.path().join(destination));
            }
        }
        folder.write(destination, &content)
    })
}

/// The entries of a commit that are in `path`, and any that `path` leads through.
fn entries_on_the_way<'c>(commit: &'c Commit, path: &str) -> impl Iterator<Item = (&'c str, &'c Entry)> {
    let ancestors = path.match_indices('/').filter_map(|(slash, _)| commit.entries.get_key_value(&path[..slash]));
    let with_that_start = commit.entries.range(path.to_owned()..).take_while(move |(other, _)| other.starts_with(path));
    let held = with_that_start.filter(move |(other, _)| inside(other, path).is_some());
    ancestors.chain(held).map(|(path, entry)| (path.as_str(), entry))
}

/// The path from the top of the repository that a link leads to.
fn target_of_link(commit: &Commit, path: &str, entry: &Entry) -> Result<String, Diagnostic> {
    let mut target = String::new();
    commit.read_all(&[&entry.id], |_, content| {
        target = String::from_utf8_lossy(&content).into_owned();
        Ok(())
    })?;
    let real = without_dots(&commit.root.join(path).with_file_name(target));
    match real.strip_prefix(&commit.root) {
        Ok(inner) => Ok(inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
        Err(_) => Err(diagnostic!(
            UnreadableRevision,
            "the link {path} leads outside the repository; compare two output folders instead"
        )),
    }
}

/// The rest of `path` after `folder`, if it is that folder or lies in it.
fn inside<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() || folder.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() { format!("{folder}{rest}") } else { format!("{folder}/{rest}") }
}

/// An absolute path with each `..` worked out, without a look at the disk.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
