//! Finds room for new tiles between those that stay, by the MaxRects algorithm.
//!
//! The free space of a page is a list of holes: rectangles that are each as large as they can be, and so overlap each
//! other. A tile goes in the top left corner of the hole where it costs least. Each hole that the tile touches is then
//! replaced by its parts to the left of the tile, above it, to its right and below it.

use std::cmp::Reverse;

use super::{Item, PageRules};
use crate::model::{Rect, Size};

/// How many holes are kept. The smallest beyond that are forgotten, which keeps the cost of placing a tile bounded.
const MOST_HOLES: usize = 2048;
/// How many times its width a page's height may become. Until then it gets longer rather than wider, since that changes
/// none of its rows.
const MOST_OBLONG: u32 = 3;

/// The free space of one page, in pixels, with the space that the page could grow into.
#[derive(Clone)]
pub(super) struct FreeSpace {
    rules: PageRules,
    /// The free rectangles. They reach to the edges of the largest page.
    holes: Vec<Rect>,
    /// The least size of a tile with its gap. A smaller hole is of no use, and is dropped.
    least: Size,
    /// The size that the page has now.
    page: Size,
}

/// A place where a tile could go. Candidates sort from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub cost: Cost,
    pub y: u32,
    pub x: u32,
    pub rotated: bool,
}

/// What a place does to the page. Costs sort from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    /// The page keeps its size. `area` is that of the hole, so that the snuggest one wins.
    Hole { area: u64 },
    /// The page keeps its width, and gets longer `by` this many pixels.
    Longer { by: u32, hole_width: u32 },
    /// The page gets wider, or too oblong. `area` is its new area, and `long_side` that of a 1:2 page around it.
    Reshaped { long_side: u32, area: u64 },
}

impl FreeSpace {
    /// Finds the free space around the footprints of a page's tiles. `least` is the smallest tile that will be asked
    /// for.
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

    /// The cheapest place for the item, if even the largest page has one.
    pub fn best_candidate(&self, item: Item) -> Option<Candidate> {
        let mut best: Option<Candidate> = None;
        let rotations: &[bool] = if item.may_rotate { &[false, true] } else { &[false] };
        for &rotated in rotations {
            let size = item.size.rotated_if(rotated);
            let needed = Size::new(size.w + self.rules.gap, size.h + self.rules.gap);
            for &hole in self.holes.iter().filter(|hole| needed.fits(hole.size())) {
                let candidate = Candidate { cost: self.cost(hole, size), y: hole.y, x: hole.x, rotated };
                if best.is_none_or(|best| candidate < best) {
                    best = Some(candidate);
                }
            }
        }
        best
    }

    /// Puts the item in the candidate's place, and grows the page if it must.
    pub fn occupy(&mut self, candidate: Candidate, item: Item) {
        let size = item.size.rotated_if(candidate.rotated);
        self.page = self.page_with(Rect::new(candidate.x, candidate.y, size));
        self.cut_out(self.rules.footprint(candidate.x, candidate.y, size));
        if self.holes.len() > 2 * MOST_HOLES {
            self.forget_smallest();
        }
    }

    /// The size that the page would have with this tile on it.
    fn page_with(&self, tile: Rect) -> Size {
        let around = self.rules.page_around(Size::new(tile.right(), tile.bottom()));
        Size::covering([self.page, around])
    }

    /// What it would cost to put a tile of this size in the top left corner of the hole.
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

    /// Replaces each hole that overlaps `taken` with its parts on the four sides of `taken`.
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

    /// Keeps only the [`MOST_HOLES`] largest holes.
    fn forget_smallest(&mut self) {
        self.holes.sort_unstable_by_key(|hole| (Reverse(hole.size().area()), *hole));
        self.holes.truncate(MOST_HOLES);
    }
}
