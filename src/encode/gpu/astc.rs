//! Compresses and decodes ASTC blocks with Arm's encoder.

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Error, Flags, Preset, Profile, Swizzle, config_init};

use super::alpha::{alpha_of, error_at_ends, has_lost_bleed};
use super::codecs::Compressor;
use crate::encode::Encoding;
use crate::model::image::COLOUR;
use crate::model::{Codec, Effort, Image, Pixel, Size};
use crate::support::pool::Pool;

/// The alpha above which a clear texel is seen as a speck, which is worth a loss of colour to remove.
const SPECK_ALPHA: u8 = 24;
/// The highest alpha that a clear texel may come out with, whatever that costs.
const MOST_STRAY_ALPHA: u8 = 40;
/// How many times its squared error a block may have for the sake of exact alpha.
const PRICE_OF_EXACT_ALPHA: u32 = 2;

/// How hard a try at a block works to keep its alpha.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Care {
    Usual,
    High,
    Utmost,
}

impl Care {
    /// How much an error in alpha counts, compared with one in a colour channel. For `is_easy`, see [`Astc::is_easy`].
    fn alpha_weight(self, is_easy: bool) -> f32 {
        match self {
            Self::Usual if is_easy => 1.5,
            Self::Usual => 4.0,
            Self::High => 64.0,
            Self::Utmost => 1000.0,
        }
    }
}

/// One encoding of a block, and the pixels that it decodes to.
struct Attempt {
    bytes: Vec<u8>,
    decoded: Vec<Pixel>,
}

/// The compressor for one block size of ASTC.
///
/// It pools the library's contexts, because each takes milliseconds to make and serves one thread at a time.
pub(super) struct Astc {
    codec: Codec,
    encoding: Encoding,
    /// The contexts for each level of [`Care`].
    contexts: [Pool<Context>; 3],
}

impl Astc {
    pub fn new(codec: Codec, encoding: Encoding) -> Self {
        Self { codec, encoding, contexts: std::array::from_fn(|_| Pool::new()) }
    }

    /// Whether a quicker search with less weight on alpha gets as close as the usual one does on other blocks.
    ///
    /// Straight alpha needs more weight, since it also changes how much of the colour shows. A larger block has too few
    /// bits for both colour and alpha, and would give up the alpha of translucent art.
    fn is_easy(&self) -> bool {
        self.encoding.premultiplied && self.codec == Codec::Astc4x4
    }

    /// Makes a context of the library.
    fn new_context(&self, care: Care) -> Context {
        let Encoding { effort, declares_srgb, .. } = self.encoding;
        let preset = match effort {
            _ if care == Care::Utmost => Preset::Exhaustive,
            Effort::Fast => Preset::Fast,
            Effort::Default if self.is_easy() => Preset::Fast,
            Effort::Default => Preset::Medium,
            Effort::Best => Preset::Thorough,
        };
        // Colour matters as much as it shows, but what has bled into a transparent block must stay too.
        let mut flags = Flags::USE_DECODE_UNORM8;
        flags.set(Flags::USE_ALPHA_WEIGHT, self.encoding.is_straight_colour() && care == Care::Usual);
        let profile = if declares_srgb { Profile::LdrSrgb } else { Profile::Ldr };
        let block = self.codec.block();
        let mut config = config_init(profile, block.w, block.h, 1, preset, flags).expect("the block is one of ASTC's");
        config.cw_a_weight = care.alpha_weight(self.is_easy());
        Context::new(&config).expect("the configuration is valid")
    }

    /// Calls `work` with a pooled context, and with `pixels` as an image of the library's.
    fn with_context(
        &self,
        care: Care,
        pixels: &mut [Pixel],
        size: Size,
        work: impl FnOnce(&mut Context, &mut astcenc_image) -> Result<(), Error>,
    ) {
        assert_eq!(pixels.len() as u64, size.area());
        let mut slice = pixels.as_mut_ptr().cast();
        let data_type = astcenc_type_ASTCENC_TYPE_U8;
        let mut image = astcenc_image { dim_x: size.w, dim_y: size.h, dim_z: 1, data_type, data: &raw mut slice };
        self.contexts[care as usize]
            .with(|| self.new_context(care), |context| work(context, &mut image))
            .expect("the buffers fit the image");
    }

    /// Compresses an image.
    fn compress(&self, care: Care, pixels: &[Pixel], size: Size) -> Vec<u8> {
        let mut bytes = vec![0; self.codec.bytes(size) as usize];
        self.with_context(care, &mut pixels.to_vec(), size, |context, image| {
            context.compress(image, Swizzle::IDENTITY, &mut bytes)
        });
        bytes
    }

