//! Rows of RGBA to page files: one module for each type of file.

#[cfg(feature = "jpeg")]
mod jpeg;
#[cfg(feature = "webp")]
mod libwebp;
pub(crate) mod png;
mod seal;
#[cfg(feature = "webp")]
mod webp;
#[cfg(any(feature = "jpeg", feature = "webp"))]
mod whole;

use self::png::PngEncoder;
use crate::compose::Scene;
use crate::config::Options;
use crate::model::{Diagnostic, Effort, ImageFormat, PixelFormat, Size, Stage, fault};

/// How much of each end of a file [`could_be_own_page`] wants.
pub(crate) const END_BYTES: usize = 128;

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
}

impl Encoding {
    pub fn of(options: &Options, file: ImageFormat) -> Self {
        Self {
            file,
            quality: options.quality.filter(|_| file != ImageFormat::Png),
            effort: options.effort,
            format: options.pixel_format,
            dither: options.dither,
            may_grow: options.keep_layout,
        }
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
        match encoding.file {
            ImageFormat::Png => Ok(Self::Png(PngEncoder::new(encoding))),
            #[cfg(feature = "jpeg")]
            ImageFormat::Jpg => Ok(Self::Jpeg(encoding)),
            #[cfg(feature = "webp")]
            ImageFormat::Webp => Ok(Self::Webp(encoding)),
            #[allow(unreachable_patterns, reason = "it depends on the features")]
            other => Err(missing(if other == ImageFormat::Jpg { "jpeg" } else { "webp" })),
        }
    }

    /// How often [`Self::encode`] steps its stage.
    pub fn steps(&self, page: Size) -> usize {
        match self {
            Self::Png(encoder) => encoder.steps(page),
            #[cfg(feature = "jpeg")]
            Self::Jpeg(_) => 1,
            #[cfg(feature = "webp")]
            Self::Webp(_) => webp::STEPS,
        }
    }

    pub fn encode(&self, scene: Scene, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
        match self {
            Self::Png(encoder) => Ok(encoder.encode(scene, stage)),
            #[cfg(feature = "jpeg")]
            Self::Jpeg(encoding) => jpeg::encode(scene, *encoding, stage),
            #[cfg(feature = "webp")]
            Self::Webp(encoding) => webp::encode(scene, *encoding, stage),
        }
    }
}

/// Whether the content of a file shows that atlasmith wrote it.
pub(crate) fn is_own_page(file: &[u8]) -> bool {
    png::is_own_page(file) || seal::is_intact(file)
}

/// A quick test of the two ends of a file, which nearly every other file fails.
pub(crate) fn could_be_own_page(start: &[u8], end: &[u8]) -> bool {
    end.last_chunk().is_some_and(png::could_end_a_page) || seal::place_in(start).or(seal::place_in(end)).is_some()
}
