//! The report of what a run did, and the parts of it that the manifest keeps for later runs.

use std::path::PathBuf;

use super::{AtlasCost, Diagnostic, ImageFormat};

/// What a run did or, for a check, would do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The report of each atlas.
    pub atlases: Vec<AtlasReport>,
    /// The totals of each target. A config without targets has one entry if it has a budget, and otherwise none.
    /// A target in which an atlas has failed has none.
    pub targets: Vec<TargetReport>,
    /// The files that were removed because their atlases no longer exist.
    pub removed: Vec<PathBuf>,
    /// The warnings, each as one sentence.
    pub warnings: Vec<String>,
    /// The same warnings, with their codes and what they concern.
    pub diagnostics: Vec<Diagnostic>,
}

/// What all atlases of a target cost a player, each at its largest scale.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TargetReport {
    /// The target's name, unless the config has no targets.
    pub name: Option<String>,
    /// The bytes of the data files, and the [`PageReport::download_bytes`] of the pages and maps that those name.
    pub download_bytes: u64,
    /// The bytes that those pages and maps take on the GPU.
    pub gpu_bytes: u64,
    /// The budget's limit on `download_bytes`.
    pub download_budget: Option<u64>,
    /// The budget's limit on `gpu_bytes`.
    pub gpu_budget: Option<u64>,
}

/// What a run did for one atlas.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AtlasReport {
    /// The atlas's name, which the names of its files start with.
    pub name: String,
    /// The target that it was built for, if the config has targets.
    pub target: Option<String>,
    pub(crate) cost: AtlasCost,
    /// The folder of its files.
    pub output: PathBuf,
    /// How many sprites it has.
    pub sprites: usize,
    /// How many sprites share the rectangle of another.
    pub duplicates: usize,
    /// The files of its pages, scale by scale. Those that the data files name come first, and then further image
    /// formats and maps.
    pub pages: Vec<PageReport>,
    /// Whether the cache showed that there was nothing to do.
    pub cached: bool,
    /// The files that were missing or different, relative to `output`. The manifest is among them.
    pub written: Vec<String>,
    /// The files of an earlier run that the atlas no longer has, relative to `output`.
    pub removed: Vec<String>,
    /// Whether a format or a script says where the sprites are on the pages.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the summary reads it"))]
    pub(crate) has_data_files: bool,
}

/// One file of a page.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PageReport {
    /// The file's name.
    pub file: String,
    /// The size of the sprites relative to their sources.
    pub scale: f64,
    /// The width in pixels.
    pub w: u32,
    /// The height in pixels.
    pub h: u32,
    /// The share of the page, from 0 to 1, that sprites and the gaps between them take.
    pub fill: f64,
    /// The size of the file in bytes.
    pub bytes: u64,
    /// What a player downloads for it. That is `bytes`, or an estimate of the size after gzip for a GPU file that is not
    /// compressed already.
    pub download_bytes: u64,
    /// The kind of map, unless it is a page of colour.
    pub map: Option<String>,
    /// The type of the file.
    pub format: ImageFormat,
    /// The bytes that it takes on the GPU with its mip levels, in its codec or else in the atlas's pixel format.
    pub gpu_bytes: u64,
    /// For a lossy file, the peak signal-to-noise ratio of its visible pixels in dB. Higher is nearer to the exact
    /// ones.
    pub psnr: Option<f64>,
}

impl Report {
    /// Whether every file was already as it should be.
    pub fn is_up_to_date(&self) -> bool {
        self.removed.is_empty() && self.atlases.iter().all(AtlasReport::is_up_to_date)
    }
}

impl AtlasReport {
    /// Whether no file of the atlas had to be written or removed.
    pub(crate) fn is_up_to_date(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }
}

impl PageReport {
    /// The files among an atlas's `pages` that data files name: the first of each page and of each of its maps. The
    /// others are in further image formats.
    #[cfg(feature = "cli")]
    pub(crate) fn main_files(pages: &[Self]) -> impl Iterator<Item = &Self> {
        let mut stems = std::collections::HashSet::new();
        // A page's GPU file may spell its scale otherwise than its other files do.
        let stem_of = |page: &Self| {
            ImageFormat::split(&page.file).map(|(stem, _)| crate::support::names::without_scale_marks(stem))
        };
        pages.iter().filter(move |page| stems.insert(stem_of(page)))
    }

    /// Whether the file is a JPEG of the art that was copied. One that is encoded has a measured loss.
    #[cfg(feature = "cli")]
    pub(crate) fn is_copied_jpeg(&self) -> bool {
        self.format == ImageFormat::JPG && self.psnr.is_none()
    }

    /// The page as the manifest and the JSON report state it.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        let Self { file, scale, w, h, fill, bytes, download_bytes, map, gpu_bytes, psnr, .. } = self;
        let mut page =
            serde_json::json!({ "file": file, "scale": scale, "w": w, "h": h, "fill": fill, "bytes": bytes });
        page["downloadBytes"] = (*download_bytes).into();
        page["gpuBytes"] = (*gpu_bytes).into();
        if let Some(psnr) = psnr {
            page["psnr"] = (*psnr).into();
        }
        if let Some(map) = map {
            page["map"] = map.as_str().into();
        }
        page
    }

    /// Reads what [`Self::to_json`] has written, unless a field is missing or wrong.
    pub(crate) fn from_json(page: &serde_json::Value) -> Option<Self> {
        let side = |key: &str| u32::try_from(page[key].as_u64()?).ok();
        let file = page["file"].as_str()?.to_owned();
        let scale = page["scale"].as_f64()?;
        let (_, format) = ImageFormat::split(&file)?;
        let bytes = page["bytes"].as_u64()?;
        Some(Self {
            format,
            gpu_bytes: page["gpuBytes"].as_u64().unwrap_or(0),
            psnr: page["psnr"].as_f64(),
            file,
            scale,
            w: side("w")?,
            h: side("h")?,
            fill: page["fill"].as_f64()?,
            bytes,
            download_bytes: page["downloadBytes"].as_u64().unwrap_or(bytes),
            map: page["map"].as_str().map(str::to_owned),
        })
    }
}

/// The part of a report that follows from the inputs and options. The manifest keeps it for a cached run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    pub sprites: usize,
    pub duplicates: usize,
    pub pages: Vec<PageReport>,
    pub cost: AtlasCost,
    pub warnings: Vec<Diagnostic>,
}

/// What lets a later run take a page's file as it is, and not encode it again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PageCacheEntry {
    /// A hash of everything that the file's bytes follow from.
    pub key: u128,
    /// Whether a palette could not hold every colour, which the later run must warn of too.
    pub lost_colours: bool,
}
