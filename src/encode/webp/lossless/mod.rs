//! A writer of lossless WebP files that works on bands of the page in parallel.
//!
//! The page gets one `transform`. Each band is then turned into tokens by itself (`parse`, with `matcher`). Once all
//! tokens are known, the squares of the page are sorted into `groups` with `codes` of their own, and `file` writes the
//! tokens with those. The bands depend on the page's size alone, which keeps the bytes the same on any number of threads.

mod codes;
mod costs;
mod file;
mod groups;
mod matcher;
mod parse;
mod symbols;
#[cfg(all(test, feature = "webp"))]
mod tests;
mod tokens;
mod transform;

use std::sync::atomic::{AtomicUsize, Ordering};

use self::groups::Groups;
use self::parse::parse;
use self::tokens::{SQUARE_SIDE, Tokens, counts_of};
use self::transform::{Predictor, Transform};
use super::Progress;
use crate::model::{ALPHA, Effort, Pixel, Size};
use crate::support::parallel;

/// The rows of each slice of the page on which the transforms are tried.
const SLICE_ROWS: usize = 16;

/// Encodes the pixels of a page, which it overwrites, and calls `progress` with the percentage that is done.
pub(super) fn encode(pixels: &mut [Pixel], size: Size, effort: Effort, progress: Progress) -> Vec<u8> {
    let transform = best_transform(pixels, size.w as usize, effort);
    encode_with(pixels, size, &transform, effort, progress)
}

fn encode_with(pixels: &mut [Pixel], size: Size, transform: &Transform, effort: Effort, progress: Progress) -> Vec<u8> {
    let width = size.w as usize;
    let height = size.h as usize;
    let has_alpha = pixels.iter().any(|pixel| pixel & ALPHA != ALPHA);
    transform.apply(pixels, width);

    // Each band first has to look through the rows above it, so larger ones waste less. A small page still gets several.
    let band_pixels = (pixels.len() / 4).clamp(1 << 16, 1 << 20);
    let band_count = pixels.len().div_ceil(band_pixels).next_multiple_of(2);
    let band_rows = height.div_ceil(band_count).next_multiple_of(SQUARE_SIDE);
    let bands_done = AtomicUsize::new(0);
    let parse_band = |band: usize| {
        let [top, bottom] = [band, band + 1].map(|edge| height.min(edge * band_rows));
        let rows = parse(pixels, width, top..bottom, effort);
        progress((bands_done.fetch_add(1, Ordering::Relaxed) + 1) * 100 / (band_count + 1));
        rows
    };
    let rows: Vec<Tokens> = parallel::flat_map(0..height.div_ceil(band_rows), parse_band);
    let groups = Groups::find(&rows, width.div_ceil(SQUARE_SIDE), effort);
    file::write(size, has_alpha, transform, rows, &groups)
}

/// Chooses the transform by trying each on a few slices of the page.
///
/// A guess from the pixels' differences would be far off on pixel art, which a predictor makes half as large again.
fn best_transform(page: &[Pixel], width: usize, effort: Effort) -> Transform {
    let slices: Vec<&[Pixel]> = page.chunks(SLICE_ROWS * width).collect();
    let wanted_slices = if effort == Effort::Best { 24 } else { 5 };
    let stride = slices.len().div_ceil(wanted_slices);
    let sample = slices.into_iter().skip(stride / 2).step_by(stride).collect::<Vec<_>>().concat();

    let unpredicted = Transform::palette_of(page).unwrap_or(Transform::None);
    let candidates = [unpredicted, Transform::Predict(Predictor::Select), Transform::Predict(Predictor::Gradient)];
    let cost_with = |transform: &Transform| {
        let mut pixels = sample.clone();
        transform.apply(&mut pixels, width);
        costs::total(&counts_of(&parse(&pixels, width, 0..pixels.len() / width, Effort::Default)))
    };
    let with_costs = parallel::map(candidates, |transform| (cost_with(&transform), transform));
    with_costs.into_iter().min_by_key(|&(cost, _)| cost).expect("there are candidates").1
}
