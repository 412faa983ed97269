//! What a change makes of the config file.

use std::fs;

use super::*;

const RUN: [&str; 3] = ["hero/run_1.png", "hero/run_2.png", "hero/run_3.png"];

fn rule(keys: &str) -> String {
    format!("\n[[atlas.atlas.rule]]\n{keys}\n")
}

#[track_caller]
fn assert_rules(sandbox: &Sandbox, rules: &[&str]) {
    assert_eq!(
        sandbox.text("atlasmith.toml"),
        TABLE.to_owned() + &String::from_iter(rules.iter().map(|keys| rule(keys)))
    );
}

#[test]
fn rules_stay_few_and_readable() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.pivot(&["a.png"], "1px,2px");
    server.pivot(&["a.png"], "center");
    assert_rules(&sandbox, &["match = \"a.png\"\npivot = \"center\""]);
    server.pivot(&["b[1].png"], "center");
    server.pivot(&["hero/run_2.png"], "3px,3px");
    server.edit(set_sprites(id(None), animation("hero/run"), "pivot", json!("bottom-center")));
    server.edit(change_animation(id(None), "hero/run", json!({ "kind": "setSpeed", "fps": 8 })));
    let of_run = "match = \"hero/run\"\npivot = \"bottom-center\"\nfps = 8";
    assert_rules(&sandbox, &["match = [\"a.png\", \"b[[]1[]].png\"]\npivot = \"center\"", of_run]);
    assert!(sandbox.entry("out/atlas.json", "b1.png")["pivotX"].is_null());
    server.pivot(&["a.png", "b[1].png"], "none");
    server.edit(set_sprites(id(None), json!({ "kind": "folder", "path": "hero" }), "pivot", json!("top")));
    assert_rules(&sandbox, &[of_run, "match = \"hero/**\"\npivot = \"top\""]);
}

#[test]
fn comments_order_spelling_and_line_ends_stay() {
    let config = "# The game.\noutput = 'out'  # shipped\n\n[atlas.atlas] # all\ninput = [ 'art' ]\n# Wide.\npadding = 4 # for now\n\
        extrude=0x1\n\n# Feet.\n[[atlas.atlas.rule]]\nmatch = 'hero/run'\npivot = [0.5, 1] # so\n\n# The end.\n";
    let expected = config
        .replace("[0.5, 1]", "\"top\"")
        .replace("padding = 4 # for now\n", "# for now\n")
        .replace("0x1\n", "0x1\npot = true\n");
    for as_saved in [
        |text: &str| text.to_owned(),
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text: &str| text.trim_end().to_owned(),
    ] {
        let sandbox = project(&as_saved(config));
        let server = Server::of(&sandbox);
        server.edit(set_sprites(id(None), animation("hero/run"), "pivot", json!("top")));
        server.edit(set_option(id(None), "padding", json!(null)));
        server.edit(set_option(id(None), "pot", json!(true)));
        assert_eq!(sandbox.text("atlasmith.toml"), as_saved(&expected));
        for (kind, text) in [("undo", config), ("redo", &expected)] {
            (0..3).for_each(|_| assert_eq!(server.step(kind)["atlas"], id(None)));
            assert_eq!(sandbox.text("atlasmith.toml"), as_saved(text));
            assert_eq!(server.step(kind)["notice"], format!("There is nothing to {kind}."));
        }
    }
}

#[test]
fn every_way_to_write_a_table_takes_changes() {
    for config in [
        "input = 'art'\n",
        "atlas.atlas.input = 'art'\n",
        "atlas = { atlas = { input = 'art' } }\n",
        "[atlas]\natlas = { input = 'art', rule = [{ match = 'b1.png', trim = false }] }\n",
        "[atlas.atlas]\ninput = 'art'\nrule = [\n  { match = 'b1.png', trim = false }, # keep\n]\n",
        "[[atlas.atlas.rule]]\nmatch = 'a.png'\npivot = 'top'\n[atlas.atlas]\ninput = 'art'\n",
    ] {
        let sandbox = project(config);
        let server = Server::of(&sandbox);
        server.pivot(&["a.png"], "3px,4px");
        server.edit(set_option(id(None), "scale", json!([1, 0.5])));
        server.edit(json!({ "kind": "addAnimation", "atlas": id(None), "name": "it's \"new\"", "frames": ["a.png", "b[1].png"] }));
        assert_eq!(sandbox.entry("out/atlas@0.5x.json", "a.png")["pivotY"], 2, "{config}");
        assert_eq!(sandbox.json("out/atlas.json")["animations"]["it's \"new\""], json!(["a.png", "b[1].png"]));
        assert_eq!(sandbox.text("atlasmith.toml").contains("# keep"), config.contains("# keep"));
    }
}

