//! Which files make an atlas, what they are called, and the options for their sizes.

use serde_json::json;

use crate::support::*;

fn enemies() -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, path) in (0..).zip(["bat/left.png", "bat/wip/a.png", "frog/left.png", "owl/left.png", "owl/b.png"]) {
        sandbox.png(format!("art/{path}"), &pattern(4, 4, seed));
    }
    sandbox
}

#[test]
fn includes_choose_overlapping_groups_and_excludes_win() {
    let sandbox = enemies();
    sandbox.write("art/frog/notes.psd", "").write(
        "atlasmith.toml",
        "input = 'art'\nexclude = '**/wip'\n[atlas.sky]\ninclude = ['bat', 'owl/l*']\n[atlas.night]\ninclude = ['owl', 'wolf']",
    );
    let stderr = sandbox.ok("build").reports(&["unused-include"]).says(&["night: ", "`wolf`"]).stderr;
    assert!(!stderr.contains("notes.psd"));
    assert_eq!(sandbox.sprite_names("out/sky.json"), ["bat/left.png", "owl/left.png"]);
    assert_eq!(sandbox.sprite_names("out/night.json"), ["owl/b.png", "owl/left.png"]);
}

#[test]
fn a_prefix_tells_folders_apart_and_globs_may_leave_it_out() {
    let sandbox = enemies();
    sandbox.exits(1, "pack art/bat art/frog").reports(&["duplicate-name"]).says(&["`left.png`", "prefix-folder"]);
    sandbox.write(
        "atlasmith.toml",
        "input = ['art/bat/', 'art/frog', 'art/owl/.']\nprefix-folder = true\nexclude = ['wip', 'owl/b.png']\n\
         [[rule]]\nmatch = 'left'\npivot = 'center'\n[[rule]]\nmatch = 'frog'\npivot = 'bottom'",
    );
    sandbox.ok("build").without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["bat/left.png", "frog/left.png", "owl/left.png"]);
    assert_eq!(
        ["bat", "frog"].map(|name| sandbox.entry("out/atlas.json", &format!("{name}/left.png"))["pivotY"].take()),
        [2, 4]
    );
    sandbox.ok("pack art --prefix-folder --per-folder -o each");
    assert_eq!(sandbox.sprite_names("each/frog.json"), ["art/frog/left.png"]);
}

#[test]
fn a_subfolder_has_options_of_its_own_and_flags_still_win() {
    let sandbox = enemies();
    let config = "per-folder = true\nformat = 'json'\n[atlas.atlas.folder.bat]\nscale = [2]\nfilter = 'nearest'\nexclude = 'bat/wip'\n\
                  [[atlas.atlas.folder.bat.rule]]\nmatch = '**'\npivot = 'center'\n[atlas.atlas.folder.owl]\nname = 'bird'\noutput = 'dlc'";
    sandbox.config(config).ok("build").without_warnings();
    assert_eq!(sandbox.names("out"), ["bat@2x.json", "bat@2x.png", "frog.json", "frog.png"]);
    assert_eq!(sandbox.names("dlc"), ["bird.json", "bird.png"]);
    assert_eq!(sandbox.sprite_names("out/bat@2x.json"), ["bat/left.png"]);
    assert_eq!(sandbox.entry("out/bat@2x.json", "bat/left.png")["pivotX"], 4);
    assert!(sandbox.entry("out/frog.json", "frog/left.png")["pivotX"].is_null());
    sandbox.ok("build --scale 1 -o all");
    assert_eq!(sandbox.names("all"), ["bat.json", "bat.png", "bird.json", "bird.png", "frog.json", "frog.png"]);

    sandbox.config("per-folder = true\n[atlas.atlas.folder.frogs]\npadding = 4");
    sandbox.ok("build").reports(&["unused-folder"]).says(&["`frogs`", "`frog`"]);
    assert!(sandbox.files("dlc").is_empty());
    sandbox
        .config("[atlas.atlas.folder.frog]\npadding = 4")
        .exits(1, "build")
        .reports(&["conflicting-options"])
        .says(&["`per-folder = true`"]);
    sandbox
        .config("[atlas.atlas.folder.frog]\ninput = 'x'")
        .exits(1, "build")
        .reports(&["invalid-config"])
        .says(&[":4: `input`"]);
}

#[test]
fn the_source_scale_divides_every_scale() {
    let sandbox = Sandbox::new();
    let small = pattern(4, 2, 0);
    let enlarged = |times: u32| image::RgbaImage::from_fn(4 * times, 2 * times, |x, y| small[(x / times, y / times)]);
    sandbox.png("art/a.png", &enlarged(3)).ok("pack art --source-scale 3 --scale 2,1 --filter nearest --pivot 6px,3px");
    assert!(sandbox.sprite("a.png") == small);
    let entry = sandbox.entry("out/atlas@2x.json", "a.png");
    assert!(rebuild(&sandbox.image("out/atlas@2x.png"), &entry) == enlarged(2));
    assert_eq!(
        json!([entry["pivotX"], entry["pivotY"], sandbox.json("out/atlas@2x.json")["atlas"]["scale"]]),
        json!([4, 2, 2])
    );
    sandbox.exits(2, "pack art --source-scale 0").reports(&["invalid-value"]).says(&["--source-scale: ", "0.001"]);
}

