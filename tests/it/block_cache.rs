//! The cache of GPU blocks that outlives a run, and `atlasmith cache`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use image::{Rgba, RgbaImage};
use serde_json::Value;

use crate::support::*;

/// The bytes that one block takes in the cache.
const RECORD_BYTES: usize = 40;

/// A sprite of 8 by 8 blocks that all differ, with every kind of alpha.
fn sprite(seed: u8) -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, y| {
        let [red, green, blue, alpha, ..] = xxhash_rust::xxh3::xxh3_64(&[x as u8, y as u8, seed]).to_le_bytes();
        Rgba([x as u8 * 7 + red / 16, y as u8 * 7 + green / 16, blue / 8, [255, alpha | 1][y as usize / 24]])
    })
}

fn with_sprites(count: u8) -> Sandbox {
    let sandbox = Sandbox::new();
    for seed in 0..count {
        sandbox.png(format!("art/{seed}x.png"), &sprite(seed));
    }
    sandbox
}

/// Runs a command with this cache folder, and returns its standard output and its standard error.
fn run(sandbox: &Sandbox, cache: &Path, arguments: &str) -> [String; 2] {
    let output = sandbox.command(arguments).env("ATLASMITH_CACHE_DIR", cache).output().unwrap();
    let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{arguments}: {}", printed[1]);
    printed
}

/// Packs into an empty folder, and returns the files with the report of the pages and the warnings.
fn pack(sandbox: &Sandbox, cache: &Path, flags: &str) -> (BTreeMap<String, Vec<u8>>, Value, String) {
    let _ = fs::remove_dir_all(sandbox.path("out"));
    let [report, warnings] = run(sandbox, cache, &format!("pack art --quiet --json {flags}"));
    let pages = serde_json::from_str::<Value>(&report).unwrap()["atlases"][0]["pages"].take();
    (sandbox.files("out"), pages, warnings)
}

/// How many blocks the cache holds. A run adds those that it had to encode, or writes their file again.
fn cached_blocks(cache: &Path) -> usize {
    files_in(cache).values().map(Vec::len).sum::<usize>() / RECORD_BYTES
}

#[test]
fn the_output_is_the_same_with_a_cold_cache_a_warm_one_and_none() {
    let sandbox = with_sprites(3);
    let cache = &sandbox.path("cache");
    // All of these share the cache, so a setting that is missing from the key would get the blocks of another.
    let mut settings = Vec::from(["bc1", "bc3", "bc5", "bc7", "etc2", "astc4x4", "astc6x5"].map(String::from));
    for flags in ["--effort fast", "--alpha premultiply", "--format pixi", "--flip-y --mipmaps 1", "--map height=x"] {
        settings.extend(["bc7", "astc4x4"].map(|codec| format!("{codec} {flags}")));
    }
    sandbox.png("art/0.png", &sprite(0)).png("art/1.png", &sprite(1)).png("art/2.png", &sprite(2));
    for flags in settings.iter().map(|setting| format!("--image-format {setting}")) {
        let without = pack(&sandbox, cache, &format!("{flags} --no-cache"));
        assert!(pack(&sandbox, cache, &flags) == without, "cold: {flags}");
        assert!(pack(&sandbox, cache, &flags) == without, "warm: {flags}");
    }
    assert!(cached_blocks(cache) > 7 * 3 * 64);
}

#[test]
fn another_project_encodes_only_the_blocks_that_are_new() {
    let first = with_sprites(4);
    let cache = &first.path("cache");
    pack(&first, cache, "--image-format bc7.dds --extrude 0 --padding 0");
    let before = cached_blocks(cache);
    assert!((4 * 64..4 * 64 + 2).contains(&before), "{before}");

    let second = with_sprites(5);
    fs::remove_file(second.path("art/0x.png")).unwrap();
    let flags = "--image-format bc7 --engine godot --name other --max-size 64x128 --extrude 0 --padding 0";
    let warm = pack(&second, cache, flags);
    assert!((64..64 + 2).contains(&(cached_blocks(cache) - before)));
    assert!(warm == pack(&second, cache, &format!("{flags} --no-cache")));
}

