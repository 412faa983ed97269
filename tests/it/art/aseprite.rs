//! Aseprite files. `.ci/run` can also compare real ones with the images that Aseprite exported from them.

use image::{RgbaImage, imageops};
use serde_json::json;

use super::aseprite_writer::*;
use crate::support::*;

const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const GROUP: Layer = Layer { kind: 1, ..PLAIN };
const INNER: Layer = Layer { depth: 1, ..PLAIN };

fn packed(sprite: &Sprite, config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("art/hero.aseprite", sprite.bytes())
        .config(&format!("input-types = 'aseprite'\n{config}"))
        .ok("build");
    sandbox
}

fn pixels(sprite: &Sprite, config: &str) -> Vec<[u8; 4]> {
    packed(sprite, config).sprite("hero.aseprite").pixels().map(|pixel| pixel.0).collect()
}

fn dot(layer: u16, x: i16, colour: [u8; 4]) -> Chunk {
    on(layer).at(x, 0).samples(1, 1, &colour)
}

#[test]
fn every_blend_mode_follows_its_textbook_formula() {
    type Colour = [f64; 3];
    fn hard(b: f64, s: f64) -> f64 {
        if s < 0.5 { 2.0 * b * s } else { 1.0 - 2.0 * (1.0 - b) * (1.0 - s) }
    }
    fn luminosity(c: Colour) -> f64 {
        0.3 * c[0] + 0.59 * c[1] + 0.11 * c[2]
    }
    let by_channel: [fn(f64, f64) -> f64; 15] = [
        |_, s| s,
        |b, s| b * s,
        |b, s| b + s - b * s,
        |b, s| hard(s, b),
        f64::min,
        f64::max,
        |b, s| b / (1.0 - s),
        |b, s| 1.0 - (1.0 - b) / s,
        hard,
        |b, s| if s < 0.5 { b - (1.0 - 2.0 * s) * b * (1.0 - b) } else { b + (2.0 * s - 1.0) * (b.sqrt() - b) },
        |b, s| (b - s).abs(),
        |b, s| b + s - 2.0 * b * s,
        |b, s| b + s,
        |b, s| b - s,
        |b, s| b / s,
    ];
    let (below, above) = ([170u8, 110, 90, 255], [60u8, 150, 100, 255]);
    let [b, s] = [below, above].map(|colour| [0, 1, 2].map(|at| f64::from(colour[at]) / 255.0));
    let lit_as = |colour: Colour, model: Colour| colour.map(|value| value + luminosity(model) - luminosity(colour));
    let (spread_below, spread_above) = (b[0] - b[2], s[1] - s[0]);
    let mut expected = Vec::from_iter(by_channel.map(|mix| [0, 1, 2].map(|at| mix(b[at], s[at]))));
    let (hue, saturation) =
        (s.map(|value| value * spread_below / spread_above), b.map(|value| value * spread_above / spread_below));
    expected.splice(12..12, [lit_as(hue, b), lit_as(saturation, b), lit_as(s, b), lit_as(b, s)]);

    let mut chunks = vec![layer("below"), cel(0, &solid(19, 1, below))];
    for mode in 0..19 {
        chunks.extend([Layer { mode, ..PLAIN }.named("above"), dot(mode + 1, mode as i16, above)]);
    }
    for (mode, (found, expected)) in
        pixels(&Sprite::new(19, 1).frame(100, chunks), "").into_iter().zip(expected).enumerate()
    {
        let is_near = |at: usize| (f64::from(found[at]) - expected[at].clamp(0.0, 1.0) * 255.0).abs() < 1.5;
        assert!((0..3).all(is_near) && found[3] == 255, "mode {mode}: {found:?}, not {expected:?}");
    }
}

#[test]
fn hue_and_saturation_leave_a_colour_over_itself_as_it_is() {
    for mode in [12, 13] {
        for colour in [[255, 128, 128, 255], [128, 128, 255, 255], [90, 90, 90, 255]] {
            let chunks = [layer("a"), Layer { mode, ..PLAIN }.named("b"), dot(0, 0, colour), dot(1, 0, colour)];
            let found = pixels(&Sprite::new(1, 1).frame(100, chunks), "")[0];
            assert!((0..4).all(|at| found[at].abs_diff(colour[at]) <= 1), "mode {mode}: {found:?}, not {colour:?}");
        }
    }
}

