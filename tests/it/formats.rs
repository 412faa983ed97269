//! The engine formats, against values worked out from each loader's rules. `tests/engines` draws with real loaders.

use image::imageops;
use serde_json::json;

use crate::support::*;

/// A 5x3 block at 2,1 in a 12x9 image: 5 columns are cut on the right, and 5 rows at the bottom.
fn with_block() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("in/block.png", &on_canvas(12, 9, 2, 1, &pattern(5, 3, 1)));
    sandbox
}

fn with_sprites(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    (1..).zip(names).for_each(|(seed, name)| _ = sandbox.png(format!("in/{name}"), &pattern(8, 8, seed)));
    sandbox
}

/// Packs with one rule for all sprites.
fn build(sandbox: &Sandbox, rule: &str, flags: &str) {
    let config = format!("[atlas.atlas]\ninput = ['in']\n[[atlas.atlas.rule]]\nmatch = '**'\n{rule}");
    sandbox.write("atlasmith.toml", config).ok(&format!("build {flags}"));
}

#[track_caller]
fn assert_holds(sandbox: &Sandbox, expected: &[(&str, &str)]) {
    for (file, part) in expected {
        let text = sandbox.text(&format!("out/{file}"));
        assert!(text.contains(part), "no `{part}` in {file}:\n{text}");
    }
}

const ENGINES: &str = "--format pixi,json-hash,json-array,phaser,libgdx,spine,sparrow,cocos,godot,css,love";
/// Only a turned block fits, and the border puts it at 1,1.
const TURNED: &str = "pack in --rotate --border 1 --max-size 5x7";
const GDX_PAGE: &str = "atlas.png\nsize: 5, 7\nformat: RGBA8888\nfilter: Linear, Linear\nrepeat: none\n";

#[test]
fn clockwise_formats_describe_a_turned_trimmed_sprite() {
    let sandbox = with_block();
    sandbox.ok(&format!("{TURNED} --format pixi,json-hash,json-array,sparrow,cocos"));
    let stored = imageops::crop_imm(&sandbox.image("out/atlas.png"), 1, 1, 3, 5).to_image();
    assert_eq!(stored, imageops::rotate90(&pattern(5, 3, 1)));
    let mut frame = json!({
        "frame": { "x": 1, "y": 1, "w": 5, "h": 3 }, "rotated": true, "trimmed": true,
        "spriteSourceSize": { "x": 2, "y": 1, "w": 5, "h": 3 }, "sourceSize": { "w": 12, "h": 9 },
    });
    let meta = json!({ "app": "atlasmith", "image": "atlas.png", "format": "RGBA8888", "size": { "w": 5, "h": 7 }, "scale": 1 });
    for file in ["out/atlas.pixi.json", "out/atlas.hash.json"] {
        assert_eq!(sandbox.json(file), json!({ "frames": { "block.png": frame }, "meta": meta }));
    }
    frame["filename"] = "block.png".into();
    assert_eq!(sandbox.json("out/atlas.array.json"), json!({ "frames": [frame], "meta": meta }));
    let sub_texture =
        r#"x="1" y="1" width="3" height="5" frameX="-2" frameY="-1" frameWidth="12" frameHeight="9" rotated="true"/>"#;
    assert_holds(
        &sandbox,
        &[
            ("atlas.xml", sub_texture),
            ("atlas.plist", "<key>spriteOffset</key><string>{-1.5,2}</string>"),
            ("atlas.plist", "<key>spriteSize</key><string>{5,3}</string>"),
            ("atlas.plist", "<key>spriteSourceSize</key><string>{12,9}</string>"),
            ("atlas.plist", "<key>textureRect</key><string>{{1,1},{5,3}}</string>"),
            ("atlas.plist", "<key>textureRotated</key><true/>"),
        ],
    );
}

