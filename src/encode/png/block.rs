//! Writes deflate blocks whose matches are whole pixels long.
//!
//! A block's Huffman codes come first in the stream, but depend on its content. So the matcher's output first goes into
//! a [`Tally`], which counts the symbols and keeps the matches. The tally then makes the codes and writes what it has
//! kept. That leaves an open [`Block`], which writes any further output of the matcher at once, with the same codes.

use crate::encode::huffman::{self, BitCode, BitWriter, CodedLengths, LONGEST_CODE, Symbol};

/// The size of the alphabet that holds the literal bytes, the end of a block, and the lengths of matches.
const LITERAL_SYMBOLS: usize = 286;
/// The size of the alphabet for the distances of matches.
const DISTANCE_SYMBOLS: usize = 30;

/// The longest match, in pixels.
pub(super) const MAX_MATCH_PIXELS: usize = 64;
/// The most bits in the code of a literal or a length. A pixel's four codes then fit one write of 56 bits.
const LONGEST_LITERAL_CODE: usize = 14;
/// The symbol that ends a block.
const END_OF_BLOCK: usize = 256;
/// The symbol for the shortest length of a match. Those for longer ones follow it.
const FIRST_LENGTH_SYMBOL: u32 = 257;

/// A receiver of the literals and matches that the matcher finds, in the order of the data.
pub(super) trait Sink {
    /// Takes one literal byte.
    fn byte(&mut self, byte: u8);
    /// Takes four literal bytes, the first in the lowest bits.
    fn pixel(&mut self, pixel: u32);
    /// Takes a match of `pixels` pixels, which starts at the byte `position` and repeats the data `distance` bytes
    /// earlier.
    fn back_reference(&mut self, position: usize, pixels: usize, distance: u16);
}

/// A stretch of pixels that repeats earlier ones.
#[derive(Clone, Copy)]
struct Match {
    /// The offset in bytes at which the match starts.
    position: u32,
    /// The length in pixels.
    pixels: u16,
    /// How many bytes earlier the same pixels start.
    distance: u16,
}

/// The matches of a block, and how often each symbol occurs in it.
pub(super) struct Tally {
    matches: Vec<Match>,
    /// How often each byte occurs as a literal. A table for each channel keeps the increments independent.
    channels: [[u32; 256]; 4],
    /// The number of matches of each length in pixels.
    lengths: [u32; MAX_MATCH_PIXELS + 1],
    /// How often each distance symbol occurs.
    distances: [u32; DISTANCE_SYMBOLS],
}

impl Default for Tally {
    fn default() -> Self {
        Self { matches: Vec::new(), channels: [[0; _]; _], lengths: [0; _], distances: [0; _] }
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
    fn back_reference(&mut self, position: usize, pixels: usize, distance: u16) {
        self.lengths[pixels] += 1;
        self.distances[distance_symbol(distance).number] += 1;
        self.matches.push(Match { position: position as u32, pixels: pixels as u16, distance });
    }
}

impl Tally {
    /// Empties the tally, but keeps the memory of its list of matches.
    pub fn clear(&mut self) {
        self.matches.clear();
        *self = Self { matches: std::mem::take(&mut self.matches), ..Self::default() };
    }

    /// Starts a block, writes what was tallied, which is `data` from `start` on, and returns the block still open.
    ///
    /// With `expects_more`, every symbol gets a code, so that the block can go on with data that was not tallied.
    pub fn write<'a>(&self, mut writer: BitWriter<'a>, data: &[u8], mut start: usize, expects_more: bool) -> Block<'a> {
        let codes = self.codes(u32::from(expects_more));
        write_header(&mut writer, &codes.symbols, &codes.distances);
        // A local copy stays in registers.
        let mut writer = { writer };
        for &Match { position, pixels, distance } in &self.matches {
            codes.write_literals(&mut writer, &data[start..position as usize]);
            codes.write_match(&mut writer, pixels as usize, distance);
            start = position as usize + pixels as usize * 4;
        }
        codes.write_literals(&mut writer, &data[start..]);
        Block { writer, codes }
    }

    /// Builds the Huffman codes for what was tallied, with `floor` added to the count of every byte, length and
    /// distance.
    fn codes(&self, floor: u32) -> Codes {
        let mut counts = [0; LITERAL_SYMBOLS];
        for (byte, count) in counts[..256].iter_mut().enumerate() {
            *count = floor + self.channels.iter().map(|channel| channel[byte]).sum::<u32>();
        }
        counts[END_OF_BLOCK] = 1;
        for length in 1..=MAX_MATCH_PIXELS {
            counts[length_symbol(length).number] += floor + self.lengths[length];
        }
        let symbols = huffman::build_codes(&counts, LONGEST_LITERAL_CODE);
        let distances = huffman::build_codes(&self.distances.map(|count| floor + count), LONGEST_CODE);
        let mut lengths = [BitCode::default(); MAX_MATCH_PIXELS + 1];
        for (length, code) in lengths.iter_mut().enumerate().skip(1) {
            let symbol = length_symbol(length);
            *code = concat_codes(symbols[symbol.number], symbol.extra);
        }
        Codes { symbols, lengths, distances }
    }
}

