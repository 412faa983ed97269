//! Files with flaws and quirks, which are read as browsers and paint programs show them or else are refused.

use image::{ImageFormat, RgbaImage, imageops};
use serde_json::json;

use super::types::{apng, encoded, exif, gif, with_png_chunks};
use crate::support::*;

fn inserted(bytes: &[u8], position: usize, extra: &[u8]) -> Vec<u8> {
    [&bytes[..position], extra, &bytes[position..]].concat()
}

fn flipped(bytes: &[u8], position: usize) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    changed[position] ^= 0x10;
    changed
}

fn last_position(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).rposition(|window| window == part).unwrap()
}

fn two_frames() -> Vec<u8> {
    gif(&[(pattern(4, 4, 0), 50), (pattern(4, 4, 1), 50)])
}

#[test]
fn flaws_that_touch_no_pixel_change_nothing() {
    let sandbox = Sandbox::new();
    let [png, jpeg, qoi, webp, bmp, tga] = ["png", "jpg", "qoi", "webp", "bmp", "tga"]
        .map(|name| encoded(&pattern(19, 17, 0), ImageFormat::from_extension(name).unwrap()));
    let gif = two_frames();
    let apng = apng(false);
    let second_frame = last_position(&gif, b"!\xf9\x04");
    let without_last = |bytes: &[u8], count: usize| bytes[..bytes.len() - count].to_vec();
    let gifs = vec![
        without_last(&gif, 1),
        without_last(&gif, 2),
        inserted(&gif, second_frame, &[0]),
        inserted(&gif, second_frame, b"!\x42\x01x\0"),
        inserted(&gif, gif.len() - 1, b"junk"),
    ];
    let pngs =
        vec![flipped(&png, png.len() - 1), flipped(&png, png.len() - 13), inserted(&png, png.len() - 12, b"junk")];
    let jpegs =
        vec![without_last(&jpeg, 2), inserted(&jpeg, 20, b"stray bytes"), inserted(&jpeg, jpeg.len() - 2, &[0; 40])];
    for (extension, whole, mut flawed) in [
        ("gif", &gif, gifs),
        ("png", &png, pngs),
        ("apng", &apng, vec![flipped(&apng, apng.len() - 13), without_last(&apng, 12)]),
        ("jfif", &jpeg, jpegs),
        ("qoi", &qoi, vec![without_last(&qoi, 8)]),
        ("webp", &webp, vec![]),
        ("bmp", &bmp, vec![]),
        ("tga", &tga, vec![]),
    ] {
        let page_of = |bytes: &[u8]| {
            sandbox.write(format!("a.{extension}"), bytes).ok(&format!("pack a.{extension}")).without_warnings();
            sandbox.image("out/atlas.png")
        };
        flawed.push([&whole[..], b"junk after the end"].concat());
        let expected = page_of(whole);
        for (index, bytes) in flawed.iter().enumerate() {
            assert!(page_of(bytes) == expected, "{extension} {index}");
        }
    }
}

#[test]
fn damaged_pixels_are_an_error_that_names_the_file() {
    let sandbox = Sandbox::new();
    let jpeg = encoded(&pattern(64, 64, 0), ImageFormat::Jpeg);
    let middle = (last_position(&jpeg, b"\xff\xda") + jpeg.len()) / 2;
    let with_crlf = jpeg.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    let gif = two_frames();
    let apng = apng(false);
    let keyed = with_png_chunks(&encoded(&pattern(4, 4, 0), ImageFormat::Png), &[(b"tRNS", &[0; 6])]);
    for (name, bytes) in [
        ("crlf.jpg", with_crlf),
        ("cut.jpg", [&jpeg[..middle], b"\xff\xd9"].concat()),
        ("hole.jpg", [&jpeg[..middle], &jpeg[middle + 1000..]].concat()),
        ("doubled.jpg", [&jpeg[..middle + 200], &jpeg[middle..]].concat()),
        ("frame.gif", flipped(&gif, last_position(&gif, b"!\xf9\x04"))),
        ("frame.apng", flipped(&apng, apng.len() - 22)),
        ("key.png", flipped(&keyed, 42)),
    ] {
        sandbox.write(name, bytes).exits(1, &format!("pack {name}")).reports(&["damaged-file"]).says(&[name]);
    }
}

#[test]
fn a_progressive_jpeg_needs_all_of_its_scans() {
    let mut whole = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut whole, 80);
    encoder.set_progressive(true);
    encoder.set_restart_interval(2);
    encoder.encode(&pattern(19, 17, 0), 19, 17, jpeg_encoder::ColorType::Rgba).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("a.jpg", &whole[..whole.len() - 2]).ok("pack a.jpg");
    assert!(sandbox.sprite("a.jpg") == image::load_from_memory(&whole).unwrap().into_rgba8());
    for length in 1..whole.len() - 2 {
        sandbox.write(format!("art/{length}.jpg"), &whole[..length]);
    }
    let stderr = sandbox.exits(1, "pack art --input-types jpeg").stderr;
    assert_eq!(stderr.matches("[damaged-file]").count(), whole.len() - 3);
}

