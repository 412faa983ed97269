//! One interface for the encoders of GPU blocks, each of which is behind a feature.

use crate::encode::Encoding;
use crate::model::{Codec, Image, Pixel, Size};

/// Converts between pixels and the blocks of one codec.
///
/// The sides of every image are whole blocks, and the bytes of a block depend on that block's pixels alone.
pub(super) trait Compressor: Sync {
    /// Compresses an image, and returns its blocks row by row.
    fn encode(&self, pixels: &[Pixel], size: Size) -> Vec<u8>;
    /// Decodes blocks to the pixels that a GPU would show.
    fn decode(&self, bytes: &[u8], size: Size) -> Image;

    /// Encodes one block again whose clear or opaque texels have suffered in its first `bytes`, which gave `decoded`.
    /// Returns `None` if the codec has no better way.
    fn mend(&self, _block: &[Pixel], _decoded: &[Pixel], _bytes: &[u8]) -> Option<Vec<u8>> {
        None
    }

    /// A number that two blocks of 16 bytes share if their fields lie in the same places. Then the start of one and
    /// the end of the other make a valid block. Returns `None` for a block that cannot be joined to another.
    fn layout_of(&self, _block: u128) -> Option<u32> {
        None
    }
}

/// The compressor for plain RGBA, which only copies the bytes.
struct Uncompressed;

impl Compressor for Uncompressed {
    fn encode(&self, pixels: &[Pixel], _: Size) -> Vec<u8> {
        bytemuck::cast_slice(pixels).to_vec()
    }

    fn decode(&self, bytes: &[u8], size: Size) -> Image {
        Image { size, pixels: bytemuck::pod_collect_to_vec(bytes) }
    }
}

/// The Cargo feature that the codec needs, if this build lacks it.
pub(in crate::encode) fn missing_feature(codec: Codec) -> Option<&'static str> {
    let (feature, is_on) = match codec {
        Codec::Rgba8 => return None,
        Codec::Bc1 | Codec::Bc3 | Codec::Bc5 | Codec::Bc7 => ("bcn", cfg!(feature = "bcn")),
        Codec::Etc2 => ("etc2", cfg!(feature = "etc2")),
        _ => ("astc", cfg!(feature = "astc")),
    };
    if is_on { None } else { Some(feature) }
}

/// Makes the compressor for a codec, whose feature must be on.
#[cfg_attr(
    not(any(feature = "astc", feature = "bcn")),
    expect(unused_variables, reason = "the others have no settings")
)]
pub(super) fn compressor_for(codec: Codec, encoding: Encoding) -> Box<dyn Compressor> {
    match codec {
        Codec::Rgba8 => Box::new(Uncompressed),
        #[cfg(feature = "bcn")]
        Codec::Bc7 => Box::new(super::bc7::Bc7(encoding)),
        #[cfg(feature = "bcn")]
        _ if !codec.is_mobile() => Box::new(super::bcn::Bcn(codec)),
        #[cfg(feature = "etc2")]
        Codec::Etc2 => Box::new(super::etc2::Etc2),
        #[cfg(feature = "astc")]
        _ if codec.astc_number().is_some() => Box::new(super::astc::Astc::new(codec, encoding)),
        _ => unreachable!("`Encoder::new` refuses a codec whose feature is off"),
    }
}
