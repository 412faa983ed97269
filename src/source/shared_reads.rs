//! Image files as they were read from the disk, which the targets of one atlas share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use crate::decode::{Encoded, FileHeaders};
use crate::model::{Diagnostic, Image};
use crate::support::locks;

/// An image file that has been read, and whose header has been parsed.
pub(super) struct ReadImage {
    pub encoded: Encoded,
    /// A hash of everything that decides its pixels.
    pub hash: u128,
    /// A hash of its bytes alone, by which a renamed file is recognised whatever the rules say about it.
    pub content_hash: u128,
    /// The size of the file in bytes.
    pub length: usize,
    /// Its pixels, once probing has needed them.
    whole_image: OnceLock<Arc<Image>>,
}

impl ReadImage {
    pub fn new(encoded: Encoded, hash: u128, content_hash: u128, length: usize) -> Self {
        Self { encoded, hash, content_hash, length, whole_image: OnceLock::new() }
    }

    /// The image of a file that has one frame. It is decoded now unless it already was.
    pub fn whole_image(&self) -> Result<Arc<Image>, Diagnostic> {
        if let Some(image) = self.whole_image.get() {
            return Ok(Arc::clone(image));
        }
        let mut image = Image::default();
        self.encoded.decode_still(&mut image)?;
        Ok(Arc::clone(self.whole_image.get_or_init(|| Arc::new(image))))
    }
}

/// A file with what its header says.
pub(super) type ImageAndHeaders = (Arc<ReadImage>, FileHeaders);

/// The files that the probes of several targets have read so far, by their paths and a hash of how they were read.
#[derive(Default)]
pub(crate) struct SharedReads(Mutex<HashMap<(PathBuf, u64), ImageAndHeaders>>);

impl SharedReads {
    /// Returns the file that has this key, and calls `read` for it unless an earlier probe has.
    pub(super) fn get_or_read(
        &self,
        key: (PathBuf, u64),
        read: impl FnOnce() -> Result<ImageAndHeaders, Diagnostic>,
    ) -> Result<ImageAndHeaders, Diagnostic> {
        if let Some(known) = locks::lock(&self.0).get(&key) {
            return Ok(known.clone());
        }
        let file = read()?;
        locks::lock(&self.0).insert(key, file.clone());
        Ok(file)
    }
}
