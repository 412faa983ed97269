//! Runs each reader on a text, and restores the regions that it finds. It exists only under `--cfg fuzzing`.

use std::path::Path;

use super::findings::Findings;
use super::{Region, detect, libgdx};
use crate::mlem::Pivots;
use crate::model::{ALPHA, Diagnostic, Image, Size};

/// The largest canvas that is restored. Larger ones would spend the fuzzer's time on zeros.
const MAX_CANVAS_PIXELS: u64 = 1 << 14;

pub(crate) fn mlem(text: &str) {
    let pivots = if text.len().is_multiple_of(2) { Pivots::Absolute } else { Pivots::Relative };
    run(|findings| detect::read(Path::new("fuzz.atlas"), text.as_bytes(), pivots, findings));
}

pub(crate) fn libgdx(text: &str) {
    run(|findings| libgdx::read(text, findings));
}

pub(crate) fn json(text: &str) {
    run(|findings| detect::read_json(text, "fuzz", findings));
}

pub(crate) fn xml(text: &str) {
    run(|findings| detect::read_xml(text, findings));
}

pub(crate) fn binary_plist(bytes: &[u8]) {
    run(|findings| detect::read(Path::new("fuzz.plist"), bytes, Pivots::Absolute, findings));
}

/// Runs a reader, and then everything that uses its findings, whether it has failed or not.
fn run(read: impl FnOnce(&mut Findings) -> Result<(), Diagnostic>) {
    let mut findings = Findings::default();
    let _ = read(&mut findings);
    let size = Size::new(48, 32);
    let opaque = Image { size, pixels: vec![ALPHA; size.area() as usize] };
    for page in &findings.pages {
        for region in page.regions.iter().take(8) {
            check_restores(&opaque, region, page.facts.premultiplied);
        }
    }
    findings.take_animations();
    findings.into_warnings();
}

/// Asserts that a region has sound numbers, and that restoring it from an opaque page gives the right pixels.
fn check_restores(opaque: &Image, region: &Region, premultiplied: bool) {
    let image = &region.image;
    assert!(image.pivot.is_none_or(|(x, y)| x.is_finite() && y.is_finite()));
    let canvas = region.canvas_size();
    assert!(
        image.nine_slice.is_none_or(|nine| nine.left + nine.right <= canvas.w && nine.top + nine.bottom <= canvas.h)
    );
    if canvas.area() <= MAX_CANVAS_PIXELS {
        let sprite = region.restore(opaque, premultiplied);
        assert_eq!((sprite.size, sprite.pixels.len() as u64), (canvas, canvas.area()));
        let drawn = sprite.pixels.iter().filter(|&&pixel| pixel == ALPHA).count() as u64;
        let stored = region.coverage(opaque.size).inside;
        // A mesh leaves some of its rectangle out, and pieces may overlap.
        assert!(drawn == stored || (drawn < stored && (image.mesh.is_some() || !image.pieces.is_empty())));
    }
}
