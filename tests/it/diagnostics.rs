//! Errors and warnings: their fields, how they name options, and how users hide or deny them.

use std::path::Path;

use atlasmith::{Packer, Project, Rule, Severity};
use serde_json::{Value, json};

use crate::support::*;

/// One sprite has a name that MLEM before version 8 cannot read, which is worth a warning.
fn with_odd_name() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(8, 8, 0)).png("art/my hero.png", &pattern(8, 8, 1));
    sandbox
}

/// The diagnostics of a JSON report, without their messages.
fn fields(finished: Finished) -> Value {
    let mut diagnostics = serde_json::from_str::<Value>(&finished.stdout).unwrap()["diagnostics"].take();
    for diagnostic in diagnostics.as_array_mut().unwrap() {
        let message = diagnostic.as_object_mut().unwrap().shift_remove("message").unwrap();
        assert!(finished.stderr.contains(message.as_str().unwrap()), "{message}");
        if let Some(file) = diagnostic.get_mut("file") {
            *file = file.as_str().unwrap().replace('\\', "/").into();
        }
    }
    diagnostics
}

#[test]
fn the_report_says_what_each_diagnostic_concerns_also_from_the_cache() {
    let sandbox = with_odd_name();
    sandbox.config("[[rule]]\nmatch = 'nothing'\ntrim = false");
    let warnings = json!([
        { "severity": "warning", "code": "unused-rule", "file": "atlasmith.toml", "line": 3, "sprites": ["nothing"] },
        { "severity": "warning", "code": "name-troubles-engine", "atlas": "atlas", "sprites": ["my hero.png"] },
    ]);
    for _ in 0..2 {
        assert_eq!(fields(sandbox.ok("build --json")), warnings);
    }
    sandbox.png("art/large.png", &pattern(40, 8, 2));
    let error = json!([{
        "severity": "error", "code": "sprite-too-large", "atlas": "atlas", "file": "art/large.png",
        "sprites": ["large.png"], "option": "max-size",
    }]);
    assert_eq!(fields(sandbox.exits(1, "pack art -o other --max-size 20 --json")), error);
    let error = json!([{ "severity": "error", "code": "invalid-value", "file": "atlasmith.toml", "line": 3, "option": "padding" }]);
    assert_eq!(fields(sandbox.config("padding = 'wide'").exits(1, "build --json")), error);
}

#[test]
fn a_message_names_an_option_as_its_user_has_written_it() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a --oversize.png", &pattern(40, 8, 0)).config("max-size = 20");
    sandbox
        .exits(1, "pack art --max-size 20")
        .reports(&["sprite-too-large"])
        .says(&["--max-size", "--oversize own-page"]);
    sandbox.exits(1, "build").reports(&["sprite-too-large"]).says(&[
        "a --oversize.png: ",
        "`max-size`",
        "`oversize = \"own-page\"`",
    ]);
    sandbox
        .exits(1, "build --max-size 30")
        .reports(&["sprite-too-large"])
        .says(&["--max-size", "`oversize = \"own-page\"`"]);
}

#[test]
fn an_allowed_warning_is_not_shown_and_costs_no_rebuild() {
    let sandbox = with_odd_name();
    sandbox
        .config("[[rule]]\nmatch = 'nothing'\ntrim = false")
        .ok("build")
        .reports(&["unused-rule", "name-troubles-engine"]);
    sandbox.ok("build --allow unused-rule,name-troubles-engine").without_warnings().says(&["1 up to date"]);
    // The lists of the top level, the atlas and the flags add up.
    let config =
        "allow = 'unused-rule'\n[atlas.atlas]\ninput = 'art'\ninclude = ['*', 'x']\nallow = ['unused-include']\n";
    sandbox.write("atlasmith.toml", format!("{config}[[rule]]\nmatch = 'nothing'\ntrim = false"));
    assert_eq!(fields(sandbox.ok("build --json")).as_array().unwrap().len(), 1);
    sandbox.ok("build --allow name-troubles-engine --deny-warnings").without_warnings();

    sandbox.exits(2, "pack art --allow unused-rules").reports(&["invalid-value"]).says(&["`unused-rule`"]);
    sandbox.exits(2, "pack art --allow damaged-file").reports(&["invalid-value"]);
}

#[test]
fn a_denied_warning_fails_the_run_before_anything_is_written() {
    let sandbox = with_odd_name();
    sandbox.exits(1, "pack art --deny-warnings").reports(&["name-troubles-engine", "warnings-denied"]);
    assert!(sandbox.files("out").is_empty());
    sandbox.ok("pack art");
    for flags in ["", "--check"] {
        sandbox.exits(1, &format!("pack art --deny-warnings {flags}")).reports(&["name-troubles-engine"]);
    }

    // Warnings about a whole table, about a file that stays, and about an atlas that is gone.
    sandbox.config("format = 'json,css'").ok("build --deny-warnings");
    let before = sandbox.write("out/atlas.css", "mine").files("out");
    for (config, code) in [
        ("[atlas.atlas]\ninput = 'art'\nformat = 'json'", "file-stays"),
        (
            "[atlas.atlas]\ninput = 'art'\nformat = 'json'\nallow = 'file-stays'\ninclude = ['a*', 'x']",
            "unused-include",
        ),
        ("[atlas.other]\ninput = 'art'\nformat = 'json'\noutput = 'elsewhere'", "file-stays"),
    ] {
        sandbox.write("atlasmith.toml", config).exits(1, "build --deny-warnings").reports(&[code, "warnings-denied"]);
        assert!(sandbox.files("out") == before, "{config}");
    }
}

