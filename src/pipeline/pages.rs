//! Turns a layout into the files of its pages. A page whose pixels an earlier run has encoded is not encoded again.

use std::path::Path;

use rayon::prelude::*;

use super::cache::{self, EncodeCache};
use super::describe::ScaledAtlas;
use crate::compose::{Compositor, PageLayer};
use crate::config::Options;
use crate::encode::{EncodedPage, Encoder, Encoding};
use crate::export;
use crate::model::{
    Description, Diagnostic, Effort, Error, ErrorKind, File, ImageFormat, MapKind, PageCacheEntry, PageId, PageReport,
    ProgressReporter, Result, Size, diagnostic, setting,
};

/// The PSNR, in dB, below which edges and colours are seen to change.
const VISIBLE_LOSS: f64 = 30.0;

/// One finished file of a page.
pub(crate) struct PageFile {
    pub file: File,
    pub report: PageReport,
    pub cache_entry: PageCacheEntry,
}

/// One file of a page as it comes from the encoder. Its name may still get a hash.
pub(super) struct EncodedFile<'a> {
    pub page: PageId,
    /// The kind of map, unless it is the page of colour.
    pub map: Option<&'a MapKind>,
    pub encoding: Encoding,
    pub psnr: Option<f64>,
    pub file: File,
    pub cache_entry: PageCacheEntry,
}

/// One kind of file that every page gets: its colour or one of its maps, in one image format.
#[derive(Clone, Copy)]
struct PageVariant<'a> {
    /// The kind of map, with its index in the options.
    map: Option<(usize, &'a MapKind)>,
    encoding: Encoding,
}

/// One file that is to be encoded, unless the cache has it.
struct Task<'a, 'e> {
    kind: PageVariant<'a>,
    encoder: &'e Encoder,
    page: PageId,
    key: u128,
}

/// How a page or a map is encoded in this image format, given what the atlas's engines expect.
pub(super) fn encoding(options: &Options, format: ImageFormat, map: Option<&MapKind>) -> Encoding {
    let mut encoding = Encoding::of(options, format, map);
    encoding.declares_srgb &= export::allows_srgb(options, encoding.image_format);
    encoding
}

/// Encodes every page and every map in every image format. The files that data files name come first.
pub(super) fn encode<'a>(
    atlas: &ScaledAtlas<'a>,
    cache: EncodeCache,
    progress: ProgressReporter,
) -> Result<Vec<EncodedFile<'a>>> {
    let options = atlas.options;
    let mut kinds = Vec::new();
    for map in [None].into_iter().chain(options.map.iter().enumerate().map(Some)) {
        for &format in &options.image_format {
            kinds.push(PageVariant { map, encoding: encoding(options, format, map.map(|(_, kind)| kind)) });
        }
    }
    encode_kinds(atlas, &kinds, cache, progress)
}

/// Encodes the pages of colour as PNGs, for a preview that has no exact file to show.
pub(super) fn encode_for_preview<'a>(
    atlas: &ScaledAtlas<'a>,
    progress: ProgressReporter,
) -> Result<Vec<EncodedFile<'a>>> {
    let encoding = Encoding { effort: Effort::Default, ..Encoding::of(atlas.options, ImageFormat::PNG, None) };
    let no_cache = EncodeCache { find_page: &|_| None, blocks: None };
    encode_kinds(atlas, &[PageVariant { map: None, encoding }], no_cache, progress)
}

