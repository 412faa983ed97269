//! Every format expresses an atlas of mixed pages, or refuses it with the reason.

use super::*;

#[test]
fn every_format_names_each_page_by_its_own_type() {
    for format in all_formats().into_iter().filter(|format| format != "defold") {
        let (sandbox, rules) = mixed_art();
        configure(&sandbox, &format!("format = '{format}'\nimage-format = 'jpg'"), &rules);
        sandbox.ok("build");
        assert_eq!(page_files(&sandbox), "atlas-2.png atlas-3.jpg atlas.jpg", "{format}");
        let mut files = sandbox.files("out");
        assert_eq!(files["atlas-3.jpg"], sandbox.files("art")["sky.jpg"]);
        files.retain(|name, _| !name.starts_with('.') && !name.ends_with(".png") && !name.ends_with(".jpg"));
        let text: String =
            files.iter().map(|(name, bytes)| format!("{name} {}", String::from_utf8_lossy(bytes))).collect();
        // MLEM's file names no page, and nor do the files of names.
        for page in ["atlas.jpg", "atlas-2.png", "atlas-3.jpg"]
            .iter()
            .filter(|_| !["mlem", "typescript", "csharp", "gdscript"].contains(&format.as_str()))
        {
            assert!(text.contains(page), "{format} does not name {page}");
        }
        for wrong in ["atlas.png", "atlas-2.jpg", "atlas-3.png"] {
            assert!(!text.contains(wrong), "{format} names {wrong}");
        }
        sandbox.ok("build --check");
    }
}

#[test]
fn for_defold_a_background_goes_on_an_ordinary_page() {
    let (sandbox, rules) = mixed_art();
    let run = configure(&sandbox, "format = 'json,defold'", &rules).ok("build");
    assert!(!run.stderr.contains("unused-rule"), "{}", run.stderr);
    assert_eq!(page_files(&sandbox), "atlas.png");
    let sky = placed(&sandbox)["sky.jpg"].pixels(&sandbox);
    assert!(sky.iter().zip(sandbox.image("art/sky.jpg").iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn for_defold_an_exact_page_has_the_size_of_the_others() {
    let (sandbox, _) = mixed_art();
    sandbox.config(&("format = 'json,defold'\nimage-format = 'jpg'\n".to_owned() + &rule("font", "lossless = true")));
    sandbox.ok("build");
    assert_eq!(sandbox.image("out/atlas-2.png").dimensions(), sandbox.image("out/atlas.jpg").dimensions());
    assert_eq!(placed(&sandbox)["font.png"].pixels(&sandbox), glyph(9, 7, 1));
}

#[test]
fn phaser_takes_an_exact_page_beside_no_gpu_file() {
    let (sandbox, rules) = mixed_art();
    let options = "format = 'json,phaser'\nimage-format = 'bc3'";
    configure(&sandbox, options, &rules).exits(1, "build").says(&["font.png", "Phaser cannot", "atlas of their own"]);
    configure(&sandbox, options, &rule("*", "lossless = true")).ok("build");
    assert_eq!(placed(&sandbox)["font.png"].pixels(&sandbox), glyph(9, 7, 1));
}

#[test]
fn an_exact_page_stays_straight_beside_premultiplied_gpu_files() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, "format = 'json,monogame-extended'\nimage-format = 'bc3'", &rules).ok("build");
    let sprites = placed(&sandbox);
    assert_eq!(sprites["hero.png"].page["premultiplied"], true);
    assert_eq!(sprites["font.png"].page["premultiplied"], Value::Null);
    assert_eq!(sprites["font.png"].pixels(&sandbox), glyph(9, 7, 1));

    configure(&sandbox, "format = 'pixi'\nimage-format = 'jpg'\nalpha = 'premultiply'", &rules);
    sandbox.ok("build").reports(&["premultiplied-twice"]);
}

#[test]
fn unity_keeps_its_sprites_on_mixed_pages_without_a_layout_file() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, "format = 'json,unity'\npixel-format = 'RGBA4444'\nkeep-layout = false", &rules).ok("build");
    let files =
        |sandbox: &Sandbox| ["hero.png", "font.png", "sky.jpg"].map(|name| placed(sandbox)[name].file().to_owned());
    let before = files(&sandbox);
    let meta = sandbox.text("out/atlas-3.jpg.meta");
    assert!(meta.contains("name: sky") || meta.contains("name: \"sky\""), "{meta}");
    // By its name, the new background would take the page of the old one.
    sandbox.write("art/sea.jpg", jpeg_bytes(&photo(16, 16, 1)));
    sandbox.write("atlasmith.toml", sandbox.text("atlasmith.toml") + &rule("sea", "own-page = true")).ok("build");
    assert_eq!(files(&sandbox), before);
    assert_eq!(placed(&sandbox)["sea.jpg"].file(), "atlas-4.jpg");
    assert_eq!(sandbox.text("out/atlas-3.jpg.meta"), meta);
    sandbox.ok("build --check");
}
