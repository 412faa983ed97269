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

fn place(folder: &Path, atlas: &str) -> Option<PathBuf> {
    let key = xxh3_128(files::resolve(folder).join(atlas).as_os_str().as_encoded_bytes());
    Some(files::cache_folder()?.join("manifests").join(format!("{key:032x}")))
}
