//! Pages as JPEG files.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

use super::whole::WholePage;
use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Diagnostic, Effort, Stage, fault};

const USUAL_QUALITY: u32 = 90;

pub(super) fn encode(scene: Scene, encoding: Encoding, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
    let (page, mut file) = (WholePage::draw(scene, encoding), Vec::new());
    let mut encoder = Encoder::new(&mut file, encoding.quality.unwrap_or(USUAL_QUALITY) as u8);
    // Colour at half the resolution would run from each sprite into its neighbours.
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    encoder.set_optimized_huffman_tables(encoding.effort > Effort::Fast);
    let (w, h) = (page.image.size.w as u16, page.image.size.h as u16);
    let written = encoder.encode(page.image.bytes(), w, h, ColorType::Rgba);
    written.map_err(|cause| fault!("cannot encode it: {cause}; choose another --image-format"))?;
    stage.step();
    page.finish(file, true)
}
