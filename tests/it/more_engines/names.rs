//! The files of names, and the file of the Bevy plugin. `tests/engines` compiles and draws them.

use crate::support::*;

fn with_art() -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, name) in (0..).zip(["hero/run_1", "hero/run_2", "gem"]) {
        sandbox.png(format!("art/{name}.png"), &on_canvas(12, 12, 1, 2, &pattern(8, 8, seed)));
    }
    sandbox
}

#[test]
fn names_are_written_once_without_a_hash_and_cost_no_download() {
    let sandbox = with_art();
    sandbox.config("engine = 'pixi'\nscale = [2, 0.5]\nfile-name = '{name}{page}{scale}.{hash}'\n[target.web]");
    let download = |flags: &str| crate::targets::report(sandbox.ok(&format!("build --json {flags}")))["targets"].take();
    let without = (download(""), sandbox.files("out/web").remove("atlas.index.json"));
    let with = download("--add-format typescript,csharp --add-format gdscript");
    assert_eq!((with, sandbox.files("out/web").remove("atlas.index.json")), without);
    for file in ["atlas.ts", "atlas.cs", "atlas.gd"] {
        let text = sandbox.text(&format!("out/web/{file}"));
        assert_eq!([text.matches("\"hero/run_2.png\"").count(), text.matches("\"hero/run\"").count()], [1, 1]);
    }
    sandbox.ok("build");
    assert!(!sandbox.path("out/web/atlas.ts").exists());
    sandbox.exits(2, "build --add-format typscript").says(&["--add-format", "typescript"]);
}

#[test]
fn names_that_give_one_identifier_are_refused_except_in_typescript() {
    let sandbox = with_art();
    sandbox.png("art/hero-run-1.png", &pattern(3, 3, 9));
    for format in ["csharp", "gdscript"] {
        sandbox.exits(1, &format!("pack art --format json,{format}")).reports(&["duplicate-name"]).says(&["run-1.png"]);
    }
    sandbox.ok("pack art --format json,typescript");
    assert!(sandbox.text("out/atlas.ts").contains(r#"["hero-run-1.png"]: "hero-run-1.png""#));
}

#[test]
fn bevy_gets_one_trimmed_file_for_all_pages_which_can_be_opened_again() {
    let sandbox = with_art();
    sandbox.ok("pack art --engine bevy --max-size 8").without_warnings();
    assert_eq!(sandbox.names("out"), ["atlas-2.png", "atlas-3.png", "atlas.bevy.json", "atlas.png"]);
    sandbox.ok("unpack out/atlas.bevy.json -o loose");
    for name in sandbox.names("art") {
        assert!(sandbox.image(&format!("loose/{name}")) == sandbox.image(&format!("art/{name}")), "{name}");
    }
    sandbox.ok("pack art --format json -o other");
    sandbox.ok("diff --check out other");
}

#[test]
fn what_bevy_cannot_draw_is_refused() {
    let sandbox = with_art();
    for flag in [
        "--rotate",
        "--pieces",
        "--alpha premultiply",
        "--image-format bc7 --flip-y",
        "--image-format bc7.ktx",
        "--image-format bc5",
    ] {
        sandbox.exits(2, &format!("pack art --engine bevy {flag}")).reports(&["unsupported-by-format"]);
    }
    sandbox.png("art/hero/run.png", &pattern(3, 3, 9)).ok("pack art --engine bevy");
    sandbox.exits(1, "pack art --engine bevy --trim-names").reports(&["duplicate-name"]).says(&["`hero/run`"]);
}

#[test]
fn init_sends_bevys_files_to_its_assets_apart_from_any_art() {
    for (art, output) in
        [("art", "assets"), (".", "assets"), ("assets", "assets/atlases"), ("assets/ui", "assets/atlases")]
    {
        let sandbox = Sandbox::new();
        sandbox.png(format!("{art}/gem.png"), &pattern(4, 4, 1)).ok("init --engine bevy");
        sandbox.ok("build").without_warnings();
        sandbox.ok("build --check");
        assert!(sandbox.names(output).iter().any(|name| name.ends_with(".bevy.json") && !name.contains('/')), "{art}");
    }
}
