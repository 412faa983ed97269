//! The rules for a page's size, and the conversion between pixels and cells.
//!
//! A cell is a sprite with the gap added to its right and below it, in units of the alignment. The last cell's
//! gap may hang over the page's edge. So the algorithms know nothing of gaps, borders or alignment.

use super::Item;
use crate::model::{Rect, Size};

/// What the options demand of a page and of the places on it. Lengths are in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PageRules {
    /// The size that no page may exceed.
    pub max: Size,
    /// The least distance between two sprites.
    pub gap: u32,
    /// The least distance between a sprite and the page's edge.
    pub border: u32,
    /// The number that a sprite's position is a multiple of.
    pub align: u32,
    /// The number that a page's sides are multiples of. It is itself a multiple of `align`.
    pub side_multiple: u32,
    /// Whether a page's sides must be powers of two.
    pub pot: bool,
    /// Whether a page must be as wide as it is high.
    pub square: bool,
}

impl PageRules {
    /// These rules with a border that is wide enough for each of the items.
    pub fn with_border_for(self, items: &[Item]) -> Self {
        Self { border: items.iter().map(|item| item.border).fold(self.border, u32::max), ..self }
    }

    /// The largest page that obeys every rule.
    pub fn largest(self) -> Size {
        let w = self.side_at_most(self.max.w);
        let h = self.side_at_most(self.max.h);
        if self.square { Size::new(w.min(h), w.min(h)) } else { Size::new(w, h) }
    }

    /// Rounds a length down to one that a page's side may have.
    fn side_at_most(self, max: u32) -> u32 {
        let side = if self.pot { 1 << max.max(1).ilog2() } else { max };
        side / self.side_multiple * self.side_multiple
    }

    /// Rounds a length up to one that a page's side may have.
    fn side_at_least(self, least: u32) -> u32 {
        let aligned = least.next_multiple_of(self.side_multiple);
        if self.pot { aligned.next_power_of_two() } else { aligned }
    }

    /// The size of the largest sprite that fits the largest page.
    pub fn room(self) -> Size {
        self.room_on(self.largest())
    }

    /// The size of a page without its borders.
    fn room_on(self, page: Size) -> Size {
        let margins = self.position(0) + self.border;
        Size::new(page.w.saturating_sub(margins), page.h.saturating_sub(margins))
    }

    /// The width and the height, in units, that cells can take on a page of this size.
    pub(super) fn capacity(self, page: Size) -> Size {
        let room = self.room_on(page);
        Size::new(self.units_in(room.w), self.units_in(room.h))
    }

    /// How many units fit along `room` pixels, given that the last gap may hang over.
    fn units_in(self, room: u32) -> u32 {
        if room == 0 { 0 } else { ((room + self.gap) / self.align).max(1) }
    }

    /// The size, in units, of the cell for a sprite of this size in pixels.
    pub(super) fn cell(self, sprite: Size) -> Size {
        Size::new((sprite.w + self.gap).div_ceil(self.align), (sprite.h + self.gap).div_ceil(self.align))
    }

    /// The pixels that a tile at `x`, `y` keeps others from: itself and its gap, up to the next aligned position.
    pub fn footprint(self, x: u32, y: u32, tile: Size) -> Rect {
        let cell = self.cell(tile);
        Rect::new(x, y, Size::new(cell.w * self.align, cell.h * self.align))
    }

    /// Converts a cell's x or y from units to pixels of the page.
    pub(super) fn position(self, unit: u32) -> u32 {
        self.border.next_multiple_of(self.align) + unit * self.align
    }

    /// The smallest allowed page for sprites that reach as far right and down as `extent`.
    pub(super) fn page_around(self, extent: Size) -> Size {
        let w = self.side_at_least(extent.w + self.border);
        let h = self.side_at_least(extent.h + self.border);
        if self.square { Size::new(w.max(h), w.max(h)) } else { Size::new(w, h) }
    }
}
