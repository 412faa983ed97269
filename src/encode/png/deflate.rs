//! A deflate compressor for rows of RGBA pixels.
//!
//! It walks each row a pixel at a time, and looks up in a hash table where the next two pixels were last seen. If they
//! are still in the window, it extends that match as far as it goes; if not, the pixel is a literal. `block` turns the
//! matches and literals into bits.
//!
//! Looking for matches only at whole pixels is a quarter of a general compressor's work and loses next to nothing. It
//! also allows writing the four codes of a literal pixel at once.

use super::block::{MAX_MATCH_PIXELS, Sink, Tally};
use crate::encode::huffman::BitWriter;

/// How many bytes back deflate allows a match to refer.
const WINDOW_BYTES: usize = 32_768;
/// About how many bytes of input go into one block, which has Huffman codes of its own.
const BLOCK_BYTES: usize = 1 << 18;
/// The bits in the hash of two pixels.
const PAIR_HASH_BITS: u32 = 14;
/// The bits in the hash of one pixel.
const SINGLE_HASH_BITS: u32 = 12;

/// Which matches the compressor looks for. The quickest search is first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MatchSearch {
    /// Repeats of the pixel before, which are most of the matches in filtered rows.
    Runs,
    /// Two pixels or more, anywhere in the window.
    Pairs,
    /// Pairs, and single pixels too. Those pay on unfiltered rows, where a literal pixel takes many bits.
    Singles,
}

/// The settings of the compressor, which trade time for size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Method {
    pub search: MatchSearch,
    /// Whether to take the Huffman codes from the first rows alone, and write the other rows as they are matched. That
    /// saves a pass over them.
    pub one_pass: bool,
}

/// The compressor, with the tables and the output buffer that it reuses from call to call.
#[derive(Default)]
pub(crate) struct Deflater {
    matcher: Matcher,
    tally: Tally,
    output: Vec<u8>,
}

/// Finds matches, with hash tables of the pixels that it has passed.
struct Matcher {
    /// For each hash of two pixels, the position at which it was last seen.
    pairs: Box<[u32; 1 << PAIR_HASH_BITS]>,
    /// For each hash of one pixel, the position at which it was last seen.
    singles: Box<[u32; 1 << SINGLE_HASH_BITS]>,
}

impl Default for Matcher {
    fn default() -> Self {
        Self { pairs: Box::new([0; _]), singles: Box::new([0; _]) }
    }
}

/// Reads the two pixels at a byte position as one number, the first in the low half.
#[inline(always)]
fn pair_at(data: &[u8], position: usize) -> u64 {
    u64::from_le_bytes(*data[position..position + 8].as_array().expect("the range is eight long"))
}

/// A multiplicative hash of `bits` bits.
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
        let max_output = rows.len() * 2 + rows.len().div_ceil(block_bytes) * 1024 + 16;
        if output.len() < max_output {
            // Unlike growing the buffer, allocating a zeroed one touches no memory.
            *output = vec![0; max_output];
        }
        let mut writer = BitWriter::new(output);
        for start in (0..rows.len()).step_by(block_bytes) {
            let data = &rows[..rows.len().min(start + block_bytes)];
            let tallied = if method.one_pass { &data[..(data.len() / 12).next_multiple_of(stride)] } else { data };
            tally.clear();
            matcher.find(tallied, start, stride, method, tally);
            let expects_more = tallied.len() < data.len();
            let mut block = tally.write(writer, tallied, start, expects_more);
            matcher.find(data, tallied.len(), stride, method, &mut block);
            writer = block.end();
        }
        super::block::sync_flush(&mut writer);
        let length = writer.bytes_written;
        &output[..length]
    }
}

impl Matcher {
    /// Sends the rows of `data` from the byte `start` on to `sink`, as literals and matches.
    fn find(&mut self, data: &[u8], start: usize, stride: usize, method: Method, sink: &mut impl Sink) {
        for row in (start..data.len()).step_by(stride) {
            sink.byte(data[row]);
            let data = &data[..row + stride];
            match method.search {
                MatchSearch::Runs => find_runs(data, row + 1, sink),
                MatchSearch::Pairs => self.find_in_row::<false>(data, row + 1, sink),
                MatchSearch::Singles => self.find_in_row::<true>(data, row + 1, sink),
            }
        }
    }

