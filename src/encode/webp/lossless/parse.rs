//! Turns one band of a page into tokens.
//!
//! A copy is taken wherever it costs less than spelling its pixels out, judged by the symbols of the band so far.

use std::ops::Range;

use super::costs::{self, BIT};
use super::matcher::Matcher;
use super::symbols::{self, Argb, CACHE_BITS, DistanceCodes, PerSymbol};
use super::tokens::{SQUARE_SIDE, Token, Tokens};
use crate::model::Effort;

/// What a pixel is taken to cost, when a longer copy is weighed against a cheaper one.
const PIXEL_COST: i32 = 4 * BIT as i32;
/// The most tokens between two updates of the costs.
const UPDATE_TOKENS: usize = 1 << 13;
/// At `best` effort, a copy that is shorter than this gives way to a better one at the next pixel.
const LAZY_LENGTH: usize = 32;
/// After this many pixels without a copy from afar, the art is taken to be too noisy for those. Looking for one mostly
/// waits for memory, so below `best` effort that is then done only once in [`NOISY_STRIDE`] pixels.
const NOISY_PIXELS: usize = 96;
const NOISY_STRIDE: usize = 4;

/// Turns these rows of a page into tokens, with one list for each row of squares.
pub(super) fn parse(page: &[Argb], width: usize, rows: Range<usize>, effort: Effort) -> Vec<Tokens<'_>> {
    match effort {
        Effort::Fast | Effort::Default => Parser::<1>::new(page, width, &rows, effort).parse(rows),
        Effort::Best => Parser::<32>::new(page, width, &rows, effort).parse(rows),
    }
}

/// A copy that could be made at some pixel.
#[derive(Clone, Copy)]
struct Candidate {
    length: usize,
    distance: usize,
    cost: u32,
    /// What it is estimated to save.
    gain: i32,
}

impl Candidate {
    const NONE: Self = Self { length: 0, distance: 0, cost: 0, gain: i32::MIN };
}

/// The state of one band. It tries the last `DEPTH` places at which the next pixels were seen.
struct Parser<'p, const DEPTH: usize> {
    /// The page, down to the end of the band.
    pixels: &'p [Argb],
    width: usize,
    matcher: Matcher<'p, DEPTH>,
    distance_codes: DistanceCodes,
    /// The distance of the last copy from afar. A frame often goes on like another after a few changed pixels.
    last_distance: usize,
    /// The index after that copy.
    end_of_far_copy: usize,
    /// The decoder's colour cache, as far as this band has filled it. Other entries hold a pixel that does not belong
    /// there, and so match none.
    cache: [Argb; 1 << CACHE_BITS],
    counts: PerSymbol<u32>,
    costs: PerSymbol<u8>,
}

impl<'p, const DEPTH: usize> Parser<'p, DEPTH> {
    fn new(page: &'p [Argb], width: usize, rows: &Range<usize>, effort: Effort) -> Self {
        let pixels = &page[..rows.end * width];
        let mut cache = [0; _];
        cache[symbols::cache_entry(0)] = 1;
        Self {
            pixels,
            width,
            matcher: Matcher::new(pixels, rows.start * width, effort),
            distance_codes: DistanceCodes::new(width),
            last_distance: 1,
            end_of_far_copy: rows.start * width,
            cache,
            counts: [0; _],
            costs: [6 * BIT as u8; _],
        }
    }

