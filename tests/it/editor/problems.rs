//! What the page is told about errors and warnings.

use serde_json::json;

use super::{Server, TABLE, id, project, set_option};
use crate::support::pattern;

#[test]
fn an_error_has_its_atlas_sprites_and_options_as_fields() {
    let sandbox = project(&format!("{TABLE}max-size = 24\n"));
    sandbox.png("art/hero/wide.png", &pattern(32, 8, 1));
    let mut with_full_path = sandbox.command("edit --no-open");
    with_full_path.arg(sandbox.path("atlasmith.toml"));
    for command in [sandbox.command("edit --no-open"), with_full_path] {
        let error = Server::start(command).problem("sprite-too-large");
        assert_eq!(error["isError"], true);
        assert_eq!(error["atlases"], json!([id(None)]));
        assert_eq!(error["sprites"], json!(["hero/wide.png"]));
        assert_eq!(error["options"][0], "max-size");
        let text = error["text"].as_str().unwrap().replace('\\', "/");
        assert!(
            text.starts_with("art/hero/wide.png: ") && text.contains("`max-size") && !text.contains("--"),
            "{text}"
        );
    }
}

#[test]
fn a_warning_has_its_atlas_and_sprites_as_fields() {
    let sandbox = project(TABLE);
    sandbox.png("art/button.png", &pattern(8, 8, 9)).png("art/button@2x.png", &pattern(16, 16, 9));
    let warning = Server::of(&sandbox).problem("larger-copies");
    assert_eq!(warning["isError"], false);
    assert_eq!(warning["atlases"], json!([id(None)]));
    assert_eq!(warning["sprites"], json!(["button@2x.png"]));
}

#[test]
fn a_refusal_names_options_as_keys() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    for (key, value) in [("padding", json!(100_000)), ("filter", json!("blurry")), ("allow", json!(["nothing"]))] {
        let refusal = server.try_edit(set_option(id(None), key, value)).unwrap_err();
        assert!(refusal.contains(&format!("`{key}`")), "{refusal}");
        assert!(!refusal.contains("--") && !refusal.contains(['\u{fdd0}', '\u{fdd1}']), "{refusal}");
    }
}

#[test]
fn a_config_in_utf_16_is_built_but_not_changed() {
    let sandbox = project(TABLE);
    let bytes: Vec<u8> = format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("atlasmith.toml", &bytes);
    let server = Server::of(&sandbox);
    assert_eq!(server.built()["problems"], json!([]));
    let refusal = server.try_edit(set_option(id(None), "pot", json!(true))).unwrap_err();
    assert!(refusal.contains("UTF-8"), "{refusal}");
    assert_eq!(std::fs::read(sandbox.path("atlasmith.toml")).unwrap(), bytes);
}

#[test]
fn a_changed_file_that_stops_a_build_can_be_replaced() {
    let sandbox = project(&format!("{TABLE}per-folder = true\n"));
    let server = Server::of(&sandbox);
    sandbox.write("out/hero.json", "retouched").write("out/atlas.json", "retouched too");
    server.try_edit(set_option(id(None), "pivot", json!("top"))).unwrap();
    let state = server.built();
    let of_hero = |problem: &&serde_json::Value| problem["atlases"] == json!([id(Some("hero"))]);
    let problem = super::list(&state["problems"]).iter().find(of_hero).unwrap();
    assert_eq!(problem["remedy"], "replace");
    assert!(!super::text(&problem["text"]).contains("--"), "{problem}");

    server.act(&json!({ "kind": "rebuild", "atlas": id(Some("hero")), "remedy": "replace" })).unwrap();
    assert_eq!(server.atlas("hero")["status"], "built");
    assert_eq!(sandbox.entry("out/hero.json", "hero/idle.png")["pivotX"], 4);
    assert_eq!(server.atlas("atlas")["status"], "failed");
    assert_eq!(sandbox.text("out/atlas.json"), "retouched too");
}