#[test]
fn a_misnamed_file_is_read_if_its_type_is_on() {
    let image = pattern(5, 4, 0);
    for kind in ["gif", "webp", "bmp", "qoi"] {
        let sandbox = Sandbox::new();
        sandbox.write("art/a.png", encoded(&image, ImageFormat::from_extension(kind).unwrap()));
        sandbox.exits(1, "pack art").reports(&["unsupported-file"]).says(&["a.png: ", kind, "--input-types"]);
        for command in [&format!("pack art --input-types png,{kind}"), "pack art/a.png"] {
            sandbox.ok(command).without_warnings();
            assert!(sandbox.sprite("a.png") == image, "{kind}");
        }
        sandbox.ok("init");
        sandbox.ok("build");
    }
}

#[test]
fn a_gif_grows_to_its_first_frame_and_is_not_too_fast() {
    let sandbox = Sandbox::new();
    let mut file = gif(&[(pattern(4, 4, 0), 10), (pattern(4, 4, 1), 20)]);
    file[6..10].copy_from_slice(&[2, 0, 0, 0]);
    sandbox.write("a.gif", file).ok("pack a.gif");
    assert!(sandbox.sprite("a_1.png") == pattern(4, 4, 1));
    assert_eq!(sandbox.json("out/atlas.json")["animationSettings"]["a"]["durations"], json!([100, 20]));
}

#[test]
fn a_png_and_its_frames_stand_upright_by_their_exif() {
    let sandbox = Sandbox::new();
    let stored = pattern(5, 3, 0);
    for value in 1..=8 {
        let mut expected = image::DynamicImage::from(stored.clone());
        expected.apply_orientation(image::metadata::Orientation::from_exif(value).unwrap());
        sandbox.write("a.png", with_png_chunks(&png_bytes(&stored), &[(b"eXIf", &exif(value))])).ok("pack a.png");
        assert!(sandbox.sprite("a.png") == expected.into_rgba8(), "{value}");
    }
    sandbox.write("b.apng", apng(false)).ok("pack b.apng");
    let expected = imageops::rotate90(&sandbox.sprite("b_1.png"));
    sandbox.write("b.apng", with_png_chunks(&apng(false), &[(b"eXIf", &exif(6))])).ok("pack b.apng");
    assert!(sandbox.sprite("b_1.png") == expected);
}

#[test]
fn a_tga_has_the_alpha_that_its_writer_meant() {
    let tga = |bits: u8, descriptor: u8, pixels: &[u8]| {
        [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, bits, descriptor], pixels].concat()
    };
    let with_alpha_type = |file: Vec<u8>, alpha_type: u8| {
        let offset = (file.len() as u64).to_le_bytes();
        [&file, &[0; 494][..], &[alpha_type], &offset, b"TRUEVISION-XFILE.\0"].concat()
    };
    let indexed = vec![0, 1, 9, 5, 0, 2, 0, 16, 0, 0, 0, 0, 2, 0, 1, 0, 8, 1, 0, 0xfc, 0, 0x7c, 1, 5, 6];
    let translucent = [0, 0, 255, 255, 0, 0, 51, 51];
    let sandbox = Sandbox::new();
    for (index, (file, expected)) in [
        (tga(32, 0, &[0, 0, 255, 0, 0, 0, 255, 0]), [RED, RED]),
        (tga(32, 0, &translucent), [RED, [51, 0, 0, 51]]),
        (tga(32, 8, &[0, 0, 255, 0, 0, 0, 255, 0]), [CLEAR, CLEAR]),
        (tga(16, 1, &[0, 0xfc, 0, 0x7c]), [RED, CLEAR]),
        (tga(16, 0x11, &[0, 0xfc, 0, 0x7c]), [CLEAR, RED]),
        (tga(16, 1, &[0, 0x7c, 0, 0x7c]), [RED, RED]),
        (tga(16, 0, &[0, 0xfc, 0, 0x7c]), [RED, RED]),
        (with_alpha_type(tga(32, 8, &translucent), 2), [RED, [51, 0, 0, 255]]),
        (with_alpha_type(tga(32, 8, &translucent), 4), [RED, [255, 0, 0, 51]]),
        (indexed, [RED, CLEAR]),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.write("a.tga", file).ok("pack a.tga");
        assert!(visible(&sandbox.sprite("a.tga")) == RgbaImage::from_raw(2, 1, expected.concat()).unwrap(), "{index}");
    }
}

#[test]
fn a_bmp_whose_alpha_is_zero_everywhere_is_opaque() {
    let sandbox = Sandbox::new();
    let unused = [255, 0, 0, 0];
    for (pixels, expected) in [([unused, unused], [RED, RED]), ([unused, RED], [CLEAR, RED])] {
        let image = |pixels: [[u8; 4]; 2]| RgbaImage::from_raw(2, 1, pixels.concat()).unwrap();
        let mut file = std::io::Cursor::new(Vec::new());
        image(pixels).write_to(&mut file, ImageFormat::Bmp).unwrap();
        sandbox.write("a.bmp", file.into_inner()).ok("pack a.bmp");
        assert!(visible(&sandbox.sprite("a.bmp")) == image(expected));
    }
}

#[test]
fn a_huge_canvas_that_is_not_trimmed_is_refused_from_its_header() {
    let mut file = two_frames();
    file[6..10].copy_from_slice(&[0, 64, 0, 64]);
    let sandbox = Sandbox::new();
    let run = sandbox.write("a.gif", file).exits(1, "pack a.gif --no-trim");
    run.reports(&["sprite-too-large"]).says(&["a.gif", "16384x16384 without trimming"]);
}
