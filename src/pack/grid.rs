//! The grid algorithm: cells of one size are laid out row by row, in the order of the tiles. The only choice is the
//! number of columns.

use super::Placement;
use super::cell::Cell;
use crate::model::Size;

/// The ratio of a page's long side to its short one, in percent, up to which its shape does not count against it.
const ACCEPTABLY_OBLONG: u64 = 200;

/// Places the cells in as many columns as `capacity` has room for, or none if it has too few rows.
pub(super) fn within(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let size = cells.first()?.size;
    let columns = capacity.w / size.w;
    let rows = capacity.h / size.h;
    if cells.len() as u64 > Size::new(columns, rows).area() {
        return None;
    }
    let mut placements = Vec::with_capacity(cells.len());
    for (index, cell) in (0..).zip(cells) {
        let column = index % columns;
        let row = index / columns;
        placements.push(Placement { tile: cell.tile, x: column * size.w, y: row * size.h, rotated: false });
    }
    Some(placements)
}

/// The grid with the fewest empty cells among those no more oblong than 2:1, or else the least oblong.
pub(super) fn smallest(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let size = cells.first()?.size;
    let count = cells.len() as u32;
    let mut pages = Vec::new();
    for columns in 1..=count.min(capacity.w / size.w) {
        let rows = count.div_ceil(columns);
        if rows <= capacity.h / size.h {
            pages.push(Size::new(columns * size.w, rows * size.h));
        }
    }
    let best = pages.into_iter().min_by_key(|&page| rank(page))?;
    within(cells, best)
}

/// The key that sorts the shapes of a grid from best to worst: an acceptable shape, then the least area, then the
/// squarest.
fn rank(page: Size) -> impl Ord {
    let oblong = u64::from(page.w.max(page.h)) * 100 / u64::from(page.w.min(page.h));
    (oblong.max(ACCEPTABLY_OBLONG), page.area(), oblong, page.h)
}
