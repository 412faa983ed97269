//! Rows of RGBA to page files: one module for each type of file.

pub(crate) mod gpu;
#[cfg(feature = "jpeg")]
mod jpeg;
#[cfg(feature = "webp")]
mod libwebp;
pub(crate) mod png;
#[cfg(feature = "webp")]
mod webp;
mod whole;

pub(crate) use self::gpu::BlockCache;
use self::png::PngEncoder;
use crate::compose::Scene;
use crate::config::Options;
use crate::model::{
    Alpha, Codec, Container, Diagnostic, Effort, FileKind, ImageFormat, MapKind, PixelFormat, Size, Stage, fault,
};

/// All that decides a page's file, besides its pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    pub file: ImageFormat,
    #[cfg_attr(not(any(feature = "jpeg", feature = "webp")), expect(dead_code, reason = "no encoder is lossy"))]
    pub quality: Option<u32>,
    pub effort: Effort,
    pub format: PixelFormat,
    pub dither: bool,
    /// Whether rows that stay the same should keep their bytes when the page gets longer.
    pub may_grow: bool,
    pub meaning: Meaning,
    /// Whether a GPU file of colour says that it is sRGB, so that the GPU converts it to linear light.
    pub declares_srgb: bool,
    pub premultiplied: bool,
    pub mipmaps: u32,
    pub flip_y: bool,
}

/// What the values of a page stand for, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Colour,
    Data,
    Normals,
}

impl Encoding {
    pub fn of(options: &Options, file: ImageFormat, map: Option<&MapKind>) -> Self {
        let meaning =
            map.map_or(Meaning::Colour, |kind| if kind.is_normal() { Meaning::Normals } else { Meaning::Data });
        Self {
            file,
            quality: options.quality.filter(|_| matches!(file, ImageFormat::WEBP | ImageFormat::JPG)),
            effort: options.effort,
            format: if map.is_some() { PixelFormat::Rgba8888 } else { options.pixel_format },
            dither: options.dither,
            may_grow: options.keep_layout,
            meaning,
            declares_srgb: meaning == Meaning::Colour,
            premultiplied: options.alpha == Alpha::Premultiply && meaning != Meaning::Normals,
            mipmaps: options.mipmaps,
            flip_y: options.flip_y,
        }
    }

    /// Of a page with its levels, whether the file holds them or the engine makes them.
    pub fn gpu_bytes(self, page: Size) -> u64 {
        let bytes =
            |size: Size| self.file.codec().map_or(size.area() * self.format.pixel_bytes(), |codec| codec.bytes(size));
        (0..=self.mipmaps).map(|level| bytes(Size::new(page.w >> level, page.h >> level))).sum()
    }
}

pub(crate) struct EncodedPage {
    /// The file, in pieces that are never joined in memory.
    pub parts: Vec<Vec<u8>>,
    /// Whether a palette could not hold every colour.
    pub lost_colours: bool,
    /// In dB, if the file is lossy.
    pub psnr: Option<f64>,
}

/// Serves any number of pages at once.
pub(crate) enum Encoder {
    Png(PngEncoder),
    Gpu(Encoding, Codec, Container),
    #[cfg(feature = "jpeg")]
    Jpeg(Encoding),
    #[cfg(feature = "webp")]
    Webp(Encoding),
}

impl Encoder {
    /// Fails if this build lacks it.
    pub fn new(encoding: Encoding) -> Result<Self, Diagnostic> {
        let missing =
            |feature| fault!("this build of atlasmith cannot write {}; turn on its feature `{feature}`", encoding.file);
        match encoding.file.0 {
            FileKind::Png => Ok(Self::Png(PngEncoder::new(encoding))),
            FileKind::Gpu(codec, container) => match gpu::missing_feature(codec) {
                Some(feature) => Err(missing(feature)),
                None => Ok(Self::Gpu(encoding, codec, container)),
            },
            #[cfg(feature = "jpeg")]
            FileKind::Jpg => Ok(Self::Jpeg(encoding)),
            #[cfg(not(feature = "jpeg"))]
            FileKind::Jpg => Err(missing("jpeg")),
            #[cfg(feature = "webp")]
            FileKind::Webp => Ok(Self::Webp(encoding)),
            #[cfg(not(feature = "webp"))]
            FileKind::Webp => Err(missing("webp")),
        }
    }

    /// How often [`Self::encode`] steps its stage.
    pub fn steps(&self, page: Size) -> usize {
        match self {
            Self::Png(encoder) => encoder.steps(page),
            Self::Gpu(..) => gpu::STEPS,
            #[cfg(feature = "jpeg")]
            Self::Jpeg(_) => 1,
            #[cfg(feature = "webp")]
            Self::Webp(_) => webp::STEPS,
        }
    }

    /// `blocks` are those of earlier runs.
    pub fn encode(&self, scene: Scene, blocks: Option<&BlockCache>, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
        match self {
            Self::Png(encoder) => Ok(encoder.encode(scene, stage)),
            &Self::Gpu(encoding, codec, container) => Ok(gpu::encode(scene, encoding, codec, container, blocks, stage)),
            #[cfg(feature = "jpeg")]
            Self::Jpeg(encoding) => jpeg::encode(scene, *encoding, stage),
            #[cfg(feature = "webp")]
            Self::Webp(encoding) => webp::encode(scene, *encoding, stage),
        }
    }
}
