//! Encodes pages as WebP files.
//!
//! Exact files come from our own writer (`lossless`). libwebp makes the lossy ones, and competes at `best` effort.

#[cfg(feature = "webp")]
mod libwebp;
mod lossless;
#[cfg(feature = "webp")]
mod rivals;
#[cfg(feature = "webp")]
mod unseen;

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{EncodedPage, Encoding, whole};
use crate::compose::Scene;
use crate::model::{Diagnostic, Pixel, Stage, diagnostic, setting};
use crate::support::huge_pages;

/// The steps of progress for one page. Both encoders report their progress in percent.
pub(super) const STEPS: usize = 100;

/// A function that takes the percentage of a page that is done.
type Progress<'a> = &'a (dyn Fn(usize) + Sync);

/// Draws a page and encodes it as a WebP file, which can be lossy only if the encoding has a quality.
pub(super) fn encode(scene: Scene, encoding: Encoding, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
    let steps_done = AtomicUsize::new(0);
    let step_to = |percent: usize| {
        let percent = percent.min(STEPS);
        (steps_done.fetch_max(percent, Ordering::Relaxed)..percent).for_each(|_| stage.step());
    };
    let encoded = smallest_file(scene, encoding, &step_to);
    step_to(STEPS);
    encoded
}

fn smallest_file(scene: Scene, encoding: Encoding, progress: Progress) -> Result<EncodedPage, Diagnostic> {
    #[cfg(feature = "webp")]
    if encoding.quality.is_some() || encoding.effort == crate::model::Effort::Best {
        return rivals::smallest_file(whole::WholePage::draw(scene, encoding), encoding, progress);
    }
    let size = scene.size;
    let mut buffer = huge_pages::zeroed(size.area() as usize * size_of::<Pixel>()).map_err(|_| {
        diagnostic!(OutOfResources, "there is no memory for a page of {size}; lower {}", setting("max-size"))
    })?;
    let pixels = bytemuck::cast_slice_mut(&mut buffer);
    let lost_colours = whole::draw_into(pixels, scene, encoding);
    let file = lossless::encode(pixels, size, encoding.effort, progress);
    Ok(EncodedPage { chunks: vec![file], lost_colours, psnr: None })
}
