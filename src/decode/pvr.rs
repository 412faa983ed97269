//! The PVR pages of Cocos2d games, in versions 2 and 3, bare or in a `.ccz` or a `.gz`.

use std::io::Read;

use flate2::read::{GzDecoder, ZlibDecoder};

use super::guard::{blank, zeros};
use super::page::PageHeader;
use super::{check_size, damaged};
use crate::model::{Diagnostic, Image, Pixel, Size};

const HEADER_BYTES: usize = 52;
const CCZ_HEADER_BYTES: usize = 16;

type BlockDecoder = fn(&[u8], usize, usize, &mut [u32]) -> Result<(), &'static str>;

#[derive(Clone, Copy)]
enum Layout {
    /// The letter and the bits of each channel. Whole bytes are stored in this order, and others from the high bits.
    Channels([u8; 4], [u8; 4]),
    /// With the size of a block of eight bytes.
    Blocks(Size, BlockDecoder),
}

const PVRTC_2: Layout = Layout::Blocks(Size::new(8, 4), texture2ddecoder::decode_pvrtc_2bpp);
const PVRTC_4: Layout = Layout::Blocks(Size::new(4, 4), texture2ddecoder::decode_pvrtc_4bpp);
const ETC_1: Layout = Layout::Blocks(Size::new(4, 4), texture2ddecoder::decode_etc1);

struct Opened<'a> {
    header: PageHeader,
    layout: Layout,
    pixels: Box<dyn Read + 'a>,
}

pub(super) fn header(bytes: &[u8]) -> Result<PageHeader, Diagnostic> {
    open(bytes).map(|opened| opened.header)
}

fn open(bytes: &[u8]) -> Result<Opened<'_>, Diagnostic> {
    let mut stream: Box<dyn Read> = match bytes {
        [b'C', b'C', b'Z', b'!', ..] => Box::new(ZlibDecoder::new(bytes.get(CCZ_HEADER_BYTES..).unwrap_or_default())),
        [b'C', b'C', b'Z', ..] => return Err("the page is encrypted; export it without content protection".into()),
        [0x1f, 0x8b, ..] => Box::new(GzDecoder::new(bytes)),
        _ => Box::new(bytes),
    };
    let mut start = [0; HEADER_BYTES];
    stream.read_exact(&mut start).map_err(|cause| damaged("PVR", cause))?;
    let words = start.as_chunks::<4>().0;
    let number = |at: usize| u32::from_le_bytes(words[at]);
    let (size, layout, premultiplied) = if &words[0] == b"PVR\x03" {
        let metadata = number(12).min(1 << 20);
        std::io::copy(&mut stream.by_ref().take(metadata.into()), &mut std::io::sink())
            .map_err(|cause| damaged("PVR", cause))?;
        (Size::new(number(7), number(6)), layout_of_version_3(words[2], words[3]), number(1) & 2 != 0)
    } else if &words[11] == b"PVR!" {
        (Size::new(number(2), number(1)), layout_of_version_2(words[4][0]), false)
    } else {
        return Err("this is compressed, and holds no PVR; export the page as a PNG".into());
    };
    check_size(size)?;
    let layout = layout.ok_or("atlasmith cannot read this PVR's pixel format; export the page as a PNG")?;
    Ok(Opened { header: PageHeader { size, premultiplied }, layout, pixels: stream })
}

fn layout_of_version_2(code: u8) -> Option<Layout> {
    Some(match code {
        0x10 => Layout::Channels(*b"rgba", [4, 4, 4, 4]),
        0x11 => Layout::Channels(*b"rgba", [5, 5, 5, 1]),
        0x12 => Layout::Channels(*b"rgba", [8, 8, 8, 8]),
        0x13 => Layout::Channels(*b"rgb\0", [5, 6, 5, 0]),
        0x15 => Layout::Channels(*b"rgb\0", [8, 8, 8, 0]),
        0x16 => Layout::Channels(*b"l\0\0\0", [8, 0, 0, 0]),
        0x17 => Layout::Channels(*b"la\0\0", [8, 8, 0, 0]),
        0x0c | 0x18 => PVRTC_2,
        0x0d | 0x19 => PVRTC_4,
        0x1a => Layout::Channels(*b"bgra", [8, 8, 8, 8]),
        0x1b => Layout::Channels(*b"a\0\0\0", [8, 0, 0, 0]),
        0x36 => ETC_1,
        _ => return None,
    })
}

fn layout_of_version_3(letters: [u8; 4], bits: [u8; 4]) -> Option<Layout> {
    let total: u32 = bits.iter().map(|&bits| u32::from(bits)).sum();
    match (u32::from_le_bytes(letters), total) {
        (0 | 1, 0) => Some(PVRTC_2),
        (2 | 3, 0) => Some(PVRTC_4),
        (6, 0) => Some(ETC_1),
        (_, 1..) if is_bytewise(bits) || total == 16 => Some(Layout::Channels(letters, bits)),
        _ => None,
    }
}

fn is_bytewise(bits: [u8; 4]) -> bool {
    bits.iter().all(|&bits| bits == 0 || bits == 8)
}

pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let Opened { header: PageHeader { size, .. }, layout, mut pixels } = open(bytes)?;
    let mut read = |buffer: &mut [u8]| pixels.read_exact(buffer).map_err(|cause| damaged("PVR", cause));
    let mut image = blank(size)?;
    match layout {
        Layout::Channels(letters, bits) => {
            let width = usize::from(bits.iter().sum::<u8>() / 8);
            let mut row = vec![0; size.w as usize * width];
            for y in 0..size.h {
                read(&mut row)?;
                for (pixel, stored) in image.row_mut(y).iter_mut().zip(row.chunks_exact(width)) {
                    *pixel = widened(stored, letters, bits);
                }
            }
        }
        Layout::Blocks(block, decode) => {
            let mut blocks = zeros((size.w.div_ceil(block.w) * size.h.div_ceil(block.h)) as usize * 8, size)?;
            read(&mut blocks)?;
            decode(&blocks, size.w as usize, size.h as usize, &mut image.pixels)
                .map_err(|cause| damaged("PVR", cause))?;
            for pixel in &mut image.pixels {
                let [blue, green, red, alpha] = pixel.to_le_bytes();
                *pixel = Pixel::from_ne_bytes([red, green, blue, alpha]);
            }
        }
    }
    Ok(image)
}

fn widened(stored: &[u8], letters: [u8; 4], bits: [u8; 4]) -> Pixel {
    let mut rest = match *stored {
        [low, high] if !is_bytewise(bits) => u32::from(u16::from_le_bytes([low, high])),
        _ => stored.iter().fold(0, |all, &byte| all << 8 | u32::from(byte)),
    };
    let mut pixel = [255; 4];
    for (letter, bits) in letters.into_iter().zip(bits).rev().filter(|&(_, bits)| bits > 0) {
        let most = (1 << bits) - 1;
        let value = (((rest & most) * 255 + most / 2) / most) as u8;
        rest >>= bits;
        match b"rgba".iter().position(|&channel| channel == letter) {
            Some(channel) => pixel[channel] = value,
            None if matches!(letter, b'l' | b'i') => pixel[..3].fill(value),
            None => {}
        }
    }
    Pixel::from_ne_bytes(pixel)
}
