//! Sizes to placements. This stage sees no pixels, names or paths.

mod check;
mod fit;
mod grid;
mod guillotine;
mod page_rules;
mod paging;
mod search;
mod skyline;
mod stock;
mod strips;

use rayon::prelude::*;

pub(crate) use page_rules::PageRules;

use crate::model::{Algorithm, Effort, Size};
use crate::support::limits;
use fit::Fitter;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub size: Size,
    pub may_rotate: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub frame: PageRules,
    pub algorithm: Algorithm,
    pub effort: Effort,
    pub single_page: bool,
    pub pot_split: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub item: usize,
    pub x: u32,
    pub y: u32,
    pub rotated: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct PageLayout {
    pub size: Size,
    pub placements: Vec<Placement>,
}

/// Why there is no layout.
#[derive(Debug)]
pub(crate) enum Misfit {
    /// These items are larger than the room on a page.
    TooLarge(Vec<usize>),
    /// One page is not enough. A page of this size is, if the limit allows one.
    NeedsLargerPage(Option<Size>),
    TooManyForGuillotine,
    /// The layout failed its own check.
    Invalid(String),
}

/// An item with its gap, in units of the alignment: what the algorithms place.
#[derive(Clone, Copy, Debug)]
struct Cell {
    item: usize,
    size: Size,
    may_rotate: bool,
}

fn total_area(cells: &[Cell]) -> u64 {
    cells.iter().map(|cell| cell.size.area()).sum()
}

/// Places every item. The items of a group share a page whenever they fit on one; an item that several groups
/// hold is repeated on more than one page where nothing else achieves that.
pub(crate) fn arrange(items: &[Item], groups: &[Vec<usize>], request: Request) -> Result<Vec<PageLayout>, Misfit> {
    let room = request.frame.room();
    let fits = |item: &Item| item.size.fits(room) || (item.may_rotate && item.size.rotated_if(true).fits(room));
    let too_large: Vec<usize> = (0..items.len()).filter(|&item| !fits(&items[item])).collect();
    if !too_large.is_empty() {
        return Err(Misfit::TooLarge(too_large));
    }
    if request.algorithm == Algorithm::Guillotine && items.len() > limits::GUILLOTINE_SPRITES {
        return Err(Misfit::TooManyForGuillotine);
    }
    let pages = with_or_without_turns(items, groups, request);
    let pages = pages.ok_or_else(|| Misfit::NeedsLargerPage(size_needed(items, request)))?;
    check::layout(items, &pages, request.frame).map_err(Misfit::Invalid)?;
    Ok(pages)
}

/// Turning is a heuristic too, so its result stands only where it beats the upright one.
fn with_or_without_turns(items: &[Item], groups: &[Vec<usize>], request: Request) -> Option<Vec<PageLayout>> {
    let attempt = |turning| paginate(&Fitter::new(items, request, turning), groups);
    if !items.iter().any(|item| item.may_rotate) {
        return attempt(false);
    }
    match rayon::join(|| attempt(false), || attempt(true)) {
        (Some(upright), Some(rotated)) if area(&rotated) < area(&upright) && rotated.len() <= upright.len() => {
            Some(rotated)
        }
        (upright, rotated) => upright.or(rotated),
    }
}

fn area(pages: &[PageLayout]) -> u64 {
    pages.iter().map(|page| page.size.area()).sum()
}

fn paginate(fitter: &Fitter, groups: &[Vec<usize>]) -> Option<Vec<PageLayout>> {
    if fitter.request.single_page {
        return Some(vec![fitter.to_page(&fitter.tightest(&fitter.cells)?)]);
    }
    let pages = pages_for(fitter, &fitter.cells, groups);
    if fitter.request.pot_split {
        return Some(pages.into_iter().flat_map(|page| split_if_smaller(fitter, page, groups)).collect());
    }
    Some(pages)
}

