//! Scenes keep their sprites, and sprites their pivots, when only the `.meta` files and the old pages tell of them.

use image::imageops;

use super::unity::*;
use super::*;

/// The page of each sprite.
fn pages(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let mut pages = BTreeMap::new();
    for page in outputs_ending_in(sandbox, ".png") {
        pages.extend(sprites(sandbox, &format!("{page}.meta")).into_keys().map(|name| (name, page.clone())));
    }
    pages
}

/// Leaves what a clone has if only the `.meta` files are committed.
fn keep_only_metas(sandbox: &Sandbox) {
    for file in sandbox.files("out").into_keys().filter(|name| !name.ends_with(".meta")) {
        delete(sandbox, &format!("out/{file}"));
    }
}

/// Writes the `.meta` of another packer. Each sprite has a name, a rectangle with y up, and more lines.
fn write_sheet(sandbox: &Sandbox, page: &str, sprites: &[(&str, [u32; 4], &str)]) {
    let guid = crc32fast::hash(page.as_bytes());
    let mut text = format!("fileFormatVersion: 2\nguid: {guid:032x}\nTextureImporter:\n  spriteSheet:\n    sprites:\n");
    for (name, [x, y, w, h], rest) in sprites {
        text += &format!("    - name: {name}\n      rect: {{x: {x}, y: {y}, width: {w}, height: {h}}}\n{rest}");
    }
    sandbox.write(format!("out/{page}.meta"), text);
}

#[test]
fn sprites_stay_on_their_page_without_kept_places() {
    for flags in ["--no-keep-layout", "--keep-layout", "--keep-layout --repack"] {
        let sandbox = Sandbox::new();
        for seed in 0..14 {
            sandbox.png(format!("art/s{seed}x.png"), &pattern(9 + seed * 7 % 13, 8 + seed * 5 % 17, seed));
        }
        let pack = format!("{PACK} --max-size 48 {flags}");
        sandbox.ok(&pack);
        assert!(outputs_ending_in(&sandbox, ".png").len() > 1);
        for step in 0..4 {
            let mut before = pages(&sandbox);
            if !flags.contains("repack") {
                keep_only_metas(&sandbox);
            }
            sandbox.png(format!("art/new{step}x.png"), &pattern(30 - 7 * step, 25, 20 + step));
            delete(&sandbox, &format!("art/s{step}x.png"));
            before.remove(&format!("s{step}x"));
            sandbox.ok(&pack);
            let now = pages(&sandbox);
            assert!(before.iter().all(|(name, page)| now[name] == *page), "{flags}: {before:?}, {now:?}");
            assert_draws_the_art(&sandbox, [0.5; 2], "outline");

            // A clone builds the very same pages.
            let pixels = || Vec::from_iter(outputs_ending_in(&sandbox, ".png").iter().map(|page| sandbox.image(page)));
            let built = pixels();
            keep_only_metas(&sandbox);
            sandbox.ok(&pack);
            assert!(pixels() == built, "{flags}");
        }
    }
}

#[test]
fn the_sheets_of_another_packer_keep_their_sprites_however_tight_they_are() {
    // A pinwheel, which fills its page.
    let tight = [
        ("ui-a", [0, 0, 32, 20], ""),
        ("ui-b", [32, 0, 20, 32], ""),
        ("ui-c", [20, 32, 32, 20], ""),
        ("ui-d", [0, 20, 20, 32], ""),
        ("ui-e", [20, 20, 12, 12], ""),
    ];
    let loose = [("ui-f", [7, 7, 5, 5], "")];
    let sandbox = Sandbox::new();
    for (seed, (name, [_, _, w, h], _)) in (0..).zip(tight.iter().chain(&loose)) {
        sandbox.png(format!("art/{}.png", name.replace('-', "/")), &solid(*w, *h, [seed * 40, 9, 9, 255]));
    }
    write_sheet(&sandbox, "atlas.png", &loose);
    write_sheet(&sandbox, "atlas-2.png", &tight);
    sandbox.ok(&format!("{PACK} --max-size 52 --padding 0 --extrude 0"));
    for (name, page) in pages(&sandbox) {
        assert_eq!(page, if name == "ui-f" { "out/atlas.png" } else { "out/atlas-2.png" }, "{name}");
    }
}

#[test]
fn values_stay_on_their_pixels_whatever_the_other_packer_has_trimmed() {
    // The art is 10x8, at 14,3 of its canvas. Each rectangle is what the other packer has kept of that canvas.
    let art = on_canvas(32, 24, 14, 3, &pattern(10, 8, 1));
    for [x, y, w, h] in [[14, 3, 10, 8], [6, 2, 20, 16], [12, 3, 20, 10], [0, 0, 32, 24]] {
        for (flags, [left, top, width, height]) in [("", [14.0, 3.0, 10.0, 8.0]), ("--no-trim", [0.0, 0.0, 32.0, 24.0])]
        {
            let sandbox = Sandbox::new();
            let mut page = solid(50, 40, RED);
            imageops::replace(&mut page, &cut(&art, x, y, w, h), 5, 9);
            sandbox.png("art/walk.png", &art).png("out/atlas.png", &page);
            // The pivot and the shape's point are in the middle of the rectangle, and the left border ends at 17.
            let border = format!("      border: {{x: {}, y: 0, z: 0, w: 0}}\n", 17 - x);
            let centred = "      alignment: 9\n      pivot: {x: 0.5, y: 0.5}\n";
            let values = format!("{centred}{border}      physicsShape:\n      - - {{x: 0, y: 0}}\n");
            write_sheet(&sandbox, "atlas.png", &[("walk", [5, 40 - 9 - h, w, h], &values)]);
            sandbox.ok(&format!("{PACK} --force {flags}")).without_warnings();

            let sprite = &sprites(&sandbox, META)["walk"];
            let middle = [f64::from(x + w / 2) - left, f64::from(y + h / 2) - top];
            assert_eq!(pivot(sprite), middle, "{x},{y} {flags}");
            assert_eq!(rings(&sprite["physicsShape"]), [[[middle[0] - width / 2.0, height / 2.0 - middle[1]]]]);
            assert_eq!(numbers(&sprite["border"], ["x"]), [17.0 - left]);
        }
    }
}
