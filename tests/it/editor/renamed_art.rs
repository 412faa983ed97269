//! Art that is renamed while the editor runs keeps its settings, at the press of one button.

use std::fs;

use super::*;

const OUT: &str = "out/atlas.json";

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(format!("art/{from}")), sandbox.path(format!("art/{to}"))).unwrap();
}

fn pivot_x(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.entry(OUT, name)["pivotX"].take()
}

#[test]
fn renumbered_frames_keep_their_pivots_and_the_new_frame_gets_none() {
    for looks_after_each in [false, true] {
        let sandbox = project(TABLE);
        let server = Server::of(&sandbox);
        for number in 1..=3 {
            server.pivot(&[&format!("hero/run_{number}.png")], &format!("{number}px,0px"));
        }
        for number in [3, 2] {
            rename(&sandbox, &format!("hero/run_{number}.png"), &format!("hero/run_{}.png", number + 1));
            if looks_after_each {
                server.refresh();
            }
        }
        sandbox.png("art/hero/run_2.png", &pattern(8, 8, 40));
        server.refresh();
        server.carry_over();
        let pivots = [1, 2, 3, 4].map(|number| pivot_x(&sandbox, &format!("hero/run_{number}.png")));
        assert_eq!(pivots, [json!(1), Value::Null, json!(2), json!(3)]);
    }
}

#[test]
fn a_file_is_followed_through_a_copy_a_repainting_another_edit_and_a_second_name() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.pivot(&["a.png"], "3px,0px");
    fs::copy(sandbox.path("art/a.png"), sandbox.path("art/copy.png")).unwrap();
    assert_eq!(server.refresh()["problems"], json!([]));
    fs::remove_file(sandbox.path("art/a.png")).unwrap();
    server.refresh();
    sandbox.png("art/copy.png", &pattern(8, 8, 40));
    server.refresh();
    server.try_edit(set_option(json!({}), "padding", json!(3))).unwrap();
    rename(&sandbox, "copy.png", "last.png");
    server.refresh();
    assert_eq!(server.carry_over(), json!([{ "from": "a.png", "to": "last.png" }]));
    assert_eq!(pivot_x(&sandbox, "last.png"), 3);
}

#[test]
fn a_sheet_keeps_its_slicing_and_the_settings_of_its_cells() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "slice", "atlas": id(None), "sheets": ["a.png"], "value": "4x8" }));
    server.pivot(&["a_1.png"], "3px,0px");
    rename(&sandbox, "a.png", "strip.png");
    server.refresh();
    server.carry_over();
    assert_eq!(["strip_0.png", "strip_1.png"].map(|name| pivot_x(&sandbox, name)), [Value::Null, json!(3)]);
}

#[test]
fn an_animation_that_replaces_one_of_the_art_follows_its_folder() {
    let frames = "frames = ['hero/run_3.png', 'hero/run_1.png']";
    let rule = "[[atlas.atlas.rule]]\nmatch = 'hero/run'\npivot = 'top'";
    let sandbox = project(&format!("{TABLE}[[atlas.atlas.animation]]\nname = 'hero/run'\n{frames}\n{rule}\n"));
    let server = Server::of(&sandbox);
    rename(&sandbox, "hero", "knight");
    server.refresh();
    server.carry_over();
    let animations = &sandbox.json(OUT)["animations"];
    assert_eq!(animations["knight/run"], json!(["knight/run_3.png", "knight/run_1.png"]));
    assert_eq!(animations.get("hero/run"), None);
    assert_eq!(pivot_x(&sandbox, "knight/run_1.png"), 4);
}

#[test]
fn a_rule_above_the_tables_stays_for_the_atlas_that_still_has_the_name() {
    let sandbox = project(&format!("[[rule]]\nmatch = 'a.png'\npivot = 'top'\n{TABLE}[atlas.ui]\ninput = 'ui'\n"));
    sandbox.png("ui/a.png", &pattern(8, 8, 0));
    let server = Server::of(&sandbox);
    rename(&sandbox, "a.png", "z.png");
    server.refresh();
    server.carry_over();
    assert_eq!([pivot_x(&sandbox, "z.png"), sandbox.entry("out/ui.json", "a.png")["pivotX"].take()], [4, 4]);
}

