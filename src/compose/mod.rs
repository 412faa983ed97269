//! Placements to rows of plain RGBA. A page is drawn band by band, so it need never be whole in memory.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::{COLOUR, FLAT_NORMAL, Pixel, Rect, Sides, Size, dither_rank, image};
use crate::pack::{PageLayout, Placement};
use crate::sprite::Tile;

/// What all pages of an atlas are drawn from.
#[derive(Clone, Copy)]
pub(crate) struct Compositor<'a> {
    pub tiles: &'a [Tile],
    /// How far colour bleeds out of the sides that are not extruded.
    pub halo: u32,
    /// A repeated edge first fills the last texel of this size that the tile touches.
    pub mip_texel: u32,
    /// Which way the rotated tiles turn.
    pub clockwise: bool,
    pub layer: Layer,
}

/// Which pixels of the tiles a page shows. A map is known by the place of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Colour,
    Map(usize),
    /// A missing one is flat, and every side is extruded, since a normal beside a sprite must be one too.
    Normals(usize),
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
    /// Whether it is turned clockwise, if it is turned.
    turn: Option<bool>,
    dither_phase: [u8; 2],
}

/// Some rows of a page, with the stamps that cross them.
pub(crate) struct Band<'a> {
    pub width: u32,
    pub rows: Range<u32>,
    stamps: Vec<&'a Stamp<'a>>,
}

impl<'a> Compositor<'a> {
    pub fn scene(self, page: &PageLayout) -> Scene<'a> {
        let stamps = page.placements.iter().filter_map(|placement| self.stamp(placement, page.size)).collect();
        Scene { size: page.size, stamps }
    }

    /// Of the tile's pixels in this layer, if it has any.
    pub fn hash_of(self, tile: &Tile) -> Option<u64> {
        match self.layer {
            Layer::Colour => Some(tile.hash),
            Layer::Map(kind) | Layer::Normals(kind) => tile.maps[kind].as_ref().map(|map| map.hash),
        }
    }

    fn pixels_of(self, tile: &'a Tile) -> Option<Cow<'a, [Pixel]>> {
        let map = |kind: usize| tile.maps[kind].as_ref().map(|map| Cow::Borrowed(map.image.pixels()));
        match self.layer {
            Layer::Colour => Some(tile.image.pixels().into()),
            Layer::Map(kind) => map(kind),
            Layer::Normals(kind) => {
                map(kind).or_else(|| Some(vec![FLAT_NORMAL; tile.image.size.area() as usize].into()))
            }
        }
    }

    fn stamp(self, placement: &Placement, page: Size) -> Option<Stamp<'a>> {
        let tile = &self.tiles[placement.tile];
        let (mut pixels, mut extrusion) = (self.pixels_of(tile)?, tile.extrusion);
        if tile.ring > 0 {
            let (inner, dither_phase) =
                (Rect::new(placement.x - tile.ring, placement.y - tile.ring, tile.image.size), tile.dither_phase);
            return Some(Stamp { pixels, inner, outer: inner, masks: [0; 4], turn: None, dither_phase });
        }
        if matches!(self.layer, Layer::Normals(_)) {
            extrusion = extrusion.map(|depth| depth.max(self.halo));
        }
        if placement.rotated {
            pixels = Cow::Owned(image::rotated(&pixels, tile.image.size.w, self.clockwise));
            extrusion.rotate_right(if self.clockwise { 1 } else { 3 });
        }
        let [left, top, right, bottom] = extrusion.map(|depth| if depth > 0 { depth } else { self.halo });
        let inner = Rect::new(placement.x, placement.y, tile.image.size.rotated_if(placement.rotated));
        let (x, y) = (inner.x.saturating_sub(left), inner.y.saturating_sub(top));
        let reach =
            |edge: u32, depth: u32| if depth > 0 { edge.next_multiple_of(self.mip_texel) + depth } else { edge };
        let size =
            Size::new(reach(inner.right(), right).min(page.w) - x, reach(inner.bottom(), bottom).min(page.h) - y);
        let masks = extrusion.map(|depth| if depth > 0 { Pixel::MAX } else { COLOUR });
        let (turn, dither_phase) = (placement.rotated.then_some(self.clockwise), tile.dither_phase);
        Some(Stamp { pixels, inner, outer: Rect::new(x, y, size), masks, turn, dither_phase })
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
    /// That of the pixel at this place in `pixels`, by where it is on its sprite's canvas.
    pub fn dither_rank(&self, at: usize) -> u32 {
        let Rect { w, h, .. } = self.inner;
        let (column, row) = (at as u32 % w, at as u32 / w);
        let (x, y) = match self.turn {
            None => (column, row),
            Some(true) => (row, w - 1 - column),
            Some(false) => (h - 1 - row, column),
        };
        dither_rank(x + u32::from(self.dither_phase[0]), y + u32::from(self.dither_phase[1]))
    }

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