#[test]
fn one_folder_of_a_table_gets_options_and_rules_of_its_own() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    let server = Server::of(&sandbox);
    server.edit(set_option(id(Some("hero")), "scale", json!([2])));
    server.edit(set_sprites(id(Some("hero")), json!({ "kind": "folder", "path": "hero" }), "nine-slice", json!(2)));
    let added = "\n[atlas.atlas.folder.hero]\nscale = [2]\n".to_owned() + &rule("match = \"hero/**\"\nnine-slice = 2");
    assert_eq!(sandbox.text("atlasmith.toml"), format!("{TABLE}per-folder = true\n{added}"));
    assert_eq!(sandbox.entry("out/hero@2x.json", RUN[0])["nineSlice"]["top"], 4);
}

#[test]
fn an_edit_by_another_program_is_never_overwritten() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    server.pivot(&["a.png"], "top");
    let (base, theirs) =
        (server.built()["base"].take(), sandbox.text("atlasmith.toml").replace("top", "left") + "# theirs\n");
    sandbox.write("atlasmith.toml", &theirs);
    let edit = set_sprites(id(None), sprites(&["a.png"]), "pivot", json!("right"));
    assert!(
        server.act(&json!({ "kind": "edit", "base": base, "edit": edit })).unwrap_err().contains("another program")
    );
    assert!(server.step("undo")["notice"].is_string() && server.built()["canUndo"] == false);
    assert_eq!(
        (sandbox.text("atlasmith.toml"), sandbox.entry("out/atlas.json", "a.png")["pivotX"].take()),
        (theirs.clone(), json!(0))
    );

    sandbox.write("atlasmith.toml", "<<<<<<< ours\n".to_owned() + &theirs);
    let state = server.built();
    assert!(
        state["isConfigFaulty"] == true
            && state["problems"][0]["text"].as_str().unwrap().starts_with("atlasmith.toml:1:")
    );
    assert!(server.try_edit(set_option(id(None), "pot", json!(true))).unwrap_err().contains("text editor"));
    sandbox.write("atlasmith.toml", &theirs);
    server.pivot(&["b1.png"], "top");
    server.step("undo");
    assert_eq!((sandbox.text("atlasmith.toml"), server.built()["canUndo"].take()), (theirs, json!(false)));
}

#[test]
fn what_would_not_load_or_cannot_be_written_is_refused() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let crossed = set_sprites(id(None), sprites(&["a.png"]), "hit-area", json!([[0, 0], [8, 8], [8, 0], [0, 8]]));
    assert!(server.try_edit(crossed).unwrap_err().contains("crosses"));
    assert!(server.try_edit(set_option(id(None), "padding", json!(-1))).unwrap_err().contains("`padding`"));
    let mut permissions = fs::metadata(sandbox.path("atlasmith.toml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("atlasmith.toml"), permissions).unwrap();
    assert!(server.try_edit(set_option(id(None), "padding", json!(1))).unwrap_err().contains("read-only"));
    assert_eq!((sandbox.text("atlasmith.toml"), server.built()["canUndo"].take()), (TABLE.to_owned(), json!(false)));
    assert!(sandbox.files("").keys().all(|name| !name.starts_with('.')));
}

#[cfg(unix)]
#[test]
fn a_moved_pivot_writes_no_page_and_a_linked_config_stays_a_link() {
    use std::os::unix::fs::{MetadataExt, symlink};
    let sandbox = project(TABLE);
    fs::rename(sandbox.path("atlasmith.toml"), sandbox.path("real.toml")).unwrap();
    symlink("real.toml", sandbox.path("atlasmith.toml")).unwrap();
    let server = Server::of(&sandbox);
    let page = || fs::metadata(sandbox.path("out/atlas.png")).map(|file| (file.ino(), file.ctime_nsec())).unwrap();
    let before = page();
    server.pivot(&["a.png"], "top");
    assert!(
        page() == before && sandbox.path("atlasmith.toml").is_symlink() && sandbox.text("real.toml").contains("top")
    );
}

#[test]
fn a_sheet_that_is_too_large_can_be_sliced_from_its_error() {
    let sandbox = Sandbox::new();
    sandbox.png("art/sheet.png", &pattern(32, 8, 1)).config("max-size = 24");
    let server = Server::of(&sandbox);
    let sheet = server.built()["problems"][0]["sheet"].take();
    let slice = |value: Value| json!({ "kind": "slice", "atlas": id(None), "sheets": [sheet], "value": value });
    let before = sandbox.text("atlasmith.toml");
    server.edit(slice(json!({ "columns": 4, "rows": 1 })));
    server.edit(slice(json!("16x8")));
    assert_eq!(sandbox.text("atlasmith.toml"), before.clone() + &rule("match = \"sheet.png\"\nslice = \"16x8\""));
    server.try_edit(slice(Value::Null)).unwrap();
    assert_eq!(sandbox.text("atlasmith.toml"), before);
}
