//! Writes the KTX container, in versions 1 and 2.

use super::{Texture, words};
use crate::model::Codec;
use crate::model::codec_ids::KTX_PREMULTIPLIED_KEY;

const GL_UNSIGNED_BYTE: u32 = 0x1401;
const GL_RGBA: u32 = 0x1908;
const GL_RG: u32 = 0x8227;
/// The id of alpha among the channels of a KTX2 descriptor.
const ALPHA_CHANNEL: u8 = 15;
/// The flag for a channel that is linear even though the texture is sRGB.
const IS_LINEAR_CHANNEL: u8 = 0x10;
/// The depth of a texture with two dimensions.
const NO_DEPTH: u32 = 0;
/// The number of layers in a texture that is no array.
const NO_LAYERS: u32 = 0;
/// The number of faces in a texture that is no cube map.
const ONE_FACE: u32 = 1;
/// The size in bytes of the units whose byte order a loader may have to swap.
const TYPE_SIZE: u32 = 1;
/// The bytes before the index of levels in version 2.
const KTX2_HEADER_BYTES: usize = 80;

/// The colour model of a codec in the descriptor of version 2, and the ids of the channels that share a block's bits.
fn colour_model(codec: Codec) -> (u8, &'static [u8]) {
    match codec {
        Codec::Bc1 => (128, &[1]),
        Codec::Bc3 => (130, &[ALPHA_CHANNEL, 0]),
        Codec::Bc5 => (132, &[0, 1]),
        Codec::Bc7 => (134, &[0]),
        Codec::Rgba8 => (1, &[0, 1, 2, ALPHA_CHANNEL]),
        Codec::Etc2 => (161, &[ALPHA_CHANNEL, 2]),
        _ => (162, &[0]),
    }
}

