//! Pages and placements: examples, and properties over random sprites and options.

use atlasmith::{Algorithm, Alpha, AtlasImage, Effort, ErrorKind, Format, Packed, Packer};
use image::{Rgba, RgbaImage};
use proptest::prelude::*;

use crate::support::*;

/// Distinct opaque sprites of these sizes, with names that form no animation.
fn packer_of(sizes: impl IntoIterator<Item = (u32, u32)>) -> Packer {
    let add = |packer: Packer, (at, (w, h))| packer.image(format!("{at}x"), w, h, pattern(w, h, at).as_raw());
    (0..).zip(sizes).fold(Packer::new("atlas"), add)
}

fn page_sizes(packer: &Packer) -> Vec<(u32, u32)> {
    packer.pack().unwrap().pages.iter().map(|page| (page.atlas.w, page.atlas.h)).collect()
}

fn area(packed: &Packed) -> u32 {
    packed.pages.iter().map(|page| page.atlas.w * page.atlas.h).sum()
}

/// The same sizes on every run.
fn mixed_sizes(count: u32, least: u32, most: u32) -> Vec<(u32, u32)> {
    let side = |seed: u32| {
        least + (seed.wrapping_mul(seed ^ 0x5bd1_e995).wrapping_mul(0x9E37_79B1) >> 16) % (most - least + 1)
    };
    (0..count).map(|at| (side(2 * at + 1), side(2 * at + 2))).collect()
}

#[test]
fn a_second_page_is_no_larger_than_it_must_be() {
    let sandbox = Sandbox::new();
    sandbox.png("art/full.png", &pattern(64, 64, 0)).png("art/small.png", &pattern(5, 3, 1));
    sandbox.ok("pack art --max-size 64").says(&["2 pages (64x64, 5x3)"]);
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn sprites_too_large_for_a_page_are_all_named() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(40, 3, 0)).png("art/b.png", &on_canvas(99, 9, 1, 1, &pattern(33, 2, 1)));
    let finished =
        sandbox.png("art/c.png", &on_canvas(99, 9, 1, 1, &pattern(32, 2, 2))).exits(1, "pack art --max-size 32");
    assert!(
        !finished
            .reports(&["sprite-too-large"])
            .says(&["a.png: 40x3", "b.png: 33x2", "--max-size"])
            .stderr
            .contains("c.png")
    );
}

#[test]
fn the_size_that_a_single_page_asks_for_is_enough() {
    for pot in [false, true] {
        let packer = packer_of(mixed_sizes(40, 5, 40)).single_page(true).pot(pot);
        let error = packer.clone().max_size(64, 64).pack().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DoesNotFit);
        let message = error.to_string();
        let (w, h) = message.split('"').nth(1).unwrap().split_once('x').unwrap();
        assert_eq!(page_sizes(&packer.max_size(w.parse().unwrap(), h.parse().unwrap())).len(), 1, "{message}");
        assert!(pot || w == h, "{message}");
    }
}

#[test]
fn equal_tiles_pack_without_waste() {
    let tiles = |count| packer_of(vec![(16, 16); count]).padding(0).extrude(0);
    assert_eq!(area(&tiles(240).pack().unwrap()), 240 * 256);
    assert_eq!(page_sizes(&tiles(64).pot(true)), [(128, 128)]);
    assert_eq!(page_sizes(&tiles(10).square(true)), [(64, 64)]);
    assert_eq!(page_sizes(&tiles(33).max_size(64, 64)), [(64, 64), (64, 64), (16, 16)]);
}

#[test]
fn mixed_sizes_pack_tightly_and_more_effort_is_never_looser() {
    let sizes = mixed_sizes(300, 8, 70);
    let needed: u32 = sizes.iter().map(|(w, h)| w * h).sum();
    let packer = packer_of(sizes).padding(0).extrude(0);
    let [fast, default] =
        [Effort::Fast, Effort::Default].map(|effort| area(&packer.clone().effort(effort).pack().unwrap()));
    assert!(
        default <= fast && fast < needed + needed / 25 && default < needed + needed / 60,
        "{fast}, {default} for {needed}"
    );
    assert!(area(&packer.max_size(256, 256).pack().unwrap()) < needed + needed / 20);
}

#[test]
fn frames_of_much_the_same_size_pack_tightly() {
    let sizes = mixed_sizes(600, 40, 56);
    let cells: u32 = sizes.iter().map(|(w, h)| (w + 2) * (h + 2)).sum();
    let [(w, h)] = page_sizes(&packer_of(sizes))[..] else { panic!("more than one page") };
    assert!(f64::from(cells) > 0.987 * f64::from((w + 2) * (h + 2)), "{w}x{h} for {cells}");
}

