//! Pixels in memory.

use super::{Rect, Size};

/// Red, green, blue and alpha, in that order in memory. One integer per pixel lets loops vectorise.
pub(crate) type Pixel = u32;

pub(crate) const ALPHA: Pixel = Pixel::from_ne_bytes([0, 0, 0, 255]);
pub(crate) const COLOUR: Pixel = !ALPHA;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Image {
    pub size: Size,
    pub pixels: Vec<Pixel>,
}

impl Image {
    pub fn transparent(size: Size) -> Self {
        Self { size, pixels: vec![0; size.area() as usize] }
    }

    pub fn row(&self, y: u32) -> &[Pixel] {
        let width = self.size.w as usize;
        &self.pixels[y as usize * width..][..width]
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }
}

/// Rows of `width` pixels after a quarter turn.
pub(crate) fn rotated(pixels: &[Pixel], width: u32, clockwise: bool) -> Vec<Pixel> {
    let mut result = Vec::with_capacity(pixels.len());
    for y in 0..width {
        let column = pixels.iter().skip(if clockwise { y } else { width - 1 - y } as usize).step_by(width as usize);
        if clockwise { result.extend(column.rev()) } else { result.extend(column) }
    }
    result
}

/// Replaces `part`, reusing its memory.
pub(crate) fn cut(image: &Image, rect: Rect, part: &mut Image) {
    part.size = rect.size();
    part.pixels.clear();
    for y in rect.y..rect.bottom() {
        part.pixels.extend_from_slice(&image.row(y)[rect.x as usize..rect.right() as usize]);
    }
}
