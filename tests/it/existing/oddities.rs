//! Files that their engines load although they are odd. Each is read as that engine reads it.

use image::{RgbaImage, imageops};
use proptest::prelude::*;
use serde_json::json;

use super::{assert_gives, plist, sparrow};
use crate::support::{Sandbox, all_formats, cut, on_canvas, pattern, seeded};

fn page() -> RgbaImage {
    pattern(16, 8, 1)
}

/// With `s.png`.
fn with_file(name: &str, text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("s.png", &page()).write(name, text);
    sandbox
}

const FRAME: &str = r#""frame": { "x": 1, "y": 2, "w": 5, "h": 3 }"#;
const BOX: &str = r#"x="1" y="2" width="5" height="3""#;
const RECT: &str = "<key>frame</key><string>{{1,2},{5,3}}</string>";

#[test]
fn what_engines_ignore_or_default_costs_nothing() {
    let frames = |keys: &str| plist(&format!("<key>frames</key><dict><key>a</key><dict>{keys}</dict></dict>"));
    for (file, text) in [
        (
            "s.json",
            format!(r#"{{ "frames": {{ "a": {{ {FRAME}, "rotated": 0, "trimmed": "false", "pivot": null }} }} }}"#),
        ),
        (
            "s.json",
            format!(r#"{{ "frames": {{ "a": {{ "rotated": true, {FRAME}, "rotated": false }} }}, "meta": 7 }}"#),
        ),
        ("s.json", format!(r#"{{ "frames": [{{ "filename": "a", {FRAME}, "sourceSize": {{ "w": 0, "h": 0 }} }}] }}"#)),
        ("s.json", r#"{ "frames": { "a": { "frame": { "x": "1", "y": "2", "w": "5", "h": "3" } } } }"#.to_owned()),
        (
            "s.json",
            r#"{ "imagePath": "s.png", "SubTexture": [{ "name": "a", "x": 1, "y": 2, "width": 5, "height": 3 }] }"#
                .to_owned(),
        ),
        ("s.xml", format!(r#"<sheet><group><SubTexture name="a" {BOX} rotated="no"/></group></sheet>"#)),
        (
            "s.xml",
            sparrow("s.png", &format!(r#"R & D <SubTexture x="9" name="a" {BOX} frameWidth="0" frameX="-4"/>"#)) + "\0",
        ),
        ("s.xml", sparrow("s.png", r#"<sprite n="a" x="1" y="2" w="5" h="3"/>"#)),
        ("s.plist", frames(&format!("{RECT}<key>sourceColorRect</key><string>{{5, 3}}</string>"))),
        ("s.plist", frames(&format!("<key>rotated</key>{RECT}<key>sourceSize</key><string>{{0,0}}</string>"))),
        ("s.atlas", "s.png\nfilter: Linear\na\nxy: 9, 9\nxy: 1, 2, 0\nsize: 5, 3\norig: 0, 0".to_owned()),
        ("s.txt", "s.png\nformat: RGBA8888\nrepeat: none\na\n  rotate: false\n  xy: 1, 2\n  size: 5, 3".to_owned()),
        ("pack", "s.png\na\n  bounds: 1, 2, 5, 3\n  split: 1, 1, 1, 1\n  orig: 4, 20".to_owned()),
    ] {
        assert_gives(&with_file(file, text), file, &[("a", &cut(&page(), 1, 2, 5, 3))], &[]);
    }
}

#[test]
fn a_guess_gets_a_warning() {
    let (block, sub) =
        (cut(&page(), 1, 2, 5, 3), |more: &str| sparrow("s.png", &format!(r#"<SubTexture name="a" {more}/>"#)));
    let hash = |more: &str| format!(r#"{{ "frames": {{ "a": {{ {FRAME}, {more} }} }} }}"#);
    for (file, text, phrase) in [
        ("s.xml", sub(r#"x="1.5" y="2" width="5.9" height="3""#), "fractions"),
        ("s.xml", sub(&format!(r#"{BOX} pivotX="NaN""#)), "`pivotX`"),
        ("s.xml", sub(BOX) + "<TextureAtlas/>", "root element"),
        ("s.json", hash(r#""trimmed": false, "spriteSourceSize": { "x": 9, "y": 9 }"#), "`trimmed`"),
        ("s.json", hash(r#""anchor": { "x": 1e30, "y": 0 }"#), "pivot"),
        ("s.json", hash(r#""data": { "box": [1] }"#), "`data`"),
        ("s.json", hash(r#""vertices": [], "verticesUV": [], "triangles": [[0, 1, 2]]"#), "mesh"),
        ("s.json", hash(r#""rotated": false"#) + ";", "follows"),
        ("s.atlas", "s.png\n\na\nbounds: 1, 2, 5, 3".to_owned(), "blank line"),
        ("s.atlas", "s.png\na\nbounds: 1, 2, 5, 3\nsplit: 4, 4, 0, 0".to_owned(), "borders"),
    ] {
        assert_gives(&with_file(file, text), file, &[("a", &block)], &["[odd-data-file]", file, phrase]);
    }
    let latin_1 = [b"<!-- cr\xe9\xe9 -->", sub(BOX).as_bytes()].concat();
    assert_gives(&with_file("s.xml", latin_1), "s.xml", &[("a", &block)], &["[odd-data-file]", "UTF-8"]);
}

#[test]
fn an_odd_region_is_left_out_and_named_while_the_others_stay() {
    let odd = r#"<SubTexture name="huge" width="1e9" height="1"/><SubTexture name="vague" x="1"/>"#;
    let sandbox = with_file("s.xml", sparrow("s.png", &format!(r#"{odd}<SubTexture name="a" {BOX}/>"#)));
    let phrases = ["[region-left-out]", "`huge`", "1000000000, 1", "`vague`", "`width`"];
    assert_gives(&sandbox, "s.xml", &[("a", &cut(&page(), 1, 2, 5, 3))], &phrases);
}

#[test]
fn an_overhang_grows_the_canvas_and_the_pivot_stays_on_its_pixel() {
    let element = |name, x, y| {
        format!(
            r#"<SubTexture name="{name}" {BOX} frameX="{x}" frameY="{y}" frameWidth="5" frameHeight="4" pivotX="1" pivotY="1"/>"#
        )
    };
    let (sandbox, block) =
        (with_file("s.xml", sparrow("s.png", &(element("a", -1, 0) + &element("b", 0, 2)))), cut(&page(), 1, 2, 5, 3));
    let expected = [("a", &on_canvas(6, 4, 1, 0, &block)), ("b", &on_canvas(5, 6, 0, 0, &block))];
    assert_gives(&sandbox, "s.xml", &expected, &["[odd-data-file]", "overhang", "2 regions"]);
    assert_eq!([1, 3], ["a", "b"].map(|name| sandbox.entry("out/atlas.json", name)["pivotY"].as_u64().unwrap()));
}

#[test]
fn every_turn_and_flip_is_undone() {
    let block = cut(&page(), 1, 2, 5, 3);
    let text =
        "s.png\nhalf\nbounds:1,2,5,3\nrotate:180\nleft\nbounds:1,2,3,5\nrotate:90\nright\nbounds:1,2,3,5\nrotate:270";
    let turned = [imageops::rotate180(&block), imageops::rotate90(&block), imageops::rotate270(&block)];
    assert_gives(
        &with_file("s.atlas", text),
        "s.atlas",
        &[("half", &turned[0]), ("left", &turned[1]), ("right", &turned[2])],
        &[],
    );

    let trim = r#"frameX="-2" frameY="-1" frameWidth="12" frameHeight="9""#;
    let elements = ["flipX", "flipY"].map(|flip| format!(r#"<SubTexture name="{flip}" {BOX} {trim} {flip}="true"/>"#));
    let canvas = on_canvas(12, 9, 2, 1, &block);
    let flipped = [("flipX", &imageops::flip_horizontal(&canvas)), ("flipY", &imageops::flip_vertical(&canvas))];
    assert_gives(&with_file("s.xml", sparrow("s.png", &elements.concat())), "s.xml", &flipped, &[]);
}

#[test]
fn a_plist_of_format_0_is_read_as_xml_and_as_binary() {
    let numbers = [
        ("x", 1.0),
        ("y", 2.0),
        ("width", 5.0),
        ("height", 3.0),
        ("offsetX", -1.5),
        ("offsetY", 2.0),
        ("originalWidth", -12.0),
        ("originalHeight", 9.0),
    ];
    let keys: String = numbers.iter().map(|(key, value)| format!("<key>{key}</key><real>{value}</real>")).collect();
    let text = plist(&format!("<key>frames</key><dict><key>é</key><dict>{keys}</dict></dict>"));
    let mut binary = Vec::new();
    ::plist::Value::from_reader_xml(text.as_bytes()).unwrap().to_writer_binary(&mut binary).unwrap();
    for bytes in [text.as_bytes(), &binary] {
        let expected = on_canvas(12, 9, 2, 1, &cut(&page(), 1, 2, 5, 3));
        assert_gives(&with_file("s.plist", bytes), "s.plist", &[("é", &expected)], &[]);
    }
    with_file("s.plist", &binary[..binary.len() - 9])
        .exits(1, "pack s.plist")
        .reports(&["invalid-data-file"])
        .says(&["s.plist", "binary"]);
}

#[test]
fn a_binary_plist_that_uses_its_lists_over_and_over_is_refused() {
    // Each of 30 lists holds the next twice, and the last object is a string.
    let mut bytes = b"bplist00".to_vec();
    bytes.extend((1..=30).flat_map(|next| [0xa2, next, next]).chain([0x51, b'a']));
    let table = bytes.len() as u64;
    bytes.extend((0..=30).map(|object| 8 + 3 * object).chain([0, 0, 0, 0, 0, 0, 1, 1]));
    bytes.extend([31, 0, table].iter().flat_map(|number| number.to_be_bytes()));
    with_file("s.plist", bytes).exits(1, "unpack s.plist -o out").reports(&["past-limit"]).says(&["8000000"]);
}

#[test]
fn a_repeated_name_stays_with_the_region_that_the_engine_takes() {
    let (first, second) = (cut(&page(), 1, 2, 5, 3), cut(&page(), 0, 0, 2, 2));
    let other = r#""frame": { "x": 0, "y": 0, "w": 2, "h": 2 }"#;
    for (file, text, [winner, loser]) in [
        (
            "s.xml",
            sparrow("s.png", &format!(r#"<SubTexture name="a" {BOX}/><SubTexture name="a" width="2" height="2"/>"#)),
            [&first, &second],
        ),
        ("s.atlas", "s.png\na\nbounds:1,2,5,3\na\nbounds:0,0,2,2".to_owned(), [&first, &second]),
        (
            "s.json",
            format!(r#"{{ "frames": [{{ "filename": "a", {FRAME} }}, {{ "filename": "a", {other} }}] }}"#),
            [&first, &second],
        ),
        ("s.json", format!(r#"{{ "frames": {{ "a": {{ {FRAME} }}, "a": {{ {other} }} }} }}"#), [&second, &first]),
    ] {
        assert_gives(&with_file(file, text), file, &[("a", winner), ("a~2", loser)], &["[odd-data-file]", "`a~2`"]);
    }
}

#[test]
fn the_glyphs_of_a_font_keep_their_names_where_the_format_can_hold_them() {
    let names = ["\\0000", "A0000", "a0000", " 0000", "/0000", ":0000", "..", "&amp;0000"];
    let elements = names
        .iter()
        .enumerate()
        .map(|(x, name)| format!(r#"<SubTexture name="{name}" x="{x}" width="1" height="8"/>"#));
    let sandbox = with_file("s.xml", sparrow("s.png", &String::from_iter(elements)));
    sandbox.ok("pack s.xml --format json").without_warnings();
    for (x, name) in (0..).zip(names) {
        assert!(sandbox.sprite(&name.replace("&amp;", "&")) == cut(&page(), x, 0, 1, 8), "{name}");
    }
    sandbox.ok("pack s.xml").reports(&["region-renamed"]).says(&["` 0000`", "`%200000`"]);
    assert!(sandbox.sprite("%200000") == cut(&page(), 3, 0, 1, 8));
    sandbox.write("game.project", "");
    for format in all_formats() {
        sandbox.ok(&format!("pack s.xml --per-folder --format json,{format} -o in/{format}"));
        assert_eq!(sandbox.sprite_names(&format!("in/{format}/atlas.json")).len(), names.len(), "{format}");
    }
    assert!(
        sandbox.names("").iter().all(|name| ["s.", "out/", "in/", "game."].iter().any(|start| name.starts_with(start)))
    );
}

#[test]
fn an_old_libgdx_name_may_have_a_colon() {
    let text = "s.png\nrepeat: none\nui:a\n  rotate: false\n  xy: 1, 2\n  size: 5, 3\nui:b\n  rotate: false\n  xy: 0, 0\n  size: 2, 2";
    let sandbox = with_file("s.atlas", text);
    sandbox.ok("pack s.atlas");
    assert!(sandbox.sprite("ui:a") == cut(&page(), 1, 2, 5, 3) && sandbox.sprite("ui:b") == cut(&page(), 0, 0, 2, 2));
}

#[test]
fn a_mesh_keeps_out_a_neighbour_that_is_nested_in_its_rectangle() {
    let corners = json!([[0, 0], [8, 0], [0, 8]]);
    let frame = json!({ "frame": { "x": 0, "y": 0, "w": 8, "h": 8 }, "vertices": corners, "verticesUV": corners, "triangles": [[0, 1, 2]] });
    let sandbox = with_file("s.json", json!({ "frames": { "tri": frame } }).to_string());
    sandbox.ok("pack s.json --format json").without_warnings();
    let sprite = sandbox.sprite("tri");
    assert_eq!((sprite[(1, 1)], sprite[(7, 7)][3]), (page()[(1, 1)], 0));
    assert!(sandbox.entry("out/atlas.json", "tri")["triangles"].is_array());
    sandbox.ok("pack s.json --format json --no-mesh");
    assert!(sandbox.entry("out/atlas.json", "tri")["triangles"].is_null());
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Wherever it lies on the page and on its canvas, a region shows the page's pixels and nothing else.
    #[test]
    fn any_rectangle_is_drawn_as_an_engine_draws_it(
        (x, y, w, h) in (-3i64..15, -3i64..7, 4u32..9, 4u32..9),
        (left, top, canvas_w, canvas_h) in (-3i64..6, -3i64..6, 1i64..12, 1i64..12),
        is_rotated: bool,
    ) {
        let frame = json!({
            "frame": { "x": x, "y": y, "w": w, "h": h }, "rotated": is_rotated,
            "spriteSourceSize": { "x": left, "y": top }, "sourceSize": { "w": canvas_w, "h": canvas_h },
        });
        let mut stored = if is_rotated { RgbaImage::new(h, w) } else { RgbaImage::new(w, h) };
        imageops::replace(&mut stored, &page(), -x, -y);
        let upright = if is_rotated { imageops::rotate270(&stored) } else { stored };
        let side = |start: i64, kept: u32, stated: i64| (stated.max(start + i64::from(kept)) - start.min(0)) as u32;
        let expected = on_canvas(side(left, w, canvas_w), side(top, h, canvas_h), left.max(0) as u32, top.max(0) as u32, &upright);
        let sandbox = with_file("s.json", json!({ "frames": { "a": frame } }).to_string());
        assert_gives(&sandbox, "s.json", &[("a", &expected)], &[""]);
    }
}
