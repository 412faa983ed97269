//! Counts the bytes, pixels and sprites of an atlas's files against the limits, while several threads probe them.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::decode::FileHeaders;
use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;

/// How much the files of an atlas that have been probed so far will take to decode.
#[derive(Default)]
pub(super) struct Totals {
    bytes: AtomicU64,
    /// The pixels that are decoded or scaled, most of which trimming may drop.
    pixels: AtomicU64,
    /// The pixels that are already known to stay in memory.
    held_pixels: AtomicU64,
    /// The sprites that are cells, islands, frames or layers. The files themselves were counted when they were listed.
    parts: AtomicU64,
}

impl Totals {
    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub fn add_pixels(&self, pixels: u64) {
        self.pixels.fetch_add(pixels, Ordering::Relaxed);
    }

    pub fn add_held_pixels(&self, pixels: u64) {
        self.held_pixels.fetch_add(pixels, Ordering::Relaxed);
    }

    /// Counts what a file decodes to besides its sprites. Fails if its frames and layers alone are too many pixels.
    pub fn add_file(&self, headers: &FileHeaders) -> Result<(), Diagnostic> {
        let limit = limits::TOTAL_PIXELS;
        if (headers.size.area() * headers.frames.len() as u64).saturating_add(headers.extra_pixels) > limit {
            return Err(diagnostic!(PastLimit, "its frames and layers are past the limit of {limit} pixels; split it"));
        }
        self.add_pixels(headers.extra_pixels);
        Ok(())
    }

    /// Counts the cells, islands or frames of one file. Fails if these alone are too many, so that they are never made.
    pub fn add_parts(&self, count: u64) -> Result<(), Diagnostic> {
        let limit = limits::SPRITES;
        if count > limit as u64 {
            return Err(diagnostic!(
                PastLimit,
                "its {count} sprites are past the limit of {limit}; split the file, or make the cells larger"
            ));
        }
        self.parts.fetch_add(count, Ordering::Relaxed);
        Ok(())
    }

    /// The first limit that the totals exceed, as words for a message, such as `1000 sprites`.
    pub fn exceeded_limit(&self) -> Option<String> {
        if self.pixels.load(Ordering::Relaxed) > limits::UNTRIMMED_PIXELS {
            Some(format!("{} untrimmed pixels", limits::UNTRIMMED_PIXELS))
        } else if self.held_pixels.load(Ordering::Relaxed) > limits::TOTAL_PIXELS {
            Some(format!("{} pixels", limits::TOTAL_PIXELS))
        } else if self.bytes.load(Ordering::Relaxed) > limits::TOTAL_FILE_BYTES {
            Some(format!("{} GiB of files", limits::TOTAL_FILE_BYTES >> 30))
        } else if self.parts.load(Ordering::Relaxed) > limits::SPRITES as u64 {
            Some(format!("{} sprites", limits::SPRITES))
        } else {
            None
        }
    }
}
