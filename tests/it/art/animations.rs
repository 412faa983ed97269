//! Animations from numbers and by hand, and their durations in every format.

use serde_json::{Value, json};

use crate::support::*;

fn with_sprites(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, name) in (0..).zip(names) {
        sandbox.png(format!("art/{name}.png"), &pattern(4, 4, seed));
    }
    sandbox
}

fn animations(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.ok(&format!("{arguments} --trim-names"));
    sandbox.json("out/atlas.json")["animations"].take()
}

#[test]
fn numbers_in_brackets_count_and_two_series_stay_apart() {
    for (names, expected) in [
        (
            &["run (2)", "run (10)", "a[1]", "a[2]", "b (x)"][..],
            json!({ "a": ["a[1]", "a[2]"], "run": ["run (2)", "run (10)"] }),
        ),
        (
            &["walk/1", "walk/2", "walk_1", "walk_2"],
            json!({ "walk": ["walk/1", "walk/2"], "walk-2": ["walk_1", "walk_2"] }),
        ),
        (&["w_8", "w_9", "w_08", "w_09", "w_10"], json!({ "w": ["w_8", "w_9"], "w-2": ["w_08", "w_09", "w_10"] })),
        (&["w_1", "w_2", "w-1"], json!({ "w": ["w_1", "w_2"] })),
        (&["w_1", "w-02", "w3"], json!({ "w": ["w_1", "w-02", "w3"] })),
    ] {
        assert_eq!(animations(&with_sprites(names), "pack art"), expected);
    }
}

#[test]
fn a_number_that_states_the_size_is_no_frame_number() {
    for (sprites, expected) in [
        (&[("icon16", 16, 16), ("icon32", 32, 32)][..], Value::Null),
        (&[("tile_16x16", 16, 16), ("tile_16x32", 16, 32)], Value::Null),
        (&[("logo-24@2x", 48, 20), ("logo-32@2x", 64, 26)], Value::Null),
        (&[("icon/16", 16, 16), ("icon/32", 32, 32), ("icon/48", 47, 47)], Value::Null),
        (&[("run_15", 14, 14), ("run_16", 16, 16)], json!({ "run": ["run_15", "run_16"] })),
        (&[("run_8", 8, 16), ("run_16", 8, 16)], json!({ "run": ["run_8", "run_16"] })),
    ] {
        let sandbox = Sandbox::new();
        for &(name, w, h) in sprites {
            sandbox.png(format!("art/{name}.png"), &pattern(w, h, 0));
        }
        let found = animations(&sandbox, "pack art");
        assert_eq!(if found == json!({}) { Value::Null } else { found }, expected);
    }
}

#[test]
fn a_scale_mark_hides_no_frame_number() {
    let sandbox = with_sprites(&["run_10@2x", "run_2@2x", "icon@2x", "icon@3x"]);
    assert_eq!(animations(&sandbox, "pack art"), json!({ "run": ["run_2@2x", "run_10@2x"] }));
    sandbox.config("format = 'json,libgdx'\n[[rule]]\nmatch = 'run'\nfps = 5").ok("build --force");
    assert_eq!(sandbox.json("out/atlas.json")["animationSettings"]["run"]["fps"], 5);
    assert!(sandbox.text("out/atlas.gdx.atlas").contains("index: 10"));
    assert_eq!(
        animations(&with_sprites(&["run_1", "run_2", "run_1@2x", "run_2@2x"]), "pack art"),
        json!({ "run": ["run_1", "run_2"], "run@2x": ["run_1@2x", "run_2@2x"] })
    );
}

#[test]
fn frames_by_hand_repeat_turn_and_replace() {
    let sandbox = with_sprites(&["a_1", "a_2", "a_10", "b", "b/1", "icon_16", "icon_32"]);
    sandbox.config(
        "[[rule]]\nmatch = 'icon'\nanimation = false\n\
         [[animation]]\nname = 'a'\nframes = ['a_2.png', 'b', 'a_2']\n\
         [[animation]]\nname = 'one'\nframes = 'b.png'\nfps = 2\n\
         [[atlas.atlas.animation]]\nname = 'swing'\nframes = ['a_*']\ndirection = 'pingpong'\ndurations = [10, 20, 30]\n\
         [[atlas.atlas.animation]]\nname = 'once'\nframes = ['a']\ndirection = 'pingpong'\nloop = false\ndurations = 50\n\
         [[atlas.atlas.animation]]\nname = 'back'\nframes = ['a_?', 'b']\ndirection = 'reverse'",
    );
    let expected = json!({
        "a": ["a_2", "b", "a_2"], "back": ["b", "a_2", "a_1"], "once": ["a_1", "a_2", "a_10", "a_2", "a_1"], "one": ["b"],
        "swing": ["a_1", "a_2", "a_10", "a_2"],
    });
    assert_eq!(animations(&sandbox, "build"), expected);
    let settings = json!({
        "once": { "fps": 20, "loop": false, "durations": [50, 50, 50, 50, 50] }, "one": { "fps": 2, "loop": true },
        "swing": { "fps": 50, "loop": true, "durations": [10, 20, 30, 20] },
    });
    assert_eq!(sandbox.json("out/atlas.json")["animationSettings"], settings);
}

