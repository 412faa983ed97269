//! Compresses one mip level into GPU blocks.
//!
//! Most of a page is empty, or equal to some other part. So the pixels of each block are hashed, and only the distinct
//! blocks that are not in the cache are encoded. Each of those is decoded again, to measure its loss and to retry it if
//! its clear or opaque texels have suffered.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::STEPS;
use super::alpha::{error_at_ends, has_lost_bleed};
use super::codecs::{self, Compressor};
use crate::encode::whole::Loss;
use crate::encode::{Encoding, PageContent};
use crate::model::image::cut;
use crate::model::{ALPHA, Codec, Image, Pixel, Rect, Size, Stage};
use crate::support::locks;

/// One compressed block, and what it loses of its pixels.
#[derive(Clone, Copy)]
struct EncodedBlock {
    /// The compressed bytes. A block of fewer than 16 has them at the start.
    bytes: [u8; 16],
    loss: Loss,
}

/// The blocks that a live build has encoded, by a hash of their pixels and of how they were encoded.
#[derive(Default)]
pub(crate) struct BlockCache(Mutex<HashMap<u128, EncodedBlock>>);

impl BlockCache {
    /// Empties the cache if it holds more than `blocks` blocks, so that memory stays flat.
    pub fn limit_to(&self, blocks: u64) {
        if self.lock().len() as u64 > blocks {
            self.lock().clear();
        }
    }

    /// Locks the cache.
    fn lock(&self) -> MutexGuard<'_, HashMap<u128, EncodedBlock>> {
        locks::lock(&self.0)
    }
}

/// Compresses the mip levels of a page with one codec.
pub(super) struct BlockEncoder<'a> {
    codec: Codec,
    compressor: Box<dyn Compressor>,
    premultiplied: bool,
    content: PageContent,
    cache: Option<&'a BlockCache>,
    /// A hash of the encoding. It seeds the hash of each block, so that other settings give other keys in the cache.
    seed: u64,
}

/// One of the distinct blocks of a level.
struct DistinctBlock {
    /// The hash of the block's pixels and of the encoding.
    key: u128,
    /// Where the block first occurs in the level.
    place: Rect,
}

impl<'a> BlockEncoder<'a> {
    pub fn new(codec: Codec, encoding: Encoding, cache: Option<&'a BlockCache>) -> Self {
        let compressor = codecs::compressor_for(codec, encoding);
        let seed = xxh3_64(format!("{encoding:?}").as_bytes());
        Self { codec, compressor, premultiplied: encoding.premultiplied, content: encoding.content, cache, seed }
    }

    /// Compresses a level, and returns its blocks row by row with their total loss. `stage` advances by [`STEPS`].
    pub fn encode_level(&self, level: &Image, stage: Option<&Stage>) -> (Vec<u8>, Loss) {
        let step = || {
            if let Some(stage) = stage {
                stage.step();
            }
        };
        if self.codec == Codec::Rgba8 {
            for _ in 0..STEPS {
                step();
            }
            return (self.compressor.encode(&level.pixels, level.size), Loss::default());
        }

        // Find the distinct blocks that the cache lacks.
        let (distinct, block_indexes) = self.distinct_blocks(level);
        let cached: Vec<Option<EncodedBlock>> = match self.cache.map(BlockCache::lock) {
            Some(cache) => distinct.iter().map(|block| cache.get(&block.key).copied()).collect(),
            None => vec![None; distinct.len()],
        };
        let mut missing = Vec::new();
        for (block, cached) in distinct.iter().zip(&cached) {
            if cached.is_none() {
                missing.push(block);
            }
        }

        // Encode those, in one batch for each step of progress.
        let encode_batch = |batch: usize| {
            let start = missing.len() * batch / STEPS;
            let end = missing.len() * (batch + 1) / STEPS;
            let encoded = self.encode_blocks(level, &missing[start..end]);
            step();
            encoded
        };
        let new: Vec<EncodedBlock> = (0..STEPS).into_par_iter().with_max_len(1).flat_map_iter(encode_batch).collect();
        if let Some(cache) = self.cache {
            let keys = missing.iter().map(|block| block.key);
            cache.lock().extend(keys.zip(new.iter().copied()));
        }

        // Copy each block to every place where it occurs.
        let mut new = new.into_iter();
        let blocks: Vec<EncodedBlock> = cached.into_iter().filter_map(|cached| cached.or_else(|| new.next())).collect();
        let mut bytes = Vec::with_capacity(self.codec.bytes(level.size) as usize);
        let mut loss = Loss::default();
        for index in block_indexes {
            let block = &blocks[index as usize];
            bytes.extend_from_slice(&block.bytes[..self.codec.block_bytes()]);
            loss.add(block.loss);
        }
        (bytes, loss)
    }

