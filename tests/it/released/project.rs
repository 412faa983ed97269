//! A project with the outputs, manifests and list of output folders that the release wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::support::*;

const OUTPUTS: [&str; 3] = ["out", "menus", "packed"];
const COMMANDS: [&str; 3] =
    ["build", "pack art/levels --per-folder -o packed", "pack art/ui --name lone -o packed --effort best"];

fn released_project() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/released")) {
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
fn the_same_art_still_gives_the_same_pages_and_data() {
    let sandbox = released_project();
    let released = OUTPUTS.map(|folder| sandbox.files(folder));
    for (released, today) in released.iter().zip(build_cold(&sandbox)) {
        assert!(released.keys().eq(today.keys()));
        // The Rust module may gain methods. `library.rs` holds it to what it had.
        for (name, bytes) in released.iter().filter(|(name, _)| !name.starts_with('.') && !name.ends_with(".rs")) {
            assert!(today[name] == *bytes, "{name}");
        }
    }
}

#[test]
fn a_new_build_takes_the_outputs_over_without_force() {
    let sandbox = released_project();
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
