//! Encodes pages as files that a GPU takes as they are, with their mip levels.
//!
//! The page is drawn whole and halved for each level (`mipmaps`). Each level is compressed block by block (`blocks`)
//! by its codec (`codecs`), and may then give up some quality for a smaller download (`reuse`). The
//! levels are put in a container (`dds` or `ktx`).

mod alpha;
#[cfg(feature = "astc")]
mod astc;
#[cfg(feature = "bcn")]
mod bc7;
#[cfg(feature = "bcn")]
mod bcn;
mod block_cache;
mod blocks;
mod codecs;
mod dds;
mod download;
#[cfg(feature = "etc2")]
mod eac;
#[cfg(feature = "etc2")]
mod etc2;
mod ktx;
mod mipmaps;
mod reuse;
mod weights;
#[cfg(feature = "zstd")]
mod zstandard;

use std::borrow::Cow;

pub(crate) use self::block_cache::{BlockCache, BlockCaches};
use self::blocks::BlockEncoder;
pub(super) use self::codecs::missing_feature;
pub(crate) use self::download::download_bytes;
use self::reuse::Reuse;
use super::whole::WholePage;
use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Codec, Container, FileKind, Image, Rect, Size, Stage};

/// The steps of progress for one page, each for a hundredth of the blocks to encode.
pub(super) const STEPS: usize = 100;

/// The encoded levels of a page, and what a container's header says about them.
struct Texture {
    codec: Codec,
    /// The size of the largest level, in pixels.
    size: Size,
    /// The blocks of each mip level, from the largest level down.
    levels: Vec<Vec<u8>>,
    is_srgb: bool,
    premultiplied: bool,
    is_bottom_up: bool,
}

/// Draws a page and encodes it with its mip levels. The page's sides must be whole blocks.
pub(super) fn encode(
    mut scene: Scene,
    encoding: Encoding,
    codec: Codec,
    container: Container,
    cache: BlockCaches,
    stage: &Stage,
) -> EncodedPage {
    let reuse = Reuse::new(codec, encoding, std::mem::take(&mut scene.neighbours));
    let WholePage { mut image, lost_colours, premultiplied } = WholePage::draw(scene, encoding);
    if encoding.flip_y {
        image.flip_vertically();
    }
    // The cache holds blocks as they are before `reuse`, so every quality shares them.
    let encoder = BlockEncoder::new(codec, Encoding { gpu_quality: Encoding::BEST_GPU_QUALITY, ..encoding }, cache);
    let encode_level = |level: &Image, stage| {
        let (mut bytes, mut loss) = encoder.encode_level(level, stage);
        if let Some(reuse) = &reuse {
            loss = reuse.apply(level, &mut bytes);
        }
        (bytes, loss)
    };
    let (first_level, loss) = encode_level(&image, Some(stage));
    let size = image.size;
    let mut levels = vec![first_level];
    each_smaller_level(image, codec, encoding, |level| levels.push(encode_level(level, None).0));
    let is_srgb = encoding.declares_srgb && codec != Codec::Bc5;
    let texture = Texture { codec, size, levels, is_srgb, premultiplied, is_bottom_up: encoding.flip_y };
    let chunks = match container {
        Container::Dds => dds::file(texture),
        Container::Ktx => ktx::ktx1_file(texture),
        Container::Ktx2 => ktx::ktx2_file(texture),
        #[cfg(feature = "zstd")]
        Container::ZstdKtx2 => ktx::zstd_ktx2_file(texture, encoding.effort),
        #[cfg(not(feature = "zstd"))]
        Container::ZstdKtx2 => unreachable!("`Encoder::new` refuses it without its feature"),
    };
    EncodedPage { chunks, lost_colours, psnr: (codec != Codec::Rgba8).then(|| loss.psnr()) }
}

/// Calls `take` with each mip level after the first, in whole blocks.
fn each_smaller_level(mut image: Image, codec: Codec, encoding: Encoding, mut take: impl FnMut(&Image)) {
    for size in encoding.level_sizes(image.size).skip(1) {
        image = mipmaps::shrunk(&image, size, encoding.content, encoding.premultiplied);
        take(&extended(&image, codec.in_whole_blocks(size)));
    }
}

/// The pixels of a level's block, given its number. Blocks count row by row.
fn block_rect(level: &Image, codec: Codec, number: u32) -> Rect {
    let block = codec.block();
    let columns = level.size.w / block.w;
    Rect::new(number % columns * block.w, number / columns * block.h, block)
}

/// Decodes the largest level of a file that [`encode`] wrote, upright. Returns `None` if the encoding is not for a GPU.
pub(crate) fn decode(file: &[u8], encoding: Encoding, size: Size) -> Option<Image> {
    let FileKind::Gpu(codec, container) = encoding.image_format.0 else { return None };
    let first_level_bytes = codec.bytes(size) as usize;
    let all_levels_bytes = encoding.gpu_bytes(size) as usize;
    // The levels are the end of the file. KTX puts a length before each, and KTX2 stores the largest last.
    let from_end = match container {
        Container::Dds => all_levels_bytes,
        Container::Ktx => all_levels_bytes + 4 * (encoding.level_sizes(size).count() - 1),
        Container::Ktx2 | Container::ZstdKtx2 => first_level_bytes,
    };
    #[cfg(feature = "zstd")]
    let file =
        &*if container == Container::ZstdKtx2 { Cow::Owned(ktx::first_level_of_zstd(file)?) } else { file.into() };
    let first_level = &file[file.len() - from_end..][..first_level_bytes];
    let mut image = codecs::compressor_for(codec, encoding).decode(first_level, size);
    if encoding.flip_y {
        image.flip_vertically();
    }
    Some(image)
}

/// An image with its last column and its last row repeated up to `size`, which fills the blocks at its edges.
fn extended(image: &Image, size: Size) -> Cow<'_, Image> {
    if size == image.size {
        return Cow::Borrowed(image);
    }
    let mut pixels = Vec::with_capacity(size.area() as usize);
    for y in 0..size.h {
        let row = image.row(y.min(image.size.h - 1));
        pixels.extend_from_slice(row);
        pixels.resize((y + 1) as usize * size.w as usize, row[row.len() - 1]);
    }
    Cow::Owned(Image { size, pixels })
}

/// The bytes of 32-bit words in little-endian order, as the containers' headers store them.
fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
