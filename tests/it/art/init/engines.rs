//! `init --engine`, and the question for it.

use std::path::Path;

use super::tps::with_art;
use super::tps_writer::*;
use crate::art::nine_patches::nine_patch;
use crate::support::*;

/// As the command lists them for an unknown one.
pub fn all_engines() -> Vec<String> {
    let said = Sandbox::new().exits(2, "init --engine ?").stderr;
    let list = said.split_once("one of ").unwrap().1.split_once(", found").unwrap().0;
    let engines = Vec::from_iter(list.split(", ").map(str::to_owned));
    assert!(engines.len() >= 20, "{said}");
    engines
}

/// The folder that `init` has an engine's files written to.
pub fn output_for(engine: &str) -> &'static str {
    if engine == "bevy" { "assets" } else { "out" }
}

#[test]
fn every_engine_builds_the_example_and_gets_the_files_that_it_is_told_of() {
    let example = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("assets-example"));
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/switching.md")).unwrap();
    for engine in all_engines() {
        let sandbox = Sandbox::new();
        for (path, bytes) in example.iter().filter(|(path, _)| path.ends_with(".png")) {
            sandbox.write(format!("art/{path}"), bytes);
        }
        let said = sandbox.write("game.project", "").ok(&format!("init --engine {engine}")).without_warnings().stderr;
        sandbox.ok("build").without_warnings();
        sandbox.ok("build --check");
        let words = said.lines().last().unwrap().split(' ').map(|word| word.trim_end_matches([',', '.', ';']));
        let files = Vec::from_iter(words.filter(|word| word.starts_with("doll.") || word.starts_with("sprites.")));
        assert!(
            !files.is_empty() && files.iter().all(|file| sandbox.path(output_for(&engine)).join(file).exists()),
            "{said}"
        );
        assert!(manual.contains(&format!("`{engine}`")), "{engine} is not in the manual");
    }
}

#[test]
fn every_engine_can_replace_that_of_a_project() {
    let sprites =
        [("trimMode", word("Polygon")), ("defaultPivotPoint", word("0.3,1")), ("writePivotPoints", flag(true))];
    let settings = [("allowRotation", flag(true)), ("globalSpriteSettings", object(&sprites))];
    for engine in all_engines() {
        let sandbox = with_art(&["art/a.png"]);
        sandbox.write("game.project", "").write("game.tps", project("cocos2d", &["art"], &settings));
        sandbox.ok(&format!("init --from game.tps --engine {engine}"));
        sandbox.ok("build").without_warnings();
        assert_eq!(sandbox.path("out/game.plist").exists(), engine == "cocos");
        sandbox.ok("build --format json");
        assert_eq!(sandbox.sprite_names("out/game.json"), ["a.png"], "{engine}");
    }
}

#[test]
fn engines_get_the_settings_that_they_want() {
    let sandbox = Sandbox::new();
    for (engine, data_file, expected) in [
        ("libGDX", "ui.gdx.atlas", "\nui/ok\n"),
        ("spine", "sprites.spine.atlas", "\nhero/dot\n"),
        ("MonoGame", "hero.atlas", "hero/dot.png\n"),
        ("unity", "hero.layout", "hero/dot"),
        ("tiled", "hero.tsx", "width=\"9\""),
        ("web", "hero.css", ".hero-hero-dot"),
    ] {
        sandbox.png(format!("{engine}/ui/ok.9.png"), &nine_patch([".##"; 4]));
        sandbox.png(format!("{engine}/hero/dot.png"), &on_canvas(9, 9, 2, 2, &pattern(2, 2, 0)));
        sandbox.ok(&format!("init {engine} --engine {engine}"));
        sandbox.ok(&format!("build {engine}")).without_warnings();
        assert!(sandbox.text(&format!("{engine}/out/{data_file}")).contains(expected), "{engine}");
    }
    sandbox.exits(2, "init --engine godto").reports(&["invalid-value"]).says(&["`godot`"]);
}

/// Runs a shell's command on a terminal that util-linux provides, and returns all that it shows.
#[cfg(target_os = "linux")]
fn on_terminal(sandbox: &Sandbox, arguments: &str, typed: &str) -> String {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let mut script = Command::new("script");
    script.args(["-qc", &format!("\"$ATLASMITH\" {arguments}"), "/dev/null"]).current_dir(sandbox.path(""));
    script.env("ATLASMITH", env!("CARGO_BIN_EXE_atlasmith")).env("SHELL", "/bin/sh");
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // It stays open to the end, as a keyboard does.
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_init_asks() {
    let config_of = |arguments: &str| {
        let sandbox = with_art(&["art/a.png"]);
        assert!(!sandbox.ok(arguments).stderr.contains("Which engine"));
        Some(sandbox.text("atlasmith.toml"))
    };
    for (arguments, typed, shown, expected) in [
        ("init", "\n", "Which engine", config_of("init")),
        ("init", "2\n", "  2 Cocos2d", config_of("init --engine cocos")),
        ("init", "godto\n99\n PixiJS \n", "did you mean `godot`", config_of("init --engine pixi")),
        ("init", "\x04", "nothing is written", None),
        ("init --engine love", "2\n", "wrote", config_of("init --engine love")),
        ("init < /dev/null", "2\n", "wrote", config_of("init")),
        ("init 2> /dev/null", "2\n", "", config_of("init")),
    ] {
        let sandbox = with_art(&["art/a.png"]);
        let screen = on_terminal(&sandbox, arguments, typed);
        assert!(screen.contains(shown), "{screen}");
        assert_eq!(std::fs::read_to_string(sandbox.path("atlasmith.toml")).ok(), expected, "{screen}");
    }
}
