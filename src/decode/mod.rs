//! Files of art to pixels: one module for each type of file.

mod apng;
mod apple_png;
mod aseprite;
mod film;
#[cfg(feature = "images")]
mod gif;
mod guard;
pub(crate) mod page;
mod png;
#[cfg(feature = "cocos")]
mod pvr;
#[cfg(feature = "images")]
mod still;
#[cfg(feature = "images")]
mod webp;

use std::ops::Range;

pub(super) use aseprite::LayerChoice;
#[cfg(feature = "cli")]
pub(crate) use guard::silence_guarded_panics;
pub(super) use png::Rows;

use self::film::FrameSequence;
use self::guard::guarded;
use self::png::{decode_png, png_size};
use crate::model::{Diagnostic, Direction, Image, InputType, NineSlice, Pivot, Size, fault};
use crate::support::{limits, names};

const EXTENSIONS: [(&str, InputType); 11] = [
    ("png", InputType::Png),
    ("apng", InputType::Apng),
    ("jpg", InputType::Jpeg),
    ("jpeg", InputType::Jpeg),
    ("webp", InputType::Webp),
    ("gif", InputType::Gif),
    ("bmp", InputType::Bmp),
    ("tga", InputType::Tga),
    ("qoi", InputType::Qoi),
    ("aseprite", InputType::Aseprite),
    ("ase", InputType::Aseprite),
];

/// The type that a file of this name has, if it is one that can be decoded.
pub(crate) fn type_of(file_name: &str) -> Option<InputType> {
    let (_, extension) = names::split_extension(file_name);
    EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|&(_, kind)| kind)
}

/// A region's name without the extension of the file that it was packed from, if it has one.
pub(crate) fn without_extension(name: &str) -> &str {
    if type_of(name).is_some() { names::split_extension(name).0 } else { name }
}

/// A file whose headers have been read.
pub(super) struct Encoded {
    bytes: Vec<u8>,
    decoder: Decoder,
}

enum Decoder {
    Png,
    /// It is stored as patches, one over the other.
    FrameSequence(Box<FrameSequence>),
    Aseprite(Box<aseprite::Document>),
    #[cfg(feature = "images")]
    Still(InputType),
}

/// What the headers of a file say.
#[derive(Default)]
pub(super) struct Outline {
    pub size: Size,
    /// It is empty for a type that has none.
    pub frames: Vec<FrameFacts>,
    pub tags: Vec<Tag>,
    /// What decoding makes besides the frames, such as layers.
    pub extra_pixels: u64,
    /// Whether it is an animated PNG, of which only the still image is read.
    pub has_unread_frames: bool,
    /// Those of the chosen and the hidden layers' globs that match.
    pub found_layers: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct FrameFacts {
    /// In ms.
    pub duration: f64,
    pub pivot: Option<Pivot>,
    pub nine_slice: Option<NineSlice>,
}

/// An animation within a file.
pub(super) struct Tag {
    /// One without a name is named after the file.
    pub name: Option<String>,
    pub frames: Range<usize>,
    pub direction: Direction,
    /// 0 is for ever.
    pub plays: u32,
}

impl Tag {
    fn of_all(frames: usize, plays: u32) -> Option<Self> {
        (frames > 1).then_some(Self { name: None, frames: 0..frames, direction: Direction::Forward, plays })
    }
}

/// Takes each frame with its number, from any thread.
pub(super) type EachFrame<'a> = &'a (dyn Fn(u32, &Image) -> Result<(), Diagnostic> + Sync);

impl Encoded {
    /// `kind` is what the file's name says. With `Apng`, a PNG gives its frames.
    pub fn open(bytes: Vec<u8>, kind: InputType, layers: LayerChoice) -> Result<(Self, Outline), Diagnostic> {
        let (decoder, outline) = guarded(|| read_headers(&bytes, kind, layers))?;
        Ok((Self { bytes, decoder }, outline))
    }

    /// Decodes one frame, the only one unless it has several, into `image`, reusing its memory where it can.
    pub fn still(&self, image: &mut Image) -> Result<(), Diagnostic> {
        self.decoder.still(&self.bytes, image)
    }

    /// There is none unless the file can be decoded from the top down.
    pub fn rows(&self) -> Option<Rows<'_>> {
        if matches!(self.decoder, Decoder::Png) { Rows::new(&self.bytes) } else { None }
    }

    /// Decodes a file of several frames, of which only a few are in memory at a time.
    pub fn frames(&self, each: EachFrame) -> Result<(), Diagnostic> {
        match &self.decoder {
            Decoder::FrameSequence(film) => guarded(|| film.play(&self.bytes, each).map(drop)),
            Decoder::Aseprite(document) => guarded(|| document.painter(&self.bytes)?.all_frames(each)),
            _ => unreachable!("only those two list frames"),
        }
    }
}

impl Decoder {
    fn still(&self, bytes: &[u8], image: &mut Image) -> Result<(), Diagnostic> {
        *image = match self {
            Self::Png => return decode_png(bytes, image),
            Self::FrameSequence(film) => guarded(|| film.play(bytes, &|_, _| Ok(())))?,
            Self::Aseprite(document) => guarded(|| document.painter(bytes)?.frame(0))?,
            #[cfg(feature = "images")]
            Self::Still(kind) => guarded(|| still::decode(bytes, *kind))?,
        };
        Ok(())
    }
}

