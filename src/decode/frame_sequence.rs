//! Puts together the frames of GIF, APNG and WebP files, which store each frame as a patch over the one before.
//!
//! The `image` crate can put such frames together too. But it rounds translucent pixels differently for each type,
//! and tells the number of frames and their durations only by decoding them all.

use super::guard::transparent_image;
use super::{Decoder, EachFrame, FileHeaders, FrameFacts, Tag, check_size};
use crate::model::image::cut;
use crate::model::{Diagnostic, Image, Pixel, Rect, Size, diagnostic, round_for_printing};
use crate::support::limits;

/// Browsers show a frame of at most this many milliseconds for [`DEFAULT_DURATION`] instead, and files rely on that.
const LONGEST_IGNORED_DURATION: f64 = 10.0;
const DEFAULT_DURATION: f64 = 100.0;

/// What the headers of a GIF, APNG or WebP file say about its frames. The pixels stay in the file.
pub(super) struct FrameSequence {
    /// The size of the canvas, and so of every finished frame.
    pub size: Size,
    /// One patch for each frame, in order.
    pub patches: Vec<Patch>,
    /// How many times the animation plays, where 0 means for ever.
    pub plays: u32,
    decode_patches: DecodePatches,
}

/// A function that decodes the patches of one type of file, and hands the pixels of each to a callback, in order.
pub(super) type DecodePatches = fn(&[u8], &FrameSequence, EachPatch) -> Result<(), Diagnostic>;
/// A callback that receives the pixels of each patch.
pub(super) type EachPatch<'a> = &'a mut dyn FnMut(&Image) -> Result<(), Diagnostic>;

/// The header of one frame: the rectangle of the canvas that the frame redraws, and how it does so.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    /// Where the patch lies on the canvas. It may reach past the edges.
    pub rect: Rect,
    /// How long the frame is shown, in milliseconds.
    pub duration: f64,
    /// Whether the patch is blended over the canvas by its alpha. If not, it replaces the pixels there.
    pub blends: bool,
    pub disposal: Disposal,
}

/// What happens to a patch's rectangle before the next frame is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Disposal {
    /// The rectangle stays as the patch left it.
    Keep,
    /// The rectangle becomes transparent.
    Clear,
    /// The rectangle gets back the pixels that it had before the patch.
    Restore,
}

impl FrameSequence {
    /// Makes a sequence that has no frames yet.
    pub fn new(size: Size, plays: u32, decode_patches: DecodePatches) -> Self {
        Self { size, patches: Vec::new(), plays, decode_patches }
    }

    /// Appends a frame. Fails if its patch is empty or too large, or if there are too many frames.
    pub fn add(&mut self, patch: Patch) -> Result<(), Diagnostic> {
        check_size(patch.rect.size()).map_err(|error| error.prefixed("in a frame, "))?;
        let limit = limits::SPRITES;
        if self.patches.len() == limit {
            return Err(diagnostic!(PastLimit, "the file has more than the limit of {limit} frames; split it"));
        }
        self.patches.push(patch);
        Ok(())
    }

    /// Checks the complete sequence, and turns it into the decoder and the headers of its file.
    pub fn into_decoder(self) -> Result<(Decoder, FileHeaders), Diagnostic> {
        check_size(self.size)?;
        if self.patches.is_empty() {
            return Err(diagnostic!(DamagedFile, "the file has no frames; export it again"));
        }
        let mut headers = FileHeaders { size: self.size, ..FileHeaders::default() };
        headers.tags.extend(Tag::of_all_frames(self.patches.len(), self.plays));
        for patch in &self.patches {
            let is_ignored = patch.duration <= LONGEST_IGNORED_DURATION;
            let duration = if is_ignored { DEFAULT_DURATION } else { round_for_printing(patch.duration) };
            headers.frames.push(FrameFacts { duration: Some(duration), ..FrameFacts::default() });
            headers.extra_pixels += patch.rect.size().area().saturating_sub(self.size.area());
        }
        Ok((Decoder::FrameSequence(Box::new(self)), headers))
    }

    /// Draws the frames of the file `bytes` in order, and hands each to `each_frame`. Returns the last frame.
    pub fn render_frames(&self, bytes: &[u8], each_frame: EachFrame) -> Result<Image, Diagnostic> {
        let mut canvas = transparent_image(self.size)?;
        // The pixels that a patch with `Disposal::Restore` has covered.
        let mut covered = Image::default();
        let mut numbered_patches = (0..).zip(&self.patches);
        let mut pending_disposal: Option<(Rect, Disposal)> = None;
        let mut render_frame = |pixels: &Image| {
            let (index, patch) = numbered_patches.next().expect("a decoder gives the patches that it listed");
            match pending_disposal {
                Some((rect, Disposal::Clear)) => canvas.paste(&transparent_image(rect.size())?, rect.x, rect.y),
                Some((rect, Disposal::Restore)) => canvas.paste(&covered, rect.x, rect.y),
                Some((_, Disposal::Keep)) | None => {}
            }
            let rect = self.clip_to_canvas(patch.rect);
            if patch.disposal == Disposal::Restore {
                cut(&canvas, rect, &mut covered);
            }
            draw_patch(&mut canvas, rect, pixels, patch.blends);
            pending_disposal = Some((rect, patch.disposal));
            each_frame(index, &canvas)
        };
        (self.decode_patches)(bytes, self, &mut render_frame)?;
        Ok(canvas)
    }

    /// The part of a rectangle that lies on the canvas, which may be empty.
    fn clip_to_canvas(&self, rect: Rect) -> Rect {
        let x = rect.x.min(self.size.w);
        let y = rect.y.min(self.size.h);
        Rect { x, y, w: rect.w.min(self.size.w - x), h: rect.h.min(self.size.h - y) }
    }
}

/// Draws as much of a patch as fits into `rect` of the canvas, by blending or by replacing the pixels there.
fn draw_patch(canvas: &mut Image, rect: Rect, patch: &Image, blends: bool) {
    for y in 0..rect.h {
        let row = &mut canvas.row_mut(rect.y + y)[rect.x as usize..rect.right() as usize];
        for (below, &above) in row.iter_mut().zip(patch.row(y)) {
            *below = if blends { blend_over(*below, above) } else { above };
        }
    }
}

/// Blends one pixel over another, both with straight alpha. Each channel is rounded to the nearest value.
fn blend_over(below: Pixel, above: Pixel) -> Pixel {
    let below_channels = below.to_ne_bytes().map(u32::from);
    let above_channels = above.to_ne_bytes().map(u32::from);
    match above_channels[3] {
        0 => below,
        255 => above,
        alpha => {
            let above_weight = alpha * 255;
            let below_weight = below_channels[3] * (255 - alpha);
            let total = above_weight + below_weight;
            let mixed = |channel: usize| {
                let sum = above_channels[channel] * above_weight + below_channels[channel] * below_weight;
                ((sum + total / 2) / total) as u8
            };
            Pixel::from_ne_bytes([mixed(0), mixed(1), mixed(2), ((total + 127) / 255) as u8])
        }
    }
}
