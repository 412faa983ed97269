//! All that a data file says is carried over, or named in a warning.

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use super::sparrow;
use crate::support::{Sandbox, cut, on_canvas, pattern};

/// The regions of a libGDX file as its loader sees them, without their places, in order.
fn gdx_regions(text: &str) -> Vec<String> {
    let mut regions: Vec<String> = Vec::new();
    for line in
        text.lines().skip_while(|line| !line.starts_with("repeat")).skip(1).filter(|line| !line.starts_with("pma"))
    {
        match line.strip_prefix("  ") {
            None => regions.push(line.to_owned()),
            Some(field) if field.starts_with("xy") || field.starts_with("rotate") => {}
            Some(field) => *regions.last_mut().unwrap() += &format!(" | {field}"),
        }
    }
    regions.sort();
    regions
}

fn skin(header: &str) -> Sandbox {
    let region = |name: &str, more: &str, trim: &str, index: i32| {
        format!("{name}\n  rotate: false\n  xy: 0, 0\n  size: 12, 6\n{more}  {trim}\n  index: {index}\n")
    };
    let whole = "orig: 12, 6\n  offset: 0, 0";
    let regions = [
        region("bar", "  split: 2, 2, 1, 1\n  pad: 5, 5, 0, 0\n", whole, -1),
        region("half", "  split: 2, 2, 1, 1\n  pad: -1, -1, 1, 1\n", whole, -1),
        region("odd", "  split: 9, 9, -1, 0\n  pad: -3, 20, 0, 0\n", whole, -1),
        region("idle", "", whole, 0),
        region("panel1", "", whole, -1),
        region("panel2", "", whole, -1),
        region("run", "", whole, -1),
        region("run", "", whole, 3),
        region("run", "", whole, 7),
        region("run_3", "", whole, -1),
        region("twice", "", whole, -1),
        region("twice", "", "orig: 20, 10\n  offset: 3, 1", -1) + "  origin: 4, 5\n",
    ];
    let sandbox = Sandbox::new();
    // The margin is transparent, and part of each region all the same.
    sandbox.png("ui.png", &on_canvas(12, 6, 2, 1, &pattern(7, 3, 1)));
    sandbox.write("ui.atlas", format!("ui.png\nsize: 12, 6\n{header}\nrepeat: none\n{}", regions.concat()));
    sandbox
}

#[test]
fn a_skin_keeps_its_regions_names_and_settings() {
    for header in
        ["format: RGBA8888\nfilter: Nearest, Nearest", "format: RGBA4444\nfilter: MipMapLinearNearest, Linear"]
    {
        let sandbox = skin(header);
        sandbox.ok("pack ui.atlas --format libgdx");
        let converted = sandbox.text("out/atlas.gdx.atlas");
        assert_eq!(gdx_regions(&converted), gdx_regions(&sandbox.text("ui.atlas")));
        assert!(converted.contains(header), "{converted}");
        sandbox.ok("pack out/atlas.gdx.atlas --format libgdx -o again");
        assert_eq!(gdx_regions(&sandbox.text("again/atlas.gdx.atlas")), gdx_regions(&converted));
    }
}

#[test]
fn options_and_rules_win_over_what_a_skin_says() {
    let sandbox = skin("filter: Nearest, Nearest");
    sandbox.write("atlasmith.toml", "input = 'ui.atlas'\nrule = [{ match = 'odd', nine-slice = [1, 1, 1, 1] }]");
    sandbox.ok("build --format libgdx --filter smooth --trim --scale 1,2");
    let [plain, doubled] = ["", "@2x"].map(|scale| sandbox.text(&format!("out/atlas{scale}.gdx.atlas")));
    assert!(plain.contains("filter: Linear, Linear"), "{plain}");
    for (text, region) in [
        (&plain, "idle | size: 7, 3 | orig: 12, 6 | offset: 2, 2 | index: 0"),
        (&plain, "odd | size: 12, 6 | split: 1, 1, 1, 1"),
        (&doubled, "bar | size: 24, 12 | split: 4, 4, 2, 2 | pad: 10, 10, 0, 0"),
    ] {
        assert!(gdx_regions(text).iter().any(|line| line.starts_with(region)), "no {region} in {text}");
    }
}

