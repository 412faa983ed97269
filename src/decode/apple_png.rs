//! Reads the PNGs inside iOS apps, which Xcode has rewritten: premultiplied BGRA, deflated without zlib's wrapper.

use super::guard::transparent_image;
use super::png::{SIGNATURE, new_decoder, png_size, read_pixels, to_diagnostic};
use super::png_chunks::chunks;
use crate::model::image::pixel_from_bgra;
use crate::model::{Diagnostic, Image, Size};

const ZLIB_HEADER: &[u8] = b"\x78\x9c";
/// What stands in for the checksum of a chunk or of the zlib stream. The decoder checks neither.
const DUMMY_CHECKSUM: &[u8] = &[0; 4];

/// Whether a file is a PNG that starts with Apple's `CgBI` chunk.
pub(super) fn is_apple_png(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE) && chunks(bytes).next().is_some_and(|first| first.kind == b"CgBI")
}

/// Reads the size that the header claims.
pub(super) fn size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    png_size(&to_standard_png(bytes))
}

/// Decodes a file to RGBA. The colours stay premultiplied.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let file = to_standard_png(bytes);
    let mut image = transparent_image(png_size(&file)?)?;
    read_pixels(new_decoder(&file), None, &mut image.pixels).map_err(to_diagnostic)?;
    for pixel in &mut image.pixels {
        *pixel = pixel_from_bgra(pixel.to_ne_bytes());
    }
    Ok(image)
}

/// Rewrites the file as a standard PNG with the same samples, except that all its checksums are 0.
fn to_standard_png(bytes: &[u8]) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    copy_chunks(&mut file, b"IHDR", bytes);
    append_chunk(&mut file, b"IDAT", ZLIB_HEADER);
    copy_chunks(&mut file, b"IDAT", bytes);
    append_chunk(&mut file, b"IDAT", DUMMY_CHECKSUM);
    copy_chunks(&mut file, b"IEND", bytes);
    file
}

/// Appends to `file` every chunk of one kind that the PNG `original` has.
fn copy_chunks(file: &mut Vec<u8>, kind: &[u8], original: &[u8]) {
    for chunk in chunks(original) {
        if chunk.kind == kind {
            append_chunk(file, kind, chunk.data);
        }
    }
}

fn append_chunk(file: &mut Vec<u8>, kind: &[u8], data: &[u8]) {
    file.extend_from_slice(&(data.len() as u32).to_be_bytes());
    file.extend_from_slice(kind);
    file.extend_from_slice(data);
    file.extend_from_slice(DUMMY_CHECKSUM);
}
