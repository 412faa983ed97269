//! Placements to rows of plain RGBA. A page is drawn band by band, so it need never be whole in memory.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::{COLOUR, Pixel, Rect, Sides, Size, image};
use crate::pack::{PageLayout, Placement};
use crate::sprite::Tile;

/// What all pages of an atlas are drawn from.
#[derive(Clone, Copy)]
pub(crate) struct Compositor<'a> {
    pub tiles: &'a [Tile],
    /// How far colour bleeds out of the sides that are not extruded.
    pub halo: u32,
    /// Which way the rotated tiles turn.
    pub clockwise: bool,
}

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

/// Some rows of a page, with the stamps that cross them.
pub(crate) struct Band<'a> {
    pub width: u32,
    pub rows: Range<u32>,
    stamps: Vec<&'a Stamp<'a>>,
}

impl<'a> Compositor<'a> {
    pub fn scene(self, page: &PageLayout) -> Scene<'a> {
        let stamps = page.placements.iter().map(|placement| self.stamp(placement, page.size)).collect();
        Scene { size: page.size, stamps }
    }

    fn stamp(self, placement: &Placement, page: Size) -> Stamp<'a> {
        let tile = &self.tiles[placement.tile];
        let (mut pixels, mut extrusion) = (Cow::Borrowed(tile.image.pixels()), tile.extrusion);
        if placement.rotated {
            pixels = Cow::Owned(image::rotated(&pixels, tile.image.size.w, self.clockwise));
            extrusion.rotate_right(if self.clockwise { 1 } else { 3 });
        }
        let [left, top, right, bottom] = extrusion.map(|depth| if depth > 0 { depth } else { self.halo });
        let inner = Rect::new(placement.x, placement.y, tile.image.size.rotated_if(placement.rotated));
        let (x, y) = (inner.x.saturating_sub(left), inner.y.saturating_sub(top));
        let size = Size::new((inner.right() + right).min(page.w) - x, (inner.bottom() + bottom).min(page.h) - y);
        let masks = extrusion.map(|depth| if depth > 0 { Pixel::MAX } else { COLOUR });
        Stamp { pixels, inner, outer: Rect::new(x, y, size), masks }
    }
}

impl<'a> Scene<'a> {
    /// Cuts the page every `height` rows. Each band but the first also has the last `overlap` rows of the one above.
    pub fn bands(&'a self, height: u32, overlap: u32) -> Vec<Band<'a>> {
        let mut bands = Vec::new();
        for top in (0..self.size.h).step_by(height as usize) {
            let rows = top.saturating_sub(overlap)..(top + height).min(self.size.h);
            bands.push(Band { width: self.size.w, rows, stamps: Vec::new() });
        }
        for stamp in &self.stamps {
            let first = (stamp.outer.y / height) as usize;
            for band in bands[first..].iter_mut().take_while(|band| band.rows.start < stamp.outer.bottom()) {
                band.stamps.push(stamp);
            }
        }
        bands
    }
}

impl Band<'_> {
    /// Draws on a canvas of zeros, in which a row starts every `stride` bytes.
    pub fn draw(&self, canvas: &mut [u8], stride: usize) {
        for stamp in &self.stamps {
            let Rect { x, y, w, h } = stamp.outer;
            for y in y.max(self.rows.start)..(y + h).min(self.rows.end) {
                let start = (y - self.rows.start) as usize * stride + x as usize * 4;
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
            for (target, pixel) in middle.iter_mut().zip(row) {
                *target = (pixel & mask).to_ne_bytes();
            }
        }
    }
}
