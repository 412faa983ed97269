//! Gives each region a file of its own in the output folder, and checks that the file may be written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::file_names::{self, SafePath};
use crate::model::{Code, Diagnostic, diagnostic};
use crate::support::{files, limits};

/// The files and folders that one run of `unpack` is going to create.
pub(super) struct Targets<'a> {
    /// The output folder as the user wrote it, for messages.
    folder: &'a Path,
    /// The output folder's real path, for looking at the disk. A path such as `missing/../out` leads nowhere now, but
    /// will once `missing` is created.
    real_folder: PathBuf,
    /// Whether existing files may be replaced.
    force: bool,
    /// The real paths of the data files and pages, which are never replaced.
    inputs: HashSet<PathBuf>,
    reserved: HashMap<EntryKey, Reservation>,
}

/// The file that a region becomes.
pub(super) struct TargetFile {
    /// The path inside the output folder, with `/`.
    pub path: String,
    /// Whether the path differs from the region's name, apart from an added `.png`.
    pub is_renamed: bool,
}

/// Identifies a file or folder by its parent and its name. Case is ignored on every system, so that the result can be
/// checked out on any.
#[derive(PartialEq, Eq, Hash)]
struct EntryKey {
    /// The [`Reservation::id`] of the folder that it is in. The output folder has 0.
    parent: usize,
    lowercase_name: String,
}

impl EntryKey {
    fn new(parent: usize, name: &str) -> Self {
        Self { parent, lowercase_name: name.to_uppercase().to_lowercase() }
    }
}

/// A name that has been given to a file or a folder.
struct Reservation {
    /// A number that no other reservation has, from 1.
    id: usize,
    is_folder: bool,
    /// How many numbered names have been tried for others that wanted this name.
    numbers_tried: usize,
    /// If a file has this name and a folder wanted it too, the name that the folder got instead.
    renamed_folder: Option<String>,
}

impl<'a> Targets<'a> {
    pub fn new<'b>(folder: &'a Path, force: bool, inputs: impl Iterator<Item = &'b Path>) -> Self {
        let inputs = inputs.map(files::resolve).collect();
        Self { folder, real_folder: files::resolve(folder), force, inputs, reserved: HashMap::new() }
    }

    /// Chooses a path for a region that no other region has, and fails if something on the disk is in its way. Past the
    /// limit it does neither, and [`Self::check_limit`] fails instead.
    pub fn reserve(&mut self, region: &str) -> Result<TargetFile, Diagnostic> {
        let SafePath { mut parts, is_changed: mut is_renamed } = file_names::safe_path(region);
        if self.check_limit().is_ok() {
            let folder_count = parts.len() - 1;
            let mut parent = 0;
            for (index, part) in parts.iter_mut().enumerate() {
                let name = self.reserve_name(parent, part, index < folder_count);
                is_renamed |= name != *part;
                parent = self.reserved[&EntryKey::new(parent, &name)].id;
                *part = name;
            }
            self.check_may_write(&parts)?;
        }
        Ok(TargetFile { path: parts.join("/"), is_renamed })
    }

    /// Fails if too many files and folders have been reserved.
    pub fn check_limit(&self) -> Result<(), Diagnostic> {
        let limit = limits::FOLDER_ENTRIES;
        if self.reserved.len() > limit {
            return Err(diagnostic!(
                PastLimit,
                "the regions make more than the limit of {limit} files and folders; unpack less at once"
            ));
        }
        Ok(())
    }

    /// Reserves the wanted name in a folder, or else that name with `~2`, `~3` and so on, and returns it. Regions that
    /// want the same folder share it.
    fn reserve_name(&mut self, parent: usize, wanted: &str, is_folder: bool) -> String {
        let mut name = wanted.to_owned();
        loop {
            let is_reserved = self.try_reserve(parent, &name, is_folder);
            let holder = self.reserved.get_mut(&EntryKey::new(parent, wanted)).expect("the wanted name is tried first");
            if is_reserved {
                if is_folder && name != wanted {
                    holder.renamed_folder = Some(name.clone());
                }
                return name;
            }
            if is_folder && let Some(renamed_folder) = &holder.renamed_folder {
                name = renamed_folder.clone();
            } else {
                holder.numbers_tried += 1;
                name = file_names::with_suffix(wanted, &format!("~{}", holder.numbers_tried + 1));
            }
        }
    }

    /// Reserves a name if it is free. Returns whether it was, or whether a folder is wanted and the name is a folder's.
    fn try_reserve(&mut self, parent: usize, name: &str, is_folder: bool) -> bool {
        let id = self.reserved.len() + 1;
        let new = Reservation { id, is_folder, numbers_tried: 0, renamed_folder: None };
        let holder = self.reserved.entry(EntryKey::new(parent, name)).or_insert(new);
        holder.id == id || (holder.is_folder && is_folder)
    }

    /// Fails if something on the disk is in the way of the file with these parts of a path, or of one of its folders.
    fn check_may_write(&self, parts: &[String]) -> Result<(), Diagnostic> {
        let mut real_path = self.real_folder.clone();
        let mut shown_path = self.folder.to_owned();
        for (index, part) in parts.iter().enumerate() {
            real_path.push(part);
            shown_path.push(part);
            let Ok(existing) = fs::symlink_metadata(&real_path) else { break };
            let is_file = index == parts.len() - 1;
            let shown_path = shown_path.display();
            if let Some((code, cause)) = self.obstacle(&real_path, &existing, is_file) {
                return Err(Diagnostic::new(code, format!("{shown_path} {cause}; choose another --output")));
            }
            if is_file && !self.force {
                return Err(diagnostic!(FileInTheWay, "{shown_path} exists; add --force to replace it"));
            }
        }
        Ok(())
    }

    /// Why not even `--force` may use an existing path for a file, or else for a folder. The reason is a code, and
    /// words that follow the path in a message.
    fn obstacle(&self, path: &Path, existing: &fs::Metadata, wants_file: bool) -> Option<(Code, &'static str)> {
        let has_wanted_type = if wants_file { existing.is_file() } else { existing.is_dir() };
        if wants_file && self.inputs.contains(&files::resolve(path)) {
            Some((Code::WouldReplaceInput, "is an input and is never replaced"))
        } else if existing.is_symlink() {
            Some((Code::FileInTheWay, "is a link, which could lead out of the output folder"))
        } else if !has_wanted_type {
            Some((Code::FileInTheWay, "is in the way"))
        } else {
            None
        }
    }
}
