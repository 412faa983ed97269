//! Animations that are stored as patches over the frame before, as GIF, APNG and WebP are.
//!
//! The `image` crate can put such frames together too. But it rounds translucent pixels differently for each type,
//! and tells the number of frames and their durations only by decoding them all.

use super::guard::blank;
use super::{Decoder, EachFrame, FrameFacts, Outline, Tag, check_size};
use crate::model::image::cut;
use crate::model::{Diagnostic, Image, Pixel, Rect, Size, fault, tidy};
use crate::support::limits;

/// Browsers show a frame without a duration for this many ms.
const USUAL_DURATION: f64 = 100.0;

pub(super) struct FrameSequence {
    pub size: Size,
    pub patches: Vec<Patch>,
    /// 0 is for ever.
    pub plays: u32,
    pub decode: DecodePatches,
}

/// Hands the pixels of each patch of a file to a callback, in order.
pub(super) type DecodePatches = fn(&[u8], &FrameSequence, EachPatch) -> Result<(), Diagnostic>;
pub(super) type EachPatch<'a> = &'a mut dyn FnMut(&Image) -> Result<(), Diagnostic>;

#[derive(Clone, Copy)]
pub(super) struct Patch {
    /// It may reach past the canvas.
    pub rect: Rect,
    /// In ms.
    pub duration: f64,
    /// Whether it lies over what is there, and does not replace it.
    pub blends: bool,
    pub disposal: Disposal,
}

/// What becomes of a patch's rectangle after its frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

impl FrameSequence {
    pub fn add(&mut self, patch: Patch) -> Result<(), Diagnostic> {
        check_size(patch.rect.size()).map_err(|fault| fault.prefixed("in a frame, "))?;
        if self.patches.len() == limits::SPRITES {
            return Err(fault!("the file has more than the limit of {} frames; split it", limits::SPRITES));
        }
        self.patches.push(patch);
        Ok(())
    }

    pub fn opened(self) -> Result<(Decoder, Outline), Diagnostic> {
        check_size(self.size)?;
        if self.patches.is_empty() {
            return Err("the file has no frames; export it again".into());
        }
        let mut outline = Outline { size: self.size, ..Outline::default() };
        outline.tags.extend(Tag::of_all(self.patches.len(), self.plays));
        for patch in &self.patches {
            let duration = if patch.duration > 0.0 { tidy(patch.duration) } else { USUAL_DURATION };
            outline.frames.push(FrameFacts { duration, ..FrameFacts::default() });
            outline.extra_pixels += patch.rect.size().area().saturating_sub(self.size.area());
        }
        Ok((Decoder::FrameSequence(Box::new(self)), outline))
    }

    /// Returns the last frame.
    pub fn play(&self, bytes: &[u8], each: EachFrame) -> Result<Image, Diagnostic> {
        let (mut canvas, mut beneath) = (blank(self.size)?, Image::default());
        let mut patches = (0..).zip(&self.patches);
        let mut last: Option<(Rect, Disposal)> = None;
        (self.decode)(bytes, self, &mut |pixels| {
            let (number, patch) = patches.next().expect("a decoder gives the patches that it listed");
            match last {
                Some((rect, Disposal::Clear)) => canvas.paste(&blank(rect.size())?, rect.x, rect.y),
                Some((rect, Disposal::Restore)) => canvas.paste(&beneath, rect.x, rect.y),
                _ => {}
            }
            let rect = self.clipped(patch.rect);
            if patch.disposal == Disposal::Restore {
                cut(&canvas, rect, &mut beneath);
            }
            draw(&mut canvas, rect, pixels, patch.blends);
            last = Some((rect, patch.disposal));
            each(number, &canvas)
        })?;
        Ok(canvas)
    }

    fn clipped(&self, rect: Rect) -> Rect {
        let (x, y) = (rect.x.min(self.size.w), rect.y.min(self.size.h));
        Rect { x, y, w: rect.w.min(self.size.w - x), h: rect.h.min(self.size.h - y) }
    }
}

fn draw(canvas: &mut Image, rect: Rect, patch: &Image, blends: bool) {
    for y in 0..rect.h {
        let row = &mut canvas.row_mut(rect.y + y)[rect.x as usize..rect.right() as usize];
        for (below, &above) in row.iter_mut().zip(patch.row(y)) {
            *below = if blends { over(*below, above) } else { above };
        }
    }
}

/// Straight alpha, rounded to the nearest.
fn over(below: Pixel, above: Pixel) -> Pixel {
    let (under, top) = (below.to_ne_bytes().map(u32::from), above.to_ne_bytes().map(u32::from));
    match top[3] {
        0 => below,
        255 => above,
        alpha => {
            let (top_weight, under_weight) = (alpha * 255, under[3] * (255 - alpha));
            let total = top_weight + under_weight;
            let mixed = |at: usize| ((top[at] * top_weight + under[at] * under_weight + total / 2) / total) as u8;
            Pixel::from_ne_bytes([mixed(0), mixed(1), mixed(2), ((total + 127) / 255) as u8])
        }
    }
}