    /// Returns the distinct blocks of a level, and for each block of the level, row by row, its index among them.
    fn distinct_blocks(&self, level: &Image) -> (Vec<DistinctBlock>, Vec<u32>) {
        let block = self.codec.block();
        let columns = level.size.w / block.w;
        let place = |index: u32| Rect::new(index % columns * block.w, index / columns * block.h, block);
        let rows = level.size.h / block.h;
        let key_of = |pixels: &mut Image, index: u32| {
            cut(level, place(index), pixels);
            xxh3_128_with_seed(pixels.bytes(), self.seed)
        };
        let keys: Vec<u128> = (0..columns * rows).into_par_iter().map_init(Image::default, key_of).collect();

        let mut distinct = Vec::new();
        let mut block_indexes = Vec::new();
        let mut index_by_key = HashMap::new();
        for (index, key) in (0..).zip(keys) {
            let distinct_index = *index_by_key.entry(key).or_insert_with(|| {
                distinct.push(DistinctBlock { key, place: place(index) });
                distinct.len() as u32 - 1
            });
            block_indexes.push(distinct_index);
        }
        (distinct, block_indexes)
    }

    /// Compresses some blocks of a level in one call, by stacking them into an image that is one block wide.
    fn encode_blocks(&self, level: &Image, blocks: &[&DistinctBlock]) -> Vec<EncodedBlock> {
        if blocks.is_empty() {
            return Vec::new();
        }
        let block = self.codec.block();
        let mut part = Image::default();
        let mut pixels = Vec::new();
        for distinct in blocks {
            cut(level, distinct.place, &mut part);
            pixels.extend_from_slice(&part.pixels);
        }
        let size = Size::new(block.w, block.h * blocks.len() as u32);
        let area = block.area() as usize;
        let bytes = self.compressor.encode(&pixels, size);
        let decoded = self.compressor.decode(&bytes, size).pixels;
        let both = pixels.chunks_exact(area).zip(decoded.chunks_exact(area));
        both.zip(bytes.chunks_exact(self.codec.block_bytes()))
            .map(|((exact, decoded), bytes)| self.retry_if_damaged(exact, decoded, bytes))
            .collect()
    }

    /// Returns a block as it was encoded, or a better encoding of it if its clear or opaque texels have another alpha
    /// now, or have lost the colour that was bled into them.
    fn retry_if_damaged(&self, exact: &[Pixel], decoded: &[Pixel], bytes: &[u8]) -> EncodedBlock {
        if (error_at_ends(exact, decoded) > 0 || has_lost_bleed(exact, decoded))
            && let Some(mended) = self.compressor.mend(exact, decoded, bytes)
        {
            let again = self.compressor.decode(&mended, self.codec.block());
            return self.measure(exact, &again.pixels, &mended);
        }
        self.measure(exact, decoded, bytes)
    }

    /// Pairs the bytes of a block with what they lose of its pixels.
    fn measure(&self, exact: &[Pixel], decoded: &[Pixel], stored: &[u8]) -> EncodedBlock {
        const RED_AND_GREEN: Pixel = Pixel::from_ne_bytes([255, 255, 0, 0]);
        let as_seen = |(&decoded, &exact): (&Pixel, &Pixel)| match (self.codec, self.content) {
            (Codec::Bc5, PageContent::Colour) => decoded & RED_AND_GREEN | ALPHA,
            // A shader reads only the two channels of such a map.
            (Codec::Bc5, _) => decoded & RED_AND_GREEN | exact & !RED_AND_GREEN,
            _ => decoded,
        };
        let decoded: Vec<Pixel> = decoded.iter().zip(exact).map(as_seen).collect();
        let mut bytes = [0; 16];
        bytes[..stored.len()].copy_from_slice(stored);
        EncodedBlock { bytes, loss: Loss::between(exact, &decoded, self.premultiplied) }
    }
}
