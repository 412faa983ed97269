//! Each edit lands on what it was meant for, and stays there. The data files of the build are the oracle.

use std::fs;

use super::*;
use crate::support::{on_canvas, solid};

const OUT: &str = "out/atlas.json";
const RUN: [&str; 3] = ["hero/run_1.png", "hero/run_2.png", "hero/run_3.png"];

fn pivot_x(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.entry(OUT, name)["pivotX"].take()
}

fn set_duration(index: usize, milliseconds: u32) -> Value {
    let frame = json!({ "index": index, "path": RUN[index] });
    change_animation(
        id(None),
        "hero/run",
        json!({ "kind": "setDuration", "frame": frame, "milliseconds": milliseconds }),
    )
}

#[test]
fn animations_of_one_name_in_two_atlases_are_told_apart() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    sandbox.png("art/foe/up.png", &pattern(8, 8, 20));
    let server = Server::of(&sandbox);
    for (folder, frame) in [("hero", "hero/idle.png"), ("foe", "foe/up.png")] {
        server.edit(json!({ "kind": "addAnimation", "atlas": id(Some(folder)), "name": "jump", "frames": [frame] }));
    }
    let hero = sandbox.text("out/hero.json");
    server.edit(change_animation(id(Some("foe")), "jump", json!({ "kind": "setSpeed", "fps": 5 })));
    assert_eq!(sandbox.json("out/foe.json")["animationSettings"]["jump"]["fps"], 5);
    assert_eq!(sandbox.text("out/hero.json"), hero);
    server.edit(json!({ "kind": "removeAnimation", "atlas": id(Some("foe")), "name": "jump" }));
    assert!(sandbox.json("out/foe.json")["animations"]["jump"].is_null());
    assert_eq!(sandbox.text("out/hero.json"), hero);
}

#[test]
fn edits_add_up_while_the_atlas_fails() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let whole = fs::read(sandbox.path("art/b1.png")).unwrap();
    sandbox.write("art/b1.png", &whole[..whole.len() / 2]);
    assert_eq!(server.refresh()["atlases"][0]["status"], "failed");
    server.try_edit(set_duration(0, 200)).unwrap();
    server.try_edit(set_duration(2, 300)).unwrap();
    server.try_edit(set_sprites(id(None), sprites(&["a.png"]), "pivot", json!("3px,0px"))).unwrap();
    assert_eq!(server.art("atlas")["sprites"][0]["pivot"], json!([3.0, 0.0]));

    sandbox.write("art/b1.png", whole);
    assert_eq!(server.refresh()["problems"], json!([]));
    let durations = &sandbox.json(OUT)["animationSettings"]["hero/run"]["durations"];
    assert_eq!([&durations[0], &durations[2], &pivot_x(&sandbox, "a.png")], [200, 300, 3]);
}

#[test]
fn a_drag_of_a_frame_never_overwrites_or_misreads_a_text_edit() {
    let by_hand = |frames: &str| format!("{TABLE}[[atlas.atlas.animation]]\nname = 'show'\nframes = [{frames}]\n");
    let sandbox = project(&by_hand("'a.png', 'b1.png', 'hero/idle.png'"));
    let server = Server::of(&sandbox);
    let base = server.built()["base"].take();
    let frame = json!({ "index": 0, "path": "a.png" });
    let drag = change_animation(id(None), "show", json!({ "kind": "moveFrame", "frame": frame, "to": 2 }));
    for frames in ["'b1.png', 'a.png', 'hero/idle.png'", "'a.png', 'typo.png', 'b1.png', 'hero/idle.png'"] {
        sandbox.write("atlasmith.toml", by_hand(frames));
        assert!(server.act(&json!({ "kind": "edit", "base": base, "edit": drag })).is_err());
        assert!(server.try_edit(drag.clone()).is_err());
        assert_eq!(sandbox.text("atlasmith.toml"), by_hand(frames));
    }
}

#[test]
fn two_tags_with_the_same_frames_have_their_own_speeds() {
    let sandbox = project(&format!("{TABLE}input-types = ['png', 'aseprite']\n"));
    sandbox.write("art/knight.aseprite", knight());
    let server = Server::of(&sandbox);
    let dash = sandbox.json(OUT)["animationSettings"]["knight/dash"].take();
    server.edit(set_sprites(id(None), animation("knight/walk"), "pivot", json!("top")));
    server.edit(change_animation(id(None), "knight/walk", json!({ "kind": "setSpeed", "fps": 4 })));
    let settings = sandbox.json(OUT)["animationSettings"].take();
    assert_eq!(settings["knight/walk"]["fps"], 4);
    assert_eq!(settings["knight/dash"], dash);
}

