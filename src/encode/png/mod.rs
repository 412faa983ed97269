//! Layouts to PNG files. A page is composited and compressed in bands of rows, so it is never whole in memory.
//! The bands depend on the page's size alone, which keeps the bytes the same on any number of threads.

mod band;
mod block;
mod chunks;
pub(crate) mod deflate;
mod filter;
mod huffman;
mod library;
mod palette;

use rayon::prelude::*;

use crate::build::layout::Layout;
use crate::compose::Scene;
use crate::config::Options;
use crate::model::{Effort, Meter, PixelFormat, Size};
use crate::sprite::Tile;
use crate::support::pool::Pool;
use band::{BandEncoder, Samples};
pub(crate) use chunks::looks_like_a_page;

pub(crate) struct Png {
    /// The file, in pieces that are never joined in memory.
    pub parts: Vec<Vec<u8>>,
    /// Whether a palette could not hold every colour.
    pub lost_colours: bool,
}

pub(crate) fn encode(layout: &Layout, tiles: &[Tile], options: &Options, rotation: u32, meter: Meter) -> Vec<Png> {
    let band_count =
        layout.pages.iter().map(|page| page.size.h.div_ceil(band_rows(page.size, options.effort)) as usize).sum();
    let stage = meter.stage("encoding", band_count);
    let encoders = Pool::new();
    let encode_page = |page| {
        let mut scene = Scene::new(page, tiles, options.bleed_depth().min(layout.gap / 2), rotation == 90);
        let (samples, lost_colours) = match options.pixel_format {
            PixelFormat::Indexed8 => {
                let (palette, lost_colours) = palette::fit(&mut scene, options.dither);
                (Samples::Indexed(palette), lost_colours)
            }
            format if format.is_opaque() => (Samples::Rgb, false),
            _ => (Samples::Rgba, false),
        };
        let encode_band = |band: crate::compose::Band| {
            let encoded =
                encoders.with(BandEncoder::default, |encoder| encoder.encode(&band, &samples, options.effort));
            stage.step();
            encoded
        };
        let bands = scene.bands(band_rows(scene.size, options.effort)).into_par_iter().with_max_len(1).map(encode_band);
        Png { parts: chunks::file(scene.size, &samples, bands.collect()), lost_colours }
    };
    layout.pages.par_iter().map(encode_page).collect()
}

/// Each band starts with an empty window, so larger ones compress better; a small page still gets several.
fn band_rows(page: Size, effort: Effort) -> u32 {
    let (least, most) = if effort == Effort::Best { (1 << 17, 1 << 19) } else { (1 << 15, 1 << 18) };
    ((page.area() / 8).clamp(least, most) as u32).div_ceil(page.w)
}
