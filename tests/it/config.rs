//! `atlasmith.toml`, `build`, `init` and `--per-folder`.

use std::fs;

use crate::support::*;

const CONFIG: &str = r#"output = "build/atlases"
format = ["json"]
padding = 4

[atlas.characters]
input = ["art/characters"]
scale = [1, 0.5]
format = ["mlem", "json"]

[[atlas.characters.rule]]
match = "hero/**"
pivot = "bottom-center"
data = { team = "blue", level = 3 }
fps = 8

[[atlas.characters.rule]]
match = "hero/run_2"
pivot = [0, 0.5]
trim = false
data = { team = "red" }

[atlas.levels]
input = ["art/levels"]
per-folder = true
"#;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let paths = [
        "characters/hero/run_1",
        "characters/hero/run_2",
        "characters/bat",
        "levels/cave/a",
        "levels/sky/a",
        "levels/map",
    ];
    for (seed, path) in (0..).zip(paths) {
        sandbox.png(format!("art/{path}.png"), &on_canvas(12, 12, 2, 2, &pattern(8, 8, seed)));
    }
    sandbox.write("atlasmith.toml", CONFIG);
    sandbox
}

fn pages(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox.names(folder).iter().filter_map(|name| name.strip_suffix(".png")).map(str::to_owned).collect()
}

#[test]
fn build_makes_every_atlas_and_then_nothing() {
    let sandbox = project();
    sandbox.ok("build").says(&["characters  written", "4 written, 0 up to date"]);
    assert_eq!(pages(&sandbox, "build/atlases"), ["cave", "characters", "characters@0.5x", "levels", "sky"]);
    sandbox.entry("build/atlases/cave.json", "cave/a.png");
    sandbox.entry("build/atlases/levels.json", "map.png");
    let from_below = sandbox.command("build --check").current_dir(sandbox.path("art/levels")).output().unwrap();
    assert!(String::from_utf8_lossy(&from_below.stderr).contains("0 stale, 4 up to date"));
}

