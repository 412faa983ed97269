//! Rows of RGBA to page files: one module for each type of file.

pub(crate) mod png;

use crate::config::Options;
use crate::model::{Effort, PixelFormat};

/// All that decides a page's file, besides its pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    pub effort: Effort,
    pub format: PixelFormat,
    pub dither: bool,
    /// Whether rows that stay the same should keep their bytes when the page gets longer.
    pub may_grow: bool,
}

impl Encoding {
    pub fn of(options: &Options) -> Self {
        Self {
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
}
