//! Finds the nine-slices whose stretched part is the same all along.

use std::ops::Range;

use crate::model::image::multiply_by_alpha;
use crate::model::{Image, NineSlice, Pixel, Size};

/// How many pixels of a plain middle are kept. Some are left at half the scale too.
const KEPT_LENGTH: u32 = 4;
/// How far a channel may differ along a middle that counts as plain.
const MOST_DIFFERENCE: u8 = 2;

/// The canvas with only a few pixels of each middle that is plain, unless that saves less than half of it.
pub(super) fn shortened(canvas: &Image, borders: NineSlice) -> Option<Image> {
    let Size { w, h } = canvas.size;
    let columns = borders.left..w - borders.right;
    let rows = borders.top..h - borders.bottom;
    let at = |x: u32, y: u32| canvas.row(y)[x as usize];
    let is_plain_across = (0..h).all(|y| columns.clone().all(|x| looks_same(at(x, y), at(columns.start, y))));
    let is_plain_down = rows.clone().all(|y| (0..w).all(|x| looks_same(at(x, y), at(x, rows.start))));
    let kept_columns = kept_lines(w, columns, is_plain_across);
    let kept_rows = kept_lines(h, rows, is_plain_down);
    let size = Size::new(kept_columns.len() as u32, kept_rows.len() as u32);
    let pixels = kept_rows.iter().flat_map(|&y| kept_columns.iter().map(move |&x| at(x, y)));
    (size.area() * 2 <= canvas.size.area()).then(|| Image { size, pixels: pixels.collect() })
}

/// The columns or rows that stay of a side with this `middle`.
fn kept_lines(side: u32, middle: Range<u32>, is_plain: bool) -> Vec<u32> {
    let dropped = middle.start + KEPT_LENGTH..middle.end;
    (0..side).filter(|line| !is_plain || !dropped.contains(line)).collect()
}

fn looks_same(one: Pixel, other: Pixel) -> bool {
    let mut both = [one, other];
    multiply_by_alpha(&mut both);
    let [one, other] = both.map(Pixel::to_ne_bytes);
    (0..4).all(|channel| one[channel].abs_diff(other[channel]) <= MOST_DIFFERENCE)
}
