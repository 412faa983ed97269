//! Atlases, folders, engines and targets are managed without a text editor.

use super::*;

#[test]
fn an_atlas_is_added_renamed_merged_and_removed() {
    let sandbox = project("# The art.\ninput = 'art'\n");
    sandbox.png("ui/ok.png", &pattern(8, 8, 20)).png("fx/spark.png", &pattern(8, 8, 21));
    let server = Server::of(&sandbox);
    let offered: Vec<String> = list(&server.json("new-folders")).iter().map(|folder| text(&folder["path"])).collect();
    assert_eq!(offered, ["fx", "ui"]);
    for name in offered {
        let added = server.edit(json!({ "kind": "addAtlas", "name": name, "folders": [name], "perFolder": false }));
        assert_eq!(added["atlas"], table(&name));
    }
    assert_eq!(server.json("new-folders"), json!([]));

    let rename = |name: &str| json!({ "kind": "renameAtlas", "atlas": table("ui"), "name": name });
    assert!(server.try_edit(rename("FX")).unwrap_err().contains("two atlases"));
    server.edit(rename("menu"));
    server.edit(set_option(table("fx"), "pivot", json!("top")));
    server.edit(json!({ "kind": "mergeAtlases", "from": table("fx"), "into": table("ui") }));
    assert_eq!(sandbox.sprite_names("out/menu.json"), ["ok.png", "spark.png"]);
    assert_eq!(sandbox.entry("out/menu.json", "spark.png")["pivotX"], 4);
    assert!(sandbox.entry("out/menu.json", "ok.png")["pivotX"].is_null());

    server.edit(json!({ "kind": "removeAtlas", "atlas": id(None) }));
    assert_eq!(sandbox.names("out"), ["menu.atlas", "menu.json", "menu.png"]);
    assert_eq!(sandbox.names("art").len(), SPRITES.len());
    server.edit(json!({ "kind": "setFolders", "table": "ui", "folders": ["art/hero", "fx"] }));
    assert_eq!(sandbox.sprite_names("out/menu.json").len(), 5);
    assert!(sandbox.text("atlasmith.toml").contains("# The art."));
}

#[test]
fn a_second_atlas_gets_no_rule_of_the_first() {
    let sandbox = project("input = 'art'\nname = 'atlas'\n");
    sandbox.png("ui/a.png", &pattern(8, 8, 20));
    let server = Server::of(&sandbox);
    server.pivot(&["a.png"], "top");
    server.edit(json!({ "kind": "addAtlas", "name": "ui", "folders": ["ui"], "perFolder": false }));
    assert!(sandbox.entry("out/ui.json", "a.png")["pivotX"].is_null());
    let first =
        "[atlas.atlas]\ninput = 'art'\nname = 'atlas'\n\n[[atlas.atlas.rule]]\nmatch = \"a.png\"\npivot = \"top\"\n";
    assert_eq!(sandbox.text("atlasmith.toml"), format!("{first}\n[atlas.ui]\ninput = [\"ui\"]\n"));
}

#[test]
fn atlases_of_subfolders_are_merged_parted_and_removed() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    sandbox.png("art/foe/up.png", &pattern(8, 8, 20));
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "mergeAtlases", "from": id(Some("foe")), "into": id(Some("hero")) }));
    assert_eq!(server.atlas_names(), ["atlas", "hero"]);
    assert!(sandbox.sprite_names("out/hero.json").contains(&"foe/up.png".into()));
    assert!(!sandbox.path("out/foe.json").exists());
    server.edit(json!({ "kind": "resetFolder", "table": "atlas", "folder": "foe" }));
    assert_eq!(sandbox.sprite_names("out/foe.json"), ["foe/up.png"]);
    server.edit(json!({ "kind": "removeAtlas", "atlas": id(Some("hero")) }));
    assert_eq!(server.atlas_names(), ["atlas", "foe"]);
    sandbox.ok("build --check").without_warnings();
}

