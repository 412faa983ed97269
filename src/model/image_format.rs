//! The types of files that pages are written as.

use std::fmt;
use std::str::FromStr;

use super::{Codec, Container, Diagnostic, Error, ErrorKind, Size, Word, fault};
use crate::support::wording::suggestion;

/// A type of file that pages are written as. Its text is the ending of the files: `png`, `webp`, `jpg`, or a codec
/// (`bc1`, `bc3`, `bc5`, `bc7`, `etc2`, `astc4x4` to `astc8x8`, `rgba8`) and a container (`dds`, `ktx`, `ktx2`). Each
/// family of codecs needs its feature: `bcn`, `etc2` or `astc`.
///
/// ```
/// use atlasmith::{ImageFormat, Packer};
/// let packer = Packer::new("sprites").image_format(["bc7.dds".parse()?, ImageFormat::PNG]);
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat(pub(crate) FileKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileKind {
    Png,
    Webp,
    Jpg,
    Gpu(Codec, Container),
}

impl ImageFormat {
    /// Lossless, and read by every engine.
    pub const PNG: Self = Self(FileKind::Png);
    /// Lossless, unless a quality is set. It needs the feature `webp`.
    pub const WEBP: Self = Self(FileKind::Webp);
    /// Lossy, and without alpha. It needs the feature `jpeg`.
    pub const JPG: Self = Self(FileKind::Jpg);

    /// Those that are not for GPUs.
    pub(crate) const PLAIN: [Self; 3] = [Self::PNG, Self::WEBP, Self::JPG];

    fn all() -> impl Iterator<Item = Self> {
        let in_each = |&codec| Container::ALL.iter().map(move |&container| Self(FileKind::Gpu(codec, container)));
        Self::PLAIN.into_iter().chain(Codec::ALL.iter().flat_map(in_each))
    }

    /// The stem of a file that is named as a page, and its format.
    pub(crate) fn split(file_name: &str) -> Option<(&str, Self)> {
        let (stem, extension) = file_name.rsplit_once('.')?;
        let plain = ["png", "webp", "jpg"].iter().position(|&known| known == extension);
        if let Some(at) = plain {
            return Some((stem, Self::PLAIN[at]));
        }
        let container = Container::CHOICES.iter().position(|&known| known == extension)?;
        let (stem, codec) = stem.rsplit_once('.')?;
        let codec = Codec::CHOICES.iter().position(|&known| known == codec)?;
        Some((stem, Self(FileKind::Gpu(Codec::ALL[codec], Container::ALL[container]))))
    }

    pub(crate) fn codec(self) -> Option<Codec> {
        if let FileKind::Gpu(codec, _) = self.0 { Some(codec) } else { None }
    }
}

impl Codec {
    /// Its place among the block sizes of ASTC, if it is one.
    pub(crate) fn astc_number(self) -> Option<u32> {
        (self as u32).checked_sub(Self::Astc4x4 as u32)
    }

    /// In pixels.
    pub(crate) fn block(self) -> Size {
        const ASTC: [[u32; 2]; 8] = [[4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8]];
        let [w, h] = self.astc_number().map_or([if self == Self::Rgba8 { 1 } else { 4 }; 2], |at| ASTC[at as usize]);
        Size::new(w, h)
    }

    pub(crate) fn block_bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Bc1 => 8,
            _ => 16,
        }
    }

    /// Of one level, whose sides are whole blocks.
    pub(crate) fn bytes(self, size: Size) -> u64 {
        size.area() / self.block().area() * self.block_bytes() as u64
    }

    /// Whether it is one of those for phones, which DDS has no place for.
    pub(crate) fn is_mobile(self) -> bool {
        self >= Self::Etc2
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            FileKind::Png => f.write_str("png"),
            FileKind::Webp => f.write_str("webp"),
            FileKind::Jpg => f.write_str("jpg"),
            FileKind::Gpu(codec, container) => write!(f, "{codec}.{container}"),
        }
    }
}

impl Word for ImageFormat {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let found = Self::all().find(|format| format.to_string().eq_ignore_ascii_case(word));
        if let Some(Self(FileKind::Gpu(codec, Container::Dds))) = found
            && codec.is_mobile()
        {
            return Err(fault!("DDS cannot hold {codec}; choose {codec}.ktx or {codec}.ktx2"));
        }
        found.ok_or_else(|| {
            let (codecs, containers) = (Codec::CHOICES.join(", "), Container::CHOICES.join(", "));
            let all = Vec::from_iter(Self::all().map(|format| format.to_string()));
            let hint = suggestion(word, all.iter().map(String::as_str));
            fault!("expected png, webp, jpg, or a codec ({codecs}), a dot and a container ({containers}), found `{word}`{hint}")
        })
    }
}

impl FromStr for ImageFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_word(text).map_err(|cause| Error::new(ErrorKind::Options, cause.prefixed("image-format: ")))
    }
}
