//! What the encoders that take a page as a whole share: drawing it, and measuring what their files lose of it.

use rayon::prelude::*;

use super::png::palette;
use super::{EncodedPage, Encoding, seal};
use crate::compose::Scene;
use crate::model::{ALPHA, Diagnostic, Image, Pixel, PixelFormat};
use crate::source::decode::decode_page;

const BAND_ROWS: u32 = 64;
/// What a file without any loss gets, in place of infinity.
const MOST_PSNR: f64 = 99.0;

pub(super) struct WholePage {
    pub image: Image,
    lost_colours: bool,
}

impl WholePage {
    /// With the values that a PNG of it would have.
    pub fn draw(mut scene: Scene, Encoding { format, dither, .. }: Encoding) -> Self {
        let lost_colours = format == PixelFormat::Indexed8 && palette::fit(&mut scene, dither).1;
        let (mut image, width) = (Image::transparent(scene.size), scene.size.w as usize);
        let canvases = image.pixels.par_chunks_mut(width * BAND_ROWS as usize);
        canvases.zip(scene.bands(BAND_ROWS, 0)).for_each(|(canvas, band)| {
            band.draw(bytemuck::cast_slice_mut(canvas), width * 4);
            if format.is_opaque() {
                canvas.iter_mut().for_each(|pixel| *pixel |= ALPHA);
            }
        });
        Self { image, lost_colours }
    }

    /// `file` has an open seal.
    pub fn finish(self, mut file: Vec<u8>, is_lossy: bool) -> Result<EncodedPage, Diagnostic> {
        seal::close(&mut file);
        let mut psnr = None;
        if is_lossy {
            let mut decoded = Image::default();
            decode_page(&file, &mut decoded)?;
            psnr = Some(peak_signal_to_noise(&self.image.pixels, &decoded.pixels));
        }
        Ok(EncodedPage { parts: vec![file], lost_colours: self.lost_colours, psnr })
    }
}

/// In dB to one decimal, of premultiplied RGBA over the visible pixels.
fn peak_signal_to_noise(exact: &[Pixel], decoded: &[Pixel]) -> f64 {
    let premultiplied = |pixel: Pixel| {
        let [red, green, blue, alpha] = pixel.to_ne_bytes().map(u64::from);
        [red * alpha, green * alpha, blue * alpha, 255 * alpha]
    };
    let (mut squares, mut samples) = (0, 0u64);
    for (&exact, &decoded) in exact.iter().zip(decoded).filter(|(exact, _)| *exact & ALPHA != 0) {
        for (a, b) in premultiplied(exact).into_iter().zip(premultiplied(decoded)) {
            squares += a.abs_diff(b).pow(2);
        }
        samples += 4;
    }
    let peak = 255f64.powi(4) * samples as f64;
    ((100.0 * (peak / squares as f64).log10()).round() / 10.0).min(MOST_PSNR)
}
