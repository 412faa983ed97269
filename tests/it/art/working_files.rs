//! Krita, OpenRaster and SVG files, and colour keys. `tests/engines/svg.test.mjs` compares SVGs with Chromium.

use std::io::{Cursor, Write};

use base64::prelude::*;
use image::imageops;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::photoshop_writer::Document;
use crate::support::*;

const BLUE: [u8; 4] = [0, 0, 255, 255];
const MAGENTA: [u8; 4] = [255, 0, 255, 255];

fn archive(name: &str, content: &[u8]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, SimpleFileOptions::default()).unwrap();
    writer.write_all(content).unwrap();
    writer.finish().unwrap().into_inner()
}

fn svg(content: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="2">{content}</svg>"#)
}

/// A blue bar a quarter of a pixel wide, in the right half of the picture. Only drawing it anew makes it sharp.
const THIN_BAR: &str = r#"<rect x="2.25" width="0.25" height="2" fill="blue"/>"#;

#[test]
fn krita_and_openraster_give_their_merged_image() {
    let sandbox = Sandbox::new();
    let file = archive("mergedimage.png", &png_bytes(&pattern(5, 4, 1)));
    sandbox.write("art/a.kra", &file).write("art/b.ORA", &file).ok("pack art --input-types krita").without_warnings();
    assert!(["a.kra", "b.ORA"].map(|name| sandbox.sprite(name)) == [0; 2].map(|_| visible(&pattern(5, 4, 1))));
    sandbox.exits(1, "pack art/a.kra --split layers").says(&["a.kra", "save it as a PSD"]);
    sandbox.write("c.kra", archive("preview.png", b"")).exits(1, "pack c.kra").says(&["no merged image"]);
    sandbox.write("d.kra", &file[..file.len() / 2]).exits(1, "pack d.kra").reports(&["damaged-file"]);
}

#[test]
fn an_svg_is_drawn_anew_at_each_scale_as_a_whole_a_cell_a_nine_slice_and_a_map() {
    let sandbox = Sandbox::new();
    for name in ["whole", "whole_e", "sheet", "panel"] {
        sandbox.write(format!("art/{name}.svg"), svg(THIN_BAR));
    }
    let rules = "[[rule]]\nmatch = 'sheet'\nslice = 2\n[[rule]]\nmatch = 'panel'\nnine-slice = [1, 0, 1, 0]";
    let targets = "[target.small]\n[target.large]\nscale = 4";
    sandbox.config(&format!("input-types = 'svg'\nmap = 'emissive=_e'\n{rules}\n{targets}")).ok("build");
    let drawn = |page: &str, name: &str| {
        rebuild(
            &sandbox.image(&format!("out/large/{}", page.replace("atlas", "atlas@4x"))),
            &sandbox.entry("out/large/atlas@4x.json", name),
        )
    };
    let bar = solid(1, 8, BLUE);
    for (page, name) in [("atlas.png", "whole.svg"), ("atlas_e.png", "whole.svg"), ("atlas.png", "panel.svg")] {
        assert!(drawn(page, name) == on_canvas(16, 8, 9, 0, &bar), "{name} on {page}");
    }
    assert!(drawn("atlas.png", "sheet_1.png") == on_canvas(8, 8, 1, 0, &bar));
}

