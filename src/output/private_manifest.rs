//! This build's own copy of a manifest, in the user's cache folder.
//!
//! The cache keys in a manifest serve only the build of atlasmith that wrote them. Teammates with different builds
//! would rewrite each other's manifest at every run, so one that lists the right files is left as it is. The keys of
//! this build go here instead. Losing the copy costs time and nothing else.

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::Manifest;
use crate::model::File;
use crate::support::files;

const SUBFOLDER: &str = "manifests";

/// The copy for `atlas` in `folder`, if it lists the same files as the `public` manifest there.
pub(super) fn read(folder: &Path, atlas: &str, public: &Manifest) -> Option<Manifest> {
    let private = Manifest::read_file(&place(folder, atlas)?)?;
    (!private.is_damaged && private.has_same_files_and_owner(public)).then_some(private)
}

pub(super) fn write(folder: &Path, atlas: &str, manifest: &File) {
    let Some(place) = place(folder, atlas) else { return };
    // A copy that is missing or cut short is ignored, so failing to write it is no error.
    let _ = place.parent().map(fs::create_dir_all);
    let _ = fs::write(place, manifest.chunks.concat());
}

/// The copies in a cache folder. A file counts only if it has the name and the content of one.
#[cfg(feature = "cli")]
pub(super) fn files_in(cache_folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let is_copy = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        name.len() == 32
            && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && Manifest::read_file(&entry.path()).is_some_and(|manifest| !manifest.is_damaged)
    };
    Ok(fs::read_dir(cache_folder.join(SUBFOLDER))?.flatten().filter(is_copy).map(|entry| entry.path()).collect())
}

fn place(folder: &Path, atlas: &str) -> Option<PathBuf> {
    let key = xxh3_128(files::resolve(folder).join(atlas).as_os_str().as_encoded_bytes());
    Some(files::cache_folder()?.join(SUBFOLDER).join(format!("{key:032x}")))
}
