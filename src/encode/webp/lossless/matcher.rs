//! Finds earlier places of a page that have the same pixels.
//!
//! One hash table knows where some pixels in a row were last seen, and one where just a pair was. The first also knows
//! the rows above the band, which is how the frames of an animation find each other.

use std::mem;
use std::ops::Range;

use super::symbols::{Argb, LONGEST_COPY, WINDOW};
use crate::model::Effort;

/// The pixels in a key of the long table.
const LONG_KEY: usize = 4;
const LONG_BITS: u32 = 18;
const SHORT_BITS: u32 = 15;
/// The places that a chain has room for, which covers the window.
const CHAIN_LENGTH: usize = WINDOW.next_power_of_two();

/// A hash table from some pixels to the index at which they were last seen.
struct Table<const SLOTS: usize, const DEPTH: usize> {
    latest: Box<[u32; SLOTS]>,
    /// For each index, the one before it with the same hash. It is empty at a depth of one.
    chain: Vec<u32>,
}

impl<const SLOTS: usize, const DEPTH: usize> Table<SLOTS, DEPTH> {
    fn new() -> Self {
        let latest = vec![0; SLOTS].try_into().expect("it has that length");
        Self { latest, chain: vec![0; if DEPTH > 1 { CHAIN_LENGTH } else { 0 }] }
    }

    /// Notes that these pixels are at an index. Returns where they were before.
    #[inline(always)]
    fn insert(&mut self, pixels: &[Argb], at: usize) -> usize {
        let mut hash = 0u64;
        for &[first, second] in pixels.as_chunks().0 {
            let pair = u64::from(first) | u64::from(second) << 32;
            hash = (hash.rotate_left(23) ^ pair).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        let before = mem::replace(&mut self.latest[(hash >> (64 - SLOTS.ilog2())) as usize], at as u32);
        if DEPTH == 1 {
            return before as usize;
        }
        // Looking ahead has noted some indexes already.
        if before as usize != at {
            self.chain[at % CHAIN_LENGTH] = before;
        }
        self.chain[at % CHAIN_LENGTH] as usize
    }

    /// As [`Self::insert`], but returns the distances to the last places. Those are guesses, which may match nothing.
    #[inline(always)]
    fn distances(&mut self, pixels: &[Argb], at: usize) -> [usize; DEPTH] {
        let mut place = self.insert(pixels, at);
        let mut distances = [0; DEPTH];
        for distance in &mut distances {
            *distance = at.wrapping_sub(place);
            if DEPTH == 1 || *distance > WINDOW {
                break;
            }
            place = self.chain[place % CHAIN_LENGTH] as usize;
        }
        distances
    }
}

pub(super) struct Matcher<'p, const DEPTH: usize> {
    pixels: &'p [Argb],
    long: Table<{ 1 << LONG_BITS }, DEPTH>,
    short: Table<{ 1 << SHORT_BITS }, DEPTH>,
}

impl<'p, const DEPTH: usize> Matcher<'p, DEPTH> {
    /// A matcher for the pixels from the index `start` on, which knows a sample of those before.
    pub fn new(pixels: &'p [Argb], start: usize, effort: Effort) -> Self {
        let mut long = Table::new();
        let (reach, stride) = match effort {
            Effort::Fast => (WINDOW / 4, 4),
            Effort::Default => (WINDOW, 2),
            Effort::Best => (WINDOW, 1),
        };
        for at in (start.saturating_sub(reach)..start).step_by(stride) {
            if let Some(key) = pixels[at..].first_chunk::<LONG_KEY>() {
                long.insert(key, at);
            }
        }
        Self { pixels, long, short: Table::new() }
    }

    /// The distances that are worth trying at an index, from the long table and from the short one.
    #[inline(always)]
    pub fn distances(&mut self, at: usize) -> [[usize; DEPTH]; 2] {
        match self.pixels[at..].first_chunk::<LONG_KEY>() {
            Some(key) => [self.long.distances(key, at), self.short.distances(&key[..2], at)],
            None => [[0; DEPTH]; 2],
        }
    }

    /// Notes the pixels of a copy but the first, which was noted when the copy was found.
    #[inline(always)]
    pub fn pass_over(&mut self, copied: Range<usize>) {
        for at in copied.start + 1..copied.end {
            self.note(at);
        }
    }

    /// Notes the pixels at an index, so that later ones can find them.
    #[inline(always)]
    pub fn note(&mut self, at: usize) {
        if let Some(key) = self.pixels[at..].first_chunk::<LONG_KEY>() {
            self.long.insert(key, at);
            self.short.insert(&key[..2], at);
        }
    }

    /// How many pixels can be copied to an index from this distance, or 0 if they are no more than `to_beat`.
    #[inline(always)]
    pub fn length(&self, at: usize, distance: usize, to_beat: usize) -> usize {
        if distance.wrapping_sub(1) >= at.min(WINDOW) {
            return 0;
        }
        let earlier = &self.pixels[at - distance..];
        let ahead = &self.pixels[at..];
        if ahead.get(to_beat) != Some(&earlier[to_beat.min(earlier.len() - 1)]) {
            return 0;
        }
        common_length(&ahead[..ahead.len().min(LONGEST_COPY)], earlier)
    }
}

/// How many pixels are the same at the start of both. `earlier` is at least as long.
#[inline(always)]
fn common_length(ahead: &[Argb], earlier: &[Argb]) -> usize {
    let mut length = 0;
    for (a, b) in ahead.as_chunks::<4>().0.iter().zip(earlier.as_chunks::<4>().0) {
        let differing = (0..4).fold(0u32, |bits, lane| bits | u32::from(a[lane] != b[lane]) << lane);
        if differing != 0 {
            return length + differing.trailing_zeros() as usize;
        }
        length += 4;
    }
    length + ahead[length..].iter().zip(&earlier[length..]).take_while(|(a, b)| a == b).count()
}