    fn parse(mut self, rows: Range<usize>) -> Vec<Tokens<'p>> {
        let mut at = rows.start * self.width;
        let mut token_count = 0;
        let mut next_update = 256;
        let mut lists = Vec::new();
        for top in rows.step_by(SQUARE_SIDE) {
            let mut tokens = Tokens::new(self.pixels, self.width, at);
            let end = self.pixels.len().min((top + SQUARE_SIDE) * self.width);
            while at < end {
                let token = self.next_token(&mut at);
                token.count(&mut self.counts);
                tokens.push(token);
                token_count += 1;
                if token_count == next_update {
                    self.costs = costs::of_symbols(&self.counts);
                    next_update += next_update.min(UPDATE_TOKENS);
                }
            }
            lists.push(tokens);
        }
        lists
    }

    /// Chooses the token for the pixel at an index, and moves the index past what it covers.
    #[inline(always)]
    fn next_token(&mut self, at: &mut usize) -> Token {
        let start = *at;
        let copy = self.best_copy(start);
        if copy.length == 0 || !self.pays(start, copy) || (DEPTH > 1 && self.is_next_better(start, copy)) {
            let pixel = self.pixels[start];
            let token = if self.is_cached(pixel) { Token::Cached(pixel) } else { Token::Literal(pixel) };
            self.cache[symbols::cache_entry(pixel)] = pixel;
            *at += 1;
            return token;
        }

        *at += copy.length;
        // Of a run of one colour, only the end is worth noting.
        let noted = if copy.distance == 1 { start.max(at.saturating_sub(4))..*at } else { start..*at };
        for &pixel in &self.pixels[noted.clone()] {
            self.cache[symbols::cache_entry(pixel)] = pixel;
        }
        self.matcher.pass_over(noted);
        if copy.distance != 1 && copy.distance != self.width {
            self.last_distance = copy.distance;
            self.end_of_far_copy = *at;
        }
        Token::Copy { length: copy.length as u32, distance_code: self.distance_codes.of(copy.distance) }
    }

    #[inline(always)]
    fn best_copy(&mut self, at: usize) -> Candidate {
        let mut best = Candidate::NONE;
        let is_noisy = DEPTH == 1 && at - self.end_of_far_copy > NOISY_PIXELS;
        let [long, short] = if is_noisy && !at.is_multiple_of(NOISY_STRIDE) {
            self.matcher.note(at);
            [[0; DEPTH]; 2]
        } else {
            self.matcher.distances(at)
        };
        for distance in [1, self.width, self.last_distance] {
            self.consider(at, distance, &mut best);
        }
        for step in 0..DEPTH {
            self.consider(at, long[step], &mut best);
            self.consider(at, short[step], &mut best);
        }
        best
    }

    /// Makes the copy from this distance the `best`, if it gains more.
    #[inline(always)]
    fn consider(&self, at: usize, distance: usize, best: &mut Candidate) {
        let length = self.matcher.length(at, distance, best.length);
        if length == 0 {
            return;
        }
        let mut cost = 0;
        for symbol in [symbols::length(length as u32), symbols::distance(self.distance_codes.of(distance))] {
            cost += u32::from(self.costs[symbol.number]) + symbol.extra.length * BIT;
        }
        let gain = length as i32 * PIXEL_COST - cost as i32;
        if gain > best.gain {
            *best = Candidate { length, distance, cost, gain };
        }
    }

    /// Whether a copy costs less than its pixels would one by one.
    #[inline(always)]
    fn pays(&self, at: usize, copy: Candidate) -> bool {
        let mut sum = 0;
        self.pixels[at..at + copy.length].iter().any(|&pixel| {
            sum += self.cost_alone(pixel);
            sum > copy.cost
        })
    }

    /// Whether it is better to spell out one pixel, and to copy from the next on.
    fn is_next_better(&mut self, at: usize, copy: Candidate) -> bool {
        if copy.length >= LAZY_LENGTH || at + 1 == self.pixels.len() {
            return false;
        }
        let next = self.best_copy(at + 1);
        next.length >= copy.length && next.gain + PIXEL_COST - self.cost_alone(self.pixels[at]) as i32 > copy.gain
    }

    #[inline(always)]
    fn is_cached(&self, pixel: Argb) -> bool {
        self.cache[symbols::cache_entry(pixel)] == pixel
    }

    #[inline(always)]
    fn cost_alone(&self, pixel: Argb) -> u32 {
        let cost = |symbol: usize| u32::from(self.costs[symbol]);
        if self.is_cached(pixel) {
            return cost(symbols::cached(pixel)).max(BIT);
        }
        symbols::literal(pixel).into_iter().map(cost).sum::<u32>().max(BIT)
    }
}