#[test]
fn later_rules_win_and_reach_the_formats() {
    let sandbox = project();
    sandbox.ok("build");
    let json = "build/atlases/characters.json";
    let traits = |name| {
        ["pivotX", "pivotY", "isTrimmed", "data"].map(|key| sandbox.entry(json, name)[key].to_string()).join(" ")
    };
    assert_eq!(traits("hero/run_1.png"), r#"6 12 true {"level":"3","team":"blue"}"#);
    assert_eq!(traits("hero/run_2.png"), r#"0 6 false {"level":"3","team":"red"}"#);
    assert_eq!(traits("bat.png"), "null null true null");
    assert_eq!(sandbox.json(json)["animationSettings"].to_string(), r#"{"hero/run":{"fps":8,"loop":true}}"#);
    assert!(sandbox.text("build/atlases/characters.atlas").contains("dat level 3\ndat team red\n"));
    sandbox.write("atlasmith.toml", CONFIG.replace("\"red\"", "\"pink\"")).ok("build").says(&["1 written"]);
}

#[test]
fn flags_beat_the_table_which_beats_the_top_level() {
    let sandbox = project();
    let width = |arguments| {
        sandbox.ok(arguments);
        sandbox.image("build/atlases/cave.png").width()
    };
    sandbox.write("atlasmith.toml", format!("border = 1\n{CONFIG}"));
    assert_eq!(width("build"), 10);
    sandbox.write("atlasmith.toml", format!("border = 1\n{CONFIG}border = 2\npot = true\n"));
    assert_eq!([width("build"), width("build --no-pot"), width("build --no-pot --border 3")], [16, 12, 14]);
}

#[test]
fn a_config_from_a_windows_editor_gives_the_same_result() {
    let sandbox = project();
    sandbox.ok("build");
    let windows = format!("\u{feff}{CONFIG}")
        .replace('\n', "\r\n")
        .replace("art/", "art\\\\")
        .replace("\"build/atlases\"", "'build\\atlases'");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16] {
        sandbox.write("atlasmith.toml", bytes).ok("build --check");
    }
    sandbox
        .write("atlasmith.toml", b"# caf\xe9\n")
        .exits(1, "build")
        .reports(&["unreadable-file"])
        .says(&["atlasmith.toml", "UTF-8"]);
}

#[test]
fn a_bad_config_gives_the_line_what_was_expected_and_the_nearest_word() {
    let sandbox = project();
    for (right, wrong, code, details) in [
        ("padding", "pading", "unknown-key", &["atlasmith.toml:3: `pading`", "`padding`"][..]),
        ("per-folder", "per_folder", "unknown-key", &[":24:", "`per-folder`"]),
        ("= 4", "= 4000", "invalid-value", &[":3:", "0 to 1024", "4000"]),
        ("= 4", "= {}", "invalid-value", &[":3:", "text"]),
        ("\"mlem\"", "\"melm\"", "invalid-value", &[":8:", "`mlem`"]),
        ("bottom-center", "bottom-centre", "invalid-value", &[":12:", "`bottom-center`"]),
        ("fps = 8", "border = 2", "invalid-config", &[":14:", "`border`", "above"]),
        ("fps = 8", "fsp = 8", "unknown-key", &[":14:", "`fsp`", "nine-slice"]),
        ("fps = 8", "nine-slice = [1, 2]", "invalid-value", &[":14:", "[left, top, right, bottom]"]),
        ("match = \"hero/**\"", "", "invalid-config", &[":10:", "match ="]),
        ("input = [\"art/levels\"]", "", "invalid-config", &[":22:", "input ="]),
        ("[atlas.levels]", "[atlas.levels", "invalid-config", &[":22:"]),
        ("art/levels", "art\\levels", "invalid-config", &[":23:", "`/`"]),
        ("art/levels", "art\\tiles", "invalid-value", &[":23:", "`/`"]),
    ] {
        sandbox.write("atlasmith.toml", CONFIG.replace(right, wrong)).exits(1, "build").reports(&[code]).says(details);
    }
    assert!(!sandbox.path("build").exists());
}

#[test]
fn a_rule_that_matches_nothing_gets_a_warning() {
    let sandbox = project();
    let rules = "[[rule]]\nmatch = \"cave\"\ntrim = false\n[[rule]]\nmatch = \"caev\"\n";
    let finished = sandbox.write("atlasmith.toml", format!("{CONFIG}{rules}")).ok("build");
    assert_eq!(
        finished.reports(&["unused-rule"]).says(&["atlasmith.toml:28: ", "`caev`"]).stderr.matches("warning").count(),
        1
    );
}

#[test]
fn a_faulty_atlas_stops_no_other_and_keeps_its_files() {
    let sandbox = project();
    sandbox.ok("build");
    sandbox.write("art/levels/cave/b.png", "").png("art/levels/sky/b.png", &pattern(3, 3, 9));
    fs::remove_dir_all(sandbox.path("art/characters")).unwrap();
    sandbox.exits(1, "build").reports(&["damaged-file", "unreadable-file"]).says(&[
        "b.png: ",
        "characters: ",
        "1 written, 1 up to date, 2 failed",
    ]);
    assert_eq!(pages(&sandbox, "build/atlases").len(), 5);
}

#[test]
fn atlases_that_would_write_one_file_are_refused_up_front() {
    let sandbox = project();
    sandbox.png("art/levels/Characters/a.png", &pattern(2, 2, 0));
    sandbox.exits(1, "build").reports(&["output-clash"]).says(&["`characters`", "`Characters`"]);
    assert!(!sandbox.path("build").exists());
}

#[test]
fn a_second_page_does_not_take_the_name_of_another_atlas() {
    let sandbox = project();
    sandbox.png("art/levels/sky/b.png", &pattern(8, 8, 8)).png("art/levels/sky-2/a.png", &pattern(8, 8, 9));
    sandbox.ok("pack art/levels --per-folder");
    let before = sandbox.files("out")["sky-2.png"].clone();
    sandbox.exits(1, "pack art/levels --per-folder --max-size 8").reports(&["output-clash"]).says(&["sky-2.png"]);
    assert_eq!(sandbox.files("out")["sky-2.png"], before);
}

/// `hud` has two pages at half scale, so the second is named as a page of `hud-2` would be.
fn atlas_with_a_second_page() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(16, 16, 1)).png("art/b.png", &pattern(16, 16, 2));
    sandbox.write("atlasmith.toml", HUD);
    sandbox.ok("build");
    assert!(sandbox.path("out/hud-2@0.5x.png").exists());
    sandbox
}

const HUD: &str = "[atlas.hud]\ninput = 'art'\nscale = 0.5\nmax-size = 12\n";
const HUD_2: &str = "[atlas.hud-2]\ninput = 'art'\n";

#[test]
fn the_cache_does_not_hide_a_clash_of_names() {
    let sandbox = atlas_with_a_second_page();
    sandbox.write("atlasmith.toml", format!("{HUD}{HUD_2}"));
    for command in ["build", "build --check", "build --force"] {
        sandbox.exits(1, command).reports(&["output-clash"]).says(&["hud-2@0.5x.png"]);
    }
}

#[test]
fn a_page_of_a_gone_atlas_stays_through_a_failed_run_whatever_its_name() {
    let sandbox = atlas_with_a_second_page();
    let before = sandbox.files("out");
    sandbox.write("atlasmith.toml", format!("{HUD_2}[atlas.broken]\ninput = 'missing'\n"));
    sandbox.exits(1, "build");
    let after = sandbox.files("out");
    assert!(after.contains_key("hud-2.png"));
    for (path, bytes) in &before {
        assert!(after.get(path) == Some(bytes), "{path} has changed");
    }

    sandbox.write("atlasmith.toml", HUD_2);
    sandbox.ok("build");
    assert!(sandbox.files("out").keys().all(|path| !before.contains_key(path)));
    sandbox.ok("build --check");
}

