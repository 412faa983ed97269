//! Splits a power-of-two page that is largely empty.
//!
//! The page's tiles are packed again onto pages of half its area, and the last of those is split in the same way. The
//! result stands if it takes fewer pixels and parts no group.

use super::fit::Fitter;
use super::strategy::{pages_area, pages_for};
use super::{PageLayout, Places};
use crate::model::{Size, TileId};
use crate::support::sorting::Sorting;

/// The area in pixels up to which a page is never split, since another texture would cost more than it saves.
const NOT_WORTH_SPLITTING: u64 = 128 * 128;

/// Replaces a page with one of half its area and a few smaller ones, if together they are smaller.
pub(super) fn split_if_smaller(fitter: &Fitter, page: PageLayout, groups: &[Vec<TileId>]) -> Vec<PageLayout> {
    if page.size.area() <= NOT_WORTH_SPLITTING {
        return vec![page];
    }
    let whole_groups = groups_on(&page, groups);
    for half in halves(page.size) {
        let Some(smaller) = fitter.limited_to(half, &page.placements) else { continue };
        let mut parts = pages_for(&smaller, &smaller.cells_of(&page.placements), &whole_groups);
        if let Some(last) = parts.pop() {
            parts.extend(split_if_smaller(&smaller, last, &whole_groups));
        }
        if pages_area(&parts) < page.size.area() && keeps_together(&parts, &whole_groups) {
            return parts;
        }
    }
    vec![page]
}

/// The two sizes that have half the page's area. The squarer one comes first.
fn halves(Size { w, h }: Size) -> [Size; 2] {
    let mut halves = [Size::new(w / 2, h), Size::new(w, h / 2)];
    halves.order_by_key(|half| half.w.max(half.h));
    halves
}

/// The groups that the page holds whole.
fn groups_on(page: &PageLayout, groups: &[Vec<TileId>]) -> Vec<Vec<TileId>> {
    let places = Places::new(std::slice::from_ref(page));
    groups.iter().filter(|group| places.common_page(group).is_some()).cloned().collect()
}

/// Whether each group is whole on some page.
fn keeps_together(pages: &[PageLayout], groups: &[Vec<TileId>]) -> bool {
    let places = Places::new(pages);
    groups.iter().all(|group| places.common_page(group).is_some())
}
