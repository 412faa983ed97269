//! One band of a page: composited, filtered and compressed into a piece of the page's zlib stream.

use super::chunks::{self, EncodedBand};
use super::deflate::{Deflater, Matches, Method};
use super::filter::RowFilter;
use super::library;
use super::palette::Palette;
use crate::compose::Band;
use crate::model::{Effort, Pixel};

/// How the PNG stores a pixel.
pub(super) enum Samples {
    Rgba,
    Rgb,
    Indexed(Palette),
}

fn matches(filter: RowFilter, effort: Effort) -> Matches {
    match (filter, effort) {
        (RowFilter::None, _) => Matches::Singles,
        (_, Effort::Fast) => Matches::Runs,
        _ => Matches::Pairs,
    }
}

#[derive(Default)]
pub(super) struct BandEncoder {
    /// The row above the band, and then the band's rows.
    canvas: Vec<u8>,
    sample: Vec<u8>,
    spare_row: Vec<u8>,
    deflater: Deflater,
}

impl BandEncoder {
    pub fn encode(&mut self, band: &Band, samples: &Samples, effort: Effort) -> EncodedBand {
        band.draw(&mut self.canvas);
        let pixel_bytes = self.narrow(band, samples);
        let stride = 1 + band.width as usize * pixel_bytes;
        let filter = self.best_filter(stride, pixel_bytes, effort);
        filter.apply(&mut self.canvas, stride, pixel_bytes, &mut self.spare_row);
        let rows = &self.canvas[stride..];
        let is_first = band.rows.start == 0;
        match (effort, samples) {
            (Effort::Best, _) => chunks::band(rows, &library::strongest(rows), is_first),
            (_, Samples::Rgba) => chunks::band(
                rows,
                self.deflater.compress(
                    rows,
                    stride,
                    Method { matches: matches(filter, effort), one_pass: effort == Effort::Fast },
                ),
                is_first,
            ),
            (Effort::Fast, _) => chunks::band(rows, &library::at_level(rows, 1), is_first),
            (Effort::Default, _) => chunks::band(rows, &library::at_level(rows, 3), is_first),
        }
    }

    /// Converts the canvas from RGBA in place, and returns the bytes of a pixel.
    fn narrow(&mut self, band: &Band, samples: &Samples) -> usize {
        let pixel_bytes = match samples {
            Samples::Rgba => return 4,
            Samples::Rgb => 3,
            Samples::Indexed(_) => 1,
        };
        let (wide, narrow) = (band.stride(), 1 + band.width as usize * pixel_bytes);
        for y in 0..=band.rows.len() {
            let pixels = self.canvas[y * wide + 1..(y + 1) * wide].as_chunks::<4>().0;
            self.spare_row.clear();
            self.spare_row.push(0);
            match samples {
                Samples::Indexed(palette) => {
                    for run in pixels.chunk_by(|a, b| a == b) {
                        let index = palette.index_of(Pixel::from_ne_bytes(run[0]));
                        self.spare_row.extend(std::iter::repeat_n(index, run.len()));
                    }
                }
                _ => pixels.iter().for_each(|pixel| self.spare_row.extend_from_slice(&pixel[..3])),
            }
            self.canvas[y * narrow..(y + 1) * narrow].copy_from_slice(&self.spare_row);
        }
        self.canvas.truncate(narrow * (band.rows.len() + 1));
        pixel_bytes
    }

    /// Compresses a few rows with each candidate. The usual guess from the filtered values is far off on pixel art.
    fn best_filter(&mut self, stride: usize, pixel_bytes: usize, effort: Effort) -> RowFilter {
        let rows = self.canvas.len() / stride - 1;
        let (candidates, sample_rows) = match effort {
            Effort::Best => (&RowFilter::ALL[..], (rows / 4).max(16)),
            Effort::Default => (&[RowFilter::None, RowFilter::Paeth][..], (rows / 32).max(3)),
            Effort::Fast => (&[RowFilter::None, RowFilter::Paeth][..], (rows / 64).max(2)),
        };
        let sample_rows = sample_rows.min(rows);
        let middle = &self.canvas[(rows - sample_rows) / 2 * stride..][..(sample_rows + 1) * stride];
        let size_with = |filter: &RowFilter| {
            middle.clone_into(&mut self.sample);
            filter.apply(&mut self.sample, stride, pixel_bytes, &mut self.spare_row);
            let (sample, method) =
                (&self.sample[stride..], Method { matches: matches(*filter, effort), one_pass: false });
            let size = match effort {
                Effort::Best => library::at_level(sample, 5).len(),
                _ if pixel_bytes == 4 => self.deflater.compress(sample, stride, method).len(),
                _ => library::at_level(sample, 1).len(),
            };
            // Unfiltered rows take twice as long to compress, which in a hurry must save a third.
            if (effort, *filter) == (Effort::Fast, RowFilter::None) { size * 3 / 2 } else { size }
        };
        candidates.iter().copied().min_by_key(size_with).unwrap_or(RowFilter::None)
    }
}
