//! Encodes pages as image files. [`Encoder`] chooses among the modules, of which each type of file has one.

pub(crate) mod gpu;
mod huffman;
#[cfg(feature = "jpeg")]
mod jpeg;
mod loss;
pub(crate) mod png;
mod webp;
mod whole;

pub(crate) use self::gpu::{BlockCache, BlockCaches};
pub(crate) use self::loss::Loss;
use self::png::PngEncoder;
pub(crate) use self::whole::exact_pixels;
use crate::compose::Scene;
use crate::config::Options;
use crate::model::{
    Alpha, Codec, Container, Diagnostic, Effort, FileKind, ImageFormat, MapKind, PixelFormat, Size, Stage, diagnostic,
    setting,
};

/// The settings that decide a page's file, besides its pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Encoding {
    /// The type of file to write.
    pub image_format: ImageFormat,
    /// The quality of a JPEG or a lossy WebP, if the user has set one. Without it, a WebP is lossless.
    pub quality: Option<u32>,
    /// Whether a lossy WebP may give any colour to the transparent pixels that lie beside no visible one.
    pub may_recolour_unseen: bool,
    /// Below 100, the blocks of BC7 and ASTC take more error for a file that compresses better.
    pub gpu_quality: u32,
    pub effort: Effort,
    /// The channels and the precision that the pixels are reduced to.
    pub pixel_format: PixelFormat,
    /// Whether reducing the colours uses an ordered dither.
    pub dither: bool,
    /// Whether rows that stay the same should keep their bytes when the page gets longer.
    pub may_grow: bool,
    pub content: PageContent,
    /// Whether a GPU file of colour says that it is sRGB, so that the GPU converts it to linear light.
    pub declares_srgb: bool,
    /// Whether the file's colours are multiplied by their alpha.
    pub premultiplied: bool,
    /// Whether the sprites come with straight alpha, as they do unless every type of file is premultiplied.
    pub has_straight_sprites: bool,
    /// The number of mip levels below the full-size one in which sprites stay apart.
    pub mipmaps: u32,
    /// Whether a GPU file stores its rows from the bottom up.
    pub flip_y: bool,
}

/// What the values of a page stand for, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PageContent {
    /// Colours in sRGB, which are averaged in linear light.
    Colour,
    /// The values of a map such as a mask, which are averaged as they are.
    Data,
    /// The vectors of a normal map, which are brought back to unit length after averaging.
    Normals,
}

impl Encoding {
    /// The `gpu-quality` at which every block is as close to its pixels as its encoder gets it.
    pub const BEST_GPU_QUALITY: u32 = 100;

    /// The encoding of an atlas's pages as this type of file. `map` is `None` for the pages of the sprites themselves.
    pub fn of(options: &Options, image_format: ImageFormat, map: Option<&MapKind>) -> Self {
        let content = match map {
            None => PageContent::Colour,
            Some(kind) if kind.is_normal() => PageContent::Normals,
            Some(kind) if MapKind::holds_colours(&kind.name) => PageContent::Colour,
            Some(_) => PageContent::Data,
        };
        // What cannot change a file is left out, so that targets which differ only in that share their pages.
        let is_gpu_file = image_format.codec().is_some();
        let takes_quality = matches!(image_format, ImageFormat::WEBP | ImageFormat::JPG);
        let quality = if takes_quality { options.quality.0 } else { None };
        let takes_gpu_quality =
            image_format.codec().is_some_and(|codec| codec == Codec::Bc7 || codec.astc_number().is_some());
        // Mipmaps and a deeper bleed are reasons to keep the colours further out.
        let has_usual_bleed = options.alpha == Alpha::Bleed && (1..=2).contains(&options.bleed) && options.mipmaps == 0;
        let premultiplied = options.is_premultiplied(image_format) && content != PageContent::Normals;
        Self {
            image_format,
            quality,
            may_recolour_unseen: quality.is_some() && has_usual_bleed && !premultiplied && map.is_none(),
            gpu_quality: if takes_gpu_quality { options.gpu_quality } else { Self::BEST_GPU_QUALITY },
            effort: options.effort,
            pixel_format: if map.is_some() { PixelFormat::Rgba8888 } else { options.pixel_format },
            dither: options.dither,
            may_grow: options.keep_layout,
            content,
            declares_srgb: is_gpu_file && content == PageContent::Colour,
            premultiplied,
            has_straight_sprites: options.alpha != Alpha::Premultiply,
            mipmaps: options.mipmaps,
            flip_y: is_gpu_file && options.flip_y,
        }
    }

    /// This encoding without the settings that change pixels. The type of file must be one that can be lossless.
    pub fn exact(self) -> Self {
        Self { quality: None, may_recolour_unseen: false, pixel_format: PixelFormat::Rgba8888, ..self }
    }

