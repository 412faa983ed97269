//! DDS files.

use super::{Texture, words};
use crate::model::Codec;

/// The header states its capabilities, its size and its pixel format.
const BASIC_FIELDS: u32 = 0x1007;
const HAS_PITCH: u32 = 0x8;
const HAS_LEVELS: u32 = 0x2_0000;
const HAS_LENGTH: u32 = 0x8_0000;
const HAS_FOUR_LETTERS: u32 = 0x4;
const IS_TEXTURE: u32 = 0x1000;
const IS_MIPMAPPED: u32 = 0x40_0008;
const RESERVED_BYTES: usize = 44;
const TWO_DIMENSIONS: u32 = 3;

/// The codecs that have four letters of their own keep the old header, which more loaders read. It names no colour space.
pub(super) fn file(texture: &Texture) -> Vec<u8> {
    let Texture { codec, size, levels, is_srgb, premultiplied, .. } = texture;
    let (letters, dxgi_format) = match codec {
        Codec::Bc1 => (b"DXT1", None),
        Codec::Bc3 => (b"DXT5", None),
        Codec::Bc5 => (b"ATI2", None),
        Codec::Bc7 => (b"DX10", Some(98 + u32::from(*is_srgb))),
        Codec::Rgba8 => (b"DX10", Some(28 + u32::from(*is_srgb))),
        _ => unreachable!("no image format has a codec for phones in DDS"),
    };
    let (has_extent, extent) =
        if *codec == Codec::Rgba8 { (HAS_PITCH, size.w * 4) } else { (HAS_LENGTH, levels[0].len() as u32) };
    let mut file = b"DDS ".to_vec();
    file.extend(words(&[124, BASIC_FIELDS | HAS_LEVELS | has_extent, size.h, size.w, extent, 0, levels.len() as u32]));
    file.extend([0; RESERVED_BYTES]);
    file.extend(words(&[32, HAS_FOUR_LETTERS, u32::from_le_bytes(*letters), 0, 0, 0, 0, 0]));
    file.extend(words(&[if levels.len() > 1 { IS_TEXTURE | IS_MIPMAPPED } else { IS_TEXTURE }, 0, 0, 0, 0]));
    if let Some(format) = dxgi_format {
        file.extend(words(&[format, TWO_DIMENSIONS, 0, 1, if *premultiplied { 2 } else { 1 }]));
    }
    levels.iter().for_each(|level| file.extend_from_slice(level));
    file
}
