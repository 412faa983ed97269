//! Rectangles on pages, in a grid that tells quickly whether another one overlaps any.

use std::collections::HashMap;

use crate::model::{PageId, Rect};

pub(crate) struct Occupancy {
    side: u32,
    squares: HashMap<Square, Vec<Rect>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Square {
    page: PageId,
    column: u32,
    row: u32,
}

impl Occupancy {
    /// For rectangles of about this area.
    pub fn new(usual_area: u64) -> Self {
        Self { side: (2 * usual_area.isqrt() as u32).max(1), squares: HashMap::new() }
    }

    /// Whether no part of the rectangle is taken.
    pub fn is_free(&self, page: PageId, rect: Rect) -> bool {
        let squares = self.squares_under(page, rect);
        !squares.iter().filter_map(|square| self.squares.get(square)).flatten().any(|taken| taken.overlaps(rect))
    }

    /// Takes the rectangle, unless any of it is taken already.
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
