//! One pass of the two-tier best-fit skyline into a page of fixed size. `docs/performance.md` illustrates it.

use std::mem;
use std::ops::RangeInclusive;

use super::fit_index::FitIndex;
use super::size_classes::{Move, SizeClasses};
use crate::model::{Rect, Size};

/// The share of the area, in the smallest cells, that usually waits for the holes.
const HELD_BACK_PERCENT: u32 = 10;
/// A leftover is usually a sliver if fewer than this share of the cells are narrow or short enough for it.
pub(super) const SLIVER_PERCENTILE: usize = 8;

/// The thresholds of a pass.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// This many of the smallest classes wait for the holes that the others leave.
    pub held_back: usize,
    /// A leftover smaller than this is a sliver that hardly any cell can use.
    pub usable: Size,
}

impl Tuning {
    pub fn usual(classes: &SizeClasses) -> Self {
        Self { held_back: classes.smallest(HELD_BACK_PERCENT), usable: classes.percentile(SLIVER_PERCENTILE) }
    }
}

/// The outline of what is placed in a rectangle, as steps from left to right.
#[derive(Clone, Default)]
struct Skyline {
    /// Where each step starts, and then where the last one ends.
    edges: Vec<u32>,
    levels: Vec<u32>,
    ceiling: u32,
}

/// The lowest step, with the heights of the walls beside it.
struct Gap {
    step: usize,
    room: Rect,
    left: u32,
    right: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

impl Gap {
    /// The side for a cell of this height: a wall that it ends level with, or else the higher wall.
    fn side_for(&self, h: u32) -> Side {
        if h != self.left && (h == self.right || self.right > self.left) { Side::Right } else { Side::Left }
    }
}

impl Skyline {
    fn reset(&mut self, area: Rect) {
        self.edges.clear();
        self.edges.extend([area.x, area.right()]);
        self.levels.clear();
        self.levels.push(area.y);
        self.ceiling = area.bottom();
    }

    fn lowest(&self) -> Option<Gap> {
        let y = self.levels.iter().copied().min().filter(|&y| y < self.ceiling)?;
        let step = self.levels.iter().position(|&level| level == y)?;
        let room = Rect { x: self.edges[step], y, w: self.edges[step + 1] - self.edges[step], h: self.ceiling - y };
        Some(Gap { step, room, left: self.level(step.wrapping_sub(1)) - y, right: self.level(step + 1) - y })
    }

    /// Past either end, the wall reaches the ceiling.
    #[inline]
    fn level(&self, step: usize) -> u32 {
        *self.levels.get(step).unwrap_or(&self.ceiling)
    }

    /// Puts a rectangle in a corner of the gap, and returns its left edge.
    fn raise(&mut self, gap: &Gap, size: Size, side: Side) -> u32 {
        let on_right = side == Side::Right;
        let mut step = gap.step;
        if size.w < gap.room.w {
            self.edges.insert(step + 1, if on_right { gap.room.right() - size.w } else { gap.room.x + size.w });
            self.levels.insert(step, gap.room.y);
            step += usize::from(on_right);
        }
        let x = self.edges[step];
        self.levels[step] += size.h;
        // Neighbours that are now level become one step.
        for later in [step + 1, step] {
            if later > 0 && self.levels.get(later) == Some(&self.levels[later - 1]) {
                self.levels.remove(later);
                self.edges.remove(later);
            }
        }
        x
    }
}

/// What a pass leaves behind. Its buffers serve pass after pass.
#[derive(Clone, Default)]
pub(super) struct Board {
    pub moves: Vec<Move>,
    /// The corner that the moves reach.
    pub extent: Size,
    /// Free rectangles under the skyline.
    pub holes: Vec<Rect>,
    page: Skyline,
    hole: Skyline,
}

impl Board {
    pub fn with_holes(holes: Vec<Rect>) -> Self {
        Self { holes, ..Self::default() }
    }

    /// Places what fits, and returns the area of what does not.
    pub fn pack(&mut self, classes: &SizeClasses, index: &mut FitIndex, page: Size, tuning: Tuning) -> u64 {
        self.moves.clear();
        self.holes.clear();
        self.extent = Size::default();
        let mut skyline = mem::take(&mut self.page);
        skyline.reset(Rect::new(0, 0, page));
        index.withdraw_all();
        index.offer(classes, tuning.held_back..classes.list.len());
        self.fill(&mut skyline, index, tuning.usable);
        index.offer(classes, 0..tuning.held_back);
        self.fill_holes(index, tuning.usable);
        self.fill(&mut skyline, index, tuning.usable);
        self.page = skyline;
        index.area
    }

    /// Turns the free space above the last pass into holes, for more cells to go in.
    pub fn close(&mut self) {
        let mut skyline = mem::take(&mut self.page);
        self.give_up(&mut skyline);
    }

    /// Fills the holes, the smallest first. What is left of them becomes the new holes.
    pub fn fill_holes(&mut self, index: &mut FitIndex, usable: Size) {
        let mut holes = mem::take(&mut self.holes);
        holes.sort_unstable_by_key(|hole| (hole.size().area(), hole.y, hole.x));
        self.holes.reserve(holes.len());
        let mut skyline = mem::take(&mut self.hole);
        for hole in holes {
            if index.first_within(hole.size()).is_none() {
                self.holes.push(hole);
                continue;
            }
            skyline.reset(hole);
            self.fill(&mut skyline, index, usable);
            self.give_up(&mut skyline);
        }
        self.hole = skyline;
    }

