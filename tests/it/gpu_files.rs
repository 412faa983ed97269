//! Pages for GPUs. Each container is parsed, and each codec decoded, by other code than what wrote it.

use std::io::{Read, Write};

use block_compression::{BC7Settings, CompressionVariant};
use dds::DataRegion;
use image::{Rgba, RgbaImage, imageops};

use crate::support::*;

const CODECS: [&str; 14] = [
    "bc1", "bc3", "bc5", "bc7", "rgba8", "etc2", "astc4x4", "astc5x4", "astc5x5", "astc6x5", "astc6x6", "astc8x5",
    "astc8x6", "astc8x8",
];

struct Texture {
    size: [u32; 2],
    /// As the container's specification names it.
    format: String,
    levels: Vec<Vec<u8>>,
}

fn read_dds(bytes: &[u8]) -> Texture {
    let mut rest = bytes;
    let header = dds::header::Header::read(&mut rest, &dds::header::ParseOptions::default()).unwrap();
    let layout = dds::DataLayout::from_header(&header).unwrap();
    assert_eq!(layout.data_len(), rest.len() as u64);
    let levels = layout
        .texture()
        .unwrap()
        .iter_mips()
        .map(|level| rest.split_off(..level.data_len() as usize).unwrap().to_vec());
    let format =
        format!("{:?}{}", dds::Format::from_header(&header).unwrap(), if header.is_srgb() { " sRGB" } else { "" });
    Texture { size: [header.width(), header.height()], format, levels: levels.collect() }
}

fn read_ktx(bytes: &[u8]) -> Texture {
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    assert!(bytes.starts_with(b"\xabKTX 11\xbb\r\n\x1a\n\x01\x02\x03\x04") && word(52) == 1);
    let (mut at, mut levels) = (64 + word(60) as usize, Vec::new());
    for _ in 0..word(56) {
        levels.push(bytes[at + 4..][..word(at) as usize].to_vec());
        at += 4 + word(at) as usize;
    }
    assert_eq!(at, bytes.len());
    Texture { size: [word(36), word(40)], format: format!("{:#x}", word(28)), levels }
}

fn read_ktx2(bytes: &[u8]) -> Texture {
    let reader = ktx2::Reader::new(bytes).unwrap();
    let (header, format) = (reader.header(), reader.header().format.unwrap());
    assert_eq!(reader.basic_dfd(), Some(&ktx2::dfd::Basic::from_format(format).unwrap().0), "{format:?}");
    assert_eq!(Vec::from_iter(reader.key_value_data().map(|(key, _)| key)), ["KTXorientation", "KTXwriter"]);
    let unpack = |level: ktx2::Level| {
        let mut rest = level.data;
        let mut blocks = Vec::new();
        if header.supercompression_scheme == Some(ktx2::SupercompressionScheme::Zstandard) {
            // This is how Bevy reads a level. It stops after one frame.
            ruzstd::decoding::StreamingDecoder::new(&mut rest).unwrap().read_to_end(&mut blocks).unwrap();
        } else {
            rest.read_to_end(&mut blocks).unwrap();
        }
        assert_eq!((blocks.len() as u64, rest.len()), (level.uncompressed_byte_length, 0));
        blocks
    };
    let levels = reader.levels().map(unpack).collect();
    Texture { size: [header.pixel_width, header.pixel_height], format: format!("{format:?}"), levels }
}

fn read(sandbox: &Sandbox, file: &str) -> Texture {
    let bytes = std::fs::read(sandbox.path(format!("out/{file}"))).unwrap();
    match file.rsplit('.').next().unwrap() {
        "dds" => read_dds(&bytes),
        "ktx" => read_ktx(&bytes),
        _ => read_ktx2(&bytes),
    }
}

