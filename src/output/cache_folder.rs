//! Empties the cache folder, which may hold a user's files too.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::private_manifest;
use crate::model::{Error, Result};
use crate::support::disk_cache::DiskCache;

/// What [`clean_cache`] has deleted.
#[derive(Default)]
pub(crate) struct Cleaned {
    pub files: usize,
    pub bytes: u64,
}

/// Deletes the cached blocks and the private manifests in a folder, and nothing else. Other runs may go on meanwhile.
///
/// If a file cannot be deleted, the others still are, and the error names the first.
pub(crate) fn clean_cache(folder: &Path) -> Result<Cleaned> {
    let is_missing = |cause: &io::Error| matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    let mut cleaned = Cleaned::default();
    let mut first_error = None;
    let mut note_failure = |path: &Path, cause: io::Error| {
        if first_error.is_none() && !is_missing(&cause) {
            first_error = Some(Error::writing(path, &cause));
        }
    };
    for listed in [DiskCache::files_in(folder), private_manifest::files_in(folder)] {
        for file in listed.map_err(|cause| note_failure(folder, cause)).unwrap_or_default() {
            let bytes = fs::metadata(&file).map_or(0, |metadata| metadata.len());
            match fs::remove_file(&file) {
                Ok(()) => {
                    cleaned.files += 1;
                    cleaned.bytes += bytes;
                }
                Err(cause) => note_failure(&file, cause),
            }
        }
    }
    first_error.map_or(Ok(cleaned), Err)
}
