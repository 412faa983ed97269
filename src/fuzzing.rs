//! Entries for the targets in `fuzz/`. They exist only under `--cfg fuzzing`.

use std::path::Path;

use super::claims::Claims;
use super::{check_on_page, detect, libgdx, restore};
use crate::config::Config;
use crate::mlem::Pivots;
use crate::model::{ALPHA, Image, Size};

/// Large canvases would spend the fuzzer's time on zeros.
const MOST_PIXELS: u64 = 1 << 14;

/// Runs a reader, and restores the regions that it finds.
fn read(read: impl FnOnce(&mut Claims) -> Result<(), String>) {
    let mut claims = Claims::default();
    let _ = read(&mut claims);
    let size = Size::new(48, 32);
    let page = Image { size, pixels: vec![ALPHA; size.area() as usize] };
    for (premultiplied, regions) in claims.pages.iter().map(|page| (page.premultiplied, &page.regions)) {
        for region in regions.iter().filter(|region| check_on_page(region, size).is_ok()).take(8) {
            assert!(region.pivot.is_none_or(|(x, y)| x.is_finite() && y.is_finite()));
            let canvas = Size::new(region.src_w, region.src_h);
            if canvas.area() <= MOST_PIXELS {
                let sprite = restore(&page, region, premultiplied);
                assert_eq!((sprite.size, sprite.pixels.len() as u64), (canvas, canvas.area()));
                assert_eq!(sprite.pixels.iter().filter(|&&pixel| pixel == ALPHA).count() as u32, region.w * region.h);
            }
        }
    }
}

/// An `.atlas` file, whose format is found by content.
pub fn mlem(text: &str) {
    let pivots = if text.len().is_multiple_of(2) { Pivots::Absolute } else { Pivots::Relative };
    read(|claims| detect::read(Path::new("fuzz.atlas"), text, pivots, claims));
}

/// libGDX and Spine.
pub fn libgdx(text: &str) {
    read(|claims| libgdx::read(text, claims));
}

/// Our JSON and TexturePacker's.
pub fn json(text: &str) {
    read(|claims| detect::read_json(text, claims));
}

/// Sparrow's XML and the plist of Cocos2d.
pub fn xml(text: &str) {
    read(|claims| detect::read_xml(text, claims));
}

/// `atlasmith.toml`.
pub fn config(text: &str) {
    let _ = Config::parse(text, Path::new("atlasmith.toml"));
}
