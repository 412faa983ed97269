//! The layers, slices and user data of Aseprite files.

use image::{RgbaImage, imageops};
use proptest::prelude::*;
use serde_json::json;

use super::aseprite_writer::*;
use crate::support::*;

const GROUP: Layer = Layer { kind: 1, ..PLAIN };
const INNER: Layer = Layer { depth: 1, ..PLAIN };

fn project(sprite: &Sprite, config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("art/hero.aseprite", sprite.bytes()).config(&format!("input-types = 'aseprite'\n{config}"));
    sandbox
}

fn names(sprite: &Sprite, config: &str) -> Vec<String> {
    let sandbox = project(sprite, config);
    sandbox.ok("build").without_warnings();
    sandbox.sprite_names("out/atlas.json")
}

/// A body in three frames, and a helmet that only the last has. `seed` changes the pixels.
fn knight(seed: u32) -> Sprite {
    let first = [layer("body"), GROUP.named("armour"), INNER.named("helmet"), tags(&[("run", 1, 2, 0, 0)])];
    let sprite = Sprite::new(8, 8).frame(100, first.into_iter().chain([cel(0, &pattern(8, 8, seed))]));
    let last = [cel(0, &pattern(8, 8, seed + 2)), on(2).at(2, 1).image(&pattern(3, 2, seed + 3))];
    sprite.frame(50, [cel(0, &pattern(8, 8, seed + 1))]).frame(70, last)
}

#[test]
fn each_layer_keeps_the_canvas_its_blank_frames_and_the_tags() {
    let sandbox = project(&knight(0), "split = 'all-layers'\n[[rule]]\nmatch = 'hero/body/run'\npivot = 'center'");
    sandbox.ok("build");
    assert!(sandbox.sprite("hero/armour/helmet_1.png") == RgbaImage::new(8, 8));
    assert!(sandbox.sprite("hero/armour/helmet_2.png") == visible(&on_canvas(8, 8, 2, 1, &pattern(3, 2, 3))));
    assert!(sandbox.sprite("hero/body_2.png") == visible(&pattern(8, 8, 2)));
    let data = sandbox.json("out/atlas.json");
    let expected = json!({
        "hero/armour/helmet/run": ["hero/armour/helmet_1.png", "hero/armour/helmet_2.png"],
        "hero/body/run": ["hero/body_1.png", "hero/body_2.png"],
    });
    assert_eq!(data["animations"], expected);
    let pivots =
        ["hero/body_0.png", "hero/body_1.png"].map(|name| sandbox.entry("out/atlas.json", name)["pivotX"].take());
    assert_eq!(pivots, [json!(null), json!(4)]);
}

#[test]
fn rules_choose_among_layers_and_no_name_is_lost() {
    let hidden = Layer { flags: 0, ..PLAIN };
    let layers = [hidden.named("arm"), layer("arm"), layer("Arm"), layer("../x\\y.png"), layer(" ")];
    let dots = (0..5).map(|at| cel(at, &pattern(2, 2, at.into())));
    let sprite = Sprite::new(2, 2).frame(100, layers.into_iter().chain(dots));
    let with = |keys: &str| names(&sprite, &format!("[[rule]]\nmatch = 'hero.aseprite'\nsplit = 'layers'\n{keys}"));
    assert_eq!(with(""), ["hero/Arm-3.png", "hero/arm-2.png", "hero/unnamed.png", "hero/x_y.png"]);
    assert_eq!(with("layers = 'arm'"), ["hero/arm-2.png", "hero/arm.png"]);
    assert_eq!(with("layers = 'arm'\nhide-layers = 'arm-2'"), ["hero/arm.png"]);
    assert_eq!(names(&sprite, "split = 'layers'\n[[rule]]\nmatch = 'hero'\nsplit = false"), ["hero.aseprite"]);
    project(&sprite, "split = 'layers'\n[[rule]]\nmatch = 'hero'\nhide-layers = '**'")
        .exits(1, "build")
        .reports(&["missing-layer"]);
    project(&sprite, "split = 'layers'\nslice = 1").exits(1, "build").reports(&["invalid-slice"]);
}

