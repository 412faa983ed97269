//! Decodes files of art to pixels, with one module for each type of file.
//!
//! A file is read in two steps. [`Encoded::open`] reads only its headers, which is all that probing needs. The other
//! methods of [`Encoded`] then decode its pixels.

mod apng;
mod apple_png;
mod aseprite;
mod color;
mod cursor;
mod file_type;
mod frame_sequence;
#[cfg(feature = "images")]
mod gif;
#[cfg(feature = "gpu-pages")]
mod gpu;
mod guard;
mod headers;
#[cfg(feature = "images")]
mod jpeg;
#[cfg(feature = "krita")]
mod krita;
mod layers;
mod open;
mod orientation;
pub(crate) mod page;
mod parts;
#[cfg(feature = "psd")]
mod photoshop;
mod png;
mod png_chunks;
#[cfg(feature = "cocos")]
mod pvr;
#[cfg(feature = "images")]
mod still;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "images")]
mod tga;
#[cfg(feature = "images")]
mod webp;

use std::fmt::Display;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use self::color::{ColorSpace, Profile};
pub(crate) use self::file_type::{is_git_lfs_pointer, type_by_content, type_of, without_image_extension};
use self::frame_sequence::FrameSequence;
use self::guard::guarded;
#[cfg(feature = "cli")]
pub(crate) use self::guard::silence_guarded_panics;
pub(super) use self::headers::{FileHeaders, FilePart, FrameFacts, Tag};
pub(super) use self::layers::LayerChoice;
use self::open::{read_headers, read_optional_type_headers};
use self::orientation::Orientation;
#[cfg(feature = "cli")]
pub(crate) use self::parts::Contents;
pub(super) use self::parts::PartFrame;
use self::parts::{WantedParts, cannot_be_split, check_part_count, too_deep};
pub(super) use self::png::Rows;
use self::png::decode_png;
use crate::model::{
    ColorKey, Diagnostic, Image, ImageFormat, InputType, OriginalFile, Rect, Size, diagnostic, setting,
};
use crate::support::limits;

/// An image file in memory, whose headers have been read but whose pixels have not been decoded.
pub(super) struct Encoded {
    bytes: Vec<u8>,
    decoder: Decoder,
    orientation: Orientation,
    /// The colour space that the pixels are converted from, if they are to be converted to sRGB.
    space: Option<Arc<ColorSpace>>,
    /// The stored colour that decoding makes transparent.
    pub color_key: ColorKey,
}

/// Which code decodes a file, together with what that code has learnt from the headers.
enum Decoder {
    /// A still PNG, or the still image of an animated one.
    Png,
    /// A GIF, or an animated PNG or WebP.
    FrameSequence(Box<FrameSequence>),
    Aseprite(Box<aseprite::Document>),
    #[cfg(feature = "psd")]
    Photoshop(Box<photoshop::Document>),
    #[cfg(feature = "svg")]
    Svg(Box<svg::Svg>),
    /// A file of one frame of any other type.
    #[cfg(feature = "images")]
    Still(InputType),
}

/// A callback that receives the index and the pixels of each frame. It may be called from any thread, in any order.
pub(super) type EachFrame<'a> = &'a (dyn Fn(u32, &Image) -> Result<(), Diagnostic> + Sync);

impl Encoded {
    /// Reads the headers of a file, and returns the file with what they say.
    ///
    /// `kind` is the type that the file's name implies. An animated PNG gives its frames only if that is `Apng`.
    pub fn open(mut bytes: Vec<u8>, kind: InputType, layers: LayerChoice) -> Result<(Self, FileHeaders), Diagnostic> {
        let (decoder, mut headers) = guarded(|| read_headers(&mut bytes, kind, layers))?;
        let orientation = headers.orientation;
        headers.size = orientation.upright_size(headers.size);
        Ok((Self { bytes, decoder, orientation, space: None, color_key: ColorKey::None }, headers))
    }

    /// Makes decoding convert the colours from the file's profile to sRGB. Fails if the profile allows no conversion.
    pub fn convert_to_srgb(&mut self, profile: &Profile) -> Result<(), Diagnostic> {
        let (Profile::Convertible(space) | Profile::BareGamma(space)) = profile else {
            return Err(diagnostic!(
                UnsupportedFile,
                "its colour profile is of a kind that cannot be converted, such as CMYK or HDR; export it in sRGB, or set {}",
                setting("color-profile=keep")
            ));
        };
        self.space = Some(Arc::clone(space));
        Ok(())
    }

