//! Sprites in pieces, against the same sprites packed whole.

use std::collections::BTreeSet;

use image::imageops;

use super::geometry::{Point, assert_draws, parsed, triangles};
use super::*;

const MIXED_FLAGS: [&str; 16] = [
    "--scale 1,0.6",
    "--map normal=_n",
    "--max-size 140",
    "--no-trim",
    "--no-dedupe",
    "--trim-symmetric",
    "--alpha premultiply",
    "--pixel-format RGBA4444 --dither",
    "--padding 0",
    "--align 2",
    "--pot --pot-split",
    "--keep-layout",
    "--algorithm guillotine",
    "--effort fast",
    "--mesh",
    "--oversize own-page",
];

fn page_area(sandbox: &Sandbox, folder: &str) -> u32 {
    let pages = BTreeSet::from_iter(placed_in(sandbox, folder).into_values().map(|one| one.page.to_string()));
    pages.iter().map(|page| page.parse::<Value>().unwrap()).map(|page| number(&page, "w") * number(&page, "h")).sum()
}

/// Asserts that each piece, with `ring` pixels around it, shows that part of the whole sprite, and that none overlap.
#[track_caller]
fn assert_rings(entry: &Value, page: &RgbaImage, whole: &RgbaImage, ring: u32) {
    let mut drawn = BTreeSet::new();
    for [x, y, w, h, left, top] in pieces_of(entry) {
        assert!((top..top + h).all(|y| (left..left + w).all(|x| drawn.insert((x, y)))), "{entry}");
        for (across, down) in (0..h + 2 * ring).flat_map(|down| (0..w + 2 * ring).map(move |across| (across, down))) {
            // Past the canvas, its edge is repeated.
            let on_canvas = |start: u32, step: u32, side: u32| (start + step).saturating_sub(ring).min(side - 1);
            let wanted = whole[(on_canvas(left, across, whole.width()), on_canvas(top, down, whole.height()))];
            let found = page[(x + across - ring, y + down - ring)];
            assert!(
                found == wanted || found[3] | wanted[3] == 0,
                "{across},{down} of the piece at {left},{top}: {entry}"
            );
        }
    }
}

/// Packs `art` whole and in pieces, compares the two, and returns how many sprites are cut.
#[track_caller]
fn compare_with_whole(sandbox: &Sandbox, flags: &str, ring: u32) -> usize {
    sandbox.ok(&format!("pack art --format json -o whole {flags}"));
    sandbox.ok(&format!("pack art --format json --pieces {flags}"));
    assert!(page_area(sandbox, "out") <= page_area(sandbox, "whole"));
    let (wholes, cuts) = (placed_in(sandbox, "whole"), placed_in(sandbox, "out"));
    assert!(wholes.keys().eq(cuts.keys()));
    for (whole, cut) in wholes.values().zip(cuts.values()) {
        let image = |folder: &str, file: &Value| sandbox.image(&format!("{folder}/{}", file.as_str().unwrap()));
        let (page, sprite) =
            (image("out", &cut.page["name"]), rebuild(&image("whole", &whole.page["name"]), &whole.entry));
        assert!(rebuild(&page, &cut.entry) == sprite, "{}", cut.entry);
        assert_rings(&cut.entry, &page, &sprite, ring);
        if cut.entry.get("triangles").is_some() {
            assert_draws(&cut.entry, &page, &sprite);
        }
        if cut.page["maps"].is_object() {
            let [ours, theirs] = [("out", cut), ("whole", whole)]
                .map(|(folder, one)| rebuild(&image(folder, &one.page["maps"]["normal"]), &one.entry));
            assert!(sprite.enumerate_pixels().all(|(x, y, pixel)| pixel[3] == 0 || ours[(x, y)] == theirs[(x, y)]));
        }
    }
    cuts.values().filter(|one| pieces_of(&one.entry).len() > 1).count()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn pieces_show_what_whole_sprites_do_in_no_more_room(
        sprites in proptest::collection::vec(any_sprite(), 1..9),
        flags in proptest::sample::subsequence(&MIXED_FLAGS, 0..5),
        (cost, (gpu, ring)) in (0..60u32, proptest::sample::select(&[("", 1), ("", 1), ("--extrude 3", 3), ("--mipmaps 1", 2), ("--image-format png,bc1.dds", 4)][..])),
    ) {
        let sandbox = Sandbox::new();
        for (at, sprite) in (0..).zip(&sprites) {
            sandbox.png(format!("art/{}_{at}.png", ["run", "jump"][at as usize / 4 % 2]), sprite);
        }
        if flags.contains(&"--map normal=_n") {
            sandbox.png("art/run_0_n.png", &pattern(sprites[0].width(), sprites[0].height(), 7));
        }
        let flags = format!("--piece-cost {cost} {gpu} {}", flags.join(" "));
        compare_with_whole(&sandbox, &flags, ring);
        sandbox.ok(&format!("pack art --format json --pieces {flags} --force --check --threads 3"));
    }

    #[test]
    fn a_welded_mesh_has_no_vertex_on_the_edge_of_a_triangle(sprite in any_sprite()) {
        let sandbox = Sandbox::new();
        sandbox.png("art/a.png", &sprite).png("art/b.png", &hook(5)).png("art/c.png", &pattern(40, 40, 6)).ok("pack art --format json-hash --pieces --piece-cost 0");
        let frame = &sandbox.json("out/atlas.hash.json")["frames"]["a.png"];
        if frame.get("triangles").is_some() {
            assert_draws(frame, &sandbox.image("out/atlas.png"), &sprite);
            let vertices: Vec<Point> = parsed(&frame["vertices"]);
            for triangle in triangles(frame, "vertices") {
                for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (triangle[a], triangle[b])) {
                    let is_between = |&p: &Point| geometry::area(&[a, b, p]) == 0.0 && (p[0] - a[0]) * (p[0] - b[0]) + (p[1] - a[1]) * (p[1] - b[1]) < 0.0;
                    assert!(!vertices.iter().any(is_between), "{frame}");
                }
            }
        }
    }
}

