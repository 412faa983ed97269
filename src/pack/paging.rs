//! Spreads cells over several pages, keeping each group on one page whenever it fits on one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use rayon::prelude::*;

use super::Placement;
use super::cell::{Cell, total_area};
use super::fit::Fitter;
use super::fit_index::{FitIndex, Order};
use super::size_classes::SizeClasses;
use super::skyline::{Board, SLIVER_PERCENTILE, Tuning};
use crate::model::{Algorithm, Rect, Size, TileId};
use crate::support::sets::DisjointSets;

/// How many bundles a page passes over before it stops looking, which keeps the cost linear.
const MOST_SKIPS: usize = 256;
const MOST_FAILED_TOP_UPS: usize = 16;

/// Cells that go on a page together.
struct Bundle {
    cells: Vec<Cell>,
    area: u64,
    /// The area of its largest cell.
    largest: u64,
    /// A layout of the bundle on a page of its own.
    alone: Vec<Placement>,
}

impl Bundle {
    fn new(cells: Vec<Cell>, alone: Vec<Placement>) -> Self {
        let largest = cells.iter().map(|cell| cell.size.area()).max().unwrap_or(0);
        Self { area: total_area(&cells), largest, cells, alone }
    }

    fn single(cell: Cell) -> Self {
        Self::new(vec![cell], vec![Placement { tile: cell.tile, x: 0, y: 0, rotated: false }])
    }

    fn if_it_fits(fitter: &Fitter, tiles: impl IntoIterator<Item = TileId>) -> Option<Self> {
        let cells = fitter.cells_for(tiles);
        let alone = fitter.within(&cells, fitter.capacity).or_else(|| fitter.tightest(&cells))?;
        Some(Self::new(cells, alone))
    }
}

fn tiles_of<'a>(bundles: impl IntoIterator<Item = &'a Bundle>) -> impl Iterator<Item = TileId> {
    bundles.into_iter().flat_map(|bundle| bundle.cells.iter().map(|cell| cell.tile))
}

/// The placements of each page, in units.
pub(super) fn distribute(fitter: &Fitter, cells: &[Cell], groups: &[Vec<TileId>]) -> Vec<Vec<Placement>> {
    let algorithm = fitter.request.algorithm;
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
    bundles.sort_by_key(|bundle| (Reverse(bundle.largest), bundle.cells[0].tile));
    match algorithm {
        Algorithm::Skyline => by_skyline(fitter, bundles.into(), &fillers),
        Algorithm::Guillotine | Algorithm::Grid => in_order(fitter, &bundles),
    }
}

fn bundle_groups(fitter: &Fitter, groups: &[Vec<TileId>]) -> Vec<Bundle> {
    let linked = link_groups(groups, fitter.cells.len());
    linked.into_par_iter().flat_map_iter(|groups| bundle_linked(fitter, &groups)).collect()
}

/// Gathers the groups that share a tile, directly or through others. A group of one tile needs no care and is dropped.
fn link_groups(groups: &[Vec<TileId>], tile_count: usize) -> Vec<Vec<&[TileId]>> {
    let mut sets = DisjointSets::with_members(tile_count);
    for group in groups {
        for pair in group.windows(2) {
            sets.join(pair[0].0, pair[1].0);
        }
    }
    let mut by_root: BTreeMap<usize, Vec<&[TileId]>> = BTreeMap::new();
    for group in groups {
        if group.iter().any(|&tile| tile != group[0]) {
            by_root.entry(sets.lowest(group[0].0)).or_default().push(group);
        }
    }
    by_root.into_values().collect()
}

/// Linked groups form one bundle. If that is too large each stands alone, and the tiles they share are repeated.
fn bundle_linked(fitter: &Fitter, groups: &[&[TileId]]) -> Vec<Bundle> {
    if let Some(together) = Bundle::if_it_fits(fitter, groups.concat()) {
        return vec![together];
    }
    if groups.len() == 1 {
        return Vec::new();
    }
    let (mut bundles, mut holders) = (Vec::<Bundle>::new(), HashMap::<TileId, Vec<usize>>::new());
    for group in groups {
        // The pieces of a frame need no bundle if its animation has one.
        let holds_all = |&at: &usize| {
            group.iter().all(|tile| bundles[at].cells.binary_search_by_key(tile, |cell| cell.tile).is_ok())
        };
        let rarest = group
            .iter()
            .map(|tile| holders.get(tile).map_or(&[][..], Vec::as_slice))
            .min_by_key(|of_tile| of_tile.len());
        if !rarest.unwrap_or_default().iter().any(holds_all)
            && let Some(bundle) = Bundle::if_it_fits(fitter, group.iter().copied())
        {
            bundle.cells.iter().for_each(|cell| holders.entry(cell.tile).or_default().push(bundles.len()));
            bundles.push(bundle);
        }
    }
    bundles
}

