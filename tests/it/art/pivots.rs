//! Pivots that are meant as pixels, and `none` for pivots and nine-slices.

use atlasmith::{NineSlice, Packer, Pivot, Rule};
use serde_json::{Value, json};

use super::nine_patches::nine_patch;
use crate::support::*;

#[test]
fn fractions_far_outside_the_image_get_the_pixels_suggested() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(16, 16, 0));
    for (pivot, pixels) in [("8,16", "8px,16px"), ("7.5,0", "7.5px,0px"), ("2,2", "2px,2px"), ("-4,1", "-4px,1px")] {
        sandbox.ok(&format!("pack art --pivot {pivot}")).reports(&["distant-pivot"]).says(&[pixels, "a.png"]);
    }
    sandbox.exits(2, "pack art --pivot 128,256").says(&["128px,256px"]);
    for pivot in ["0.5,1.2", "-0.25,2", "1,1", "80px,160px"] {
        sandbox.ok(&format!("pack art --pivot {pivot}")).without_warnings();
    }
    sandbox.config("[[rule]]\nmatch = 'a'\npivot = [8, 16]").ok("build -o built").says(&["8px,16px"]);
}

/// An atlas `old/atlas.json` whose sprites `a.png` and `b.png` have a pivot and a nine-slice.
fn with_old_atlas() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.9.png", &nine_patch([".##"; 4])).png("art/b.9.png", &nine_patch([".##"; 4]));
    sandbox.ok("pack art -o old --pivot 3px,4px");
    sandbox
}

#[test]
fn none_removes_what_the_art_an_option_or_a_wider_rule_has_set() {
    let sandbox = with_old_atlas();
    let facts = || {
        let entries = ["a.png", "b.png"].map(|name| sandbox.entry("out/atlas.json", name));
        Value::from_iter(entries.iter().map(|entry| json!([entry["pivotX"], entry["nineSlice"]["left"]])))
    };
    let none = "[[rule]]\nmatch = 'a'\npivot = 'none'\nnine-slice = 'none'";
    let set = "pivot = '5px,5px'\nnine-slice = { left = 2, top = 0, right = 0, bottom = 0 }";
    sandbox.png("plain/a.png", &pattern(8, 8, 0)).png("plain/b.png", &pattern(8, 8, 1));
    for (input, lines, flags, expected) in [
        ("old/atlas.json", none.to_owned(), "", json!([[null, null], [3, 1]])),
        ("old/atlas.json", set.to_owned(), "", json!([[3, 1], [3, 1]])),
        ("old/atlas.json", String::new(), "--pivot none --nine-slice none", json!([[null, null], [null, null]])),
        (
            "art",
            format!("pivot = 'none'\nnine-slice = 'none'\n[[rule]]\nmatch = 'b'\n{set}"),
            "",
            json!([[null, null], [5, 2]]),
        ),
        ("plain", format!("{set}\n{none}"), "", json!([[null, null], [5, 2]])),
        ("plain", format!("[[rule]]\nmatch = '*'\n{set}\n{none}"), "", json!([[null, null], [5, 2]])),
        ("plain", set.to_owned(), "--pivot none --nine-slice 3,0,0,0", json!([[null, 3], [null, 3]])),
    ] {
        sandbox.write("atlasmith.toml", format!("input = '{input}'\n{lines}")).ok(&format!("build {flags}"));
        assert_eq!(facts(), expected, "{input} {lines} {flags}");
    }
}

#[test]
fn the_setters_take_none() {
    let sandbox = with_old_atlas();
    let packer = || Packer::new("new").input(sandbox.path("old/atlas.json"));
    let facts = |packer: Packer| {
        Vec::from_iter(packer.pack().unwrap().pages[0].images.iter().map(|image| (image.pivot, image.nine_slice)))
    };
    assert_eq!(facts(packer().pivot(Pivot::None).nine_slice(None)), [(None, None); 2]);
    let kept = (Some((3.0, 4.0)), Some(NineSlice { left: 1, top: 1, right: 7, bottom: 5 }));
    assert_eq!(facts(packer().rule(Rule::new("a").pivot(Pivot::None).nine_slice(None))), [(None, None), kept]);
}
