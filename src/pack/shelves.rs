//! Rows of cells by falling height, each filled to the width exactly. That suits the frames of many animations, which
//! are too much alike in size for the skyline to find a small one for each hole.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Placement;
use super::cell::{Cell, total_area};
use crate::model::Size;

/// A layout that wastes less is not worth the time.
const LEAST_WASTE_PERCENT: u64 = 1;
/// The end of a row is chosen by its sum once there is room for so many cells, from at most so many.
const CELLS_AT_THE_END: u32 = 10;
const MOST_CANDIDATES: usize = 96;
/// The widths that are tried, unless the first is this many percent worse than what there is to beat.
const WIDTHS: u32 = 24;
const HOPELESS_PERCENT: u64 = 3;

/// A layout of less than `to_beat` units, from 1:2 to nearly square, if one is found.
pub(super) fn smaller_than(to_beat: u64, cells: &[Cell], capacity: Size) -> Option<Vec<Placement>> {
    let (area, widest_cell) = (total_area(cells), cells.iter().map(|cell| cell.size.w).max()?);
    if (to_beat - area) * 100 < area * LEAST_WASTE_PERCENT {
        return None;
    }
    let narrowest = ((area / 2).isqrt().max(to_beat / u64::from(capacity.h)) as u32).max(widest_cell);
    let step = (narrowest / 4 / WIDTHS) | 1;
    // The last is taken first. Equally tall frames stay in name order, which compresses best.
    let mut waiting = cells.to_vec();
    waiting.sort_unstable_by_key(|cell| (cell.size.h, Reverse(cell.tile)));
    let attempt = |number: u32| {
        let width = Some(narrowest + number * step).filter(|&width| width <= capacity.w)?;
        let (extent, placements) = in_rows(waiting.clone(), width);
        Some((if extent.fits(capacity) { extent.area() } else { u64::MAX }, placements))
    };
    let first = attempt(1).filter(|&(area, _)| area / (100 + HOPELESS_PERCENT) < to_beat / 100)?;
    let others = (2..=WIDTHS).into_par_iter().filter_map(attempt).min_by_key(|&(area, _)| area);
    let (area, placements) = [first].into_iter().chain(others).min_by_key(|&(area, _)| area)?;
    (area < to_beat).then_some(placements)
}

/// Each cell rises until it meets the row above, and a row's tall end goes to the side that has more room.
fn in_rows(mut waiting: Vec<Cell>, width: u32) -> (Size, Vec<Placement>) {
    let (mut levels, mut placements) = (vec![0; width as usize], Vec::with_capacity(waiting.len()));
    let (mut extent, mut row, mut sums) = (Size::default(), Vec::new(), Vec::new());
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
            (used, extent) = (used + size.w, Size::covering([extent, Size::new(x + size.w, y + size.h)]));
        }
    }
    (extent, placements)
}

/// Moves to the row the cells whose widths come nearest to `room`, and looks no further down than it must. `sums` is
/// working memory: for each count of candidates, a bit for each sum that some of them have.
fn fill_exactly(row: &mut Vec<Cell>, room: u32, waiting: &mut Vec<Cell>, sums: &mut Vec<u64>) {
    let words = room as usize / 64 + 1;
    let has = |sums: &[u64], count: usize, sum: u32| sums[count * words + sum as usize / 64] >> (sum % 64) & 1 == 1;
    sums.clear();
    sums.resize(words, 0);
    sums[0] = 1;
    let mut count = 0;
    for cell in waiting.iter().rev().take(MOST_CANDIDATES) {
        if has(sums, count, room) {
            break;
        }
        let (before, whole_words, bits) = (count * words, cell.size.w as usize / 64, cell.size.w % 64);
        sums.extend_from_within(before..);
        for word in whole_words..words {
            let lower = if word > whole_words { sums[before + word - whole_words - 1] } else { 0 };
            sums[before + words + word] |= sums[before + word - whole_words] << bits | lower >> 1 >> (63 - bits);
        }
        count += 1;
    }
    let mut sum = (0..=room).rfind(|&sum| has(sums, count, sum)).unwrap_or(0);
    let first_new = row.len();
    // From the shortest up, each is left out if the others can do without it.
    for taller in (0..count).rev() {
        if !has(sums, taller, sum) {
            let cell = waiting.remove(waiting.len() - 1 - taller);
            sum -= cell.size.w;
            row.push(cell);
        }
    }
    row[first_new..].reverse();
}