    /// Goes on until nothing is on offer or the skyline is at its ceiling.
    fn fill(&mut self, skyline: &mut Skyline, index: &mut FitIndex, usable: Size) {
        while index.area > 0
            && let Some(gap) = skyline.lowest()
        {
            let Some(bit) = choose(index, &gap, usable) else {
                self.bridge(skyline, &gap);
                continue;
            };
            let entry = index.take(bit);
            let x = skyline.raise(&gap, entry.size, gap.side_for(entry.size.h));
            let y = gap.room.y;
            self.extent = Size::new(self.extent.w.max(x + entry.size.w), self.extent.h.max(y + entry.size.h));
            self.moves.push(Move { class: entry.class, x, y, rotated: entry.rotated });
        }
    }

    fn give_up(&mut self, skyline: &mut Skyline) {
        while let Some(gap) = skyline.lowest() {
            self.bridge(skyline, &gap);
        }
    }

    /// Raises a gap to its lower neighbour, which leaves a hole.
    fn bridge(&mut self, skyline: &mut Skyline, gap: &Gap) {
        let hole = Rect { h: gap.left.min(gap.right), ..gap.room };
        skyline.raise(gap, hole.size(), Side::Left);
        self.holes.push(hole);
    }
}

/// The entry that suits a gap best. A snug fit wins over the first that fits, unless it is much smaller.
fn choose(index: &FitIndex, gap: &Gap, usable: Size) -> Option<usize> {
    let first = index.first_within(gap.room.size())?;
    let fits = FitRules {
        index,
        gap,
        first,
        first_size: index.entries[first].size,
        roomy: Size::new(gap.room.w.saturating_sub(usable.w), gap.room.h.saturating_sub(usable.h)),
    };
    fits.full_width_and_level()
        .or_else(|| fits.full_width())
        .or_else(|| fits.level())
        .or_else(|| Some(fits.first_or_widest()))
}

/// The ways to fit one gap, the snuggest first. Each gives the bit of an entry.
struct FitRules<'a> {
    index: &'a FitIndex,
    gap: &'a Gap,
    /// The first entry that fits at all.
    first: usize,
    first_size: Size,
    /// The largest size that leaves no sliver of the gap.
    roomy: Size,
}

/// The least area that a rule accepts, in sixteenths of the area of the first entry that fits.
#[derive(Clone, Copy)]
struct Sixteenths(u64);

impl FitRules<'_> {
    const LEAST_FOR_FULL_WIDTH_AND_LEVEL: Sixteenths = Sixteenths(1);
    const LEAST_FOR_FULL_WIDTH: Sixteenths = Sixteenths(4);
    const LEAST_FOR_LEVEL: Sixteenths = Sixteenths(3);
    const LEAST_FOR_WIDER: Sixteenths = Sixteenths(4);

    /// As wide as the gap, and ends level with a wall or the ceiling.
    #[inline]
    fn full_width_and_level(&self) -> Option<usize> {
        let w = self.gap.room.w;
        self.find_level(w, w, Self::LEAST_FOR_FULL_WIDTH_AND_LEVEL)
    }

    /// As wide as the gap, and leaves no sliver under the ceiling.
    #[inline]
    fn full_width(&self) -> Option<usize> {
        let w = self.gap.room.w;
        self.find(w..=w, 1..=self.roomy.h, Self::LEAST_FOR_FULL_WIDTH)
    }

    /// Ends level with a wall or the ceiling, and leaves no sliver beside it.
    #[inline]
    fn level(&self) -> Option<usize> {
        self.find_level(1, self.roomy.w, Self::LEAST_FOR_LEVEL)
    }

    /// The first that fits. If that leaves a sliver beside it, a wider one makes the sliver thinner.
    #[inline]
    fn first_or_widest(&self) -> usize {
        if self.first_size.w <= self.roomy.w {
            return self.first;
        }
        let mut widest = self.first;
        while let Some(wider) = self.wider_than(widest) {
            widest = wider;
        }
        widest
    }

    #[inline]
    fn wider_than(&self, bit: usize) -> Option<usize> {
        let Rect { w, h, .. } = self.gap.room;
        self.find(self.index.entries[bit].size.w + 1..=w, 1..=h, Self::LEAST_FOR_WIDER)
    }

    /// The first entry of such a width that is as tall as one of the walls, or as the room.
    #[inline]
    fn find_level(&self, least_w: u32, most_w: u32, least: Sixteenths) -> Option<usize> {
        // It comes after every bit, so that `min` passes over it.
        const NONE: usize = usize::MAX;
        let &Gap { left, right, room, .. } = self.gap;
        let mut best = self.find(least_w..=most_w, left..=left, least).unwrap_or(NONE);
        if right != left {
            best = best.min(self.find(least_w..=most_w, right..=right, least).unwrap_or(NONE));
        }
        if room.h != left && room.h != right {
            best = best.min(self.find(least_w..=most_w, room.h..=room.h, least).unwrap_or(NONE));
        }
        if best == NONE { None } else { Some(best) }
    }

    /// The first entry with a size in these ranges, unless its area is too small.
    #[inline]
    fn find(&self, widths: RangeInclusive<u32>, heights: RangeInclusive<u32>, least: Sixteenths) -> Option<usize> {
        let bit = self.index.first(widths, heights, self.first)?;
        let is_large_enough = self.index.entries[bit].size.area() * 16 >= self.first_size.area() * least.0;
        is_large_enough.then_some(bit)
    }
}
