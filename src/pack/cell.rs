//! Cells, which are the rectangles that the algorithms place. `page_rules` makes them from sizes in pixels.

use crate::model::{Size, TileId};

/// An item with its gap, in units of the alignment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub tile: TileId,
    pub size: Size,
    pub may_rotate: bool,
}

impl Cell {
    /// Whether the cell fits `capacity` upright, or rotated if it may rotate.
    pub fn fits(&self, capacity: Size) -> bool {
        self.size.fits(capacity) || (self.may_rotate && self.size.rotated_if(true).fits(capacity))
    }
}

pub(super) fn total_area(cells: &[Cell]) -> u64 {
    cells.iter().map(|cell| cell.size.area()).sum()
}
