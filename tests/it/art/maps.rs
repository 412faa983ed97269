//! Normal maps and others.

use image::{Rgba, RgbaImage};
use serde_json::json;

use super::aseprite_writer::{Sprite, cel, layer};
use crate::support::*;

const FLAT: [u8; 4] = [128, 128, 255, 255];

/// The normals of a dome.
pub fn dome(side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let [x, y] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 * 1.3 - 0.65);
        let [red, green, blue] = [x, -y, (1.0 - x * x - y * y).sqrt()].map(|part| ((part + 1.0) * 127.5).round() as u8);
        Rgba([red, green, blue, 255])
    })
}

fn stored(sandbox: &Sandbox, page: &str, name: &str) -> RgbaImage {
    let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| number(&sandbox.entry("out/atlas.json", name), key));
    cut(&sandbox.image(&format!("out/{page}")), x, y, w, h)
}

#[test]
fn maps_take_their_sprites_places_and_decide_what_is_shared() {
    let (sandbox, colour) = (Sandbox::new(), on_canvas(9, 9, 2, 1, &pattern(5, 6, 0)));
    for name in ["a", "b", "c", "d"] {
        sandbox.png(format!("art/{name}.png"), &colour);
    }
    sandbox.png("art/a_n.png", &dome(9)).png("art/b_N.png", &dome(9)).png("art/c_n.png", &pattern(9, 9, 1));
    sandbox.ok("pack art").reports(&["map-as-sprite"]).says(&["a_n.png", "--map normal=_n"]);
    sandbox.png("art/c-glow.png", &pattern(9, 9, 2)).config("map = { normal = '_n', emissive = '-glow' }");
    sandbox.ok("build").without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["a.png", "b.png", "c.png", "d.png"]);
    assert_eq!(
        sandbox.json("out/atlas.json")["atlas"]["maps"],
        json!({ "emissive": "atlas-glow.png", "normal": "atlas_n.png" })
    );
    let place = |name| ["x", "y"].map(|key| number(&sandbox.entry("out/atlas.json", name), key));
    assert!(place("a.png") == place("b.png") && place("a.png") != place("c.png") && place("a.png") != place("d.png"));
    assert!(stored(&sandbox, "atlas_n.png", "a.png") == cut(&dome(9), 2, 1, 5, 6));
    assert!(stored(&sandbox, "atlas-glow.png", "c.png") == cut(&pattern(9, 9, 2), 2, 1, 5, 6));
    assert!(stored(&sandbox, "atlas_n.png", "d.png") == solid(5, 6, FLAT));
    assert!(stored(&sandbox, "atlas-glow.png", "d.png") == solid(5, 6, CLEAR));

    sandbox.ok("pack out/atlas.json -o again").reports(&["not-carried-over"]).says(&["maps"]);

    // A changed map is no cached run, and encodes no other page.
    let report = sandbox.png("art/c_n.png", &pattern(9, 9, 3)).ok("build --json").stdout;
    assert!(report.contains(r#""written":["atlas_n.png",".atlas.atlasmith"]"#), "{report}");
    sandbox.config("include = '?.png'").ok("build");
    assert_eq!(sandbox.names("out"), ["atlas.atlas", "atlas.json", "atlas.png"]);
}

#[test]
fn normals_stay_whole_and_of_unit_length() {
    let sandbox = Sandbox::new();
    let ridges = RgbaImage::from_fn(8, 8, |x, _| Rgba([if x % 2 == 0 { 37 } else { 240 }, 128, 200, 100]));
    sandbox
        .png("art/a.png", &solid(8, 8, [200, 0, 0, 100]))
        .png("art/a_n.png", &ridges)
        .png("art/a_e.png", &solid(8, 8, [255, 0, 0, 51]));
    sandbox.ok("pack art --map normal=_n --map emissive=_e --alpha premultiply --pixel-format RGBA4444 --scale 1,0.5");
    assert!(sandbox.image("out/atlas_n.png") == ridges);
    assert!(sandbox.image("out/atlas_e.png") == solid(8, 8, [51, 0, 0, 51]));
    for pixel in sandbox.image("out/atlas@0.5x_n.png").pixels() {
        let length = pixel.0[..3].iter().map(|&value| (f32::from(value) / 127.5 - 1.0).powi(2)).sum::<f32>().sqrt();
        assert!((length - 1.0).abs() < 0.01 && pixel[0] > 140 && pixel[3] == 100, "{pixel:?}");
    }
    sandbox
        .exits(2, "pack art --map normal=_n --rotate --format json")
        .reports(&["conflicting-options"])
        .says(&["--rotate", "normal"]);
}

#[test]
fn a_map_is_cut_as_its_sheet_its_frames_or_its_nine_patch() {
    let sandbox = Sandbox::new();
    let mut islands = on_canvas(9, 4, 0, 0, &pattern(3, 3, 1));
    islands[(7, 2)].0 = RED;
    sandbox.png("art/strip.png", &pattern(8, 4, 0)).png("art/strip_n.png", &pattern(8, 4, 5));
    sandbox.png("art/loose.png", &islands).png("art/loose_n.png", &pattern(9, 4, 6));
    sandbox.png("art/ui.9.png", &super::nine_patches::nine_patch([".#"; 4])).png("art/ui_n.png", &pattern(10, 8, 7));
    for (name, seed) in [("hero", 10), ("hero_n", 20)] {
        let frames = Sprite::new(4, 4)
            .frame(100, [layer("a"), cel(0, &pattern(4, 4, seed))])
            .frame(100, [cel(0, &pattern(4, 4, seed + 1))]);
        sandbox.write(format!("art/{name}.aseprite"), frames.bytes());
    }
    sandbox.config(
        "map = 'normal=_n'\nnine-patch = true\ninput-types = 'all'\n[[rule]]\nmatch = 'strip'\nslice = 4\n[[rule]]\nmatch = 'loose'\nslice = 'islands'",
    );
    sandbox.ok("build").without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json").len(), 7);
    for (name, expected) in [
        ("strip_1.png", cut(&pattern(8, 4, 5), 4, 0, 4, 4)),
        ("loose_1.png", cut(&pattern(9, 4, 6), 7, 2, 1, 1)),
        ("ui.png", pattern(10, 8, 7)),
        ("hero_1.png", pattern(4, 4, 21)),
    ] {
        assert!(stored(&sandbox, "atlas_n.png", name) == expected, "{name}");
    }
    sandbox
        .write("art/hero_n.aseprite", Sprite::new(4, 4).frame(100, []).bytes())
        .png("art/strip_n.png", &pattern(8, 5, 0));
    sandbox.exits(1, "build").reports(&["invalid-map"]).says(&[
        "hero_n.aseprite: ",
        "1 frame",
        "strip_n.png: ",
        "8x5",
        "8x4",
    ]);
}

#[test]
fn a_name_alone_makes_no_map() {
    let sandbox = Sandbox::new();
    sandbox
        .png("art/arrow.png", &pattern(4, 4, 0))
        .png("art/arrow_n.png", &pattern(4, 4, 1))
        .ok("pack art")
        .without_warnings();
    sandbox
        .png("art/key_n.png", &pattern(4, 4, 2))
        .ok("pack art --map normal=_n")
        .reports(&["map-as-sprite"])
        .says(&["key_n"]);
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["arrow.png", "key_n.png"]);
    for map in ["normal", "normal=-2", "normal=a/b", "normal=_n --map glow=_N"] {
        sandbox.exits(2, &format!("pack art --map {map}")).reports(&["invalid-value"]).says(&["--map: "]);
    }
}

