//! PNG files of every type to their stored values as RGBA8. No gamma or colour profile is applied.

use std::borrow::Cow;
use std::io::Cursor;

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::guard::{guarded, is_implausibly_large, make_room};
use super::{check_size, damaged, other_picture_type};
use crate::model::image::widen;
use crate::model::{Diagnostic, Image, Pixel, Size, fault};

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
pub(super) const CUT_SHORT: &str = "the PNG is truncated; export it again";

/// The size that the header claims, if it is within the limit. Errors here and below are a cause and its fix.
pub(crate) fn png_size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    if bytes.is_empty() {
        return Err("the file is empty; export it again".into());
    }
    if !bytes.starts_with(SIGNATURE) && !SIGNATURE.starts_with(bytes) {
        return Err(not_a_png(bytes));
    }
    let Some((&[.., b'I', b'H', b'D', b'R', w0, w1, w2, w3, h0, h1, h2, h3], _)) = bytes.split_first_chunk::<24>()
    else {
        return Err(if bytes.len() < 24 { CUT_SHORT } else { "the PNG has no standard header; export it again" }.into());
    };
    let size = Size::new(u32::from_be_bytes([w0, w1, w2, w3]), u32::from_be_bytes([h0, h1, h2, h3]));
    check_size(size).map(|()| size)
}

fn not_a_png(bytes: &[u8]) -> Diagnostic {
    match other_picture_type(bytes) {
        Some(kind) => fault!("this is {kind}, not a PNG; export it as a PNG, or give it the right extension"),
        None if bytes.starts_with(b"version https://git-lfs") => {
            "this is a Git LFS pointer, not a PNG; run `git lfs pull`".into()
        }
        None => "this is not a PNG; export it as one, or exclude it".into(),
    }
}

/// Decodes into `image`, reusing its memory. Of an animated file it gives the still image.
pub(crate) fn decode_png(bytes: &[u8], image: &mut Image) -> Result<(), Diagnostic> {
    let size = png_size(bytes)?;
    let whole = with_end_chunk(bytes);
    // In a file without its end, the likely cause of any fault is that more is missing.
    let explain = |cause| if matches!(whole, Cow::Owned(_)) { CUT_SHORT.into() } else { explain(cause) };
    guarded(|| {
        if is_implausibly_large(size, bytes) {
            skim(&whole).map_err(explain)?;
        }
        make_room(image, size)?;
        read_pixels(decoder(&whole), &mut image.pixels).map_err(explain)
    })
}

/// A PNG that is decoded a few rows at a time, so that a large sheet is never whole in memory.
pub(crate) struct Rows<'a> {
    reader: png::Reader<Cursor<&'a [u8]>>,
    left: u32,
}

impl<'a> Rows<'a> {
    /// There is none for an interlaced file, nor for one that [`decode_png`] must mend or find fault with.
    pub(super) fn new(bytes: &'a [u8]) -> Option<Self> {
        let reader = guarded(|| decoder(bytes).read_info().map_err(explain)).ok()?;
        (bytes.ends_with(END_CHUNK) && !reader.info().interlaced).then(|| Self { left: reader.info().height, reader })
    }

    /// The next rows.
    pub fn read(&mut self, count: u32, band: &mut Image) -> Result<(), Diagnostic> {
        make_room(band, Size::new(self.reader.info().width, count))?;
        self.left -= count;
        guarded(|| self.fill(band).map_err(explain))
    }

    fn fill(&mut self, band: &mut Image) -> Result<(), DecodingError> {
        let layout = self.reader.output_color_type();
        for y in 0..band.size.h {
            if layout == (ColorType::Rgba, BitDepth::Eight) {
                self.reader.read_row(bytemuck::cast_slice_mut(band.row_mut(y)))?;
            } else if let Some(row) = self.reader.next_row()? {
                convert(row.data(), layout, band.row_mut(y));
            }
        }
        if self.left == 0 { self.reader.finish() } else { Ok(()) }
    }
}

pub(super) struct Chunk<'a> {
    pub kind: &'a [u8],
    pub data: &'a [u8],
}

/// Those that are there in full.
pub(super) fn chunks(bytes: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = bytes.get(SIGNATURE.len()..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (kind, after) = after.split_at_checked(4)?;
        let (data, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = after.get(4..)?;
        Some(Chunk { kind, data })
    })
}

/// Some writers leave it out. If pixels are missing too, the decoder finds that.
pub(super) fn with_end_chunk(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.ends_with(END_CHUNK) || chunks(bytes).any(|chunk| chunk.kind == b"IEND") {
        return bytes.into();
    }
    let whole_chunks: usize = chunks(bytes).map(|chunk| chunk.data.len() + 12).sum();
    [&bytes[..SIGNATURE.len() + whole_chunks], END_CHUNK].concat().into()
}

pub(super) fn explain(cause: DecodingError) -> Diagnostic {
    if matches!(cause, DecodingError::IoError(_)) { CUT_SHORT.into() } else { damaged("PNG", cause) }
}

/// It gives grey or colour, with alpha.
pub(super) fn decoder(bytes: &[u8]) -> png::Decoder<Cursor<&[u8]>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    decoder
}

/// Reads all rows and keeps none.
fn skim(bytes: &[u8]) -> Result<(), DecodingError> {
    let mut reader = decoder(bytes).read_info()?;
    while reader.next_row()?.is_some() {}
    Ok(())
}

pub(super) fn read_pixels(decoder: png::Decoder<Cursor<&[u8]>>, pixels: &mut [Pixel]) -> Result<(), DecodingError> {
    let mut reader = decoder.read_info()?;
    match reader.output_color_type() {
        (ColorType::Rgba, BitDepth::Eight) => _ = reader.next_frame(bytemuck::cast_slice_mut(pixels))?,
        layout => {
            let mut samples = vec![0; reader.output_buffer_size().ok_or(DecodingError::LimitsExceeded)?];
            reader.next_frame(&mut samples)?;
            convert(&samples, layout, pixels);
        }
    }
    reader.finish()
}

pub(super) fn convert(samples: &[u8], (colour, depth): (ColorType, BitDepth), pixels: &mut [Pixel]) {
    if depth == BitDepth::Sixteen {
        let nearest = |pair: &[u8; 2]| ((u32::from(u16::from_be_bytes(*pair)) + 128) / 257) as u8;
        return widen(&Vec::from_iter(samples.as_chunks().0.iter().map(nearest)), colour.samples(), pixels);
    }
    widen(samples, colour.samples(), pixels);
}