fn encode_kinds<'a>(
    atlas: &ScaledAtlas<'a>,
    kinds: &[PageVariant<'a>],
    cache: EncodeCache,
    progress: ProgressReporter,
) -> Result<Vec<EncodedFile<'a>>> {
    let encoders: Result<Vec<Encoder>, _> = kinds.iter().map(|kind| Encoder::new(kind.encoding)).collect();
    let encoders = encoders.map_err(|fault| Error::new(ErrorKind::Options, fault))?;
    let layouts = &atlas.layout.pages;
    let mut tasks = Vec::new();
    for (&kind, encoder) in kinds.iter().zip(&encoders) {
        for (page, layout) in PageId::of_each(layouts) {
            tasks.push(Task {
                kind,
                encoder,
                page,
                key: cache::page_key(layout, kind.compositor(atlas), kind.encoding),
            });
        }
    }
    let cached: Vec<Option<EncodedPage>> = tasks.par_iter().map(|task| (cache.find_page)(task.key)).collect();
    let missing = tasks.iter().zip(&cached).filter(|(_, cached)| cached.is_none());
    let stage = progress.stage("encoding", missing.map(|(task, _)| task.encoder.steps(layouts[task.page].size)).sum());

    let run = |(Task { kind, encoder, page, key }, cached): (Task<'a, '_>, Option<EncodedPage>)| {
        let map = kind.map.map(|(_, map)| map);
        let path = atlas.page_file(page, map, kind.encoding.image_format);
        let encoded = match cached {
            Some(cached) => cached,
            None => encoder
                .encode(kind.compositor(atlas).scene(&layouts[page]), cache.blocks, &stage)
                .map_err(|fault| Error::at(ErrorKind::Export, Path::new(&path), fault))?,
        };
        Ok(EncodedFile {
            page,
            map,
            encoding: kind.encoding,
            psnr: encoded.psnr,
            file: File { path, chunks: encoded.chunks },
            cache_entry: PageCacheEntry { key, lost_colours: encoded.lost_colours },
        })
    };
    // Not every encoder spreads a page over the threads, so the files go side by side.
    let results: Vec<Result<EncodedFile>> = tasks.into_par_iter().zip(cached).with_max_len(1).map(run).collect();
    // Collecting in two steps reports the first error in order, whichever thread was quickest.
    results.into_iter().collect()
}

impl PageVariant<'_> {
    /// What draws the pages for this kind of file.
    fn compositor<'a>(self, atlas: &ScaledAtlas<'a>) -> Compositor<'a> {
        let options = atlas.options;
        let (layer, bleed) = match self.map {
            None => (PageLayer::Colour, options.bleed_depth()),
            Some((index, kind)) if kind.is_normal() => (PageLayer::Normals(index), options.bleed.max(1)),
            Some((index, _)) => (PageLayer::Map(index), options.bleed_depth()),
        };
        let mip_texel = options.mip_texel();
        let halo = bleed.min(atlas.layout.gap / 2) / mip_texel * mip_texel;
        Compositor { tiles: &atlas.tiles.list, halo, mip_texel, clockwise: atlas.exporters.rotation == 90, layer }
    }
}

/// Gives each file its report, and warns of those that differ visibly from the art.
pub(super) fn with_reports(
    files: Vec<EncodedFile>,
    description: &Description,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<PageFile> {
    let mut pages = Vec::new();
    for EncodedFile { page, map, encoding, psnr, file, cache_entry } in files {
        let path = &file.path;
        if cache_entry.lost_colours {
            warnings.push(
                diagnostic!(ColoursLost, "{path} has more than 256 colours, so some changed").of_option("pixel-format"),
            );
        }
        if let Some(psnr) = psnr.filter(|&psnr| psnr < VISIBLE_LOSS) {
            let fix = match encoding.image_format.codec() {
                Some(_) => format!("choose a finer codec as {}", setting("image-format")),
                None => format!("raise {}", setting("quality")),
            };
            warnings.push(diagnostic!(
                VisibleLoss,
                "{path} differs visibly from the art, at {psnr} dB; {fix}, or for pixel art take a lossless format"
            ));
        }
        let page = &description.pages[page];
        let size = Size::new(page.atlas.w, page.atlas.h);
        let report = PageReport {
            file: path.clone(),
            scale: page.atlas.scale,
            w: size.w,
            h: size.h,
            fill: (description.fill(page) * 1e4).round() / 1e4,
            bytes: file.len(),
            map: map.map(|kind| kind.name.clone()),
            format: encoding.image_format,
            gpu_bytes: encoding.gpu_bytes(size),
            psnr,
        };
        pages.push(PageFile { file, report, cache_entry });
    }
    pages
}
