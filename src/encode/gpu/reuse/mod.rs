//! Makes a level compress better, by letting blocks repeat the bytes of earlier ones where that adds little error.
//!
//! This is the rate-distortion pass of `gpu-quality`. Each block takes the encoding with the least sum of its error
//! (`target`) and a price for each bit that Zstandard would spend on it (`history`). It may stay as it is, become a copy
//! of an earlier block, or take the second half of one, where most of the indexes are.
//!
//! A block's bytes then depend on those before it, so the pass works on what the block cache has returned. Blocks with
//! equal pixels are decided once, so that what is still in an animation stays still.

mod history;
mod target;

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use self::history::{History, SECOND_HALF};
use self::target::{ERROR_UNIT, Target};
use super::codecs::{self, Compressor};
use super::{block_rect, each_smaller_level};
use crate::compose::Scene;
use crate::encode::whole::WholePage;
use crate::encode::{Encoding, Loss};
use crate::model::image::cut;
use crate::model::{Codec, Image, Pixel, Size};
use crate::support::parallel;

/// The distinct blocks that one task decides in order. They see no others, which costs under 1% of the file.
const RUN_BLOCKS: usize = 32_768;

/// The pass for the levels of one page.
pub(super) struct Reuse {
    codec: Codec,
    encoding: Encoding,
    compressor: Box<dyn Compressor>,
    /// The error that one bit less is worth.
    price_of_bit: u64,
    /// The hashes of the blocks on the page's neighbours. The pass would decide otherwise there, so both pages leave
    /// the blocks that they have in common alone.
    on_neighbours: HashSet<u128>,
}

/// All the blocks of a level that have the same pixels.
struct DistinctBlock {
    /// The number of the first of them, counted row by row.
    place: u32,
    count: u32,
    may_change: bool,
    bytes: u128,
}

/// The best encoding of a block so far.
struct Best {
    bytes: u128,
    pixels: Vec<Pixel>,
    cost: u64,
}

impl Reuse {
    /// Returns `None` if the encoding asks for no such pass. `neighbours` are those of the page's [`Scene`].
    pub fn new(codec: Codec, encoding: Encoding, neighbours: Vec<Scene>) -> Option<Self> {
        let shortfall = u64::from(Encoding::BEST_GPU_QUALITY - encoding.gpu_quality);
        if shortfall == 0 {
            return None;
        }
        let mut on_neighbours = HashSet::new();
        for scene in neighbours {
            let mut image = WholePage::draw(scene, encoding).image;
            if encoding.flip_y {
                image.flip_vertically();
            }
            on_neighbours.extend(block_hashes(&image, codec));
            each_smaller_level(image, codec, encoding, |level| on_neighbours.extend(block_hashes(level, codec)));
        }
        let price_of_bit = (shortfall * shortfall * ERROR_UNIT).div_ceil(45);
        Some(Self { codec, encoding, compressor: codecs::compressor_for(codec, encoding), price_of_bit, on_neighbours })
    }

    /// Changes the encoded `bytes` of a level, and returns what they then lose of it.
    pub fn apply(&self, level: &Image, bytes: &mut [u8]) -> Loss {
        let blocks = bytes.as_chunks_mut().0;
        let mut distinct = Vec::new();
        let mut index_by_hash = HashMap::new();
        let mut indexes = Vec::with_capacity(blocks.len());
        for (place, hash) in (0..).zip(block_hashes(level, self.codec)) {
            let index = *index_by_hash.entry(hash).or_insert_with(|| {
                let bytes = u128::from_le_bytes(blocks[place as usize]);
                distinct.push(DistinctBlock {
                    place,
                    count: 0,
                    may_change: !self.on_neighbours.contains(&hash),
                    bytes,
                });
                distinct.len() as u32 - 1
            });
            distinct[index as usize].count += 1;
            indexes.push(index);
        }
        drop(index_by_hash);

        let losses: Vec<Loss> = parallel::flat_map(distinct.chunks_mut(RUN_BLOCKS), |run| self.decide_run(level, run));
        let mut loss = Loss::default();
        for (block, index) in blocks.iter_mut().zip(indexes) {
            *block = distinct[index as usize].bytes.to_le_bytes();
            loss.add(losses[index as usize]);
        }
        loss
    }

