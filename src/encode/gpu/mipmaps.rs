//! Makes the next mip level of a page, by averaging each square of 2×2 pixels. Pixels are weighted by their alpha, and
//! colours are averaged in linear light.

use std::sync::LazyLock;

use crate::encode::PageContent;
use crate::model::image::unit_normal;
use crate::model::{Image, Pixel, Size};
use crate::support::parallel;

/// For each sRGB value, its linear light from 0 to 65,535.
static LINEAR_LIGHT: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|value| {
        let value = value as f64 / 255.0;
        let light = if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        (light * 65_535.0).round() as u32
    })
});

/// Scales a level to the size of the next, which is half of it, rounded down to at least one pixel.
///
/// A GPU stretches every level over the same rectangle. So where a side is odd, each new pixel takes the two old ones
/// nearest to its own centre.
pub(super) fn shrunk(level: &Image, size: Size, content: PageContent, premultiplied: bool) -> Image {
    let columns: Vec<[u32; 2]> = (0..size.w).map(|x| nearest_pair(x, size.w, level.size.w)).collect();
    let mut half = Image::transparent(size);
    parallel::for_each(half.pixels.chunks_exact_mut(size.w as usize).enumerate(), |(y, row)| {
        let [upper, lower] = nearest_pair(y as u32, size.h, level.size.h).map(|y| level.row(y));
        for (pixel, pair) in row.iter_mut().zip(&columns) {
            let [a, b] = pair.map(|x| upper[x as usize]);
            let [c, d] = pair.map(|x| lower[x as usize]);
            *pixel = if [b, c, d] == [a; 3] { a } else { average([a, b, c, d], content, premultiplied) };
        }
    });
    half
}

/// Along a side that shrinks from `old_side` to `new_side`, the two old pixels around the centre of the new pixel `index`.
fn nearest_pair(index: u32, new_side: u32, old_side: u32) -> [u32; 2] {
    let first = ((2 * index + 1) * old_side - new_side) / (2 * new_side);
    [first, (first + 1).min(old_side - 1)]
}

/// Averages four pixels, each weighted by its alpha. If none is visible, all count alike, which keeps the colour that
/// has bled there.
fn average(pixels: [Pixel; 4], content: PageContent, premultiplied: bool) -> Pixel {
    let pixels = pixels.map(|pixel| pixel.to_ne_bytes().map(u32::from));
    let alpha_sum: u32 = pixels.iter().map(|pixel| pixel[3]).sum();
    let alpha = (alpha_sum + 2) / 4;
    let total_weight = if alpha_sum == 0 { 4 } else { alpha_sum };
    let average_channel = |channel: usize| {
        let mut sum = 0;
        for pixel in pixels {
            let straight = if premultiplied {
                ((pixel[channel] * 255 + pixel[3] / 2) / pixel[3].max(1)).min(255)
            } else {
                pixel[channel]
            };
            let linear = if content == PageContent::Colour { LINEAR_LIGHT[straight as usize] } else { straight };
            sum += linear * if alpha_sum == 0 { 1 } else { pixel[3] };
        }
        let mean = (sum + total_weight / 2) / total_weight;
        let value = if content == PageContent::Colour { nearest_srgb(mean) } else { mean };
        (if premultiplied { (value * alpha + 127) / 255 } else { value }) as u8
    };
    let pixel = Pixel::from_ne_bytes([average_channel(0), average_channel(1), average_channel(2), alpha as u8]);
    if content == PageContent::Normals { unit_normal(pixel) } else { pixel }
}

/// The sRGB value whose linear light is nearest to `light`.
fn nearest_srgb(light: u32) -> u32 {
    let above = LINEAR_LIGHT.partition_point(|&other| other < light).clamp(1, 255);
    above as u32 - u32::from(2 * light < LINEAR_LIGHT[above - 1] + LINEAR_LIGHT[above])
}
