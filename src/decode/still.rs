//! JPEG, WebP, BMP, TGA and QOI files of one frame, through the `image` crate.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::guard::{blank, zeros};
use super::{check_size, damaged};
use crate::model::image::widen;
use crate::model::{Diagnostic, Image, InputType, Size};

/// A JPEG needs a bit for each block of 8x8.
const MOST_JPEG_PIXELS_IN_A_BYTE: u64 = 512;

struct Opened<D> {
    decoder: D,
    /// As it is stored.
    size: Size,
    orientation: Orientation,
}

fn format_and_name(kind: InputType) -> (ImageFormat, &'static str) {
    match kind {
        InputType::Jpeg => (ImageFormat::Jpeg, "JPEG"),
        InputType::Webp => (ImageFormat::WebP, "WebP"),
        InputType::Bmp => (ImageFormat::Bmp, "BMP"),
        InputType::Tga => (ImageFormat::Tga, "TGA"),
        _ => (ImageFormat::Qoi, "QOI file"),
    }
}

fn open(bytes: &[u8], kind: InputType) -> Result<Opened<impl ImageDecoder>, Diagnostic> {
    let (format, name) = format_and_name(kind);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Sizes are checked against our own limits.
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(|cause| damaged(name, cause))?;
    let (size, mut orientation) =
        (Size::new(decoder.dimensions().0, decoder.dimensions().1), Orientation::NoTransforms);
    check_size(size)?;
    if kind == InputType::Jpeg {
        // Its decoder would fill what is missing with grey.
        if !has_jpeg_end(bytes) || size.area() > bytes.len() as u64 * MOST_JPEG_PIXELS_IN_A_BYTE {
            return Err(damaged(name, "it is cut short"));
        }
        orientation = decoder.orientation().map_err(|cause| damaged(name, cause))?;
    }
    Ok(Opened { decoder, size, orientation })
}

/// Skips the headers, in which a thumbnail has an end of its own.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xff, START_OF_SCAN, ..] => return rest.windows(2).any(|marker| marker == [0xff, 0xd9]),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
}

/// Upright.
pub(super) fn size(bytes: &[u8], kind: InputType) -> Result<Size, Diagnostic> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let Opened { size, orientation, .. } = open(bytes, kind)?;
    Ok(size.rotated_if(matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH)))
}

pub(super) fn decode(bytes: &[u8], kind: InputType) -> Result<Image, Diagnostic> {
    let Opened { decoder, size, orientation } = open(bytes, kind)?;
    // None of these types has more than eight bits to a channel.
    let channels = usize::from(decoder.color_type().channel_count());
    let mut samples = zeros(size.area() as usize * channels, size)?;
    decoder.read_image(&mut samples).map_err(|cause| damaged(format_and_name(kind).1, cause))?;
    let mut image = blank(size)?;
    widen(&samples, channels, &mut image.pixels);
    Ok(if orientation == Orientation::NoTransforms { image } else { upright(&image, orientation) })
}

fn upright(image: &Image, orientation: Orientation) -> Image {
    let stored = RgbaImage::from_raw(image.size.w, image.size.h, image.bytes().to_vec()).expect("the size is its own");
    let mut turned = DynamicImage::from(stored);
    turned.apply_orientation(orientation);
    Image { size: Size::new(turned.width(), turned.height()), pixels: bytemuck::pod_collect_to_vec(turned.as_bytes()) }
}