    /// Whether decoding turns the stored pixels or changes their colours.
    fn changes_pixels(&self) -> bool {
        self.space.is_some() || !self.orientation.is_upright() || self.color_key != ColorKey::None
    }

    /// Applies the colour key to an upright picture, and then converts its colours.
    fn change_colours(&self, image: &mut Image) {
        self.color_key.apply(image);
        if let Some(space) = &self.space {
            space.convert(&mut image.pixels);
        }
    }

    /// A copy of the file, if it is a JPEG or a PNG that an engine would show as it is decoded here. `size` is its own.
    pub fn original_file(&self, size: Size) -> Option<OriginalFile> {
        if self.changes_pixels() {
            return None;
        }
        let bytes = &self.bytes;
        let (format, is_grey, copy) = match self.decoder {
            // Browsers would apply a profile, which the other pages do not have.
            Decoder::Png if png_chunks::is_common(bytes) && color::profile_of_png(bytes).is_none() => {
                (ImageFormat::PNG, false, bytes.clone())
            }
            #[cfg(feature = "images")]
            Decoder::Still(InputType::Jpeg) => {
                (ImageFormat::JPG, jpeg::greyness_if_common(bytes)?, jpeg::copy_as_stored(bytes))
            }
            _ => return None,
        };
        Some(OriginalFile { format, size, is_grey, hash: xxh3_128(&copy), bytes: copy })
    }

    /// Decodes the file as a single picture into `image`, reusing that image's memory where it can.
    ///
    /// Of a file with several frames, this gives the first if it is an Aseprite file, and otherwise the last.
    pub fn decode_still(&self, image: &mut Image) -> Result<(), Diagnostic> {
        // A decoder converts colours more exactly, but a key is for those that are stored.
        let has_key = self.color_key != ColorKey::None;
        self.decoder.decode_still(&self.bytes, self.space.as_deref().filter(|_| !has_key), image)?;
        if !self.orientation.is_upright() {
            *image = self.orientation.turn_upright(image)?;
        }
        if has_key {
            self.change_colours(image);
        }
        Ok(())
    }

    /// Whether the file holds shapes, which [`Self::draw`] draws at any size.
    pub fn is_drawing(&self) -> bool {
        match self.decoder {
            #[cfg(feature = "svg")]
            Decoder::Svg(_) => true,
            _ => false,
        }
    }

    /// Draws the part `area` of a drawing so that it fills `size`.
    pub fn draw(&self, area: Rect, size: Size) -> Result<Image, Diagnostic> {
        match &self.decoder {
            #[cfg(feature = "svg")]
            Decoder::Svg(svg) => guarded(|| svg.draw(area, size)),
            _ => unreachable!("only a drawing has {area:?} at {size}"),
        }
    }

    /// Starts to decode the file a few rows at a time. Returns `None` unless it can be decoded from the top down.
    pub fn rows(&self) -> Option<Rows<'_>> {
        match self.decoder {
            Decoder::Png if !self.changes_pixels() => Rows::new(&self.bytes),
            _ => None,
        }
    }

    /// Decodes a file of several frames, and hands each to `each_frame`. Only a few are in memory at a time.
    pub fn decode_frames(&self, each_frame: EachFrame) -> Result<(), Diagnostic> {
        let change_frame = |index: u32, stored: &Image| {
            let mut frame = self.orientation.turn_upright(stored)?;
            self.change_colours(&mut frame);
            each_frame(index, &frame)
        };
        let each_frame: EachFrame = if self.changes_pixels() { &change_frame } else { each_frame };
        match &self.decoder {
            Decoder::FrameSequence(sequence) => guarded(|| sequence.render_frames(&self.bytes, each_frame).map(drop)),
            Decoder::Aseprite(document) => guarded(|| document.painter(&self.bytes)?.paint_all_frames(each_frame)),
            _ => unreachable!("only frame sequences and Aseprite files list frames"),
        }
    }
}

