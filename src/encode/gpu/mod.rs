//! Pages as files that a GPU takes as they are, with their mip levels.

#[cfg(feature = "astc")]
mod astc;
#[cfg(feature = "bcn")]
mod bcn;
mod blocks;
mod codecs;
mod dds;
#[cfg(feature = "etc2")]
mod etc2;
mod ktx;
mod mipmaps;

pub(crate) use self::blocks::BlockCache;
use self::blocks::BlockEncoder;
pub(super) use self::codecs::missing_feature;
use super::whole::WholePage;
use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Codec, Container, FileKind, Image, Size, Stage};

/// It tells its progress in percent.
pub(super) const STEPS: usize = 100;

/// What a container holds.
struct Texture {
    codec: Codec,
    size: Size,
    /// From the largest down.
    levels: Vec<Vec<u8>>,
    is_srgb: bool,
    premultiplied: bool,
    is_bottom_up: bool,
}

/// The sides of the page are whole blocks in every level.
pub(super) fn encode(
    scene: Scene,
    encoding: Encoding,
    codec: Codec,
    container: Container,
    cache: Option<&BlockCache>,
    stage: &Stage,
) -> EncodedPage {
    let WholePage { mut image, lost_colours, premultiplied } = WholePage::draw(scene, encoding);
    if encoding.flip_y {
        flip(&mut image);
    }
    let encoder = BlockEncoder::new(codec, encoding, cache);
    let (first, loss) = encoder.level(&image, Some(stage));
    let (size, mut levels) = (image.size, vec![first]);
    for _ in 0..encoding.mipmaps {
        image = mipmaps::halved(&image, encoding.meaning, premultiplied);
        levels.push(encoder.level(&image, None).0);
    }
    let is_srgb = encoding.declares_srgb && codec != Codec::Bc5;
    let texture = Texture { codec, size, levels, is_srgb, premultiplied, is_bottom_up: encoding.flip_y };
    let file = match container {
        Container::Dds => dds::file(&texture),
        Container::Ktx => ktx::first_version(&texture),
        Container::Ktx2 => ktx::second_version(&texture),
    };
    EncodedPage { parts: vec![file], lost_colours, psnr: (codec != Codec::Rgba8).then(|| loss.psnr()) }
}

/// The page that a file of [`encode`] shows, upright. There is none for a file of another kind.
pub(crate) fn decode(file: &[u8], encoding: Encoding, size: Size) -> Option<Image> {
    let FileKind::Gpu(codec, container) = encoding.file.0 else { return None };
    let (first, all) = (codec.bytes(size) as usize, encoding.gpu_bytes(size) as usize);
    // The levels are the end of the file.
    let from_end = match container {
        Container::Dds => all,
        Container::Ktx => all + 4 * encoding.mipmaps as usize,
        Container::Ktx2 => first,
    };
    let mut image = codecs::new(codec, encoding).decode(&file[file.len() - from_end..][..first], size);
    if encoding.flip_y {
        flip(&mut image);
    }
    Some(image)
}

fn flip(image: &mut Image) {
    image.pixels.reverse();
    image.pixels.chunks_exact_mut(image.size.w as usize).for_each(<[_]>::reverse);
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
