//! Placement by the rectangle-pack crate.

use std::collections::BTreeMap;

use rectangle_pack::{
    GroupedRectsToPlace, RectToInsert, TargetBin, contains_smallest_box, pack_rects, volume_heuristic,
};

use super::{Cell, Placement};
use crate::model::Size;

pub(super) fn within(cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let mut rects = GroupedRectsToPlace::<usize, ()>::new();
    for cell in cells {
        rects.push_rect(cell.item, None, RectToInsert::new(cell.size.w, cell.size.h, 1));
    }
    let mut bins = BTreeMap::from([((), TargetBin::new(capacity.w, capacity.h, 1))]);
    let packed = pack_rects(&rects, &mut bins, &volume_heuristic, &contains_smallest_box).ok()?;
    let place = |cell: &Cell| {
        let ((), location) = packed.packed_locations().get(&cell.item)?;
        Some(Placement { item: cell.item, x: location.x(), y: location.y(), rotated: false })
    };
    cells.iter().map(place).collect()
}
