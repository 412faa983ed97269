//! One pass of the two-tier best-fit skyline into a page of fixed size. `docs/performance.md` illustrates it.
//!
//! The skyline is the outline of the cells placed so far, and rises from y = 0. A pass takes its lowest step again and
//! again, and puts there the cell that suits it best. If none fits, the step is raised to its lower neighbour, which
//! leaves a hole. The smallest cells are the second tier: they wait until the others are placed, fill the holes, and
//! then go on top.

mod best_fit;

use std::mem;

use super::fit_index::FitIndex;
use super::size_classes::{Move, SizeClasses};
use crate::model::{Rect, Size};

/// The share of the area, in the smallest cells, that usually waits for the holes.
const HELD_BACK_PERCENT: u32 = 10;
/// The share of the cells, in percent, that must usually be narrow or short enough for a leftover space. A space that
/// fewer fit is a sliver.
pub(super) const SLIVER_PERCENTILE: usize = 8;

/// The thresholds of a pass.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// How many of the smallest classes wait for the holes that the others leave.
    pub held_back: usize,
    /// The least width and height of a leftover space that is of use. Anything less is a sliver that hardly any cell
    /// fits.
    pub usable: Size,
}

impl Tuning {
    /// The thresholds that a search starts from.
    pub fn usual(classes: &SizeClasses) -> Self {
        Self { held_back: classes.count_smallest(HELD_BACK_PERCENT), usable: classes.percentile(SLIVER_PERCENTILE) }
    }
}

/// The outline of what is placed in a rectangle, as steps from left to right.
#[derive(Clone, Default)]
struct Skyline {
    /// Where each step starts, and then where the last one ends.
    edges: Vec<u32>,
    /// The y that each step has reached.
    levels: Vec<u32>,
    /// The y that no step may pass.
    ceiling: u32,
}

/// The lowest step, with the heights of the walls beside it.
struct Gap {
    /// The index of the step in the skyline.
    step: usize,
    /// The free space from the step to the ceiling.
    room: Rect,
    /// How far the wall on the left rises above the step.
    left: u32,
    /// How far the wall on the right rises above the step.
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
    /// Starts afresh, as one flat step across the empty `area`.
    fn reset(&mut self, area: Rect) {
        self.edges.clear();
        self.edges.extend([area.x, area.right()]);
        self.levels.clear();
        self.levels.push(area.y);
        self.ceiling = area.bottom();
    }

    /// The leftmost of the lowest steps, unless the whole skyline is at its ceiling.
    fn lowest(&self) -> Option<Gap> {
        let y = self.levels.iter().copied().min().filter(|&y| y < self.ceiling)?;
        let step = self.levels.iter().position(|&level| level == y)?;
        let room = Rect { x: self.edges[step], y, w: self.edges[step + 1] - self.edges[step], h: self.ceiling - y };
        Some(Gap { step, room, left: self.level(step.wrapping_sub(1)) - y, right: self.level(step + 1) - y })
    }

    /// The level of a step. Past either end of the skyline, it is the ceiling.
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

/// A page that passes put cells on, with the result of the last pass. Its buffers serve pass after pass.
#[derive(Clone, Default)]
pub(super) struct Board {
    /// The cells that are placed.
    pub moves: Vec<Move>,
    /// The corner that the moves reach.
    pub extent: Size,
    /// Free rectangles under the skyline.
    pub holes: Vec<Rect>,
    /// The skyline of the whole page.
    page: Skyline,
    /// The skyline inside the hole that is being filled.
    hole: Skyline,
}

impl Board {
    /// A board on which only these holes are free, for [`Self::fill_holes`].
    pub fn with_holes(holes: Vec<Rect>) -> Self {
        Self { holes, ..Self::default() }
    }

    /// Runs one pass on an empty page. It places what fits, and returns the area of what does not.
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
        self.bridge_to_ceiling(&mut skyline);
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
            self.bridge_to_ceiling(&mut skyline);
        }
        self.hole = skyline;
    }

    /// Puts cells on the skyline until nothing is on offer or the skyline is at its ceiling.
    fn fill(&mut self, skyline: &mut Skyline, index: &mut FitIndex, usable: Size) {
        while index.area > 0
            && let Some(gap) = skyline.lowest()
        {
            let Some(bit) = best_fit::choose(index, &gap, usable) else {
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

    /// Turns all the free space above the skyline into holes.
    fn bridge_to_ceiling(&mut self, skyline: &mut Skyline) {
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
