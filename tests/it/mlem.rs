//! The public reader of MLEM's `.atlas`.

use std::collections::BTreeMap;

use atlasmith::mlem::{Area, DataTextureAtlas, Pivots};
use atlasmith::{ErrorKind, Format, Packer, Pivot, Rule};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Sandbox, on_canvas, pattern, seeded};

fn pivots(are_relative: bool) -> Pivots {
    if are_relative { Pivots::Relative } else { Pivots::Absolute }
}

#[test]
fn agrees_with_what_the_real_loader_did() {
    let vectors: Vec<Value> = serde_json::from_str(include_str!("../data/mlem-vectors.json")).unwrap();
    assert_eq!(vectors.len(), 50);
    for vector in vectors {
        let case = &vector["name"];
        let parsed =
            DataTextureAtlas::parse(vector["text"].as_str().unwrap(), pivots(vector["pivot_relative"] == true));
        assert_eq!(parsed.is_err(), vector["error"] == true, "{case}: {parsed:?}");
        let Ok(atlas) = parsed else { continue };
        let expected = vector["regions"].as_object().unwrap();
        assert_eq!(Vec::from_iter(atlas.names()), Vec::from_iter(expected.keys()), "{case}");
        for (name, region) in atlas.to_map() {
            let (expected, Area { x, y, w, h }) = (&expected[&name], region.area());
            assert_eq!(json!([[x, y, w, h], region.data()]), json!([expected["area"], expected["data"]]), "{case}");
            for (axis, found) in <[f64; 2]>::from(region.pivot()).into_iter().enumerate() {
                let agrees = expected["pivot"][axis].as_f64().map_or(found.is_nan(), |n| (n - found).abs() < 1e-3);
                assert!(agrees, "{case}: the pivot of {name} is {:?}", region.pivot());
            }
        }
    }
}

#[test]
fn errors_give_the_line_and_the_column_in_characters() {
    for (text, line, column, phrase) in [
        ("\u{feff}剣 loc 1 2 x 4", 1, 11, "whole number, found `x`"),
        ("a\r\n  loc 1 2 3", 2, 3, "the file ends"),
        ("a loc 0 0 1 1\n'b c' a loc 0 0 1 1", 2, 7, "named `a` already"),
        ("a frm b", 1, 7, "no earlier region is named `b`"),
        ("a dat k v dat k w", 1, 15, "`k` is set already"),
        ("off\nloc 0 0 1 1", 2, 1, "write \"off \""),
        ("a piv NaN 0", 1, 7, "expects a number"),
        ("a piv 1e39 0", 1, 7, "expects a number"),
        ("a piv 1.0,5 0", 1, 7, "expects a number"),
        ("a loc 2147483647 0 1 1 off 1 0", 1, 1, "out of range"),
        ("a loc -1 0 1 1 off -3e38 0 cpy b -3e38 0", 1, 1, "out of range"),
    ] {
        let error = DataTextureAtlas::parse(text, Pivots::Absolute).unwrap_err();
        assert_eq!((error.line(), error.column()), (line, column), "{error}");
        assert!(error.message().contains(phrase), "{error}");
    }
}

#[test]
fn warns_of_what_the_author_cannot_have_meant() {
    for (text, expected) in [
        ("# tiles\na loc 0 0 1 1", "line 1, column 1: `#` and the words after it are names"),
        ("a loc 0 0 1 1\nb", "line 2, column 1: `b` is dropped"),
        ("a dat k v\nb loc 0 0 1 1", "line 1, column 1: `a` has no rectangle"),
        ("a loc 0 0 0 0\nb loc 0 0 1 1", "line 1, column 1: `a` has no rectangle"),
        ("loc 0 0 1 1", "line 1, column 1: `loc` is ignored"),
        ("a loc 4 4 0 1", "line 1, column 3: a rectangle of 0x1"),
        ("a loc 4 4 1 1 piv 0 0", "line 1, column 15: `piv 0 0` means no pivot"),
        ("a loc 0 0 1 1 piv 1,5 0", "line 1, column 19: `1,5` is read as 15"),
        ("a loc 0 0 1 1\nloc 1 0 1 1", "line 2, column 1: `loc` discards the `loc` of line 1"),
        ("a loc 0 0 1 1 b dat k v frm a", "line 1, column 25: `frm` discards the `dat`"),
        ("a loc 0 0 1 1\ncopy\nloc 4 0 5 6 loc 0 0 1 1", "line 2, column 1: `copy` is an instruction"),
        ("'a\nloc 0 0 1 1", "line 1, column 1: `'a` keeps its quote"),
    ] {
        let atlas = DataTextureAtlas::parse(text, Pivots::Absolute).unwrap();
        let warnings = Vec::from_iter(atlas.warnings().iter().map(ToString::to_string));
        assert!(warnings.len() == 1 && warnings[0].starts_with(expected), "{text:?}: {warnings:?}");
    }
    let sound = "dat version 1\na b loc 0 0 1 1 piv 0 0 cpy c 1 0\nd frm a loc 2 2 1 1";
    assert_eq!(DataTextureAtlas::parse(sound, Pivots::Absolute).unwrap().warnings(), []);
}

