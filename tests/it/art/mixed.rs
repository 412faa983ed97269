//! Every kind of art in one atlas, under any mix of options.

use std::collections::BTreeMap;

use atlasmith::{Clip, Format, InputType, Oversize, Packer, Rule, Slice};
use image::{RgbaImage, imageops};
use proptest::prelude::*;

use super::aseprite_writer::{Sprite, cel, layer};
use super::nine_patches::nine_patch;
use crate::support::*;

/// A picture somewhere on a canvas of 10x10, or none. The seeds are few, so that there are duplicates.
fn canvas() -> impl Strategy<Value = RgbaImage> {
    (0..5u32, 0..5u32, 0..7u32, 0..3u32).prop_map(|(x, y, side, seed)| on_canvas(10, 10, x, y, &pattern(side, 6, seed)))
}

/// Writes the art, and returns each sprite with its map.
fn write_art(
    sandbox: &Sandbox,
    canvases: &[RgbaImage],
    with_maps: bool,
) -> BTreeMap<String, (RgbaImage, Option<RgbaImage>)> {
    let (mut expected, mut sheet, mut frames) =
        (BTreeMap::new(), RgbaImage::new(10 * canvases.len() as u32, 10), Sprite::new(10, 10));
    let sheet_map = pattern(sheet.width(), 10, 9);
    for (at, canvas) in (0..).zip(canvases) {
        imageops::replace(&mut sheet, canvas, (at * 10).into(), 0);
        frames = frames.frame(40, (at == 0).then(|| layer("a")).into_iter().chain([cel(0, canvas)]));
        expected.insert(
            format!("sheet_{at}.png"),
            (canvas.clone(), with_maps.then(|| cut(&sheet_map, at * 10, 0, 10, 10))),
        );
        expected.insert(format!("hero_{at}.png"), (canvas.clone(), None));
    }
    sandbox
        .png("art/sheet.png", &sheet)
        .write("art/hero.ase", frames.bytes())
        .png("art/ui.9.png", &nine_patch([".##"; 4]));
    sandbox.png("art/wide.png", &pattern(40, 3, 7));
    expected.extend([("ui.png".into(), (pattern(10, 8, 0), None)), ("wide.png".into(), (pattern(40, 3, 7), None))]);
    if with_maps {
        sandbox.png("art/sheet_e.png", &sheet_map);
    }
    expected
}

fn assert_holds(sandbox: &Sandbox, mut expected: BTreeMap<String, (RgbaImage, Option<RgbaImage>)>) {
    for file in sandbox.names("out").iter().filter(|name| name.ends_with(".json") && !name.contains('@')) {
        let data = sandbox.json(&format!("out/{file}"));
        let page = |name: &serde_json::Value| sandbox.image(&format!("out/{}", name.as_str().unwrap()));
        for entry in data["atlasImages"].as_array().unwrap() {
            let (colour, map) = expected.remove(entry["name"].as_str().unwrap()).unwrap();
            assert!(rebuild(&page(&data["atlas"]["name"]), entry) == colour, "{entry}");
            if let Some(map) = map {
                let [x, y, w, h] = ["cropX", "cropY", "cropW", "cropH"].map(|key| number(entry, key));
                let found = rebuild(&page(&data["atlas"]["maps"]["emissive"]), entry);
                assert!(cut(&found, x, y, w, h) == cut(&map, x, y, w, h), "the map of {entry}");
            }
        }
    }
    assert!(expected.is_empty());
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_sprite_and_map_is_exact_before_and_after_a_change(
        versions in proptest::array::uniform2(proptest::collection::vec(canvas(), 2..6)),
        [with_maps, rotate, keep, symmetric, pot, scaled] in any::<[bool; 6]>(),
        (max_size, border, align, mipmaps) in (16..50u32, 0..2u32, 1..3u32, 0..3u32),
    ) {
        let sandbox = Sandbox::new();
        let mut packer = Packer::new("atlas").input(sandbox.path("art")).format([Format::Json]).input_types([InputType::All]);
        packer = packer.rule(Rule::new("sheet").slice(Slice::cells(10, 10))).nine_patch(true).oversize(Oversize::OwnPage);
        packer = packer.animation(Clip::new("both", ["hero_0", "sheet_1", "hero_0"])).scale([1.0, if scaled { 0.6 } else { 1.0 }]);
        packer = packer.rotate(rotate).keep_layout(keep).trim_symmetric(symmetric).pot(pot).max_size(max_size, max_size).border(border).align(align);
        packer = packer.mipmaps(mipmaps);
        if with_maps {
            packer = packer.map("emissive", "_e");
        }
        let into = |folder: &str| packer.clone().output(sandbox.path(folder));
        for canvases in versions {
            let expected = write_art(&sandbox, &canvases, with_maps);
            into("out").run().unwrap();
            assert_holds(&sandbox, expected);
            assert!(into("out").run().unwrap().atlases[0].cached);
        }
        into("cold").threads(1).run().unwrap();
        assert!(keep || sandbox.files("out") == sandbox.files("cold"));
    }
}
