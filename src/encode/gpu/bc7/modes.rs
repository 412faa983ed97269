//! The modes of BC7, which are its ways to spend the 128 bits of a block, and the order of those bits.
//!
//! Mode 0 is left out, since it wins fewer than one block in a hundred.

use super::partitions::subset;

/// A line between two endpoints as a block stores it, with the place of each texel on it.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    /// The channels of both endpoints. The P-bit, if there is one, is the lowest bit of each.
    pub ends: [[u8; 4]; 2],
    pub indexes: [u8; 16],
}

impl Line {
    /// The same line, turned round if the index of the `anchor` would need its highest bit.
    fn anchored(&self, anchor: usize, index_bits: u32) -> Self {
        let turn = self.indexes[anchor] >> (index_bits - 1) & 1;
        let flip = turn * ((1 << index_bits) - 1);
        let ends = [self.ends[usize::from(turn)], self.ends[usize::from(1 - turn)]];
        Self { ends, indexes: self.indexes.map(|index| index ^ flip) }
    }
}

/// How finely a line between two endpoints is stored.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    /// The bits of each channel of an endpoint, without the P-bit.
    bits: u32,
    pub p_bits: PBits,
    index_bits: u32,
    /// The highest value that `bits` can hold.
    pub last_value: f32,
    /// The factor from a channel of 8 bits to the stored one with its P-bit.
    pub narrowing: f32,
    /// The factor back, whose product is rounded down. That repeats the high bits below the low ones.
    pub widening: f32,
    pub last_index: f32,
    /// How far one index is from the next, in 64ths of the line.
    pub index_step: f32,
}

/// A P-bit is one more low bit, which all channels of an endpoint have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PBits {
    None,
    PerLine,
    PerEndpoint,
}

impl Precision {
    const fn new(bits: u32, p_bits: PBits, index_bits: u32) -> Self {
        let values = (1 << bits << !matches!(p_bits, PBits::None) as u32) as f32;
        let last_index = ((1 << index_bits) - 1) as f32;
        Self {
            bits,
            p_bits,
            index_bits,
            last_value: ((1 << bits) - 1) as f32,
            narrowing: (values - 1.0) / 255.0,
            widening: 256.0 / values + 256.0 / (values * values),
            last_index,
            index_step: 64.0 / last_index,
        }
    }
}

/// A mode in which each subset of the texels has one line through all its channels.
#[derive(Clone, Copy)]
pub(super) struct JointMode {
    number: u32,
    pub subsets: usize,
    /// 3 for a mode that is always opaque, or else 4.
    channels: usize,
    pub precision: Precision,
}

pub(super) const MODE_1: JointMode = JointMode::new(1, 2, 3, Precision::new(6, PBits::PerLine, 3));
pub(super) const MODE_2: JointMode = JointMode::new(2, 3, 3, Precision::new(5, PBits::None, 2));
pub(super) const MODE_3: JointMode = JointMode::new(3, 2, 3, Precision::new(7, PBits::PerEndpoint, 2));
pub(super) const MODE_6: JointMode = JointMode::new(6, 1, 4, Precision::new(7, PBits::PerEndpoint, 4));
pub(super) const MODE_7: JointMode = JointMode::new(7, 2, 4, Precision::new(5, PBits::PerEndpoint, 2));

/// A mode with one line for the colour and another for alpha. A rotation lets a colour channel trade places with alpha.
#[derive(Clone, Copy)]
pub(super) struct SplitMode {
    number: u32,
    pub colour: Precision,
    pub alpha: Precision,
}

pub(super) const MODE_4_FINE_ALPHA: SplitMode = SplitMode::new(4, [5, 2], [6, 3]);
pub(super) const MODE_4_FINE_COLOUR: SplitMode = SplitMode::new(4, [5, 3], [6, 2]);
pub(super) const MODE_5: SplitMode = SplitMode::new(5, [7, 2], [8, 2]);

impl JointMode {
    const fn new(number: u32, subsets: usize, channels: usize, precision: Precision) -> Self {
        Self { number, subsets, channels, precision }
    }

