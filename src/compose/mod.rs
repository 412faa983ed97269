//! Drawing the sprites that cross a band of rows, with their extruded edges.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::{COLOUR, Pixel, Rect, Sides, Size, image};
use crate::pack::{PageLayout, Placement};
use crate::sprite::Tile;

/// Everything on one page.
pub(crate) struct Scene<'a> {
    pub size: Size,
    pub stamps: Vec<Stamp<'a>>,
}

/// An image as it lies on the page.
pub(crate) struct Stamp<'a> {
    pub pixels: Cow<'a, [Pixel]>,
    pub inner: Rect,
    /// The image and its repeated edges, clipped to the page.
    outer: Rect,
    /// What of an edge pixel is repeated: all of it on an extruded side, and on another just its colour, under
    /// alpha 0, so that filtering finds no black beside the sprite.
    masks: Sides<Pixel>,
}

pub(crate) struct Band<'a> {
    pub width: u32,
    pub rows: Range<u32>,
    /// Those that cross the rows, or the row above them.
    stamps: Vec<&'a Stamp<'a>>,
}

impl<'a> Scene<'a> {
    /// `halo` is how far colour bleeds out of the sides that are not extruded.
    pub fn new(page: &PageLayout, tiles: &'a [Tile], halo: u32, clockwise: bool) -> Self {
        let stamp = |placement: &Placement| {
            let tile = &tiles[placement.item];
            let (mut pixels, mut extrusion) = (Cow::Borrowed(tile.image.pixels()), tile.extrusion);
            if placement.rotated {
                pixels = Cow::Owned(image::rotated(&pixels, tile.image.size.w, clockwise));
                extrusion.rotate_right(if clockwise { 1 } else { 3 });
            }
            let [left, top, right, bottom] = extrusion.map(|depth| if depth > 0 { depth } else { halo });
            let inner = Rect::new(placement.x, placement.y, tile.image.size.rotated_if(placement.rotated));
            let (x, y) = (inner.x.saturating_sub(left), inner.y.saturating_sub(top));
            let size =
                Size::new((inner.right() + right).min(page.size.w) - x, (inner.bottom() + bottom).min(page.size.h) - y);
            let masks = extrusion.map(|depth| if depth > 0 { Pixel::MAX } else { COLOUR });
            Stamp { pixels, inner, outer: Rect::new(x, y, size), masks }
        };
        Self { size: page.size, stamps: page.placements.iter().map(stamp).collect() }
    }

    pub fn bands(&'a self, height: u32) -> Vec<Band<'a>> {
        let band =
            |top: u32| Band { width: self.size.w, rows: top..(top + height).min(self.size.h), stamps: Vec::new() };
        let mut bands: Vec<Band> = (0..self.size.h).step_by(height as usize).map(band).collect();
        for stamp in &self.stamps {
            let crossed = bands.iter_mut().take((stamp.outer.bottom() / height) as usize + 1);
            crossed.skip((stamp.outer.y / height) as usize).for_each(|band| band.stamps.push(stamp));
        }
        bands
    }
}

impl Band<'_> {
    /// The bytes of one row as PNG lays it out: a filter byte, then the pixels.
    pub fn stride(&self) -> usize {
        1 + self.width as usize * 4
    }

    /// Draws the row above the band, which filters refer to, and then the band.
    pub fn draw(&self, canvas: &mut Vec<u8>) {
        let stride = self.stride();
        canvas.resize(stride * (self.rows.len() + 1), 0);
        canvas.fill(0);
        for stamp in &self.stamps {
            let Rect { x, y, w, h } = stamp.outer;
            for y in y.max(self.rows.start.saturating_sub(1))..(y + h).min(self.rows.end) {
                let start = (y + 1 - self.rows.start) as usize * stride + 1 + x as usize * 4;
                stamp.draw_row(y, canvas[start..start + w as usize * 4].as_chunks_mut().0);
            }
        }
    }
}

impl Stamp<'_> {
    fn draw_row(&self, y: u32, target: &mut [[u8; 4]]) {
        let [left_mask, top_mask, right_mask, bottom_mask] = self.masks;
        let (row, mask) = match y.checked_sub(self.inner.y) {
            None => (0, top_mask),
            Some(y) if y >= self.inner.h => (self.inner.h - 1, bottom_mask),
            Some(y) => (y, Pixel::MAX),
        };
        let row = &self.pixels[(row * self.inner.w) as usize..][..self.inner.w as usize];
        let (left, rest) = target.split_at_mut((self.inner.x - self.outer.x) as usize);
        let (middle, right) = rest.split_at_mut(row.len());
        left.fill((row[0] & mask & left_mask).to_ne_bytes());
        right.fill((row[row.len() - 1] & mask & right_mask).to_ne_bytes());
        if mask == Pixel::MAX {
            middle.copy_from_slice(bytemuck::cast_slice(row));
        } else {
            middle.iter_mut().zip(row).for_each(|(target, pixel)| *target = (pixel & mask).to_ne_bytes());
        }
    }
}
