//! Targets: layers of settings over the same atlases, each with its own output.

use atlasmith::Project;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::page_files::grainy;
use crate::support::*;

pub const ATLASES: &str = "format = 'json'\n[atlas.ui]\ninput = 'art/ui'\n[atlas.world]\ninput = 'art/world'\n";

pub fn game(targets: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/ui/logo.png", &pattern(24, 10, 1)).png("art/ui/ok.png", &pattern(8, 8, 2));
    sandbox.png("art/world/tree.png", &on_canvas(40, 40, 4, 2, &pattern(30, 36, 3)));
    sandbox.png("art/world/run_1.png", &pattern(12, 16, 4)).png("art/world/run_2.png", &pattern(12, 16, 5));
    sandbox.write("atlasmith.toml", format!("{ATLASES}{targets}"));
    sandbox
}

pub fn report(finished: Finished) -> Value {
    serde_json::from_str(&finished.stdout).unwrap()
}

/// The `target/atlas` of each atlas in the JSON report of a command.
fn built(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let label = |atlas: &Value| format!("{}/{}", atlas["target"].as_str().unwrap(), atlas["name"].as_str().unwrap());
    report(sandbox.ok(&format!("{command} --json")))["atlases"].as_array().unwrap().iter().map(label).collect()
}

#[test]
fn a_later_layer_wins() {
    let sandbox = game("");
    let config = "
        engine = 'spine'
        format = 'json'
        pivot = '1px,0px'
        [atlas.all]
        input = 'art'
        per-folder = true
        pivot = '2px,0px'
        folder.world.pivot = '3px,0px'
        [target.plain]
        [target.wide]
        pivot = '4px,0px'
        [target.narrow]
        inherits = 'wide'
        atlas.all.pivot = '5px,0px'
        atlas.all.folder.ui.pivot = '6px,0px'
        [target.child]
        inherits = 'narrow'
        pivot = '7px,0px'
        [[target.child.rule]]
        match = 'ui/ok'
        pivot = '8px,0px'";
    sandbox.write("atlasmith.toml", config).ok("build").without_warnings();
    let pivots = |target: &str| {
        [("ui", "ui/logo"), ("ui", "ui/ok"), ("world", "world/tree")]
            .map(|(atlas, sprite)| number(&sandbox.entry(&format!("out/{target}/{atlas}.json"), sprite), "pivotX"))
    };
    assert_eq!(["plain", "wide", "narrow", "child"].map(pivots), [[2, 2, 3], [4, 4, 4], [6, 6, 5], [6, 8, 5]]);
    sandbox.ok("build --pivot 9px,0px");
    assert_eq!(pivots("child"), [9, 8, 9]);
}

#[test]
fn each_target_has_its_own_folder_which_is_never_inherited() {
    let sandbox =
        game("output = 'w'\npreview = 'p'\n[target.a]\n[target.b]\noutput = 'dist'\n[target.c]\ninherits = 'b'");
    sandbox.ok("build").says(&["a/ui ", "c/world ", "\nb: ", "to download"]);
    assert_eq!(sandbox.names("out"), ["a/ui.json", "a/ui.png", "c/ui.json", "c/ui.png"]);
    assert_eq!(sandbox.names("w"), ["a/world.json", "a/world.png", "c/world.json", "c/world.png"]);
    assert_eq!(sandbox.names("dist"), ["ui.json", "ui.png", "world.json", "world.png"]);
    assert_eq!(sandbox.names("p"), ["a/world.html", "b/world.html", "c/world.html"]);

    sandbox.ok("build --target b -o one");
    assert_eq!(sandbox.names("one"), sandbox.names("dist"));
    sandbox.ok("build --target a --target b --only ui -o two");
    assert_eq!(sandbox.names("two"), ["a/ui.json", "a/ui.png", "b/ui.json", "b/ui.png"]);
    sandbox.ok("build --check");
}