/// How many bundles, from the first on, have at most `area` together.
fn count_within<'a>(bundles: impl IntoIterator<Item = &'a Bundle>, area: u64) -> usize {
    let (mut count, mut sum) = (0, 0);
    for bundle in bundles {
        sum += bundle.area;
        if sum > area {
            break;
        }
        count += 1;
    }
    count
}

/// Gives each page the longest run of bundles that fits.
fn in_order(fitter: &Fitter, mut bundles: &[Bundle]) -> Vec<Vec<Placement>> {
    let mut pages = Vec::new();
    while let Some(first) = bundles.first() {
        let mut too_many = count_within(bundles, fitter.capacity.area()) + 1;
        let (mut count, mut best) = (1, first.alone.clone());
        while count + 1 < too_many {
            let middle = count.midpoint(too_many);
            match fitter.within(&fitter.cells_for(tiles_of(&bundles[..middle])), fitter.capacity) {
                Some(placements) => (count, best) = (middle, placements),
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
    /// Places all of the cells or none, and returns whether it placed them.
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

/// Takes bundles up to an area, and lowers that area until one pass places them all.
fn start_page(fitter: &Fitter, bundles: &mut VecDeque<Bundle>) -> OpenPage {
    let Some(first) = bundles.pop_front() else {
        return OpenPage { placements: Vec::new(), holes: vec![Rect::new(0, 0, fitter.capacity)] };
    };
    let mut budget = fitter.capacity.area();
    // A failure also takes this fraction off the area, and each further one takes twice as much.
    let mut margin_divisor = 512;
    loop {
        let chosen = choose_bundles(bundles, first.area, budget);
        let on_page = chosen.positions.iter().map(|&at| &bundles[at]).chain([&first]);
        let classes = SizeClasses::new(&fitter.cells_for(tiles_of(on_page)));
        let mut index = FitIndex::new(&classes, Order::Height);
        let mut board = Board::default();
        let unplaced = board.pack(&classes, &mut index, fitter.capacity, Tuning::usual(&classes));
        if unplaced == 0 {
            for (removed, at) in chosen.positions.into_iter().enumerate() {
                bundles.remove(at - removed);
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

struct Chosen {
    /// Ascending.
    positions: Vec<usize>,
    /// With what the page held before.
    page_area: u64,
}

/// Adds to a page that holds `page_area` each bundle that keeps it within `budget`.
fn choose_bundles(bundles: &VecDeque<Bundle>, mut page_area: u64, budget: u64) -> Chosen {
    let mut positions = Vec::new();
    for (at, bundle) in bundles.iter().enumerate() {
        if page_area + bundle.area <= budget {
            page_area += bundle.area;
            positions.push(at);
        } else if at - positions.len() > MOST_SKIPS {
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
    let (mut at, mut skips, mut failures) = (0, 0, 0);
    while skips < MOST_SKIPS && failures < MOST_FAILED_TOP_UPS {
        // After failures, only bundles of smaller cells are worth trying.
        let largest_worth_trying = free.largest_hole >> (failures / 2);
        at = at.max(bundles.partition_point(|bundle| bundle.largest > largest_worth_trying));
        let Some(bundle) = bundles.get(at) else { return };
        if bundle.area > free.total {
            at += 1;
            skips += 1;
            continue;
        }
        let missing: Vec<Cell> = bundle.cells.iter().copied().filter(|cell| !on_page.contains(&cell.tile)).collect();
        if page.try_in_holes(&missing) {
            on_page.extend(missing.iter().map(|cell| cell.tile));
            free = FreeArea::of(&page.holes);
            bundles.remove(at);
        } else {
            at += 1;
            failures += 1;
        }
    }
}