#[test]
fn libgdx_and_spine_turn_the_other_way_and_count_from_the_bottom() {
    let sandbox = with_block();
    sandbox.ok(&format!("{TURNED} --format libgdx,spine --trim"));
    let stored = imageops::crop_imm(&sandbox.image("out/atlas.png"), 1, 1, 3, 5).to_image();
    assert_eq!(stored, imageops::rotate270(&pattern(5, 3, 1)));
    let region = "block.png\n  rotate: true\n  xy: 1, 1\n  size: 5, 3\n  orig: 12, 9\n  offset: 2, 5\n  index: -1\n";
    assert_eq!(sandbox.text("out/atlas.gdx.atlas"), format!("\n{GDX_PAGE}{region}"));
    let region = "block.png\n  bounds: 1, 1, 5, 3\n  offsets: 2, 5, 12, 9\n  rotate: 90\n";
    assert_eq!(sandbox.text("out/atlas.spine.atlas"), format!("{GDX_PAGE}{region}"));
}

#[test]
fn a_request_that_a_format_cannot_express_fails_before_any_sprite_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("in/broken.png", "no image");
    for (flags, code, details) in [
        (
            "--rotate --format pixi,phaser,godot,css,love",
            "unsupported-by-format",
            ["phaser, godot, css, love", "--rotate"],
        ),
        ("--rotate --format pixi,libgdx", "conflicting-options", ["pixi and libgdx", "counter-clockwise"]),
        ("--alpha premultiply --format css", "unsupported-by-format", ["css", "premultipl"]),
    ] {
        let message = sandbox.exits(2, &format!("pack in {flags}")).reports(&[code]).says(&details).stderr;
        assert!(!message.contains("broken"), "{message}");
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_pivot_reaches_each_format_only_when_it_is_set() {
    let sandbox = with_block();
    sandbox.ok(&format!("pack in {ENGINES} --trim"));
    for (file, bytes) in sandbox.files("out") {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!["anchor", "pivot", "origin"].iter().any(|word| text.contains(word)), "{file}");
    }
    let texture = "[gd_resource type=\"AtlasTexture\" format=3]\n\n\
        [ext_resource type=\"Texture2D\" path=\"../atlas.png\" id=\"1\"]\n\n\
        [resource]\natlas = ExtResource(\"1\")\nregion = Rect2(0, 0, 5, 3)\nmargin = Rect2(2, 1, 7, 6)\n";
    assert_eq!(sandbox.text("out/atlas.godot/block.tres"), texture);
    assert_holds(&sandbox, &[("atlas.lua", "ox = -2, oy = -1"), ("atlas.css", "padding: 1px 5px 5px 2px")]);

    sandbox.ok(&format!("pack in {ENGINES} --trim --pivot 0.25,1"));
    assert_holds(
        &sandbox,
        &[
            ("atlas.pixi.json", r#""anchor": { "x": 0.25, "y": 1 }"#),
            ("atlas.phaser.json", r#""anchor": { "x": 0.25, "y": 1 }"#),
            ("atlas.hash.json", r#""pivot": { "x": 0.25, "y": 1 }"#),
            ("atlas.xml", r#"pivotX="3" pivotY="9""#),
            ("atlas.plist", "<key>anchor</key><string>{0.25,0}</string>"),
            ("atlas.godot/block.tres", "metadata/pivot = Vector2(3, 9)"),
            ("atlas.css", "transform-origin: 3px 9px"),
            ("atlas.lua", "ox = 1, oy = 8"),
        ],
    );
}

#[test]
fn borders_and_data_reach_the_formats_that_hold_them() {
    let sandbox = with_block();
    build(&sandbox, "nine-slice = [1, 2, 3, 4]\ndata = { k = \"a\\\"\\n1\" }", ENGINES);
    assert_holds(
        &sandbox,
        &[
            (
                "atlas.pixi.json",
                r#""borders": { "left": 1, "top": 2, "right": 3, "bottom": 4 }, "data": { "k": "a\"\n1" }"#,
            ),
            ("atlas.phaser.json", r#""scale9Borders": { "x": 1, "y": 2, "w": 8, "h": 3 }"#),
            ("atlas.gdx.atlas", "size: 12, 9\n  split: 1, 3, 2, 4\n  orig:"),
            ("atlas.spine.atlas", "split: 1, 3, 2, 4\n"),
            ("atlas.godot/block.tres", "nine_slice = Vector4i(1, 2, 3, 4)\nmetadata/data = { \"k\": \"a\\\"\\n1\" }"),
            ("atlas.lua", r#"nineSlice = { left = 1, top = 2, right = 3, bottom = 4 }, data = { ["k"] = "a\"\0101" }"#),
        ],
    );
}

#[test]
fn the_settings_of_a_page_reach_the_formats_that_hold_them() {
    let sandbox = with_block();
    let flags = "--scale 2 --filter nearest --pixel-format RGBA5551";
    sandbox.ok(&format!("pack in --format pixi,libgdx,spine,cocos,love {flags} --trim --alpha premultiply"));
    assert_holds(
        &sandbox,
        &[
            ("atlas@2x.pixi.json", r#""RGBA5551", "size": { "w": 10, "h": 6 }, "scale": 2, "premultiplyAlpha": true"#),
            ("atlas@2x.gdx.atlas", "format: RGBA8888\nfilter: Nearest, Nearest\nrepeat: none\npma: true\n"),
            ("atlas@2x.spine.atlas", "pma: true\nscale: 2\n"),
            ("atlas@2x.plist", "<string>RGBA5551</string>\n    <key>premultiplyAlpha</key><true/>"),
            ("atlas@2x.lua", r#"filter = "nearest""#),
            ("atlas@2x.lua", r#"scale = 2, format = "RGBA5551", premultiplied = true"#),
        ],
    );
    sandbox.ok(&format!("pack in --format css {flags}"));
    let rule = ".atlas-block { display: inline-block; box-sizing: content-box; image-rendering: pixelated; width: 5px;";
    assert_holds(&sandbox, &[("atlas@2x.css", rule), ("atlas@2x.css", r#"url("atlas@2x.png") 0px 0px / 5px 3px"#)]);
}

#[test]
fn numbered_sprites_form_an_animation_in_each_format() {
    let sandbox = with_sprites(&["hero/w_1.png", "hero/w_10.png", "hero/w_2.png", "icon_48.png"]);
    build(&sandbox, "fps = 6\nloop = false", &format!("{ENGINES},json"));
    let frames = ["hero/w_1.png", "hero/w_2.png", "hero/w_10.png"];
    for file in ["out/atlas.json", "out/atlas.pixi.json", "out/atlas.hash.json", "out/atlas.array.json"] {
        assert_eq!(sandbox.json(file)["animations"], json!({ "hero/w": frames }));
        assert_eq!(sandbox.json(file)["animationSettings"], json!({ "hero/w": { "fps": 6, "loop": false } }));
    }
    let keyed = frames.map(|frame| json!({ "key": "atlas", "frame": frame }));
    let anims = json!([{ "key": "hero/w", "frameRate": 6, "repeat": 0, "frames": keyed }]);
    assert_eq!(sandbox.json("out/atlas.phaser.json")["anims"], anims);
    let gdx = sandbox.text("out/atlas.gdx.atlas");
    let regions = Vec::from_iter(gdx.lines().skip(6).filter(|line| !line.starts_with(' ') || line.contains("index")));
    assert_eq!(regions.concat(), "hero/w  index: 1hero/w  index: 2hero/w  index: 10icon_48.png  index: -1");
    let sprite_frames =
        "hero/w_2.tres\" id=\"2\"]\n[ext_resource type=\"Texture2D\" path=\"../hero/w_10.tres\" id=\"3\"]";
    assert_holds(
        &sandbox,
        &[
            ("atlas.spine.atlas", "\nhero/w_10.png\n"),
            ("atlas.godot/hero/w_10.tres", r#"path="../../atlas.png""#),
            ("atlas.godot/hero/hero.frames.tres", sprite_frames),
            (
                "atlas.godot/hero/hero.frames.tres",
                "(\"3\") }\n],\n\"loop\": false,\n\"name\": &\"w\",\n\"speed\": 6.0\n}]",
            ),
            ("atlas.css", "animation: atlas-hero-w--play 0.5s step-end forwards"),
            ("atlas.lua", r#"{ fps = 6, loop = false, frames = { "hero/w_1.png", "hero/w_2.png", "hero/w_10.png" } }"#),
        ],
    );
}

#[test]
fn an_animation_that_fits_one_page_stays_on_one() {
    let sandbox = with_sprites(&["a_1.png", "a_2.png", "a_3.png", "b_1.png", "b_2.png", "b_3.png"]);
    sandbox.ok("pack in --format pixi,spine --max-size 18");
    let [first, second] = ["out/atlas.pixi.json", "out/atlas-2.pixi.json"].map(|file| sandbox.json(file));
    for page in [&first, &second] {
        let names = Vec::from_iter(page["frames"].as_object().unwrap().keys());
        assert_eq!((names.len(), &page["animations"]), (3, &json!({ &names[0][..1]: names })));
    }
    assert_eq!(first["meta"]["related_multi_packs"], json!(["atlas-2.pixi.json"]));
    assert_eq!(sandbox.text("out/atlas.spine.atlas").split("\n\n").count(), 2, "a blank line starts a page");
}

#[test]
fn pixi_leaves_out_an_animation_that_spans_pages() {
    let sandbox = with_sprites(&["a_1.png", "a_2.png"]);
    sandbox.ok("pack in --format pixi,phaser --max-size 8").reports(&["split-animation"]).says(&["1 animation"]);
    assert!(sandbox.json("out/atlas.pixi.json").get("animations").is_none());
    assert_eq!(sandbox.json("out/atlas.phaser.json")["anims"][0]["frames"][1]["frame"], "a_2.png");
}

#[cfg(unix)]
#[test]
fn names_are_escaped_in_each_format() {
    const NAME: &str = r#"a:"&<\b.png"#;
    let sandbox = with_sprites(&[NAME]);
    sandbox.ok(r#"pack in --name 1"&#% --format pixi,json-array,phaser,sparrow,cocos,godot,css,love"#);
    let [pixi, array, phaser] =
        ["pixi", "array", "phaser"].map(|kind| sandbox.json(&format!("out/1\"&#%.{kind}.json")));
    assert!(pixi["frames"][NAME].is_object());
    assert_eq!([&array["frames"][0]["filename"], &phaser["textures"][0]["frames"][0]["filename"]], [NAME; 2]);
    assert_eq!([&pixi["meta"]["image"], &array["meta"]["image"]], ["1\"&%23%25.png", "1\"&#%.png"]);
    assert_holds(
        &sandbox,
        &[
            ("1\"&#%.xml", r#"name="a:&quot;&amp;&lt;\b.png""#),
            ("1\"&#%.xml", r#"imagePath="1&quot;&amp;#%.png""#),
            ("1\"&#%.plist", r"<key>a:&quot;&amp;&lt;\b.png</key>"),
            ("1\"&#%.godot/a__&__b.tres", r#"path="../1\"&#%.png""#),
            ("1\"&#%.css", r".\31 -----a-----b {"),
            ("1\"&#%.css", r#"url("1%22&%23%25.png")"#),
            ("1\"&#%.lua", r#"["a:\"&<\\b.png"]"#),
        ],
    );
}

#[cfg(unix)]
#[test]
fn a_name_that_a_format_cannot_hold_is_an_error_that_names_the_file() {
    let (unsupported, duplicate) = ("unsupported-by-format", "duplicate-name");
    let cases: [(&str, &[&str], &str, &str); 12] = [
        ("libgdx", &["a:b.png"], unsupported, "field"),
        ("spine", &[" a.png"], unsupported, "space"),
        ("libgdx", &["a_01.png", "a_1.png"], duplicate, "`a, 1`"),
        ("libgdx", &["a_2147483648.png", "a_2147483649.png"], unsupported, "2147483647"),
        ("sparrow", &["a\x01.png"], unsupported, "control"),
        ("cocos", &["a\x01.png"], unsupported, "control"),
        ("phaser", &["__BASE.png"], unsupported, "Phaser"),
        ("phaser", &["hasOwnProperty.png"], unsupported, "Phaser"),
        ("pixi", &["__proto__.png"], unsupported, "JavaScript"),
        ("css", &["a-b.png", "a/b.png"], duplicate, "`a-b`"),
        ("godot", &["A?.png", "a_.png"], duplicate, "`a_.tres`"),
        ("godot", &["root.frames.png", "a_1.png", "a_2.png"], duplicate, "`root.frames.tres`"),
    ];
    for (format, names, code, detail) in cases {
        let sandbox = with_sprites(names);
        // A message may show a control character as an escape.
        let file = format!("in/{}", names[0].split('\x01').next().unwrap());
        sandbox.exits(1, &format!("pack in --trim-names --format {format}")).reports(&[code]).says(&[&file, detail]);
        assert!(!sandbox.path("out").exists());
    }
}
