//! Has libwebp encode a page too, and keeps the smallest file.

use std::cmp::min_by_key;

use super::libwebp::{self, WebpMethod};
use super::{Progress, lossless, unseen};
use crate::encode::whole::WholePage;
use crate::encode::{EncodedPage, Encoding};
use crate::model::{Diagnostic, Effort, Image};

/// The smallest of the exact files, and of the lossy one if the encoding has a quality. On pixel art, a lossy file is
/// both worse and larger.
pub(super) fn smallest_file(
    page: WholePage,
    encoding: Encoding,
    progress: Progress,
) -> Result<EncodedPage, Diagnostic> {
    let Some(quality) = encoding.quality else {
        let exact = exact_file(&page.image, encoding.effort, progress)?;
        return page.finish(exact, false);
    };
    let (lossy, exact) = rayon::join(
        || lossy_file(&page.image, encoding, quality, progress),
        || exact_file(&page.image, encoding.effort, &|_| {}),
    );
    let lossy = lossy?;
    let exact = exact?;
    if lossy.len() < exact.len() { page.finish(lossy, true) } else { page.finish(exact, false) }
}

fn exact_file(image: &Image, effort: Effort, progress: Progress) -> Result<Vec<u8>, Diagnostic> {
    if effort < Effort::Best {
        return Ok(lossless::encode(&mut image.pixels.clone(), image.size, effort, progress));
    }
    // libwebp wins on soft gradients, and there its quickest level can beat the thorough one.
    let (thorough, (quick, ours)) = rayon::join(
        || libwebp::encode(image, WebpMethod::Lossless { level: 7 }, progress),
        || {
            let quick = libwebp::encode(image, WebpMethod::Lossless { level: 0 }, &|_| {});
            (quick, lossless::encode(&mut image.pixels.clone(), image.size, effort, &|_| {}))
        },
    );
    Ok(min_by_key(ours, min_by_key(thorough?, quick?, Vec::len), Vec::len))
}

fn lossy_file(image: &Image, encoding: Encoding, quality: u32, progress: Progress) -> Result<Vec<u8>, Diagnostic> {
    let level = match encoding.effort {
        Effort::Fast => 1,
        Effort::Default => 4,
        Effort::Best => 5,
    };
    let recoloured = encoding.may_recolour_unseen.then(|| unseen::recoloured(image));
    libwebp::encode(recoloured.as_ref().unwrap_or(image), WebpMethod::Lossy { quality, level }, progress)
}
