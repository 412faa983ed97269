//! One level to its blocks. Most of a page is empty, or equal to some other part, so each distinct block is encoded once.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::STEPS;
use super::codecs::{self, Compressor};
use crate::encode::Encoding;
use crate::encode::whole::Loss;
use crate::model::image::cut;
use crate::model::{ALPHA, Codec, Image, Pixel, Rect, Size, Stage};

/// A transparent texel that comes out above this is seen as a speck.
const MOST_STRAY_ALPHA: u8 = 24;

#[derive(Clone, Copy)]
struct Encoded {
    /// A smaller block has its bytes at the start.
    bytes: [u8; 16],
    loss: Loss,
}

/// The blocks that a live build has encoded, by a hash of their pixels and of how they were encoded.
#[derive(Default)]
pub(crate) struct BlockCache(Mutex<HashMap<u128, Encoded>>);

impl BlockCache {
    /// Starts afresh once it holds more, so that memory stays flat.
    pub fn limit_to(&self, blocks: u64) {
        if self.all().len() as u64 > blocks {
            self.all().clear();
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<u128, Encoded>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct BlockEncoder<'a> {
    codec: Codec,
    compressor: Box<dyn Compressor>,
    premultiplied: bool,
    cache: Option<&'a BlockCache>,
    /// Stands for the encoding in the keys.
    seed: u64,
}

/// The first place of a block in its level.
struct Distinct {
    key: u128,
    place: Rect,
}

impl<'a> BlockEncoder<'a> {
    pub fn new(codec: Codec, encoding: Encoding, cache: Option<&'a BlockCache>) -> Self {
        let (compressor, seed) = (codecs::new(codec, encoding), xxh3_64(format!("{encoding:?}").as_bytes()));
        Self { codec, compressor, premultiplied: encoding.premultiplied, cache, seed }
    }

    pub fn level(&self, level: &Image, stage: Option<&Stage>) -> (Vec<u8>, Loss) {
        let step = || stage.into_iter().for_each(Stage::step);
        if self.codec == Codec::Rgba8 {
            (0..STEPS).for_each(|_| step());
            return (self.compressor.encode(&level.pixels, level.size), Loss::default());
        }
        let (distinct, numbers) = self.distinct_blocks(level);
        let known: Vec<Option<Encoded>> = match self.cache.map(BlockCache::all) {
            Some(cache) => distinct.iter().map(|block| cache.get(&block.key).copied()).collect(),
            None => vec![None; distinct.len()],
        };
        let missing =
            Vec::from_iter(distinct.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(block, _)| block));
        let shares = (0..STEPS).into_par_iter().with_max_len(1).flat_map_iter(|share| {
            let encoded =
                self.encode(level, &missing[missing.len() * share / STEPS..missing.len() * (share + 1) / STEPS]);
            step();
            encoded
        });
        let new: Vec<Encoded> = shares.collect();
        if let Some(cache) = self.cache {
            cache.all().extend(missing.iter().map(|block| block.key).zip(new.iter().copied()));
        }

        let mut new = new.into_iter();
        let blocks = Vec::from_iter(known.into_iter().filter_map(|known| known.or_else(|| new.next())));
        let (mut bytes, mut loss) = (Vec::with_capacity(self.codec.bytes(level.size) as usize), Loss::default());
        for block in numbers.into_iter().map(|number| &blocks[number as usize]) {
            bytes.extend_from_slice(&block.bytes[..self.codec.block_bytes()]);
            loss.add(block.loss);
        }
        (bytes, loss)
    }

    /// Returns them, and the number of the one at each place.
    fn distinct_blocks(&self, level: &Image) -> (Vec<Distinct>, Vec<u32>) {
        let block = self.codec.block();
        let columns = level.size.w / block.w;
        let place = |at: u32| Rect::new(at % columns * block.w, at / columns * block.h, block);
        let keys = (0..columns * (level.size.h / block.h)).into_par_iter().map_init(Image::default, |pixels, at| {
            cut(level, place(at), pixels);
            xxh3_128_with_seed(pixels.bytes(), self.seed)
        });
        let (mut distinct, mut numbers, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
        for (at, key) in (0..).zip(keys.collect::<Vec<u128>>()) {
            numbers.push(*seen.entry(key).or_insert_with(|| {
                distinct.push(Distinct { key, place: place(at) });
                distinct.len() as u32 - 1
            }));
        }
        (distinct, numbers)
    }

    /// Blocks in a list are an image that is one block wide.
    fn encode(&self, level: &Image, blocks: &[&Distinct]) -> Vec<Encoded> {
        if blocks.is_empty() {
            return Vec::new();
        }
        let (block, mut part, mut pixels) = (self.codec.block(), Image::default(), Vec::new());
        for distinct in blocks {
            cut(level, distinct.place, &mut part);
            pixels.extend_from_slice(&part.pixels);
        }
        let (size, area) = (Size::new(block.w, block.h * blocks.len() as u32), block.area() as usize);
        let bytes = self.compressor.encode(&pixels, size);
        let decoded = self.compressor.decode(&bytes, size).pixels;
        let both = pixels.chunks_exact(area).zip(decoded.chunks_exact(area));
        both.zip(bytes.chunks_exact(self.codec.block_bytes()))
            .map(|((exact, decoded), bytes)| self.mended(exact, decoded, bytes))
            .collect()
    }

    fn mended(&self, exact: &[Pixel], decoded: &[Pixel], bytes: &[u8]) -> Encoded {
        let is_bleed_alone = exact.iter().all(|pixel| pixel & ALPHA == 0) && exact != decoded;
        if (is_bleed_alone || stray_alpha(exact, decoded) > MOST_STRAY_ALPHA)
            && let Some(careful) = self.compressor.encode_with_care(exact)
        {
            let again = self.compressor.decode(&careful, self.codec.block()).pixels;
            if stray_alpha(exact, &again) <= stray_alpha(exact, decoded) {
                return self.measured(exact, &again, &careful);
            }
        }
        self.measured(exact, decoded, bytes)
    }

    fn measured(&self, exact: &[Pixel], decoded: &[Pixel], stored: &[u8]) -> Encoded {
        // BC5 is not meant to hold the other two channels.
        let held = if self.codec == Codec::Bc5 { Pixel::from_ne_bytes([255, 255, 0, 0]) } else { Pixel::MAX };
        let decoded = Vec::from_iter(decoded.iter().zip(exact).map(|(decoded, exact)| decoded & held | exact & !held));
        let mut bytes = [0; 16];
        bytes[..stored.len()].copy_from_slice(stored);
        Encoded { bytes, loss: Loss::between(exact, &decoded, self.premultiplied) }
    }
}

fn stray_alpha(exact: &[Pixel], decoded: &[Pixel]) -> u8 {
    let transparent = exact.iter().zip(decoded).filter(|(exact, _)| *exact & ALPHA == 0);
    transparent.map(|(_, decoded)| decoded.to_ne_bytes()[3]).max().unwrap_or(0)
}
