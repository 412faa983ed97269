//! `init --from` a project of TexturePacker.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;

use super::tps_writer::*;
use crate::art::maps::dome;
use crate::support::*;

pub fn with_art(paths: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, path) in (0..).zip(paths) {
        sandbox.png(path, &pattern(8, 4, seed));
    }
    sandbox
}

/// Returns what `init` has said.
fn convert_and_build(sandbox: &Sandbox, project: &str) -> Finished {
    let said = sandbox.write("game.tps", project).ok("init --from game.tps");
    sandbox.ok("build --format json").without_warnings();
    said
}

/// In pixels, by the sprite's name.
fn pivots(sandbox: &Sandbox, data_file: &str) -> BTreeMap<String, Option<(f64, f64)>> {
    let data = sandbox.json(data_file);
    let images = data["atlasImages"].as_array().unwrap().iter();
    images
        .map(|one| (one["name"].as_str().unwrap().into(), one["pivotX"].as_f64().zip(one["pivotY"].as_f64())))
        .collect()
}

#[test]
fn the_scale_of_one_sprite_is_carried_over() {
    let sandbox = with_art(&["art/glow.png", "art/hero.png", "art/odd.png"]);
    let scaled = |scale: f64| object(&[("spriteScale", tag("double", scale))]);
    let individuals = [("art/glow.png", scaled(0.5)), ("art/hero.png", scaled(1.0)), ("art/odd.png", scaled(0.0))];
    let settings = [("individualSpriteSettings", object(&individuals))];
    convert_and_build(&sandbox, &project("json", &["art"], &settings)).says(&["`spriteScale = 0` of art/odd.png"]);
    let widths = ["glow.png", "hero.png", "odd.png"].map(|name| number(&sandbox.entry("out/game.json", name), "w"));
    assert_eq!(widths, [4, 8, 8]);
}

#[test]
fn names_pivots_and_nine_slices_reach_the_engines_file() {
    let sandbox = with_art(&["src/art/hero/a.png", "src/art/hero/b.png", "src/art/panel.png", "extra/logo.png"]);
    let panel = [("scale9Enabled", flag(true)), ("scale9Borders", tag("rect", "1,2,4,1"))];
    let individuals = [("art/hero/a.png|art/hero/b.png", pivot("0.25,1")), ("art/panel.png", object(&panel))];
    let settings = [
        ("dataFileNames", object(&[("data", object(&[("name", tag("filename", "../web/city.json"))]))])),
        pivots_on("0,0.5"),
        ("individualSpriteSettings", object(&individuals)),
    ];
    sandbox.write("src/x.tps", project("pixijs4", &["art", "..\\extra\\logo.png"], &settings));
    sandbox.ok("init build --from src/x.tps").without_warnings().says(&["for 4 images", "load city.pixi.json"]);
    sandbox.ok("build build").without_warnings();
    let frames = &sandbox.json("build/out/city.pixi.json")["frames"];
    assert_eq!(
        Vec::from_iter(frames.as_object().unwrap().keys()),
        ["hero/a.png", "hero/b.png", "logo.png", "panel.png"]
    );
    assert_eq!(frames["hero/b.png"]["anchor"], json!({ "x": 0.25, "y": 1 }));
    assert_eq!(frames["logo.png"]["anchor"], json!({ "x": 0, "y": 0.5 }));
    assert_eq!(frames["panel.png"]["borders"], json!({ "left": 1, "top": 2, "right": 3, "bottom": 1 }));
    assert!(frames["hero/a.png"]["borders"].is_null());
    assert!(sandbox.text("build/atlasmith.toml").contains("match = \"hero/**\"\npivot = \"0.25,1\"\n"));
}

#[test]
fn pivots_that_the_project_does_not_export_move_no_sprite() {
    let sandbox = with_art(&["a.png"]);
    let settings = [("individualSpriteSettings", object(&[("a.png", pivot("1,1"))]))];
    convert_and_build(&sandbox, &project("pixijs4", &["a.png"], &settings))
        .reports(&["not-carried-over"])
        .says(&["writePivotPoints"]);
    assert_eq!(pivots(&sandbox, "out/game.json")["a.png"], None);
}

