//! Keeps encoded blocks for later runs: in memory for a live build, and on the disk for every run of every project.
//!
//! The key of a block is a hash of its pixels and of [`encoder_id`].

use std::env::consts::{ARCH, OS};
use std::sync::Mutex;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::codecs::Compressor;
use crate::encode::Encoding;
use crate::encode::Loss;
use crate::model::{Codec, FileKind, ImageFormat, Pixel, PixelFormat, Size};
use crate::support::PROGRAM_ID;
use crate::support::disk_cache::{DiskCache, Value};
use crate::support::key_set::{KeyMap, KeySet};
use crate::support::locks::lock;

/// One compressed block, and what it loses of its pixels.
#[derive(Clone, Copy)]
pub(super) struct EncodedBlock {
    /// The compressed bytes. A block of fewer than 16 has them at the start.
    pub bytes: [u8; 16],
    pub loss: Loss,
}

/// The blocks that a live build has used, by their keys.
#[derive(Default)]
pub(crate) struct BlockCache(Mutex<KeyMap<u128, EncodedBlock>>);

/// The places where a run looks for blocks, and leaves its new ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockCaches<'a> {
    pub memory: Option<&'a BlockCache>,
    pub disk: Option<&'a DiskCache>,
}

impl BlockCache {
    /// Empties the cache if it holds more than `blocks` blocks, so that memory stays flat.
    pub fn limit_to(&self, blocks: u64) {
        let mut cache = lock(&self.0);
        if cache.len() as u64 > blocks {
            cache.clear();
        }
    }
}

impl BlockCaches<'_> {
    /// For each key, its block if a cache has it.
    pub(super) fn find(self, keys: &KeySet) -> Vec<Option<EncodedBlock>> {
        let mut blocks = match self.memory.map(|memory| lock(&memory.0)) {
            Some(memory) => keys.as_slice().iter().map(|key| memory.get(key).copied()).collect(),
            None => vec![None; keys.as_slice().len()],
        };
        if let Some(disk) = self.disk {
            disk.fill(keys, &mut blocks, EncodedBlock::from_value);
        }
        blocks
    }

    /// Keeps the block of each key. `new` has the indexes of those that [`Self::find`] did not find.
    pub(super) fn keep(self, keys: &KeySet, blocks: &[Option<EncodedBlock>], new: &[usize]) {
        let block = |index: usize| (keys.as_slice()[index], blocks[index].expect("every key has its block"));
        if let Some(memory) = self.memory {
            // Those from the disk are kept too, so that the next save reads no file.
            lock(&memory.0).extend((0..blocks.len()).map(block));
        }
        if let Some(disk) = self.disk {
            disk.store(new, |&index| {
                let (key, block) = block(index);
                (key, block.to_value())
            });
        }
    }
}

impl EncodedBlock {
    fn to_value(self) -> Value {
        let mut value = [0; _];
        let (bytes, loss) = value.split_at_mut(self.bytes.len());
        bytes.copy_from_slice(&self.bytes);
        loss.copy_from_slice(&self.loss.to_bits().to_le_bytes());
        value
    }

    fn from_value(value: &Value) -> Self {
        let bytes = *value.first_chunk().expect("a value starts with the block");
        let loss = *value.last_chunk().expect("a value ends with the loss");
        Self { bytes, loss: Loss::from_bits(u64::from_le_bytes(loss)) }
    }
}

/// An encoding without the settings that only decide the pixels, the levels or the container. Targets that differ in no
/// more than those share their blocks.
pub(super) fn settings_of_blocks(codec: Codec, encoding: Encoding) -> Encoding {
    Encoding {
        image_format: ImageFormat(FileKind::BareCodec(codec)),
        pixel_format: PixelFormat::Rgba8888,
        dither: false,
        may_grow: false,
        // Only the blocks of ASTC are decoded in another way for sRGB.
        declares_srgb: encoding.declares_srgb && codec.astc_number().is_some(),
        has_straight_sprites: true,
        mipmaps: 0,
        flip_y: false,
        ..encoding
    }
}

/// A text that differs between any two encoders that may give other blocks.
///
/// Nobody has to raise a version for this. [`PROGRAM_ID`] changes with every line of our source. The libraries can change
/// without that, and some have code for each kind of processor, so the text also has a hash of a few blocks of theirs.
pub(super) fn encoder_id(codec: Codec, encoding: Encoding, compressor: &dyn Compressor) -> String {
    const PROBE_BLOCKS: u32 = 16;
    let block = codec.block();
    let size = Size::new(block.w, block.h * PROBE_BLOCKS);
    // Ramps with noise on them, which grows from block to block. Every other block is opaque.
    let pixel = |index: u32| {
        let number = index / block.area() as u32;
        let noise = xxh3_64(&index.to_le_bytes()).to_le_bytes();
        let channel =
            |channel: usize| (index as u8).wrapping_mul(channel as u8).wrapping_add(noise[channel] >> (7 - number / 2));
        Pixel::from_ne_bytes([
            channel(0),
            channel(1),
            channel(2),
            if number.is_multiple_of(2) { 255 } else { channel(3) },
        ])
    };
    let probe: Vec<Pixel> = (0..size.w * size.h).map(pixel).collect();
    format!("{PROGRAM_ID} {OS} {ARCH} {encoding:?} {:x}", xxh3_128(&compressor.encode(&probe, size)))
}
