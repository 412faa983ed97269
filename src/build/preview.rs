//! The pages as a browser can show them: an exact one, and what each lossy file makes of it.

use super::describe::Variant;
use super::pages;
use crate::encode::gpu;
use crate::export::PreviewPage;
use crate::model::{File, Image, Meter, PageReport, Result, Size};

/// `files` are those of the variant's pages, each format after the other.
pub(super) fn pages<'a>(
    variant: &Variant,
    files: impl Iterator<Item = (&'a PageReport, &'a File)>,
    meter: Meter,
) -> Result<Vec<PreviewPage<'a>>> {
    let mut pages = Vec::from_iter(variant.layout.pages.iter().map(|_| PreviewPage::default()));
    for (at, (report, file)) in (0..pages.len()).cycle().zip(files.filter(|(report, _)| report.map.is_none())) {
        pages[at].reports.push(report);
        if report.psnr.is_some() {
            pages[at].lossy.push((report.format, for_browsers(variant, report, file)));
        } else if pages[at].exact.is_empty() {
            pages[at].exact = for_browsers(variant, report, file);
        }
    }
    if pages[0].exact.is_empty() {
        for (page, spare) in pages.iter_mut().zip(pages::encode_for_preview(variant, meter)?) {
            page.exact = spare.file.parts.concat();
        }
    }
    Ok(pages)
}

fn for_browsers(variant: &Variant, report: &PageReport, file: &File) -> Vec<u8> {
    let (bytes, encoding) = (file.parts.concat(), pages::encoding(variant.options, report.format, None));
    gpu::decode(&bytes, encoding, Size::new(report.w, report.h)).map_or(bytes, |image| plain_png(&image))
}

fn plain_png(image: &Image) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size.w, image.size.h);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image.bytes()));
    written.expect("writing to memory cannot fail");
    bytes
}
