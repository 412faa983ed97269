//! Entries for the targets in `fuzz/`. They exist only under `--cfg fuzzing`.

use std::path::Path;

use crate::config::Config;
use crate::import::fuzzing as readers;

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

/// A binary plist, a PVR, or a PNG that Xcode has rewritten.
pub fn cocos(bytes: &[u8]) {
    use crate::decode::page;
    readers::binary_plist(bytes);
    if let Some(header) =
        page::header(bytes.to_vec(), Path::new("")).ok().filter(|header| header.size.area() <= 1 << 16)
    {
        assert!(page::decode(bytes.to_vec(), Path::new("")).map_or(true, |image| image.size == header.size));
    }
}

/// An Aseprite file, a GIF, or an animated PNG or WebP.
pub fn art(bytes: &[u8]) {
    crate::decode::fuzz(bytes);
}

/// `atlasmith.toml`.
pub fn config(text: &str) {
    let _ = Config::parse(text, Path::new("atlasmith.toml"));
}
