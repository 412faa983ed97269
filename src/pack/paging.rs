//! Spreads cells over several pages, keeping each group on one page whenever it fits on one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet, VecDeque};

use rayon::prelude::*;

use super::fit::Fitter;
use super::skyline::{Board, Tuning};
use super::stock::{Kinds, Order, Stock};
use super::{Cell, Placement, total_area};
use crate::model::{Algorithm, Rect, Size};

/// How many bundles a page passes over before it stops looking, which keeps the cost linear.
const MOST_SKIPS: usize = 256;
const MOST_FAILED_TOP_UPS: usize = 16;

/// Cells that go on a page together.
struct Bundle {
    cells: Vec<Cell>,
    area: u64,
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
        Self::new(vec![cell], vec![Placement { item: cell.item, x: 0, y: 0, rotated: false }])
    }

    fn if_it_fits(fitter: &Fitter, items: impl IntoIterator<Item = usize>) -> Option<Self> {
        let cells = fitter.cells_for(items);
        let alone = fitter.within(&cells, fitter.capacity).or_else(|| fitter.tightest(&cells))?;
        Some(Self::new(cells, alone))
    }
}

fn items_of<'a>(bundles: impl IntoIterator<Item = &'a Bundle>) -> impl Iterator<Item = usize> {
    bundles.into_iter().flat_map(|bundle| bundle.cells.iter().map(|cell| cell.item))
}

pub(super) fn distribute(fitter: &Fitter, cells: &[Cell], groups: &[Vec<usize>]) -> Vec<Vec<Placement>> {
    let mut bundles = bundle_groups(fitter, groups);
    let bundled: HashSet<usize> = items_of(&bundles).collect();
    let algorithm = fitter.request.algorithm;
    // Small cells fill any page's holes, but a large one needs its place planned.
    let is_filler = |cell: &Cell| algorithm == Algorithm::Skyline && cell.size.area() * 16 <= fitter.capacity.area();
    let (fillers, large): (Vec<Cell>, Vec<Cell>) =
        cells.iter().filter(|cell| !bundled.contains(&cell.item)).partition(|cell| is_filler(cell));
    bundles.extend(large.into_iter().map(Bundle::single));
    // A grid's cells are all equal, so its bundles stay in name order.
    bundles.sort_by_key(|bundle| (Reverse(bundle.largest), bundle.cells[0].item));
    match algorithm {
        Algorithm::Skyline => by_skyline(fitter, bundles.into(), &fillers),
        Algorithm::Guillotine | Algorithm::Grid => in_order(fitter, &bundles),
    }
}

/// Groups that share an item form one bundle. If that is too large each stands alone, and the item is repeated.
fn bundle_groups(fitter: &Fitter, groups: &[Vec<usize>]) -> Vec<Bundle> {
    fn root(parents: &mut [usize], mut item: usize) -> usize {
        while parents[item] != item {
            parents[item] = parents[parents[item]];
            item = parents[item];
        }
        item
    }
    let groups = groups.iter().filter(|group| group.iter().any(|&item| item != group[0]));
    let mut parents: Vec<usize> = (0..fitter.cells.len()).collect();
    for pair in groups.clone().flat_map(|group| group.windows(2)) {
        let (a, b) = (root(&mut parents, pair[0]), root(&mut parents, pair[1]));
        parents[a.max(b)] = a.min(b);
    }
    let mut linked: BTreeMap<usize, Vec<&Vec<usize>>> = BTreeMap::new();
    groups.for_each(|group| linked.entry(root(&mut parents, group[0])).or_default().push(group));
    let bundle = |groups: Vec<&Vec<usize>>| match Bundle::if_it_fits(fitter, groups.iter().copied().flatten().copied())
    {
        Some(together) => vec![together],
        None if groups.len() == 1 => Vec::new(),
        None => groups.iter().filter_map(|group| Bundle::if_it_fits(fitter, group.iter().copied())).collect(),
    };
    Vec::from_iter(linked.into_values()).into_par_iter().flat_map_iter(bundle).collect()
}

/// Gives each page the longest run of bundles that fits.
fn in_order(fitter: &Fitter, mut bundles: &[Bundle]) -> Vec<Vec<Placement>> {
    let mut pages = Vec::new();
    while let Some(first) = bundles.first() {
        let mut area = 0;
        let within_area = |bundle: &&Bundle| {
            area += bundle.area;
            area <= fitter.capacity.area()
        };
        let mut too_many = bundles.iter().take_while(within_area).count() + 1;
        let (mut count, mut best) = (1, first.alone.clone());
        while count + 1 < too_many {
            let middle = count.midpoint(too_many);
            match fitter.within(&fitter.cells_for(items_of(&bundles[..middle])), fitter.capacity) {
                Some(placements) => (count, best) = (middle, placements),
                None => too_many = middle,
            }
        }
        pages.push(best);
        bundles = &bundles[count..];
    }
    pages
}

