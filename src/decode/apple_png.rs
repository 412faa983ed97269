//! The PNGs inside iOS apps, which Xcode has rewritten: deflate without its wrapper, of premultiplied BGRA.

use super::guard::blank;
use super::png::{Chunk, SIGNATURE, chunks, explain, png_size, read_pixels};
use crate::model::{Diagnostic, Image, Pixel, Size};

const ZLIB_HEADER: &[u8] = b"\x78\x9c";

pub(super) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE) && chunks(bytes).next().is_some_and(|first| first.kind == b"CgBI")
}

pub(super) fn size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    png_size(&standard(bytes))
}

/// The colours stay premultiplied.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let file = standard(bytes);
    let mut image = blank(png_size(&file)?)?;
    let mut decoder = super::png::decoder(&file);
    decoder.ignore_checksums(true);
    read_pixels(decoder, &mut image.pixels).map_err(explain)?;
    for pixel in &mut image.pixels {
        let [blue, green, red, alpha] = pixel.to_ne_bytes();
        *pixel = Pixel::from_ne_bytes([red, green, blue, alpha]);
    }
    Ok(image)
}

/// The same pixels as a PNG whose checksums are all 0.
fn standard(bytes: &[u8]) -> Vec<u8> {
    let of_kind = |kind: &'static [u8]| chunks(bytes).filter(move |chunk| chunk.kind == kind);
    let wrapper = |data| Chunk { kind: b"IDAT", data };
    let pixels = [wrapper(ZLIB_HEADER)].into_iter().chain(of_kind(b"IDAT")).chain([wrapper(&[0; 4])]);
    let mut file = SIGNATURE.to_vec();
    for Chunk { kind, data } in of_kind(b"IHDR").chain(pixels).chain(of_kind(b"IEND")) {
        file.extend([&(data.len() as u32).to_be_bytes(), kind, data, &[0; 4]].concat());
    }
    file
}
