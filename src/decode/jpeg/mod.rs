//! Decodes JPEG files, and refuses damaged ones.
//!
//! A JPEG has no checksum, and a lenient decoder makes a picture of almost anything. So the pixels are decoded
//! strictly, and only those flaws are forgiven that cannot have touched them.

mod check;
mod scan;
mod segments;

use std::borrow::Cow;

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::guard::{transparent_image, zeroed_buffer};
use super::{FileHeaders, Orientation, Profile, check_size, damaged};
use crate::model::image::samples_to_rgba;
use crate::model::{Diagnostic, Image, Size};

/// The most pixels that one byte of a JPEG can stand for, since each block of 8x8 needs at least a bit.
const MAX_PIXELS_PER_BYTE: u64 = 512;
/// The second byte of the marker that ends the picture.
const END_OF_IMAGE: u8 = 0xd9;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

/// Reads the size, the orientation and the colour profile of a file.
pub(super) fn headers(bytes: &[u8]) -> Result<FileHeaders, Diagnostic> {
    let (decoder, size) = open(bytes)?;
    let orientation = decoder.exif().map(|exif| Orientation::from_exif(exif)).unwrap_or_default();
    let profile = decoder.icc_profile().and_then(|profile| Profile::from_icc(&profile));
    Ok(FileHeaders { size, orientation, profile, ..FileHeaders::default() })
}

/// Whether the file is grey, or `None` if it is of a kind that some engines do not load, such as CMYK.
pub(super) fn greyness_if_common(bytes: &[u8]) -> Option<bool> {
    match segments::channels_if_common(bytes)? {
        1 => Some(true),
        3 => Some(false),
        _ => None,
    }
}

/// A copy of the file that browsers show with its stored values. It lacks the profile, unless that is sRGB.
pub(super) fn copy_as_stored(bytes: &[u8]) -> Vec<u8> {
    let has_other_profile = headers(bytes).is_ok_and(|headers| headers.profile.is_some());
    if has_other_profile { segments::without_profile(bytes) } else { bytes.to_vec() }
}

/// Decodes a file to RGBA8, as it is stored.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let has_end_marker = segments::has_end_marker(bytes);
    let file = if has_end_marker { Cow::Borrowed(bytes) } else { Cow::Owned([bytes, &[0xff, END_OF_IMAGE]].concat()) };
    // In a file without its end, the likely cause of any error is that more is missing.
    let explain = |error| if has_end_marker { error } else { cut_short() };
    let (mut decoder, size) = open(&file)?;
    let is_grey = decoder.info().is_some_and(|info| info.components == 1);
    let colours = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    let channels = colours.num_components();
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let mut samples = zeroed_buffer(size.area() as usize * channels, size)?;
    decoder.decode_into(&mut samples).map_err(to_diagnostic).map_err(explain)?;
    check::check(bytes, size).map_err(explain)?;
    let mut image = transparent_image(size)?;
    samples_to_rgba(&samples, channels, &mut image.pixels);
    Ok(image)
}

/// Reads the headers leniently, and returns the decoder with the image's size. Fails if that is past the limit.
fn open(bytes: &[u8]) -> Result<(Decoder<'_>, Size), Diagnostic> {
    // Sizes are checked against our own limits.
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(to_diagnostic)?;
    let info = decoder.info().ok_or_else(cut_short)?;
    let size = Size::new(info.width.into(), info.height.into());
    check_size(size)?;
    if size.area() > bytes.len() as u64 * MAX_PIXELS_PER_BYTE {
        return Err(cut_short());
    }
    Ok((decoder, size))
}

fn to_diagnostic(cause: DecodeErrors) -> Diagnostic {
    damaged("JPEG", cause.to_string().replace('"', ""))
}

fn cut_short() -> Diagnostic {
    damaged("JPEG", "it is cut short")
}
