//! Turns one band of a page into a piece of the page's zlib stream.
//!
//! The band is drawn, and its pixels are converted to the PNG's colour type. One row filter is chosen for the whole
//! band, by compressing a few of its rows with each candidate. Then all rows are filtered and compressed.

use std::borrow::Cow;

use super::chunks::EncodedBand;
use super::deflate::{Deflater, MatchSearch, Method};
use super::filter::RowFilter;
use super::library;
use super::palette::Palette;
use crate::compose::Band;
use crate::model::{Effort, Pixel};

/// How the PNG stores a pixel.
pub(super) enum ColourType {
    Rgba,
    Rgb,
    Indexed(Palette),
}

impl ColourType {
    /// The number of bytes that one pixel takes in the file.
    fn pixel_bytes(&self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Rgb => 3,
            Self::Indexed(_) => 1,
        }
    }

    /// Appends a row of pixels as the PNG stores them.
    fn append_row(&self, pixels: &[[u8; 4]], row: &mut Vec<u8>) {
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

/// Chooses which kinds of match our compressor looks for.
fn choose_match_search(is_filtered: bool, effort: Effort) -> MatchSearch {
    if !is_filtered {
        MatchSearch::Singles
    } else if effort == Effort::Fast {
        MatchSearch::Runs
    } else {
        MatchSearch::Pairs
    }
}

/// Compresses rows that all have the same filter, with the compressor that suits the effort and the pixel size.
fn compress<'a>(
    rows: &[u8],
    stride: usize,
    pixel_bytes: usize,
    effort: Effort,
    deflater: &'a mut Deflater,
) -> Cow<'a, [u8]> {
    let is_filtered = rows[0] != RowFilter::None as u8;
    match effort {
        Effort::Best => library::compress_strongest(rows).into(),
        _ if pixel_bytes == 4 => {
            let method = Method { search: choose_match_search(is_filtered, effort), one_pass: effort == Effort::Fast };
            deflater.compress(rows, stride, method).into()
        }
        Effort::Fast => library::compress_at_level(rows, 1).into(),
        Effort::Default => library::compress_at_level(rows, 3).into(),
    }
}

/// The buffers and the compressor for encoding one band at a time.
#[derive(Default)]
pub(super) struct BandEncoder {
    /// The row above the band, and then the band's rows, each after its filter byte.
    canvas: Vec<u8>,
    /// A copy of the rows on which a filter is being tried.
    sample: Vec<u8>,
    /// Scratch space for one row.
    spare_row: Vec<u8>,
    deflater: Deflater,
}

impl BandEncoder {
    /// Draws, filters and compresses a band. Unless it is the first, `band` starts with the last row of the one above.
    pub fn encode(&mut self, band: &Band, is_first: bool, colour_type: &ColourType, effort: Effort) -> EncodedBand {
        let pixel_bytes = colour_type.pixel_bytes();
        let stride = 1 + band.width as usize * pixel_bytes;
        self.draw(band, is_first, colour_type);
        let filter = self.best_filter(stride, pixel_bytes, effort);
        filter.apply(&mut self.canvas, stride, pixel_bytes, &mut self.spare_row);
        let rows = &self.canvas[stride..];
        let compressed = compress(rows, stride, pixel_bytes, effort, &mut self.deflater);
        EncodedBand::new(rows, &compressed, is_first)
    }

    /// Fills the canvas with the band's rows in the PNG's colour type. Each row follows a zero, which means "no
    /// filter".
    fn draw(&mut self, band: &Band, is_first: bool, colour_type: &ColourType) {
        let rgba_stride = 1 + band.width as usize * 4;
        let stride = 1 + band.width as usize * colour_type.pixel_bytes();
        // Above the first band is a row of zeros.
        let rows = band.rows.len() + usize::from(is_first);
        self.canvas.clear();
        self.canvas.resize(rows * rgba_stride, 0);
        band.draw(&mut self.canvas[usize::from(is_first) * rgba_stride + 1..], rgba_stride);
        if stride < rgba_stride {
            // Each row moves up to its place as it shrinks, which needs no second canvas.
            for y in 0..rows {
                self.spare_row.clear();
                self.spare_row.push(RowFilter::None as u8);
                let rgba = &self.canvas[y * rgba_stride + 1..(y + 1) * rgba_stride];
                colour_type.append_row(rgba.as_chunks().0, &mut self.spare_row);
                self.canvas[y * stride..][..stride].copy_from_slice(&self.spare_row);
            }
            self.canvas.truncate(rows * stride);
        }
    }

    /// Chooses the filter for the canvas, by compressing a few rows from its middle with each candidate.
    ///
    /// The usual guess from the filtered values is far off on pixel art.
    fn best_filter(&mut self, stride: usize, pixel_bytes: usize, effort: Effort) -> RowFilter {
        let rows = self.canvas.len() / stride - 1;
        let (candidates, sample_rows) = match effort {
            Effort::Best => (&RowFilter::ALL[..], (rows / 4).max(16)),
            Effort::Default => (&[RowFilter::None, RowFilter::Paeth][..], (rows / 32).max(3)),
            Effort::Fast => (&[RowFilter::None, RowFilter::Paeth][..], (rows / 64).max(2)),
        };
        let sample_rows = sample_rows.min(rows);
        let middle = &self.canvas[(rows - sample_rows) / 2 * stride..][..(sample_rows + 1) * stride];
        let mut best = RowFilter::None;
        let mut best_size = usize::MAX;
        for &filter in candidates {
            middle.clone_into(&mut self.sample);
            filter.apply(&mut self.sample, stride, pixel_bytes, &mut self.spare_row);
            let sample = &self.sample[stride..];
            let method = Method { search: choose_match_search(filter != RowFilter::None, effort), one_pass: false };
            let mut size = match effort {
                Effort::Best => library::compress_at_level(sample, 5).len(),
                _ if pixel_bytes == 4 => self.deflater.compress(sample, stride, method).len(),
                _ => library::compress_at_level(sample, 1).len(),
            };
            // Unfiltered rows take twice as long to compress, so at fast effort they must save a third to be chosen.
            if effort == Effort::Fast && filter == RowFilter::None {
                size = size * 3 / 2;
            }
            if size < best_size {
                best = filter;
                best_size = size;
            }
        }
        best
    }
}
