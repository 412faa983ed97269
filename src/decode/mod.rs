//! Decodes files of art to pixels, with one module for each type of file.
//!
//! A file is read in two steps. [`Encoded::open`] reads only its headers, which is all that probing needs. The other
//! methods of [`Encoded`] then decode its pixels.

mod apng;
mod apple_png;
mod aseprite;
mod color;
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
mod orientation;
pub(crate) mod page;
mod png;
mod png_chunks;
#[cfg(feature = "cocos")]
mod pvr;
#[cfg(feature = "images")]
mod still;
#[cfg(feature = "images")]
mod tga;
#[cfg(feature = "images")]
mod webp;

use std::fmt::Display;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

pub(super) use self::aseprite::LayerChoice;
use self::color::{ColorSpace, Profile};
pub(crate) use self::file_type::{is_git_lfs_pointer, type_by_content, type_of, without_image_extension};
use self::frame_sequence::FrameSequence;
use self::guard::guarded;
#[cfg(feature = "cli")]
pub(crate) use self::guard::silence_guarded_panics;
pub(super) use self::headers::{FileHeaders, FrameFacts, Tag};
use self::orientation::Orientation;
pub(super) use self::png::Rows;
use self::png::{decode_png, png_size};
use crate::model::{Diagnostic, Image, ImageFormat, InputType, OriginalFile, Size, diagnostic, setting};
use crate::support::limits;

/// An image file in memory, whose headers have been read but whose pixels have not been decoded.
pub(super) struct Encoded {
    bytes: Vec<u8>,
    decoder: Decoder,
    orientation: Orientation,
    /// The colour space that the pixels are converted from, if they are to be converted to sRGB.
    space: Option<Arc<ColorSpace>>,
}

/// Which code decodes a file, together with what that code has learnt from the headers.
enum Decoder {
    /// A still PNG, or the still image of an animated one.
    Png,
    /// A GIF, or an animated PNG or WebP.
    FrameSequence(Box<FrameSequence>),
    Aseprite(Box<aseprite::Document>),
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
    pub fn open(bytes: Vec<u8>, kind: InputType, layers: LayerChoice) -> Result<(Self, FileHeaders), Diagnostic> {
        let (decoder, mut headers) = guarded(|| read_headers(&bytes, kind, layers))?;
        let orientation = headers.orientation;
        headers.size = orientation.upright_size(headers.size);
        Ok((Self { bytes, decoder, orientation, space: None }, headers))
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

    /// Whether decoding turns the stored pixels or converts their colours.
    fn changes_pixels(&self) -> bool {
        self.space.is_some() || !self.orientation.is_upright()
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
        self.decoder.decode_still(&self.bytes, self.space.as_deref(), image)?;
        if !self.orientation.is_upright() {
            *image = self.orientation.turn_upright(image)?;
        }
        Ok(())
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
            if let Some(space) = &self.space {
                space.convert(&mut frame.pixels);
            }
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

/// Chooses the decoder for a file, and has it read the headers. `named_kind` is the type that the file's name implies.
fn read_headers(
    bytes: &[u8],
    named_kind: InputType,
    layers: LayerChoice,
) -> Result<(Decoder, FileHeaders), Diagnostic> {
    if bytes.is_empty() {
        return Err(empty_file());
    }
    if is_git_lfs_pointer(bytes) {
        return Err(diagnostic!(UnreadableFile, "this is a Git LFS pointer, not the picture; run `git lfs pull`"));
    }
    let kind = match named_kind {
        InputType::Png | InputType::Apng => named_kind,
        // Pictures from the web often have the name of another type.
        _ => type_by_content(bytes).unwrap_or(named_kind),
    };
    match kind {
        InputType::Png | InputType::Apng => read_png_headers(bytes, kind == InputType::Apng),
        InputType::Aseprite => {
            let (document, headers) = aseprite::open(bytes, layers)?;
            Ok((Decoder::Aseprite(Box::new(document)), headers))
        }
        _ => read_optional_type_headers(bytes, kind),
    }
}

/// Reads the headers of a PNG, and those of its frames if it has any and they are wanted.
fn read_png_headers(bytes: &[u8], wants_frames: bool) -> Result<(Decoder, FileHeaders), Diagnostic> {
    let has_frames = apng::is_animated(bytes);
    let (decoder, mut headers) = if has_frames && wants_frames {
        apng::frame_sequence(bytes)?.into_decoder()?
    } else {
        (Decoder::Png, FileHeaders { size: png_size(bytes)?, has_unread_frames: has_frames, ..FileHeaders::default() })
    };
    headers.orientation = png_chunks::header_chunk(bytes, b"eXIf").map(Orientation::from_exif).unwrap_or_default();
    headers.profile = color::profile_of_png(bytes);
    Ok((decoder, headers))
}

/// Reads the headers of the types that need the feature `images`, which are all but PNG and Aseprite.
#[cfg(feature = "images")]
fn read_optional_type_headers(bytes: &[u8], kind: InputType) -> Result<(Decoder, FileHeaders), Diagnostic> {
    let still_of_size = |size| (Decoder::Still(kind), FileHeaders { size, ..FileHeaders::default() });
    let (decoder, mut headers) = match kind {
        InputType::Gif => gif::frame_sequence(bytes)?.into_decoder()?,
        InputType::Webp if webp::is_animated(bytes) => webp::frame_sequence(bytes)?.into_decoder()?,
        InputType::Jpeg => (Decoder::Still(kind), jpeg::headers(bytes)?),
        InputType::Tga => still_of_size(tga::size(bytes)?),
        _ => still_of_size(still::size(bytes, kind)?),
    };
    if kind == InputType::Webp {
        headers.profile = webp::profile(bytes);
    }
    Ok((decoder, headers))
}

/// Refuses the types that need the feature `images`, which this build lacks.
#[cfg(not(feature = "images"))]
fn read_optional_type_headers(_: &[u8], kind: InputType) -> Result<(Decoder, FileHeaders), Diagnostic> {
    Err(diagnostic!(
        MissingFeature,
        "this build of atlasmith cannot read {kind} files; turn on its feature `images`, or export a PNG"
    ))
}

/// Reads the size of a PNG, JPEG or WebP from its headers. The content tells the type.
#[cfg(feature = "cli")]
pub(crate) fn page_size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    match type_by_content(bytes) {
        Some(kind @ (InputType::Jpeg | InputType::Webp)) => {
            let (_, headers) = guarded(|| read_optional_type_headers(bytes, kind))?;
            Ok(headers.orientation.upright_size(headers.size))
        }
        _ => png_size(bytes),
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
    let choice = LayerChoice { only: &[], hidden: &["Layer 2".to_owned()] };
    let Ok((encoded, headers)) = Encoded::open(bytes.to_vec(), InputType::Aseprite, choice) else { return };
    if headers.size.area() * headers.frames.len().max(1) as u64 + headers.extra_pixels > 1 << 20 {
        return;
    }
    let check = |_, image: &Image| {
        assert_eq!((image.size, image.pixels.len() as u64), (headers.size, headers.size.area()));
        Ok(())
    };
    let _ = if headers.frames.len() > 1 {
        encoded.decode_frames(&check)
    } else {
        encoded.decode_still(&mut Image::default())
    };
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
