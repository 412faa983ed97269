//! What the encoders that take a page as a whole share: drawing it, and measuring what their files lose of it.

use super::Encoding;
use super::png::palette;
use crate::compose::Scene;
use crate::model::image::multiply_by_alpha;
use crate::model::{ALPHA, Image, Pixel, PixelFormat, Rect};
use crate::support::parallel;

/// The rows that one task draws.
const BAND_ROWS: u32 = 64;
/// The PSNR that a file without any loss gets, in place of infinity.
const MOST_PSNR: f64 = 99.0;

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
            psnr = Some(Loss::between(&self.image.pixels, &decoded.pixels, self.premultiplied).psnr());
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

/// How far decoded pixels are from the exact ones, in premultiplied RGBA over the visible pixels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loss {
    /// The sum of the squared errors. Channels count from 0 to 255².
    squared_errors: u64,
    /// The number of channel values that were compared.
    samples: u64,
}

impl Loss {
    /// Measures the errors of `decoded`, wherever `exact` is not fully transparent.
    pub fn between(exact: &[Pixel], decoded: &[Pixel], are_premultiplied: bool) -> Self {
        let premultiplied = |pixel: Pixel| {
            let [red, green, blue, alpha] = pixel.to_ne_bytes().map(u64::from);
            let weight = if are_premultiplied { 255 } else { alpha };
            [red * weight, green * weight, blue * weight, 255 * alpha]
        };
        let mut loss = Self::default();
        for (&exact, &decoded) in exact.iter().zip(decoded).filter(|(exact, _)| *exact & ALPHA != 0) {
            for (a, b) in premultiplied(exact).into_iter().zip(premultiplied(decoded)) {
                loss.squared_errors += a.abs_diff(b).pow(2);
            }
            loss.samples += 4;
        }
        loss
    }

    /// Measures the errors inside one rectangle of a page.
    pub fn inside(rect: Rect, exact: &Image, decoded: &Image, are_premultiplied: bool) -> Self {
        let columns = rect.x as usize..rect.right() as usize;
        let mut loss = Self::default();
        for y in rect.y..rect.bottom() {
            loss.add(Self::between(
                &exact.row(y)[columns.clone()],
                &decoded.row(y)[columns.clone()],
                are_premultiplied,
            ));
        }
        loss
    }

    /// The loss of one GPU block as a single number. Its errors take at most 40 bits.
    pub fn to_bits(self) -> u64 {
        self.squared_errors << 16 | self.samples
    }

    /// Reads what [`Self::to_bits`] has made.
    pub fn from_bits(bits: u64) -> Self {
        Self { squared_errors: bits >> 16, samples: bits & 0xffff }
    }

    /// Adds the loss of other pixels to this one.
    pub fn add(&mut self, other: Self) {
        self.squared_errors += other.squared_errors;
        self.samples += other.samples;
    }

    /// The peak signal-to-noise ratio in dB, to one decimal. Higher is better.
    pub fn psnr(self) -> f64 {
        let peak = 255f64.powi(4) * self.samples as f64;
        ((100.0 * (peak / self.squared_errors as f64).log10()).round() / 10.0).min(MOST_PSNR)
    }
}