#[test]
fn a_run_builds_what_both_flags_select_and_leaves_the_rest_alone() {
    let sandbox = game("[target.dev]\n[target.half]\nscale = 0.5");
    assert_eq!(built(&sandbox, "build"), ["dev/ui", "dev/world", "half/ui", "half/world"]);
    let before = sandbox.files("out/half");
    sandbox.png("art/ui/new.png", &pattern(5, 5, 9));
    sandbox.write("atlasmith.toml", sandbox.text("atlasmith.toml").replace("atlas.world", "atlas.level"));
    assert_eq!(built(&sandbox, "build --target dev --only ui"), ["dev/ui"]);
    assert_eq!(built(&sandbox, "build --target dev"), ["dev/ui", "dev/level"]);
    assert_eq!(sandbox.names("out/dev"), ["level.json", "level.png", "ui.json", "ui.png"]);
    assert!(sandbox.files("out/half") == before);
    sandbox.ok("build --check --target dev");
    sandbox.exits(1, "build --check").says(&["half/ui@0.5x.png: stale"]);
    sandbox.exits(1, "build --target dve").reports(&["wrong-usage"]).says(&["dev, half"]);
}

#[test]
fn a_removed_target_is_cleaned_up_by_a_run_of_all_and_a_users_file_stays() {
    let sandbox = game("");
    sandbox.ok("build");
    let with = |targets: &str| sandbox.write("atlasmith.toml", format!("{ATLASES}{targets}"));
    with("[target.a]\n[target.b]\noutput = 'elsewhere'\n[target.c]").ok("build");
    assert!(sandbox.names("out").iter().all(|name| name.contains('/')));
    sandbox.write("out/c/notes.txt", "mine");
    with("[target.a]").ok("build --target a");
    assert_eq!(sandbox.names("elsewhere").len(), 4);
    sandbox.exits(1, "build --check").says(&["no longer needed"]);
    sandbox.ok("build").says(&["removed"]);
    assert!(sandbox.files("elsewhere").is_empty());
    assert_eq!(sandbox.names("out/c"), ["notes.txt"]);
    sandbox.ok("build --check");
}

#[test]
fn a_removed_target_takes_its_empty_folder_along() {
    let sandbox = game("[target.a]\n[target.b]\n[target.c]\noutput = 'public'");
    sandbox.ok("build");
    sandbox.write("atlasmith.toml", format!("{ATLASES}[target.a]"));
    sandbox.exits(1, "build --check").says(&["\nout/b/ui.png: stale"]);
    sandbox.ok("build");
    assert_eq!(["out/a", "out/b", "public"].map(|folder| sandbox.path(folder).exists()), [true, false, true]);
}

#[test]
fn an_empty_input_leaves_an_atlas_out_of_a_target() {
    let sandbox = game("[target.a]\n[target.b]");
    sandbox.ok("build");
    let with = |targets: &str| sandbox.write("atlasmith.toml", format!("{ATLASES}{targets}"));
    with(
        "[target.a]\n[target.b]\natlas.ui.input = []\n[target.c]\ninherits = 'b'
        [target.d]\ninherits = 'b'\natlas.ui.input = 'art/ui'",
    );
    sandbox.ok("build --target b").without_warnings();
    assert_eq!(sandbox.names("out/b"), ["world.json", "world.png"]);
    assert_eq!(built(&sandbox, "build"), ["a/ui", "a/world", "b/world", "c/world", "d/ui", "d/world"]);

    for keys in ["input = []", "atlas.ui.input = []\natlas.world.input = []"] {
        with(&format!("[target.a]\n{keys}")).exits(1, "build").reports(&["invalid-config"]).says(&["every atlas"]);
    }
}

#[test]
fn a_layout_that_is_left_behind_gets_a_warning_whose_fix_keeps_the_places() {
    let sandbox = game("");
    let with = |targets: &str| sandbox.write("atlasmith.toml", format!("keep-layout = true\n{ATLASES}{targets}"));
    with("").ok("build");
    sandbox.png("art/ui/banner.png", &pattern(40, 30, 9)).ok("build");
    let kept = sandbox.text("out/ui.json");
    for (old, target) in [("out", "web"), ("out/web", "site")] {
        let run = with(&format!("[target.{target}]")).ok("build").reports(&["file-stays"]);
        run.says(&[&format!("{old}/ui.layout: "), "world.layout: ", &format!("the new one in out/{target},")]);
        assert_ne!(sandbox.text(&format!("out/{target}/ui.json")), kept);
        std::fs::rename(sandbox.path(old).join("ui.layout"), sandbox.path(format!("out/{target}/ui.layout"))).unwrap();
        sandbox.ok("build");
        assert_eq!(sandbox.text(&format!("out/{target}/ui.json")), kept);
    }
}

