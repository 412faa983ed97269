//! One bit for each pixel.

use std::ops::Range;

use crate::model::{ALPHA, Pixel, Rect, Size};

#[derive(Clone)]
pub(crate) struct Mask {
    pub size: Size,
    /// The words of a row. The bits past its end are clear.
    stride: usize,
    words: Vec<u64>,
}

/// A bit for each of up to 64 pixels, set if its alpha is above `threshold`.
#[inline]
pub(crate) fn visible_bits(pixels: &[Pixel], threshold: u8) -> u64 {
    let (mut flags, threshold) = ([0u8; 64], Pixel::from_ne_bytes([0, 0, 0, threshold]));
    let mut at = 0;
    while at < pixels.len() && at < 64 {
        flags[at] = (pixels[at] & ALPHA > threshold) as u8;
        at += 1;
    }
    gathered(&flags)
}

#[inline]
fn gathered(flags: &[u8; 64]) -> u64 {
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

/// The words that a range of columns touches, each with its bits in that range.
fn spans(columns: Range<u32>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
    let Range { start, end } = columns;
    (start / 64..if start < end { end.div_ceil(64) } else { 0 }).map(move |word| {
        let from_start = u64::MAX << start.saturating_sub(word * 64);
        let to_end = u64::MAX >> (word * 64 + 64).saturating_sub(end);
        (word as usize, from_start & to_end)
    })
}

impl Mask {
    pub fn empty(size: Size) -> Self {
        let stride = size.w.div_ceil(64) as usize;
        Self { size, stride, words: vec![0; stride * size.h as usize] }
    }

    /// The pixels with alpha above `threshold`.
    pub fn of_visible(pixels: &[Pixel], size: Size, threshold: u8) -> Self {
        let mut mask = Self::empty(size);
        for (y, row) in (0..).zip(pixels.chunks_exact(size.w as usize)) {
            for (word, pixels) in mask.row_mut(y).iter_mut().zip(row.chunks(64)) {
                *word = visible_bits(pixels, threshold);
            }
        }
        mask
    }

    /// Sets the bits of a row where two rows of pixels differ in more than the colour under alpha 0.
    pub fn mark_differences(&mut self, y: u32, a: &[Pixel], b: &[Pixel]) {
        for (word, (a, b)) in self.row_mut(y).iter_mut().zip(a.chunks(64).zip(b.chunks(64))) {
            let mut flags = [0u8; 64];
            for (flag, (a, b)) in flags.iter_mut().zip(a.iter().zip(b)) {
                *flag = u8::from((a != b) & ((a | b) & ALPHA != 0));
            }
            *word |= gathered(&flags);
        }
    }

    pub(super) fn row(&self, y: u32) -> &[u64] {
        &self.words[y as usize * self.stride..][..self.stride]
    }

    pub(super) fn row_mut(&mut self, y: u32) -> &mut [u64] {
        &mut self.words[y as usize * self.stride..][..self.stride]
    }

    /// Nothing is set outside.
    pub fn has(&self, x: u32, y: u32) -> bool {
        x < self.size.w
            && y < self.size.h
            && self.words[y as usize * self.stride + x as usize / 64] >> (x % 64) & 1 == 1
    }

    pub fn fill(&mut self, y: u32, columns: Range<u32>) {
        let row = self.row_mut(y);
        spans(columns).for_each(|(word, bits)| row[word] |= bits);
    }

    pub fn count(&self, rect: Rect) -> u64 {
        let mut count = 0;
        for (word, bits) in spans(rect.x..rect.right()) {
            count += (rect.y..rect.bottom()).map(|y| u64::from((self.row(y)[word] & bits).count_ones())).sum::<u64>();
        }
        count
    }

    pub fn is_clear(&self, rect: Rect) -> bool {
        spans(rect.x..rect.right()).all(|(word, bits)| (rect.y..rect.bottom()).all(|y| self.row(y)[word] & bits == 0))
    }

    /// From the first to the last set bit among some columns of a row.
    #[inline]
    pub fn extent(&self, y: u32, columns: Range<u32>) -> Option<Range<u32>> {
        let row = self.row(y);
        let mut set =
            spans(columns).map(|(word, bits)| (word as u32 * 64, row[word] & bits)).filter(|&(_, bits)| bits != 0);
        let first = set.next()?;
        let last = set.next_back().unwrap_or(first);
        Some(first.0 + first.1.trailing_zeros()..last.0 + 64 - last.1.leading_zeros())
    }

    /// The stretches of set bits in a row.
    pub fn runs(&self, y: u32) -> impl Iterator<Item = Range<u32>> {
        let (row, mut at) = (self.row(y), 0);
        let find = move |from: u32, flip: u64| {
            let words = spans(from..self.size.w).map(|(word, bits)| (word as u32, (row[word] ^ flip) & bits));
            words.into_iter().find(|&(_, bits)| bits != 0).map(|(word, bits)| word * 64 + bits.trailing_zeros())
        };
        std::iter::from_fn(move || {
            let start = find(at, 0)?;
            at = find(start, u64::MAX).unwrap_or(self.size.w);
            Some(start..at)
        })
    }

    pub fn inverted(&self) -> Self {
        let mut inverse = Self::empty(self.size);
        for y in 0..self.size.h {
            spans(0..self.size.w).for_each(|(word, bits)| inverse.row_mut(y)[word] = !self.row(y)[word] & bits);
        }
        inverse
    }

    /// With rows for columns.
    pub fn transposed(&self) -> Self {
        let mut result = Self::empty(self.size.rotated_if(true));
        for top in (0..self.size.h).step_by(64) {
            for left in (0..self.size.w).step_by(64) {
                let mut square = [0; 64];
                for (bits, y) in square.iter_mut().zip(top..self.size.h) {
                    *bits = self.row(y)[left as usize / 64];
                }
                transpose(&mut square);
                for (bits, x) in square.into_iter().zip(left..self.size.w) {
                    result.row_mut(x)[top as usize / 64] = bits;
                }
            }
        }
        result
    }

    /// A bit for each square of `side` pixels, set if any of them is.
    pub fn reduced(self, side: u32) -> Self {
        if side == 1 {
            return self;
        }
        let mut result = Self::empty(Size::new(self.size.w.div_ceil(side), self.size.h.div_ceil(side)));
        for y in 0..self.size.h {
            self.runs(y).for_each(|run| result.fill(y / side, run.start / side..run.end.div_ceil(side)));
        }
        result
    }
}

/// Swaps the two off-diagonal quarters of ever smaller squares.
fn transpose(square: &mut [u64; 64]) {
    let (mut half, mut low_bits) = (32, u64::from(u32::MAX));
    while half > 0 {
        for rows in square.chunks_exact_mut(2 * half) {
            let (upper, lower) = rows.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differences = (*upper >> half ^ *lower) & low_bits;
                *upper ^= differences << half;
                *lower ^= differences;
            }
        }
        half /= 2;
        low_bits ^= low_bits << half;
    }
}
