//! Images of other types than a still PNG.

use std::io::Cursor;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, ImageFormat, RgbaImage, imageops};
use serde_json::json;

use crate::support::*;

pub fn encoded(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let (mut bytes, image) = (Cursor::new(Vec::new()), DynamicImage::from(image.clone()));
    let image = if format == ImageFormat::Jpeg { image.into_rgb8().into() } else { image };
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Each frame has a duration in ms.
pub fn gif(frames: &[(RgbaImage, u32)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new(&mut bytes);
    encoder.set_repeat(Repeat::Infinite).unwrap();
    for (image, duration) in frames {
        encoder.encode_frame(Frame::from_parts(image.clone(), 0, 0, Delay::from_numer_denom_ms(*duration, 1))).unwrap();
    }
    drop(encoder);
    bytes
}

/// A PNG with more chunks after its header.
pub fn with_png_chunks(png: &[u8], chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let (header, rest) = png.split_at(33);
    let mut bytes = header.to_vec();
    for &(kind, data) in chunks {
        let body = [kind, data].concat();
        bytes.extend([&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat());
    }
    [&bytes, rest].concat()
}

/// Exif data that holds only an orientation.
pub fn exif(orientation: u8) -> Vec<u8> {
    [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], &[0; 6]].concat()
}

const PATCH: [u8; 4] = [0, 0, 255, 102];

/// A red square; a translucent patch over it, which is then cleared; and a dot. It plays twice.
pub fn apng(has_separate_still: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 4);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(3, 2).and_then(|()| encoder.set_sep_def_img(has_separate_still)).unwrap();
    let mut writer = encoder.write_header().unwrap();
    if has_separate_still {
        writer.write_image_data(&pattern(4, 4, 0)).unwrap();
    }
    let (keep, clear) = (png::DisposeOp::None, png::DisposeOp::Background);
    for (image, at, delay, disposal) in
        [(solid(4, 4, RED), 0, 1, keep), (solid(2, 2, PATCH), 2, 3, clear), (solid(1, 1, PATCH), 3, 0, keep)]
    {
        writer
            .set_frame_dimension(image.width(), image.height())
            .and_then(|()| writer.set_frame_position(at, at))
            .unwrap();
        writer.set_frame_delay(delay, 20).and_then(|()| writer.set_dispose_op(disposal)).unwrap();
        writer.set_blend_op(png::BlendOp::Over).and_then(|()| writer.write_image_data(&image)).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// The same as `apng`.
fn animated_webp() -> Vec<u8> {
    let chunk =
        |kind: &[u8], data: &[u8]| [kind, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat();
    let numbers = |values: &[u32]| Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()[..3].to_vec()));
    let mut body = [
        &b"WEBP"[..],
        &chunk(b"VP8X", &[&[18, 0, 0, 0], &numbers(&[3, 3])[..]].concat()),
        &chunk(b"ANIM", &[9, 9, 9, 255, 2, 0]),
    ]
    .concat();
    let dot = on_canvas(2, 2, 1, 1, &solid(1, 1, PATCH));
    for (image, at, duration, flags) in [(solid(4, 4, RED), 0, 50, 0), (solid(2, 2, PATCH), 1, 150, 1), (dot, 1, 0, 0)]
    {
        let header = numbers(&[at, at, image.width() - 1, image.height() - 1, duration]);
        body.extend(chunk(b"ANMF", &[&header, &[flags][..], &encoded(&image, ImageFormat::WebP)[12..]].concat()));
    }
    chunk(b"RIFF", &body)
}

#[test]
fn lossless_types_are_exact_and_keep_their_names() {
    let (sandbox, image) = (Sandbox::new(), on_canvas(9, 7, 2, 1, &pattern(5, 4, 0)));
    let names = ["a.bmp", "b.GIF", "c.qoi", "d.tga", "e.webp"];
    for name in names {
        sandbox.write(format!("art/{name}"), encoded(&image, ImageFormat::from_path(name).unwrap()));
    }
    sandbox.exits(1, "pack art").reports(&["no-art"]).says(&["--input-types png,webp,gif,bmp,tga,qoi"]);
    sandbox.ok("pack art --input-types all --format json,rust,css,godot").without_warnings();
    assert!(names.iter().all(|name| sandbox.sprite(name) == image));
    assert!(sandbox.text("out/atlas.rs").contains("    A,\n") && sandbox.text("out/atlas.css").contains(".atlas-a {"));
    assert!(sandbox.path("out/atlas.godot/a.tres").is_file());
    sandbox.ok("pack art --input-types tga,qoi --trim-names").reports(&["skipped-images"]).says(&["3 images"]);
    assert_eq!(sandbox.sprite_names("out/atlas.json"), ["c", "d"]);
    // A file that is named is always read, and as what it is.
    sandbox.write("saved.jpg", encoded(&image, ImageFormat::WebP)).ok("pack saved.jpg");
    assert!(sandbox.sprite("saved.jpg") == image);
}

#[test]
fn a_jpeg_stands_upright_by_its_exif() {
    let sandbox = Sandbox::new();
    let plain = encoded(&pattern(16, 8, 0), ImageFormat::Jpeg);
    let stored = image::load_from_memory(&plain).unwrap().into_rgba8();
    let (turned, mirrored) = (imageops::rotate90(&stored), imageops::flip_horizontal(&stored));
    for (orientation, expected) in
        [(1, &stored), (2, &mirrored), (6, &turned), (5, &imageops::flip_horizontal(&turned))]
    {
        let exif = [&b"\xff\xe1\0\x22Exif\0\0"[..], &exif(orientation)].concat();
        sandbox.write("a.jpeg", [&plain[..2], &exif, &plain[2..]].concat()).ok("pack a.jpeg");
        assert!(sandbox.sprite("a.jpeg") == *expected, "{orientation}");
    }
}

#[test]
fn patches_are_put_together_with_their_durations() {
    let sandbox = Sandbox::new();
    let with_corner = |corner: &RgbaImage| {
        let mut frame = solid(4, 4, RED);
        imageops::replace(&mut frame, corner, 2, 2);
        frame
    };
    let frames = [solid(2, 2, RED), solid(2, 2, [153, 0, 102, 255]), on_canvas(2, 2, 1, 1, &solid(1, 1, PATCH))]
        .map(|corner| with_corner(&corner));
    for (file, bytes) in [("a.png", apng(false)), ("a.apng", apng(true)), ("a.webp", animated_webp())] {
        sandbox.write(file, bytes).ok(&format!("pack {file} --input-types apng")).without_warnings();
        for (at, frame) in frames.iter().enumerate() {
            assert!(sandbox.sprite(&format!("a_{at}.png")) == *frame, "frame {at} of {file}");
        }
        let settings = json!({ "fps": 10, "loop": false, "durations": [50, 150, 100, 50, 150, 100] });
        assert_eq!(sandbox.json("out/atlas.json")["animationSettings"]["a"], settings, "{file}");
    }
    sandbox.ok("pack a.png").reports(&["animated-png-as-still"]).says(&["apng", "--input-types"]);
    assert!(sandbox.sprite("a.png") == frames[0]);
    sandbox.exits(1, "pack a.webp --slice 2").reports(&["invalid-slice"]).says(&["a.webp: ", "frames"]);
}

#[test]
fn a_gif_gives_its_frames() {
    let sandbox = Sandbox::new();
    let frames = [(on_canvas(6, 6, 0, 0, &pattern(3, 3, 0)), 40), (on_canvas(6, 6, 2, 2, &pattern(3, 3, 1)), 120)];
    sandbox.write("art/fx/spark.gif", gif(&frames)).ok("pack art --input-types gif");
    assert!(sandbox.sprite("fx/spark_0.png") == frames[0].0 && sandbox.sprite("fx/spark_1.png") == frames[1].0);
    assert_eq!(
        sandbox.json("out/atlas.json")["animationSettings"]["fx/spark"],
        json!({ "fps": 12.5, "loop": true, "durations": [40, 120] })
    );

    let mut giant = gif(&vec![frames[0].clone(); 9]);
    giant[6..10].copy_from_slice(&[0, 64, 0, 64]);
    sandbox.write("giant.gif", giant).exits(1, "pack giant.gif").reports(&["past-limit"]).says(&["2147483648"]);
}

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let still = |name: &'static str| (name, encoded(&pattern(9, 7, 0), ImageFormat::from_extension(name).unwrap()));
    let mut samples = Vec::from(["jpg", "webp", "bmp", "tga", "qoi"].map(still));
    samples.extend([("apng", apng(false)), ("x.webp", animated_webp()), ("ase", super::aseprite::hero([]).bytes())]);
    samples.push(("gif", gif(&[(pattern(4, 4, 0), 10), (pattern(4, 4, 1), 10)])));
    samples
}

#[test]
fn a_file_that_is_cut_short_is_an_error_that_names_it() {
    let (sandbox, mut names) = (Sandbox::new(), Vec::new());
    for (sample, (extension, bytes)) in samples().into_iter().enumerate() {
        // The very end may hold no pixel.
        for length in (0..bytes.len() - 27).step_by(7) {
            // A GIF that ends with a whole frame cannot be told from one that only lacks its trailer.
            let rest = &bytes[length..];
            if extension == "gif" && length > 60 && (rest.starts_with(b"!\xf9") || rest.starts_with(b"\0!\xf9")) {
                continue;
            }
            names.push(format!("art/s{sample}l{length}x.{extension}"));
            sandbox.write(names.last().unwrap(), &bytes[..length]);
        }
    }
    let stderr = sandbox.exits(1, "pack art --input-types all").stderr.replace('\\', "/");
    assert_eq!(Vec::from_iter(names.iter().filter(|name| !stderr.contains(&format!("{name}: ")))), [""; 0]);
}

#[test]
fn no_changed_byte_is_a_crash() {
    let sandbox = Sandbox::new();
    for (extension, bytes) in samples() {
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 5);
            sandbox.write(format!("art/{at}{}.{extension}", extension.replace('.', "")), changed);
        }
    }
    let stderr = sandbox.exits(1, "pack art --input-types all").stderr;
    assert!(stderr.contains("[damaged-file]") && !stderr.contains("panicked"), "{stderr}");
}
