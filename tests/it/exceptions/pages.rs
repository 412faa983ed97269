//! The keys that choose a sprite's page: `lossless` and `own-page`.

use super::*;

#[test]
fn a_lossless_sprite_is_exact_in_any_atlas() {
    for (options, files) in [
        ("", "atlas.png"),
        ("image-format = 'webp,png'", "atlas.png atlas.webp"),
        ("image-format = 'webp'\nquality = 50", "atlas-2.webp atlas.webp"),
        ("image-format = 'jpg'", "atlas-2.png atlas.jpg"),
        ("image-format = 'bc1,png'", "atlas-2.png atlas.bc1.ktx2 atlas.png"),
        ("pixel-format = 'RGB565'\ndither = true", "atlas-2.png atlas.png"),
        ("pixel-format = 'INDEXED8'\nalgorithm = 'grid'", "atlas-2.png atlas.png"),
    ] {
        let (sandbox, _) = mixed_art();
        sandbox.png("art/twin.png", &photo(24, 20, 50));
        sandbox.config(&format!("format = 'json'\n{options}\n{}", rule("{font,twin}", "lossless = true")));
        let run = sandbox.ok("build");
        assert!(!run.stderr.contains("alpha-dropped"), "{}", run.stderr);
        assert_eq!(page_files(&sandbox), files);
        let sprites = placed(&sandbox);
        assert_eq!(sprites["font.png"].pixels(&sandbox), glyph(9, 7, 1), "{options}");
        assert_eq!(sprites["twin.png"].pixels(&sandbox), photo(24, 20, 50), "{options}");
        assert_eq!(sprites["font.png"].page["format"], "RGBA8888");
    }
}

#[test]
fn the_map_of_a_lossless_sprite_is_exact_and_that_of_a_copy_is_encoded() {
    let (sandbox, rules) = mixed_art();
    sandbox.png("art/font_n.png", &glyph(9, 7, 2));
    configure(&sandbox, "format = 'json'\nimage-format = 'webp'\nquality = 80\nmap = 'normal=_n'", &rules).ok("build");
    let sprites = placed(&sandbox);
    assert_eq!(rebuild(&sandbox.image("out/atlas-2_n.webp"), &sprites["font.png"].entry), glyph(9, 7, 2));
    assert_eq!(sprites["sky.jpg"].file(), "atlas-3.jpg");
    assert_eq!(sprites["sky.jpg"].page["maps"]["normal"], "atlas-3_n.webp");
    assert_eq!(sandbox.image("out/atlas-3_n.webp").dimensions(), (64, 32));
}

#[test]
fn an_animation_goes_with_its_lossless_frame_unless_a_rule_parts_them() {
    let sandbox = Sandbox::new();
    for number in 1..=3 {
        sandbox.png(format!("art/run_{number}.png"), &glyph(6, 6, number));
    }
    sandbox.png("art/tree.png", &photo(8, 8, 0));
    let options = "format = 'json,pixi'\npixel-format = 'RGBA4444'";
    let exact = rule("run_2.png", "lossless = true");
    configure(&sandbox, options, &exact).ok("build").without_warnings();
    for number in 1..=3 {
        let frame = &placed(&sandbox)[&format!("run_{number}.png")];
        assert_eq!((frame.file(), frame.pixels(&sandbox)), ("atlas-2.png", glyph(6, 6, number)));
    }
    for line in ["lossless = false", "own-page = true"] {
        configure(&sandbox, options, &(exact.clone() + &rule("run_3.png", line)));
        sandbox.ok("build").reports(&["split-animation"]).says(&["a rule puts", "animation = false"]);
        assert_eq!(placed(&sandbox)["run_1.png"].file(), "atlas-2.png");
    }
}