#[test]
fn quality_can_be_undone_and_exact_formats_ignore_it() {
    let targets = "[target.web]\nimage-format = 'webp'\nquality = 50
        [target.exact]\ninherits = 'web'\nquality = 'lossless'\n[target.png]\ninherits = 'web'\nimage-format = 'png'";
    let report = report(game(targets).png("art/ui/logo.png", &grainy(48, 48, 1)).ok("build --only ui --json"));
    let is_lossy = |index: usize| report["atlases"][index]["pages"][0]["psnr"].is_number();
    assert_eq!([0, 1, 2].map(is_lossy), [true, false, false]);
}

#[test]
fn each_target_keeps_its_own_layout() {
    let sandbox = game("[target.a]\nkeep-layout = true\n[target.b]\ninherits = 'a'\npadding = 9");
    sandbox.ok("build");
    let places = || ["a", "b"].map(|target| sandbox.entry(&format!("out/{target}/ui.json"), "ok.png"));
    let before = places();
    assert_ne!(before[0], before[1]);
    sandbox.png("art/ui/big.png", &pattern(20, 20, 8)).ok("build --target b");
    sandbox.ok("build");
    assert_eq!(places(), before);
}

#[test]
fn a_message_names_its_target_unless_it_holds_for_all() {
    let sandbox = game("[target.a]\n[target.b]\npixel-format = 'RGB888'");
    sandbox.png("art/world/ghost.png", &solid(4, 4, [9, 9, 9, 9])).write("art/ui/old.gif", "GIF89a");
    let diagnostics = report(sandbox.ok("build --json").says(&["b/world: RGB888"]))["diagnostics"].take();
    let found: Vec<_> =
        diagnostics.as_array().unwrap().iter().map(|warning| json!([warning["code"], warning["target"]])).collect();
    assert_eq!(found, [json!(["skipped-images", null]), json!(["alpha-dropped", "b"])]);

    sandbox.write("art/ui/ok.png", "broken");
    let failed = sandbox.exits(1, "build --json").says(&["a/ui, b/ui: "]);
    assert_eq!(
        failed.stderr.matches("[damaged-file]").count() + failed.stderr.matches("[unsupported-file]").count(),
        1
    );
    assert_eq!(report(failed)["errors"][1]["target"], "b");
}

#[test]
fn each_mistake_is_an_error_with_its_line() {
    // The targets start on line 6.
    for (targets, line, code, phrase) in [
        ("[target.a]\ninherits = 'wbe'\n[target.web]", 7, "invalid-config", "`web`?"),
        ("[target.a]\ninherits = 'a'", 7, "invalid-config", "a inherits a"),
        (
            "[target.c]\ninherits = 'a'\n[target.a]\ninherits = 'b'\n[target.b]\ninherits = 'a'",
            9,
            "invalid-config",
            "a inherits b inherits a",
        ),
        ("[target.a]\noutput = 'x'\n[target.b]\noutput = './x/'", 9, "output-clash", "`a` and `b`"),
        ("[target.a]\n[target.b]\natlas.ui.output = 'out/a'", 8, "output-clash", "`a` and `b`"),
        ("[target.web]\n[target.Web]", 7, "output-clash", "`web` and `Web`"),
        ("[target.a]\n\natlas.ui.overlay = 'art/ui-de'", 8, "unreadable-file", "ui-de"),
        ("[target.a.atlas.wrld]\nscale = 2", 6, "invalid-config", "`world`?"),
        ("[target.'a/b']", 6, "invalid-value", "file name"),
        ("[target.a]\nscael = 2", 7, "unknown-key", "`scale`?"),
        ("[target.a]\nquality = 'best'", 7, "invalid-value", "lossless"),
        ("[target.a]\nbudget = { size = '1MB' }", 7, "invalid-value", "`download` and `memory`"),
        ("budget = { memory = '1MB' }", 6, "invalid-config", "max-memory"),
        ("[atlas.world.target.a]", 6, "invalid-config", "top level"),
    ] {
        let refusal =
            game(targets).exits(1, "build").reports(&[code]).says(&[&format!("atlasmith.toml:{line}: "), phrase]);
        assert!(!refusal.stderr.contains("problems:"), "{}", refusal.stderr);
    }
}

