//! The file that a region becomes, and every reason why it may not be written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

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
    /// Files and folders by the number of their parent and their name in lower case.
    taken: HashMap<(usize, String), Taken<'a>>,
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
    pub fn reserve(&mut self, data_file: &'a Path, region: &'a str) -> Result<String, String> {
        let path = path_of(region).map_err(|cause| format!("{cause}; rename it"))?;
        if self.exceeded().is_none() {
            self.check_is_unique(&path, data_file, region)?;
            self.check_is_free(&path)?;
        }
        Ok(path)
    }

    pub fn exceeded(&self) -> Option<String> {
        let limit = limits::FOLDER_ENTRIES;
        (self.taken.len() > limit).then(|| format!("the regions make more than the limit of {limit} files and folders"))
    }

    /// Case is ignored everywhere, so that the result can be checked out on any system.
    fn check_is_unique(&mut self, path: &str, data_file: &'a Path, region: &'a str) -> Result<(), String> {
        let (mut parts, mut parent) = (path.split('/').peekable(), 0);
        while let Some(part) = parts.next() {
            let new = Taken { number: self.taken.len() + 1, is_folder: parts.peek().is_some(), data_file, region };
            let first = *self.taken.entry((parent, part.to_uppercase().to_lowercase())).or_insert(new);
            if first.number != new.number && !(first.is_folder && new.is_folder) {
                let (part, other, file) = (quoted(part), quoted(first.region), first.data_file.display());
                return Err(format!("it collides at {part} with the region {other} of {file}; rename one"));
            }
            parent = first.number;
        }
        Ok(())
    }

    fn check_is_free(&self, path: &str) -> Result<(), String> {
        let (mut parts, mut place, mut shown) =
            (path.split('/').peekable(), self.real_folder.clone(), self.folder.to_owned());
        while let Some(part) = parts.next() {
            place.push(part);
            shown.push(part);
            let Ok(kind) = fs::symlink_metadata(&place) else { break };
            let is_last = parts.peek().is_none();
            let cause = match () {
                () if is_last && self.inputs.contains(&files::resolve(&place)) => "is an input and is never replaced",
                () if kind.is_symlink() => "is a link, which could lead out of the output folder",
                () if !is_last && kind.is_dir() => continue,
                () if !is_last || !kind.is_file() => "is in the way",
                () if self.force => continue,
                () => return Err(format!("{} exists; add --force to replace it", shown.display())),
            };
            return Err(format!("{} {cause}; choose another --output", shown.display()));
        }
        Ok(())
    }
}

fn path_of(region: &str) -> Result<String, String> {
    let name = names::normalize(region);
    let (folders, leaf) = name.rsplit_once('/').unwrap_or(("", &name));
    if leaf.is_empty() {
        return Err("the name ends in `/`".into());
    }
    let leaf = if names::strip_png(leaf).is_some() { leaf.to_owned() } else { format!("{leaf}.png") };
    let parts: Vec<&str> = folders.split('/').filter(|part| !matches!(*part, "" | ".")).chain([&*leaf]).collect();
    if parts.len() > limits::FOLDER_DEPTH {
        return Err(format!("the name is past the limit of {} folders", limits::FOLDER_DEPTH));
    }
    match parts.iter().find_map(|part| Some((part, flaw(part)?))) {
        Some((part, flaw)) => Err(format!("{} {flaw}", quoted(part))),
        None => Ok(parts.join("/")),
    }
}

/// Why this cannot be the name of a file or folder.
fn flaw(part: &str) -> Option<&'static str> {
    let is_odd_for_windows = part.contains(['<', '>', ':', '"', '|', '?', '*']) || part.ends_with(['.', ' ']);
    Some(match () {
        () if part.contains('\\') => "holds a backslash, which separates folders on Windows",
        () if part.contains(char::is_control) => "holds a control character",
        () if part.len() > PART_BYTES => "is too long for a file system",
        () if is_device(part) => "is a device on Windows",
        () if part.starts_with('.') && part.to_lowercase().contains(".atlasmith") => {
            "is kept for atlasmith's own files"
        }
        () if cfg!(windows) && is_odd_for_windows => "is no valid name on Windows",
        () => return None,
    })
}

/// Windows opens a device for these names in any folder and with any extension.
fn is_device(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or(part).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number))
}
