//! The pages and their maps in a form that a browser can show: each as it should be, and as each lossy file renders it.

use std::collections::HashMap;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::describe::ScaledAtlas;
use super::page_types::PageType;
use super::pages::{self, PageFile};
use crate::decode::decode_own_page;
use crate::encode::{Encoding, Loss, gpu};
use crate::export::viewer::{EXACT, PreviewPage, version_word};
use crate::model::{Error, ErrorKind, Image, ImageFormat, PageId, PixelFormat, ProgressReporter, Rect, Result, Size};
use crate::pack::Placement;
use crate::support::parallel;

/// The pixel formats whose memory the preview compares.
const PIXEL_FORMATS: [PixelFormat; 6] = [
    PixelFormat::Rgba8888,
    PixelFormat::Rgb888,
    PixelFormat::Rgba4444,
    PixelFormat::Rgba5551,
    PixelFormat::Rgb565,
    PixelFormat::Indexed8,
];

/// The pages of one scale, for a browser.
#[derive(Clone)]
pub(crate) struct PreviewPages {
    /// A hash that changes with the files of the pages and their figures, and with nothing else.
    pub key: u128,
    pub pages: Arc<[PreviewPage]>,
}

/// Converts the `files` of an atlas's pages, unless the result is among the `known` ones of the last run.
pub(super) fn for_pages(
    atlas: &ScaledAtlas,
    files: &[PageFile],
    known: &[PreviewPages],
    progress: ProgressReporter,
) -> Result<PreviewPages> {
    let mut pages: Vec<PreviewPage> = Vec::new();
    for (page_type, layout) in atlas.page_types.iter().zip(&atlas.layout.pages) {
        pages.push(page_with_gpu_bytes(page_type, layout.size));
    }
    let key = key_of(files, &pages);
    if let Some(same) = known.iter().find(|known| known.key == key) {
        return Ok(same.clone());
    }
    for file in files {
        let PageFile { page, report, .. } = file;
        let look = if report.psnr.is_some() { report.format.to_string() } else { EXACT.to_owned() };
        let version = version_word(report.map.as_deref(), &look);
        let page = &mut pages[*page];
        page.reports.push(report.clone());
        if page.picture(&version).is_none() {
            let decoded = decode_if_needed(file)?;
            if let Some(decoded) = decoded.as_ref().filter(|_| report.psnr.is_some() && report.map.is_none())
                && page.losses.is_empty()
            {
                page.losses = losses(atlas, file, decoded);
            }
            page.pictures.push((version, for_browser(file, decoded)));
        }
    }
    add_exact_pictures(atlas, &mut pages, progress)?;
    Ok(PreviewPages { key, pages: pages.into() })
}

/// Hashes all that the previews follow from. `pages` need only their figures of memory.
fn key_of(files: &[PageFile], pages: &[PreviewPage]) -> u128 {
    let mut bytes = Vec::new();
    for file in files {
        bytes.extend(file.cache_entry.key.to_le_bytes());
        bytes.extend(file.report.map.as_deref().unwrap_or_default().as_bytes());
    }
    for (_, memory) in pages.iter().flat_map(|page| &page.uncompressed) {
        bytes.extend(memory.to_le_bytes());
    }
    xxh3_128(&bytes)
}

/// A page that has only its figures of memory.
fn page_with_gpu_bytes(page_type: &PageType, size: Size) -> PreviewPage {
    let colour = page_type.colour[0];
    let is_copied_jpeg = colour.original.is_some_and(|original| original.format == ImageFormat::JPG);
    let maps = || page_type.maps.iter().map(|files| files[0].encoding);
    let without_codec = |encoding: Encoding| Encoding { image_format: ImageFormat::PNG, ..encoding }.gpu_bytes(size);
    let mut uncompressed = Vec::new();
    for format in PIXEL_FORMATS {
        let mut encoding = Encoding { pixel_format: format, ..colour.encoding };
        if page_type.kind.is_exact || (is_copied_jpeg && format != PixelFormat::Rgb888) {
            encoding = encoding.exact();
        }
        uncompressed.push((format, without_codec(encoding) + maps().map(without_codec).sum::<u64>()));
    }
    PreviewPage { memory: page_type.gpu_bytes(size), uncompressed, ..PreviewPage::default() }
}

/// Gives an exact picture to each page and map that has only lossy files.
fn add_exact_pictures(atlas: &ScaledAtlas, pages: &mut [PreviewPage], progress: ProgressReporter) -> Result<()> {
    let kinds = &atlas.options.map;
    let mut missing = Vec::new();
    for (id, page) in PageId::of_each(&*pages) {
        for map in [None].into_iter().chain((0..kinds.len()).map(Some)) {
            if page.picture(&version_word(map.map(|index| kinds[index].name.as_str()), EXACT)).is_none() {
                missing.push((id, map));
            }
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    for png in pages::encode_for_preview(atlas, &missing, progress)? {
        let version = version_word(png.map.map(|kind| kind.name.as_str()), EXACT);
        let mut picture = png.file.chunks.concat();
        if png.encoding.premultiplied {
            picture = straight_png(decode_plain(&picture)?);
        }
        pages[png.page].pictures.push((version, picture));
    }
    Ok(())
}

/// The pixels of a page's file, unless it is exact and a browser shows it as it is.
fn decode_if_needed(PageFile { file, report, encoding, .. }: &PageFile) -> Result<Option<Image>> {
    if encoding.image_format.codec().is_some() {
        Ok(gpu::decode(&file.chunks.concat(), *encoding, Size::new(report.w, report.h)))
    } else if encoding.premultiplied || report.psnr.is_some() {
        decode_plain(&file.chunks.concat()).map(Some)
    } else {
        Ok(None)
    }
}

fn decode_plain(file: &[u8]) -> Result<Image> {
    let mut image = Image::default();
    decode_own_page(file, &mut image).map_err(|fault| Error::new(ErrorKind::Export, fault))?;
    Ok(image)
}

/// What a lossy file has lost of each tile on its page, by the tile's corner.
fn losses(atlas: &ScaledAtlas, file: &PageFile, decoded: &Image) -> HashMap<[u32; 2], Loss> {
    let exact = pages::exact_pixels(atlas, file);
    let loss_of = |placement: &Placement| {
        let rect =
            Rect::new(placement.x, placement.y, atlas.tiles.list[placement.tile].size.rotated_if(placement.rotated));
        ([rect.x, rect.y], Loss::inside(rect, &exact, decoded, file.encoding.premultiplied))
    };
    parallel::map(&atlas.layout.pages[file.page].placements, loss_of).into_iter().collect()
}

/// A page's file as one that a browser shows with the same pixels. `decoded` is from [`decode_if_needed`].
fn for_browser(PageFile { file, encoding, .. }: &PageFile, decoded: Option<Image>) -> Vec<u8> {
    match decoded {
        Some(image) if encoding.premultiplied => straight_png(image),
        Some(image) if encoding.image_format.codec().is_some() => plain_png(&image),
        _ => file.chunks.concat(),
    }
}

/// Encodes premultiplied pixels for a browser, which multiplies every image by its alpha.
fn straight_png(mut image: Image) -> Vec<u8> {
    image.divide_by_alpha();
    plain_png(&image)
}

/// Encodes an image as an RGBA PNG, quickly.
pub(crate) fn plain_png(image: &Image) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size.w, image.size.h);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image.bytes()));
    written.expect("writing to memory cannot fail");
    bytes
}
