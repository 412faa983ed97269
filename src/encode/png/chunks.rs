//! The PNG container, and the zlib stream that the bands form inside it.

use super::band::Samples;
use crate::model::Size;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const ZLIB_HEADER: &[u8] = &[0x78, 0x9c];
const EMPTY_FINAL_BLOCK: &[u8] = &[0x03, 0x00];
const ADLER_OF_NOTHING: u32 = 1;
/// A chunk's length, kind and CRC.
const CHUNK_OVERHEAD: usize = 12;

/// A band as a finished chunk, with what the checksum of the whole stream needs.
pub(super) struct EncodedBand {
    chunk: Vec<u8>,
    adler: u32,
    length: usize,
}

/// `compressed` holds `rows` in deflate blocks that are not final and that end on a byte.
pub(super) fn band(rows: &[u8], compressed: &[u8], is_first: bool) -> EncodedBand {
    let chunk = chunk(b"IDAT", &[if is_first { ZLIB_HEADER } else { &[] }, compressed]);
    EncodedBand { chunk, adler: simd_adler32::adler32(&rows), length: rows.len() }
}

/// The parts of the file, in order.
pub(super) fn file(size: Size, samples: &Samples, bands: Vec<EncodedBand>) -> Vec<Vec<u8>> {
    let mut parts = Vec::with_capacity(bands.len() + 2);
    parts.push(head(size, samples));
    let mut adler = ADLER_OF_NOTHING;
    for band in bands {
        adler = join_adler(adler, band.adler, band.length);
        parts.push(band.chunk);
    }
    parts.push(tail(adler));
    parts
}

/// All that comes before the pixels.
fn head(size: Size, samples: &Samples) -> Vec<u8> {
    let colour_type = match samples {
        Samples::Rgb => 2,
        Samples::Indexed(_) => 3,
        Samples::Rgba => 6,
    };
    let (bit_depth, compression, filtering, interlacing) = (8, 0, 0, 0);
    let format = [bit_depth, colour_type, compression, filtering, interlacing];
    let mut head = SIGNATURE.to_vec();
    head.extend(chunk(b"IHDR", &[&size.w.to_be_bytes(), &size.h.to_be_bytes(), &format]));
    if let Samples::Indexed(palette) = samples {
        let colours: Vec<u8> = palette.colours().flat_map(|[red, green, blue, _]| [red, green, blue]).collect();
        let alphas: Vec<u8> = palette.colours().map(|[.., alpha]| alpha).take_while(|&alpha| alpha < 255).collect();
        head.extend(chunk(b"PLTE", &[&colours]));
        if !alphas.is_empty() {
            head.extend(chunk(b"tRNS", &[&alphas]));
        }
    }
    head
}

/// Ends the zlib stream, and the file.
fn tail(adler: u32) -> Vec<u8> {
    [chunk(b"IDAT", &[EMPTY_FINAL_BLOCK, &adler.to_be_bytes()]), chunk(b"IEND", &[])].concat()
}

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

/// The Adler-32 of two pieces in a row, from the checksum of each.
fn join_adler(first: u32, second: u32, second_length: usize) -> u32 {
    const MODULUS: u64 = 65_521;
    let (sum, sum_of_sums) = (u64::from(first & 0xffff), u64::from(first >> 16));
    let (next_sum, next_sum_of_sums) = (u64::from(second & 0xffff), u64::from(second >> 16));
    // Both sums started at 1, which must count only once.
    let carried = sum + MODULUS - 1;
    let high = (sum_of_sums + next_sum_of_sums + carried * second_length as u64) % MODULUS;
    let low = (carried + next_sum) % MODULUS;
    (high << 16 | low) as u32
}