impl Decoder {
    /// Decodes a single picture as it is stored, and converts its colours from `space` to sRGB if that is given.
    fn decode_still(&self, bytes: &[u8], space: Option<&ColorSpace>, image: &mut Image) -> Result<(), Diagnostic> {
        *image = match self {
            Self::Png => return decode_png(bytes, space, image),
            Self::FrameSequence(sequence) => guarded(|| sequence.render_frames(bytes, &|_, _| Ok(())))?,
            Self::Aseprite(document) => guarded(|| document.painter(bytes)?.paint_frame(0))?,
            #[cfg(feature = "psd")]
            Self::Photoshop(document) => guarded(|| document.picture(bytes))?,
            #[cfg(feature = "svg")]
            Self::Svg(svg) => guarded(|| svg.draw(Rect::new(0, 0, svg.size), svg.size))?,
            #[cfg(feature = "images")]
            Self::Still(kind) => guarded(|| match kind {
                InputType::Jpeg => jpeg::decode(bytes),
                InputType::Tga => tga::decode(bytes),
                _ => still::decode(bytes, *kind),
            })?,
        };
        if let Some(space) = space {
            space.convert(&mut image.pixels);
        }
        Ok(())
    }
}

/// Decodes a PNG, JPEG or WebP page, as atlasmith writes them, into `image`. The content tells the type.
///
/// For the pages of other tools, see [`page::decode`].
pub(crate) fn decode_own_page(bytes: &[u8], image: &mut Image) -> Result<(), Diagnostic> {
    match type_by_content(bytes) {
        Some(kind @ (InputType::Jpeg | InputType::Webp)) => {
            let (decoder, _) = guarded(|| read_optional_type_headers(bytes, kind))?;
            decoder.decode_still(bytes, None, image)
        }
        _ => decode_png(bytes, None, image),
    }
}

/// The fuzzer's entry point, which decodes any bytes as a file of art and checks the size of each frame.
///
/// The fuzzer's panic hook also sees the panics that [`guarded`] turns into errors.
#[cfg(fuzzing)]
pub(crate) fn fuzz(bytes: &[u8]) {
    use crate::model::Split;
    let hidden = ["Layer 2".to_owned()];
    for &split in Split::ALL {
        let choice = LayerChoice { only: &[], hidden: &hidden, split };
        let Ok((encoded, headers)) = Encoded::open(bytes.to_vec(), InputType::Aseprite, choice) else { continue };
        let mut wanted = Vec::new();
        let mut sizes = Vec::new();
        for (part, file_part) in (0..).zip(&headers.parts) {
            wanted.extend((0..file_part.frames.len() as u32).map(|frame| PartFrame { part, frame }));
            sizes.extend(file_part.frames.iter().map(|facts| facts.size));
        }
        let of_parts: u64 = sizes.iter().map(|size| size.area()).sum();
        if headers.size.area() * headers.frames.len().max(1) as u64 + headers.extra_pixels + of_parts > 1 << 20 {
            continue;
        }
        let check = |image: &Image, size: Size| {
            assert_eq!((image.size, image.pixels.len() as u64), (size, size.area()));
            Ok(())
        };
        let _ = if !wanted.is_empty() {
            encoded.decode_parts(&wanted, &|at, image| check(image, sizes[at]))
        } else if headers.frames.len() > 1 {
            encoded.decode_frames(&|_, image| check(image, headers.size))
        } else {
            encoded.decode_still(&mut Image::default())
        };
    }
}

/// Fails if an image of this size has no pixels, or has a side past the limit.
pub(crate) fn check_size(size: Size) -> Result<(), Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if size.area() == 0 {
        return Err(diagnostic!(DamagedFile, "the image is {size} and has no pixels; give it at least one"));
    }
    if !size.fits(Size::new(limit, limit)) {
        return Err(diagnostic!(
            PastLimit,
            "the image is {size}, past the limit of {limit} pixels a side; make it smaller"
        ));
    }
    Ok(())
}

/// The error for a damaged file. `type_name` is a word such as `PNG`, and `cause` is what its decoder found.
fn damaged(type_name: &str, cause: impl Display) -> Diagnostic {
    let cause = cause.to_string();
    let cause = cause.trim().trim_end_matches('.');
    diagnostic!(DamagedFile, "the {type_name} is damaged ({cause}); export it again")
}

/// The error for a file of no bytes.
fn empty_file() -> Diagnostic {
    diagnostic!(DamagedFile, "the file is empty; export it again")
}
