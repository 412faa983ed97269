//! The `.import` files that atlasmith shares with Godot. `tests/engines` has the real Godot import them.

use std::fs;

use crate::support::*;

const PACK: &str = "pack art --engine godot --max-size 20";
const SAVED_BY_GODOT: &str = "[remap]\n\nuid=\"uid://b1\"\n\n[params]\n\nmipmaps/generate=false\nmipmaps/limit=-1\n";

/// Each sprite takes a page.
fn with_sprites(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, name) in (0..).zip(names) {
        sandbox.png(format!("art/{name}.png"), &pattern(12, 12, seed));
    }
    sandbox
}

fn import_files(sandbox: &Sandbox) -> Vec<String> {
    sandbox.names("out").into_iter().filter(|name| name.ends_with(".import")).collect()
}

#[test]
fn every_image_that_godot_imports_gets_a_file() {
    let sandbox = with_sprites(&["a", "a_n"]);
    sandbox.ok(&format!("{PACK} --map normal=_n --scale 1,0.5"));
    let expected = ["atlas.png.import", "atlas@0.5x.png.import", "atlas@0.5x_n.png.import", "atlas_n.png.import"];
    assert_eq!(import_files(&sandbox), expected);
    sandbox.ok(&format!("{PACK} --image-format rgba8")).without_warnings();
    assert!(import_files(&sandbox).is_empty());
}

#[test]
fn a_file_that_nobody_has_saved_follows_the_options() {
    let sandbox = with_sprites(&["a"]);
    for (flags, has_mipmaps) in [("", false), ("--mipmaps 1", true), ("", false)] {
        sandbox.ok(&format!("{PACK} {flags}"));
        let text = sandbox.text("out/atlas.png.import");
        assert!(text.contains("\nprocess/fix_alpha_border=false\n"));
        assert_eq!(text.contains("\nmipmaps/generate=true\n"), has_mipmaps);
    }
}

#[test]
fn a_saved_file_only_ever_has_its_mipmaps_turned_on() {
    for line_end in ["\n", "\r\n"] {
        let sandbox = with_sprites(&["a"]);
        let saved = SAVED_BY_GODOT.replace('\n', line_end);
        sandbox.ok(PACK);
        sandbox.write("out/atlas.png.import", &saved).ok(&format!("{PACK} --check"));
        sandbox.ok(&format!("{PACK} --force"));
        assert_eq!(sandbox.text("out/atlas.png.import"), saved);
        for flags in ["--mipmaps 1", ""] {
            sandbox.ok(&format!("{PACK} {flags}"));
            assert_eq!(sandbox.text("out/atlas.png.import"), saved.replace("generate=false", "generate=true"));
        }
    }
}

#[test]
fn a_file_goes_with_its_page_unless_somebody_has_saved_it() {
    let sandbox = with_sprites(&["a", "b", "c", "d"]);
    sandbox.ok(PACK);
    // One is saved before the last build that has its page, and one after.
    sandbox.write("out/atlas-2.png.import", SAVED_BY_GODOT).ok(PACK);
    sandbox.write("out/atlas-3.png.import", SAVED_BY_GODOT);
    for name in ["b", "c", "d"] {
        fs::remove_file(sandbox.path(format!("art/{name}.png"))).unwrap();
    }
    sandbox.ok(PACK).without_warnings();
    assert_eq!(import_files(&sandbox), ["atlas-2.png.import", "atlas-3.png.import", "atlas.png.import"]);
}

#[test]
fn an_atlas_that_is_gone_leaves_no_unsaved_file() {
    let sandbox = with_sprites(&["ui/a", "world/b"]);
    sandbox.ok("pack art --engine godot --per-folder");
    fs::remove_dir_all(sandbox.path("art/ui")).unwrap();
    sandbox.ok("pack art --engine godot --per-folder").without_warnings();
    assert_eq!(import_files(&sandbox), ["world.png.import"]);
}

#[test]
fn a_read_only_import_file_that_stays_does_not_stop_a_strict_build() {
    let sandbox = with_sprites(&["a"]);
    sandbox.ok(PACK);
    let file = sandbox.path("out/atlas.png.import");
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    sandbox.png("art/a.png", &pattern(12, 12, 9)).ok(&format!("{PACK} --deny-warnings"));
    assert_eq!(sandbox.image("out/atlas.png").dimensions(), (12, 12));
}
