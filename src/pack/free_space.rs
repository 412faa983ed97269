//! The room between tiles that stay, as the largest free rectangles, which overlap each other (MaxRects).

use std::cmp::Reverse;

use super::{Item, PageRules};
use crate::model::{Rect, Size};

/// The smallest holes beyond this many are forgotten, which keeps the cost of placing a tile bounded.
const MOST_HOLES: usize = 2048;
/// A page gets longer rather than wider, since that changes none of its rows, until it is this many times its width.
const MOST_OBLONG: u32 = 3;

#[derive(Clone)]
pub(super) struct FreeSpace {
    rules: PageRules,
    /// They reach to the edges of the largest page.
    holes: Vec<Rect>,
    /// A hole that this does not fit is of no use.
    least: Size,
    /// The page as it is now.
    page: Size,
}

/// A place for a tile. The less it costs, the better it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offer {
    pub cost: Cost,
    pub y: u32,
    pub x: u32,
    pub rotated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    Hole { area: u64 },
    Longer { by: u32, hole_width: u32 },
    Reshaped { long_side: u32, area: u64 },
}

impl PageRules {
    /// What a tile at `x`, `y` keeps others from: itself and its gap, up to the next aligned position.
    pub fn footprint(self, x: u32, y: u32, tile: Size) -> Rect {
        let cell = self.cell(tile);
        Rect::new(x, y, Size::new(cell.w * self.align, cell.h * self.align))
    }
}

impl FreeSpace {
    /// `least` is the smallest tile that will be asked for.
    pub fn around(mut footprints: Vec<Rect>, page: Size, least: Size, rules: PageRules) -> Self {
        let with_gap = |size: Size| Size::new(size.w + rules.gap, size.h + rules.gap);
        let whole = Rect::new(rules.position(0), rules.position(0), with_gap(rules.room()));
        let mut space = Self { rules, holes: vec![whole], least: with_gap(least), page };
        // From the top down, so that the holes above the present row need no further look.
        footprints.sort_unstable_by_key(|rect| (rect.y, rect.x));
        let mut finished = Vec::new();
        for footprint in footprints {
            finished.extend(space.holes.extract_if(.., |hole| hole.bottom() <= footprint.y));
            space.cut_out(footprint);
        }
        space.holes.extend(finished);
        space.forget_smallest();
        space
    }

    pub fn best_offer(&self, item: Item) -> Option<Offer> {
        let mut best: Option<Offer> = None;
        for rotated in [false, true].into_iter().filter(|&rotated| item.may_rotate || !rotated) {
            let size = item.size.rotated_if(rotated);
            let needed = Size::new(size.w + self.rules.gap, size.h + self.rules.gap);
            for &hole in self.holes.iter().filter(|hole| needed.fits(hole.size())) {
                let offer = Offer { cost: self.cost(hole, size), y: hole.y, x: hole.x, rotated };
                best = Some(best.map_or(offer, |best| best.min(offer)));
            }
        }
        best
    }

    pub fn accept(&mut self, offer: Offer, item: Item) {
        let size = item.size.rotated_if(offer.rotated);
        self.page = self.page_with(Rect::new(offer.x, offer.y, size));
        self.cut_out(self.rules.footprint(offer.x, offer.y, size));
        if self.holes.len() > 2 * MOST_HOLES {
            self.forget_smallest();
        }
    }

    fn page_with(&self, tile: Rect) -> Size {
        let around = self.rules.page_around(Size::new(tile.right(), tile.bottom()));
        Size::covering([self.page, around])
    }

    fn cost(&self, hole: Rect, tile: Size) -> Cost {
        let page = self.page_with(Rect::new(hole.x, hole.y, tile));
        let on_page = Size::new(hole.right().min(page.w) - hole.x, hole.bottom().min(page.h) - hole.y);
        if page == self.page {
            Cost::Hole { area: on_page.area() }
        } else if page.w == self.page.w && page.h <= MOST_OBLONG * page.w {
            Cost::Longer { by: page.h - self.page.h, hole_width: on_page.w }
        } else {
            // Towards 1:2, which leaves it room to get longer again.
            Cost::Reshaped { long_side: page.h.max(2 * page.w), area: page.area() }
        }
    }

    fn cut_out(&mut self, taken: Rect) {
        let mut parts = Vec::new();
        for hole in self.holes.extract_if(.., |hole| hole.overlaps(taken)) {
            parts.extend([
                Rect { w: taken.x.saturating_sub(hole.x), ..hole },
                Rect { h: taken.y.saturating_sub(hole.y), ..hole },
                Rect { x: taken.right(), w: hole.right().saturating_sub(taken.right()), ..hole },
                Rect { y: taken.bottom(), h: hole.bottom().saturating_sub(taken.bottom()), ..hole },
            ]);
        }
        parts.retain(|part| self.least.fits(part.size()));
        // Larger ones first, so that a part meets all that could contain it.
        parts.sort_unstable_by_key(|part| (Reverse(part.size().area()), *part));
        for part in parts {
            if !self.holes.iter().rev().any(|hole| hole.contains(part)) {
                self.holes.push(part);
            }
        }
    }

    fn forget_smallest(&mut self) {
        self.holes.sort_unstable_by_key(|hole| (Reverse(hole.size().area()), *hole));
        self.holes.truncate(MOST_HOLES);
    }
}
