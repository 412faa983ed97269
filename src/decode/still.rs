//! Decodes JPEG, WebP, BMP, TGA and QOI files of one frame, through the `image` crate.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::guard::{transparent_image, zeroed_buffer};
use super::{check_size, damaged};
use crate::model::image::samples_to_rgba;
use crate::model::{Diagnostic, Image, InputType, Size};

/// The most pixels that one byte of a JPEG can stand for, since each block of 8x8 needs at least a bit.
const MAX_JPEG_PIXELS_PER_BYTE: u64 = 512;

/// A file whose headers have been read and checked.
struct OpenImage<D> {
    decoder: D,
    /// The size before the image is turned upright.
    stored_size: Size,
    /// How the image must be turned to be upright. Only a JPEG's Exif data is heeded.
    orientation: Orientation,
}

/// Reads the size that the image has once it is turned upright.
pub(super) fn upright_size(bytes: &[u8], kind: InputType) -> Result<Size, Diagnostic> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let OpenImage { stored_size, orientation, .. } = open(bytes, kind)?;
    let swaps_sides = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok(stored_size.rotated_if(swaps_sides))
}

/// Decodes a file to RGBA8, and turns it upright.
pub(super) fn decode(bytes: &[u8], kind: InputType) -> Result<Image, Diagnostic> {
    let (_, type_name) = format_and_name(kind);
    let OpenImage { decoder, stored_size, orientation } = open(bytes, kind)?;
    // None of these types has more than eight bits to a channel.
    let channels = usize::from(decoder.color_type().channel_count());
    let mut samples = zeroed_buffer(stored_size.area() as usize * channels, stored_size)?;
    decoder.read_image(&mut samples).map_err(|cause| damaged(type_name, cause))?;
    let mut image = transparent_image(stored_size)?;
    samples_to_rgba(&samples, channels, &mut image.pixels);
    if orientation == Orientation::NoTransforms {
        return Ok(image);
    }
    Ok(turn_upright(&image, orientation))
}

/// The `image` crate's format for a type of file, and the name of that type in messages.
fn format_and_name(kind: InputType) -> (ImageFormat, &'static str) {
    match kind {
        InputType::Jpeg => (ImageFormat::Jpeg, "JPEG"),
        InputType::Webp => (ImageFormat::WebP, "WebP"),
        InputType::Bmp => (ImageFormat::Bmp, "BMP"),
        InputType::Tga => (ImageFormat::Tga, "TGA"),
        _ => (ImageFormat::Qoi, "QOI file"),
    }
}

/// Reads the headers of a file. Fails if its size is past the limit, or if it is a JPEG that is cut short.
fn open(bytes: &[u8], kind: InputType) -> Result<OpenImage<impl ImageDecoder>, Diagnostic> {
    let (format, type_name) = format_and_name(kind);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Sizes are checked against our own limits.
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(|cause| damaged(type_name, cause))?;
    let (w, h) = decoder.dimensions();
    let stored_size = Size::new(w, h);
    check_size(stored_size)?;
    let mut orientation = Orientation::NoTransforms;
    if kind == InputType::Jpeg {
        // The JPEG decoder would report nothing, and fill what is missing with grey.
        if !has_jpeg_end_marker(bytes) || stored_size.area() > bytes.len() as u64 * MAX_JPEG_PIXELS_PER_BYTE {
            return Err(damaged(type_name, "it is cut short"));
        }
        orientation = decoder.orientation().map_err(|cause| damaged(type_name, cause))?;
    }
    Ok(OpenImage { decoder, stored_size, orientation })
}

/// Whether a JPEG has the marker that ends its image. The headers are skipped, since a thumbnail there has one too.
fn has_jpeg_end_marker(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xff, START_OF_SCAN, ..] => return rest.windows(2).any(|marker| marker == [0xff, END_OF_IMAGE]),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                let segment_length = usize::from(u16::from_be_bytes([high, low]));
                rest.get(2 + segment_length..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
}

/// Makes a copy of an image that is rotated and flipped as its Exif orientation asks.
fn turn_upright(image: &Image, orientation: Orientation) -> Image {
    let stored = RgbaImage::from_raw(image.size.w, image.size.h, image.bytes().to_vec()).expect("the size is its own");
    let mut turned = DynamicImage::from(stored);
    turned.apply_orientation(orientation);
    Image { size: Size::new(turned.width(), turned.height()), pixels: bytemuck::pod_collect_to_vec(turned.as_bytes()) }
}
