//! One pass of the two-tier best-fit skyline into a page of fixed size. `docs/performance.md` illustrates it.

use std::mem;

use super::stock::{Kinds, Move, Stock};
use crate::model::{Rect, Size};

/// The thresholds of a pass.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// This many of the smallest kinds wait for the holes that the others leave.
    pub held_back: usize,
    /// A leftover smaller than this is a sliver that hardly any cell can use.
    pub usable: Size,
}

impl Tuning {
    pub fn usual(kinds: &Kinds) -> Self {
        Self { held_back: kinds.smallest(10), usable: kinds.percentile(8) }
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
        let wall = |at: usize| self.levels.get(at).unwrap_or(&self.ceiling) - y;
        let room = Rect { x: self.edges[step], y, w: self.edges[step + 1] - self.edges[step], h: self.ceiling - y };
        Some(Gap { step, room, left: wall(step.wrapping_sub(1)), right: wall(step + 1) })
    }

    /// Puts a rectangle in a corner of the gap, and returns its left edge.
    fn raise(&mut self, gap: &Gap, size: Size, on_right: bool) -> u32 {
        let mut step = gap.step;
        if size.w < gap.room.w {
            self.edges.insert(step + 1, if on_right { gap.room.right() - size.w } else { gap.room.x + size.w });
            self.levels.insert(step, gap.room.y);
            step += usize::from(on_right);
        }
        let x = self.edges[step];
        self.levels[step] += size.h;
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
    pub fn pack(&mut self, kinds: &Kinds, stock: &mut Stock, page: Size, tuning: Tuning) -> u64 {
        self.moves.clear();
        self.holes.clear();
        self.extent = Size::default();
        let mut skyline = mem::take(&mut self.page);
        skyline.reset(Rect::new(0, 0, page));
        stock.withdraw_all();
        stock.offer(kinds, tuning.held_back..kinds.list.len());
        self.fill(&mut skyline, stock, tuning.usable);
        stock.offer(kinds, 0..tuning.held_back);
        self.fill_holes(stock, tuning.usable);
        self.fill(&mut skyline, stock, tuning.usable);
        self.page = skyline;
        stock.area
    }

    /// Turns the free space above the last pass into holes, for more cells to go in.
    pub fn close(&mut self) {
        let mut skyline = mem::take(&mut self.page);
        self.give_up(&mut skyline);
    }

    /// Fills the holes, the smallest first. What is left of them becomes the new holes.
    pub fn fill_holes(&mut self, stock: &mut Stock, usable: Size) {
        let mut holes = mem::take(&mut self.holes);
        holes.sort_unstable_by_key(|hole| (hole.size().area(), hole.y, hole.x));
        self.holes.reserve(holes.len());
        let mut skyline = mem::take(&mut self.hole);
        for hole in holes {
            if stock.first(1..=hole.w, 1..=hole.h, 0).is_none() {
                self.holes.push(hole);
                continue;
            }
            skyline.reset(hole);
            self.fill(&mut skyline, stock, usable);
            self.give_up(&mut skyline);
        }
        self.hole = skyline;
    }

    /// Goes on until the stock is empty or the skyline is at its ceiling.
    fn fill(&mut self, skyline: &mut Skyline, stock: &mut Stock, usable: Size) {
        while stock.area > 0
            && let Some(gap) = skyline.lowest()
        {
            let Some(bit) = choose(stock, &gap, usable) else {
                self.bridge(skyline, &gap);
                continue;
            };
            let entry = stock.take(bit);
            let h = entry.size.h;
            let on_right = h != gap.left && (h == gap.right || gap.right > gap.left);
            let (x, y) = (skyline.raise(&gap, entry.size, on_right), gap.room.y);
            self.extent = Size::new(self.extent.w.max(x + entry.size.w), self.extent.h.max(y + h));
            self.moves.push(Move { kind: entry.kind, x, y, rotated: entry.rotated });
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
        skyline.raise(gap, hole.size(), false);
        self.holes.push(hole);
    }
}

/// The entry that suits a gap best. A snug fit wins over the first that fits, unless it is much smaller.
fn choose(stock: &Stock, gap: &Gap, usable: Size) -> Option<usize> {
    let Rect { w, h, .. } = gap.room;
    let first = stock.first(1..=w, 1..=h, 0)?;
    let size = stock.entries[first].size;
    let find = |widths, heights, sixteenths: u64| {
        stock
            .first(widths, heights, first)
            .filter(|&bit| stock.entries[bit].size.area() * 16 >= size.area() * sixteenths)
    };
    let level = |least_w: u32, most_w: u32, sixteenths| {
        let with_top = |top: u32| find(least_w..=most_w, top..=top, sixteenths).unwrap_or(usize::MAX);
        let mut best = with_top(gap.left);
        if gap.right != gap.left {
            best = best.min(with_top(gap.right));
        }
        if h != gap.left && h != gap.right {
            best = best.min(with_top(h));
        }
        (best != usize::MAX).then_some(best)
    };
    let widest = || {
        let wider = |&bit: &usize| find(stock.entries[bit].size.w + 1..=w, 1..=h, 4);
        std::iter::successors(Some(first), wider).last()
    };
    let (roomy_w, roomy_h) = (w.saturating_sub(usable.w), h.saturating_sub(usable.h));
    level(w, w, 1)
        .or_else(|| find(w..=w, 1..=roomy_h, 4))
        .or_else(|| level(1, roomy_w, 3))
        .or_else(|| if size.w > roomy_w { widest() } else { Some(first) })
}
