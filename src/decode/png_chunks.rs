//! Splits a PNG into its chunks, and tells by their checksums whether its picture is damaged.

use std::borrow::Cow;

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};

use super::damaged;
use super::png::SIGNATURE;
use crate::model::Diagnostic;

/// The whole `IEND` chunk, with which every PNG should end.
pub(super) const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
/// The bytes that a chunk has besides its data: its length, its kind and its checksum.
const CHUNK_OVERHEAD_BYTES: usize = 12;

/// One chunk of a PNG file.
#[derive(Clone, Copy)]
pub(super) struct Chunk<'a> {
    /// The four letters that name the chunk, such as `IDAT`.
    pub kind: &'a [u8],
    pub data: &'a [u8],
    checksum: u32,
}

impl Chunk<'_> {
    fn has_right_checksum(&self) -> bool {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(self.kind);
        hasher.update(self.data);
        cfg!(fuzzing) || hasher.finalize() == self.checksum
    }
}

/// Iterates over the chunks of a file. It stops after `IEND`, and at the first chunk that is cut short.
pub(super) fn chunks(bytes: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = bytes.get(SIGNATURE.len()..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (length, after_length) = rest.split_first_chunk()?;
        let (kind, after_kind) = after_length.split_at_checked(4)?;
        let (data, after_data) = after_kind.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        let (checksum, after_checksum) = after_data.split_first_chunk()?;
        rest = if kind == b"IEND" { &[] } else { after_checksum };
        Some(Chunk { kind, data, checksum: u32::from_be_bytes(*checksum) })
    })
}

/// The data of the first chunk of a kind, if it comes before the pixels. Browsers heed no later one.
pub(super) fn header_chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    let chunk = chunks(bytes).take_while(|chunk| chunk.kind != b"IDAT").find(|chunk| chunk.kind == kind)?;
    Some(chunk.data)
}

/// Returns the file as it is if it has an `IEND` chunk, and otherwise a copy of its whole chunks with one added.
///
/// Some writers leave that chunk out. If pixels are missing too, the decoder reports that.
pub(super) fn with_end_chunk(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.ends_with(END_CHUNK) || chunks(bytes).any(|chunk| chunk.kind == b"IEND") {
        return Cow::Borrowed(bytes);
    }
    let chunk_bytes: usize = chunks(bytes).map(|chunk| chunk.data.len() + CHUNK_OVERHEAD_BYTES).sum();
    Cow::Owned([&bytes[..SIGNATURE.len() + chunk_bytes], END_CHUNK].concat())
}

/// Whether every engine shows the stored pixels of the file: it is flawless, still, not interlaced, and in colour with
/// at most 8 bits.
pub(super) fn is_common(bytes: &[u8]) -> bool {
    const RGB: u8 = 2;
    const PALETTE: u8 = 3;
    const RGBA: u8 = 6;
    let header = header_chunk(bytes, b"IHDR").unwrap_or_default();
    matches!(header, [.., 1..=8, RGB | PALETTE | RGBA, 0, 0, 0])
        && bytes.ends_with(END_CHUNK)
        && chunks(bytes).all(|chunk| chunk.kind != b"acTL" && chunk.has_right_checksum())
}

/// Fails if a chunk that the still image depends on is damaged.
pub(super) fn check_still_image(bytes: &[u8]) -> Result<(), Diagnostic> {
    let mut pixel_chunks = Vec::new();
    for chunk in chunks(bytes) {
        match chunk.kind {
            b"IHDR" | b"PLTE" | b"tRNS" if !chunk.has_right_checksum() => return Err(wrong_checksum(chunk)),
            b"IDAT" => pixel_chunks.push(chunk),
            _ => {}
        }
    }
    check_pixel_chunks(&pixel_chunks, 0)
}

/// Fails if a chunk that the frames of an animation depend on is damaged.
pub(super) fn check_frames(bytes: &[u8]) -> Result<(), Diagnostic> {
    const SEQUENCE_NUMBER_BYTES: usize = 4;
    let mut pixel_chunks = Vec::new();
    for chunk in chunks(bytes) {
        match chunk.kind {
            b"acTL" | b"fcTL" if !chunk.has_right_checksum() => return Err(wrong_checksum(chunk)),
            b"fcTL" => check_pixel_chunks(&std::mem::take(&mut pixel_chunks), SEQUENCE_NUMBER_BYTES)?,
            b"fdAT" => pixel_chunks.push(chunk),
            _ => {}
        }
    }
    check_pixel_chunks(&pixel_chunks, SEQUENCE_NUMBER_BYTES)
}

/// Checks the chunks that hold one zlib stream of pixels, each after `prefix_bytes` of other data.
///
/// A wrong checksum of a chunk does no harm if the checksum of the stream itself proves the pixels right.
fn check_pixel_chunks(pixel_chunks: &[Chunk], prefix_bytes: usize) -> Result<(), Diagnostic> {
    let Some(&suspect) = pixel_chunks.iter().find(|chunk| !chunk.has_right_checksum()) else { return Ok(()) };
    let mut stream = Vec::new();
    for chunk in pixel_chunks {
        stream.extend_from_slice(chunk.data.get(prefix_bytes..).unwrap_or_default());
    }
    if is_whole_zlib_stream(&stream) { Ok(()) } else { Err(wrong_checksum(suspect)) }
}

/// Whether a stream unpacks to data that matches its checksum. The data is not kept.
fn is_whole_zlib_stream(mut stream: &[u8]) -> bool {
    let mut state = InflateState::new_boxed(DataFormat::Zlib);
    let mut discarded = vec![0; 1 << 16];
    loop {
        let step = inflate(&mut state, stream, &mut discarded, MZFlush::None);
        stream = &stream[step.bytes_consumed..];
        if step.status != Ok(MZStatus::Ok) {
            return step.status == Ok(MZStatus::StreamEnd);
        }
    }
}

fn wrong_checksum(chunk: Chunk) -> Diagnostic {
    damaged("PNG", format_args!("its {} chunk has a wrong checksum", chunk.kind.escape_ascii()))
}
