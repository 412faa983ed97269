//! What ends up on a page, pixel by pixel.

use image::{Rgba, RgbaImage};
use png::{BitDepth, ColorType};

use crate::support::*;

const JSON: &str = "out/atlas.json";

fn rect(entry: &serde_json::Value) -> [u32; 4] {
    ["x", "y", "w", "h"].map(|key| number(entry, key))
}

fn crop(entry: &serde_json::Value) -> [u32; 4] {
    ["cropX", "cropY", "cropW", "cropH"].map(|key| number(entry, key))
}

/// Two pixels in a row, from raw samples.
fn encode(
    colour: ColorType,
    depth: BitDepth,
    samples: &[u8],
    transparency: &[u8],
    adjust: fn(&mut png::Info),
) -> Vec<u8> {
    let mut info = png::Info::with_size(2, 1);
    (info.color_type, info.bit_depth) = (colour, depth);
    info.palette = (colour == ColorType::Indexed).then(|| vec![10, 20, 30, 40, 50, 60].into());
    info.trns = (!transparency.is_empty()).then(|| transparency.to_vec().into());
    adjust(&mut info);
    let mut bytes = Vec::new();
    png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

/// Adam7 puts the first of two pixels in pass 1 and the second in pass 6.
fn interlaced() -> Vec<u8> {
    let chunk = |kind: &[u8], data: &[u8]| {
        let body = [kind, data].concat();
        [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat()
    };
    let passes = miniz_oxide::deflate::compress_to_vec_zlib(&[0, 1, 2, 3, 4, 0, 5, 6, 7, 8], 6);
    let header = [0, 0, 0, 2, 0, 0, 0, 1, 8, 6, 0, 0, 1];
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(b"IHDR", &header), chunk(b"IDAT", &passes), chunk(b"IEND", &[])].concat()
}

#[test]
fn every_png_type_gives_its_stored_values() {
    use {BitDepth::*, ColorType::*};
    let plain = |_: &mut png::Info| {};
    let gamma = |info: &mut png::Info| info.source_gamma = Some(png::ScaledFloat::new(0.25));
    let profile = |info: &mut png::Info| info.icc_profile = Some(vec![7; 200].into());
    let cases = [
        (encode(Grayscale, One, &[0b0100_0000], &[], plain), [0, 0, 0, 255, 255, 255, 255, 255]),
        (encode(Grayscale, Four, &[0x3a], &[0, 3], plain), [51, 51, 51, 0, 170, 170, 170, 255]),
        (encode(GrayscaleAlpha, Eight, &[9, 8, 7, 6], &[], plain), [9, 9, 9, 8, 7, 7, 7, 6]),
        (encode(Indexed, Two, &[0b0001_0000], &[128], plain), [10, 20, 30, 128, 40, 50, 60, 255]),
        (encode(Indexed, Eight, &[1, 0], &[], plain), [40, 50, 60, 255, 10, 20, 30, 255]),
        (encode(Rgb, Eight, &[1, 2, 3, 4, 5, 6], &[0, 4, 0, 5, 0, 6], plain), [1, 2, 3, 255, 4, 5, 6, 0]),
        // Cutting to the high byte would give 0 and 255.
        (encode(Grayscale, Sixteen, &[0x00, 0x81, 0xff, 0x00], &[], plain), [1, 1, 1, 255, 254, 254, 254, 255]),
        (
            encode(Rgba, Sixteen, &[0, 0x80, 0, 0x81, 9, 9, 255, 255].repeat(2), &[], plain),
            [0, 1, 9, 255, 0, 1, 9, 255],
        ),
        (encode(Rgb, Eight, &[1, 2, 3, 99, 98, 97], &[], gamma), [1, 2, 3, 255, 99, 98, 97, 255]),
        (encode(Rgb, Eight, &[1, 2, 3, 99, 98, 96], &[], profile), [1, 2, 3, 255, 99, 98, 96, 255]),
        (interlaced(), [1, 2, 3, 4, 5, 6, 7, 8]),
    ];
    let sandbox = Sandbox::new();
    for (at, (file, _)) in cases.iter().enumerate() {
        sandbox.write(format!("art/{at}.png"), file);
    }
    sandbox.ok("pack art --no-trim --alpha keep");
    let page = sandbox.image("out/atlas.png");
    for (at, (_, expected)) in cases.iter().enumerate() {
        let [x, y, ..] = rect(&sandbox.entry(JSON, &format!("{at}.png")));
        assert_eq!([page[(x, y)].0, page[(x + 1, y)].0].concat(), expected, "case {at}");
    }
}

#[test]
fn a_pixel_of_alpha_1_is_kept_unless_the_threshold_says_otherwise() {
    let mut image = on_canvas(12, 9, 2, 1, &pattern(5, 3, 1));
    image[(11, 2)] = Rgba([5, 5, 5, 1]);
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &image).ok("pack art");
    assert_eq!(crop(&sandbox.entry(JSON, "a.png")), [2, 1, 10, 3]);
    sandbox.assert_rebuilds("art", "out");
    sandbox.ok("pack art --trim-threshold 1");
    assert_eq!(crop(&sandbox.entry(JSON, "a.png")), [2, 1, 5, 3]);
    sandbox.ok("pack art --no-trim");
    assert_eq!(crop(&sandbox.entry(JSON, "a.png")), [0, 0, 12, 9]);
}

