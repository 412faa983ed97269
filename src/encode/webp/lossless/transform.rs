//! Turns a page's pixels into values that compress better, in a way that the decoder undoes.

use std::collections::BTreeSet;

use super::symbols::Argb;
use crate::model::Pixel;
use crate::support::parallel;

/// The most colours of a palette.
const MOST_COLOURS: usize = 256;
/// With fewer colours the format packs several pixels into one, which would hide the matches between frames.
const FEWEST_COLOURS: usize = 17;
/// The prediction for the first pixel of a page.
const BLACK: Argb = 0xff00_0000;
/// The rows that one task transforms.
const TASK_ROWS: usize = 64;

/// One transform holds for the whole page, so that equal pixels in two frames give equal values.
pub(super) enum Transform {
    None,
    /// Green is taken from red and blue, and then the prediction from each pixel.
    Predict(Predictor),
    /// Each pixel is replaced by its index among these sorted colours.
    Palette(Vec<Argb>),
}

/// A way to predict a pixel from its neighbours, with its number in the format.
#[derive(Clone, Copy)]
pub(super) enum Predictor {
    /// The left or the upper pixel, whichever continues an edge.
    Select = 11,
    /// The plane through the left, the upper and the upper left pixel.
    Gradient = 12,
}

impl Transform {
    /// The palette of a page, unless it has too many colours.
    pub fn palette_of(pixels: &[Pixel]) -> Option<Self> {
        let mut colours = BTreeSet::new();
        // Most pixels repeat one of the latest colours, which saves looking them up.
        let mut latest = [None; 1024];
        for &pixel in pixels {
            let slot = &mut latest[(pixel.wrapping_mul(0x9e37_79b1) >> 22) as usize];
            if slot.replace(pixel) != Some(pixel) && colours.insert(to_argb(pixel)) && colours.len() > MOST_COLOURS {
                return None;
            }
        }
        let mut colours: Vec<Argb> = colours.into_iter().collect();
        colours.resize(colours.len().max(FEWEST_COLOURS), Argb::MAX);
        Some(Self::Palette(colours))
    }

    /// Transforms a page in place.
    pub fn apply(&self, pixels: &mut [Pixel], width: usize) {
        let task_pixels = TASK_ROWS * width;
        let last_rows = pixels.chunks_exact(task_pixels).map(|rows| Some(rows[task_pixels - width..].to_vec()));
        let rows_above: Vec<Option<Vec<Pixel>>> = [None].into_iter().chain(last_rows).collect();
        parallel::for_each(pixels.chunks_mut(task_pixels).zip(rows_above), |(rows, above)| match self {
            Self::None => rows.iter_mut().for_each(|pixel| *pixel = to_argb(*pixel)),
            Self::Predict(predictor) => subtract_predictions(*predictor, rows, above, width),
            Self::Palette(colours) => {
                for run in rows.chunk_by_mut(|a, b| a == b) {
                    let argb = to_argb(run[0]);
                    // The index goes into the channel of green.
                    run.fill((colours.partition_point(|&colour| colour < argb) as Argb) << 8);
                }
            }
        });
    }
}

fn to_argb(pixel: Pixel) -> Argb {
    let rgba = u32::from_le_bytes(pixel.to_ne_bytes());
    rgba & 0xff00_ff00 | (rgba & 0x00ff_00ff).rotate_left(16)
}

fn without_green(pixel: Pixel) -> Argb {
    let argb = to_argb(pixel);
    subtract(argb, (argb >> 8 & 0xff) * 0x0001_0001)
}

/// Subtracts channel by channel, wrapping around.
pub(super) fn subtract(a: Argb, b: Argb) -> Argb {
    const HIGH_BITS: Argb = 0x8080_8080;
    ((a | HIGH_BITS) - (b & !HIGH_BITS)) ^ ((a ^ !b) & HIGH_BITS)
}

/// Replaces each pixel of some rows by its difference from the prediction. The first row of a page has none `above`.
fn subtract_predictions(predictor: Predictor, rows: &mut [Pixel], above: Option<Vec<Pixel>>, width: usize) {
    let mut above: Vec<Argb> = above.into_iter().flatten().map(without_green).collect();
    let mut current = Vec::with_capacity(width);
    for row in rows.chunks_exact_mut(width) {
        current.clear();
        current.extend(row.iter().map(|&pixel| without_green(pixel)));
        row[0] = subtract(current[0], above.first().copied().unwrap_or(BLACK));
        match predictor {
            _ if above.is_empty() => predict_row(row, &current, &current, |left, _, _| left),
            Predictor::Select => predict_row(row, &current, &above, select),
            Predictor::Gradient => predict_row(row, &current, &above, gradient),
        }
        std::mem::swap(&mut above, &mut current);
    }
}

/// Writes the differences of all but the first pixel of the `current` row.
fn predict_row(differences: &mut [Argb], current: &[Argb], above: &[Argb], predict: impl Fn(Argb, Argb, Argb) -> Argb) {
    let width = differences.len();
    let current = &current[..width];
    let above = &above[..width];
    for x in 1..width {
        differences[x] = subtract(current[x], predict(current[x - 1], above[x], above[x - 1]));
    }
}

/// The channel of a pixel that starts at this bit.
#[inline(always)]
fn channel(pixel: Argb, shift: u32) -> i32 {
    (pixel >> shift & 0xff) as i32
}

#[inline(always)]
fn select(left: Argb, top: Argb, top_left: Argb) -> Argb {
    let distance = |pixel: Argb| -> i32 {
        [0, 8, 16, 24].into_iter().map(|shift| (channel(pixel, shift) - channel(top_left, shift)).abs()).sum()
    };
    if distance(top) < distance(left) { left } else { top }
}

#[inline(always)]
fn gradient(left: Argb, top: Argb, top_left: Argb) -> Argb {
    let plane = |shift| (channel(left, shift) + channel(top, shift) - channel(top_left, shift)).clamp(0, 255) << shift;
    (plane(0) | plane(8) | plane(16) | plane(24)) as Argb
}
