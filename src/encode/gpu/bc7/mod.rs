//! Our own encoder for BC7, which is made for sprites.
//!
//! It spends its bits on what shows (`texels`), keeps alpha 0 and 255 exact, and gives the same bytes on every processor
//! (`lanes`). `search` tries the modes, with the partitions that `ranking` puts first. `line` fits their endpoints, and
//! `modes` writes the bits.

mod lanes;
mod line;
mod modes;
mod partitions;
mod ranking;
mod search;
mod texels;

use super::bcn::Bcn;
use super::codecs::Compressor;
use crate::encode::Encoding;
use crate::model::{Codec, Effort, Image, Pixel, Size};

/// The compressor for BC7.
pub(super) struct Bc7(pub Encoding);

impl Compressor for Bc7 {
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8> {
        let thoroughness = if self.0.effort == Effort::Best { &search::THOROUGH } else { &search::USUAL };
        let width = size.w as usize;
        let mut bytes = Vec::with_capacity(pixels.len());
        for rows in pixels.chunks_exact(4 * width) {
            for left in (0..width).step_by(4) {
                let block = std::array::from_fn(|texel| rows[texel / 4 * width + left + texel % 4]);
                bytes.extend(search::encode(&block, self.0.is_straight_colour(), thoroughness));
            }
        }
        bytes
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        Bcn(Codec::Bc7).decode(bytes, size)
    }

