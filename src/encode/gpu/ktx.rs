//! KTX files, of both versions.

use super::{Texture, words};
use crate::model::Codec;

const GL_UNSIGNED_BYTE: u32 = 0x1401;
const GL_RGBA: u32 = 0x1908;
const GL_RG: u32 = 0x8227;
const ALPHA_CHANNEL: u8 = 15;
const IS_LINEAR_CHANNEL: u8 = 0x10;

/// What the two versions call a codec. Each format is for linear values, and for sRGB.
struct Names {
    gl_formats: [u32; 2],
    vulkan_formats: [u32; 2],
    colour_model: u8,
    /// They share a block equally.
    channels: &'static [u8],
}

fn names(codec: Codec) -> Names {
    let (gl_formats, vulkan_formats, colour_model, channels): (_, _, _, &[u8]) = match codec {
        Codec::Bc1 => ([0x83f1, 0x8c4d], [133, 134], 128, &[1]),
        Codec::Bc3 => ([0x83f3, 0x8c4f], [137, 138], 130, &[ALPHA_CHANNEL, 0]),
        Codec::Bc5 => ([0x8dbd; 2], [141; 2], 132, &[0, 1]),
        Codec::Bc7 => ([0x8e8c, 0x8e8d], [145, 146], 134, &[0]),
        Codec::Rgba8 => ([0x8058, 0x8c43], [37, 43], 1, &[0, 1, 2, ALPHA_CHANNEL]),
        Codec::Etc2 => ([0x9278, 0x9279], [151, 152], 161, &[ALPHA_CHANNEL, 2]),
        _ => {
            let number = codec.astc_number().unwrap_or_default();
            ([0x93b0 + number, 0x93d0 + number], [157 + 2 * number, 158 + 2 * number], 162, &[0])
        }
    };
    Names { gl_formats, vulkan_formats, colour_model, channels }
}

fn metadata(orientation: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (key, value) in [("KTXorientation", orientation.as_bytes()), ("KTXwriter", b"atlasmith")] {
        let entry = [key.as_bytes(), &[0], value, &[0]].concat();
        bytes.extend(words(&[entry.len() as u32]));
        bytes.extend(entry);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

pub(super) fn first_version(texture: &Texture) -> Vec<u8> {
    let Texture { codec, size, levels, is_srgb, is_bottom_up, .. } = texture;
    let metadata = metadata(if *is_bottom_up { "S=r,T=u" } else { "S=r,T=d" });
    let (sample_type, format) = if *codec == Codec::Rgba8 { (GL_UNSIGNED_BYTE, GL_RGBA) } else { (0, 0) };
    let channels = if *codec == Codec::Bc5 { GL_RG } else { GL_RGBA };
    let mut file = b"\xabKTX 11\xbb\r\n\x1a\n".to_vec();
    file.extend(words(&[
        0x0403_0201,
        sample_type,
        1,
        format,
        names(*codec).gl_formats[usize::from(*is_srgb)],
        channels,
    ]));
    file.extend(words(&[size.w, size.h, 0, 0, 1, levels.len() as u32, metadata.len() as u32]));
    file.extend(metadata);
    for level in levels {
        file.extend(words(&[level.len() as u32]));
        file.extend_from_slice(level);
    }
    file
}

/// The levels are listed from the largest down, and stored from the smallest up.
pub(super) fn second_version(texture: &Texture) -> Vec<u8> {
    let Texture { codec, size, levels, is_srgb, is_bottom_up, .. } = texture;
    let (descriptor, metadata) = (descriptor(texture), metadata(if *is_bottom_up { "ru" } else { "rd" }));
    let descriptor_at = 80 + 24 * levels.len();
    let metadata_at = descriptor_at + descriptor.len();
    let levels_at = (metadata_at + metadata.len()).next_multiple_of(codec.block_bytes());

    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(words(&[
        names(*codec).vulkan_formats[usize::from(*is_srgb)],
        1,
        size.w,
        size.h,
        0,
        0,
        1,
        levels.len() as u32,
        0,
    ]));
    file.extend(words(
        &[descriptor_at, descriptor.len(), metadata_at, metadata.len(), 0, 0, 0, 0].map(|value| value as u32),
    ));
    for (at, level) in levels.iter().enumerate() {
        let start = levels_at + levels[at + 1..].iter().map(Vec::len).sum::<usize>();
        file.extend([start, level.len(), level.len()].into_iter().flat_map(|value| (value as u64).to_le_bytes()));
    }
    file.extend([descriptor, metadata].concat());
    file.resize(levels_at, 0);
    levels.iter().rev().for_each(|level| file.extend_from_slice(level));
    file
}

/// Khronos's basic data format descriptor, after its length.
fn descriptor(&Texture { codec, is_srgb, premultiplied, .. }: &Texture) -> Vec<u8> {
    const VERSION: u32 = 2;
    const BT709_PRIMARIES: u8 = 1;
    let Names { colour_model, channels, .. } = names(codec);
    let (length, [w, h]) =
        (24 + 16 * channels.len() as u32, [codec.block().w, codec.block().h].map(|side| side as u8 - 1));
    let mut bytes = words(&[4 + length, 0, VERSION | length << 16]);
    bytes.extend([colour_model, BT709_PRIMARIES, if is_srgb { 2 } else { 1 }, premultiplied.into(), w, h, 0, 0]);
    bytes.extend(words(&[codec.block_bytes() as u32, 0]));
    let bits = (codec.block_bytes() * 8 / channels.len()) as u32;
    for (at, &channel) in (0..).zip(channels) {
        let kind = if is_srgb && channel == ALPHA_CHANNEL { channel | IS_LINEAR_CHANNEL } else { channel };
        let most = if codec == Codec::Rgba8 { 255 } else { u32::MAX };
        bytes.extend(words(&[(at * bits) | (bits - 1) << 16 | u32::from(kind) << 24, 0, 0, most]));
    }
    bytes
}