#[test]
fn fifty_thousand_sprites_keep_a_pivot_each() {
    let sandbox = Sandbox::new();
    let png = png_bytes(&pattern(1, 1, 0));
    let name = |number: u32| format!("{}/sprite_{number}.png", number / 1000);
    let point = |number: u32| (f64::from(number % 256) / 256.0, f64::from(number / 256) / 256.0);
    let mut individuals = Vec::new();
    for number in 0..50_000 {
        let (x, y) = point(number);
        sandbox.write(format!("art/{}", name(number)), &png);
        individuals.push((format!("art/{}", name(number)), pivot(&format!("{x},{y}"))));
    }
    let individuals: Vec<(&str, String)> = individuals.iter().map(|(path, own)| (&**path, own.clone())).collect();
    let settings = [pivots_on("1,1"), ("individualSpriteSettings", object(&individuals))];
    convert_and_build(&sandbox, &project("pixijs4", &["art"], &settings));
    assert!(sandbox.text("atlasmith.toml").len() > 1 << 20);
    let found = pivots(&sandbox, "out/game.json");
    for number in 0..50_000 {
        let (x, y) = found[&name(number)].unwrap();
        assert!((x - point(number).0).abs() < 1e-3 && (y - point(number).1).abs() < 1e-3, "{number}: {x},{y}");
    }
}

#[test]
fn a_nine_patch_keeps_its_frame_where_the_project_did_not_read_it() {
    let from_file =
        object(&[("art/ok.9.png", object(&[("scale9Enabled", flag(true)), ("scale9FromFile", flag(true))]))]);
    let image = crate::art::nine_patches::nine_patch([".##"; 4]);
    for (file, project, name, frame) in [
        ("game.tps", project("pixijs4", &["art"], &[]), "ok.9.png", 0),
        ("game.tps", project("pixijs4", &["art"], &[("individualSpriteSettings", from_file)]), "ok.png", 2),
        (
            "game.ftpp",
            json!({ "folders": ["art"], "packOptions": { "textureName": "game" } }).to_string(),
            "art/ok.9.png",
            0,
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.png("art/ok.9.png", &image).write(file, project).ok(&format!("init --from {file}"));
        sandbox.ok("build --format json");
        assert_eq!(number(&sandbox.entry("out/game.json", name), "srcW"), image.width() - frame, "{name}");
    }
}

#[test]
fn what_a_build_would_refuse_is_listed_and_the_rest_builds() {
    for engine in ["json", "defold"] {
        let sandbox = with_art(&["art/a.png"]);
        sandbox.write("art/bad.png", "no picture").png("art/long.png", &pattern(2100, 1, 0));
        let settings = [("multiPack", flag(false))];
        sandbox.write("game.project", "").write("game.tps", project("json", &["art"], &settings));
        let said = sandbox.ok(&format!("init --from game.tps --engine {engine}"));
        said.reports(&["not-carried-over"]).says(&["bad.png: it is excluded", "`max-size` is larger", "for 2 images"]);
        sandbox.ok("build");
        sandbox.ok("build --format json");
        assert_eq!(sandbox.sprite_names("out/game.json"), ["a.png", "long.png"]);
    }
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(2048, 1100, 0)).png("art/b.png", &pattern(2047, 1100, 1));
    sandbox.write("game.tps", project("json", &["art"], &[("multiPack", flag(false))]));
    sandbox.ok("init --from game.tps").says(&["pages are added"]);
    sandbox.ok("build --effort fast");
    assert!(sandbox.path("out/game-2.png").is_file());
}

#[test]
fn version_3_has_one_named_pivot() {
    let sandbox = with_art(&["a.png"]);
    let settings = [("globalSpriteSettings", object(&[("pivotPoint", tag("enum", "BottomCenter"))]))];
    convert_and_build(&sandbox, &project("unity-texture2d", &["a.png"], &settings));
    assert_eq!(pivots(&sandbox, "out/game.json")["a"], Some((4.0, 4.0)));
}

#[test]
fn smart_folders_lend_their_names_and_ignore_files() {
    let art = ["a/x.png", "a/x_old.png", "a/wip/y.png", "a/deep/wip/y.png", "a/sheet-1.png", "b/x.png", "c/z.png"];
    let sandbox = with_art(&art);
    sandbox.write("a/draft.tif", "").write("a/source.aseprite", "");
    let settings = [
        ("prependSmartFolderName", flag(true)),
        ("trimSpriteNames", flag(true)),
        ("textureFileName", tag("filename", "a/sheet-{n}.png")),
        ("ignoreFileList", array(["*_old.png", "*/wip/*"].map(word))),
    ];
    convert_and_build(&sandbox, &project("json", &["a", "b", "c/z.png"], &settings))
        .reports(&["not-carried-over"])
        .says(&["a/draft.tif: "]);
    assert_eq!(sandbox.sprite_names("out/sheet.json"), ["a/x", "b/x", "z"]);
}