#[test]
fn sprites_keep_their_pivot_whatever_becomes_of_their_animation() {
    let by_hand = "[[atlas.atlas.animation]]\nname = 'hero/run'\nframes = 'hero/run_*'\n";
    for config in [TABLE.to_owned(), format!("{TABLE}{by_hand}")] {
        let frame = json!({ "index": 1, "path": RUN[1] });
        for edit in [
            change_animation(id(None), "hero/run", json!({ "kind": "rename", "to": "sprint" })),
            change_animation(id(None), "hero/run", json!({ "kind": "removeFrame", "frame": frame })),
            json!({ "kind": "removeAnimation", "atlas": id(None), "name": "hero/run" }),
        ] {
            let sandbox = project(&config);
            let server = Server::of(&sandbox);
            server.edit(set_sprites(id(None), animation("hero/run"), "pivot", json!("3px,0px")));
            server.edit(edit);
            assert_eq!(RUN.map(|name| pivot_x(&sandbox, name)), [3, 3, 3]);
            assert_ne!(sandbox.json(OUT)["animations"]["hero/run"], json!(RUN));
        }
    }
}

#[test]
fn a_renamed_file_is_reported_and_can_take_its_settings_along() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.pivot(&["a.png", "b[1].png", "hero/idle.png"], "3px,0px");
    fs::rename(sandbox.path("art/b[1].png"), sandbox.path("art/c[2].png")).unwrap();
    server.refresh();
    sandbox.ok("build").reports(&["unused-rule"]).says(&["b[[]1[]].png"]);
    server.carry_over();
    assert_eq!(["a.png", "c[2].png", "hero/idle.png"].map(|name| pivot_x(&sandbox, name)), [3, 3, 3]);
    sandbox.ok("build --check").without_warnings();
}

#[test]
fn later_art_gets_a_setting_only_if_its_animation_or_folder_was_chosen() {
    let folder = json!({ "kind": "folder", "path": "hero" });
    for (selection, is_wide) in
        [(animation("hero/run"), true), (folder, true), (sprites(&RUN), false), (sprites(&SPRITES[3..]), false)]
    {
        let sandbox = project(TABLE);
        let server = Server::of(&sandbox);
        server.edit(set_sprites(id(None), selection.clone(), "nine-slice", json!(2)));
        sandbox.png("art/hero/run_9.png", &pattern(8, 8, 30));
        server.refresh();
        server.edit(set_sprites(id(None), selection, "pivot", json!("top")));
        let new = sandbox.entry(OUT, "hero/run_9.png");
        assert_eq!([new["nineSlice"].is_object(), new["pivotX"].is_number()], [is_wide; 2]);
    }
}

#[test]
fn a_traced_hit_area_keeps_all_its_parts_when_a_point_moves() {
    let sandbox = project(&format!("{TABLE}hit-area = 'outline'\n"));
    let dot = solid(6, 6, [9, 9, 9, 255]);
    let mut dots = on_canvas(32, 32, 0, 0, &dot);
    for (x, y) in [(24, 0), (0, 24), (24, 24)] {
        image::imageops::replace(&mut dots, &dot, x, y);
    }
    sandbox.png("art/dots.png", &dots);
    let server = Server::of(&sandbox);
    let mut parts = sandbox.entry(OUT, "dots.png")["hitArea"]["outlines"].take();
    assert_eq!(list(&parts).len(), 4);
    parts[0][0][0] = json!(parts[0][0][0].as_i64().unwrap() + 1);
    server.edit(set_sprites(id(None), sprites(&["dots.png"]), "hit-area", parts.clone()));
    assert_eq!(sandbox.entry(OUT, "dots.png")["hitArea"]["outlines"], parts);
}

