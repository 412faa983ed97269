//! A file as a manifest records it, and the test of whether a file on the disk still has that content.

use std::fs;
use std::io::Read;
use std::path::Path;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::model::File;
use crate::support::line_ends;

/// The name and the content of one output file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    /// Relative to the output folder, with `/`.
    pub path: String,
    pub(super) digest: Digest,
}

/// Stands for the bytes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Digest {
    pub length: u64,
    pub hash: u128,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len() as u64, hash: xxh3_128(bytes) }
    }

    /// The digest of these bytes, followed by those of what git makes of them on other systems if they are text.
    pub fn with_any_line_ends(bytes: &[u8]) -> Vec<Self> {
        let mut digests = vec![Self::of(bytes)];
        if let Ok(text) = str::from_utf8(bytes) {
            let unix = line_ends::to_lf(text);
            digests.push(Self::of(unix.as_bytes()));
            digests.push(Self::of(unix.replace('\n', "\r\n").as_bytes()));
        }
        digests
    }
}

impl Entry {
    pub fn of(file: &File) -> Self {
        Self { path: file.path.clone(), digest: Digest { length: file.len(), hash: file.hash() } }
    }

    /// Whether it is the file of a kept layout.
    pub(super) fn is_layout(&self) -> bool {
        self.path.ends_with(".layout")
    }

    /// Whether the file in `folder` has this content, line ends aside.
    pub fn is_intact(&self, folder: &Path) -> bool {
        let path = folder.join(&self.path);
        let Some(length) = fs::metadata(&path).ok().filter(fs::Metadata::is_file).map(|file| file.len()) else {
            return false;
        };
        if length == self.digest.length {
            return hash_file(&path) == Some(self.digest.hash);
        }
        // Other line ends at most double the length of a text.
        let may_be_converted = length.abs_diff(self.digest.length) <= length.min(self.digest.length);
        may_be_converted && fs::read(&path).is_ok_and(|bytes| Digest::with_any_line_ends(&bytes).contains(&self.digest))
    }
}

/// Hashes a file without holding it in memory.
fn hash_file(path: &Path) -> Option<u128> {
    let mut file = fs::File::open(path).ok()?;
    let mut hasher = Xxh3Default::new();
    let mut buffer = [0; 1 << 16];
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(hasher.digest128()),
            count => hasher.update(&buffer[..count]),
        }
    }
}
