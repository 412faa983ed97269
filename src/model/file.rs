//! An output file before it is written.

use xxhash_rust::xxh3::Xxh3Default;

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

    pub fn hash(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        for part in &self.parts {
            hasher.update(part);
        }
        hasher.digest128()
    }
}
