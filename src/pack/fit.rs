//! Fits cells on one page with the chosen algorithm, in the smallest page that the frame allows.

use super::strips::Strips;
use super::{Cell, Item, PageLayout, Placement, Request, grid, guillotine, search, total_area};
use crate::model::{Algorithm, Effort, Size};

type Search = fn(&[Cell], Size, u64) -> Option<Vec<Placement>>;

pub(super) struct Fitter {
    pub request: Request,
    /// One for each item.
    pub cells: Vec<Cell>,
    /// The units on the largest page.
    pub capacity: Size,
    /// For each item, whether it is turned before the algorithm sees it, and the pixels that it then takes.
    footprints: Vec<(bool, Size)>,
}

impl Fitter {
    /// Every item fits the frame one way or the other. Without `turning`, only those turn that must.
    pub fn new(items: &[Item], request: Request, turning: bool) -> Self {
        let room = request.frame.room();
        let searches_turns = turning && request.algorithm == Algorithm::Skyline;
        let orient = |item: &Item| {
            let lay_flat = turning && !searches_turns && item.size.h > item.size.w;
            let rotated =
                item.may_rotate && item.size.rotated_if(true).fits(room) && (lay_flat || !item.size.fits(room));
            (rotated, item.size.rotated_if(rotated))
        };
        let mut footprints: Vec<(bool, Size)> = items.iter().map(orient).collect();
        if request.algorithm == Algorithm::Grid {
            let cell = Size::covering(footprints.iter().map(|&(_, size)| size));
            footprints.iter_mut().for_each(|(_, size)| *size = cell);
        }
        Self::with_footprints(request, footprints, |item| searches_turns && items[item].may_rotate)
    }

    fn with_footprints(request: Request, footprints: Vec<(bool, Size)>, may_rotate: impl Fn(usize) -> bool) -> Self {
        let capacity = request.frame.capacity(request.frame.largest());
        let cell = |(item, &(_, footprint)): (usize, &(bool, Size))| {
            let size = request.frame.cell(footprint);
            let may_rotate = may_rotate(item) && size.fits(capacity) && size.rotated_if(true).fits(capacity);
            // Alignment can round a sprite that fits past the capacity. It then has that side to itself.
            Cell { item, size: Size::new(size.w.min(capacity.w), size.h.min(capacity.h)), may_rotate }
        };
        Self { cells: footprints.iter().enumerate().map(cell).collect(), request, capacity, footprints }
    }

    /// The same fitter for smaller pages, if each of the placed items fits them.
    pub fn limited_to(&self, max: Size, placed: &[Placement]) -> Option<Self> {
        let mut request = self.request;
        request.frame.max = max;
        let fits = placed.iter().all(|placement| self.footprints[placement.item].1.fits(request.frame.room()));
        fits.then(|| Self::with_footprints(request, self.footprints.clone(), |item| self.cells[item].may_rotate))
    }

    pub fn cells_of(&self, placements: &[Placement]) -> Vec<Cell> {
        self.cells_for(placements.iter().map(|placement| placement.item))
    }

    /// The cells of these items, once each and in order.
    pub fn cells_for(&self, items: impl IntoIterator<Item = usize>) -> Vec<Cell> {
        let mut items = Vec::from_iter(items);
        items.sort_unstable();
        items.dedup();
        items.into_iter().map(|item| self.cells[item]).collect()
    }

    /// Converts placements from units to pixels.
    pub fn to_page(&self, placements: &[Placement]) -> PageLayout {
        let frame = self.request.frame;
        let mut extent = Size::default();
        let in_pixels = |placed: &Placement| {
            let (turned_before, footprint) = self.footprints[placed.item];
            let (x, y, size) =
                (frame.position(placed.x), frame.position(placed.y), footprint.rotated_if(placed.rotated));
            extent = Size::covering([extent, Size::new(x + size.w, y + size.h)]);
            Placement { item: placed.item, x, y, rotated: placed.rotated != turned_before }
        };
        let placements = placements.iter().map(in_pixels).collect();
        PageLayout { size: frame.page_around(extent), placements }
    }

