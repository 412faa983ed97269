//! The types of files that pages are written as.

use std::fmt;
use std::str::FromStr;

use super::{Codec, Container, Diagnostic, Error, FromWord, Size, diagnostic};
use crate::support::wording::suggestion;

/// A type of file that pages are written as. Its text is the ending of the files: `png`, `webp`, `jpg`, or a codec
/// (`bc1`, `bc3`, `bc5`, `bc7`, `etc2`, `astc4x4` to `astc8x8`, `rgba8`) and a container (`dds`, `ktx`, `ktx2`,
/// `zst.ktx2`). A codec alone takes the container that the engine loads best. Each family of codecs needs its feature:
/// `bcn`, `etc2` or `astc`. The container `zst.ktx2` needs the feature `zstd`.
///
/// ```
/// use atlasmith::{ImageFormat, Packer};
/// let packer = Packer::new("sprites").image_format(["bc7".parse()?, ImageFormat::PNG]);
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat(pub(crate) FileKind);

/// The cases of an [`ImageFormat`], which the public type hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileKind {
    Png,
    Webp,
    Jpg,
    Gpu(Codec, Container),
    /// A GPU file whose container is yet to be chosen for the engine. None is left once the options are settled.
    BareCodec(Codec),
}

impl ImageFormat {
    /// PNG, which is lossless and read by every engine.
    pub const PNG: Self = Self(FileKind::Png);
    /// WebP, which is lossless unless a quality is set. A quality needs the feature `webp`.
    pub const WEBP: Self = Self(FileKind::Webp);
    /// JPEG, which is lossy and has no alpha. It needs the feature `jpeg`.
    pub const JPG: Self = Self(FileKind::Jpg);

    /// The formats of ordinary images, as opposed to GPU files.
    pub(crate) const PLAIN: [Self; 3] = [Self::PNG, Self::WEBP, Self::JPG];

    /// The plain formats, and every codec alone and in every container, even one that cannot hold it.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let in_each = |&codec| Container::ALL.iter().map(move |&container| Self(FileKind::Gpu(codec, container)));
        let bare = Codec::ALL.iter().map(|&codec| Self(FileKind::BareCodec(codec)));
        Self::PLAIN.into_iter().chain(bare).chain(Codec::ALL.iter().flat_map(in_each))
    }

    /// Splits the name of a page's file into its stem and its format, if it ends as a page does.
    pub(crate) fn split(file_name: &str) -> Option<(&str, Self)> {
        let (stem, extension) = file_name.rsplit_once('.')?;
        let plain = ["png", "webp", "jpg"].iter().position(|&known| known == extension);
        if let Some(index) = plain {
            return Some((stem, Self::PLAIN[index]));
        }
        let in_container = |(&container, ending): (&Container, &&str)| {
            let (stem, codec) = file_name.strip_suffix(ending)?.strip_suffix('.')?.rsplit_once('.')?;
            let codec = Codec::CHOICES.iter().position(|&known| known == codec)?;
            Some((stem, Self(FileKind::Gpu(Codec::ALL[codec], container))))
        };
        Container::ALL.iter().zip(Container::CHOICES).find_map(in_container)
    }

    /// The codec, if this is a GPU file.
    pub(crate) fn codec(self) -> Option<Codec> {
        if let FileKind::Gpu(codec, _) | FileKind::BareCodec(codec) = self.0 { Some(codec) } else { None }
    }
}

impl Codec {
    /// Its place among the block sizes of ASTC, if it is one.
    pub(crate) fn astc_number(self) -> Option<u32> {
        (self as u32).checked_sub(Self::Astc4x4 as u32)
    }

    /// The size in pixels of the blocks that the codec stores.
    pub(crate) fn block(self) -> Size {
        const ASTC: [[u32; 2]; 8] = [[4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8]];
        let [w, h] = match self.astc_number() {
            Some(number) => ASTC[number as usize],
            None if self == Self::Rgba8 => [1, 1],
            None => [4, 4],
        };
        Size::new(w, h)
    }

    pub(crate) fn block_bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Bc1 => 8,
            _ => 16,
        }
    }

    /// How many bytes one mip level of this size takes.
    pub(crate) fn bytes(self, size: Size) -> u64 {
        self.in_whole_blocks(size).area() / self.block().area() * self.block_bytes() as u64
    }

    /// The least size of whole blocks that holds `size`.
    pub(crate) fn in_whole_blocks(self, size: Size) -> Size {
        let block = self.block();
        Size::new(size.w.next_multiple_of(block.w), size.h.next_multiple_of(block.h))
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
            FileKind::BareCodec(codec) => codec.fmt(f),
        }
    }
}

impl FromWord for ImageFormat {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let Some(format) = Self::all().find(|format| format.to_string().eq_ignore_ascii_case(word)) else {
            return Err(unknown_format(word));
        };
        if let FileKind::Gpu(codec, Container::Dds) = format.0
            && codec.is_mobile()
        {
            return Err(diagnostic!(InvalidValue, "DDS cannot hold {codec}; choose {codec}.ktx or {codec}.ktx2"));
        }
        Ok(format)
    }
}

/// The error for a word that names no image format.
fn unknown_format(word: &str) -> Diagnostic {
    if let Ok(container) = Container::from_word(word) {
        return diagnostic!(
            InvalidValue,
            "{container} is a container, which needs a codec; write one such as bc7.{container}"
        );
    }
    let codecs = Codec::CHOICES.join(", ");
    let containers = Container::CHOICES.join(", ");
    let names: Vec<String> = ImageFormat::all().map(|format| format.to_string()).collect();
    // Of equally near names the last one is suggested, and the usual codecs stand first.
    let hint = suggestion(&word.replace(".ktx2.zst", ".zst.ktx2"), names.iter().rev().map(String::as_str));
    let expected =
        format!("expected png, webp, jpg, or a codec ({codecs}), perhaps with a dot and a container ({containers})");
    diagnostic!(InvalidValue, "{expected}, found `{word}`{hint}")
}

impl FromStr for ImageFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_word(text).map_err(|cause| Error::of_option("image-format", cause))
    }
}
