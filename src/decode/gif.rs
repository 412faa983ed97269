//! Reads GIF files, still or animated, as frame sequences.

use gif::{ColorOutput, DecodeOptions, DecodingError, DisposalMethod, MemoryLimit, Repeat};

use super::damaged;
use super::frame_sequence::{Disposal, EachPatch, FrameSequence, Patch};
use super::guard::transparent_image;
use crate::model::{Diagnostic, Rect, Size};

/// Reads the headers of a file and of all its frames, without decoding any pixels.
pub(super) fn frame_sequence(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let mut options = decode_options();
    options.skip_frame_decoding(true);
    let mut reader = options.read_info(bytes).map_err(to_diagnostic)?;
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
        sequence.add(Patch { rect, duration, blends: true, disposal })?;
    }
    if let Repeat::Finite(repeats) = reader.repeat() {
        sequence.plays = u32::from(repeats) + 1;
    }
    Ok(sequence)
}

/// Decodes the pixels of each patch in order, and hands them to `each_patch`.
fn decode_patches(bytes: &[u8], sequence: &FrameSequence, each_patch: EachPatch) -> Result<(), Diagnostic> {
    let mut reader = decode_options().read_info(bytes).map_err(to_diagnostic)?;
    for patch in &sequence.patches {
        reader.next_frame_info().map_err(to_diagnostic)?;
        let mut image = transparent_image(patch.rect.size())?;
        reader.read_into_buffer(bytemuck::cast_slice_mut(&mut image.pixels)).map_err(to_diagnostic)?;
        each_patch(&image)?;
    }
    Ok(())
}

/// The options with which the `gif` crate gives RGBA pixels.
fn decode_options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    // Sizes are checked against our own limits.
    options.set_memory_limit(MemoryLimit::Unlimited);
    options
}

/// Turns an error of the `gif` crate into the diagnostic for a damaged file.
fn to_diagnostic(cause: DecodingError) -> Diagnostic {
    damaged("GIF", cause)
}
