//! Turns a layout into the files of its pages. A page whose pixels an earlier run has encoded is not encoded again.

use std::collections::BTreeSet;
use std::path::Path;

use super::cache::{self, CacheKey, EncodeCache};
use super::describe::ScaledAtlas;
use super::page_types::FileType;
use crate::compose::{Compositor, PageLayer, Scene};
use crate::encode::{self, EncodedPage, Encoder, Encoding, PageContent, gpu};
use crate::model::{
    Codec, Description, Diagnostic, Effort, Error, ErrorKind, File, Image, ImageFormat, MapKind, PageCacheEntry,
    PageDescription, PageId, PageReport, ProgressReporter, Result, Size, diagnostic, setting,
};
use crate::support::parallel;

/// The PSNR, in dB, below which edges and colours are seen to change.
pub(super) const VISIBLE_LOSS: f64 = 30.0;

/// One finished file of a page.
pub(crate) struct PageFile {
    pub file: File,
    pub report: PageReport,
    pub cache_entry: PageCacheEntry,
    pub(super) page: PageId,
    pub(super) encoding: Encoding,
}

/// One page as pixels.
pub(crate) struct DrawnPage {
    pub description: PageDescription,
    pub colour: Image,
    /// Each kind of map by its name.
    pub maps: Vec<(String, Image)>,
}

/// One file of a page as it comes from the encoder. Its name may still get a hash.
pub(super) struct EncodedFile<'a> {
    pub page: PageId,
    /// The kind of map, unless it is the page of colour.
    pub map: Option<&'a MapKind>,
    pub encoding: Encoding,
    pub psnr: Option<f64>,
    pub download_bytes: u64,
    pub file: File,
    pub cache_entry: PageCacheEntry,
}

/// One file that is to be encoded, unless it is copied or the cache has it.
#[derive(Clone, Copy)]
struct Task<'a> {
    page: PageId,
    /// The index in the options of the kind of map, unless it is the page of colour.
    map: Option<usize>,
    file_type: FileType<'a>,
}

/// Encodes every page and every map in every image format. The files that data files name come first, page by page.
pub(super) fn encode<'a>(
    atlas: &ScaledAtlas<'a>,
    cache: EncodeCache,
    progress: ProgressReporter,
) -> Result<Vec<EncodedFile<'a>>> {
    let options = atlas.options;
    let mut tasks = Vec::new();
    for map in [None].into_iter().chain((0..options.map.len()).map(Some)) {
        for rank in 0..options.image_format.len() {
            for (page, page_type) in PageId::of_each(atlas.page_types) {
                tasks.extend(page_type.files(map).get(rank).map(|&file_type| Task { page, map, file_type }));
            }
        }
    }
    run_tasks(atlas, &tasks, cache, progress)
}

/// Encodes PNGs for a preview that has no exact file to show. Each is of a page's colour, or of the map with that index.
pub(super) fn encode_for_preview<'a>(
    atlas: &ScaledAtlas<'a>,
    pages: &[(PageId, Option<usize>)],
    progress: ProgressReporter,
) -> Result<Vec<EncodedFile<'a>>> {
    let mut tasks = Vec::new();
    for &(page, map) in pages {
        let kind = map.map(|index| &atlas.options.map[index]);
        let encoding = Encoding { effort: Effort::Default, ..Encoding::of(atlas.options, ImageFormat::PNG, kind) };
        tasks.push(Task { page, map, file_type: FileType { encoding, original: None } });
    }
    run_tasks(atlas, &tasks, EncodeCache::none(), progress)
}

/// The pixels that went into the file of a page's colour.
pub(super) fn exact_pixels(atlas: &ScaledAtlas, PageFile { page, encoding, .. }: &PageFile) -> Image {
    let task = Task { page: *page, map: None, file_type: FileType { encoding: *encoding, original: None } };
    encode::exact_pixels(task.scene(atlas), *encoding)
}

