//! Looks at the disk on behalf of the plan: what is there under the names that an atlas had or has.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use super::entry::Digest;
use super::plan::{Found, FoundFile};
use crate::support::{files, limits, merge, names};

/// The files that a run reads, and so must never replace or delete.
pub(crate) struct Inputs<'a> {
    paths: Vec<&'a Path>,
    /// Their indexes by folded file name, since resolving each of thousands of paths would take too long.
    by_file_name: OnceLock<HashMap<String, Vec<usize>>>,
}

impl<'a> Inputs<'a> {
    pub fn new(paths: Vec<&'a Path>) -> Self {
        Self { paths, by_file_name: OnceLock::new() }
    }

    /// Whether the file at `path`, which is not itself a link, is one of the inputs.
    fn contains(&self, path: &Path) -> bool {
        let by_file_name = self.by_file_name.get_or_init(|| {
            let mut by_file_name: HashMap<String, Vec<usize>> = HashMap::new();
            for (index, path) in self.paths.iter().enumerate() {
                by_file_name.entry(folded_file_name(path)).or_default().push(index);
            }
            by_file_name
        });
        let Some(namesakes) = by_file_name.get(&folded_file_name(path)) else { return false };
        let real_path = files::resolve(path);
        namesakes.iter().any(|&index| files::resolve(self.paths[index]) == real_path)
    }
}

fn folded_file_name(path: &Path) -> String {
    names::fold_case(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// What exists at these `paths` inside `folder`.
pub(super) fn survey<'a>(
    folder: &Path,
    paths: impl Iterator<Item = &'a str>,
    inputs: &Inputs,
) -> HashMap<String, Found> {
    let mut disk = HashMap::new();
    for path in paths {
        if !disk.contains_key(path)
            && let Some(found) = inspect(folder, path, inputs)
        {
            disk.insert(path.to_owned(), found);
        }
    }
    disk
}

fn inspect(folder: &Path, path: &str, inputs: &Inputs) -> Option<Found> {
    let mut place = folder.join(path);
    let is_link = fs::symlink_metadata(&place).ok()?.is_symlink();
    let is_in_linked_folder = place.ancestors().skip(1).take(path.matches('/').count()).any(Path::is_symlink);
    let Ok(metadata) = fs::metadata(&place) else { return Some(Found::Special) };
    if is_link {
        place = files::resolve(&place);
    }
    if metadata.is_dir() {
        return Some(Found::Folder);
    }
    // Reading a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Some(Found::Special);
    }
    if inputs.contains(&place) {
        return Some(Found::Input);
    }
    let bytes = files::read_bytes(&place, limits::OUTPUT_FILE_BYTES).ok();
    Some(Found::File(FoundFile {
        digests: bytes.as_deref().map(Digest::with_any_line_ends).unwrap_or_default(),
        is_text: bytes.as_deref().is_some_and(|bytes| str::from_utf8(bytes).is_ok()),
        has_conflict_markers: bytes.as_deref().is_some_and(merge::has_conflict),
        is_read_only: metadata.permissions().readonly(),
        is_linked: is_link || is_in_linked_folder,
    }))
}
