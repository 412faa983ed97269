//! A mask to the outlines of its islands, along the corners of pixels. Holes are filled.

use std::ops::Range;

use super::Polygon;
use crate::shape::Mask;
use crate::support::sets::DisjointSets;

/// The corners that any mask may have, and the pixels that allow one more. Beyond them it is made coarser.
const USUAL_CORNERS: u64 = 1024;
const PIXELS_PER_CORNER: u64 = 48;

/// Islands that are at most `longest_bridge` apart along a row or a column become one.
pub(super) fn outlines(mut mask: Mask, longest_bridge: u32) -> Vec<Polygon> {
    let (most_corners, mut longest_gap) = (USUAL_CORNERS + mask.size.area() / PIXELS_PER_CORNER, 1);
    loop {
        fill_diagonal_contacts(&mut mask);
        if longest_bridge > 0 && Runs::of(&mask).have_islands() {
            along_rows_and_columns(&mut mask, |mask| join_islands(mask, longest_bridge));
            fill_diagonal_contacts(&mut mask);
        }
        fill_holes(&mut mask);
        if corners(&mask) <= most_corners || longest_gap >= mask.size.w.max(mask.size.h) {
            return walk_all(&mask);
        }
        longest_gap *= 3;
        along_rows_and_columns(&mut mask, |mask| fill_gaps(mask, longest_gap));
    }
}

fn along_rows_and_columns(mask: &mut Mask, change_rows: impl Fn(&mut Mask)) {
    for _ in 0..2 {
        change_rows(mask);
        *mask = mask.transposed();
    }
}

/// A row with each bit moved one pixel to the right, and one to the left.
fn neighbours(row: &[u64], word: usize) -> [u64; 2] {
    let (before, after) =
        (word.checked_sub(1).map_or(0, |before| row[before]), row.get(word + 1).map_or(0, |&bits| bits));
    [row[word] << 1 | before >> 63, row[word] >> 1 | after << 63]
}

/// Pixels that meet in a corner alone would make an outline touch itself. The pixel below the upper one joins them.
fn fill_diagonal_contacts(mask: &mut Mask) {
    let mut filling = vec![0; mask.row(0).len()];
    for y in 1..mask.size.h {
        let (upper, lower) = (mask.row(y - 1), mask.row(y));
        for (word, bits) in filling.iter_mut().enumerate() {
            let ([upper_left, upper_right], [lower_left, lower_right]) =
                (neighbours(upper, word), neighbours(lower, word));
            *bits = upper[word] & (lower_left & !upper_left | lower_right & !upper_right);
        }
        mask.row_mut(y).iter_mut().zip(&filling).for_each(|(word, bits)| *word |= bits);
    }
}

/// About how many the outlines have.
fn corners(mask: &Mask) -> u64 {
    let ends = |y: u32, word: usize| mask.row(y)[word] ^ neighbours(mask.row(y), word)[0];
    let between = |y: u32| (0..mask.row(y).len()).map(move |word| (ends(y - 1, word) ^ ends(y, word)).count_ones());
    (1..mask.size.h).flat_map(between).map(u64::from).sum()
}

/// The runs of a mask, row by row, in sets of those that touch.
struct Runs {
    list: Vec<(u32, Range<u32>)>,
    sets: DisjointSets,
}

impl Runs {
    fn of(mask: &Mask) -> Self {
        let (mut list, mut sets, mut above) = (Vec::<(u32, Range<u32>)>::new(), DisjointSets::default(), 0..0);
        for y in 0..mask.size.h {
            let first = list.len();
            for run in mask.runs(y) {
                let own = sets.add();
                above.start += list[above.clone()].iter().take_while(|(_, other)| other.end <= run.start).count();
                above
                    .clone()
                    .take_while(|&other| list[other].1.start < run.end)
                    .for_each(|other| sets.join(own, other));
                list.push((y, run));
            }
            above = first..list.len();
        }
        Self { list, sets }
    }

    fn have_islands(&mut self) -> bool {
        (0..self.list.len()).any(|run| self.sets.lowest(run) != 0)
    }
}

/// One bridge for two islands, the shortest first.
fn join_islands(mask: &mut Mask, longest: u32) {
    let Runs { list, mut sets } = Runs::of(mask);
    let gap_before = |run: usize| list[run - 1].1.end..list[run].1.start;
    let mut bridges = Vec::from_iter((1..list.len()).filter(|&run| list[run - 1].0 == list[run].0));
    bridges.retain(|&run| gap_before(run).len() <= longest as usize && sets.lowest(run - 1) != sets.lowest(run));
    bridges.sort_by_key(|&run| gap_before(run).len());
    for run in bridges {
        if sets.lowest(run - 1) != sets.lowest(run) {
            sets.join(run - 1, run);
            mask.fill(list[run].0, gap_before(run));
        }
    }
}

fn fill_gaps(mask: &mut Mask, longest: u32) {
    for y in 0..mask.size.h {
        let runs = Vec::from_iter(mask.runs(y));
        for gap in runs.windows(2).map(|pair| pair[0].end..pair[1].start).filter(|gap| gap.len() <= longest as usize) {
            mask.fill(y, gap);
        }
    }
}

fn fill_holes(mask: &mut Mask) {
    let Runs { list, mut sets } = Runs::of(&mask.inverted());
    let outside = sets.add();
    for (at, (y, run)) in list.iter().enumerate() {
        if *y == 0 || y + 1 == mask.size.h || run.start == 0 || run.end == mask.size.w {
            sets.join(at, outside);
        }
    }
    for (at, (y, run)) in list.into_iter().enumerate() {
        if sets.lowest(at) != sets.lowest(outside) {
            mask.fill(y, run);
        }
    }
}

fn walk_all(mask: &Mask) -> Vec<Polygon> {
    let (mut polygons, mut walked) = (Vec::new(), Mask::empty(mask.size));
    for y in 0..mask.size.h {
        for run in mask.runs(y) {
            if !walked.has(run.start, y) {
                polygons.push(walk(mask, [run.start as i32, y as i32], &mut walked));
            }
        }
    }
    polygons
}

/// From the top left corner of an island, with the island to the right. `walked` gains the pixels whose left side it passes.
fn walk(mask: &Mask, start: [i32; 2], walked: &mut Mask) -> Polygon {
    let (mut polygon, [mut x, mut y], [mut dx, mut dy]) = (vec![start], start, [1, 0]);
    loop {
        (x, y) = (x + dx, y + dy);
        if dy < 0 {
            walked.fill(y as u32, x as u32..x as u32 + 1);
        }
        if [x, y] == start {
            return polygon;
        }
        // The two pixels ahead. Outside the mask, a negative number becomes one that is too large.
        let is_set = |side: i32| mask.has((x + (dx - side * dy - 1) / 2) as u32, (y + (dy + side * dx - 1) / 2) as u32);
        [dx, dy] = match (is_set(-1), is_set(1)) {
            (false, true) => continue,
            (true, _) => [dy, -dx],
            (false, false) => [-dy, dx],
        };
        polygon.push([x, y]);
    }
}
