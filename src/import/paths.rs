//! Turns the names of pages and linked sheets in a data file into paths, and compares the names of page files.

use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::model::{Diagnostic, PageId, diagnostic};
use crate::support::wording::quoted;
use crate::support::{limits, names};

/// The endings of the page files that can be decoded. Of files that differ only in these, the earliest is preferred.
pub(super) const PAGE_ENDINGS: [&str; 14] = [
    ".png",
    ".webp",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".tga",
    ".pvr.ccz",
    ".pvr.gz",
    ".pvr",
    ".dds",
    ".ktx",
    ".zst.ktx2",
    ".ktx2",
];
/// Other endings that data files give their pages. A file of the same stem may stand in for such a page.
const UNDECODABLE_PAGE_ENDINGS: [&str; 3] = [".atf", ".pkm", ".svg"];

/// Fails unless the path leads to a regular file. Opening a pipe or a device could wait for ever.
pub(super) fn check_is_file(path: &Path) -> Result<(), Diagnostic> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(_) => Err(diagnostic!(UnreadableFile, "this is not a regular file; check the path")),
        Err(cause) => Err(diagnostic!(UnreadableFile, "cannot read: {cause}; check the path")),
    }
}

/// The path of the sheet that a data file links by this name, if that file exists.
pub(super) fn linked_file(data_file: &Path, name: &str) -> Option<PathBuf> {
    path_of_name(data_file, name).ok().filter(|path| path.is_file())
}

/// The path that a name in a data file stands for. To a web engine the name is a URL, so it is decoded as one if only
/// that leads to a file.
pub(super) fn path_of_name(data_file: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
    if name.len() > limits::NAME_BYTES || name.starts_with("data:") {
        let name = quoted(name);
        return Err(diagnostic!(
            MissingPage,
            "its page {name} is not a file name; save the page as a PNG and name that"
        ));
    }
    let beside_data_file = |name: &str| data_file.with_file_name(name.replace('\\', "/"));
    let without_query = name.split_once('?').map_or(name, |(path, _)| path);
    let as_written = beside_data_file(name);
    let as_url = beside_data_file(&percent_decode_str(without_query).decode_utf8_lossy());
    Ok(if !as_written.exists() && as_url.exists() { as_url } else { as_written })
}

/// The path, without an ending, that a page has if it is called after its data file: `ui`, or `ui_0` and `ui_1` for
/// several. For `ui.png.json` and `ui.atlas.txt` it is `ui`.
pub(super) fn stem_after_data_file(data_file: &Path, page: PageId, is_only_page: bool) -> PathBuf {
    let mut stem = data_file.with_extension("");
    if page_ending(&stem).is_some() || lowercase_name(&stem).ends_with(".atlas") {
        stem = stem.with_extension("");
    } else if !is_only_page || page != PageId(0) {
        stem.as_mut_os_string().push(format!("_{}", page.0));
    }
    stem
}

/// The ending of a path, such as `.pvr.ccz`, if it is one that pages have.
fn page_ending(path: &Path) -> Option<&'static str> {
    let name = lowercase_name(path);
    PAGE_ENDINGS.into_iter().chain(UNDECODABLE_PAGE_ENDINGS).find(|ending| name.ends_with(ending))
}

/// A path without its ending, if that is one that pages have.
pub(super) fn without_page_ending(path: &Path) -> PathBuf {
    let extension_count = page_ending(path).map_or(0, |ending| ending.matches('.').count());
    let mut stem = path.to_owned();
    for _ in 0..extension_count {
        stem = stem.with_extension("");
    }
    stem
}

/// The last part of a path, normalised and in lower case, for comparing names.
pub(super) fn lowercase_name(path: &Path) -> String {
    names::normalize(&path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase()
}

/// As [`lowercase_name`], without the ending of a page.
pub(super) fn lowercase_stem(path: &Path) -> String {
    lowercase_name(&without_page_ending(path))
}
