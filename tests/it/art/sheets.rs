//! `slice`.

use image::{RgbaImage, imageops};
use serde_json::json;

use crate::support::*;

#[test]
fn cells_are_exact_with_margins_spacing_and_either_order() {
    let (sandbox, sheet) = (Sandbox::new(), pattern(2 + 3 * 5 + 2 * 2, 2 + 2 * 4 + 2, 0));
    sandbox.png("art/hats/cap.png", &sheet);
    for (grid, by_columns) in
        [("cell = '5x4'", false), ("columns = 3, rows = 2", false), ("cell = [5, 4], order = 'columns'", true)]
    {
        sandbox.config(&format!("slice = {{ {grid}, margin = 1, spacing = 2 }}")).ok("build").without_warnings();
        assert_eq!(sandbox.json("out/atlas.json")["animations"]["hats/cap"].as_array().unwrap().len(), 6);
        for at in 0..6 {
            let (column, row) = if by_columns { (at / 2, at % 2) } else { (at % 3, at / 3) };
            assert!(
                sandbox.sprite(&format!("hats/cap_{at}.png")) == cut(&sheet, 1 + column * 7, 1 + row * 6, 5, 4),
                "{grid}"
            );
        }
    }
}

#[test]
fn a_sheet_gives_the_very_files_that_its_loose_cells_give() {
    let (sandbox, mut sheet) = (Sandbox::new(), RgbaImage::new(40, 8));
    let cells = [
        pattern(8, 8, 1),
        on_canvas(8, 8, 2, 3, &pattern(3, 3, 2)),
        RgbaImage::new(8, 8),
        on_canvas(8, 8, 5, 0, &pattern(3, 3, 2)),
        pattern(8, 8, 3),
    ];
    for (at, cell) in (0..).zip(&cells) {
        imageops::replace(&mut sheet, cell, at * 8, 0);
        sandbox.png(format!("loose/run_{at}.png"), cell);
    }
    sandbox.png("art/run.png", &sheet);
    let flags = format!("--scale 1,0.5 --format {}", all_formats().join(","));
    sandbox.ok(&format!("pack art --slice 8 -o a {flags}"));
    sandbox.ok(&format!("pack loose -o b {flags}"));
    assert_eq!(sandbox.names("a"), sandbox.names("b"));
    let (sliced, loose) = (sandbox.files("a"), sandbox.files("b"));
    assert!(sandbox.names("a").iter().all(|name| sliced[name] == loose[name]));
}

#[test]
fn rules_slice_some_files_and_reach_single_cells() {
    let sandbox = Sandbox::new();
    sandbox.png("art/tiles.png", &pattern(8, 4, 0)).png("art/logo.png", &pattern(3, 3, 1));
    sandbox.png("other/a.png", &pattern(3, 3, 1)).exits(1, "pack art --slice 4").reports(&["invalid-slice"]).says(&[
        "logo.png: ",
        "3x3",
        "slice = false",
    ]);
    sandbox.config(
        "slice = 4\n[atlas.other]\ninput = 'other'\n[[rule]]\nmatch = 'logo'\nslice = false\n[[rule]]\nmatch = 'tiles.png'\n\
         animation = false\npivot = 'center'\n[[rule]]\nmatch = 'tiles_1'\ndata = { solid = true }",
    );
    sandbox.ok("build").without_warnings();
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["logo.png", "tiles_0.png", "tiles_1.png"]);
    let [first, second] = ["tiles_0.png", "tiles_1.png"].map(|name| sandbox.entry("out/atlas.json", name));
    assert_eq!(json!([first["pivotX"], first["data"], second["data"]]), json!([2, null, { "solid": "true" }]));
    assert!(sandbox.json("out/atlas.json")["animations"].is_null());
    // The rule for a cell is not taken for unused when its atlas is not built.
    sandbox.ok("build --only other").without_warnings();
}

#[test]
fn no_pixel_is_left_out_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(10, 4, 0));
    sandbox.exits(1, "pack art --slice 4x4").reports(&["invalid-slice"]).says(&["a.png: ", "8x4", "10x4"]);
    sandbox.exits(1, "pack art --slice columns=3").reports(&["invalid-slice"]).says(&["3 by 1"]);
    sandbox.ok("pack art --slice cell=4,columns=2");
    sandbox.png("art/a.png", &on_canvas(10, 5, 0, 0, &pattern(8, 4, 0))).ok("pack art --slice 4x4");
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["a_0.png", "a_1.png"]);
    for (slice, detail) in
        [("0x4", "1 to 16384"), ("island", "`islands`?"), ("colums=2", "`columns`"), ("margin=1", "`cell`")]
    {
        sandbox.exits(2, &format!("pack art --slice {slice}")).reports(&["invalid-value"]).says(&[detail]);
    }
    sandbox
        .png("art/a.png", &RgbaImage::new(1100, 1000))
        .exits(1, "pack art --slice 1")
        .reports(&["past-limit"])
        .says(&["1100000"]);
    sandbox.exits(1, "pack art --slice islands").reports(&["invalid-slice"]).says(&["a.png: ", "blank"]);
}

