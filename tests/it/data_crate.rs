//! The crate `atlasmith-data` and the JSON Schemas, against what the packer really writes.

use std::collections::BTreeSet;

use atlasmith_data::{AtlasFile, PageFile, Sprite, SpriteSet};
use image::RgbaImage;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::art::splitting::with_marks;
use crate::support::*;

const ATLAS_SCHEMA: &str = include_str!("../../docs/schemas/atlas.schema.json");
/// The objects whose keys are the user's own.
const BY_NAME: [&str; 5] = ["data", "boxes", "maps", "animations", "animationSettings"];

/// An L, which gains by pieces.
fn hook(side: u32, seed: u32) -> RgbaImage {
    let mut picture = pattern(side, side, seed);
    image::imageops::replace(&mut picture, &solid(side, side, CLEAR), 6, 6);
    on_canvas(side + 5, side + 2, 3, 1, &picture)
}

/// A project whose JSON files together have every key.
fn with_every_key() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut button = on_canvas(10, 10, 1, 1, &pattern(8, 8, 4));
    for (x, y) in [(4, 0), (0, 4), (2, 9), (9, 6)] {
        button.put_pixel(x, y, image::Rgba([0, 0, 0, 255]));
    }
    sandbox.write("art/hero.aseprite", with_marks().bytes()).png("art/button.9.png", &button);
    sandbox.png("art/hook.png", &hook(60, 1)).png("art/long.png", &pattern(5, 81, 2));
    sandbox.png("lit/lamp.png", &pattern(5, 5, 3)).png("lit/lamp_n.png", &pattern(5, 5, 4));
    let config = "scale = [1, 0.5]\npivot = 'center'\n\
        [atlas.own]\ninput = 'art'\ninput-types = 'png,aseprite'\nformat = 'json'\nmax-size = '90x70'\nrotate = true\n\
        pieces = true\nmesh = true\nhit-area = 'outline'\nalpha = 'premultiply'\n\
        [[atlas.own.animation]]\nname = 'mixed'\nframes = ['hook', 'long']\ndurations = [10, 30]\n\
        [atlas.lit]\ninput = 'lit'\nengine = 'bevy'\nfilter = 'nearest'\nmap = { normal = '_n' }";
    sandbox.write("atlasmith.toml", config).ok("build");
    sandbox
}

/// The value with every number as a float, since JSON does not tell 1 from 1.0.
fn with_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(with_floats).collect(),
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, with_floats(value))).collect(),
        other => other,
    }
}

fn collect_keys(value: &Value, is_by_name: bool, keys: &mut BTreeSet<String>) {
    value.as_array().into_iter().flatten().for_each(|item| collect_keys(item, false, keys));
    for (key, inner) in value.as_object().into_iter().flatten() {
        keys.extend((!is_by_name).then(|| key.clone()));
        collect_keys(inner, !is_by_name && BY_NAME.contains(&key.as_str()), keys);
    }
}

fn keys_of_schema() -> BTreeSet<String> {
    let schema: Value = serde_json::from_str(ATLAS_SCHEMA).unwrap();
    let definitions = schema["definitions"].as_object().unwrap().values();
    definitions
        .filter_map(|definition| definition["properties"].as_object())
        .flat_map(|keys| keys.keys().cloned())
        .collect()
}

#[test]
fn every_key_is_read_and_written_back_and_is_in_the_schema() {
    let sandbox = with_every_key();
    let mut keys = BTreeSet::new();
    for name in sandbox.names("out").iter().filter(|name| name.ends_with(".json")) {
        let text = sandbox.text(&format!("out/{name}"));
        let written_back = if name.ends_with(".bevy.json") {
            json!(AtlasFile::from_json(&text).unwrap())
        } else {
            json!(PageFile::from_json(&text).unwrap())
        };
        let original: Value = serde_json::from_str(&text).unwrap();
        collect_keys(&original, false, &mut keys);
        assert_eq!(with_floats(written_back), with_floats(original), "{name}");
    }
    assert_eq!(keys, keys_of_schema());
}

/// A new field must reach the schema, and through the test above the fixture and the crate.
#[test]
fn the_schema_has_every_field_of_the_packer() {
    let mut fields: BTreeSet<String> = include_str!("../../src/export/fields.rs")
        .split("(\"")
        .skip(1)
        .map(|rest| rest.split_once('"').unwrap().0.to_owned())
        .collect();
    assert!(fields.remove("hasPivot") && fields.len() > 25, "{fields:?}");
    assert_eq!(Vec::from_iter(fields.difference(&keys_of_schema())), Vec::<&String>::new());
}

#[test]
fn the_schema_of_the_config_is_the_one_that_the_program_prints() {
    let printed = Sandbox::new().ok("schema").stdout;
    let stored = include_str!("../../docs/schemas/atlasmith.schema.json");
    assert!(printed.lines().eq(stored.lines()), "run `atlasmith schema > docs/schemas/atlasmith.schema.json`");
}

