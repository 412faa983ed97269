//! Measures how well a decoded block keeps the two ends of alpha, 0 and 255.
//!
//! Errors there show more than their size suggests: a clear texel becomes a speck, and an opaque one lets the
//! background through.

use crate::model::Pixel;

pub(super) fn alpha_of(pixel: Pixel) -> u8 {
    pixel.to_ne_bytes()[3]
}

/// The sum of the errors in alpha of the texels that should be clear or opaque.
pub(super) fn error_at_ends(exact: &[Pixel], decoded: &[Pixel]) -> u32 {
    let mut error = 0;
    for (&exact, &decoded) in exact.iter().zip(decoded) {
        if matches!(alpha_of(exact), 0 | 255) {
            error += u32::from(alpha_of(exact).abs_diff(alpha_of(decoded)));
        }
    }
    error
}

/// Whether a block is wholly clear, and has lost some of the colour that was bled into it.
pub(super) fn has_lost_bleed(exact: &[Pixel], decoded: &[Pixel]) -> bool {
    exact.iter().all(|&pixel| alpha_of(pixel) == 0) && exact != decoded
}
