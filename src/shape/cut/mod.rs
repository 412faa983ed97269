//! Rectangles that cover what is visible with few pixels. Lengths are in the cells of a grid, which may be pixels.

mod bands;
mod common;
mod sharing;

use self::bands::Silhouette;
pub(crate) use self::common::Likeness;
pub(crate) use self::sharing::cut_all;
use super::Mask;
use crate::model::Rect;
use crate::support::limits;

/// What a rectangle costs besides its area.
#[derive(Clone, Copy)]
pub(crate) struct Prices {
    /// It is added to the width and the height.
    pub gap: u32,
    pub piece: u64,
}

impl Prices {
    fn of(self, w: u32, h: u32) -> u64 {
        u64::from(w + self.gap) * u64::from(h + self.gap) + self.piece
    }
}

/// Rectangles that do not overlap.
#[derive(Clone, Default)]
struct Cut {
    rects: Vec<Rect>,
    cost: u64,
}

impl Cut {
    fn add(&mut self, other: Self) {
        self.rects.extend(other.rects);
        self.cost += other.cost;
    }

    fn or_cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

/// A picture to cut, with the best cut for it alone.
pub(crate) struct Subject {
    silhouette: Silhouette,
    prices: Prices,
    alone: Cut,
}

impl Subject {
    pub fn new(visible: Mask, mut prices: Prices) -> Self {
        let (bounds, silhouette) = (Rect::new(0, 0, visible.size), Silhouette::new(visible));
        loop {
            let alone = silhouette.cut(bounds, prices);
            if alone.rects.len() <= limits::PIECES {
                return Self { silhouette, prices, alone };
            }
            prices.piece = 4 * prices.piece + 16;
        }
    }

    fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.silhouette.rows.size)
    }
}