#[test]
fn equally_tall_neighbours_lie_side_by_side_on_a_large_page() {
    let sizes = (0..400).map(|at| (40 + at % 4 * 7, 50 + at / 4 % 25));
    let packed = packer_of(sizes).pack().unwrap();
    let follows = |pair: &&[AtlasImage]| (pair[0].x + pair[0].w + 2, pair[0].y) == (pair[1].x, pair[1].y);
    assert!(packed.pages[0].images.windows(2).filter(follows).count() >= 150);
}

#[test]
fn a_power_of_two_is_split_only_on_request() {
    let packer = packer_of(vec![(62, 62); 17]).pot(true);
    assert_eq!(page_sizes(&packer), [(512, 256)]);
    assert_eq!(page_sizes(&packer.pot_split(true)), [(256, 256), (64, 64)]);
}

#[test]
fn a_grid_has_equal_cells_in_name_order() {
    let packed = packer_of([(4, 8), (10, 3), (6, 6), (1, 1)]).algorithm(Algorithm::Grid).pack().unwrap();
    let corners: Vec<_> = packed.pages[0].images.iter().map(|image| (image.x, image.y)).collect();
    assert_eq!(corners, [(0, 0), (12, 0), (0, 10), (12, 10)]);
    assert_eq!((packed.pages[0].atlas.w, packed.pages[0].atlas.h), (22, 18));
}

#[test]
fn guillotine_states_its_limit() {
    let error = packer_of(vec![(2, 2); 10_001]).dedupe(false).algorithm(Algorithm::Guillotine).pack().unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "past-limit");
    assert!(error.to_string().contains("10000"), "{error}");
}

#[test]
fn a_frame_that_two_animations_share_is_repeated_only_if_it_must_be() {
    let frames = [("a_1", 0), ("a_2", 1), ("a_3", 2), ("b_1", 0), ("b_2", 3), ("b_3", 4)];
    let packer = frames
        .into_iter()
        .fold(Packer::new("x"), |packer, (name, seed)| packer.image(name, 8, 8, pattern(8, 8, seed).as_raw()));
    assert_eq!(page_sizes(&packer.clone().max_size(48, 8)), [(48, 8)]);
    let packed = packer.max_size(38, 8).pack().unwrap();
    let names = |page: usize| packed.pages[page].images.iter().map(|image| &image.name[..1]).collect::<String>();
    assert_eq!((names(0), names(1), packed.warnings.len()), ("aaa".into(), "bbb".into(), 0));
}

#[test]
fn no_page_is_left_without_sprites() {
    let sandbox = Sandbox::new();
    for (name, seeds) in [("a", &[1, 2, 3, 4][..]), ("b", &[1, 2]), ("c", &[4, 5, 6, 7])] {
        for (frame, &seed) in seeds.iter().enumerate() {
            sandbox.png(format!("art/{name}_{frame}.png"), &solid(16, 16, [seed, 0, 0, 255]));
        }
    }
    sandbox.ok("pack art --max-size 34 --format json");
    assert_eq!(sandbox.names("out"), ["atlas-2.json", "atlas-2.png", "atlas.json", "atlas.png"]);
    sandbox.assert_rebuilds("art", "out");
}

#[derive(Clone, Debug)]
pub struct Spacing {
    padding: u32,
    extrude: u32,
    border: u32,
    align: u32,
    pot: bool,
    square: bool,
    max: (u32, u32),
}

impl Spacing {
    pub fn apply(&self, packer: Packer) -> Packer {
        let Self { padding, extrude, border, align, pot, square, max } = *self;
        let packer = packer.padding(padding).extrude(extrude).border(border).align(align);
        packer.pot(pot).square(square).max_size(max.0, max.1)
    }
}

pub fn spacing() -> impl Strategy<Value = Spacing> {
    let max = prop_oneof![(80..130u32, 80..130u32), Just((4096, 4096))];
    (0..4u32, 0..3u32, 0..4u32, prop::sample::select(&[1, 1, 1, 2, 3, 8]), 0..4, 0..4, max).prop_map(
        |(padding, extrude, border, align, pot, square, max)| Spacing {
            pot: pot == 0 && align != 3,
            square: square == 0,
            padding,
            extrude,
            border,
            align,
            max,
        },
    )
}

/// Few seeds and sizes, so that duplicates occur; some are blank, and alpha takes every kind of value.
pub fn sprite() -> impl Strategy<Value = RgbaImage> {
    (prop_oneof![0..40u32, Just(7)], prop_oneof![0..40u32, Just(7)], 0..3u32, [0..3u32, 0..3, 0..3, 0..3]).prop_map(
        |(w, h, seed, margin)| {
            let mut picture = pattern(w, h, seed);
            picture
                .pixels_mut()
                .for_each(|Rgba([red, _, _, alpha])| *alpha = [0, 1, *red, 255, 255][usize::from(*red) % 5]);
            on_canvas(
                (w + margin[0] + margin[1]).max(1),
                (h + margin[2] + margin[3]).max(1),
                margin[0],
                margin[2],
                &picture,
            )
        },
    )
}