#[test]
fn the_background_is_painted_first_and_empty_cels_are_skipped() {
    let layers = [Layer { flags: VISIBLE | BACKGROUND, ..PLAIN }.named("back"), layer("a"), layer("b")];
    let cels = [cel(0, &solid(2, 1, RED)), Cel { z: -1, ..on(1) }.samples(1, 1, &GREEN), on(2).samples(0, 0, &[])];
    assert_eq!(pixels(&Sprite::new(2, 1).frame(100, layers.into_iter().chain(cels)), ""), [GREEN, RED]);
}

#[test]
fn pixels_that_are_not_square_get_a_warning() {
    let sandbox = Sandbox::new();
    let mut file = hero([]).bytes();
    file[34..36].copy_from_slice(&[2, 2]);
    sandbox.write("a.ase", &file).ok("pack a.ase").without_warnings();
    file[35] = 1;
    sandbox.write("a.ase", &file).ok("pack a.ase").reports(&["pixels-not-square"]).says(&["a.ase: ", "2:1"]);
}

/// The expected orders are those in which Aseprite plays these tags.
#[test]
fn a_tag_inside_another_keeps_its_direction_and_repeats() {
    let outer = |direction, repeats| ("outer", 1, 5, direction, repeats);
    for (list, expected) in [
        (vec![outer(0, 1), ("a", 2, 3, 0, 3)], "123232345"),
        (vec![("a", 2, 4, 2, 3), outer(0, 2)], "123432345123432345"),
        (vec![outer(2, 2), ("a", 2, 4, 1, 2)], "143243252342341"),
        (vec![outer(3, 2), ("a", 3, 5, 2, 2)], "5434521234543"),
        (vec![outer(1, 1), ("a", 3, 5, 3, 0)], "3454321"),
        (vec![outer(0, 1), ("a", 2, 4, 0, 2), ("b", 3, 3, 0, 2)], "1233423345"),
        (vec![outer(0, 1), ("a", 1, 3, 0, 2), ("b", 2, 4, 0, 2)], "1231232342345"),
    ] {
        let sprite = (0..6).fold(Sprite::new(1, 1).frame(100, [tags(&list)]), |sprite, _| sprite.frame(100, []));
        let names: Vec<String> = expected.chars().map(|frame| format!("hero_{frame}.png")).collect();
        assert_eq!(packed(&sprite, "").json("out/atlas.json")["animations"]["hero/outer"], json!(names), "{list:?}");
    }
    let endless: Vec<_> = (0..6).map(|first| ("a", first, 6, 0, 100)).collect();
    let sprite = (0..6).fold(Sprite::new(1, 1).frame(100, [tags(&endless)]), |sprite, _| sprite.frame(100, []));
    Sandbox::new().write("a.ase", sprite.bytes()).exits(1, "pack a.ase").reports(&["past-limit"]).says(&["a.ase: "]);
}

fn layered() -> Sprite {
    let layers = [
        layer("body"),
        Layer { flags: 0, ..GROUP }.named("armour"),
        INNER.named("helmet"),
        Layer { flags: 0, ..INNER }.named("old"),
        Layer { flags: VISIBLE | REFERENCE, ..PLAIN }.named("photo"),
        layer("guides"),
    ];
    let cels = [dot(0, 0, RED), dot(2, 1, GREEN), dot(3, 2, BLUE), dot(4, 3, RED), dot(5, 4, BLUE)];
    Sprite::new(5, 1).frame(100, layers.into_iter().chain(cels).chain([icc_profile(b"icc")]))
}

