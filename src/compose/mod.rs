//! Draws placed tiles as rows of plain RGBA. A page is drawn band by band, so it need never be whole in memory.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::{COLOUR, FLAT_NORMAL, Pixel, Rect, Sides, Size, Wrap, dither_rank, image};
use crate::pack::{PageLayout, Placement};
use crate::sprite::Tile;

/// The tiles and the settings from which one layer of all pages of an atlas is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Compositor<'a> {
    pub tiles: &'a [Tile],
    /// How many pixels colour bleeds out of the sides that are not extruded.
    pub halo: u32,
    /// The side of a texel of the last mip level. A repeated edge first fills the last such texel that the tile
    /// touches.
    pub mip_texel: u32,
    /// Whether rotated tiles are turned clockwise.
    pub clockwise: bool,
    pub layer: PageLayer,
}

/// Which pixels of the tiles a page shows. A kind of map is given by its index in `Options::map`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PageLayer {
    /// The sprites' own pixels.
    Colour,
    /// The maps of one kind. A tile without one leaves its place empty.
    Map(usize),
    /// The normal maps. A tile without one is drawn flat, and every side is extruded, since the pixels beside a sprite
    /// must be valid normals too.
    Normals(usize),
}

/// One page that is ready to be drawn: its size and every image on it.
pub(crate) struct Scene<'a> {
    pub size: Size,
    pub stamps: Vec<Stamp<'a>>,
    /// The other pages that its animations go on to or come from, if its encoder must keep in step with those.
    pub neighbours: Vec<Self>,
}

/// A tile's image as it lies on the page, with the way that its edges are repeated.
pub(crate) struct Stamp<'a> {
    /// The pixels of `inner`, row by row, and so already rotated.
    pub pixels: Cow<'a, [Pixel]>,
    /// The rectangle of the page that the image itself covers.
    pub inner: Rect,
    /// The rectangle that the image and its repeated edges cover, clipped to the page.
    outer: Rect,
    /// For each side, the bits of an edge pixel that are repeated. On an extruded side these are all bits. On another
    /// they are just the colour, under alpha 0, so that filtering finds no black beside the sprite.
    edge_masks: Sides<Pixel>,
    /// Which pixels are repeated: those of the edge, or those that continue a tile.
    wrap: Wrap,
    /// How its pixels were turned from those of the tile.
    rotation: StampRotation,
    /// The column and the row of a palette's dither pattern at which the tile starts.
    dither_phase: [u8; 2],
}

/// How a stamp's pixels were turned by a quarter from those of its tile.
#[derive(Clone, Copy)]
enum StampRotation {
    None,
    Clockwise,
    Anticlockwise,
}

/// Some rows of a page, with the stamps that cross them.
pub(crate) struct Band<'a> {
    pub width: u32,
    pub rows: Range<u32>,
    stamps: Vec<&'a Stamp<'a>>,
}

