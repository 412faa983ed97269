//! `gpu-quality`, which trades error for GPU files that compress better. Another library than ours decodes the blocks.

use image::{Rgba, RgbaImage};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::*;

const CODECS: [&str; 3] = ["bc7", "astc4x4", "astc6x6"];

/// The blocks of each level of a KTX2 file, and the size of the largest.
fn levels(sandbox: &Sandbox, file: &str) -> (Vec<Vec<u8>>, [u32; 2]) {
    let reader = ktx2::Reader::new(std::fs::read(sandbox.path(file)).unwrap()).unwrap();
    let size = [reader.header().pixel_width, reader.header().pixel_height];
    (reader.levels().map(|level| level.data.to_vec()).collect(), size)
}

fn decode(sandbox: &Sandbox, file: &str, level: usize) -> RgbaImage {
    let (levels, size) = levels(sandbox, file);
    let [w, h] = size.map(|side| (side >> level) as usize);
    let mut pixels = vec![0; w * h];
    let decoder = match file.rsplit('.').nth(1).unwrap() {
        "bc7" => texture2ddecoder::decode_bc7,
        "astc4x4" => texture2ddecoder::decode_astc_4_4,
        _ => texture2ddecoder::decode_astc_6_6,
    };
    decoder(&levels[level], w, h, &mut pixels).unwrap();
    let rgba = pixels.into_iter().map(u32::to_le_bytes).flat_map(|[blue, green, red, alpha]| [red, green, blue, alpha]);
    RgbaImage::from_raw(w as u32, h as u32, rgba.collect()).unwrap()
}

fn compressed_size(blocks: &[u8]) -> usize {
    zstd::bulk::compress(blocks, 9).unwrap().len()
}

/// Grainy paint, in which many blocks are alike and none are equal.
fn paint(x: u32, y: u32, seed: u32) -> Rgba<u8> {
    let grain = xxh3_64([x, y, seed].map(u32::to_le_bytes).as_flattened()).to_le_bytes().map(|value| value % 6);
    Rgba([90 + (x / 8) as u8 + grain[0], 140 + (y / 8) as u8 + grain[1], 60 + grain[2], 255])
}

/// A painted disc with a soft edge.
fn disc(side: u32, seed: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let radius = f64::from(side) / 2.0;
        let inside = radius - (f64::from(x) - radius).hypot(f64::from(y) - radius);
        let [red, green, blue, _] = paint(x, y, seed).0;
        Rgba([red, green, blue, (inside * 60.0) as u8])
    })
}

fn with_discs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &disc(72, 0)).png("art/b.png", &disc(60, 1));
    sandbox
}

/// The PSNR of premultiplied RGBA over the visible pixels.
fn psnr(exact: &RgbaImage, decoded: &RgbaImage, are_premultiplied: bool) -> f64 {
    let shown = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
        let weight = if are_premultiplied { 1.0 } else { f64::from(alpha) / 255.0 };
        [f64::from(red) * weight, f64::from(green) * weight, f64::from(blue) * weight, f64::from(alpha)]
    };
    let visible = exact.pixels().zip(decoded.pixels()).filter(|(exact, _)| exact[3] > 0);
    let errors: Vec<f64> =
        visible.flat_map(|(a, b)| shown(a).into_iter().zip(shown(b))).map(|(a, b)| (a - b) * (a - b)).collect();
    10.0 * (255.0 * 255.0 * errors.len() as f64 / errors.iter().sum::<f64>()).log10()
}

#[test]
fn a_lower_quality_compresses_better_and_reports_what_it_loses() {
    let sandbox = with_discs();
    for (codec, alpha) in CODECS.into_iter().flat_map(|codec| [(codec, "bleed"), (codec, "premultiply")]) {
        let file = format!("out/atlas.{codec}.ktx2");
        let [best, good, worst] = [100, 80, 1].map(|quality| {
            let flags = format!("--alpha {alpha} --gpu-quality {quality} --mipmaps 1 --json");
            let report = sandbox.ok(&format!("pack art --image-format {codec}.ktx2,png {flags}")).stdout;
            let report: serde_json::Value = serde_json::from_str(&report).unwrap();
            let exact = sandbox.image("out/atlas.png");
            let decoded = decode(&sandbox, &file, 0);
            let psnr = psnr(&exact, &decoded, alpha == "premultiply");
            let reported = report["atlases"][0]["pages"][0]["psnr"].as_f64().unwrap();
            assert!((psnr - reported).abs() < 0.3, "{codec} {flags}: {psnr}, reported as {reported}");

            let ends = exact.pixels().zip(decoded.pixels()).filter(|(exact, _)| matches!(exact[3], 0 | 255));
            let worst_alpha = ends.map(|(exact, found)| exact[3].abs_diff(found[3])).max().unwrap();
            let levels = levels(&sandbox, &file).0;
            (psnr, worst_alpha, compressed_size(&levels[0]), compressed_size(&levels[1]))
        });
        let figures = format!("{codec} {alpha}: {best:?}, {good:?}, {worst:?}");
        assert!(best.0 > good.0 && good.0 > worst.0 && good.0 > 36.0, "{figures}");
        assert!(good.1.max(worst.1) <= best.1 && (codec != "bc7" || best.1 == 0), "{figures}");
        assert!(good.2 < best.2 * 9 / 10 && worst.2 < good.2, "{figures}");
        assert!(good.3 < best.3 && worst.3 < good.3, "{figures}");
    }
}