/// The key-value data of a file, which names its orientation and its writer. It may have a `flag` of our own.
fn metadata(orientation: &str, flag: Option<&str>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let entries = [("KTXorientation", orientation), ("KTXwriter", "atlasmith")];
    for (key, value) in entries.into_iter().chain(flag.map(|key| (key, "1"))) {
        let entry = [key.as_bytes(), &[0], value.as_bytes(), &[0]].concat();
        bytes.extend(words(&[entry.len() as u32]));
        bytes.extend(entry);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

/// Makes a KTX file of version 1, in chunks.
pub(super) fn ktx1_file(texture: Texture) -> Vec<Vec<u8>> {
    let Texture { codec, size, levels, is_srgb, is_bottom_up, premultiplied } = &texture;
    let orientation = if *is_bottom_up { "S=r,T=u" } else { "S=r,T=d" };
    let metadata = metadata(orientation, premultiplied.then_some(KTX_PREMULTIPLIED_KEY));
    let (sample_type, format) = if *codec == Codec::Rgba8 { (GL_UNSIGNED_BYTE, GL_RGBA) } else { (0, 0) };
    let base_format = if *codec == Codec::Bc5 { GL_RG } else { GL_RGBA };
    let internal_format = codec.ids().gl[usize::from(*is_srgb)];
    let byte_order_mark = 0x0403_0201;

    let mut file = b"\xabKTX 11\xbb\r\n\x1a\n".to_vec();
    file.extend(words(&[byte_order_mark, sample_type, TYPE_SIZE, format, internal_format, base_format]));
    file.extend(words(&[size.w, size.h, NO_DEPTH, NO_LAYERS, ONE_FACE, levels.len() as u32, metadata.len() as u32]));
    file.extend(metadata);
    let mut chunks = vec![file];
    for level in texture.levels {
        chunks.extend([words(&[level.len() as u32]), level]);
    }
    chunks
}

/// Makes a KTX file of version 2, in chunks.
pub(super) fn ktx2_file(texture: Texture) -> Vec<Vec<u8>> {
    const NO_SUPERCOMPRESSION: u32 = 0;
    let header = ktx2_header(&texture, &texture.levels, NO_SUPERCOMPRESSION, texture.codec.block_bytes());
    [header].into_iter().chain(texture.levels.into_iter().rev()).collect()
}

/// Makes a KTX file of version 2 in which each level is compressed with Zstandard, in chunks.
#[cfg(feature = "zstd")]
pub(super) fn zstd_ktx2_file(texture: Texture, effort: crate::model::Effort) -> Vec<Vec<u8>> {
    use rayon::prelude::*;
    const ZSTANDARD: u32 = 2;
    let stored: Vec<_> = texture.levels.par_iter().map(|level| super::zstandard::compress(level, effort)).collect();
    // The specification allows no padding before a compressed level.
    let header = ktx2_header(&texture, &stored, ZSTANDARD, 1);
    [header].into_iter().chain(stored.into_iter().rev()).collect()
}

/// The blocks of the largest level in a file from [`zstd_ktx2_file`].
#[cfg(feature = "zstd")]
pub(super) fn first_level_of_zstd(file: &[u8]) -> Option<Vec<u8>> {
    let start = u64::from_le_bytes(*file.get(KTX2_HEADER_BYTES..)?.first_chunk()?);
    zstd::decode_all(file.get(start as usize..)?).ok()
}

/// All that comes before the levels in version 2, given those as they are `stored` under a scheme of supercompression.
/// The index lists the levels from the largest down, but they follow from the smallest up, at a multiple of `alignment`.
fn ktx2_header(texture: &Texture, stored: &[Vec<u8>], scheme: u32, alignment: usize) -> Vec<u8> {
    const INDEX_ENTRY_BYTES: usize = 24;
    let Texture { codec, size, levels, is_srgb, is_bottom_up, .. } = texture;
    let format = codec.ids().vulkan[usize::from(*is_srgb)];
    let descriptor = descriptor(texture);
    let metadata = metadata(if *is_bottom_up { "ru" } else { "rd" }, None);
    let descriptor_offset = KTX2_HEADER_BYTES + INDEX_ENTRY_BYTES * levels.len();
    let metadata_offset = descriptor_offset + descriptor.len();
    let levels_offset = (metadata_offset + metadata.len()).next_multiple_of(alignment);

    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(words(&[format, TYPE_SIZE, size.w, size.h]));
    file.extend(words(&[NO_DEPTH, NO_LAYERS, ONE_FACE, levels.len() as u32, scheme]));
    // The offset and the length of each section. The zeros are for the data of supercompression.
    let sections = [descriptor_offset, descriptor.len(), metadata_offset, metadata.len(), 0, 0, 0, 0];
    file.extend(words(&sections.map(|value| value as u32)));
    for (index, level) in levels.iter().enumerate() {
        let start = levels_offset + stored[index + 1..].iter().map(Vec::len).sum::<usize>();
        // The length is given twice: with and without supercompression.
        for value in [start, stored[index].len(), level.len()] {
            file.extend((value as u64).to_le_bytes());
        }
    }
    file.extend([descriptor, metadata].concat());
    file.resize(levels_offset, 0);
    file
}

/// Khronos's basic data format descriptor, preceded by its length. It tells a KTX2 loader what a block holds.
fn descriptor(&Texture { codec, is_srgb, premultiplied, .. }: &Texture) -> Vec<u8> {
    const VERSION: u32 = 2;
    const BT709_PRIMARIES: u8 = 1;
    const TRANSFER_LINEAR: u8 = 1;
    const TRANSFER_SRGB: u8 = 2;
    let (colour_model, channels) = colour_model(codec);
    let length = 24 + 16 * channels.len() as u32;
    let transfer = if is_srgb { TRANSFER_SRGB } else { TRANSFER_LINEAR };
    // The sides of a block are stored less one.
    let w = codec.block().w as u8 - 1;
    let h = codec.block().h as u8 - 1;
    let mut bytes = words(&[4 + length, 0, VERSION | length << 16]);
    bytes.extend([colour_model, BT709_PRIMARIES, transfer, premultiplied.into(), w, h, 0, 0]);
    bytes.extend(words(&[codec.block_bytes() as u32, 0]));
    let bits = (codec.block_bytes() * 8 / channels.len()) as u32;
    for (index, &channel) in (0..).zip(channels) {
        let kind = if is_srgb && channel == ALPHA_CHANNEL { channel | IS_LINEAR_CHANNEL } else { channel };
        let max_value = if codec == Codec::Rgba8 { 255 } else { u32::MAX };
        bytes.extend(words(&[(index * bits) | (bits - 1) << 16 | u32::from(kind) << 24, 0, 0, max_value]));
    }
    bytes
}
