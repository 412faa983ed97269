//! Equal cells, row by row, in the order of the tiles.

use super::Placement;
use super::cell::Cell;
use crate::model::Size;

/// Up to 2:1, in percent, a page's shape does not count against it.
const ACCEPTABLY_OBLONG: u64 = 200;

pub(super) fn within(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let size = cells.first()?.size;
    let (columns, rows) = (capacity.w / size.w, capacity.h / size.h);
    if cells.len() as u64 > Size::new(columns, rows).area() {
        return None;
    }
    let mut placements = Vec::with_capacity(cells.len());
    for (at, cell) in (0..).zip(cells) {
        let (column, row) = (at % columns, at / columns);
        placements.push(Placement { tile: cell.tile, x: column * size.w, y: row * size.h, rotated: false });
    }
    Some(placements)
}

/// The grid with the fewest empty cells among those no more oblong than 2:1, or else the least oblong.
pub(super) fn smallest(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let (size, count) = (cells.first()?.size, cells.len() as u32);
    let mut pages = Vec::new();
    for columns in 1..=count.min(capacity.w / size.w) {
        let rows = count.div_ceil(columns);
        if rows <= capacity.h / size.h {
            pages.push(Size::new(columns * size.w, rows * size.h));
        }
    }
    within(cells, pages.into_iter().min_by_key(|&page| rank(page))?)
}

/// Lower is better.
fn rank(page: Size) -> impl Ord {
    let oblong = u64::from(page.w.max(page.h)) * 100 / u64::from(page.w.min(page.h));
    (oblong.max(ACCEPTABLY_OBLONG), page.area(), oblong, page.h)
}
