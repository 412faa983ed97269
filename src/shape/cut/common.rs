//! Finds a rectangle in which two overlaid pictures are the same.
//!
//! The overlap is divided into a coarse grid. Among the rectangles of squares that agree, the one with the most visible
//! squares is found, by the method for the largest rectangle under a histogram. Its sides then move outwards, cell by
//! cell, for as long as the pictures agree.

use crate::model::{Rect, Size};
use crate::shape::Mask;

/// The smallest side of a square in the coarse grid, in cells.
const LEAST_STEP: u32 = 3;
/// About how many squares the coarse grid has across at most.
const MOST_STEPS: u32 = 96;

/// Two pictures laid over each other so that parts of them agree.
pub(crate) struct Overlay {
    /// The indexes of the two pictures.
    pub pictures: [usize; 2],
    /// The rectangle in which they overlap, in the coordinates of each picture.
    pub overlap: [Rect; 2],
    /// The cells in which the pictures differ. The mask covers the overlap and a ring around it.
    pub differences: Mask,
    /// The width of the border around a shared piece that must be the same too, in cells.
    pub ring: u32,
}

impl Overlay {
    /// Whether a part of the overlap, and the ring around that part, are the same in both pictures.
    fn agrees(&self, part: Rect) -> bool {
        self.differences.is_clear(Rect { w: part.w + 2 * self.ring, h: part.h + 2 * self.ring, ..part })
    }

    /// Finds a rectangle inside `window` in which the pictures agree, with as many visible cells as it can.
    ///
    /// `window` and the result count from the overlap's corner. `visible` is the mask of the first picture.
    pub(super) fn best_rect(&self, window: Rect, visible: &Mask) -> Option<Rect> {
        if self.agrees(window) {
            return Some(window);
        }
        let step = LEAST_STEP.max(window.size().area().isqrt() as u32 / MOST_STEPS);
        let grid = Size::new(window.w / step, window.h / step);
        let corner = |column: u32, row: u32| (window.x + column * step, window.y + row * step);
        let agrees = |column, row| {
            let (x, y) = corner(column, row);
            self.agrees(Rect::new(x, y, Size::new(step, step)))
        };
        let is_visible = |column, row| {
            let (x, y) = corner(column, row);
            visible.is_set(self.overlap[0].x + x + step / 2, self.overlap[0].y + y + step / 2)
        };
        let found = most_visible_rect(grid, agrees, is_visible)?;
        let (x, y) = corner(found.x, found.y);
        Some(self.grown(Rect { x, y, w: found.w * step, h: found.h * step }, window))
    }

    /// Moves each side of `rect` outwards, within `window`, for as long as the two pictures agree.
    fn grown(&self, mut rect: Rect, window: Rect) -> Rect {
        while rect.x > window.x && self.agrees(Rect { x: rect.x - 1, w: 1, ..rect }) {
            rect.x -= 1;
            rect.w += 1;
        }
        while rect.right() < window.right() && self.agrees(Rect { x: rect.right(), w: 1, ..rect }) {
            rect.w += 1;
        }
        while rect.y > window.y && self.agrees(Rect { y: rect.y - 1, h: 1, ..rect }) {
            rect.y -= 1;
            rect.h += 1;
        }
        while rect.bottom() < window.bottom() && self.agrees(Rect { y: rect.bottom(), h: 1, ..rect }) {
            rect.h += 1;
        }
        rect
    }
}

/// Among the rectangles of a grid whose squares all agree, finds the one with the most visible squares. Returns `None`
/// if none has any.
fn most_visible_rect(
    grid: Size,
    agrees: impl Fn(u32, u32) -> bool,
    is_visible: impl Fn(u32, u32) -> bool,
) -> Option<Rect> {
    let stride = grid.w as usize + 1;
    // For each corner of the grid, the number of visible squares above it and to its left.
    let mut sums = vec![0u32; stride * (grid.h as usize + 1)];
    // For each column, how many squares agree from this row up. The last entry stays 0, which ends every rectangle.
    let mut heights = vec![0; stride];
    let mut best = None;
    let mut best_weight = 0;
    // The left column and the height of each rectangle that may still reach further right, the tallest last.
    let mut open: Vec<(usize, u32)> = Vec::new();
    for row in 0..grid.h {
        let below = (row as usize + 1) * stride;
        let mut in_row = 0;
        for (index, column) in (0..grid.w).enumerate() {
            in_row += u32::from(is_visible(column, row));
            sums[below + index + 1] = sums[below - stride + index + 1] + in_row;
            heights[index] = if agrees(column, row) { heights[index] + 1 } else { 0 };
        }
        for (right, &height) in heights.iter().enumerate() {
            let mut start = right;
            while let Some((left, h)) = open.pop_if(|&mut (_, h)| h > height) {
                let above = below - h as usize * stride;
                let weight = sums[below + right] + sums[above + left] - sums[below + left] - sums[above + right];
                if weight > best_weight {
                    best = Some(Rect { x: left as u32, y: row + 1 - h, w: (right - left) as u32, h });
                    best_weight = weight;
                }
                start = left;
            }
            if open.last().map_or(0, |&(_, h)| h) < height {
                open.push((start, height));
            }
        }
    }
    best
}
