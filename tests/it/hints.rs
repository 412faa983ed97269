//! The fix in a message works the first time, and a hint points at what the user has meant.

use crate::support::*;
use crate::targets::{ATLASES, game};

/// Asserts that the command has printed a message which ends in `fix`, so that it suggests nothing more.
#[track_caller]
fn assert_fix(run: &Finished, fix: &str) {
    assert!(run.stderr.contains(&format!("; {fix} [")), "{}", run.stderr);
}

#[test]
fn an_engine_is_told_only_to_drop_what_it_cannot_draw() {
    let sandbox = game("");
    for (engine, flag) in [
        ("unity", "--rotate"),
        ("love", "--rotate"),
        ("phaser", "--rotate"),
        ("phaser --format json-hash", "--rotate"),
        ("phaser --format json-array", "--rotate"),
        ("tiled", "--pieces"),
        ("bevy", "--pieces"),
        ("phaser --image-format bc7", "--no-flip-y"),
        ("phaser --mipmaps 2", "--no-pot"),
        ("defold", "--no-pot"),
    ] {
        let refusal = sandbox.exits(2, &format!("pack art --engine {engine} {flag}"));
        assert_fix(&refusal.reports(&["unsupported-by-format"]), &format!("drop {flag}"));
        sandbox.ok(&format!("pack art --engine {engine} --force"));
    }
    sandbox.exits(2, "pack art --format unity --rotate").says(&["--format json,pixi"]);
    sandbox.ok("pack art --engine macroquad --pieces -o other");
    sandbox.ok("pack art --format json-hash --rotate -o other");

    for (engine, key) in [("'phaser'\nformat = 'json-hash'", "rotate"), ("'bevy'", "pieces")] {
        sandbox.config(&format!("engine = {engine}\noutput = 'ruled'\n[[rule]]\nmatch = 'ui/ok'\n{key} = true"));
        assert_fix(&sandbox.exits(1, "build").says(&["ok.png"]), &format!("drop `{key}`"));
    }
}

#[test]
fn a_large_sprite_gets_only_the_fixes_that_its_atlas_takes() {
    let sandbox = Sandbox::new();
    sandbox.png("art/wide.png", &pattern(70, 4, 1));
    let refusal = sandbox.exits(1, "pack art --engine defold --max-size 100");
    assert_fix(&refusal.says(&["the engine rounds --max-size down"]), "raise --max-size to 128");
    sandbox.ok("pack art --engine defold --max-size 128");
    assert_fix(&sandbox.exits(1, "pack art --engine defold --max-size 64 --border 30"), "raise --max-size to 256");
    sandbox.exits(1, "pack art --engine defold --oversize own-page").says(&["drop --oversize, and set --max-size"]);

    for flags in ["--single-page", "--algorithm grid"] {
        assert_fix(&sandbox.exits(1, &format!("pack art --max-size 64 {flags}")), "raise --max-size");
    }
    assert_fix(&sandbox.exits(1, "pack art --max-size 64"), "raise --max-size, or set --oversize own-page");
}

#[test]
fn another_image_format_is_one_that_the_engine_loads_and_that_keeps_the_art() {
    let sandbox = Sandbox::new();
    sandbox.png("art/glass.png", &solid(4, 4, [9, 9, 9, 100]));
    for (engine, format) in [("love", "png"), ("unity", "png"), ("pixi", "webp")] {
        let pack = format!("pack art -o {engine} --engine {engine} --image-format");
        sandbox.exits(1, &format!("{pack} jpg")).says(&[&format!("choose --image-format {format},")]);
        sandbox.ok(&format!("{pack} {format}"));
    }
    sandbox.exits(2, "pack art --engine love --image-format webp").says(&["bc3, bc7"]);
}

#[test]
fn a_clash_of_names_without_extensions_says_so() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(4, 4, 1));
    pattern(4, 4, 2).save(sandbox.path("art/a.bmp")).unwrap();
    for (flags, who) in
        [("--engine defold", "the engine"), ("--trim-names", "--trim-names"), ("--format unity", "that")]
    {
        let refusal = sandbox.exits(1, &format!("pack art --input-types all {flags}")).reports(&["duplicate-name"]);
        refusal.says(&[&format!("since {who} drops extensions")]);
    }
}

#[test]
fn init_excludes_only_the_folders_that_exist() {
    for folder in ["target", "node_modules"] {
        let sandbox = Sandbox::new();
        sandbox.png(format!("{folder}/icon.png"), &pattern(4, 4, 1));
        let refusal = sandbox.exits(1, "init").reports(&["no-art"]);
        assert!(!refusal.stderr.contains("exclude"), "{}", refusal.stderr);
        sandbox.png("hero.png", &pattern(4, 4, 2)).ok("init");
        sandbox.ok("build").without_warnings();
        assert_eq!(sandbox.sprite_names("out/sprites.json"), ["hero.png"]);
    }
}

#[test]
fn a_word_of_another_kind_is_pointed_to_its_place() {
    let sandbox = game("[target.web]");
    assert_fix(&sandbox.exits(2, "pack art --format starling"), "that is an engine, so write --engine starling");
    assert_fix(&sandbox.exits(2, "pack art --image-format ktx2"), "write one such as bc7.ktx2");
    for (arguments, flags) in [("--only web", "web"), ("--only web/ui", "web --only ui"), ("web", "web")] {
        assert_fix(
            &sandbox.exits(1, &format!("build {arguments}")),
            &format!("for the target, write --target {flags}"),
        );
        sandbox.ok(&format!("build --target {flags}"));
    }

    let build = |config: String| sandbox.write("atlasmith.toml", config).exits(1, "build");
    build(format!("{ATLASES}[target.web.ui]\nscale = 2")).says(&["write [target.web.atlas.ui]"]);
    build(format!("{ATLASES}[target.web.atlas.fx]\nscale = 2")).says(&["no [atlas.fx], only ui, world"]);
    let per_folder = "[atlas.sprites]\ninput = 'art'\nper-folder = true\n[target.de]\n";
    build(format!("{per_folder}atlas.ui.overlay = 'de'")).says(&["write atlas.sprites.overlay", "subfolder `ui`"]);
    build(format!("{per_folder}atlas.sprites.folder.ui.overlay = 'de'")).says(&["the table that has `per-folder`"]);
    sandbox.png("de/ui/ok.png", &pattern(3, 3, 9));
    sandbox.write("atlasmith.toml", format!("{per_folder}atlas.sprites.overlay = 'de'")).ok("build");
    assert_eq!(sandbox.entry("out/de/ui.json", "ui/ok.png")["srcW"], 3);
}

#[test]
fn explain_knows_maps_and_an_engine_without_a_name() {
    let sandbox = game("");
    sandbox.png("art/ui/ok_n.png", &pattern(8, 8, 9)).config("engine = 'json'\nmap = { normal = '_n' }");
    for word in ["ui/ok_n.png", "art/ui/ok_n.png"] {
        sandbox.exits(1, &format!("explain {word}")).says(&["is a map", "explain `ui/ok.png`"]);
    }
    assert!(sandbox.ok("explain ui/ok.png").stdout.contains("# for your own engine, "));
}