impl<'a> Compositor<'a> {
    /// Makes the scene of one page from its placements.
    pub fn scene(self, page: &PageLayout) -> Scene<'a> {
        let stamps = page.placements.iter().filter_map(|placement| self.stamp(placement, page.size)).collect();
        Scene { size: page.size, stamps, neighbours: Vec::new() }
    }

    /// The hash of a tile's pixels in this layer, or `None` if the tile lacks that map.
    pub fn hash_of(self, tile: &Tile) -> Option<u64> {
        match self.layer {
            PageLayer::Colour => Some(tile.hash),
            PageLayer::Map(kind) | PageLayer::Normals(kind) => tile.maps[kind].as_ref().map(|map| map.hash),
        }
    }

    /// The pixels that a tile shows in this layer, if it shows any.
    fn pixels_of(self, tile: &'a Tile) -> Option<Cow<'a, [Pixel]>> {
        let map = |kind: usize| tile.maps[kind].as_ref().map(|map| Cow::Borrowed(map.image.pixels()));
        match self.layer {
            PageLayer::Colour => Some(tile.image.pixels().into()),
            PageLayer::Map(kind) => map(kind),
            PageLayer::Normals(kind) => {
                map(kind).or_else(|| Some(vec![FLAT_NORMAL; tile.image.size.area() as usize].into()))
            }
        }
    }

    /// Makes the stamp for one placement, or `None` if its tile shows nothing in this layer.
    fn stamp(self, placement: &Placement, page: Size) -> Option<Stamp<'a>> {
        let tile = &self.tiles[placement.tile];
        let mut pixels = self.pixels_of(tile)?;
        let Tile { dither_phase, wrap, .. } = *tile;
        if tile.ring > 0 {
            // A piece brings its surroundings with it, so no edge is repeated. It is never rotated.
            let inner = Rect::new(placement.x - tile.ring, placement.y - tile.ring, tile.image.size);
            let rotation = StampRotation::None;
            return Some(Stamp { pixels, inner, outer: inner, edge_masks: [0; 4], wrap, rotation, dither_phase });
        }

        let mut extrusion = tile.extrusion;
        if matches!(self.layer, PageLayer::Normals(_)) {
            extrusion = extrusion.map(|depth| depth.max(self.halo));
        }
        let mut rotation = StampRotation::None;
        if placement.rotated {
            rotation = if self.clockwise { StampRotation::Clockwise } else { StampRotation::Anticlockwise };
            pixels = Cow::Owned(image::rotated(&pixels, tile.image.size.w, self.clockwise));
            extrusion.rotate_right(if self.clockwise { 1 } else { 3 });
        }
        let inner = Rect::new(placement.x, placement.y, tile.image.size.rotated_if(placement.rotated));
        let outer = self.with_repeated_edges(inner, extrusion, page);
        let edge_masks = extrusion.map(|depth| if depth > 0 { Pixel::MAX } else { COLOUR });
        Some(Stamp { pixels, inner, outer, edge_masks, wrap, rotation, dither_phase })
    }

    /// Grows an image's rectangle by its extrusion, or by the halo on a side that has none, within the page.
    fn with_repeated_edges(self, inner: Rect, extrusion: Sides<u32>, page: Size) -> Rect {
        let [left, top, right, bottom] = extrusion.map(|depth| if depth > 0 { depth } else { self.halo });
        let extend =
            |edge: u32, depth: u32| if depth > 0 { edge.next_multiple_of(self.mip_texel) + depth } else { edge };
        let x = inner.x.saturating_sub(left);
        let y = inner.y.saturating_sub(top);
        let w = extend(inner.right(), right).min(page.w) - x;
        let h = extend(inner.bottom(), bottom).min(page.h) - y;
        Rect { x, y, w, h }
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
    /// Draws the band's rows on a canvas of zeros, in which a row starts every `stride` bytes.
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
    /// The rank in the dither pattern of the pixel with this index in `pixels`.
    ///
    /// The rank follows from where the pixel is on its sprite's canvas, and not from its place or rotation on the page.
    pub fn dither_rank(&self, index: usize) -> u32 {
        let Rect { w, h, .. } = self.inner;
        let column = index as u32 % w;
        let row = index as u32 / w;
        let (x, y) = match self.rotation {
            StampRotation::None => (column, row),
            StampRotation::Clockwise => (row, w - 1 - column),
            StampRotation::Anticlockwise => (h - 1 - row, column),
        };
        dither_rank(x + u32::from(self.dither_phase[0]), y + u32::from(self.dither_phase[1]))
    }

    /// Draws the page's row `y` of the stamp, with its repeated edges, into `target`, which is as wide as `outer`.
    fn draw_row(&self, y: u32, target: &mut [[u8; 4]]) {
        let [left_mask, top_mask, right_mask, bottom_mask] = self.edge_masks;
        let beyond_edge = || self.wrap.source_index(y as i32 - self.inner.y as i32, self.inner.h);
        let (source_y, mask) = match y.checked_sub(self.inner.y) {
            None => (beyond_edge(), top_mask),
            Some(y) if y >= self.inner.h => (beyond_edge(), bottom_mask),
            Some(y) => (y, Pixel::MAX),
        };
        let row = &self.pixels[(source_y * self.inner.w) as usize..][..self.inner.w as usize];
        let (left, rest) = target.split_at_mut((self.inner.x - self.outer.x) as usize);
        let (middle, right) = rest.split_at_mut(row.len());
        if self.wrap == Wrap::None {
            left.fill((row[0] & mask & left_mask).to_ne_bytes());
            right.fill((row[row.len() - 1] & mask & right_mask).to_ne_bytes());
        } else {
            self.continue_row(row, -(left.len() as i32), mask & left_mask, left);
            self.continue_row(row, row.len() as i32, mask & right_mask, right);
        }
        if mask == Pixel::MAX {
            middle.copy_from_slice(bytemuck::cast_slice(row));
        } else {
            for (target, pixel) in middle.iter_mut().zip(row) {
                *target = (pixel & mask).to_ne_bytes();
            }
        }
    }

    /// Fills `target` with the bits in `mask` of what a tile's `row` shows from the column `start` on.
    fn continue_row(&self, row: &[Pixel], start: i32, mask: Pixel, target: &mut [[u8; 4]]) {
        for (x, target) in (start..).zip(target) {
            *target = (row[self.wrap.source_index(x, self.inner.w) as usize] & mask).to_ne_bytes();
        }
    }
}