#[test]
fn an_offer_that_the_art_has_outdated_is_refused() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.pivot(&["a.png"], "top");
    rename(&sandbox, "a.png", "y.png");
    server.refresh();
    let renames = server.problem("renamed-art")["renames"].take();
    rename(&sandbox, "y.png", "z.png");
    server.refresh();
    assert!(server.try_edit(json!({ "kind": "carryOver", "renames": renames })).unwrap_err().contains("meanwhile"));
}

const FIRST: &str = "hero/run_1.png";
const SECOND: &str = "hero/run_2.png";

/// Gives two frames the pivots 1 and 2, and then lets their files swap names.
fn swap_frames(sandbox: &Sandbox, server: &Server) {
    server.pivot(&[FIRST], "1px,0px");
    server.pivot(&[SECOND], "2px,0px");
    rename(sandbox, FIRST, "hero/spare.png");
    rename(sandbox, SECOND, FIRST);
    rename(sandbox, "hero/spare.png", SECOND);
    server.refresh();
}

#[test]
fn the_offer_for_swapped_art_outlasts_other_edits_and_comes_back_with_an_undo() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    swap_frames(&sandbox, &server);
    server.try_edit(set_option(json!({}), "trim", json!(false))).unwrap();
    server.try_edit(set_sprites(id(None), sprites(&["a.png"]), "pivot", json!("top"))).unwrap();
    server.step("undo");
    sandbox.write("atlasmith.toml", format!("# A note\n{}", sandbox.text("atlasmith.toml")));
    server.refresh();

    let offered = server.carry_over();
    server.step("undo");
    assert_eq!(server.problem("renamed-art")["renames"], offered);
    server.step("redo");
    assert_eq!(server.built()["problems"], json!([]));
    assert_eq!([FIRST, SECOND].map(|name| pivot_x(&sandbox, name)), [2, 1]);
}

#[test]
fn swapped_art_cannot_be_changed_until_the_offer_is_answered() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    swap_frames(&sandbox, &server);
    let edit = set_sprites(id(None), sprites(&[FIRST]), "pivot", json!("5px,0px"));
    assert!(server.try_edit(edit.clone()).unwrap_err().contains("first carry"));

    server.act(&json!({ "kind": "keepNames" })).unwrap();
    server.edit(edit);
    assert_eq!([FIRST, SECOND].map(|name| pivot_x(&sandbox, name)), [5, 2]);
    server.step("undo");
    assert_eq!(server.built()["problems"], json!([]));
}

#[test]
fn the_offer_goes_when_the_names_are_mended_in_a_text_editor() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    swap_frames(&sandbox, &server);
    let config = sandbox.text("atlasmith.toml");
    sandbox
        .write("atlasmith.toml", config.replace("run_1", "spare").replace("run_2", "run_1").replace("spare", "run_2"));
    assert_eq!(server.refresh()["problems"], json!([]));
    assert_eq!([FIRST, SECOND].map(|name| pivot_x(&sandbox, name)), [2, 1]);
}

fn swap(sandbox: &Sandbox, one: &str, other: &str) {
    rename(sandbox, one, "spare");
    rename(sandbox, other, one);
    rename(sandbox, "spare", other);
}

#[test]
fn an_animation_keeps_its_settings_when_its_old_name_goes_to_another() {
    for edit_between in [None, Some("a.png"), Some("hero/walk_1.png")] {
        let sandbox = project(TABLE);
        for number in 1..=4 {
            sandbox.png(format!("art/hero/jump_{number}.png"), &pattern(8, 8, 60 + number));
        }
        let server = Server::of(&sandbox);
        server.edit(set_sprites(id(None), animation("hero/run"), "pivot", json!("3px,0px")));
        for (old, new, frames) in [("run", "walk", 3), ("jump", "run", 4)] {
            for number in 1..=frames {
                rename(&sandbox, &format!("hero/{old}_{number}.png"), &format!("hero/{new}_{number}.png"));
            }
            if let Some(path) = edit_between.filter(|_| old == "run") {
                server.refresh();
                server.try_edit(set_sprites(id(None), sprites(&[path]), "trim", json!(false))).unwrap();
            }
        }
        server.refresh();
        assert_eq!(server.carry_over(), json!([{ "from": "hero/run", "to": "hero/walk" }]));
        let pivots = ["walk_2", "run_2", "run_4"].map(|name| pivot_x(&sandbox, &format!("hero/{name}.png")));
        assert_eq!(pivots, [json!(3), Value::Null, Value::Null]);
    }
}

