//! Writes the PNG container, and the zlib stream that the bands form inside it.
//!
//! Each band becomes an `IDAT` chunk of its own, so its checksums are computed on its own thread. A last `IDAT` chunk
//! ends the stream with an Adler-32 that is combined from those of the bands.

use super::band::ColourType;
use crate::model::Size;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const ZLIB_HEADER: &[u8] = &[0x78, 0x9c];
/// A deflate block that holds nothing and ends the stream.
const EMPTY_FINAL_BLOCK: &[u8] = &[0x03, 0x00];
const ADLER_OF_NOTHING: u32 = 1;
/// The bytes that a chunk's length, type and CRC take.
const CHUNK_OVERHEAD: usize = 12;

/// A band as a finished chunk, with what the checksum of the whole stream needs.
pub(super) struct EncodedBand {
    chunk: Vec<u8>,
    /// The Adler-32 of the band's rows before compression.
    adler: u32,
    /// The number of bytes in the band's rows before compression.
    length: usize,
}

impl EncodedBand {
    /// Wraps a band in an `IDAT` chunk. `compressed` holds `rows` in deflate blocks that are not final and that end on
    /// a byte.
    pub fn new(rows: &[u8], compressed: &[u8], is_first: bool) -> Self {
        let header = if is_first { ZLIB_HEADER } else { &[] };
        let chunk = chunk(b"IDAT", &[header, compressed]);
        Self { chunk, adler: simd_adler32::adler32(&rows), length: rows.len() }
    }
}

/// Assembles a PNG file from its bands, as parts that are to be written one after the other.
pub(super) fn file_parts(size: Size, colour_type: &ColourType, bands: Vec<EncodedBand>) -> Vec<Vec<u8>> {
    let mut parts = Vec::with_capacity(bands.len() + 2);
    parts.push(head(size, colour_type));
    let mut adler = ADLER_OF_NOTHING;
    for band in bands {
        adler = join_adler(adler, band.adler, band.length);
        parts.push(band.chunk);
    }
    parts.push(tail(adler));
    parts
}

/// The start of the file, up to the pixels: the signature, the header, and the palette if there is one.
fn head(size: Size, colour_type: &ColourType) -> Vec<u8> {
    let colour_type_code = match colour_type {
        ColourType::Rgb => 2,
        ColourType::Indexed(_) => 3,
        ColourType::Rgba => 6,
    };
    let bit_depth = 8;
    let compression = 0;
    let filtering = 0;
    let interlacing = 0;
    let format = [bit_depth, colour_type_code, compression, filtering, interlacing];
    let mut head = SIGNATURE.to_vec();
    head.extend(chunk(b"IHDR", &[&size.w.to_be_bytes(), &size.h.to_be_bytes(), &format]));
    if let ColourType::Indexed(palette) = colour_type {
        let colours: Vec<u8> = palette.colours().flat_map(|[red, green, blue, _]| [red, green, blue]).collect();
        let alphas: Vec<u8> = palette.colours().map(|[.., alpha]| alpha).take_while(|&alpha| alpha < 255).collect();
        head.extend(chunk(b"PLTE", &[&colours]));
        if !alphas.is_empty() {
            head.extend(chunk(b"tRNS", &[&alphas]));
        }
    }
    head
}

/// The last two chunks, which end the zlib stream and the file.
fn tail(adler: u32) -> Vec<u8> {
    [chunk(b"IDAT", &[EMPTY_FINAL_BLOCK, &adler.to_be_bytes()]), chunk(b"IEND", &[])].concat()
}

/// Makes a chunk with its length and CRC. Its content is the slices of `data`, concatenated.
fn chunk(kind: &[u8; 4], data: &[&[u8]]) -> Vec<u8> {
    let length: usize = data.iter().map(|part| part.len()).sum();
    let mut chunk = Vec::with_capacity(length + CHUNK_OVERHEAD);
    chunk.extend((length as u32).to_be_bytes());
    chunk.extend(kind);
    for part in data {
        chunk.extend_from_slice(part);
    }
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    chunk
}

/// Computes the Adler-32 of two concatenated pieces of data from the checksum of each.
fn join_adler(first: u32, second: u32, second_length: usize) -> u32 {
    const MODULUS: u64 = 65_521;
    let sum = u64::from(first & 0xffff);
    let sum_of_sums = u64::from(first >> 16);
    let next_sum = u64::from(second & 0xffff);
    let next_sum_of_sums = u64::from(second >> 16);
    // Both sums started at 1, which must count only once.
    let carried = sum + MODULUS - 1;
    let high = (sum_of_sums + next_sum_of_sums + carried * second_length as u64) % MODULUS;
    let low = (carried + next_sum) % MODULUS;
    (high << 16 | low) as u32
}