#[test]
fn a_sheet_that_was_sliced_in_a_merged_atlas_stays_sliced_when_they_part() {
    let rules = "[[atlas.atlas.folder.hero.rule]]\nmatch = 'foe/up.png'\nslice = '4x8'\n\
        [[atlas.atlas.folder.hero.rule]]\nmatch = 'foe/up_1.png'\npivot = '3px,0px'\n";
    let sandbox = project(&format!("{TABLE}per-folder = true\n[atlas.atlas.folder.foe]\nmerge-into = 'hero'\n{rules}"));
    sandbox.png("art/foe/up.png", &pattern(8, 8, 9));
    let server = Server::of(&sandbox);
    server.edit(json!({ "kind": "resetFolder", "table": "atlas", "folder": "foe" }));
    assert_eq!(sandbox.sprite_names("out/foe.json"), ["foe/up_0.png", "foe/up_1.png"]);
    let json = sandbox.json("out/foe.json");
    let with_pivot = list(&json["atlasImages"]).iter().filter(|entry| entry["pivotX"] == 3);
    assert_eq!(with_pivot.map(|entry| text(&entry["name"])).collect::<Vec<_>>(), ["foe/up_1.png"]);
    sandbox.ok("build --check").without_warnings();
}

#[test]
fn an_atlas_that_has_never_built_is_listed() {
    let sandbox = project(&format!("{TABLE}max-size = 4\n[atlas.gone]\ninput = 'nowhere'\n"));
    let server = Server::of(&sandbox);
    assert_eq!(server.atlas_names(), ["atlas", "gone"]);
    assert_eq!(server.atlas("atlas")["sprites"], SPRITES.len());
    server.try_edit(json!({ "kind": "removeAtlas", "atlas": table("gone") })).unwrap();
    server.edit(set_option(id(None), "max-size", Value::Null));
}

#[test]
fn each_engine_says_where_its_files_are_and_how_to_load_them() {
    let sandbox = project(&format!("output = 'game/sprites'\n{TABLE}"));
    // Its name would be that of `b1.png` in generated code.
    std::fs::remove_file(sandbox.path("art/b[1].png")).unwrap();
    let server = Server::of(&sandbox);
    for engine in list(&server.json("catalog")["engines"]) {
        server.try_edit(set_option(json!({}), "engine", engine[0].clone())).unwrap();
        let atlas = server.atlas("atlas");
        assert_eq!([&atlas["status"], &atlas["output"]], ["built", "game/sprites"], "{engine}");
        let files: Vec<String> = list(&atlas["build"]["files"]).iter().map(text).collect();
        assert!(files.iter().all(|file| sandbox.path("game/sprites").join(file).exists()), "{files:?}");
        let how = format!("{} {}", text(&atlas["build"]["advice"]), atlas["build"]["code"]);
        assert!(files.iter().any(|file| how.contains(file.trim_end_matches('/'))), "{engine}: {how}");
    }
}

#[test]
fn targets_have_their_own_exceptions_totals_and_budgets() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    for name in ["desktop", "phone"] {
        server.edit(json!({ "kind": "addTarget", "name": name, "inherits": null }));
    }
    server.act(&json!({ "kind": "showTarget", "name": "phone" })).unwrap();
    let mut smaller = set_sprites(id(None), sprites(&["a.png"]), "scale", json!(0.5));
    smaller["onlyForTarget"] = true.into();
    server.edit(smaller);
    server.pivot(&["b1.png"], "top");
    server.act(&json!({ "kind": "buildAll" })).unwrap();
    let state = server.built();
    let report: Value = serde_json::from_str(&sandbox.ok("build --check --json").stdout).unwrap();
    for (index, (name, width)) in [("desktop", 8), ("phone", 4)].into_iter().enumerate() {
        assert_eq!(sandbox.entry(&format!("out/{name}/atlas.json"), "a.png")["srcW"], width);
        assert_eq!(sandbox.entry(&format!("out/{name}/atlas.json"), "b1.png")["pivotX"], 4);
        let totals = &report["targets"][index];
        let expected = json!({ "download": totals["downloadBytes"], "memory": totals["gpuBytes"] });
        assert_eq!(state["targets"][index]["totals"], expected);
    }

    server.try_edit(set_option(json!({ "target": "phone" }), "budget", json!({ "memory": "1 kB" }))).unwrap();
    let phone = server.built()["targets"][1].take();
    assert_eq!(phone["budget"]["memory"], 1000);
    assert_eq!(phone["totals"]["memory"], state["targets"][1]["totals"]["memory"]);
    assert_eq!(server.problem("over-budget")["isError"], true);
}

