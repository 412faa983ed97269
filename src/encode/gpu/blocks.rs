//! One level to its blocks. Most of a page is empty, or equal to some other part, so each distinct block is encoded once.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{STEPS, codecs};
use crate::encode::whole::Loss;
use crate::model::{Codec, Image, Pixel, Size, Stage};

const SIDE: usize = 4;
type Block = [Pixel; SIDE * SIDE];

pub(super) fn encode(level: &Image, codec: Codec, premultiplied: bool, stage: Option<&Stage>) -> (Vec<u8>, Loss) {
    let step = || stage.into_iter().for_each(Stage::step);
    if codec == Codec::Rgba8 {
        (0..STEPS).for_each(|_| step());
        return (level.bytes().to_vec(), Loss::default());
    }
    let (distinct, numbers) = distinct_blocks(level);
    // A block's bytes depend on that block alone, so it does not matter where the shares are cut.
    let shares = (0..STEPS).into_par_iter().with_max_len(1).map(|share| {
        let blocks = &distinct[distinct.len() * share / STEPS..distinct.len() * (share + 1) / STEPS];
        let encoded = encode_some(blocks, codec, premultiplied);
        step();
        encoded
    });
    let (bytes, losses): (Vec<Vec<u8>>, Vec<Vec<Loss>>) = shares.unzip();
    let (bytes, losses, length) = (bytes.concat(), losses.concat(), codec.block_bytes());
    let (mut file, mut loss) = (Vec::with_capacity(numbers.len() * length), Loss::default());
    for number in numbers {
        file.extend_from_slice(&bytes[number as usize * length..][..length]);
        loss.add(losses[number as usize]);
    }
    (file, loss)
}

/// Returns them, and the number of the one at each place.
fn distinct_blocks(level: &Image) -> (Vec<Block>, Vec<u32>) {
    let (mut distinct, mut numbers, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let width = level.size.w as usize;
    for rows in level.pixels.chunks_exact(width * SIDE) {
        for left in (0..width).step_by(SIDE) {
            let block: Block = std::array::from_fn(|at| rows[at / SIDE * width + left + at % SIDE]);
            // The key is a quarter of the block's size, and as good as the block at telling it from others.
            let key = xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(&block));
            numbers.push(*known.entry(key).or_insert_with(|| {
                distinct.push(block);
                distinct.len() as u32 - 1
            }));
        }
    }
    (distinct, numbers)
}

/// Blocks in a list are an image that is one block wide.
fn encode_some(blocks: &[Block], codec: Codec, premultiplied: bool) -> (Vec<u8>, Vec<Loss>) {
    if blocks.is_empty() {
        return (Vec::new(), Vec::new());
    }
    let size = Size::new(SIDE as u32, (SIDE * blocks.len()) as u32);
    let bytes = codecs::encode(codec, blocks.as_flattened(), size);
    let mut decoded = codecs::decode(codec, &bytes, size).pixels;
    if codec == Codec::Bc5 {
        // It is not meant to hold the other two channels.
        let held = Pixel::from_ne_bytes([255, 255, 0, 0]);
        for (decoded, exact) in decoded.iter_mut().zip(blocks.as_flattened()) {
            *decoded = *decoded & held | exact & !held;
        }
    }
    let pairs = blocks.iter().zip(decoded.chunks_exact(SIDE * SIDE));
    (bytes, pairs.map(|(exact, decoded)| Loss::between(exact, decoded, premultiplied)).collect())
}
