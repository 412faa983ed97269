//! Finds the files that a project names, even if it was saved on another computer.

use std::path::{Path, PathBuf};

use crate::support::{files, names};

/// How many folders above the project's are searched for a path from another computer.
const LEVELS_UP: usize = 4;
/// How many names at the end of such a path are compared at most.
const LONGEST_TAIL: usize = 16;

/// The real path of a file's folder, joined with the file's name. A link keeps its own name, since that names its
/// sprites.
pub(super) fn resolve_folder(path: &Path) -> PathBuf {
    path.file_name().map_or_else(|| files::resolve(path), |name| files::resolve(files::folder_of(path)).join(name))
}

/// A path with `/` in place of the `\` of Windows.
pub(super) fn with_slashes(written: &str) -> String {
    written.replace('\\', "/")
}

/// Where a project's path leads if it is followed as it stands. `base` is the real path of the project's folder.
pub(super) fn as_written(base: &Path, written: &str) -> PathBuf {
    let path = base.join(with_slashes(written));
    // macOS gives names decomposed, and Git stores them composed.
    let composed = base.join(&*names::normalize(&with_slashes(written)));
    if !path.exists() && composed.exists() { composed } else { path }
}

/// Searches near the project's folder for a path that leaves that folder and leads nowhere.
///
/// The file or folder that has the longest tail of the path wins.
fn look_near(base: &Path, written: &str) -> Option<PathBuf> {
    let written = with_slashes(written);
    let is_from_outside = written.starts_with('/') || written.starts_with("../") || written.get(1..3) == Some(":/");
    if !is_from_outside {
        return None;
    }
    let is_name = |part: &&str| !matches!(*part, "." | "..") && !part.ends_with(':');
    let parts_from_end = written.rsplit('/').filter(|part| !part.is_empty());
    let last_names: Vec<&str> = parts_from_end.take_while(is_name).take(LONGEST_TAIL).collect();
    for length in (1..=last_names.len()).rev() {
        let tail: PathBuf = last_names[..length].iter().rev().collect();
        // One name alone is weak evidence, so it counts only in the project's own folder.
        let levels = if length == 1 { 0 } else { LEVELS_UP };
        for folder in base.ancestors().take(levels + 1) {
            let path = folder.join(&tail);
            if path.exists() {
                return Some(path);
            }
        }
    }
    let names_own_folder = last_names.first().is_some_and(|name| base.ends_with(name));
    names_own_folder.then(|| base.to_owned())
}

/// The file or folder that a project's path means: where it says or, if nothing is there, near the project.
pub(super) fn find(base: &Path, written: &str) -> Option<PathBuf> {
    let path = as_written(base, written);
    let found = if path.exists() { path } else { look_near(base, written)? };
    Some(resolve_folder(&found))
}