#[test]
fn frames_that_are_renumbered_within_their_animation_bring_no_offer_for_it() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.edit(set_sprites(id(None), animation("hero/run"), "pivot", json!("3px,0px")));
    for number in [3, 2, 1] {
        rename(&sandbox, &format!("hero/run_{number}.png"), &format!("hero/run_{}.png", number + 1));
    }
    assert_eq!(server.refresh()["problems"], json!([]));
}

#[test]
fn sheets_that_swap_their_names_keep_the_settings_of_their_cells() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "slice", "atlas": id(None), "sheets": ["a.png", "b1.png"], "value": "4x8" }));
    server.pivot(&["a_1.png"], "3px,0px");
    swap(&sandbox, "a.png", "b1.png");
    server.refresh();
    server.carry_over();
    assert_eq!(["a_1.png", "b1_1.png"].map(|name| pivot_x(&sandbox, name)), [Value::Null, json!(3)]);
}

#[test]
fn folders_that_swap_their_names_keep_their_rules_and_their_options() {
    let folders = "[atlas.atlas.folder.hero]\nscale = 2\n[atlas.atlas.folder.foe]\nscale = 3\n";
    let sandbox = project(&format!("{TABLE}per-folder = true\n{folders}"));
    sandbox.png("art/foe/bat.png", &pattern(8, 8, 60));
    let server = Server::of(&sandbox);
    server.edit(set_sprites(id(Some("foe")), json!({ "kind": "folder", "path": "" }), "pivot", json!("1px,0px")));
    swap(&sandbox, "hero", "foe");
    server.refresh();
    assert!(server.try_edit(set_option(id(Some("foe")), "padding", json!(5))).unwrap_err().contains("first carry"));

    server.carry_over();
    let bat = sandbox.entry("out/hero@3x.json", "hero/bat.png");
    let idle = sandbox.entry("out/foe@2x.json", "foe/idle.png");
    assert_eq!(
        [&bat["pivotX"], &bat["srcW"], &idle["pivotX"], &idle["srcW"]],
        [&json!(3), &json!(24), &Value::Null, &json!(16)]
    );
}

#[test]
fn a_rule_that_is_made_after_folders_have_swapped_brings_no_offer() {
    let sandbox = project(TABLE);
    sandbox.png("art/foe/bat.png", &pattern(8, 8, 60));
    let server = Server::of(&sandbox);
    swap(&sandbox, "hero", "foe");
    server.refresh();
    server.edit(set_sprites(id(None), json!({ "kind": "folder", "path": "hero" }), "pivot", json!("1px,0px")));
    rename(&sandbox, "hero", "cave");
    server.refresh();
    assert_eq!(server.carry_over(), json!([{ "from": "hero/**", "to": "cave/**" }]));
}

#[test]
fn an_edit_that_was_begun_before_files_swapped_is_refused() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let base = server.built()["base"].take();
    swap(&sandbox, FIRST, SECOND);
    server.refresh();
    let edit = set_sprites(id(None), sprites(&[FIRST]), "pivot", json!("top"));
    let refusal = server.act(&json!({ "kind": "edit", "base": base, "target": null, "edit": edit })).unwrap_err();
    assert!(refusal.contains("renamed art"), "{refusal}");
}

#[test]
fn the_editor_does_not_quit_until_the_offer_is_answered() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    swap_frames(&sandbox, &server);
    assert!(server.act(&json!({ "kind": "quit" })).unwrap_err().contains("before you quit"));
    server.carry_over();
    server.act(&json!({ "kind": "quit" })).unwrap();
}

#[test]
fn a_carried_setting_wins_over_a_later_rule_for_the_new_name() {
    for new_name in ["hero/idle.png", "hero/new.png"] {
        let sandbox = project(TABLE);
        let server = Server::of(&sandbox);
        server.pivot(&["a.png"], "1px,0px");
        server.edit(set_sprites(id(None), json!({ "kind": "folder", "path": "hero" }), "pivot", json!("2px,0px")));
        server.pivot(&["hero/idle.png"], "3px,0px");
        rename(&sandbox, "a.png", new_name);
        server.refresh();
        server.carry_over();
        assert_eq!([new_name, FIRST].map(|name| pivot_x(&sandbox, name)), [1, 2]);
    }
}