    fn layout_of(&self, block: u128) -> Option<u32> {
        // For each mode, the bits that name it and its partition or rotation.
        const HEADER_BITS: [u32; 8] = [5, 8, 9, 10, 8, 8, 7, 14];
        let bits = HEADER_BITS.get(block.trailing_zeros() as usize)?;
        Some(block as u32 & ((1 << bits) - 1))
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::search::{THOROUGH, USUAL, encode};
    use super::*;

    type Texels = [[u8; 4]; 16];

    /// Decodes with another library than the one that the product uses.
    fn decode(bytes: [u8; 16]) -> Texels {
        let mut pixels = [0; 16];
        texture2ddecoder::decode_bc7_block(&bytes, &mut pixels);
        pixels.map(u32::to_le_bytes).map(|[blue, green, red, alpha]| [red, green, blue, alpha])
    }

    fn encoded(texels: Texels, is_straight_colour: bool) -> [u8; 16] {
        encode(&texels.map(Pixel::from_ne_bytes), is_straight_colour, &USUAL)
    }

    /// One to three patches of colour with ramps and noise on them, under one of eight kinds of alpha.
    fn block(seed: u32) -> Texels {
        let random = |purpose: u32| xxh3_64(&(u64::from(seed) << 32 | u64::from(purpose)).to_le_bytes()).to_le_bytes();
        let [patches, across, down, noise, ramp, alpha_kind, ..] = random(0).map(u32::from);
        std::array::from_fn(|texel| {
            let x = texel as u32 % 4;
            let y = texel as u32 / 4;
            let patch = (x * (across % 3) + y * (down % 3)) / 4 % (1 + patches % 3);
            let base = random(1 + patch);
            let own = random(10 + texel as u32);
            let channel = |channel: usize| {
                let slope = (u32::from(base[4 + channel]) >> (3 + ramp % 6)) * ((x + y * patch) % 5);
                base[channel].saturating_add(slope as u8).saturating_sub(own[channel] >> (2 + noise % 6))
            };
            let alpha = match alpha_kind % 8 {
                0 | 1 => 255,
                2 => 0,
                3 => channel(3),
                4 => [0, 255, own[3]][usize::from(own[4] % 3)],
                5 => [0, 255, channel(3)][patch as usize],
                6 => 255 - own[4] % 2 * (own[3] >> (down % 8)),
                _ => own[4] % 2 * (own[3] >> (down % 8)),
            };
            [channel(0), channel(1), channel(2), alpha]
        })
    }

    /// The sum of the squared errors in premultiplied RGBA.
    fn shown_error(exact: Texels, bytes: [u8; 16]) -> u64 {
        let shown =
            |[red, green, blue, alpha]: [u8; 4]| [red, green, blue, 255].map(|c| u64::from(c) * u64::from(alpha));
        let pairs = exact.into_iter().flat_map(shown).zip(decode(bytes).into_iter().flat_map(shown));
        pairs.map(|(a, b)| a.abs_diff(b).pow(2)).sum::<u64>() / (255 * 255)
    }

    #[test]
    fn clear_and_opaque_texels_are_exact_in_every_mode() {
        let mut modes = [false; 8];
        for seed in 0..4000 {
            let exact = block(seed);
            let thoroughness = if seed % 3 == 0 { &THOROUGH } else { &USUAL };
            let bytes = encode(&exact.map(Pixel::from_ne_bytes), seed % 2 == 0, thoroughness);
            modes[bytes[0].trailing_zeros() as usize] = true;
            for (exact, found) in exact.iter().zip(decode(bytes)) {
                assert!(!matches!(exact[3], 0 | 255) || found[3] == exact[3], "{seed}: {found:?}, not {exact:?}");
            }
        }
        assert_eq!(modes[1..], [true; 7]);
    }

    #[test]
    fn every_plain_colour_is_exact() {
        for value in 0..=u8::MAX {
            let texels = [[value, 255 - value, value.wrapping_mul(7), value.wrapping_mul(13)]; 16];
            assert_eq!(decode(encoded(texels, true)), texels);
        }
    }

    #[test]
    fn every_partition_holds_a_colour_in_each_subset() {
        const COLOURS: [[u8; 4]; 3] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
        for (count, partition) in (2..=3).flat_map(|count| (0..64).map(move |partition| (count, partition))) {
            // A second channel varies within each subset, so that no other partition can hold the block.
            let exact: Texels = std::array::from_fn(|texel| {
                let has_texel = |&index: &usize| partitions::subset(count, partition, index).texels >> texel & 1 == 1;
                let index = (0..count).find(has_texel).unwrap();
                let mut colour = COLOURS[index];
                colour[(index + 1) % 3] = if texel % 3 == 0 { 66 } else { 0 };
                colour
            });
            let error = shown_error(exact, encoded(exact, true));
            assert!(error <= 16 * 12, "{partition} of {count}: {error}");
        }
    }

    #[test]
    fn it_is_closer_than_a_library_and_closer_still_when_thorough() {
        let blocks: Vec<Texels> = (0..1000).map(block).collect();
        let size = dds::Size::new(4, 4 * blocks.len() as u32);
        let image = dds::ImageView::new(bytemuck::cast_slice(&blocks), size, dds::ColorFormat::RGBA_U8).unwrap();
        let mut options = dds::EncodeOptions::default();
        options.quality = dds::CompressionQuality::Fast;
        let mut library = Vec::new();
        dds::encode(&mut library, image, dds::Format::BC7_UNORM, None, &options).unwrap();

        let [mut of_library, mut usual, mut thorough] = [0; 3];
        for (&exact, &bytes) in blocks.iter().zip(library.as_chunks().0) {
            of_library += shown_error(exact, bytes);
            usual += shown_error(exact, encoded(exact, true));
            thorough += shown_error(exact, encode(&exact.map(Pixel::from_ne_bytes), true, &THOROUGH));
        }
        assert!(thorough < usual && usual < of_library * 3 / 4, "{thorough}, {usual}, {of_library}");
    }

    #[test]
    fn bleed_survives_beside_visible_texels() {
        let exact: Texels = std::array::from_fn(|texel| {
            let shade = 60 * (texel / 4) as u8;
            [shade, 200 - shade, 30, if texel % 4 == 0 { 255 } else { 0 }]
        });
        let found = decode(encoded(exact, true));
        assert!(exact.as_flattened().iter().zip(found.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 3), "{found:?}");
    }

    /// A change to the encoder needs a new hash. Another processor, system or profile must not.
    #[test]
    fn the_bytes_are_the_same_everywhere() {
        let bytes: Vec<[u8; 16]> = (0..2000).map(|seed| encoded(block(seed), seed % 2 == 0)).collect();
        assert_eq!(xxh3_64(bytes.as_flattened()), 14_057_292_983_044_351_845);
    }
}
