//! A named sprite before decoding, and the reading of its bytes.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::existing;
use crate::config::SpriteSettings;
use crate::model::{AtlasImage, Error, ErrorKind, Image, Result, Size};
use crate::sprite;
use crate::support::{files, limits};

pub(crate) struct Source {
    pub name: String,
    /// The path inside the input folder, which globs match.
    pub path: String,
    /// What messages name.
    pub file: PathBuf,
    pub settings: SpriteSettings,
    pub origin: Origin,
}

pub(crate) enum Origin {
    File,
    Memory(Arc<Image>),
    /// A region of an existing atlas, whose data file is the source's `file`.
    Region(Arc<PageFile>, Box<AtlasImage>),
    /// It cannot be packed, for this cause. It goes on with the others, so that one run reports every fault.
    Faulty(String),
}

/// A page of an existing atlas, read and decoded once for all its regions.
pub(crate) struct PageFile {
    path: PathBuf,
    premultiplied: bool,
    loaded: OnceLock<Result<Loaded, String>>,
    image: OnceLock<Result<Image, String>>,
}

impl PageFile {
    pub fn new(path: PathBuf, premultiplied: bool) -> Self {
        Self { path, premultiplied, loaded: OnceLock::new(), image: OnceLock::new() }
    }

    fn fault(&self, cause: &str) -> String {
        format!("{}: {cause}", self.path.display())
    }

    fn image(&self) -> Result<&Image, String> {
        let decode = || {
            let loaded = self.loaded.get().and_then(|loaded| loaded.as_ref().ok());
            let mut image = Image::default();
            crate::source::decode::decode_png(loaded.map_or(&[], |loaded| &loaded.bytes), &mut image).map(|_| image)
        };
        self.image.get_or_init(decode).as_ref().map_err(|cause| self.fault(cause))
    }
}

/// What the cache and the limits need to know of a source. Nothing is decoded yet.
pub(crate) struct Loaded {
    pub size: Size,
    pub hash: u128,
    bytes: Vec<u8>,
}

/// What all sources together have claimed so far.
#[derive(Default)]
struct Totals {
    bytes: AtomicU64,
    pixels: AtomicU64,
}

impl Totals {
    fn exceeded(&self) -> Option<String> {
        let limit = match () {
            () if self.pixels.load(Ordering::Relaxed) > limits::TOTAL_PIXELS => {
                format!("{} pixels", limits::TOTAL_PIXELS)
            }
            () if self.bytes.load(Ordering::Relaxed) > limits::TOTAL_FILE_BYTES => {
                format!("{} GiB of files", limits::TOTAL_FILE_BYTES >> 30)
            }
            () => return None,
        };
        Some(format!("the images together are past the limit of {limit} for one atlas; split it, as --per-folder does"))
    }
}

/// Reads every source. A fault of one stays with it, to be reported together with the faults of decoding.
pub(crate) fn load_all(sources: &[Source], scales: &[f64]) -> Result<Vec<Result<Loaded, String>>> {
    let totals = Totals::default();
    let load = |source: &Source| {
        if let Some(cause) = totals.exceeded() {
            return Err(cause);
        }
        let loaded = source.load(&totals)?;
        for &scale in scales {
            let scaled = sprite::scaled_size(loaded.size, scale);
            crate::source::decode::check_size(scaled)
                .map_err(|cause| source.fault(&format!("at scale {scale}, {cause}")))?;
        }
        totals.pixels.fetch_add(loaded.pixels(scales), Ordering::Relaxed);
        Ok(loaded)
    };
    let loaded = sources.par_iter().map(load).collect();
    totals.exceeded().map_or(Ok(loaded), |cause| Err(Error::new(ErrorKind::Input, cause)))
}

impl Loaded {
    fn png(path: &std::path::Path, totals: &Totals) -> Result<Self, String> {
        let bytes = files::read_bytes(path, limits::PNG_FILE_BYTES)?;
        totals.bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(Self { size: crate::source::decode::png_size(&bytes)?, hash: xxh3_128(&bytes), bytes })
    }

    /// The pixels that decoding and scaling will make.
    pub fn pixels(&self, scales: &[f64]) -> u64 {
        scales.iter().map(|&scale| sprite::scaled_size(self.size, scale).area()).sum::<u64>().max(self.size.area())
    }
}

impl Source {
    pub fn new(path: String, file: PathBuf, origin: Origin) -> Self {
        Self { name: path.clone(), path, file, settings: SpriteSettings::default(), origin }
    }

    /// How a message names the source.
    pub fn label(&self) -> String {
        match self.origin {
            Origin::Region(..) => format!("{} (region `{}`)", self.file.display(), self.path),
            _ => self.file.display().to_string(),
        }
    }

    pub fn fault(&self, cause: &str) -> String {
        format!("{}: {cause}", self.label())
    }

    fn load(&self, totals: &Totals) -> Result<Loaded, String> {
        match &self.origin {
            Origin::File => Loaded::png(&self.file, totals).map_err(|cause| self.fault(&cause)),
            Origin::Memory(image) => Ok(Loaded {
                size: image.size,
                hash: xxh3_128_with_seed(image.bytes(), image.size.w.into()),
                bytes: Vec::new(),
            }),
            Origin::Region(page, region) => {
                let count_pixels = |page: &Loaded| _ = totals.pixels.fetch_add(page.size.area(), Ordering::Relaxed);
                let loaded = page.loaded.get_or_init(|| Loaded::png(&page.path, totals).inspect(count_pixels));
                let loaded = loaded.as_ref().map_err(|cause| page.fault(cause))?;
                existing::check_on_page(region, loaded.size).map_err(|cause| self.fault(&cause))?;
                let hash = xxh3_128(format!("{} {} {region:?}", loaded.hash, page.premultiplied).as_bytes());
                Ok(Loaded { size: Size::new(region.src_w, region.src_h), hash, bytes: Vec::new() })
            }
            Origin::Faulty(cause) => Err(self.fault(cause)),
        }
    }

    /// The untrimmed pixels, in `scratch` unless they are in memory already, and whether the file is animated.
    pub fn decode<'a>(&'a self, loaded: &Loaded, scratch: &'a mut Image) -> Result<(&'a Image, bool), String> {
        match &self.origin {
            Origin::Memory(image) => Ok((image, false)),
            Origin::Region(page, region) => {
                *scratch = existing::restore(page.image()?, region, page.premultiplied);
                Ok((scratch, false))
            }
            Origin::File | Origin::Faulty(_) => {
                let animated =
                    crate::source::decode::decode_png(&loaded.bytes, scratch).map_err(|cause| self.fault(&cause))?;
                Ok((scratch, animated))
            }
        }
    }
}
