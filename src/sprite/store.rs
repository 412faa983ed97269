//! Where trimmed pixels stay. Thousands of small allocations would cost a page fault for every 4 KiB, which was a
//! tenth of a run. Slabs that the system backs with huge pages cost one for every 2 MiB.

use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memmap2::MmapMut;

use crate::model::{Image, Pixel, Size};

const SLAB_BYTES: usize = 8 << 20;

/// Pixels that can be read once their [`Store`] has been dropped.
#[derive(Clone)]
pub(crate) struct Stored {
    pub size: Size,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Slab { slab: Arc<OnceLock<MmapMut>>, bytes: Range<usize> },
    Alone(Arc<[Pixel]>),
}

impl Stored {
    pub fn pixels(&self) -> &[Pixel] {
        match &self.place {
            Place::Slab { slab, bytes } => {
                bytemuck::cast_slice(&slab.get().expect("the store was dropped")[bytes.clone()])
            }
            Place::Alone(pixels) => pixels,
        }
    }
}

/// Fills one slab after another, for one thread at a time.
pub(crate) struct Store {
    slab_bytes: usize,
    open: Option<MmapMut>,
    used: usize,
    /// Where the open slab goes when it is full.
    sealed: Arc<OnceLock<MmapMut>>,
}

impl Store {
    /// For at most about this many pixels. With 0, each image has an allocation of its own, which goes when it does.
    pub fn new(pixels: u64) -> Self {
        Self { slab_bytes: (pixels * 4).min(SLAB_BYTES as u64) as usize, open: None, used: 0, sealed: Arc::default() }
    }

    /// Fails if memory runs out.
    pub fn keep(&mut self, image: &Image) -> io::Result<Stored> {
        if self.slab_bytes == 0 {
            return Ok(Stored { size: image.size, place: Place::Alone(image.pixels.as_slice().into()) });
        }
        let length = image.bytes().len();
        let slab = match &mut self.open {
            Some(slab) if self.used + length <= slab.len() => slab,
            _ => {
                self.seal();
                let slab = MmapMut::map_anon(self.slab_bytes.max(length))?;
                // Only a hint, which some systems have turned off.
                #[cfg(target_os = "linux")]
                let _ = slab.advise(memmap2::Advice::HugePage);
                self.open.insert(slab)
            }
        };
        let bytes = self.used..self.used + length;
        slab[bytes.clone()].copy_from_slice(image.bytes());
        self.used = bytes.end;
        Ok(Stored { size: image.size, place: Place::Slab { slab: Arc::clone(&self.sealed), bytes } })
    }

    fn seal(&mut self) {
        if let Some(slab) = self.open.take() {
            std::mem::take(&mut self.sealed).get_or_init(|| slab);
            self.used = 0;
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.seal();
    }
}
