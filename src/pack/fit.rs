//! Fits cells on one page with the chosen algorithm, in the smallest page that the rules allow.
//!
//! The skyline and the grid look for a small page themselves. For squares, powers of two and the guillotine, page sizes
//! are tried until the cells fit one.

use super::cell::{Cell, total_area};
use super::search::{self, Goal};
use super::strips::{Joining, Strips};
use super::{Item, PackOptions, PageLayout, PageRules, Placement, grid, guillotine, shelves};
use crate::model::{Algorithm, Effort, Size, TileId};
use crate::support::sorting::{Sorting, distinct};

/// How much more area a layout may take for compressing better, in thousandths.
const MOST_EXTRA_PER_MILLE: u64 = 15;

/// When an item that may rotate does so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RotationPolicy {
    OnlyToFit,
    ToSaveArea,
}

/// An item as it lies before an algorithm sees it: upright, or already rotated.
#[derive(Clone, Copy)]
struct OrientedItem {
    rotated: bool,
    /// Its size in pixels as it lies. In a grid, it is that of the grid's cells.
    size: Size,
}

/// Packs any selection of an atlas's tiles on one page. Its placements are in units until [`Self::to_page`].
pub(super) struct Fitter {
    pub options: PackOptions,
    /// The cell of each tile.
    pub cells: Vec<Cell>,
    /// The units on the largest page.
    pub capacity: Size,
    /// How each tile lies in its cell.
    oriented: Vec<OrientedItem>,
}

impl Fitter {
    /// Makes a cell of each item. Every item must fit the largest page one way or the other.
    pub fn new(items: &[Item], options: PackOptions, rotation: RotationPolicy) -> Self {
        let room = options.rules.room();
        // Only the skyline tries both ways. The other algorithms get every item lying flat.
        let searches_rotations = rotation == RotationPolicy::ToSaveArea && options.algorithm == Algorithm::Skyline;
        let lays_flat = rotation == RotationPolicy::ToSaveArea && !searches_rotations;
        let mut oriented = Vec::with_capacity(items.len());
        for item in items {
            let wants_rotating = (lays_flat && item.size.h > item.size.w) || !item.size.fits(room);
            let rotated = wants_rotating && item.fits_rotated(room);
            oriented.push(OrientedItem { rotated, size: item.size.rotated_if(rotated) });
        }
        if options.algorithm == Algorithm::Grid {
            let largest = Size::covering(oriented.iter().map(|item| item.size));
            for item in &mut oriented {
                item.size = largest;
            }
        }
        Self::with_oriented_items(options, oriented, |tile| searches_rotations && items[tile].may_rotate)
    }

    /// Makes the cells. `may_rotate` says which tiles the algorithm may rotate further.
    fn with_oriented_items(
        options: PackOptions,
        oriented: Vec<OrientedItem>,
        may_rotate: impl Fn(TileId) -> bool,
    ) -> Self {
        let capacity = options.rules.capacity(options.rules.largest());
        let mut cells = Vec::with_capacity(oriented.len());
        for (tile, item) in TileId::of_each(&oriented) {
            let size = options.rules.cell(item.size);
            let fits_both_ways = size.fits(capacity) && size.rotated_if(true).fits(capacity);
            // Alignment can round a sprite that fits past the capacity. It then has that side to itself.
            let size = Size::new(size.w.min(capacity.w), size.h.min(capacity.h));
            cells.push(Cell { tile, size, may_rotate: fits_both_ways && may_rotate(tile) });
        }
        Self { options, cells, capacity, oriented }
    }

    /// The same fitter for smaller pages, if each of the placed tiles fits them.
    pub fn limited_to(&self, max: Size, placed: &[Placement]) -> Option<Self> {
        let mut options = self.options;
        options.rules.max = max;
        let room = options.rules.room();
        if !placed.iter().all(|placement| self.oriented[placement.tile].size.fits(room)) {
            return None;
        }
        Some(Self::with_oriented_items(options, self.oriented.clone(), |tile| self.cells[tile].may_rotate))
    }

    /// The cells of the placed tiles, once each and in order.
    pub fn cells_of(&self, placements: &[Placement]) -> Vec<Cell> {
        self.cells_for(placements.iter().map(|placement| placement.tile))
    }

