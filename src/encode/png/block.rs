//! Deflate blocks of whole pixels: what the matcher finds is counted and kept, or written at once.

use super::huffman::{self, BitWriter, Code, DISTANCE_SYMBOLS, LITERAL_SYMBOLS, LONGEST_CODE, Symbol};

/// The longest match, in pixels.
pub(super) const LONGEST: usize = 64;
/// Four codes of this length fit one write.
const LITERAL_LIMIT: usize = 14;
const END_OF_BLOCK: usize = 256;
const FIRST_LENGTH_SYMBOL: u32 = 257;

/// Takes what the matcher finds, in order.
pub(super) trait Sink {
    fn byte(&mut self, byte: u8);
    /// Four bytes, the first in the lowest place.
    fn pixel(&mut self, pixel: u32);
    /// A match at the position `at`, whose distance is in bytes.
    fn copy(&mut self, at: usize, pixels: usize, distance: u16);
}

#[derive(Clone, Copy)]
struct Match {
    at: u32,
    pixels: u16,
    distance: u16,
}

/// The matches of a block, and how often each symbol occurs in it.
pub(super) struct Tally {
    matches: Vec<Match>,
    /// A table for each channel keeps the increments independent.
    channels: [[u32; 256]; 4],
    pixels: [u32; LONGEST + 1],
    distances: [u32; DISTANCE_SYMBOLS],
}

impl Default for Tally {
    fn default() -> Self {
        Self { matches: Vec::new(), channels: [[0; _]; _], pixels: [0; _], distances: [0; _] }
    }
}

impl Sink for Tally {
    fn byte(&mut self, byte: u8) {
        self.channels[0][byte as usize] += 1;
    }

    #[inline(always)]
    fn pixel(&mut self, pixel: u32) {
        self.channels[0][pixel as u8 as usize] += 1;
        self.channels[1][(pixel >> 8) as u8 as usize] += 1;
        self.channels[2][(pixel >> 16) as u8 as usize] += 1;
        self.channels[3][(pixel >> 24) as usize] += 1;
    }

    #[inline(always)]
    fn copy(&mut self, at: usize, pixels: usize, distance: u16) {
        self.pixels[pixels] += 1;
        self.distances[distance_symbol(distance).number] += 1;
        self.matches.push(Match { at: at as u32, pixels: pixels as u16, distance });
    }
}

impl Tally {
    pub fn clear(&mut self) {
        self.matches.clear();
        *self = Self { matches: std::mem::take(&mut self.matches), ..Self::default() };
    }

    /// Starts a block and writes what was tallied, which is `data` from `start` on. If the block is to take `more`,
    /// every symbol gets a code.
    pub fn write<'a>(&self, mut writer: BitWriter<'a>, data: &[u8], mut start: usize, more: bool) -> Block<'a> {
        let codes = self.codes(u32::from(more));
        huffman::write_header(&mut writer, &codes.symbols, &codes.distances);
        // A local copy stays in registers.
        let mut writer = { writer };
        for &Match { at, pixels, distance } in &self.matches {
            codes.write_literals(&mut writer, &data[start..at as usize]);
            codes.write_match(&mut writer, pixels as usize, distance);
            start = at as usize + pixels as usize * 4;
        }
        codes.write_literals(&mut writer, &data[start..]);
        Block { writer, codes }
    }

    /// The codes for what was tallied, with `floor` added to the count of every byte, length and distance.
    fn codes(&self, floor: u32) -> Codes {
        let mut counts = [0; LITERAL_SYMBOLS];
        for (byte, count) in counts[..256].iter_mut().enumerate() {
            *count = floor + self.channels.iter().map(|channel| channel[byte]).sum::<u32>();
        }
        counts[END_OF_BLOCK] = 1;
        for length in 1..=LONGEST {
            counts[length_symbol(length).number] += floor + self.pixels[length];
        }
        let symbols = huffman::codes(&counts, LITERAL_LIMIT);
        let distances = huffman::codes(&self.distances.map(|count| floor + count), LONGEST_CODE);
        let mut pixels = [Code::default(); LONGEST + 1];
        for (length, code) in pixels.iter_mut().enumerate().skip(1) {
            let symbol = length_symbol(length);
            *code = join(symbols[symbol.number], symbol.extra);
        }
        Codes { symbols, pixels, distances }
    }
}

struct Codes {
    symbols: [Code; LITERAL_SYMBOLS],
    /// For each length of a match, its symbol's code with its extra bits.
    pixels: [Code; LONGEST + 1],
    distances: [Code; DISTANCE_SYMBOLS],
}

impl Codes {
    #[inline(always)]
    fn write_pixel(&self, writer: &mut BitWriter, [red, green, blue, alpha]: [u8; 4]) {
        let low = join(self.symbols[red as usize], self.symbols[green as usize]);
        writer.put_two(low, join(self.symbols[blue as usize], self.symbols[alpha as usize]));
    }

    #[inline(always)]
    fn write_literals(&self, writer: &mut BitWriter, mut bytes: &[u8]) {
        while let [red, green, blue, alpha, rest @ ..] = bytes {
            self.write_pixel(writer, [*red, *green, *blue, *alpha]);
            bytes = rest;
        }
        while let [byte, rest @ ..] = bytes {
            writer.put_code(self.symbols[*byte as usize]);
            bytes = rest;
        }
    }

    #[inline(always)]
    fn write_match(&self, writer: &mut BitWriter, pixels: usize, distance: u16) {
        let symbol = distance_symbol(distance);
        writer.put_two(self.pixels[pixels], join(self.distances[symbol.number], symbol.extra));
    }
}

/// A block whose codes are settled.
pub(super) struct Block<'a> {
    writer: BitWriter<'a>,
    codes: Codes,
}

impl<'a> Block<'a> {
    pub fn end(mut self) -> BitWriter<'a> {
        self.writer.put_code(self.codes.symbols[END_OF_BLOCK]);
        self.writer
    }
}

impl Sink for Block<'_> {
    fn byte(&mut self, byte: u8) {
        self.codes.write_literals(&mut self.writer, &[byte]);
    }

    #[inline(always)]
    fn pixel(&mut self, pixel: u32) {
        self.codes.write_pixel(&mut self.writer, pixel.to_le_bytes());
    }

    #[inline(always)]
    fn copy(&mut self, _: usize, pixels: usize, distance: u16) {
        self.codes.write_match(&mut self.writer, pixels, distance);
    }
}

/// Each doubling of the distance has two symbols, and one more extra bit.
#[inline(always)]
fn distance_symbol(distance: u16) -> Symbol {
    let value = distance as u32 - 1;
    let extra_bits = 30 - (value | 2).leading_zeros();
    let number = 2 * extra_bits + (value >> extra_bits);
    Symbol { number: number as usize, extra: Code { bits: value & ((1 << extra_bits) - 1), length: extra_bits } }
}

/// Each doubling of the length in bytes, which starts at 3, has four symbols, and one more extra bit.
fn length_symbol(pixels: usize) -> Symbol {
    let value = pixels as u32 * 4 - 3;
    let extra_bits = (value | 4).ilog2() - 2;
    let number = FIRST_LENGTH_SYMBOL + 4 * extra_bits + (value >> extra_bits);
    Symbol { number: number as usize, extra: Code { bits: value & ((1 << extra_bits) - 1), length: extra_bits } }
}

#[inline(always)]
fn join(first: Code, second: Code) -> Code {
    Code { bits: first.bits | second.bits << first.length, length: first.length + second.length }
}