#[test]
fn a_blank_frame_keeps_its_name_and_size() {
    let sandbox = Sandbox::new();
    sandbox
        .png("art/f1.png", &pattern(8, 6, 1))
        .png("art/f2.png", &solid(8, 6, [9, 9, 9, 0]))
        .png("art/f3.png", &pattern(8, 6, 3));
    sandbox.ok("pack art");
    assert_eq!(crop(&sandbox.entry(JSON, "f2.png")), [0, 0, 1, 1]);
    sandbox.assert_rebuilds("art", "out");
}

#[test]
fn equal_pictures_share_a_rectangle_and_keep_their_own_crop() {
    let (sandbox, picture) = (Sandbox::new(), pattern(5, 3, 1));
    let first = on_canvas(12, 9, 2, 1, &picture);
    sandbox.png("art/a.png", &first).png("art/b.png", &first).png("art/c.png", &on_canvas(12, 9, 6, 4, &picture));
    sandbox.ok("pack art").says(&["3 sprites, 2 duplicates"]);
    sandbox.assert_rebuilds("art", "out");
    assert_eq!(sandbox.image("out/atlas.png").dimensions(), (5, 3));
    let expected = "a.png\nb.png\nloc 0 0 5 3\npiv -2 -1\ndat srcW 12 dat srcH 9 dat cropX 2 dat cropY 1\n\n\
                    c.png\nloc 0 0 5 3\npiv -6 -4\ndat srcW 12 dat srcH 9 dat cropX 6 dat cropY 4\n";
    assert_eq!(sandbox.text("out/atlas.atlas"), expected);
    sandbox.ok("pack art --no-dedupe").says(&["0 duplicates"]);
}

#[test]
fn the_colour_under_alpha_0_counts_only_when_it_is_kept() {
    let with_hole = |colour| RgbaImage::from_fn(3, 3, |x, y| Rgba(if (x, y) == (1, 1) { colour } else { RED }));
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &with_hole([1, 2, 3, 0])).png("art/b.png", &with_hole([4, 5, 6, 0]));
    for (mode, duplicates, hole) in
        [("bleed", 1, [255, 0, 0, 0]), ("clear", 1, CLEAR), ("premultiply", 1, CLEAR), ("keep", 0, [1, 2, 3, 0])]
    {
        sandbox.ok(&format!("pack art --alpha {mode}")).says(&[&format!("{duplicates} duplicate")]);
        let [x, y, ..] = rect(&sandbox.entry(JSON, "a.png"));
        assert_eq!(sandbox.image("out/atlas.png")[(x + 1, y + 1)].0, hole, "{mode}");
    }
}

