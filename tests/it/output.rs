//! What a run may touch, the cache, and runs that fail, die or meet each other.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use crate::support::*;

fn two_sprites() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(16, 16, 0)).png("art/sub/b.png", &pattern(16, 16, 1));
    sandbox
}

fn written(finished: &Finished) -> Vec<String> {
    let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
    serde_json::from_value(report["atlases"][0]["written"].clone()).unwrap()
}

fn modified(sandbox: &Sandbox, path: &str) -> SystemTime {
    fs::metadata(sandbox.path(path)).unwrap().modified().unwrap()
}

#[test]
fn the_same_files_give_the_same_bytes_anywhere() {
    let sandbox = Sandbox::new();
    let image = |at: u32| on_canvas(40, 40, at % 7, at % 3, &pattern(5 + at % 23, 30 - at % 19, at % 50));
    (0..60).for_each(|at| _ = sandbox.png(format!("one/{}/s{at}.png", at % 3), &image(at)));
    (0..60).rev().for_each(|at| _ = sandbox.png(format!("deep/two/{}/s{at}.png", at % 3), &image(at)));
    sandbox.ok("pack one -o first --max-size 128 --threads 1");
    sandbox.ok(&format!("pack {} -o deep/second --max-size 128 --threads 8", sandbox.path("deep/two").display()));
    assert!(sandbox.files("first") == sandbox.files("deep/second"));
}

#[test]
fn an_output_inside_the_input_is_not_packed() {
    for output in ["art/out", "art"] {
        let sandbox = two_sprites();
        sandbox.ok(&format!("pack art -o {output}"));
        sandbox.ok(&format!("pack art -o {output} --force")).says(&["2 sprites", "up to date"]);
    }
}

#[test]
fn an_input_is_never_replaced() {
    let sandbox = two_sprites();
    let before = sandbox.files("art");
    sandbox.exits(1, "pack art -o art --name a").reports(&["would-replace-input"]).says(&["a.png: "]);
    sandbox.exits(1, "pack art/sub/b.png -o art/sub/../sub --name b").reports(&["would-replace-input"]);
    assert_eq!(sandbox.files("art"), before);
    // An artist saves a drawing over what was a page.
    sandbox.ok("pack art -o art");
    sandbox.png("art/atlas.png", &pattern(3, 3, 9)).exits(1, "pack art -o art").reports(&["would-replace-input"]);
    assert_eq!(sandbox.image("art/atlas.png"), pattern(3, 3, 9));
}

#[test]
fn a_file_that_no_run_wrote_is_replaced_only_by_force() {
    let sandbox = two_sprites();
    sandbox.png("out/atlas.png", &pattern(3, 3, 9)).write("out/atlas.json", "mine");
    let before = sandbox.files("out");
    sandbox.exits(1, "pack art").reports(&["file-in-the-way"]).says(&[
        "atlas.png: ",
        "not written",
        "atlas.json: ",
        "--force",
    ]);
    assert_eq!(sandbox.files("out"), before);
    sandbox.ok("pack art --force");
    sandbox
        .write("out/atlas.rs", "mine")
        .exits(1, "pack art --format rust")
        .reports(&["file-in-the-way"])
        .says(&["atlas.rs: "]);
    // Without its manifest, an earlier output that is still right is adopted, and one that is not needs force.
    fs::remove_file(sandbox.path("out/.atlas.atlasmith")).unwrap();
    assert_eq!(written(&sandbox.ok("pack art --json")), [".atlas.atlasmith"]);
    fs::remove_file(sandbox.path("out/.atlas.atlasmith")).unwrap();
    sandbox
        .png("art/a.png", &pattern(5, 5, 8))
        .exits(1, "pack art")
        .reports(&["file-in-the-way"])
        .says(&["atlas.png: ", "--force"]);
    sandbox.ok("pack art --force");
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn only_stale_files_that_are_still_ours_are_removed() {
    let sandbox = two_sprites();
    sandbox.write("out/atlas-3.png", "mine").write("out/notes.txt", "mine").ok("pack art --max-size 16");
    sandbox.write("out/atlas-2.atlas", "edited").ok("pack art");
    assert_eq!(
        sandbox.names("out"),
        ["atlas-2.atlas", "atlas-3.png", "atlas.atlas", "atlas.json", "atlas.png", "notes.txt"]
    );
}

#[test]
fn the_files_of_another_atlas_are_not_replaced() {
    let sandbox = two_sprites();
    sandbox.ok("pack art --name ui-2");
    sandbox.exits(1, "pack art --name ui --max-size 16").reports(&["output-clash"]).says(&["ui-2.png: ", "`ui-2`"]);
    sandbox.exits(1, "pack art --name UI-2").reports(&["output-clash"]).says(&["`ui-2`"]);
}

#[test]
fn an_output_that_cannot_be_written_leaves_everything_as_it_was() {
    let sandbox = two_sprites();
    sandbox.write("file", "x").exits(1, "pack art -o file/out").reports(&["cannot-write"]).says(&["--output"]);
    sandbox.ok("pack art");
    sandbox.write("out/atlas.rs/mine", "x").png("art/c.png", &pattern(3, 3, 2));
    let before = sandbox.files("out");
    sandbox.exits(1, "pack art --format json,rust").reports(&["cannot-write"]).says(&["atlas.rs", "a folder"]);
    assert_eq!(sandbox.files("out"), before);
    // This one fails only after the page and the JSON have been replaced.
    sandbox.write("out/atlas.godot", "x");
    let before = sandbox.files("out");
    sandbox.exits(1, "pack art --format json,godot").reports(&["cannot-write"]).says(&["atlas.godot"]);
    assert_eq!(sandbox.files("out"), before);
}

/// A limit on the size of files fails a write half way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_no_partial_file() {
    let sandbox = two_sprites();
    sandbox.ok("pack art");
    let before = sandbox.files("out");
    sandbox.png("art/large.png", &pattern(300, 300, 2));
    let script = format!("trap '' XFSZ; ulimit -f 8; exec '{}' pack art", env!("CARGO_BIN_EXE_atlasmith"));
    let output = std::process::Command::new("sh").args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains("atlas.png: ") && stderr.contains("[cannot-write]"), "{stderr}");
    assert_eq!(sandbox.files("out"), before);
}

