//! Existing atlases as inputs of `pack` and `unpack`.

mod converting;
mod formats;
mod oddities;
mod pages;
mod unpack;

use image::RgbaImage;

use crate::support::{Finished, Sandbox, visible};

/// A Sparrow file with these elements.
fn sparrow(page: &str, elements: &str) -> String {
    format!(r#"<TextureAtlas imagePath="{page}">{elements}</TextureAtlas>"#)
}

/// A property list with these keys in its root.
fn plist(keys: &str) -> String {
    format!(r#"<?xml version="1.0"?><plist version="1.0"><dict>{keys}</dict></plist>"#)
}

/// Asserts that both commands find exactly these sprites and say the same phrases, which may be codes in
/// brackets. Returns what `pack` said.
#[track_caller]
fn assert_gives(sandbox: &Sandbox, arguments: &str, sprites: &[(&str, &RgbaImage)], phrases: &[&str]) -> Finished {
    let _ = std::fs::remove_dir_all(sandbox.path("loose"));
    let unpacked = sandbox.ok(&format!("unpack {arguments} -o loose")).says(phrases);
    if phrases.is_empty() {
        unpacked.without_warnings();
    }
    let packed = sandbox.ok(&format!("pack {arguments} --format json")).says(phrases);
    assert_eq!(
        (sandbox.names("loose").len(), sandbox.sprite_names("out/atlas.json").len()),
        (sprites.len(), sprites.len())
    );
    for &(name, image) in sprites {
        assert!(sandbox.sprite(name) == visible(image), "{name} of {arguments}, packed");
        assert!(
            visible(&sandbox.image(&format!("loose/{name}.png"))) == visible(image),
            "{name} of {arguments}, unpacked"
        );
    }
    packed
}
