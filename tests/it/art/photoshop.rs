//! Photoshop files: their composite, their layers, and what is refused.

use image::{Rgba, RgbaImage};
use proptest::prelude::*;

use super::photoshop_writer::*;
use crate::support::*;

const BLUE: [u8; 4] = [0, 0, 255, 255];
const SPLIT: &str = "split = 'layers'";

fn project(document: &Document, config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("art/hero.psd", document.bytes()).config(&format!("input-types = 'psd'\n{config}"));
    sandbox
}

fn packed(layers: Vec<Layer>, config: &str) -> Sandbox {
    let sandbox = project(&Document::new(&solid(4, 1, RED), layers), config);
    sandbox.ok("build");
    sandbox
}

fn pixels(sandbox: &Sandbox, name: &str) -> Vec<[u8; 4]> {
    sandbox.sprite(name).pixels().map(|pixel| pixel.0).collect()
}

fn bar(name: &str, x: i32, w: u32, colour: [u8; 4]) -> Layer {
    layer(name, x, 0, &solid(w, 1, colour))
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn every_way_to_store_a_file_gives_its_composite_and_its_layers(
        [is_big, is_wide, is_grey] in any::<[bool; 3]>(),
        (compression, x, y, seed) in (0..4u16, -6..40i32, -6..8i32, 0..9u32),
    ) {
        let mut picture = pattern(40, 7, seed);
        picture.pixels_mut().for_each(|pixel| *pixel = Rgba([pixel[0], pixel[usize::from(!is_grey)], pixel[0], 255]));
        let composite = on_canvas(45, 9, 2, 1, &picture);
        let (bits, mode) = (if is_wide { 16 } else { 8 }, if is_grey { 1 } else { 3 });
        let document = Document::new(&composite, vec![layer("é火", x, y, &picture)]);
        let sandbox = project(&Document { is_big, bits, mode, compression, ..document }, "");
        sandbox.ok("build").without_warnings();
        assert!(sandbox.sprite("hero.psd") == composite);

        let mut alone = RgbaImage::new(45, 9);
        image::imageops::replace(&mut alone, &picture, x.into(), y.into());
        sandbox.ok("build --split layers");
        assert!(sandbox.sprite("hero/é火.png") == alone);
    }

    #[test]
    fn a_file_that_is_cut_short_is_an_error(share in 0.0..1.0f64, compression in 0..3u16) {
        let document = Document::new(&pattern(9, 9, 1), vec![layer("a", 0, 0, &pattern(9, 9, 1))]);
        let bytes = Document { compression, ..document }.bytes();
        let sandbox = Sandbox::new();
        sandbox.write("hero.psd", &bytes[..(share * (bytes.len() - 5) as f64) as usize]).exits(1, "pack hero.psd").says(&["hero.psd: "]);
    }
}

#[test]
fn the_white_matte_is_taken_out_of_the_composite() {
    let sandbox = project(&Document::new(&solid(1, 1, [200, 0, 40, 51]), vec![bar("a", 0, 1, RED)]), "");
    sandbox.ok("build");
    assert_eq!(pixels(&sandbox, "hero.psd"), [[200, 0, 40, 51]]);
}

#[test]
fn a_composite_of_another_program_keeps_its_unmarked_transparency_and_its_colours() {
    let picture = RgbaImage::from_fn(2, 1, |x, _| Rgba([[0, 0, 0, 0], [200, 0, 40, 51]][x as usize]));
    let mut bytes = Document { compression: 0, ..Document::new(&picture, vec![layer("a", 0, 0, &picture)]) }.bytes();
    let composite_start = bytes.len() - 8;
    bytes[composite_start..].copy_from_slice(&[0, 200, 0, 0, 0, 40, 0, 51]);
    // The count of layers becomes positive.
    bytes[42..44].copy_from_slice(&[0, 1]);
    let sandbox = Sandbox::new();
    sandbox.write("a.psd", bytes).ok("pack a.psd");
    assert!(sandbox.sprite("a.psd") == picture);
}

#[test]
fn an_indexed_file_has_its_palette_and_its_transparent_index() {
    let indexes = RgbaImage::from_fn(3, 1, |x, _| Rgba([x as u8 * 10, 0, 0, 255]));
    let document = Document { mode: 2, resources: vec![(1047, vec![0, 10])], ..Document::new(&indexes, Vec::new()) };
    let sandbox = project(&document, SPLIT);
    sandbox.ok("build");
    assert_eq!(pixels(&sandbox, "hero.psd"), [[0, 255, 7, 255], CLEAR, [20, 235, 7, 255]]);
}

#[test]
fn a_layer_has_its_mask_its_opacity_and_those_of_its_groups() {
    let mask = RgbaImage::from_fn(3, 1, |x, _| Rgba([[255, 128, 0][x as usize], 0, 0, 0]));
    let masked = Layer { mask: Some(mask), ..bar("face", 0, 4, BLUE) };
    let faint = Layer { opacity: 102, ..bar("veil", 0, 1, RED) }.with("iOpa", &[128]);
    let layers = [vec![faint], group("head", vec![masked], |group| group.opacity = 128)].concat();
    for (split, name) in [("layers", "hero/head.png"), ("all-layers", "hero/head/face.png")] {
        let sandbox = packed(layers.clone(), &format!("split = '{split}'"));
        assert_eq!(sandbox.sprite_names("out/atlas.json"), [name, "hero/veil.png"]);
        assert_eq!(pixels(&sandbox, name), [[0, 0, 255, 128], [0, 0, 255, 64], CLEAR, CLEAR]);
        assert_eq!(pixels(&sandbox, "hero/veil.png")[0], [255, 0, 0, 51]);
    }
}

