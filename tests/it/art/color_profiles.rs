//! Art with a colour profile. The expected colours are those that Chromium shows on an sRGB screen.

use image::{ImageFormat, RgbaImage};

use super::aseprite_writer::{Sprite, cel, icc_profile, layer, zlib};
use super::types::{apng, encoded, with_png_chunks};
use crate::support::*;

const STORED: [u8; 4] = [200, 100, 50, 255];
/// The stored colour, read as Display P3.
const FROM_P3: [u8; 4] = [215, 93, 31, 255];

type Primaries = [[f64; 3]; 3];
const P3: Primaries = [[0.51512, 0.24120, -0.00105], [0.29198, 0.69225, 0.04189], [0.15710, 0.06657, 0.78407]];
/// The primaries of sRGB as the profile of Photoshop and macOS rounds them, and as Little CMS does.
const HP_SRGB: Primaries = [[0.43607, 0.22249, 0.01392], [0.38515, 0.71687, 0.09708], [0.14307, 0.06061, 0.71410]];
const LCMS_SRGB: Primaries = [[0.43604, 0.22249, 0.01392], [0.38511, 0.71690, 0.09707], [0.14305, 0.06061, 0.71393]];

fn numbers(values: &[f64], one: f64) -> Vec<u8> {
    values.iter().flat_map(|value| ((value * one).round() as i32).to_be_bytes()).collect()
}

fn srgb_formula() -> Vec<u8> {
    [&b"para\0\0\0\0\0\x03\0\0"[..], &numbers(&[2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045], 65536.0)]
        .concat()
}

fn srgb_table(length: u32) -> Vec<u8> {
    let mut curve = [&b"curv\0\0\0\0"[..], &length.to_be_bytes()].concat();
    for index in 0..length {
        let value = f64::from(index) / f64::from(length - 1);
        let light = if value < 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        curve.extend(((light * 65535.0).round() as u16).to_be_bytes());
    }
    curve
}

fn profile(space: &[u8; 4], tags: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; 128];
    bytes[16..20].copy_from_slice(space);
    bytes[36..40].copy_from_slice(b"acsp");
    bytes.extend((tags.len() as u32).to_be_bytes());
    let mut offset = 132 + 12 * tags.len() as u32;
    for (name, data) in tags {
        bytes.extend([**name, offset.to_be_bytes(), (data.len() as u32).to_be_bytes()].concat());
        offset += data.len() as u32;
    }
    bytes.extend(tags.iter().flat_map(|(_, data)| *data));
    bytes
}

fn rgb_profile(primaries: Primaries, curve: &[u8]) -> Vec<u8> {
    let [r, g, b] = primaries.map(|primary| [&b"XYZ \0\0\0\0"[..], &numbers(&primary, 65536.0)].concat());
    profile(
        b"RGB ",
        &[(b"rXYZ", &r), (b"gXYZ", &g), (b"bXYZ", &b), (b"rTRC", curve), (b"gTRC", curve), (b"bTRC", curve)],
    )
}

/// The data of an `iCCP` chunk. Its name claims sRGB, whatever it holds.
fn iccp(profile: &[u8]) -> Vec<u8> {
    [&b"sRGB\0\0"[..], &zlib(profile)].concat()
}

fn png(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    with_png_chunks(&png_bytes(&solid(8, 8, STORED)), chunks)
}

fn p3_png() -> Vec<u8> {
    png(&[(b"iCCP", &iccp(&rgb_profile(P3, &srgb_formula())))])
}

#[track_caller]
fn assert_near(image: &RgbaImage, expected: [u8; 4], name: &str) {
    let found = image[(0, 0)].0;
    assert!((0..4).all(|at| found[at].abs_diff(expected[at]) <= 2), "{name}: {found:?}, not {expected:?}");
}

