//! The keys that change a sprite: `scale`, `filter`, `trim-threshold`, `rotate` and `wrap`.

use atlasmith::{Filter, Packer, Rule, Wrap};
use image::imageops::{self, FilterType};

use super::*;

fn enlarged(image: &RgbaImage, times: u32) -> RgbaImage {
    imageops::resize(image, image.width() * times, image.height() * times, FilterType::Nearest)
}

#[test]
fn a_scaled_sprite_is_what_the_option_would_make_it_and_the_others_stay() {
    let sandbox = Sandbox::new();
    let small = on_canvas(10, 8, 2, 1, &pattern(6, 5, 1));
    sandbox.png("art/big.png", &enlarged(&small, 4)).png("art/big_g.png", &enlarged(&pattern(10, 8, 2), 4));
    sandbox.png("art/panel.png", &enlarged(&pattern(6, 6, 3), 4)).png("art/other.png", &pattern(8, 8, 4));
    let options = "scale = [1, 0.5]\nmap = 'glow=_g'\nhit-area = 'outline'\nmesh = true\nformat = 'json,css'";
    let shapes = rule("big", "pivot = '8px,16px'") + &rule("panel", "nine-slice = 8");
    configure(&sandbox, options, &(shapes.clone() + &rule("{big,panel}", "scale = 0.5"))).ok("build");

    let half = placed_at(&sandbox, 0.5);
    assert_eq!(half["big.png"].pixels(&sandbox), small);
    let map = rebuild(&sandbox.image("out/atlas@0.5x_g.png"), &half["big.png"].entry);
    assert_eq!(map, on_canvas(10, 8, 2, 1, &cut(&pattern(10, 8, 2), 2, 1, 6, 5)));
    let mut by_rule = placed(&sandbox);
    assert_eq!(by_rule["big.png"].pixels(&sandbox), enlarged(&small, 2));
    assert_eq!(by_rule["other.png"].pixels(&sandbox), pattern(8, 8, 4));
    assert!(sandbox.text("out/atlas.css").contains("width: 12px; height: 12px"), "{}", sandbox.text("out/atlas.css"));

    configure(&sandbox, options, &shapes).ok("build");
    let mut by_option = placed_at(&sandbox, 0.5);
    for name in ["big.png", "panel.png"] {
        let [of_rule, of_option] = [&mut by_rule, &mut by_option].map(|all| {
            let mut entry = all.remove(name).unwrap().entry;
            entry.as_object_mut().unwrap().retain(|key, _| !["x", "y", "verticesUV"].contains(&key.as_str()));
            entry["mesh"].as_object_mut().map(|mesh| mesh.remove("verticesUV"));
            entry
        });
        assert_eq!(of_rule, of_option);
    }
}

#[test]
fn a_bad_value_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(300, 2, 0));
    for line in ["scale = 0", "scale = nan", "scale = [1, 2]", "wrap = 'tile'", "trim-threshold = 256", "own-page = 3"]
    {
        sandbox.config(&rule("a", line)).exits(1, "build").reports(&["invalid-value"]).says(&["atlasmith.toml:5"]);
    }
    sandbox.config(&rule("a", "scale = 64")).exits(1, "build").reports(&["past-limit"]).says(&["a.png", "19200x128"]);
}

#[test]
fn the_filter_and_the_threshold_of_a_rule_apply_to_its_sprites_alone() {
    let sandbox = Sandbox::new();
    let mut art = solid(8, 8, [9, 9, 9, 10]);
    imageops::replace(&mut art, &pattern(3, 4, 1), 2, 3);
    sandbox.png("art/a.png", &art).png("art/b.png", &art);
    sandbox.config(&("scale = 2\n".to_owned() + &rule("a", "filter = 'nearest'\ntrim-threshold = 10"))).ok("build");
    let sprites = placed_at(&sandbox, 2.0);
    assert_eq!(sprites["a.png"].pixels(&sandbox), enlarged(&on_canvas(8, 8, 2, 3, &pattern(3, 4, 1)), 2));
    assert_eq!(sprites["b.png"].rect()[2..], [16, 16]);
    assert_ne!(sprites["b.png"].pixels(&sandbox), enlarged(&art, 2));

    // As with the option, the threshold also decides what joins islands.
    imageops::replace(&mut art, &pattern(1, 1, 2), 7, 0);
    sandbox.png("art/a.png", &art).png("art/b.png", &art);
    sandbox.config(&("slice = 'islands'\n".to_owned() + &rule("a", "trim-threshold = 10"))).ok("build");
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["a_0.png", "a_1.png", "b_0.png"]);
}

#[test]
fn a_rule_decides_which_sprites_rotate() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(4, 30, 1)).png("art/b.png", &pattern(30, 4, 2));
    for (formats, angle) in [("json", 90), ("json,libgdx", 270)] {
        let options = format!("format = '{formats}'\nmax-size = '32x16'");
        configure(&sandbox, &options, &rule("a", "rotate = true")).ok("build");
        assert_eq!(placed(&sandbox)["a.png"].entry["rotation"], angle);
        sandbox.assert_rebuilds("art", "out");
    }
    let options = "format = 'json'\nmax-size = '32x16'\nrotate = true";
    configure(&sandbox, options, &rule("a", "rotate = false")).exits(1, "build").reports(&["sprite-too-large"]);

    for (options, cause) in [
        ("format = 'godot'", "godot cannot express rotation"),
        ("format = 'pixi,libgdx'", "counter-clockwise"),
        ("format = 'json'\nmap = 'normal=_n'", "normal map"),
    ] {
        configure(&sandbox, options, &rule("a", "rotate = true")).exits(1, "build").says(&["a.png", cause]);
        configure(&sandbox, options, &rule("of/another/atlas", "rotate = true")).ok("build");
    }
}

