//! What an edit does to the targets that are not shown, and to art that comes later.

use super::*;

const TABLES: &str =
    "[atlas.snail]\ninput = 'art/snail'\n[atlas.mole]\ninput = 'art/mole'\n[target.phone]\n[target.web]\n";

fn creatures(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (n, name) in (0..).zip(["snail/walk_1", "snail/walk_2", "mole/dig_1", "mole/dig_2", "igel/walk_1"]) {
        sandbox.png(format!("art/{name}.png"), &pattern(8, 8, n));
    }
    sandbox.write("atlasmith.toml", config);
    sandbox
}

fn set_all(name: &str, key: &str, value: Value, only_for_target: bool) -> Value {
    let mut edit = set_sprites(table(name), json!({ "kind": "folder", "path": "" }), key, value);
    edit["onlyForTarget"] = only_for_target.into();
    edit
}

fn show(server: &Server, target: &str) {
    server.act(&json!({ "kind": "showTarget", "name": target })).unwrap();
}

fn merge_mole_into_snail(server: &Server) -> Value {
    server.edit(json!({ "kind": "mergeAtlases", "from": table("mole"), "into": table("snail") }))
}

/// One field of these sprites, in a fresh build of every target.
fn built(sandbox: &Sandbox, file: &str, names: [&str; 2], field: &str) -> Value {
    sandbox.ok("build -o fresh").without_warnings();
    json!(names.map(|name| sandbox.entry(&format!("fresh/{file}"), name)[field].take()))
}

#[test]
fn a_merge_keeps_the_values_of_each_target_apart() {
    for shown in ["phone", "web"] {
        let sandbox = creatures(TABLES);
        let server = Server::of(&sandbox);
        server.edit(set_all("snail", "scale", json!(0.5), true));
        server.edit(set_all("mole", "scale", json!(0.25), true));
        server.edit(set_option(json!({ "target": "phone", "table": "mole" }), "pivot", json!("1px,1px")));
        show(&server, shown);
        merge_mole_into_snail(&server);
        let both = ["walk_1.png", "dig_1.png"];
        assert_eq!(built(&sandbox, "phone/snail.json", both, "w"), json!([4, 2]));
        assert_eq!(built(&sandbox, "phone/snail.json", both, "pivotX"), json!([null, 0.25]));
        assert_eq!(built(&sandbox, "web/snail.json", both, "w"), json!([8, 8]));
        assert_eq!(built(&sandbox, "web/snail.json", both, "pivotX"), json!([null, null]));
    }
}

#[test]
fn after_a_merge_a_new_frame_has_the_pivot_of_its_animation() {
    for is_option in [false, true] {
        let sandbox = creatures(TABLES);
        let server = Server::of(&sandbox);
        for (name, pivot) in [("mole", json!("1px,1px")), ("snail", json!("5px,5px"))] {
            server.edit(if is_option {
                set_option(table(name), "pivot", pivot)
            } else {
                set_all(name, "pivot", pivot, false)
            });
        }
        assert!(text(&merge_mole_into_snail(&server)["notice"]).contains("other art that you add"));
        sandbox.png("art/snail/walk_3.png", &pattern(8, 8, 20)).png("art/mole/dig_3.png", &pattern(8, 8, 21));
        assert_eq!(built(&sandbox, "web/snail.json", ["walk_3.png", "dig_3.png"], "pivotX"), json!([5, 1]));
    }
}

#[test]
fn a_renamed_animation_keeps_the_values_of_each_target_apart() {
    for shown in ["phone", "web"] {
        let sandbox =
            creatures(&format!("{TABLES}[[target.phone.atlas.snail.rule]]\nmatch = 'go'\npivot = '3px,3px'\n"));
        let clip = "[[atlas.snail.animation]]\nname = 'go'\nframes = ['walk_2.png']\n";
        sandbox.write("atlasmith.toml", sandbox.text("atlasmith.toml") + clip);
        let server = Server::of(&sandbox);
        show(&server, shown);
        server.edit(change_animation(table("snail"), "go", json!({ "kind": "rename", "to": "run" })));
        let frames = ["walk_1.png", "walk_2.png"];
        assert_eq!(built(&sandbox, "phone/snail.json", frames, "pivotX"), json!([null, 3]));
        assert_eq!(built(&sandbox, "web/snail.json", frames, "pivotX"), json!([null, null]));
    }
}

#[test]
fn a_value_for_all_targets_says_what_becomes_of_a_targets_own() {
    let sandbox = creatures(TABLES);
    let server = Server::of(&sandbox);
    server.edit(set_all("mole", "extrude", json!(2), true));
    let notice = |extrude: u32| server.edit(set_all("mole", "extrude", json!(extrude), false))["notice"].take();
    assert_eq!(notice(3), "That also replaces the `extrude` that was set for the target phone.");
    show(&server, "web");
    assert_eq!(notice(4), "The target phone keeps its own `extrude`.");
    assert_eq!(server.edit(set_all("mole", "trim", json!(false), false))["notice"], Value::Null);
}

#[test]
fn another_folder_does_not_take_over_a_pivot_in_silence() {
    let sandbox = creatures(TABLES);
    let server = Server::of(&sandbox);
    server.edit(set_sprites(table("snail"), sprites(&["walk_1.png"]), "pivot", json!("7px,7px")));
    let choose = |folders: &[&str]| json!({ "kind": "setFolders", "table": "snail", "folders": folders });
    assert!(text(&server.edit(choose(&["art/igel"]))["notice"]).contains("now show other pixels: walk_1.png"));
    server.step("undo");

    assert!(server.try_edit(choose(&["art/igel", "art/snail"])).unwrap_err().contains("first tick `prefix-folder`"));
    server.edit(set_option(table("snail"), "prefix-folder", json!(true)));
    server.edit(choose(&["art/igel", "art/snail"]));
    assert_eq!(built(&sandbox, "web/snail.json", ["snail/walk_1.png", "igel/walk_1.png"], "pivotX"), json!([7, null]));

    server.step("undo");
    let answer = server.try_edit(choose(&["art/igel"])).unwrap();
    assert!(text(&answer["notice"]).contains("have no effect: snail/walk_1.png"));
    server.built();
    assert!(sandbox.entry("out/phone/snail.json", "igel/walk_1.png")["pivotX"].is_null());
}

#[test]
fn atlases_that_name_their_sprites_differently_are_not_merged() {
    let sandbox = creatures(TABLES);
    let server = Server::of(&sandbox);
    server.edit(set_option(table("snail"), "prefix-folder", json!(true)));
    let refusal = server.try_edit(json!({ "kind": "mergeAtlases", "from": table("mole"), "into": table("snail") }));
    assert!(refusal.unwrap_err().contains("only one of them has `prefix-folder`"));
}