#[test]
fn a_value_from_a_wider_rule_an_option_or_the_art_can_be_removed() {
    use aseprite_writer::{Sprite, cel, layer, slice};
    let marks = slice("box", 3, &[&[0, 0, 0, 8, 8, 2, 2, 4, 4, 1, 1]]);
    let marked = Sprite::new(8, 8).frame(100, [layer("body"), marks, cel(0, &pattern(8, 8, 40))]);
    let values = "pivot = 'top'\nnine-slice = 2\n";
    for (lines, name) in
        [(format!("[[rule]]\nmatch = '**'\n{values}"), "a.png"), (values.into(), "a.png"), (String::new(), "marked")]
    {
        let sandbox = project(&format!("{TABLE}input-types = ['png', 'aseprite']\n{lines}"));
        sandbox.write("art/marked.aseprite", marked.bytes());
        let server = Server::of(&sandbox);
        let art = server.art("atlas");
        let sprite = list(&art["sprites"]).iter().find(|sprite| text(&sprite["name"]).starts_with(name)).unwrap();
        let other = sandbox.entry(OUT, "b1.png");
        for (key, field) in [("pivot", "pivotX"), ("nine-slice", "nineSlice")] {
            assert!(!sandbox.entry(OUT, &text(&sprite["name"]))[field].is_null());
            server.edit(set_sprites(id(None), sprites(&[&text(&sprite["path"])]), key, json!("none")));
            assert!(sandbox.entry(OUT, &text(&sprite["name"]))[field].is_null());
            assert_eq!(sandbox.entry(OUT, "b1.png")[field], other[field]);
        }
    }
}

#[test]
fn a_new_speed_keeps_a_long_frame_long() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.edit(change_animation(id(None), "hero/run", json!({ "kind": "setSpeed", "fps": 10 })));
    server.edit(set_duration(1, 400));
    server.edit(change_animation(id(None), "hero/run", json!({ "kind": "setSpeed", "fps": 10 })));
    assert_eq!(sandbox.json(OUT)["animationSettings"]["hero/run"]["durations"], json!([50, 200, 50]));
}

#[test]
fn comments_inside_a_value_outlive_it() {
    let sandbox = project(&format!("{TABLE}scale = [\n  1, # desktop\n  # phones\n  0.5,\n]\n"));
    let server = Server::of(&sandbox);
    for value in [json!([1, 2]), Value::Null] {
        server.edit(set_option(id(None), "scale", value));
        let config = sandbox.text("atlasmith.toml");
        assert!(config.contains("# desktop") && config.contains("# phones"), "{config}");
    }
}

#[test]
fn quit_waits_for_the_build() {
    let sandbox = project(TABLE);
    sandbox.png("art/large.png", &pattern(700, 700, 1));
    let mut server = Server::of(&sandbox);
    server.try_edit(set_option(id(None), "scale", json!([1, 2]))).unwrap();
    assert_eq!(server.act(&json!({ "kind": "quit" })).unwrap()["state"]["isBuilt"], true);
    assert!(server.child.wait().unwrap().success());
    sandbox.ok("build --check");
}

#[test]
fn an_atlas_whose_setting_fails_stays_in_the_list_and_can_be_mended() {
    let sandbox = project(&format!("engine = 'phaser'\n{TABLE}per-folder = true\n"));
    let server = Server::of(&sandbox);
    for layer in [id(Some("hero")), id(None)] {
        server.try_edit(set_option(layer.clone(), "image-format", json!("bc7.dds"))).unwrap();
        assert_eq!(server.atlas_names(), ["atlas", "hero"]);
        assert_eq!(server.atlas("hero")["status"], "failed");
        assert!(server.atlas("hero")["build"].is_object());
        assert_eq!(list(&server.art("hero")["sprites"]).len(), 4);
        assert!(list(&server.problem("unsupported-by-format")["atlases"]).contains(&id(Some("hero"))));
        server.edit(set_option(layer, "image-format", Value::Null));
        assert_eq!(server.atlas("hero")["status"], "built");
    }
}

#[test]
fn a_renamed_atlas_keeps_its_id_and_a_renamed_folder_can_take_its_settings_along() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n[atlas.atlas.folder.hero]\npivot = 'top'\n"));
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "renameAtlas", "atlas": id(Some("hero")), "name": "player" }));
    assert_eq!(server.atlas("player")["id"], id(Some("hero")));

    fs::rename(sandbox.path("art/hero"), sandbox.path("art/knight")).unwrap();
    server.refresh();
    assert_eq!(server.carry_over(), json!([{ "from": "hero", "to": "knight" }]));
    assert_eq!(sandbox.entry("out/player.json", "knight/idle.png")["pivotX"], 4);
}

