//! Groups cells of equal size into classes.
//!
//! Such cells are interchangeable, so a pass of the skyline places classes, and the tiles are handed out afterwards.

use std::ops::Range;

use super::Placement;
use super::cell::{Cell, total_area};
use crate::model::{Size, TileId};

/// Cells merged by size, the smallest area first.
pub(super) struct SizeClasses {
    pub list: Vec<SizeClass>,
    /// The tiles, class by class.
    tiles: Vec<TileId>,
    /// The area of all the cells.
    pub area: u64,
}

/// The cells that have one size, and agree in whether they may rotate.
pub(super) struct SizeClass {
    pub size: Size,
    pub may_rotate: bool,
    /// Where its tiles are in [`SizeClasses::tiles`].
    members: Range<usize>,
}

impl SizeClass {
    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn total_area(&self) -> u64 {
        self.size.area() * self.count() as u64
    }
}

/// The place of one cell of a class, before it is known which tile goes there.
#[derive(Clone, Copy)]
pub(super) struct Move {
    /// An index into [`SizeClasses::list`].
    pub class: u32,
    pub x: u32,
    pub y: u32,
    pub rotated: bool,
}

impl SizeClasses {
    pub fn new(cells: &[Cell]) -> Self {
        let mut cells = cells.to_vec();
        cells.sort_unstable_by_key(|cell| (cell.size.area(), cell.size.w, cell.may_rotate, cell.tile));
        let mut list = Vec::new();
        let mut start = 0;
        for equal in cells.chunk_by(|a, b| a.size == b.size && a.may_rotate == b.may_rotate) {
            let end = start + equal.len();
            list.push(SizeClass { size: equal[0].size, may_rotate: equal[0].may_rotate, members: start..end });
            start = end;
        }
        Self { list, tiles: cells.iter().map(|cell| cell.tile).collect(), area: total_area(&cells) }
    }

    /// How many of the smallest classes make up at most `percent` of the area.
    pub fn count_smallest(&self, percent: u32) -> usize {
        let mut area = 0;
        for (index, class) in self.list.iter().enumerate() {
            area += class.total_area();
            if area * 100 > self.area * u64::from(percent) {
                return index;
            }
        }
        self.list.len()
    }

    /// The width that `percent` of the cells stay below, and likewise the height.
    pub fn percentile(&self, percent: usize) -> Size {
        let mut widths = Vec::with_capacity(self.tiles.len());
        let mut heights = Vec::with_capacity(self.tiles.len());
        for class in &self.list {
            widths.resize(class.members.end, class.size.w);
            heights.resize(class.members.end, class.size.h);
        }
        let rank = self.tiles.len() * percent / 100;
        Size::new(nth_smallest(&mut widths, rank), nth_smallest(&mut heights, rank))
    }

    /// Gives each move a tile, counting in `used` how many of each class are gone. Equal cells go in reading order,
    /// which puts the frames of an animation side by side, where they compress best.
    pub fn assign(&self, mut moves: Vec<Move>, used: &mut [usize]) -> Vec<Placement> {
        moves.sort_unstable_by_key(|placed| (placed.y, placed.x));
        let mut placements = Vec::with_capacity(moves.len());
        for Move { class, x, y, rotated } in moves {
            let class = class as usize;
            let tile = self.tiles[self.list[class].members.start + used[class]];
            used[class] += 1;
            placements.push(Placement { tile, x, y, rotated });
        }
        placements
    }

    /// The tiles that [`Self::assign`] has not handed out.
    pub fn unused(&self, used: &[usize]) -> impl Iterator<Item = TileId> {
        self.list.iter().zip(used).flat_map(|(class, &used)| &self.tiles[class.members.clone()][used..]).copied()
    }

    /// Gives each move a tile as [`Self::assign`] does, for classes that serve one page only.
    pub fn placements(&self, moves: Vec<Move>) -> Vec<Placement> {
        self.assign(moves, &mut vec![0; self.list.len()])
    }
}

/// The length that would have the index `rank` if the lengths were sorted. It reorders them.
fn nth_smallest(lengths: &mut [u32], rank: usize) -> u32 {
    let (_, nth, _) = lengths.select_nth_unstable(rank);
    *nth
}
