//! The functions that the targets in `fuzz/` call. Each feeds arbitrary input to a reader, which must not panic. They
//! exist only under `--cfg fuzzing`.

use std::path::Path;

use crate::config::Config;
use crate::import::fuzzing as readers;

/// Reads the text as an `.atlas` file, whose format is found by its content.
pub fn mlem(text: &str) {
    readers::mlem(text);
}

/// Reads the text as an atlas of libGDX or Spine.
pub fn libgdx(text: &str) {
    readers::libgdx(text);
}

/// Reads the text as an atlas in our JSON or in TexturePacker's.
pub fn json(text: &str) {
    readers::json(text);
}

/// Reads the text as an atlas in Sparrow's XML or in the plist of Cocos2d.
pub fn xml(text: &str) {
    readers::xml(text);
}

/// Reads the bytes as a binary plist, and as a page such as a PVR or a PNG that Xcode has rewritten. A small page that
/// decodes must have the size that its header states.
pub fn cocos(bytes: &[u8]) {
    use crate::decode::page;
    readers::binary_plist(bytes);
    let Ok(header) = page::header(bytes.to_vec(), Path::new("")) else { return };
    if header.size.area() > 1 << 16 {
        return;
    }
    if let Ok(image) = page::decode(bytes.to_vec(), Path::new("")) {
        assert!(image.size == header.size);
    }
}

/// Decodes the bytes as a file of Aseprite or Photoshop, a GIF, or an animated PNG or WebP.
pub fn art(bytes: &[u8]) {
    crate::decode::fuzz(bytes);
}

/// Parses the text as an `atlasmith.toml`.
pub fn config(text: &str) {
    let _ = Config::parse(text, Path::new("atlasmith.toml"));
}
