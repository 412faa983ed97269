//! ETC2 with alpha. Its encoder has code for each kind of CPU, and their blocks differ.

use ctt_etcpak::{Surface, decode, etc2_rgba};

use super::codecs::Compressor;
use crate::model::{Image, Pixel, Size};

pub(super) struct Etc2;

impl Compressor for Etc2 {
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8> {
        let blue_first = |pixel: &Pixel| {
            let [red, green, blue, alpha] = pixel.to_ne_bytes();
            Pixel::from_ne_bytes([blue, green, red, alpha])
        };
        let pixels = Vec::from_iter(pixels.iter().map(blue_first));
        etc2_rgba::compress_blocks(&Surface::new(bytemuck::cast_slice(&pixels), size.w, size.h), false)
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        // The C code reads the blocks as 64-bit numbers, which must be aligned.
        let (blocks, mut image) = (bytemuck::pod_collect_to_vec::<u8, u64>(bytes), Image::transparent(size));
        decode::decode_rgba_into(
            bytemuck::cast_slice(&blocks),
            size.w,
            size.h,
            bytemuck::cast_slice_mut(&mut image.pixels),
        );
        image
    }
}