    /// Sends the rest of a row, from `position` to the end of `data`, to `sink` as literals and matches.
    ///
    /// The search is greedy, and tries one candidate from each table.
    #[inline(never)]
    fn find_in_row<const SINGLE_PIXELS: bool>(&mut self, data: &[u8], mut position: usize, sink: &mut impl Sink) {
        let pairs = &mut *self.pairs;
        let singles = &mut *self.singles;
        while position + 8 <= data.len() {
            let pair = pair_at(data, position);
            let pair_slot = hash(pair, PAIR_HASH_BITS);
            let single_slot = hash(pair << 32, SINGLE_HASH_BITS);
            let earlier = pairs[pair_slot] as usize;
            let earlier_single = singles[single_slot] as usize;
            pairs[pair_slot] = position as u32;
            if SINGLE_PIXELS {
                singles[single_slot] = position as u32;
            }
            if pair_at(data, earlier) != pair || position - earlier > WINDOW_BYTES {
                if SINGLE_PIXELS
                    && pair_at(data, earlier_single) as u32 == pair as u32
                    && position - earlier_single <= WINDOW_BYTES
                {
                    sink.back_reference(position, 1, (position - earlier_single) as u16);
                } else {
                    sink.pixel(pair as u32);
                }
                position += 4;
                continue;
            }
            let length = match_length(data, earlier, position);
            sink.back_reference(position, length / 4, (position - earlier) as u16);
            position += length;
            // Enter the match's last two pixels, or the tables would forget how a run leads into what follows it.
            if position + 4 <= data.len() {
                let before_last = pair_at(data, position - 8);
                let last = pair_at(data, position - 4);
                pairs[hash(before_last, PAIR_HASH_BITS)] = position as u32 - 8;
                pairs[hash(last, PAIR_HASH_BITS)] = position as u32 - 4;
                if SINGLE_PIXELS {
                    singles[hash(before_last << 32, SINGLE_HASH_BITS)] = position as u32 - 8;
                    singles[hash(last << 32, SINGLE_HASH_BITS)] = position as u32 - 4;
                }
            }
        }
        data[position..].iter().for_each(|&byte| sink.byte(byte));
    }
}

/// Sends a row, from `position` to the end of `data`, to `sink`. The only matches are repeats of the pixel before.
#[inline(never)]
fn find_runs(data: &[u8], mut position: usize, sink: &mut impl Sink) {
    data[position..position + 4].iter().for_each(|&byte| sink.byte(byte));
    position += 4;
    while position + 8 <= data.len() {
        let pair = pair_at(data, position);
        if pair == pair_at(data, position - 4) {
            let length = match_length(data, position - 4, position);
            sink.back_reference(position, length / 4, 4);
            position += length;
        } else {
            sink.pixel(pair as u32);
            position += 4;
        }
    }
    data[position..].iter().for_each(|&byte| sink.byte(byte));
}

/// The length in bytes, of whole pixels, for which the data at `position` repeats that at `earlier`. The first two
/// pixels must be known to match.
#[inline(always)]
fn match_length(data: &[u8], earlier: usize, position: usize) -> usize {
    let max_length =
        if data.len() - position < MAX_MATCH_PIXELS * 4 { data.len() - position } else { MAX_MATCH_PIXELS * 4 };
    let mut length = 8;
    while length + 8 <= max_length {
        let difference = pair_at(data, earlier + length) ^ pair_at(data, position + length);
        if difference != 0 {
            return length + if difference as u32 == 0 { 4 } else { 0 };
        }
        length += 8;
    }
    // One pixel may be left over, which is compared together with the one before it.
    if length < max_length && pair_at(data, earlier + length - 4) == pair_at(data, position + length - 4) {
        max_length
    } else {
        length
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A byte of test data. By `kind`, the data is flat, noisy, few-coloured, so skewed that the codes would outgrow
    /// their limit, or repeated at about the size of the window.
    fn byte(kind: u8, random: u64, position: usize) -> u8 {
        match kind {
            0 => 7,
            1 => random as u8,
            2 => {
                if position.is_multiple_of(4) {
                    (random % 3) as u8
                } else {
                    200
                }
            }
            3 => random.trailing_zeros() as u8,
            _ => (position / 4 % 8193 / 33) as u8,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_independent_inflater_restores_the_rows(
            width in prop_oneof![Just(1usize), Just(2), Just(8191), Just(8192), Just(16_384), 3..300usize],
            height in 1..12usize,
            kind in 0..5u8,
            search in prop::sample::select(&[MatchSearch::Runs, MatchSearch::Pairs, MatchSearch::Singles]),
            one_pass: bool,
            mut random: u64,
        ) {
            let stride = 1 + width * 4;
            let rows: Vec<u8> = (0..stride * height).map(|position| {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                byte(kind, random >> 24, position)
            }).collect();
            let mut deflater = Deflater::default();
            // Twice, as two bands of a page: the second must follow the first, and owe it nothing.
            let band = deflater.compress(&rows, stride, Method { search, one_pass }).to_vec();
            prop_assert_eq!(&band, deflater.compress(&rows, stride, Method { search, one_pass }));
            let mut inflated = Vec::new();
            flate2::read::DeflateDecoder::new(&[&band[..], &band, &[3, 0]].concat()[..]).read_to_end(&mut inflated)?;
            prop_assert!(inflated == rows.repeat(2));
        }
    }
}
