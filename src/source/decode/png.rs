//! PNG files of every type to their stored values as RGBA8. No gamma or colour profile is applied.

use std::io::Cursor;

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::guard::{guarded, is_bold_claim, make_room};
use super::{check_size, other_picture_type};
use crate::model::{Diagnostic, Image, Pixel, Size, fault};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const CUT_SHORT: &str = "the PNG is truncated; export it again";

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
        Some(kind) => fault!("this is {kind}, not a PNG; export it as a PNG"),
        None if bytes.starts_with(b"version https://git-lfs") => {
            "this is a Git LFS pointer, not a PNG; run `git lfs pull`".into()
        }
        None => "this is not a PNG; export it as one, or exclude it".into(),
    }
}

/// Decodes into `image`, reusing its memory. Returns whether the file is animated, of which only the still is read.
pub(crate) fn decode_png(bytes: &[u8], image: &mut Image) -> Result<bool, Diagnostic> {
    let size = png_size(bytes)?;
    guarded(|| {
        if is_bold_claim(size, bytes) {
            skim(bytes).map_err(explain)?;
        }
        make_room(image, size)?;
        read_pixels(bytes, &mut image.pixels).map_err(explain)
    })
}

fn explain(cause: DecodingError) -> Diagnostic {
    match cause {
        DecodingError::IoError(_) => CUT_SHORT.into(),
        _ => fault!("the PNG is damaged ({}); export it again", cause.to_string().trim_end_matches('.')),
    }
}

fn decoder(bytes: &[u8]) -> png::Decoder<Cursor<&[u8]>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder
}

/// Reads all rows and keeps none.
fn skim(bytes: &[u8]) -> Result<(), DecodingError> {
    let mut reader = decoder(bytes).read_info()?;
    while reader.next_row()?.is_some() {}
    Ok(())
}

fn read_pixels(bytes: &[u8], pixels: &mut [Pixel]) -> Result<bool, DecodingError> {
    let mut decoder = decoder(bytes);
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    match reader.output_color_type() {
        (ColorType::Rgba, BitDepth::Eight) => _ = reader.next_frame(bytemuck::cast_slice_mut(pixels))?,
        (colour, depth) => {
            let mut samples = vec![0; reader.output_buffer_size().ok_or(DecodingError::LimitsExceeded)?];
            reader.next_frame(&mut samples)?;
            if depth == BitDepth::Sixteen {
                let nearest = |pair: &[u8; 2]| ((u32::from(u16::from_be_bytes(*pair)) + 128) / 257) as u8;
                samples = samples.as_chunks().0.iter().map(nearest).collect();
            }
            for (pixel, samples) in pixels.iter_mut().zip(samples.chunks_exact(colour.samples())) {
                *pixel = Pixel::from_ne_bytes(match *samples {
                    [grey, alpha] => [grey, grey, grey, alpha],
                    [red, green, blue, alpha] => [red, green, blue, alpha],
                    _ => unreachable!("the decoder adds alpha to every colour type"),
                });
            }
        }
    }
    reader.finish()?;
    Ok(reader.info().animation_control.is_some_and(|animation| animation.num_frames > 1))
}
