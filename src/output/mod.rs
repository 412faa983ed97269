//! The only code that writes or deletes files.

mod cache;
mod commit;
mod manifest;
mod staging;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use cache::{fingerprint, fresh_summary};
pub(crate) use commit::{Changes, Destination};
pub(crate) use manifest::{Manifest, Owner, are_own_pages, atlas_of_manifest, atlases_in};
pub(crate) use staging::{clear_litter, write_files};
use xxhash_rust::xxh3::Xxh3Default;

use crate::files;

/// A file to write, still in memory.
#[derive(Clone, Debug)]
pub(crate) struct File {
    /// Relative to the output folder, with `/`.
    pub path: String,
    pub parts: Vec<Vec<u8>>,
}

impl File {
    pub fn new(path: String, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, parts: vec![bytes.into()] }
    }

    pub fn len(&self) -> u64 {
        self.parts.iter().map(|part| part.len() as u64).sum()
    }

    fn hash(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        self.parts.iter().for_each(|part| hasher.update(part));
        hasher.digest128()
    }
}

/// The files that a run reads, which it must never replace or delete.
pub(crate) struct Inputs<'a>(pub Vec<&'a Path>);

impl Inputs<'_> {
    /// The real paths of the inputs that could be one of `targets`. Resolving all of them would take too long.
    fn among(&self, targets: &[PathBuf]) -> HashSet<PathBuf> {
        let leaf = |path: &Path| path.file_name().map(|name| name.to_ascii_lowercase());
        let leaves: HashSet<Option<OsString>> = targets.iter().map(|target| leaf(target)).collect();
        let inputs = self.0.iter().filter(|input| !leaves.is_empty() && leaves.contains(&leaf(input)));
        inputs.map(|input| files::resolve(input)).collect()
    }
}
