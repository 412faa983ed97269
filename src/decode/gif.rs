//! GIF files, still or animated.

use gif::{ColorOutput, DecodeOptions, DecodingError, DisposalMethod, MemoryLimit, Repeat};

use super::damaged;
use super::film::{Disposal, EachPatch, FrameSequence, Patch};
use super::guard::blank;
use crate::model::{Diagnostic, Rect, Size};

fn explain(cause: DecodingError) -> Diagnostic {
    damaged("GIF", cause)
}

fn options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    // Sizes are checked against our own limits.
    options.set_memory_limit(MemoryLimit::Unlimited);
    options
}

pub(super) fn film(bytes: &[u8]) -> Result<FrameSequence, Diagnostic> {
    let mut options = options();
    options.skip_frame_decoding(true);
    let mut reader = options.read_info(bytes).map_err(explain)?;
    let size = Size::new(reader.width().into(), reader.height().into());
    let mut film = FrameSequence { size, patches: Vec::new(), plays: 0, decode };
    while let Some(frame) = reader.next_frame_info().map_err(explain)? {
        let [x, y, w, h] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
        let disposal = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        };
        film.add(Patch { rect: Rect { x, y, w, h }, duration: f64::from(frame.delay) * 10.0, blends: true, disposal })?;
    }
    if let Repeat::Finite(repeats) = reader.repeat() {
        film.plays = u32::from(repeats) + 1;
    }
    Ok(film)
}

fn decode(bytes: &[u8], film: &FrameSequence, each: EachPatch) -> Result<(), Diagnostic> {
    let mut reader = options().read_info(bytes).map_err(explain)?;
    for patch in &film.patches {
        reader.next_frame_info().map_err(explain)?;
        let mut image = blank(patch.rect.size())?;
        reader.read_into_buffer(bytemuck::cast_slice_mut(&mut image.pixels)).map_err(explain)?;
        each(&image)?;
    }
    Ok(())
}
