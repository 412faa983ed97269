//! A file of art: what it holds, and its pixels. Each kind of content has its case in `open` and in `decode`.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::{Source, decode, existing};
use crate::config::SpriteSettings;
use crate::model::{AtlasImage, Diagnostic, Image, Pivot, Size};
use crate::support::{files, limits};

/// A file that has been found, and not yet read.
pub(crate) struct SourceFile {
    /// The path inside the input folder. For regions, it is the top folder that their names share, with its `/`.
    pub path: String,
    /// What messages name.
    pub file: PathBuf,
    pub(super) content: Content,
}

pub(super) enum Content {
    Image,
    Memory(Arc<Image>),
    /// Regions of an existing atlas, whose data file is `file`.
    Regions(Arc<PageFile>, Vec<AtlasImage>),
    /// It cannot be packed. It goes on with the others, so that one run reports every fault.
    Faulty(Box<Diagnostic>),
}

/// A file that has been read.
pub(crate) struct OpenFile<'a> {
    file: &'a SourceFile,
    index: usize,
    bytes: Vec<u8>,
    /// Where its sprites are in the probe's list by files.
    pub(super) sprites: Range<usize>,
}

/// What files hold: their sprites, and the faults of those that cannot be packed.
#[derive(Default)]
pub(super) struct Holdings<'a> {
    pub sources: Vec<Source<'a>>,
    pub faults: Vec<Diagnostic>,
}

/// What the files of an atlas have claimed so far, for the limits.
#[derive(Default)]
pub(super) struct Totals {
    pub bytes: AtomicU64,
    pub pixels: AtomicU64,
}

impl SourceFile {
    pub(super) fn new(path: String, file: impl Into<PathBuf>, content: Content) -> Self {
        Self { path, file: file.into(), content }
    }

    pub(super) fn faulty(path: String, file: &Path, cause: impl Into<Diagnostic>) -> Self {
        Self::new(path, file, Content::Faulty(Box::new(cause.into())))
    }

    /// The paths of its sprites, as far as they are known without reading it.
    pub fn listed_paths(&self) -> impl Iterator<Item = &str> {
        let (own, regions) = match &self.content {
            Content::Regions(_, regions) => (None, regions.as_slice()),
            _ => (Some(self.path.as_str()), [].as_slice()),
        };
        own.into_iter().chain(regions.iter().map(|region| region.name.as_str()))
    }

    fn fault(&self, fault: Diagnostic) -> Diagnostic {
        fault.in_file(&self.file).of_sprite(&self.path)
    }
}

impl<'a> OpenFile<'a> {
    pub(super) fn new(index: usize, file: &'a SourceFile) -> Self {
        Self { file, index, bytes: Vec::new(), sprites: 0..0 }
    }

    /// Reads the file and its headers, and adds what it holds. Nothing is decoded.
    pub(super) fn read(&mut self, totals: &Totals, holdings: &mut Holdings<'a>) {
        match &self.file.content {
            Content::Image => match ImageFile::read(&self.file.file, totals) {
                Ok(image) => {
                    holdings.sources.push(self.whole(image.size, image.hash));
                    self.bytes = image.bytes;
                }
                Err(fault) => holdings.faults.push(self.file.fault(fault)),
            },
            Content::Memory(image) => {
                holdings.sources.push(self.whole(image.size, xxh3_128_with_seed(image.bytes(), image.size.w.into())));
            }
            Content::Regions(page, regions) => match page.read(totals) {
                Ok(image) => self.list_regions(image, page.premultiplied, regions, holdings),
                Err(fault) => holdings.faults.push(fault),
            },
            Content::Faulty(fault) => holdings.faults.push(self.file.fault(Diagnostic::clone(fault))),
        }
    }

