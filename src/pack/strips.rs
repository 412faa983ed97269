//! Placement for compression. Deflate sees only about two rows of a wide page, so it finds the likeness between the
//! frames of an animation only if they lie side by side. Neighbours in name order that are equally tall are therefore
//! joined, and placed as one. That wastes no area in itself; it only leaves the search fewer, wider pieces.

use super::stock::Kinds;
use super::{Cell, Placement, total_area};
use crate::model::Size;

/// On a page of fewer pixels, deflate sees many rows anyway.
const LEAST_PIXELS: u64 = 1 << 20;
/// Items further apart than this in name order are seldom alike.
const NEIGHBOURHOOD: usize = 16;

pub(super) struct Strips {
    /// One for each strip. Its item is its index.
    pub cells: Vec<Cell>,
    members: Vec<Vec<Cell>>,
}

impl Strips {
    /// There are none if joining would gain nothing. `pixels` is the area of the cells.
    pub fn new(cells: &[Cell], capacity: Size, pixels: u64) -> Option<Self> {
        if pixels < LEAST_PIXELS {
            return None;
        }
        let widest = ((total_area(cells).isqrt() / 8) as u32).min(capacity.w / 4);
        // The smallest cells stay loose, since they fill the holes.
        let kinds = Kinds::new(cells);
        let least_area = kinds.list.get(kinds.smallest(5))?.size.area();
        let joins = |strip: &Cell, last: &Cell, next: &Cell| {
            let are_neighbours = last.size.h == next.size.h && next.item - last.item <= NEIGHBOURHOOD;
            are_neighbours
                && last.size.area().min(next.size.area()) >= least_area
                && strip.size.w + next.size.w <= widest
        };
        let mut sorted = cells.to_vec();
        sorted.sort_unstable_by_key(|cell| (cell.size.h, cell.size.area() >= least_area, cell.item));
        let mut strips = Self { cells: Vec::new(), members: Vec::new() };
        for cell in sorted {
            match strips.cells.last_mut().zip(strips.members.last_mut()) {
                Some((strip, members))
                    if members.last().is_some_and(|last| last.item < cell.item && joins(strip, last, &cell)) =>
                {
                    (strip.size.w, strip.may_rotate) = (strip.size.w + cell.size.w, false);
                    members.push(cell);
                }
                _ => {
                    strips.cells.push(Cell { item: strips.members.len(), ..cell });
                    strips.members.push(vec![cell]);
                }
            }
        }
        (strips.cells.len() < cells.len()).then_some(strips)
    }

    pub fn take_apart(&self, placed: Vec<Placement>) -> Vec<Placement> {
        let mut placements = Vec::new();
        for mut place in placed {
            for member in &self.members[place.item] {
                placements.push(Placement { item: member.item, ..place });
                place.x += member.size.w;
            }
        }
        placements
    }
}
