//! The search over skyline passes. Its result depends on the cells and the budget alone: lanes are seeded, share
//! results only between rounds, and count passes, never time.

use rayon::prelude::*;

use super::skyline::{Board, Tuning};
use super::stock::{Kinds, Move, Order, Stock};
use super::{Cell, Placement};
use crate::model::Size;

const ORDERS: [Order; 5] = [Order::Height, Order::Area, Order::TallArea, Order::Perimeter, Order::Width];
/// A page this short is never too oblong.
const SHORT_SIDE: u64 = 128;

/// The layout of the least area within `capacity` that about `passes` passes find.
pub(super) fn smallest(cells: &[Cell], capacity: Size, passes: u64) -> Option<Vec<Placement>> {
    Problem::new(cells, capacity, true).solve(passes)
}

/// The first layout found within `capacity`.
pub(super) fn within(cells: &[Cell], capacity: Size, passes: u64) -> Option<Vec<Placement>> {
    Problem::new(cells, capacity, false).solve(passes)
}

struct Problem {
    kinds: Kinds,
    capacity: Size,
    /// The smallest page that each cell fits on its own.
    least: Size,
    tuning: Tuning,
    /// A size that a fifth of the cells or more have.
    common: Option<Size>,
    shrinks: bool,
}

#[derive(Clone)]
struct Found {
    area: u64,
    moves: Vec<Move>,
}

impl Problem {
    fn new(cells: &[Cell], capacity: Size, shrinks: bool) -> Self {
        let kinds = Kinds::new(cells);
        let narrowest = |size: Size| Size::new(size.w.min(size.h), size.w.min(size.h));
        let least = Size::covering(
            kinds.list.iter().map(|kind| if kind.may_rotate { narrowest(kind.size) } else { kind.size }),
        );
        let most = kinds.list.iter().max_by_key(|kind| kind.items.len());
        let common = most.filter(|kind| kind.items.len() * 5 >= cells.len()).map(|kind| kind.size);
        Self { tuning: Tuning::usual(&kinds), kinds, common, capacity, least, shrinks }
    }

    fn solve(&self, passes: u64) -> Option<Vec<Placement>> {
        let quick = |&order: &Order| self.quick_pass(order);
        let mut best = if self.shrinks {
            ORDERS[..3].par_iter().filter_map(quick).min_by_key(|found| found.area)
        } else {
            ORDERS[..3].iter().find_map(quick)
        };
        if passes >= 2 && !best.as_ref().is_some_and(|found| self.is_final(found)) {
            best = best
                .clone()
                .into_iter()
                .chain(self.race(best.map(|found| found.area), passes))
                .min_by_key(|found| found.area);
        }
        best.map(|found| self.kinds.placements(found.moves))
    }

    fn is_final(&self, found: &Found) -> bool {
        !self.shrinks || found.area == self.kinds.area
    }

    /// One pass into a page somewhat narrower than a square, with all the height there is.
    fn quick_pass(&self, order: Order) -> Option<Found> {
        let roomy = self.kinds.area + self.kinds.area / 50;
        let square = (roomy * 6 / 10).isqrt().max(roomy.div_ceil(self.capacity.h.into())) as u32;
        let square = self.common.map_or(square, |common| square.next_multiple_of(common.w));
        let width = square.max(self.least.w).min(self.capacity.w);
        let mut stock = Stock::new(&self.kinds, order);
        let mut board = Board::default();
        let widths =
            if self.shrinks && width < self.capacity.w { &[width, self.capacity.w][..] } else { &[self.capacity.w] };
        widths
            .iter()
            .find(|&&w| board.pack(&self.kinds, &mut stock, Size::new(w, self.capacity.h), self.tuning) == 0)?;
        Some(Found { area: board.extent.area(), moves: board.moves })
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
            best = best
                .into_iter()
                .chain(lanes.iter_mut().filter_map(|lane| lane.found.take()))
                .min_by_key(|found| found.area);
            if best.as_ref().is_some_and(|found| self.is_final(found)) {
                break;
            }
            lanes.sort_by_key(|lane| lane.promise);
            lanes.truncate(lanes.len().div_ceil(4) * 2);
        }
        best
    }
}

