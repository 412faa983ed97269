//! `keep-layout`: what moves, what stays, and what a merge does to the places.

use std::collections::BTreeMap;
use std::fs;

use atlasmith::{Format, Packer};
use image::RgbaImage;
use proptest::prelude::*;

use super::git::{merge, start_repository};
use crate::layouts::{assert_exact_and_spaced, spacing, sprite};
use crate::support::*;

const KEEP: &str = "pack art --keep-layout --format json";

/// By sprite: its page, x, y and rotation.
type Places = BTreeMap<String, (String, u32, u32, Option<u64>)>;

fn places(sandbox: &Sandbox) -> Places {
    let mut places = Places::new();
    for file in sandbox.names("out").iter().filter(|name| name.ends_with(".json")) {
        for entry in sandbox.json(&format!("out/{file}"))["atlasImages"].as_array().unwrap() {
            let place = (file.clone(), number(entry, "x"), number(entry, "y"), entry["rotation"].as_u64());
            let scale = file.split_once('@').map_or("", |(_, scale)| scale);
            places.insert(format!("{}{scale}", entry["name"].as_str().unwrap()), place);
        }
    }
    places
}

#[track_caller]
fn assert_stayed(before: &Places, after: &Places) {
    for (name, place) in before {
        assert_eq!(after.get(name).unwrap_or(place), place, "{name}");
    }
}

fn mixed_art(count: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    for at in 0..count {
        sandbox.png(format!("art/{at}x.png"), &pattern(6 + at * 7 % 19, 5 + at * 11 % 23, at));
    }
    sandbox
}

#[test]
fn the_first_layout_is_the_usual_one() {
    let sandbox = mixed_art(40);
    sandbox.ok("pack art --format json --max-size 80 -o plain");
    sandbox.ok(&format!("{KEEP} --max-size 80"));
    for name in sandbox.names("plain") {
        assert!(sandbox.files("out")[&name] == sandbox.files("plain")[&name], "{name}");
    }
    let layout = sandbox.text("out/atlas.layout");
    let lines = Vec::from_iter(layout.lines().filter(|line| line.starts_with('"')));
    assert!(lines.len() == 40 && lines.is_sorted(), "{layout}");
}

#[test]
fn a_change_moves_no_other_sprite() {
    let changes: [fn(&Sandbox); 6] = [
        |sandbox| _ = sandbox.png("art/0new.png", &pattern(20, 20, 90)),
        |sandbox| fs::remove_file(sandbox.path("art/3x.png")).unwrap(),
        |sandbox| _ = sandbox.png("art/4x.png", &pattern(15, 26, 91)),
        |sandbox| _ = sandbox.png("art/5x.png", &pattern(3, 3, 92)),
        |sandbox| _ = sandbox.png("art/large.png", &pattern(78, 78, 93)),
        |sandbox| _ = sandbox.write("art/twin.png", fs::read(sandbox.path("art/9x.png")).unwrap()),
    ];
    for flags in ["", "--max-size 80", "--scale 1,0.5 --rotate --pot"] {
        let sandbox = mixed_art(40);
        sandbox.ok(&format!("{KEEP} {flags}"));
        for change in changes {
            let before = places(&sandbox);
            change(&sandbox);
            sandbox.ok(&format!("{KEEP} {flags}"));
            let mut after = places(&sandbox);
            // At half the size it may have become a pixel larger.
            after.retain(|name, _| name != "4x.png0.5x.json");
            assert_stayed(&before, &after);
            sandbox.ok(&format!("{KEEP} {flags} --check"));
        }
    }
}

#[test]
fn a_renamed_sprite_keeps_its_place_and_the_page_its_bytes() {
    let sandbox = mixed_art(20);
    sandbox.ok(KEEP);
    let (before, page) = (places(&sandbox), sandbox.files("out").remove("atlas.png"));
    fs::rename(sandbox.path("art/7x.png"), sandbox.path("art/renamed.png")).unwrap();
    sandbox.ok(KEEP);
    assert_eq!(places(&sandbox)["renamed.png"], before["7x.png"]);
    assert!(sandbox.files("out").remove("atlas.png") == page);
}

