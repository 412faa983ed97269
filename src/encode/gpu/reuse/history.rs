//! The blocks that are decided: which of them may suit a later one, and how many bits it takes to repeat them.

use super::DistinctBlock;
use super::target::Looks;
use crate::model::Pixel;

/// The last eight bytes of a block.
pub(super) const SECOND_HALF: u128 = u128::MAX << 64;
/// About the bits of eight bytes that repeat nothing.
const BITS_OF_NEW_HALF: u32 = 60;
/// About the bits of a repeat of the block just before. Each doubling of the distance takes one more.
const BITS_OF_NEAREST_COPY: u32 = 14;
/// How many of the latest blocks are tried, whatever they look like.
const LATEST: usize = 6;

/// A block with its final bytes.
pub(super) struct Decided {
    pub bytes: u128,
    place: u32,
    layout: Option<u32>,
}

impl Decided {
    /// The bits that it takes to repeat this block, or a part of it, at a later `place`.
    pub fn bits_of_copy(&self, place: u32) -> u32 {
        BITS_OF_NEAREST_COPY + (place - self.place).ilog2()
    }

    /// The bits of a block at a later `place` that repeats half of this one.
    pub fn bits_of_half_copy(&self, place: u32) -> u32 {
        self.bits_of_copy(place) + BITS_OF_NEW_HALF
    }
}

pub(super) struct History {
    blocks: Vec<Decided>,
    /// What the blocks decode to, with `area` pixels for each.
    pixels: Vec<Pixel>,
    area: usize,
    by_colour: Table<8>,
    by_shape_and_colour: Table<8>,
    by_shape_and_layout: Table<8>,
    /// By all their bytes, by their first half and by their second half.
    by_bytes: [Table<2>; 3],
}

impl History {
    /// Makes room for `count` blocks of `area` texels. There must be fewer than 65,536.
    pub fn new(area: usize, count: usize) -> Self {
        Self {
            blocks: Vec::with_capacity(count),
            pixels: Vec::with_capacity(count * area),
            area,
            by_colour: Table::new(count),
            by_shape_and_colour: Table::new(count),
            by_shape_and_layout: Table::new(count),
            by_bytes: std::array::from_fn(|_| Table::new(2 * count)),
        }
    }

    /// Adds a block whose bytes decode to `pixels`. `looks` are those of its exact pixels.
    pub fn push(&mut self, block: &DistinctBlock, pixels: &[Pixel], layout: Option<u32>, looks: Looks) {
        let index = self.blocks.len();
        // A copy would only push something else out of the tables.
        if self.with_same_part(block.bytes, 0).is_none() {
            self.by_colour.add(colour_key(looks), index);
            self.by_shape_and_colour.add(shape_and_colour_key(looks), index);
            if let Some(layout) = layout {
                self.by_shape_and_layout.add(shape_and_layout_key(looks, layout), index);
            }
        }
        for (table, mask) in self.by_bytes.iter_mut().zip(PARTS) {
            table.add(block.bytes & mask, index);
        }
        self.blocks.push(Decided { bytes: block.bytes, place: block.place, layout });
        self.pixels.extend_from_slice(pixels);
    }

    /// The bits of a block at a later `place`, which may repeat some bytes by chance.
    pub fn bits_of(&self, bytes: u128, place: u32) -> u32 {
        let bits_of_part = |part| self.with_same_part(bytes, part).map(|earlier| earlier.bits_of_copy(place));
        let bits_of_half = |part| bits_of_part(part).unwrap_or(BITS_OF_NEW_HALF);
        bits_of_part(0).unwrap_or_else(|| bits_of_half(1) + bits_of_half(2))
    }

    /// Blocks that may do as a whole in place of one with these looks, with their pixels.
    pub fn similar(&self, looks: Looks) -> impl Iterator<Item = (&Decided, &[Pixel])> {
        let indexes = self.latest().chain(self.by_colour.get(colour_key(looks)));
        let indexes = indexes.chain(self.by_shape_and_colour.get(shape_and_colour_key(looks)));
        indexes.map(|index| (&self.blocks[index], &self.pixels[index * self.area..][..self.area]))
    }

    /// Blocks of this layout whose second half may suit one with these looks.
    pub fn joinable(&self, layout: u32, looks: Looks) -> impl Iterator<Item = &Decided> {
        let indexes = self.latest().chain(self.by_shape_and_layout.get(shape_and_layout_key(looks, layout)));
        indexes.map(|index| &self.blocks[index]).filter(move |block| block.layout == Some(layout))
    }

    fn latest(&self) -> impl Iterator<Item = usize> {
        self.blocks.len().saturating_sub(LATEST)..self.blocks.len()
    }

    /// A recent block that has the same bytes in one of the [`PARTS`].
    fn with_same_part(&self, bytes: u128, part: usize) -> Option<&Decided> {
        let wanted = bytes & PARTS[part];
        let mut found = self.by_bytes[part].get(wanted).map(|index| &self.blocks[index]);
        found.find(|block| block.bytes & PARTS[part] == wanted)
    }
}

/// The parts of a block that may repeat: all of it, and each half.
const PARTS: [u128; 3] = [u128::MAX, !SECOND_HALF, SECOND_HALF];

fn colour_key(looks: Looks) -> u128 {
    u32::from_le_bytes(looks.mean.map(|channel| channel / 8)).into()
}

fn shape_and_colour_key(looks: Looks) -> u128 {
    u128::from(u32::from_le_bytes(looks.mean.map(|channel| channel / 32))) << 64 | u128::from(looks.shape)
}

fn shape_and_layout_key(looks: Looks, layout: u32) -> u128 {
    u128::from(layout) << 64 | u128::from(looks.shape)
}

/// A hash table that keeps the indexes of the latest `WAYS` blocks in each slot, whichever keys they had.
///
/// It stores each index plus one, so that 0 is an empty place.
struct Table<const WAYS: usize>(Vec<[u16; WAYS]>);

impl<const WAYS: usize> Table<WAYS> {
    fn new(slots: usize) -> Self {
        Self(vec![[0; WAYS]; slots.next_power_of_two()])
    }

    fn slot(&self, key: u128) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = ((key >> 64) as u64).wrapping_mul(ODD).rotate_left(32) ^ key as u64;
        ((u128::from(mixed.wrapping_mul(ODD)) * self.0.len() as u128) >> 64) as usize
    }

    fn get(&self, key: u128) -> impl Iterator<Item = usize> {
        self.0[self.slot(key)].into_iter().map_while(|stored| usize::from(stored).checked_sub(1))
    }

    fn add(&mut self, key: u128, index: usize) {
        let slot = self.slot(key);
        self.0[slot].copy_within(..WAYS - 1, 1);
        self.0[slot][0] = index as u16 + 1;
    }
}
