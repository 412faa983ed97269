//! The exceptions in random mixtures with each other and with the other features.

use image::imageops::{self, FilterType};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;

/// A sprite, and the keys of its rule.
#[derive(Clone, Debug)]
struct Art {
    size: [u32; 2],
    /// Sprites with the same size and seed are equal.
    seed: u32,
    is_frame: bool,
    is_lossless: bool,
    has_own_page: bool,
    wrap: &'static str,
    scale: u32,
    rotates: bool,
}

impl Art {
    fn name(&self, index: usize) -> String {
        if self.is_frame { format!("run_{index}.png") } else { format!("{index}th.png") }
    }

    /// A hook with a transparent border on two sides, which gains by being cut into pieces.
    fn image(&self) -> RgbaImage {
        let [w, h] = self.size;
        let mut image = on_canvas(w, h, 1, 1, &glyph(w, h, self.seed));
        imageops::replace(&mut image, &RgbaImage::new(w, h), 4, 4);
        image
    }

    fn keys(&self) -> String {
        let Self { has_own_page, wrap, scale, rotates, .. } = self;
        let lossless = if self.is_lossless { "lossless = true" } else { "" };
        format!("{lossless}\nown-page = {has_own_page}\nwrap = '{wrap}'\nscale = {scale}\nrotate = {rotates}")
    }
}

fn art() -> impl Strategy<Value = Art> {
    let size = select(&[[2, 2], [5, 22], [21, 6], [20, 20], [13, 9]][..]);
    let wrap = select(&["none", "none", "repeat", "mirror"][..]);
    let flags = (any::<bool>(), prop::bool::weighted(0.3), prop::bool::weighted(0.25), any::<bool>());
    (size, 0..2u32, wrap, 1..3u32, flags).prop_map(|(size, seed, wrap, scale, flags)| {
        let (is_frame, is_lossless, has_own_page, rotates) = flags;
        Art { size, seed, is_frame, is_lossless, has_own_page, wrap, scale, rotates }
    })
}

const OPTIONS: &[&str] = &[
    "pieces = true\npiece-cost = 1",
    "mesh = true",
    "mipmaps = 1",
    "pot = true",
    "border = 2",
    "extrude = 2",
    "dedupe = false",
    "keep-layout = true",
    "oversize = 'own-page'",
    "file-name = '{name}{page}.{hash}'",
];

/// Options for pages that are exact, and then for some that are not.
const PAGES: &[&str] =
    &["", "pixel-format = 'RGBA4444'", "image-format = 'webp'\nquality = 70", "image-format = 'bc3'"];

fn build(sandbox: &Sandbox, options: &str, art: &[Art]) {
    let mut rules = String::new();
    for (index, sprite) in art.iter().enumerate() {
        sandbox.png(format!("art/{}", sprite.name(index)), &sprite.image());
        rules += &rule(&sprite.name(index), &sprite.keys());
    }
    configure(sandbox, &format!("format = 'json'\nfilter = 'nearest'\nmax-size = 64\n{options}"), &rules).ok("build");
}

fn assert_keeps_the_rules(sandbox: &Sandbox, art: &[Art], is_exact: bool) {
    let sprites = placed(sandbox);
    assert_eq!(sprites.len(), art.len());
    for (index, sprite) in art.iter().enumerate() {
        let placed = &sprites[&sprite.name(index)];
        let [w, h] = sprite.size.map(|side| side * sprite.scale);
        assert_eq!([number(&placed.entry, "srcW"), number(&placed.entry, "srcH")], [w, h]);
        assert!(sprite.rotates || placed.entry["rotation"].is_null());
        if sprite.has_own_page {
            assert_eq!(placed.rect(), [0, 0, w, h]);
            assert!(sprites.values().all(|other| other.file() != placed.file() || other.rect() == placed.rect()));
        } else {
            assert!(placed.page_size().iter().all(|&side| side <= 64));
        }
        if is_exact || sprite.is_lossless {
            assert_eq!(placed.pixels(sandbox), imageops::resize(&sprite.image(), w, h, FilterType::Nearest));
            if sprite.wrap != "none" && !sprite.has_own_page {
                assert_continues(&sandbox.image(&format!("out/{}", placed.file())), placed.rect(), 1, sprite.wrap);
            }
        }
    }
    sandbox.ok("build --check");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_sprite_gets_what_its_rule_asks_for_before_and_after_a_change(
        mut art in prop::collection::vec(art(), 1..10),
        changed in art(),
        options in subsequence(OPTIONS, 0..5),
        pages in select(PAGES),
    ) {
        let sandbox = Sandbox::new();
        let options = format!("{}\n{pages}", options.join("\n"));
        build(&sandbox, &options, &art);
        assert_keeps_the_rules(&sandbox, &art, pages.is_empty());
        let before = placed(&sandbox);

        art[0] = Art { is_frame: art[0].is_frame, ..changed };
        build(&sandbox, &options, &art);
        assert_keeps_the_rules(&sandbox, &art, pages.is_empty());

        if options.contains("keep-layout") && !options.contains("pieces") {
            let after = placed(&sandbox);
            // The frames of an animation follow one that becomes lossless.
            for (index, sprite) in art.iter().enumerate().skip(1).filter(|(_, sprite)| !sprite.is_frame) {
                let [old, new] = [&before, &after].map(|all| &all[&sprite.name(index)]);
                prop_assert_eq!(old.file().split('.').next(), new.file().split('.').next());
                prop_assert_eq!(old.rect(), new.rect());
            }
        }
    }
}
