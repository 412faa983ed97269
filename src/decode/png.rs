//! Decodes PNG files of every colour type to RGBA8.

use std::borrow::Cow;
use std::io::Cursor;

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::color::ColorSpace;
use super::file_type::{describe, is_git_lfs_pointer, type_by_content};
use super::guard::{guarded, is_implausibly_large, resize_for_overwrite};
use super::png_chunks::{END_CHUNK, check_still_image, with_end_chunk};
use super::{check_size, damaged, empty_file};
use crate::model::image::samples_to_rgba;
use crate::model::{Diagnostic, Image, Pixel, Size, diagnostic, setting};

/// The bytes that every PNG starts with.
pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The bytes from the start of the file to the end of the height in the `IHDR` chunk.
const BYTES_THROUGH_SIZE: usize = 24;

/// Reads the size that the header claims. Fails if the file is no PNG, or if the size is past the limit.
pub(super) fn png_size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    if bytes.is_empty() {
        return Err(empty_file());
    }
    if !bytes.starts_with(SIGNATURE) && !SIGNATURE.starts_with(bytes) {
        return Err(not_a_png(bytes));
    }
    let Some(&start) = bytes.first_chunk::<BYTES_THROUGH_SIZE>() else {
        return Err(truncated());
    };
    let [.., b'I', b'H', b'D', b'R', w0, w1, w2, w3, h0, h1, h2, h3] = start else {
        return Err(diagnostic!(DamagedFile, "the PNG has no standard header; export it again"));
    };
    let size = Size::new(u32::from_be_bytes([w0, w1, w2, w3]), u32::from_be_bytes([h0, h1, h2, h3]));
    check_size(size)?;
    Ok(size)
}

/// Decodes a PNG into `image`, reusing that image's memory. Of an animated file, this gives the still image.
///
/// If `space` is given, the colours are converted from it to sRGB. Otherwise they keep their stored values.
pub(super) fn decode_png(bytes: &[u8], space: Option<&ColorSpace>, image: &mut Image) -> Result<(), Diagnostic> {
    let size = png_size(bytes)?;
    check_still_image(bytes)?;
    let complete_file = with_end_chunk(bytes);
    let lacked_end = matches!(complete_file, Cow::Owned(_));
    // In a file without its end, the likely cause of any error is that more is missing.
    let explain = |cause| if lacked_end { truncated() } else { to_diagnostic(cause) };
    guarded(|| {
        if is_implausibly_large(size, bytes) {
            check_all_rows(&complete_file).map_err(explain)?;
        }
        resize_for_overwrite(image, size)?;
        read_pixels(new_decoder(&complete_file), space, &mut image.pixels).map_err(explain)
    })
}

/// A PNG that is decoded a few rows at a time, so that a large sheet is never whole in memory.
pub(crate) struct Rows<'a> {
    reader: png::Reader<Cursor<&'a [u8]>>,
}

impl<'a> Rows<'a> {
    /// Starts to read a file. Returns `None` if it is interlaced, or if [`decode_png`] must mend it or report an error.
    pub(super) fn new(bytes: &'a [u8]) -> Option<Self> {
        let reader = guarded(|| new_decoder(bytes).read_info().map_err(to_diagnostic)).ok()?;
        if !bytes.ends_with(END_CHUNK) || reader.info().interlaced || check_still_image(bytes).is_err() {
            return None;
        }
        Some(Self { reader })
    }

    /// Decodes the next `count` rows into `band`, which is resized to hold exactly those.
    pub fn read(&mut self, count: u32, band: &mut Image) -> Result<(), Diagnostic> {
        resize_for_overwrite(band, Size::new(self.reader.info().width, count))?;
        guarded(|| self.fill(band).map_err(to_diagnostic))
    }

    /// Decodes as many rows as `band` has.
    fn fill(&mut self, band: &mut Image) -> Result<(), DecodingError> {
        let (colour, depth) = self.reader.output_color_type();
        for y in 0..band.size.h {
            if colour == ColorType::Rgba && depth == BitDepth::Eight {
                self.reader.read_row(bytemuck::cast_slice_mut(band.row_mut(y)))?;
            } else if let Some(row) = self.reader.next_row()? {
                samples_to_pixels(row.data(), colour, depth, band.row_mut(y));
            }
        }
        Ok(())
    }
}

