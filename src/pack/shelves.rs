//! A layout in rows, which is tried after the skyline's and replaces it if it is smaller.
//!
//! Cells go into rows by falling height, and the last few of each row are chosen so that they fill its width exactly.
//! Several page widths are tried. That suits the frames of many animations, which are too much alike in size for the
//! skyline to find a small one for each hole.

use std::cmp::Reverse;

use super::Placement;
use super::cell::{Cell, total_area};
use crate::model::Size;
use crate::support::parallel;

/// The waste below which a layout is not worth the time that it would take to try to beat it.
const LEAST_WASTE_PERCENT: u64 = 1;
/// Once a row has room for only this many more cells, the rest of it is chosen by the sum of their widths.
const CELLS_AT_THE_END: u32 = 10;
/// How many of the tallest waiting cells the end of a row is chosen from.
const MOST_CANDIDATES: usize = 96;
/// How many page widths are tried.
const WIDTHS: u32 = 24;
/// If the first width gives this much more area than there is to beat, no other is tried.
const HOPELESS_PERCENT: u64 = 3;

/// Looks for a layout with an area below `to_beat`, on pages from 1:2 to nearly square.
pub(super) fn smaller_than(to_beat: u64, cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let cell_area = total_area(cells);
    let widest_cell = cells.iter().map(|cell| cell.size.w).max()?;
    if (to_beat - cell_area) * 100 < cell_area * LEAST_WASTE_PERCENT {
        return None;
    }
    let narrowest = ((cell_area / 2).isqrt().max(to_beat / u64::from(capacity.h)) as u32).max(widest_cell);
    let step = (narrowest / 4 / WIDTHS) | 1;
    // Cells are taken from the end of this list. Equally tall frames stay in name order, which compresses best.
    let mut waiting = cells.to_vec();
    waiting.sort_unstable_by_key(|cell| (cell.size.h, Reverse(cell.tile)));
    let attempt = |number: u32| {
        let width = narrowest + number * step;
        if width > capacity.w {
            return None;
        }
        let (extent, placements) = in_rows(waiting.clone(), width);
        let area = if extent.fits(capacity) { extent.area() } else { u64::MAX };
        Some(ShelfLayout { area, placements })
    };

    let mut best = attempt(1)?;
    if best.area / (100 + HOPELESS_PERCENT) >= to_beat / 100 {
        return None;
    }
    if let Some(other) = parallel::flat_map(2..=WIDTHS, attempt).into_iter().min_by_key(|other| other.area)
        && other.area < best.area
    {
        best = other;
    }
    (best.area < to_beat).then_some(best.placements)
}

/// The layout that one page width gives.
struct ShelfLayout {
    /// The area of the page, or `u64::MAX` if the page is too tall.
    area: u64,
    placements: Vec<Placement>,
}

/// Lays the cells out in rows of this width, and returns how far they reach and their places.
///
/// Each cell rises until it meets the row above, and a row's tall end goes to the side that has more room.
fn in_rows(mut waiting: Vec<Cell>, width: u32) -> (Size, Vec<Placement>) {
    // For each column, the y at which it is free.
    let mut levels = vec![0; width as usize];
    let mut placements = Vec::with_capacity(waiting.len());
    let mut extent = Size::default();
    let mut row = Vec::new();
    let mut sums = Vec::new();
    while !waiting.is_empty() {
        let mut room = width;
        while let Some(cell) = waiting.pop_if(|cell| row.is_empty() || room > CELLS_AT_THE_END * cell.size.w) {
            room -= cell.size.w;
            row.push(cell);
        }
        fill_exactly(&mut row, room, &mut waiting, &mut sums);
        let (left, right) = levels.split_at(width as usize / 2);
        let from_the_right = right.iter().sum::<u32>() < left.iter().sum();
        let mut used = 0;
        for Cell { tile, size, .. } in row.drain(..) {
            let x = if from_the_right { width - used - size.w } else { used };
            let under = &mut levels[x as usize..][..size.w as usize];
            let y = under.iter().fold(0, |highest, &level| level.max(highest));
            under.fill(y + size.h);
            placements.push(Placement { tile, x, y, rotated: false });
            used += size.w;
            extent = Size::covering([extent, Size::new(x + size.w, y + size.h)]);
        }
    }
    (extent, placements)
}

/// Ends a row with the waiting cells whose widths add up nearest to `room`, and prefers the tallest.
///
/// This is the subset-sum problem. `sums` is its working memory: for each `count`, a bitset of the sums that some of
/// the `count` tallest cells add up to.
fn fill_exactly(row: &mut Vec<Cell>, room: u32, waiting: &mut Vec<Cell>, sums: &mut Vec<u64>) {
    let words = room as usize / 64 + 1;
    let can_reach =
        |sums: &[u64], count: usize, sum: u32| sums[count * words + sum as usize / 64] >> (sum % 64) & 1 == 1;
    sums.clear();
    sums.resize(words, 0);
    sums[0] = 1;
    let mut count = 0;
    for cell in waiting.iter().rev().take(MOST_CANDIDATES) {
        if can_reach(sums, count, room) {
            break;
        }
        // The next bitset is the last one, joined with itself shifted by this cell's width.
        let before = count * words;
        let whole_words = cell.size.w as usize / 64;
        let bits = cell.size.w % 64;
        sums.extend_from_within(before..);
        for word in whole_words..words {
            let lower = if word > whole_words { sums[before + word - whole_words - 1] } else { 0 };
            sums[before + words + word] |= sums[before + word - whole_words] << bits | lower >> 1 >> (63 - bits);
        }
        count += 1;
    }
    let mut sum = (0..=room).rfind(|&sum| can_reach(sums, count, sum)).unwrap_or(0);
    let first_new = row.len();
    // From the shortest up, each cell is left out if the taller ones can do without it.
    for taller in (0..count).rev() {
        if !can_reach(sums, taller, sum) {
            let cell = waiting.remove(waiting.len() - 1 - taller);
            sum -= cell.size.w;
            row.push(cell);
        }
    }
    row[first_new..].reverse();
}
