//! A file of art: what it holds, and its pixels. Each kind of content has its case in `open` and in `decode`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::{Source, decode, existing};
use crate::config::SpriteSettings;
use crate::model::{AtlasImage, Diagnostic, Image, Pivot, Size, SpriteId};
use crate::support::{files, limits};

/// A file that has been found, and not yet read.
pub(crate) struct SourceFile {
    /// The path inside the input folder. For regions, it is the top folder that their names share, with its `/`.
    pub path: String,
    /// What messages name.
    pub file: Arc<Path>,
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

/// A file that has been read, with the sprites that it holds.
pub(crate) struct OpenFile<'a> {
    file: &'a SourceFile,
    bytes: Vec<u8>,
    pub sprites: Vec<SpriteId>,
}

/// What a file holds: its sprites, and the faults of those that cannot be packed.
#[derive(Default)]
pub(super) struct Holdings {
    pub sources: Vec<Source>,
    pub faults: Vec<Diagnostic>,
}

/// What the files of an atlas have claimed so far, for the limits.
#[derive(Default)]
pub(super) struct Totals {
    pub bytes: AtomicU64,
    pub pixels: AtomicU64,
}

impl SourceFile {
    pub(super) fn new(path: String, file: &Path, content: Content) -> Self {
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

    /// Reads the file and its headers. Nothing is decoded.
    pub(super) fn open(&self, totals: &Totals) -> (OpenFile<'_>, Holdings) {
        let mut open = OpenFile { file: self, bytes: Vec::new(), sprites: Vec::new() };
        let mut holdings = Holdings::default();
        match &self.content {
            Content::Image => match ImageFile::read(&self.file, totals) {
                Ok(image) => {
                    holdings.sources = vec![self.whole(image.size, image.hash)];
                    open.bytes = image.bytes;
                }
                Err(fault) => holdings.faults.push(self.fault(fault)),
            },
            Content::Memory(image) => {
                holdings.sources = vec![self.whole(image.size, xxh3_128_with_seed(image.bytes(), image.size.w.into()))];
            }
            Content::Regions(page, regions) => match page.read(totals) {
                Ok(image) => self.list_regions(image, page.premultiplied, regions, &mut holdings),
                Err(fault) => holdings.faults.push(fault),
            },
            Content::Faulty(fault) => holdings.faults.push(self.fault(Diagnostic::clone(fault))),
        }
        (open, holdings)
    }

    fn fault(&self, fault: Diagnostic) -> Diagnostic {
        fault.in_file(&self.file).of_sprite(&self.path)
    }

    fn whole(&self, size: Size, hash: u128) -> Source {
        let (name, path, file) = (self.path.clone(), self.path.clone(), Arc::clone(&self.file));
        Source { name, path, file, part: None, settings: SpriteSettings::default(), size, hash }
    }

    fn list_regions(&self, page: &ImageFile, premultiplied: bool, regions: &[AtlasImage], holdings: &mut Holdings) {
        for (part, region) in regions.iter().enumerate() {
            let source = Source {
                name: region.name.clone(),
                path: region.name.clone(),
                file: Arc::clone(&self.file),
                part: Some(part),
                settings: SpriteSettings {
                    pivot: region.pivot.map(|(x, y)| Pivot::Pixels(x, y)),
                    nine_slice: region.nine_slice,
                    data: region.data.clone(),
                    ..SpriteSettings::default()
                },
                size: Size::new(region.src_w, region.src_h),
                hash: xxh3_128(format!("{} {premultiplied} {region:?}", page.hash).as_bytes()),
            };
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
                let region = &regions[source.part.expect("a region is a part of its file")];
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
