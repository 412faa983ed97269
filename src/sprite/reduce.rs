//! Rounds a sprite to the values that a pixel format holds. The page still stores them as eight bits.

use std::ops::Range;

use crate::model::{Image, Pixel, PixelFormat, dither_rank};

/// The position of the image's corner on its canvas, or `None` if the image is not dithered.
type DitherOrigin = Option<[u32; 2]>;

/// How many bits a pixel format has for red, green, blue and alpha.
fn channel_bits(format: PixelFormat) -> [u32; 4] {
    match format {
        PixelFormat::Rgba8888 | PixelFormat::Indexed8 => [8, 8, 8, 8],
        PixelFormat::Rgb888 => [8, 8, 8, 0],
        PixelFormat::Rgba4444 => [4, 4, 4, 4],
        PixelFormat::Rgba5551 => [5, 5, 5, 1],
        PixelFormat::Rgb565 => [5, 6, 5, 0],
    }
}

/// Whether the image uses transparency of a kind that the format does not have.
pub(super) fn loses_alpha(image: &Image, format: PixelFormat) -> bool {
    let mut alphas = image.pixels.iter().map(|pixel| pixel.to_ne_bytes()[3]);
    match channel_bits(format)[3] {
        0 => alphas.any(|alpha| alpha != 255),
        1 => alphas.any(|alpha| alpha != 0 && alpha != 255),
        _ => false,
    }
}

/// Rounds alpha to the format's levels. If the format has no alpha, it stays here and is lost when the page is encoded.
pub(super) fn round_alpha(image: &mut Image, format: PixelFormat, dither_origin: DitherOrigin) {
    // Dithering on-or-off alpha would fray every outline.
    let dither_origin = if channel_bits(format)[3] > 1 { dither_origin } else { None };
    round_channels(image, format, 3..4, dither_origin);
}

/// Rounds red, green and blue to the format's levels.
pub(super) fn round_colour(image: &mut Image, format: PixelFormat, dither_origin: DitherOrigin) {
    round_channels(image, format, 0..3, dither_origin);
}

/// Rounds some channels of every pixel to the format's levels.
///
/// The dither is ordered, so a pixel depends on nothing but its own value and its place on the canvas.
fn round_channels(image: &mut Image, format: PixelFormat, channels: Range<usize>, dither_origin: DitherOrigin) {
    let bits = channel_bits(format);
    for channel in channels.filter(|&channel| (1..8).contains(&bits[channel])) {
        let max_level = (1 << bits[channel]) - 1;
        let to_eight_bits = |level: u32| (level * 255 + max_level / 2) / max_level;
        for (y, row) in image.pixels.chunks_exact_mut(image.size.w as usize).enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let mut values = pixel.to_ne_bytes();
                // What is added before rounding down, in 255ths of a level.
                let bias = match dither_origin {
                    Some([left, top]) => (2 * dither_rank(left + x as u32, top + y as u32) + 1) * 255 / 32,
                    None => 127,
                };
                let value = u32::from(values[channel]);
                // A value that the format holds exactly stays, whatever the dither says.
                if to_eight_bits((value * max_level + 127) / 255) != value {
                    values[channel] = to_eight_bits((value * max_level + bias) / 255) as u8;
                }
                *pixel = Pixel::from_ne_bytes(values);
            }
        }
    }
}
