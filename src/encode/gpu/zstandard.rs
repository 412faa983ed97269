//! Compresses a mip level with Zstandard.

use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use crate::model::Effort;

/// Matches reach back 8 MiB, which is the most that every decoder must allow.
const WINDOW_LOG: u32 = 23;
/// The bytes that one thread compresses at a time.
const JOB_BYTES: u32 = 1 << 22;
/// Each job sees half a window of the bytes before it.
const OVERLAP_LOG: u32 = 8;

/// Compresses the blocks of a level into one frame, since Bevy's decoder reads no second one.
pub(super) fn compress(blocks: &[u8], effort: Effort) -> Vec<u8> {
    // Most matches are whole blocks of a sprite far away, so a large hash table gains more than a deep search does.
    let (level, hash_log) = match effort {
        Effort::Fast => (1, 20),
        Effort::Default => (6, 20),
        Effort::Best => (19, 22),
    };
    // Any number of workers gives the same bytes, but none would give others.
    let workers = rayon::current_num_threads().min(blocks.len() / JOB_BYTES as usize + 1);
    let mut compressor = Compressor::new(level).expect("the level is valid");
    for parameter in [
        CParameter::HashLog(hash_log),
        CParameter::WindowLog(WINDOW_LOG),
        CParameter::NbWorkers(workers as u32),
        CParameter::JobSize(JOB_BYTES),
        CParameter::OverlapSizeLog(OVERLAP_LOG),
    ] {
        compressor.set_parameter(parameter).expect("the parameter is valid");
    }
    let mut frame = compressor.compress(blocks).expect("the buffer is as large as the bound");
    frame.shrink_to_fit();
    frame
}
