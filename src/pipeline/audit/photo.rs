//! Tells photos and paintings from art that needs exact pixels.

use crate::model::{ALPHA, Pixel, Size};

/// The least area of a photo that is worth a page of another type. Smaller ones are usually tiles.
const LEAST_PIXELS: u64 = 200 * 200;
/// How many pixels are looked at for their colours.
const SAMPLES: usize = 2048;
/// More colours than a palette holds.
const LEAST_COLOURS: usize = 257;

/// Whether trimmed pixels are many and opaque, and so could be a JPEG.
pub(super) fn is_large_and_opaque(pixels: &[Pixel], size: Size) -> bool {
    size.area() >= LEAST_PIXELS && pixels.iter().all(|pixel| pixel & ALPHA == ALPHA)
}

pub(super) fn has_many_colours(pixels: &[Pixel]) -> bool {
    // An odd step does not stay in the same columns of a page-like width.
    let mut colours: Vec<Pixel> = pixels.iter().copied().step_by((pixels.len() / SAMPLES) | 1).collect();
    colours.sort_unstable();
    colours.dedup();
    colours.len() >= LEAST_COLOURS
}
