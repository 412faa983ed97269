//! Layouts for mipmaps. The levels are those that an engine makes of a page: plain averages of squares.

use image::{Rgba, RgbaImage};
use proptest::prelude::*;

use crate::support::*;

fn colour_of(number: usize) -> [u8; 3] {
    [40 + number as u8 * 20, 200, 90]
}

/// The pixels of the page that bilinear filtering takes into account, at a level, anywhere in a sprite's rectangle.
fn footprint(sandbox: &Sandbox, name: &str, level: u32) -> Vec<[u8; 4]> {
    let (page, entry, texel) = (sandbox.image("out/atlas.png"), sandbox.entry("out/atlas.json", name), 1 << level);
    let span = |start: &str, length: &str, side: u32| {
        let (start, end) = (number(&entry, start), number(&entry, start) + number(&entry, length));
        let last = (2 * end + texel).div_ceil(2 * texel);
        ((2 * start).saturating_sub(texel) / (2 * texel) * texel)..(last * texel).min(side)
    };
    let (columns, rows) = (span("x", "w", page.width()), span("y", "h", page.height()));
    rows.flat_map(|y| columns.clone().map(move |x| (x, y))).map(|point| page[point].0).collect()
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn opaque_tiles_do_not_mix_at_any_promised_level(
        sizes in proptest::collection::vec((1..30u32, 1..30u32), 2..8),
        (levels, extrude, padding, align) in (1..5u32, 0..6u32, 0..9u32, 1..4u32),
        flags in proptest::sample::subsequence(&["--rotate", "--keep-layout", "--border 1", "--alpha premultiply"], 0..4),
    ) {
        let sandbox = Sandbox::new();
        let opaque = |at: usize| [colour_of(at)[0], 200, 90, 255];
        for (at, &(w, h)) in sizes.iter().enumerate() {
            sandbox.png(format!("art/{at}x.png"), &solid(w, h, opaque(at)));
        }
        let spacing = format!("--extrude {extrude} --padding {padding} --align {align}");
        sandbox.ok(&format!("pack art --format json --mipmaps {levels} {spacing} {}", flags.join(" ")));
        sandbox.assert_rebuilds("art", "out");
        for at in 0..sizes.len() {
            for level in 0..=levels {
                assert!(footprint(&sandbox, &format!("{at}x.png"), level).iter().all(|&pixel| pixel == opaque(at)), "{at}, {level}");
            }
        }
    }
}

#[test]
fn without_the_option_they_do_mix() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(9, 9, RED)).png("art/b.png", &solid(9, 9, [0, 0, 255, 255])).ok("pack art");
    assert!(footprint(&sandbox, "a.png", 2).contains(&[0, 0, 255, 255]));
}

#[test]
fn no_black_lies_beside_what_is_visible() {
    let sandbox = Sandbox::new();
    for (at, radius) in [3, 6, 7].into_iter().enumerate() {
        let [red, green, blue] = colour_of(at);
        let is_inside = |x: u32, y: u32| x.abs_diff(21).pow(2) + y.abs_diff(18).pow(2) <= radius * radius;
        sandbox.png(
            format!("art/{at}x.png"),
            &RgbaImage::from_fn(45, 45, |x, y| Rgba(if is_inside(x, y) { [red, green, blue, 200] } else { CLEAR })),
        );
    }
    sandbox.ok("pack art --mipmaps 3 --trim-symmetric");
    sandbox.assert_rebuilds("art", "out");
    for at in 0..3 {
        assert!(footprint(&sandbox, &format!("{at}x.png"), 3).iter().all(|pixel| pixel[..3] == colour_of(at)), "{at}");
    }
}

#[test]
fn frames_sit_alike_on_the_grid() {
    let sandbox = Sandbox::new();
    for frame in 0..4 {
        let mut canvas = on_canvas(50, 43, 20, 20, &pattern(9, 9, 0));
        canvas[(3 + frame * 3, 42 - frame * 5)].0 = RED;
        sandbox.png(format!("art/w_{frame}.png"), &canvas);
    }
    sandbox.ok("pack art --mipmaps 3 --format json,libgdx,spine");
    sandbox.assert_rebuilds("art", "out");
    for frame in 0..4 {
        let entry = sandbox.entry("out/atlas.json", &format!("w_{frame}.png"));
        assert!(["x", "y", "cropX", "cropY"].iter().all(|key| number(&entry, key).is_multiple_of(8)), "{entry}");
    }
    for file in ["gdx", "spine"] {
        assert!(sandbox.text(&format!("out/atlas.{file}.atlas")).contains("\nfilter: MipMapLinearLinear, Linear\n"));
    }
    sandbox.exits(2, "pack art --mipmaps 8").reports(&["invalid-value"]).says(&["--mipmaps: ", "0 to 7"]);
}
