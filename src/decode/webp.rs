//! Animated WebP files. Each frame is a still WebP without its header.

use super::film::{Disposal, EachPatch, FrameSequence, Patch};
use super::{damaged, still};
use crate::model::{Diagnostic, InputType, Rect, Size};

const FILE_HEADER_BYTES: usize = 12;
const FRAME_HEADER_BYTES: usize = 16;
const HAS_ANIMATION: u8 = 2;
const HAS_ALPHA: u8 = 16;

/// The data of the chunks of one kind, as far as they are whole.
fn chunks<'a>(bytes: &'a [u8], wanted: &'a [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = bytes.get(FILE_HEADER_BYTES..).unwrap_or_default();
    std::iter::from_fn(move || {
        loop {
            let (kind, after) = rest.split_first_chunk::<4>()?;
            let (length, after) = after.split_first_chunk()?;
            let (data, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            rest = after.get(data.len() % 2..).unwrap_or_default();
            if kind == wanted {
                return Some(data);
            }
        }
    })
}

/// Little-endian numbers of three bytes each.
fn numbers<const N: usize>(data: &[u8]) -> Option<[u32; N]> {
    Some(data.as_chunks().0.first_chunk()?.map(|[low, middle, high]| u32::from_le_bytes([low, middle, high, 0])))
}

pub(super) fn is_animated(bytes: &[u8]) -> bool {
    chunks(bytes, b"VP8X").next().and_then(<[u8]>::first).is_some_and(|flags| flags & HAS_ANIMATION != 0)
}

pub(super) fn film(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let cut_short = || damaged("WebP", "it is cut short");
    let mut film = empty_film(bytes).ok_or_else(cut_short)?;
    for frame in chunks(bytes, b"ANMF") {
        film.add(patch(frame).ok_or_else(cut_short)?)?;
    }
    Ok(film)
}

fn empty_film(bytes: &[u8]) -> Option<FrameSequence> {
    let length = u32::from_le_bytes(*bytes.get(4..)?.first_chunk()?);
    let [w, h] = numbers(chunks(bytes, b"VP8X").next()?.get(4..)?)?;
    let plays = u16::from_le_bytes(*chunks(bytes, b"ANIM").next()?.get(4..)?.first_chunk()?);
    let film = FrameSequence { size: Size::new(w + 1, h + 1), patches: Vec::new(), plays: plays.into(), decode };
    (bytes.len() - 8 >= length as usize).then_some(film)
}

fn patch(frame: &[u8]) -> Option<Patch> {
    let ([x, y, w, h, duration], flags) = (numbers(frame)?, frame.get(FRAME_HEADER_BYTES - 1)?);
    Some(Patch {
        rect: Rect { x: x * 2, y: y * 2, w: w + 1, h: h + 1 },
        duration: duration.into(),
        blends: flags & 2 == 0,
        disposal: if flags & 1 == 0 { Disposal::Keep } else { Disposal::Clear },
    })
}

fn decode(bytes: &[u8], film: &FrameSequence, each: EachPatch) -> Result<(), Diagnostic> {
    for (frame, patch) in chunks(bytes, b"ANMF").zip(&film.patches) {
        let image = still::decode(&as_still(frame), InputType::Webp)?;
        if image.size != patch.rect.size() {
            return Err(damaged("WebP", "a frame has another size than its header says"));
        }
        each(&image)?;
    }
    Ok(())
}

fn as_still(frame: &[u8]) -> Vec<u8> {
    let (size, picture) = (&frame[6..12], &frame[FRAME_HEADER_BYTES..]);
    let flags = if picture.starts_with(b"VP8 ") { 0 } else { HAS_ALPHA };
    let body = [b"WEBPVP8X\x0a\0\0\0", &[flags, 0, 0, 0][..], size, picture].concat();
    [b"RIFF", &(body.len() as u32).to_le_bytes()[..], &body].concat()
}
