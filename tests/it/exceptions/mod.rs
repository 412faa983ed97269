//! Rules that make exceptions for single sprites, and atlases whose pages differ in type.

mod engines;
mod kept;
mod mixed;
mod pages;
mod sprites;

use std::collections::BTreeMap;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, Rgba, RgbaImage};
use serde_json::Value;

use crate::support::*;

fn rule(glob: &str, lines: &str) -> String {
    format!("[[rule]]\nmatch = '{glob}'\n{lines}\n")
}

/// Smooth, opaque colours, which lossy formats keep well.
fn photo(w: u32, h: u32, blue: u8) -> RgbaImage {
    RgbaImage::from_fn(w, h, |x, y| Rgba([(x * 200 / w) as u8, (y * 200 / h) as u8, blue, 255]))
}

/// Distinct colours with distinct alpha, which no lossy format keeps.
fn glyph(w: u32, h: u32, seed: u32) -> RgbaImage {
    let mut image = pattern(w, h, seed);
    image.pixels_mut().for_each(|pixel| pixel[3] = pixel[1] | 1);
    image
}

fn jpeg_bytes(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    DynamicImage::from(image.clone()).into_rgb8().write_with_encoder(JpegEncoder::new(&mut bytes)).unwrap();
    bytes
}

/// A sprite as the JSON files in `out` state it.
#[derive(Debug, PartialEq)]
struct Placed {
    /// The object `atlas` of its page.
    page: Value,
    entry: Value,
}

impl Placed {
    fn file(&self) -> &str {
        self.page["name"].as_str().unwrap()
    }

    fn page_size(&self) -> [u32; 2] {
        ["w", "h"].map(|key| number(&self.page, key))
    }

    fn rect(&self) -> [u32; 4] {
        ["x", "y", "w", "h"].map(|key| number(&self.entry, key))
    }

    /// The visible pixels of the sprite on its untrimmed canvas.
    fn pixels(&self, sandbox: &Sandbox) -> RgbaImage {
        rebuild(&sandbox.image(&format!("out/{}", self.file())), &self.entry)
    }
}

/// The sprites of all pages in `out` at one scale, by their names.
fn placed_at(sandbox: &Sandbox, scale: f64) -> BTreeMap<String, Placed> {
    let mut sprites = BTreeMap::new();
    for name in sandbox.names("out").iter().filter(|name| name.ends_with(".json")) {
        let data = sandbox.json(&format!("out/{name}"));
        for entry in data["atlasImages"].as_array().into_iter().flatten().filter(|_| data["atlas"]["scale"] == scale) {
            let placed = Placed { page: data["atlas"].clone(), entry: entry.clone() };
            assert!(sprites.insert(entry["name"].as_str().unwrap().to_owned(), placed).is_none(), "{entry}");
        }
    }
    sprites
}

fn placed(sandbox: &Sandbox) -> BTreeMap<String, Placed> {
    placed_at(sandbox, 1.0)
}

/// The names of the files of pages in `out`, with spaces between them.
fn page_files(sandbox: &Sandbox) -> String {
    let mut names = sandbox.names("out");
    names.retain(|name| [".png", ".jpg", ".webp", ".ktx", ".ktx2", ".dds"].iter().any(|end| name.ends_with(end)));
    names.join(" ")
}

/// Asserts that the `depth` pixels around a sprite's rectangle go on as the rectangle does when it is tiled.
#[track_caller]
fn assert_continues(page: &RgbaImage, [left, top, w, h]: [u32; 4], depth: u32, wrap: &str) {
    // The indexes of one period of the tiling.
    let period = |side: u32| -> Vec<u32> {
        if wrap == "repeat" { (0..side).collect() } else { (0..side).chain((0..side).rev()).collect() }
    };
    let source = |period: &[u32], at: u32| period[(at + depth * (period.len() as u32 - 1)) as usize % period.len()];
    let (columns, rows) = (period(w), period(h));
    assert!(left >= depth && top >= depth, "the tile is at {left},{top}");
    for (x, y) in (0..w + 2 * depth).flat_map(|x| (0..h + 2 * depth).map(move |y| (x, y))) {
        let expected = page[(left + source(&columns, x), top + source(&rows, y))];
        assert_eq!(page[(left + x - depth, top + y - depth)], expected, "{wrap} at {x},{y}");
    }
}

/// A sandbox with a sprite for each kind of page, and the rules that put them there.
fn mixed_art() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.png("art/hero.png", &photo(24, 20, 50)).png("art/tree.png", &photo(12, 28, 90));
    sandbox.png("art/font.png", &glyph(9, 7, 1)).write("art/sky.jpg", jpeg_bytes(&photo(64, 32, 200)));
    (sandbox, rule("font", "lossless = true") + &rule("sky", "own-page = true"))
}

/// Writes a config that reads every type of art, with these options and then these rules.
fn configure<'a>(sandbox: &'a Sandbox, options: &str, rules: &str) -> &'a Sandbox {
    sandbox.config(&format!("input-types = 'all'\n{options}\n{rules}"))
}