#[test]
fn an_oversize_sprite_gets_a_page_that_obeys_the_other_rules() {
    let sandbox = enemies();
    sandbox.png("art/sky.png", &pattern(70, 9, 9)).png("art/tower.png", &pattern(3, 40, 8));
    sandbox
        .exits(1, "pack art --max-size 32")
        .reports(&["sprite-too-large"])
        .says(&["sky.png: 70x9", "--oversize own-page"]);
    for (flags, expected) in
        [("", [(3, 40), (70, 9)]), ("--pot --border 1", [(8, 64), (128, 16)]), ("--keep-layout", [(3, 40), (70, 9)])]
    {
        sandbox.ok(&format!("pack art --max-size 32 --oversize own-page {flags}"));
        sandbox.assert_rebuilds("art", "out");
        let sizes = ["", "-2", "-3"].map(|page| sandbox.image(&format!("out/atlas{page}.png")).dimensions());
        let mut large = Vec::from_iter(sizes.into_iter().filter(|&(w, h)| w.max(h) > 32));
        large.sort();
        assert_eq!(large, expected);
    }
    // It keeps its page as it changes, and no new sprite joins it.
    let page_of_sky = || sandbox.text("out/atlas.layout").split("\"sky.png\" ").nth(1).unwrap()[..1].to_owned();
    let before = page_of_sky();
    sandbox.png("art/sky.png", &pattern(5, 90, 1)).png("art/new.png", &pattern(30, 30, 2));
    sandbox.ok("pack art --max-size 32 --oversize own-page --keep-layout");
    sandbox.assert_rebuilds("art", "out");
    assert_eq!(page_of_sky(), before);
    sandbox
        .exits(2, "pack art --oversize own-page --single-page")
        .reports(&["conflicting-options"])
        .says(&["--single-page"]);
}

#[test]
fn a_symmetric_trim_cuts_as_much_left_as_right() {
    let sandbox = Sandbox::new();
    for (name, x) in [("a", 2), ("b", 9), ("plain", 9)] {
        sandbox.png(format!("art/{name}.png"), &on_canvas(15, 9, x, 1, &pattern(3, 2, x)));
    }
    sandbox.config("trim-symmetric = true\n[[rule]]\nmatch = 'plain'\ntrim-symmetric = false").ok("build");
    sandbox.assert_rebuilds("art", "out");
    for (name, crop) in [("a.png", [2, 11, 2]), ("b.png", [3, 9, 2]), ("plain.png", [9, 3, 2])] {
        assert_eq!(["cropX", "cropW", "cropH"].map(|key| number(&sandbox.entry("out/atlas.json", name), key)), crop);
    }
}

#[test]
fn art_that_wants_an_option_gets_a_warning_that_names_it() {
    let sandbox = Sandbox::new();
    sandbox.png("loose/a.png", &pattern(4, 4, 0)).ok("pack loose --name old -o sheet --format sparrow");
    std::fs::remove_file(sandbox.path("sheet/.old.atlasmith")).unwrap();
    sandbox.ok("pack sheet").reports(&["sheet-as-sprite"]).says(&[": old.png;"]);
    sandbox.ok("pack sheet sheet/old.xml").without_warnings();
    sandbox.write("loose/a.json", "{\"speed\": 3}").ok("pack loose").without_warnings();

    sandbox
        .png("loose/a@2x.png", &pattern(8, 8, 1))
        .ok("pack loose")
        .reports(&["larger-copies"])
        .says(&["a@2x.png", "--source-scale 2"]);
    sandbox.ok("pack loose --include *@2x.png --source-scale 2").without_warnings();

    sandbox.png("pixels/a.png", &on_canvas(8, 8, 2, 2, &solid(3, 3, RED)));
    sandbox.ok("pack pixels --scale 2").reports(&["blurred-pixel-art"]).says(&[": a.png;", "--filter nearest"]);
    sandbox.ok("pack pixels --scale 2 --filter nearest").without_warnings();
    sandbox.png("painted/a.png", &pattern(20, 20, 0)).ok("pack painted --scale 2").without_warnings();
}

#[test]
fn the_still_part_of_an_animation_has_one_dither_pattern() {
    let sandbox = Sandbox::new();
    let still = image::RgbaImage::from_fn(40, 40, |x, y| image::Rgba([x as u8 * 6, y as u8 * 6, 120, 255]));
    for frame in 0..3 {
        let mut canvas = on_canvas(50, 50, 8, 8, &still);
        canvas[(1 + frame, 2 * frame)].0 = RED;
        sandbox.png(format!("art/w_{frame}.png"), &canvas);
    }
    for format in ["RGBA4444", "INDEXED8"] {
        let still_parts = |flags: &str| {
            sandbox.ok(&format!("pack art --pixel-format {format} --format json --rotate {flags}"));
            [0, 1, 2].map(|frame| cut(&sandbox.sprite(&format!("w_{frame}.png")), 8, 8, 40, 40))
        };
        let [first, second, third] = still_parts("--dither");
        assert!(first == second && first == third, "{format}");
        assert!(first != still_parts("")[0], "{format} is not dithered");
    }
}