/// Draws every page and every map, with the pixels that would go into the files that data files name.
pub(super) fn draw(atlas: &ScaledAtlas, warnings: &mut Vec<Diagnostic>) -> Vec<DrawnPage> {
    let mut pages = Vec::new();
    for (page, description) in PageId::of_each(atlas.describe(warnings).pages) {
        let pixels = |map: Option<usize>| {
            let file_type = atlas.page_types[page].files(map)[0];
            encode::exact_pixels(Task { page, map, file_type }.scene(atlas), file_type.encoding)
        };
        let maps = atlas.options.map.iter().enumerate().map(|(index, kind)| (kind.name.clone(), pixels(Some(index))));
        pages.push(DrawnPage { description, colour: pixels(None), maps: maps.collect() });
    }
    pages
}

fn run_tasks<'a>(
    atlas: &ScaledAtlas<'a>,
    tasks: &[Task<'a>],
    cache: EncodeCache,
    progress: ProgressReporter,
) -> Result<Vec<EncodedFile<'a>>> {
    let encoders = Encoders::for_tasks(tasks)?;
    let layouts = &atlas.layout.pages;
    let ready: Vec<(u128, Option<EncodedPage>)> = parallel::map(tasks, |task| task.key_and_file(atlas, cache));
    let missing = tasks.iter().zip(&ready).filter(|(_, (_, file))| file.is_none());
    let steps = missing.map(|(task, _)| encoders.of(task).steps(layouts[task.page].size));
    let stage = progress.stage("encoding", steps.sum());

    let run = |(task, (key, ready)): (&Task<'a>, (u128, Option<EncodedPage>))| {
        let Task { page, file_type: FileType { encoding, .. }, .. } = *task;
        let map = task.map.map(|index| &atlas.options.map[index]);
        let path = atlas.page_file(page, map, encoding.image_format);
        let encoded = match ready {
            Some(ready) => ready,
            None => encoders
                .of(task)
                .encode(task.scene(atlas), cache.blocks, &stage)
                .map_err(|fault| Error::at(ErrorKind::Export, Path::new(&path), fault))?,
        };
        Ok(EncodedFile {
            page,
            map,
            encoding,
            psnr: encoded.psnr,
            download_bytes: gpu::download_bytes(encoding.image_format, &encoded.chunks),
            file: File { path, chunks: encoded.chunks },
            cache_entry: PageCacheEntry { key, lost_colours: encoded.lost_colours },
        })
    };
    // Not every encoder spreads a page over the threads, so the files go side by side.
    parallel::map(tasks.iter().zip(ready), run).into_iter().collect()
}

/// One encoder for each encoding, which all pages share.
struct Encoders(Vec<(Encoding, Encoder)>);

impl Encoders {
    /// Makes the encoders for the tasks that copy no file.
    fn for_tasks(tasks: &[Task]) -> Result<Self> {
        let mut encoders = Vec::new();
        for FileType { encoding, original } in tasks.iter().map(|task| task.file_type) {
            if original.is_none() && encoders.iter().all(|(other, _)| *other != encoding) {
                let encoder = Encoder::new(encoding).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
                encoders.push((encoding, encoder));
            }
        }
        Ok(Self(encoders))
    }

    fn of(&self, task: &Task) -> &Encoder {
        let found = self.0.iter().find(|(encoding, _)| *encoding == task.file_type.encoding);
        &found.expect("every file that is not copied has an encoder").1
    }
}

