//! Library compressors, made to end a band so that the next one can follow it in the same stream.

use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params};

pub(super) fn at_level(data: &[u8], level: i32) -> Vec<u8> {
    // As in zlib, negative window bits ask for a stream without a header.
    let (raw_deflate, default_strategy) = (-15, 0);
    let flags = create_comp_flags_from_zip_params(level, raw_deflate, default_strategy);
    let mut compressor = Box::new(CompressorOxide::new(flags));
    let mut compressed = Vec::new();
    compress_to_output(&mut compressor, data, TDEFLFlush::Sync, |bytes| {
        compressed.extend_from_slice(bytes);
        true
    });
    compressed
}

#[cfg(not(feature = "libdeflate"))]
pub(super) fn strongest(data: &[u8]) -> Vec<u8> {
    const HIGHEST_STANDARD_LEVEL: i32 = 9;
    at_level(data, HIGHEST_STANDARD_LEVEL)
}

#[cfg(feature = "libdeflate")]
pub(super) fn strongest(data: &[u8]) -> Vec<u8> {
    let level = libdeflater::CompressionLvl::new(10).expect("libdeflate has levels up to 12");
    let mut compressor = libdeflater::Compressor::new(level);
    let mut stream = vec![0; compressor.deflate_compress_bound(data.len())];
    let length = compressor.deflate_compress(data, &mut stream).expect("the buffer is as large as the bound");
    stream.truncate(length);
    reopen(stream, data.len())
}

/// libdeflate only writes whole streams. This walks the blocks, clears the flag on the final one, and appends an
/// empty stored block, which pads to a byte.
#[cfg(feature = "libdeflate")]
fn reopen(mut stream: Vec<u8>, inflated_length: usize) -> Vec<u8> {
    use miniz_oxide::inflate::core::inflate_flags::{
        TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
    };
    use miniz_oxide::inflate::core::{BlockBoundaryState, DecompressorOxide, decompress};

    let flags = TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let mut inflated = vec![0; inflated_length + 1];
    let (mut bit, mut written, mut is_final) = (0usize, 0, false);
    while !is_final {
        // A block's first bit is the flag.
        let (byte, shift) = (bit / 8, bit % 8);
        is_final = stream[byte] >> shift & 1 == 1;
        stream[byte] &= !(1 << shift);
        // The inflater reads whole bytes, so it takes the rest of a begun byte as its state.
        let next_byte = bit.div_ceil(8);
        let num_bits = (next_byte * 8 - bit) as u8;
        let bit_buf = if num_bits == 0 { 0 } else { stream[byte] >> shift };
        let state = BlockBoundaryState { num_bits, bit_buf, ..Default::default() };
        let mut inflater = DecompressorOxide::from_block_boundary_state(&state);
        let (_, read, more) = decompress(&mut inflater, &stream[next_byte..], &mut inflated, written, flags);
        let boundary = inflater.block_boundary_state().expect("libdeflate writes valid blocks");
        bit = (next_byte + read) * 8 - usize::from(boundary.num_bits);
        written += more;
    }
    // The stored block's header is three zero bits, and the stream's padding is zeros already.
    stream.resize((bit + 3).div_ceil(8), 0);
    stream.extend([0, 0, 0xff, 0xff]);
    stream
}