#[test]
fn every_selected_sheet_is_sliced() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "slice", "atlas": id(None), "sheets": ["a.png", "hero/idle.png"], "value": "4x8" }));
    let animations = sandbox.json(OUT)["animations"].take();
    assert_eq!(animations["a"], json!(["a_0.png", "a_1.png"]));
    assert_eq!(animations["hero/idle"], json!(["hero/idle_0.png", "hero/idle_1.png"]));
}

#[test]
fn art_that_changes_together_with_the_config_is_read_again() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    sandbox.png("art/a.png", &pattern(12, 9, 1)).write("atlasmith.toml", format!("{TABLE}# Pulled.\n"));
    assert_eq!(server.art("atlas")["sprites"][0]["size"], json!([12, 9]));
}

fn hero_and_foe() -> (Sandbox, Server) {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    sandbox.png("art/foe/bat.png", &pattern(8, 8, 20));
    let server = Server::of(&sandbox);
    (sandbox, server)
}

fn merge_foe_into_hero() -> Value {
    json!({ "kind": "mergeAtlases", "from": id(Some("foe")), "into": id(Some("hero")) })
}

fn reset(folder: &str) -> Value {
    json!({ "kind": "resetFolder", "table": "atlas", "folder": folder })
}

#[test]
fn a_reset_removes_options_and_leaves_the_work_on_sprites_and_animations() {
    let (sandbox, server) = hero_and_foe();
    server.edit(change_animation(id(Some("hero")), "hero/run", json!({ "kind": "rename", "to": "dash" })));
    server.edit(set_sprites(id(Some("foe")), sprites(&["foe/bat.png"]), "pivot", json!("3px,3px")));
    server.edit(merge_foe_into_hero());
    server.edit(set_option(id(Some("hero")), "scale", json!([2])));
    assert_eq!(server.edit(reset("hero"))["notice"], "hero no longer has its own `scale`.");
    assert_eq!(sandbox.json("out/hero.json")["animations"], json!({ "dash": RUN }));
    assert_eq!(sandbox.entry("out/hero.json", "foe/bat.png")["pivotX"], 3);
}

#[test]
fn merging_and_parting_say_which_options_the_sprites_get() {
    let (sandbox, server) = hero_and_foe();
    server.edit(set_option(id(Some("hero")), "scale", json!([2])));
    assert_eq!(server.edit(merge_foe_into_hero())["notice"], "The sprites of foe now take `scale` from hero.");
    assert_eq!(server.edit(reset("foe"))["notice"], "foe keeps the `scale` that it had while it was merged.");
    assert_eq!(sandbox.entry("out/foe@2x.json", "foe/bat.png")["w"], 16);
}

#[test]
fn an_option_is_not_overruled_in_silence() {
    let (sandbox, server) = hero_and_foe();
    server.edit(set_option(id(Some("hero")), "pivot", json!("center")));
    server.edit(merge_foe_into_hero());
    let notice = server.edit(set_option(id(Some("hero")), "pivot", json!("top")))["notice"].take();
    assert!(text(&notice).contains("keep their own `pivot`: foe/bat.png."), "{notice}");
    server.edit(reset("foe"));
    assert_eq!(server.edit(set_option(id(Some("foe")), "pivot", json!("2px,2px")))["notice"], Value::Null);
    assert_eq!(sandbox.entry("out/foe.json", "foe/bat.png")["pivotX"], 2);
}

#[test]
fn a_removed_atlas_leaves_no_half_of_an_edit_behind() {
    let (sandbox, server) = hero_and_foe();
    let before = sandbox.text("atlasmith.toml");
    server.edit(change_animation(id(Some("hero")), "hero/run", json!({ "kind": "rename", "to": "dash" })));
    server.edit(set_sprites(id(Some("hero")), sprites(&["hero/idle.png"]), "pivot", json!("top")));
    let removed = server.edit(json!({ "kind": "removeAtlas", "atlas": id(Some("hero")) }));
    assert!(text(&removed["notice"]).contains("with its settings and animations"));
    server.edit(json!({ "kind": "addAtlas", "name": "hero", "folders": ["art/hero"], "perFolder": false }));
    assert_eq!(sandbox.text("atlasmith.toml"), before);
}