#[test]
fn the_library_picks_a_target() {
    let sandbox = game("[target.a]\n[target.b]\nscale = 2");
    let project = Project::load(sandbox.path("atlasmith.toml")).unwrap();
    let report = project.clone().target("b").only("ui").run().unwrap();
    assert_eq!((report.atlases[0].target.as_deref(), report.targets.len()), (Some("b"), 1));
    assert_eq!(sandbox.names("out"), ["b/ui@2x.json", "b/ui@2x.png"]);
    assert_eq!(project.target("c").run().unwrap_err().diagnostics()[0].code(), "wrong-usage");
}

/// Settings for a target, which between them change every stage that targets share.
const LAYERS: [&str; 16] = [
    "scale = 0.5",
    "scale = [1, 2]",
    "trim = false",
    "mipmaps = 1",
    "alpha = 'premultiply'",
    "map = { normal = '_n' }",
    "image-format = 'webp'",
    "engine = 'pixi'",
    "keep-layout = true",
    "pieces = true\npiece-cost = 1",
    "overlay = 'de'",
    "exclude = 'run_2.png'",
    "budget = { memory = '1MB' }",
    "rule = [{ match = 'tree', own-page = true, pivot = 'center' }, { match = 'run', lossless = true, scale = 0.5 }]",
    "quality = 60",
    "pixel-format = 'RGBA4444'",
];

proptest! {
    #![proptest_config(seeded(30))]

    /// Sharing work changes no byte: each target gets what a config with its settings alone would give.
    #[test]
    fn a_target_equals_a_config_of_its_own(
        targets in prop::collection::vec(prop::sample::subsequence(&LAYERS[1..], 0..4), 2..5),
        is_halved in any::<bool>(),
    ) {
        let sandbox = game("");
        sandbox.png("art/world/tree_n.png", &solid(40, 40, [200, 128, 230, 255])).png("de/run_1.png", &pattern(9, 9, 7));
        sandbox.png("art/world/panel.9.png", &on_canvas(6, 6, 2, 0, &solid(1, 1, [0, 0, 0, 255])));
        let mut targets: Vec<String> = targets.iter().map(|lines| lines.join("\n")).collect();
        if is_halved {
            targets.push(LAYERS[0].to_owned());
        }
        let table = "[atlas.world]\ninput = 'art/world'\n";
        let all: String = targets.iter().enumerate().map(|(index, lines)| format!("[target.t{index}]\n{lines}\n")).collect();
        sandbox.write("atlasmith.toml", format!("{table}{all}")).ok("build");
        for (index, lines) in targets.iter().enumerate() {
            sandbox.write("alone.toml", format!("output = 'alone/{index}'\n{lines}\n{table}")).ok("build alone.toml");
            let [mut shared, mut alone] = [format!("out/t{index}"), format!("alone/{index}")].map(|folder| sandbox.files(&folder));
            shared.remove(".world.atlasmith");
            alone.remove(".world.atlasmith");
            prop_assert!(shared == alone, "{lines}");
        }
        sandbox.ok("build --check");
    }
}

#[test]
fn a_folders_own_animation_needs_its_frames_in_a_target_too() {
    let own = "[[atlas.atlas.folder.ui.animation]]\nname = 'blink'\nframes = ['nothing']";
    for target in ["", "[target.web]"] {
        let sandbox = Sandbox::new();
        sandbox.png("art/ui/ok.png", &pattern(4, 4, 1)).config(&format!("per-folder = true\n{own}\n{target}"));
        sandbox.exits(1, "build").reports(&["invalid-animation"]);
    }
}
