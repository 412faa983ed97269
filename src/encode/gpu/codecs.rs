//! What the crates that compress blocks have in common. Each is a feature.

use crate::encode::Encoding;
use crate::model::{Codec, Image, Pixel, Size};

/// The sides of its images are whole blocks, and the bytes of a block depend on that block alone.
pub(super) trait Compressor: Sync {
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8>;
    fn decode(&self, bytes: &[u8], size: Size) -> Image;

    /// Another try for a block in which transparent texels have come out visible, or have lost their colour.
    fn encode_with_care(&self, _block: &[Pixel]) -> Option<Vec<u8>> {
        None
    }
}

struct Uncompressed;

impl Compressor for Uncompressed {
    fn encode(&self, pixels: &[Pixel], _: Size) -> Vec<u8> {
        bytemuck::cast_slice(pixels).to_vec()
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        Image { size, pixels: bytemuck::pod_collect_to_vec(bytes) }
    }
}

pub(in crate::encode) fn missing_feature(codec: Codec) -> Option<&'static str> {
    let (feature, is_on) = match codec {
        Codec::Rgba8 => return None,
        Codec::Bc1 | Codec::Bc3 | Codec::Bc5 | Codec::Bc7 => ("bcn", cfg!(feature = "bcn")),
        Codec::Etc2 => ("etc2", cfg!(feature = "etc2")),
        _ => ("astc", cfg!(feature = "astc")),
    };
    (!is_on).then_some(feature)
}

/// For a codec whose feature is on.
#[cfg_attr(not(feature = "astc"), expect(unused_variables, reason = "the others have no settings"))]
pub(super) fn new(codec: Codec, encoding: Encoding) -> Box<dyn Compressor> {
    match codec {
        Codec::Rgba8 => Box::new(Uncompressed),
        #[cfg(feature = "bcn")]
        _ if !codec.is_mobile() => Box::new(super::bcn::Bcn(codec)),
        #[cfg(feature = "etc2")]
        Codec::Etc2 => Box::new(super::etc2::Etc2),
        #[cfg(feature = "astc")]
        _ if codec.astc_number().is_some() => Box::new(super::astc::Astc::new(codec, encoding)),
        _ => unreachable!("a plan refuses a codec whose feature is off"),
    }
}
