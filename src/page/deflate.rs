//! A deflate compressor for rows of RGBA pixels. It looks for matches only at whole pixels, which is a quarter of a
//! general compressor's work and loses next to nothing, and it writes a literal pixel's four codes at once.

use super::huffman::{self, BitWriter, Code};

const WINDOW: usize = 32_768;
/// The longest match of whole pixels.
const LONGEST: usize = 256;
const BLOCK_BYTES: usize = 1 << 18;
const PAIR_BITS: u32 = 14;
const SINGLE_BITS: u32 = 12;
/// Four codes of this length fit one write.
const LITERAL_LIMIT: usize = 14;

/// Some literal bytes, and then a match.
#[derive(Clone, Copy)]
struct Step {
    literals: u32,
    pixels: u16,
    distance: u16,
}

pub(crate) struct Deflater {
    /// By hash, the last position of two pixels, and of one.
    pairs: Box<[u32; 1 << PAIR_BITS]>,
    singles: Box<[u32; 1 << SINGLE_BITS]>,
    steps: Vec<Step>,
    output: Vec<u8>,
}

impl Default for Deflater {
    fn default() -> Self {
        Self { pairs: Box::new([0; _]), singles: Box::new([0; _]), steps: Vec::new(), output: Vec::new() }
    }
}

/// How often each symbol occurs in a block. A table for each channel keeps the increments independent.
struct Counts {
    channels: [[u32; 256]; 4],
    pixels: [u32; LONGEST / 4 + 1],
    distances: [u32; 30],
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
    /// on a byte. Matches of a single pixel pay on unfiltered rows, where a literal pixel is dear.
    pub fn compress(&mut self, rows: &[u8], stride: usize, single_pixels: bool) -> &[u8] {
        self.pairs.fill(0);
        self.singles.fill(0);
        let block_bytes = BLOCK_BYTES.next_multiple_of(stride);
        let bound = rows.len() * 2 + rows.len().div_ceil(block_bytes) * 1024 + 16;
        let mut output = std::mem::take(&mut self.output);
        if output.len() < bound {
            output = vec![0; bound];
        }
        let mut writer = BitWriter::new(&mut output);
        for start in (0..rows.len()).step_by(block_bytes) {
            let data = &rows[..rows.len().min(start + block_bytes)];
            let counts = if single_pixels {
                self.parse::<true>(data, start, stride)
            } else {
                self.parse::<false>(data, start, stride)
            };
            writer = write_block(writer, &data[start..], &self.steps, &counts);
        }
        writer.sync();
        let length = writer.at;
        self.output = output;
        &self.output[..length]
    }

    /// Finds the matches from `start` on, greedily and with one probe.
    fn parse<const SINGLE_PIXELS: bool>(&mut self, data: &[u8], start: usize, stride: usize) -> Counts {
        let mut counts = Counts { channels: [[0; _]; _], pixels: [0; _], distances: [0; _] };
        let (pairs, singles) = (&mut *self.pairs, &mut *self.singles);
        self.steps.clear();
        let mut literals_from = start;
        for row in (start..data.len()).step_by(stride) {
            counts.channels[0][data[row] as usize] += 1;
            let data = &data[..row + stride];
            let mut at = row + 1;
            while at + 8 <= data.len() {
                let pair = pair_at(data, at);
                let slot = &mut pairs[hash(pair, PAIR_BITS)];
                let mut earlier = *slot as usize;
                *slot = at as u32;
                let mut single = 0;
                if SINGLE_PIXELS {
                    let slot = &mut singles[hash(pair << 32, SINGLE_BITS)];
                    single = *slot as usize;
                    *slot = at as u32;
                }
                let length = if pair_at(data, earlier) == pair && at - earlier <= WINDOW {
                    match_length(data, earlier, at)
                } else if SINGLE_PIXELS && pair_at(data, single) as u32 == pair as u32 && at - single <= WINDOW {
                    earlier = single;
                    4
                } else {
                    counts.channels[0][pair as u8 as usize] += 1;
                    counts.channels[1][(pair >> 8) as u8 as usize] += 1;
                    counts.channels[2][(pair >> 16) as u8 as usize] += 1;
                    counts.channels[3][(pair >> 24) as u8 as usize] += 1;
                    at += 4;
                    continue;
                };
                let distance = (at - earlier) as u16;
                counts.pixels[length / 4] += 1;
                counts.distances[distance_symbol(distance).0] += 1;
                self.steps.push(Step { literals: (at - literals_from) as u32, pixels: (length / 4) as u16, distance });
                at += length;
                literals_from = at;
                // Without the ends of matches, the tables would forget how a run leads into what follows it.
                if length > 4 && at + 4 <= data.len() {
                    let (before_last, last) = (pair_at(data, at - 8), pair_at(data, at - 4));
                    pairs[hash(before_last, PAIR_BITS)] = at as u32 - 8;
                    pairs[hash(last, PAIR_BITS)] = at as u32 - 4;
                    if SINGLE_PIXELS {
                        singles[hash(before_last << 32, SINGLE_BITS)] = at as u32 - 8;
                        singles[hash(last << 32, SINGLE_BITS)] = at as u32 - 4;
                    }
                }
            }
            data[at..].iter().for_each(|&byte| counts.channels[0][byte as usize] += 1);
        }
        counts
    }
}