impl Task<'_> {
    /// The file's key in the cache, and the file itself if it needs no encoding.
    fn key_and_file(&self, atlas: &ScaledAtlas, cache: EncodeCache) -> (u128, Option<EncodedPage>) {
        if let Some(original) = self.file_type.original {
            let copy = EncodedPage { chunks: vec![original.bytes.clone()], lost_colours: false, psnr: None };
            return (original.hash, Some(copy));
        }
        let encoding = self.file_type.encoding;
        let key_of = |task: &Self| cache::page_key(&atlas.layout.pages[task.page], task.compositor(atlas), encoding);
        let mut key = key_of(self);
        for neighbour in self.neighbours(atlas) {
            let mut both = CacheKey::of_program(encoding.effort);
            both.add_hash(key);
            both.add_hash(key_of(&neighbour));
            key = both.finish();
        }
        (key, (cache.find_page)(key))
    }

    /// The same file of each other page that holds the frame before or after one of this page's frames.
    ///
    /// They matter only under `gpu-quality`, where equal pixels on two pages would otherwise get different errors.
    fn neighbours(&self, atlas: &ScaledAtlas) -> Vec<Self> {
        let encoding = self.file_type.encoding;
        if encoding.gpu_quality == Encoding::BEST_GPU_QUALITY {
            return Vec::new();
        }
        let mut pages = BTreeSet::new();
        for sequence in atlas.sequences {
            let frame_pages = sequence.frames.iter().map(|&frame| atlas.page_of(frame));
            for (page, next) in frame_pages.clone().zip(frame_pages.cycle().skip(1)) {
                if page == self.page || next == self.page {
                    pages.extend([page, next]);
                }
            }
        }
        pages.remove(&self.page);
        pages.retain(|&page| atlas.page_types[page].files(self.map).iter().any(|file| file.encoding == encoding));
        pages.into_iter().map(|page| Self { page, ..*self }).collect()
    }

    /// The page as this file shows it.
    fn scene<'a>(&self, atlas: &ScaledAtlas<'a>) -> Scene<'a> {
        let scene_of = |task: &Self| task.compositor(atlas).scene(&atlas.layout.pages[task.page]);
        Scene { neighbours: self.neighbours(atlas).iter().map(scene_of).collect(), ..scene_of(self) }
    }

    /// What draws the page for this file.
    fn compositor<'a>(&self, atlas: &ScaledAtlas<'a>) -> Compositor<'a> {
        let options = atlas.options;
        let bleed_depth = options.bleed_depth(atlas.page_types[self.page].kind);
        let (layer, bleed) = match self.map {
            None => (PageLayer::Colour, bleed_depth),
            Some(index) if options.map[index].is_normal() => (PageLayer::Normals(index), options.bleed.max(1)),
            Some(index) => (PageLayer::Map(index), bleed_depth),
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
    for EncodedFile { page, map, encoding, psnr, download_bytes, file, cache_entry } in files {
        let path = &file.path;
        if cache_entry.lost_colours {
            warnings.push(
                diagnostic!(ColoursLost, "{path} has more than 256 colours, so some changed").of_option("pixel-format"),
            );
        }
        if let Some(psnr) = psnr.filter(|&psnr| psnr < VISIBLE_LOSS) {
            let fix = match encoding.image_format.codec() {
                Some(Codec::Bc5) if encoding.content == PageContent::Colour => {
                    format!("choose a codec with more than red and green as {}", setting("image-format"))
                }
                Some(_) if encoding.gpu_quality < Encoding::BEST_GPU_QUALITY => {
                    format!("raise {} or choose a finer codec as {}", setting("gpu-quality"), setting("image-format"))
                }
                Some(_) => format!("choose a finer codec as {}", setting("image-format")),
                None => format!("raise {}", setting("quality")),
            };
            warnings.push(diagnostic!(
                VisibleLoss,
                "{path} differs visibly from the art, at {psnr} dB; {fix}, or for pixel art take a lossless format"
            ));
        }
        let described = &description.pages[page];
        let size = Size::new(described.atlas.w, described.atlas.h);
        let report = PageReport {
            file: path.clone(),
            scale: described.atlas.scale,
            w: size.w,
            h: size.h,
            fill: (description.fill(described) * 1e4).round() / 1e4,
            bytes: file.len(),
            download_bytes,
            map: map.map(|kind| kind.name.clone()),
            format: encoding.image_format,
            gpu_bytes: encoding.gpu_bytes(size),
            psnr,
        };
        pages.push(PageFile { file, report, cache_entry, page, encoding });
    }
    pages
}