#[test]
fn premultiplying_rounds_to_nearest_and_is_declared() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(1, 1, [255, 101, 1, 128])).ok("pack art --alpha premultiply");
    assert_eq!(sandbox.image("out/atlas.png")[(0, 0)].0, [128, 51, 1, 128]);
    assert_eq!(sandbox.json(JSON)["atlas"]["premultiplied"], true);
}

/// A bilinear sample anywhere on a sprite mixes its pixels and the ring around them.
#[test]
fn filtering_finds_no_neighbour_and_no_dark_fringe() {
    let inside = |x: u32, y: u32| (x as f32 - 9.5).hypot(y as f32 - 9.5) < 7.0;
    let disc = RgbaImage::from_fn(20, 20, |x, y| Rgba(if inside(x, y) { [255; 4] } else { CLEAR }));
    let sandbox = Sandbox::new();
    sandbox
        .png("art/red.png", &solid(8, 8, RED))
        .png("art/blue.png", &solid(8, 8, [0, 0, 255, 255]))
        .png("art/disc.png", &disc);
    sandbox.ok("pack art --border 1");
    let page = sandbox.image("out/atlas.png");
    let around = |[x, y, w, h]: [u32; 4]| (x - 1..=x + w).flat_map(move |x| (y - 1..=y + h).map(move |y| (x, y)));
    for (name, colour) in [("red.png", RED), ("blue.png", [0, 0, 255, 255])] {
        assert!(around(rect(&sandbox.entry(JSON, name))).all(|at| page[at].0 == colour), "{name}");
    }
    for (x, y) in around(rect(&sandbox.entry(JSON, "disc.png"))).filter(|&at| page[at][3] > 0) {
        assert!(around([x, y, 1, 1]).all(|at| page[at].0[..3] == [255; 3]), "a fringe beside {x},{y}");
    }
}

#[test]
fn only_untrimmed_sides_are_extruded_however_the_sprite_is_turned() {
    let sandbox = Sandbox::new();
    let visible_pixels = || {
        sandbox
            .image("out/atlas.png")
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] > 0)
            .map(|(x, y, _)| (x, y))
            .collect::<Vec<_>>()
    };
    let block =
        |x: u32, y: u32, w: u32, h: u32| (y..y + h).flat_map(|y| (x..x + w).map(move |x| (x, y))).collect::<Vec<_>>();
    sandbox.png("art/a.png", &on_canvas(20, 20, 3, 3, &solid(9, 2, RED))).ok("pack art --extrude 2 --border 3");
    assert_eq!(visible_pixels(), block(3, 3, 9, 2));
    // Its twin touches the left of its canvas, so the shared rectangle is extruded there.
    sandbox.png("art/b.png", &on_canvas(20, 20, 0, 3, &solid(9, 2, RED))).ok("pack art --extrude 2 --border 3");
    assert_eq!(visible_pixels(), block(1, 3, 11, 2));
    sandbox.ok("pack art --extrude 2 --border 3 --rotate --format json --max-size 8x20");
    assert_eq!(visible_pixels(), block(3, 1, 2, 11));
}

#[test]
fn colour_bleeds_as_deep_as_asked_from_the_nearest_side() {
    // Wider than one word of the bitmap that finds the rings.
    let mut image = solid(130, 1, CLEAR);
    (image[(0, 0)], image[(62, 0)], image[(129, 0)]) = (Rgba([0, 0, 0, 255]), Rgba(RED), Rgba([0, 9, 0, 1]));
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &image);
    for depth in [2u32, 5, 200] {
        sandbox.ok(&format!("pack art --bleed {depth}"));
        for (x, _, pixel) in sandbox.image("out/atlas.png").enumerate_pixels().filter(|(.., pixel)| pixel[3] == 0) {
            let nearest = [0u32, 62, 129].into_iter().min_by_key(|source| source.abs_diff(x)).unwrap();
            let expected = if nearest.abs_diff(x) <= depth { image[(nearest, 0)].0 } else { CLEAR };
            assert_eq!(pixel.0[..3], expected[..3], "at {x} with depth {depth}");
        }
    }
}