#[test]
fn a_run_that_is_not_to_write_the_cache_or_has_no_blocks_leaves_no_trace() {
    let sandbox = with_sprites(2);
    let cache = &sandbox.path("cache");
    for flags in ["png,rgba8", "bc7 --force", "bc7 --no-cache"] {
        pack(&sandbox, cache, &format!("--image-format {flags}"));
    }
    let mut check = sandbox.command("pack art --image-format etc2 --check");
    assert_eq!(check.env("ATLASMITH_CACHE_DIR", cache).output().unwrap().status.code(), Some(1));
    assert!(!cache.exists());
}

#[test]
fn a_damaged_or_unusable_cache_changes_nothing() {
    let sandbox = with_sprites(2);
    let cache = &sandbox.path("cache");
    let flags = "--image-format bc7";
    let expected = pack(&sandbox, cache, flags);
    let whole = files_in(cache);
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |bytes| bytes.truncate(100), |bytes| bytes[20] ^= 1];
    for damage in damages {
        for (name, mut bytes) in whole.clone() {
            damage(&mut bytes);
            fs::write(cache.join(name), bytes).unwrap();
        }
        assert!(pack(&sandbox, cache, flags) == expected);
        assert!(files_in(cache) == whole, "the run mends the cache");
    }
    for name in whole.keys() {
        fs::remove_file(cache.join(name)).unwrap();
        fs::create_dir(cache.join(name)).unwrap();
    }
    // Nobody can write to these, not even root.
    for unusable in ["cache", "art/0x.png", "art/0x.png/below"] {
        assert!(pack(&sandbox, &sandbox.path(unusable), flags) == expected, "{unusable}");
    }
}

#[test]
fn several_runs_share_the_cache_while_it_is_cleaned() {
    let sandbox = with_sprites(6);
    let command = "pack art --image-format bc7,etc2 --mipmaps 1";
    sandbox.ok(&format!("{command} --no-cache"));
    for round in 0..2 {
        let mut commands = Vec::from([0, 1, 2, 3].map(|number| format!("{command} -o out{round}-{number}")));
        commands.insert(2, "cache clean".to_owned());
        let children = commands.iter().map(|words| sandbox.command(words).stderr(Stdio::null()).spawn().unwrap());
        for mut child in children.collect::<Vec<_>>() {
            assert!(child.wait().unwrap().success());
        }
        assert!((0..4).all(|number| sandbox.files(&format!("out{round}-{number}")) == sandbox.files("out")));
    }
}

#[test]
fn cleaning_deletes_only_what_atlasmith_wrote() {
    let sandbox = with_sprites(2);
    let cache = &sandbox.path("");
    let like_a_copy = format!("manifests/{}", "a".repeat(32));
    sandbox.write("blocks/stone.png", "mine").write("blocks/a.atlasmith-pack", "mine").write(like_a_copy, "{}");
    run(&sandbox, cache, "pack art --image-format bc7 --no-cache");
    let manifest = sandbox.text("out/.atlas.atlasmith");
    sandbox.write("manifests/backup", &manifest);
    let mine = sandbox.files("");

    // A manifest whose fingerprint has another tag seems to be from a teammate's build, and so gets a private copy.
    let fingerprint = sandbox.json("out/.atlas.atlasmith")["fingerprint"].as_str().unwrap().to_owned();
    sandbox.write("out/.atlas.atlasmith", manifest.replace(&fingerprint, &"0".repeat(32)));
    run(&sandbox, cache, "pack art --image-format bc7");
    run(&sandbox, cache, "pack art --image-format bc7 -o other");
    fs::remove_dir_all(sandbox.path("other")).unwrap();
    sandbox.write("out/.atlas.atlasmith", &manifest);
    assert_eq!(sandbox.files("").len(), mine.len() + 2);

    let [_, message] = run(&sandbox, cache, "cache clean");
    assert!(message.starts_with("removed 2 files"), "{message}");
    assert!(sandbox.files("") == mine);
}

#[test]
fn the_folder_is_shown_and_need_not_exist() {
    let sandbox = Sandbox::new();
    let [folder, _] = run(&sandbox, Path::new("elsewhere"), "cache dir");
    assert!(folder.trim_end().ends_with("elsewhere") && folder.len() > "elsewhere\n".len(), "{folder}");
    let [_, message] = run(&sandbox, Path::new("elsewhere"), "cache clean");
    assert!(message.starts_with("removed 0 files") && !sandbox.path("elsewhere").exists(), "{message}");
    sandbox.exits(2, "cache");
}
