//! Budgets: limits on what all atlases of a target cost together.

use atlasmith::Packer;
use serde_json::{Value, json};

use crate::support::*;
use crate::targets::{ATLASES, game, report};

/// The bytes of the files in a folder that are not hidden, and the pixels of its PNGs times four.
fn measured(sandbox: &Sandbox, folder: &str, is_counted: fn(&str) -> bool) -> [u64; 2] {
    let mut totals = [0, 0];
    for (name, bytes) in sandbox.files(folder).iter().filter(|(name, _)| !name.starts_with('.') && is_counted(name)) {
        totals[0] += bytes.len() as u64;
        if name.ends_with(".png") {
            totals[1] += sandbox.image(&format!("{folder}/{name}")).len() as u64;
        }
    }
    totals
}

#[test]
fn the_totals_are_those_of_what_a_game_loads_at_the_largest_scale() {
    let sandbox = game(
        "[target.a]\nscale = [0.5, 1, 2]\nformat = 'json,html'\nimage-format = 'png,webp'\nmap = { normal = '_n' }",
    );
    for _cold_and_cached in 0..2 {
        let totals = report(sandbox.ok("build --json"))["targets"][0].take();
        let expected = measured(&sandbox, "out/a", |name| {
            name.contains("@2x") && !name.ends_with("html") && !name.ends_with("webp")
        });
        assert_eq!([&totals["downloadBytes"], &totals["gpuBytes"]], expected);
    }
}

#[test]
fn a_target_over_its_budget_writes_nothing_and_names_the_largest() {
    let sandbox = game("[target.free]");
    sandbox.ok("build");
    let [download, memory] = measured(&sandbox, "out/free", |_| true);
    let with = |budget: String| {
        sandbox.write("atlasmith.toml", format!("{ATLASES}[target.free]\n[target.tight]\nbudget = {budget}"))
    };

    // Each atlas alone is well below the limit.
    with(format!("{{ memory = '{}B' }}", memory - 100));
    let refusal = sandbox.exits(1, "build --json").reports(&["over-budget"]);
    let refusal = refusal.says(&["tight: the GPU memory", "100 bytes over", "atlases are world (", "about tree.png ("]);
    assert_eq!(report(refusal)["errors"][0]["target"], "tight");
    assert!(sandbox.files("out/tight").is_empty());

    with(format!("{{ download = '{download}B', memory = '{memory}B' }}")).ok("build").says(&["tight: ", " of "]);
    let before = sandbox.files("out/tight");
    // The atlas that grows is not the only one that counts, whether the other is cached or left out.
    sandbox.png("art/ui/new.png", &pattern(6, 6, 9));
    for flags in ["", "--only ui", "--check"] {
        sandbox.exits(1, &format!("build {flags}")).says(&["the download is", "the GPU memory is", "tree.png"]);
        assert!(sandbox.files("out/tight") == before);
    }
    assert_eq!(sandbox.sprite_names("out/free/ui.json").len(), 3);
}

#[test]
fn a_budget_is_inherited_and_works_without_targets() {
    let sandbox = game("");
    sandbox.write("atlasmith.toml", format!("budget = {{ download = '1kB' }}\n{ATLASES}"));
    sandbox.exits(1, "build").reports(&["over-budget"]);
    sandbox.ok("build --budget download=1MB").says(&["all atlases: ", "of 1.00 MB"]);
    // The files are up to date now, and still too large.
    sandbox.exits(1, "build").reports(&["over-budget"]);

    sandbox.write(
        "atlasmith.toml",
        format!("budget = {{ download = '1kB' }}\n{ATLASES}[target.a]\n[target.b]\nbudget = 'none'"),
    );
    sandbox.exits(1, "build --target a").reports(&["over-budget"]);
    sandbox.ok("build --target b");

    sandbox.exits(1, "pack art --per-folder -o other --budget memory=1kB").says(&["--budget"]);
    let packer = Packer::new("a").input(sandbox.path("art"));
    assert_eq!(packer.clone().budget(None, Some(1000)).pack().unwrap_err().diagnostics()[0].code(), "over-budget");
    assert!(packer.budget(Some(1 << 20), None).pack().is_ok());
}

#[test]
fn each_limit_is_inherited_by_itself_and_none_removes_both() {
    let sandbox = game("");
    let targets = "[target.a]\nbudget = { memory = '2MiB' }\n[target.b]\ninherits = 'a'\nbudget = { download = '3MB' }
        [target.c]\nbudget = 'none'\n[target.d]\ninherits = 'c'\nbudget = { memory = '4MB' }";
    sandbox.write("atlasmith.toml", format!("budget = {{ download = '1MB' }}\n{ATLASES}{targets}"));
    let limits = |flags: &str| -> Value {
        let targets = report(sandbox.ok(&format!("build --json {flags}")))["targets"].take();
        targets
            .as_array()
            .unwrap()
            .iter()
            .map(|target| json!([target["downloadBudget"], target["gpuBudget"]]))
            .collect()
    };
    assert_eq!(limits(""), json!([[1_000_000, 2 << 20], [3_000_000, 2 << 20], [null, null], [null, 4_000_000]]));
    assert_eq!(limits("--target a --budget memory=5MB"), json!([[1_000_000, 5_000_000]]));
    assert_eq!(limits("--target a --budget none"), json!([[null, null]]));
    let explained = sandbox.ok("explain --target a").stdout;
    assert!(explained.contains(r#"budget = ["download=1MB", "memory=2MiB"]"#), "{explained}");
}

#[test]
fn the_download_has_the_index_and_no_copy_of_a_data_file() {
    let sandbox =
        game("[target.a]\nformat = 'pixi'\nscale = [1, 0.5]\n[target.b]\ninherits = 'a'\nfile-name = '{name}.{hash}'");
    let totals = report(sandbox.ok("build --json"))["targets"].take();
    assert!(sandbox.path("out/a/ui@1x.pixi.json").exists() && sandbox.path("out/b/ui.index.json").exists());
    for (index, folder) in ["out/a", "out/b"].into_iter().enumerate() {
        assert_eq!(totals[index]["downloadBytes"], measured(&sandbox, folder, |name| !name.contains('@'))[0]);
    }
}

#[test]
fn a_target_with_a_failed_atlas_has_no_totals() {
    let sandbox = game(
        "[target.good]\n[target.over]\nbudget = { memory = '1kB' }
        [target.small]\natlas.world.max-size = 16\n[target.lost]\natlas.ui.input = 'nowhere'",
    );
    let run = sandbox.exits(1, "build --json");
    assert_eq!(run.stderr.matches("to download").count(), 2, "{}", run.stderr);
    let targets = report(run)["targets"].take();
    assert_eq!(Vec::from_iter(targets.as_array().unwrap().iter().map(|target| &target["name"])), ["good", "over"]);
}
