//! Habits of engines that would spoil a file which is right by its format. `tests/engines` shows them in real loaders.

use std::collections::BTreeMap;

use atlasmith::mlem::{DataTextureAtlas, Pivots};
use image::{RgbaImage, imageops};
use proptest::prelude::*;

use crate::support::*;

fn names_ending_in(sandbox: &Sandbox, suffix: &str) -> Vec<String> {
    sandbox.names("out").iter().filter_map(|name| Some(name.strip_suffix(suffix)?.to_owned())).collect()
}

fn two_pages() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(16, 16, 1)).png("art/b.png", &pattern(16, 16, 2));
    sandbox
}

const TWO_SCALES: &str = "pack art --max-size 16 --format pixi --scale 1,0.5";

#[test]
fn with_several_scales_pixi_gets_a_marked_file_for_each() {
    let sandbox = two_pages();
    for (pattern, copies, others) in [
        ("{name}", &[("atlas@1x", "atlas")][..], &["atlas-2", "atlas-2@0.5x", "atlas@0.5x"][..]),
        ("{name}-{page}", &[("atlas@1x-1", "atlas-1")], &["atlas-2", "atlas@0.5x-1", "atlas@0.5x-2"]),
        ("{name}_{page}@{scale}x", &[], &["atlas_1@0.5x", "atlas_1@1x", "atlas_2@0.5x", "atlas_2@1x"]),
        ("{name}_{scale}", &[("atlas@1x", "atlas_1"), ("atlas@0.5x", "atlas_0.5")], &["atlas-2_0.5", "atlas-2_1"]),
        (
            "{name}.{scale}x.v2",
            &[("atlas@1x.v2", "atlas.1x.v2"), ("atlas@0.5x.v2", "atlas.0.5x.v2")],
            &["atlas-2.0.5x.v2", "atlas-2.1x.v2"],
        ),
    ] {
        sandbox.ok(&format!("{TWO_SCALES} --file-name {pattern}")).without_warnings();
        let mut expected = others.to_vec();
        for (copy, first) in copies {
            assert_eq!(sandbox.text(&format!("out/{copy}.pixi.json")), sandbox.text(&format!("out/{first}.pixi.json")));
            expected.extend([copy, first]);
        }
        let mut found = names_ending_in(&sandbox, ".pixi.json");
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
    sandbox.ok("pack art --format pixi");
    assert_eq!(names_ending_in(&sandbox, ".pixi.json"), ["atlas"]);
}

#[test]
fn a_marked_file_is_in_the_index_and_goes_with_its_hash() {
    let sandbox = two_pages();
    let pack = format!("{TWO_SCALES} --file-name {{name}}-s{{scale}}.{{hash}}");
    let marked = || {
        sandbox.ok(&pack);
        let index = sandbox.json("out/atlas.index.json");
        let [copy, first] = ["atlas-s@1x", "atlas-s1"].map(|stem| index[format!("{stem}.pixi.json")].as_str().unwrap());
        assert_eq!(sandbox.text(&format!("out/{copy}")), sandbox.text(&format!("out/{first}")));
        sandbox.path("out").join(copy)
    };
    let old = marked();
    sandbox.png("art/b.png", &pattern(16, 16, 3));
    assert!(marked() != old && !old.exists());
}

#[test]
fn a_name_that_hides_the_scales_from_pixi_gets_a_warning() {
    let sandbox = two_pages();
    sandbox.ok(&format!("{TWO_SCALES} --name ui@2x")).reports(&["name-troubles-engine"]).says(&["PixiJS", "ui@2x"]);
    sandbox.ok(&format!("{TWO_SCALES} --name ui@xmas")).without_warnings();
}

#[cfg(unix)]
#[test]
fn a_name_that_godot_cannot_import_gets_a_warning() {
    let sandbox = two_pages();
    sandbox.ok(r#"pack art --format godot --name "ui""#).reports(&["name-troubles-engine"]).says(&["Godot"]);
    sandbox.ok("pack art --format godot --name 'ui'").without_warnings();
}

/// The outer width and height that the first rule of a style sheet gives.
fn outer_size(css: &str) -> [f64; 2] {
    let lengths = |key: &str| {
        let value = css.split_once(&format!(" {key}: ")).unwrap().1.split_once(';').unwrap().0;
        Vec::from_iter(value.split(' ').map(|length| length.trim_end_matches("px").parse::<f64>().unwrap()))
    };
    let [top, right, bottom, left] = lengths("padding")[..] else { panic!("{css}") };
    [left + lengths("width")[0] + right, top + lengths("height")[0] + bottom]
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_css_class_has_one_size_at_every_scale(w in 6..60u32, h in 6..60u32, inset in 0..3u32, drawn_at in 1..3u32) {
        let sandbox = Sandbox::new();
        sandbox.png("art/a.png", &on_canvas(w, h, inset, 2 * inset, &pattern(w - 2 * inset, h - 2 * inset, 1)));
        sandbox.ok(&format!("pack art --format css --scale 1,0.5,0.25,0.3,1.5 --source-scale {drawn_at}"));
        let sheets = names_ending_in(&sandbox, ".css");
        prop_assert_eq!(sheets.len(), 5);
        for stem in sheets {
            let expected = [w, h].map(|side| f64::from(side) / f64::from(drawn_at));
            prop_assert_eq!(outer_size(&sandbox.text(&format!("out/{stem}.css"))), expected, "{}", stem);
        }
    }
}

#[test]
fn a_css_class_from_a_scaled_atlas_has_the_size_of_the_first_art() {
    let sandbox = two_pages();
    sandbox.ok("pack art -o sheets --format pixi --scale 2");
    sandbox.ok("pack sheets/atlas@2x.pixi.json --format css --name atlas");
    assert_eq!(outer_size(&sandbox.text("out/atlas.css")), [16.0; 2]);
}

#[test]
fn premultiplied_pages_get_a_warning_with_the_setting_of_each_engine_that_multiplies_again() {
    let sandbox = two_pages();
    let pack = |flags: &str| sandbox.ok(&format!("pack art --alpha premultiply --format {flags}"));
    for (flags, setting) in [
        ("pixi", r#"alphaMode: "premultiplied-alpha""#),
        ("phaser", "`pma = false`"),
        ("godot", "CanvasItemMaterial"),
        ("cocos", "setPNGPremultipliedAlphaEnabled(false)"),
        ("love", r#"setBlendMode("alpha", "premultiplied")"#),
        ("love --image-format rgba8.dds", "setBlendMode"),
        ("mlem", "`PremultiplyAlpha` to `False`"),
        ("libgdx", "GL20.GL_ONE, GL20.GL_ONE_MINUS_SRC_ALPHA"),
        ("json-hash", "TexturePacker"),
    ] {
        pack(flags).reports(&["premultiplied-twice"]).says(&[setting]);
    }
    for flags in ["json,rust,spine,html", "pixi --pixel-format RGB888", "json-hash --image-format rgba8.ktx"] {
        pack(flags).without_warnings();
    }
    sandbox.ok("pack art --format pixi,phaser,godot,mlem").without_warnings();
}

#[cfg(feature = "bcn")]
#[test]
fn phaser_wants_gpu_files_premultiplied_and_gets_no_warning() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(8, 8, [255, 0, 0, 128]));
    sandbox.ok("pack art --format phaser --image-format bc7.ktx --flip-y --alpha premultiply").without_warnings();
}

/// Every pivot that Starling could end up with for each sprite. It goes through a dictionary in no fixed order.
fn pivots_in_starling(xml: &str) -> BTreeMap<String, Vec<[f64; 2]>> {
    let mut stated = BTreeMap::new();
    for line in xml.lines().filter(|line| line.contains("<SubTexture")) {
        let attribute = |key: &str| Some(line.split_once(&format!(" {key}=\""))?.1.split_once('"')?.0);
        let pivot = ["pivotX", "pivotY"].map(|key| attribute(key).map_or(0.0, |text| text.parse::<f64>().unwrap()));
        stated.insert(attribute("name").unwrap(), pivot);
    }
    let mut pivots = BTreeMap::new();
    for (name, &own) in &stated {
        let mut candidates = Vec::new();
        for (other, &pivot) in stated.iter().filter(|(_, pivot)| own == [0.0; 2] && **pivot != [0.0; 2]) {
            let is_number = |at: &usize| other.get(*at..).is_some_and(|end| end.bytes().all(|c| c.is_ascii_digit()));
            if (1..other.len()).find(is_number).is_some_and(|at| name.starts_with(&other[..at])) {
                candidates.push(pivot);
            }
        }
        pivots.insert((*name).to_owned(), if candidates.is_empty() { vec![own] } else { candidates });
    }
    pivots
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn in_starling_no_sprite_gets_the_pivot_of_another(
        sprites in proptest::collection::btree_map("[aé1][b_12]{0,2}", proptest::option::of(0..3u32), 4..14),
    ) {
        let (sandbox, mut rules) = (Sandbox::new(), "format = 'sparrow'\ntrim-names = true\n".to_owned());
        for (name, pivot) in &sprites {
            sandbox.png(format!("art/{name}.png"), &pattern(4, 4, 1));
            if let Some(at) = pivot {
                rules += &format!("[[atlas.atlas.rule]]\nmatch = '{name}.png'\npivot = '{at}px,{at}px'\n");
            }
        }
        sandbox.config(&rules).ok("build");
        let found = pivots_in_starling(&sandbox.text("out/atlas.xml"));
        for (name, pivot) in &sprites {
            let expected = f64::from(pivot.unwrap_or(0));
            prop_assert!(found[name].as_flattened().iter().all(|at| (at - expected).abs() < 1e-6), "{name}: {found:?}");
        }
    }
}

#[test]
fn only_a_sprite_that_starling_would_give_a_pivot_is_pinned_to_its_corner() {
    let sandbox = Sandbox::new();
    for name in ["coin_1", "coin_2", "coin_bag", "coins"] {
        sandbox.png(format!("art/{name}.png"), &pattern(4, 4, 1));
    }
    sandbox.config("format = 'sparrow'\n[[atlas.atlas.rule]]\nmatch = 'coin_1.png'\npivot = '2px,4px'");
    for (flags, expected) in [("", [true, false, false, false]), ("--trim-names", [true, true, true, false])] {
        sandbox.ok(&format!("build {flags}"));
        let xml = sandbox.text("out/atlas.xml");
        let sprites = xml.lines().filter(|line| line.contains("<SubTexture"));
        assert_eq!(Vec::from_iter(sprites.map(|line| line.contains("pivot"))), expected, "{xml}");
    }
}

/// A game shifts the origin by the uneven part of the trim, and a sprite batch mirrors the rectangle in its place.
#[test]
fn the_data_of_an_mlem_region_suffices_to_flip_it_as_the_untrimmed_file() {
    let (sandbox, source) = (Sandbox::new(), on_canvas(64, 20, 3, 9, &pattern(17, 8, 1)));
    sandbox.png("art/a.png", &source).ok("pack art");
    let atlas = DataTextureAtlas::parse(&sandbox.text("out/atlas.atlas"), Pivots::Absolute).unwrap();
    let (region, page) = (atlas.get("a.png").unwrap(), sandbox.image("out/atlas.png"));
    let (area, data) = (region.area(), |key: &str| region.data()[key].parse::<i32>().unwrap());
    let shift = [2 * data("cropX") + area.w - data("srcW"), 2 * data("cropY") + area.h - data("srcH")];
    let corner = [-region.pivot().0 as i32 - shift[0], -region.pivot().1 as i32 - shift[1]];
    let mirrored = imageops::rotate180(&cut(&page, area.x as u32, area.y as u32, area.w as u32, area.h as u32));
    let mut drawn = RgbaImage::new(64, 20);
    imageops::replace(&mut drawn, &mirrored, corner[0].into(), corner[1].into());
    assert_eq!(drawn, imageops::rotate180(&source));
}
