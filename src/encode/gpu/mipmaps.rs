//! The next mip level of a page.

use std::sync::LazyLock;

use rayon::prelude::*;

use crate::encode::Meaning;
use crate::model::image::unit_normal;
use crate::model::{Image, Pixel, Size};

/// For each value of sRGB, its light from 0 to 65,535.
static LIGHT: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|value| {
        let value = value as f64 / 255.0;
        let light = if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        (light * 65_535.0).round() as u32
    })
});

/// Its sides are even.
pub(super) fn halved(level: &Image, meaning: Meaning, premultiplied: bool) -> Image {
    let mut half = Image::transparent(Size::new(level.size.w / 2, level.size.h / 2));
    half.pixels.par_chunks_exact_mut(half.size.w as usize).enumerate().for_each(|(y, row)| {
        let [upper, lower] = [0, 1].map(|below| level.row(2 * y as u32 + below).as_chunks().0);
        for (pixel, (&[a, b], &[c, d])) in row.iter_mut().zip(upper.iter().zip(lower)) {
            *pixel = if [b, c, d] == [a; 3] { a } else { average([a, b, c, d], meaning, premultiplied) };
        }
    });
    half
}

/// Alpha is the weight. Where nothing is visible all count alike, which keeps the colour that has bled there.
fn average(pixels: [Pixel; 4], meaning: Meaning, premultiplied: bool) -> Pixel {
    let pixels = pixels.map(|pixel| pixel.to_ne_bytes().map(u32::from));
    let alphas: u32 = pixels.iter().map(|pixel| pixel[3]).sum();
    let (alpha, weights) = ((alphas + 2) / 4, if alphas == 0 { 4 } else { alphas });
    let channel = |at: usize| {
        let mut sum = 0;
        for pixel in pixels {
            let straight =
                if premultiplied { ((pixel[at] * 255 + pixel[3] / 2) / pixel[3].max(1)).min(255) } else { pixel[at] };
            let linear = if meaning == Meaning::Colour { LIGHT[straight as usize] } else { straight };
            sum += linear * if alphas == 0 { 1 } else { pixel[3] };
        }
        let mean = (sum + weights / 2) / weights;
        let value = if meaning == Meaning::Colour { nearest_srgb(mean) } else { mean };
        (if premultiplied { (value * alpha + 127) / 255 } else { value }) as u8
    };
    let pixel = Pixel::from_ne_bytes([channel(0), channel(1), channel(2), alpha as u8]);
    if meaning == Meaning::Normals { unit_normal(pixel) } else { pixel }
}

fn nearest_srgb(light: u32) -> u32 {
    let above = LIGHT.partition_point(|&other| other < light).clamp(1, 255);
    above as u32 - u32::from(2 * light < LIGHT[above - 1] + LIGHT[above])
}
