//! Configs with several tables, and runs that are not what their user meant.

use atlasmith::Project;

use crate::support::*;

fn with_art(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, name) in (0..).zip(names) {
        sandbox.png(format!("art/{name}.png"), &pattern(4, 4, seed));
    }
    sandbox
}

#[test]
fn a_forgotten_command_is_an_error_in_a_script() {
    let sandbox = with_art(&["a"]);
    sandbox.exits(2, "art").reports(&["wrong-usage"]).says(&["atlasmith pack art", "atlasmith edit art"]);
    sandbox.config("").exits(2, "atlasmith.toml").says(&["atlasmith build atlasmith.toml"]);
}

#[test]
fn the_summary_notes_an_atlas_without_a_data_file() {
    let sandbox = with_art(&["a"]);
    for _built_and_cached in 0..2 {
        sandbox.config("format = ''").ok("build").says(&["no data file is written for atlas"]);
    }
    assert_eq!(sandbox.ok("build --quiet").stderr, "");
    sandbox.write("csv.lua", include_str!("../../examples/csv.lua"));
    for lines in ["format = ''\nscript = 'csv.lua'", ""] {
        assert!(!sandbox.config(lines).ok("build").stderr.contains("no data file"));
    }
}

#[test]
fn tables_that_are_not_built_have_no_claim_to_a_redirected_output() {
    let sandbox = with_art(&["a", "b"]);
    let table = |name: &str, lines: &str| format!("[atlas.{name}]\ninput = 'art'\noutput = '{name}'\n{lines}\n");
    let tables =
        [table("web", "name = 'game'\nmax-size = 8"), table("phone", "name = 'game'"), table("tv", "name = 'game-2'")];
    sandbox.write("atlasmith.toml", tables.concat()).ok("build --only web -o dev");
    sandbox.assert_rebuilds("art", "dev");
    assert!(sandbox.path("dev/game-2.png").exists() && !sandbox.path("phone").exists());
    sandbox.exits(1, "build -o all").reports(&["output-clash"]);
    // In the config's own folders, building one would replace the other's files.
    sandbox.write("atlasmith.toml", tables.concat().replace("output = 'phone'", "output = 'web'"));
    sandbox.exits(1, "build --only web").reports(&["output-clash"]);
    sandbox.ok("build --only tv");
}

#[test]
fn an_exclude_that_matches_nothing_is_named_unless_it_is_inherited_and_matches_elsewhere() {
    let sandbox = with_art(&["ui/ok", "ui/wip/new", "world/tree"]);
    sandbox.ok("pack art --exclude art/ui").reports(&["unused-exclude"]).says(&["`art/ui`"]);
    sandbox.write("art/notes.txt", "").write("art/.cache/a", "");
    sandbox
        .ok("pack art -o art/new --exclude *.txt --exclude .cache --exclude new/** --exclude **/wip")
        .without_warnings();

    let build = |top: &str, world: &str, flags: &str| {
        let tables = "[atlas.ui]\ninput = 'art/ui'\n[atlas.world]\ninput = 'art/world'";
        sandbox
            .write("atlasmith.toml", format!("output = 'built'\n{top}\n{tables}\n{world}"))
            .ok(&format!("build {flags}"))
    };
    build("exclude = 'wip'", "", "").without_warnings();
    build("exclude = 'wip'", "", "--only world").without_warnings();
    build("", "", "--exclude wip").without_warnings();
    build("exclude = ['wip', 'old']", "", "").reports(&["unused-exclude"]).says(&["`old`"]);
    build("exclude = 'wip'", "exclude = 'wip'", "").reports(&["unused-exclude"]).says(&["world: `wip`"]);
}

#[test]
fn tables_that_include_from_one_tree_get_what_each_would_get_alone() {
    let sandbox = with_art(&["hero/a", "hero/a_n", "hero/b~", "hero/b", "owl/run.8", "owl/run.9", "owl/wip", "top"]);
    sandbox.write("art/owl/nest.psd", "").png("art/hero/b.sync-conflict-20240506-101112-A.png", &pattern(4, 4, 9));
    let includes = ["'hero/a.png'", "['owl', 'bat']", "'**/b*'", "['top.png', 'hero/**']", "'*.9.png'"];
    let top = "input = 'art'\nexclude = '**/wip.png'\nmap = 'glow=_n'\n";
    let tables = Vec::from_iter((0..).zip(includes).map(|(at, globs)| format!("[atlas.t{at}]\ninclude = {globs}\n")));
    let build = |tables: &str, flags: &str| {
        let finished = sandbox.write("atlasmith.toml", format!("{top}{tables}")).ok(&format!("build --json {flags}"));
        let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
        let visible_files = Vec::from_iter(sandbox.files("out").into_iter().filter(|(name, _)| !name.starts_with('.')));
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
        (report["diagnostics"].clone(), visible_files)
    };
    for (at, table) in tables.iter().enumerate() {
        assert_eq!(build(&tables.concat(), &format!("--only t{at}")), build(table, ""), "{table}");
    }
}

#[test]
fn the_librarys_error_has_each_failure_and_the_report_of_the_others() {
    let sandbox = with_art(&["good/a", "huge/a"]);
    sandbox.write("art/broken/a.png", "no image").config("per-folder = true\n[atlas.atlas.folder.huge]\nmax-size = 2");
    let error = Project::load(sandbox.path("atlasmith.toml")).unwrap().run().unwrap_err();
    let failures = error.failures().iter().map(|failure| (&*failure.name, failure.error.kind()));
    use atlasmith::ErrorKind::{DoesNotFit, Input};
    assert_eq!(Vec::from_iter(failures), [("broken", Input), ("huge", DoesNotFit)]);
    let atlases = &error.report().unwrap().atlases;
    assert_eq!(Vec::from_iter(atlases.iter().map(|atlas| (&*atlas.name, atlas.sprites))), [("good", 1)]);
    assert!(error.to_string().starts_with("2 problems:"), "{error}");

    let error = Project::load(sandbox.path("missing.toml")).unwrap_err();
    assert!(error.failures().is_empty() && error.report().is_none());
}

#[test]
fn asking_for_a_subfolder_of_a_faulty_table_gives_the_tables_error() {
    let sandbox = Sandbox::new();
    sandbox.png("art/hero/a.png", &pattern(4, 4, 1)).config("per-folder = true\noverlay = 'missing'");
    sandbox.exits(1, "build --only hero").says(&["there is no folder"]);
}
