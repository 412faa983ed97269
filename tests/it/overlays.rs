//! Overlays: folders whose files replace those of the same name, and add to them.

use crate::support::*;
use crate::targets::game;

#[test]
fn an_overlay_replaces_and_adds_in_its_order_and_only_in_its_target() {
    let sandbox = game("[target.en]\n[target.de]\natlas.ui.overlay = ['de', 'winter']");
    sandbox
        .png("de/logo.png", &pattern(30, 9, 7))
        .png("de/ok.png", &pattern(9, 9, 8))
        .png("de/sub/new.png", &pattern(3, 3, 9));
    sandbox.png("winter/ok.png", &pattern(7, 7, 10)).ok("build").without_warnings();
    sandbox.assert_rebuilds_atlas("art/ui", "out/en", "ui");
    for (from, name) in [("de", "logo.png"), ("winter", "ok.png"), ("de", "sub/new.png")] {
        sandbox.png(format!("expected/{name}"), &sandbox.image(&format!("{from}/{name}")));
    }
    sandbox.assert_rebuilds_atlas("expected", "out/de", "ui");

    sandbox.png("winter/ok.png", &pattern(7, 7, 11)).ok("build --check --target en");
    sandbox.exits(1, "build --check").says(&["de/ui.png: stale"]);
}

#[test]
fn the_name_of_the_sprite_decides_what_is_replaced() {
    let sandbox = game("");
    let nine_patch = on_canvas(6, 6, 2, 0, &solid(1, 1, [0, 0, 0, 255]));
    sandbox.png("de/ok.9.png", &nine_patch).png("de/logo.png", &pattern(3, 3, 7));
    sandbox.ok("pack art/ui --overlay de --prefix-folder");
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["ui/logo.png", "ui/ok.png"]);
    assert!(sandbox.entry("out/atlas.json", "ui/ok.png")["nineSlice"].is_object());

    // With several inputs, the overlay has a subfolder for each.
    sandbox.png("both/world/tree.png", &pattern(2, 2, 8)).ok("pack art/ui art/world --overlay both --prefix-folder");
    assert_eq!(sandbox.sprite("world/tree.png"), pattern(2, 2, 8));

    // It may be of another type where names have no extension, and may replace a region of an existing atlas.
    pattern(5, 4, 9).save(sandbox.path("de/logo.gif")).unwrap();
    std::fs::remove_file(sandbox.path("de/logo.png")).unwrap();
    sandbox.ok("pack art/ui -o old");
    for input in ["art/ui", "old/atlas.json"] {
        sandbox.ok(&format!("pack {input} --overlay de --trim-names --input-types all"));
        assert_eq!(sandbox.sprite_names("out/atlas.json"), ["logo", "ok"]);
        assert_eq!(sandbox.sprite("logo").dimensions(), (5, 4));
    }
}

#[test]
fn an_overlay_inside_the_input_is_no_art_of_any_target() {
    let sandbox = game("[target.en]\n[target.de]\natlas.ui.overlay = 'art/ui/de'");
    sandbox.png("art/ui/de/logo.png", &pattern(3, 3, 7)).ok("build");
    for target in ["en", "de"] {
        assert_eq!(sandbox.sprite_names(&format!("out/{target}/ui.json")), ["logo.png", "ok.png"]);
    }
    assert_eq!(sandbox.entry("out/de/ui.json", "logo.png")["srcW"], 3);
}

#[test]
fn globs_subfolders_and_maps_apply_to_an_overlay_too() {
    let sandbox = game("");
    sandbox.png("art/ui/ok_n.png", &solid(8, 8, [200, 128, 230, 255]));
    sandbox
        .png("de/ui/ok.png", &pattern(8, 8, 7))
        .png("de/ui/wip.png", &pattern(2, 2, 8))
        .png("de/menu/a.png", &pattern(2, 2, 9));
    sandbox
        .ok("pack art --per-folder --overlay de --exclude ui/wip.png --map normal=_n --format json")
        .without_warnings();
    assert_eq!(sandbox.sprite_names("out/ui.json"), ["ui/logo.png", "ui/ok.png"]);
    assert_eq!(sandbox.sprite_names("out/menu.json"), ["menu/a.png"]);
    assert!(sandbox.image("out/ui_n.png").pixels().any(|pixel| pixel[0] == 200));
}

#[test]
fn neither_an_overlay_nor_what_it_replaces_is_ever_overwritten() {
    let sandbox = game("");
    sandbox.png("de/logo.png", &pattern(3, 3, 7));
    let before = [sandbox.files("art"), sandbox.files("de")];
    for output in ["de", "art/ui"] {
        sandbox
            .exits(1, &format!("pack art/ui --overlay de -o {output} --name logo --force"))
            .reports(&["would-replace-input"]);
    }
    assert!([sandbox.files("art"), sandbox.files("de")] == before);
}

#[test]
fn an_overlay_that_does_not_do_what_it_seems_to_gets_a_warning() {
    let nine_patch = on_canvas(6, 6, 2, 0, &solid(1, 1, [0, 0, 0, 255]));
    for (files, flags, warning) in [
        (&["ok.bmp"][..], "", Some(("skipped-images", "ok.bmp"))),
        (&["ok.bmp", "ok.png"], "", None),
        (&["ok.bmp"], "--input-types all", Some(("odd-overlay", "adds ok.bmp beside ok.png"))),
        (&["ok.bmp"], "--input-types all --trim-names", None),
        (&["OK.png"], "", Some(("odd-overlay", "adds OK.png beside ok.png"))),
        (&["button.png"], "", Some(("odd-overlay", "replaces button.9.png with button.png"))),
        (&[], "", Some(("odd-overlay", "de: this overlay holds no art"))),
        (&["wip.png"], "--exclude wip.png", None),
    ] {
        let sandbox = game("");
        sandbox.png("art/ui/button.9.png", &nine_patch).write("de/notes.txt", "");
        for file in files {
            pattern(3, 3, 7).save(sandbox.path("de").join(file)).unwrap();
        }
        let run = sandbox.ok(&format!("pack art/ui --overlay de {flags}"));
        assert_eq!(run.stderr.matches("warning").count(), usize::from(warning.is_some()), "{}", run.stderr);
        if let Some((code, phrase)) = warning {
            run.reports(&[code]).says(&[phrase]);
        }
    }
}
