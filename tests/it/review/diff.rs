//! `diff` of two output folders names what has changed, and nothing else.

use std::fs;

use image::imageops;
use serde_json::json;

use super::*;
use crate::dice::Dice;

const RULES: &str = "[[rule]]\nmatch = 'hero/run'\npivot = '5px,7px'\nfps = 8\n\
    [[rule]]\nmatch = 'panel.png'\nnine-slice = 4\n[[rule]]\nmatch = 'gem.png'\ndata = { worth = '3' }\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let names = ["gem", "key", "door", "panel", "wall", "hero/run_1", "hero/run_2", "hero/run_3", "fly_01", "fly_02"];
    for (seed, name) in (1..).zip(names) {
        sandbox.png(format!("art/{name}.png"), &on_canvas(40, 48, seed, 3, &painting(24, 30 + seed, seed)));
    }
    sandbox.png("art/light.png", &glow(40)).png("art/blank.png", &solid(8, 8, CLEAR));
    sandbox.png("art/twin.png", &sandbox.image("art/wall.png")).config(RULES);
    sandbox
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(format!("art/{from}")), sandbox.path(format!("art/{to}"))).unwrap();
}

/// The names under `changed`, each with what has changed.
fn changed(lists: &Value) -> Value {
    lists["changed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| (one["name"].as_str().unwrap(), one["what"].clone()))
        .collect()
}

#[test]
fn planted_changes_of_every_kind_are_named() {
    let sandbox = project();
    sandbox.ok("build -o old");
    let mut key = sandbox.image("art/key.png");
    key[(10, 10)][0] ^= 1;
    sandbox.png("art/key.png", &key).png("art/new.png", &painting(9, 9, 40));
    sandbox.png("art/door.png", &on_canvas(41, 48, 0, 0, &sandbox.image("art/door.png")));
    fs::remove_file(sandbox.path("art/blank.png")).unwrap();
    rename(&sandbox, "light.png", "lamp.png");
    rename(&sandbox, "fly_01.png", "bat_01.png");
    rename(&sandbox, "fly_02.png", "bat_02.png");
    let rules = RULES.replace("fps = 8", "fps = 9\nloop = false").replace("= 4", "= 5").replace("'3'", "'4'");
    let more =
        "[[rule]]\nmatch = 'hero/run_2.png'\npivot = '6px,7px'\n[[rule]]\nmatch = 'wall.png'\nhit-area = 'box'\n";
    sandbox
        .config(&format!("padding = 6\n{rules}{more}[[animation]]\nname = 'open'\nframes = ['door.png', 'key.png']"));
    sandbox.ok("build -o new");

    let diff = report(&sandbox, "diff old new");
    assert_eq!([&diff["added"], &diff["removed"]], [&json!(["new.png"]), &json!(["blank.png"])]);
    let renames = [["fly_01.png", "bat_01.png"], ["fly_02.png", "bat_02.png"], ["light.png", "lamp.png"]];
    assert_eq!(diff["renamed"], renames.iter().map(|[from, to]| json!({ "from": from, "to": to })).collect::<Value>());
    let expected = json!({
        "door.png": ["size"], "gem.png": ["data"], "hero/run_2.png": ["pivot"], "key.png": ["pixels"],
        "panel.png": ["borders"], "wall.png": ["shapes"],
    });
    assert_eq!(changed(&diff), expected);
    let animations = &diff["animations"];
    assert_eq!([&animations["added"], &animations["removed"]], [&json!(["open"]), &json!([])]);
    assert_eq!(animations["renamed"], json!([{ "from": "fly", "to": "bat" }]));
    assert_eq!(changed(animations), json!({ "hero/run": ["timing", "loop"] }));
    sandbox.exits(1, "diff old new --check");
}

#[test]
fn a_repack_with_other_options_shows_no_difference() {
    let sandbox = project();
    sandbox.ok("build -o old");
    let formats = "json mlem json-hash json-array pixi phaser libgdx spine sparrow cocos unreal monogame-extended";
    let mut dice = Dice(1);
    for (round, format) in formats.split(' ').cycle().take(36).enumerate() {
        let mut flags = format!("--format {format} --scale {}", dice.pick(["1", "1,0.5", "2,1"]).unwrap());
        let turns = ["json", "json-hash", "libgdx", "sparrow", "cocos"].contains(&format);
        let cuts = ["json", "mlem", "json-hash"].contains(&format);
        let choices = [
            ("--no-trim", true),
            ("--trim-names", true),
            ("--max-size 128", true),
            ("--padding 5 --no-dedupe", true),
            ("--file-name {name}-{page}{scale}.{hash}", format == "json"),
            ("--alpha premultiply", format.starts_with("json")),
            ("--image-format webp", format.starts_with("json") || format == "mlem"),
            ("--rotate", turns),
            ("--pieces --piece-cost 1", cuts),
            ("--mesh", format.starts_with("json")),
        ];
        for (flag, _) in choices.into_iter().filter(|&(_, suits)| suits && dice.one_in(3)) {
            flags += &format!(" {flag}");
        }
        sandbox.ok(&format!("build -o new{round} {flags}"));
        let output = sandbox.command(&format!("diff old new{round} --check")).output().unwrap();
        assert!(
            output.status.success(),
            "{flags}\n{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn lossy_pages_hide_their_own_noise_but_no_repainting_or_new_name() {
    let sandbox = project();
    sandbox.ok("build -o old");
    let mut key = sandbox.image("art/key.png");
    imageops::replace(&mut key, &solid(14, 14, [255, 255, 255, 255]), 8, 8);
    sandbox.png("art/key.png", &key);
    rename(&sandbox, "door.png", "gate.png");
    let types = "bc7.dds|bc7.zst.ktx2 --flip-y|bc3.dds --flip-y --alpha premultiply|etc2.ktx --flip-y --mipmaps 1|astc4x4.ktx2\
        |astc8x8.ktx --alpha premultiply|webp --quality 70|png --pixel-format RGBA4444|png --pixel-format INDEXED8";
    for (round, flags) in types.split('|').enumerate() {
        sandbox.ok(&format!("build -o new{round} --format json --image-format {flags}"));
        let diff = report(&sandbox, &format!("diff old new{round}"));
        assert_eq!(changed(&diff), json!({ "key.png": ["pixels"] }), "{flags}");
        assert_eq!(diff["renamed"], json!([{ "from": "door.png", "to": "gate.png" }]), "{flags}");
        assert!(diff["tolerance"]["block"].is_u64(), "{flags}");
    }
}

#[test]
fn a_gpu_page_is_read_back_upright_and_with_straight_alpha() {
    let sandbox = project();
    sandbox.ok("build -o old");
    for container in ["dds", "ktx", "ktx2", "zst.ktx2"] {
        let flags = format!("--format mlem --image-format rgba8.{container} --flip-y --alpha premultiply --mipmaps 1");
        sandbox.ok(&format!("build -o {container} {flags}"));
        assert_eq!(report(&sandbox, &format!("diff old {container} --check")).get("tolerance"), None);
        sandbox.ok(&format!("unpack {container}/atlas.atlas -o loose --force"));
        assert_eq!(sandbox.image("loose/gem.png"), sandbox.image("art/gem.png"));

        let page = format!("{container}/atlas.rgba8.{container}");
        let whole = fs::read(sandbox.path(&page)).unwrap();
        for length in [5, 30, 70, 100, 150, 400] {
            sandbox.write(&page, &whole[..length]);
            sandbox.exits(1, &format!("diff old {container}")).says(&[&page]);
        }
    }
}

#[test]
fn the_costs_are_those_of_the_builds_and_the_sprite_that_grew_is_named() {
    let sandbox = project();
    sandbox.png("art/coin.png", &coin_with_corners(600, 0));
    let old = report(&sandbox, "build -o old --budget memory=1GB");
    sandbox.png("art/coin.png", &coin_with_corners(600, 1));
    let new = report(&sandbox, "build -o new --budget memory=1GB");
    let diff = report(&sandbox, "diff old new");
    for key in ["gpuBytes", "downloadBytes"] {
        assert_eq!(diff[key], json!({ "old": old["targets"][0][key], "new": new["targets"][0][key] }));
    }
    let causes = diff["causes"].as_array().unwrap();
    assert_eq!((causes.len(), &causes[0]["name"]), (1, &json!("coin.png")));
    assert_eq!(causes[0]["gpuBytes"], 4 * (600 * 600 - 32 * 32));
}

#[test]
fn a_changed_map_and_a_move_to_another_atlas_are_named() {
    let sandbox = Sandbox::new();
    for (seed, name) in (1..).zip(["a/rock", "a/rock_n", "a/idle", "b/idle", "b/tree"]) {
        sandbox.png(format!("art/{name}.png"), &pattern(8, 8, seed));
    }
    let config = |moved: &str| {
        format!("map = ['normal=_n']\n[atlas.a]\ninput = ['art/a', '{moved}']\n[atlas.b]\ninput = 'art/b'\n")
    };
    sandbox
        .png("old-place/bush.png", &pattern(8, 8, 9))
        .write("atlasmith.toml", config("old-place"))
        .ok("build -o old");
    sandbox.png("art/b/bush.png", &pattern(8, 8, 9)).png("art/a/rock_n.png", &pattern(8, 8, 20));
    sandbox.write("atlasmith.toml", config("").replace(", ''", "")).ok("build -o new");
    assert_eq!(changed(&report(&sandbox, "diff old new")), json!({ "rock.png": ["maps"], "bush.png": ["atlas"] }));
}

#[test]
fn a_data_file_brings_its_other_pages_and_a_folder_needs_no_manifest() {
    let sandbox = project();
    sandbox.ok("build -o old --max-size 64 --scale 1,0.5");
    sandbox.ok("build -o new --format json,mlem,pixi,libgdx --max-size 100");
    sandbox.ok("diff old/atlas.atlas new/atlas.pixi.json --check");
    sandbox.exits(1, "diff old/atlas@0.5x.json new --check");
    fs::remove_file(sandbox.path("new/.atlas.atlasmith")).unwrap();
    sandbox.write("new/package.json", "{ \"name\": \"game\" }").write("new/level.xml", "<map/>");
    assert_eq!(report(&sandbox, "diff old new --check")["notCompared"], json!([]));
}

#[test]
fn a_broken_side_is_an_error_that_names_its_file() {
    let sandbox = project();
    sandbox.ok("build -o old");
    sandbox.exits(1, "diff old missing").says(&["missing", "cannot read"]);
    sandbox.exits(1, "diff art old").says(&["art: the folder holds no atlas"]);
    sandbox.ok("build -o header --format c");
    sandbox.exits(1, "diff old header").says(&["add json to its format"]);
    for keeps_manifest in [true, false] {
        for file in ["new/atlas.json", "new/atlas.png"] {
            sandbox.ok("build -o new --force");
            if !keeps_manifest {
                fs::remove_file(sandbox.path("new/.atlas.atlasmith")).unwrap();
            }
            sandbox.write(file, &fs::read(sandbox.path(file)).unwrap()[..200]);
            assert_eq!(sandbox.exits(1, "diff old new --html page.html").says(&[file]).stdout, "");
        }
    }
    assert!(!sandbox.path("page.html").exists());
}

#[test]
fn only_the_page_is_written_and_only_over_an_earlier_one() {
    let sandbox = project();
    sandbox.ok("build");
    let before = sandbox.files("");
    for command in ["diff out out", "audit"] {
        sandbox.ok(&format!("{command} --html reports/page.html"));
        sandbox.exits(1, &format!("{command} --html atlasmith.toml")).reports(&["file-in-the-way"]);
    }
    let mut after = sandbox.files("");
    assert!(after.remove("reports/page.html").is_some());
    assert!(after == before);
}

#[test]
fn names_stay_text_in_markdown() {
    let sandbox = project();
    let frame = |name: &str, x: u32| (name.to_owned(), json!({ "frame": { "x": x, "y": 0, "w": 4, "h": 4 } }));
    let names = ["<b>@all #1", "a`b``c", "x\n# y", "`|*z*"];
    for (side, count) in [("old", 0), ("new", names.len())] {
        let frames: Value = ["first"].iter().chain(&names[..count]).zip(0..).map(|(name, x)| frame(name, x)).collect();
        sandbox.write(
            format!("{side}/sheet.json"),
            json!({ "frames": frames, "meta": { "image": "sheet.png" } }).to_string(),
        );
        sandbox.png(format!("{side}/sheet.png"), &pattern(16, 4, 1));
    }
    let markdown = sandbox.ok("diff old new --markdown").stdout;
    for line in ["- `<b>@all #1`", "- ``` a`b``c ```", "- `x\\n# y`", "- `` `|*z* ``"] {
        assert!(markdown.lines().any(|other| other == line), "no {line} in {markdown}");
    }
}

#[test]
fn what_a_format_adds_for_its_engine_is_no_difference() {
    let sandbox = Sandbox::new();
    sandbox.png("art/bomb1.png", &painting(9, 9, 1)).png("art/bomb2.png", &painting(9, 9, 2));
    sandbox.ok("pack art -o json --hit-area hull --format json");
    for format in ["libgdx", "mlem"] {
        sandbox.ok(&format!("pack art -o {format} --hit-area hull --format {format}"));
        sandbox.ok(&format!("diff --check json {format}"));
        sandbox.ok(&format!("diff --check {format} json"));
    }
    sandbox.ok("pack art -o half --scale 0.5");
    sandbox.ok("diff json half").says(&["one scale"]);
    sandbox.exits(1, "diff json/atlas.png half").says(&["name its data file"]);
}

#[test]
fn another_content_area_or_a_lost_map_is_a_change() {
    use crate::art::nine_patches::nine_patch;
    let sandbox = Sandbox::new();
    sandbox.png("art/box.9.png", &nine_patch([".##", ".##", ".###", ".###"])).ok("pack art -o old");
    sandbox.png("art/box.9.png", &nine_patch([".##", ".##", "..##", ".###"])).ok("pack art -o new");
    assert_eq!(changed(&report(&sandbox, "diff old new")), json!({ "box.png": ["borders"] }));
    sandbox.png("art/box_e.png", &painting(10, 8, 1)).ok("pack art -o lit --map emissive=_e");
    assert_eq!(changed(&report(&sandbox, "diff lit new")), json!({ "box.png": ["maps"] }));
}

#[test]
fn relative_pivots_of_mlem_stay_the_same_when_sprites_move() {
    let sandbox = project();
    sandbox.ok("build --format mlem --pivot-relative -o old");
    sandbox.ok("build --format mlem --pivot-relative -o new --padding 9");
    sandbox.ok("diff old new --pivot-relative --check");
}
