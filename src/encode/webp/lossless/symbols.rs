//! The symbols that stand for pixels and for copies of them.
//!
//! The format has five alphabets. Here they follow each other in one range of numbers, so that one array holds the
//! counts, costs or codes of them all.

use std::ops::Range;

use crate::encode::huffman::{BitCode, Symbol};
use crate::support::sorting::Sorting;

/// A pixel as the format numbers it: alpha in the highest byte, and then red, green and blue.
pub(super) type Argb = u32;

/// The colour cache has two to the power of this many entries.
pub(super) const CACHE_BITS: u32 = 11;
/// The most pixels in one copy.
pub(super) const LONGEST_COPY: usize = 4096;
/// The number of nearby pixels that have short codes of their own.
const NEIGHBOURS: usize = 120;
/// The most pixels that a copy can reach back.
pub(super) const WINDOW: usize = (1 << 20) - NEIGHBOURS;

/// The symbols for the lengths of copies, which are part of [`GREEN`].
pub(super) const LENGTHS: Range<usize> = 256..280;
/// The alphabet that starts each token: a value of green, the length of a copy, or an entry of the colour cache.
pub(super) const GREEN: Range<usize> = 0..LENGTHS.end + (1 << CACHE_BITS);
pub(super) const RED: Range<usize> = GREEN.end..GREEN.end + 256;
pub(super) const BLUE: Range<usize> = RED.end..RED.end + 256;
pub(super) const ALPHA: Range<usize> = BLUE.end..BLUE.end + 256;
pub(super) const DISTANCE: Range<usize> = ALPHA.end..ALPHA.end + 40;
/// The alphabets, in the order in which a file describes their codes.
pub(super) const ALPHABETS: [Range<usize>; 5] = [GREEN, RED, BLUE, ALPHA, DISTANCE];

/// A value for each symbol of all alphabets.
pub(super) type PerSymbol<T> = [T; DISTANCE.end];

/// The symbols that spell out a pixel, in the order in which they are written.
#[inline(always)]
pub(super) fn literal(pixel: Argb) -> [usize; 4] {
    let [blue, green, red, alpha] = pixel.to_le_bytes().map(usize::from);
    [green, RED.start + red, BLUE.start + blue, ALPHA.start + alpha]
}

/// The entry of the colour cache that a pixel goes to.
#[inline(always)]
pub(super) fn cache_entry(pixel: Argb) -> usize {
    (pixel.wrapping_mul(0x1e35_a7bd) >> (32 - CACHE_BITS)) as usize
}

/// The symbol for a pixel that is in the colour cache.
#[inline(always)]
pub(super) fn cached(pixel: Argb) -> usize {
    LENGTHS.end + cache_entry(pixel)
}

#[inline(always)]
pub(super) fn length(length: u32) -> Symbol {
    with_extra_bits(LENGTHS.start, length)
}

#[inline(always)]
pub(super) fn distance(distance_code: u32) -> Symbol {
    with_extra_bits(DISTANCE.start, distance_code)
}

/// Spells a number from 1 up as a symbol for its two highest bits, with the others as extra bits.
#[inline(always)]
fn with_extra_bits(first_symbol: usize, number: u32) -> Symbol {
    let value = number - 1;
    let extra_bits = (value | 2).ilog2() - 1;
    let number = first_symbol + (2 * extra_bits + (value >> extra_bits)) as usize;
    Symbol { number, extra: BitCode { bits: value & ((1 << extra_bits) - 1), length: extra_bits } }
}

/// Turns distances in pixels into the format's codes for them, which are small for pixels that lie near on the page.
pub(super) struct DistanceCodes {
    /// The code of each distance up to the farthest neighbour's.
    near: Vec<u32>,
}

impl DistanceCodes {
    pub fn new(width: usize) -> Self {
        let mut neighbours: Vec<(isize, isize)> = (0..8).flat_map(|up| (-7..=8).map(move |left| (left, up))).collect();
        neighbours.retain(|&(left, up)| up > 0 || left > 0);
        neighbours.order_by_key(|&(left, up)| (left * left + up * up, left.abs(), left < 0));
        let mut near: Vec<u32> = (0..=7 * width + 8).map(|distance| (distance + NEIGHBOURS) as u32).collect();
        // On a narrow page several neighbours are the same pixel, and the lowest code wins.
        for (index, (left, up)) in neighbours.into_iter().enumerate().rev() {
            near[(left + up * width as isize).max(0) as usize] = index as u32 + 1;
        }
        Self { near }
    }

    #[inline(always)]
    pub fn of(&self, distance: usize) -> u32 {
        self.near.get(distance).copied().unwrap_or((distance + NEIGHBOURS) as u32)
    }
}