impl Texture {
    fn level(&self, codec: &str, level: usize) -> RgbaImage {
        let ([w, h], blocks) = (self.size.map(|side| (side >> level).max(1)), &self.levels[level]);
        let mut image = RgbaImage::new(w, h);
        let variant = match codec {
            "bc1" => CompressionVariant::BC1,
            "bc5" => CompressionVariant::BC5,
            "bc7" => CompressionVariant::BC7(BC7Settings::alpha_basic()),
            "bc3" => {
                let view = dds::ImageViewMut::new(&mut image, dds::Size::new(w, h), dds::ColorFormat::RGBA_U8).unwrap();
                dds::decode(&mut &blocks[..], view, dds::Format::BC3_UNORM, &dds::DecodeOptions::default()).unwrap();
                return image;
            }
            "rgba8" => return RgbaImage::from_raw(w, h, blocks.clone()).unwrap(),
            _ => return decode_for_phones(codec, blocks, w, h),
        };
        block_compression::decode::decompress_blocks_as_rgba8(variant, w, h, blocks, &mut image);
        image
    }
}

fn decode_for_phones(codec: &str, blocks: &[u8], w: u32, h: u32) -> RgbaImage {
    let (mut pixels, [width, height]) = (vec![0; (w * h) as usize], [w, h].map(|side| side as usize));
    match codec.strip_prefix("astc").map(|block| [0, 2].map(|at| block[at..=at].parse().unwrap())) {
        Some([across, down]) => {
            texture2ddecoder::decode_astc(blocks, width, height, across, down, &mut pixels).unwrap()
        }
        None => texture2ddecoder::decode_etc2_rgba8(blocks, width, height, &mut pixels).unwrap(),
    }
    RgbaImage::from_fn(w, h, |x, y| {
        let [blue, green, red, alpha] = pixels[(y * w + x) as usize].to_le_bytes();
        Rgba([red, green, blue, alpha])
    })
}

fn with_art() -> Sandbox {
    let sandbox = Sandbox::new();
    let ramp = |w, h, green| RgbaImage::from_fn(w, h, |x, y| Rgba([(x + y) as u8 * 3, green, 90, 255]));
    sandbox.png("art/a.png", &on_canvas(40, 40, 3, 5, &ramp(30, 21, 30))).png("art/b.png", &ramp(13, 9, 200));
    sandbox
}

#[test]
fn every_codec_in_every_container_shows_the_page() {
    let sandbox = with_art();
    let formats = Vec::from_iter(
        CODECS
            .iter()
            .flat_map(|codec| ["dds", "ktx", "ktx2", "zst.ktx2"].map(|container| format!("{codec}.{container}"))),
    );
    // DDS holds no ETC2 or ASTC.
    for format in formats.iter().filter(|format| !format.ends_with("dds") || format.starts_with(['b', 'r'])) {
        sandbox.ok(&format!("pack art --mipmaps 1 --image-format png,{format}"));
        let page = sandbox.image("out/atlas.png");
        let (texture, codec) = (read(&sandbox, &format!("atlas.{format}")), format.split('.').next().unwrap());
        let whole_chain = page.width().max(page.height()).ilog2() as usize + 1;
        assert_eq!((texture.size, texture.levels.len()), ([page.width(), page.height()], whole_chain), "{format}");
        let (channels, tolerance) = match codec {
            "bc5" => (2, 4),
            "rgba8" => (4, 0),
            "bc1" | "bc3" | "bc7" | "astc4x4" => (4, 12),
            _ => (4, 30),
        };
        for (name, level) in [("a.png", 0), ("b.png", 0), ("b.png", 1)] {
            let [x, y, w, h] =
                ["x", "y", "w", "h"].map(|key| number(&sandbox.entry("out/atlas.json", name), key) >> level);
            for (column, row, found) in cut(&texture.level(codec, level), x, y, w, h).enumerate_pixels() {
                let exact = page[((x + column) << level, (y + row) << level)];
                let is_near = |at: usize| found[at].abs_diff(exact[at]) <= tolerance + 4 * level as u8;
                assert!(
                    exact[3] == 0 || (0..channels).all(is_near),
                    "{format}, {name}, level {level}: {found:?}, not {exact:?}"
                );
            }
        }
    }
}

