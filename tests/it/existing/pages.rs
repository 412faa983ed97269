//! Finding the page of a data file, and the types that it may have.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use image::{Rgba, RgbaImage};

use super::{assert_gives, plist, sparrow};
use crate::support::{Sandbox, cut, on_canvas, pattern, solid};

const WHOLE: &str = r#"<SubTexture name="a" x="0" y="0" width="8" height="8"/>"#;

fn hash(name: &str, meta: &str) -> String {
    format!(
        r#"{{ "frames": {{ "{name}": {{ "frame": {{ "x": 0, "y": 0, "w": 8, "h": 8 }} }} }}, "meta": {{ {meta} }} }}"#
    )
}

#[test]
fn a_page_that_is_not_where_the_file_says_is_found_with_a_warning() {
    for (named, real) in [
        ("sprites.png", "data/tiles.png"),
        ("C:\\Users\\artist\\old.png", "data/old.png"),
        ("/home/artist/old.png", "data/old.png"),
        ("Old.PNG", "data/old.png"),
        ("old", "data/old.png"),
        ("old.pvr.ccz", "data/old.png"),
        ("old.png", "images/old.png"),
        ("Old.png", "images/old.png"),
        ("old.png", "assets/images/old.png"),
        ("data:image/png;base64,AAAA", "data/tiles.png"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.png(real, &pattern(8, 8, 1)).write("data/tiles.xml", sparrow(named, WHOLE));
        // Where case is ignored, there is nothing to guess.
        let phrase = if sandbox.path("data").join(named).is_file() { "" } else { "[guessed-page]" };
        assert_gives(&sandbox, "data/tiles.xml", &[("a", &pattern(8, 8, 1))], &[phrase]);
    }
}

#[test]
fn a_damaged_page_is_not_replaced_by_another_picture() {
    let sandbox = Sandbox::new();
    sandbox.png("ui.png", &pattern(8, 8, 1)).write("real.png", "version https://git-lfs");
    sandbox
        .write("ui.json", hash("a", r#""image": "real.png""#))
        .exits(1, "pack ui.json")
        .reports(&["unreadable-file"])
        .says(&["real.png", "git lfs pull"]);
}

#[test]
fn between_the_named_page_and_a_namesake_sizes_decide_and_then_the_engine() {
    let (named, namesake) = (pattern(16, 16, 1), pattern(8, 8, 2));
    let sandbox = Sandbox::new();
    sandbox.png("sheet.png", &named).png("planes.png", &namesake);
    let (of_named, both) = (cut(&named, 0, 0, 8, 8), ["[guessed-page]", "`sheet.png`", "planes.png", "--image"]);
    for (file, text, expected, phrases) in [
        ("planes.xml", sparrow("sheet.png", WHOLE), &namesake, &both[..]),
        ("planes.xml", sparrow(r#"sheet.png" width="16" height="16"#, WHOLE), &of_named, &both),
        ("planes.json", hash("a", r#""image": "sheet.png""#), &of_named, &both),
        ("planes.json", hash("a", r#""image": "sheet.png", "size": { "w": 8, "h": 8 }"#), &namesake, &both),
        ("planes.atlas", "sheet.png\na\nbounds: 0, 0, 8, 8".to_owned(), &of_named, &[]),
    ] {
        assert_gives(sandbox.write(file, text), file, &[("a", expected)], phrases);
    }
    assert_gives(&sandbox, "planes.atlas --image planes.png", &[("a", &namesake)], &[]);
}

#[test]
fn a_plist_for_dense_screens_takes_the_page_of_its_size() {
    let sandbox = Sandbox::new();
    let frames =
        "<key>frames</key><dict><key>a</key><dict><key>frame</key><string>{{0,0},{4,4}}</string></dict></dict>";
    let names =
        "<key>textureFileName</key><string>ui.png</string><key>realTextureFileName</key><string>ui-hd.png</string>";
    sandbox.png("ui.png", &pattern(4, 4, 1)).png("ui-hd.png", &pattern(8, 8, 2));
    sandbox.write(
        "x.plist",
        plist(&format!("{frames}<key>metadata</key><dict>{names}<key>size</key><string>{{8,8}}</string></dict>")),
    );
    assert_gives(&sandbox, "x.plist", &[("a", &pattern(4, 4, 2))], &[]);
}

#[test]
fn a_page_of_another_size_than_the_file_states_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.png("s.png", &pattern(32, 32, 1)).write("s.atlas", "s.png\nsize: 16, 16\nhead\nbounds: 0, 0, 16, 16\n");
    assert_gives(&sandbox, "s.atlas", &[("head", &pattern(16, 16, 1))], &["[guessed-page]", "16x16", "s.png", "32x32"]);
    sandbox.png("s.png", &pattern(8, 8, 1));
    assert_gives(
        &sandbox,
        "s.atlas",
        &[("head", &on_canvas(16, 16, 0, 0, &pattern(8, 8, 1)))],
        &["[odd-data-file]", "outside", "8x8"],
    );
}

#[test]
fn image_stands_in_for_the_page_in_pack_and_in_a_config() {
    let sandbox = Sandbox::new();
    sandbox.png("far/p.png", &pattern(8, 8, 1)).write("a.json", hash("a", "")).write("b.json", hash("b", ""));
    sandbox.exits(1, "pack a.json").reports(&["missing-page"]).says(&["a.png", "--image"]);
    sandbox.write("atlasmith.toml", "input = ['a.json', 'far']\nimage = 'far/p.png'").ok("build");
    assert!(sandbox.sprite_names("out/atlas.json") == ["a"] && sandbox.sprite("a") == pattern(8, 8, 1));
    sandbox.png("far/p.png", &pattern(8, 8, 2)).exits(1, "build --check");
    for inputs in ["a.json b.json", "far"] {
        sandbox
            .exits(2, &format!("pack {inputs} --image far/p.png"))
            .reports(&["wrong-usage"])
            .says(&["one data file"]);
    }
    sandbox.exits(1, "pack a.json --image far/p.png -o far --name p --force").reports(&["would-replace-input"]);
}

#[test]
fn linked_sheets_are_read_once_whichever_are_named() {
    let sandbox = Sandbox::new();
    sandbox.png("0.png", &pattern(8, 8, 0)).png("more/1.png", &pattern(8, 8, 1));
    sandbox.write("0.json", hash("a", r#""image": "0.png", "related_multi_packs": ["more/1.json"]"#));
    sandbox.write("more/1.json", hash("b", r#""image": "1.png", "related_multi_packs": ["../0.json"]"#));
    for files in ["0.json", "more/1.json", "0.json more/1.json", "more/1.json 0.json"] {
        assert_gives(&sandbox, files, &[("a", &pattern(8, 8, 0)), ("b", &pattern(8, 8, 1))], &[]);
    }
    sandbox.write("more/1.json", hash("c", r#""image": "1.png""#)).exits(1, "pack 0.json --format json --check");
    std::fs::remove_file(sandbox.path("more/1.json")).unwrap();
    assert_gives(&sandbox, "0.json", &[("a", &pattern(8, 8, 0))], &["[odd-data-file]", "`more/1.json`"]);
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn compressed<W: Write>(mut encoder: W, bytes: &[u8]) -> W {
    encoder.write_all(bytes).unwrap();
    encoder
}

#[test]
fn pvr_pages_are_read_bare_and_compressed() {
    let version_2 = |code: u32| words(&[52, 8, 8, 0, code, 0, 0, 0, 0, 0, 0, u32::from_le_bytes(*b"PVR!"), 1]);
    let version_3 = |flags: u32, letters: &[u8; 4], bits: [u8; 4]| {
        [&b"PVR\x03"[..], &words(&[flags]), letters, &bits, &words(&[0, 0, 8, 8, 1, 1, 1, 1, 4]), b"meta"].concat()
    };
    let plain = [version_2(0x8012), pattern(8, 8, 1).into_raw()].concat();
    let ccz = compressed(ZlibEncoder::new(b"CCZ!\0\0\0\x02\0\0\0\0\0\0\x01\x34".to_vec(), Compression::fast()), &plain);
    let gz = compressed(GzEncoder::new(Vec::new(), Compression::fast()), &plain);
    // All weights are 0, which takes the first colour of each block: opaque, and 5, 5 and 4 bits deep.
    let pvrtc_block = [0, 0, 0, 0, 0x00, 0xfc, 0x00, 0x80];
    for (file, bytes, expected) in [
        ("s.pvr", plain.clone(), pattern(8, 8, 1)),
        ("s.pvr.ccz", ccz.finish().unwrap(), pattern(8, 8, 1)),
        ("s.pvr.gz", gz.finish().unwrap(), pattern(8, 8, 1)),
        ("s.pvr", [version_2(0x10), [0x3c, 0xf8].repeat(64)].concat(), solid(8, 8, [255, 136, 51, 204])),
        ("s.pvr", [version_2(0x19), pvrtc_block.repeat(4)].concat(), solid(8, 8, [255, 0, 0, 255])),
        (
            "s.pvr",
            [version_3(0, b"rgb\0", [5, 6, 5, 0]), [0xe0, 0x07].repeat(64)].concat(),
            solid(8, 8, [0, 255, 0, 255]),
        ),
        ("s.pvr", [version_3(2, b"bgra", [8; 4]), [0, 20, 51, 51].repeat(64)].concat(), solid(8, 8, [255, 100, 0, 51])),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, &bytes).write("s.xml", sparrow(file, WHOLE));
        assert_gives(&sandbox, "s.xml", &[("a", &expected)], &[]);
        sandbox
            .write(file, &bytes[..bytes.len() * 2 / 3])
            .exits(1, "pack s.xml")
            .reports(&["damaged-file"])
            .says(&[file, "PVR"]);
    }
}

#[test]
fn a_png_that_xcode_has_rewritten_is_read() {
    let row = [&[0][..], &[0, 20, 51, 51].repeat(8)].concat();
    let pixels = compressed(DeflateEncoder::new(Vec::new(), Compression::fast()), &row.repeat(8)).finish().unwrap();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    let header = [0, 0, 0, 8, 0, 0, 0, 8, 8, 6, 0, 0, 0];
    for (kind, data) in [(b"CgBI", &[0x50, 0, 0x20, 2][..]), (b"IHDR", &header), (b"IDAT", &pixels), (b"IEND", &[])] {
        let chunk = [kind, data].concat();
        file.extend([&(data.len() as u32).to_be_bytes()[..], &chunk, &crc32fast::hash(&chunk).to_be_bytes()].concat());
    }
    let sandbox = Sandbox::new();
    sandbox.write("s.png", file).write("s.xml", sparrow("s.png", WHOLE));
    assert_gives(&sandbox, "s.xml", &[("a", &RgbaImage::from_pixel(8, 8, Rgba([255, 100, 0, 51])))], &[]);
}
