//! Unreal and MonoGame.Extended.

use image::imageops;
use serde_json::{Value, json};

use super::*;

/// `stored` is the rectangle on the page.
fn sprite(page: &RgbaImage, stored: [u32; 4], is_rotated: bool, size: Option<(&Value, &Value)>) -> RgbaImage {
    let stored = cut(page, stored[0], stored[1], stored[2], stored[3]);
    let upright = if is_rotated { imageops::rotate270(&stored) } else { stored };
    let Some((size, offset)) = size else { return upright };
    on_canvas(number(size, "w"), number(size, "h"), number(offset, "x"), number(offset, "y"), &upright)
}

fn rectangle(frame: &Value) -> [u32; 4] {
    ["x", "y", "w", "h"].map(|key| number(&frame["frame"], key))
}

#[test]
fn unreal_gets_every_sprite_back() {
    let (sandbox, mut sprites, mut turned) = (with_art(), BTreeMap::new(), 0);
    sandbox.ok("pack art --format unreal --max-size 30 --rotate --trim-names --pivot bottom-center").without_warnings();
    for file in outputs_ending_in(&sandbox, ".paper2dsprites") {
        let data = sandbox.json(&file);
        assert_eq!(data["meta"]["app"], "atlasmith");
        let page = sandbox.image(&format!("out/{}", data["meta"]["image"].as_str().unwrap()));
        for (name, frame) in data["frames"].as_object().unwrap() {
            let ([x, y, w, h], is_rotated) = (rectangle(frame), frame["rotated"] == true);
            let size = (frame["trimmed"] == true).then_some((&frame["sourceSize"], &frame["spriteSourceSize"]));
            let stored = if is_rotated { [x, y, h, w] } else { [x, y, w, h] };
            sprites.insert(name.clone(), sprite(&page, stored, is_rotated, size));
            assert_eq!(frame["pivot"], json!({ "x": 0.5, "y": 1 }));
            turned += usize::from(is_rotated);
        }
    }
    assert!(turned > 0);
    assert_is_the_art(&sandbox, sprites);
}

#[test]
fn unreal_is_warned_of_a_normal_page_that_it_would_not_find() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(4, 4, 0)).png("art/a_N.png", &pattern(4, 4, 1));
    sandbox.ok("pack art --format unreal --map normal=_N").without_warnings();
    assert_eq!(sandbox.names("out"), ["atlas.layout", "atlas.paper2dsprites", "atlas.png", "atlas_N.png"]);
    sandbox
        .png("art/a-bump.png", &pattern(4, 4, 1))
        .ok("pack art --format unreal --map normal=-bump")
        .reports(&["name-troubles-engine"])
        .says(&["`_Normal`"]);
}

#[test]
fn monogame_extended_gets_every_sprite_back_from_one_texture_a_file() {
    let (sandbox, mut sprites, mut frames) = (with_art(), BTreeMap::new(), BTreeMap::new());
    sandbox.config("[[rule]]\nmatch = 'slab'\nnine-slice = [1, 2, 3, 4]\npivot = '11px,5px'");
    sandbox.ok("build --format monogame-extended --max-size 32x24 --rotate --trim-names").without_warnings();
    for file in outputs_ending_in(&sandbox, ".mge.json") {
        let data = sandbox.json(&file);
        let [texture] = &data["textures"].as_array().unwrap()[..] else { panic!("{data}") };
        assert_eq!([&data["meta"]["dataformat"], &texture["scale"]], ["monogame-extended", "1"]);
        let page = sandbox.image(&format!("out/{}", texture["filename"].as_str().unwrap()));
        for (name, frame) in texture["frames"].as_object().unwrap() {
            let size = frame.get("size").map(|size| (size, &frame["offset"]));
            sprites.insert(name.clone(), sprite(&page, rectangle(frame), frame["rotated"] == 90, size));
            frames.insert(name.clone(), frame.clone());
        }
    }
    assert!(frames.values().any(|frame| frame["rotated"] == 90));
    assert_eq!(frames["slab"]["pivot"], json!({ "x": 0.5, "y": 0.25 }));
    assert_eq!(frames["slab"]["scale9"], json!({ "x": 1, "y": 2, "w": 18, "h": 14 }));
    assert_is_the_art(&sandbox, sprites);
}