/// The frames of an animation have the same paint in their lower half. Above it, each has its own.
fn write_frames(sandbox: &Sandbox, count: u32) {
    for frame in 0..count {
        let pixel = |x: u32, y: u32| if y < 24 { paint(x + 160 * frame, y, 1 + frame) } else { paint(x, y, 0) };
        let image = RgbaImage::from_fn(48, 48, pixel);
        sandbox.png(format!("art/idle_{frame}.png"), &image);
    }
}

/// Asserts that the frames differ in their upper half and not at all in their lower one. Returns the number of pages.
fn assert_still(sandbox: &Sandbox, codec: &str) -> usize {
    let mut frames = Vec::new();
    let data_files: Vec<String> = sandbox.names("out").into_iter().filter(|name| name.ends_with(".json")).collect();
    for name in &data_files {
        let file = format!("out/{}.{codec}.ktx2", name.trim_end_matches(".json"));
        for entry in sandbox.json(&format!("out/{name}"))["atlasImages"].as_array().unwrap() {
            let halves = |level: usize| {
                let [x, y, side] = [number(entry, "x"), number(entry, "y"), 48].map(|value| value >> level);
                let page = decode(sandbox, &file, level);
                [y, y + side / 2].map(|top| cut(&page, x, top, side, side / 2))
            };
            frames.push([halves(0), halves(1)]);
        }
    }
    assert!(frames.len() > 2);
    for pair in frames.windows(2) {
        assert!(pair[0][0][0] != pair[1][0][0], "{codec}");
        for ([_, still], [_, next_still]) in pair[0].iter().zip(&pair[1]) {
            assert!(still == next_still, "{codec}");
        }
    }
    data_files.len()
}

#[test]
fn the_still_parts_of_an_animation_stay_still_on_one_page_and_on_several() {
    for codec in CODECS {
        for (size, has_one_page) in [(512, true), (144, false)] {
            let sandbox = Sandbox::new();
            write_frames(&sandbox, 6);
            let bytes_at = |quality: u32| {
                let flags = format!("--max-size {size} --gpu-quality {quality} --mipmaps 1");
                sandbox.ok(&format!("pack art --format json --image-format {codec}.ktx2 {flags}"));
                assert_eq!(assert_still(&sandbox, codec) == 1, has_one_page);
                compressed_size(&levels(&sandbox, &format!("out/atlas.{codec}.ktx2")).0[0])
            };
            assert!(bytes_at(80) < bytes_at(100), "{codec} {size}");
        }
    }
}

#[test]
fn a_page_is_encoded_again_when_a_frame_on_another_page_comes_to_match_it() {
    let sandbox = Sandbox::new();
    let command = "pack art --format json --image-format bc7.ktx2 --max-size 72 --mipmaps 1 --gpu-quality 80";
    write_frames(&sandbox, 3);
    for frame in [1, 2] {
        sandbox.png(format!("art/idle_{frame}.png"), &RgbaImage::from_fn(48, 48, |x, y| paint(x, y, 9 + frame)));
    }
    sandbox.ok(command);
    write_frames(&sandbox, 3);
    sandbox.ok(command);
    assert_eq!(assert_still(&sandbox, "bc7"), 3);
    sandbox.ok(&format!("{command} --force --check"));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    // The page has more distinct blocks than one task takes.
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &RgbaImage::from_fn(736, 736, |x, y| paint(x, y, 0)));
    let command = "pack art --image-format bc7.ktx2 --gpu-quality 70 --force";
    sandbox.ok(&format!("{command} --threads 3"));
    sandbox.ok(&format!("{command} --threads 1 --check"));
}

#[test]
fn targets_differ_in_it_and_it_reaches_maps_but_no_exact_sprite() {
    let sandbox = with_discs();
    sandbox.png("art/a_n.png", &disc(72, 2)).png("art/font.png", &disc(24, 3));
    sandbox.write(
        "atlasmith.toml",
        "input = 'art'\noutput = 'out'\nname = 'atlas'\nformat = 'json'\nimage-format = 'bc7.ktx2'\nmap = 'normal=_n'
        keep-layout = true\n[[rule]]\nmatch = 'font'\nlossless = true
        [target.plain]\n[target.small]\ngpu-quality = 70\n[target.undone]\ninherits = 'small'\ngpu-quality = 100",
    );
    for _ in 0..2 {
        sandbox.ok("build");
        let pages = |target: &str| {
            ["atlas.bc7.ktx2", "atlas_n.bc7.ktx2", "atlas-2.png"]
                .map(|name| std::fs::read(sandbox.path(format!("out/{target}/{name}"))).unwrap())
        };
        let [plain, small, undone] = ["plain", "small", "undone"].map(pages);
        assert!(undone == plain && small[2] == plain[2]);
        for page in 0..2 {
            assert!(compressed_size(&small[page]) < compressed_size(&plain[page]) * 9 / 10, "{page}");
        }
        sandbox.ok("build --target small --force --check");
        sandbox.png("art/c.png", &disc(20, 4));
    }
}

#[test]
fn other_formats_ignore_it_and_its_range_is_checked() {
    let sandbox = with_discs();
    let command = "pack art --image-format png,webp,bc1.dds,bc3.dds,bc5.dds,etc2.ktx,rgba8.ktx";
    sandbox.ok(command);
    sandbox.ok(&format!("{command} --gpu-quality 1 --force --check"));
    for quality in [0, 101] {
        let command = format!("pack art --image-format bc7 --gpu-quality {quality}");
        sandbox.exits(2, &command).reports(&["invalid-value"]).says(&["--gpu-quality", "1 to 100"]);
    }
}

#[test]
fn a_visible_loss_names_it() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(64, 64, 0));
    sandbox.ok("pack art --image-format astc8x8 --gpu-quality 1").reports(&["visible-loss"]).says(&["--gpu-quality"]);
}