#[test]
fn variants_keep_their_sizes_and_where_they_can_their_names() {
    for (base, variants, expected) in [
        (1.0, vec![variant(1.0, "@2x"), variant(0.5, "")], vec![("game@2x", 8), ("game", 4)]),
        (0.5, vec![variant(1.0, "")], vec![("game", 4)]),
        (2.0, vec![variant(1.0, "@4x"), variant(0.25, "@1x")], vec![("game@4x", 16), ("game", 4)]),
        (1.0, vec![variant(1.0, "/HD/"), variant(0.25, "/SD/")], vec![("game", 8), ("game@0.25x", 2)]),
    ] {
        let sandbox = with_art(&["a.png"]);
        let settings =
            [("autoSDSettings", array(variants)), ("globalSpriteSettings", object(&[("scale", tag("double", base))]))];
        convert_and_build(&sandbox, &project("json", &["a.png"], &settings));
        assert_eq!(sandbox.names("out").len(), 2 * expected.len());
        for (stem, width) in expected {
            assert_eq!(sandbox.entry(&format!("out/{stem}.json"), "a.png")["srcW"], width, "{stem}");
        }
    }
}

#[test]
fn sheets_by_hand_become_atlases_with_their_normal_maps() {
    let sandbox = with_art(&["foes/bat.png", "ui/ok.png"]);
    sandbox.png("foes/bat-n.png", &cut(&dome(8), 0, 0, 8, 4));
    let sheet = |files: &[&str]| object(&[("files", paths(files))]);
    let settings = [
        ("multiPackMode", tag("enum", "MultiPackManual")),
        ("fileLists", object(&[("a.b|empty", sheet(&[])), ("foes", sheet(&["foes"])), ("the ui", sheet(&["ui"]))])),
        ("packNormalMaps", flag(true)),
        ("normalMapSuffix", word("-n")),
        ("allowRotation", flag(true)),
    ];
    convert_and_build(&sandbox, &project("json", &[], &settings))
        .reports(&["not-carried-over"])
        .says(&["`allowRotation`"]);
    assert_eq!(sandbox.sprite_names("out/game-foes.json"), ["bat.png"]);
    assert_eq!(sandbox.sprite_names("out/game-the ui.json"), ["ok.png"]);
    assert_eq!(sandbox.json("out/game-foes.json")["atlas"]["maps"], json!({ "normal": "game-foes-n.png" }));
}