#[test]
fn an_animation_still_loops_when_its_first_frame_is_removed() {
    let clip = "[[animation]]\nname = 'mix'\nframes = ['a.png', 'hero/run_2.png']\n";
    let sandbox =
        project(&format!("input = 'art'\nname = 'atlas'\n{clip}[[rule]]\nmatch = 'hero/run'\nloop = false\n"));
    let server = Server::of(&sandbox);
    let change = json!({ "kind": "removeFrame", "frame": { "index": 0, "path": "a.png" } });
    server.edit(change_animation(id(None), "mix", change));
    assert_ne!(sandbox.json(OUT)["animationSettings"]["mix"]["loop"], false);
}

#[test]
fn an_edited_animation_follows_its_art_into_and_out_of_a_prefix() {
    let sandbox = project(&format!("{TABLE}[target.web]\n"));
    let server = Server::of(&sandbox);
    server.edit(set_duration(1, 500));
    server.edit(json!({ "kind": "addAnimation", "atlas": id(None), "name": "boss/b", "frames": ["a.png"] }));
    for (is_on, name) in [(true, "art/hero/run"), (false, "hero/run")] {
        server.edit(set_option(id(None), "prefix-folder", json!(is_on)));
        let data = sandbox.json("out/web/atlas.json");
        let runs = data["animations"].as_object().unwrap().keys().filter(|name| name.ends_with("run"));
        assert_eq!(Vec::from_iter(runs), [name]);
        assert_eq!(data["animationSettings"][name]["durations"][1], 500);
        assert!(data["animations"]["boss/b"].is_array());
    }
    let of_target = json!({ "target": "web", "table": null, "folder": null });
    let refusal = server.try_edit(set_option(of_target, "prefix-folder", json!(true))).unwrap_err();
    assert!(refusal.contains("for all targets"), "{refusal}");
}

#[test]
fn a_pivot_for_a_whole_folder_still_reaches_new_art_after_a_merge() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    sandbox.png("art/foe/up.png", &pattern(8, 8, 20)).png("art/foe/down.png", &pattern(8, 8, 21));
    let server = Server::of(&sandbox);
    server.edit(set_option(id(Some("foe")), "pivot", json!("3px,4px")));
    server.edit(set_sprites(id(Some("foe")), sprites(&["foe/down.png"]), "pivot", json!("5px,5px")));
    server.edit(json!({ "kind": "mergeAtlases", "from": id(Some("foe")), "into": id(Some("hero")) }));
    sandbox.png("art/foe/new.png", &pattern(8, 8, 22)).png("art/hero/new.png", &pattern(8, 8, 23));
    server.refresh();
    let names = ["foe/up.png", "foe/down.png", "foe/new.png", "hero/new.png"];
    let pivots = names.map(|name| sandbox.entry("out/hero.json", name)["pivotX"].take());
    assert_eq!(json!(pivots), json!([3, 5, 3, null]));
}

#[test]
fn slicing_and_splitting_say_what_they_do_to_earlier_edits() {
    let sandbox = project(&format!("{TABLE}input-types = ['png', 'aseprite']\n"));
    sandbox.write("art/knight.aseprite", knight());
    let server = Server::of(&sandbox);
    let cut = |kind: &str, sheet: &str, value: &str| {
        let edit = json!({ "kind": kind, "atlas": id(None), "sheets": [sheet], "value": value });
        server.try_edit(edit).unwrap()["notice"].as_str().map(|notice| notice.replace(" Undo takes that back.", ""))
    };
    server.pivot(&["a.png"], "1px,1px");
    assert_eq!(cut("slice", "a.png", "4x8"), None);
    server.built();
    assert_eq!(pivot_x(&sandbox, "a_1.png"), 1);

    server.pivot(&["a_1.png", "knight_2.png"], "2px,2px");
    assert_eq!(cut("slice", "a.png", "4x4").unwrap(), "These keep their settings, but now show other pixels: a_1.png.");
    assert_eq!(cut("slice", RUN[1], "4x8").unwrap(), "These animations have lost a frame: hero/run.");
    let notice = cut("split", "knight.aseprite", "layers").unwrap();
    assert_eq!(notice, "These are gone, so their settings have no effect: knight_2.png.");

    assert_eq!(cut("split", "knight.aseprite", "none"), None);
    server.built();
    assert_eq!(pivot_x(&sandbox, "knight_2.png"), 2);
}
