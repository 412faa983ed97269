//! A deflate compressor for rows of RGBA pixels. It looks for matches only at whole pixels, which is a quarter of a
//! general compressor's work and loses next to nothing, and it writes a literal pixel's four codes at once.

use super::block::{LONGEST, Sink, Tally};
use super::huffman::BitWriter;

const WINDOW: usize = 32_768;
const BLOCK_BYTES: usize = 1 << 18;
const PAIR_BITS: u32 = 14;
const SINGLE_BITS: u32 = 12;

/// What to look for, from the quickest on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Matches {
    /// Repeats of the pixel before, which are most of the matches in filtered rows.
    Runs,
    /// Two pixels or more, anywhere in the window.
    Pairs,
    /// Single pixels too. They pay on unfiltered rows, where a literal pixel is dear.
    Singles,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Method {
    pub matches: Matches,
    /// Takes the codes from the first rows and writes the others as they are matched, which saves a pass over them.
    pub one_pass: bool,
}

#[derive(Default)]
pub(crate) struct Deflater {
    matcher: Matcher,
    tally: Tally,
    output: Vec<u8>,
}

/// By hash, the last position of two pixels, and of one.
struct Matcher {
    pairs: Box<[u32; 1 << PAIR_BITS]>,
    singles: Box<[u32; 1 << SINGLE_BITS]>,
}

impl Default for Matcher {
    fn default() -> Self {
        Self { pairs: Box::new([0; _]), singles: Box::new([0; _]) }
    }
}

#[inline(always)]
fn pair_at(data: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(*data[at..at + 8].as_array().expect("the range is eight long"))
}

#[inline(always)]
fn hash(value: u64, bits: u32) -> usize {
    (value.wrapping_mul(0x9E37_79B1_85EB_CA87) >> (64 - bits)) as usize
}

impl Deflater {
    /// Compresses rows of `stride` bytes, each a filter byte and pixels, into blocks that are not final and that end
    /// on a byte.
    pub fn compress(&mut self, rows: &[u8], stride: usize, method: Method) -> &[u8] {
        let Self { matcher, tally, output } = self;
        matcher.pairs.fill(0);
        matcher.singles.fill(0);
        let block_bytes = if method.one_pass { rows.len() } else { BLOCK_BYTES.next_multiple_of(stride) };
        let bound = rows.len() * 2 + rows.len().div_ceil(block_bytes) * 1024 + 16;
        if output.len() < bound {
            // Unlike growing it, this touches no memory.
            *output = vec![0; bound];
        }
        let mut writer = BitWriter::new(output);
        for start in (0..rows.len()).step_by(block_bytes) {
            let data = &rows[..rows.len().min(start + block_bytes)];
            let tallied = if method.one_pass { &data[..(data.len() / 12).next_multiple_of(stride)] } else { data };
            tally.clear();
            matcher.find(tallied, start, stride, method, tally);
            let mut block = tally.write(writer, tallied, start, tallied.len() < data.len());
            matcher.find(data, tallied.len(), stride, method, &mut block);
            writer = block.end();
        }
        writer.sync();
        let length = writer.at;
        &output[..length]
    }
}

impl Matcher {
    fn find(&mut self, data: &[u8], start: usize, stride: usize, method: Method, sink: &mut impl Sink) {
        for row in (start..data.len()).step_by(stride) {
            sink.byte(data[row]);
            let data = &data[..row + stride];
            match method.matches {
                Matches::Runs => find_runs(data, row + 1, sink),
                Matches::Pairs => self.find_in_row::<false>(data, row + 1, sink),
                Matches::Singles => self.find_in_row::<true>(data, row + 1, sink),
            }
        }
    }

