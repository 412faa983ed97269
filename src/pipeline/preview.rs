//! The pages in a form that a browser can show: each as it should be, and as each lossy file renders it.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::describe::ScaledAtlas;
use super::pages::{self, PageFile};
use crate::decode::decode_own_page;
use crate::encode::gpu;
use crate::export::viewer::PreviewPage;
use crate::model::{Error, ErrorKind, Image, PageId, ProgressReporter, Result, Size};

/// The pages of one scale, for a browser.
#[derive(Clone)]
pub(crate) struct PreviewPages {
    /// A hash that changes with the files of the pages, and with nothing else.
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
    let keys: Vec<u8> = files.iter().flat_map(|file| file.cache_entry.key.to_le_bytes()).collect();
    let key = xxh3_128(&keys);
    if let Some(same) = known.iter().find(|known| known.key == key) {
        return Ok(same.clone());
    }
    let mut pages: Vec<PreviewPage> = atlas.layout.pages.iter().map(|_| PreviewPage::default()).collect();
    for file in files.iter().filter(|file| file.report.map.is_none()) {
        let page = &mut pages[file.page];
        page.reports.push(file.report.clone());
        if file.report.psnr.is_some() {
            page.lossy.push((file.report.format, convert(file)?));
        } else if page.exact.is_empty() {
            page.exact = convert(file)?;
        }
    }
    let only_lossy: Vec<PageId> =
        PageId::of_each(&pages).filter(|(_, page)| page.exact.is_empty()).map(|(id, _)| id).collect();
    if !only_lossy.is_empty() {
        for png in pages::encode_for_preview(atlas, &only_lossy, progress)? {
            pages[png.page].exact = with_straight_alpha(png.file.chunks.concat(), None, png.encoding.premultiplied)?;
        }
    }
    Ok(PreviewPages { key, pages: pages.into() })
}

/// A page's file as one that a browser shows with the same pixels.
fn convert(page: &PageFile) -> Result<Vec<u8>> {
    let PageFile { ref file, ref report, encoding, .. } = *page;
    let bytes = file.chunks.concat();
    let decoded = gpu::decode(&bytes, encoding, Size::new(report.w, report.h));
    with_straight_alpha(bytes, decoded, encoding.premultiplied)
}

/// Returns `file` if a browser can show it, and otherwise a PNG. `decoded` are its pixels if it is a GPU file.
///
/// A browser multiplies every image by its alpha, so a page that is premultiplied already must be divided first.
fn with_straight_alpha(file: Vec<u8>, decoded: Option<Image>, is_premultiplied: bool) -> Result<Vec<u8>> {
    let mut image = match decoded {
        Some(image) => image,
        None if !is_premultiplied => return Ok(file),
        None => {
            let mut image = Image::default();
            decode_own_page(&file, &mut image).map_err(|fault| Error::new(ErrorKind::Export, fault))?;
            image
        }
    };
    if is_premultiplied {
        image.divide_by_alpha();
    }
    Ok(plain_png(&image))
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
