//! Searches for a good layout by running many passes of the skyline with different settings.
//!
//! A few quick passes give a first layout. Then *lanes* race to beat it: each is a hill climb that aims at a slightly
//! smaller page, and changes the page's width, the thresholds or the order of the sizes at random. After each round,
//! the less promising half of the lanes is dropped.
//!
//! The result depends on the cells and the budget alone: lanes are seeded, share results only between rounds, and count
//! passes, never time.

mod lane;

use self::lane::Lane;
use super::Placement;
use super::cell::Cell;
use super::fit_index::{FitIndex, Order};
use super::size_classes::{Move, SizeClass, SizeClasses};
use super::skyline::{Board, Tuning};
use crate::model::Size;
use crate::support::parallel;
use crate::support::sorting::Sorting;

/// The orders of the quick passes.
const QUICK_ORDERS: [Order; 3] = [Order::Height, Order::Area, Order::TallArea];
/// The length, in units, up to which a page's long side never makes it too oblong.
const SHORT_SIDE: u64 = 128;

/// What a search looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// The smallest layout that the budget finds.
    LeastArea,
    /// The first layout found.
    AnyFit,
}

/// The best layout within `capacity` that about `passes` passes find.
pub(super) fn run(cells: &[Cell], capacity: Size, goal: Goal, passes: u64) -> Option<Vec<Placement>> {
    SearchInput::new(cells, capacity, goal).solve(passes)
}

/// What all the lanes of one search share. Sizes are in units.
struct SearchInput {
    classes: SizeClasses,
    capacity: Size,
    /// The smallest page that each cell fits on its own.
    least: Size,
    /// The thresholds that passes start from.
    tuning: Tuning,
    /// A size that a fifth of the cells or more have.
    common: Option<Size>,
    goal: Goal,
}

/// A layout that places every cell, with the area of its page.
struct FoundLayout {
    area: u64,
    moves: Vec<Move>,
}

/// Makes the candidate the best layout if it is smaller. On a tie, the earlier one stays.
fn keep_smaller(best: &mut Option<FoundLayout>, candidate: Option<FoundLayout>) {
    if let Some(candidate) = candidate
        && best.as_ref().is_none_or(|best| candidate.area < best.area)
    {
        *best = Some(candidate);
    }
}

/// The least width and the least height that a cell of this class can take.
fn least_sides(class: &SizeClass) -> Size {
    let shorter = class.size.w.min(class.size.h);
    if class.may_rotate { Size::new(shorter, shorter) } else { class.size }
}

impl SearchInput {
    fn new(cells: &[Cell], capacity: Size, goal: Goal) -> Self {
        let classes = SizeClasses::new(cells);
        let least = Size::covering(classes.list.iter().map(least_sides));
        let fullest = classes.list.iter().max_by_key(|class| class.count());
        let common = fullest.filter(|class| class.count() * 5 >= cells.len()).map(|class| class.size);
        Self { tuning: Tuning::usual(&classes), classes, common, capacity, least, goal }
    }

    /// Runs the quick passes, and then a race if it may improve on them.
    fn solve(&self, passes: u64) -> Option<Vec<Placement>> {
        let mut best = match self.goal {
            Goal::LeastArea => {
                let passes = parallel::flat_map(QUICK_ORDERS, |order| self.quick_pass(order));
                passes.into_iter().min_by_key(|found| found.area)
            }
            Goal::AnyFit => QUICK_ORDERS.iter().find_map(|&order| self.quick_pass(order)),
        };
        if passes >= 2 && !best.as_ref().is_some_and(|found| self.is_final(found)) {
            let to_beat = best.as_ref().map(|found| found.area);
            keep_smaller(&mut best, self.race(to_beat, passes));
        }
        Some(self.classes.placements(best?.moves))
    }

    /// Whether the search can stop at this layout, because any will do or because it wastes nothing.
    fn is_final(&self, found: &FoundLayout) -> bool {
        self.goal == Goal::AnyFit || found.area == self.classes.area
    }

    /// One pass with all the height there is: into a narrow page if area counts, and failing that into the widest.
    fn quick_pass(&self, order: Order) -> Option<FoundLayout> {
        let narrow = self.quick_width();
        let widths: &[u32] = if self.goal == Goal::LeastArea && narrow < self.capacity.w {
            &[narrow, self.capacity.w]
        } else {
            &[self.capacity.w]
        };
        let mut index = FitIndex::new(&self.classes, order);
        let mut board = Board::default();
        for &width in widths {
            let unplaced = board.pack(&self.classes, &mut index, Size::new(width, self.capacity.h), self.tuning);
            if unplaced == 0 {
                return Some(FoundLayout { area: board.extent.area(), moves: board.moves });
            }
        }
        None
    }

    /// The width for a quick pass: somewhat narrower than a square, unless the page would then be too tall.
    fn quick_width(&self) -> u32 {
        let roomy_area = self.classes.area + self.classes.area / 50;
        let preferred = (roomy_area * 6 / 10).isqrt();
        let needed = roomy_area.div_ceil(self.capacity.h.into());
        let mut width = preferred.max(needed) as u32;
        if let Some(common) = self.common {
            width = width.next_multiple_of(common.w);
        }
        width.max(self.least.w).min(self.capacity.w)
    }

    /// Runs lanes in rounds of equal cost, drops the worse half after each, and returns the best layout found. The
    /// lanes first aim at the area `to_beat`, or else at the whole capacity.
    fn race(&self, to_beat: Option<u64>, passes: u64) -> Option<FoundLayout> {
        let target = to_beat.unwrap_or(u64::MAX).min(self.capacity.area());
        let count = passes.isqrt().clamp(2, 256) / 2 * 2;
        let rounds = u64::from(count.ilog2());
        let mut lanes: Vec<Lane> = parallel::map(0..count, |number| Lane::new(self, number, target));
        let mut best: Option<FoundLayout> = None;
        for _ in 0..rounds {
            let share = (passes / rounds / lanes.len() as u64).max(1);
            parallel::for_each(&mut lanes, |lane| lane.run(self, share));
            for lane in &mut lanes {
                keep_smaller(&mut best, lane.found.take());
            }
            if best.as_ref().is_some_and(|found| self.is_final(found)) {
                break;
            }
            lanes.order_by_key(|lane| lane.promise);
            lanes.truncate(lanes.len().div_ceil(4) * 2);
        }
        best
    }

    /// The widths that give a page of `area` within the capacity, from 1:2 to square if possible. An upright page
    /// compresses better than a flat one, since deflate's window holds more of its rows.
    fn widths(&self, area: u64) -> Widths {
        let long_side = (area * 2).isqrt().max(SHORT_SIDE);
        let widest = if long_side == SHORT_SIDE { long_side } else { area.isqrt() };
        Widths {
            narrowest: self.possible_width(area.div_ceil(long_side), area),
            widest: self.possible_width(widest, area),
        }
    }

    /// The width nearest to `wanted` at which a page of `area` takes each cell and stays within the capacity.
    fn possible_width(&self, wanted: u64, area: u64) -> u32 {
        let by_height = wanted.min(area / u64::from(self.least.h)).max(area / u64::from(self.capacity.h));
        by_height.max(self.least.w.into()).min(self.capacity.w.into()) as u32
    }
}

/// The range of page widths that a lane may try, with both ends included.
struct Widths {
    narrowest: u32,
    widest: u32,
}
