//! What the page is told about errors and warnings.

use serde_json::{Value, json};

use super::{Server, TABLE, project};
use crate::support::pattern;

/// The first problem with this code.
#[track_caller]
fn problem(server: &Server, code: &str) -> Value {
    let state = server.built();
    let found = state["problems"].as_array().unwrap().iter().find(|problem| problem["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {}", state["problems"])).clone()
}

#[test]
fn an_error_has_its_atlas_sprites_and_options_as_fields() {
    let sandbox = project(&format!("{TABLE}max-size = 24\n"));
    sandbox.png("art/hero/wide.png", &pattern(32, 8, 1));
    let mut with_full_path = sandbox.command("edit --no-open");
    with_full_path.arg(sandbox.path("atlasmith.toml"));
    for command in [sandbox.command("edit --no-open"), with_full_path] {
        let error = problem(&Server::start(command), "sprite-too-large");
        assert_eq!(error["isError"], true);
        assert_eq!(error["atlas"], "atlas");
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
    let warning = problem(&Server::of(&sandbox), "larger-copies");
    assert_eq!(warning["isError"], false);
    assert_eq!(warning["atlas"], "atlas");
    assert_eq!(warning["sprites"], json!(["button@2x.png"]));
}

#[test]
fn a_refusal_names_options_as_keys() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    for (key, value) in [("padding", json!(100_000)), ("filter", json!("blurry")), ("allow", json!(["nothing"]))] {
        let refusal = server.try_change(json!({ "kind": "option", "key": key, "value": value })).unwrap();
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
    let refusal = server.try_change(json!({ "kind": "option", "key": "pot", "value": true })).unwrap();
    assert!(refusal.contains("UTF-8"), "{refusal}");
    assert_eq!(std::fs::read(sandbox.path("atlasmith.toml")).unwrap(), bytes);
}
