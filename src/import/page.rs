//! The page of an existing atlas: what its data file says about it, and its pixels.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_128;

use super::StatedAnimation;
use crate::decode;
use crate::model::{Diagnostic, Image};
use crate::support::{files, limits};

/// The words for a pixel format that loses nothing. Aseprite's `I8` only says how it saved the page, and no engine
/// reads it.
const LOSSLESS_FORMATS: [&str; 6] = ["", "RGBA8888", "RGB8888", "ARGB8888", "BGRA8888", "I8"];

/// What a data file says about a page as a whole. The `Debug` text goes into the hashes of the page's regions.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PageFacts {
    /// Whether the page's colours are multiplied by their alpha.
    pub premultiplied: bool,
    /// How many pixels make one unit of the game, unless that is 1.
    pub scale: Option<f64>,
    /// The file's word for the pixel format, unless that has eight bits for each of four channels.
    pub pixel_format: Option<String>,
    /// The filters for shrinking and for enlarging, such as `Linear, Nearest`. Only libGDX and Spine have them.
    pub filter: Option<String>,
}

impl PageFacts {
    /// Takes a file's values, and drops a scale or a pixel format that is the default or makes no sense.
    pub(super) fn new(premultiplied: bool, scale: Option<f64>, pixel_format: Option<&str>) -> Self {
        Self {
            premultiplied,
            scale: scale.filter(|scale| *scale != 1.0 && (0.001..=limits::SCALE).contains(scale)),
            pixel_format: pixel_format.filter(|format| !LOSSLESS_FORMATS.contains(format)).map(str::to_owned),
            filter: None,
        }
    }

    /// The bytes of a pixel on the GPU, from the bits that a word such as `RGBA4444` lists.
    #[cfg(feature = "cli")]
    pub fn pixel_bytes(&self) -> u64 {
        let bits: u32 = self.pixel_format.iter().flat_map(|word| word.chars()).filter_map(|c| c.to_digit(10)).sum();
        if bits == 0 { 4 } else { bits.div_ceil(8).into() }
    }

    /// Whether the data file asks for the page to be enlarged without smoothing.
    pub fn is_pixel_art(&self) -> bool {
        self.filter.as_deref().is_some_and(enlarges_with_nearest)
    }

    /// Whether the data file is in the format of libGDX and Spine. Its reader, and no other, always sets a filter.
    pub(super) fn is_from_libgdx(&self) -> bool {
        self.filter.is_some()
    }
}

/// Whether a pair of libGDX's filters, such as `Linear, Nearest`, enlarges without smoothing.
pub(super) fn enlarges_with_nearest(filter: &str) -> bool {
    filter.ends_with(", Nearest")
}

/// A page of an existing atlas that is an input. It is read and decoded at most once, even if its regions go to several
/// new atlases.
pub(crate) struct InputPage {
    /// The path of the page's image.
    pub path: PathBuf,
    pub facts: PageFacts,
    /// All animations of the page's data file, including those on its other pages.
    pub animations: Arc<[StatedAnimation]>,
    content: OnceLock<Result<FileContent, Diagnostic>>,
    image: OnceLock<Result<Image, Diagnostic>>,
}

/// The bytes of a file, and their hash.
struct FileContent {
    bytes: Vec<u8>,
    hash: u128,
}

impl InputPage {
    pub fn new(path: PathBuf, facts: PageFacts, animations: Arc<[StatedAnimation]>) -> Self {
        Self { path, facts, animations, content: OnceLock::new(), image: OnceLock::new() }
    }

    /// A hash of the page's file, which the first call reads.
    pub fn content_hash(&self) -> Result<u128, Diagnostic> {
        Ok(self.read()?.hash)
    }

    /// The page's pixels, which the first call decodes.
    pub fn decode(&self) -> Result<&Image, Diagnostic> {
        let content = self.read()?;
        let image = self.image.get_or_init(|| decode::page::decode(content.bytes.clone(), &self.path));
        image.as_ref().map_err(|fault| fault.clone().in_file(&self.path))
    }

    fn read(&self) -> Result<&FileContent, Diagnostic> {
        let content = self.content.get_or_init(|| {
            let bytes = files::read_bytes(&self.path, limits::IMAGE_FILE_BYTES)?;
            Ok(FileContent { hash: xxh3_128(&bytes), bytes })
        });
        content.as_ref().map_err(|fault| fault.clone().in_file(&self.path))
    }
}
