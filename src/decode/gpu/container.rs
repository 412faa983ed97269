//! Reads the headers of DDS and KTX files.

use crate::decode::{check_size, damaged};
use crate::model::codec_ids::{CodecIds, KTX_PREMULTIPLIED_KEY, dds_note};
use crate::model::{Codec, Diagnostic, Size, diagnostic};

/// What a container says about its texture.
pub(super) struct Texture<'a> {
    pub codec: Codec,
    /// The size of the largest level, in pixels.
    pub size: Size,
    pub level_count: u32,
    /// The file from the start of the largest level on.
    pub first_level: &'a [u8],
    /// Whether the levels are compressed with Zstandard.
    pub is_zstd: bool,
    pub is_bottom_up: bool,
    pub premultiplied: bool,
}

/// Reads a file that starts as a DDS or a KTX does.
pub(super) fn read(file: &[u8]) -> Result<Texture<'_>, Diagnostic> {
    let texture = match file {
        [b'D', ..] => dds(file)?,
        [_, _, _, _, _, b'1', ..] => ktx1(file)?,
        _ => ktx2(file)?,
    };
    check_size(texture.size)?;
    Ok(texture)
}

fn dds(file: &[u8]) -> Result<Texture<'_>, Diagnostic> {
    const ALPHA_MODE_PREMULTIPLIED: u32 = 2;
    let four_cc = word(file, 84)?.to_le_bytes();
    let has_dx10_header = four_cc == *b"DX10";
    let notes = if word(file, 32)? == dds_note::MARK { word(file, 36)? } else { 0 };
    let mut premultiplied = notes & dds_note::IS_PREMULTIPLIED != 0;
    let codec = if has_dx10_header {
        let format = word(file, 128)?;
        premultiplied |= word(file, 144)? == ALPHA_MODE_PREMULTIPLIED;
        find_codec(|ids| ids.dxgi.is_some_and(|formats| formats.contains(&format)))?
    } else {
        find_codec(|ids| ids.four_cc == Some(four_cc))?
    };
    Ok(Texture {
        codec,
        size: Size::new(word(file, 16)?, word(file, 12)?),
        level_count: word(file, 28)?,
        first_level: rest(file, if has_dx10_header { 148 } else { 128 })?,
        is_zstd: false,
        is_bottom_up: notes & dds_note::IS_BOTTOM_UP != 0,
        premultiplied,
    })
}

fn ktx1(file: &[u8]) -> Result<Texture<'_>, Diagnostic> {
    let format = word(file, 28)?;
    let codec = find_codec(|ids| ids.gl.contains(&format))?;
    let (metadata, levels) = rest(file, 64)?.split_at_checked(word(file, 60)? as usize).ok_or_else(cut_short)?;
    Ok(Texture {
        codec,
        size: Size::new(word(file, 36)?, word(file, 40)?),
        level_count: word(file, 56)?,
        // Each level comes after its length.
        first_level: rest(levels, 4)?,
        is_zstd: false,
        is_bottom_up: value_of(metadata, "KTXorientation").is_some_and(|value| value.starts_with(b"S=r,T=u")),
        premultiplied: value_of(metadata, KTX_PREMULTIPLIED_KEY).is_some(),
    })
}

fn ktx2(file: &[u8]) -> Result<Texture<'_>, Diagnostic> {
    const NO_SUPERCOMPRESSION: u32 = 0;
    const ZSTANDARD: u32 = 2;
    let format = word(file, 12)?;
    let scheme = word(file, 44)?;
    let codec = find_codec(|ids| ids.vulkan.contains(&format) && matches!(scheme, NO_SUPERCOMPRESSION | ZSTANDARD))?;
    let descriptor = rest(file, word(file, 48)? as usize)?;
    let metadata = rest(file, word(file, 56)? as usize)?.get(..word(file, 60)? as usize).ok_or_else(cut_short)?;
    Ok(Texture {
        codec,
        size: Size::new(word(file, 20)?, word(file, 24)?),
        level_count: word(file, 40)?,
        first_level: rest(file, word(file, 80)? as usize)?,
        is_zstd: scheme == ZSTANDARD,
        is_bottom_up: value_of(metadata, "KTXorientation").is_some_and(|value| value.starts_with(b"ru")),
        premultiplied: word(descriptor, 12)? >> 24 & 1 != 0,
    })
}

/// The value of a key in the key-value data of a KTX file.
fn value_of<'a>(mut metadata: &'a [u8], key: &str) -> Option<&'a [u8]> {
    loop {
        let (length, after_length) = metadata.split_first_chunk()?;
        let entry = after_length.get(..u32::from_le_bytes(*length) as usize)?;
        if let Some([0, value @ ..]) = entry.strip_prefix(key.as_bytes()) {
            return Some(value);
        }
        metadata = after_length.get(entry.len().next_multiple_of(4)..)?;
    }
}

fn find_codec(is_named: impl Fn(CodecIds) -> bool) -> Result<Codec, Diagnostic> {
    let unknown =
        || diagnostic!(UnsupportedFile, "atlasmith cannot read this GPU file's codec; export the page as a PNG");
    Codec::ALL.iter().copied().find(|codec| is_named(codec.ids())).ok_or_else(unknown)
}

fn word(bytes: &[u8], offset: usize) -> Result<u32, Diagnostic> {
    Ok(u32::from_le_bytes(*rest(bytes, offset)?.first_chunk().ok_or_else(cut_short)?))
}

fn rest(bytes: &[u8], offset: usize) -> Result<&[u8], Diagnostic> {
    bytes.get(offset..).ok_or_else(cut_short)
}

pub(super) fn cut_short() -> Diagnostic {
    damaged("GPU file", "it is cut short")
}
