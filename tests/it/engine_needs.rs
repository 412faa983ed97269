//! What an engine needs follows from its format or from the option `engine`, and only a contradiction is refused.

use atlasmith::{Engine, Packer};
use image::imageops;
use proptest::prelude::*;

use crate::support::*;

/// Sprites of odd sizes, one of them unevenly trimmed and one translucent.
fn with_art() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/hero.png", &on_canvas(40, 31, 3, 9, &pattern(22, 19, 1)));
    sandbox.png("art/glass.png", &solid(13, 7, [200, 100, 50, 128])).png("art/rock.png", &pattern(29, 11, 2));
    sandbox
}

fn page_size(sandbox: &Sandbox, json: &str) -> [u32; 2] {
    ["w", "h"].map(|side| number(&sandbox.json(json)["atlas"], side))
}

fn all_engines() -> Vec<String> {
    let help = Sandbox::new().exits(2, "pack art --engine ?").stderr;
    let list = help.split_once("one of ").unwrap().1.split(", found").next().unwrap();
    let engines: Vec<String> = list.split(", ").map(str::to_owned).collect();
    assert!(engines.len() >= 23, "{help}");
    engines
}

#[test]
fn the_engine_brings_its_formats_and_conventions_and_the_user_overrides_each() {
    let sandbox = with_art();
    sandbox.config("engine = 'gdx'").ok("build").without_warnings();
    assert_eq!(sandbox.names("out"), ["atlas.gdx.atlas", "atlas.png"]);
    assert!(sandbox.text("out/atlas.gdx.atlas").contains("\nhero\n"));

    sandbox.config("engine = 'pixi'").ok("build").without_warnings();
    assert_eq!(sandbox.names("out"), ["atlas.pixi.json", "atlas.png"]);
    assert!(sandbox.json("out/atlas.pixi.json")["frames"]["hero.png"].is_object());

    // A setting of the top level wins over the engine of a table, and a flag over both.
    sandbox.write("atlasmith.toml", "format = 'json'\n[atlas.atlas]\ninput = 'art'\nengine = 'libgdx'").ok("build");
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["glass", "hero", "rock"]);
    sandbox.ok("build --no-trim-names");
    sandbox.assert_rebuilds("art", "out");
    sandbox.exits(2, "pack art --engine gdot").reports(&["invalid-value"]).says(&["`godot`"]);
}

#[test]
fn the_library_takes_an_engine() {
    let sandbox = with_art();
    let packer = Packer::new("a").input(sandbox.path("art")).engine(Engine::Spine);
    let hero = |packer: Packer| packer.pack().unwrap().pages[0].images[1].clone();
    assert_eq!((hero(packer.clone()).name.as_str(), hero(packer.clone()).is_trimmed), ("hero", false));
    assert!(hero(packer.trim(true)).is_trimmed);
}

#[test]
fn defold_gets_powers_of_two_and_a_warning_past_four_pages() {
    let sandbox = with_art();
    sandbox.write("game.project", "").ok("pack art --format defold,json").without_warnings();
    assert!(page_size(&sandbox, "out/atlas.json").iter().all(|side| side.is_power_of_two()));
    sandbox.assert_rebuilds("art", "out");
    sandbox
        .exits(2, "pack art --format defold --no-pot")
        .reports(&["unsupported-by-format"])
        .says(&["Defold", "--pot"]);
    let refusal = sandbox.exits(2, "pack art --engine defold --align 3").says(&["Defold needs --pot", "--align"]);
    assert!(!refusal.stderr.contains("drop --pot"), "{}", refusal.stderr);

    for index in 0..4 {
        sandbox.png(format!("big/{index}x.png"), &pattern(60, 60, index));
    }
    sandbox.ok("pack big --engine defold --max-size 100").without_warnings();
    sandbox.png("big/last.png", &pattern(60, 60, 9));
    sandbox.ok("pack big --engine defold --max-size 100").reports(&["too-many-pages"]).says(&["5 pages"]);
}

#[test]
fn spine_is_untrimmed_unless_the_user_says_so_and_tiled_always() {
    let sandbox = with_art();
    for format in ["spine", "tiled"] {
        sandbox.ok(&format!("pack art --format {format},json"));
        assert_eq!(sandbox.entry("out/atlas.json", "hero.png")["isTrimmed"], false);
    }
    sandbox.ok("pack art --format spine --trim");
    assert!(sandbox.text("out/atlas.spine.atlas").contains("offsets: 3, 3, 40, 31"));
    sandbox.exits(2, "pack art --format tiled --trim").reports(&["unsupported-by-format"]).says(&["--no-trim"]);
}

