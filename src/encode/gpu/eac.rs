//! Encodes the alpha half of an ETC2 block, which is called EAC, so that alpha 0 and 255 are exact.
//!
//! A texel's alpha is `base + multiplier * modifier`, clamped to a byte. So an end is exact whenever the outermost
//! modifier reaches it or goes past it.

use super::alpha::alpha_of;
use crate::model::Pixel;

/// The first half of each table of modifiers, from the Khronos Data Format Specification. For each `m` here, the second
/// half has `-m - 1`.
const TABLES: [[i16; 4]; 16] = [
    [-3, -6, -9, -15],
    [-3, -7, -10, -13],
    [-2, -5, -8, -13],
    [-2, -4, -6, -13],
    [-3, -6, -8, -12],
    [-3, -7, -9, -11],
    [-4, -7, -8, -11],
    [-3, -5, -8, -11],
    [-2, -6, -8, -10],
    [-2, -5, -8, -10],
    [-2, -4, -8, -10],
    [-2, -5, -7, -10],
    [-3, -4, -7, -10],
    [-1, -2, -3, -10],
    [-4, -6, -8, -9],
    [-3, -5, -7, -9],
];
const MAX_MULTIPLIER: i16 = 15;

/// The part of a block that decides which eight values its texels choose from.
#[derive(Clone, Copy)]
struct Header {
    base: i16,
    multiplier: i16,
    table: usize,
}

impl Header {
    /// The alpha that each index stands for.
    fn palette(self) -> [u8; 8] {
        std::array::from_fn(|index| {
            let modifier = TABLES[self.table][index % 4];
            let modifier = if index < 4 { modifier } else { -modifier - 1 };
            (self.base + self.multiplier * modifier).clamp(0, 255) as u8
        })
    }

    /// The sum of the squared errors, if each texel takes its nearest value.
    fn error(self, alphas: &[u8; 16]) -> u32 {
        let mut errors = [u8::MAX; 16];
        for value in self.palette() {
            for (error, alpha) in errors.iter_mut().zip(alphas) {
                *error = alpha.abs_diff(value).min(*error);
            }
        }
        errors.iter().map(|&error| u32::from(error).pow(2)).sum()
    }
}

/// Encodes the alpha of a block of 4×4 pixels.
pub(super) fn encode(block: &[Pixel]) -> [u8; 8] {
    // ETC counts texels column by column.
    let alphas: [u8; 16] = std::array::from_fn(|texel| alpha_of(block[texel % 4 * 4 + texel / 4]));
    let header = best_header(&alphas);
    let palette = header.palette();
    let mut bits = (header.base as u64) << 8 | (header.multiplier as u64) << 4 | header.table as u64;
    for alpha in alphas {
        let nearest = (0..8).min_by_key(|&index| palette[index].abs_diff(alpha)).unwrap_or(0);
        bits = bits << 3 | nearest as u64;
    }
    bits.to_be_bytes()
}

/// Tries each table with the multipliers and bases that just span the alphas, and keeps the ends exact.
fn best_header(alphas: &[u8; 16]) -> Header {
    let lowest = i16::from(alphas.iter().fold(255, |lowest, &alpha| alpha.min(lowest)));
    let highest = i16::from(alphas.iter().fold(0, |highest, &alpha| alpha.max(highest)));
    // This one reaches both ends.
    let mut best = Header { base: 128, multiplier: MAX_MULTIPLIER, table: 0 };
    let mut least_error = best.error(alphas);
    for (table, modifiers) in TABLES.iter().enumerate() {
        let reach_down = -modifiers[3];
        let reach_up = reach_down - 1;
        let too_short = (highest - lowest) / (reach_down + reach_up);
        for multiplier in too_short.max(1)..=(too_short + 2).min(MAX_MULTIPLIER) {
            let from_lowest = lowest + multiplier * reach_down;
            let from_highest = highest - multiplier * reach_up;
            for base in [from_lowest, from_highest, (from_lowest + from_highest) / 2] {
                let base = base.clamp(0, 255);
                if (lowest == 0 && base > from_lowest) || (highest == 255 && base < from_highest) {
                    continue;
                }
                let header = Header { base, multiplier, table };
                let error = header.error(alphas);
                if error < least_error {
                    best = header;
                    least_error = error;
                }
            }
        }
    }
    best
}
