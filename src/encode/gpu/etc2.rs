//! Compresses and decodes ETC2 blocks with alpha, through etcpak. That library has code for each kind of CPU, so the
//! blocks differ between kinds.

use ctt_etcpak::{Surface, decode, etc2_rgba};

use super::alpha::error_at_ends;
use super::codecs::Compressor;
use super::eac;
use crate::model::{Image, Pixel, Size};

/// The compressor for ETC2 with alpha.
pub(super) struct Etc2;

impl Compressor for Etc2 {
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8> {
        let to_bgra = |pixel: &Pixel| {
            let [red, green, blue, alpha] = pixel.to_ne_bytes();
            Pixel::from_ne_bytes([blue, green, red, alpha])
        };
        let pixels: Vec<Pixel> = pixels.iter().map(to_bgra).collect();
        etc2_rgba::compress_blocks(&Surface::new(bytemuck::cast_slice(&pixels), size.w, size.h), false)
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        // The C code reads the blocks as 64-bit numbers, which must be aligned.
        let blocks: Vec<u64> = bytemuck::pod_collect_to_vec(bytes);
        let mut image = Image::transparent(size);
        let rgba = bytemuck::cast_slice_mut(&mut image.pixels);
        decode::decode_rgba_into(bytemuck::cast_slice(&blocks), size.w, size.h, rgba);
        image
    }

    fn mend(&self, block: &[Pixel], decoded: &[Pixel], bytes: &[u8]) -> Option<Vec<u8>> {
        // The first half of a block is its alpha, and the second its colour.
        (error_at_ends(block, decoded) > 0).then(|| [&eac::encode(block), &bytes[8..]].concat())
    }
}
