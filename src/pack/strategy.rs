//! Decides which layouts are tried, and picks the best.
//!
//! One page is tried before several. If any item may rotate, everything is packed twice, with rotation and without.

use super::cell::Cell;
use super::fit::{Fitter, RotationPolicy};
use super::{Item, PackOptions, PageLayout, Placement, paging, pot_split};
use crate::model::TileId;
use crate::support::parallel;

/// Packs the items, and returns the best pages found. It fails only if the options ask for a single page, and one is
/// not enough.
pub(super) fn best_pages(items: &[Item], groups: &[Vec<TileId>], options: PackOptions) -> Option<Vec<PageLayout>> {
    if !items.iter().any(|item| item.may_rotate) {
        return attempt(items, groups, options, RotationPolicy::OnlyToFit);
    }
    let (upright, rotated) = parallel::join(
        || attempt(items, groups, options, RotationPolicy::OnlyToFit),
        || attempt(items, groups, options, RotationPolicy::ToSaveArea),
    );
    // Rotating is a heuristic too, so its result stands only where it beats the upright one.
    match (upright, rotated) {
        (Some(upright), Some(rotated))
            if pages_area(&rotated) < pages_area(&upright) && rotated.len() <= upright.len() =>
        {
            Some(rotated)
        }
        (upright, rotated) => upright.or(rotated),
    }
}

/// The area of all the pages together, in pixels.
pub(super) fn pages_area(pages: &[PageLayout]) -> u64 {
    pages.iter().map(|page| page.size.area()).sum()
}

/// Packs the items with one policy for rotation. It fails as [`best_pages`] does.
fn attempt(
    items: &[Item],
    groups: &[Vec<TileId>],
    options: PackOptions,
    rotation: RotationPolicy,
) -> Option<Vec<PageLayout>> {
    let fitter = Fitter::new(items, options, rotation);
    if options.single_page {
        return Some(vec![fitter.tightest_page(&fitter.cells)?]);
    }
    let pages = pages_for(&fitter, &fitter.cells, groups);
    if options.pot_split {
        return Some(pages.into_iter().flat_map(|page| pot_split::split_if_smaller(&fitter, page, groups)).collect());
    }
    Some(pages)
}

/// Packs the cells onto as many pages as they need, each as small as can be found.
pub(super) fn pages_for(fitter: &Fitter, cells: &[Cell], groups: &[Vec<TileId>]) -> Vec<PageLayout> {
    if let Some(page) = fitter.tightest_page(cells) {
        return vec![page];
    }
    parallel::map(paging::distribute(fitter, cells, groups), |placements| tighten(fitter, &placements))
}

/// Packs the cells of a page anew, and keeps the smaller of the two layouts.
fn tighten(fitter: &Fitter, placements: &[Placement]) -> PageLayout {
    let known = fitter.to_page(placements);
    match fitter.tightest_page(&fitter.cells_of(placements)) {
        Some(tighter) if tighter.size.area() < known.size.area() => tighter,
        _ => known,
    }
}
