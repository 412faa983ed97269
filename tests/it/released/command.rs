//! The released commands, flags, config keys and fields of the JSON report.

use serde_json::Value;

use crate::support::*;

/// Each option with a value that is not its default.
const VALUES: [(&str, &str); 17] = [
    ("name", "game"),
    ("format", "pixi"),
    ("exclude", "b.png"),
    ("trim-threshold", "200"),
    ("padding", "5"),
    ("extrude", "3"),
    ("border", "3"),
    ("alpha", "premultiply"),
    ("bleed", "0"),
    ("max-size", "24x24"),
    ("align", "8"),
    ("algorithm", "grid"),
    ("effort", "best"),
    ("pivot", "center"),
    ("script", "count.lua"),
    ("scale", "2"),
    ("pixel-format", "RGBA4444"),
];

/// Each switch, its default, and flags with which it makes a difference.
const SWITCHES: [(&str, bool, &str); 11] = [
    ("trim-names", false, ""),
    ("trim", true, ""),
    ("dedupe", true, ""),
    ("single-page", false, "--max-size 20"),
    ("pot", false, ""),
    ("pot-split", false, "--pot --scale 7"),
    ("square", false, ""),
    ("rotate", false, "--format json --max-size 12x64"),
    ("dither", false, "--pixel-format RGB565"),
    ("per-folder", false, ""),
    ("pivot-relative", false, "--pivot center"),
];

fn art() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut soft = on_canvas(20, 20, 2, 2, &pattern(15, 9, 0));
    soft[(0, 0)].0 = [90, 90, 90, 100];
    sandbox.png("art/a.png", &soft).png("art/twin.png", &soft).png("art/b.png", &pattern(18, 11, 1));
    sandbox.png("art/sub/c.png", &pattern(3, 20, 2)).write("count.lua", "function export(images) write(#images) end");
    sandbox
}

/// The pages and data files that a command writes into an empty folder.
fn result(sandbox: &Sandbox, arguments: &str) -> Vec<(String, Vec<u8>)> {
    let _ = std::fs::remove_dir_all(sandbox.path("out"));
    let status = sandbox.command(arguments).output().unwrap().status;
    assert!(matches!(status.code(), Some(0 | 1)), "{arguments}");
    sandbox.files("out").into_iter().filter(|(name, _)| !name.starts_with('.')).collect()
}

fn result_of_key(sandbox: &Sandbox, line: &str, flags: &str) -> Vec<(String, Vec<u8>)> {
    sandbox.write("atlasmith.toml", format!("[atlas.atlas]\ninput = ['art']\n{line}"));
    result(sandbox, &format!("build {flags}"))
}

#[test]
fn every_option_works_alike_as_a_flag_and_as_a_key() {
    let sandbox = art();
    for (key, value, flags) in
        VALUES.map(|(key, value)| (key, value, "")).into_iter().chain([("filter", "nearest", "--scale 2")])
    {
        let by_flag = result(&sandbox, &format!("pack art {flags} --{key} {value}"));
        assert!(!by_flag.is_empty() && by_flag != result(&sandbox, &format!("pack art {flags}")), "--{key}");
        assert!(by_flag == result_of_key(&sandbox, &format!("{key} = '{value}'"), flags), "{key}");
    }
    for (key, default, flags) in SWITCHES {
        let usual = result(&sandbox, &format!("pack art {flags}"));
        for (on, prefix) in [(true, ""), (false, "no-")] {
            let by_flag = result(&sandbox, &format!("pack art {flags} --{prefix}{key}"));
            assert_eq!(by_flag == usual, on == default, "--{prefix}{key}");
            assert!(by_flag == result_of_key(&sandbox, &format!("{key} = {on}"), flags), "{key} = {on}");
        }
    }
}

#[test]
fn every_key_of_a_rule_reaches_the_json() {
    let sandbox = Sandbox::new();
    let frame = on_canvas(9, 9, 1, 1, &pattern(4, 4, 0));
    sandbox.png("art/run_1.png", &frame).png("art/run_2.png", &frame).png("art/panel.png", &pattern(9, 9, 1));
    let config = "output = 'game'\n[[rule]]\nmatch = ['run']\npivot = '2px,3px'\ntrim = false\nextrude = 2\nfps = 5\n\
                  loop = false\ndata = { a = 1 }\n[atlas.all]\ninput = 'art'\n[[atlas.all.rule]]\nmatch = 'panel'\n\
                  nine-slice = { left = 1, top = 2, right = 3, bottom = 4 }";
    sandbox.write("atlasmith.toml", config).ok("build");
    let run = sandbox.entry("game/all.json", "run_1.png");
    assert_eq!(
        ["pivotX", "pivotY", "isTrimmed", "data"].map(|key| run[key].to_string()),
        ["2", "3", "false", r#"{"a":"1"}"#]
    );
    assert_eq!(
        sandbox.entry("game/all.json", "panel.png")["nineSlice"].to_string(),
        r#"{"left":1,"top":2,"right":3,"bottom":4}"#
    );
    let json = sandbox.json("game/all.json");
    assert_eq!(json["animations"]["run"].to_string(), r#"["run_1.png","run_2.png"]"#);
    assert_eq!(json["animationSettings"]["run"].to_string(), r#"{"fps":5,"loop":false}"#);
    assert_eq!(number(&json["atlas"], "w") + number(&json["atlas"], "h"), 9 + 9 + 4 + 9);
}

#[test]
fn every_command_takes_its_flags() {
    let sandbox = art();
    sandbox.ok("init art");
    sandbox.ok("build art/atlasmith.toml --only sub --output built --force --threads 1 --quiet --json");
    sandbox.ok("build art --only sub -o built --check -q");
    sandbox.ok("unpack built/sub.json --output loose --image built/sub.png --force --pivot-relative --quiet");
    sandbox.ok("unpack built/sub.atlas -o loose --force -q");
    assert_eq!(sandbox.image("loose/sub/c.png"), pattern(3, 20, 2));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(sandbox.ok(&format!("completions {shell}")).stdout.contains("watch"), "{shell}");
    }
    assert!(sandbox.ok("--version").stdout.starts_with("atlasmith "));
}

#[test]
fn the_json_report_keeps_its_fields() {
    let sandbox = art();
    sandbox.write("atlasmith.toml", "[atlas.good]\ninput = 'art'\n[atlas.bad]\ninput = 'missing'");
    let report: Value = serde_json::from_str(&sandbox.exits(1, "build --json").stdout).unwrap();
    let has = |pointer: &str, keys: &str, is_kind: fn(&Value) -> bool| {
        for key in keys.split(' ') {
            assert!(is_kind(&report.pointer(pointer).unwrap()[key]), "{pointer}/{key} in {report}");
        }
    };
    has("", "atlases removed warnings errors", Value::is_array);
    has("", "seconds", Value::is_number);
    has("/errors/0", "atlas message", Value::is_string);
    has("/atlases/0", "name output status", Value::is_string);
    has("/atlases/0", "cached", Value::is_boolean);
    has("/atlases/0", "sprites duplicates", Value::is_u64);
    has("/atlases/0", "pages written removed", Value::is_array);
    has("/atlases/0/pages/0", "file", Value::is_string);
    has("/atlases/0/pages/0", "scale w h fill bytes", Value::is_number);
}
