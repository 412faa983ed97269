//! Lays out a lossless WebP file, as RFC 9649 describes it.

use super::codes::{Codes, MOST_HEADER_BYTES, MOST_TOKEN_BYTES};
use super::groups::Groups;
use super::parse::parse;
use super::symbols::{Argb, CACHE_BITS};
use super::tokens::{SQUARE_BITS, Tokens, counts_of};
use super::transform::{Transform, subtract};
use crate::encode::huffman::BitWriter;
use crate::model::{Effort, Size};
use crate::support::parallel;

/// The largest squares for which the format names a predictor have sides of two to the power of this.
const PREDICTOR_BITS: u32 = 9;

/// A part of the bit stream. The last byte is filled with zeros.
struct Bits {
    bytes: Vec<u8>,
    count: usize,
}

impl Bits {
    /// The bits that `write` writes, which must fit `room` bytes.
    fn written_by(room: usize, write: impl FnOnce(&mut BitWriter)) -> Self {
        let mut bytes = vec![0; room + size_of::<u64>()];
        let mut writer = BitWriter::new(&mut bytes);
        write(&mut writer);
        let count = writer.bits_written();
        bytes.truncate(count.div_ceil(8));
        bytes.shrink_to_fit();
        Self { bytes, count }
    }

    /// Fields of so many bits each.
    fn of_fields(fields: &[(u32, u32)]) -> Self {
        Self::written_by(4 * fields.len(), |writer| {
            fields.iter().for_each(|&(value, length)| writer.put(value.into(), length));
        })
    }

    fn append_to(&self, writer: &mut BitWriter) {
        let (words, rest) = self.bytes[..self.count / 8].as_chunks::<7>();
        for word in words {
            let mut padded = [0; 8];
            padded[..7].copy_from_slice(word);
            writer.put(u64::from_le_bytes(padded), 56);
        }
        rest.iter().for_each(|&byte| writer.put(byte.into(), 8));
        if let Some(&last) = self.bytes.get(self.count / 8) {
            writer.put(last.into(), self.count as u32 % 8);
        }
    }
}

/// Makes the file of a page from the tokens of each row of squares.
pub(super) fn write(size: Size, has_alpha: bool, transform: &Transform, rows: Vec<Tokens>, groups: &Groups) -> Vec<u8> {
    const SIGNATURE: u32 = 0x2f;
    const VERSION: u32 = 0;
    let mut parts = vec![Bits::of_fields(&[
        (SIGNATURE, 8),
        (size.w - 1, 14),
        (size.h - 1, 14),
        (has_alpha.into(), 1),
        (VERSION, 3),
    ])];
    parts.extend(describe_transform(transform, size));
    // No further transform follows, and there is a colour cache.
    parts.push(Bits::of_fields(&[(0, 1), (1, 1), (CACHE_BITS, 4)]));
    // One bit says whether an image with the group of each square follows.
    if groups.counts.len() > 1 {
        let of_square: Vec<Argb> = groups.rows.iter().flatten().map(|&group| Argb::from(group) << 8).collect();
        parts.push(Bits::of_fields(&[(1, 1), (SQUARE_BITS - 2, 3)]));
        parts.push(small_image(&of_square, groups.rows[0].len()));
    } else {
        parts.push(Bits::of_fields(&[(0, 1)]));
    }

    let codes: Vec<Codes> = parallel::map(&groups.counts, Codes::new);
    parts.push(Bits::written_by(codes.len() * MOST_HEADER_BYTES, |writer| {
        codes.iter().for_each(|codes| codes.write_header(writer));
    }));
    parts.extend(parallel::map(rows.into_iter().zip(&groups.rows), |(row, of_square)| {
        Bits::written_by(row.len() * MOST_TOKEN_BYTES, |writer| {
            for (token, square) in row.iter() {
                codes[usize::from(of_square[square])].write(token, writer);
            }
        })
    }));
    in_container(&parts)
}

/// Tells the decoder how to undo a transform. A set bit and its type start each step.
fn describe_transform(transform: &Transform, size: Size) -> Vec<Bits> {
    const PREDICTOR: u32 = 0;
    const SUBTRACT_GREEN: u32 = 2;
    const PALETTE: u32 = 3;
    match transform {
        Transform::None => Vec::new(),
        Transform::Predict(predictor) => {
            let [columns, rows] = [size.w, size.h].map(|side| side.div_ceil(1 << PREDICTOR_BITS) as usize);
            let fields = [(1, 1), (SUBTRACT_GREEN, 2), (1, 1), (PREDICTOR, 2), (PREDICTOR_BITS - 2, 3)];
            vec![Bits::of_fields(&fields), small_image(&vec![(*predictor as Argb) << 8; columns * rows], columns)]
        }
        Transform::Palette(colours) => {
            let before_each = [0].iter().chain(colours);
            let steps: Vec<Argb> =
                colours.iter().zip(before_each).map(|(&colour, &before)| subtract(colour, before)).collect();
            let fields = [(1, 1), (PALETTE, 2), (colours.len() as u32 - 1, 8)];
            vec![Bits::of_fields(&fields), small_image(&steps, steps.len())]
        }
    }
}

/// Encodes a table of the header, which the format stores as an image with one group.
fn small_image(pixels: &[Argb], width: usize) -> Bits {
    let rows = parse(pixels, width, 0..pixels.len() / width, Effort::Default);
    let codes = Codes::new(&counts_of(&rows));
    Bits::written_by(MOST_HEADER_BYTES + pixels.len() * MOST_TOKEN_BYTES, |writer| {
        // There is a colour cache.
        writer.put(1, 1);
        writer.put(CACHE_BITS.into(), 4);
        codes.write_header(writer);
        rows.iter().flat_map(Tokens::iter).for_each(|(token, _)| codes.write(token, writer));
    })
}

/// Joins the parts of the bit stream, as the one chunk of a RIFF file.
fn in_container(parts: &[Bits]) -> Vec<u8> {
    const HEADER_BYTES: usize = 20;
    let stream_bytes = parts.iter().map(|part| part.count).sum::<usize>().div_ceil(8);
    let file_bytes = HEADER_BYTES + stream_bytes.next_multiple_of(2);
    let [riff_size, chunk_size] = [file_bytes - 8, stream_bytes].map(|bytes| (bytes as u32).to_le_bytes());
    let header = [*b"RIFF", riff_size, *b"WEBP", *b"VP8L", chunk_size];
    let mut file = Bits::written_by(file_bytes, |writer| {
        header.into_iter().for_each(|field| writer.put(u32::from_le_bytes(field).into(), 32));
        parts.iter().for_each(|part| part.append_to(writer));
    });
    file.bytes.resize(file_bytes, 0);
    file.bytes
}
