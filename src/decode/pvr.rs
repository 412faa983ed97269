//! Reads the PVR pages of Cocos2d games, in versions 2 and 3, bare or inside a `.ccz` or a `.gz`.

use std::io::{self, Read};

use flate2::read::{GzDecoder, ZlibDecoder};

use super::guard::{transparent_image, zeroed_buffer};
use super::page::{Compression, PageHeader};
use super::{check_size, damaged};
use crate::model::image::pixel_from_bgra;
use crate::model::{Diagnostic, Image, Pixel, Size, diagnostic};

/// The length of a PVR's header, which is the same in both versions.
const HEADER_BYTES: usize = 52;
/// The bytes of a `.ccz` file before its zlib stream.
const CCZ_HEADER_BYTES: usize = 16;
/// The most metadata that is skipped between the header and the pixels.
const MAX_METADATA_BYTES: u32 = 1 << 20;
/// The length of a block in each of the compressed formats that can be read.
const BLOCK_BYTES: u64 = 8;
/// The flag in a header of version 3 that marks premultiplied alpha.
const IS_PREMULTIPLIED: u32 = 2;

/// A function that decodes compressed blocks, given the image's width and height, into BGRA pixels.
type BlockDecoder = fn(&[u8], usize, usize, &mut [u32]) -> Result<(), &'static str>;

/// How a PVR stores its pixels.
#[derive(Clone, Copy)]
enum PixelLayout {
    /// Uncompressed pixels, with the letter and the number of bits of each channel. Channels of whole bytes are stored
    /// in this order. Narrower ones are packed into 16 bits, starting from the highest.
    Channels([u8; 4], [u8; 4]),
    /// Compressed blocks, with the size of a block in pixels and the function that decodes them.
    Blocks(Size, BlockDecoder),
}

impl PixelLayout {
    /// How many bytes an image of this size takes.
    fn bytes(self, size: Size) -> u64 {
        match self {
            Self::Channels(_, channel_bits) => size.area() * u64::from(channel_bits.iter().sum::<u8>() / 8),
            Self::Blocks(block, _) => {
                Size::new(size.w.div_ceil(block.w), size.h.div_ceil(block.h)).area() * BLOCK_BYTES
            }
        }
    }
}

const PVRTC_2_BPP: PixelLayout = PixelLayout::Blocks(Size::new(8, 4), texture2ddecoder::decode_pvrtc_2bpp);
const PVRTC_4_BPP: PixelLayout = PixelLayout::Blocks(Size::new(4, 4), texture2ddecoder::decode_pvrtc_4bpp);
const ETC_1: PixelLayout = PixelLayout::Blocks(Size::new(4, 4), texture2ddecoder::decode_etc1);

/// A PVR whose header has been read.
struct OpenPvr<'a> {
    header: PageHeader,
    layout: PixelLayout,
    /// The rest of the file, which starts with the stored pixels.
    stream: Box<dyn Read + 'a>,
}

/// Reads the header of a PVR. Fails if its pixel format cannot be decoded.
pub(super) fn header(bytes: &[u8]) -> Result<PageHeader, Diagnostic> {
    Ok(open(bytes)?.header)
}

/// Decodes the first image of a PVR, which is its largest mip level.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let OpenPvr { header, layout, mut stream } = open(bytes)?;
    let size = header.size;
    let mut read = |buffer: &mut [u8]| stream.read_exact(buffer).map_err(|cause| damaged("PVR", cause));
    let mut image = transparent_image(size)?;
    match layout {
        PixelLayout::Channels(letters, channel_bits) => {
            let pixel_bytes = usize::from(channel_bits.iter().sum::<u8>() / 8);
            let mut row = vec![0; size.w as usize * pixel_bytes];
            for y in 0..size.h {
                read(&mut row)?;
                for (pixel, stored) in image.row_mut(y).iter_mut().zip(row.chunks_exact(pixel_bytes)) {
                    *pixel = unpack_pixel(stored, letters, channel_bits);
                }
            }
        }
        PixelLayout::Blocks(_, decode_blocks) => {
            let mut blocks = zeroed_buffer(layout.bytes(size) as usize, size)?;
            read(&mut blocks)?;
            decode_blocks(&blocks, size.w as usize, size.h as usize, &mut image.pixels)
                .map_err(|cause| damaged("PVR", cause))?;
            for pixel in &mut image.pixels {
                *pixel = pixel_from_bgra(pixel.to_le_bytes());
            }
        }
    }
    Ok(image)
}