/// Makes a decoder of the `png` crate that gives grey or RGB samples of 8 or 16 bits, always with alpha.
///
/// It checks no checksums, since `png_chunks` knows which of them matter.
pub(super) fn new_decoder(bytes: &[u8]) -> png::Decoder<Cursor<&[u8]>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.ignore_checksums(true);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    decoder
}

/// Checks that every row can be decoded, without keeping any in memory.
fn check_all_rows(bytes: &[u8]) -> Result<(), DecodingError> {
    let mut reader = new_decoder(bytes).read_info()?;
    while reader.next_row()?.is_some() {}
    Ok(())
}

/// Decodes the still image into `pixels`, which must have its size, and converts it from `space` if that is given.
pub(super) fn read_pixels(
    decoder: png::Decoder<Cursor<&[u8]>>,
    space: Option<&ColorSpace>,
    pixels: &mut [Pixel],
) -> Result<(), DecodingError> {
    let mut reader = decoder.read_info()?;
    let (colour, depth) = reader.output_color_type();
    if colour == ColorType::Rgba && depth == BitDepth::Eight {
        reader.next_frame(bytemuck::cast_slice_mut(pixels))?;
    } else {
        let length = reader.output_buffer_size().ok_or(DecodingError::LimitsExceeded)?;
        let mut samples = bytemuck::try_zeroed_vec(length).map_err(|()| DecodingError::LimitsExceeded)?;
        reader.next_frame(&mut samples)?;
        if let (Some(space), BitDepth::Sixteen) = (space, depth) {
            convert_deep_samples(&samples, colour, space, pixels);
            return Ok(());
        }
        samples_to_pixels(&samples, colour, depth, pixels);
    }
    if let Some(space) = space {
        space.convert(pixels);
    }
    Ok(())
}

/// Converts samples of 16 bits, which end in alpha, from `space` to sRGB pixels.
fn convert_deep_samples(samples: &[u8], colour: ColorType, space: &ColorSpace, pixels: &mut [Pixel]) {
    let (pairs, _) = samples.as_chunks();
    for (pixel, stored) in pixels.iter_mut().zip(pairs.chunks_exact(colour.samples())) {
        let rgb = if let [red, green, blue, _] = *stored { [red, green, blue] } else { [stored[0]; 3] };
        *pixel = space.convert_deep(rgb.map(u16::from_be_bytes), to_eight_bits(&stored[stored.len() - 1]));
    }
}

/// Rounds a sample of 16 bits to the nearest one of 8.
fn to_eight_bits(sample: &[u8; 2]) -> u8 {
    ((u32::from(u16::from_be_bytes(*sample)) + 128) / 257) as u8
}

/// Converts the samples that a decoder gives to RGBA8 pixels. Samples of 16 bits are rounded to the nearest.
pub(super) fn samples_to_pixels(samples: &[u8], colour: ColorType, depth: BitDepth, pixels: &mut [Pixel]) {
    if depth == BitDepth::Sixteen {
        let (pairs, _) = samples.as_chunks();
        let rounded: Vec<u8> = pairs.iter().map(to_eight_bits).collect();
        samples_to_rgba(&rounded, colour.samples(), pixels);
    } else {
        samples_to_rgba(samples, colour.samples(), pixels);
    }
}

/// Turns an error of the `png` crate into a diagnostic. An I/O error means that the file in memory ends early.
pub(super) fn to_diagnostic(cause: DecodingError) -> Diagnostic {
    match cause {
        DecodingError::IoError(_) => truncated(),
        _ => damaged("PNG", cause),
    }
}

/// The error for a PNG that ends early.
pub(super) fn truncated() -> Diagnostic {
    diagnostic!(DamagedFile, "the PNG is truncated; export it again")
}

/// The error for a file that should be a PNG and is not. It says what the file is instead, if that can be told.
fn not_a_png(bytes: &[u8]) -> Diagnostic {
    if let Some(kind) = type_by_content(bytes) {
        let types = setting("input-types");
        return diagnostic!(
            UnsupportedFile,
            "this is {}, not a PNG; add {kind} to {types}, or export it as a PNG",
            describe(kind)
        );
    }
    if is_git_lfs_pointer(bytes) {
        return diagnostic!(UnreadableFile, "this is a Git LFS pointer, not a PNG; run `git lfs pull`");
    }
    diagnostic!(UnsupportedFile, "this is not a PNG; export it as one, or exclude it")
}