#[test]
fn an_own_page_is_its_sprite_and_grows_only_as_it_must() {
    let art = on_canvas(45, 22, 3, 2, &pattern(30, 11, 1));
    for (options, size) in [
        ("format = 'json'\nborder = 3\npadding = 5\nalign = 8\nrotate = true\npieces = true", [45, 22]),
        ("format = 'json'\nalgorithm = 'grid'\nmipmaps = 1", [45, 22]),
        ("format = 'json'\npot = true", [64, 32]),
        ("format = 'json'\nimage-format = 'png,bc1'", [48, 24]),
        ("format = 'json,unity'", [48, 24]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.png("art/sky.png", &art).png("art/sky copy.png", &art).png("art/dot.png", &pattern(3, 3, 2));
        configure(&sandbox, &format!("max-size = 32\n{options}"), &rule("sky*", "own-page = true")).ok("build");
        sandbox.assert_rebuilds("art", "out");
        let sprites = placed(&sandbox);
        for name in ["sky.png", "sky copy.png"] {
            let sky = &sprites[name];
            assert_eq!((sky.file(), sky.rect(), sky.page_size()), ("atlas-2.png", [0, 0, 45, 22], size), "{options}");
        }
    }
}

#[test]
fn a_jpeg_is_copied_unless_it_needs_a_change() {
    let plain = jpeg_bytes(&photo(62, 32, 200));
    // An EXIF segment that says "turn by a half".
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x03\0\0\0\0\0\0";
    let turned = [&plain[..2], exif, &plain[2..]].concat();
    let without_end = plain[..plain.len() - 2].to_vec();
    let mut grey = Vec::new();
    DynamicImage::from(photo(62, 32, 0)).into_luma8().write_with_encoder(JpegEncoder::new(&mut grey)).unwrap();
    for (file, options, keys, pages, is_copied) in [
        (&plain, "", "", "atlas.jpg", true),
        (&plain, "image-format = 'webp,png'\nquality = 50\nmipmaps = 2", "", "atlas.jpg", true),
        (&plain, "image-format = 'jpg'\npixel-format = 'RGB565'\nhit-area = 'outline'", "", "atlas.jpg", true),
        (&plain, "image-format = 'bc1'", "lossless = true", "atlas.jpg", true),
        (&plain, "source-scale = 2", "scale = 2", "atlas.jpg", true),
        (&plain, "scale = [1, 0.5]", "", "atlas.jpg atlas@0.5x.png", true),
        (&grey, "", "", "atlas.jpg", true),
        (&grey, "engine = 'libgdx'", "", "atlas.png", false),
        (&plain, "", "scale = 0.5", "atlas.png", false),
        (&plain, "pot = true\nimage-format = 'webp'", "", "atlas.webp", false),
        (&plain, "image-format = 'bc1'", "", "atlas.bc1.ktx2", false),
        (&plain, "engine = 'raylib'", "", "atlas.png", false),
        (&turned, "", "", "atlas.png", false),
        (&without_end, "", "", "atlas.png", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("art/sky.jpeg", file);
        let rules = rule("sky", &format!("own-page = true\n{keys}"));
        configure(&sandbox, &format!("format = 'json'\n{options}"), &rules).ok("build");
        assert_eq!(page_files(&sandbox), pages, "{options} {keys}");
        assert_eq!(sandbox.files("out").values().any(|bytes| bytes == file), is_copied, "{options} {keys}");
    }
}

#[test]
fn a_copy_stands_beside_the_gpu_file_of_its_page() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, "format = 'json'\nimage-format = 'png,rgba8.dds'", &rules).ok("build");
    let files = sandbox.files("out");
    assert_eq!(files["atlas-2.jpg"], sandbox.files("art")["sky.jpg"]);
    let sky = sandbox.image("art/sky.jpg");
    let dds = &files["atlas-2.rgba8.dds"];
    assert!(dds[dds.len() - sky.len()..].iter().zip(sky.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn a_damaged_jpeg_is_not_copied_and_a_changed_one_is_copied_again() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, "", &rules).ok("build");
    let other = jpeg_bytes(&pattern(64, 32, 1));
    sandbox.write("art/sky.jpg", &other).ok("build");
    assert_eq!(sandbox.files("out")["atlas-2.jpg"], other);
    sandbox.write("art/sky.jpg", [&other[..other.len() / 2], b"\xff\xd9"].concat());
    sandbox.exits(1, "build").reports(&["damaged-file"]).says(&["sky.jpg"]);
}

#[test]
fn a_png_is_copied_if_it_is_opaque_and_the_page_would_be_such_a_png() {
    for (art, options, is_copied) in [
        (pattern(9, 9, 1), "", true),
        (pattern(9, 9, 1), "image-format = 'webp,png'", true),
        (glyph(9, 9, 1), "", false),
        (pattern(9, 9, 1), "pixel-format = 'RGB565'", false),
        (pattern(9, 9, 1), "image-format = 'webp'", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.png("art/a.png", &art);
        configure(&sandbox, &format!("format = 'json'\n{options}"), &rule("a", "own-page = true")).ok("build");
        assert_eq!(sandbox.files("out").get("atlas.png") == Some(&png_bytes(&art)), is_copied, "{options}");
        if !options.contains("565") {
            sandbox.assert_rebuilds("art", "out");
        }
    }
}

#[test]
fn single_page_refuses_a_rule_that_adds_a_page() {
    for keep in ["", "keep-layout = true"] {
        let (sandbox, _) = mixed_art();
        let options = format!("single-page = true\npixel-format = 'RGBA4444'\n{keep}");
        for key in ["lossless", "own-page"] {
            configure(&sandbox, &options, &rule("font", &format!("{key} = true")));
            sandbox.exits(1, "build").reports(&["conflicting-options"]).says(&["font.png", key, "single-page"]);
        }
        configure(&sandbox, &options, &rule("*", "lossless = true")).ok("build");
        assert_eq!(page_files(&sandbox), "atlas.png");
    }
}

#[test]
fn the_report_the_summary_and_the_memory_limit_count_each_page_as_what_it_is() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, "format = 'json'\nimage-format = 'bc1,webp'", &(rules + &rule("sky", "lossless = true")));
    for _built_and_cached in 0..2 {
        sandbox.ok("build").says(&[", 12x8, 64x32\n"]);
    }
    let report: Value = serde_json::from_str(&sandbox.ok("build --json").stdout).unwrap();
    let pages = report["atlases"][0]["pages"].as_array().unwrap();
    let files: Vec<&str> = pages.iter().map(|page| page["file"].as_str().unwrap()).collect();
    assert_eq!(files, ["atlas.bc1.ktx2", "atlas-2.png", "atlas-3.jpg", "atlas.webp", "atlas-2.webp"]);
    let area = |index: usize| number(&pages[index], "w") * number(&pages[index], "h");
    let needed = area(0) / 2 + 4 * area(1) + 4 * 64 * 32;
    sandbox.ok(&format!("build --max-memory {needed}B"));
    sandbox.exits(1, &format!("build --max-memory {}B", needed - 1)).reports(&["over-budget"]);
}

#[test]
fn mixed_pages_get_hashes_a_preview_and_can_be_unpacked() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, "format = 'json,html'\nimage-format = 'jpg'", &rules).ok("build");
    let preview = sandbox.text("out/atlas.html");
    let has = |page: u32, version: &str| preview.contains(&format!("data-page=\"{page}\" data-version=\"{version}\""));
    assert!((0..3).all(|page| has(page, "exact") && has(page, "jpg") == (page == 0)));
    sandbox.ok("unpack out/atlas-2.json out/atlas-3.json -o loose");
    assert_eq!(sandbox.image("loose/font.png"), glyph(9, 7, 1));
    assert_eq!(sandbox.names("loose").len(), 2);

    sandbox.ok("build --file-name {name}{page}.{hash}");
    let index = sandbox.text("out/atlas.index.json");
    let sprites = placed(&sandbox);
    assert!(sprites.values().all(|sprite| index.contains(sprite.file())), "{index}");
    assert_eq!(sandbox.files("out")[sprites["sky.jpg"].file()], sandbox.files("art")["sky.jpg"]);
    assert_eq!(sprites["font.png"].pixels(&sandbox), glyph(9, 7, 1));
}
