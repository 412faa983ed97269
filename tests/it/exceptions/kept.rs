//! In a kept layout, a sprite that gains or loses an exception moves alone.

use super::*;

const KEPT: &str = "format = 'json'\nkeep-layout = true\nimage-format = 'webp'\nquality = 90\nallow = 'repack-advised'";

/// The stem of each sprite's page, and its rectangle there.
fn places(sandbox: &Sandbox) -> BTreeMap<String, (String, [u32; 4])> {
    let place = |sprite: Placed| (sprite.file().split('.').next().unwrap().to_owned(), sprite.rect());
    placed(sandbox).into_iter().map(|(name, sprite)| (name, place(sprite))).collect()
}

#[test]
fn only_the_sprite_whose_exception_changes_moves() {
    for (name, keys, page) in [
        ("hero.png", "lossless = true", "atlas-2"),
        ("tree.png", "lossless = true", "atlas-2"),
        ("hero.png", "own-page = true", "atlas-4"),
        ("font.png", "lossless = false", "atlas"),
        ("sky.jpg", "own-page = false", "atlas"),
        ("sky.jpg", "lossless = true", "atlas-3"),
        ("hero.png", "wrap = 'repeat'", "atlas"),
    ] {
        let (sandbox, rules) = mixed_art();
        configure(&sandbox, KEPT, &rules).ok("build");
        let mut before = places(&sandbox);
        let run = configure(&sandbox, KEPT, &(rules + &rule(name, keys))).ok("build");
        assert!(keys.contains("wrap") || !run.stderr.contains("sprites-moved"), "{}", run.stderr);
        let mut after = places(&sandbox);
        before.remove(name);
        assert_eq!(after.remove(name).unwrap().0, page, "{name}: {keys}");
        assert_eq!(after, before, "{name}: {keys}");
        sandbox.ok("build --check");
    }
}

#[test]
fn pages_keep_their_numbers_as_backgrounds_come_and_go() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, KEPT, &(rules + &rule("*.jpg", "own-page = true"))).ok("build");
    let layout = sandbox.text("out/atlas.layout");
    assert!(layout.contains("page 2 width 9 lossless\npage 3 width 64 own-page\n"), "{layout}");
    let before = places(&sandbox);
    sandbox.write("art/air.jpg", jpeg_bytes(&photo(8, 8, 1))).write("art/sky2.jpg", &sandbox.files("art")["sky.jpg"]);
    sandbox.png("art/dot.png", &photo(2, 2, 0)).ok("build");
    let after = places(&sandbox);
    assert!(before.iter().all(|(name, place)| after[name] == *place), "{after:?}");
    assert_eq!(["air.jpg", "sky2.jpg", "dot.png"].map(|name| &after[name].0), ["atlas-4", "atlas-3", "atlas"]);

    // One of two equal backgrounds changes, and gives way to the other.
    sandbox.write("art/sky.jpg", jpeg_bytes(&photo(30, 70, 3))).ok("build");
    let after = places(&sandbox);
    assert_eq!((&*after["sky2.jpg"].0, &*after["sky.jpg"].0), ("atlas-3", "atlas-5"));
}

#[test]
fn nothing_moves_when_the_atlas_becomes_exact() {
    let (sandbox, rules) = mixed_art();
    configure(&sandbox, KEPT, &rules).ok("build");
    let before = places(&sandbox);
    for options in [&KEPT.replace("quality = 90", ""), KEPT] {
        configure(&sandbox, options, &rules).ok("build");
        assert_eq!(places(&sandbox), before);
    }
}
