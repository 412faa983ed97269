//! Files that were once atlasmith's, or look so, and are now the user's.

use std::fs;

use serde_json::Value;

use crate::support::*;

const MANIFEST: &str = "out/.atlas.atlasmith";

fn two_sprites() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(16, 16, 0)).png("art/b.png", &pattern(16, 16, 1));
    sandbox
}

fn append(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write(path, sandbox.text(path) + text);
}

#[test]
fn a_copied_atlas_with_a_number_stays() {
    let sandbox = two_sprites();
    sandbox.ok("pack art --name level-2 -o elsewhere");
    for name in sandbox.names("elsewhere") {
        sandbox.write(format!("out/{name}"), &sandbox.files("elsewhere")[&name]);
    }
    let copied = sandbox.files("out");
    for flags in ["", "--force"] {
        sandbox.ok(&format!("pack art --name level {flags}")).without_warnings();
    }
    sandbox
        .exits(1, "pack art --name level --max-size 16")
        .reports(&["file-in-the-way"])
        .says(&["level-2.png: ", "--force"]);
    assert!(copied.iter().all(|(name, bytes)| sandbox.files("out")[name] == *bytes));
}

#[test]
fn an_old_page_that_is_kept_as_art_stays() {
    let sandbox = Sandbox::new();
    sandbox.png("old/a.png", &pattern(9, 9, 0)).png("art/hero/b.png", &pattern(8, 8, 1)).ok("pack old");
    let page = &sandbox.files("out")["atlas.png"];
    let before = sandbox.write("art/hero.png", page).write("art/hero-2.png", page).files("art");
    for flags in ["", "--force"] {
        sandbox
            .exits(1, &format!("pack art --per-folder -o art {flags}"))
            .reports(&["would-replace-input"])
            .says(&["hero.png: ", "hero-2.png: "]);
        assert!(sandbox.files("art") == before);
    }
}

#[test]
fn an_edited_file_of_any_format_stops_the_build_or_stays() {
    for format in all_formats().into_iter().filter(|format| format != "unity" && format != "tiled") {
        let sandbox = two_sprites();
        let pack = format!("pack art --format {format}");
        sandbox.ok(&pack);
        let name =
            sandbox.names("out").into_iter().find(|name| !name.ends_with(".png") && name != "atlas.layout").unwrap();
        let path = format!("out/{name}");
        append(&sandbox, &path, "\n");
        let edited = sandbox.files("out");
        sandbox.exits(1, &pack).reports(&["file-in-the-way"]).says(&[&format!("{name}: "), "changed", "--force"]);
        sandbox
            .exits(1, &format!("{pack} --check"))
            .reports(&["needs-force"])
            .says(&[&format!("{name}: stale"), "--force"]);
        assert!(sandbox.files("out") == edited, "{format}");

        let other = if format == "css" { "pack art --format json" } else { "pack art --format css" };
        sandbox.ok(&format!("{other} --force")).reports(&["file-stays"]).says(&[&format!("{name}: ")]);
        sandbox.ok(other).without_warnings();
        assert!(sandbox.files("out")[&name] == edited[&name], "{format}");
    }
}

#[test]
fn a_retouched_or_optimised_page_stops_only_its_atlas() {
    for red in [0, 1] {
        let sandbox = two_sprites();
        sandbox.write("atlasmith.toml", "[atlas.one]\ninput = 'art'\n[atlas.two]\ninput = 'art'").ok("build");
        let mut page = sandbox.image("out/one.png");
        page.get_pixel_mut(0, 0)[0] ^= red;
        sandbox.png("out/one.png", &page).png("art/c.png", &pattern(3, 3, 2));
        sandbox.exits(1, "build").reports(&["file-in-the-way"]).says(&["one.png: ", "changed", "--force", "1 written"]);
        assert_eq!(sandbox.image("out/one.png"), page);
        assert_eq!([sandbox.sprite_names("out/one.json").len(), sandbox.sprite_names("out/two.json").len()], [2, 3]);
        sandbox.ok("build --force");
        assert_eq!(sandbox.image("out/one.png"), sandbox.image("out/two.png"));
    }
}