    /// The cells of these tiles, once each and in order.
    pub fn cells_for(&self, tiles: impl IntoIterator<Item = TileId>) -> Vec<Cell> {
        distinct(tiles).into_iter().map(|tile| self.cells[tile]).collect()
    }

    /// Converts placements from units to pixels, and puts the smallest allowed page around them.
    pub fn to_page(&self, in_units: &[Placement]) -> PageLayout {
        let rules = self.options.rules;
        let mut extent = Size::default();
        let mut placements = Vec::with_capacity(in_units.len());
        for placed in in_units {
            let item = self.oriented[placed.tile];
            let x = rules.position(placed.x);
            let y = rules.position(placed.y);
            let size = item.size.rotated_if(placed.rotated);
            extent = Size::covering([extent, Size::new(x + size.w, y + size.h)]);
            placements.push(Placement { tile: placed.tile, x, y, rotated: placed.rotated != item.rotated });
        }
        PageLayout { size: rules.page_around(extent), placements }
    }

    /// Any layout within `capacity`, found with a small part of the budget.
    pub fn within(&self, cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
        if total_area(cells) > capacity.area() || !cells.iter().all(|cell| cell.fits(capacity)) {
            return None;
        }
        match self.options.algorithm {
            Algorithm::Skyline => self
                .search_compressible(cells, capacity, Goal::AnyFit)
                .or_else(|| self.search(cells, capacity, Goal::AnyFit)),
            Algorithm::Guillotine => guillotine::within(cells, capacity),
            Algorithm::Grid => grid::within(cells, capacity),
        }
    }

    /// The layout with the smallest page, or none if one page is not enough.
    pub fn tightest(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let rules = self.options.rules;
        if total_area(cells) > self.capacity.area() {
            return None;
        }
        if rules.pot {
            return self.smallest_power_of_two(cells);
        }
        match self.options.algorithm {
            Algorithm::Skyline if !rules.square => self.smallest_rectangle(cells),
            Algorithm::Grid if !rules.square => grid::smallest(cells, self.capacity),
            _ => self.smallest_square(cells),
        }
    }

    /// The layout of [`Self::tightest`] as a page in pixels.
    pub fn tightest_page(&self, cells: &[Cell]) -> Option<PageLayout> {
        Some(self.to_page(&self.tightest(cells)?))
    }

    /// The layout on a page of any shape: one that compresses well, unless it takes too much more area than the tightest.
    fn smallest_rectangle(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let Some(compressible) = self.search_compressible(cells, self.capacity, Goal::LeastArea) else {
            return self.least_area(cells);
        };
        let is_affordable = |least: u64| self.area_of(&compressible) * 1000 <= least * (1000 + MOST_EXTRA_PER_MILLE);
        // No layout is smaller than its cells, which often saves the second search.
        if is_affordable(total_area(cells)) {
            return Some(compressible);
        }
        self.least_area(cells).filter(|tight| !is_affordable(self.area_of(tight))).or(Some(compressible))
    }

    /// The layout of least area on a page of any shape: the skyline's, unless that of the shelves is smaller.
    fn least_area(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let placements = self.search(cells, self.capacity, Goal::LeastArea)?;
        if self.options.effort == Effort::Fast {
            return Some(placements);
        }
        shelves::smaller_than(self.area_of(&placements), cells, self.capacity).or(Some(placements))
    }

    /// Runs the skyline's search on the cells joined into strips, and on the loose cells if the strips do not fit.
    fn search(&self, cells: &[Cell], capacity: Size, goal: Goal) -> Option<Vec<Placement>> {
        self.search_strips(cells, capacity, goal, Joining::EquallyTall)
            .or_else(|| search::run(cells, capacity, goal, self.steps(cells, goal) / steps_of_a_pass(cells)))
    }

    /// Runs the search on strips that give up some area, if that makes the page's file smaller.
    fn search_compressible(&self, cells: &[Cell], capacity: Size, goal: Goal) -> Option<Vec<Placement>> {
        self.options.neighbours_are_alike.then(|| self.search_strips(cells, capacity, goal, Joining::AboutAsTall))?
    }

    fn search_strips(&self, cells: &[Cell], capacity: Size, goal: Goal, joining: Joining) -> Option<Vec<Placement>> {
        let strips = Strips::new(cells, capacity, self.pixels_of(cells), joining)?;
        let passes = self.steps(cells, goal) / steps_of_a_pass(&strips.cells);
        Some(strips.take_apart(search::run(&strips.cells, capacity, goal, passes)?))
    }