/// The Huffman codes of one block.
struct Codes {
    /// The codes of the literal bytes, the end of the block and the length symbols.
    symbols: [BitCode; LITERAL_SYMBOLS],
    /// For each length of a match in pixels, its symbol's code followed by its extra bits.
    lengths: [BitCode; MAX_MATCH_PIXELS + 1],
    /// The codes of the distance symbols.
    distances: [BitCode; DISTANCE_SYMBOLS],
}

impl Codes {
    /// Writes four literal bytes in one step.
    #[inline(always)]
    fn write_pixel(&self, writer: &mut BitWriter, [red, green, blue, alpha]: [u8; 4]) {
        let low = concat_codes(self.symbols[red as usize], self.symbols[green as usize]);
        let high = concat_codes(self.symbols[blue as usize], self.symbols[alpha as usize]);
        writer.put_two(low, high);
    }

    /// Writes bytes as literals, four at a time for as long as that is possible.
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
        writer.put_two(self.lengths[pixels], concat_codes(self.distances[symbol.number], symbol.extra));
    }
}

/// An open block whose header is written, so that it can write literals and matches as they are found.
pub(super) struct Block<'a> {
    writer: BitWriter<'a>,
    codes: Codes,
}

impl<'a> Block<'a> {
    /// Writes the symbol that ends the block, and gives the writer back.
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
    fn back_reference(&mut self, _: usize, pixels: usize, distance: u16) {
        self.codes.write_match(&mut self.writer, pixels, distance);
    }
}

/// The deflate symbol for a distance in bytes. Each doubling of the distance has two symbols, and one more extra bit.
#[inline(always)]
fn distance_symbol(distance: u16) -> Symbol {
    let value = distance as u32 - 1;
    let extra_bits = 30 - (value | 2).leading_zeros();
    let number = 2 * extra_bits + (value >> extra_bits);
    Symbol { number: number as usize, extra: BitCode { bits: value & ((1 << extra_bits) - 1), length: extra_bits } }
}

/// The deflate symbol for a match of so many pixels. Lengths start at 3 bytes, and each doubling has four symbols, and
/// one more extra bit.
fn length_symbol(pixels: usize) -> Symbol {
    let value = pixels as u32 * 4 - 3;
    let extra_bits = (value | 4).ilog2() - 2;
    let number = FIRST_LENGTH_SYMBOL + 4 * extra_bits + (value >> extra_bits);
    Symbol { number: number as usize, extra: BitCode { bits: value & ((1 << extra_bits) - 1), length: extra_bits } }
}

/// Concatenates two codes, which together must fit 32 bits.
#[inline(always)]
fn concat_codes(first: BitCode, second: BitCode) -> BitCode {
    BitCode { bits: first.bits | second.bits << first.length, length: first.length + second.length }
}

/// Writes the header of a block that has dynamic codes and is not the final one.
fn write_header(
    writer: &mut BitWriter,
    literals: &[BitCode; LITERAL_SYMBOLS],
    distances: &[BitCode; DISTANCE_SYMBOLS],
) {
    const DYNAMIC_NOT_FINAL: u64 = 0b100;
    writer.put(DYNAMIC_NOT_FINAL, 3);
    // HLIT and HDIST of RFC 1951: the size of each alphabet, less the least that it can be.
    writer.put(LITERAL_SYMBOLS as u64 - 257, 5);
    writer.put(DISTANCE_SYMBOLS as u64 - 1, 5);
    let lengths = CodedLengths::of(literals.iter().chain(distances));
    lengths.write_alphabet(writer, [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);
    lengths.write_lengths(writer);
}

/// Writes an empty stored block, so that the stream ends on a byte and more blocks can be appended.
pub(super) fn sync_flush(writer: &mut BitWriter) {
    const STORED_NOT_FINAL: u64 = 0b000;
    const NO_LENGTH_AND_ITS_COMPLEMENT: u64 = 0xffff_0000;
    writer.put(STORED_NOT_FINAL, 3);
    let padding = writer.bits_written().next_multiple_of(8) - writer.bits_written();
    writer.put(0, padding as u32);
    writer.put(NO_LENGTH_AND_ITS_COMPLEMENT, 32);
}
