//! Finds what the pages of an output folder cost and show.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::likeness::Precision;
use super::side::{SideAnimation, SidePage, SideSprite};
use crate::decode::{self, page::Compression};
use crate::encode::gpu::download_bytes;
use crate::import::{ImportedPage, StatedAnimation};
use crate::model::{Animation, Cost, Error, ErrorKind, Image, ImageFormat, NineSlice, PageReport, Result};
use crate::output::Manifest;
use crate::source::animation::playback::Playback;

/// One atlas of an output folder.
#[derive(Default)]
pub(super) struct OutputAtlas {
    /// Each page with its scale.
    pub pages: Vec<(f64, ImportedPage)>,
    /// What atlasmith has noted of it, if atlasmith has written it.
    pub manifest: Option<Manifest>,
}

impl OutputAtlas {
    pub fn scales(&self) -> impl Iterator<Item = f64> {
        self.pages.iter().map(|&(scale, _)| scale)
    }

    /// What a game loads of the atlas at one scale. For the largest, the manifest has what the build reported.
    pub fn cost_at(&self, scale: f64) -> Cost {
        if let Some(Manifest { summary, .. }) = &self.manifest
            && summary.cost.total.memory > 0
            && summary.pages.iter().all(|page| page.scale <= scale)
        {
            return summary.cost.total;
        }
        let pages = || self.pages.iter().filter(|(own, _)| *own == scale).map(|(_, page)| page);
        let mut cost: Cost = pages().map(|page| self.cost_of_page(page)).sum();
        let data_files: HashSet<&PathBuf> = pages().map(|page| &page.data_file).collect();
        cost.download += data_files.into_iter().map(|file| length_of(file)).sum::<u64>();
        cost
    }

    /// What the manifest says of one file of a page.
    fn report_of(&self, file: &Path) -> Option<&PageReport> {
        self.manifest.as_ref()?.summary.pages.iter().find(|report| file.ends_with(&report.file) && report.gpu_bytes > 0)
    }

    /// How well a page has kept its pixels, by its file and by the pixel format that they were reduced to before.
    pub fn precision_of(&self, page: &ImportedPage) -> Precision {
        let report = self.report_of(&page.image);
        let pixel_bytes = match report.filter(|_| page.header.gpu_bytes.is_none()) {
            Some(report) => report.gpu_bytes / page.header.size.area(),
            None => page.facts.pixel_bytes(),
        };
        let reduction = match pixel_bytes {
            1 => Compression::FullPalette,
            2 => Compression::FewBits,
            _ => Compression::Lossless,
        };
        // Unless it is told otherwise, atlasmith takes a palette only if that holds every colour.
        let of_file = match page.header.compression {
            Compression::FullPalette if report.is_some() => Compression::Lossless,
            other => other,
        };
        let of_alpha = if page.facts.premultiplied { Precision::Rounded } else { Precision::Exact };
        Precision::of(reduction).max(Precision::of(of_file)).max(of_alpha)
    }

    /// What a page costs with its maps.
    pub fn cost_of_page(&self, page: &ImportedPage) -> Cost {
        let cost_of_file = |file: &PathBuf| {
            if let Some(report) = self.report_of(file) {
                return Cost { download: report.download_bytes, memory: report.gpu_bytes };
            }
            let memory = page.header.gpu_bytes.unwrap_or(page.header.size.area() * page.facts.pixel_bytes());
            let download =
                match ImageFormat::split(&file.to_string_lossy()).filter(|(_, format)| format.codec().is_some()) {
                    Some((_, format)) => download_bytes(format, &[fs::read(file).unwrap_or_default()]),
                    None => length_of(file),
                };
            Cost { download, memory }
        };
        [&page.image].into_iter().chain(page.maps.iter().map(|(_, file)| file)).map(cost_of_file).sum()
    }
}

fn length_of(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |metadata| metadata.len())
}

pub(super) fn animation_of(stated: &StatedAnimation, atlas: &Arc<str>) -> SideAnimation {
    let usual = 1000.0 / stated.fps.unwrap_or(Animation::USUAL_FPS);
    let steps: Vec<(&String, f64)> = stated
        .frames
        .iter()
        .enumerate()
        .map(|(index, frame)| (frame, stated.durations.get(index).copied().unwrap_or(usual)))
        .collect();
    let playback = Playback::new(stated.direction, stated.plays, None);
    let (frames, durations) =
        playback.expand(&steps).into_iter().map(|(frame, duration)| (frame.clone(), duration)).unzip();
    SideAnimation {
        atlas: Arc::clone(atlas),
        name: stated.name.clone(),
        frames,
        durations,
        loops: stated.looping.unwrap_or(playback.loops()),
    }
}

/// Decodes a page and its maps, and cuts its sprites out.
pub(super) fn sprites_of(
    atlas: Arc<str>,
    mut page: ImportedPage,
    cost: Cost,
    precision: Precision,
) -> Result<Vec<SideSprite>> {
    let decode = |file: &PathBuf| decode::page::load(file).map_err(|fault| Error::at(ErrorKind::Input, file, fault));
    let image = decode(&page.image)?;
    for region in &mut page.regions {
        if let [Some([left, right]), Some([top, bottom])] = region.content {
            region.image.content = Some(NineSlice { left, top, right, bottom });
        }
    }
    let maps: Vec<Image> = page.maps.iter().map(|(_, file)| decode(file)).collect::<Result<_>>()?;
    let premultiplied = page.facts.premultiplied;
    let maps = page.maps.iter().map(|(kind, _)| kind.as_str()).zip(&maps).collect();
    Ok(SidePage { atlas, image: &image, maps, premultiplied, precision, cost }.sprites(page.regions))
}
