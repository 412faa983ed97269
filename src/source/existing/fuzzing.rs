//! Runs each reader on a text, and restores the regions that it finds. It exists only under `--cfg fuzzing`.

use std::path::Path;

use super::raw::Findings;
use super::{check_on_page, detect, libgdx, restore};
use crate::mlem::Pivots;
use crate::model::{ALPHA, AtlasImage, Diagnostic, Image, Size};

/// Large canvases would spend the fuzzer's time on zeros.
const MOST_PIXELS: u64 = 1 << 14;

pub(crate) fn mlem(text: &str) {
    let pivots = if text.len().is_multiple_of(2) { Pivots::Absolute } else { Pivots::Relative };
    run(|findings| detect::read(Path::new("fuzz.atlas"), text, pivots, findings));
}

pub(crate) fn libgdx(text: &str) {
    run(|findings| libgdx::read(text, findings));
}

pub(crate) fn json(text: &str) {
    run(|findings| detect::read_json(text, findings));
}

pub(crate) fn xml(text: &str) {
    run(|findings| detect::read_xml(text, findings));
}

fn run(read: impl FnOnce(&mut Findings) -> Result<(), Diagnostic>) {
    let mut findings = Findings::default();
    let _ = read(&mut findings);
    let size = Size::new(48, 32);
    let opaque = Image { size, pixels: vec![ALPHA; size.area() as usize] };
    for page in &findings.pages {
        for region in page.regions.iter().filter(|region| check_on_page(region, size).is_ok()).take(8) {
            check_restores(&opaque, region, page.premultiplied);
        }
    }
}

fn check_restores(opaque: &Image, region: &AtlasImage, premultiplied: bool) {
    assert!(region.pivot.is_none_or(|(x, y)| x.is_finite() && y.is_finite()));
    let canvas = Size::new(region.src_w, region.src_h);
    if canvas.area() <= MOST_PIXELS {
        let sprite = restore(opaque, region, premultiplied);
        assert_eq!((sprite.size, sprite.pixels.len() as u64), (canvas, canvas.area()));
        let drawn = sprite.pixels.iter().filter(|&&pixel| pixel == ALPHA).count() as u64;
        let stored: u64 = region.rects().map(|rect| rect.size().area()).sum();
        // A mesh leaves some of its rectangle out, and pieces may overlap.
        assert!(drawn == stored || (drawn < stored && (region.mesh.is_some() || !region.pieces.is_empty())));
    }
}