/// The first two pixels are known to match.
#[inline(always)]
fn match_length(data: &[u8], earlier: usize, at: usize) -> usize {
    let most = if data.len() - at < LONGEST { data.len() - at } else { LONGEST };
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

/// A distance's symbol and its extra bits.
#[inline(always)]
fn distance_symbol(distance: u16) -> (usize, Code) {
    let value = distance as u32 - 1;
    let length = 30 - (value | 2).leading_zeros();
    ((2 * length + (value >> length)) as usize, Code { bits: value & ((1 << length) - 1), length })
}

/// The same for a length in bytes.
fn length_symbol(bytes: u32) -> (usize, Code) {
    let value = bytes - 3;
    let length = (value | 4).ilog2() - 2;
    ((257 + 4 * length + (value >> length)) as usize, Code { bits: value & ((1 << length) - 1), length })
}

#[inline(always)]
fn join(first: Code, second: Code) -> Code {
    Code { bits: first.bits | second.bits << first.length, length: first.length + second.length }
}

/// The writer comes and goes by value, which keeps it in registers.
fn write_block<'a>(mut writer: BitWriter<'a>, data: &[u8], steps: &[Step], counts: &Counts) -> BitWriter<'a> {
    let mut symbols = [0; 286];
    for (byte, count) in symbols[..256].iter_mut().enumerate() {
        *count = counts.channels.iter().map(|channel| channel[byte]).sum();
    }
    symbols[256] = 1;
    let lengths = || (1..=LONGEST / 4).map(|pixels| (pixels, length_symbol(pixels as u32 * 4)));
    lengths().for_each(|(pixels, (symbol, _))| symbols[symbol] += counts.pixels[pixels]);
    let (codes, distance_codes) = (huffman::codes(&symbols, LITERAL_LIMIT), huffman::codes(&counts.distances, 15));
    let mut pixel_codes = [Code::default(); LONGEST / 4 + 1];
    lengths().for_each(|(pixels, (symbol, extra))| pixel_codes[pixels] = join(codes[symbol], extra));
    huffman::write_header(&mut writer, &codes, &distance_codes);

    let mut writer = { writer };
    let mut at = 0;
    for step in steps {
        write_literals(&mut writer, &data[at..at + step.literals as usize], &codes);
        let (symbol, extra) = distance_symbol(step.distance);
        let (length, distance) = (pixel_codes[step.pixels as usize], join(distance_codes[symbol], extra));
        writer.put(length.bits as u64 | (distance.bits as u64) << length.length, length.length + distance.length);
        at += step.literals as usize + step.pixels as usize * 4;
    }
    write_literals(&mut writer, &data[at..], &codes);
    writer.put_code(codes[256]);
    writer
}

#[inline(always)]
fn write_literals(writer: &mut BitWriter, mut bytes: &[u8], codes: &[Code; 286]) {
    while let [red, green, blue, alpha, rest @ ..] = bytes {
        let low = join(codes[*red as usize], codes[*green as usize]);
        let high = join(codes[*blue as usize], codes[*alpha as usize]);
        writer.put(low.bits as u64 | (high.bits as u64) << low.length, low.length + high.length);
        bytes = rest;
    }
    while let [byte, rest @ ..] = bytes {
        writer.put_code(codes[*byte as usize]);
        bytes = rest;
    }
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
            single_pixels: bool,
            mut random: u64,
        ) {
            let stride = 1 + width * 4;
            let rows: Vec<u8> = (0..stride * height).map(|at| {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                byte(kind, random >> 24, at)
            }).collect();
            let mut deflater = Deflater::default();
            // Twice, as two bands of a page: the second must follow the first, and owe it nothing.
            let band = deflater.compress(&rows, stride, single_pixels).to_vec();
            prop_assert_eq!(&band, deflater.compress(&rows, stride, single_pixels));
            let mut inflated = Vec::new();
            flate2::read::DeflateDecoder::new(&[&band[..], &band, &[3, 0]].concat()[..]).read_to_end(&mut inflated)?;
            prop_assert!(inflated == rows.repeat(2));
        }
    }
}
