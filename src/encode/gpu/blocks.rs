//! Compresses one mip level into GPU blocks.
//!
//! Most of a page is empty, or equal to some other part. So the pixels of each block are hashed, and only the distinct
//! blocks that are in no cache are encoded. Each of those is decoded again, to measure its loss and to retry it if
//! its clear or opaque texels have suffered.

use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::STEPS;
use super::alpha::{error_at_ends, has_lost_bleed};
use super::block_cache::{self, BlockCaches, EncodedBlock};
use super::block_rect;
use super::codecs::{self, Compressor};
use crate::encode::Loss;
use crate::encode::{Encoding, PageContent};
use crate::model::image::cut;
use crate::model::{ALPHA, Codec, Image, Pixel, Rect, Size, Stage};
use crate::support::key_set::KeySet;
use crate::support::parallel;

/// Compresses the mip levels of a page with one codec.
pub(super) struct BlockEncoder<'a> {
    codec: Codec,
    compressor: Box<dyn Compressor>,
    premultiplied: bool,
    content: PageContent,
    caches: BlockCaches<'a>,
    /// It seeds the hash of each block, so that another encoder or other settings give other keys in the caches.
    seed: u64,
}

/// The blocks of a level, without their repeats.
struct DistinctBlocks {
    /// For each distinct block, the hash of its pixels and of the encoder.
    keys: KeySet,
    /// For each distinct block, the number of the level's first block that equals it.
    first_places: Vec<u32>,
    /// For each block of the level, row by row, its index among the distinct ones.
    indexes: Vec<u32>,
}

impl<'a> BlockEncoder<'a> {
    pub fn new(codec: Codec, encoding: Encoding, caches: BlockCaches<'a>) -> Self {
        // The compressor gets no setting that the seed lacks.
        let encoding = block_cache::settings_of_blocks(codec, encoding);
        let compressor = codecs::compressor_for(codec, encoding);
        let seed = xxh3_64(block_cache::encoder_id(codec, encoding, &*compressor).as_bytes());
        Self { codec, compressor, premultiplied: encoding.premultiplied, content: encoding.content, caches, seed }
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

        // Find the distinct blocks that the caches lack.
        let DistinctBlocks { keys, first_places, indexes } = self.distinct_blocks(level);
        let mut blocks = self.caches.find(&keys);
        let missing: Vec<usize> = (0..blocks.len()).filter(|&index| blocks[index].is_none()).collect();

        // Encode those, in one batch for each step of progress.
        let encode_batch = |batch: usize| {
            let start = missing.len() * batch / STEPS;
            let end = missing.len() * (batch + 1) / STEPS;
            let places: Vec<Rect> =
                missing[start..end].iter().map(|&index| block_rect(level, self.codec, first_places[index])).collect();
            let encoded = self.encode_blocks(level, &places);
            step();
            encoded
        };
        let new: Vec<Vec<EncodedBlock>> = parallel::map(0..STEPS, encode_batch);
        for (&index, block) in missing.iter().zip(new.into_iter().flatten()) {
            blocks[index] = Some(block);
        }
        self.caches.keep(&keys, &blocks, &missing);

        // Copy each block to every place where it occurs.
        let mut bytes = Vec::with_capacity(self.codec.bytes(level.size) as usize + size_of::<u128>());
        let mut loss = Loss::default();
        let block_bytes = self.codec.block_bytes();
        for index in indexes {
            let block = blocks[index as usize].as_ref().expect("every block is cached or encoded");
            // Copying a constant length is quicker, even if half of it is cut off again.
            bytes.extend_from_slice(&block.bytes);
            bytes.truncate(bytes.len() - block.bytes.len() + block_bytes);
            loss.add(block.loss);
        }
        (bytes, loss)
    }

    /// Hashes the blocks of a level, and finds those that are equal.
    fn distinct_blocks(&self, level: &Image) -> DistinctBlocks {
        /// About this many blocks are hashed at a time, so that their keys stay in the processor's cache.
        const BAND_BLOCKS: usize = 1 << 15;
        let block = self.codec.block();
        let columns = (level.size.w / block.w) as usize;
        let row_pixels = (level.size.w * block.h) as usize;
        let count = level.pixels.len() / block.area() as usize;

        let mut keys = KeySet::with_capacity(count);
        let mut indexes = Vec::with_capacity(count);
        let mut band_keys = Vec::new();
        for band in level.pixels.chunks(row_pixels * BAND_BLOCKS.div_ceil(columns)) {
            band_keys.resize(band.len() / row_pixels * columns, 0);
            let rows = band.chunks(row_pixels).zip(band_keys.chunks_mut(columns));
            parallel::for_each(rows, |(row, keys)| match block {
                // With a constant size, the copies of the usual block are single instructions.
                Size { w: 4, h: 4 } => hash_row(row, Size::new(4, 4), self.seed, keys),
                _ => hash_row(row, block, self.seed, keys),
            });
            keys.insert_all(&band_keys, &mut indexes);
        }

        let mut first_places = Vec::with_capacity(keys.as_slice().len());
        for (number, &index) in (0..).zip(&indexes) {
            if index as usize == first_places.len() {
                first_places.push(number);
            }
        }
        DistinctBlocks { keys, first_places, indexes }
    }

    /// Compresses some blocks of a level in one call, by stacking them into an image that is one block wide.
    fn encode_blocks(&self, level: &Image, blocks: &[Rect]) -> Vec<EncodedBlock> {
        if blocks.is_empty() {
            return Vec::new();
        }
        let block = self.codec.block();
        let mut part = Image::default();
        let mut pixels = Vec::new();
        for &place in blocks {
            cut(level, place, &mut part);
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

/// Writes the key of each block in one row of blocks.
#[inline(always)]
fn hash_row(row: &[Pixel], block: Size, seed: u64, keys: &mut [u128]) {
    const MOST_BLOCK_PIXELS: usize = 64;
    let width = block.w as usize;
    let stride = keys.len() * width;
    let pixels = &mut [0; MOST_BLOCK_PIXELS][..block.area() as usize];
    for (column, key) in keys.iter_mut().enumerate() {
        for (y, line) in pixels.chunks_exact_mut(width).enumerate() {
            line.copy_from_slice(&row[y * stride + column * width..][..width]);
        }
        *key = xxh3_128_with_seed(bytemuck::cast_slice(pixels), seed);
    }
}
