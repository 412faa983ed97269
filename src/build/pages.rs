//! The bridge to drawing and encoding: a layout becomes page files, of which only the changed ones are encoded.

use rayon::prelude::*;

use super::cache::{self, WrittenPages};
use super::describe::Variant;
use crate::compose::{Compositor, Layer};
use crate::encode::Encoding;
use crate::encode::png::PngEncoder;
use crate::model::{File, MapKind, Meter, PageId, PixelFormat};
use crate::output::Drawing;

pub(super) struct PageFile {
    pub page: PageId,
    /// The kind, unless it is the page of colour.
    pub map: Option<String>,
    pub file: File,
    pub drawing: Drawing,
}

/// The pages of colour come first.
pub(super) fn encode(variant: &Variant, written: &WrittenPages, meter: Meter) -> Vec<PageFile> {
    let mut pages = encode_layer(variant, None, written, meter);
    for map in variant.options.map.iter().enumerate() {
        pages.extend(encode_layer(variant, Some(map), written, meter));
    }
    pages
}

fn encode_layer(
    variant: &Variant,
    map: Option<(usize, &MapKind)>,
    written: &WrittenPages,
    meter: Meter,
) -> Vec<PageFile> {
    let Variant { options, layout, .. } = variant;
    let (layer, halo) = match map {
        None => (Layer::Colour, options.bleed_depth()),
        Some((at, kind)) if kind.is_normal() => (Layer::Normals(at), options.bleed.max(1)),
        Some((at, _)) => (Layer::Map(at), options.bleed_depth()),
    };
    let (halo, clockwise) = (halo.min(layout.gap / 2), variant.rotation == 90);
    let compositor = Compositor { tiles: &variant.tiles.list, halo, clockwise, layer };
    let mut encoding = Encoding::of(options);
    if map.is_some() {
        encoding.format = PixelFormat::Rgba8888;
    }
    let kind = map.map(|(_, kind)| kind);
    let keys: Vec<u128> = layout.pages.iter().map(|page| cache::page_key(page, compositor, encoding)).collect();
    let known: Vec<_> = keys.par_iter().map(|&key| written.get(key)).collect();

    let encoder = PngEncoder::new(encoding);
    let missing = layout.pages.iter().zip(&known).filter(|(_, known)| known.is_none());
    let stage = meter.stage("encoding", missing.map(|(page, _)| encoder.steps(page.size)).sum());
    let pages = known.into_par_iter().enumerate().map(|(page, known)| {
        let page = PageId(page);
        let encoded = known.unwrap_or_else(|| encoder.encode(compositor.scene(&layout.pages[page]), &stage));
        PageFile {
            page,
            map: kind.map(|kind| kind.name.clone()),
            file: File { path: variant.page_file(page, kind), parts: encoded.parts },
            drawing: Drawing { key: keys[page], lost_colours: encoded.lost_colours },
        }
    });
    pages.collect()
}
