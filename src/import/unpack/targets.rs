//! The file that a region becomes, and every reason why it may not be written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::file_names;
use crate::model::{Diagnostic, fault};
use crate::support::{files, limits};

pub(super) struct Targets<'a> {
    folder: &'a Path,
    /// A path such as `missing/../out` leads nowhere now, but will once `missing` is created.
    real_folder: PathBuf,
    force: bool,
    inputs: HashSet<PathBuf>,
    taken: HashMap<Place, Taken>,
}

/// Where a file or a folder is.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    /// The number of the folder that it is in. The output folder has 0.
    parent: usize,
    lower_case_name: String,
}

impl Place {
    /// Case is ignored everywhere, so that the result can be checked out on any system.
    fn new(parent: usize, name: &str) -> Self {
        Self { parent, lower_case_name: name.to_uppercase().to_lowercase() }
    }
}

struct Taken {
    number: usize,
    is_folder: bool,
    /// How many have asked for it in vain.
    rivals: usize,
    /// Where a folder goes that could not have it.
    detour: Option<String>,
}

impl<'a> Targets<'a> {
    pub fn new<'b>(folder: &'a Path, force: bool, inputs: impl Iterator<Item = &'b Path>) -> Self {
        let inputs = inputs.map(files::resolve).collect();
        Self { folder, real_folder: files::resolve(folder), force, inputs, taken: HashMap::new() }
    }

    /// The path inside the output folder, with `/`, and whether that is not the region's name.
    pub fn reserve(&mut self, region: &str) -> Result<(String, bool), Diagnostic> {
        let (mut parts, mut is_renamed) = file_names::parts_of(region);
        if self.exceeded().is_none() {
            let (mut parent, last) = (0, parts.len() - 1);
            for (at, part) in parts.iter_mut().enumerate() {
                let free = self.free_name(parent, part, at < last);
                is_renamed |= free != *part;
                (parent, *part) = (self.taken[&Place::new(parent, &free)].number, free);
            }
            self.check_is_free(&parts.join("/"))?;
        }
        Ok((parts.join("/"), is_renamed))
    }

    pub fn exceeded(&self) -> Option<Diagnostic> {
        let limit = limits::FOLDER_ENTRIES;
        (self.taken.len() > limit).then(|| fault!("the regions make more than the limit of {limit} files and folders"))
    }

    /// Takes the name, or else the name with a number. Folders are shared.
    fn free_name(&mut self, parent: usize, wanted: &str, is_folder: bool) -> String {
        let mut name = wanted.to_owned();
        loop {
            let new = Taken { number: self.taken.len() + 1, is_folder, rivals: 0, detour: None };
            let (number, taken) = (new.number, self.taken.entry(Place::new(parent, &name)).or_insert(new));
            let is_free = taken.number == number || (taken.is_folder && is_folder);
            let first = self.taken.get_mut(&Place::new(parent, wanted)).expect("it was taken first");
            if is_free {
                if is_folder && name != wanted {
                    first.detour = Some(name.clone());
                }
                return name;
            }
            name = first.detour.clone().filter(|_| is_folder).unwrap_or_else(|| {
                first.rivals += 1;
                file_names::with_mark(wanted, &format!("~{}", first.rivals + 1))
            });
        }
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
