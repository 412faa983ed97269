//! Estimates what a player downloads for a GPU file, which a server or an archive compresses with gzip.
//!
//! To compress a whole page would take longer than a run with cached blocks does. So only a few samples are compressed.
//! A rough count of the repeats in the whole file then says how much more it holds than they do. On real art the result
//! is within 4% of gzip's.

use std::borrow::Cow;

use crate::model::{Container, FileKind, ImageFormat};
use crate::support::parallel;

const SAMPLES: usize = 16;
const SAMPLE_BYTES: usize = 1 << 14;
/// The bytes in which one task counts the repeats.
const PART_BYTES: usize = 1 << 20;
/// The default level of gzip and of most servers.
const GZIP_LEVEL: u8 = 6;
/// The header and the trailer of a gzip file.
const GZIP_FRAME_BYTES: u64 = 18;
/// How far back gzip finds a repeat.
const WINDOW_BYTES: usize = 1 << 15;
/// The unit in which repeats are counted. It is half of most blocks.
const WORD_BYTES: usize = 8;

/// What a player downloads for the file of a page: its size, unless it is a GPU file that is not compressed.
pub(crate) fn download_bytes(format: ImageFormat, chunks: &[Vec<u8>]) -> u64 {
    let length: usize = chunks.iter().map(Vec::len).sum();
    if !matches!(format.0, FileKind::Gpu(_, container) if container != Container::ZstdKtx2) {
        return length as u64;
    }
    let estimate =
        if length <= SAMPLES * SAMPLE_BYTES { deflated(&chunks.concat()) } else { estimate_deflated(chunks, length) };
    (estimate + GZIP_FRAME_BYTES).min(length as u64)
}

/// The result is the same wherever the chunks end, since a page that is read back from the disk is one chunk.
fn estimate_deflated(chunks: &[Vec<u8>], length: usize) -> u64 {
    let cost_of_part = |start: usize| rough_cost(&part_of(chunks, start, PART_BYTES));
    let whole_cost: u64 = parallel::map((0..length).step_by(PART_BYTES), cost_of_part).into_iter().sum();
    let measure_sample = |number: usize| {
        let start = (length - SAMPLE_BYTES) / (2 * SAMPLES) * (2 * number + 1);
        let sample = part_of(chunks, start - start % WORD_BYTES, SAMPLE_BYTES);
        (deflated(&sample), rough_cost(&sample))
    };
    let (sizes, costs): (Vec<u64>, Vec<u64>) = parallel::map(0..SAMPLES, measure_sample).into_iter().unzip();
    whole_cost * sizes.iter().sum::<u64>() / costs.iter().sum::<u64>()
}

/// Up to `length` bytes of a file from `start` on. They are copied only if they lie in several chunks.
fn part_of(chunks: &[Vec<u8>], mut start: usize, length: usize) -> Cow<'_, [u8]> {
    let mut part = Vec::new();
    for chunk in chunks {
        let rest = chunk.get(start..).unwrap_or_default();
        if part.is_empty() && rest.len() >= length {
            return rest[..length].into();
        }
        part.extend_from_slice(&rest[..rest.len().min(length - part.len())]);
        start = start.saturating_sub(chunk.len());
    }
    part.into()
}

fn deflated(bytes: &[u8]) -> u64 {
    miniz_oxide::deflate::compress_to_vec(bytes, GZIP_LEVEL).len() as u64
}

/// About what some bytes cost in sixteenths of a byte, if only repeats of whole words were compressed.
fn rough_cost(bytes: &[u8]) -> u64 {
    const HASH_BITS: u32 = 13;
    const NEW_WORD: u64 = 16 * WORD_BYTES as u64;
    const FIRST_REPEAT: u64 = 32;
    const FURTHER_REPEAT: u64 = 1;
    let words = bytes.as_chunks::<WORD_BYTES>().0;
    let mut last_seen = vec![0u32; 1 << HASH_BITS];
    let mut cost = 0;
    let mut cost_of_repeat = FIRST_REPEAT;
    for (index, word) in words.iter().enumerate() {
        let hash = u64::from_le_bytes(*word).wrapping_mul(0x9E37_79B1_85EB_CA87) >> (64 - HASH_BITS);
        let earlier = std::mem::replace(&mut last_seen[hash as usize], index as u32) as usize;
        let is_repeat = (index - earlier <= WINDOW_BYTES / WORD_BYTES) & (words[earlier] == *word);
        cost += if is_repeat { cost_of_repeat } else { NEW_WORD };
        cost_of_repeat = if is_repeat { FURTHER_REPEAT } else { FIRST_REPEAT };
    }
    cost
}
