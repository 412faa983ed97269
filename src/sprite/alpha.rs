//! The colour under transparency: cleared, premultiplied, or bled outwards from the visible pixels.

use crate::model::{ALPHA, Alpha, COLOUR, Image, Pixel};
use crate::shape::visible_bits;

/// All but the bleeding.
pub(super) fn apply(mode: Alpha, pixels: &mut [Pixel]) {
    match mode {
        Alpha::Bleed | Alpha::Clear => clear(pixels),
        Alpha::Premultiply => premultiply(pixels),
        Alpha::Keep => {}
    }
}

fn clear(pixels: &mut [Pixel]) {
    let mut at = 0;
    while at < pixels.len() {
        pixels[at] = if pixels[at] & ALPHA == 0 { 0 } else { pixels[at] };
        at += 1;
    }
}

fn premultiply(pixels: &mut [Pixel]) {
    for pixel in pixels {
        let [red, green, blue, alpha] = pixel.to_ne_bytes();
        let scaled = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
        *pixel = Pixel::from_ne_bytes([scaled(red), scaled(green), scaled(blue), alpha]);
    }
}

/// Gives transparent pixels the colour of their nearest neighbour that has one, ring by ring. The rings are found
/// on a bitmap, 64 pixels at a time, so only the pixels that change cost anything. Copying a colour, unlike
/// averaging several, adds no new ones, which keeps the page small.
pub(super) fn bleed(image: &mut Image, depth: u32) {
    if depth == 0 {
        return;
    }
    let width = image.size.w as usize;
    let words = width.div_ceil(64);
    // An empty row above and below, and an empty word between rows, spare the loops every edge case.
    let stride = words + 1;
    let first_word = |y: usize| (y + 1) * stride + 1;
    let mut coloured = vec![0u64; first_word(image.size.h as usize + 1) + 1];
    for (y, row) in image.pixels.chunks_exact(width).enumerate() {
        for (word, pixels) in row.chunks(64).enumerate() {
            coloured[first_word(y) + word] = visible_bits(pixels, 0);
        }
    }
    let last_word_mask = u64::MAX >> (words * 64 - width);
    let mut next = coloured.clone();
    for _ in 0..depth {
        for y in 0..image.size.h as usize {
            for word in 0..words {
                let at = first_word(y) + word;
                let open = !coloured[at] & if word + 1 == words { last_word_mask } else { u64::MAX };
                if open != 0 {
                    next[at] |= fill_word(&mut image.pixels, y * width + word * 64, width, &coloured, at, stride, open);
                }
            }
        }
        if next == coloured {
            return;
        }
        coloured.copy_from_slice(&next);
    }
}

/// Colours those of the `open` pixels from `start` on that have a coloured neighbour, and returns them.
fn fill_word(
    pixels: &mut [Pixel],
    start: usize,
    width: usize,
    coloured: &[u64],
    at: usize,
    stride: usize,
    open: u64,
) -> u64 {
    let left_of = |at: usize| coloured[at] << 1 | coloured[at - 1] >> 63;
    let right_of = |at: usize| coloured[at] >> 1 | coloured[at + 1] << 63;
    let (above, below, down) = (at - stride, at + stride, width as isize);
    // The sides are nearer than the corners.
    let neighbours = [
        (left_of(at), -1),
        (right_of(at), 1),
        (coloured[above], -down),
        (coloured[below], down),
        (left_of(above), -down - 1),
        (right_of(above), -down + 1),
        (left_of(below), down - 1),
        (right_of(below), down + 1),
    ];
    let mut waiting = open;
    for (has_colour, offset) in neighbours {
        let mut served = waiting & has_colour;
        waiting &= !has_colour;
        while served != 0 {
            let target = start + served.trailing_zeros() as usize;
            pixels[target] = pixels[target.wrapping_add_signed(offset)] & COLOUR;
            served &= served - 1;
        }
    }
    open & !waiting
}