    fn pixels_of(&self, cells: &[Cell]) -> u64 {
        total_area(cells) * u64::from(self.options.rules.align).pow(2)
    }

    /// The part of the budget that one search may spend.
    fn steps(&self, cells: &[Cell], goal: Goal) -> u64 {
        let budget = self.budget(cells, self.pixels_of(cells));
        match goal {
            Goal::LeastArea => budget,
            // The caller makes several such attempts.
            Goal::AnyFit => budget / 4,
        }
    }

    /// The area of the rectangle that some placed cells reach.
    fn area_of(&self, placements: &[Placement]) -> u64 {
        let corners = placements.iter().map(|&Placement { tile, x, y, rotated }| {
            let size = self.cells[tile].size.rotated_if(rotated);
            Size::new(x + size.w, y + size.h)
        });
        Size::covering(corners).area()
    }

    /// How many steps the search may spend. The number follows the size of the job, as the cost of the other stages
    /// does, and never the clock.
    fn budget(&self, cells: &[Cell], pixels: u64) -> u64 {
        let count = cells.len() as u64;
        let pass = steps_of_a_pass(cells);
        match self.options.effort {
            Effort::Fast => 0,
            Effort::Default => {
                let by_area = (pixels / 200).max(8_000);
                // Many cells leave little to chance, so they need fewer passes than a thousand icons do.
                let least = (40 * pass).min(32_000 + 10 * pass);
                let most = 100 * count * pass;
                by_area.max(least).min(most)
            }
            Effort::Best => {
                let by_area = (pixels * 32).clamp(1_000_000, 20_000_000);
                let least = 200 * pass;
                let most = 5_000 * count * pass;
                by_area.max(least).min(most)
            }
        }
    }

    /// The layout on the smallest power-of-two page that the cells are found to fit.
    fn smallest_power_of_two(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let rules = self.options.rules;
        power_of_two_pages(rules).into_iter().find_map(|page| self.within(cells, rules.capacity(page)))
    }

    /// The layout in the smallest square that the cells are found to fit. The side grows in doubling steps from the one
    /// that the area demands, and is then bisected.
    fn smallest_square(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let longest = self.capacity.w.max(self.capacity.h);
        let mut too_small = (total_area(cells) - 1).isqrt() as u32;
        let mut step = too_small / 32 + 1;
        let (mut enough, mut best) = loop {
            let side = (too_small + step).min(longest);
            if let Some(placements) = self.within_square(cells, side) {
                break (side, placements);
            }
            if side == longest {
                return None;
            }
            too_small = side;
            step *= 2;
        };
        // An attempt of rectangle-pack can take seconds, which the last few pixels are not worth.
        let precision = if self.options.algorithm == Algorithm::Guillotine { enough / 128 + 1 } else { 1 };
        while enough.saturating_sub(too_small) > precision {
            let side = too_small.midpoint(enough);
            match self.within_square(cells, side) {
                Some(placements) => {
                    enough = side;
                    best = placements;
                }
                None => too_small = side,
            }
        }
        Some(best)
    }

    /// Any layout in the part of a square of this side that lies within the capacity.
    fn within_square(&self, cells: &[Cell], side: u32) -> Option<Vec<Placement>> {
        self.within(cells, Size::new(side.min(self.capacity.w), side.min(self.capacity.h)))
    }
}

/// What one pass of the skyline costs of the budget: a step for each cell, and a few to start.
fn steps_of_a_pass(cells: &[Cell]) -> u64 {
    cells.len() as u64 + 4
}

/// Every page that the rules allow: the smallest first, and among equals the squarest.
fn power_of_two_pages(rules: PageRules) -> Vec<Size> {
    let least_power = rules.align.ilog2();
    let largest = rules.largest();
    let mut pages = Vec::new();
    for w_power in least_power..=largest.w.ilog2() {
        for h_power in least_power..=largest.h.ilog2() {
            if !rules.square || w_power == h_power {
                pages.push(Size::new(1 << w_power, 1 << h_power));
            }
        }
    }
    pages.order_by_key(|page| (page.area(), page.w.max(page.h), page.h));
    pages
}