#[test]
fn a_faulty_animation_is_named_with_its_line() {
    let sandbox = with_sprites(&["idle", "run"]);
    for (keys, code, detail) in [
        ("name = 'x'\nframes = ['idle', 'rnu']", "invalid-animation", "`rnu`"),
        ("name = 'x'\nframes = ['idle']\ndurations = [1, 2]", "invalid-animation", "2 durations"),
        ("name = 'x'\nframes = ['idle']\ndurations = 9\nfps = 2", "invalid-animation", "`fps`"),
        ("name = 'x'\nframes = ['idle']\ndurations = 0.1", "invalid-value", "1 to 1000000"),
        ("name = 'x'\nframes = 'idle'\ndirection = 'ping-pong'", "invalid-value", ":6: `direction`"),
        ("name = 'x'\nframe = 'idle'", "unknown-key", "`frames`?"),
        ("frames = 'idle'", "invalid-animation", "a name"),
        ("name = 'x'\nframes = 'idle'\n[[animation]]\nname = 'x'\nframes = 'run'", "invalid-animation", "another"),
    ] {
        sandbox.config(&format!("[[animation]]\n{keys}")).exits(1, "build").reports(&[code]).says(&[detail]);
    }
}

#[test]
fn a_shared_animation_goes_to_the_atlas_with_its_frames() {
    let sandbox = with_sprites(&["bat/up", "bat/down", "owl/up"]);
    let config = "per-folder = true\n[[animation]]\nname = 'fly'\nframes = ['bat/up', 'bat/down']";
    sandbox.config(config).ok("build --only owl").without_warnings();
    sandbox.ok("build").without_warnings();
    assert_eq!(sandbox.json("out/bat.json")["animations"], json!({ "fly": ["bat/up.png", "bat/down.png"] }));
    assert!(sandbox.json("out/owl.json")["animations"].is_null());
    sandbox.config(&config.replace("bat/", "cat/")).ok("build").reports(&["unused-animation"]).says(&["`fly`"]);
}

#[test]
fn animations_that_share_a_frame_share_a_page() {
    let sandbox = with_sprites(&["a", "b", "c", "d", "e", "f"]);
    let clips = [("x", "['a', 'f']"), ("y", "['f', 'd']")]
        .map(|(name, frames)| format!("[[animation]]\nname = '{name}'\nframes = {frames}\n"));
    sandbox.config(&format!("max-size = '4x16'\n{}", clips.concat())).ok("build").without_warnings();
    assert!(
        ["out/atlas.json", "out/atlas-2.json"]
            .iter()
            .any(|page| sandbox.sprite_names(page) == ["a.png", "d.png", "f.png"])
    );
}

#[test]
fn every_format_carries_the_durations_that_its_engine_can_take() {
    let sandbox = with_sprites(&["a", "b"]);
    sandbox.write(
        "d.lua",
        "function export(_, atlas) write(table.concat(atlas.animationSettings.hop.durations, ' ')) end",
    );
    sandbox
        .config("script = 'd.lua'\n[[animation]]\nname = 'hop'\nframes = ['a', 'b', 'a']\ndurations = [100, 150, 250]");
    sandbox.write("game.project", "").ok(&format!("build --format {}", all_formats().join(","))).without_warnings();
    for file in ["json", "pixi.json", "hash.json", "array.json"] {
        assert_eq!(
            sandbox.json(&format!("out/atlas.{file}"))["animationSettings"]["hop"]["durations"],
            json!([100, 150, 250])
        );
    }
    assert_eq!(sandbox.json("out/atlas.hash.json")["frames"]["b.png"]["duration"], 150);
    assert_eq!(
        sandbox.json("out/atlas.phaser.json")["anims"][0]["frames"][2],
        json!({ "key": "atlas", "frame": "a.png", "duration": 250 })
    );
    for (file, parts) in [
        ("txt", &["100 150 250"][..]),
        ("lua", &["durations = { 100, 150, 250 }"]),
        ("html", &["\"durations\":[100.0,150.0,250.0]"]),
        ("css", &["0.5s step-end", "\n  20% {", "\n  50%, 100% {"]),
        (
            "godot/root.frames.tres",
            &["\"duration\": 1.5, \"texture\": ExtResource(\"2\")", "\"duration\": 2.5", "\"speed\": 10.0"],
        ),
        (
            "plist",
            &["<key>delayPerUnit</key><real>0.1</real>", "<string>b.png</string><key>delayUnits</key><real>1.5</real>"],
        ),
    ] {
        let text = sandbox.text(&format!("out/atlas.{file}"));
        assert!(parts.iter().all(|part| text.contains(part)), "{file}: {text}");
    }
    // libGDX repeats each frame, here in steps of 50 ms. The sprites keep their own names too.
    sandbox.ok("unpack out/atlas.gdx.atlas -o gdx");
    assert_eq!(sandbox.names("gdx").len(), 12);
    for (at, frame) in "aabbbaaaaa".chars().enumerate() {
        assert!(sandbox.image(&format!("gdx/hop_{at}.png")) == sandbox.image(&format!("gdx/{frame}.png")));
    }
    sandbox.ok("unpack out/atlas.plist -o cocos");
    assert_eq!(sandbox.names("cocos"), ["a.png", "b.png"]);
}
