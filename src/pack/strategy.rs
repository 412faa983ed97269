//! What is tried: upright and rotated, and one page before several.

use rayon::prelude::*;

use super::cell::Cell;
use super::fit::{Fitter, Rotation};
use super::{Item, PageLayout, Placement, Request, paging, pot_split};
use crate::model::TileId;

/// There are none only if the request is for a single page, and one is not enough.
pub(super) fn best_pages(items: &[Item], groups: &[Vec<TileId>], request: Request) -> Option<Vec<PageLayout>> {
    if !items.iter().any(|item| item.may_rotate) {
        return attempt(items, groups, request, Rotation::OnlyToFit);
    }
    let (upright, rotated) = rayon::join(
        || attempt(items, groups, request, Rotation::OnlyToFit),
        || attempt(items, groups, request, Rotation::ToSaveArea),
    );
    // Rotating is a heuristic too, so its result stands only where it beats the upright one.
    match (upright, rotated) {
        (Some(upright), Some(rotated)) if area(&rotated) < area(&upright) && rotated.len() <= upright.len() => {
            Some(rotated)
        }
        (upright, rotated) => upright.or(rotated),
    }
}

pub(super) fn area(pages: &[PageLayout]) -> u64 {
    pages.iter().map(|page| page.size.area()).sum()
}

fn attempt(items: &[Item], groups: &[Vec<TileId>], request: Request, rotation: Rotation) -> Option<Vec<PageLayout>> {
    let fitter = Fitter::new(items, request, rotation);
    if request.single_page {
        return Some(vec![fitter.tightest_page(&fitter.cells)?]);
    }
    let pages = pages_for(&fitter, &fitter.cells, groups);
    if request.pot_split {
        return Some(pages.into_iter().flat_map(|page| pot_split::split_if_smaller(&fitter, page, groups)).collect());
    }
    Some(pages)
}

/// As many pages as the cells need.
pub(super) fn pages_for(fitter: &Fitter, cells: &[Cell], groups: &[Vec<TileId>]) -> Vec<PageLayout> {
    if let Some(page) = fitter.tightest_page(cells) {
        return vec![page];
    }
    paging::distribute(fitter, cells, groups).into_par_iter().map(|placements| tighten(fitter, &placements)).collect()
}

/// Packs the cells of a page anew, and keeps the smaller of the two layouts.
fn tighten(fitter: &Fitter, placements: &[Placement]) -> PageLayout {
    let known = fitter.to_page(placements);
    match fitter.tightest_page(&fitter.cells_of(placements)) {
        Some(tighter) if tighter.size.area() < known.size.area() => tighter,
        _ => known,
    }
}