    /// Compresses one block, and decodes it again.
    fn attempt(&self, care: Care, block: &[Pixel]) -> Attempt {
        let bytes = self.compress(care, block, self.codec.block());
        Attempt { decoded: self.decode(&bytes, self.codec.block()).pixels, bytes }
    }

    /// A block with only two values, clear and the average of what is plainly visible. Every block size can hold that,
    /// with one bit for each texel.
    fn silhouette(&self, block: &[Pixel]) -> Vec<Pixel> {
        let highest = block.iter().map(|&pixel| alpha_of(pixel)).max().unwrap_or(0);
        let is_visible = |pixel: Pixel| alpha_of(pixel) >= highest / 3 && alpha_of(pixel) > 0;
        let visible: Vec<Pixel> = block.iter().copied().filter(|&pixel| is_visible(pixel)).collect();
        let average = Pixel::from_ne_bytes(std::array::from_fn(|channel| {
            let sum: usize = visible.iter().map(|pixel| usize::from(pixel.to_ne_bytes()[channel])).sum();
            (sum / visible.len().max(1)) as u8
        }));
        let clear = if self.encoding.premultiplied { 0 } else { average & COLOUR };
        block.iter().map(|&pixel| if is_visible(pixel) { average } else { clear }).collect()
    }

    /// The sum of the squared errors of a decoded block, in which colour counts as much as it shows.
    fn squared_error(&self, block: &[Pixel], decoded: &[Pixel]) -> u32 {
        let shown = |pixel: Pixel| {
            let [red, green, blue, alpha] = pixel.to_ne_bytes().map(u32::from);
            let weight = if self.encoding.premultiplied { 255 } else { alpha };
            [red * weight / 255, green * weight / 255, blue * weight / 255, alpha]
        };
        let channels = block.iter().zip(decoded).flat_map(|(&a, &b)| shown(a).into_iter().zip(shown(b)));
        channels.map(|(a, b)| a.abs_diff(b).pow(2)).sum()
    }
}

impl Compressor for Astc {
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8> {
        self.compress(Care::Usual, pixels, size)
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        let mut decoded = Image::transparent(size);
        self.with_context(Care::Usual, &mut decoded.pixels, size, |context, image| {
            context.decompress(bytes, image, Swizzle::IDENTITY)
        });
        decoded
    }

    fn layout_of(&self, block: u128) -> Option<u32> {
        let header = block as u32;
        let is_solid = header & 0x1ff == 0x1fc;
        let has_one_partition = header >> 11 & 3 == 0;
        // Partitions that differ in their kind of endpoints name those kinds in the middle of the block.
        let has_one_kind_of_endpoints = header >> 23 & 3 == 0;
        match (is_solid, has_one_partition) {
            (true, _) => None,
            (_, true) => Some(header & ((1 << 17) - 1)),
            _ => has_one_kind_of_endpoints.then_some(header & ((1 << 29) - 1)),
        }
    }

    /// Most blocks store their weights on a coarser grid than their texels, so ASTC cannot always be exact.
    fn mend(&self, block: &[Pixel], decoded: &[Pixel], _: &[u8]) -> Option<Vec<u8>> {
        let first_stray = stray_alpha(block, decoded);
        let careful = self.attempt(Care::High, block);
        let careful_stray = stray_alpha(block, &careful.decoded);
        if first_stray.min(careful_stray) > MOST_STRAY_ALPHA {
            let utmost = self.attempt(Care::Utmost, block);
            if stray_alpha(block, &utmost.decoded) <= MOST_STRAY_ALPHA {
                return Some(utmost.bytes);
            }
            return Some(self.attempt(Care::Utmost, &self.silhouette(block)).bytes);
        }
        let is_better = if first_stray > SPECK_ALPHA || has_lost_bleed(block, decoded) {
            careful_stray <= first_stray
        } else {
            careful_stray <= SPECK_ALPHA
                && error_at_ends(block, &careful.decoded) < error_at_ends(block, decoded)
                && self.squared_error(block, &careful.decoded)
                    <= PRICE_OF_EXACT_ALPHA * self.squared_error(block, decoded)
        };
        is_better.then_some(careful.bytes)
    }
}

/// The highest decoded alpha among the texels that should be clear.
fn stray_alpha(exact: &[Pixel], decoded: &[Pixel]) -> u8 {
    let clear = exact.iter().zip(decoded).filter(|&(&exact, _)| alpha_of(exact) == 0);
    clear.map(|(_, &decoded)| alpha_of(decoded)).max().unwrap_or(0)
}