#[test]
fn another_profile_gets_one_warning_until_the_user_decides() {
    let sandbox = Sandbox::new();
    sandbox.write("art/a.png", p3_png()).write("art/b.png", p3_png());
    for _first_run_and_cached_one in 0..2 {
        let run = sandbox.ok("pack art").reports(&["color-profile-ignored"]).says(&["--color-profile", "a.png, b.png"]);
        assert_eq!(run.stderr.matches("warning").count(), 1);
    }
    assert_eq!(sandbox.sprite("a.png")[(0, 0)].0, STORED);
    sandbox.ok("pack art --color-profile keep").without_warnings();
    assert_eq!(sandbox.sprite("a.png")[(0, 0)].0, STORED);
    sandbox.ok("pack art --color-profile srgb").without_warnings();
    assert_eq!(sandbox.sprite("a.png")[(0, 0)].0, FROM_P3);
}

#[test]
fn every_way_to_say_srgb_is_silent_and_exact() {
    let sandbox = Sandbox::new();
    let srgb_chromaticities = numbers(&[0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06], 1e5);
    let files = [
        png(&[(b"iCCP", &iccp(&rgb_profile(HP_SRGB, &srgb_table(1024))))]),
        png(&[(b"iCCP", &iccp(&rgb_profile(LCMS_SRGB, &srgb_formula())))]),
        png(&[(b"iCCP", &iccp(&rgb_profile(LCMS_SRGB, &srgb_table(26))))]),
        png(&[(b"iCCP", &iccp(&profile(b"GRAY", &[(b"kTRC", &srgb_formula())])))]),
        png(&[(b"iCCP", &iccp(b"no profile"))]),
        png(&[(b"gAMA", &numbers(&[0.45455], 1e5)), (b"cHRM", &srgb_chromaticities)]),
        png(&[(b"gAMA", &numbers(&[1.0], 1e5)), (b"sRGB", &[0])]),
        png(&[(b"iCCP", &iccp(&rgb_profile(P3, &srgb_formula()))), (b"cICP", &[1, 13, 0, 1])]),
    ];
    for (index, file) in files.iter().enumerate() {
        sandbox.write(format!("art/{index}.png"), file);
    }
    for command in ["pack art", "pack art --color-profile srgb"] {
        sandbox.ok(command).without_warnings();
        assert!((0..files.len()).all(|index| sandbox.sprite(&format!("{index}.png")) == solid(8, 8, STORED)));
    }
}

#[test]
fn each_type_and_each_chunk_is_converted() {
    let sandbox = Sandbox::new();
    let p3 = rgb_profile(P3, &srgb_table(1024));
    let image = solid(8, 8, STORED);
    let jpeg = encoded(&image, ImageFormat::Jpeg);
    let segment = [&b"\xff\xe2"[..], &(p3.len() as u16 + 16).to_be_bytes(), b"ICC_PROFILE\0\x01\x01", &p3].concat();
    let webp_header = b"WEBPVP8X\x0a\0\0\0\x30\0\0\0\x07\0\0\x07\0\0ICCP";
    let webp =
        [webp_header, &(p3.len() as u32).to_le_bytes()[..], &p3, &encoded(&image, ImageFormat::WebP)[12..]].concat();
    let aseprite = Sprite::new(8, 8).frame(100, [icc_profile(&p3), layer("a"), cel(0, &image)]).frame(100, []);
    let p3_chromaticities = numbers(&[0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06], 1e5);
    for (file, sprite, bytes, expected) in [
        ("a.jpg", "a.jpg", [&jpeg[..2], &segment, &jpeg[2..]].concat(), FROM_P3),
        ("a.webp", "a.webp", [b"RIFF", &(webp.len() as u32).to_le_bytes()[..], &webp].concat(), FROM_P3),
        ("a.ase", "a_0.png", aseprite.bytes(), FROM_P3),
        ("a.png", "a.png", png(&[(b"cICP", &[12, 13, 0, 1])]), FROM_P3),
        (
            "c.png",
            "c.png",
            png(&[(b"gAMA", &numbers(&[0.45455], 1e5)), (b"cHRM", &p3_chromaticities)]),
            [216, 93, 24, 255],
        ),
        ("a.apng", "a_1.png", with_png_chunks(&apng(false), &[(b"cICP", &[12, 13, 0, 1])]), RED),
    ] {
        sandbox.write(file, bytes).ok(&format!("pack {file}")).reports(&["color-profile-ignored"]);
        sandbox.ok(&format!("pack {file} --color-profile srgb")).without_warnings();
        assert_near(&sandbox.sprite(sprite), expected, file);
    }
}

