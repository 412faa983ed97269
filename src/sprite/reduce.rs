//! Rounding a sprite to the values that a pixel format holds. The page still stores them as eight bits.

use std::ops::Range;

use crate::model::{Image, Pixel, PixelFormat, dither_rank};

/// Where the image is on its canvas, if it is dithered.
type Dither = Option<[u32; 2]>;

fn bits(format: PixelFormat) -> [u32; 4] {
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
    match bits(format)[3] {
        0 => alphas.any(|alpha| alpha != 255),
        1 => alphas.any(|alpha| alpha != 0 && alpha != 255),
        _ => false,
    }
}

/// A format without alpha keeps it here, and loses it when the page is encoded.
pub(super) fn alpha(image: &mut Image, format: PixelFormat, dither: Dither) {
    // Dithering on-or-off alpha would fray every outline.
    channels(image, format, 3..4, dither.filter(|_| bits(format)[3] > 1));
}

pub(super) fn colour(image: &mut Image, format: PixelFormat, dither: Dither) {
    channels(image, format, 0..3, dither);
}

/// The dither is ordered, so a pixel depends on nothing but its own value and its place on the canvas.
fn channels(image: &mut Image, format: PixelFormat, channels: Range<usize>, dither: Dither) {
    let bits = bits(format);
    for channel in channels.filter(|&channel| (1..8).contains(&bits[channel])) {
        let top = (1 << bits[channel]) - 1;
        let expand = |level: u32| (level * 255 + top / 2) / top;
        for (y, row) in image.pixels.chunks_exact_mut(image.size.w as usize).enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let mut values = pixel.to_ne_bytes();
                let bias =
                    dither.map_or(127, |[left, top]| (2 * dither_rank(left + x as u32, top + y as u32) + 1) * 255 / 32);
                let value = u32::from(values[channel]);
                // A value that the format holds exactly stays, whatever the dither says.
                if expand((value * top + 127) / 255) != value {
                    values[channel] = expand((value * top + bias) / 255) as u8;
                }
                *pixel = Pixel::from_ne_bytes(values);
            }
        }
    }
}
