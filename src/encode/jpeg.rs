//! Encodes pages as JPEG files.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

use super::whole::WholePage;
use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Diagnostic, Effort, Stage, diagnostic, setting};

const DEFAULT_QUALITY: u32 = 90;

/// Draws a page and encodes it as a JPEG file, which drops its alpha.
pub(super) fn encode(scene: Scene, encoding: Encoding, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
    let page = WholePage::draw(scene, encoding);
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, encoding.quality.unwrap_or(DEFAULT_QUALITY) as u8);
    // Colour at half the resolution would run from each sprite into its neighbours.
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    encoder.set_optimized_huffman_tables(encoding.effort > Effort::Fast);
    let width = page.image.size.w as u16;
    let height = page.image.size.h as u16;
    if let Err(cause) = encoder.encode(page.image.bytes(), width, height, ColorType::Rgba) {
        return Err(diagnostic!(
            EncoderFailed,
            "cannot encode it: {cause}; choose another {}",
            setting("image-format")
        ));
    }
    stage.step();
    page.finish(file, true)
}
