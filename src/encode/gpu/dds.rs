//! Writes the DDS container.

use super::{Texture, words};
use crate::model::Codec;
use crate::model::codec_ids::dds_note;

const HEADER_BYTES: u32 = 124;
const PIXEL_FORMAT_BYTES: u32 = 32;
/// The unused bytes between our note and the pixel format.
const RESERVED_BYTES: usize = 36;

/// The flags which say that the header states its capabilities, its height, its width and its pixel format.
const BASIC_FIELDS: u32 = 0x1007;
/// `DDSD_PITCH`: the header states the bytes in a row.
const HAS_PITCH: u32 = 0x8;
/// `DDSD_MIPMAPCOUNT`: the header states the number of levels.
const HAS_LEVEL_COUNT: u32 = 0x2_0000;
/// `DDSD_LINEARSIZE`: the header states the bytes in the largest level.
const HAS_LINEAR_SIZE: u32 = 0x8_0000;
/// `DDPF_FOURCC`: the pixel format is named by a code of four characters.
const HAS_FOUR_CC: u32 = 0x4;
/// `DDPF_ALPHAPIXELS`: without it, raylib takes BC1 for opaque.
const HAS_ALPHA: u32 = 0x1;
/// `DDSCAPS_TEXTURE`, which every file has among its capabilities.
const IS_TEXTURE: u32 = 0x1000;
/// `DDSCAPS_MIPMAP` and `DDSCAPS_COMPLEX`: the file has several levels.
const IS_MIPMAPPED: u32 = 0x40_0008;

/// The kind of resource in a DX10 header.
const TEXTURE_2D: u32 = 3;
const ALPHA_MODE_STRAIGHT: u32 = 1;
const ALPHA_MODE_PREMULTIPLIED: u32 = 2;

/// Makes a DDS file of a texture, in chunks.
///
/// A codec that has a four-character code of its own keeps the old header, which more loaders read, but which names no
/// colour space. The others get a DX10 header too.
pub(super) fn file(texture: Texture) -> Vec<Vec<u8>> {
    let Texture { codec, size, levels, is_srgb, premultiplied, is_bottom_up } = &texture;
    let ids = codec.ids();
    let four_cc = ids.four_cc.unwrap_or(*b"DX10");
    let dxgi_format = ids.dxgi.filter(|_| ids.four_cc.is_none()).map(|formats| formats[usize::from(*is_srgb)]);
    let notes =
        u32::from(*is_bottom_up) * dds_note::IS_BOTTOM_UP + u32::from(*premultiplied) * dds_note::IS_PREMULTIPLIED;
    let (extent_flag, extent) =
        if *codec == Codec::Rgba8 { (HAS_PITCH, size.w * 4) } else { (HAS_LINEAR_SIZE, levels[0].len() as u32) };
    let flags = BASIC_FIELDS | HAS_LEVEL_COUNT | extent_flag;
    let pixel_flags = if *codec == Codec::Bc1 { HAS_FOUR_CC | HAS_ALPHA } else { HAS_FOUR_CC };
    let capabilities = if levels.len() > 1 { IS_TEXTURE | IS_MIPMAPPED } else { IS_TEXTURE };

    let mut file = b"DDS ".to_vec();
    file.extend(words(&[HEADER_BYTES, flags, size.h, size.w, extent, 0, levels.len() as u32]));
    file.extend(words(&[dds_note::MARK, notes]));
    file.extend([0; RESERVED_BYTES]);
    file.extend(words(&[PIXEL_FORMAT_BYTES, pixel_flags, u32::from_le_bytes(four_cc), 0, 0, 0, 0, 0]));
    file.extend(words(&[capabilities, 0, 0, 0, 0]));
    if let Some(format) = dxgi_format {
        let array_size = 1;
        let alpha_mode = if *premultiplied { ALPHA_MODE_PREMULTIPLIED } else { ALPHA_MODE_STRAIGHT };
        file.extend(words(&[format, TEXTURE_2D, 0, array_size, alpha_mode]));
    }
    [file].into_iter().chain(texture.levels).collect()
}