#[test]
fn a_new_sprite_takes_a_hole_before_the_page_grows() {
    let sandbox = mixed_art(20);
    sandbox.ok(KEEP);
    let size = sandbox.image("out/atlas.png").dimensions();
    let (w, h) = sandbox.image("art/2x.png").dimensions();
    fs::remove_file(sandbox.path("art/2x.png")).unwrap();
    sandbox.png("art/new.png", &pattern(w, h, 50)).ok(KEEP);
    assert_eq!(sandbox.image("out/atlas.png").dimensions(), size);
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn only_the_bands_that_changed_get_new_bytes() {
    let sandbox = Sandbox::new();
    (0..36).for_each(|at| _ = sandbox.png(format!("art/{at}x.png"), &pattern(250 + at, 250, at)));
    sandbox.ok(KEEP);
    let before = fs::read(sandbox.path("out/atlas.png")).unwrap();
    sandbox.png("art/icon.png", &pattern(32, 32, 99)).ok(KEEP);
    let after = fs::read(sandbox.path("out/atlas.png")).unwrap();
    // Past the header, the files are equal up to the changed bands, and again from there to the checksums.
    let start = before.iter().zip(&after).skip(33).take_while(|(a, b)| a == b).count();
    let end = before.iter().rev().zip(after.iter().rev()).skip(24).take_while(|(a, b)| a == b).count();
    assert!(start + end > before.len() * 3 / 4, "{start} + {end} of {}", before.len());
}

#[test]
fn the_same_art_and_places_give_the_same_bytes() {
    let sandbox = mixed_art(30);
    sandbox.ok(KEEP);
    fs::remove_file(sandbox.path("art/1x.png")).unwrap();
    let layout = sandbox.text("out/atlas.layout");
    sandbox.png("art/new.png", &pattern(30, 9, 60)).ok(KEEP);
    let saved_on_windows = format!("\u{feff}{}", layout.replace('\n', "\r\n"));
    let reversed: String = layout.lines().rev().map(|line| format!("{line}  \n")).collect();
    for (at, text) in [layout, saved_on_windows, reversed].into_iter().enumerate() {
        sandbox.write(format!("cold{at}/atlas.layout"), text).ok(&format!("{KEEP} -o cold{at} --threads 1"));
        assert!(sandbox.files(&format!("cold{at}")) == sandbox.files("out"), "{at}");
    }
}

#[test]
fn after_a_merge_one_build_keeps_what_is_consistent() {
    // Lines that are far apart merge cleanly, with overlapping places; neighbours conflict.
    for (ours, theirs) in [("0a", "zz"), ("za", "zb")] {
        let sandbox = mixed_art(30);
        sandbox.write("atlasmith.toml", "keep-layout = true\nformat = 'json'\n[atlas.ui]\ninput = 'art'");
        start_repository(&sandbox);
        let before = places(&sandbox);
        let add = |name, seed| _ = sandbox.png(format!("art/{name}.png"), &pattern(20, 20, seed));
        merge(&sandbox, || add(ours, 70), || add(theirs, 71));
        assert_eq!(sandbox.text("out/ui.layout").contains("<<<<<<<"), ours == "za");
        sandbox.ok("build").reports(&["sprites-moved"]).says(&["1 sprite "]);
        assert_stayed(&before, &places(&sandbox));
        sandbox.assert_rebuilds("art", "out");
        sandbox.ok("build --check");
    }
}

#[test]
fn it_says_when_a_fresh_layout_would_save_a_fifth() {
    let sandbox = mixed_art(60);
    assert!(!sandbox.ok(KEEP).stderr.contains("--repack"));
    (0..60).step_by(2).for_each(|at| fs::remove_file(sandbox.path(format!("art/{at}x.png"))).unwrap());
    let before = places(&sandbox);
    sandbox.ok(KEEP).reports(&["repack-advised"]).says(&["save", "--repack"]);
    assert_stayed(&before, &places(&sandbox));
    sandbox.ok(KEEP).reports(&["repack-advised"]).says(&["up to date", "--repack"]);
    assert!(!sandbox.ok(&format!("{KEEP} --repack")).stderr.contains("--repack"));
    sandbox.ok(&format!("{KEEP} -o fresh"));
    assert!(sandbox.files("out") == sandbox.files("fresh"));
}

#[test]
fn an_emptied_page_leaves_a_gap_in_the_numbers() {
    let sandbox = Sandbox::new();
    (0..3).for_each(|at| _ = sandbox.png(format!("art/{at}x.png"), &pattern(16, 16, at)));
    sandbox.ok(&format!("{KEEP} --max-size 16"));
    let (name, _) = places(&sandbox).into_iter().find(|(_, place)| place.0 == "atlas-2.json").unwrap();
    fs::remove_file(sandbox.path("art").join(name)).unwrap();
    sandbox.ok(&format!("{KEEP} --max-size 16")).reports(&["repack-advised"]).says(&["atlas-2.png", "--repack"]);
    assert_eq!(sandbox.names("out"), ["atlas-3.json", "atlas-3.png", "atlas.json", "atlas.layout", "atlas.png"]);
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn what_cannot_be_kept_is_named() {
    let sandbox = mixed_art(12);
    sandbox
        .exits(2, &format!("{KEEP} --algorithm grid"))
        .reports(&["conflicting-options"])
        .says(&["--keep-layout", "grid"]);
    sandbox.ok(KEEP);
    sandbox.ok(&format!("{KEEP} --padding 6")).reports(&["sprites-moved"]);
    sandbox.assert_rebuilds("art", "out");
    sandbox
        .write("out/atlas.layout", sandbox.text("out/atlas.layout") + "hello\n")
        .ok(KEEP)
        .reports(&["unreadable-layout-line"])
        .says(&["`hello`"]);
    sandbox
        .write("out/atlas.layout", "my notes")
        .exits(1, KEEP)
        .reports(&["invalid-shared-file"])
        .says(&["atlas.layout: ", "--repack"]);
    sandbox.exits(1, &format!("{KEEP} --repack")).reports(&["invalid-shared-file"]).says(&["--force"]);
    sandbox.exits(1, &format!("{KEEP} --force")).reports(&["invalid-shared-file"]);
    assert_eq!(sandbox.text("out/atlas.layout"), "my notes");
    sandbox.ok(&format!("{KEEP} --repack --force"));
}

#[test]
fn text_that_a_user_adds_to_the_layout_stays() {
    let sandbox = mixed_art(3);
    sandbox.ok(KEEP);
    sandbox.write("out/atlas.layout", sandbox.text("out/atlas.layout") + "# Shaders rely on this.\nask me first\n");
    for flags in ["", "--repack"] {
        sandbox.ok(&format!("{KEEP} {flags}"));
        assert!(sandbox.text("out/atlas.layout").contains("\n# Shaders rely on this.\n# ask me first\n"));
    }
}

/// A project whose sprites were added one by one, so that a fresh layout would differ from the kept one.
fn grown_project(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("atlasmith.toml", format!("keep-layout = true\nformat = 'json'\n[atlas.all]\ninput = 'art'\n{config}"));
    for at in 0..6 {
        let folder = ["hero", "ui"][at as usize % 2];
        sandbox.png(format!("art/{folder}/{at}x.png"), &on_canvas(40, 40, 2, 2, &pattern(5 + 5 * at, 30 - at, at)));
        sandbox.ok("build");
    }
    sandbox
}

#[test]
fn places_outlive_a_run_with_any_one_off_flag() {
    let one_offs = [
        "--scale 1",
        "--include hero",
        "--exclude hero/2x.png",
        "--no-keep-layout",
        "--padding 7",
        "--no-trim",
        "--max-size 40",
        "--trim-names",
        "--rotate --pot",
        "--name other",
    ];
    for config in ["scale = [1, 0.5]", "scale = [1, 0.5]\nper-folder = true"] {
        let sandbox = grown_project(config);
        let before = sandbox.files("out");
        for flags in one_offs {
            sandbox.ok(&format!("build {flags}"));
            sandbox.ok(&format!("build {flags} --check --force"));
            sandbox.ok("build");
            let after = sandbox.files("out");
            assert!(before.iter().all(|(name, bytes)| after[name] == *bytes), "{flags}");
        }
    }
}

#[test]
fn a_run_with_flags_still_records_new_sprites() {
    let sandbox = grown_project("");
    sandbox.png("art/new.png", &pattern(9, 9, 20)).ok("build --format json,css");
    assert!(sandbox.text("out/all.layout").contains("new.png"));
    sandbox.ok("build --padding 9").reports(&["sprites-moved"]).says(&["all.layout"]);
}

#[test]
fn a_sprite_that_was_away_gets_its_place_back() {
    let sandbox = mixed_art(20);
    sandbox.ok(&format!("{KEEP} --max-size 60"));
    let before = sandbox.files("out");
    sandbox.ok(&format!("{KEEP} --max-size 60 --include 1?x.png"));
    sandbox.ok(&format!("{KEEP} --max-size 60 --include 3x.png"));
    sandbox.ok(&format!("{KEEP} --max-size 60"));
    assert!(sandbox.files("out") == before);
}

#[test]
fn the_place_of_an_absent_sprite_is_forgotten_once_another_has_it() {
    let sandbox = mixed_art(20);
    sandbox.ok(KEEP);
    let (w, h) = sandbox.image("art/2x.png").dimensions();
    fs::remove_file(sandbox.path("art/2x.png")).unwrap();
    fs::rename(sandbox.path("art/7x.png"), sandbox.path("art/renamed.png")).unwrap();
    sandbox.png("art/new.png", &pattern(w, h, 50)).ok(KEEP);
    let layout = sandbox.text("out/atlas.layout");
    assert!(!layout.contains("\"2x.png") && !layout.contains("\"7x.png"), "{layout}");
}

fn name(at: usize) -> String {
    if at.is_multiple_of(2) { format!("group{}/frame_{at}", at % 6) } else { format!("\"{at}\" rotated") }
}

proptest! {
    #![proptest_config(seeded(80))]

    /// A round gives some of the names new pictures, or none.
    #[test]
    fn under_any_changes_and_options_the_untouched_sprites_stay(
        rounds in prop::collection::vec(prop::collection::vec((0..30usize, prop::option::weighted(0.7, sprite())), 1..15), 2..6),
        spacing in spacing(),
        [trim, dedupe, rotate]: [bool; 3],
    ) {
        let sandbox = Sandbox::new();
        let mut art = BTreeMap::from([("first".to_owned(), pattern(5, 5, 9))]);
        let mut before = Places::new();
        for round in rounds {
            for (at, picture) in round {
                before.remove(&name(at));
                art.remove(&name(at));
                art.extend(picture.map(|picture| (name(at), picture)));
            }
            let sprites: Vec<(String, RgbaImage)> = art.clone().into_iter().collect();
            let mut packer = spacing.apply(Packer::new("atlas")).output(sandbox.path("out")).format([Format::Json]);
            for (name, image) in &sprites {
                packer = packer.image(name, image.width(), image.height(), image.as_raw());
            }
            let packer = packer.trim(trim).dedupe(dedupe).rotate(rotate).keep_layout(true).threads(1);
            let packed = packer.pack().unwrap();
            assert_exact_and_spaced(&packed, &sprites, &spacing);
            packer.run().unwrap();
            prop_assert!(packed.files.iter().all(|(name, bytes)| sandbox.files("out")[name] == *bytes));
            let after = places(&sandbox);
            assert_stayed(&before, &after);
            prop_assert!(packer.force(true).check().unwrap().is_up_to_date());
            before = after;
        }
    }
}

#[test]
fn flags_that_move_no_sprite_let_a_run_record_one_that_has_grown() {
    for flags in ["--max-memory 1GB", "--gpu-quality 50"] {
        let sandbox = grown_project("image-format = ['png', 'bc7']");
        sandbox.png("art/hero/0x.png", &pattern(70, 70, 30)).ok(&format!("build {flags}"));
        assert!(sandbox.text("out/all.layout").contains(" 70x70 "), "{flags}");
    }
}
