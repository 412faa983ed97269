//! The type in which a format states what its engine needs of the page files that the data files name.

use std::fmt;

use crate::config::Options;
use crate::model::{Codec, Container, FileKind, ImageFormat, setting};

/// Which page files a format may name. Only those that are known to fail in its engine are refused.
pub(super) struct PageNeeds {
    pub png: ImageSupport,
    pub jpeg: ImageSupport,
    pub webp: ImageSupport,
    pub gpu: GpuSupport,
    /// Whether a GPU file of this type may say that it is sRGB. An engine that blends in sRGB would draw it too dark.
    pub allows_srgb: fn(ImageFormat) -> bool,
    /// Whether all pages must have one size, as the layers of one texture do. The smaller ones then grow.
    pub of_one_size: bool,
}

/// Whether a format may name pages of one ordinary type of image.
#[derive(Clone, Copy)]
pub(super) enum ImageSupport {
    Accepted,
    Refused(Unsupported),
}

/// Whether a format may name pages that are GPU files.
#[derive(Clone, Copy)]
pub(super) enum GpuSupport {
    /// Every codec is accepted, in every container.
    Accepted,
    Refused(Unsupported),
    /// The function decides, and gives the first thing that is wrong.
    Depends(fn(Codec, Container, &Options) -> Option<Unsupported>),
}

/// Why an engine cannot draw from a page file, and what to change. It prints as part of a diagnostic.
#[derive(Clone, Copy)]
pub(super) struct Unsupported {
    pub cause: &'static str,
    pub fix: Fix,
}

/// A change to the options that gives an engine pages which it can draw from.
#[derive(Clone, Copy)]
pub(super) enum Fix {
    /// Add these settings. Each is a key and a value, such as `pot=true`.
    Add(&'static [&'static str]),
    /// Drop these settings, which are written in the same way.
    Drop(&'static [&'static str]),
    /// Put any one of these first in `image-format`, since data files name only the first.
    PutFirst(&'static [ImageFormat]),
    /// Put PNG first in `image-format`, or else a GPU file in this container.
    PngOrContainer(Container),
    /// Choose the other GPU file that these words name.
    Choose(&'static str),
}

impl PageNeeds {
    /// Why the engine cannot draw from pages of this type with these options, if it cannot.
    pub fn unsupported_reason(&self, file: ImageFormat, options: &Options) -> Option<Unsupported> {
        match file.0 {
            FileKind::Png => self.png.unsupported_reason(),
            FileKind::Jpg => self.jpeg.unsupported_reason(),
            FileKind::Webp => self.webp.unsupported_reason(),
            FileKind::Gpu(codec, container) => match self.gpu {
                GpuSupport::Accepted => None,
                GpuSupport::Refused(reason) => Some(reason),
                GpuSupport::Depends(decide) => decide(codec, container, options),
            },
        }
    }
}

impl ImageSupport {
    fn unsupported_reason(self) -> Option<Unsupported> {
        match self {
            Self::Accepted => None,
            Self::Refused(reason) => Some(reason),
        }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; ", self.cause)?;
        let image_format = setting("image-format");
        match self.fix {
            Fix::Add(settings) => write!(f, "add {}", setting_list(settings)),
            Fix::Drop(settings) => write!(f, "drop {}", setting_list(settings)),
            Fix::PutFirst(files) => {
                let names: Vec<String> = files.iter().map(ImageFormat::to_string).collect();
                write!(f, "put {} first in {image_format}", names.join(" or "))
            }
            Fix::PngOrContainer(container) => write!(f, "put png first in {image_format}, or a .{container}"),
            Fix::Choose(file) => write!(f, "choose {file}"),
        }
    }
}

/// The settings as the text of a diagnostic, with "and" between them.
fn setting_list(settings: &[&str]) -> String {
    let marked: Vec<String> = settings.iter().copied().map(setting).collect();
    marked.join(" and ")
}