#[test]
fn a_short_file_cannot_multiply_its_data_without_limit() {
    let base = format!("a loc 0 0 1 1 dat k {}", "v".repeat(1 << 20));
    let copies = String::from_iter((0..200).map(|n| format!(" cpy c{n} 0 0")));
    for text in [format!("{base}{copies}"), format!("{base} b{}", " frm a dat l v".repeat(200)), "n".repeat(1025)] {
        let error = DataTextureAtlas::parse(&text, Pivots::Absolute).unwrap_err();
        assert!(error.message().contains("past the limit") && error.message().len() < 300, "{error}");
    }
}

#[test]
fn loading_names_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("good.atlas", "a loc 1 2 3 4").write("bad.atlas", "a loc");
    let load = |name| DataTextureAtlas::load(sandbox.path(name), Pivots::Absolute);
    assert_eq!(load("good.atlas").unwrap().regions()[0].area(), Area { x: 1, y: 2, w: 3, h: 4 });
    let error = load("bad.atlas").unwrap_err();
    assert!(error.kind() == ErrorKind::Input && error.to_string().contains("bad.atlas: line 1, column 3"), "{error}");
}

/// Words that the format can hold, rich in quotes, spaces and instructions.
const WORD: &str = "(loc|pivot|off|copy|dat|from)|[a-c#剣0-9\"'][a-c,\"'\\\\]{0,5}\
    |[a-c\"][a-c \t\u{3000}\"]{0,4}[a-c\"]|[a-c'][a-c ']{0,4}[a-c']";

#[derive(Clone, Debug)]
struct Sprite {
    corner: (u32, u32),
    seed: u32,
    quarters: Option<(i32, i32)>,
}

fn sprite() -> impl Strategy<Value = Sprite> {
    let quarters = prop_oneof![Just(None), Just(Some((0, 0))), (-40..40, -40..40).prop_map(Some)];
    ((0..3u32, 0..3u32), 0..3u32, quarters).prop_map(|(corner, seed, quarters)| Sprite { corner, seed, quarters })
}

fn is_writable(word: &str) -> bool {
    !(word.starts_with(['"', '\'']) && word.contains('"') && word.contains('\''))
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn what_we_write_reads_back_the_same(
        sprites in prop::collection::btree_map(WORD.prop_filter("writable", |word| is_writable(word)), sprite(), 1..6),
        data in prop::collection::btree_map(WORD, WORD, 0..3),
        are_relative: bool,
    ) {
        let data = BTreeMap::from_iter(data.into_iter().filter(|(key, value)| is_writable(key) && is_writable(value)));
        let mut packer = Packer::new("atlas").format([Format::Mlem]).pivot_relative(are_relative).threads(1);
        for (name, Sprite { corner: (x, y), seed, quarters }) in &sprites {
            packer = packer.image(name, 5, 4, on_canvas(5, 4, *x, *y, &pattern(5 - seed, 4, *seed)).into_raw());
            let rule = data.iter().fold(Rule::new(glob::Pattern::escape(name)), |rule, (key, value)| rule.data(key, value));
            packer = packer.rule(match *quarters {
                Some((x, y)) => rule.pivot(Pivot::Pixels(f64::from(x) / 4.0, f64::from(y) / 4.0)),
                None => rule,
            });
        }
        let packed = packer.pack().unwrap();
        let atlas = DataTextureAtlas::parse(str::from_utf8(&packed.files[0].1).unwrap(), pivots(are_relative)).unwrap();
        prop_assert!(atlas.to_map().keys().eq(sprites.keys()));
        for image in &packed.pages[0].images {
            let region = atlas.get(&image.name).unwrap();
            let Area { x, y, w, h } = region.area();
            prop_assert_eq!([x, y, w, h].map(|number| number as u32), [image.x, image.y, image.w, image.h]);
            let (pivot, (x, y)) = (image.pivot.unwrap_or_default(), region.pivot());
            let miss = (x + f64::from(image.crop_x) - pivot.0).hypot(y + f64::from(image.crop_y) - pivot.1);
            prop_assert!(miss < 1e-6, "{region:?} for {image:?}");
            let mut expected = image.data.clone();
            let trim = [("srcW", image.src_w), ("srcH", image.src_h), ("cropX", image.crop_x), ("cropY", image.crop_y)];
            expected.extend(trim.iter().filter(|_| image.is_trimmed).map(|(key, n)| (key.to_string(), n.to_string())));
            prop_assert_eq!(region.data(), &expected);
        }
    }
}
