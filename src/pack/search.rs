//! The search over skyline passes. Its result depends on the cells and the budget alone: lanes are seeded, share
//! results only between rounds, and count passes, never time.

use rayon::prelude::*;

use super::Placement;
use super::cell::Cell;
use super::fit_index::{FitIndex, Order};
use super::size_classes::{Move, SizeClass, SizeClasses};
use super::skyline::{Board, Tuning};
use crate::model::Size;

const ORDERS: [Order; 5] = [Order::Height, Order::Area, Order::TallArea, Order::Perimeter, Order::Width];
const QUICK_ORDERS: [Order; 3] = [Order::Height, Order::Area, Order::TallArea];
/// A page this short is never too oblong.
const SHORT_SIDE: u64 = 128;
/// The first lanes, which are all that a small budget has, take the settings that most often win: the order by height,
/// with these percents of the area held back.
const PROVEN_HELD_BACK: [u32; 6] = [10, 0, 0, 10, 0, 20];
const MOST_HELD_BACK_PERCENT: u32 = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    LeastArea,
    /// The first layout found.
    AnyFit,
}

/// The best layout within `capacity` that about `passes` passes find.
pub(super) fn run(cells: &[Cell], capacity: Size, goal: Goal, passes: u64) -> Option<Vec<Placement>> {
    Problem::new(cells, capacity, goal).solve(passes)
}

struct Problem {
    classes: SizeClasses,
    capacity: Size,
    /// The smallest page that each cell fits on its own.
    least: Size,
    tuning: Tuning,
    /// A size that a fifth of the cells or more have.
    common: Option<Size>,
    goal: Goal,
}

struct Found {
    area: u64,
    moves: Vec<Move>,
}

