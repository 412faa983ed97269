//! Projects with the outputs, manifests and lists of output folders that earlier releases wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::support::*;

const OUTPUTS: [&str; 3] = ["out", "menus", "packed"];
const COMMANDS: [&str; 3] =
    ["build", "pack art/levels --per-folder -o packed", "pack art/ui --name lone -o packed --effort best"];

fn copy_of(project: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(project)) {
        sandbox.write(path, bytes);
    }
    sandbox
}

fn build(sandbox: &Sandbox) -> [BTreeMap<String, Vec<u8>>; 3] {
    for command in COMMANDS {
        sandbox.ok(command);
    }
    OUTPUTS.map(|folder| sandbox.files(folder))
}

fn build_cold(sandbox: &Sandbox) -> [BTreeMap<String, Vec<u8>>; 3] {
    for folder in OUTPUTS {
        fs::remove_dir_all(sandbox.path(folder)).unwrap();
    }
    build(sandbox)
}

#[test]
fn the_same_art_still_gives_the_same_files_and_every_sprite() {
    let sandbox = copy_of("released");
    let released = OUTPUTS.map(|folder| sandbox.files(folder));
    for (released, today) in released.iter().zip(build(&sandbox)) {
        // The release wrote no `.import` files for Godot.
        assert!(released.keys().eq(today.keys().filter(|name| !name.ends_with(".import"))));
    }
    for name in sandbox.names("art/ui") {
        let sprite = rebuild(&sandbox.image("packed/lone.png"), &sandbox.entry("packed/lone.json", &name));
        assert!(sprite == visible(&sandbox.image(&format!("art/ui/{name}"))), "{name}");
    }
}

#[test]
fn a_new_build_takes_the_outputs_over_without_force() {
    let sandbox = copy_of("released");
    // Pages change and go, as do a subfolder and the table that has an output folder of its own.
    sandbox.png("art/hero/run_1.png", &pattern(5, 5, 0)).png("art/ui/life.png", &pattern(7, 7, 1));
    fs::remove_file(sandbox.path("art/hero/run_3.png")).unwrap();
    fs::remove_dir_all(sandbox.path("art/levels/sky")).unwrap();
    let config = sandbox.text("atlasmith.toml");
    let (start, end) = (config.find("[atlas.ui]").unwrap(), config.find("[atlas.levels]").unwrap());
    sandbox.write("atlasmith.toml", [&config[..start], &config[end..]].concat());

    let taken_over = build(&sandbox);
    assert!(taken_over[1].is_empty());
    assert!(taken_over == build_cold(&sandbox));
}

#[test]
fn a_project_with_kept_places_editors_and_hashed_names_opens_whole() {
    let sandbox = copy_of("released-42d60b7");
    let stored = ["Assets/hero.layout", "maps/tiles.layout", "maps/tiles.tsx", "web/ui.layout", "web/ui@0.5x.layout"];
    // Unity's pages grow to whole blocks, around the same places.
    let before = stored.map(|path| sandbox.text(path).replace("page 1 width 33\n", "page 1 width 36\n"));
    // Unity counts from the bottom of the page, which is now three rows lower.
    let mut meta = sandbox.text("Assets/hero.png.meta");
    for y in [0, 41, 81] {
        meta = meta.replace(&format!("        y: {y}\n"), &format!("        y: {}\n", y + 3));
    }
    sandbox.ok("build").without_warnings();
    sandbox.ok("build --check");
    assert_eq!(stored.map(|path| sandbox.text(path)), before);
    let migrated = sandbox.text("Assets/hero.png.meta");
    assert_eq!(migrated.split_once("userData:").unwrap().0, meta.split_once("userData:").unwrap().0);
    sandbox.assert_rebuilds("art/hero", "Assets");
    sandbox.assert_rebuilds("art/tiles", "maps");
    let index = sandbox.json("web/ui.index.json");
    let [page, data] = ["ui.png", "ui.json"].map(|name| format!("web/{}", index[name].as_str().unwrap()));
    assert!(
        rebuild(&sandbox.image(&page), &sandbox.entry(&data, "life.png")) == visible(&sandbox.image("art/ui/life.png"))
    );
}

#[test]
fn a_change_to_that_project_keeps_what_its_users_set() {
    let sandbox = copy_of("released-42d60b7");
    // The drawing moves 3 pixels to the right on its canvas. The pivot and the shape that were set in Unity do not.
    let run = sandbox.image("art/hero/run_2.png");
    sandbox.png("art/hero/run_2.png", &on_canvas(48, 48, 3, 0, &run));
    sandbox.png("art/tiles/a.png", &pattern(32, 32, 0)).png("art/ui/life.png", &pattern(7, 7, 1));
    sandbox.ok("build --scale 1").without_warnings();

    // Unity counts from the bottom of the page, which is now three rows lower.
    let mut meta = sandbox.text("Assets/hero.png.meta");
    for y in [0, 41, 81] {
        meta = meta.replace(&format!("        y: {y}\n"), &format!("        y: {}\n", y + 3));
    }
    let pivot = format!("pivot: {{x: {}, y: 0.125}}", (0.25 * 33.0 - 3.0) / 33.0f32);
    assert!(meta.contains(&pivot) && meta.contains("{x: -6, y: -3}"), "{meta}");
    assert!(sandbox.text("maps/tiles.tsx").contains(r#"<tile id="0" type="wall" x="0" y="0""#));
    assert_eq!(number(&sandbox.entry("Assets/hero.json", "run_1.png"), "y"), 82);
    let old_files =
        Vec::from_iter(sandbox.names("web").into_iter().filter(|name| name.contains("1df3316d") || name.contains('@')));
    assert_eq!(old_files, ["ui@0.5x.layout"]);
    sandbox.assert_rebuilds("art/ui", "web");
}
