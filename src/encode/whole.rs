//! What the encoders that take a page as a whole share: drawing it, and making the result.

use super::Encoding;
use super::png::palette;
use crate::compose::Scene;
use crate::model::image::multiply_by_alpha;
use crate::model::{ALPHA, Image, Pixel, PixelFormat};
use crate::support::parallel;

/// The rows that one task draws.
const BAND_ROWS: u32 = 64;

/// A page that is drawn into one image, ready for an encoder.
pub(super) struct WholePage {
    pub image: Image,
    /// Whether the page had to be quantised to fit a palette.
    pub lost_colours: bool,
    /// Whether the colours are multiplied by their alpha.
    pub premultiplied: bool,
}

impl WholePage {
    /// Draws a page, as [`draw_into`] does.
    pub fn draw(scene: Scene, encoding: Encoding) -> Self {
        let mut image = Image::transparent(scene.size);
        let lost_colours = draw_into(&mut image.pixels, scene, encoding);
        Self { image, lost_colours, premultiplied: encoding.premultiplied }
    }

    /// Makes the result from the encoded `file`. A lossy file is decoded again, to measure what it loses of the page.
    #[cfg(any(feature = "jpeg", feature = "webp"))]
    pub fn finish(self, file: Vec<u8>, is_lossy: bool) -> Result<super::EncodedPage, crate::model::Diagnostic> {
        let mut psnr = None;
        if is_lossy {
            let mut decoded = Image::default();
            crate::decode::decode_own_page(&file, &mut decoded)?;
            psnr = Some(super::Loss::between(&self.image.pixels, &decoded.pixels, self.premultiplied).psnr());
        }
        Ok(super::EncodedPage { chunks: vec![file], lost_colours: self.lost_colours, psnr })
    }
}

/// The pixels of a page as they go into an encoder.
pub(crate) fn exact_pixels(scene: Scene, encoding: Encoding) -> Image {
    WholePage::draw(scene, encoding).image
}

/// Draws a page in parallel onto transparent `pixels`, with the same values that a PNG of it would have. Returns whether it
/// had to be quantised to fit a palette.
pub(super) fn draw_into(pixels: &mut [Pixel], mut scene: Scene, encoding: Encoding) -> bool {
    let Encoding { pixel_format, dither, premultiplied, has_straight_sprites, .. } = encoding;
    let (palette, lost_colours) =
        (pixel_format == PixelFormat::Indexed8).then(|| palette::fit(&mut scene, dither)).unzip();
    let width = scene.size.w as usize;
    let canvases = pixels.chunks_mut(width * BAND_ROWS as usize);
    parallel::for_each(canvases.zip(scene.bands(BAND_ROWS, 0)), |(canvas, band)| {
        band.draw(bytemuck::cast_slice_mut(canvas), width * 4);
        if let Some(palette) = &palette {
            canvas.iter_mut().filter(|pixel| **pixel & ALPHA == 0).for_each(|pixel| *pixel = palette.entry_for(*pixel));
        }
        if pixel_format.is_opaque() {
            canvas.iter_mut().for_each(|pixel| *pixel |= ALPHA);
        }
        if premultiplied && has_straight_sprites {
            multiply_by_alpha(canvas);
        }
    });
    lost_colours == Some(true)
}