#[test]
fn numbered_layers_form_an_animation_only_on_request_and_have_no_common_corner() {
    let chunks = [layer("Layer 1"), layer("Layer 2"), cel(0, &pattern(2, 2, 1)), cel(1, &pattern(2, 2, 2))];
    let sprite = Sprite::new(2, 2).frame(100, chunks);
    for (rule, has_animation) in [("", false), ("[[rule]]\nmatch = 'hero'\nanimation = true", true)] {
        let sandbox = project(&sprite, &format!("split = 'layers'\n{rule}"));
        sandbox.ok("build");
        assert_eq!(sandbox.json("out/atlas.json")["animations"]["hero/Layer"].is_array(), has_animation);
        sandbox.exits(1, "build --color-key corner").says(&["no corner in common"]);
    }
}

#[test]
fn slices_are_sprites_with_their_own_pivots_and_borders() {
    let picture = pattern(20, 10, 1);
    let slices = [
        slice("ok", 3, &[&[0, 2, 1, 8, 6, 1, 2, 4, 3, 3, 5]]),
        slice("panel", 1, &[&[0, 12, 0, 10, 10, 3, 3, 4, 4]]),
        user_data("wide", &[]),
    ];
    let sprite = Sprite::new(20, 10).frame(100, [layer("a"), cel(0, &picture)].into_iter().chain(slices));
    let sandbox = project(&sprite, "split = 'slices'");
    sandbox.ok("build").without_warnings();
    assert!(sandbox.sprite("hero/ok.png") == visible(&cut(&picture, 2, 1, 8, 6)));
    assert!(sandbox.sprite("hero/panel.png") == visible(&on_canvas(10, 10, 0, 0, &cut(&picture, 12, 0, 8, 10))));
    let ok = sandbox.entry("out/atlas.json", "hero/ok.png");
    assert_eq!([&ok["pivotX"], &ok["pivotY"]], [3, 5]);
    assert_eq!(ok["nineSlice"], json!({ "left": 1, "top": 2, "right": 3, "bottom": 1 }));
    assert_eq!(sandbox.entry("out/atlas.json", "hero/panel.png")["data"], json!({ "text": "wide" }));
}

/// Two frames with user data on everything. The box `hit box` shows only in the second.
pub fn with_marks() -> Sprite {
    let first = [
        user_data("file", &[("hp", 5, &[3, 0]), ("spawn", 14, &[1, 0, 0, 0, 2, 0, 0, 0])]),
        layer("body"),
        user_data("skin", &[]),
        tags(&[("idle", 0, 0, 0, 0), ("hit", 1, 1, 0, 0)]),
        user_data("", &[]),
        user_data("ouch", &[]),
        slice("hit box", 2, &[&[1, 2, 4, 6, 2, 1, 1]]),
        user_data("", &[("sharp", 1, &[1])]),
        cel(0, &pattern(8, 8, 1)),
        user_data("of a cel", &[]),
    ];
    Sprite::new(8, 8).frame(100, first).frame(100, [cel(0, &pattern(8, 8, 2))])
}

#[test]
fn boxes_and_user_data_reach_every_format_with_a_place_for_data() {
    let formats =
        "format = 'json,mlem,json-hash,godot,love'\nscale = [1, 0.5]\n[[rule]]\nmatch = 'hero'\ndata = { hp = 9 }";
    let sandbox = project(&with_marks(), formats);
    sandbox.ok("build").without_warnings();
    let idle = sandbox.entry("out/atlas.json", "hero_0.png");
    assert_eq!(idle["data"], json!({ "hp": "9", "layer.body.text": "skin", "spawn": "[1,2]", "text": "file" }));
    assert_eq!(idle.get("boxes"), None);
    let hit = sandbox.entry("out/atlas@0.5x.json", "hero_1.png");
    assert_eq!(hit["data"]["tag.hit.text"], "ouch");
    let scaled = json!({ "x": 1, "y": 2, "w": 3, "h": 1, "pivotX": 1.5, "pivotY": 2.5, "data": { "sharp": "true" } });
    assert_eq!(hit["boxes"], json!({ "hit box": scaled }));
    let flat = sandbox.json("out/atlas.hash.json")["frames"]["hero_1.png"]["data"].take();
    assert_eq!(
        [&flat["slice.hit_box"], &flat["slice.hit_box.pivot"], &flat["slice.hit_box.sharp"]],
        ["2,4,6,2", "3,5", "true"]
    );
    let files = sandbox.files("out");
    for ending in [".atlas", ".lua", ".tres"] {
        let has_box = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("2,4,6,2");
        assert!(files.iter().any(|(name, bytes)| name.ends_with(ending) && has_box(bytes)), "{ending}");
    }

    sandbox.ok("diff --check out/atlas.json out/atlas.atlas");
    sandbox.ok("pack out/atlas.json -o again");
    assert_eq!(
        sandbox.entry("again/atlas.json", "hero_1.png")["boxes"],
        sandbox.entry("out/atlas.json", "hero_1.png")["boxes"]
    );
    sandbox.ok("build --split layers");
    assert_eq!(sandbox.entry("out/atlas.json", "hero/body_1.png")["data"]["text"], "skin");
}

