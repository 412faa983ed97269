//! Sets the colour under transparency: clears it, premultiplies it, or bleeds it outwards from the visible pixels.

use crate::model::image::{cut, multiply_by_alpha};
use crate::model::{ALPHA, Alpha, COLOUR, Image, Pixel, Rect, Size, Wrap};
use crate::shape::visible_bits;

/// Applies an alpha mode to pixels, except for the bleeding, which [`bleed`] does afterwards.
pub(super) fn clear_or_premultiply(mode: Alpha, pixels: &mut [Pixel]) {
    match mode {
        Alpha::Bleed | Alpha::Clear => clear(pixels),
        Alpha::Premultiply => multiply_by_alpha(pixels),
        Alpha::Keep => {}
    }
}

/// Whether no pixel has any transparency.
pub(super) fn is_opaque(pixels: &[Pixel]) -> bool {
    pixels.iter().fold(ALPHA, |common, pixel| common & pixel) == ALPHA
}

/// Sets the colour of every fully transparent pixel to black.
fn clear(pixels: &mut [Pixel]) {
    let mut index = 0;
    while index < pixels.len() {
        pixels[index] = if pixels[index] & ALPHA == 0 { 0 } else { pixels[index] };
        index += 1;
    }
}

/// As [`bleed`], but in a tile that repeats, colour also comes in from the opposite edge, which is its neighbour there.
pub(super) fn bleed_wrapped(image: &mut Image, depth: u32, wrap: Wrap) {
    if wrap != Wrap::Repeat || depth == 0 {
        return bleed(image, depth);
    }
    let Size { w, h } = image.size;
    let margin = depth as i32;
    let mut surrounded = Image { size: Size::new(w + 2 * depth, h + 2 * depth), pixels: Vec::new() };
    for y in -margin..h as i32 + margin {
        let row = image.row(wrap.source_index(y, h));
        surrounded.pixels.extend((-margin..w as i32 + margin).map(|x| row[wrap.source_index(x, w) as usize]));
    }
    bleed(&mut surrounded, depth);
    cut(&surrounded, Rect { x: depth, y: depth, w, h }, image);
}

/// Gives transparent pixels the colour of their nearest neighbour that has one, ring by ring. The rings are found
/// on a bitmap, 64 pixels at a time, so only the pixels that change cost anything. Copying a colour, unlike
/// averaging several, adds no new ones, which keeps the page small.
pub(super) fn bleed(image: &mut Image, depth: u32) {
    if depth == 0 {
        return;
    }
    let width = image.size.w as usize;
    let words_per_row = width.div_ceil(64);
    // An empty row above and below, and an empty word between rows, spare the loops every edge case.
    let stride = words_per_row + 1;
    let first_word = |y: usize| (y + 1) * stride + 1;
    let mut coloured = vec![0u64; first_word(image.size.h as usize + 1) + 1];
    for (y, row) in image.pixels.chunks_exact(width).enumerate() {
        for (word, pixels) in row.chunks(64).enumerate() {
            coloured[first_word(y) + word] = visible_bits(pixels, 0);
        }
    }
    let last_word_mask = u64::MAX >> (words_per_row * 64 - width);
    let mut next = coloured.clone();
    for _ in 0..depth {
        for y in 0..image.size.h as usize {
            for word in 0..words_per_row {
                let index = first_word(y) + word;
                let uncoloured = !coloured[index] & if word + 1 == words_per_row { last_word_mask } else { u64::MAX };
                if uncoloured != 0 {
                    next[index] |= fill_word(
                        &mut image.pixels,
                        y * width + word * 64,
                        width,
                        &coloured,
                        index,
                        stride,
                        uncoloured,
                    );
                }
            }
        }
        if next == coloured {
            return;
        }
        coloured.copy_from_slice(&next);
    }
}

/// Bleeds colour one step into the 64 pixels from `first_pixel` on, and returns the bits of those that it has filled.
///
/// `coloured` is the bitmap of the pixels that have a colour, with `stride` words to a row, and `index` is the word for
/// these pixels. Only those with a bit in `uncoloured` are filled.
fn fill_word(
    pixels: &mut [Pixel],
    first_pixel: usize,
    width: usize,
    coloured: &[u64],
    index: usize,
    stride: usize,
    uncoloured: u64,
) -> u64 {
    let left_of = |index: usize| coloured[index] << 1 | coloured[index - 1] >> 63;
    let right_of = |index: usize| coloured[index] >> 1 | coloured[index + 1] << 63;
    let above = index - stride;
    let below = index + stride;
    let down = width as isize;
    // For each direction, the pixels with a coloured neighbour there, and its offset. Sides come first, being nearer.
    let neighbours = [
        (left_of(index), -1),
        (right_of(index), 1),
        (coloured[above], -down),
        (coloured[below], down),
        (left_of(above), -down - 1),
        (right_of(above), -down + 1),
        (left_of(below), down - 1),
        (right_of(below), down + 1),
    ];
    // Each pixel's direction is a number of three bits, so that one loop with one mispredicted end fills them all.
    let mut direction_bits = [0u64; 3];
    let mut waiting = uncoloured;
    for (direction, (has_colour, _)) in neighbours.into_iter().enumerate() {
        for (place, bits) in direction_bits.iter_mut().enumerate() {
            if direction >> place & 1 == 1 {
                *bits |= waiting & has_colour;
            }
        }
        waiting &= !has_colour;
    }
    let mut to_fill = uncoloured & !waiting;
    while to_fill != 0 {
        let column = to_fill.trailing_zeros();
        let [low, middle, high] = direction_bits.map(|bits| (bits >> column & 1) as usize);
        let (_, offset) = neighbours[low | middle << 1 | high << 2];
        let target = first_pixel + column as usize;
        pixels[target] = pixels[target.wrapping_add_signed(offset)] & COLOUR;
        to_fill &= to_fill - 1;
    }
    uncoloured & !waiting
}
