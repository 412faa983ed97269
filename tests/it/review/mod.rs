//! `audit` and `diff`. `tests/engines/review.test.mjs` opens their web pages.

mod audit;
mod diff;
mod since;

use image::{Rgba, RgbaImage};
use serde_json::Value;

use crate::support::*;

/// What a command that succeeds prints with `--json`.
#[track_caller]
fn report(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.ok(&format!("{arguments} --json")).stdout).unwrap()
}

/// An opaque picture with ramps and a little grain, which every codec keeps well. Seeds differ in their colours.
fn painting(w: u32, h: u32, seed: u32) -> RgbaImage {
    let grain = pattern(w, h, seed);
    RgbaImage::from_fn(w, h, |x, y| {
        let ramps =
            [x * 100 / w + seed * 37 % 140, y * 100 / h + seed * 83 % 140, (x + y) * 60 / (w + h) + seed * 59 % 180];
        let [red, green, blue] = ramps.map(|ramp| (ramp + u32::from(grain[(x, y)][0] % 6)) as u8);
        Rgba([red, green, blue, 255])
    })
}

/// A round light that fades to nothing at its edge.
fn glow(side: u32) -> RgbaImage {
    let radius = side as f32 / 2.0;
    RgbaImage::from_fn(side, side, |x, y| {
        let distance = (x as f32 + 0.5 - radius).hypot(y as f32 + 0.5 - radius) / radius;
        Rgba([255, 200, 80, (255.0 * (1.0 - distance.min(1.0).powi(2)).powi(2)) as u8])
    })
}

/// A small picture in the middle of a large canvas, with pixels of this alpha in two corners.
fn coin_with_corners(side: u32, alpha: u8) -> RgbaImage {
    let mut coin = on_canvas(side, side, side / 2, side / 2, &pattern(32, 32, 90));
    coin[(0, 0)] = Rgba([9, 9, 9, alpha]);
    coin[(side - 1, side - 1)] = Rgba([9, 9, 9, alpha]);
    coin
}