/// Draws a sprite at its page's scale as a GPU would: each pixel of each quad takes the texel at its texture coordinates.
fn draw(sprite: &Sprite, page: &RgbaImage) -> RgbaImage {
    let zoomed = |lengths: [f32; 2]| lengths.map(|length| length * sprite.page.scale as f32);
    let [w, h] = zoomed(sprite.size());
    let [pivot_x, pivot_y] = zoomed(sprite.pivot().unwrap_or_default());
    let mut canvas = RgbaImage::new(w as u32, h as u32);
    for quad in sprite.quads() {
        let [top_left, top_right, _, bottom_left] = quad.uv;
        let size = zoomed(quad.size);
        let offset = zoomed(quad.offset);
        let picture = RgbaImage::from_fn(size[0] as u32, size[1] as u32, |x, y| {
            let across = (x as f32 + 0.5) / size[0];
            let down = (y as f32 + 0.5) / size[1];
            let at = |axis: usize| {
                top_left[axis]
                    + across * (top_right[axis] - top_left[axis])
                    + down * (bottom_left[axis] - top_left[axis])
            };
            *page.get_pixel((at(0) * page.width() as f32) as u32, (at(1) * page.height() as f32) as u32)
        });
        let corner = [pivot_x + offset[0], pivot_y + offset[1]].map(|place| place.round() as i64);
        image::imageops::replace(&mut canvas, &picture, corner[0], corner[1]);
    }
    visible(&canvas)
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn quads_draw_the_loose_files(
        sizes in prop::collection::vec((8..50_u32, 8..30_u32), 2..8),
        flags in prop::sample::select(&["--rotate", "--rotate --format json,libgdx", "--pieces --piece-cost 10"][..]),
        scale in 1..3_u32,
        has_pivot: bool,
    ) {
        let sandbox = Sandbox::new();
        for (seed, &(w, h)) in (0..).zip(&sizes) {
            sandbox.png(format!("art/bar{seed}.png"), &on_canvas(w + 3, h + 4, 1, 3, &pattern(w, h, seed)));
            sandbox.png(format!("art/hook{seed}.png"), &hook(w, seed));
        }
        let pivot = if has_pivot { "--pivot 3px,5px" } else { "" };
        let side = 64 * scale;
        sandbox.ok(&format!("pack art --format json --filter nearest --scale {scale} --max-size {side} {flags} {pivot}"));
        let files = sandbox.files("out").into_iter().filter(|(name, _)| name.ends_with(".json"));
        let set = SpriteSet::from_json(files.map(|(_, bytes)| bytes)).unwrap();
        for name in sandbox.names("art") {
            let sprite = set.sprite(&name).unwrap();
            let page = sandbox.image(&format!("out/{}", set.pages()[sprite.page_index].name));
            let loose = visible(&sandbox.image(&format!("art/{name}")));
            let pixel = |x, y| *loose.get_pixel(x / scale, y / scale);
            let expected = RgbaImage::from_fn(loose.width() * scale, loose.height() * scale, pixel);
            prop_assert!(draw(sprite, &page) == expected, "{name}");
        }
    }
}

#[test]
fn a_sprite_has_its_size_at_every_scale() {
    let sandbox = Sandbox::new();
    sandbox.png("art/odd.png", &pattern(25, 11, 1)).ok("pack art --scale 1,0.5,0.3 --pivot bottom-center");
    for stem in ["atlas", "atlas@0.5x", "atlas@0.3x"] {
        let set = SpriteSet::from_json([sandbox.text(&format!("out/{stem}.json"))]).unwrap();
        let sprite = set.sprite("odd.png").unwrap();
        let quad = sprite.quads().next().unwrap();
        assert_eq!([sprite.size(), quad.size, quad.offset], [[25.0, 11.0], [25.0, 11.0], [-12.5, -11.0]], "{stem}");
    }
}

#[test]
fn animations_keep_their_times_across_pages() {
    let sandbox = Sandbox::new();
    for n in 1..=3 {
        sandbox.png(format!("art/run_{n}.png"), &pattern(8, 8, n));
    }
    sandbox.config(
        "max-size = 8\n[[animation]]\nname = 'hit'\nframes = ['run_3', 'run_1']\ndurations = [100, 400]\nloop = false",
    );
    sandbox.ok("build");
    let texts =
        ["atlas", "atlas-2", "atlas-3"].map(|stem| format!("\u{feff}{}", sandbox.text(&format!("out/{stem}.json"))));
    let set = SpriteSet::from_json(&texts).unwrap();
    let hit = set.animation("hit").unwrap();
    assert_eq!([-1.0, 0.0, 0.099, 0.1, 0.499, 9.0, f64::NAN].map(|time| hit.index_at(time)), [0, 0, 0, 1, 1, 1, 0]);
    assert_eq!((hit.seconds(), hit.looping(), hit.frame_at(0.2)), (0.5, false, "run_1.png"));
    let run = set.animation("run").unwrap();
    assert_eq!([0.08, 0.09, 0.24, 0.26, -0.01].map(|time| run.index_at(time)), [0, 1, 2, 0, 2]);

    let error = |texts: &[String]| SpriteSet::from_json(texts).unwrap_err().to_string();
    let changed = |from: &str, to: &str| texts.clone().map(|text| text.replace(from, to));
    assert!(error(&texts[..2]).contains("read all pages together"));
    assert!(error(&[texts.clone(), texts.clone()].concat()).contains("listed twice"));
    assert!(error(&changed("[100, 400]", "[100]")).contains("`hit`"));
    assert!(error(&changed("[100, 400]", "[0, 0]")).contains("`hit`"));
    assert!(error(&changed("\"x\": 0", "\"x\": 4294967295")).contains("not inside"));
    assert!(error(&changed("\"scale\": 1", "\"scale\": 0")).contains("no size"));
    assert!(error(&changed("\"srcW\"", "\"other\"")).contains("srcW"));
}
