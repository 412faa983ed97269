//! Finds the page size to suggest when a single page is not enough.
//!
//! The items are packed onto the largest page there can be, which tells the area that they need. A square of that area
//! then grows until the items are seen to fit it.

use super::{Item, LARGEST_PAGE, PackOptions, strategy};
use crate::model::Size;
use crate::support::limits;

/// How much longer than the estimate the sides of each page that is tried are.
const GROWTH_PERCENTS: [u32; 6] = [0, 1, 3, 10, 30, 100];

/// Finds a `max-size` with which the same options are known to succeed, unless even the largest page is too small.
pub(super) fn size_needed(items: &[Item], options: PackOptions) -> Option<Size> {
    let tight = page_within(LARGEST_PAGE, items, options)?;
    // The search prefers upright pages, but what a GPU limits is the longer side.
    let least = if options.rules.pot { tight } else { squarest(tight.area(), items) };
    for percent in GROWTH_PERCENTS {
        let max = Size::new(grown(least.w, percent), grown(least.h, percent));
        if page_within(max, items, options).is_some() {
            return Some(max);
        }
    }
    Some(LARGEST_PAGE)
}

/// The size of the page that the options give with another `max-size`.
fn page_within(max: Size, items: &[Item], mut options: PackOptions) -> Option<Size> {
    options.rules.max = max;
    let pages = strategy::best_pages(items, &[], options)?;
    Some(pages[0].size)
}

/// A square of this area, stretched where an item is longer than its side.
fn squarest(area: u64, items: &[Item]) -> Size {
    let side = area.isqrt() as u32;
    let longest = Size::covering(items.iter().map(|item| item.size));
    Size::new(side.max(longest.w), side.max(longest.h))
}

/// The side made longer by `percent`, but no longer than a page can be.
fn grown(side: u32, percent: u32) -> u32 {
    (side + (side * percent).div_ceil(100)).min(limits::PAGE_SIDE)
}
