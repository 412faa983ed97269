//! Joins cells into strips before the search, so that the page compresses better.
//!
//! Deflate sees only about two rows of a wide page, so it finds the likeness between the frames of an animation only if
//! they lie side by side. Neighbours in name order that are equally tall are therefore joined, and placed as one. That
//! wastes no area in itself; it only leaves the search fewer, wider pieces. Where neighbours are known to be alike,
//! strips also take cells that are a little shorter, and give up the rows below those.

use std::collections::HashMap;
use std::ops::Range;

use super::Placement;
use super::cell::{Cell, total_area};
use super::size_classes::SizeClasses;
use crate::model::{Size, TileId};
use crate::support::sets::DisjointSets;

/// The least area for which strips are made. On a smaller page, deflate sees many rows anyway.
const LEAST_PIXELS: u64 = 1 << 20;
/// How far apart in name order two tiles may be to be joined. Those further apart are seldom alike.
const NEIGHBOURHOOD: usize = 16;
/// The share of the area, in the smallest cells, that is never joined, since those cells fill the holes.
const LOOSE_PERCENT: u32 = 5;
/// The most by which the heights of two neighbours differ if they are joined.
const MOST_HEIGHT_DIFFERENCE: usize = 4;
/// The area that one join may waste, in percent of the smaller neighbour. A join saves about the bytes of one
/// neighbour, however long the two strips are.
const JOIN_WASTE_PERCENT: u64 = 7;
/// The area that all joins together may waste, in thousandths of the cells' area.
const TOTAL_WASTE_PER_MILLE: u64 = 9;

/// Which cells are joined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joining {
    EquallyTall,
    AboutAsTall,
}

/// The cells of a page, joined side by side into strips. A strip may have just one member.
pub(super) struct Strips {
    /// One cell for each strip, which goes by the tile of its first member.
    pub cells: Vec<Cell>,
    /// The joined cells, strip by strip.
    members: Vec<Cell>,
    /// For each strip, its part of `members`.
    spans: HashMap<TileId, Range<usize>>,
}

impl Strips {
    /// Joins the cells into strips, unless that would gain nothing. `pixels` is their area, and they are in tile order.
    pub fn new(cells: &[Cell], capacity: Size, pixels: u64, joining: Joining) -> Option<Self> {
        if pixels < LEAST_PIXELS {
            return None;
        }
        let area = total_area(cells);
        let (strips_across, mut spare_area) = match joining {
            Joining::EquallyTall => (8, 0),
            Joining::AboutAsTall => (4, area * TOTAL_WASTE_PER_MILLE / 1000),
        };
        let widest = ((area.isqrt() / strips_across) as u32).min(capacity.w / 4);
        let mut sets = DisjointSets::with_members(cells.len());
        // At the index of a strip's first member, the size of the strip.
        let mut sizes: Vec<Size> = cells.iter().map(|cell| cell.size).collect();
        for [a, b] in neighbours(cells, joining) {
            let [first, second] = [a, b].map(|index| sets.lowest(index));
            let joined = Size::new(sizes[first].w + sizes[second].w, sizes[first].h.max(sizes[second].h));
            let waste = joined.area() - sizes[first].area() - sizes[second].area();
            let worth = cells[a].size.area().min(cells[b].size.area()) * JOIN_WASTE_PERCENT / 100;
            if first != second && joined.w <= widest && waste <= worth.min(spare_area) {
                spare_area -= waste;
                sets.join(first, second);
                sizes[first.min(second)] = joined;
            }
        }

        let mut by_strip: Vec<(usize, usize)> = (0..cells.len()).map(|index| (sets.lowest(index), index)).collect();
        by_strip.sort_unstable();
        let mut strips = Self { cells: Vec::new(), members: Vec::new(), spans: HashMap::new() };
        for members in by_strip.chunk_by(|a, b| a.0 == b.0) {
            let first = members[0].0;
            let Cell { tile, may_rotate, .. } = cells[first];
            let start = strips.members.len();
            strips.members.extend(members.iter().map(|&(_, index)| cells[index]));
            strips.spans.insert(tile, start..strips.members.len());
            strips.cells.push(Cell { tile, size: sizes[first], may_rotate: may_rotate && members.len() == 1 });
        }
        (strips.cells.len() < cells.len()).then_some(strips)
    }

    /// Turns the placements of strips into those of their members.
    pub fn take_apart(&self, placed: Vec<Placement>) -> Vec<Placement> {
        let mut placements = Vec::with_capacity(self.members.len());
        for mut place in placed {
            for member in &self.members[self.spans[&place.tile].clone()] {
                placements.push(Placement { tile: member.tile, ..place });
                place.x += member.size.w;
            }
        }
        placements
    }
}

/// The indexes of the pairs of cells that may be joined. Those that differ least in height come first.
fn neighbours(cells: &[Cell], joining: Joining) -> Vec<[usize; 2]> {
    let classes = SizeClasses::new(cells);
    let least_area = classes.list.get(classes.count_smallest(LOOSE_PERCENT)).map_or(0, |class| class.size.area());
    let large: Vec<usize> = (0..cells.len()).filter(|&index| cells[index].size.area() >= least_area).collect();
    let most_difference = if joining == Joining::AboutAsTall { MOST_HEIGHT_DIFFERENCE } else { 0 };
    let mut by_difference = vec![Vec::new(); most_difference + 1];
    for (rank, &a) in large.iter().enumerate() {
        for &b in large[rank + 1..].iter().take_while(|&&b| cells[b].tile.0 - cells[a].tile.0 <= NEIGHBOURHOOD) {
            let difference = cells[a].size.h.abs_diff(cells[b].size.h) as usize;
            if let Some(pairs) = by_difference.get_mut(difference) {
                pairs.push([a, b]);
            }
            // The later ones are reached through `b`.
            if difference == 0 {
                break;
            }
        }
    }
    by_difference.concat()
}