#[test]
fn what_no_chosen_format_holds_is_named() {
    let sandbox = skin("filter: Nearest, Nearest\nscale: 2");
    sandbox.write("ui.atlas", sandbox.text("ui.atlas").replace("repeat: none", "repeat: xy"));
    let lost = ["nine-slices of bar, half, odd", "padding of bar", "data of twice~2", "Nearest", "scale", "`repeat`"];
    sandbox.ok("pack ui.atlas --format sparrow").reports(&["not-in-any-format", "not-carried-over"]).says(&lost);
    sandbox.write(
        "ui.json",
        r#"{ "frames": { "a": { "frame": { "x": 0, "y": 0, "w": 9, "h": 5 }, "pivot": { "x": 1, "y": 1 }, "hurt": 3 } },
        "animations": { "blink": ["a", "a"] }, "meta": { "format": "RGBA4444", "premultiplyAlpha": true } }"#,
    );
    let lost = ["pivots of a", "animations of blink", "`hurt`", "RGBA4444", "premultiplied"];
    sandbox.ok("pack ui.json --format spine").reports(&["not-in-any-format", "not-carried-over"]).says(&lost);
    sandbox.ok("unpack ui.json -o loose").says(&["pivots"]).without_warnings();
}

#[test]
fn premultiplied_pages_of_spine_stay_as_they_are_whether_it_says_so_or_not() {
    let glow = RgbaImage::from_fn(16, 16, |x, y| {
        if x == 8 { Rgba([0; 4]) } else { Rgba([x + 1, y, 9, 16 + 3 * x].map(|value| value as u8)) }
    });
    for flag in ["pma: true\n", ""] {
        let sandbox = Sandbox::new();
        sandbox.png("s.png", &glow).write("s.atlas", format!("s.png\n{flag}a\nbounds: 0, 0, 16, 16"));
        sandbox.ok("pack s.atlas --format spine,typescript --extrude 0").reports(if flag.is_empty() {
            &["guessed-alpha"]
        } else {
            &[]
        });
        assert!(cut(&sandbox.image("out/atlas.png"), 0, 0, 16, 16) == glow);
        assert_eq!(sandbox.text("out/atlas.spine.atlas").contains("pma: true"), !flag.is_empty());
    }
}

#[test]
fn a_sheet_keeps_its_scale_under_the_same_file_name() {
    let frame = json!({ "frame": { "x": 0, "y": 0, "w": 8, "h": 8 }, "borders": { "left": 1, "top": 0.5, "right": 1, "bottom": 0 } });
    let sandbox = Sandbox::new();
    sandbox.png("s@2x.png", &pattern(8, 8, 1)).png("loose.png", &pattern(2, 2, 1));
    for meta in [json!({ "image": "s@2x.png" }), json!({ "image": "s@2x.png", "scale": "2" })] {
        sandbox.write("s.json", json!({ "frames": { "a": frame }, "meta": meta }).to_string());
        sandbox.ok("pack s.json --format pixi").without_warnings();
        let sheet = sandbox.json("out/atlas.pixi.json");
        assert_eq!((&sheet["meta"]["scale"], &sheet["frames"]["a"]["borders"]), (&json!(2), &frame["borders"]));
    }
    sandbox.ok("pack s.json --format pixi --source-scale 2").without_warnings();
    assert_eq!(sandbox.json("out/atlas.pixi.json")["frames"]["a"]["frame"]["w"], 4);
    sandbox.ok("pack s.json loose.png --format pixi").reports(&["not-carried-over"]).says(&["s.json: ", "scale"]);
}

/// A sheet of frames that are 8 pixels square and last 100, 150, 200 ms and so on.
fn aseprite(names: &[&str], meta: Value) -> Sandbox {
    let frame = |(at, name): (usize, &&str)| json!({ "filename": name, "frame": { "x": 8 * at, "y": 0, "w": 8, "h": 8 }, "duration": 100 + 50 * at });
    let (sandbox, frames) = (Sandbox::new(), Vec::from_iter(names.iter().enumerate().map(frame)));
    sandbox
        .png("hero.png", &pattern(32, 8, 1))
        .write("hero.json", json!({ "frames": frames, "meta": meta }).to_string());
    sandbox
}