#[test]
fn each_setting_has_its_counterpart_or_is_listed() {
    let sprites = |key, value| ("globalSpriteSettings", object(&[(key, value)]));
    let pair = |key, value| (key, tag("enum", value));
    for (format, settings, expected) in [
        ("cocos2d-x", vec![("allowRotation", flag(true))], "\nrotate = true\n"),
        ("phaser", vec![("allowRotation", flag(true))], "# - `allowRotation`: phaser cannot express rotation"),
        ("phaser-json-hash", vec![("allowRotation", flag(true))], "# - `allowRotation`: Phaser draws"),
        ("unreal-paper2d", vec![("allowRotation", flag(true)), pivots_on("0.3,1")], "\nrotate = true\n"),
        ("json", vec![sprites("trimMode", word("Polygon"))], "\nmesh = true\n"),
        ("libgdx", vec![sprites("trimMode", word("Polygon"))], "# - `trimMode = Polygon`"),
        ("json", vec![sprites("trimMode", word("Crop"))], "# - `trimMode = Crop`"),
        ("json", vec![sprites("trimThreshold", tag("uint", 9))], "\ntrim-threshold = 8\n"),
        (
            "json",
            vec![("shapePadding", tag("uint", 3)), sprites("extrude", tag("uint", 2))],
            "\npadding = 7\nextrude = 2\n",
        ),
        ("json", vec![("shapePadding", tag("uint", 5000))], "# - `shapePadding`: `padding`: expected 0 to 1024"),
        ("json", vec![pair("alphaHandling", "PremultiplyAlpha")], "\nalpha = \"premultiply\"\n"),
        ("json", vec![pair("outputFormat", "RGBA4444"), pair("ditherType", "Atkinson")], "4444\"\ndither = true\n"),
        ("json", vec![pair("outputFormat", "RGBA5555")], "# - `outputFormat = RGBA5555`"),
        ("json", vec![pair("textureFormat", "jpg"), ("jpgQuality", tag("uint", 55))], "\nquality = 55\n"),
        ("json", vec![pair("textureFormat", "ktx"), pair("outputFormat", "ASTC_6x6")], "\"astc6x6.ktx\"\n"),
        ("libgdx", vec![pair("textureFormat", "webp")], "# - `textureFormat = webp`: libGDX cannot load"),
        ("json", vec![pair("textureFormat", "pvr3ccz")], "# - `textureFormat = pvr3ccz`"),
        ("json", vec![("multiPack", flag(false))], "\nsingle-page = true\n"),
        ("json", vec![("autodetectAnimations", flag(false))], "\nanimation = false\n"),
        ("corona-imagesheet", vec![], "# - `dataFormat = corona-imagesheet`"),
        ("json", vec![("new", object(&[("a|b", word("x\ninput = 1"))]))], "# - `new.b = x\\ninput = 1`"),
        ("json", vec![("contentProtection", object(&[("key", word("c0ffee"))]))], "# - `contentProtection.key`\n"),
    ] {
        let sandbox = with_art(&["a.png"]);
        let said = sandbox.write("game.tps", project(format, &["a.png"], &settings)).ok("init --from game.tps").stderr;
        let config = sandbox.text("atlasmith.toml");
        assert!(config.contains(expected), "{expected} is not in {config}");
        match expected.strip_prefix("# - ") {
            Some(item) => assert!(said.contains(item), "{said}"),
            None => assert!(!said.contains("warning"), "{said}"),
        }
        assert!(!said.contains("c0ffee") && !config.contains("c0ffee"));
        sandbox.ok("build");
    }
}

#[test]
fn the_binary_projects_of_version_2_are_read() {
    let sandbox = with_art(&["größe/a.png"]);
    sandbox
        .write("old.tps", binary_project("größe"))
        .ok("init --from old.tps")
        .reports(&["not-carried-over"])
        .says(&["NAME@2x", "\"-hd\""]);
    sandbox.ok("build").without_warnings();
    assert_eq!(sandbox.names("out"), ["old.plist", "old.png", "old@2x.plist", "old@2x.png"]);
    let config = sandbox.text("atlasmith.toml");
    assert!(
        ["trim = false", "padding = 3", "pot = true", "\"256x128\""].iter().all(|line| config.contains(line)),
        "{config}"
    );
}

#[test]
fn paths_from_another_machine_are_found_nearby_or_reported() {
    let sandbox = with_art(&["game/art/hero/a.png", "game/art/hero/b.png"]);
    let settings =
        [pivots_on("0,0"), ("individualSpriteSettings", object(&[("C:\\me\\art\\hero\\a.png", pivot("1,1"))]))];
    sandbox.write("game/tools/game.tps", project("phaser", &["C:\\me\\art\\hero", "/Users/me/lost.png"], &settings));
    sandbox
        .ok("init --from game/tools/game.tps")
        .reports(&["not-carried-over"])
        .says(&["game/art/hero for C:/me", "  /Users/me/lost.png"]);
    assert!(sandbox.text("atlasmith.toml").contains("# - /Users/me/lost.png\n"));
    sandbox.ok("build --format json");
    assert_eq!(Vec::from_iter(pivots(&sandbox, "out/game.json").into_values()), [Some((8.0, 4.0)), Some((0.0, 0.0))]);

    sandbox.write("other/x.tps", project("json", &["gone"], &[]));
    sandbox.exits(1, "init other --from other/x.tps").reports(&["no-art"]).says(&["x.tps: ", "gone"]);
    assert_eq!(sandbox.names("other"), ["x.tps"]);
}