#[test]
fn colour_is_declared_as_srgb_unless_an_engine_minds_and_data_never() {
    let sandbox = with_art();
    let formats =
        |stem: &str| ["dds", "ktx", "ktx2"].map(|container| read(&sandbox, &format!("{stem}.bc7.{container}")).format);
    let linear = ["BC7_UNORM", "0x8e8c", "BC7_UNORM_BLOCK"];
    sandbox.ok("pack art --image-format bc7.dds,bc7.ktx,bc7.ktx2 --map normal=_n,glow=_e,team-mask=_m");
    assert_eq!([formats("atlas_e"), formats("atlas_m")], [formats("atlas"), formats("atlas_n")]);
    assert_eq!(formats("atlas"), ["BC7_UNORM sRGB", "0x8e8d", "BC7_SRGB_BLOCK"]);
    assert_eq!(formats("atlas_n"), linear);
    sandbox.ok("pack art --image-format bc7.dds,bc7.ktx,bc7.ktx2 --format pixi");
    assert_eq!(formats("atlas"), linear);
    assert_eq!(sandbox.names("out").len(), 4);
    sandbox.ok("pack art --image-format bc7.dds,bc7.ktx,bc7.ktx2 --format godot");
    assert_eq!(formats("atlas"), ["BC7_UNORM sRGB", linear[1], linear[2]]);
}

/// Noisy colours under hard edges, soft edges, noise between both ends of alpha, and noise near each end.
fn with_edges() -> Sandbox {
    let noise = |x: u32, y: u32, seed: u8| xxhash_rust::xxh3::xxh3_64(&[x as u8, y as u8, seed]) as u8;
    let image = RgbaImage::from_fn(120, 24, |x, y| {
        let distance = (f64::from(x % 24) - 11.5).hypot(f64::from(y) - 11.5);
        let [random, choice] = [3, 4].map(|seed| noise(x, y, seed));
        let alpha = match x / 24 {
            0 => u8::from(distance < 10.0 && (x + 2 * y) % 7 > 0) * 255,
            1 => ((11.0 - distance) * 90.0) as u8,
            2 => [0, 255, random][usize::from(choice % 3)],
            3 => 255 - choice % 2 * (random / 4),
            _ => choice % 2 * (random / 2),
        };
        Rgba([noise(x, y, 0), noise(x, y, 1), noise(x, y, 2), alpha])
    });
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &image);
    sandbox
}

#[test]
fn clear_and_opaque_pixels_are_exact_and_astc_makes_no_specks() {
    let sandbox = with_edges();
    for codec in CODECS.into_iter().filter(|&codec| codec != "bc5") {
        for flags in ["", "--alpha premultiply --effort fast"] {
            sandbox.ok(&format!("pack art --image-format png,{codec}.ktx {flags}"));
            let decoded = read(&sandbox, &format!("atlas.{codec}.ktx")).level(codec, 0);
            let mut error = 0;
            for (exact, found) in sandbox.image("out/atlas.png").pixels().zip(decoded.pixels()) {
                error += u32::from(exact[3].abs_diff(found[3]));
                if codec.starts_with("astc") {
                    assert!(exact[3] > 0 || found[3] <= 40, "{codec} {flags}: {found:?}");
                } else if matches!(exact[3], 0 | 255) {
                    assert_eq!(found[3], exact[3], "{codec} {flags}");
                }
            }
            if matches!(codec, "etc2" | "bc7") {
                assert!(error < 6 * decoded.width() * decoded.height(), "{codec} {flags}: {error}");
            }
        }
    }
}

#[test]
fn blocks_hold_one_sprite_and_are_those_of_the_whole_page() {
    let sandbox = with_art();
    for seed in 0..9 {
        sandbox.png(format!("art/{seed}x.png"), &pattern(3 + seed, 14 - seed, seed % 2));
    }
    sandbox.ok("pack art --image-format bc1.dds,png --align 3");
    for entry in sandbox.json("out/atlas.json")["atlasImages"].as_array().unwrap() {
        assert!(["x", "y"].iter().all(|key| number(entry, key).is_multiple_of(12)), "{entry}");
    }
    let (page, mut whole, mut options) = (sandbox.image("out/atlas.png"), Vec::new(), dds::EncodeOptions::default());
    options.quality = dds::CompressionQuality::Normal;
    let view =
        dds::ImageView::new(&page, dds::Size::new(page.width(), page.height()), dds::ColorFormat::RGBA_U8).unwrap();
    dds::encode(&mut whole, view, dds::Format::BC1_UNORM, None, &options).unwrap();
    assert!(read(&sandbox, "atlas.bc1.dds").levels == [whole]);
}

