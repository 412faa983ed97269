//! The file that a region becomes, and every reason why it may not be written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Diagnostic, fault};
use crate::support::wording::quoted;
use crate::support::{files, limits, names};

/// What common file systems allow for the name of one file or folder.
const PART_BYTES: usize = 255;

pub(super) struct Targets<'a> {
    folder: &'a Path,
    /// A path such as `missing/../out` leads nowhere now, but will once `missing` is created.
    real_folder: PathBuf,
    force: bool,
    inputs: HashSet<PathBuf>,
    taken: HashMap<Place, Taken<'a>>,
}

/// Where a file or a folder is.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    /// The number of the folder that it is in. The output folder has 0.
    parent: usize,
    lower_case_name: String,
}

#[derive(Clone, Copy)]
struct Taken<'a> {
    number: usize,
    is_folder: bool,
    data_file: &'a Path,
    region: &'a str,
}

impl<'a> Targets<'a> {
    pub fn new<'b>(folder: &'a Path, force: bool, inputs: impl Iterator<Item = &'b Path>) -> Self {
        let inputs = inputs.map(files::resolve).collect();
        Self { folder, real_folder: files::resolve(folder), force, inputs, taken: HashMap::new() }
    }

    /// The path inside the output folder, with `/`. Importing has refused the names that lead out of it.
    pub fn reserve(&mut self, data_file: &'a Path, region: &'a str) -> Result<String, Diagnostic> {
        let path = path_of(region).map_err(|fault| fault.suffixed("; rename it"))?;
        if self.exceeded().is_none() {
            self.check_is_unique(&path, data_file, region)?;
            self.check_is_free(&path)?;
        }
        Ok(path)
    }

    pub fn exceeded(&self) -> Option<Diagnostic> {
        let limit = limits::FOLDER_ENTRIES;
        (self.taken.len() > limit).then(|| fault!("the regions make more than the limit of {limit} files and folders"))
    }

    /// Case is ignored everywhere, so that the result can be checked out on any system.
    fn check_is_unique(&mut self, path: &str, data_file: &'a Path, region: &'a str) -> Result<(), Diagnostic> {
        let mut parts = path.split('/').peekable();
        let mut parent = 0;
        while let Some(part) = parts.next() {
            let new = Taken { number: self.taken.len() + 1, is_folder: parts.peek().is_some(), data_file, region };
            let place = Place { parent, lower_case_name: part.to_uppercase().to_lowercase() };
            let first = *self.taken.entry(place).or_insert(new);
            if first.number != new.number && !(first.is_folder && new.is_folder) {
                let (part, other, file) = (quoted(part), quoted(first.region), first.data_file.display());
                return Err(fault!("it collides at {part} with the region {other} of {file}; rename one"));
            }
            parent = first.number;
        }
        Ok(())
    }

    fn check_is_free(&self, path: &str) -> Result<(), Diagnostic> {
        let mut parts = path.split('/').peekable();
        let mut place = self.real_folder.clone();
        let mut shown = self.folder.to_owned();
        while let Some(part) = parts.next() {
            place.push(part);
            shown.push(part);
            let Ok(kind) = fs::symlink_metadata(&place) else { break };
            let is_last = parts.peek().is_none();
            if let Some(cause) = self.obstacle(&place, &kind, is_last) {
                return Err(fault!("{} {cause}; choose another --output", shown.display()));
            }
            if is_last && !self.force {
                return Err(fault!("{} exists; add --force to replace it", shown.display()));
            }
        }
        Ok(())
    }

    /// Why even --force does not get past what is at `place`. The last part of a path is the file, the others folders.
    fn obstacle(&self, place: &Path, kind: &fs::Metadata, is_last: bool) -> Option<&'static str> {
        let is_right_kind = if is_last { kind.is_file() } else { kind.is_dir() };
        if is_last && self.inputs.contains(&files::resolve(place)) {
            Some("is an input and is never replaced")
        } else if kind.is_symlink() {
            Some("is a link, which could lead out of the output folder")
        } else if !is_right_kind {
            Some("is in the way")
        } else {
            None
        }
    }
}

fn path_of(region: &str) -> Result<String, Diagnostic> {
    let name = names::normalize(region);
    let (folders, leaf) = name.rsplit_once('/').unwrap_or(("", &name));
    if leaf.is_empty() {
        return Err("the name ends in `/`".into());
    }
    let leaf = if names::strip_png(leaf).is_some() { leaf.to_owned() } else { format!("{leaf}.png") };
    let parts: Vec<&str> = folders.split('/').filter(|part| !matches!(*part, "" | ".")).chain([&*leaf]).collect();
    if parts.len() > limits::FOLDER_DEPTH {
        return Err(fault!("the name is past the limit of {} folders", limits::FOLDER_DEPTH));
    }
    for part in &parts {
        if let Some(flaw) = flaw(part) {
            return Err(fault!("{} {flaw}", quoted(part)));
        }
    }
    Ok(parts.join("/"))
}

/// Why this cannot be the name of a file or folder.
fn flaw(part: &str) -> Option<&'static str> {
    let is_odd_for_windows = part.contains(['<', '>', ':', '"', '|', '?', '*']) || part.ends_with(['.', ' ']);
    if part.contains('\\') {
        Some("holds a backslash, which separates folders on Windows")
    } else if part.contains(char::is_control) {
        Some("holds a control character")
    } else if part.len() > PART_BYTES {
        Some("is too long for a file system")
    } else if names::is_windows_device(part) {
        Some("is a device on Windows")
    } else if part.starts_with('.') && part.to_lowercase().contains(".atlasmith") {
        Some("is kept for atlasmith's own files")
    } else if cfg!(windows) && is_odd_for_windows {
        Some("is no valid name on Windows")
    } else {
        None
    }
}