#[test]
fn a_bare_gamma_gets_no_warning_but_is_converted_on_request() {
    let sandbox = Sandbox::new();
    for (inverse_gamma, expected) in [(1.0, [229, 168, 122, 255]), (0.55556, [210, 119, 65, 255]), (0.45455, STORED)] {
        sandbox.write("a.png", png(&[(b"gAMA", &numbers(&[inverse_gamma], 1e5))])).ok("pack a.png").without_warnings();
        sandbox.ok("pack a.png --color-profile srgb");
        assert_eq!(sandbox.sprite("a.png")[(0, 0)].0, expected);
    }
}

#[test]
fn linear_art_of_16_bits_keeps_its_shadows() {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::ImageBuffer::from_pixel(1, 1, image::Rgba([99u16, 40, 0, 128 * 257]));
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    let sandbox = Sandbox::new();
    let linear = iccp(&rgb_profile(LCMS_SRGB, b"curv\0\0\0\0\0\0\0\0"));
    sandbox
        .write("a.png", with_png_chunks(file.get_ref(), &[(b"iCCP", &linear)]))
        .ok("pack a.png --color-profile srgb");
    // Near black, sRGB stores 12.92 times the light.
    assert_eq!(sandbox.sprite("a.png")[(0, 0)].0, [5, 2, 0, 128]);
}

#[test]
fn maps_are_left_alone_and_hdr_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(8, 8, RED)).write("art/a_n.png", p3_png());
    for flags in ["", "--color-profile srgb"] {
        sandbox.ok(format!("pack art --map normal=_n {flags}").trim()).without_warnings();
        assert!(sandbox.image("out/atlas_n.png").pixels().any(|pixel| pixel.0 == STORED));
    }
    sandbox.write("hdr.png", png(&[(b"cICP", &[9, 16, 0, 1])]));
    sandbox.exits(1, "pack hdr.png --color-profile srgb").reports(&["unsupported-file"]).says(&["hdr.png: ", "HDR"]);
}

#[test]
fn a_jpeg_is_its_own_page_without_a_profile_that_browsers_would_apply() {
    let plain = encoded(&solid(8, 8, STORED), ImageFormat::Jpeg);
    // The profile is in two segments, with a comment between them.
    let comment = b"\xff\xfe\0\x04hi";
    let with_profile = |primaries| {
        let profile = rgb_profile(primaries, &srgb_formula());
        let segment = |number: u8, part: &[u8]| {
            [&b"\xff\xe2"[..], &(part.len() as u16 + 16).to_be_bytes(), b"ICC_PROFILE\0", &[number, 2], part].concat()
        };
        [&plain[..2], &segment(1, &profile[..99]), comment, &segment(2, &profile[99..]), &plain[2..]].concat()
    };
    let without_profile = [&plain[..2], comment, &plain[2..]].concat();
    for (file, page) in [(with_profile(P3), without_profile), (with_profile(HP_SRGB), with_profile(HP_SRGB))] {
        let sandbox = Sandbox::new();
        sandbox.write("art/sky.jpg", file).config("input-types = 'all'\n[[rule]]\nmatch = '*'\nown-page = true");
        sandbox.ok("build");
        assert_eq!(sandbox.files("out")["atlas.jpg"], page);
    }
}