/// Gives each page as many bundles as fit, and then fillers. One index of the fillers serves all pages.
fn by_skyline(fitter: &Fitter, mut bundles: VecDeque<Bundle>, fillers: &[Cell]) -> Vec<Vec<Placement>> {
    let kinds = Kinds::new(fillers);
    let mut stock = Stock::new(&kinds, Order::Height);
    stock.offer(&kinds, 0..kinds.list.len());
    let usable = if fillers.is_empty() { Size::default() } else { kinds.percentile(8) };
    let mut used = vec![0; kinds.list.len()];
    let mut pages: Vec<Vec<Placement>> = Vec::new();
    while stock.area > 0 || !bundles.is_empty() {
        let add_area =
            |area: u64, bundle: &Bundle| Some(area + bundle.area).filter(|&area| area <= fitter.capacity.area());
        if stock.area <= fitter.capacity.area() && bundles.iter().try_fold(stock.area, add_area).is_some() {
            let rest = fitter.cells_for(items_of(&bundles).chain(kinds.unused(&used)));
            if let Some(last) = fitter.within(&rest, fitter.capacity) {
                pages.push(last);
                break;
            }
        }
        let (mut placements, mut holes) = start_page(fitter, &mut bundles);
        top_up(&mut bundles, &mut placements, &mut holes);
        let mut board = Board::with_holes(holes);
        board.fill_holes(&mut stock, usable);
        placements.extend(kinds.assign(board.moves, &mut used));
        pages.push(placements);
    }
    pages
}

/// Takes bundles up to an area, and lowers that area until one pass places them all. Returns the holes too.
fn start_page(fitter: &Fitter, bundles: &mut VecDeque<Bundle>) -> (Vec<Placement>, Vec<Rect>) {
    let Some(first) = bundles.pop_front() else { return (Vec::new(), vec![Rect::new(0, 0, fitter.capacity)]) };
    let mut budget = fitter.capacity.area();
    let mut caution = 512;
    loop {
        let (mut chosen, mut area) = (Vec::new(), first.area);
        for (at, bundle) in bundles.iter().enumerate() {
            if area + bundle.area <= budget {
                area += bundle.area;
                chosen.push(at);
            } else if at - chosen.len() > MOST_SKIPS {
                break;
            }
        }
        let kinds = Kinds::new(&fitter.cells_for(items_of(chosen.iter().map(|&at| &bundles[at]).chain([&first]))));
        let mut board = Board::default();
        let unplaced =
            board.pack(&kinds, &mut Stock::new(&kinds, Order::Height), fitter.capacity, Tuning::usual(&kinds));
        if unplaced == 0 {
            for (removed, at) in chosen.into_iter().enumerate() {
                bundles.remove(at - removed);
            }
            board.close();
            return (kinds.placements(board.moves), board.holes);
        }
        if chosen.is_empty() {
            return (first.alone, Vec::new());
        }
        budget = (area - unplaced).saturating_sub(area / caution);
        caution = (caution / 2).max(2);
    }
}

/// Moves whole bundles into the holes of a page.
fn top_up(bundles: &mut VecDeque<Bundle>, placements: &mut Vec<Placement>, holes: &mut Vec<Rect>) {
    let mut on_page: HashSet<usize> = placements.iter().map(|placement| placement.item).collect();
    let (mut at, mut skips, mut failures) = (0, 0, 0);
    let areas = |holes: &[Rect]| {
        holes.iter().map(|hole| hole.size().area()).fold((0, 0), |(sum, max), area| (sum + area, area.max(max)))
    };
    let (mut free, mut largest_hole) = areas(holes);
    while skips < MOST_SKIPS && failures < MOST_FAILED_TOP_UPS {
        // After failures, only bundles of smaller cells are worth trying.
        at = at.max(bundles.partition_point(|bundle| bundle.largest > largest_hole >> (failures / 2)));
        let Some(bundle) = bundles.get(at) else { return };
        if bundle.area > free {
            (at, skips) = (at + 1, skips + 1);
            continue;
        }
        let kinds =
            Kinds::new(&Vec::from_iter(bundle.cells.iter().copied().filter(|cell| !on_page.contains(&cell.item))));
        let mut stock = Stock::new(&kinds, Order::Height);
        stock.offer(&kinds, 0..kinds.list.len());
        let mut board = Board::with_holes(holes.clone());
        board.fill_holes(&mut stock, Size::default());
        if stock.area > 0 {
            (at, failures) = (at + 1, failures + 1);
            continue;
        }
        on_page.extend(items_of([bundle]));
        placements.extend(kinds.placements(board.moves));
        *holes = board.holes;
        (free, largest_hole) = areas(holes);
        bundles.remove(at);
    }
}
