//! Tells quickly whether a rectangle on a page overlaps any that is taken.
//!
//! Pages are divided into squares, and each square lists the rectangles that touch it. A new rectangle is compared only
//! with those in the squares under it.

use std::collections::HashMap;

use crate::model::{PageId, Rect};

/// The rectangles that are taken, on any number of pages.
pub(crate) struct Occupancy {
    /// The side of a square, in pixels.
    side: u32,
    /// For each square, the taken rectangles that touch it.
    squares: HashMap<Square, Vec<Rect>>,
}

/// The address of one square of a page.
#[derive(PartialEq, Eq, Hash)]
struct Square {
    page: PageId,
    column: u32,
    row: u32,
}

impl Occupancy {
    /// Starts with nothing taken. It is quickest for rectangles of about `usual_area` pixels.
    pub fn new(usual_area: u64) -> Self {
        Self { side: (2 * usual_area.isqrt() as u32).max(1), squares: HashMap::new() }
    }

    /// Whether no part of the rectangle is taken.
    pub fn is_free(&self, page: PageId, rect: Rect) -> bool {
        for square in self.squares_under(page, rect) {
            if let Some(taken) = self.squares.get(&square)
                && taken.iter().any(|other| other.overlaps(rect))
            {
                return false;
            }
        }
        true
    }

    /// Takes the rectangle unless any of it is taken already, and returns whether it did.
    pub fn take(&mut self, page: PageId, rect: Rect) -> bool {
        if !self.is_free(page, rect) {
            return false;
        }
        for square in self.squares_under(page, rect) {
            self.squares.entry(square).or_default().push(rect);
        }
        true
    }

    fn squares_under(&self, page: PageId, rect: Rect) -> Vec<Square> {
        let mut squares = Vec::new();
        for row in rect.y / self.side..=(rect.bottom() - 1) / self.side {
            for column in rect.x / self.side..=(rect.right() - 1) / self.side {
                squares.push(Square { page, column, row });
            }
        }
        squares
    }
}