#[test]
fn the_library_has_the_same_diagnostics() {
    let sandbox = with_odd_name();
    let packer =
        Packer::new("atlas").input(sandbox.path("art")).output(sandbox.path("out")).rule(Rule::new("x").trim(false));
    let report = packer.run().unwrap();
    let codes = Vec::from_iter(report.diagnostics.iter().map(|warning| warning.code()));
    assert_eq!(codes, ["unused-rule", "name-troubles-engine"]);
    assert_eq!(report.warnings, Vec::from_iter(report.diagnostics.iter().map(ToString::to_string)));
    assert_eq!(packer.pack().unwrap().warnings, report.warnings);

    let strict = packer.allow("unused-rule").deny_warnings(true);
    for error in [strict.run().unwrap_err(), strict.pack().unwrap_err()] {
        let found = Vec::from_iter(error.diagnostics().iter().map(|one| (one.severity(), one.code())));
        assert_eq!(found, [(Severity::Warning, "name-troubles-engine"), (Severity::Error, "warnings-denied")]);
    }

    let error = Project::load(sandbox.config("paddin = 1").path("atlasmith.toml")).unwrap_err();
    let [fault] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(
        (fault.code(), fault.file(), fault.line()),
        ("unknown-key", Some(&*sandbox.path("atlasmith.toml")), Some(3))
    );
}

/// The texts between `start` and the next `end`, in all of the source.
fn in_source(start: &str, end: char) -> Vec<String> {
    let mut found = Vec::new();
    for bytes in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).into_values() {
        let code = String::from_utf8(bytes).unwrap();
        found.extend(code.split(start).skip(1).map(|rest| rest.split(end).next().unwrap().to_owned()));
    }
    found
}

#[test]
fn every_setting_that_a_message_names_is_an_option() {
    let help = Sandbox::new().ok("pack --help").stdout;
    let settings = in_source("setting(\"", '"');
    assert!(settings.len() > 30);
    for setting in settings {
        let key = setting.split('=').next().unwrap();
        assert!(help.split_whitespace().any(|word| word == format!("--{key}")), "{setting}");
    }
}

#[test]
fn the_manual_lists_every_code() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let [table, manual] =
        ["src/model/code.rs", "docs/diagnostics.md"].map(|file| std::fs::read_to_string(root.join(file)).unwrap());
    let codes = Vec::from_iter(table.lines().filter_map(|line| line.split_once(" = \"")?.1.strip_suffix("\",")));
    assert!(codes.len() > 50);
    for code in codes {
        assert!(manual.contains(&format!("`{code}`")), "{code}");
    }
}

#[test]
fn a_damaged_file_does_not_make_an_animation_look_unused() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(8, 8, 0)).write("art/b.png", "");
    sandbox.config("[[animation]]\nname = 'idle'\nframes = ['a']").exits(1, "build").without_warnings();
}

#[test]
fn a_denied_warning_stops_only_the_atlases_that_it_is_about() {
    let sandbox = Sandbox::new();
    sandbox.png("art/owl/a.png", &pattern(8, 8, 0)).png("art/bat/b.png", &pattern(8, 8, 1));
    for cause in ["include = ['*', 'x']", "[[atlas.owl.rule]]\nmatch = 'x'\ntrim = false"] {
        let config = format!("[atlas.bat]\ninput = 'art/bat'\n[atlas.owl]\ninput = 'art/owl'\n{cause}");
        sandbox.write("atlasmith.toml", config).exits(1, "build --deny-warnings").says(&["1 failed"]);
        assert_eq!(sandbox.names("out"), ["bat.atlas", "bat.json", "bat.png"]);
        sandbox.exits(1, "build --deny-warnings --check").reports(&["warnings-denied"]).says(&["owl.png: missing"]);
    }

    sandbox.write("art/owl/sketch.psd", "8BPS").config("per-folder = true");
    sandbox.exits(1, "build --deny-warnings --only owl").reports(&["skipped-images"]);
    sandbox.ok("build --deny-warnings --only bat");
    let allowed = "per-folder = true\n[atlas.atlas.folder.owl]\nallow = 'skipped-images'";
    sandbox.config(allowed).ok("build --deny-warnings");
    sandbox.config(&format!("{allowed}\n[[rule]]\nmatch = 'x'\ntrim = false"));
    sandbox.exits(1, "build --deny-warnings --only bat").reports(&["unused-rule"]);
}

#[test]
fn a_cached_run_reports_the_same_warnings() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(4, 4, [9, 9, 9, 99]));
    let run = || sandbox.ok("pack art --pixel-format RGB888 --json").stdout;
    for report in [run(), run()] {
        assert!(report.replace(' ', "").contains(r#""option":"pixel-format""#), "{report}");
    }
}

#[test]
fn a_watch_that_cannot_start_still_prints_its_report() {
    let sandbox = Sandbox::new();
    let failed = sandbox.config("paddin = 1").exits(1, "build --watch --json");
    assert!(failed.stdout.contains("unknown-key"), "{}", failed.stdout);
}
