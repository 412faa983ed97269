//! Equal cells, row by row, in the order of the items.

use super::{Cell, Placement};
use crate::model::Size;

pub(super) fn within(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let size = cells.first()?.size;
    let (columns, rows) = (capacity.w / size.w, capacity.h / size.h);
    let place = |(at, cell): (u32, &Cell)| Placement {
        item: cell.item,
        x: at % columns * size.w,
        y: at / columns * size.h,
        rotated: false,
    };
    (cells.len() as u64 <= Size::new(columns, rows).area()).then(|| (0..).zip(cells).map(place).collect())
}

/// The grid with the fewest empty cells among those no more oblong than 2:1, or else the least oblong.
pub(super) fn smallest(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let (size, count) = (cells.first()?.size, cells.len() as u32);
    let grids = (1..=count.min(capacity.w / size.w)).filter(|&columns| count.div_ceil(columns) <= capacity.h / size.h);
    let best =
        grids.map(|columns| Size::new(columns * size.w, count.div_ceil(columns) * size.h)).min_by_key(|page| {
            let oblong = u64::from(page.w.max(page.h)) * 100 / u64::from(page.w.min(page.h));
            (oblong.max(200), page.area(), oblong, page.h)
        })?;
    within(cells, best)
}