    /// Whether a pixel's colour shows only as much as its alpha lets it, so that an error in a faint one matters less.
    pub fn is_straight_colour(self) -> bool {
        self.content == PageContent::Colour && !self.premultiplied
    }

    /// The bytes of GPU memory that a page takes with its mip levels, whether the file holds those or the engine makes
    /// them.
    pub fn gpu_bytes(self, page: Size) -> u64 {
        let sizes = self.level_sizes(page);
        match self.image_format.codec() {
            Some(codec) => sizes.map(|size| codec.bytes(size)).sum(),
            None => sizes.map(|size| size.area() * self.pixel_format.pixel_bytes()).sum(),
        }
    }

    /// The size of each mip level of a page, from the largest down.
    ///
    /// A GPU file with mipmaps holds every level down to one pixel, since OpenGL draws black from a shorter chain.
    pub fn level_sizes(self, page: Size) -> impl Iterator<Item = Size> {
        let is_whole_chain = self.mipmaps > 0 && self.image_format.codec().is_some();
        let last = if is_whole_chain { page.w.max(page.h).ilog2() } else { self.mipmaps };
        (0..=last).map(move |level| Size::new((page.w >> level).max(1), (page.h >> level).max(1)))
    }
}

/// The bytes of a page's file, and what encoding has lost of the page.
pub(crate) struct EncodedPage {
    /// The file, in pieces that are never joined in memory.
    pub chunks: Vec<Vec<u8>>,
    /// Whether a palette could not hold every colour.
    pub lost_colours: bool,
    /// How close a lossy file is to the page, as a peak signal-to-noise ratio in dB. A lossless file has none.
    pub psnr: Option<f64>,
}

/// An encoder for one type of file, which any number of threads and pages can share.
pub(crate) enum Encoder {
    Png(PngEncoder),
    Gpu(Encoding, Codec, Container),
    #[cfg(feature = "jpeg")]
    Jpeg(Encoding),
    Webp(Encoding),
}

impl Encoder {
    /// Chooses the encoder for the type of file. Fails if this build of atlasmith lacks its feature.
    pub fn new(encoding: Encoding) -> Result<Self, Diagnostic> {
        let missing = |feature| {
            diagnostic!(
                MissingFeature,
                "this build of atlasmith cannot write {}; turn on its feature `{feature}`",
                encoding.image_format
            )
            .of_option("image-format")
        };
        match encoding.image_format.0 {
            FileKind::Png => Ok(Self::Png(PngEncoder::new(encoding))),
            FileKind::Gpu(_, Container::ZstdKtx2) if !cfg!(feature = "zstd") => Err(missing("zstd")),
            FileKind::Gpu(codec, container) => match gpu::missing_feature(codec) {
                Some(feature) => Err(missing(feature)),
                None => Ok(Self::Gpu(encoding, codec, container)),
            },
            FileKind::BareCodec(_) => unreachable!("settling the options gives every codec a container"),
            #[cfg(feature = "jpeg")]
            FileKind::Jpg => Ok(Self::Jpeg(encoding)),
            #[cfg(not(feature = "jpeg"))]
            FileKind::Jpg => Err(missing("jpeg")),
            FileKind::Webp if encoding.quality.is_some() && !cfg!(feature = "webp") => Err(diagnostic!(
                MissingFeature,
                "this build of atlasmith writes only exact WebP; turn on its feature `webp`, or drop {}",
                setting("quality")
            )
            .of_option("quality")),
            FileKind::Webp => Ok(Self::Webp(encoding)),
        }
    }

    /// How often [`Self::encode`] advances the progress of its stage for a page of this size.
    pub fn steps(&self, page: Size) -> usize {
        match self {
            Self::Png(encoder) => encoder.steps(page),
            Self::Gpu(..) => gpu::STEPS,
            #[cfg(feature = "jpeg")]
            Self::Jpeg(_) => 1,
            Self::Webp(_) => webp::STEPS,
        }
    }

    /// Draws a page and encodes it. `blocks` holds the GPU blocks of earlier runs, and gains the new ones.
    pub fn encode(&self, scene: Scene, blocks: BlockCaches, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
        match self {
            Self::Png(encoder) => Ok(encoder.encode(scene, stage)),
            &Self::Gpu(encoding, codec, container) => Ok(gpu::encode(scene, encoding, codec, container, blocks, stage)),
            #[cfg(feature = "jpeg")]
            Self::Jpeg(encoding) => jpeg::encode(scene, *encoding, stage),
            Self::Webp(encoding) => webp::encode(scene, *encoding, stage),
        }
    }
}