#[test]
fn levels_are_averaged_in_linear_light_with_alpha_as_the_weight() {
    let sandbox = Sandbox::new();
    let stripes =
        |left: [u8; 4], right: [u8; 4]| RgbaImage::from_fn(2, 2, |x, _| Rgba(if x == 0 { left } else { right }));
    let next_level = |image: RgbaImage, file: &str, flags: &str| {
        sandbox.png("art/a.png", &image).png("art/a_n.png", &image).png("art/a_e.png", &image);
        sandbox.png("art/a_h.png", &image);
        sandbox.ok(&format!(
            "pack art --no-trim --mipmaps 1 --image-format rgba8.dds --map normal=_n,glow=_e,height=_h {flags}"
        ));
        read(&sandbox, &format!("{file}.rgba8.dds")).level("rgba8", 1)[(0, 0)].0
    };
    let black_and_white = || stripes([0, 0, 0, 255], [255; 4]);
    assert_eq!(next_level(black_and_white(), "atlas", ""), [188, 188, 188, 255]);
    assert_eq!(next_level(black_and_white(), "atlas_e", ""), [188, 188, 188, 255]);
    assert_eq!(next_level(black_and_white(), "atlas_h", ""), [128, 128, 128, 255]);
    assert_eq!(next_level(stripes([37, 128, 218, 255], [218, 128, 218, 255]), "atlas_n", ""), [128, 128, 255, 255]);
    assert_eq!(next_level(stripes(RED, [0, 255, 0, 0]), "atlas", "--alpha keep"), [255, 0, 0, 128]);
    assert_eq!(next_level(stripes(RED, [0, 255, 0, 0]), "atlas", "--alpha premultiply"), [128, 0, 0, 128]);
}

#[test]
fn flipping_turns_only_the_gpu_files_and_the_report_counts_their_levels() {
    let sandbox = with_art();
    let report = sandbox.ok("pack art --image-format rgba8.ktx,bc1.dds,png --flip-y --mipmaps 2 --json").stdout;
    let (page, report) = (sandbox.image("out/atlas.png"), serde_json::from_str::<serde_json::Value>(&report).unwrap());
    assert!(read(&sandbox, "atlas.rgba8.ktx").level("rgba8", 0) == imageops::flip_vertical(&page));
    let stored: usize = read(&sandbox, "atlas.bc1.dds").levels.iter().map(Vec::len).sum();
    assert_eq!(report["atlases"][0]["pages"][1]["gpuBytes"], stored);
    sandbox.ok(&format!("pack art --image-format bc1.dds,png --mipmaps 2 --max-memory {stored}B"));
    sandbox
        .exits(1, &format!("pack art --image-format bc3.dds --mipmaps 2 --max-memory {stored}B"))
        .reports(&["over-budget"])
        .says(&["--max-memory"]);
    sandbox
        .png("art/a.png", &pattern(16, 16, 0))
        .ok("pack art --image-format bc1.dds")
        .reports(&["visible-loss"])
        .says(&["pixel art"]);
}

#[test]
fn every_level_down_to_one_pixel_has_the_colour_of_a_plain_page() {
    let sandbox = Sandbox::new();
    let colour = [40, 200, 90, 255];
    sandbox
        .png("art/a.png", &solid(88, 24, colour))
        .ok("pack art --mipmaps 1 --image-format rgba8.ktx2,bc7.dds,etc2.ktx");
    let exact = read(&sandbox, "atlas.rgba8.ktx2");
    assert_eq!((exact.size, exact.levels.len()), ([88, 24], 7));
    for level in 0..7 {
        assert!(exact.level("rgba8", level).pixels().all(|pixel| pixel.0 == colour), "{level}");
    }
    // The sides of these levels are 88x24, 44x12, 22x6, 11x3, 5x1, 2x1 and 1x1.
    for file in ["atlas.bc7.dds", "atlas.etc2.ktx"] {
        let levels = read(&sandbox, file).levels;
        assert_eq!(
            levels.iter().map(|level| level.len() / 16).collect::<Vec<_>>(),
            [132, 33, 12, 3, 2, 1, 1],
            "{file}"
        );
        assert!(levels.concat().chunks(16).all(|block| block == &levels[0][..16]), "{file}");
    }
}

