//! Images in memory, and small operations on their pixels.

use super::{FLAT_NORMAL, Rect, Size};

/// Red, green, blue and alpha, in that order in memory. One integer per pixel lets loops vectorise.
pub(crate) type Pixel = u32;

/// The mask of a pixel's alpha.
pub(crate) const ALPHA: Pixel = Pixel::from_ne_bytes([0, 0, 0, 255]);
/// The mask of a pixel's red, green and blue.
pub(crate) const COLOUR: Pixel = !ALPHA;

/// A picture as its pixels, row by row from the top.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Image {
    pub size: Size,
    pub pixels: Vec<Pixel>,
}

/// Converts pixels from straight to premultiplied alpha.
pub(crate) fn multiply_by_alpha(pixels: &mut [Pixel]) {
    for pixel in pixels {
        let [red, green, blue, alpha] = pixel.to_ne_bytes();
        let scaled = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
        *pixel = Pixel::from_ne_bytes([scaled(red), scaled(green), scaled(blue), alpha]);
    }
}

impl Image {
    /// Converts the pixels from premultiplied to straight alpha.
    pub fn divide_by_alpha(&mut self) {
        for pixel in &mut self.pixels {
            let [red, green, blue, alpha] = pixel.to_ne_bytes();
            *pixel = Pixel::from_ne_bytes([divided(red, alpha), divided(green, alpha), divided(blue, alpha), alpha]);
        }
    }

    pub fn transparent(size: Size) -> Self {
        Self { size, pixels: vec![0; size.area() as usize] }
    }

    pub fn row(&self, y: u32) -> &[Pixel] {
        let width = self.size.w as usize;
        &self.pixels[y as usize * width..][..width]
    }

    pub fn row_mut(&mut self, y: u32) -> &mut [Pixel] {
        let width = self.size.w as usize;
        &mut self.pixels[y as usize * width..][..width]
    }

    /// Copies `part` so that its top left corner is at `x`, `y`. It must fit.
    pub fn paste(&mut self, part: &Self, x: u32, y: u32) {
        for row in 0..part.size.h {
            self.row_mut(y + row)[x as usize..][..part.size.w as usize].copy_from_slice(part.row(row));
        }
    }

    /// Turns the image upside down, by reversing the order of its rows.
    pub fn flip_vertically(&mut self) {
        self.pixels.reverse();
        for row in self.pixels.chunks_exact_mut(self.size.w as usize) {
            row.reverse();
        }
    }

    /// The pixels as RGBA bytes.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }
}

/// Turns an image, given as rows of `width` pixels, by a quarter, and returns the new rows.
pub(crate) fn rotated(pixels: &[Pixel], width: u32, clockwise: bool) -> Vec<Pixel> {
    let mut result = Vec::with_capacity(pixels.len());
    for y in 0..width {
        let x = if clockwise { y } else { width - 1 - y };
        let column = pixels.iter().skip(x as usize).step_by(width as usize);
        if clockwise { result.extend(column.rev()) } else { result.extend(column) }
    }
    result
}

/// Copies the pixels of `rect` into `part`, which it replaces while reusing its memory.
pub(crate) fn cut(image: &Image, rect: Rect, part: &mut Image) {
    part.size = rect.size();
    part.pixels.clear();
    for y in rect.y..rect.bottom() {
        part.pixels.extend_from_slice(&image.row(y)[rect.x as usize..rect.right() as usize]);
    }
}

/// The threshold, from 0 to 15, that a point of a canvas has in an ordered dither. It depends on nothing else, so the
/// parts that stay still in an animation get the same pattern in every frame.
pub(crate) fn dither_rank(x: u32, y: u32) -> u32 {
    const BAYER: [[u32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    BAYER[y as usize % 4][x as usize % 4]
}

/// The pixel for these bytes of blue, green, red and alpha.
pub(crate) fn pixel_from_bgra([blue, green, red, alpha]: [u8; 4]) -> Pixel {
    Pixel::from_ne_bytes([red, green, blue, alpha])
}

/// Fills `pixels` from samples that have 1 to 4 channels: grey or colour, with alpha or without.
pub(crate) fn samples_to_rgba(samples: &[u8], channels: usize, pixels: &mut [Pixel]) {
    for (pixel, samples) in pixels.iter_mut().zip(samples.chunks_exact(channels)) {
        *pixel = Pixel::from_ne_bytes(match *samples {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => unreachable!("no decoder gives more channels"),
        });
    }
}

/// Scales the direction in a pixel of a normal map to length 1. An average of directions is shorter than they are,
/// which would dim the light.
pub(crate) fn unit_normal(pixel: Pixel) -> Pixel {
    let [red, green, blue, alpha] = pixel.to_ne_bytes();
    let vector = [red, green, blue].map(|value| f32::from(value) / 127.5 - 1.0);
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
    // Opposite directions cancel out.
    if length < 0.02 || alpha == 0 {
        return FLAT_NORMAL & COLOUR | pixel & ALPHA;
    }
    let [red, green, blue] = vector.map(|part| ((part / length + 1.0) * 127.5).round() as u8);
    Pixel::from_ne_bytes([red, green, blue, alpha])
}

/// The value that a channel had before it was multiplied by alpha, rounded to the nearest.
fn divided(channel: u8, alpha: u8) -> u8 {
    let alpha = u32::from(alpha);
    (u32::from(channel) * 255 + alpha / 2).checked_div(alpha).unwrap_or(0).min(255) as u8
}