#[test]
fn hidden_layers_stay_hidden_unless_a_rule_chooses_them() {
    for (rule, expected) in [
        ("pivot = 'center'", [RED, CLEAR, CLEAR, CLEAR, BLUE]),
        ("hide-layers = 'guide*'", [RED, CLEAR, CLEAR, CLEAR, CLEAR]),
        ("layers = ['body', 'armour']", [RED, GREEN, CLEAR, CLEAR, CLEAR]),
        ("layers = 'armour/*'\nhide-layers = 'helmet'", [CLEAR, CLEAR, BLUE, CLEAR, CLEAR]),
    ] {
        assert_eq!(pixels(&layered(), &format!("[[rule]]\nmatch = 'hero'\n{rule}")), expected, "{rule}");
    }
    let sandbox = packed(&layered(), "[[rule]]\nmatch = 'hero'\nlayers = ['body', 'cape']");
    sandbox.ok("build").reports(&["unused-layer"]).says(&["`cape`"]);
    sandbox.config("input-types = 'all'\n[[rule]]\nmatch = 'hero'\nlayers = 'cape'");
    sandbox.exits(1, "build").reports(&["missing-layer"]).says(&["hero.aseprite: ", "`cape`", "`body`"]);
}

#[test]
fn opacity_order_and_groups_are_as_in_the_editor() {
    let half = Layer { opacity: 128, ..GROUP };
    let chunks = [half.named("group"), INNER.named("a"), INNER.named("b"), cel(1, &solid(2, 1, RED)), dot(2, 1, GREEN)];
    let mut grouped = Sprite::new(2, 1).frame(100, chunks);
    assert_eq!(pixels(&grouped, ""), [RED, GREEN]);
    grouped.composes_groups = true;
    assert_eq!(pixels(&grouped, ""), [[255, 0, 0, 128], [0, 255, 0, 128]]);

    let lifted = [layer("a"), layer("b"), Cel { z: 1, ..on(0) }.samples(1, 1, &RED), cel(1, &solid(2, 1, GREEN))];
    assert_eq!(pixels(&Sprite::new(2, 1).frame(100, lifted), ""), [RED, GREEN]);
    let faint = [Layer { opacity: 128, ..PLAIN }.named("a"), Cel { opacity: 128, ..on(0) }.samples(1, 1, &RED)];
    assert_eq!(pixels(&Sprite::new(1, 1).frame(100, faint), ""), [[255, 0, 0, 64]]);
}

#[test]
fn grey_and_indexed_colour_become_rgba() {
    let grey = Sprite::new(2, 1).with_bits(16).frame(100, [layer("a"), on(0).samples(2, 1, &[9, 255, 200, 40])]);
    assert_eq!(pixels(&grey, ""), [[9, 9, 9, 255], [200, 200, 200, 40]]);
    for (flags, second) in [(VISIBLE, CLEAR), (VISIBLE | BACKGROUND, GREEN)] {
        let chunks = [
            palette(&[RED, GREEN, [0, 0, 255, 9]]),
            Layer { flags, ..PLAIN }.named("a"),
            on(0).samples(3, 1, &[0, 1, 2]),
        ];
        let mut indexed = Sprite::new(3, 1).with_bits(8).frame(100, chunks);
        indexed.transparent_index = 1;
        assert_eq!(pixels(&indexed, ""), [RED, second, [0, 0, 255, 9]]);
    }
}

#[test]
fn tilemaps_flip_their_tiles_and_cels_are_linked_and_clipped() {
    let tile = pattern(3, 3, 0);
    let tiles = on(0).tiles(&[1, 0, 1 | 1 << 31, 1 | 1 << 30, 1 | 1 << 29]);
    let map =
        packed(&Sprite::new(15, 3).frame(100, [tileset(&tile), Layer { kind: 2, ..PLAIN }.named("a"), tiles]), "");
    let diagonal = RgbaImage::from_fn(3, 3, |x, y| tile[(y, x)]);
    let expected = [
        tile.clone(),
        RgbaImage::new(3, 3),
        imageops::flip_horizontal(&tile),
        imageops::flip_vertical(&tile),
        diagonal,
    ];
    for (at, expected) in (0..).zip(expected) {
        assert!(cut(&map.sprite("hero.aseprite"), at * 3, 0, 3, 3) == expected, "tile {at}");
    }
    let linked = Sprite::new(2, 2)
        .frame(100, [layer("a"), on(0).at(-1, -1).image(&tile)])
        .frame(100, [])
        .frame(100, [on(0).at(-1, -1).linked_to(0)]);
    let sandbox = packed(&linked, "");
    assert!(
        sandbox.sprite("hero_2.png") == cut(&tile, 1, 1, 2, 2) && sandbox.sprite("hero_1.png") == RgbaImage::new(2, 2)
    );
}