/// On a tie, the earlier one stays.
fn keep_smaller(best: &mut Option<Found>, candidate: Option<Found>) {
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

impl Problem {
    fn new(cells: &[Cell], capacity: Size, goal: Goal) -> Self {
        let classes = SizeClasses::new(cells);
        let least = Size::covering(classes.list.iter().map(least_sides));
        let fullest = classes.list.iter().max_by_key(|class| class.count());
        let common = fullest.filter(|class| class.count() * 5 >= cells.len()).map(|class| class.size);
        Self { tuning: Tuning::usual(&classes), classes, common, capacity, least, goal }
    }

    fn solve(&self, passes: u64) -> Option<Vec<Placement>> {
        let mut best = match self.goal {
            Goal::LeastArea => {
                QUICK_ORDERS.par_iter().filter_map(|&order| self.quick_pass(order)).min_by_key(|found| found.area)
            }
            Goal::AnyFit => QUICK_ORDERS.iter().find_map(|&order| self.quick_pass(order)),
        };
        if passes >= 2 && !best.as_ref().is_some_and(|found| self.is_final(found)) {
            let to_beat = best.as_ref().map(|found| found.area);
            keep_smaller(&mut best, self.race(to_beat, passes));
        }
        Some(self.classes.placements(best?.moves))
    }

    fn is_final(&self, found: &Found) -> bool {
        self.goal == Goal::AnyFit || found.area == self.classes.area
    }

    /// One pass with all the height there is: into a narrow page if area counts, and failing that into the widest.
    fn quick_pass(&self, order: Order) -> Option<Found> {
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
                return Some(Found { area: board.extent.area(), moves: board.moves });
            }
        }
        None
    }

    /// Somewhat narrower than a square, unless the page would then be too tall.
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

    /// Runs lanes in rounds of equal cost, and drops the worse half after each.
    fn race(&self, to_beat: Option<u64>, passes: u64) -> Option<Found> {
        let target = to_beat.unwrap_or(u64::MAX).min(self.capacity.area());
        let count = passes.isqrt().clamp(2, 256) / 2 * 2;
        let rounds = u64::from(count.ilog2());
        let mut lanes: Vec<Lane> = (0..count).into_par_iter().map(|number| Lane::new(self, number, target)).collect();
        let mut best: Option<Found> = None;
        for _ in 0..rounds {
            let share = (passes / rounds / lanes.len() as u64).max(1);
            lanes.par_iter_mut().with_max_len(1).for_each(|lane| lane.run(self, share));
            for lane in &mut lanes {
                keep_smaller(&mut best, lane.found.take());
            }
            if best.as_ref().is_some_and(|found| self.is_final(found)) {
                break;
            }
            lanes.sort_by_key(|lane| lane.promise);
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

struct Widths {
    narrowest: u32,
    widest: u32,
}

/// One hill climb: change something, and keep the change unless more area goes unplaced.
struct Lane {
    index: FitIndex,
    board: Board,
    random: Random,
    tuning: Tuning,
    width: u32,
    target: u64,
    /// What the present settings leave unplaced at the present target, if they have been tried at it.
    unplaced: Option<u64>,
    /// An estimate of the area that this lane can reach.
    promise: u64,
    found: Option<Found>,
    /// How often it reorders two entries, against four times that it changes a threshold or the width.
    reorders: u32,
}

/// Two entries of the index that a mutation has exchanged.
struct Swap {
    a: usize,
    b: usize,
}

impl Lane {
    fn new(problem: &Problem, number: u64, target: u64) -> Self {
        let mut random = Random(number ^ problem.classes.area << 16);
        let proven = PROVEN_HELD_BACK.get(number as usize);
        let (order, percent) = match proven {
            Some(&percent) => (Order::Height, percent),
            None => {
                let order = ORDERS[random.below(ORDERS.len() as u32) as usize];
                (order, random.below(MOST_HELD_BACK_PERCENT + 1) >> random.below(4))
            }
        };
        let mut lane = Self {
            index: FitIndex::new(&problem.classes, order),
            board: Board::default(),
            random,
            tuning: Tuning { held_back: problem.classes.smallest(percent), ..problem.tuning },
            width: 0,
            target,
            unplaced: None,
            promise: u64::MAX,
            found: None,
            reorders: if proven.is_none() && !number.is_multiple_of(4) { 40 } else { 2 },
        };
        let Widths { narrowest, widest } = problem.widths(target);
        // Most waste is in the last row, and a narrow page keeps that short.
        let reach = (widest - narrowest) >> lane.random.below(2);
        lane.width = narrowest + lane.random.below(reach + 1);
        lane.snap_width(problem);
        lane
    }

    /// Where many cells are equal, as tiles and icons are, a page does best with a whole number of them across.
    fn snap_width(&mut self, problem: &Problem) {
        if let Some(common) = problem.common
            && self.random.below(4) > 0
        {
            self.width = self.width.next_multiple_of(common.w);
        }
    }

    fn run(&mut self, problem: &Problem, passes: u64) {
        for _ in 0..passes {
            let (tuning, width) = (self.tuning, self.width);
            let swapped = if self.unplaced.is_some() { self.mutate(problem) } else { None };
            let unplaced = self.pass(problem);
            if unplaced == 0 {
                let area = self.board.extent.area();
                let found = self.found.insert(Found { area, moves: self.board.moves.clone() });
                if problem.is_final(found) {
                    return;
                }
                // The next target has a twentieth less waste.
                self.target = area - (area - problem.classes.area).div_ceil(20);
                self.unplaced = None;
                self.promise = area;
            } else if self.unplaced.is_none_or(|before| unplaced <= before) {
                self.unplaced = Some(unplaced);
                self.promise = self.promise.min(self.target + unplaced);
            } else {
                (self.tuning, self.width) = (tuning, width);
                if let Some(Swap { a, b }) = swapped {
                    self.index.swap(a, b);
                }
            }
        }
    }

    /// Packs a page of the target area, and returns the area left unplaced.
    fn pass(&mut self, problem: &Problem) -> u64 {
        let Widths { narrowest, widest } = problem.widths(self.target);
        self.width = self.width.clamp(narrowest, widest);
        let height = (self.target / u64::from(self.width)).min(problem.capacity.h.into()) as u32;
        self.board.pack(&problem.classes, &mut self.index, Size::new(self.width, height), self.tuning)
    }

    /// Returns the entries that it swapped, if that was the change.
    fn mutate(&mut self, problem: &Problem) -> Option<Swap> {
        match self.random.below(4 + self.reorders) {
            0 => self.change_held_back(problem),
            1 => self.change_usable(problem),
            2 | 3 => self.change_width(problem),
            _ => return Some(self.swap_entries()),
        }
        None
    }

    fn change_held_back(&mut self, problem: &Problem) {
        self.tuning.held_back = problem.classes.smallest(self.random.below(MOST_HELD_BACK_PERCENT + 1));
    }

    fn change_usable(&mut self, problem: &Problem) {
        let usual = problem.tuning.usable;
        self.tuning.usable = Size::new(self.random.below(usual.w * 2) + 1, self.random.below(usual.h * 2) + 1);
    }

    fn change_width(&mut self, problem: &Problem) {
        let reach = (self.width >> self.random.below(8)) / 2 + 1;
        self.width = (self.width + self.random.below(reach * 2 + 1)).saturating_sub(reach);
        self.snap_width(problem);
    }

    fn swap_entries(&mut self) -> Swap {
        let entries = self.index.entries.len() as u32;
        let a = self.random.below(entries) as usize;
        // Entries that are far apart differ too much in size to stand in for each other.
        let distance = 1 + self.random.below(entries / 8 + 1) as usize;
        let b = (a + distance).min(entries as usize - 1);
        self.index.swap(a, b);
        Swap { a, b }
    }
}

/// SplitMix64. It is written out because layouts must not change with a dependency's version.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (((mixed >> 32) * u64::from(bound)) >> 32) as u32
    }
}
