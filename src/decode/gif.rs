//! Reads GIF files, still or animated, as frame sequences.

use gif::{ColorOutput, DecodeOptions, DecodingError, DisposalMethod, MemoryLimit, Repeat};

use super::damaged;
use super::frame_sequence::{Disposal, EachPatch, FrameSequence, Patch};
use super::guard::transparent_image;
use crate::model::{Diagnostic, Rect, Size};

// The bytes that the kinds of block start with.
const EXTENSION: u8 = b'!';
const IMAGE: u8 = b',';
const TRAILER: u8 = b';';
/// How the extension starts that gives the next frame its duration.
const FRAME_CONTROL: &[u8] = b"!\xf9\x04";

/// Reads the headers of a file and of all its frames, without decoding any pixels.
pub(super) fn frame_sequence(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let mut options = decode_options();
    options.skip_frame_decoding(true);
    let file = whole_blocks(bytes)?;
    let mut reader = options.read_info(file.as_slice()).map_err(to_diagnostic)?;
    let size = Size::new(reader.width().into(), reader.height().into());
    let mut sequence = FrameSequence::new(size, 0, decode_patches);
    while let Some(frame) = reader.next_frame_info().map_err(to_diagnostic)? {
        let rect = Rect { x: frame.left.into(), y: frame.top.into(), w: frame.width.into(), h: frame.height.into() };
        // A GIF counts in hundredths of a second.
        let duration = f64::from(frame.delay) * 10.0;
        let disposal = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        };
        if sequence.patches.is_empty() {
            // Browsers enlarge the screen to hold the first frame, and clip only the later ones.
            sequence.size = Size::new(size.w.max(rect.right()), size.h.max(rect.bottom()));
        }
        sequence.add(Patch { rect, duration, blends: true, disposal })?;
    }
    if let Repeat::Finite(repeats) = reader.repeat() {
        sequence.plays = u32::from(repeats) + 1;
    }
    Ok(sequence)
}

/// Decodes the pixels of each patch in order, and hands them to `each_patch`.
fn decode_patches(bytes: &[u8], sequence: &FrameSequence, each_patch: EachPatch) -> Result<(), Diagnostic> {
    let file = whole_blocks(bytes)?;
    let mut reader = decode_options().read_info(file.as_slice()).map_err(to_diagnostic)?;
    for patch in &sequence.patches {
        reader.next_frame_info().map_err(to_diagnostic)?;
        let mut image = transparent_image(patch.rect.size())?;
        reader.read_into_buffer(bytemuck::cast_slice_mut(&mut image.pixels)).map_err(to_diagnostic)?;
        each_patch(&image)?;
    }
    Ok(())
}

/// Copies a file without stray zeros between its blocks and junk after them, and with its trailer.
///
/// Browsers show such files, but no setting makes the `gif` crate read them. Fails if a frame is lost.
fn whole_blocks(bytes: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let cut_short = || damaged("GIF", "it is cut short");
    let header_length = 13 + palette_length(*bytes.get(10).ok_or_else(cut_short)?);
    let (header, mut rest) = bytes.split_at_checked(header_length).ok_or_else(cut_short)?;
    let mut file = header.to_vec();
    let mut expects_frame = false;
    loop {
        // The length of what comes before the block's list of sub-blocks.
        let mut length = match *rest {
            [0, ..] => {
                rest = &rest[1..];
                continue;
            }
            [EXTENSION, ..] => 2,
            [IMAGE, ..] => 11 + palette_length(*rest.get(9).ok_or_else(cut_short)?),
            [TRAILER, ..] => break,
            [] if expects_frame => return Err(cut_short()),
            _ if expects_frame || may_hold_frames(rest) => {
                return Err(damaged("GIF", "a frame has no header"));
            }
            _ => break,
        };
        expects_frame = rest[0] == EXTENSION && (expects_frame || rest.starts_with(FRAME_CONTROL));
        while let Some(&sub_block_length @ 1..) = rest.get(length) {
            length += 1 + usize::from(sub_block_length);
        }
        let block = rest.get(..length).ok_or_else(cut_short)?;
        // The zero that ends the list may be missing after the last pixels, and then the decoder counts those.
        if length == rest.len() && rest[0] == EXTENSION {
            return Err(cut_short());
        }
        file.extend_from_slice(block);
        file.push(0);
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    file.push(TRAILER);
    Ok(file)
}

/// Whether bytes that start no block look like more than junk: they have the start of a frame, or end as a file does.
fn may_hold_frames(bytes: &[u8]) -> bool {
    bytes.ends_with(&[0, TRAILER]) || bytes.windows(FRAME_CONTROL.len()).any(|start| start == FRAME_CONTROL)
}

/// The bytes of the palette that follows a header with these flags.
fn palette_length(flags: u8) -> usize {
    if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) }
}

/// The options with which the `gif` crate gives RGBA pixels.
fn decode_options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.allow_unknown_blocks(true);
    // Sizes are checked against our own limits.
    options.set_memory_limit(MemoryLimit::Unlimited);
    options
}

/// Turns an error of the `gif` crate into the diagnostic for a damaged file.
fn to_diagnostic(cause: DecodingError) -> Diagnostic {
    damaged("GIF", cause)
}