pub fn hero(first_chunks: impl IntoIterator<Item = Chunk>) -> Sprite {
    let first = [layer("a"), cel(0, &pattern(6, 6, 0))].into_iter().chain(first_chunks);
    (1..4).fold(Sprite::new(8, 8).frame(50, first), |sprite, at| {
        sprite.frame(50 + at * 50, [cel(0, &pattern(6, 6, at.into()))])
    })
}

#[test]
fn a_slash_in_a_tag_does_not_take_it_out_of_the_sprite_frames_of_its_file() {
    let list = [("idle", 0, 1, 0, 0), ("walk L/R", 2, 3, 0, 0), ("a/b/c", 0, 3, 0, 0), ("walk L/R", 1, 2, 0, 0)];
    let sandbox = packed(&hero([tags(&list)]), "engine = 'godot'");
    sandbox.write("art/foes/bat.aseprite", hero([tags(&[("up/down", 0, 1, 0, 0)])]).bytes()).ok("build");
    let mut found = Vec::new();
    for (path, bytes) in sandbox.files("out/atlas.godot") {
        let text = String::from_utf8(bytes).unwrap();
        found.extend(text.lines().filter_map(|line| Some(format!("{path} {}", line.strip_prefix("\"name\": &")?))));
    }
    let expected = [
        r#"foes/bat/bat.frames.tres "up/down","#,
        r#"hero/hero.frames.tres "a/b/c","#,
        r#"hero/hero.frames.tres "idle","#,
        r#"hero/hero.frames.tres "walk L/R","#,
        r#"hero/hero.frames.tres "walk L/R-2","#,
    ];
    assert_eq!(found, expected);
}

#[test]
fn tags_are_animations_with_their_directions_and_repeats() {
    let list = [
        ("run", 0, 2, 0, 0),
        ("back", 1, 3, 1, 2),
        ("swing", 0, 2, 2, 0),
        ("nod", 0, 2, 3, 3),
        ("pose", 3, 3, 2, 1),
        ("run", 2, 9, 0, 0),
    ];
    let sandbox = packed(&hero([tags(&list)]), "");
    sandbox.ok("build").reports(&["animation-renamed"]).says(&["hero/run-2", "hero_2.png"]);
    let data = sandbox.json("out/atlas.json");
    assert_eq!(data["animations"].as_object().unwrap().len(), list.len());
    for (tag, frames, loops) in [
        ("run", &[0, 1, 2][..], true),
        ("back", &[3, 2, 1, 3, 2, 1], false),
        ("swing", &[0, 1, 2, 1], true),
        ("nod", &[2, 1, 0, 1, 2, 1, 0], false),
        ("pose", &[3], false),
        ("run-2", &[2, 3], true),
    ] {
        let (name, settings) = (format!("hero/{tag}"), &data["animationSettings"][format!("hero/{tag}")]);
        assert_eq!(data["animations"][name], json!(Vec::from_iter(frames.iter().map(|at| format!("hero_{at}.png")))));
        assert_eq!(settings["durations"], json!(Vec::from_iter(frames.iter().map(|at| 50 + at * 50))));
        assert_eq!(settings["loop"], loops);
    }
    assert_eq!(
        packed(&hero([]), "").json("out/atlas.json")["animationSettings"],
        json!({ "hero": { "fps": 8, "loop": true, "durations": [50, 100, 150, 200] } })
    );
}

#[test]
fn a_rule_for_a_tag_reaches_its_frames_and_no_other_tag() {
    let rules = "[[rule]]\nmatch = 'hero/run'\nfps = 5\nloop = false\npivot = 'center'\n[[rule]]\nmatch = 'hero/wip'\nanimation = false";
    let sandbox = packed(&hero([tags(&[("run", 0, 1, 0, 0), ("all", 0, 3, 0, 0), ("wip", 3, 3, 0, 0)])]), rules);
    sandbox.ok("build").without_warnings();
    let all = json!({ "fps": 8, "loop": true, "durations": [50, 100, 150, 200] });
    assert_eq!(
        sandbox.json("out/atlas.json")["animationSettings"],
        json!({ "hero/all": all, "hero/run": { "fps": 5, "loop": false } })
    );
    assert_eq!(
        ["hero_1.png", "hero_2.png"].map(|name| sandbox.entry("out/atlas.json", name)["pivotX"].take()),
        [json!(4), json!(null)]
    );
}

