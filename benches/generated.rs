//! Sprites for the benchmarks that need no download.

use image::{Rgba, RgbaImage};

/// A blob of a few colours inside a transparent margin, like pixel art. No two seeds give the same one.
pub fn sprite(seed: u32) -> RgbaImage {
    let random = |salt: u32| {
        let mixed = (seed.wrapping_mul(0x9E37_79B1) ^ salt).wrapping_mul(0x85EB_CA6B);
        (mixed ^ (mixed >> 15)).wrapping_mul(0xC2B2_AE35) >> 8
    };
    let half_w = (4 + random(1) % 20) as f32;
    let half_h = (4 + random(2) % 20) as f32;
    RgbaImage::from_fn(56, 56, |x, y| {
        let is_inside = ((x as f32 - 27.5) / half_w).hypot((y as f32 - 27.5) / half_h) < 1.0;
        let [red, green, blue, _] = random(3 + random(100 + x / 3 + y / 2 * 56) % 12).to_le_bytes();
        Rgba(if is_inside { [red, green, blue, 255] } else { [0; 4] })
    })
}
