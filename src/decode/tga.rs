//! Decodes TGA files. The `image` crate can too, but it drops the alpha of 16-bit files and ignores what a file says
//! about its alpha.

use super::guard::transparent_image;
use super::orientation::Orientation;
use super::still::{ignore_unused_alpha, make_opaque};
use super::{check_size, damaged};
use crate::model::image::pixel_from_bgra;
use crate::model::{Diagnostic, Image, Pixel, Size};

const HEADER_BYTES: usize = 18;
/// What a file of version 2 ends with. The offset of its extension area is eight bytes before that.
const FOOTER_SIGNATURE: &[u8] = b"TRUEVISION-XFILE.\0";
/// Where in the extension area the byte is that says what the alpha channel means.
const ALPHA_TYPE_OFFSET: usize = 494;

/// The fields of a file's header.
struct Header {
    size: Size,
    /// The length of the text between the header and the palette.
    id_bytes: usize,
    kind: PixelKind,
    is_run_length_encoded: bool,
    pixel_bits: u8,
    /// The index that the palette's first entry has.
    palette_start: usize,
    palette_length: usize,
    palette_bits: u8,
    /// Whether the header says that some bits of a colour are alpha.
    declares_alpha: bool,
    orientation: Orientation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PixelKind {
    Indexed,
    Colour,
    Grey,
}

/// Reads the size that the header claims.
pub(super) fn size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    Ok(read_header(bytes)?.size)
}

/// Decodes a file to RGBA8.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let header = read_header(bytes)?;
    let mut image = transparent_image(header.size)?;
    read_pixels(bytes, &header, &mut image.pixels)?;

    let colour_bits = if header.kind == PixelKind::Indexed { header.palette_bits } else { header.pixel_bits };
    let has_alpha_bit = header.kind != PixelKind::Grey && colour_bits <= 16;
    match alpha_type(bytes) {
        _ if has_alpha_bit && !header.declares_alpha => make_opaque(&mut image.pixels),
        Some(0..=2) => make_opaque(&mut image.pixels),
        Some(3) => {}
        Some(4) => image.divide_by_alpha(),
        // Some programs write alpha without declaring it, and others fill unused bits with zeros.
        _ if has_alpha_bit || !header.declares_alpha => ignore_unused_alpha(&mut image.pixels),
        _ => {}
    }
    if header.orientation.is_upright() { Ok(image) } else { header.orientation.turn_upright(&image) }
}

fn read_header(bytes: &[u8]) -> Result<Header, Diagnostic> {
    let fields: &[u8; HEADER_BYTES] = bytes.first_chunk().ok_or_else(cut_short)?;
    let number_at = |offset: usize| u16::from_le_bytes([fields[offset], fields[offset + 1]]);
    let [id_bytes, palette_count, image_type, _, _, _, _, palette_bits, .., pixel_bits, descriptor] = *fields;
    let is_colour_depth = |bits| matches!(bits, 15 | 16 | 24 | 32);
    let kind = match (image_type, palette_count, pixel_bits) {
        (1 | 9, 1, 8 | 16) if is_colour_depth(palette_bits) => PixelKind::Indexed,
        (2 | 10, 0 | 1, _) if is_colour_depth(pixel_bits) => PixelKind::Colour,
        (3 | 11, 0 | 1, 8 | 16) => PixelKind::Grey,
        _ => return Err(damaged("TGA", "its header names no known kind of pixels")),
    };
    let size = Size::new(number_at(12).into(), number_at(14).into());
    check_size(size)?;
    Ok(Header {
        size,
        id_bytes: id_bytes.into(),
        kind,
        is_run_length_encoded: image_type & 8 != 0,
        pixel_bits,
        palette_start: number_at(3).into(),
        palette_length: if palette_count == 0 { 0 } else { number_at(5).into() },
        palette_bits,
        declares_alpha: descriptor & 0x0f != 0,
        orientation: Orientation::flipped(descriptor & 0x10 != 0, descriptor & 0x20 == 0),
    })
}

/// Decodes the pixels in the order in which they are stored.
fn read_pixels(bytes: &[u8], header: &Header, mut pixels: &mut [Pixel]) -> Result<(), Diagnostic> {
    let mut unread = &bytes[HEADER_BYTES..];
    let mut take = |length: usize| unread.split_off(..length).ok_or_else(cut_short);
    take(header.id_bytes)?;
    let entry_bytes = usize::from(header.palette_bits.div_ceil(8));
    let palette = take(header.palette_length * entry_bytes)?;

    let pixel_bytes = usize::from(header.pixel_bits.div_ceil(8));
    let to_pixel = |stored: &[u8]| -> Result<Pixel, Diagnostic> {
        let first = stored[0];
        let second = stored.get(1).copied();
        match header.kind {
            PixelKind::Colour => Ok(colour(stored)),
            PixelKind::Grey => Ok(Pixel::from_ne_bytes([first, first, first, second.unwrap_or(255)])),
            PixelKind::Indexed => {
                let index = usize::from(u16::from_le_bytes([first, second.unwrap_or(0)]));
                let entry = palette.chunks_exact(entry_bytes).nth(index.wrapping_sub(header.palette_start));
                entry.map(colour).ok_or_else(|| damaged("TGA", "a colour is not in its palette"))
            }
        }
    };
    while !pixels.is_empty() {
        let mut count = pixels.len();
        let mut is_run = false;
        if header.is_run_length_encoded {
            let packet = take(1)?[0];
            count = count.min(usize::from(packet & 0x7f) + 1);
            is_run = packet & 0x80 != 0;
        }
        let (part, rest) = pixels.split_at_mut(count);
        if is_run {
            part.fill(to_pixel(take(pixel_bytes)?)?);
        } else {
            for (pixel, stored) in part.iter_mut().zip(take(count * pixel_bytes)?.chunks_exact(pixel_bytes)) {
                *pixel = to_pixel(stored)?;
            }
        }
        pixels = rest;
    }
    Ok(())
}

/// Converts a colour of two, three or four bytes. Two bytes hold five bits of each colour, and one of alpha.
fn colour(stored: &[u8]) -> Pixel {
    match *stored {
        [blue, green, red, alpha] => pixel_from_bgra([blue, green, red, alpha]),
        [blue, green, red] => pixel_from_bgra([blue, green, red, 255]),
        _ => {
            let bits = u16::from_le_bytes([stored[0], stored[1]]);
            let channel = |shift: u16| (((bits >> shift & 31) * 255 + 15) / 31) as u8;
            pixel_from_bgra([channel(0), channel(5), channel(10), if bits >> 15 == 1 { 255 } else { 0 }])
        }
    }
}

/// What the extension area says of the alpha channel: 0 to 2 that it is none, 3 that it is straight, and 4 that the
/// colours are premultiplied by it. Returns `None` if the file has no such area.
fn alpha_type(bytes: &[u8]) -> Option<u8> {
    let &[o0, o1, o2, o3, ..] = bytes.strip_suffix(FOOTER_SIGNATURE)?.last_chunk::<8>()?;
    let offset = u32::from_le_bytes([o0, o1, o2, o3]) as usize;
    if offset == 0 {
        return None;
    }
    bytes.get(offset..)?.get(ALPHA_TYPE_OFFSET).copied()
}

fn cut_short() -> Diagnostic {
    damaged("TGA", "it is cut short")
}
