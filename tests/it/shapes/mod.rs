//! Pieces, meshes and hit areas.

mod formats;
mod geometry;
mod kept;
mod pieces;
mod polygons;

use std::collections::BTreeMap;

use image::{Rgba, RgbaImage};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

const JSON: &str = "out/atlas.json";

/// The pattern wherever `is_inside`.
fn stencilled(w: u32, h: u32, seed: u32, is_inside: impl Fn(u32, u32) -> bool) -> RgbaImage {
    let pattern = pattern(w, h, seed);
    RgbaImage::from_fn(w, h, |x, y| if is_inside(x, y) { pattern[(x, y)] } else { Rgba(CLEAR) })
}

/// A bar along the top and one down the left, from 3, 4 to 63, 64.
fn hook(seed: u32) -> RgbaImage {
    stencilled(70, 66, seed, |x, y| (3..63).contains(&x) && (4..64).contains(&y) && (x < 13 || y < 12))
}

/// Has `art/a.png`, a hook, and a square that fits inside it. Alone, its two bars would take no smaller page.
pub fn with_a_hook() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1)).png("art/square.png", &pattern(40, 40, 9));
    sandbox
}

/// Discs, rings, bars, dust and single pixels, of which there may be none. Sprites of one seed agree where both show.
fn any_sprite() -> impl Strategy<Value = RgbaImage> {
    let stroke = (0..6u32, 0..90u32, 0..90u32, 1..24u32);
    (1..90u32, 1..90u32, 0..2u32, proptest::collection::vec(stroke, 0..5)).prop_map(|(w, h, seed, strokes)| {
        let mut image = stencilled(w, h, seed, |x, y| {
            strokes.iter().any(|&(kind, at_x, at_y, size)| {
                let (across, down) = (x.abs_diff(at_x % w), y.abs_diff(at_y % h));
                let distance = (across * across + down * down).isqrt();
                match kind {
                    0 => distance < size,
                    1 => (size..size + 3).contains(&distance),
                    2 => across < size / 4 + 1 || down < size / 8,
                    3 => across == down,
                    4 => distance < 2 * size && (x * 7919 + y * y * 104_729 + at_x) % 11 < 3,
                    _ => distance == 0,
                }
            })
        });
        image
            .enumerate_pixels_mut()
            .filter(|(x, _, pixel)| x % 9 == 4 && pixel[3] > 0)
            .for_each(|(.., pixel)| pixel[3] = 90);
        image
    })
}

struct Placed {
    entry: Value,
    /// The `atlas` object of its page.
    page: Value,
}

/// The sprites of every page and scale, by scale and name.
fn placed_in(sandbox: &Sandbox, folder: &str) -> BTreeMap<(String, String), Placed> {
    let mut all = BTreeMap::new();
    for file in sandbox.names(folder).iter().filter(|name| name.ends_with(".json")) {
        let data = sandbox.json(&format!("{folder}/{file}"));
        for entry in data["atlasImages"].as_array().into_iter().flatten() {
            let key = (data["atlas"]["scale"].to_string(), entry["name"].as_str().unwrap().to_owned());
            assert!(all.insert(key, Placed { entry: entry.clone(), page: data["atlas"].clone() }).is_none());
        }
    }
    all
}

/// Each as `x`, `y`, `w`, `h`, `cropX` and `cropY`.
fn pieces_of(entry: &Value) -> Vec<[u32; 6]> {
    let pieces = entry["pieces"].as_array().into_iter().flatten();
    pieces.map(|piece| ["x", "y", "w", "h", "cropX", "cropY"].map(|key| number(piece, key))).collect()
}
