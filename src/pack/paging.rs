//! Spreads cells over several pages, keeping each group on one page whenever it fits on one.
//!
//! Cells that must stay together form a bundle, and the bundles with the largest cells go first. With the skyline, a
//! page takes as many bundles as one pass can place, then further bundles in its holes, and last the *fillers*, which
//! are the small cells of no bundle. The other algorithms give each page the longest run of bundles that fits.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};

use super::Placement;
use super::bundles::{Bundle, bundle_groups, tiles_of};
use super::cell::Cell;
use super::fit::Fitter;
use super::fit_index::{FitIndex, Order};
use super::size_classes::SizeClasses;
use super::skyline::{Board, SLIVER_PERCENTILE, Tuning};
use crate::model::{Algorithm, Rect, Size, TileId};
use crate::support::sorting::Sorting;

/// How many bundles a page passes over before it stops looking, which keeps the cost linear.
const MOST_SKIPS: usize = 256;
/// How many bundles may fail to fit a page's holes before no more are tried.
const MOST_FAILED_TOP_UPS: usize = 16;

/// Spreads the cells over as many pages as they need, and returns the placements of each page in units.
pub(super) fn distribute(fitter: &Fitter, cells: &[Cell], groups: &[Vec<TileId>]) -> Vec<Vec<Placement>> {
    let algorithm = fitter.options.algorithm;
    let mut bundles = bundle_groups(fitter, groups);
    let bundled: HashSet<TileId> = tiles_of(&bundles).collect();
    let mut fillers = Vec::new();
    for &cell in cells {
        if bundled.contains(&cell.tile) {
            continue;
        }
        // Small cells fill any page's holes, but a large one needs its place planned.
        if algorithm == Algorithm::Skyline && cell.size.area() * 16 <= fitter.capacity.area() {
            fillers.push(cell);
        } else {
            bundles.push(Bundle::single(cell));
        }
    }
    // A grid's cells are all equal, so its bundles stay in name order.
    bundles.order_by_key(|bundle| (Reverse(bundle.largest), bundle.cells[0].tile));
    match algorithm {
        Algorithm::Skyline => by_skyline(fitter, bundles.into(), &fillers),
        Algorithm::Guillotine | Algorithm::Grid => in_order(fitter, &bundles),
    }
}

/// How many bundles, from the first on, have at most `area` together.
fn count_within<'a>(bundles: impl IntoIterator<Item = &'a Bundle>, area: u64) -> usize {
    let mut count = 0;
    let mut sum = 0;
    for bundle in bundles {
        sum += bundle.area;
        if sum > area {
            break;
        }
        count += 1;
    }
    count
}

/// Gives each page the longest run of bundles that fits, which it finds by bisection.
fn in_order(fitter: &Fitter, mut bundles: &[Bundle]) -> Vec<Vec<Placement>> {
    let mut pages = Vec::new();
    while let Some(first) = bundles.first() {
        let mut too_many = count_within(bundles, fitter.capacity.area()) + 1;
        let mut count = 1;
        let mut best = first.alone.clone();
        while count + 1 < too_many {
            let middle = count.midpoint(too_many);
            match fitter.within(&fitter.cells_for(tiles_of(&bundles[..middle])), fitter.capacity) {
                Some(placements) => {
                    count = middle;
                    best = placements;
                }
                None => too_many = middle,
            }
        }
        pages.push(best);
        bundles = &bundles[count..];
    }
    pages
}

/// A page that can take more cells.
struct OpenPage {
    placements: Vec<Placement>,
    holes: Vec<Rect>,
}

impl OpenPage {
    /// Places all of the cells in the page's holes or none, and returns whether it placed them.
    fn try_in_holes(&mut self, cells: &[Cell]) -> bool {
        let classes = SizeClasses::new(cells);
        let mut index = FitIndex::offering_all(&classes, Order::Height);
        let mut board = Board::with_holes(self.holes.clone());
        board.fill_holes(&mut index, Size::default());
        if index.area > 0 {
            return false;
        }
        self.placements.extend(classes.placements(board.moves));
        self.holes = board.holes;
        true
    }
}

