//! Reads animated PNG files as frame sequences.

use super::damaged;
use super::frame_sequence::{Disposal, EachPatch, FrameSequence, Patch};
use super::guard::{transparent_image, zeroed_buffer};
use super::png::{new_decoder, png_size, samples_to_pixels, to_diagnostic, truncated};
use super::png_chunks::{check_frames, check_still_image, chunks, header_chunk, with_end_chunk};
use crate::model::{Diagnostic, Rect, Size};

/// The content of the `acTL` chunk, which makes a PNG an animation.
#[derive(Default)]
struct AnimationControl {
    frame_count: u32,
    /// How many times the animation plays, where 0 means for ever.
    plays: u32,
}

/// Whether a PNG claims to have more than one frame.
pub(super) fn is_animated(bytes: &[u8]) -> bool {
    read_animation_control(bytes).is_some_and(|control| control.frame_count > 1)
}

/// Reads the headers of an animated file and of all its frames, without decoding any pixels.
pub(super) fn frame_sequence(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let control = read_animation_control(bytes).unwrap_or_default();
    let frame_count = control.frame_count as usize;
    let mut sequence = FrameSequence::new(png_size(bytes)?, control.plays, decode_patches);
    for chunk in chunks(bytes).filter(|chunk| chunk.kind == b"fcTL").take(frame_count) {
        let patch = read_frame_control(chunk.data).ok_or_else(|| damaged("PNG", "a frame has no whole header"))?;
        sequence.add(patch)?;
    }
    if sequence.patches.len() < frame_count {
        return Err(truncated());
    }
    Ok(sequence)
}

fn read_animation_control(bytes: &[u8]) -> Option<AnimationControl> {
    let (fields, _) = header_chunk(bytes, b"acTL")?.as_chunks();
    let [frame_count, plays] = fields.first_chunk()?.map(u32::from_be_bytes);
    Some(AnimationControl { frame_count, plays })
}

/// Reads the data of an `fcTL` chunk, which is the header of one frame. Returns `None` if it is malformed.
fn read_frame_control(data: &[u8]) -> Option<Patch> {
    let (start, &end) = data.split_last_chunk()?;
    let (fields, _) = start.as_chunks();
    let [_sequence_number, w, h, x, y] = fields.first_chunk()?.map(u32::from_be_bytes);
    let [numerator_high, numerator_low, denominator_high, denominator_low, dispose_op, blend_op] = end;

    // The duration is a fraction of a second, in which a denominator of 0 stands for 100.
    let numerator = u16::from_be_bytes([numerator_high, numerator_low]);
    let denominator = match u16::from_be_bytes([denominator_high, denominator_low]) {
        0 => 100,
        denominator => denominator,
    };
    let disposal = match dispose_op {
        0 => Disposal::Keep,
        1 => Disposal::Clear,
        2 => Disposal::Restore,
        _ => return None,
    };
    Some(Patch {
        rect: Rect { x, y, w, h },
        duration: 1000.0 * f64::from(numerator) / f64::from(denominator),
        blends: blend_op == 1,
        disposal,
    })
}

/// Decodes the pixels of each patch in order, and hands them to `each_patch`.
fn decode_patches(bytes: &[u8], sequence: &FrameSequence, each_patch: EachPatch) -> Result<(), Diagnostic> {
    check_still_image(bytes)?;
    check_frames(bytes)?;
    let complete_file = with_end_chunk(bytes);
    let mut reader = new_decoder(&complete_file).read_info().map_err(to_diagnostic)?;
    let mut samples = zeroed_buffer(reader.output_buffer_size().unwrap_or(usize::MAX), sequence.size)?;
    // The still image is there for programs that know no animation. It is skipped unless it is also the first frame.
    let is_still_image_a_frame = header_chunk(bytes, b"fcTL").is_some();
    if !is_still_image_a_frame {
        reader.next_frame(&mut samples).map_err(to_diagnostic)?;
    }
    for patch in &sequence.patches {
        let frame = reader.next_frame(&mut samples).map_err(to_diagnostic)?;
        if Size::new(frame.width, frame.height) != patch.rect.size() {
            return Err(damaged("PNG", "a frame has another size than its header says"));
        }
        // The decoder gives interlaced rows the width of the canvas.
        let stride = if reader.info().interlaced { samples.len() / sequence.size.h as usize } else { frame.line_size };
        let mut image = transparent_image(patch.rect.size())?;
        for (y, row) in (0..frame.height).zip(samples.chunks(stride)) {
            samples_to_pixels(&row[..frame.line_size], frame.color_type, frame.bit_depth, image.row_mut(y));
        }
        each_patch(&image)?;
    }
    Ok(())
}