#[test]
fn slices_are_pivots_and_nine_slices_from_their_keys_on() {
    let pivot = slice("feet", 2, &[&[0, 1, 2, 4, 4, 2, 3], &[2, 0, 0, 4, 4, 1, 1], &[3, 0, 0, 0, 0, 0, 0]]);
    let sandbox = packed(
        &hero([slice("hit", 0, &[&[0, 0, 0, 2, 2]]), pivot, slice("panel", 1, &[&[3, 1, 0, 7, 8, 1, 1, 3, 2]])]),
        "",
    );
    let facts = |at| {
        let entry = sandbox.entry("out/atlas.json", &format!("hero_{at}.png"));
        json!([entry["pivotX"], entry["pivotY"], entry["nineSlice"]])
    };
    let borders = json!({ "left": 2, "top": 1, "right": 3, "bottom": 5 });
    assert_eq!(
        [0, 1, 2, 3].map(facts),
        [json!([3, 5, null]), json!([3, 5, null]), json!([1, 1, null]), json!([null, null, borders])]
    );
}

#[test]
fn claims_are_refused_before_they_get_memory() {
    let sandbox = Sandbox::new();
    let giant = |frames| (0..frames).fold(Sprite::new(16_384, 16_384), |sprite, _| sprite.frame(1, []));
    let small = |chunks: Vec<Chunk>| Sprite::new(4, 4).frame(1, chunks);
    let many_layers = (0..9).flat_map(|at| [layer("a"), on(at).samples(16_384, 16_384, &[0])]);
    let nested = (0..40).map(|depth| Layer { depth, ..GROUP }.named("a"));
    for (sprite, code, details) in [
        (giant(9), "past-limit", &["2147483648"][..]),
        (small(many_layers.collect()), "past-limit", &["2147483648"]),
        (small(vec![layer("a"), on(0).samples(60_000, 60_000, &[0])]), "past-limit", &["`a`", "60000x60000"]),
        (small(vec![layer("a"), on(0).samples(16_384, 16_384, &[0])]), "damaged-file", &["unpacked"]),
        (small(nested.collect()), "past-limit", &["nest"]),
        (small(vec![layer("a"), on(0).linked_to(0)]), "damaged-file", &["linked"]),
        (small(vec![Layer { mode: 99, ..PLAIN }.named("a")]), "unsupported-file", &["blend mode"]),
    ] {
        sandbox.write("a.ase", sprite.bytes()).exits(1, "pack a.ase").reports(&[code]).says(details);
    }
}

#[test]
fn a_rule_for_layers_that_matches_only_a_part_of_the_file_is_told_so() {
    for part in ["hero/run", "hero_1.png"] {
        let sandbox =
            packed(&hero([tags(&[("run", 1, 1, 0, 0)])]), &format!("[[rule]]\nmatch = '{part}'\nhide-layers = 'a'"));
        sandbox.ok("build").reports(&["rule-for-part-of-file"]).says(&["hero_1.png"]);
    }
}

#[test]
fn frames_keep_their_durations_beside_others_and_read_back_from_libgdx() {
    let clip = "format = 'json,libgdx'\ntrim-names = true\n[[animation]]\nname = 'logo'\nframes =";
    let sandbox = packed(&hero([]), "");
    sandbox
        .png("art/logo.png", &pattern(3, 3, 0))
        .config(&format!("input-types = 'all'\n{clip} ['logo', 'hero_2']"))
        .ok("build");
    assert_eq!(sandbox.json("out/atlas.json")["animationSettings"]["logo"]["durations"], json!([83.333333, 150]));
    sandbox.ok("unpack out/atlas.gdx.atlas -o loose");
    assert!(sandbox.image("loose/hero_9.png") == sandbox.sprite("hero_3") && !sandbox.path("loose/logo.png").exists());
    sandbox
        .config(&format!("input-types = 'all'\n{clip} ['hero_2', 'logo']"))
        .exits(1, "build")
        .reports(&["unsupported-by-format"])
        .says(&["animation"]);
}
