//! An output file before it is written.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3Default;

/// A file to write, still in memory.
#[derive(Clone, Debug)]
pub(crate) struct File {
    /// The path relative to the output folder, with `/`.
    pub path: String,
    /// The content, in chunks that are written one after another.
    pub chunks: Vec<Vec<u8>>,
}

impl File {
    pub fn new(path: String, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, chunks: vec![bytes.into()] }
    }

    /// The size of the content in bytes.
    pub fn len(&self) -> u64 {
        self.chunks.iter().map(|part| part.len() as u64).sum()
    }

    /// A hash of the content, which does not depend on how it is divided into parts.
    pub fn hash(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        for part in &self.chunks {
            hasher.update(part);
        }
        hasher.digest128()
    }
}

/// A file that holds work of the user's as well as ours: a kept layout, or a file that an engine's editor saves too.
///
/// Its new content has taken in what was on the disk, so it may replace that. It is never deleted, unless it has
/// the note [`Self::ONLY_OURS`].
pub(crate) struct SharedFile {
    pub file: File,
    /// A spare copy, for the manifest, of the notes that the file holds.
    pub notes: Notes,
}

impl SharedFile {
    /// The key of the note that nobody else has saved the file yet. Until then it is deleted along with its page.
    pub const ONLY_OURS: &str = "onlyOurs";
}

/// What a format records about a shared file, so that the next run can tell our values from the user's.
pub(crate) type Notes = BTreeMap<String, String>;