#[test]
fn islands_come_in_reading_order_without_their_neighbours() {
    let rows = ["..........", ".....bbbbb", "a........b", ".a...c...b", "..........", "dd.e......"];
    let paint = |only: Option<u8>| {
        let shade = |x: u32, y: u32| {
            Some(rows[y as usize].as_bytes()[x as usize]).filter(|&c| c != b'.' && only.is_none_or(|only| c == only))
        };
        RgbaImage::from_fn(10, 6, |x, y| image::Rgba(shade(x, y).map_or(CLEAR, |shade| [shade, x as u8, 0, 255])))
    };
    let sandbox = Sandbox::new();
    sandbox.png("art/s.png", &paint(None)).ok("pack art --slice islands");
    assert_eq!(sandbox.sprite_names("out/atlas.json").len(), 5);
    let expected =
        [(b'a', [0, 2, 2, 2]), (b'b', [5, 1, 5, 3]), (b'c', [5, 3, 1, 1]), (b'd', [0, 5, 2, 1]), (b'e', [3, 5, 1, 1])];
    for (at, (letter, [x, y, w, h])) in expected.into_iter().enumerate() {
        assert!(sandbox.sprite(&format!("s_{at}.png")) == cut(&paint(Some(letter)), x, y, w, h), "{}", letter as char);
    }
}

proptest::proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn islands_are_those_of_a_flood_fill(cells in proptest::collection::vec(proptest::bool::weighted(0.35), 12 * 9)) {
        let mut open = cells.clone();
        let mut sizes = Vec::new();
        while let Some(start) = open.iter().position(|&is_open| is_open) {
            let (mut stack, mut size) = (vec![start], 0);
            while let Some(at) = stack.pop() {
                if std::mem::take(&mut open[at]) {
                    size += 1;
                    stack.extend((0..cells.len()).filter(|other| (other % 12).abs_diff(at % 12) < 2 && (other / 12).abs_diff(at / 12) < 2));
                }
            }
            sizes.push(size);
        }
        let rgba = Vec::from_iter(cells.iter().flat_map(|&is_set| if is_set { RED } else { CLEAR }));
        let packed = atlasmith::Packer::new("a").image("s", 12, 9, rgba).slice(atlasmith::Slice::ISLANDS).pack().unwrap();
        let page = image::load_from_memory(&packed.pages[0].png).unwrap().into_rgba8();
        let visible = |one: &atlasmith::AtlasImage| cut(&page, one.x, one.y, one.w, one.h).pixels().filter(|pixel| pixel[3] > 0).count();
        let mut found = Vec::from_iter(packed.pages[0].images.iter().map(visible));
        found.sort_unstable();
        sizes.sort_unstable();
        assert_eq!(found, sizes);
    }
}

#[test]
fn a_large_sheet_is_as_exact_band_by_band() {
    let (sandbox, sheet) = (Sandbox::new(), pattern(2 + 2 * 602, 2 + 3 * 502, 0));
    let grey = image::DynamicImage::from(sheet.clone()).into_luma16();
    sandbox.png("art/a.png", &sheet);
    grey.save(sandbox.path("art/b.png")).unwrap();
    sandbox.ok("pack art --slice cell=600x500,margin=2,spacing=2 --effort fast");
    for (name, sheet) in [("a", sheet.clone()), ("b", sandbox.image("art/b.png"))] {
        assert!(sandbox.sprite(&format!("{name}_5.png")) == cut(&sheet, 604, 1006, 600, 500), "{name}");
    }
    sandbox.exits(1, "pack art/a.png --slice 603x500").reports(&["invalid-slice"]).says(&["1206x1500", "1206x1508"]);
    let mut damaged = png_bytes(&sheet);
    let last_rows = damaged.len() - 100;
    damaged[last_rows] ^= 1;
    sandbox
        .write("art/a.png", damaged)
        .exits(1, "pack art --slice columns=2,rows=4")
        .reports(&["damaged-file"])
        .says(&["a.png: "]);
}
