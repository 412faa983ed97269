//! Entries for the targets in `fuzz/`. They exist only under `--cfg fuzzing`.

use std::path::Path;

use crate::config::Config;
use crate::source::existing::fuzzing as readers;

/// An `.atlas` file, whose format is found by content.
pub fn mlem(text: &str) {
    readers::mlem(text);
}

/// libGDX and Spine.
pub fn libgdx(text: &str) {
    readers::libgdx(text);
}

/// Our JSON and TexturePacker's.
pub fn json(text: &str) {
    readers::json(text);
}

/// Sparrow's XML and the plist of Cocos2d.
pub fn xml(text: &str) {
    readers::xml(text);
}

/// An Aseprite file, a GIF, or an animated PNG or WebP.
pub fn art(bytes: &[u8]) {
    crate::source::decode::fuzz(bytes);
}

/// `atlasmith.toml`.
pub fn config(text: &str) {
    let _ = Config::parse(text, Path::new("atlasmith.toml"));
}
