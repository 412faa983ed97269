//! One lane of the search: a hill climb over the settings of the skyline.

use super::{FoundLayout, SearchInput, Widths};
use crate::model::Size;
use crate::pack::fit_index::{FitIndex, Order};
use crate::pack::skyline::{Board, Tuning};

/// The orders that a lane may start with.
const ORDERS: [Order; 5] = [Order::Height, Order::Area, Order::TallArea, Order::Perimeter, Order::Width];
/// The percent of the area that each of the first lanes holds back. Those lanes are all that a small budget has, so
/// they take the settings that most often win: these, and the order by height.
const PROVEN_HELD_BACK: [u32; 6] = [10, 0, 0, 10, 0, 20];
/// The largest share of the area that a lane holds back for the holes.
const MOST_HELD_BACK_PERCENT: u32 = 40;

/// One hill climb: change something, and keep the change unless more area goes unplaced.
pub(super) struct Lane {
    index: FitIndex,
    board: Board,
    random: Random,
    tuning: Tuning,
    /// The width of the page that the next pass packs.
    width: u32,
    /// The area of the page that the lane tries to fit every cell on.
    target: u64,
    /// The area that the present settings leave unplaced at the present target, if they have been tried at it.
    unplaced: Option<u64>,
    /// An estimate of the area that this lane can reach.
    pub promise: u64,
    /// The layout that the lane has last found in this round.
    pub found: Option<FoundLayout>,
    /// How often a mutation swaps two entries, for every four times that it changes a threshold or the width.
    reorders: u32,
}

/// Two entries of the index that a mutation has exchanged.
struct Swap {
    a: usize,
    b: usize,
}

impl Lane {
    /// Makes the lane with this number, which decides its seed and its first settings.
    pub fn new(input: &SearchInput, number: u64, target: u64) -> Self {
        let mut random = Random(number ^ input.classes.area << 16);
        let proven = PROVEN_HELD_BACK.get(number as usize);
        let (order, percent) = match proven {
            Some(&percent) => (Order::Height, percent),
            None => {
                let order = ORDERS[random.below(ORDERS.len() as u32) as usize];
                (order, random.below(MOST_HELD_BACK_PERCENT + 1) >> random.below(4))
            }
        };
        let mut lane = Self {
            index: FitIndex::new(&input.classes, order),
            board: Board::default(),
            random,
            tuning: Tuning { held_back: input.classes.count_smallest(percent), ..input.tuning },
            width: 0,
            target,
            unplaced: None,
            promise: u64::MAX,
            found: None,
            reorders: if proven.is_none() && !number.is_multiple_of(4) { 40 } else { 2 },
        };
        let Widths { narrowest, widest } = input.widths(target);
        // Most waste is in the last row, and a narrow page keeps that short.
        let reach = (widest - narrowest) >> lane.random.below(2);
        lane.width = narrowest + lane.random.below(reach + 1);
        lane.snap_width(input);
        lane
    }

    /// Usually rounds the width up to a multiple of the common cell's. Where many cells are equal, as tiles and icons
    /// are, a page does best with a whole number of them across.
    fn snap_width(&mut self, input: &SearchInput) {
        if let Some(common) = input.common
            && self.random.below(4) > 0
        {
            self.width = self.width.next_multiple_of(common.w);
        }
    }

    /// Climbs for this many passes, and lowers the target whenever every cell fits.
    pub fn run(&mut self, input: &SearchInput, passes: u64) {
        for _ in 0..passes {
            let tuning_before = self.tuning;
            let width_before = self.width;
            let swapped = if self.unplaced.is_some() { self.mutate(input) } else { None };
            let unplaced = self.pass(input);
            if unplaced == 0 {
                let area = self.board.extent.area();
                let found = self.found.insert(FoundLayout { area, moves: self.board.moves.clone() });
                if input.is_final(found) {
                    return;
                }
                // The next target has a twentieth less waste.
                self.target = area - (area - input.classes.area).div_ceil(20);
                self.unplaced = None;
                self.promise = area;
            } else if self.unplaced.is_none_or(|before| unplaced <= before) {
                self.unplaced = Some(unplaced);
                self.promise = self.promise.min(self.target + unplaced);
            } else {
                // The change made it worse, so undo it.
                self.tuning = tuning_before;
                self.width = width_before;
                if let Some(Swap { a, b }) = swapped {
                    self.index.swap(a, b);
                }
            }
        }
    }

    /// Packs a page of the target area, and returns the area left unplaced.
    fn pass(&mut self, input: &SearchInput) -> u64 {
        let Widths { narrowest, widest } = input.widths(self.target);
        self.width = self.width.clamp(narrowest, widest);
        let height = (self.target / u64::from(self.width)).min(input.capacity.h.into()) as u32;
        self.board.pack(&input.classes, &mut self.index, Size::new(self.width, height), self.tuning)
    }

    /// Changes one setting at random. It returns the entries that it swapped, if that was the change.
    fn mutate(&mut self, input: &SearchInput) -> Option<Swap> {
        match self.random.below(4 + self.reorders) {
            0 => self.change_held_back(input),
            1 => self.change_usable(input),
            2 | 3 => self.change_width(input),
            _ => return Some(self.swap_entries()),
        }
        None
    }

    fn change_held_back(&mut self, input: &SearchInput) {
        self.tuning.held_back = input.classes.count_smallest(self.random.below(MOST_HELD_BACK_PERCENT + 1));
    }

    fn change_usable(&mut self, input: &SearchInput) {
        let usual = input.tuning.usable;
        self.tuning.usable = Size::new(self.random.below(usual.w * 2) + 1, self.random.below(usual.h * 2) + 1);
    }

    /// Moves the width up or down at random, more often by a little than by a lot.
    fn change_width(&mut self, input: &SearchInput) {
        let reach = (self.width >> self.random.below(8)) / 2 + 1;
        self.width = (self.width + self.random.below(reach * 2 + 1)).saturating_sub(reach);
        self.snap_width(input);
    }

    /// Exchanges the priorities of a random entry and one soon after it.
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

/// A generator of random numbers, SplitMix64. It is written out because layouts must not change with a dependency's
/// version.
struct Random(u64);

impl Random {
    /// The next random number from 0 to `bound - 1`.
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (((mixed >> 32) * u64::from(bound)) >> 32) as u32
    }
}
