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
    sandbox.ok("pack art --no-nine-patch").without_warnings().says(&["3 sprites"]);
    sandbox.assert_rebuilds("art", "out");
    sandbox.ok("pack art --format json,libgdx").without_warnings();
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
    sandbox.ok("pack art");
    for data_file in ["out/atlas.json", "out/atlas.atlas"] {
        sandbox.ok(&format!("pack {data_file} -o again"));
        assert_eq!(sandbox.entry("again/atlas.json", "button.png")["content"], button["content"]);
    }
    sandbox.ok("pack art --scale 2 --filter nearest --trim-names");
    assert_eq!(
        sandbox.entry("out/atlas@2x.json", "button")["content"],
        json!({ "left": 2, "top": 4, "right": 4, "bottom": 2 })
    );
}

#[test]
fn an_image_without_a_frame_is_plain() {
    let sandbox = Sandbox::new();
    let outlined = |mut image: RgbaImage| {
        image::imageops::replace(&mut image, &pattern(4, 4, 1), 1, 1);
        image
    };
    sandbox.png("art/thin.9.png", &pattern(2, 5, 0)).png("art/full.9.png", &pattern(5, 5, 0));
    sandbox.png("art/margin.9.png", &nine_patch([""; 4])).png("art/box.9.png", &outlined(solid(6, 6, BLACK)));
    sandbox.ok("pack art").without_warnings();
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn the_ninth_frame_stays_in_its_animation_even_if_its_outline_looks_like_marks() {
    for ninth in [pattern(12, 10, 9), nine_patch([""; 4]), nine_patch(["", "", "..###", ""])] {
        let sandbox = Sandbox::new();
        let names = Vec::from_iter((1..=12).map(|number| format!("run.{number}.png")));
        for (seed, name) in (1..).zip(&names) {
            sandbox.png(format!("art/{name}"), &pattern(12, 10, seed));
        }
        sandbox.png("art/run.9.png", &ninth).ok("pack art").without_warnings();
        sandbox.assert_rebuilds("art", "out");
        assert_eq!(sandbox.json("out/atlas.json")["animations"], json!({ "run": names }));
        sandbox.png("art/run.9_n.png", &pattern(12, 10, 20));
        sandbox.ok("pack art --map glow=_n --include run.?.png").without_warnings().says(&["9 sprites"]);
        assert!(
            rebuild(&sandbox.image("out/atlas_n.png"), &sandbox.entry("out/atlas.json", "run.9.png"))
                .pixels()
                .any(|pixel| pixel[3] > 0)
        );
    }
}

#[test]
fn androids_red_marks_and_white_frames_are_understood() {
    let sandbox = Sandbox::new();
    let mut with_bounds = nine_patch(["...####", ".##", ".########", ""]);
    for point in [(1, 9), (10, 9), (11, 1), (11, 8)] {
        with_bounds[point].0 = RED;
    }
    let mut white = with_bounds.clone();
    white.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel.0 = [255; 4]);
    sandbox.png("art/red.9.png", &with_bounds).png("art/white.9.png", &white).ok("pack art").without_warnings();
    for name in ["red.png", "white.png"] {
        let entry = sandbox.entry("out/atlas.json", name);
        assert_eq!(entry["nineSlice"], json!({ "left": 3, "top": 1, "right": 3, "bottom": 5 }));
        assert_eq!(entry["content"], json!({ "left": 1, "top": 1, "right": 1, "bottom": 5 }));
        assert!(sandbox.sprite(name) == pattern(10, 8, 0));
    }
}

#[test]
fn a_faulty_frame_is_named() {
    let sandbox = Sandbox::new();
    let mut stained = nine_patch(["..####", "", "", ""]);
    stained[(4, 0)].0 = [9, 9, 9, 255];
    sandbox.png("art/a.9.png", &stained).ok("pack art").reports(&["marks-ignored"]).says(&["a.9.png: pixel 4", "top"]);
    sandbox.assert_rebuilds("art", "out");
    sandbox.png("two/a.9.png", &nine_patch([".##..##", "", "", ""])).ok("pack two").reports(&["marks-ignored"]);
    assert_eq!(sandbox.entry("out/atlas.json", "a.png")["nineSlice"]["right"], 7);
    sandbox.png("two/a.png", &pattern(2, 2, 0)).exits(1, "pack two").reports(&["duplicate-name"]).says(&["`a.png`"]);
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

#[test]
fn the_ninth_frame_stays_a_frame_under_an_overlay() {
    let sandbox = Sandbox::new();
    for name in ["art/run.8.png", "art/run.9.png", "art/button.9.png", "winter/button.9.png"] {
        sandbox.png(name, &nine_patch([".##"; 4]));
    }
    sandbox.config("overlay = 'winter'").ok("build").without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["button.png", "run.8.png", "run.9.png"]);
}
