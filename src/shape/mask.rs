//! A bitmap with one bit for each pixel. Rows are stored as 64-bit words, so most operations handle 64 pixels at once.

use std::ops::Range;

use crate::model::{ALPHA, Pixel, Rect, Size};

/// One bit for each pixel of an image, which usually says whether the pixel is visible.
#[derive(Clone)]
pub(crate) struct Mask {
    pub size: Size,
    /// The number of words in a row.
    stride: usize,
    /// The rows from the top, with the leftmost pixel in the lowest bit. The bits past the end of a row are clear.
    words: Vec<u64>,
}

/// A bit for each of up to 64 pixels, set if its alpha is above `threshold`.
#[inline]
pub(crate) fn visible_bits(pixels: &[Pixel], threshold: u8) -> u64 {
    let mut flags = [0u8; 64];
    let threshold = Pixel::from_ne_bytes([0, 0, 0, threshold]);
    let mut index = 0;
    while index < pixels.len() && index < 64 {
        flags[index] = (pixels[index] & ALPHA > threshold) as u8;
        index += 1;
    }
    pack_bits(&flags)
}

/// Packs 64 bytes that are each 0 or 1 into the bits of a word, the first byte in the lowest bit.
#[inline]
fn pack_bits(flags: &[u8; 64]) -> u64 {
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

/// The index of each word of a row that a range of columns touches, with a mask of its bits in that range.
fn word_masks(columns: Range<u32>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
    let Range { start, end } = columns;
    let end_word = if start < end { end.div_ceil(64) } else { 0 };
    (start / 64..end_word).map(move |word| {
        let from_start = u64::MAX << start.saturating_sub(word * 64);
        let to_end = u64::MAX >> (word * 64 + 64).saturating_sub(end);
        (word as usize, from_start & to_end)
    })
}

impl Mask {
    /// A mask with no bit set.
    pub fn empty(size: Size) -> Self {
        let stride = size.w.div_ceil(64) as usize;
        Self { size, stride, words: vec![0; stride * size.h as usize] }
    }

    /// A mask of the pixels whose alpha is above `threshold`.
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
            *word |= pack_bits(&flags);
        }
    }

    /// The words of a row.
    pub(super) fn row(&self, y: u32) -> &[u64] {
        &self.words[y as usize * self.stride..][..self.stride]
    }

    pub(super) fn row_mut(&mut self, y: u32) -> &mut [u64] {
        &mut self.words[y as usize * self.stride..][..self.stride]
    }

    /// Whether the bit of a pixel is set. Outside the mask, none is.
    pub fn is_set(&self, x: u32, y: u32) -> bool {
        x < self.size.w
            && y < self.size.h
            && self.words[y as usize * self.stride + x as usize / 64] >> (x % 64) & 1 == 1
    }

    /// Sets the bits of some columns in one row.
    pub fn fill(&mut self, y: u32, columns: Range<u32>) {
        let row = self.row_mut(y);
        word_masks(columns).for_each(|(word, bits)| row[word] |= bits);
    }

    /// The number of set bits in a rectangle.
    pub fn count(&self, rect: Rect) -> u64 {
        let mut count = 0;
        for (word, bits) in word_masks(rect.x..rect.right()) {
            count += (rect.y..rect.bottom()).map(|y| u64::from((self.row(y)[word] & bits).count_ones())).sum::<u64>();
        }
        count
    }

    /// Whether no bit in a rectangle is set.
    pub fn is_clear(&self, rect: Rect) -> bool {
        word_masks(rect.x..rect.right())
            .all(|(word, bits)| (rect.y..rect.bottom()).all(|y| self.row(y)[word] & bits == 0))
    }

    /// The range from the first to the last set bit among some columns of a row, or `None` if none is set.
    #[inline]
    pub fn extent(&self, y: u32, columns: Range<u32>) -> Option<Range<u32>> {
        let row = self.row(y);
        let mut set =
            word_masks(columns).map(|(word, bits)| (word as u32 * 64, row[word] & bits)).filter(|&(_, bits)| bits != 0);
        let (first_x, first_bits) = set.next()?;
        let (last_x, last_bits) = set.next_back().unwrap_or((first_x, first_bits));
        Some(first_x + first_bits.trailing_zeros()..last_x + 64 - last_bits.leading_zeros())
    }

    /// The ranges of consecutive set bits in a row, from left to right.
    pub fn runs(&self, y: u32) -> impl Iterator<Item = Range<u32>> {
        let row = self.row(y);
        // Finds the next set bit or, if `flip` is all ones, the next clear one.
        let find = move |from: u32, flip: u64| {
            let mut words = word_masks(from..self.size.w).map(|(word, bits)| (word as u32, (row[word] ^ flip) & bits));
            let (word, bits) = words.find(|&(_, bits)| bits != 0)?;
            Some(word * 64 + bits.trailing_zeros())
        };
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = find(end, 0)?;
            end = find(start, u64::MAX).unwrap_or(self.size.w);
            Some(start..end)
        })
    }

    /// A copy in which the set bits are clear and the clear bits are set.
    pub fn inverted(&self) -> Self {
        let mut inverse = Self::empty(self.size);
        for y in 0..self.size.h {
            word_masks(0..self.size.w).for_each(|(word, bits)| inverse.row_mut(y)[word] = !self.row(y)[word] & bits);
        }
        inverse
    }

    /// A copy with x and y swapped, so that its rows are the columns of this mask.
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

    /// Shrinks the mask to one bit for each square of `side` by `side` pixels, which is set if any bit in the square
    /// is.
    pub fn downscaled(self, side: u32) -> Self {
        if side == 1 {
            return self;
        }
        let mut result = Self::empty(Size::new(self.size.w.div_ceil(side), self.size.h.div_ceil(side)));
        for y in 0..self.size.h {
            for run in self.runs(y) {
                result.fill(y / side, run.start / side..run.end.div_ceil(side));
            }
        }
        result
    }
}

/// Transposes a square of 64×64 bits in place, by swapping the two off-diagonal quarters of ever smaller squares.
fn transpose(square: &mut [u64; 64]) {
    let mut half = 32;
    let mut low_bits = u64::from(u32::MAX);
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
