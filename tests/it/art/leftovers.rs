//! The files that sync programs, paint programs and network drives leave among the art.

use crate::support::*;

#[test]
fn conflict_copies_are_skipped_with_a_warning() {
    for copy in [
        "run_2 (Ann's conflicted copy 2024-05-06).png",
        "run_2 (Ann's conflicted copy 2024-05-06 (1)).png",
        "run_2 (In Konflikt stehende Kopie von Ann 2024-05-06).png",
        "run_2 (Copie en conflit de Ann 2024-05-06).png",
        "Run_2 (Case Conflict 1).png",
        "Run_2 (case clash from 2024-05-06 101112).png",
        "run_2 (conflicted copy 2024-05-06 101112).png",
        "run_2_conflict-20240506-101112.png",
        "run_2.sync-conflict-20240506-101112-ABCDEF7.png",
        "run_2 (SFConflict ann@example.com 2024-05-06-10-11-12).png",
        "run_2_LAPTOP_May-06-101112-2024_Conflict.png",
        "hero (Selective Sync Conflict)/run_2.png",
    ] {
        let sandbox = Sandbox::new();
        sandbox.png("art/run_2.png", &pattern(4, 4, 0)).png(format!("art/{copy}"), &pattern(4, 4, 1));
        sandbox.ok("pack art").reports(&["conflict-copy"]).says(&[copy]);
        assert_eq!(sandbox.sprite_names("out/atlas.json"), ["run_2.png"]);
        sandbox.ok("pack art --include run_2.png").without_warnings();
    }
}

#[test]
fn backups_and_thumbnails_are_skipped_but_art_with_similar_names_is_not() {
    let sandbox = Sandbox::new();
    let art = ["conflict-1.png", "face (conflicted).png", "font/~.png", "key_~.png", "map (conflict).png", "run_2.png"];
    for name in art.into_iter().chain(["run_2~.png", "@eaDir/run_2.png/SYNOFILE_THUMB_M.png", "#recycle/old.png"]) {
        sandbox.png(format!("art/{name}"), &pattern(4, 4, 0));
    }
    sandbox.ok("pack art --format json").without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json"), art);
}

#[test]
fn a_painting_beside_its_export_is_not_missed() {
    let sandbox = Sandbox::new();
    sandbox.png("art/hero.png", &pattern(4, 4, 0)).write("art/hero.psd", "").write("art/hero.aseprite", "");
    sandbox.ok("pack art").without_warnings();
    sandbox.write("art/owl.psd", "").ok("pack art").reports(&["skipped-images"]).says(&["1 image", ": owl.psd;"]);
}
