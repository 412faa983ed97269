//! Compresses a mip level with Zstandard.

use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use crate::model::Effort;

/// Compresses the blocks of a level into one frame, since Bevy's decoder reads no second one.
pub(super) fn compress(level: &[u8], effort: Effort) -> Vec<u8> {
    let mut compressor = Compressor::new(match effort {
        Effort::Fast => 3,
        Effort::Default => 9,
        Effort::Best => 19,
    })
    .expect("x");
    compressor.set_parameter(CParameter::NbWorkers(1)).expect("x");
    compressor.compress(level).expect("x")
}
