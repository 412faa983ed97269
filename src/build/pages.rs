//! The bridge to drawing and encoding: a layout becomes page files, of which only the changed ones are encoded.

use rayon::prelude::*;

use super::cache::{self, WrittenPages};
use super::describe::Variant;
use crate::compose::Compositor;
use crate::encode::Encoding;
use crate::encode::png::PngEncoder;
use crate::model::{File, Meter, PageId};
use crate::output::Drawing;

pub(super) struct PageFile {
    pub file: File,
    pub drawing: Drawing,
}

pub(super) fn encode(variant: &Variant, written: &WrittenPages, meter: Meter) -> Vec<PageFile> {
    let Variant { options, layout, .. } = variant;
    let compositor = Compositor {
        tiles: &variant.tiles.list,
        halo: options.bleed_depth().min(layout.gap / 2),
        clockwise: variant.rotation == 90,
    };
    let encoding = Encoding::of(options);
    let keys: Vec<u128> = layout.pages.iter().map(|page| cache::page_key(page, compositor, encoding)).collect();
    let known: Vec<_> = keys.par_iter().map(|&key| written.get(key)).collect();

    let encoder = PngEncoder::new(encoding);
    let missing = layout.pages.iter().zip(&known).filter(|(_, known)| known.is_none());
    let stage = meter.stage("encoding", missing.map(|(page, _)| encoder.steps(page.size)).sum());
    let pages = known.into_par_iter().enumerate().map(|(page, known)| {
        let page = PageId(page);
        let encoded = known.unwrap_or_else(|| encoder.encode(compositor.scene(&layout.pages[page]), &stage));
        PageFile {
            file: File { path: variant.page_file(page), parts: encoded.parts },
            drawing: Drawing { key: keys[page], lost_colours: encoded.lost_colours },
        }
    });
    pages.collect()
}