    fn whole(&self, size: Size, hash: u128) -> Source<'a> {
        self.source(self.file.path.as_str().into(), size, hash)
    }

    fn source(&self, path: Cow<'a, str>, size: Size, hash: u128) -> Source<'a> {
        let (file, file_index) = (self.file, self.index);
        Source { name_length: path.len(), path, file, file_index, part: None, settings: None, size, hash }
    }

    fn list_regions(
        &self,
        page: &ImageFile,
        premultiplied: bool,
        regions: &'a [AtlasImage],
        holdings: &mut Holdings<'a>,
    ) {
        for (part, region) in (0..).zip(regions) {
            let settings = SpriteSettings {
                pivot: region.pivot.map(|(x, y)| Pivot::Pixels(x, y)),
                nine_slice: region.nine_slice,
                data: region.data.clone(),
                ..SpriteSettings::default()
            };
            let hash = xxh3_128(format!("{} {premultiplied} {region:?}", page.hash).as_bytes());
            let source = self.source(region.name.as_str().into(), Size::new(region.src_w, region.src_h), hash);
            let source = Source { part: Some(part), settings: Some(Box::new(settings)), ..source };
            match existing::check_on_page(region, page.size) {
                Ok(()) => holdings.sources.push(source),
                Err(fault) => holdings.faults.push(source.fault(fault)),
            }
        }
    }
}

/// The pixels of a file, from which its sprites are taken.
pub(crate) enum Decoded<'a> {
    Whole { image: &'a Image, is_animated: bool },
    Page { image: &'a Image, premultiplied: bool, regions: &'a [AtlasImage] },
}

impl OpenFile<'_> {
    /// Decodes into `scratch`, unless the pixels are in memory already.
    pub fn decode<'a>(&'a self, scratch: &'a mut Image) -> Result<Decoded<'a>, Diagnostic> {
        match &self.file.content {
            Content::Image => {
                let is_animated = decode::decode_png(&self.bytes, scratch).map_err(|fault| self.file.fault(fault))?;
                Ok(Decoded::Whole { image: scratch, is_animated })
            }
            Content::Memory(image) => Ok(Decoded::Whole { image, is_animated: false }),
            Content::Regions(page, regions) => {
                Ok(Decoded::Page { image: page.decode()?, premultiplied: page.premultiplied, regions })
            }
            Content::Faulty(fault) => Err(self.file.fault(Diagnostic::clone(fault))),
        }
    }
}

impl Decoded<'_> {
    /// The untrimmed pixels of one of the file's sprites.
    pub fn canvas(&self, source: &Source) -> Cow<'_, Image> {
        match *self {
            Self::Whole { image, .. } => Cow::Borrowed(image),
            Self::Page { image, premultiplied, regions } => {
                let region = &regions[source.part.expect("a region is a part of its file") as usize];
                Cow::Owned(existing::restore(image, region, premultiplied))
            }
        }
    }

    /// Whether the file has frames, of which only the still image is read.
    pub fn is_animated(&self) -> bool {
        matches!(self, Self::Whole { is_animated: true, .. })
    }
}

struct ImageFile {
    bytes: Vec<u8>,
    size: Size,
    hash: u128,
}

impl ImageFile {
    fn read(path: &Path, totals: &Totals) -> Result<Self, Diagnostic> {
        let bytes = files::read_bytes(path, limits::PNG_FILE_BYTES)?;
        totals.bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(Self { size: decode::png_size(&bytes)?, hash: xxh3_128(&bytes), bytes })
    }
}

/// A page of an existing atlas. It is read and decoded once, even where its regions go to several atlases.
pub(super) struct PageFile {
    path: PathBuf,
    premultiplied: bool,
    file: OnceLock<Result<ImageFile, Diagnostic>>,
    image: OnceLock<Result<Image, Diagnostic>>,
}

impl PageFile {
    pub fn new(path: PathBuf, premultiplied: bool) -> Self {
        Self { path, premultiplied, file: OnceLock::new(), image: OnceLock::new() }
    }

    fn read(&self, totals: &Totals) -> Result<&ImageFile, Diagnostic> {
        let file = self.file.get_or_init(|| {
            let file = ImageFile::read(&self.path, totals)?;
            totals.pixels.fetch_add(file.size.area(), Ordering::Relaxed);
            Ok(file)
        });
        file.as_ref().map_err(|fault| fault.clone().in_file(&self.path))
    }

    fn decode(&self) -> Result<&Image, Diagnostic> {
        let file = self.read(&Totals::default())?;
        let image = self.image.get_or_init(|| {
            let mut image = Image::default();
            decode::decode_png(&file.bytes, &mut image)?;
            Ok(image)
        });
        image.as_ref().map_err(|fault| fault.clone().in_file(&self.path))
    }
}
