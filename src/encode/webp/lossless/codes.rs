//! The Huffman codes of one group: builds them, describes them in the header, and writes tokens with them.

use super::symbols::{self, ALPHA, ALPHABETS, BLUE, DISTANCE, GREEN, PerSymbol, RED};
use super::tokens::Token;
use crate::encode::huffman::{BitCode, BitWriter, CodedLengths, LONGEST_CODE, build_codes};

/// The most bytes that the description of one group's codes takes.
pub(super) const MOST_HEADER_BYTES: usize = DISTANCE.end + 64;
/// The most bytes that one token takes.
pub(super) const MOST_TOKEN_BYTES: usize = 8;

pub(super) struct Codes {
    codes: PerSymbol<BitCode>,
    /// For each alphabet, its only symbol if it has just one, which then takes no bits.
    only_symbols: [Option<u8>; 5],
}

impl Codes {
    pub fn new(counts: &PerSymbol<u32>) -> Self {
        fn build<const N: usize>(counts: &[u32]) -> [BitCode; N] {
            build_codes(counts.try_into().expect("it is a whole alphabet"), LONGEST_CODE)
        }
        let mut codes = [BitCode::default(); _];
        codes[GREEN].copy_from_slice(&build::<{ GREEN.end }>(&counts[GREEN]));
        for channel in [RED, BLUE, ALPHA] {
            codes[channel.clone()].copy_from_slice(&build::<256>(&counts[channel]));
        }
        codes[DISTANCE].copy_from_slice(&build::<{ DISTANCE.end - DISTANCE.start }>(&counts[DISTANCE]));
        let only_symbols = ALPHABETS.map(|alphabet| {
            let mut used = alphabet.clone().filter(|&symbol| counts[symbol] > 0);
            let first = used.next().unwrap_or(alphabet.start);
            let only = u8::try_from(first - alphabet.start).ok().filter(|_| used.next().is_none());
            if only.is_some() {
                codes[alphabet].fill(BitCode::default());
            }
            only
        });
        Self { codes, only_symbols }
    }

    /// Describes the codes to the decoder.
    pub fn write_header(&self, writer: &mut BitWriter) {
        const ONE_SYMBOL_OF_8_BITS: u64 = 0b101;
        for (alphabet, only_symbol) in ALPHABETS.into_iter().zip(self.only_symbols) {
            if let Some(symbol) = only_symbol {
                writer.put(ONE_SYMBOL_OF_8_BITS, 3);
                writer.put(symbol.into(), 8);
                continue;
            }
            let lengths = CodedLengths::of(&self.codes[alphabet]);
            // The first zero says that lengths follow, and the second that they cover the whole alphabet.
            writer.put(0, 1);
            lengths.write_alphabet(writer, [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
            writer.put(0, 1);
            lengths.write_lengths(writer);
        }
    }

    #[inline(always)]
    pub fn write(&self, token: Token, writer: &mut BitWriter) {
        match token {
            Token::Literal(pixel) => {
                let [green, red, blue, alpha] = symbols::literal(pixel).map(|symbol| self.codes[symbol]);
                writer.put_two(green, red);
                writer.put_two(blue, alpha);
            }
            Token::Cached(pixel) => writer.put_code(self.codes[symbols::cached(pixel)]),
            Token::Copy { length, distance_code } => {
                for symbol in [symbols::length(length), symbols::distance(distance_code)] {
                    writer.put_two(self.codes[symbol.number], symbol.extra);
                }
            }
        }
    }
}