fn pages_for(fitter: &Fitter, cells: &[Cell], groups: &[Vec<usize>]) -> Vec<PageLayout> {
    if let Some(placements) = fitter.tightest(cells) {
        return vec![fitter.to_page(&placements)];
    }
    let tighten = |placements: Vec<Placement>| {
        let known = fitter.to_page(&placements);
        let tighter = fitter.tightest(&fitter.cells_of(&placements)).map(|placements| fitter.to_page(&placements));
        tighter.filter(|page| page.size.area() < known.size.area()).unwrap_or(known)
    };
    paging::distribute(fitter, cells, groups).into_par_iter().map(tighten).collect()
}

/// Replaces a page with one of half its area and a few smaller ones, if together they are smaller.
fn split_if_smaller(fitter: &Fitter, page: PageLayout, groups: &[Vec<usize>]) -> Vec<PageLayout> {
    // Below this, another texture costs more than the pixels it saves.
    const SMALLEST_SPLIT: u64 = 128 * 128;
    let Size { w, h } = page.size;
    let on_page = PagesOfItems::new(std::slice::from_ref(&page));
    let whole: Vec<Vec<usize>> = groups.iter().filter(|group| on_page.common(group).is_some()).cloned().collect();
    let mut halves = [Size::new(w / 2, h), Size::new(w, h / 2)];
    halves.sort_by_key(|half| half.w.max(half.h));
    for half in halves.into_iter().filter(|_| page.size.area() > SMALLEST_SPLIT) {
        let Some(smaller) = fitter.limited_to(half, &page.placements) else { continue };
        let mut parts = pages_for(&smaller, &smaller.cells_of(&page.placements), &whole);
        let last = parts.pop().map_or(Vec::new(), |last| split_if_smaller(&smaller, last, &whole));
        parts.extend(last);
        let homes = PagesOfItems::new(&parts);
        if area(&parts) < page.size.area() && whole.iter().all(|group| homes.common(group).is_some()) {
            return parts;
        }
    }
    vec![page]
}

/// A `max-size` with which the same request is known to succeed.
fn size_needed(items: &[Item], mut request: Request) -> Option<Size> {
    let (limit, pot) = (Size::new(limits::PAGE_SIDE, limits::PAGE_SIDE), request.frame.pot);
    let mut attempt = |max: Size| {
        request.frame.max = max;
        Some(with_or_without_turns(items, &[], request)?[0].size)
    };
    let tight = attempt(limit)?;
    // The search prefers upright pages, but what a GPU limits is the longer side.
    let side = tight.area().isqrt() as u32;
    let squarest = Size::covering(items.iter().map(|item| item.size).chain([Size::new(side, side)]));
    let least = if pot { tight } else { squarest };
    let grown = |percent: u32| {
        let side = |side: u32| (side + (side * percent).div_ceil(100)).min(limits::PAGE_SIDE);
        Size::new(side(least.w), side(least.h))
    };
    [0, 1, 3, 10, 30, 100].map(grown).into_iter().find(|&size| attempt(size).is_some()).or(Some(limit))
}

/// Where each item landed.
pub(crate) struct PagesOfItems(Vec<(usize, usize, Placement)>);

impl PagesOfItems {
    pub fn new(pages: &[PageLayout]) -> Self {
        let of_page = |(page, layout): (usize, &PageLayout)| {
            layout.placements.iter().map(|&placement| (placement.item, page, placement)).collect::<Vec<_>>()
        };
        let mut all: Vec<_> = pages.iter().enumerate().flat_map(of_page).collect();
        all.sort_unstable_by_key(|&(item, page, _)| (item, page));
        Self(all)
    }

    /// The pages that hold `item`, in order, with its place on each.
    pub fn of(&self, item: usize) -> impl Iterator<Item = (usize, Placement)> {
        let rest = &self.0[self.0.partition_point(|entry| entry.0 < item)..];
        rest.iter().take_while(move |entry| entry.0 == item).map(|&(_, page, placement)| (page, placement))
    }

    pub fn on(&self, item: usize, page: usize) -> Option<Placement> {
        self.0.binary_search_by_key(&(item, page), |&(item, page, _)| (item, page)).ok().map(|at| self.0[at].2)
    }

    /// The first page that holds the whole group.
    pub fn common(&self, group: &[usize]) -> Option<usize> {
        let mut pages = self.of(*group.first()?).map(|(page, _)| page);
        pages.find(|&page| group.iter().all(|&item| self.on(item, page).is_some()))
    }
}
