//! Says how much an error in each texel of a block shows.

use super::alpha::alpha_of;
use crate::model::Pixel;

/// The weight of a colour that no texel of its block lets through. A filter can still mix it with the next block.
const LEAST_WEIGHT: f32 = 1.0 / 32.0;

/// The weight of alpha where every colour has the weight 1. An error in it changes all three channels of the background.
pub(super) const PLAIN_ALPHA_WEIGHT: f32 = 2.0;

/// Fills `weights` with the factor for the squared error in each texel's colour, where alpha is straight.
///
/// A colour shows as much as its own alpha lets it. Under a bilinear filter it also shows through the alpha of its
/// neighbours, which is why bleed must survive.
#[inline(always)]
pub(super) fn colour_weights(block: &[Pixel], width: usize, weights: &mut [f32]) {
    let height = block.len() / width;
    let alpha = |x: usize, y: usize| u32::from(alpha_of(block[y * width + x]));
    let across =
        |x: usize, y: usize| alpha(x.saturating_sub(1), y) + 2 * alpha(x, y) + alpha((x + 1).min(width - 1), y);
    for y in 0..height {
        for x in 0..width {
            let around = across(x, y.saturating_sub(1)) + 2 * across(x, y) + across(x, (y + 1).min(height - 1));
            let around = around as f32 / (16.0 * 255.0);
            let own = alpha(x, y) as f32 / 255.0;
            weights[y * width + x] = (own * own * 0.6 + around * around * 0.4).max(LEAST_WEIGHT);
        }
    }
}

/// The factor for the squared error in a texel's straight alpha, which also changes how much of its colour shows.
#[inline]
pub(super) fn alpha_weight(pixel: Pixel) -> f32 {
    let [red, green, blue, _] = pixel.to_ne_bytes().map(f32::from);
    1.0 + (red * red + green * green + blue * blue) * (1.0 / (255.0 * 255.0))
}