#[test]
fn old_exports_and_configs_stay_until_the_user_says_otherwise() {
    let sandbox = with_art(&["art/a.png", "out/game.png"]);
    let (old, settings) = (sandbox.files("out"), [("textureFileName", tag("filename", "out/game.png"))]);
    convert_and_build(&sandbox, &project("json", &["art"], &settings)).says(&["set output = \"out\"", "--force"]);
    assert!(sandbox.files("out") == old && sandbox.path("out-2/game.png").is_file());
    let config = sandbox.text("atlasmith.toml");
    sandbox.exits(1, "init --from game.tps --engine pixi").reports(&["file-in-the-way"]);
    assert_eq!(sandbox.text("atlasmith.toml"), config);
    sandbox.write("atlasmith.toml", config.replace("\"out-2\"", "\"out\"")).ok("build --force");
    assert_eq!(sandbox.names("out"), ["game.hash.json", "game.png"]);
}

#[test]
fn a_project_that_is_taken_for_art_or_a_config_names_the_command() {
    let sandbox = with_art(&["art/a.png"]);
    sandbox.write("Game.TPS", binary_project("art")).write("x.ftpp", "{}").write("art/pack.json", "{ pot: true }");
    for file in ["Game.TPS", "x.ftpp", "art/pack.json"] {
        let fix = format!("`atlasmith init --from {file}`");
        sandbox
            .write("atlasmith.toml", format!("input = '{file}'"))
            .exits(1, "build")
            .reports(&["wrong-usage"])
            .says(&[&fix]);
        std::fs::remove_file(sandbox.path("atlasmith.toml")).unwrap();
        for command in ["pack", "build", "init"] {
            sandbox.exits(1, &format!("{command} {file}")).reports(&["wrong-usage"]).says(&[&fix]);
        }
    }
    // An atlas may be named `pack`.
    sandbox.ok("pack art --name pack");
    sandbox.ok("pack out/pack.json -o again");
    sandbox.exits(1, "init --from out/pack.json").reports(&["invalid-project"]).says(&["atlasmith unpack"]);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_sprite_gets_its_own_pivot_whatever_its_name(
        has_prefix: bool,
        sprites in prop::collection::btree_map(
            (prop::sample::select(&["a/", "a/a/", "a/[x]/", "b/", "b/a/", "b/a/a/", "b/{x,y}/", "b/y/"][..]),
             prop::sample::select(&["x", "x1", "x2", "x_1", "x.png", "[x]", "{x,x1}", "é'#", "1"][..])),
            0..3usize,
            1..25,
        ),
    ) {
        let (sandbox, mut expected, mut groups) = (Sandbox::new(), BTreeMap::new(), [const { Vec::new() }; 3]);
        for ((folder, stem), choice) in sprites {
            let path = format!("{folder}{stem}.png");
            let name = if has_prefix { &path } else { &path[2..] };
            if !expected.contains_key(name) {
                expected.insert(name.to_owned(), Some([(4.0, 2.0), (0.0, 4.0), (2.0, 1.0)][choice]));
                sandbox.png(&path, &pattern(8, 4, 0));
                groups[choice].push(path);
            }
        }
        let keys = groups.map(|paths| paths.join("|"));
        let mut individuals = Vec::from_iter(keys.iter().map(String::as_str).zip(["0.5,0.5", "0,1", "0.25,0.25"].map(pivot)));
        individuals.retain(|(keys, _)| !keys.is_empty());
        let settings = [
            ("prependSmartFolderName", flag(has_prefix)),
            pivots_on("0.5,0.5"),
            ("individualSpriteSettings", object(&individuals)),
        ];
        sandbox.write("game.tps", project("phaser", &["a", "b"], &settings)).ok("init --from game.tps");
        prop_assert!(!sandbox.ok("build --format json").stderr.contains("[unused-rule]"));
        prop_assert_eq!(pivots(&sandbox, "out/game.json"), expected, "{}", sandbox.text("atlasmith.toml"));
    }
}

#[test]
fn a_nine_slice_is_carried_over_for_any_type_of_image() {
    let sandbox = with_art(&["art/a.png"]);
    pattern(8, 4, 1).save(sandbox.path("art/panel.tga")).unwrap();
    let panel = object(&[("scale9Enabled", flag(true)), ("scale9Borders", tag("rect", "1,2,4,1"))]);
    let settings = [("individualSpriteSettings", object(&[("art/panel.tga", panel)]))];
    convert_and_build(&sandbox, &project("pixijs4", &["art"], &settings));
    let borders = json!({ "left": 1, "top": 2, "right": 3, "bottom": 1 });
    assert_eq!(sandbox.entry("out/game.json", "panel.tga")["nineSlice"], borders);
}