/// Reads and checks everything that comes before the pixels.
fn open(bytes: &[u8]) -> Result<OpenPvr<'_>, Diagnostic> {
    let mut stream = decompressed_stream(bytes)?;
    let mut header_bytes = [0; HEADER_BYTES];
    stream.read_exact(&mut header_bytes).map_err(|cause| damaged("PVR", cause))?;
    let (fields, _) = header_bytes.as_chunks::<4>();
    let number = |index: usize| u32::from_le_bytes(fields[index]);

    let size;
    let mut premultiplied = false;
    let layout;
    if &fields[0] == b"PVR\x03" {
        let metadata_bytes = number(12).min(MAX_METADATA_BYTES);
        let mut metadata = stream.by_ref().take(metadata_bytes.into());
        io::copy(&mut metadata, &mut io::sink()).map_err(|cause| damaged("PVR", cause))?;
        size = Size::new(number(7), number(6));
        premultiplied = number(1) & IS_PREMULTIPLIED != 0;
        layout = layout_of_version_3(fields[2], fields[3]);
    } else if &fields[11] == b"PVR!" {
        size = Size::new(number(2), number(1));
        layout = layout_of_version_2(fields[4][0]);
    } else {
        return Err(diagnostic!(UnsupportedFile, "this is compressed, and holds no PVR; export the page as a PNG"));
    }
    check_size(size)?;
    let Some(layout) = layout else {
        return Err(diagnostic!(
            UnsupportedFile,
            "atlasmith cannot read this PVR's pixel format; export the page as a PNG"
        ));
    };
    let compression = match layout {
        PixelLayout::Channels(_, channel_bits) if are_whole_bytes(channel_bits) => Compression::Lossless,
        PixelLayout::Channels(..) => Compression::FewBits,
        PixelLayout::Blocks(..) => Compression::Blocks(None),
    };
    let header = PageHeader { size, premultiplied, compression, gpu_bytes: Some(layout.bytes(size)) };
    Ok(OpenPvr { header, layout, stream })
}

/// A reader of what a `.ccz` or a `.gz` holds, or of the file itself if it is neither.
fn decompressed_stream(bytes: &[u8]) -> Result<Box<dyn Read + '_>, Diagnostic> {
    match bytes {
        [b'C', b'C', b'Z', b'!', ..] => {
            let zlib_stream = bytes.get(CCZ_HEADER_BYTES..).unwrap_or_default();
            Ok(Box::new(ZlibDecoder::new(zlib_stream)))
        }
        [b'C', b'C', b'Z', ..] => {
            Err(diagnostic!(UnsupportedFile, "the page is encrypted; export it without content protection"))
        }
        [0x1f, 0x8b, ..] => Ok(Box::new(GzDecoder::new(bytes))),
        _ => Ok(Box::new(bytes)),
    }
}

/// The layout that a header of version 2 means by its code for a pixel format, if it can be decoded.
fn layout_of_version_2(code: u8) -> Option<PixelLayout> {
    Some(match code {
        0x10 => PixelLayout::Channels(*b"rgba", [4, 4, 4, 4]),
        0x11 => PixelLayout::Channels(*b"rgba", [5, 5, 5, 1]),
        0x12 => PixelLayout::Channels(*b"rgba", [8, 8, 8, 8]),
        0x13 => PixelLayout::Channels(*b"rgb\0", [5, 6, 5, 0]),
        0x15 => PixelLayout::Channels(*b"rgb\0", [8, 8, 8, 0]),
        0x16 => PixelLayout::Channels(*b"l\0\0\0", [8, 0, 0, 0]),
        0x17 => PixelLayout::Channels(*b"la\0\0", [8, 8, 0, 0]),
        0x0c | 0x18 => PVRTC_2_BPP,
        0x0d | 0x19 => PVRTC_4_BPP,
        0x1a => PixelLayout::Channels(*b"bgra", [8, 8, 8, 8]),
        0x1b => PixelLayout::Channels(*b"a\0\0\0", [8, 0, 0, 0]),
        0x36 => ETC_1,
        _ => return None,
    })
}

/// The layout that a header of version 3 describes, if it can be decoded.
///
/// If no channel has any bits, the bytes of `letters` are instead the number of a compressed format.
fn layout_of_version_3(letters: [u8; 4], channel_bits: [u8; 4]) -> Option<PixelLayout> {
    let total_bits: u32 = channel_bits.iter().map(|&bits| u32::from(bits)).sum();
    if total_bits == 0 {
        return match u32::from_le_bytes(letters) {
            0 | 1 => Some(PVRTC_2_BPP),
            2 | 3 => Some(PVRTC_4_BPP),
            6 => Some(ETC_1),
            _ => None,
        };
    }
    if are_whole_bytes(channel_bits) || total_bits == 16 {
        return Some(PixelLayout::Channels(letters, channel_bits));
    }
    None
}

/// Whether every channel that is there takes exactly one byte.
fn are_whole_bytes(channel_bits: [u8; 4]) -> bool {
    channel_bits.iter().all(|&bits| bits == 0 || bits == 8)
}

/// Converts one stored pixel of a [`PixelLayout::Channels`] to RGBA8. A channel that it lacks becomes 255.
fn unpack_pixel(stored: &[u8], letters: [u8; 4], channel_bits: [u8; 4]) -> Pixel {
    let mut packed = match *stored {
        [low, high] if !are_whole_bytes(channel_bits) => u32::from(u16::from_le_bytes([low, high])),
        _ => stored.iter().fold(0, |packed, &byte| packed << 8 | u32::from(byte)),
    };
    let mut pixel = [255; 4];
    // The last channel is in the lowest bits.
    for (letter, bits) in letters.into_iter().zip(channel_bits).rev() {
        if bits == 0 {
            continue;
        }
        let max_level = (1 << bits) - 1;
        let value = (((packed & max_level) * 255 + max_level / 2) / max_level) as u8;
        packed >>= bits;
        match letter {
            b'r' => pixel[0] = value,
            b'g' => pixel[1] = value,
            b'b' => pixel[2] = value,
            b'a' => pixel[3] = value,
            // Luminance and intensity are grey.
            b'l' | b'i' => pixel[..3].fill(value),
            _ => {}
        }
    }
    Pixel::from_ne_bytes(pixel)
}
