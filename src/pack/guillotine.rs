//! The guillotine algorithm, which is that of the rectangle-pack crate.
//!
//! It takes the largest cell first, puts it in the corner of a free rectangle, and cuts what is left of that rectangle
//! into new free ones.

use std::collections::BTreeMap;

use rectangle_pack::{
    GroupedRectsToPlace, RectToInsert, TargetBin, contains_smallest_box, pack_rects, volume_heuristic,
};

use super::Placement;
use super::cell::Cell;
use crate::model::{Size, TileId};

/// The depth of every cell and page, since the crate packs boxes in three dimensions.
const DEPTH: u32 = 1;

/// Places all the cells within `capacity`, or none if the crate finds no way.
pub(super) fn within(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let mut rects = GroupedRectsToPlace::<TileId, ()>::new();
    for cell in cells {
        rects.push_rect(cell.tile, None, RectToInsert::new(cell.size.w, cell.size.h, DEPTH));
    }
    let mut bins = BTreeMap::from([((), TargetBin::new(capacity.w, capacity.h, DEPTH))]);
    let packed = pack_rects(&rects, &mut bins, &volume_heuristic, &contains_smallest_box).ok()?;
    let mut placements = Vec::with_capacity(cells.len());
    for cell in cells {
        let ((), location) = packed.packed_locations().get(&cell.tile)?;
        placements.push(Placement { tile: cell.tile, x: location.x(), y: location.y(), rotated: false });
    }
    Some(placements)
}