/// Gives each page as many bundles as fit, and then fillers. One index of the fillers serves all pages.
fn by_skyline(fitter: &Fitter, mut bundles: VecDeque<Bundle>, fillers: &[Cell]) -> Vec<Vec<Placement>> {
    let classes = SizeClasses::new(fillers);
    let mut index = FitIndex::offering_all(&classes, Order::Height);
    let usable = if fillers.is_empty() { Size::default() } else { classes.percentile(SLIVER_PERCENTILE) };
    let mut used = vec![0; classes.list.len()];
    let mut pages = Vec::new();
    while index.area > 0 || !bundles.is_empty() {
        // If the area allows it, try all that is left on one last page.
        if let Some(beside_fillers) = fitter.capacity.area().checked_sub(index.area)
            && count_within(&bundles, beside_fillers) == bundles.len()
        {
            let rest = fitter.cells_for(tiles_of(&bundles).chain(classes.unused(&used)));
            if let Some(last) = fitter.within(&rest, fitter.capacity) {
                pages.push(last);
                break;
            }
        }
        let mut page = start_page(fitter, &mut bundles);
        top_up(&mut page, &mut bundles);
        let mut board = Board::with_holes(page.holes);
        board.fill_holes(&mut index, usable);
        page.placements.extend(classes.assign(board.moves, &mut used));
        pages.push(page.placements);
    }
    pages
}

/// Starts a page with the first bundle and as many others as fit, and removes those from the list. It takes bundles up
/// to an area, and lowers that area until one pass places them all.
fn start_page(fitter: &Fitter, bundles: &mut VecDeque<Bundle>) -> OpenPage {
    let Some(first) = bundles.pop_front() else {
        return OpenPage { placements: Vec::new(), holes: vec![Rect::new(0, 0, fitter.capacity)] };
    };
    let mut budget = fitter.capacity.area();
    // A failure also takes this fraction off the area, and each further one takes twice as much.
    let mut margin_divisor = 512;
    loop {
        let chosen = choose_bundles(bundles, first.area, budget);
        let on_page = chosen.positions.iter().map(|&position| &bundles[position]).chain([&first]);
        let classes = SizeClasses::new(&fitter.cells_for(tiles_of(on_page)));
        let mut index = FitIndex::new(&classes, Order::Height);
        let mut board = Board::default();
        let unplaced = board.pack(&classes, &mut index, fitter.capacity, Tuning::usual(&classes));
        if unplaced == 0 {
            for (removed, position) in chosen.positions.into_iter().enumerate() {
                bundles.remove(position - removed);
            }
            board.close();
            return OpenPage { placements: classes.placements(board.moves), holes: board.holes };
        }
        if chosen.positions.is_empty() {
            return OpenPage { placements: first.alone, holes: Vec::new() };
        }
        budget = (chosen.page_area - unplaced).saturating_sub(chosen.page_area / margin_divisor);
        margin_divisor = (margin_divisor / 2).max(2);
    }
}

/// The bundles that are picked for a page.
struct Chosen {
    /// Their positions in the list of bundles, ascending.
    positions: Vec<usize>,
    /// Their area, with that of what the page held before.
    page_area: u64,
}

/// Adds to a page that holds `page_area` each bundle that keeps it within `budget`.
fn choose_bundles(bundles: &VecDeque<Bundle>, mut page_area: u64, budget: u64) -> Chosen {
    let mut positions = Vec::new();
    for (position, bundle) in bundles.iter().enumerate() {
        if page_area + bundle.area <= budget {
            page_area += bundle.area;
            positions.push(position);
        } else if position - positions.len() > MOST_SKIPS {
            break;
        }
    }
    Chosen { positions, page_area }
}

/// The area of a page's holes.
#[derive(Default)]
struct FreeArea {
    total: u64,
    largest_hole: u64,
}

impl FreeArea {
    fn of(holes: &[Rect]) -> Self {
        let mut free = Self::default();
        for hole in holes {
            let area = hole.size().area();
            free.total += area;
            free.largest_hole = free.largest_hole.max(area);
        }
        free
    }
}

/// Moves whole bundles into the holes of a page.
fn top_up(page: &mut OpenPage, bundles: &mut VecDeque<Bundle>) {
    let mut on_page: HashSet<TileId> = page.placements.iter().map(|placement| placement.tile).collect();
    let mut free = FreeArea::of(&page.holes);
    let mut position = 0;
    let mut skips = 0;
    let mut failures = 0;
    while skips < MOST_SKIPS && failures < MOST_FAILED_TOP_UPS {
        // After failures, only bundles of smaller cells are worth trying.
        let largest_worth_trying = free.largest_hole >> (failures / 2);
        position = position.max(bundles.partition_point(|bundle| bundle.largest > largest_worth_trying));
        let Some(bundle) = bundles.get(position) else { return };
        if bundle.area > free.total {
            position += 1;
            skips += 1;
            continue;
        }
        let missing: Vec<Cell> = bundle.cells.iter().copied().filter(|cell| !on_page.contains(&cell.tile)).collect();
        if page.try_in_holes(&missing) {
            on_page.extend(missing.iter().map(|cell| cell.tile));
            free = FreeArea::of(&page.holes);
            bundles.remove(position);
        } else {
            position += 1;
            failures += 1;
        }
    }
}