#[test]
fn unchanged_files_are_not_rewritten() {
    let sandbox = two_sprites();
    sandbox.ok("pack art");
    let before = (modified(&sandbox, "out"), modified(&sandbox, "out/atlas.png"));
    assert!(sandbox.ok("pack art --json").stdout.contains(r#""cached":true"#));
    assert!(sandbox.ok("pack art --json --force").stdout.contains(r#""cached":false"#));
    assert_eq!((modified(&sandbox, "out"), modified(&sandbox, "out/atlas.png")), before);
    assert_eq!(
        written(&sandbox.ok("pack art --json --pivot center")),
        ["atlas.atlas", "atlas.json", ".atlas.atlasmith"]
    );
    assert_eq!(modified(&sandbox, "out/atlas.png"), before.1);
}

#[test]
fn only_the_pages_whose_pixels_change_are_encoded() {
    let sandbox = two_sprites();
    let encoded_bands = |packer: atlasmith::Packer| {
        let bands = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&bands);
        let packer = packer.input(sandbox.path("art")).max_size(16, 16).on_progress(move |progress| {
            if progress.stage == "encoding" {
                seen.store(progress.total, Ordering::Relaxed);
            }
        });
        packer.clone().output(sandbox.path("cold")).force(true).run().unwrap();
        assert!(!packer.output(sandbox.path("out")).run().unwrap().atlases[0].cached);
        assert!(sandbox.files("out") == sandbox.files("cold"));
        bands.load(Ordering::Relaxed)
    };
    let plain = || atlasmith::Packer::new("atlas").format([atlasmith::Format::Json, atlasmith::Format::Html]);
    assert_eq!(encoded_bands(plain()), 2);
    assert_eq!(encoded_bands(plain().pivot(atlasmith::Pivot::Pixels(1.0, 2.0))), 0);
    sandbox.png("art/a.png", &pattern(16, 16, 5));
    assert_eq!(encoded_bands(plain()), 1);
    fs::remove_file(sandbox.path("out/atlas-2.png")).unwrap();
    assert_eq!(encoded_bands(plain()), 1);
    assert_eq!(encoded_bands(plain().effort(atlasmith::Effort::Best)), 2);
}

/// Stored without compression, so that every image of one size has one length.
fn uncompressed(image: &image::RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::NoCompression);
    encoder.write_header().unwrap().write_image_data(image).unwrap();
    bytes
}

#[test]
fn the_cache_notices_every_kind_of_change() {
    let edit_in_disguise = |sandbox: &Sandbox| {
        let time = modified(sandbox, "art/sub/b.png");
        sandbox.write("art/sub/b.png", uncompressed(&pattern(16, 16, 7)));
        fs::File::options().write(true).open(sandbox.path("art/sub/b.png")).unwrap().set_modified(time).unwrap();
    };
    type Change = fn(&Sandbox);
    let changes: [(&str, Change); 9] = [
        ("", edit_in_disguise),
        ("", |sandbox| fs::remove_file(sandbox.path("art/a.png")).unwrap()),
        ("", |sandbox| fs::rename(sandbox.path("art/a.png"), sandbox.path("art/a2.png")).unwrap()),
        ("--padding 5", |_| {}),
        ("", |sandbox| fs::remove_file(sandbox.path("out/atlas.png")).unwrap()),
        ("--force", |sandbox| _ = sandbox.write("out/atlas.json", sandbox.text("out/atlas.json").replace("16", "61"))),
        ("", |sandbox| fs::remove_file(sandbox.path("out/.atlas.atlasmith")).unwrap()),
        ("", |sandbox| _ = sandbox.write("out/.atlas.atlasmith", b"{\"version\":1,\xff")),
        ("", |sandbox| {
            let mut manifest = sandbox.json("out/.atlas.atlasmith");
            manifest["files"] = serde_json::json!([]);
            sandbox.write("out/.atlas.atlasmith", manifest.to_string()).write("out/atlas.json", "");
        }),
    ];
    for (at, (flags, change)) in changes.into_iter().enumerate() {
        let sandbox = two_sprites();
        sandbox.write("art/sub/b.png", uncompressed(&pattern(16, 16, 1))).ok("pack art");
        sandbox.ok("pack art --check").says(&["up to date"]);
        change(&sandbox);
        let before = sandbox.files("out");
        sandbox.exits(1, &format!("pack art --check {flags}")).says(&["stale"]);
        assert_eq!(sandbox.files("out"), before, "change {at}");
        sandbox.ok(&format!("pack art {flags}"));
        sandbox.ok(&format!("pack art {flags} -o cold"));
        assert!(sandbox.files("out") == sandbox.files("cold"), "change {at}");
    }
}

#[test]
fn a_check_names_what_is_missing_and_creates_nothing() {
    let sandbox = two_sprites();
    sandbox.exits(1, "pack art --check").says(&["atlas.png: missing", "atlas.json: missing"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_cached_run_repeats_the_warnings() {
    let sandbox = two_sprites();
    sandbox.png("art/my hero.png", &pattern(2, 2, 3)).ok("pack art").reports(&["name-troubles-engine"]);
    sandbox.ok("pack art").reports(&["name-troubles-engine"]).says(&["up to date"]);
}

#[test]
fn a_manifest_that_has_lost_any_line_is_mended() {
    let sandbox = two_sprites();
    sandbox.png("art/my hero.png", &pattern(2, 2, 3)).ok("pack art");
    let whole = sandbox.text("out/.atlas.atlasmith");
    for lost in 0..whole.lines().count() {
        let mut lines = Vec::from_iter(whole.lines());
        let line = lines.remove(lost);
        sandbox.write("out/.atlas.atlasmith", lines.join("\n")).ok("pack art").reports(&["name-troubles-engine"]);
        assert_eq!(sandbox.text("out/.atlas.atlasmith"), whole, "without {line}");
    }
}

#[test]
fn a_manifest_cannot_delete_outside_its_folder() {
    let sandbox = two_sprites();
    sandbox.ok("pack art");
    let (manifest, json) = (sandbox.text("out/.atlas.atlasmith"), sandbox.text("out/atlas.json"));
    sandbox.write("outside/twin.json", &json);
    // Wine shows such a link as a plain folder.
    #[cfg(unix)]
    if !is_under_wine() {
        std::os::unix::fs::symlink("../outside", sandbox.path("out/link")).unwrap();
    }
    let absolute = sandbox.path("outside/twin.json");
    for path in ["../outside/twin.json", "link/twin.json", absolute.to_str().unwrap()] {
        let mut forged: serde_json::Value = serde_json::from_str(&manifest).unwrap();
        let entry = forged["files"].as_array_mut().unwrap().pop().unwrap();
        let hash = u128::from_str_radix(entry["hash"].as_str().unwrap(), 16).unwrap();
        forged["files"] = serde_json::json!([{ "path": path, "bytes": entry["bytes"], "hash": entry["hash"] }]);
        forged["checksum"] =
            format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&[path.as_bytes(), &hash.to_le_bytes()].concat())).into();
        forged["fingerprint"].take();
        sandbox.write("out/.atlas.atlasmith", forged.to_string()).ok("pack art");
        assert_eq!(sandbox.text("outside/twin.json"), json, "{path}");
    }
}

/// A manifest of version 1 as that release wrote it. It must keep its say over stale files.
#[test]
fn a_stored_manifest_still_removes_its_files() {
    let sandbox = two_sprites();
    let manifest = r#"{"version":1,"owner":null,"fingerprint":null,"sprites":1,"duplicates":0,"pages":[],"warnings":[],
        "files":[{"path":"atlas-2.json","bytes":0,"hash":"99aa06d3014798d86001c324468d497f"}],
        "checksum":"ac5a0a1b2d0e11b11198ec14e323fb80"}"#;
    sandbox.write("out/.atlas.atlasmith", manifest).write("out/atlas-2.json", "").ok("pack art");
    assert_eq!(sandbox.names("out"), ["atlas.atlas", "atlas.json", "atlas.png"]);
}

const VARIANTS: [&str; 2] =
    ["pack art --format json,godot --max-size 40", "pack art --format mlem,godot --max-size 70"];

/// A job that spends most of its time writing, and what each variant of it gives.
fn many_files() -> (Sandbox, [BTreeMap<String, Vec<u8>>; 2]) {
    let sandbox = Sandbox::new();
    (0..60).for_each(|at| _ = sandbox.png(format!("art/{at}x.png"), &pattern(16, 16, at)));
    let results = VARIANTS.map(|variant| {
        sandbox.ok(variant);
        sandbox.files("out")
    });
    (sandbox, results)
}

/// Kills the second variant once it has staged this many files or, without a number, has begun to install them.
fn kill_while_writing(sandbox: &Sandbox, staged_files: Option<usize>) {
    let manifest = sandbox.path("out/.atlas.atlasmith");
    let old_manifest = fs::read(&manifest).unwrap();
    let has_come_so_far = || match staged_files {
        Some(count) => fs::read_dir(sandbox.path("out/.atlas.atlasmith-staging")).is_ok_and(|all| all.count() >= count),
        None => fs::read(&manifest).unwrap() != old_manifest,
    };
    let mut child = sandbox.command(VARIANTS[1]).stderr(Stdio::null()).spawn().unwrap();
    while !has_come_so_far() && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_killed_run_leaves_whole_files_and_the_next_run_repairs_the_set() {
    let (sandbox, results) = many_files();
    sandbox.ok(VARIANTS[0]);
    let kills: usize = std::env::var("ATLASMITH_KILLS").map_or(20, |kills| kills.parse().unwrap());
    let shown = |files: &BTreeMap<String, Vec<u8>>| {
        Vec::from_iter(files.clone().into_iter().filter(|(name, _)| !name.starts_with('.')))
    };
    // A kill that comes too late proves nothing, so only those count that left a run half done.
    let (mut while_staging, mut while_replacing) = (0, 0);
    for attempt in 0..kills * 50 {
        // The staging folder also takes the old files that are replaced, so a large count comes late in a run.
        let moment = if while_staging < while_replacing || attempt % 2 == 0 { Some(attempt * 7 % 90) } else { None };
        kill_while_writing(&sandbox, moment);
        let left = sandbox.files("out");
        for (name, bytes) in shown(&left) {
            assert!(results.iter().any(|result| result.get(&name) == Some(&bytes)), "{name} is neither old nor new");
        }
        if !results.iter().any(|result| shown(result) == shown(&left)) {
            while_replacing += 1;
        } else if !results.contains(&left) {
            while_staging += 1;
        }
        // Repairing towards either set shows that the files of both are accounted for.
        for repair in [attempt / 2 % 2, 0] {
            sandbox.ok(VARIANTS[repair]);
            assert!(sandbox.files("out") == results[repair], "after kill {attempt}");
            assert!(!sandbox.path("out/.atlas.atlasmith-staging").exists());
        }
        if while_staging.min(while_replacing) >= kills / 2 {
            return;
        }
    }
    panic!("only {while_staging} kills came while files were staged, and {while_replacing} while they were replaced");
}

#[test]
fn runs_into_one_folder_at_once_leave_one_whole_result() {
    let (sandbox, results) = many_files();
    for _ in 0..5 {
        let start = |at: usize| sandbox.command(VARIANTS[at % 2]).stderr(Stdio::null()).spawn().unwrap();
        let children: Vec<_> = (0..4).map(start).collect();
        children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
        assert!(results.contains(&sandbox.files("out")));
    }
}