#[test]
fn a_command_cannot_take_the_atlas_of_a_config() {
    let sandbox = Sandbox::new();
    sandbox.png("art/ui/a.png", &pattern(8, 8, 0)).png("other/ui/b.png", &pattern(9, 9, 1));
    sandbox.write("atlasmith.toml", "[atlas.ui]\ninput = 'art/ui'\nkeep-layout = true\nformat = 'css'").ok("build");
    let before = sandbox.files("out");
    for pack in ["other --name ui", "art/ui --name ui", "other --per-folder", "art --per-folder"] {
        sandbox.exits(1, &format!("pack {pack}")).reports(&["other-owner"]).says(&["atlasmith.toml", "--force"]);
        assert!(sandbox.files("out") == before, "{pack}");
    }
    sandbox.ok("pack other --name ui --force").reports(&["file-stays"]).says(&["ui.css: "]);
    assert!(before.keys().all(|name| sandbox.path("out").join(name).exists()));
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_written_through_its_link() {
    let sandbox = two_sprites();
    let pack = "pack art --format json,unity,tiled --keep-layout";
    sandbox.ok(pack);
    fs::create_dir(sandbox.path("repo")).unwrap();
    let names = Vec::from_iter(sandbox.files("out").into_keys());
    for name in &names {
        fs::rename(sandbox.path("out").join(name), sandbox.path("repo").join(name)).unwrap();
        std::os::unix::fs::symlink(format!("../repo/{name}"), sandbox.path("out").join(name)).unwrap();
    }
    let before = sandbox.files("repo");
    sandbox.png("art/c.png", &pattern(3, 3, 2)).ok(pack);
    assert!(names.iter().all(|name| sandbox.path("out").join(name).is_symlink()));
    assert!(sandbox.files("repo").iter().all(|(name, bytes)| before[name] != *bytes));
    sandbox.assert_rebuilds("art", "repo");
    sandbox.ok("pack art --format mlem").reports(&["file-stays"]).says(&["atlas.json: ", "link"]);
    assert!(sandbox.path("out/atlas.json").is_file());
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_or_to_nothing_is_not_written_through() {
    for (target, code, detail) in
        [("../art/a.png", "would-replace-input", "atlas.png: "), ("../missing/a.png", "cannot-write", "link")]
    {
        let sandbox = two_sprites();
        fs::create_dir(sandbox.path("out")).unwrap();
        std::os::unix::fs::symlink(target, sandbox.path("out/atlas.png")).unwrap();
        sandbox.exits(1, "pack art --force").reports(&[code]).says(&[detail]);
        assert_eq!(sandbox.image("art/a.png"), pattern(16, 16, 0));
    }
}

#[test]
fn a_read_only_file_stops_a_build_that_would_change_it() {
    let pack = "pack art --format unity --keep-layout";
    for name in ["atlas.png", "atlas.json", "atlas.png.meta", "atlas.layout", ".atlas.atlasmith"] {
        let sandbox = two_sprites();
        sandbox.ok(&format!("{pack} --format json"));
        let path = sandbox.path("out").join(name);
        let writable = fs::metadata(&path).unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        fs::set_permissions(&path, read_only).unwrap();
        sandbox.ok(&format!("{pack} --format json --force"));

        let before = sandbox.png("art/c.png", &pattern(3, 3, 2)).files("out");
        sandbox.exits(1, &format!("{pack} --force")).reports(&["read-only-file"]).says(&[&format!("{name}: ")]);
        assert!(sandbox.files("out") == before, "{name}");
        fs::set_permissions(&path, writable).unwrap();
        sandbox.ok(pack);
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = two_sprites();
    sandbox.ok("pack art");
    fs::set_permissions(sandbox.path("out/atlas.png"), fs::Permissions::from_mode(0o660)).unwrap();
    sandbox.png("art/c.png", &pattern(3, 3, 2)).ok("pack art");
    assert_eq!(fs::metadata(sandbox.path("out/atlas.png")).unwrap().permissions().mode() & 0o777, 0o660);
}

/// Such a file system lists the decomposed names, and opens a file under either spelling. Links stand in for that.
#[cfg(target_os = "linux")]
#[test]
fn a_file_system_that_decomposes_accents_loses_nothing() {
    let decomposed = |name: &str| name.replace('é', "e\u{301}");
    for output in ["out", "art"] {
        let sandbox = Sandbox::new();
        sandbox.png(decomposed("art/épées/épée.png"), &pattern(8, 8, 0));
        let pack = format!("pack art --per-folder --format godot -o {output}");
        sandbox.ok(&pack);
        for name in ["épées.godot/épées/épée.tres", ".épées.atlasmith"] {
            let composed = sandbox.path(output).join(name);
            let twin = composed.with_file_name(decomposed(composed.file_name().unwrap().to_str().unwrap()));
            fs::hard_link(&composed, twin).unwrap();
        }
        if output == "art" {
            fs::hard_link(sandbox.path("art/épées.png"), sandbox.path(decomposed("art/épées.png"))).unwrap();
        }
        let before = sandbox.files(output);
        assert!(before.keys().any(|name| name.ends_with("e\u{301}e.tres")));
        for flags in ["", "--force", ""] {
            sandbox.ok(&format!("{pack} {flags}")).without_warnings();
            assert!(sandbox.files(output) == before);
        }
    }
}

/// Gives the manifest the cache keys that another build of atlasmith would have stored.
fn as_another_build_wrote_it(sandbox: &Sandbox) -> String {
    let mut manifest = sandbox.json(MANIFEST);
    manifest["fingerprint"] = "0123456789abcdef0123456789abcdef".into();
    manifest["drawings"][0]["key"] = "fedcba9876543210fedcba9876543210".into();
    sandbox.write(MANIFEST, format!("{manifest:#}\n")).text(MANIFEST)
}

#[test]
fn the_manifest_of_another_build_stays_while_the_outputs_do() {
    let sandbox = two_sprites();
    let run = |flags: &str| {
        let report: Value = serde_json::from_str(&sandbox.ok(&format!("pack art --json {flags}")).stdout).unwrap();
        (report["atlases"][0]["cached"] == true, report["atlases"][0]["status"] == "up to date")
    };
    run("");
    let theirs = as_another_build_wrote_it(&sandbox);
    assert_eq!([run(""), run(""), run("--force")], [(false, true), (true, true), (false, true)]);
    fs::remove_file(sandbox.path("out/atlas.json")).unwrap();
    assert_eq!(run(""), (false, false));
    assert_eq!(sandbox.text(MANIFEST), theirs);

    sandbox.png("art/c.png", &pattern(3, 3, 2));
    assert_eq!(run(""), (false, false));
    sandbox.ok("pack art -o cold");
    assert!(sandbox.files("out") == sandbox.files("cold"));
}

#[test]
fn the_summary_names_the_files_that_a_run_removes() {
    let sandbox = two_sprites();
    sandbox.ok("pack art");
    sandbox.ok("pack art --format json").says(&["removed atlas.atlas"]);
    sandbox.config("").ok("build");
    sandbox.ok("build --format json").says(&["removed atlas.atlas"]);
    sandbox.png("tree/hero/a.png", &pattern(4, 4, 0)).png("tree/ui/b.png", &pattern(4, 4, 1));
    sandbox.ok("pack tree --per-folder");
    fs::remove_dir_all(sandbox.path("tree/ui")).unwrap();
    sandbox.ok("pack tree --per-folder").says(&["removed ui.atlas, ui.json, ui.png"]);
}

#[test]
fn an_edited_preview_stops_the_atlas_before_anything_is_written() {
    let sandbox = two_sprites();
    sandbox.ok("pack art --preview previews");
    append(&sandbox, "previews/atlas.html", "mine");
    let before = sandbox.png("art/c.png", &pattern(3, 3, 2)).files("out");
    sandbox.exits(1, "pack art --preview previews").reports(&["file-in-the-way"]).says(&["atlas.html: ", "changed"]);
    assert!(sandbox.files("out") == before);
}
