//! Scales and pixel formats.

use atlasmith::{Alpha, Filter, NineSlice, Packer, Page, Pivot, PixelFormat, Rule};
use image::{Rgba, RgbaImage, imageops};

use crate::support::*;

fn with(packer: Packer, name: &str, image: &RgbaImage) -> Packer {
    packer.image(name, image.width(), image.height(), image.as_raw())
}

fn packer_of(image: &RgbaImage) -> Packer {
    with(Packer::new("atlas"), "a", image)
}

/// The first sprite's stored pixels.
fn first_sprite(page: &Page) -> RgbaImage {
    let (pixels, image) = (image::load_from_memory(&page.png).unwrap().into_rgba8(), &page.images[0]);
    imageops::crop_imm(&pixels, image.x, image.y, image.w, image.h).to_image()
}

fn only_sprite(packer: Packer) -> RgbaImage {
    first_sprite(&packer.pack().unwrap().pages[0])
}

fn gradient() -> RgbaImage {
    RgbaImage::from_fn(256, 8, |x, y| {
        Rgba([x as u8, 255 - x as u8, (x * y) as u8, if y < 4 { 255 } else { x.max(1) as u8 }])
    })
}

#[test]
fn frames_with_different_crops_stay_in_register() {
    let sandbox = Sandbox::new();
    let body = on_canvas(50, 50, 21, 23, &pattern(13, 11, 0));
    for (frame, (x, y)) in [(1, 2), (8, 7), (46, 5)].into_iter().enumerate() {
        let mut image = body.clone();
        imageops::replace(&mut image, &solid(3, 3, RED), x, y);
        sandbox.png(format!("art/f{frame}.png"), &image);
    }
    sandbox.ok("pack art --scale 0.5,0.3");
    for (stem, scale, side) in [("atlas@0.5x", 0.5, 25), ("atlas@0.3x", 0.3, 15)] {
        let (json, page) = (sandbox.json(&format!("out/{stem}.json")), sandbox.image(&format!("out/{stem}.png")));
        assert_eq!(json["atlas"]["scale"], scale);
        let frames: Vec<RgbaImage> =
            json["atlasImages"].as_array().unwrap().iter().map(|entry| rebuild(&page, entry)).collect();
        let lower_part = |frame: &RgbaImage| imageops::crop_imm(frame, 0, side / 3, side, side).to_image();
        assert!(
            frames
                .iter()
                .all(|frame| frame.dimensions() == (side, side) && lower_part(frame) == lower_part(&frames[0]))
        );
        assert!(lower_part(&frames[0]).pixels().any(|pixel| pixel[3] == 255));
    }
}

#[test]
fn the_page_limit_applies_after_scaling() {
    let packer = packer_of(&pattern(100, 100, 0)).max_size(50, 50);
    assert_eq!(only_sprite(packer.clone().scale([0.5])).dimensions(), (50, 50));
    let error = packer.max_size(150, 150).scale([1.0, 2.0]).pack().unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "sprite-too-large");
    assert!(["200x200", "scale 2"].iter().all(|detail| error.to_string().contains(detail)), "{error}");
}

#[test]
fn smooth_scaling_averages_and_leaves_no_dark_fringe() {
    let quad =
        RgbaImage::from_raw(2, 2, [[200, 0, 0, 255], [0, 100, 0, 255], [255, 255, 255, 0], CLEAR].concat()).unwrap();
    assert_eq!(only_sprite(packer_of(&quad).scale([0.5])), solid(1, 1, [100, 50, 0, 128]));
    for scale in [0.3, 0.75, 1.5] {
        let sprite = only_sprite(packer_of(&on_canvas(30, 30, 7, 7, &solid(15, 15, [255; 4]))).scale([scale]));
        assert!(
            sprite.pixels().all(|pixel| pixel.0[..3] == [255; 3]) && sprite.pixels().any(|pixel| pixel[3] < 255),
            "{scale}"
        );
    }
}

#[test]
fn nearest_scaling_keeps_pixel_art_exact() {
    let art = pattern(7, 5, 0);
    let tripled = RgbaImage::from_fn(21, 15, |x, y| art[(x / 3, y / 3)]);
    assert_eq!(only_sprite(packer_of(&art).filter(Filter::Nearest).scale([3.0])), tripled);
    assert_eq!(only_sprite(packer_of(&tripled).filter(Filter::Nearest).scale([1.0 / 3.0])), art);
}

