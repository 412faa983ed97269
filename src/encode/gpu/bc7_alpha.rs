//! Encodes a BC7 block so that alpha 0 and 255 are exact.
//!
//! Modes 4 and 5 give alpha its own endpoints and indexes. With the block's lowest and highest alpha as the endpoints,
//! neither end depends on the colours.

use crate::model::Pixel;

/// One way to divide a block's bits between colour and alpha.
struct Mode {
    /// The first byte, which names the mode, no rotation, and which indexes are whose.
    header: u8,
    colour_bits: u32,
    colour_index_bits: u32,
    alpha_bits: u32,
    alpha_index_bits: u32,
}

const MODES: [Mode; 3] = [
    Mode { header: 0x20, colour_bits: 7, colour_index_bits: 2, alpha_bits: 8, alpha_index_bits: 2 },
    Mode { header: 0x10, colour_bits: 5, colour_index_bits: 2, alpha_bits: 6, alpha_index_bits: 3 },
    Mode { header: 0x90, colour_bits: 5, colour_index_bits: 3, alpha_bits: 6, alpha_index_bits: 2 },
];

/// `N` channels of a block, as points on a line between two endpoints.
struct Line<const N: usize> {
    endpoints: [[i32; N]; 2],
    indexes: [u32; 16],
    index_bits: u32,
    /// The sum of the squared errors.
    error: i32,
}

/// Encodes a block of 4×4 pixels.
pub(super) fn encode(block: &[Pixel]) -> [u8; 16] {
    let channel = |texel: usize, channel: usize| i32::from(block[texel].to_ne_bytes()[channel]);
    let colours: [[i32; 3]; 16] = std::array::from_fn(|texel| [0, 1, 2].map(|index| channel(texel, index)));
    let alphas: [[i32; 1]; 16] = std::array::from_fn(|texel| [channel(texel, 3)]);
    let colour_ends = farthest_apart(&colours);
    let alpha_ends = farthest_apart(&alphas);

    let fits = MODES.iter().map(|mode| {
        let rough = Line::new(&colours, colour_ends, mode.colour_bits, mode.colour_index_bits);
        let refined = Line::new(&colours, rough.best_ends(&colours), mode.colour_bits, mode.colour_index_bits);
        let colour = if refined.error < rough.error { refined } else { rough };
        (mode, colour, Line::new(&alphas, alpha_ends, mode.alpha_bits, mode.alpha_index_bits))
    });
    let (mode, colour, alpha) = fits.min_by_key(|(_, colour, alpha)| colour.error + alpha.error).expect("it has modes");

    let mut bits = u128::from(mode.header);
    let mut length = 8;
    let mut push = |value: u32, count: u32| {
        bits |= u128::from(value) << length;
        length += count;
    };
    for channel in 0..3 {
        for endpoint in colour.endpoints {
            push(endpoint[channel] as u32, mode.colour_bits);
        }
    }
    for [endpoint] in alpha.endpoints {
        push(endpoint as u32, mode.alpha_bits);
    }
    // The shorter indexes come first.
    let mut sets = [(colour.index_bits, colour.indexes), (alpha.index_bits, alpha.indexes)];
    sets.sort_by_key(|&(index_bits, _)| index_bits);
    for (index_bits, indexes) in sets {
        for (texel, index) in indexes.into_iter().enumerate() {
            push(index, index_bits - u32::from(texel == 0));
        }
    }
    bits.to_le_bytes()
}

impl<const N: usize> Line<N> {
    /// Rounds the `ends` to `bits` bits, and gives each texel its nearest point between them.
    fn new(texels: &[[i32; N]; 16], ends: [[i32; N]; 2], bits: u32, index_bits: u32) -> Self {
        let endpoints = ends.map(|end| end.map(|value| (value * ((1 << bits) - 1) + 127) / 255));
        let [from, to] = endpoints.map(|end| end.map(|value| value << (8 - bits) | value >> (2 * bits - 8)));
        let mut line = Self { endpoints, indexes: [0; 16], index_bits, error: 0 };
        let last = (1 << index_bits) - 1;
        let mut errors = [i32::MAX; 16];
        for index in 0..=last {
            let weight = line.weight(index);
            let point = std::array::from_fn(|at| (from[at] * (64 - weight) + to[at] * weight + 32) >> 6);
            for (texel, &value) in texels.iter().enumerate() {
                let error = squared_distance(value, point);
                if error < errors[texel] {
                    errors[texel] = error;
                    line.indexes[texel] = index;
                }
            }
        }
        line.error = errors.iter().sum();
        // The first index is stored without its highest bit.
        if line.indexes[0] > last / 2 {
            line.endpoints.reverse();
            line.indexes = line.indexes.map(|index| last - index);
        }
        line
    }

    /// How far an index lies towards the second endpoint, in 64ths.
    fn weight(&self, index: u32) -> i32 {
        let last = (1 << self.index_bits) - 1;
        (index as i32 * 64 + last / 2) / last
    }

    /// The ends that suit the present indexes best, by least squares.
    fn best_ends(&self, texels: &[[i32; N]; 16]) -> [[i32; N]; 2] {
        let weights = self.indexes.map(|index| self.weight(index) as f32);
        let mean_weight = weights.iter().sum::<f32>() / 16.0;
        let variance: f32 = weights.iter().map(|weight| (weight - mean_weight) * (weight - mean_weight)).sum();
        let mut ends = [[0; N]; 2];
        for channel in 0..N {
            let values = texels.map(|texel| texel[channel] as f32);
            let mean = values.iter().sum::<f32>() / 16.0;
            let covariance: f32 = values.iter().zip(weights).map(|(value, at)| value * (at - mean_weight)).sum();
            let slope = covariance / variance.max(1.0);
            for (end, weight) in ends.iter_mut().zip([0.0, 64.0]) {
                end[channel] = (mean + slope * (weight - mean_weight)).round().clamp(0.0, 255.0) as i32;
            }
        }
        ends
    }
}

/// Two texels at opposite ends of the block's values. For one channel, they are the lowest and the highest.
fn farthest_apart<const N: usize>(texels: &[[i32; N]; 16]) -> [[i32; N]; 2] {
    let farthest_from = |from| texels.iter().copied().max_by_key(|&to| squared_distance(from, to)).unwrap_or(from);
    let first = farthest_from(texels[0]);
    [first, farthest_from(first)]
}

fn squared_distance<const N: usize>(a: [i32; N], b: [i32; N]) -> i32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