#[test]
fn the_outputs_of_what_is_gone_go_too() {
    let sandbox = project();
    sandbox
        .write("atlasmith.toml", format!("{CONFIG}[atlas.extra]\ninput = 'art/levels/sky'\noutput = 'elsewhere'\n"))
        .ok("build");
    sandbox.write("other.toml", "output = 'build/atlases'\n[atlas.other]\ninput = 'art'").ok("build other.toml");
    sandbox.ok("pack art -o build/atlases --name lone");
    fs::remove_dir_all(sandbox.path("art/levels/cave")).unwrap();
    sandbox.write("atlasmith.toml", CONFIG.replace("atlas.characters", "atlas.people")).ok("build --only people");
    assert_eq!((pages(&sandbox, "build/atlases").len(), pages(&sandbox, "elsewhere").len()), (9, 1));
    sandbox.exits(1, "build --check").says(&["cave.png: stale", "no longer"]);
    sandbox.ok("build");
    assert_eq!(pages(&sandbox, "build/atlases"), ["levels", "lone", "other", "people", "people@0.5x", "sky"]);
    assert!(sandbox.files("elsewhere").is_empty());
}

#[test]
fn only_takes_a_table_or_a_subfolder() {
    let sandbox = project();
    sandbox.ok("build --only sky");
    assert_eq!(pages(&sandbox, "build/atlases"), ["sky"]);
    sandbox.exits(1, "build --only levles").reports(&["wrong-usage"]).says(&["`levels`"]);
}

#[test]
fn per_folder_needs_no_config() {
    let sandbox = project();
    sandbox.ok("pack art/levels --per-folder");
    sandbox.assert_rebuilds("art/levels", "out");
    sandbox.ok("pack art/characters --per-folder --name rest");
    fs::remove_dir_all(sandbox.path("art/levels/sky")).unwrap();
    sandbox.ok("pack art/levels --per-folder");
    assert_eq!(pages(&sandbox, "out"), ["atlas", "cave", "hero", "rest"]);
}

#[test]
fn init_writes_a_config_that_works_and_replaces_none() {
    let sandbox = project();
    sandbox.exits(1, "init").reports(&["file-in-the-way"]);
    fs::remove_file(sandbox.path("atlasmith.toml")).unwrap();
    for (folder, expected) in [
        (".", &["characters", "levels"][..]),
        ("art/levels", &["cave", "sky", "sprites"]),
        ("art/characters/hero", &["sprites"]),
    ] {
        sandbox.ok(&format!("init {folder}"));
        let config = format!("{folder}/atlasmith.toml");
        sandbox.ok(&format!("build {folder}"));
        sandbox.ok(&format!("build {config} --check"));
        assert_eq!(pages(&sandbox, &format!("{folder}/out")), expected);
        // Every commented example is right as it stands.
        let is_example = |line: &&str| line.contains(" = ") || line.starts_with("[[");
        let text = sandbox.text(&config);
        let lines: Vec<&str> =
            text.lines().map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line)).collect();
        assert!(!sandbox.write(&config, lines.join("\n")).ok(&format!("build {config}")).stderr.contains("warning"));
    }
}

#[test]
fn the_library_builds_the_same_file() {
    let sandbox = project();
    let project = atlasmith::Project::load(sandbox.path("atlasmith.toml")).unwrap();
    assert!(!project.check().unwrap().is_up_to_date());
    assert_eq!(project.run().unwrap().atlases.len(), 4);
    sandbox.ok("build --check");
}

#[test]
fn an_exact_name_matches_itself_whatever_its_characters() {
    let sandbox = Sandbox::new();
    let names = ["btn[1].png", "a{b,c}.png", "open[.png", "set [2]/x.png"];
    let mut config = "exclude = 'old [x].png'\n[atlas.ui]\ninput = 'art'\n".to_owned();
    for (at, name) in (0..).zip(names) {
        sandbox.png(format!("art/{name}"), &pattern(4, 4, at));
        config += &format!("[[rule]]\nmatch = '{name}'\npivot = '{at}px,1px'\n");
    }
    sandbox.png("art/old [x].png", &pattern(4, 4, 9)).write("atlasmith.toml", config);
    assert!(!sandbox.ok("build --format json").says(&["4 "]).stderr.contains("warning"));
    for (at, name) in (0..).zip(names) {
        assert_eq!(number(&sandbox.entry("out/ui.json", name), "pivotX"), at, "{name}");
    }
}

#[test]
fn a_list_for_one_value_and_a_home_folder_are_refused() {
    let sandbox = project();
    for (line, phrase) in [
        ("name = ['x', 'y']", "`name`: "),
        ("output = ['x', 'y']", "`output`: "),
        ("output = '~/out'", "`~`"),
        ("script = '~/a.lua'", "`~`"),
    ] {
        sandbox.write("atlasmith.toml", format!("[atlas.ui]\ninput = 'art'\n{line}"));
        sandbox.exits(1, "build").reports(&["invalid-value"]).says(&["atlasmith.toml:3", phrase]);
    }
    sandbox.exits(2, "pack art --output=~/out").reports(&["invalid-value"]).says(&["`~`"]);
    assert!(!sandbox.path("~").exists() && !sandbox.path("out").exists());
}

#[test]
fn true_and_false_are_no_paths() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(2, 2, 1)).config("preview = false");
    sandbox.exits(1, "build").says(&["`preview`", "expected a path"]);
}
