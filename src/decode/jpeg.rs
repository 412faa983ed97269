//! Decodes JPEG files, and refuses damaged ones.
//!
//! A JPEG has no checksum, and a lenient decoder makes a picture of almost anything. So the pixels are decoded
//! strictly, and only those flaws are forgiven that cannot have touched them.

use std::borrow::Cow;
use std::ops::Range;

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
/// How many bytes of a scan may be left after its last pixel. With more, the decoder has lost its way in the data.
const MAX_SPARE_BYTES: usize = 8;

// The second bytes of markers. The first is always 0xff.
const PROGRESSIVE_FRAME: u8 = 0xc2;
const HUFFMAN_TABLES: u8 = 0xc4;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const QUANTIZATION_TABLES: u8 = 0xdb;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

/// What the markers of a file say about how complete it is.
#[derive(Default)]
struct Layout {
    is_progressive: bool,
    has_end_marker: bool,
    /// How many coefficients, over all components, the scans bring to their full precision.
    finished_coefficients: usize,
    /// Where the compressed data of the last scan is.
    last_scan: Range<usize>,
}

/// Reads the size, the orientation and the colour profile of a file.
pub(super) fn headers(bytes: &[u8]) -> Result<FileHeaders, Diagnostic> {
    let (decoder, size) = open(bytes)?;
    let orientation = decoder.exif().map(|exif| Orientation::from_exif(exif)).unwrap_or_default();
    let profile = decoder.icc_profile().and_then(|profile| Profile::from_icc(&profile));
    Ok(FileHeaders { size, orientation, profile, ..FileHeaders::default() })
}

/// Decodes a file to RGBA8, as it is stored.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let layout = read_layout(bytes)?;
    let file = if layout.has_end_marker { Cow::Borrowed(bytes) } else { Cow::Owned(with_end_marker(bytes)) };
    let (decoder, size) = open(&file)?;
    let components = decoder.info().map_or(0, |info| usize::from(info.components));
    if !layout.has_end_marker && layout.finished_coefficients < 64 * components {
        return Err(cut_short());
    }
    let channels = if components == 1 { 1 } else { 3 };
    let mut samples = zeroed_buffer(size.area() as usize * channels, size)?;
    if !layout.is_progressive && has_spare_data(bytes, layout.last_scan, &mut samples) {
        return Err(damaged("JPEG", "it has more data than pixels"));
    }
    decode_strictly(decoder, &mut samples)
        .map_err(|cause| if layout.has_end_marker { to_diagnostic(cause) } else { cut_short() })?;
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

/// Decodes the pixels to grey or RGB samples, and fails at any flaw in their data.
fn decode_strictly(mut decoder: Decoder, samples: &mut [u8]) -> Result<(), DecodeErrors> {
    let is_grey = decoder.info().is_some_and(|info| info.components == 1);
    let colours = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(colours));
    decoder.decode_into(samples)
}

/// Whether every pixel can be decoded without the end of the last scan. The decoder skips what is left of a scan in
/// silence, though that is the only sign of much damage. Zeros there are padding. `samples` is overwritten.
fn has_spare_data(bytes: &[u8], scan: Range<usize>, samples: &mut [u8]) -> bool {
    let last_byte = bytes[scan.clone()].iter().rposition(|&byte| byte != 0 && byte != 0xff);
    let Some(length) = last_byte.and_then(|last| last.checked_sub(MAX_SPARE_BYTES)) else { return false };
    let shortened = with_end_marker(&bytes[..scan.start + length]);
    open(&shortened).is_ok_and(|(decoder, _)| decode_strictly(decoder, samples).is_ok())
}

fn with_end_marker(bytes: &[u8]) -> Vec<u8> {
    [bytes, &[0xff, END_OF_IMAGE]].concat()
}

/// Walks through the segments of a file. Fails if a table is longer than it says, since its values are then shifted.
fn read_layout(bytes: &[u8]) -> Result<Layout, Diagnostic> {
    let mut layout = Layout::default();
    let mut position = next_marker(bytes, 2);
    while let [_, marker, ref rest @ ..] = bytes[position..] {
        if marker == END_OF_IMAGE {
            layout.has_end_marker = true;
            break;
        }
        let length = usize::from(u16::from_be_bytes(*rest.first_chunk().ok_or_else(cut_short)?));
        let data = rest.get(2..length.max(2)).ok_or_else(cut_short)?;
        let end = position + 4 + data.len();
        position = next_marker(bytes, end);
        match (marker, data) {
            (PROGRESSIVE_FRAME, _) => layout.is_progressive = true,
            (START_OF_SCAN, &[components, .., first, last, precision]) => {
                layout.last_scan = end..position;
                if precision & 0x0f == 0 {
                    layout.finished_coefficients += usize::from(components) * (first..=last).len();
                }
            }
            (HUFFMAN_TABLES | QUANTIZATION_TABLES, _)
                if bytes[end..position].iter().any(|&byte| byte != 0 && byte != 0xff) =>
            {
                return Err(damaged("JPEG", "a table is longer than it says"));
            }
            _ => {}
        }
    }
    Ok(layout)
}

/// The position of the first marker from `start` on, or else the end of the file. Restart markers do not count.
fn next_marker(bytes: &[u8], start: usize) -> usize {
    let mut pairs = bytes.get(start..).unwrap_or_default().windows(2);
    let distance = pairs.position(|pair| matches!(pair, [0xff, 0xc0..=0xcf | 0xd9..=0xfe]));
    distance.map_or(bytes.len(), |distance| start + distance)
}

fn to_diagnostic(cause: DecodeErrors) -> Diagnostic {
    damaged("JPEG", cause.to_string().replace('"', ""))
}

fn cut_short() -> Diagnostic {
    damaged("JPEG", "it is cut short")
}