#[test]
fn an_svg_that_needs_a_font_or_another_file_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.png("art/near.png", &solid(4, 2, RED));
    let embedded = |png: &[u8]| {
        format!(r#"<image width="4" height="2" href="data:image/png;base64,{}"/>"#, BASE64_STANDARD.encode(png))
    };
    let png = png_bytes(&solid(4, 2, RED));
    const VAST_PATTERN: &str =
        r#"<pattern id="p" width="30000" height="30000" patternUnits="userSpaceOnUse"><path d="M0 0H9V9"/></pattern>"#;
    let chained = |at: u32| format!(r#"<clipPath id="c{at}" clip-path="url(#c{})">{THIN_BAR}</clipPath>"#, at + 1);
    let cases = [
        ("<text><tspan>Start</tspan></text>".to_owned(), "convert the text to paths"),
        (r#"<image width="4" height="2" href="near.png"/>"#.to_owned(), "embed"),
        (r#"<use href="../other.svg#a"/>"#.to_owned(), "embed"),
        ("<style>.a { fill: var(--tint) }</style>".to_owned(), "var(--tint)"),
        (r#"<rect style="stroke: color(display-p3 1 0 0)"/>"#.to_owned(), "plain value"),
        (r#"<rect vector-effect="non-scaling-stroke"/>"#.to_owned(), "does not scale"),
        (r#"<foreignObject><div xmlns="http://www.w3.org/1999/xhtml"/></foreignObject>"#.to_owned(), "HTML"),
        ("<meshgradient/>".to_owned(), "mesh gradient"),
        (embedded(&png[..45]), "embedded picture"),
        ("<g>".repeat(200) + &"</g>".repeat(200), "[past-limit]"),
        (Vec::from_iter((0..500).map(chained)).concat() + r#"<g clip-path="url(#c0)"/>"#, "[past-limit]"),
        (format!(r#"{VAST_PATTERN}<rect width="4" height="2" fill="url(#p)"/>"#), "[past-limit]"),
        ("<g>".to_owned(), "[damaged-file]"),
    ];
    for (content, phrase) in cases {
        sandbox.write("art/a.svg", svg(&content)).exits(1, "pack art/a.svg").says(&["a.svg", phrase]);
    }
    let hidden_text = r#"<g style="display: none"><text>A note</text></g>"#;
    sandbox.write("art/a.svg", format!("\u{feff}{}", svg(&(embedded(&png) + hidden_text)))).ok("pack art/a.svg");
    assert!(sandbox.sprite("a.svg") == solid(4, 2, RED));
    let from_figma = r#"<rect width="4" height="2" style="fill:blue;fill:color(display-p3 0 0 1);fill-opacity:1;"/>"#;
    sandbox.write("art/a.svg", svg(from_figma)).ok("pack art/a.svg");
    assert!(sandbox.sprite("a.svg") == solid(4, 2, BLUE));
}

#[test]
fn a_colour_key_frees_the_islands_of_an_old_sheet() {
    let sandbox = Sandbox::new();
    let mut sheet = solid(12, 6, MAGENTA);
    imageops::replace(&mut sheet, &solid(3, 2, RED), 1, 1);
    imageops::replace(&mut sheet, &solid(2, 4, BLUE), 7, 1);
    sandbox.png("art/old.png", &sheet).png("art/sky.png", &solid(2, 2, MAGENTA));
    for key in ["corner", "#FF00ff"] {
        sandbox.config(&format!("[[rule]]\nmatch = 'old'\nslice = 'islands'\ncolor-key = '{key}'")).ok("build");
        let sprites = ["old_0.png", "old_1.png", "sky.png"].map(|name| sandbox.sprite(name));
        assert!(sprites == [solid(3, 2, RED), solid(2, 4, BLUE), solid(2, 2, MAGENTA)]);
    }
    sandbox.ok("pack art/old.png --color-key ff00ff --slice 6 -o cells");
    assert_eq!(number(&sandbox.entry("cells/atlas.json", "old_1.png"), "w"), 2);
    sandbox.exits(2, "pack art --color-key pink").says(&["#ff00ff"]);
    sandbox.write("a.svg", svg(THIN_BAR)).exits(1, "pack a.svg --color-key corner -o svg").says(&["color-key = false"]);
}

#[test]
fn init_picks_up_working_files_unless_their_exports_are_there() {
    let sandbox = Sandbox::new();
    let psd = Document::new(&solid(3, 3, RED), Vec::new()).bytes();
    sandbox.write("art/face.psd", &psd).write("art/icon.svg", svg(THIN_BAR));
    sandbox.write("art/logo.psd", &psd).png("art/logo.png", &pattern(6, 6, 1));
    sandbox.ok("init art").says(&["working files", "logo.psd"]);
    sandbox.ok("build art").without_warnings();
    assert_eq!(sandbox.sprite_names("art/out/sprites.json"), ["face.psd", "icon.svg", "logo.png"]);
}