#[test]
fn engines_that_compress_on_import_get_sides_of_whole_blocks_around_the_same_layout() {
    for flags in ["--format unity,json", "--format monogame-extended,json", "--engine mlem"] {
        let sandbox = with_art();
        sandbox.png("art/hero.png", &pattern(22, 19, 1)).ok("pack art -o plain");
        let plain = page_size(&sandbox, "plain/atlas.json");
        assert!(plain.iter().any(|side| !side.is_multiple_of(4)), "the art shows nothing");
        sandbox.ok(&format!("pack art {flags}"));
        assert_eq!(page_size(&sandbox, "out/atlas.json"), plain.map(|side| side.next_multiple_of(4)), "{flags}");
        assert_eq!(sandbox.json("out/atlas.json")["atlasImages"], sandbox.json("plain/atlas.json")["atlasImages"]);

        sandbox.ok(&format!("pack art {flags} -o small --max-size 47 --align 3"));
        assert!(page_size(&sandbox, "small/atlas.json").iter().all(|side| side.is_multiple_of(12) && *side <= 47));
    }
}

#[test]
fn a_new_sprite_sends_no_other_to_another_page_of_unity() {
    let sandbox = Sandbox::new();
    for index in 0..12 {
        sandbox.png(format!("art/{index}x.png"), &pattern(20 + index, 31 - index, index));
    }
    let pack = "pack art --format unity,json --max-size 64";
    sandbox.ok(pack);
    let first_page = sandbox.sprite_names("out/atlas.json");
    sandbox.png("art/new.png", &pattern(50, 50, 20)).ok(pack).without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json"), first_page);
    // A grid cannot keep its layout, so the default gives way.
    sandbox.ok("pack art -o grid --format unity --algorithm grid");
}

#[test]
fn with_the_engine_mlem_a_flipped_sprite_stays_in_place() {
    let sandbox = with_art();
    sandbox.png("art/blank.png", &solid(8, 5, CLEAR)).ok("pack art --engine mlem");
    sandbox.assert_rebuilds("art", "out");
    for name in ["hero.png", "blank.png"] {
        let entry = sandbox.entry("out/atlas.json", name);
        assert_eq!(entry["isTrimmed"], true);
        // MLEM flips the pixels within their rectangle, and leaves the rectangle where it is.
        let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| number(&entry, key));
        let mut page = sandbox.image("out/atlas.png");
        let flipped = imageops::rotate180(&cut(&page, x, y, w, h));
        imageops::replace(&mut page, &flipped, x.into(), y.into());
        assert!(rebuild(&page, &entry) == imageops::rotate180(&sandbox.image(&format!("art/{name}"))), "{name}");
    }
}

#[test]
fn a_codec_takes_the_container_that_the_engine_loads_best() {
    let sandbox = with_art();
    for (flags, file) in [
        ("bc7", "bc7.ktx2"),
        ("bc7 --engine pixi", "bc7.dds"),
        ("etc2 --engine pixi", "etc2.ktx"),
        ("bc7 --engine phaser", "bc7.ktx"),
        ("bc1 --engine love", "bc1.dds"),
        ("astc4x4 --format libgdx", "astc4x4.ktx"),
        ("bc3 --engine spine", "bc3.ktx"),
        ("bc3 --engine cocos", "bc3.dds"),
        ("etc2 --engine cocos", "etc2.ktx"),
        ("bc7 --engine bevy", "bc7.zst.ktx2"),
        ("astc4x4 --engine godot", "astc4x4.zst.ktx2"),
        ("bc7 --format godot,love", "bc7.dds"),
        ("bc7 --format love,libgdx", "bc7.ktx"),
        ("png,bc7 --engine unity", "bc7.ktx2"),
    ] {
        sandbox.ok(&format!("pack art --image-format {flags}"));
        assert!(sandbox.path(format!("out/atlas.{file}")).is_file(), "{flags}: {:?}", sandbox.names("out"));
    }
}