    /// Any layout within `capacity`, found with a small part of the budget.
    pub fn within(&self, cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
        let fits =
            |cell: &Cell| cell.size.fits(capacity) || (cell.may_rotate && cell.size.rotated_if(true).fits(capacity));
        if total_area(cells) > capacity.area() || !cells.iter().all(fits) {
            return None;
        }
        match self.request.algorithm {
            Algorithm::Skyline => self.search(cells, capacity, 4, search::within),
            Algorithm::Guillotine => guillotine::within(cells, capacity),
            Algorithm::Grid => grid::within(cells, capacity),
        }
    }

    /// The layout with the smallest page, or none if one page is not enough.
    pub fn tightest(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let frame = self.request.frame;
        if total_area(cells) > self.capacity.area() {
            return None;
        }
        match self.request.algorithm {
            _ if frame.pot => self.smallest_power_of_two(cells),
            Algorithm::Skyline if !frame.square => self.search(cells, self.capacity, 1, search::smallest),
            Algorithm::Grid if !frame.square => grid::smallest(cells, self.capacity),
            _ => self.smallest_square(cells),
        }
    }

    /// Searches with a `share`th of the budget: for strips, and for the loose cells if the strips do not fit.
    fn search(&self, cells: &[Cell], capacity: Size, share: u64, search: Search) -> Option<Vec<Placement>> {
        let pixels = total_area(cells) * u64::from(self.request.frame.align).pow(2);
        let steps = self.steps(cells.len() as u64, pixels) / share;
        // A pass takes a step for each cell, and a few to start.
        let search = |cells: &[Cell]| search(cells, capacity, steps / (cells.len() as u64 + 4));
        let joined =
            Strips::new(cells, capacity, pixels).and_then(|strips| Some(strips.take_apart(search(&strips.cells)?)));
        joined.or_else(|| search(cells))
    }

    /// The budget follows the size of the job, as the cost of the other stages does, and never the clock.
    fn steps(&self, cells: u64, pixels: u64) -> u64 {
        let pass = cells + 4;
        match self.request.effort {
            Effort::Fast => 0,
            // Many cells leave little to chance, so they need fewer passes than a thousand icons do.
            Effort::Default => {
                (pixels / 200).max(8_000).max((40 * pass).min(32_000 + 10 * pass)).min(100 * cells * pass)
            }
            Effort::Best => (pixels * 32).clamp(1_000_000, 20_000_000).max(200 * pass).min(5_000 * cells * pass),
        }
    }

    fn smallest_power_of_two(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let frame = self.request.frame;
        let sides = |largest: u32| (frame.align.ilog2()..=largest.ilog2()).map(|power| 1 << power);
        let largest = frame.largest();
        let mut pages: Vec<Size> =
            sides(largest.w).flat_map(|w| sides(largest.h).map(move |h| Size::new(w, h))).collect();
        pages.retain(|page| !frame.square || page.w == page.h);
        pages.sort_by_key(|page| (page.area(), page.w.max(page.h), page.h));
        pages.into_iter().find_map(|page| self.within(cells, frame.capacity(page)))
    }

    /// Gallops up from the side that the area demands, then bisects.
    fn smallest_square(&self, cells: &[Cell]) -> Option<Vec<Placement>> {
        let attempt = |side: u32| self.within(cells, Size::new(side.min(self.capacity.w), side.min(self.capacity.h)));
        let longest = self.capacity.w.max(self.capacity.h);
        let mut too_small = (total_area(cells) - 1).isqrt() as u32;
        let mut step = too_small / 32 + 1;
        let (mut enough, mut best) = loop {
            let side = (too_small + step).min(longest);
            match attempt(side) {
                Some(placements) => break (side, placements),
                None if side == longest => return None,
                None => (too_small, step) = (side, step * 2),
            }
        };
        // An attempt of rectangle-pack can take seconds, which the last few pixels are not worth.
        let precision = if self.request.algorithm == Algorithm::Guillotine { enough / 128 + 1 } else { 1 };
        while enough.saturating_sub(too_small) > precision {
            let side = too_small.midpoint(enough);
            match attempt(side) {
                Some(placements) => (enough, best) = (side, placements),
                None => too_small = side,
            }
        }
        Some(best)
    }
}