pub fn assert_exact_and_spaced(packed: &Packed, sprites: &[(String, RgbaImage)], spacing: &Spacing) {
    let Spacing { padding, extrude, border, align, pot, square, max } = *spacing;
    let gap = padding.max(2 * extrude);
    let mut seen = 0;
    let data_files = packed.files.iter().filter(|(name, _)| name.ends_with(".json"));
    for (page, (_, json)) in packed.pages.iter().zip(data_files) {
        let pixels = image::load_from_memory(&page.png).unwrap().into_rgba8();
        let (w, h) = pixels.dimensions();
        assert!(w <= max.0 && h <= max.1 && w % align == 0 && h % align == 0 && (!square || w == h));
        assert!(!pot || (w.is_power_of_two() && h.is_power_of_two()));
        for entry in serde_json::from_slice::<serde_json::Value>(json).unwrap()["atlasImages"].as_array().unwrap() {
            let (_, source) = sprites.iter().find(|(name, _)| entry["name"] == *name).unwrap();
            assert!(rebuild(&pixels, entry) == visible(source), "{entry}");
            seen += 1;
        }
        for a in &page.images {
            assert!(a.x.min(a.y) >= border && a.x + a.w + border <= w && a.y + a.h + border <= h);
            assert!(a.x % align == 0 && a.y % align == 0);
            for b in page.images.iter().filter(|b| (a.x, a.y, a.w, a.h) != (b.x, b.y, b.w, b.h)) {
                let before = |a: &AtlasImage, b: &AtlasImage| a.x + a.w + gap <= b.x || a.y + a.h + gap <= b.y;
                assert!(before(a, b) || before(b, a), "{a:?} is too close to {b:?}");
            }
        }
    }
    assert_eq!(seen, sprites.len());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_sprites_with_any_options_come_back_exactly(
        sprites in prop::collection::vec((sprite(), 0..8u8), 1..40),
        spacing in spacing(),
        algorithm in prop::sample::select(&[Algorithm::Skyline, Algorithm::Skyline, Algorithm::Guillotine, Algorithm::Grid]),
        alpha in prop::sample::select(&[Alpha::Bleed, Alpha::Clear, Alpha::Keep]),
        effort in prop::sample::select(&[Effort::Fast, Effort::Default]),
        [trim, dedupe, rotate, split]: [bool; 4],
    ) {
        let name = |at: usize, group: u8| if group < 5 { format!("group{group}/frame_{at}") } else { format!("{at}x") };
        let sprites: Vec<_> = sprites.into_iter().enumerate().map(|(at, (image, group))| (name(at, group), image)).collect();
        let packer = |sprites: &mut dyn Iterator<Item = &(String, RgbaImage)>| {
            sprites
                .fold(spacing.apply(Packer::new("atlas")), |packer, (name, image)| packer.image(name, image.width(), image.height(), image.as_raw()))
                .algorithm(algorithm).alpha(alpha).effort(effort).trim(trim).dedupe(dedupe).rotate(rotate)
                .pot_split(spacing.pot && split).format([Format::Json])
        };
        let packed = packer(&mut sprites.iter()).threads(1).pack().unwrap();
        assert_exact_and_spaced(&packed, &sprites, &spacing);

        let again = packer(&mut sprites.iter().rev()).threads(5).pack().unwrap();
        prop_assert!(again.files == packed.files && again.pages.iter().zip(&packed.pages).all(|(a, b)| a.png == b.png));
        if rotate {
            prop_assert!(area(&packed) <= area(&packer(&mut sprites.iter()).rotate(false).pack().unwrap()));
        }
    }
}

/// Noise and flat areas over several bands, which takes every compressor through the joins between them.
#[test]
fn large_pages_are_exact_at_every_effort() {
    let sprites = [("noise".to_owned(), pattern(700, 500, 1)), ("flat".to_owned(), solid(690, 300, RED))];
    let spacing = Spacing { padding: 2, extrude: 1, border: 0, align: 1, pot: false, square: false, max: (4096, 4096) };
    for effort in [Effort::Fast, Effort::Default, Effort::Best] {
        let packer = Packer::new("atlas").format([Format::Json]).effort(effort);
        let packer = sprites
            .iter()
            .fold(packer, |packer, (name, image)| packer.image(name, image.width(), image.height(), image.as_raw()));
        assert_exact_and_spaced(&packer.pack().unwrap(), &sprites, &spacing);
    }
}
