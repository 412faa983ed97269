//! Compresses and decodes ASTC blocks with Arm's encoder.

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Error, Flags, Preset, Profile, Swizzle, config_init};

use super::codecs::Compressor;
use crate::encode::{Encoding, PageContent};
use crate::model::{Codec, Effort, Image, Pixel, Size};
use crate::support::pool::Pool;

/// How much an error in alpha usually counts, compared with one in a colour channel.
const ALPHA_WEIGHT: f32 = 4.0;
/// The weight of alpha in the second try at a block whose transparent texels came out visible.
const CAREFUL_ALPHA_WEIGHT: f32 = 64.0;

/// The compressor for one block size of ASTC.
///
/// It pools the library's contexts, because each takes milliseconds to make and serves one thread at a time.
pub(super) struct Astc {
    codec: Codec,
    encoding: Encoding,
    /// The contexts for the first try at a block.
    usual: Pool<Context>,
    /// The contexts for [`Compressor::encode_with_care`].
    careful: Pool<Context>,
}

impl Astc {
    pub fn new(codec: Codec, encoding: Encoding) -> Self {
        Self { codec, encoding, usual: Pool::new(), careful: Pool::new() }
    }

    /// Makes a context of the library, with the settings for a first or for a careful try.
    fn new_context(&self, is_careful: bool) -> Context {
        let Encoding { effort, content, premultiplied, declares_srgb, .. } = self.encoding;
        let preset = match effort {
            Effort::Fast => Preset::Fast,
            Effort::Default => Preset::Medium,
            Effort::Best => Preset::Thorough,
        };
        // Colour matters as much as it shows, but what has bled into a transparent block must stay too.
        let mut flags = Flags::USE_DECODE_UNORM8;
        flags.set(Flags::USE_ALPHA_WEIGHT, content == PageContent::Colour && !premultiplied && !is_careful);
        let profile = if declares_srgb { Profile::LdrSrgb } else { Profile::Ldr };
        let block = self.codec.block();
        let mut config = config_init(profile, block.w, block.h, 1, preset, flags).expect("the block is one of ASTC's");
        config.cw_a_weight = if is_careful { CAREFUL_ALPHA_WEIGHT } else { ALPHA_WEIGHT };
        Context::new(&config).expect("the configuration is valid")
    }

    /// Calls `work` with a pooled context, and with `pixels` as an image of the library's.
    fn with_context(
        &self,
        is_careful: bool,
        pixels: &mut [Pixel],
        size: Size,
        work: impl FnOnce(&mut Context, &mut astcenc_image) -> Result<(), Error>,
    ) {
        assert_eq!(pixels.len() as u64, size.area());
        let mut slice = pixels.as_mut_ptr().cast();
        let data_type = astcenc_type_ASTCENC_TYPE_U8;
        let mut image = astcenc_image { dim_x: size.w, dim_y: size.h, dim_z: 1, data_type, data: &raw mut slice };
        let contexts = if is_careful { &self.careful } else { &self.usual };
        contexts
            .with(|| self.new_context(is_careful), |context| work(context, &mut image))
            .expect("the buffers fit the image");
    }

    /// Compresses an image, with the settings for a first or for a careful try.
    fn compress(&self, is_careful: bool, pixels: &[Pixel], size: Size) -> Vec<u8> {
        let mut bytes = vec![0; self.codec.bytes(size) as usize];
        self.with_context(is_careful, &mut pixels.to_vec(), size, |context, image| {
            context.compress(image, Swizzle::IDENTITY, &mut bytes)
        });
        bytes
    }
}

impl Compressor for Astc {
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8> {
        self.compress(false, pixels, size)
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        let mut decoded = Image::transparent(size);
        self.with_context(false, &mut decoded.pixels, size, |context, image| {
            context.decompress(bytes, image, Swizzle::IDENTITY)
        });
        decoded
    }

    fn encode_with_care(&self, block: &[Pixel]) -> Option<Vec<u8>> {
        Some(self.compress(true, block, self.codec.block()))
    }
}
