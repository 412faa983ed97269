//! Unpacks the channels of a Photoshop file, row by row, to samples of 8 bits.

use std::ops::Range;

use super::document::Storage;
use super::{TYPE_NAME, damaged};
use crate::decode::cursor::Cursor;
use crate::decode::guard;
use crate::model::{Diagnostic, Size, diagnostic};
use crate::support::limits;

// The numbers by which a channel tells its compression.
const RAW: u16 = 0;
const RUN_LENGTH: u16 = 1;
const ZIP: u16 = 2;
const ZIP_OF_DIFFERENCES: u16 = 3;

/// Calls `take` with the number and the samples of each of the `wanted` rows of a channel, from the top down.
///
/// `channel` starts with its compression, and `size` is that of all of it.
pub(super) fn read_rows(
    channel: &[u8],
    storage: Storage,
    size: Size,
    wanted: Range<u32>,
    mut take: impl FnMut(u32, &[u8]),
) -> Result<(), Diagnostic> {
    let row_bytes = size.w as usize * storage.sample_bytes;
    let mut narrowed = Vec::new();
    let mut take_stored = |y: u32, row: &[u8]| {
        if storage.sample_bytes == 1 {
            return take(y, row);
        }
        narrowed.clear();
        let wide_samples = row.as_chunks().0.iter().map(|&pair| u32::from(u16::from_be_bytes(pair)));
        narrowed.extend(wide_samples.map(|sample| ((sample + 128) / 257) as u8));
        take(y, &narrowed);
    };

    let mut data = Cursor::new(channel, TYPE_NAME);
    match data.big_u16()? {
        RAW => {
            data.skip(row_bytes.saturating_mul(wanted.start as usize))?;
            for y in wanted {
                take_stored(y, data.slice(row_bytes)?);
            }
        }
        RUN_LENGTH => {
            let mut lengths = data.take(size.h as usize * if storage.is_big { 4 } else { 2 })?;
            let mut row = vec![0; row_bytes];
            for y in 0..wanted.end {
                let length = if storage.is_big { lengths.big_u32()? } else { lengths.big_u16()?.into() };
                let runs = data.slice(length as usize)?;
                if y >= wanted.start {
                    unpack_runs(runs, &mut row).ok_or_else(|| damaged("a row of pixels cannot be unpacked"))?;
                    take_stored(y, &row);
                }
            }
        }
        compression @ (ZIP | ZIP_OF_DIFFERENCES) => {
            let mut rows = inflate(data.rest(), size, storage)?;
            for (y, row) in (0..wanted.end).zip(rows.chunks_exact_mut(row_bytes)).skip(wanted.start as usize) {
                if compression == ZIP_OF_DIFFERENCES {
                    add_up_differences(row, storage);
                }
                take_stored(y, row);
            }
        }
        _ => return Err(damaged("a channel has an unknown compression")),
    }
    Ok(())
}

/// Fills a row from the runs of PackBits. Returns `None` if they do not fill it exactly.
fn unpack_runs(mut runs: &[u8], mut row: &mut [u8]) -> Option<()> {
    while !row.is_empty() {
        let code = usize::from(*runs.split_off_first()?);
        match code {
            0..128 => row.split_off_mut(..code + 1)?.copy_from_slice(runs.split_off(..code + 1)?),
            128 => {}
            _ => row.split_off_mut(..257 - code)?.fill(*runs.split_off_first()?),
        }
    }
    Some(())
}

/// Decompresses a whole channel.
fn inflate(data: &[u8], size: Size, storage: Storage) -> Result<Vec<u8>, Diagnostic> {
    let length = size.area() * storage.sample_bytes as u64;
    if length > limits::UNPACKED_BYTES {
        let limit = limits::UNPACKED_BYTES >> 20;
        return Err(diagnostic!(PastLimit, "a channel unpacks to more than the limit of {limit} MiB; make it smaller"));
    }
    guard::inflate(data, length as usize, size, TYPE_NAME)
}

/// Restores a row in which each sample is stored as its difference from the one before.
fn add_up_differences(row: &mut [u8], storage: Storage) {
    let mut sum = 0u16;
    for sample in row.chunks_exact_mut(storage.sample_bytes) {
        sum = sum.wrapping_add(sample.iter().fold(0, |value, &byte| value << 8 | u16::from(byte)));
        sample.copy_from_slice(&sum.to_be_bytes()[2 - storage.sample_bytes..]);
    }
}
