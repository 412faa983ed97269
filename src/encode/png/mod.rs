//! Pages as PNG files, compressed in bands of rows. The bands depend on the page's size alone, which keeps the bytes
//! the same on any number of threads.

mod band;
mod block;
mod chunks;
pub(crate) mod deflate;
mod filter;
mod huffman;
mod library;
pub(super) mod palette;

use rayon::prelude::*;

use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Effort, PixelFormat, Size, Stage};
use crate::support::pool::Pool;
use band::{BandEncoder, Samples};

/// Serves any number of pages at once.
pub(crate) struct PngEncoder {
    encoding: Encoding,
    band_encoders: Pool<BandEncoder>,
}

impl PngEncoder {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, band_encoders: Pool::new() }
    }

    /// How often [`Self::encode`] steps its stage.
    pub fn steps(&self, page: Size) -> usize {
        page.h.div_ceil(self.band_rows(page)) as usize
    }

    pub fn encode(&self, mut scene: Scene, stage: &Stage) -> EncodedPage {
        let Encoding { effort, format, dither, .. } = self.encoding;
        let (samples, lost_colours) = match format {
            PixelFormat::Indexed8 => {
                let (palette, lost_colours) = palette::fit(&mut scene, dither);
                (Samples::Indexed(palette), lost_colours)
            }
            format if format.is_opaque() => (Samples::Rgb, false),
            _ => (Samples::Rgba, false),
        };
        // A filter refers to the row above.
        let bands = scene.bands(self.band_rows(scene.size), 1);
        let encoded = bands.into_par_iter().enumerate().with_max_len(1).map(|(number, band)| {
            let encoded = self
                .band_encoders
                .with(BandEncoder::default, |encoder| encoder.encode(&band, number == 0, &samples, effort));
            stage.step();
            encoded
        });
        EncodedPage { parts: chunks::file(scene.size, &samples, encoded.collect()), lost_colours, psnr: None }
    }

    /// Each band starts with an empty window, so larger ones compress better; a small page still gets several.
    fn band_rows(&self, page: Size) -> u32 {
        let (least, most) = if self.encoding.effort == Effort::Best { (1 << 17, 1 << 19) } else { (1 << 15, 1 << 18) };
        let height = if self.encoding.may_grow { page.w } else { page.h };
        ((Size::new(page.w, height).area() / 8).clamp(least, most) as u32).div_ceil(page.w)
    }
}
