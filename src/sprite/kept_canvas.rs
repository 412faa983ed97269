//! A decoded canvas in little memory, for the targets that will make further sprites of it.

use crate::model::{ALPHA, Image, Pixel, Size};

/// A canvas in which each run of equal transparent pixels is stored once.
pub(super) struct KeptCanvas {
    size: Size,
    /// The visible pixels and, for each transparent run, its pixel followed by its length.
    words: Box<[Pixel]>,
}

impl KeptCanvas {
    pub fn of(canvas: &Image) -> Self {
        let mut words = Vec::new();
        let mut rest = &canvas.pixels[..];
        while let Some(&first) = rest.first() {
            let length;
            if first & ALPHA == 0 {
                length = rest.iter().take_while(|&&pixel| pixel == first).count();
                words.extend([first, length as u32]);
            } else {
                length = visible_length(rest);
                words.extend_from_slice(&rest[..length]);
            }
            rest = &rest[length..];
        }
        Self { size: canvas.size, words: words.into() }
    }

    /// The canvas, exactly as it was.
    pub fn restore(&self) -> Image {
        let mut pixels = Vec::with_capacity(self.size.area() as usize);
        let mut rest = &self.words[..];
        while let Some(&first) = rest.first() {
            if first & ALPHA == 0 {
                pixels.resize(pixels.len() + rest[1] as usize, first);
                rest = &rest[2..];
            } else {
                let (visible, after) = rest.split_at(visible_length(rest));
                pixels.extend_from_slice(visible);
                rest = after;
            }
        }
        Image { size: self.size, pixels }
    }
}

/// How many visible pixels these start with.
fn visible_length(pixels: &[Pixel]) -> usize {
    pixels.iter().take_while(|&&pixel| pixel & ALPHA != 0).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_row_is_restored_exactly() {
        let kinds = [0, !ALPHA, ALPHA, ALPHA | 2];
        for number in 0..4usize.pow(6) {
            let pixels: Vec<Pixel> = (0..6).map(|place| kinds[number >> (2 * place) & 3]).collect();
            let canvas = Image { size: Size::new(3, 2), pixels };
            assert_eq!(KeptCanvas::of(&canvas).restore().pixels, canvas.pixels);
        }
    }
}