    /// Matches from `at` to the end of `data`, greedily and with one probe.
    #[inline(never)]
    fn find_in_row<const SINGLE_PIXELS: bool>(&mut self, data: &[u8], mut at: usize, sink: &mut impl Sink) {
        let (pairs, singles) = (&mut *self.pairs, &mut *self.singles);
        while at + 8 <= data.len() {
            let pair = pair_at(data, at);
            let (pair_slot, single_slot) = (hash(pair, PAIR_BITS), hash(pair << 32, SINGLE_BITS));
            let (earlier, single) = (pairs[pair_slot] as usize, singles[single_slot] as usize);
            pairs[pair_slot] = at as u32;
            if SINGLE_PIXELS {
                singles[single_slot] = at as u32;
            }
            if pair_at(data, earlier) != pair || at - earlier > WINDOW {
                if SINGLE_PIXELS && pair_at(data, single) as u32 == pair as u32 && at - single <= WINDOW {
                    sink.copy(at, 1, (at - single) as u16);
                } else {
                    sink.pixel(pair as u32);
                }
                at += 4;
                continue;
            }
            let length = match_length(data, earlier, at);
            sink.copy(at, length / 4, (at - earlier) as u16);
            at += length;
            // Without the ends of matches, the tables would forget how a run leads into what follows it.
            if at + 4 <= data.len() {
                let (before_last, last) = (pair_at(data, at - 8), pair_at(data, at - 4));
                pairs[hash(before_last, PAIR_BITS)] = at as u32 - 8;
                pairs[hash(last, PAIR_BITS)] = at as u32 - 4;
                if SINGLE_PIXELS {
                    singles[hash(before_last << 32, SINGLE_BITS)] = at as u32 - 8;
                    singles[hash(last << 32, SINGLE_BITS)] = at as u32 - 4;
                }
            }
        }
        data[at..].iter().for_each(|&byte| sink.byte(byte));
    }
}

#[inline(never)]
fn find_runs(data: &[u8], mut at: usize, sink: &mut impl Sink) {
    data[at..at + 4].iter().for_each(|&byte| sink.byte(byte));
    at += 4;
    while at + 8 <= data.len() {
        let pair = pair_at(data, at);
        if pair == pair_at(data, at - 4) {
            let length = match_length(data, at - 4, at);
            sink.copy(at, length / 4, 4);
            at += length;
        } else {
            sink.pixel(pair as u32);
            at += 4;
        }
    }
    data[at..].iter().for_each(|&byte| sink.byte(byte));
}

/// The first two pixels are known to match.
#[inline(always)]
fn match_length(data: &[u8], earlier: usize, at: usize) -> usize {
    let most = if data.len() - at < LONGEST * 4 { data.len() - at } else { LONGEST * 4 };
    let mut length = 8;
    while length + 8 <= most {
        let difference = pair_at(data, earlier + length) ^ pair_at(data, at + length);
        if difference != 0 {
            return length + if difference as u32 == 0 { 4 } else { 0 };
        }
        length += 8;
    }
    if length < most && pair_at(data, earlier + length - 4) == pair_at(data, at + length - 4) { most } else { length }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Flat, noisy, few-coloured, and so skewed that the codes would outgrow their limit.
    fn byte(kind: u8, random: u64, at: usize) -> u8 {
        match kind {
            0 => 7,
            1 => random as u8,
            2 => {
                if at.is_multiple_of(4) {
                    (random % 3) as u8
                } else {
                    200
                }
            }
            3 => random.trailing_zeros() as u8,
            _ => (at / 4 % 8193 / 33) as u8,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_independent_inflater_restores_the_rows(
            width in prop_oneof![Just(1usize), Just(2), Just(8191), Just(8192), Just(16_384), 3..300usize],
            height in 1..12usize,
            kind in 0..5u8,
            matches in prop::sample::select(&[Matches::Runs, Matches::Pairs, Matches::Singles]),
            one_pass: bool,
            mut random: u64,
        ) {
            let stride = 1 + width * 4;
            let rows: Vec<u8> = (0..stride * height).map(|at| {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                byte(kind, random >> 24, at)
            }).collect();
            let mut deflater = Deflater::default();
            // Twice, as two bands of a page: the second must follow the first, and owe it nothing.
            let band = deflater.compress(&rows, stride, Method { matches, one_pass }).to_vec();
            prop_assert_eq!(&band, deflater.compress(&rows, stride, Method { matches, one_pass }));
            let mut inflated = Vec::new();
            flate2::read::DeflateDecoder::new(&[&band[..], &band, &[3, 0]].concat()[..]).read_to_end(&mut inflated)?;
            prop_assert!(inflated == rows.repeat(2));
        }
    }
}
