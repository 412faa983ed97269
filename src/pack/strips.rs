//! Joins cells into strips before the search, so that the page compresses better.
//!
//! Deflate sees only about two rows of a wide page, so it finds the likeness between the frames of an animation only if
//! they lie side by side. Neighbours in name order that are equally tall are therefore joined, and placed as one. That
//! wastes no area in itself; it only leaves the search fewer, wider pieces.

use std::collections::HashMap;
use std::ops::Range;

use super::Placement;
use super::cell::{Cell, total_area};
use super::size_classes::SizeClasses;
use crate::model::{Size, TileId};

/// The least area for which strips are made. On a smaller page, deflate sees many rows anyway.
const LEAST_PIXELS: u64 = 1 << 20;
/// How far apart in name order two tiles may be to be joined. Those further apart are seldom alike.
const NEIGHBOURHOOD: usize = 16;
/// The share of the area, in the smallest cells, that is never joined, since those cells fill the holes.
const LOOSE_PERCENT: u32 = 5;

/// The cells of a page, joined side by side into strips. A strip may have just one member.
pub(super) struct Strips {
    /// One cell for each strip, which goes by the tile of its first member.
    pub cells: Vec<Cell>,
    /// The joined cells, strip by strip.
    members: Vec<Cell>,
    /// For each strip, its part of `members`.
    spans: HashMap<TileId, Range<usize>>,
}

/// The bounds on which cells may be joined, in units.
struct JoinLimits {
    least_cell_area: u64,
    widest_strip: u32,
}

impl Strips {
    /// Joins the cells into strips, unless that would gain nothing. `pixels` is the area of the cells.
    pub fn new(cells: &[Cell], capacity: Size, pixels: u64) -> Option<Self> {
        if pixels < LEAST_PIXELS {
            return None;
        }
        let classes = SizeClasses::new(cells);
        let limits = JoinLimits {
            least_cell_area: classes.list.get(classes.count_smallest(LOOSE_PERCENT))?.size.area(),
            widest_strip: ((total_area(cells).isqrt() / 8) as u32).min(capacity.w / 4),
        };
        let mut members = cells.to_vec();
        members.sort_unstable_by_key(|cell| (cell.size.h, limits.may_join(cell), cell.tile));

        let mut strips = Vec::new();
        let mut spans = HashMap::with_capacity(members.len());
        let mut start = 0;
        while start < members.len() {
            let mut strip = members[start];
            let mut end = start + 1;
            while end < members.len() && limits.may_extend(&strip, &members[end - 1], &members[end]) {
                strip.size.w += members[end].size.w;
                strip.may_rotate = false;
                end += 1;
            }
            strips.push(strip);
            spans.insert(strip.tile, start..end);
            start = end;
        }
        if strips.len() == cells.len() {
            return None;
        }
        Some(Self { cells: strips, members, spans })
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

impl JoinLimits {
    /// Whether the cell is large enough to be joined with others.
    fn may_join(&self, cell: &Cell) -> bool {
        cell.size.area() >= self.least_cell_area
    }

    /// Whether `next` may follow `last`, which ends the strip so far.
    fn may_extend(&self, strip: &Cell, last: &Cell, next: &Cell) -> bool {
        let are_neighbours = last.tile < next.tile && next.tile.0 - last.tile.0 <= NEIGHBOURHOOD;
        are_neighbours
            && last.size.h == next.size.h
            && self.may_join(last)
            && self.may_join(next)
            && strip.size.w + next.size.w <= self.widest_strip
    }
}
