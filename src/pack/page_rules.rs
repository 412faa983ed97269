//! The rules for a page's size, and the conversion between pixels and cells.
//!
//! A cell is a sprite with the gap added to its right and below it, in units of the alignment. The last cell's
//! gap may hang over the page's edge. So the algorithms know nothing of gaps, borders or alignment.

use crate::model::Size;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PageRules {
    pub max: Size,
    pub gap: u32,
    pub border: u32,
    pub align: u32,
    pub pot: bool,
    pub square: bool,
}

impl PageRules {
    /// The largest page that obeys every rule.
    pub fn largest(self) -> Size {
        let (w, h) = (self.side_at_most(self.max.w), self.side_at_most(self.max.h));
        if self.square { Size::new(w.min(h), w.min(h)) } else { Size::new(w, h) }
    }

    fn side_at_most(self, max: u32) -> u32 {
        let side = if self.pot { 1 << max.max(1).ilog2() } else { max };
        side / self.align * self.align
    }

    fn side_at_least(self, least: u32) -> u32 {
        let aligned = least.next_multiple_of(self.align);
        if self.pot { aligned.next_power_of_two() } else { aligned }
    }

    /// The largest sprite that fits the largest page.
    pub fn room(self) -> Size {
        self.room_on(self.largest())
    }

    fn room_on(self, page: Size) -> Size {
        let margins = self.position(0) + self.border;
        Size::new(page.w.saturating_sub(margins), page.h.saturating_sub(margins))
    }

    /// The units that cells can take on a page.
    pub(super) fn capacity(self, page: Size) -> Size {
        let room = self.room_on(page);
        Size::new(self.units_in(room.w), self.units_in(room.h))
    }

    fn units_in(self, room: u32) -> u32 {
        if room == 0 { 0 } else { ((room + self.gap) / self.align).max(1) }
    }

    pub(super) fn cell(self, sprite: Size) -> Size {
        Size::new((sprite.w + self.gap).div_ceil(self.align), (sprite.h + self.gap).div_ceil(self.align))
    }

    /// The pixel at which a cell that starts at `unit` starts.
    pub(super) fn position(self, unit: u32) -> u32 {
        self.border.next_multiple_of(self.align) + unit * self.align
    }

    /// The smallest page for sprites that end at `extent`.
    pub(super) fn page_around(self, extent: Size) -> Size {
        let (w, h) = (self.side_at_least(extent.w + self.border), self.side_at_least(extent.h + self.border));
        if self.square { Size::new(w.max(h), w.max(h)) } else { Size::new(w, h) }
    }
}