#[test]
fn a_hook_is_two_bars_unless_a_piece_costs_more_than_it_saves() {
    let sandbox = with_a_hook();
    sandbox.ok("pack art --pieces").without_warnings();
    let entry = sandbox.entry(JSON, "a.png");
    let covered: u32 = pieces_of(&entry).iter().map(|piece| piece[2] * piece[3]).sum();
    assert_eq!((pieces_of(&entry).len(), covered), (2, 60 * 8 + 10 * 52));
    assert_eq!(
        ["x", "y", "w", "h", "cropX", "cropY", "cropW", "cropH"].map(|key| number(&entry, key)),
        [0, 0, 0, 0, 3, 4, 60, 60]
    );
    sandbox.ok("pack art --pieces --piece-cost 2700");
    assert_eq!(number(&sandbox.entry(JSON, "a.png"), "w"), 60);
}

#[test]
fn a_hollow_frame_loses_its_middle() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &stencilled(120, 100, 1, |x, y| !(4..116).contains(&x) || !(4..96).contains(&y)));
    assert_eq!(compare_with_whole(&sandbox, "", 1), 1);
    let covered: u32 = pieces_of(&sandbox.entry(JSON, "a.png")).iter().map(|piece| piece[2] * piece[3]).sum();
    assert_eq!(covered, 120 * 100 - 112 * 92);
}

/// Opaque frames, which no cut by their outline could help. Each has the same body, somewhere, and a head of its own.
fn walker(sandbox: &Sandbox) {
    for frame in 0..6 {
        let mut canvas = on_canvas(90, 100, frame * 3, 30 + frame, &pattern(64, 60, 0));
        imageops::replace(&mut canvas, &pattern(64, 20, frame + 1), (frame * 3).into(), (10 + frame).into());
        sandbox.png(format!("art/walk_{frame}.png"), &canvas);
    }
}

#[test]
fn frames_share_what_stays_the_same_even_where_it_moves() {
    for (flags, ring) in [("", 1), ("--effort best", 1), ("--pixel-format RGBA5551", 1), ("--extrude 2", 2)] {
        let sandbox = Sandbox::new();
        walker(&sandbox);
        assert_eq!(compare_with_whole(&sandbox, flags, ring), 6);
        assert!(page_area(&sandbox, "out") * 10 < page_area(&sandbox, "whole") * 6, "{flags}");
    }
}

#[test]
fn frames_whose_maps_differ_share_nothing() {
    let sandbox = Sandbox::new();
    walker(&sandbox);
    for frame in 0..6 {
        sandbox.png(format!("art/walk_{frame}_n.png"), &pattern(90, 100, 20 + frame));
    }
    assert_eq!(compare_with_whole(&sandbox, "--map normal=_n", 1), 0);
}

#[test]
fn rules_choose_the_sprites_and_nine_slices_stay_whole() {
    let sandbox = Sandbox::new();
    for (seed, name) in (0..).zip(["cut", "dear", "other", "panel"]) {
        sandbox.png(format!("art/{name}.png"), &hook(seed));
    }
    let rules = "[[rule]]\nmatch = ['cut', 'dear', 'panel']\npieces = true\n[[rule]]\nmatch = 'dear'\npiece-cost = 5000\n\
                 [[rule]]\nmatch = 'panel'\nnine-slice = 5";
    sandbox.config(rules).ok("build");
    assert_eq!(
        ["cut", "dear", "other", "panel"].map(|name| pieces_of(&sandbox.entry(JSON, &format!("{name}.png"))).len()),
        [2, 0, 0, 0]
    );
    sandbox.assert_rebuilds("art", "out");
    sandbox.exits(1, "build --format libgdx").reports(&["unsupported-by-format"]).says(&[
        "cut.png",
        "libgdx",
        "--format json",
    ]);
    sandbox.exits(1, "build --algorithm grid").reports(&["conflicting-options"]).says(&["`pieces`", "grid"]);
}

#[test]
fn a_sprite_that_leaves_no_room_for_rings_keeps_all_whole_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1)).png("art/wide.png", &pattern(100, 5, 2));
    sandbox.ok("pack art --pieces --max-size 100").reports(&["sprites-not-cut"]).says(&["wide.png", "--max-size"]);
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn the_pieces_of_dust_stay_within_the_limit() {
    let sandbox = Sandbox::new();
    let dust = stencilled(1000, 1000, 1, |x, y| x % 13 == 0 && y % 13 == 0);
    sandbox.png("art/dust.png", &dust).ok("pack art --format json --pieces --piece-cost 0 --mesh");
    let entry = sandbox.entry(JSON, "dust.png");
    assert!((2..=2048).contains(&pieces_of(&entry).len()) && 3 * triangles(&entry, "vertices").len() < 1 << 16);
    sandbox.assert_rebuilds("art", "out");
}
