//! Compresses a band with miniz_oxide or libdeflate. The result is deflate blocks that are not final and that end on a
//! byte, so that the next band can follow in the same stream.

use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params};

/// Compresses with miniz_oxide, at one of zlib's levels.
pub(super) fn compress_at_level(data: &[u8], level: i32) -> Vec<u8> {
    // As in zlib, negative window bits ask for a stream without a header.
    let raw_deflate = -15;
    let default_strategy = 0;
    let flags = create_comp_flags_from_zip_params(level, raw_deflate, default_strategy);
    let mut compressor = Box::new(CompressorOxide::new(flags));
    let mut compressed = Vec::new();
    compress_to_output(&mut compressor, data, TDEFLFlush::Sync, |bytes| {
        compressed.extend_from_slice(bytes);
        true
    });
    compressed
}

/// Compresses for `best` effort, with miniz_oxide since this build lacks libdeflate.
#[cfg(not(feature = "libdeflate"))]
pub(super) fn compress_strongest(data: &[u8]) -> Vec<u8> {
    const HIGHEST_STANDARD_LEVEL: i32 = 9;
    compress_at_level(data, HIGHEST_STANDARD_LEVEL)
}

/// Compresses for `best` effort, with libdeflate.
#[cfg(feature = "libdeflate")]
pub(super) fn compress_strongest(data: &[u8]) -> Vec<u8> {
    let level = libdeflater::CompressionLvl::new(10).expect("libdeflate has levels up to 12");
    let mut compressor = libdeflater::Compressor::new(level);
    let mut stream = vec![0; compressor.deflate_compress_bound(data.len())];
    let length = compressor.deflate_compress(data, &mut stream).expect("the buffer is as large as the bound");
    stream.truncate(length);
    reopen(stream, data.len())
}

/// Changes a finished deflate stream so that more blocks can follow it. libdeflate only writes finished ones.
///
/// This walks the blocks by inflating them, clears the flag on the final one, and appends an empty stored block, which
/// pads the stream to a byte.
#[cfg(feature = "libdeflate")]
fn reopen(mut stream: Vec<u8>, inflated_length: usize) -> Vec<u8> {
    use miniz_oxide::inflate::core::inflate_flags::{
        TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
    };
    use miniz_oxide::inflate::core::{BlockBoundaryState, DecompressorOxide, decompress};

    let flags = TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let mut inflated = vec![0; inflated_length + 1];
    let mut bit_offset = 0usize;
    let mut written = 0;
    let mut is_final = false;
    while !is_final {
        // A block's first bit says whether it is the final one.
        let byte = bit_offset / 8;
        let shift = bit_offset % 8;
        is_final = stream[byte] >> shift & 1 == 1;
        stream[byte] &= !(1 << shift);
        // The inflater reads whole bytes, so it takes the rest of a begun byte as its state.
        let next_byte = bit_offset.div_ceil(8);
        let num_bits = (next_byte * 8 - bit_offset) as u8;
        let bit_buf = if num_bits == 0 { 0 } else { stream[byte] >> shift };
        let state = BlockBoundaryState { num_bits, bit_buf, ..Default::default() };
        let mut inflater = DecompressorOxide::from_block_boundary_state(&state);
        let (_, read, block_length) = decompress(&mut inflater, &stream[next_byte..], &mut inflated, written, flags);
        let boundary = inflater.block_boundary_state().expect("libdeflate writes valid blocks");
        bit_offset = (next_byte + read) * 8 - usize::from(boundary.num_bits);
        written += block_length;
    }
    // The stored block's header is three zero bits, and the stream's padding is zeros already.
    stream.resize((bit_offset + 3).div_ceil(8), 0);
    stream.extend([0, 0, 0xff, 0xff]);
    stream
}
