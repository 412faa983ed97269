//! A file as a manifest records it, and whether the disk still has that.

use std::fs;
use std::io::Read;
use std::path::Path;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::model::File;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub path: String,
    pub(super) length: u64,
    pub(super) hash: u128,
}

impl Entry {
    pub fn of(file: &File) -> Self {
        Self { path: file.path.clone(), length: file.len(), hash: file.hash() }
    }

    /// Whether the file in `folder` has this content, line ends aside.
    pub fn is_intact(&self, folder: &Path) -> bool {
        let path = folder.join(&self.path);
        let Some(length) = fs::metadata(&path).ok().filter(fs::Metadata::is_file).map(|file| file.len()) else {
            return false;
        };
        if length == self.length {
            return hash_file(&path) == Some(self.hash);
        }
        let may_be_converted = !self.path.ends_with(".png") && length.abs_diff(self.length) <= length.min(self.length);
        may_be_converted && fs::read(&path).is_ok_and(|bytes| self.matches(&bytes))
    }

    /// Whether these are its bytes, or what git makes of them on another system.
    pub(super) fn matches(&self, bytes: &[u8]) -> bool {
        let is_exact = |bytes: &[u8]| bytes.len() as u64 == self.length && xxh3_128(bytes) == self.hash;
        if is_exact(bytes) {
            return true;
        }
        let Ok(text) = str::from_utf8(bytes) else { return false };
        let unix = text.replace("\r\n", "\n");
        is_exact(unix.as_bytes()) || is_exact(unix.replace('\n', "\r\n").as_bytes())
    }
}

fn hash_file(path: &Path) -> Option<u128> {
    let (mut file, mut hasher, mut buffer) = (fs::File::open(path).ok()?, Xxh3Default::new(), [0; 1 << 16]);
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(hasher.digest128()),
            count => hasher.update(&buffer[..count]),
        }
    }
}
