//! `.9.png` files, and the scaling of nine-slices.

use image::RgbaImage;
use serde_json::json;

use crate::support::*;

const BLACK: [u8; 4] = [0, 0, 0, 255];

/// A picture of 10x8 in a frame. The marks of the top, left, bottom and right edges are drawn as `#`.
pub fn nine_patch([top, left, bottom, right]: [&str; 4]) -> RgbaImage {
    let mut image = on_canvas(12, 10, 1, 1, &pattern(10, 8, 0));
    let marks = |edge: &str| Vec::from_iter((1..).zip(edge.chars()).filter(|&(_, c)| c == '#').map(|(at, _)| at));
    for (edge, y) in [(top, 0), (bottom, 9)] {
        marks(edge).into_iter().for_each(|x| image[(x, y)].0 = BLACK);
    }
    for (edge, x) in [(left, 0), (right, 11)] {
        marks(edge).into_iter().for_each(|y| image[(x, y)].0 = BLACK);
    }
    image
}

#[test]
fn the_frame_becomes_borders_and_a_content_area() {
    let sandbox = Sandbox::new();
    sandbox.png("art/button.9.png", &nine_patch(["...####", ".##", ".#######", "..#####"]));
    sandbox
        .png("art/bar.9.PNG", &nine_patch(["..#", "", "#####", ""]))
        .png("art/same.9.png", &nine_patch([".#", ".#", ".#", ".#"]));
    sandbox
        .ok("pack art")
        .reports(&["nine-patch-as-sprite"])
        .says(&[": bar.9.PNG, button.9.png, same.9.png;", "--nine-patch"]);
    sandbox.ok("pack art --nine-patch --format json,libgdx").without_warnings();
    assert!(sandbox.sprite("button.png") == pattern(10, 8, 0));
    let button = sandbox.entry("out/atlas.json", "button.png");
    assert_eq!(button["nineSlice"], json!({ "left": 3, "top": 1, "right": 3, "bottom": 5 }));
    assert_eq!(button["content"], json!({ "left": 1, "top": 2, "right": 2, "bottom": 1 }));
    let gdx = sandbox.text("out/atlas.gdx.atlas");
    for lines in [
        "split: 3, 3, 1, 5\n  pad: 1, 2, 2, 1\n",
        "split: 2, 7, 0, 0\n  pad: 0, 5, -1, -1\n",
        "split: 1, 8, 1, 6\n  orig",
    ] {
        assert!(gdx.contains(lines), "no {lines} in {gdx}");
    }
    sandbox.ok("pack art --nine-patch");
    for data_file in ["out/atlas.json", "out/atlas.atlas"] {
        sandbox.ok(&format!("pack {data_file} -o again"));
        assert_eq!(sandbox.entry("again/atlas.json", "button.png")["content"], button["content"]);
    }
    sandbox.ok("pack art --nine-patch --scale 2 --filter nearest --trim-names");
    assert_eq!(
        sandbox.entry("out/atlas@2x.json", "button")["content"],
        json!({ "left": 2, "top": 4, "right": 4, "bottom": 2 })
    );
}

#[test]
fn a_faulty_frame_is_named() {
    let sandbox = Sandbox::new();
    let mut stained = nine_patch(["..####", "", "", ""]);
    stained[(4, 0)].0 = RED;
    sandbox.png("art/a.9.png", &stained).png("art/b.9.png", &pattern(2, 5, 0)).png("art/c.9.png", &pattern(5, 5, 0));
    sandbox.exits(1, "pack art --nine-patch").reports(&["invalid-nine-slice"]).says(&[
        "a.9.png: pixel 4",
        "top",
        "b.9.png: ",
        "2x5",
        "c.9.png: pixel 1",
    ]);
    sandbox
        .png("two/a.9.png", &nine_patch([".##..##", "", "", ""]))
        .ok("pack two --nine-patch")
        .reports(&["marks-ignored"]);
    assert_eq!(sandbox.entry("out/atlas.json", "a.png")["nineSlice"]["right"], 7);
    sandbox
        .png("two/a.png", &pattern(2, 2, 0))
        .exits(1, "pack two --nine-patch")
        .reports(&["duplicate-name"])
        .says(&["`a.png`"]);
}

#[test]
fn each_part_scales_apart_and_keeps_a_pixel() {
    let sandbox = Sandbox::new();
    let white = [255; 4];
    for (side, border) in [(7, 3), (3, 1), (20, 1), (9, 4), (12, 5)] {
        let panel = |side: u32, start: u32, end: u32| {
            RgbaImage::from_fn(side, side, |x, y| {
                image::Rgba(if [x, y].iter().all(|at| (start..side - end).contains(at)) { white } else { BLACK })
            })
        };
        sandbox.png("art/panel.png", &panel(side, border, border));
        sandbox
            .config(&format!("scale = [0.25, 0.5, 0.7, 1.5, 3]\n[[rule]]\nmatch = 'panel'\nnine-slice = {border}"))
            .ok("build");
        for scale in ["0.25", "0.5", "0.7", "1.5", "3"] {
            let entry = sandbox.entry(&format!("out/atlas@{scale}x.json"), "panel.png");
            let (left, right, width) =
                (number(&entry["nineSlice"], "left"), number(&entry["nineSlice"], "right"), number(&entry, "srcW"));
            assert!(left > 0 && left == right && left + right < width, "{entry}");
            assert!(
                rebuild(&sandbox.image(&format!("out/atlas@{scale}x.png")), &entry) == panel(width, left, right),
                "{entry}"
            );
        }
    }
}
