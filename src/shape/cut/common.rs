//! The rectangle that two pictures have in common.

use crate::model::{Rect, Size};
use crate::shape::Mask;

/// The search looks at squares of at least this side, and at no more than about so many across.
const LEAST_STEP: u32 = 3;
const MOST_STEPS: u32 = 96;

/// Two subjects laid over each other so that parts of them agree.
pub(crate) struct Likeness {
    pub subjects: [usize; 2],
    /// Their overlap, on each.
    pub overlap: [Rect; 2],
    /// The cells that differ, in the overlap with a ring around it.
    pub differences: Mask,
    pub ring: u32,
}

impl Likeness {
    /// Whether a part of the overlap is the same in both, with its ring.
    fn agrees(&self, part: Rect) -> bool {
        self.differences.is_clear(Rect { w: part.w + 2 * self.ring, h: part.h + 2 * self.ring, ..part })
    }

    /// The rectangle inside `window` that agrees and has the most to see. Both count from the overlap's corner.
    /// `visible` is the first subject's.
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
            visible.has(self.overlap[0].x + x + step / 2, self.overlap[0].y + y + step / 2)
        };
        let found = heaviest_rect(grid, agrees, is_visible)?;
        let (x, y) = corner(found.x, found.y);
        Some(self.grown(Rect { x, y, w: found.w * step, h: found.h * step }, window))
    }

    /// Moves each side outwards for as long as the two agree.
    fn grown(&self, mut rect: Rect, window: Rect) -> Rect {
        while rect.x > window.x && self.agrees(Rect { x: rect.x - 1, w: 1, ..rect }) {
            (rect.x, rect.w) = (rect.x - 1, rect.w + 1);
        }
        while rect.right() < window.right() && self.agrees(Rect { x: rect.right(), w: 1, ..rect }) {
            rect.w += 1;
        }
        while rect.y > window.y && self.agrees(Rect { y: rect.y - 1, h: 1, ..rect }) {
            (rect.y, rect.h) = (rect.y - 1, rect.h + 1);
        }
        while rect.bottom() < window.bottom() && self.agrees(Rect { y: rect.bottom(), h: 1, ..rect }) {
            rect.h += 1;
        }
        rect
    }
}

/// Of the rectangles of free squares, the one with the most squares that count, if any does.
fn heaviest_rect(grid: Size, is_free: impl Fn(u32, u32) -> bool, counts: impl Fn(u32, u32) -> bool) -> Option<Rect> {
    let stride = grid.w as usize + 1;
    // For each corner, how many count above it and to its left.
    let mut sums = vec![0u32; stride * (grid.h as usize + 1)];
    // For each column, how many are free from the present row upwards. The last stays 0, and so ends every rectangle.
    let mut heights = vec![0; stride];
    let (mut best, mut most, mut open) = (None, 0, Vec::<(usize, u32)>::new());
    for row in 0..grid.h {
        let (below, mut in_row) = ((row as usize + 1) * stride, 0);
        for (at, column) in (0..grid.w).enumerate() {
            in_row += u32::from(counts(column, row));
            sums[below + at + 1] = sums[below - stride + at + 1] + in_row;
            heights[at] = if is_free(column, row) { heights[at] + 1 } else { 0 };
        }
        for (right, &height) in heights.iter().enumerate() {
            let mut start = right;
            while let Some((left, h)) = open.pop_if(|&mut (_, h)| h > height) {
                let above = below - h as usize * stride;
                let weight = sums[below + right] + sums[above + left] - sums[below + left] - sums[above + right];
                if weight > most {
                    (best, most) = (Some(Rect { x: left as u32, y: row + 1 - h, w: (right - left) as u32, h }), weight);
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