#[test]
fn a_nine_slice_is_not_trimmed_and_scales_along_with_its_pivot() {
    let borders = NineSlice { left: 4, top: 6, right: 8, bottom: 10 };
    let rule = Rule::new("a").nine_slice(borders).pivot(Pivot::Pixels(12.0, 31.0)).trim(true);
    let packer = packer_of(&on_canvas(40, 40, 4, 4, &pattern(32, 32, 0))).rule(rule);
    let packed = packer.clone().scale([1.0, 0.5]).pack().unwrap();
    let [whole, half] = [0, 1].map(|page| &packed.pages[page].images[0]);
    assert_eq!((whole.w, whole.is_trimmed, whole.nine_slice), (40, false, Some(borders)));
    assert_eq!(
        (half.w, half.pivot, half.nine_slice),
        (20, Some((6.0, 15.5)), Some(NineSlice { left: 2, top: 3, right: 4, bottom: 5 }))
    );
    let too_wide = packer.rule(Rule::new("a").nine_slice(NineSlice { left: 33, ..borders }));
    assert_eq!(too_wide.pack().unwrap_err().diagnostics()[0].code(), "invalid-nine-slice");
}

#[test]
fn values_are_the_nearest_that_the_format_holds() {
    let nearest = |value: u8, bits: u32| {
        let top = f32::from((1u16 << bits) - 1);
        if bits == 0 { 255 } else { ((f32::from(value) / 255.0 * top).round() / top * 255.0).round() as u8 }
    };
    for (format, bits, warns) in [
        (PixelFormat::Rgb888, [8, 8, 8, 0], true),
        (PixelFormat::Rgba4444, [4, 4, 4, 4], false),
        (PixelFormat::Rgba5551, [5, 5, 5, 1], true),
        (PixelFormat::Rgb565, [5, 6, 5, 0], true),
    ] {
        let packed = packer_of(&gradient()).pixel_format(format).alpha(Alpha::Keep).pack().unwrap();
        let mut expected = gradient();
        expected
            .pixels_mut()
            .for_each(|pixel| pixel.0 = std::array::from_fn(|channel| nearest(pixel[channel], bits[channel])));
        assert!(first_sprite(&packed.pages[0]) == expected, "{format}");
        assert_eq!(packed.diagnostics.iter().any(|warning| warning.code() == "alpha-dropped"), warns, "{format}");
        assert!(String::from_utf8_lossy(&packed.files[1].1).contains(&format!("\"format\": \"{format}\"")));
    }
    assert!(packer_of(&pattern(4, 4, 0)).pixel_format(PixelFormat::Rgb565).pack().unwrap().warnings.is_empty());
}

#[test]
fn dithering_keeps_the_mean_and_ignores_the_neighbours() {
    let packer = packer_of(&solid(8, 8, [8, 17, 0, 255])).pixel_format(PixelFormat::Rgba4444).dither(true);
    let alone = only_sprite(packer.clone());
    assert!(alone.pixels().all(|pixel| pixel[0] % 17 == 0 && pixel.0[1..] == [17, 0, 255]));
    assert!(alone.pixels().map(|pixel| u32::from(pixel[0])).sum::<u32>().abs_diff(8 * 64) < 64);
    assert_eq!(only_sprite(with(packer, "b", &pattern(13, 21, 1))), alone);
}

#[test]
fn a_palette_is_exact_when_256_colours_suffice() {
    let colours = |count: u32| RgbaImage::from_fn(count, 2, |x, _| Rgba([x as u8, 7, 9, 255 - x as u8 % 3]));
    let mut with_hole = colours(255);
    with_hole[(5, 0)] = Rgba(CLEAR);
    for image in [colours(3), with_hole, colours(256)] {
        let packed = packer_of(&image).border(1).pixel_format(PixelFormat::Indexed8).pack().unwrap();
        let colour_type = packed.pages[0].png[25];
        assert_eq!((colour_type, packed.warnings.len()), (3, 0));
        assert_eq!(visible(&first_sprite(&packed.pages[0])), image);
    }
}

#[test]
fn a_quantised_palette_keeps_opaque_and_transparent_pixels_so() {
    let mut source = gradient();
    (source[(9, 1)], source[(99, 6)]) = (Rgba(CLEAR), Rgba(CLEAR));
    for dither in [false, true] {
        let packed = packer_of(&source).pixel_format(PixelFormat::Indexed8).dither(dither).pack().unwrap();
        assert_eq!(packed.diagnostics[0].code(), "colours-lost");
        assert!(packed.warnings[0].contains("256"));
        let (sprite, mut error) = (visible(&first_sprite(&packed.pages[0])), 0);
        for (after, before) in sprite.pixels().zip(source.pixels()) {
            assert_eq!((after[3] == 0, after[3] == 255), (before[3] == 0, before[3] == 255));
            error += (0..4).map(|channel| usize::from(after[channel].abs_diff(before[channel]))).sum::<usize>();
        }
        assert!(error < 8 * source.len(), "a mean error of {}", error / source.len());
    }
}