#[test]
fn for_unreal_a_sprite_with_an_unnamed_pivot_stays_upright() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(4, 30, 1)).png("art/b.png", &pattern(30, 4, 2));
    for (pivot, rotated) in [("bottom-center", 1), ("0.25,1", 0)] {
        sandbox.ok(&format!("pack art --format json,unreal --rotate --no-keep-layout --pivot {pivot}"));
        let count = placed(&sandbox).values().filter(|sprite| sprite.entry["rotation"] == 90).count();
        assert_eq!(count, rotated, "{pivot}");
    }
}

#[test]
fn the_extrusion_continues_a_tile_and_its_map() {
    for wrap in ["repeat", "mirror"] {
        for (options, depth) in
            [("", 1), ("extrude = 9", 9), ("mipmaps = 2", 4), ("rotate = true\nmax-size = '60x11'\nextrude = 2", 2)]
        {
            let sandbox = Sandbox::new();
            let tile = on_canvas(7, 13, 0, 2, &pattern(6, 11, 1));
            sandbox.png("art/tile.png", &tile).png("art/twin.png", &tile).png("art/other.png", &pattern(5, 5, 2));
            sandbox.png("art/tile_g.png", &pattern(7, 13, 3)).png("art/twin_g.png", &pattern(7, 13, 3));
            let rules = rule("tile", &format!("wrap = '{wrap}'")) + &rule("twin", "trim = false");
            configure(&sandbox, &format!("format = 'json'\nmap = 'glow=_g'\n{options}"), &rules).ok("build");
            let sprites = placed(&sandbox);
            let placed = &sprites["tile.png"];
            assert_eq!(placed.pixels(&sandbox), tile);
            assert_eq!(placed.entry["isTrimmed"], false);
            assert_eq!(placed.entry["rotation"] == 90, options.contains("rotate"));
            assert_ne!(placed.rect(), sprites["twin.png"].rect());
            for file in ["out/atlas.png", "out/atlas_g.png"] {
                assert_continues(&sandbox.image(file), placed.rect(), depth, wrap);
            }
        }
    }
}

#[test]
fn an_enlarged_tile_is_the_middle_of_its_enlarged_tiling() {
    let sandbox = Sandbox::new();
    let tile = pattern(5, 4, 1);
    let mut tiling = RgbaImage::new(15, 12);
    imageops::tile(&mut tiling, &tile);
    sandbox.png("art/tile.png", &tile).png("art/tiling.png", &tiling);
    sandbox.png("art/tile_g.png", &tile);
    sandbox.config(&("map = 'glow=_g'\n".to_owned() + &rule("*", "scale = 3") + &rule("tile", "wrap = 'repeat'")));
    sandbox.ok("build");
    let middle = cut(&sandbox.sprite("tiling.png"), 15, 12, 15, 12);
    assert_eq!(sandbox.sprite("tile.png"), middle);
    assert_eq!(rebuild(&sandbox.image("out/atlas_g.png"), &sandbox.entry("out/atlas.json", "tile.png")), middle);
}

#[test]
fn colour_bleeds_across_the_seam_of_a_tile() {
    let sandbox = Sandbox::new();
    sandbox.png("art/tile.png", &on_canvas(16, 2, 0, 0, &solid(1, 2, RED)));
    sandbox.config(&rule("tile", "wrap = 'repeat'")).ok("build");
    let [x, y, w, _] = placed(&sandbox)["tile.png"].rect();
    assert_eq!(sandbox.image("out/atlas.png")[(x + w - 1, y)].0, [255, 0, 0, 0]);
}

#[test]
fn the_setters_give_what_the_keys_give() {
    let (sandbox, rules) = mixed_art();
    let keys = "scale = 2\nfilter = 'nearest'\ntrim-threshold = 3\nrotate = true\nwrap = 'mirror'";
    configure(&sandbox, "format = 'json'\nimage-format = 'jpg'", &(rules + &rule("tree", keys))).ok("build");
    let packed = Packer::new("atlas")
        .input(sandbox.path("art"))
        .input_types([atlasmith::InputType::All])
        .format([atlasmith::Format::Json])
        .image_format([atlasmith::ImageFormat::JPG])
        .rule(Rule::new("font").lossless(true))
        .rule(Rule::new("sky").own_page(true))
        .rule(Rule::new("tree").scale(2.0).filter(Filter::Nearest).trim_threshold(3).rotate(true).wrap(Wrap::Mirror))
        .pack()
        .unwrap();
    let names: Vec<&str> = packed.pages.iter().map(|page| page.atlas.name.as_str()).collect();
    assert_eq!(names, ["atlas.jpg", "atlas-2.png", "atlas-3.jpg"]);
    let written = sandbox.files("out");
    assert!(packed.pages.iter().all(|page| page.png == written[&page.atlas.name]));
    assert!(packed.files.iter().all(|(name, bytes)| *bytes == written[name]));
}

#[test]
fn a_scale_for_a_whole_animation_is_held_to_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(1024, 1024, [9, 9, 9, 255]));
    sandbox.config("[[animation]]\nname = 'spin'\nframes = ['a.png']\n[[rule]]\nmatch = 'spin'\nscale = 64");
    sandbox.exits(1, "build").reports(&["past-limit"]).says(&["a.png"]);
}
