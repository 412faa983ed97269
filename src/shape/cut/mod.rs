//! Cuts pictures into rectangles that cover what is visible with few pixels.
//!
//! A cut costs the area of its rectangles plus a fixed amount for each, and the search looks for the cheapest. `bands` cuts
//! one picture alone. `common` finds a rectangle in which two pictures agree, and `sharing` cuts them anew around such
//! rectangles. Lengths are in the cells of a grid, which may be pixels.

mod bands;
mod common;
mod sharing;

use self::bands::Silhouette;
pub(crate) use self::common::Overlay;
pub(crate) use self::sharing::cut_all;
use super::Mask;
use crate::model::Rect;
use crate::support::limits;

/// What a rectangle costs besides its area.
#[derive(Clone, Copy)]
pub(crate) struct PieceCosts {
    /// The space between rectangles on a page, which is added to the width and the height of each.
    pub gap: u32,
    /// The fixed cost of one more rectangle, as an area.
    pub piece: u64,
}

impl PieceCosts {
    /// The whole cost of a rectangle of this size.
    fn cost(self, w: u32, h: u32) -> u64 {
        u64::from(w + self.gap) * u64::from(h + self.gap) + self.piece
    }
}

/// Rectangles that cover the visible cells of an area without overlapping, and their total cost.
#[derive(Clone, Default)]
struct Cut {
    rects: Vec<Rect>,
    cost: u64,
}

impl Cut {
    /// Adds the rectangles and the cost of another area's cut.
    fn add(&mut self, other: Self) {
        self.rects.extend(other.rects);
        self.cost += other.cost;
    }

    /// The cheaper of two cuts. A tie goes to `self`.
    fn or_cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

/// A picture to cut, with the best cut for it alone.
pub(crate) struct Picture {
    silhouette: Silhouette,
    piece_costs: PieceCosts,
    /// The best cut that shares nothing with another picture.
    alone: Cut,
}

impl Picture {
    /// Cuts a picture by itself. If that gives more pieces than a sprite may have, it raises their cost and tries
    /// again.
    pub fn new(visible: Mask, mut piece_costs: PieceCosts) -> Self {
        let bounds = Rect::new(0, 0, visible.size);
        let silhouette = Silhouette::new(visible);
        loop {
            let alone = silhouette.cut(bounds, piece_costs);
            if alone.rects.len() <= limits::PIECES {
                return Self { silhouette, piece_costs, alone };
            }
            piece_costs.piece = 4 * piece_costs.piece + 16;
        }
    }

    /// The rectangle of the whole picture.
    fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.silhouette.rows.size)
    }
}