fn animations(sandbox: &Sandbox) -> Value {
    let data = sandbox.json("out/atlas.json");
    let timed = |(name, frames): (&String, &Value)| {
        (name.clone(), json!([frames, data["animationSettings"][name]["durations"]]))
    };
    Value::Object(data["animations"].as_object().unwrap().iter().map(timed).collect())
}

#[test]
fn the_tags_of_aseprite_become_animations_with_their_durations() {
    let tags = json!([{ "name": "run", "from": 0, "to": 1 }, { "name": "nod", "from": 0, "to": 2, "direction": "pingpong_reverse" }]);
    let sandbox = aseprite(&["hero 0.aseprite", "hero 1.aseprite", "hero 2.aseprite"], json!({ "frameTags": tags }));
    sandbox.ok("pack hero.json --trim-names --format json").without_warnings();
    let nod = json!([["hero 2", "hero 1", "hero 0", "hero 1"], [200, 150, 100, 150]]);
    assert_eq!(animations(&sandbox), json!({ "nod": nod, "run": [["hero 0", "hero 1"], [100, 150]] }));
    sandbox.write("hero.json", sandbox.text("hero.json").replace("\"run\"", "\"walk\""));
    sandbox.exits(1, "pack hero.json --trim-names --format json --check");

    let sandbox = aseprite(&["0", "2", "3"], json!({ "frameTags": [{ "name": "hit", "from": 1, "to": 3 }] }));
    sandbox.ok("pack hero.json --format json").reports(&["incomplete-animation"]).says(&["`hit`"]);
    assert_eq!(animations(&sandbox)["hit"], json!([["2", "3"], [150, 200]]));

    let sandbox = aseprite(&["coin.ase", "coin.ase"], json!({}));
    sandbox.ok("pack hero.json --trim-names --format json");
    assert_eq!(animations(&sandbox), json!({ "coin": [["coin", "coin~2"], [100, 150]] }));
}

#[test]
fn sheets_whose_animations_share_a_name_put_their_own_before_it() {
    let sandbox = aseprite(
        &["hero 0.ase", "hero 1.ase"],
        json!({ "image": "hero.png", "frameTags": [{ "name": "idle", "from": 0, "to": 1 }] }),
    );
    sandbox
        .write("foe.json", sandbox.text("hero.json").replace("hero ", "foe "))
        .ok("pack hero.json foe.json --format json");
    assert_eq!(Vec::from_iter(animations(&sandbox).as_object().unwrap().keys()), ["foe/idle", "hero/idle"]);
}

#[test]
fn the_slices_of_aseprite_become_pivots_nine_slices_and_data() {
    let key = |frame: u32, x: u32| json!({ "frame": frame, "bounds": { "x": x, "y": 1, "w": 5, "h": 6 }, "pivot": { "x": 2, "y": 6 }, "center": { "x": 1, "y": 1, "w": 2, "h": 3 } });
    let sandbox = aseprite(&["a", "b", "c"], json!({ "slices": [{ "name": "body", "keys": [key(1, 0), key(2, 3)] }] }));
    sandbox.ok("pack hero.json");
    let facts = ["a", "b", "c"]
        .map(|name| sandbox.entry("out/atlas.json", name))
        .map(|one| json!([one["pivotX"], one["nineSlice"]["right"], one["data"]]));
    assert_eq!(
        json!(facts),
        json!([[null, null, null], [2, 5, { "slice.body": "0,1,5,6" }], [5, 2, { "slice.body": "3,1,5,6" }]])
    );
}

