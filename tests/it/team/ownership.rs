//! Whose a file is: steps after which a guess would harm an artist's file or another command's atlas.

use std::fs;

use crate::support::*;

fn two_folders() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/hero/a.png", &pattern(16, 16, 0)).png("art/ui/b.png", &pattern(16, 16, 1));
    sandbox
}

#[test]
fn a_portrait_saved_over_a_page_among_the_art_stays() {
    for (portrait, flags) in [(pattern(30, 40, 2), ""), (pattern(16, 16, 2), ""), (pattern(16, 16, 2), "--force")] {
        let sandbox = two_folders();
        sandbox.ok("pack art --per-folder -o art");
        sandbox.png("art/hero.png", &portrait);
        sandbox
            .exits(1, &format!("pack art --per-folder -o art {flags}"))
            .reports(&["would-replace-input"])
            .says(&["hero.png: "]);
        assert_eq!(sandbox.image("art/hero.png"), portrait);
    }
}

#[test]
fn an_unpacked_sprite_is_no_page() {
    let sandbox = Sandbox::new();
    sandbox.png("art/hero.png", &pattern(9, 9, 0)).png("other/a.png", &pattern(4, 4, 1)).ok("pack art");
    sandbox.ok("unpack out/atlas.json -o loose");
    sandbox.write("loose/hero.json", r#"{"health": 3}"#);
    let before = sandbox.files("loose");
    sandbox
        .exits(1, "pack other -o loose --name hero")
        .reports(&["file-in-the-way"])
        .says(&["hero.png: ", "hero.json: "]);
    assert_eq!(sandbox.files("loose"), before);
}

#[test]
fn force_spares_the_inputs_of_a_table_that_fails() {
    for fault in ["input = ['art', 'missing']", "input = 'art'\npot-split = true", "input = ['art/a.png', 'missing']"] {
        let sandbox = Sandbox::new();
        sandbox.png("art/a.png", &pattern(9, 9, 0)).png("other/b.png", &pattern(4, 4, 1));
        let config = format!("[atlas.a]\ninput = 'other'\noutput = 'art'\n[atlas.faulty]\n{fault}");
        sandbox.write("atlasmith.toml", config).exits(1, "build --force").reports(&["would-replace-input"]);
        assert_eq!(sandbox.image("art/a.png"), pattern(9, 9, 0));
    }
}

#[test]
fn nothing_is_deleted_by_a_run_that_fails() {
    let sandbox = two_folders();
    sandbox.write("atlasmith.toml", "[atlas.old]\ninput = 'art'").ok("build");
    let before = sandbox.files("out");
    sandbox
        .write("atlasmith.toml", "[atlas.new]\ninput = 'atr'")
        .exits(1, "build")
        .reports(&["unreadable-file"])
        .says(&["atr: "]);
    assert_eq!(sandbox.files("out"), before);
    sandbox.write("atlasmith.toml", "[atlas.new]\ninput = 'art'").ok("build");
    assert_eq!(sandbox.names("out"), ["new.atlas", "new.json", "new.png"]);
}

#[cfg(unix)]
#[test]
fn a_subfolder_that_cannot_be_reached_is_not_gone() {
    let sandbox = two_folders();
    sandbox.png("drive/c.png", &pattern(3, 3, 2));
    for link in ["art/shared", "art/v1.2"] {
        std::os::unix::fs::symlink("../drive", sandbox.path(link)).unwrap();
        sandbox.ok("pack art --per-folder");
        let before = sandbox.files("out");
        fs::rename(sandbox.path("drive"), sandbox.path("unplugged")).unwrap();
        sandbox.exits(1, "pack art --per-folder").reports(&["unreadable-file"]).says(&["link"]);
        assert_eq!(sandbox.files("out"), before);
        fs::rename(sandbox.path("unplugged"), sandbox.path("drive")).unwrap();
        fs::remove_file(sandbox.path(link)).unwrap();
    }
}

#[test]
fn two_commands_share_a_folder_although_their_inputs_have_one_name() {
    let sandbox = Sandbox::new();
    sandbox.png("base/art/hero/a.png", &pattern(8, 8, 0)).png("dlc/art/boss/b.png", &pattern(8, 8, 1));
    for input in ["base", "dlc", "base"] {
        sandbox.ok(&format!("pack {input}/art --per-folder --format json"));
    }
    assert_eq!(sandbox.names("out"), ["boss.json", "boss.png", "hero.json", "hero.png"]);
    sandbox.png("dlc/art/hero/c.png", &pattern(8, 8, 2));
    sandbox.exits(1, "pack dlc/art --per-folder --format json").reports(&["other-owner"]).says(&["`hero`", "base/art"]);
    assert_eq!(sandbox.image("out/hero.png"), pattern(8, 8, 0));
}

#[test]
fn two_configs_cannot_have_one_atlas() {
    let sandbox = two_folders();
    sandbox.write("a.toml", "[atlas.ui]\ninput = 'art/ui'").write("b.toml", "[atlas.ui]\ninput = 'art/hero'");
    sandbox.ok("build a.toml");
    let before = sandbox.files("out");
    sandbox.exits(1, "build b.toml").reports(&["other-owner"]).says(&["a.toml", "--force"]);
    assert_eq!(sandbox.files("out"), before);
    // The table has moved from one to the other.
    sandbox.write("a.toml", "[atlas.hero]\ninput = 'art/hero'").ok("build b.toml");
    sandbox.ok("build a.toml");
    assert_eq!(sandbox.image("out/ui.png"), pattern(16, 16, 0));
}

#[test]
fn a_copy_of_the_project_under_another_name_is_up_to_date() {
    let sandbox = Sandbox::new();
    sandbox.png("game/hero/a.png", &pattern(8, 8, 0)).png("game/ui/b.png", &pattern(8, 8, 1));
    let run_in = |folder: &str, flags: &str| {
        let mut command = sandbox.command(&format!("pack . --per-folder --quiet {flags}"));
        assert!(command.current_dir(sandbox.path(folder)).status().unwrap().success());
    };
    run_in("game", "");
    for (name, bytes) in sandbox.files("game") {
        sandbox.write(format!("copy/{name}"), bytes);
    }
    run_in("copy", "--check");
    fs::remove_dir_all(sandbox.path("copy/ui")).unwrap();
    run_in("copy", "");
    assert_eq!(sandbox.names("copy/out"), ["hero.atlas", "hero.json", "hero.png"]);
}

#[test]
fn a_check_passes_on_what_another_build_of_the_program_wrote() {
    let sandbox = two_folders();
    sandbox.ok("pack art");
    let mut manifest = sandbox.json("out/.atlas.atlasmith");
    manifest["fingerprint"] = "0123".into();
    manifest["drawings"][0]["key"] = "4567".into();
    sandbox.write("out/.atlas.atlasmith", manifest.to_string()).ok("pack art --check").says(&["up to date"]);
}

#[test]
fn the_files_of_every_format_are_adopted_without_a_manifest() {
    for format in all_formats() {
        let sandbox = two_folders();
        let pack = format!("pack art --format {format} --max-size 20 --scale 1,0.5");
        sandbox.png("art/ui/c_1.png", &pattern(4, 4, 2)).png("art/ui/c_2.png", &pattern(4, 4, 3)).ok(&pack);
        let before = sandbox.files("out");
        fs::remove_file(sandbox.path("out/.atlas.atlasmith")).unwrap();
        sandbox.ok(&pack);
        assert!(sandbox.files("out") == before, "{format}");
    }
}

#[test]
fn among_art_a_run_without_its_manifest_refuses_to_guess() {
    for flags in ["", "--max-size 16", "--scale 0.5", "--file-name {name}.{hash}", "--force"] {
        let sandbox = two_folders();
        let pack = format!("pack art -o art {flags}");
        sandbox.ok(&pack);
        fs::remove_file(sandbox.path("art/.atlas.atlasmith")).unwrap();
        let before = sandbox.files("art");
        sandbox.exits(1, &pack).reports(&["would-replace-input"]).says(&["art/atlas", "delete"]);
        assert!(sandbox.files("art") == before, "{flags}");
        for page in before.keys().filter(|name| name.starts_with("atlas") && name.ends_with(".png")) {
            fs::remove_file(sandbox.path("art").join(page)).unwrap();
        }
        sandbox.ok(&pack).says(&["2 sprites"]);
    }
}

#[test]
fn among_art_the_manifest_says_that_any_other_image_is_art() {
    let sandbox = two_folders();
    sandbox.ok("pack art -o art");
    sandbox.write("art/atlas-2.png", &sandbox.files("art")["atlas.png"]).ok("pack art -o art").says(&["3 sprites"]);
}
