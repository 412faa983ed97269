//! Keeps the trimmed pixels of sprites in large slabs of memory.
//!
//! Thousands of small allocations would cost a page fault for every 4 KiB, which is about a tenth of a run.

use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::model::{Image, Pixel, Size};
use crate::support::huge_pages::{self, Buffer};

/// The size of a slab, unless fewer pixels are expected or a single image needs more.
const MAX_SLAB_BYTES: usize = 8 << 20;

/// An image that a [`Store`] has kept. It is cheap to clone, and can be read once that store has been dropped.
#[derive(Clone)]
pub(crate) struct StoredImage {
    pub size: Size,
    storage: Storage,
}

/// Where the pixels of a [`StoredImage`] image are: in a range of a slab, or in an allocation of their own.
#[derive(Clone)]
enum Storage {
    Slab { slab: Arc<OnceLock<Buffer>>, bytes: Range<usize> },
    OwnAllocation(Arc<[Pixel]>),
}

impl StoredImage {
    /// A stand-in for an image that is never drawn. Its list of pixels is empty.
    pub fn without_pixels(size: Size) -> Self {
        Self { size, storage: Storage::OwnAllocation(Arc::default()) }
    }

    /// The pixels, row by row. This may panic if their store has not been dropped yet.
    pub fn pixels(&self) -> &[Pixel] {
        match &self.storage {
            Storage::Slab { slab, bytes } => bytemuck::cast_slice(
                &slab.get().expect("the store is dropped before its pixels are read")[bytes.clone()],
            ),
            Storage::OwnAllocation(pixels) => pixels,
        }
    }
}

/// An allocator for images, which fills one slab after another. It serves one thread at a time.
pub(crate) struct Store {
    slab_bytes: usize,
    /// The slab that is being filled.
    open_slab: Option<Buffer>,
    /// How much of the open slab is filled.
    used_bytes: usize,
    /// The cell into which the open slab is moved when it is sealed. Its images already point to this cell.
    shared_slab: Arc<OnceLock<Buffer>>,
}

impl Store {
    /// Makes a store for at most about this many pixels.
    ///
    /// With 0, each image gets an allocation of its own, which is freed with the image.
    pub fn new(expected_pixels: u64) -> Self {
        let slab_bytes = (expected_pixels * 4).min(MAX_SLAB_BYTES as u64) as usize;
        Self { slab_bytes, open_slab: None, used_bytes: 0, shared_slab: Arc::default() }
    }

    /// Copies an image into the store. Fails if memory runs out.
    pub fn keep(&mut self, image: &Image) -> io::Result<StoredImage> {
        if self.slab_bytes == 0 {
            return Ok(StoredImage {
                size: image.size,
                storage: Storage::OwnAllocation(image.pixels.as_slice().into()),
            });
        }
        let length = image.bytes().len();
        let slab = match &mut self.open_slab {
            Some(slab) if self.used_bytes + length <= slab.len() => slab,
            _ => {
                self.seal();
                self.open_slab.insert(huge_pages::zeroed(self.slab_bytes.max(length))?)
            }
        };
        let bytes = self.used_bytes..self.used_bytes + length;
        slab[bytes.clone()].copy_from_slice(image.bytes());
        self.used_bytes = bytes.end;
        Ok(StoredImage { size: image.size, storage: Storage::Slab { slab: Arc::clone(&self.shared_slab), bytes } })
    }

    /// Closes the open slab, if there is one, which makes its images readable.
    fn seal(&mut self) {
        if let Some(slab) = self.open_slab.take() {
            std::mem::take(&mut self.shared_slab).get_or_init(|| slab);
            self.used_bytes = 0;
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.seal();
    }
}