#[test]
fn phaser_gets_gpu_files_flipped_and_premultiplied_beside_a_plain_png() {
    let sandbox = with_art();
    sandbox.png("art/glass.png", &solid(16, 16, [200, 100, 50, 128]));
    sandbox.ok("pack art --engine phaser --image-format bc7,png --mipmaps 2").without_warnings();
    let page = sandbox.image("out/atlas.png");
    assert!(page.width().is_power_of_two() && page.height().is_power_of_two());
    assert!(page.pixels().any(|pixel| pixel.0 == [200, 100, 50, 128]));
    let texture = read(&sandbox, "atlas.bc7.ktx");
    assert_eq!(texture.format, "0x8e8c");
    for (exact, found) in page.pixels().zip(imageops::flip_vertical(&texture.level("bc7", 0)).pixels()) {
        let multiplied = |channel: usize| (u32::from(exact[channel]) * u32::from(exact[3]) / 255) as u8;
        assert!((0..3).all(|channel| found[channel].abs_diff(multiplied(channel)) <= 24), "{found:?}, {exact:?}");
    }
    assert_eq!(sandbox.json("out/atlas.phaser.json")["textures"][0]["premultiplyAlpha"], true);
}

#[test]
fn the_ktx_files_of_spine_and_cocos_are_not_declared_srgb() {
    for format in ["spine", "cocos"] {
        let sandbox = with_art();
        sandbox.ok(&format!("pack art --image-format etc2 --format {format}"));
        assert_eq!(read(&sandbox, "atlas.etc2.ktx").format, "0x9278");
    }
}

#[test]
fn pairs_that_an_engine_cannot_draw_are_refused() {
    let sandbox = with_art();
    let unsupported = "unsupported-by-format";
    for (flags, code, detail) in [
        ("bc7.ktx2 --format pixi", unsupported, "PixiJS"),
        ("bc7.zst.ktx2 --format pixi", unsupported, "gives bc7.dds"),
        ("bc7.zst.ktx2 --format phaser", unsupported, "reads no Zstandard"),
        ("zst.ktx2", "invalid-value", "bc7.zst.ktx2"),
        ("bc7.dds --format pixi --flip-y", unsupported, "--no-flip-y"),
        ("bc7.dds --format pixi --alpha premultiply", unsupported, "straight alpha"),
        ("bc7.dds --format phaser", unsupported, "bc7.ktx"),
        ("bc7 --format phaser --map normal=_n", unsupported, "normal map"),
        ("astc6x6 --format phaser --mipmaps 1", "conflicting-options", "Phaser needs --pot"),
        ("bc3.dds --format libgdx", unsupported, "bc3.ktx"),
        ("bc7.dds --format godot --flip-y", unsupported, "--no-flip-y"),
        ("astc6x6.ktx --format godot", unsupported, "astc4x4, astc8x8"),
        ("astc8x8.ktx --format godot,libgdx", unsupported, "sRGB"),
        ("astc8x8.ktx --format godot --map normal=_n", unsupported, "sRGB"),
        ("rgba8.ktx2 --format godot", unsupported, "rgba8.dds"),
        ("bc3.dds --format css", unsupported, "browser"),
        ("png --flip-y", "conflicting-options", "--flip-y"),
        ("astc6x6.dds", "invalid-value", "DDS"),
        ("astc6x6.ktx --pot", "conflicting-options", "astc4x4"),
        ("astc6x6.ktx --format pixi", unsupported, "astc4x4"),
        ("bc9", "invalid-value", "bc1, "),
    ] {
        sandbox.exits(2, &format!("pack art --image-format {flags}")).reports(&[code]).says(&[detail]);
    }
}

/// A page of 6 MB in `rgba8`, of plain, smooth, noisy and repeated parts.
fn with_large_page() -> Sandbox {
    let image = RgbaImage::from_fn(1200, 1280, |x, y| {
        let noise = xxhash_rust::xxh3::xxh3_64(&(x % 500 + (y << 16)).to_le_bytes()) as u8;
        let grain = [0, noise / 64, noise / 8][(x / 300 + y / 170) as usize % 3];
        Rgba([(x / 8) as u8 + grain, (y / 8) as u8 + grain, 90, 255])
    });
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &image);
    sandbox
}