#[test]
fn a_folder_that_replaces_another_brings_its_options() {
    let folders = "[atlas.atlas.folder.hero]\npivot = '1px,0px'\n[atlas.atlas.folder.foe]\npivot = '2px,0px'\n";
    let sandbox = project(&format!("{TABLE}per-folder = true\n{folders}"));
    sandbox.png("art/foe/bat.png", &pattern(8, 8, 60));
    let server = Server::of(&sandbox);
    fs::remove_dir_all(sandbox.path("art/hero")).unwrap();
    rename(&sandbox, "foe", "hero");
    server.refresh();
    server.carry_over();
    assert_eq!(sandbox.entry("out/hero.json", "hero/bat.png")["pivotX"], 2);
}

#[test]
fn a_removed_atlas_stays_removed_when_its_name_goes_to_another_folder() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    sandbox.png("art/foe/bat.png", &pattern(8, 8, 60));
    let server = Server::of(&sandbox);
    server.edit(set_sprites(id(Some("foe")), sprites(&["foe/bat.png"]), "pivot", json!("2px,0px")));
    server.edit(json!({ "kind": "removeAtlas", "atlas": id(Some("hero")) }));
    rename(&sandbox, "hero", "old");
    rename(&sandbox, "foe", "hero");
    server.refresh();
    server.try_edit(json!({ "kind": "carryOver", "renames": server.problem("renamed-art")["renames"] })).unwrap();
    server.carry_over();
    assert_eq!(server.atlas_names(), ["atlas", "hero"]);
    assert_eq!(sandbox.entry("out/hero.json", "hero/bat.png")["pivotX"], 2);
}

#[test]
fn a_renamed_file_is_split_again_and_its_layers_keep_their_settings() {
    let sandbox = project(&format!("{TABLE}input-types = ['png', 'aseprite']\n"));
    sandbox.write("art/knight.aseprite", knight());
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "split", "atlas": id(None), "sheets": ["knight.aseprite"], "value": "layers" }));
    server.pivot(&["knight/body_2.png"], "3px,4px");
    std::fs::rename(sandbox.path("art/knight.aseprite"), sandbox.path("art/squire.aseprite")).unwrap();
    server.refresh();
    server.carry_over();
    assert_eq!(sandbox.entry("out/atlas.json", "squire/body_2.png")["pivotY"], 4);
}

#[test]
fn art_that_was_renumbered_repainted_and_restored_is_still_followed() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let frame = |number: u32| sandbox.path(format!("art/hero/run_{number}.png"));
    let original = sandbox.files("art");
    for _ in 0..2 {
        server.pivot(&["hero/run_2.png"], "1px,2px");
        (1..4).rev().for_each(|number| std::fs::rename(frame(number), frame(number + 1)).unwrap());
        server.refresh();
        sandbox.png(frame(3), &pattern(8, 8, 77));
        server.refresh();
        server.carry_over();
        assert_eq!(sandbox.entry("out/atlas.json", "hero/run_3.png")["pivotY"], 2);

        // As a checkout would.
        for (path, bytes) in &original {
            sandbox.write(format!("art/{path}"), bytes);
        }
        std::fs::remove_file(frame(4)).unwrap();
        sandbox.write("atlasmith.toml", TABLE);
        server.refresh();
    }
}

#[test]
fn settings_are_carried_over_when_another_folder_gives_the_art_other_names() {
    let sandbox = project("[atlas.atlas]\ninput = 'art/hero'\n");
    let server = Server::of(&sandbox);
    server.pivot(&["idle.png"], "3px,4px");
    server.try_edit(json!({ "kind": "setFolders", "table": "atlas", "folders": ["art"] })).unwrap();
    assert_eq!(server.carry_over(), json!([{ "from": "idle.png", "to": "hero/idle.png" }]));
    assert_eq!(sandbox.entry("out/atlas.json", "hero/idle.png")["pivotY"], 4);
}
