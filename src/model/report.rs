//! What a run did.

use std::path::PathBuf;

use super::{Atlas, File, PageDescription};

/// What a run did or, for a check, would do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One for each atlas.
    pub atlases: Vec<AtlasReport>,
    /// The files of atlases that no longer exist.
    pub removed: Vec<PathBuf>,
    /// Everything worth a look, each as one sentence.
    pub warnings: Vec<String>,
}

/// What a run did for one atlas.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AtlasReport {
    /// The stem of its files.
    pub name: String,
    /// The folder of its files.
    pub output: PathBuf,
    /// How many sprites it has.
    pub sprites: usize,
    /// How many of them share the rectangle of another.
    pub duplicates: usize,
    /// Its pages, scale by scale. Those of maps follow those of colour.
    pub pages: Vec<PageReport>,
    /// Whether the cache showed that there was nothing to do.
    pub cached: bool,
    /// The files that were missing or different, relative to `output`. The manifest is among them.
    pub written: Vec<String>,
    /// The files of an earlier run that it no longer has, relative to `output`.
    pub removed: Vec<String>,
}

/// One page of an atlas.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PageReport {
    /// The PNG's name.
    pub file: String,
    /// The size of the sprites relative to their sources.
    pub scale: f64,
    /// The width in pixels.
    pub w: u32,
    /// The height in pixels.
    pub h: u32,
    /// The share, from 0 to 1, that sprites and the gaps between them take.
    pub fill: f64,
    /// The size of the PNG.
    pub bytes: u64,
    /// The kind of map, unless it is a page of colour.
    pub map: Option<String>,
}

impl Report {
    /// Whether every file was already as it should be.
    pub fn is_up_to_date(&self) -> bool {
        self.removed.is_empty() && self.atlases.iter().all(AtlasReport::is_up_to_date)
    }
}

impl AtlasReport {
    pub(crate) fn is_up_to_date(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }
}

impl PageReport {
    pub(crate) fn new(page: &PageDescription, fill: f64, file: &File, map: Option<String>) -> Self {
        let Atlas { scale, w, h, .. } = page.atlas;
        Self { file: file.path.clone(), scale, w, h, fill: (fill * 1e4).round() / 1e4, bytes: file.len(), map }
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        let Self { file, scale, w, h, fill, bytes, map } = self;
        let mut page =
            serde_json::json!({ "file": file, "scale": scale, "w": w, "h": h, "fill": fill, "bytes": bytes });
        if let Some(map) = map {
            page["map"] = map.as_str().into();
        }
        page
    }

    pub(crate) fn from_json(page: &serde_json::Value) -> Option<Self> {
        let side = |key: &str| u32::try_from(page[key].as_u64()?).ok();
        let (file, scale) = (page["file"].as_str()?.to_owned(), page["scale"].as_f64()?);
        Some(Self {
            file,
            scale,
            w: side("w")?,
            h: side("h")?,
            fill: page["fill"].as_f64()?,
            bytes: page["bytes"].as_u64()?,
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
    pub warnings: Vec<String>,
}