#[test]
fn a_page_that_the_engine_cannot_load_is_refused_with_those_that_it_can() {
    let sandbox = with_art();
    for (flags, fix) in [
        ("bc1.ktx --format love", "bc1.dds"),
        ("bc7.dds --format spine", "bc7.ktx"),
        ("bc7.ktx2 --format spine", "bc7.ktx"),
        ("bc3.ktx --format cocos", "bc3.dds"),
        ("bc7 --format cocos", "png, jpg, webp, bc1, bc3, etc2"),
        ("webp --format sparrow", "png, jpg"),
        ("webp --format libgdx", "png, jpg"),
        ("bc7.ktx --format monogame-extended", "png"),
        ("bc7 --engine mlem", "png"),
        ("webp --engine mlem", "png, jpg, bc1, bc3"),
        ("bc3 --engine mlem --alpha clear", "--alpha"),
        ("bc3 --engine raylib --mipmaps 1", "drop --mipmaps"),
        ("etc2 --engine cocos --mipmaps 1", "drop --mipmaps"),
        ("webp --engine cocos --alpha premultiply", "drop --alpha"),
        ("png --engine flixel --alpha premultiply", "drop --alpha"),
        ("png --engine starling --alpha premultiply", "--alpha"),
        ("bc7 --engine sdl", "png, jpg, webp"),
        ("bc7 --engine macroquad", "png"),
        ("bc7.dds --format love --flip-y", "--no-flip-y"),
        ("etc2 --format libgdx --flip-y", "--no-flip-y"),
        ("bc7 --format phaser --no-flip-y", "--flip-y"),
        ("bc7 --format phaser --alpha bleed", "--alpha"),
        ("bc7 --format phaser --mipmaps 1 --no-pot", "--pot"),
    ] {
        sandbox.exits(2, &format!("pack art --image-format {flags}")).reports(&["unsupported-by-format"]).says(&[fix]);
    }
    sandbox.ok("pack art --image-format bc7.ktx2 --format mlem");
    sandbox.ok("pack art --image-format webp --format spine");
}

#[test]
fn a_dds_has_what_monogame_raylib_and_axmol_look_for() {
    let sandbox = with_art();
    sandbox.ok("pack art --engine mlem --image-format bc3").reports(&["visible-loss"]);
    assert_eq!(sandbox.json("out/atlas.json")["atlas"]["premultiplied"], true);

    sandbox.ok("pack art --engine raylib --image-format bc1");
    let has_alpha_and_four_cc = [5, 0, 0, 0];
    assert_eq!(sandbox.files("out")["atlas.bc1.dds"][80..84], has_alpha_and_four_cc);

    sandbox.png("art/wide.png", &pattern(120, 8, 3)).ok("pack art --format cocos,json --image-format bc3 --mipmaps 1");
    assert_eq!(page_size(&sandbox, "out/atlas.json"), [128, 128]);
    assert!(!sandbox.text("out/atlas.plist").contains("pixelFormat"));
}

#[test]
fn two_formats_that_disagree_are_both_named() {
    let sandbox = with_art();
    for (flags, first, second) in [
        ("--image-format bc7", "pixi", "phaser"),
        ("--image-format bc1", "libgdx", "love"),
        ("--image-format bc3", "monogame-extended", "love"),
        ("--rotate", "pixi", "libgdx"),
    ] {
        let refusal = sandbox.exits(2, &format!("pack art --format {second},json,{first} {flags}"));
        refusal.reports(&["conflicting-options"]).says(&[first, second, "build them apart"]);
    }
}

#[test]
fn only_an_engine_that_cannot_play_across_pages_is_named() {
    let sandbox = Sandbox::new();
    for frame in 0..3 {
        sandbox.png(format!("art/run_{frame}.png"), &pattern(30, 30, frame));
    }
    sandbox.ok("pack art --max-size 40 --format json,mlem,phaser,godot,love").without_warnings();
    sandbox.ok("pack art --max-size 40 --engine pixi").reports(&["split-animation"]).says(&["PixiJS"]);
}

#[test]
fn every_engine_builds_with_no_other_option() {
    let sandbox = with_art();
    sandbox.write("game.project", "");
    for engine in all_engines() {
        sandbox.ok(&format!("pack art --engine {engine} -o {engine}")).without_warnings();
        assert!(sandbox.names(&engine).len() >= 2, "{engine}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    /// A refusal blames only what the user has typed, and whatever is built gives the art back.
    #[test]
    fn an_engine_combines_with_any_options_or_says_why_not(
        engine in any::<prop::sample::Index>(),
        flags in prop::sample::subsequence(&[
            "--pot", "--mipmaps 2", "--align 3", "--max-size 70", "--algorithm grid", "--square", "--no-trim", "--border 3",
            "--oversize own-page", "--trim-symmetric", "--keep-layout", "--image-format png,bc3", "--rotate", "--mesh",
        ], 0..4),
    ) {
        static ENGINES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(all_engines);
        let sandbox = with_art();
        let command = format!("pack art --engine {} --format json --no-trim-names {}", engine.get(&ENGINES), flags.join(" "));
        let output = sandbox.command(&command).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        if output.status.success() {
            sandbox.assert_rebuilds("art", "out");
        } else {
            let fix = stderr.rsplit_once("; ").unwrap().1;
            prop_assert!(flags.iter().any(|flag| fix.contains(flag.split(' ').next().unwrap())), "{command}: {stderr}");
            prop_assert!(!sandbox.path("out").exists());
        }
    }
}