#[test]
fn user_data_never_stops_a_build() {
    let chunks = |data: Chunk| [data, layer("a"), cel(0, &pattern(2, 2, 1))];
    let sandbox = project(&Sprite::new(2, 2).frame(100, chunks(user_data("two\nlines", &[]))), "");
    sandbox.ok("build").reports(&["marks-ignored"]);
    assert_eq!(sandbox.entry("out/atlas.json", "hero.aseprite")["data"]["text"], "two\nlines");
    let unknown = user_data("a", &[("new", 99, &[])]);
    project(&Sprite::new(2, 2).frame(100, chunks(unknown)), "").ok("build").reports(&["marks-ignored"]);
}

#[test]
fn a_map_is_split_as_its_sprite_is() {
    let sandbox = project(&knight(0), "map = 'emissive=_e'\n[[rule]]\nmatch = 'hero.aseprite'\nsplit = 'layers'");
    sandbox.write("art/hero_e.aseprite", knight(10).bytes()).ok("build");
    let entry = sandbox.entry("out/atlas.json", "hero/body_1.png");
    assert!(rebuild(&sandbox.image("out/atlas_e.png"), &entry) == visible(&pattern(8, 8, 11)));
    let other = Sprite::new(8, 8).frame(100, [layer("body")]).frame(100, []).frame(100, []);
    sandbox
        .write("art/hero_e.aseprite", other.bytes())
        .exits(1, "build")
        .reports(&["invalid-map"])
        .says(&["hero/armour_0"]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_layers_drawn_in_order_give_the_frame_with_any_options(
        cels in proptest::collection::vec((-3..9i16, -3..9i16, 0..4u32), 4),
        [composes_groups, is_deep, rotate, keep] in any::<[bool; 4]>(),
    ) {
        let mut chunks = vec![layer("a"), GROUP.named("b"), INNER.named("c"), INNER.named("d"), layer("e")];
        for (index, &(x, y, seed)) in [0, 2, 3, 4].into_iter().zip(&cels) {
            chunks.push(on(index).at(x, y).image(&solid(5, 4, [seed as u8 * 60, index as u8 * 50, 9, 255])));
        }
        let mut sprite = Sprite::new(10, 10).frame(100, chunks);
        sprite.composes_groups = composes_groups;
        let sandbox = project(&sprite, &format!("format = 'json'\nrotate = {rotate}\nkeep-layout = {keep}"));
        sandbox.ok("build");
        let flat = sandbox.sprite("hero.aseprite");
        sandbox.ok(if is_deep { "build --split all-layers" } else { "build --split layers" });
        let mut stacked = RgbaImage::new(10, 10);
        for name in sandbox.sprite_names("out/atlas.json") {
            imageops::overlay(&mut stacked, &sandbox.sprite(&name), 0, 0);
        }
        assert!(stacked == flat);
    }
}

#[test]
fn user_data_does_not_repeat_a_key_of_mlems_file() {
    for key in ["hitOutlines", "nineSliceContent"] {
        let chunks = [user_data("a", &[(key, 1, &[1])]), layer("a"), cel(0, &pattern(4, 4, 1))];
        let sandbox = project(&Sprite::new(4, 4).frame(100, chunks), "hit-area = 'box'");
        sandbox.ok("build").reports(&["marks-ignored"]);
        assert_eq!(sandbox.text("out/atlas.atlas").matches(key).count(), usize::from(key == "hitOutlines"));
    }
}