#[test]
fn pages_of_maps_are_owned_like_any_other() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(9, 9, 0)).png("art/b.png", &pattern(9, 9, 1)).png("art/a_n.png", &dome(9));
    sandbox.config("map = 'normal=_n'\nmax-size = 9\noutput = 'art'\nformat = 'json'").ok("build");
    sandbox.ok("build --check").without_warnings();
    let manifest = sandbox.text("art/.atlas.atlasmith");
    for lost in ["art/b.png", "art/.atlas.atlasmith"] {
        std::fs::remove_file(sandbox.path(lost)).unwrap();
    }
    sandbox.exits(1, "build").reports(&["would-replace-input"]).says(&["atlas-2_n.png: ", "like a page"]);
    sandbox.write("art/.atlas.atlasmith", manifest).ok("build").without_warnings();
    assert_eq!(sandbox.names("art"), ["a.png", "a_n.png", "atlas.json", "atlas.png", "atlas_n.png"]);
    sandbox.png("art/atlas_n.png", &pattern(3, 3, 0)).exits(1, "build --force").reports(&["would-replace-input"]);
}

#[test]
fn engines_get_the_maps_in_their_own_ways() {
    let sandbox = Sandbox::new();
    sandbox.png("art/ui/a.png", &pattern(9, 9, 0)).png("art/ui/a_n.png", &dome(9)).png("art/b.png", &pattern(9, 9, 1));
    sandbox.ok("pack art --map normal=_n --max-size 9 --format phaser,godot,love");
    let textures = sandbox.json("out/atlas.phaser.json")["textures"].take();
    assert_eq!([&textures[0]["normalMap"], &textures[1]["normalMap"]], ["atlas_n.png", "atlas-2_n.png"]);
    let stem = if textures[0]["frames"][0]["filename"] == "ui/a.png" { "atlas" } else { "atlas-2" };
    assert!(sandbox.text("out/atlas.godot/ui/a.tres").contains(&format!("path=\"../{stem}.canvas.tres\" id=\"1\"")));
    let canvas = format!(
        "[gd_resource type=\"CanvasTexture\" format=3]\n\n[ext_resource type=\"Texture2D\" path=\"../{stem}.png\" id=\"1\"]\n\
         [ext_resource type=\"Texture2D\" path=\"../{stem}_n.png\" id=\"2\"]\n\n[resource]\n\
         diffuse_texture = ExtResource(\"1\")\nnormal_texture = ExtResource(\"2\")\n"
    );
    assert_eq!(sandbox.text(&format!("out/atlas.godot/{stem}.canvas.tres")), canvas);
    assert!(sandbox.text("out/atlas.lua").contains("maps = { [\"normal\"] = \"atlas-2_n.png\" }"));

    let packed = atlasmith::Packer::new("m").input(sandbox.path("art")).map("normal", "_n").format([]).pack().unwrap();
    assert_eq!((packed.pages.len(), &packed.pages[0].atlas.maps["normal"]), (1, &packed.files[0].0));
}

#[test]
fn a_map_is_included_and_excluded_with_its_sprite_of_any_type() {
    let sandbox = Sandbox::new();
    sandbox.write("art/a.aseprite", Sprite::new(9, 9).frame(1, [layer("a"), cel(0, &pattern(9, 9, 0))]).bytes());
    sandbox.png("art/a.png", &pattern(9, 9, 0)).png("art/a_n.png", &dome(9));
    sandbox.png("art/b.png", &pattern(9, 9, 1)).png("art/b_n.png", &pattern(9, 9, 2));
    for globs in ["--include a.aseprite", "--exclude ?.png"] {
        sandbox.ok(&format!("pack art --input-types all --map normal=_n {globs}")).without_warnings();
        assert_eq!(sandbox.sprite_names("out/atlas.json"), ["a.aseprite"]);
        assert!(sandbox.image("out/atlas_n.png") == dome(9), "{globs}");
    }
}