#[test]
fn the_figures_are_those_of_the_report() {
    let sandbox =
        project(&format!("{TABLE}image-format = 'bc7'\nmap = {{ normal = '_n' }}\npieces = true\nformat = 'json'\n"));
    sandbox.png("art/a_n.png", &pattern(8, 8, 20)).png("art/twin.png", &sandbox.image("art/b1.png"));
    let build = Server::of(&sandbox).atlas("atlas")["build"].take();
    let report: Value = serde_json::from_str(&sandbox.ok("build --check --json").stdout).unwrap();
    let pages = list(&report["atlases"][0]["pages"]);
    let sum = |key: &str| pages.iter().map(|page| page[key].as_u64().unwrap()).sum::<u64>();
    assert_eq!(pages.len(), 2);
    assert_eq!([&build["scales"][0]["memory"], &build["scales"][0]["bytes"]], [sum("gpuBytes"), sum("bytes")]);
    assert_eq!(build["duplicates"], report["atlases"][0]["duplicates"]);
}

#[test]
fn a_merge_that_would_lose_an_option_is_refused() {
    let sandbox = project(&format!("{TABLE}[atlas.ui]\ninput = 'ui'\nscale = [1, 2]\n"));
    sandbox.png("ui/ok.png", &pattern(8, 8, 20));
    let server = Server::of(&sandbox);
    let merge = json!({ "kind": "mergeAtlases", "from": table("ui"), "into": id(None) });
    assert!(server.try_edit(merge.clone()).unwrap_err().contains("`scale` of its own"));
    server.edit(set_option(id(None), "scale", json!([1, 2])));
    server.edit(merge);
}

#[test]
fn the_atlas_of_a_subfolder_that_was_removed_comes_back_with_its_names() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    let server = Server::of(&sandbox);
    let names = sandbox.sprite_names("out/hero.json");
    server.edit(json!({ "kind": "removeAtlas", "atlas": id(Some("hero")) }));
    let added = server.edit(json!({ "kind": "addAtlas", "name": "hero", "folders": ["art/hero"], "perFolder": false }));
    assert_eq!((&added["atlas"], sandbox.sprite_names("out/hero.json")), (&id(Some("hero")), names));
}

#[test]
fn no_loading_lines_are_shown_for_files_that_are_not_written() {
    let sandbox = project(&format!("engine = 'phaser'\n{TABLE}"));
    let server = Server::of(&sandbox);
    assert!(server.atlas("atlas")["build"]["code"].is_string());
    server.edit(set_option(id(None), "format", json!(["json"])));
    assert!(server.atlas("atlas")["build"]["code"].is_null());
}

#[test]
fn the_loading_lines_for_bevy_have_the_path_inside_its_assets() {
    for (output, path) in [("assets", "phone"), ("../game/assets/art", "art/phone"), ("my-assets", "my-assets/phone")] {
        let sandbox = Sandbox::new();
        sandbox.png("work/art/a.png", &pattern(8, 8, 1));
        sandbox.write("work/atlasmith.toml", format!("engine = 'bevy'\noutput = '{output}'\n{TABLE}[target.phone]\n"));
        let server = Server::start(sandbox.command("edit work --no-open"));
        let code = text(&server.atlas("atlas")["build"]["code"]);
        assert!(code.contains(&format!("load(\"{path}/atlas.bevy.json\")")), "{code}");
    }
}
