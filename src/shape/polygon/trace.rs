//! Traces the outlines of a mask's islands, along the corners of pixels.
//!
//! The mask is first changed so that each island has one simple outline: pixels that meet only in a corner are joined,
//! near islands are bridged, and holes are filled. While the outlines would have too many corners, ever wider gaps are
//! filled too. Then each island is walked round clockwise.

use std::ops::Range;

use super::Polygon;
use crate::shape::Mask;
use crate::support::sets::DisjointSets;
use crate::support::sorting::Sorting;

/// The number of corners that the outlines of any mask may have. A mask past its allowance is made coarser.
const USUAL_CORNERS: u64 = 1024;
/// A mask is allowed one more corner for each time that it has this many pixels.
const PIXELS_PER_CORNER: u64 = 48;

/// Traces one polygon around each island of set pixels. Islands that are at most `longest_bridge` apart along a row or
/// a column become one.
pub(super) fn outlines(mut mask: Mask, longest_bridge: u32) -> Vec<Polygon> {
    let most_corners = USUAL_CORNERS + mask.size.area() / PIXELS_PER_CORNER;
    let mut longest_gap = 1;
    loop {
        fill_diagonal_contacts(&mut mask);
        if longest_bridge > 0 && Runs::of(&mask).has_several_islands() {
            along_rows_and_columns(&mut mask, |mask| join_islands(mask, longest_bridge));
            fill_diagonal_contacts(&mut mask);
        }
        fill_holes(&mut mask);
        if estimate_corners(&mask) <= most_corners || longest_gap >= mask.size.w.max(mask.size.h) {
            return walk_all(&mask);
        }
        longest_gap *= 3;
        along_rows_and_columns(&mut mask, |mask| fill_gaps(mask, longest_gap));
    }
}

/// Applies a change to the rows of a mask, and then to its columns by transposing it.
fn along_rows_and_columns(mask: &mut Mask, change_rows: impl Fn(&mut Mask)) {
    for _ in 0..2 {
        change_rows(mask);
        *mask = mask.transposed();
    }
}

/// For the pixels in one word of a row, the bits of their left neighbours and the bits of their right neighbours.
fn neighbours(row: &[u64], word: usize) -> [u64; 2] {
    let before = if word > 0 { row[word - 1] } else { 0 };
    let after = row.get(word + 1).copied().unwrap_or(0);
    [row[word] << 1 | before >> 63, row[word] >> 1 | after << 63]
}

/// Joins pixels that meet only in a corner, by setting the pixel below the upper one. They would make an outline touch
/// itself.
fn fill_diagonal_contacts(mask: &mut Mask) {
    let mut filling = vec![0; mask.row(0).len()];
    for y in 1..mask.size.h {
        let upper = mask.row(y - 1);
        let lower = mask.row(y);
        for (word, bits) in filling.iter_mut().enumerate() {
            let [upper_left, upper_right] = neighbours(upper, word);
            let [lower_left, lower_right] = neighbours(lower, word);
            *bits = upper[word] & (lower_left & !upper_left | lower_right & !upper_right);
        }
        mask.row_mut(y).iter_mut().zip(&filling).for_each(|(word, bits)| *word |= bits);
    }
}

/// Estimates the number of corners in the outlines, as the places where a run starts or ends in only one of two
/// adjacent rows.
fn estimate_corners(mask: &Mask) -> u64 {
    let ends = |y: u32, word: usize| mask.row(y)[word] ^ neighbours(mask.row(y), word)[0];
    let between = |y: u32| (0..mask.row(y).len()).map(move |word| (ends(y - 1, word) ^ ends(y, word)).count_ones());
    (1..mask.size.h).flat_map(between).map(u64::from).sum()
}

/// Consecutive set pixels in one row.
struct Run {
    y: u32,
    columns: Range<u32>,
}

/// The runs of a mask, grouped into islands.
struct Runs {
    /// The runs row by row, from left to right.
    list: Vec<Run>,
    /// The indexes into `list`, with one set for each island.
    sets: DisjointSets,
}

