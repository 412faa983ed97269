//! Usage, messages and exit statuses.

use crate::support::*;

fn one_sprite() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &on_canvas(32, 32, 6, 2, &pattern(20, 30, 0)));
    sandbox
}

#[test]
fn the_defaults_write_three_files_and_one_line() {
    let sandbox = one_sprite();
    let finished = sandbox
        .ok("pack art")
        .says(&["atlas: 1 sprite, 0 duplicates, 1 page (20x30), 100.0% full", " s; written in out"]);
    assert_eq!((finished.stdout.as_str(), finished.stderr.lines().count()), ("", 1));
    assert_eq!(sandbox.names("out"), ["atlas.atlas", "atlas.json", "atlas.png"]);
    let expected = serde_json::json!({
        "atlas": { "name": "atlas.png", "scale": 1, "format": "RGBA8888", "w": 20, "h": 30 },
        "atlasImages": [{ "name": "a.png", "isTrimmed": true, "x": 0, "y": 0, "w": 20, "h": 30, "srcW": 32, "srcH": 32,
            "cropX": 6, "cropY": 2, "cropW": 20, "cropH": 30 }]
    });
    assert_eq!(sandbox.json("out/atlas.json"), expected);
    assert_eq!(sandbox.ok("pack art --quiet").stderr, "");
}

#[test]
fn json_reports_success_and_failure_on_standard_output() {
    let sandbox = one_sprite();
    let report =
        |code, arguments| serde_json::from_str::<serde_json::Value>(&sandbox.exits(code, arguments).stdout).unwrap();
    let page = report(0, "pack art --json")["atlases"][0]["pages"][0].take();
    assert_eq!((number(&page, "w"), number(&page, "bytes") as usize), (20, sandbox.files("out")["atlas.png"].len()));
    assert!(report(1, "pack nowhere --json")["errors"][0]["message"].as_str().unwrap().starts_with("nowhere: "));
}

#[test]
fn pivots_are_measured_on_the_untrimmed_image() {
    let sandbox = one_sprite();
    for (pivot, x, y) in [("bottom-center", 16.0, 32.0), ("0.25,1.5", 8.0, 48.0), ("-12px,30.5px", -12.0, 30.5)] {
        sandbox.ok(&format!("pack art --pivot {pivot}"));
        let entry = sandbox.entry("out/atlas.json", "a.png");
        assert_eq!((entry["pivotX"].as_f64(), entry["pivotY"].as_f64()), (Some(x), Some(y)));
        assert!(sandbox.text("out/atlas.atlas").contains(&format!("piv {} {}\n", x - 6.0, y - 2.0)));
    }
}

#[test]
fn the_last_of_a_switch_and_its_negation_wins() {
    let sandbox = one_sprite();
    sandbox.ok("pack art --pot --no-pot --trim --no-trim").says(&["(32x32)"]);
    sandbox.ok("pack art --no-trim --trim --padding 1 --padding 3").says(&["(20x30)"]);
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_was_expected() {
    let sandbox = one_sprite();
    // The argument parser's own errors have no codes.
    for (arguments, detail) in [
        ("", "Usage"),
        ("pack", "<INPUT>"),
        ("pack art --paddin 1", "--padding"),
        ("pack art --check --watch", "'--watch'"),
    ] {
        sandbox.exits(2, arguments).says(&[detail]);
    }
    for (arguments, code, detail) in [
        ("pack art --padding -1", "invalid-value", "--padding: "),
        ("pack art --max-size 99999", "invalid-value", "1 to 16384"),
        ("pack art --align 0", "invalid-value", "--align: "),
        ("pack art --format jsno", "invalid-value", "`json`"),
        ("pack art --pivot centre", "invalid-value", "`center`"),
        ("pack art --pivot nan,0", "invalid-value", "--pivot: "),
        ("pack art --scale 0", "invalid-value", "--scale: "),
        ("pack art --name ../up", "invalid-value", "--name: "),
        ("pack art --exclude a[", "invalid-value", "--exclude: "),
        ("pack art --pot --align 3", "conflicting-options", "--align"),
        ("pack art --pot-split", "conflicting-options", "add --pot"),
    ] {
        sandbox.exits(2, arguments).reports(&[code]).says(&[detail]);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn help_has_examples_and_completions_have_the_flags() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("pack --help").stdout.contains("Examples:"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.ok(&format!("completions {shell}")).stdout.contains("trim-threshold"), "{shell}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_an_error() {
    let sandbox = one_sprite();
    for arguments in ["pack art --json", "pack missing --json", "pack art --json --watch", "completions bash"] {
        let full_disk = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let output = sandbox.command(arguments).stdout(full_disk).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains("standard output: ") && stderr.contains("[cannot-write]"), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_stops_nothing() {
    let sandbox = one_sprite();
    for arguments in ["pack art --json", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = sandbox.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{arguments}");
    }
    sandbox.assert_rebuilds("art", "out");
}