#[test]
fn animations_survive_every_format_that_lists_them_even_over_several_pages() {
    let sandbox = Sandbox::new();
    for n in 1..=3 {
        sandbox.png(format!("art/run_{n}.png"), &pattern(20, 20, n));
    }
    let by_hand =
        "[[atlas.atlas.animation]]\nname = 'nod'\nframes = ['run_3', 'run_1', 'run_3']\ndurations = [50, 125, 50]";
    sandbox.config(&format!("rule = [{{ match = 'run_*', fps = 8 }}]\n{by_hand}"));
    for (format, files, pages) in [
        ("json", "atlas.json", ""),
        ("pixi", "atlas.pixi.json", ""),
        ("json-hash", "atlas.hash.json", ""),
        ("phaser", "atlas.phaser.json", "--max-size 24"),
        ("cocos", "atlas.plist", ""),
        ("json", "atlas.json first/atlas-2.json first/atlas-3.json", "--max-size 24"),
    ] {
        sandbox.ok(&format!("build -o first --format {format} {pages}"));
        sandbox.ok(&format!("pack first/{files} --format json")).without_warnings();
        let expected = json!({ "nod": [["run_3.png", "run_1.png", "run_3.png"], [50, 125, 50]], "run": [["run_1.png", "run_2.png", "run_3.png"], null] });
        assert_eq!(
            (animations(&sandbox), &sandbox.json("out/atlas.json")["animationSettings"]["run"]["fps"]),
            (expected, &json!(8)),
            "{format}"
        );
    }
    let with_animations =
        ["", "-2", "-3"].into_iter().find(|page| sandbox.text(&format!("first/atlas{page}.json")).contains("\"run\""));
    sandbox
        .ok(&format!("pack first/atlas{}.json", with_animations.unwrap()))
        .reports(&["incomplete-animation"])
        .says(&["missing"]);
}

#[test]
fn the_pivot_of_a_first_frame_spreads_as_in_starling() {
    let element = |name: &str, more: &str| format!(r#"<SubTexture name="{name}" width="4" height="4" {more}/>"#);
    let elements = [element("run0000", r#"pivotX="2" pivotY="3""#), element("run0001", ""), element("hit0000", "")];
    let sandbox = Sandbox::new();
    sandbox.png("s.png", &pattern(4, 4, 1)).write("s.xml", sparrow("s.png", &elements.concat())).ok("pack s.xml");
    assert_eq!(
        json!(["run0001", "hit0000"].map(|name| sandbox.entry("out/atlas.json", name)["pivotY"].take())),
        json!([3, null])
    );
}

#[test]
fn loose_art_is_found_in_libgdx_under_the_names_that_its_own_packer_gives() {
    let sandbox = Sandbox::new();
    for (n, name) in (0..).zip(["panel1", "panel2", "coin", "coin_1", "coin_2"]) {
        sandbox.png(format!("art/{name}.png"), &pattern(4, 4 + n, n));
    }
    sandbox
        .ok("pack art --format libgdx --trim-names")
        .reports(&["name-troubles-engine"])
        .says(&["findRegion", ": coin;"]);
    let regions = gdx_regions(&sandbox.text("out/atlas.gdx.atlas"));
    let short = Vec::from_iter(
        regions.iter().map(|line| Vec::from_iter(line.split(" | ")).into_iter().step_by(2).collect::<String>()),
    );
    let expected = [
        ("coin", 6, -1),
        ("coin", 7, 1),
        ("coin", 8, 2),
        ("panel", 4, 1),
        ("panel", 5, 2),
        ("panel1", 4, -1),
        ("panel2", 5, -1),
    ];
    assert_eq!(short, expected.map(|(name, h, index)| format!("{name}orig: 4, {h}index: {index}")));
    sandbox
        .png("more/épée.png", &pattern(2, 2, 1))
        .ok("pack more --format libgdx -o other")
        .reports(&["name-troubles-engine"])
        .says(&["épée.png", "-Dfile.encoding=UTF-8"]);
}

#[test]
fn the_hit_areas_of_our_mlem_file_do_not_become_custom_data() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(8, 8, 1)).ok("pack art --format mlem --hit-area box");
    sandbox.ok("pack out/atlas.atlas -o half --scale 0.5 --hit-area box");
    assert!(sandbox.entry("half/atlas@0.5x.json", "a.png")["data"].is_null());
    sandbox.ok("pack out/atlas.atlas -o again").says(&["hit areas are not read"]);
    sandbox.ok("diff out out --check").without_warnings();
}
