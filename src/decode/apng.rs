//! Animated PNG files.

use super::damaged;
use super::film::{Disposal, EachPatch, FrameSequence, Patch};
use super::guard::{blank, zeros};
use super::png::{CUT_SHORT, Chunk, chunks, convert, decoder, explain, png_size, with_end_chunk};
use crate::model::{Diagnostic, Rect, Size};

fn header(bytes: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    chunks(bytes).take_while(|chunk| chunk.kind != b"IDAT")
}

/// The number of frames, and how often they play.
fn control(bytes: &[u8]) -> Option<[u32; 2]> {
    let [frames, plays] = *header(bytes).find(|chunk| chunk.kind == b"acTL")?.data.as_chunks().0.first_chunk()?;
    Some([frames, plays].map(u32::from_be_bytes))
}

pub(super) fn is_animated(bytes: &[u8]) -> bool {
    control(bytes).is_some_and(|[frames, _]| frames > 1)
}

pub(super) fn film(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let [frames, plays] = control(bytes).unwrap_or_default();
    let mut film = FrameSequence { size: png_size(bytes)?, patches: Vec::new(), plays, decode };
    for chunk in chunks(bytes).filter(|chunk| chunk.kind == b"fcTL").take(frames as usize) {
        film.add(patch(chunk.data).ok_or_else(|| damaged("PNG", "a frame has no whole header"))?)?;
    }
    if film.patches.len() < frames as usize { Err(CUT_SHORT.into()) } else { Ok(film) }
}

fn patch(data: &[u8]) -> Option<Patch> {
    let (numbers, &[parts_high, parts_low, whole_high, whole_low, disposal, blend]) = data.split_last_chunk()?;
    let [_sequence, w, h, x, y] = numbers.as_chunks().0.first_chunk()?.map(u32::from_be_bytes);
    let (parts, whole) = (u16::from_be_bytes([parts_high, parts_low]), u16::from_be_bytes([whole_high, whole_low]));
    Some(Patch {
        rect: Rect { x, y, w, h },
        duration: 1000.0 * f64::from(parts) / f64::from(if whole == 0 { 100 } else { whole }),
        blends: blend == 1,
        disposal: *[Disposal::Keep, Disposal::Clear, Disposal::Restore].get(usize::from(disposal))?,
    })
}

fn decode(bytes: &[u8], film: &FrameSequence, each: EachPatch) -> Result<(), Diagnostic> {
    let whole = with_end_chunk(bytes);
    let mut reader = decoder(&whole).read_info().map_err(explain)?;
    let mut samples = zeros(reader.output_buffer_size().unwrap_or(usize::MAX), film.size)?;
    // The still image, for programs that know no animation, need not be a frame.
    if !header(bytes).any(|chunk| chunk.kind == b"fcTL") {
        reader.next_frame(&mut samples).map_err(explain)?;
    }
    for patch in &film.patches {
        let frame = reader.next_frame(&mut samples).map_err(explain)?;
        if Size::new(frame.width, frame.height) != patch.rect.size() {
            return Err(damaged("PNG", "a frame has another size than its header says"));
        }
        // The decoder gives interlaced rows the width of the canvas.
        let stride = if reader.info().interlaced { samples.len() / film.size.h as usize } else { frame.line_size };
        let mut image = blank(patch.rect.size())?;
        for (y, row) in (0..frame.height).zip(samples.chunks(stride)) {
            convert(&row[..frame.line_size], (frame.color_type, frame.bit_depth), image.row_mut(y));
        }
        each(&image)?;
    }
    Ok(())
}