    /// Gives some blocks their final bytes, one after the other, and returns the loss of each.
    fn decide_run(&self, level: &Image, run: &mut [DistinctBlock]) -> Vec<Loss> {
        let area = self.codec.block().area() as usize;
        let decoded = self.decode(run.iter().map(|block| block.bytes));
        let mut history = History::new(area, run.len());
        let mut target = Target::new(self.encoding);
        let mut exact = Image::default();
        let mut best = Best { bytes: 0, pixels: vec![0; area], cost: 0 };
        let mut losses = Vec::with_capacity(run.len());
        for (block, decoded) in run.iter_mut().zip(decoded.chunks_exact(area)) {
            cut(level, block_rect(level, self.codec, block.place), &mut exact);
            target.set(&exact, decoded);
            best.bytes = block.bytes;
            best.pixels.copy_from_slice(decoded);
            best.cost = self.cost(block, target.error(decoded), history.bits_of(block.bytes, block.place));
            if block.may_change {
                self.improve(&mut best, block, &target, &history);
            }
            block.bytes = best.bytes;
            history.push(block, &best.pixels, self.compressor.layout_of(best.bytes), target.looks());
            losses.push(Loss::between(&exact.pixels, &best.pixels, self.encoding.premultiplied));
        }
        losses
    }

    /// Tries the copies and the half copies that may suit a block.
    fn improve(&self, best: &mut Best, block: &DistinctBlock, target: &Target, history: &History) {
        let own_error = target.error(&best.pixels);
        let offer = |best: &mut Best, bytes: u128, pixels: &[Pixel], bits: u32| {
            let cost = self.cost(block, target.error(pixels), bits);
            if cost < best.cost && target.keeps_ends_of_alpha(pixels) {
                best.bytes = bytes;
                best.pixels.copy_from_slice(pixels);
                best.cost = cost;
            }
        };
        for (earlier, pixels) in history.similar(target.looks()) {
            offer(best, earlier.bytes, pixels, earlier.bits_of_copy(block.place));
        }

        let Some(layout) = self.compressor.layout_of(block.bytes) else { return };
        let mut joined = Vec::new();
        for earlier in history.joinable(layout, target.looks()) {
            let bits = earlier.bits_of_half_copy(block.place);
            // Other indexes hardly ever lower the error, so most need not be decoded if a copy is good.
            if self.cost(block, own_error, bits) < best.cost {
                joined.push((block.bytes & !SECOND_HALF | earlier.bytes & SECOND_HALF, bits));
            }
        }
        if !joined.is_empty() {
            let decoded = self.decode(joined.iter().map(|&(bytes, _)| bytes));
            for (pixels, (bytes, bits)) in decoded.chunks_exact(best.pixels.len()).zip(joined) {
                offer(best, bytes, pixels, bits);
            }
        }
    }

    /// The error shows wherever the block occurs, but only its first place has to pay for its bytes.
    fn cost(&self, block: &DistinctBlock, error: u32, bits: u32) -> u64 {
        u64::from(error) * u64::from(block.count) + self.price_of_bit * u64::from(bits)
    }

    /// The pixels of some blocks, one block after the other.
    fn decode(&self, blocks: impl Iterator<Item = u128>) -> Vec<Pixel> {
        let blocks: Vec<[u8; 16]> = blocks.map(u128::to_le_bytes).collect();
        let Size { w, h } = self.codec.block();
        self.compressor.decode(blocks.as_flattened(), Size::new(w, h * blocks.len() as u32)).pixels
    }
}

/// A hash of the pixels of each block of a level, row by row.
fn block_hashes(level: &Image, codec: Codec) -> Vec<u128> {
    let count = (level.size.area() / codec.block().area()) as u32;
    let hash = |pixels: &mut Image, place: u32| {
        cut(level, block_rect(level, codec, place), pixels);
        xxh3_128(pixels.bytes())
    };
    (0..count).into_par_iter().map_init(Image::default, hash).collect()
}
