//! One band of a page: composited, filtered and compressed into a piece of the page's zlib stream.

use std::borrow::Cow;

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

impl Samples {
    fn pixel_bytes(&self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Rgb => 3,
            Self::Indexed(_) => 1,
        }
    }

    /// Appends a row of pixels as the PNG stores them.
    fn convert(&self, pixels: &[[u8; 4]], row: &mut Vec<u8>) {
        match self {
            Self::Rgba => row.extend_from_slice(pixels.as_flattened()),
            Self::Rgb => {
                for pixel in pixels {
                    row.extend_from_slice(&pixel[..3]);
                }
            }
            Self::Indexed(palette) => {
                for run in pixels.chunk_by(|a, b| a == b) {
                    row.extend(std::iter::repeat_n(palette.index_of(Pixel::from_ne_bytes(run[0])), run.len()));
                }
            }
        }
    }
}

fn matches(is_filtered: bool, effort: Effort) -> Matches {
    match (is_filtered, effort) {
        (false, _) => Matches::Singles,
        (_, Effort::Fast) => Matches::Runs,
        _ => Matches::Pairs,
    }
}

/// Takes rows that all have the same filter.
fn compress<'a>(
    rows: &[u8],
    stride: usize,
    pixel_bytes: usize,
    effort: Effort,
    deflater: &'a mut Deflater,
) -> Cow<'a, [u8]> {
    let is_filtered = rows[0] != RowFilter::None as u8;
    match effort {
        Effort::Best => library::strongest(rows).into(),
        _ if pixel_bytes == 4 => {
            let method = Method { matches: matches(is_filtered, effort), one_pass: effort == Effort::Fast };
            deflater.compress(rows, stride, method).into()
        }
        Effort::Fast => library::at_level(rows, 1).into(),
        Effort::Default => library::at_level(rows, 3).into(),
    }
}

#[derive(Default)]
pub(super) struct BandEncoder {
    /// The row above the band, and then the band's rows, each after its filter byte.
    canvas: Vec<u8>,
    sample: Vec<u8>,
    spare_row: Vec<u8>,
    deflater: Deflater,
}

impl BandEncoder {
    /// Unless it is the first, `band` starts with the last row of the one above.
    pub fn encode(&mut self, band: &Band, is_first: bool, samples: &Samples, effort: Effort) -> EncodedBand {
        let pixel_bytes = samples.pixel_bytes();
        let stride = 1 + band.width as usize * pixel_bytes;
        self.draw(band, is_first, samples);
        let filter = self.best_filter(stride, pixel_bytes, effort);
        filter.apply(&mut self.canvas, stride, pixel_bytes, &mut self.spare_row);
        let rows = &self.canvas[stride..];
        chunks::band(rows, &compress(rows, stride, pixel_bytes, effort, &mut self.deflater), is_first)
    }

    /// Each row follows a zero, which stands for no filter.
    fn draw(&mut self, band: &Band, is_first: bool, samples: &Samples) {
        let (wide, stride) = (1 + band.width as usize * 4, 1 + band.width as usize * samples.pixel_bytes());
        // Above the first band is a row of zeros.
        let rows = band.rows.len() + usize::from(is_first);
        self.canvas.clear();
        self.canvas.resize(rows * wide, 0);
        band.draw(&mut self.canvas[usize::from(is_first) * wide + 1..], wide);
        if stride < wide {
            // Each row moves up to its place as it shrinks, which needs no second canvas.
            for y in 0..rows {
                self.spare_row.clear();
                self.spare_row.push(RowFilter::None as u8);
                samples.convert(self.canvas[y * wide + 1..(y + 1) * wide].as_chunks().0, &mut self.spare_row);
                self.canvas[y * stride..][..stride].copy_from_slice(&self.spare_row);
            }
            self.canvas.truncate(rows * stride);
        }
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
        let (mut best, mut best_size) = (RowFilter::None, usize::MAX);
        for &filter in candidates {
            middle.clone_into(&mut self.sample);
            filter.apply(&mut self.sample, stride, pixel_bytes, &mut self.spare_row);
            let sample = &self.sample[stride..];
            let method = Method { matches: matches(filter != RowFilter::None, effort), one_pass: false };
            let mut size = match effort {
                Effort::Best => library::at_level(sample, 5).len(),
                _ if pixel_bytes == 4 => self.deflater.compress(sample, stride, method).len(),
                _ => library::at_level(sample, 1).len(),
            };
            // Unfiltered rows take twice as long to compress, which in a hurry must save a third.
            if effort == Effort::Fast && filter == RowFilter::None {
                size = size * 3 / 2;
            }
            if size < best_size {
                (best, best_size) = (filter, size);
            }
        }
        best
    }
}
