//! Where the paths of a project lead on this machine.

use std::path::{Path, PathBuf};

use crate::support::{files, names};

/// So many folders above the project's are searched for a path from another machine.
const LEVELS_UP: usize = 4;
const LONGEST_TAIL: usize = 16;

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The one spelling of a path in which a link keeps its own name, since that names its sprites.
pub(super) fn settled(path: &Path) -> PathBuf {
    path.file_name().map_or_else(|| files::resolve(path), |name| files::resolve(folder_of(path)).join(name))
}

pub(super) fn with_slashes(written: &str) -> String {
    written.replace('\\', "/")
}

/// What a path means if it is taken at its word. `base` is the real path of the project's folder.
pub(super) fn as_written(base: &Path, written: &str) -> PathBuf {
    let path = base.join(with_slashes(written));
    // macOS gives names decomposed, and Git stores them composed.
    let composed = base.join(&*names::normalize(&with_slashes(written)));
    if !path.exists() && composed.exists() { composed } else { path }
}

/// For a path that leaves the project's folder and leads nowhere: what has the longest tail of it near that folder.
pub(super) fn look_near(base: &Path, written: &str) -> Option<PathBuf> {
    let written = with_slashes(written);
    let is_from_outside = written.starts_with('/') || written.starts_with("../") || written.get(1..3) == Some(":/");
    let is_name = |part: &&str| !matches!(*part, "." | "..") && !part.ends_with(':');
    let tail =
        Vec::from_iter(written.rsplit('/').filter(|part| !part.is_empty()).take_while(is_name).take(LONGEST_TAIL));
    for length in (1..=tail.len()).rev().filter(|_| is_from_outside) {
        let path = PathBuf::from_iter(tail[..length].iter().rev());
        // One name alone is weak evidence.
        let levels = if length == 1 { 0 } else { LEVELS_UP };
        let found = base.ancestors().take(levels + 1).map(|folder| folder.join(&path)).find(|place| place.exists());
        if found.is_some() {
            return found;
        }
    }
    let is_own_folder = is_from_outside && tail.first().is_some_and(|name| base.ends_with(name));
    is_own_folder.then(|| base.to_owned())
}

pub(super) fn find(base: &Path, written: &str) -> Option<PathBuf> {
    let path = as_written(base, written);
    if path.exists() { Some(path) } else { look_near(base, written) }.map(|path| settled(&path))
}