#[test]
fn a_clipped_layer_is_part_of_the_sprite_of_its_base() {
    let blush = Layer { is_clipped: true, mode: "mul ", ..bar("blush", 1, 3, [255, 128, 0, 255]) };
    let layers = vec![bar("skin", 0, 2, [200, 200, 200, 255]), blush];
    for config in ["split = 'all-layers'", "split = 'layers'\n[[rule]]\nmatch = 'hero'\nlayers = 'skin'"] {
        let sandbox = packed(layers.clone(), config);
        assert_eq!(sandbox.sprite_names("out/atlas.json"), ["hero/skin.png"]);
        assert_eq!(pixels(&sandbox, "hero/skin.png"), [[200, 200, 200, 255], [200, 100, 0, 255], CLEAR, CLEAR]);
    }
}

#[test]
fn chosen_layers_are_painted_in_place_of_the_composite() {
    let light = Layer { mode: "scrn", is_visible: false, ..bar("light", 1, 2, [0, 255, 0, 255]) };
    let layers =
        [vec![bar("back", 0, 2, BLUE)], group("extras", vec![light], |_| {}), vec![bar("guide", 0, 4, RED)]].concat();
    let sandbox = packed(layers.clone(), "[[rule]]\nmatch = 'hero'\nlayers = ['back', 'extras/light']");
    assert_eq!(pixels(&sandbox, "hero.psd"), [BLUE, [0, 255, 255, 255], [0, 255, 0, 255], CLEAR]);
    let sandbox = packed(layers, "[[rule]]\nmatch = 'hero'\nhide-layers = 'guide'");
    assert_eq!(pixels(&sandbox, "hero.psd"), [BLUE, BLUE, CLEAR, CLEAR]);
}

#[test]
fn what_only_photoshop_can_draw_is_refused_by_its_name_unless_it_is_left_out() {
    let odd = || bar("odd one", 0, 1, RED);
    let cases = [
        (vec![odd().with("lfx2", b"DrSh enabbool\x01")], "an effect"),
        (vec![odd().with("curv", &[])], "an adjustment"),
        (vec![bar("odd one", 0, 0, RED).with("SoCo", &[])], "a shape"),
        (vec![odd().with("vmsk", &[0; 8])], "a vector mask"),
        (vec![odd().with("knko", &[1])], "blending options"),
        (group("all", vec![bar("b", 0, 1, RED), Layer { mode: "hue ", ..odd() }], |_| {}), "a blend mode"),
    ];
    for (layers, cause) in cases {
        let document = Document::new(&solid(4, 1, RED), [vec![bar("a", 0, 1, BLUE)], layers].concat());
        let sandbox = project(&document, SPLIT);
        sandbox.exits(1, "build").reports(&["unsupported-layer"]).says(&[
            "hero.psd",
            "`odd one`",
            cause,
            "hide-layers",
        ]);
        project(&document, "").ok("build");
        project(&document, &format!("{SPLIT}\n[[rule]]\nmatch = 'hero'\nhide-layers = 'odd*'")).ok("build");
    }
    packed(vec![odd().with("lfx2", b"masterFXSwitchbool\x00 enabbool\x01").with("lrFX", &[])], SPLIT);
}

#[test]
fn a_sprite_that_would_blend_gets_a_warning() {
    let layers = vec![bar("a", 0, 1, BLUE), Layer { mode: "hue ", ..bar("tint", 0, 1, RED) }];
    let sandbox = project(&Document::new(&solid(1, 1, RED), layers), SPLIT);
    sandbox.ok("build").reports(&["blend-ignored"]).says(&["`tint`"]);
    assert_eq!(pixels(&sandbox, "hero/tint.png"), [RED]);
}

#[test]
fn other_modes_and_a_missing_composite_are_refused_with_their_fix() {
    let plain = Document::new(&solid(2, 2, RED), vec![bar("a", 0, 1, BLUE)]);
    let without_composite = Document { resources: vec![(1057, vec![0, 0, 0, 1, 0])], ..plain.clone() };
    project(&without_composite, "").exits(1, "build").says(&["Maximize Compatibility"]);
    project(&without_composite, SPLIT).ok("build");
    project(&Document { mode: 4, ..plain.clone() }, "").exits(1, "build").says(&["CMYK", "choose RGB"]);
    project(&Document { bits: 32, ..plain.clone() }, "").exits(1, "build").says(&["32 bits"]);
    project(&plain, "split = 'slices'").exits(1, "build").says(&["split = false"]);
}

#[test]
fn sizes_and_nesting_are_refused_before_anything_is_allocated() {
    let mut huge = Document::new(&solid(1, 1, RED), Vec::new()).bytes();
    huge[14..22].copy_from_slice(&[30_000u32.to_be_bytes(); 2].concat());
    Sandbox::new().write("a.psd", huge).exits(1, "pack a.psd").reports(&["past-limit"]);
    let deep = (0..33).fold(vec![bar("a", 0, 1, RED)], |inner, _| group("g", inner, |_| {}));
    project(&Document::new(&solid(1, 1, RED), deep), "").exits(1, "build").reports(&["past-limit"]);
}