impl Runs {
    /// Lists the runs of a mask, and joins each with those that it touches in the row above.
    fn of(mask: &Mask) -> Self {
        let mut list: Vec<Run> = Vec::new();
        let mut sets = DisjointSets::default();
        // The indexes of the runs in the row above that do not end before the present run.
        let mut above = 0..0;
        for y in 0..mask.size.h {
            let first = list.len();
            for columns in mask.runs(y) {
                let own = sets.add();
                above.start +=
                    list[above.clone()].iter().take_while(|other| other.columns.end <= columns.start).count();
                for other in above.clone().take_while(|&other| list[other].columns.start < columns.end) {
                    sets.join(own, other);
                }
                list.push(Run { y, columns });
            }
            above = first..list.len();
        }
        Self { list, sets }
    }

    /// Whether the runs form more than one island.
    fn has_several_islands(&mut self) -> bool {
        (0..self.list.len()).any(|run| self.sets.lowest(run) != 0)
    }
}

/// Joins islands by filling gaps of at most `longest` pixels within rows. The shortest gaps go first, and two islands
/// get only one bridge.
fn join_islands(mask: &mut Mask, longest: u32) {
    let Runs { list, mut sets } = Runs::of(mask);
    let gap_before = |run: usize| list[run - 1].columns.end..list[run].columns.start;
    let mut bridges: Vec<usize> = (1..list.len()).filter(|&run| list[run - 1].y == list[run].y).collect();
    bridges.retain(|&run| gap_before(run).len() <= longest as usize && sets.lowest(run - 1) != sets.lowest(run));
    bridges.order_by_key(|&run| gap_before(run).len());
    for run in bridges {
        if sets.lowest(run - 1) != sets.lowest(run) {
            sets.join(run - 1, run);
            mask.fill(list[run].y, gap_before(run));
        }
    }
}

/// Fills every gap of at most `longest` pixels between two runs of a row.
fn fill_gaps(mask: &mut Mask, longest: u32) {
    for y in 0..mask.size.h {
        let runs: Vec<_> = mask.runs(y).collect();
        for pair in runs.windows(2) {
            let gap = pair[0].end..pair[1].start;
            if gap.len() <= longest as usize {
                mask.fill(y, gap);
            }
        }
    }
}

/// Sets the clear pixels that have no path to the mask's border.
fn fill_holes(mask: &mut Mask) {
    let Runs { list, mut sets } = Runs::of(&mask.inverted());
    let outside = sets.add();
    for (index, Run { y, columns }) in list.iter().enumerate() {
        if *y == 0 || y + 1 == mask.size.h || columns.start == 0 || columns.end == mask.size.w {
            sets.join(index, outside);
        }
    }
    for (index, Run { y, columns }) in list.into_iter().enumerate() {
        if sets.lowest(index) != sets.lowest(outside) {
            mask.fill(y, columns);
        }
    }
}

/// The outline of each island. The mask must have no holes, and no pixels that meet only in a corner.
fn walk_all(mask: &Mask) -> Vec<Polygon> {
    let mut polygons = Vec::new();
    let mut walked = Mask::empty(mask.size);
    for y in 0..mask.size.h {
        for run in mask.runs(y) {
            if !walked.is_set(run.start, y) {
                polygons.push(walk(mask, [run.start as i32, y as i32], &mut walked));
            }
        }
    }
    polygons
}

/// Walks clockwise round an island from its top left corner, and returns the corners of its outline.
///
/// Each pixel whose left side it passes is set in `walked`, so that the island is not walked again.
fn walk(mask: &Mask, start: [i32; 2], walked: &mut Mask) -> Polygon {
    let mut polygon = vec![start];
    let [mut x, mut y] = start;
    let [mut dx, mut dy] = [1, 0];
    loop {
        x += dx;
        y += dy;
        if dy < 0 {
            walked.fill(y as u32, x as u32..x as u32 + 1);
        }
        if [x, y] == start {
            return polygon;
        }
        // Tests the pixel ahead on the left (-1) or the right (1). A negative coordinate wraps, and so is outside too.
        let is_set =
            |side: i32| mask.is_set((x + (dx - side * dy - 1) / 2) as u32, (y + (dy + side * dx - 1) / 2) as u32);
        [dx, dy] = match (is_set(-1), is_set(1)) {
            // The island is still on the right, so go straight on.
            (false, true) => continue,
            // Turn left.
            (true, _) => [dy, -dx],
            // Turn right.
            (false, false) => [-dy, dx],
        };
        polygon.push([x, y]);
    }
}