    /// The bytes of a block with one of `lines` for each subset.
    pub fn pack(&self, partition: usize, lines: &[Line]) -> [u8; 16] {
        let Precision { bits, p_bits, index_bits, .. } = self.precision;
        let mut ends = [[[0; 4]; 2]; 3];
        let mut indexes = [0; 16];
        let mut anchors = 0;
        for (number, line) in lines.iter().enumerate() {
            let subset = subset(self.subsets, partition, number);
            let line = line.anchored(subset.anchor, index_bits);
            ends[number] = line.ends;
            anchors |= 1 << subset.anchor;
            for (texel, index) in indexes.iter_mut().enumerate() {
                *index |= line.indexes[texel] * (subset.texels >> texel & 1) as u8;
            }
        }
        let ends = &ends[..lines.len()];

        let mut writer = BitWriter::for_mode(self.number);
        if self.subsets > 1 {
            writer.push(partition as u8, 6);
        }
        for channel in 0..self.channels {
            for end in ends.as_flattened() {
                writer.push(end[channel] >> u8::from(p_bits != PBits::None), bits);
            }
        }
        let p_bits_per_line = match p_bits {
            PBits::None => 0,
            PBits::PerLine => 1,
            PBits::PerEndpoint => 2,
        };
        for pair in ends {
            for end in &pair[..p_bits_per_line] {
                writer.push(end[0] & 1, 1);
            }
        }
        writer.push_indexes(indexes, index_bits, anchors);
        writer.finish()
    }
}

impl SplitMode {
    /// Each pair has the bits of an endpoint's channel and those of an index.
    const fn new(number: u32, colour: [u32; 2], alpha: [u32; 2]) -> Self {
        let colour = Precision::new(colour[0], PBits::None, colour[1]);
        let alpha = Precision::new(alpha[0], PBits::None, alpha[1]);
        Self { number, colour, alpha }
    }

    /// The bytes of a block. `separate` is the channel that has the line of `alpha`.
    pub fn pack(&self, separate: usize, colour: &Line, alpha: &Line) -> [u8; 16] {
        let colour = colour.anchored(0, self.colour.index_bits);
        let alpha = alpha.anchored(0, self.alpha.index_bits);
        let is_colour_finer = self.colour.index_bits > self.alpha.index_bits;

        let mut writer = BitWriter::for_mode(self.number);
        writer.push((separate as u8 + 1) % 4, 2);
        if self.number == 4 {
            writer.push(is_colour_finer.into(), 1);
        }
        for channel in 0..3 {
            for end in colour.ends {
                writer.push(end[channel], self.colour.bits);
            }
        }
        for end in alpha.ends {
            writer.push(end[0], self.alpha.bits);
        }
        // The shorter indexes come first.
        let mut sets = [(colour.indexes, self.colour.index_bits), (alpha.indexes, self.alpha.index_bits)];
        if is_colour_finer {
            sets.reverse();
        }
        for (indexes, bits) in sets {
            writer.push_indexes(indexes, bits, 1);
        }
        writer.finish()
    }
}

/// The bits of a block so far, from the lowest up.
struct BitWriter {
    bits: u128,
    length: u32,
}

impl BitWriter {
    fn for_mode(number: u32) -> Self {
        Self { bits: 1 << number, length: number + 1 }
    }

    fn push(&mut self, value: u8, bits: u32) {
        self.bits |= u128::from(value) << self.length;
        self.length += bits;
    }

    /// Adds an index for each texel. Those of the `anchors` lose their highest bit, which is 0.
    fn push_indexes(&mut self, indexes: [u8; 16], bits: u32, anchors: u32) {
        let mut all = 0;
        let mut length = 0;
        for (texel, index) in indexes.into_iter().enumerate() {
            all |= u64::from(index) << length;
            length += bits - (anchors >> texel & 1);
        }
        self.bits |= u128::from(all) << self.length;
        self.length += length;
    }

    fn finish(self) -> [u8; 16] {
        debug_assert_eq!(self.length, 128);
        self.bits.to_le_bytes()
    }
}
