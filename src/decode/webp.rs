//! Reads the chunks of WebP files. Each frame of an animation is stored as a still WebP without its header, and is decoded as one.

use super::color::Profile;
use super::frame_sequence::{Disposal, EachPatch, FrameSequence, Patch};
use super::{damaged, still};
use crate::model::{Diagnostic, InputType, Rect, Size};

/// The bytes before the first chunk: `RIFF`, the file's length and `WEBP`.
const FILE_HEADER_BYTES: usize = 12;
/// The bytes of an `ANMF` chunk before its picture: five numbers of three bytes each, and a byte of flags.
const FRAME_HEADER_BYTES: usize = 16;

// The flags of the `VP8X` chunk, which describes the file.
const HAS_ANIMATION: u8 = 2;
const HAS_ALPHA: u8 = 16;

// The flags of an `ANMF` chunk, which holds one frame.
const IS_CLEARED_AFTERWARDS: u8 = 1;
const REPLACES_CANVAS: u8 = 2;

pub(super) fn is_animated(bytes: &[u8]) -> bool {
    match chunks_of_kind(bytes, b"VP8X").next() {
        Some([flags, ..]) => flags & HAS_ANIMATION != 0,
        _ => false,
    }
}

/// Whether a still file is of the lossy kind.
pub(super) fn is_lossy(bytes: &[u8]) -> bool {
    chunks_of_kind(bytes, b"VP8 ").next().is_some()
}

/// The profile that a file embeds, unless it is sRGB.
pub(super) fn profile(bytes: &[u8]) -> Option<Profile> {
    Profile::from_icc(chunks_of_kind(bytes, b"ICCP").next()?)
}

/// Reads the headers of an animated file and of all its frames, without decoding any pixels.
pub(super) fn frame_sequence(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let cut_short = || damaged("WebP", "it is cut short");
    let mut sequence = read_file_header(bytes).ok_or_else(cut_short)?;
    for frame in chunks_of_kind(bytes, b"ANMF") {
        let patch = read_frame_header(frame).ok_or_else(cut_short)?;
        sequence.add(patch)?;
    }
    Ok(sequence)
}

/// Iterates over the data of the chunks of one kind, and stops at the first chunk that is cut short.
fn chunks_of_kind<'a>(bytes: &'a [u8], wanted: &'a [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = bytes.get(FILE_HEADER_BYTES..).unwrap_or_default();
    std::iter::from_fn(move || {
        loop {
            let (kind, after_kind) = rest.split_first_chunk::<4>()?;
            let (length, after_length) = after_kind.split_first_chunk()?;
            let (data, after_data) = after_length.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            let padding = data.len() % 2;
            rest = after_data.get(padding..).unwrap_or_default();
            if kind == wanted {
                return Some(data);
            }
        }
    })
}

/// Reads `N` little-endian numbers of three bytes each from the start of `data`.
fn read_u24s<const N: usize>(data: &[u8]) -> Option<[u32; N]> {
    let (triples, _) = data.as_chunks();
    Some(triples.first_chunk()?.map(|[low, middle, high]| u32::from_le_bytes([low, middle, high, 0])))
}

/// Makes a sequence without frames from the size and the loop count of a file. Returns `None` if the file is cut short.
fn read_file_header(bytes: &[u8]) -> Option<FrameSequence> {
    // The stated length leaves out the first eight bytes.
    let stated_length = u32::from_le_bytes(*bytes.get(4..)?.first_chunk()?);
    let canvas_chunk = chunks_of_kind(bytes, b"VP8X").next()?;
    let animation_chunk = chunks_of_kind(bytes, b"ANIM").next()?;
    if bytes.len() - 8 < stated_length as usize {
        return None;
    }
    let [w_minus_one, h_minus_one] = read_u24s(canvas_chunk.get(4..)?)?;
    let plays = u16::from_le_bytes(*animation_chunk.get(4..)?.first_chunk()?);
    Some(FrameSequence::new(Size::new(w_minus_one + 1, h_minus_one + 1), plays.into(), decode_patches))
}

/// Reads the header of an `ANMF` chunk. Returns `None` if it is cut short.
fn read_frame_header(frame: &[u8]) -> Option<Patch> {
    let [half_x, half_y, w_minus_one, h_minus_one, duration] = read_u24s(frame)?;
    let flags = frame.get(FRAME_HEADER_BYTES - 1)?;
    Some(Patch {
        rect: Rect { x: half_x * 2, y: half_y * 2, w: w_minus_one + 1, h: h_minus_one + 1 },
        duration: duration.into(),
        blends: flags & REPLACES_CANVAS == 0,
        disposal: if flags & IS_CLEARED_AFTERWARDS == 0 { Disposal::Keep } else { Disposal::Clear },
    })
}

/// Decodes the pixels of each patch in order, and hands them to `each_patch`.
fn decode_patches(bytes: &[u8], sequence: &FrameSequence, each_patch: EachPatch) -> Result<(), Diagnostic> {
    for (frame, patch) in chunks_of_kind(bytes, b"ANMF").zip(&sequence.patches) {
        let image = still::decode(&to_still_file(frame), InputType::Webp)?;
        if image.size != patch.rect.size() {
            return Err(damaged("WebP", "a frame has another size than its header says"));
        }
        each_patch(&image)?;
    }
    Ok(())
}

/// Wraps the picture of an `ANMF` chunk in the headers of a still WebP file.
fn to_still_file(frame: &[u8]) -> Vec<u8> {
    let size = &frame[6..12];
    let picture = &frame[FRAME_HEADER_BYTES..];
    let flags = if picture.starts_with(b"VP8 ") { 0 } else { HAS_ALPHA };
    let body = [b"WEBPVP8X\x0a\0\0\0", &[flags, 0, 0, 0][..], size, picture].concat();
    [b"RIFF", &(body.len() as u32).to_le_bytes()[..], &body].concat()
}
