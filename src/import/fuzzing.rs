//! Runs each reader on a text, and restores the regions that it finds. It exists only under `--cfg fuzzing`.

use std::path::Path;

use super::findings::Findings;
use super::{Region, detect, libgdx};
use crate::mlem::Pivots;
use crate::model::{ALPHA, Diagnostic, Image, Size};

/// Large canvases would spend the fuzzer's time on zeros.
const MOST_PIXELS: u64 = 1 << 14;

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

fn check_restores(opaque: &Image, region @ Region { image, .. }: &Region, premultiplied: bool) {
    assert!(image.pivot.is_none_or(|(x, y)| x.is_finite() && y.is_finite()));
    let canvas = Size::new(image.src_w, image.src_h);
    assert!(
        image.nine_slice.is_none_or(|nine| nine.left + nine.right <= canvas.w && nine.top + nine.bottom <= canvas.h)
    );
    if canvas.area() <= MOST_PIXELS {
        let sprite = region.restore(opaque, premultiplied);
        assert_eq!((sprite.size, sprite.pixels.len() as u64), (canvas, canvas.area()));
        let drawn = sprite.pixels.iter().filter(|&&pixel| pixel == ALPHA).count() as u64;
        let [stored, _] = region.reach(opaque.size);
        // A mesh leaves some of its rectangle out, and pieces may overlap.
        assert!(drawn == stored || (drawn < stored && (image.mesh.is_some() || !image.pieces.is_empty())));
    }
}