fn read_headers(bytes: &[u8], kind: InputType, layers: LayerChoice) -> Result<(Decoder, Outline), Diagnostic> {
    if bytes.is_empty() {
        return Err("the file is empty; export it again".into());
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the picture; run `git lfs pull`".into());
    }
    // Pictures from the web often have the name of another type.
    match if matches!(kind, InputType::Png | InputType::Apng) { kind } else { type_by_content(bytes).unwrap_or(kind) } {
        InputType::Apng if apng::is_animated(bytes) => apng::film(bytes)?.opened(),
        InputType::Png | InputType::Apng => {
            let (size, has_unread_frames) = (png_size(bytes)?, apng::is_animated(bytes));
            Ok((Decoder::Png, Outline { size, has_unread_frames, ..Outline::default() }))
        }
        InputType::Aseprite => {
            let (document, outline) = aseprite::open(bytes, layers)?;
            Ok((Decoder::Aseprite(Box::new(document)), outline))
        }
        other => read_other_headers(bytes, other),
    }
}

#[cfg(feature = "images")]
fn read_other_headers(bytes: &[u8], kind: InputType) -> Result<(Decoder, Outline), Diagnostic> {
    match kind {
        InputType::Gif => gif::film(bytes)?.opened(),
        InputType::Webp if webp::is_animated(bytes) => webp::film(bytes)?.opened(),
        _ => Ok((Decoder::Still(kind), Outline { size: still::size(bytes, kind)?, ..Outline::default() })),
    }
}

#[cfg(not(feature = "images"))]
fn read_other_headers(_: &[u8], kind: InputType) -> Result<(Decoder, Outline), Diagnostic> {
    Err(fault!("this build of atlasmith cannot read {kind} files; turn on its feature `images`, or export a PNG"))
}

/// The size of a PNG, or of a still JPEG or WebP, whatever the name of its file.
#[cfg(feature = "cli")]
pub(crate) fn page_size(bytes: &[u8]) -> Result<Size, Diagnostic> {
    match type_by_content(bytes) {
        Some(kind @ (InputType::Jpeg | InputType::Webp)) => Ok(guarded(|| read_other_headers(bytes, kind))?.1.size),
        _ => png_size(bytes),
    }
}

pub(crate) fn decode_page(bytes: &[u8], image: &mut Image) -> Result<(), Diagnostic> {
    match type_by_content(bytes) {
        Some(kind @ (InputType::Jpeg | InputType::Webp)) => {
            guarded(|| read_other_headers(bytes, kind))?.0.still(bytes, image)
        }
        _ => decode_png(bytes, image),
    }
}

fn type_by_content(bytes: &[u8]) -> Option<InputType> {
    let known: [(&[u8], InputType); 4] = [
        (png::SIGNATURE, InputType::Apng),
        (b"\xff\xd8\xff", InputType::Jpeg),
        (b"GIF8", InputType::Gif),
        (b"RIFF", InputType::Webp),
    ];
    known.into_iter().find(|(magic, _)| bytes.starts_with(magic)).map(|(_, kind)| kind)
}

/// A fuzzer's panic hook sees the panics that the guard would turn into faults.
#[cfg(fuzzing)]
pub(crate) fn fuzz(bytes: &[u8]) {
    let choice = LayerChoice { only: &[], hidden: &["Layer 2".to_owned()] };
    let Ok((encoded, outline)) = Encoded::open(bytes.to_vec(), InputType::Aseprite, choice) else { return };
    if outline.size.area() * outline.frames.len().max(1) as u64 + outline.extra_pixels > 1 << 20 {
        return;
    }
    let check = |_, image: &Image| {
        assert_eq!((image.size, image.pixels.len() as u64), (outline.size, outline.size.area()));
        Ok(())
    };
    let _ = if outline.frames.len() > 1 { encoded.frames(&check) } else { encoded.still(&mut Image::default()) };
}

fn damaged(kind: &str, cause: impl std::fmt::Display) -> Diagnostic {
    fault!("the {kind} is damaged ({}); export it again", cause.to_string().trim().trim_end_matches('.'))
}

/// What a file is by its first bytes, if it is a picture of a common type other than PNG.
fn other_picture_type(bytes: &[u8]) -> Option<&'static str> {
    let known: [(&[u8], &str); 5] = [
        (b"\xff\xd8\xff", "a JPEG"),
        (b"GIF8", "a GIF"),
        (b"RIFF", "a WebP"),
        (b"8BPS", "a Photoshop file"),
        (b"BM", "a BMP"),
    ];
    known.into_iter().find(|(magic, _)| bytes.starts_with(magic)).map(|(_, kind)| kind)
}

pub(crate) fn check_size(size: Size) -> Result<(), Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if size.area() == 0 {
        return Err(fault!("the image is {size} and has no pixels; give it at least one"));
    }
    if !size.fits(Size::new(limit, limit)) {
        return Err(fault!("the image is {size}, past the limit of {limit} pixels a side; make it smaller"));
    }
    Ok(())
}
