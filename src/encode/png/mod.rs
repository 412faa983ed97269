//! Encodes pages as PNG files.
//!
//! A page is split into bands of rows. Each band is drawn, filtered and compressed by itself (`band`), in parallel, and
//! the results are joined into one zlib stream (`chunks`). RGBA goes through our own compressor (`deflate` and
//! `block`), and other pixel formats and `best` effort through a library's (`library`). The bands depend on the
//! page's size alone, which keeps the bytes the same on any number of threads.

mod band;
mod block;
mod chunks;
pub(crate) mod deflate;
mod filter;
mod library;
pub(super) mod palette;

use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Effort, PixelFormat, Size, Stage};
use crate::support::parallel;
use crate::support::pool::Pool;
use band::{BandEncoder, ColourType};

/// An encoder of PNG files, which any number of threads and pages can share.
pub(crate) struct PngEncoder {
    encoding: Encoding,
    /// Working memory that is reused from band to band.
    band_encoders: Pool<BandEncoder>,
}

impl PngEncoder {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, band_encoders: Pool::new() }
    }

    /// How often [`Self::encode`] advances the progress of its stage: once for each band.
    pub fn steps(&self, page: Size) -> usize {
        page.h.div_ceil(self.band_rows(page)) as usize
    }

    /// Draws a page and encodes it as a PNG file.
    pub fn encode(&self, mut scene: Scene, stage: &Stage) -> EncodedPage {
        let Encoding { effort, pixel_format, dither, .. } = self.encoding;
        let (colour_type, lost_colours) = match pixel_format {
            PixelFormat::Indexed8 => {
                let (palette, lost_colours) = palette::fit(&mut scene, dither);
                (ColourType::Indexed(palette), lost_colours)
            }
            pixel_format if pixel_format.is_opaque() => (ColourType::Rgb, false),
            _ => (ColourType::Rgba, false),
        };
        // The bands overlap by one row, because a filter refers to the row above.
        let bands = scene.bands(self.band_rows(scene.size), 1);
        let encode_band = |(index, band)| {
            let is_first = index == 0;
            let encode = |encoder: &mut BandEncoder| encoder.encode(&band, is_first, &colour_type, effort);
            let encoded = self.band_encoders.with(BandEncoder::default, encode);
            stage.step();
            encoded
        };
        let encoded = parallel::map(bands.into_iter().enumerate(), encode_band);
        EncodedPage { chunks: chunks::file_parts(scene.size, &colour_type, encoded), lost_colours, psnr: None }
    }

    /// The number of rows in each band of a page.
    ///
    /// Each band starts with an empty deflate window, so larger ones compress better. A small page still gets several.
    fn band_rows(&self, page: Size) -> u32 {
        let (min_pixels, max_pixels) = match self.encoding.effort {
            Effort::Best => (1 << 17, 1 << 19),
            Effort::Fast | Effort::Default => (1 << 15, 1 << 18),
        };
        // The bands of a page that may get longer must not depend on its height.
        let height = if self.encoding.may_grow { page.w } else { page.h };
        let band_pixels = (Size::new(page.w, height).area() / 8).clamp(min_pixels, max_pixels) as u32;
        band_pixels.div_ceil(page.w)
    }
}