/// One hill climb: change something, and keep the change unless more area goes unplaced.
struct Lane {
    stock: Stock,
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

impl Lane {
    fn new(problem: &Problem, number: u64, target: u64) -> Self {
        let mut random = Random(number ^ problem.kinds.area << 16);
        // The first lanes, which are all that a small budget has, take the settings that most often win.
        let (order, percent) = match [10, 0, 0, 10, 0, 20].get(number as usize) {
            Some(&percent) => (Order::Height, percent),
            None => (ORDERS[random.below(5) as usize], random.below(41) >> random.below(4)),
        };
        let mut lane = Self {
            stock: Stock::new(&problem.kinds, order),
            board: Board::default(),
            random,
            tuning: Tuning { held_back: problem.kinds.smallest(percent), ..problem.tuning },
            width: 0,
            target,
            unplaced: None,
            promise: u64::MAX,
            found: None,
            reorders: if number >= 6 && !number.is_multiple_of(4) { 40 } else { 2 },
        };
        let (narrowest, widest) = lane.widths(problem);
        // Most waste is in the last row, and a narrow page keeps that short.
        let reach = (widest - narrowest) >> lane.random.below(2);
        lane.width = narrowest + lane.random.below(reach + 1);
        lane.snap_width(problem);
        lane
    }

    /// The widths that give a page of the target area within the capacity, from 1:2 to square if possible. An upright
    /// page compresses better than a flat one, since deflate's window holds more of its rows.
    fn widths(&self, problem: &Problem) -> (u32, u32) {
        let Problem { capacity, least, .. } = problem;
        let possible = |width: u64| {
            let width = width.min(self.target / u64::from(least.h)).max(self.target / u64::from(capacity.h));
            width.max(least.w.into()).min(capacity.w.into()) as u32
        };
        let long_side = (self.target * 2).isqrt().max(SHORT_SIDE);
        let widest = if long_side == SHORT_SIDE { long_side } else { self.target.isqrt() };
        (possible(self.target.div_ceil(long_side)), possible(widest))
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
            let (narrowest, widest) = self.widths(problem);
            self.width = self.width.clamp(narrowest, widest);
            let page =
                Size::new(self.width, (self.target / u64::from(self.width)).min(problem.capacity.h.into()) as u32);
            let unplaced = self.board.pack(&problem.kinds, &mut self.stock, page, self.tuning);
            if unplaced == 0 {
                let area = self.board.extent.area();
                if problem.is_final(self.found.insert(Found { area, moves: self.board.moves.clone() })) {
                    return;
                }
                self.target = area - (area - problem.kinds.area).div_ceil(20);
                (self.unplaced, self.promise) = (None, area);
            } else if self.unplaced.is_none_or(|before| unplaced <= before) {
                self.unplaced = Some(unplaced);
                self.promise = self.promise.min(self.target + unplaced);
            } else {
                (self.tuning, self.width) = (tuning, width);
                swapped.into_iter().for_each(|(a, b)| self.stock.swap(a, b));
            }
        }
    }

    /// Returns the entries that it swapped, if that was the change.
    fn mutate(&mut self, problem: &Problem) -> Option<(usize, usize)> {
        let entries = self.stock.entries.len() as u32;
        let usable = problem.tuning.usable;
        match self.random.below(4 + self.reorders) {
            0 => self.tuning.held_back = problem.kinds.smallest(self.random.below(41)),
            1 => {
                self.tuning.usable = Size::new(self.random.below(usable.w * 2) + 1, self.random.below(usable.h * 2) + 1)
            }
            2 | 3 => {
                let reach = (self.width >> self.random.below(8)) / 2 + 1;
                self.width = (self.width + self.random.below(reach * 2 + 1)).saturating_sub(reach);
                self.snap_width(problem);
            }
            _ => {
                // Entries that are far apart differ too much in size to stand in for each other.
                let a = self.random.below(entries) as usize;
                let b = (a + 1 + self.random.below(entries / 8 + 1) as usize).min(entries as usize - 1);
                self.stock.swap(a, b);
                return Some((a, b));
            }
        }
        None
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
