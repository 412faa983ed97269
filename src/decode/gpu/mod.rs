//! Reads DDS and KTX pages, in the codecs that atlasmith writes.

mod container;

use std::borrow::Cow;
use std::io::Read;

use rayon::prelude::*;

use self::container::{Texture, cut_short};
use super::damaged;
use super::guard::{guarded, transparent_image, zeroed_buffer};
use super::page::{Compression, PageHeader};
use crate::model::image::pixel_from_bgra;
use crate::model::{Codec, Diagnostic, Image, Pixel, Size};

/// The rows of blocks that one task decodes.
const BAND_BLOCKS: u32 = 16;

pub(super) fn header(file: &[u8]) -> Result<PageHeader, Diagnostic> {
    let Texture { codec, size, level_count, premultiplied, .. } = container::read(file)?;
    let level_size = |level: u32| Size::new((size.w >> level).max(1), (size.h >> level).max(1));
    let gpu_bytes = (0..level_count.clamp(1, 15)).map(|level| codec.bytes(level_size(level))).sum();
    let compression = if codec == Codec::Rgba8 { Compression::Lossless } else { Compression::Blocks(Some(codec)) };
    Ok(PageHeader { size, premultiplied, compression, gpu_bytes: Some(gpu_bytes) })
}

/// Decodes the largest mip level, upright.
pub(super) fn decode(file: &[u8]) -> Result<Image, Diagnostic> {
    let texture = container::read(file)?;
    let Texture { codec, size, .. } = texture;
    let blocks = first_level(&texture)?;
    let mut image = transparent_image(size)?;
    let band = Size::new(size.w, BAND_BLOCKS * codec.block().h);
    let bands = image.pixels.par_chunks_mut(band.area() as usize).zip(blocks.par_chunks(codec.bytes(band) as usize));
    bands.try_for_each(|(pixels, blocks)| guarded(|| decode_band(codec, blocks, size.w as usize, pixels)))?;
    if texture.is_bottom_up {
        image.flip_vertically();
    }
    Ok(image)
}

/// The blocks of the largest level.
fn first_level<'a>(texture: &Texture<'a>) -> Result<Cow<'a, [u8]>, Diagnostic> {
    let length = texture.codec.bytes(texture.size) as usize;
    if !texture.is_zstd {
        return Ok(texture.first_level.get(..length).ok_or_else(cut_short)?.into());
    }
    let mut blocks = zeroed_buffer(length, texture.size)?;
    let read = zstd::Decoder::with_buffer(texture.first_level).and_then(|mut stream| stream.read_exact(&mut blocks));
    read.map_err(|cause| damaged("GPU file", cause))?;
    Ok(blocks.into())
}

/// Decodes whole rows of blocks into rows of `width` pixels.
fn decode_band(codec: Codec, blocks: &[u8], width: usize, pixels: &mut [Pixel]) -> Result<(), Diagnostic> {
    let height = pixels.len() / width;
    let decoded = match codec {
        Codec::Rgba8 => {
            bytemuck::cast_slice_mut(pixels).copy_from_slice(blocks);
            return Ok(());
        }
        Codec::Bc1 => texture2ddecoder::decode_bc1a(blocks, width, height, pixels),
        Codec::Bc3 => texture2ddecoder::decode_bc3(blocks, width, height, pixels),
        Codec::Bc5 => texture2ddecoder::decode_bc5(blocks, width, height, pixels),
        Codec::Bc7 => texture2ddecoder::decode_bc7(blocks, width, height, pixels),
        Codec::Etc2 => texture2ddecoder::decode_etc2_rgba8(blocks, width, height, pixels),
        _ => {
            let Size { w, h } = codec.block();
            texture2ddecoder::decode_astc(blocks, width, height, w as usize, h as usize, pixels)
        }
    };
    decoded.map_err(|cause| damaged("GPU file", cause))?;
    let least_alpha = if codec == Codec::Bc5 { u8::MAX } else { 0 };
    for pixel in pixels {
        let [blue, green, red, alpha] = pixel.to_le_bytes();
        *pixel = pixel_from_bgra([blue, green, red, alpha.max(least_alpha)]);
    }
    Ok(())
}