#[test]
fn zstandard_holds_the_same_blocks_in_fewer_bytes_whatever_the_threads() {
    let sandbox = with_large_page();
    for effort in ["fast", "default"] {
        let command = format!("pack art --image-format rgba8.zst.ktx2,rgba8.ktx2 --mipmaps 1 --effort {effort}");
        sandbox.ok(&format!("{command} --threads 1"));
        sandbox.ok(&format!("{command} --threads 5 -o other"));
        let files = sandbox.files("out");
        assert!(files["atlas.rgba8.zst.ktx2"] == sandbox.files("other")["atlas.rgba8.zst.ktx2"], "{effort}");
        assert!(files["atlas.rgba8.zst.ktx2"].len() < files["atlas.rgba8.ktx2"].len() / 2, "{effort}");
        assert!(read(&sandbox, "atlas.rgba8.zst.ktx2").levels == read(&sandbox, "atlas.rgba8.ktx2").levels, "{effort}");
    }
}

#[test]
fn the_preview_treats_zstandard_like_plain_ktx2() {
    let sandbox = with_edges();
    let mut seen = Vec::new();
    for container in ["ktx2", "zst.ktx2"] {
        let flags = format!("--image-format bc7.{container},png --mipmaps 1 --flip-y --effort best -o {container}");
        sandbox.ok(&format!("pack art {flags} --format json,html --file-name {{name}}-{{page}}"));
        let html = sandbox.files(container).into_iter().find(|(name, _)| name.ends_with(".html")).unwrap().1;
        // The pictures are PNGs in base64.
        let pictures = String::from_utf8(html).unwrap();
        let pictures =
            pictures.split("iVBORw0KGgo").skip(1).map(|rest| rest.split(['"', '<']).next().unwrap().to_owned());
        seen.push(pictures.collect::<Vec<_>>());
    }
    assert_eq!(seen[0].len(), 2);
    assert!(seen[0] == seen[1]);
}

#[test]
fn the_download_of_a_gpu_file_is_its_size_after_gzip_unless_it_is_compressed_already() {
    for sandbox in [with_art(), with_large_page()] {
        let command =
            "pack art --image-format rgba8.dds,etc2.ktx,etc2.zst.ktx2,png --mipmaps 1 --budget download=9MB --json";
        let run = || sandbox.ok(command).says(&["to download with gzip"]).stdout;
        let report: serde_json::Value = serde_json::from_str(&run()).unwrap();
        let pages = &report["atlases"][0]["pages"];
        let files = sandbox.files("out");
        for page in pages.as_array().unwrap() {
            let name = page["file"].as_str().unwrap();
            let download = number(page, "downloadBytes") as usize;
            if name.ends_with(".png") || name.ends_with(".zst.ktx2") {
                assert_eq!(download, files[name].len(), "{name}");
            } else {
                let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
                gzip.write_all(&files[name]).unwrap();
                let gzipped = gzip.finish().unwrap().len();
                assert!(download.abs_diff(gzipped) < gzipped / 10, "{name}: {download}, not {gzipped}");
            }
        }
        let data_bytes = (files["atlas.json"].len() + files["atlas.atlas"].len()) as u32;
        assert_eq!(report["targets"][0]["downloadBytes"], number(&pages[0], "downloadBytes") + data_bytes);

        // The first of these runs has nothing to do, and the second takes the pages as they are.
        let cached: serde_json::Value = serde_json::from_str(&sandbox.ok(command).stdout).unwrap();
        assert_eq!(cached["atlases"][0]["cached"], true);
        assert_eq!((&cached["atlases"][0]["pages"], &cached["targets"]), (pages, &report["targets"]));
        let moved = sandbox.ok(&format!("{command} --pivot center")).stdout;
        assert_eq!(&serde_json::from_str::<serde_json::Value>(&moved).unwrap()["atlases"][0]["pages"], pages);
    }
}
