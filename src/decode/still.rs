//! Decodes WebP, BMP and QOI files of one frame, through the `image` crate.

use std::io::Cursor;

use image::{ImageDecoder, ImageFormat, ImageReader};

use super::guard::{transparent_image, zeroed_buffer};
use super::{check_size, damaged};
use crate::model::image::samples_to_rgba;
use crate::model::{ALPHA, Diagnostic, Image, InputType, Pixel, Size};

/// Reads the size that the header claims.
pub(super) fn size(bytes: &[u8], kind: InputType) -> Result<Size, Diagnostic> {
    let (_, size) = open(bytes, kind)?;
    Ok(size)
}

/// Decodes a file to RGBA8.
pub(super) fn decode(bytes: &[u8], kind: InputType) -> Result<Image, Diagnostic> {
    const QOI_END_MARKER: &[u8] = b"\0\0\0\0\0\0\0\x01";
    let (_, type_name) = format_and_name(kind);
    let (decoder, size) = open(bytes, kind)?;
    // None of these types has more than eight bits to a channel.
    let channels = usize::from(decoder.color_type().channel_count());
    let mut samples = zeroed_buffer(size.area() as usize * channels, size)?;
    let mut result = decoder.read_image(&mut samples);
    if result.is_err() && kind == InputType::Qoi {
        // The decoder insists on the marker right after the last pixel, so this succeeds only if nothing else is missing.
        let completed = [bytes, QOI_END_MARKER].concat();
        let (decoder, _) = open(&completed, kind)?;
        result = decoder.read_image(&mut samples);
    }
    result.map_err(|cause| damaged(type_name, cause))?;
    let mut image = transparent_image(size)?;
    samples_to_rgba(&samples, channels, &mut image.pixels);
    if kind == InputType::Bmp {
        ignore_unused_alpha(&mut image.pixels);
    }
    Ok(image)
}

/// Makes a picture opaque if it has colours but no alpha above 0. Its writer has then left the channel unused.
pub(super) fn ignore_unused_alpha(pixels: &mut [Pixel]) {
    if pixels.iter().all(|pixel| pixel & ALPHA == 0) && pixels.iter().any(|&pixel| pixel != 0) {
        make_opaque(pixels);
    }
}

pub(super) fn make_opaque(pixels: &mut [Pixel]) {
    for pixel in pixels {
        *pixel |= ALPHA;
    }
}

/// The `image` crate's format for a type of file, and the name of that type in messages.
fn format_and_name(kind: InputType) -> (ImageFormat, &'static str) {
    match kind {
        InputType::Webp => (ImageFormat::WebP, "WebP"),
        InputType::Bmp => (ImageFormat::Bmp, "BMP"),
        _ => (ImageFormat::Qoi, "QOI file"),
    }
}

/// Reads the headers of a file, and returns its decoder and its size. Fails if that is past the limit.
fn open(bytes: &[u8], kind: InputType) -> Result<(impl ImageDecoder, Size), Diagnostic> {
    let (format, type_name) = format_and_name(kind);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Sizes are checked against our own limits.
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|cause| damaged(type_name, cause))?;
    let (w, h) = decoder.dimensions();
    let size = Size::new(w, h);
    check_size(size)?;
    Ok((decoder, size))
}
