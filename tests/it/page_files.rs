//! Pages as WebP and JPEG, and the budget for their memory. The `image` crate decodes what other libraries wrote.

use std::fs;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::support::*;

fn painting(w: u32, h: u32, seed: u32) -> RgbaImage {
    RgbaImage::from_fn(w, h, |x, y| Rgba([(x * 3 + seed * 20) as u8, (y * 3 + 20) as u8, 140, 255]))
}

/// A painting with grain, which takes fewer bytes in a lossy file than in an exact one.
pub fn grainy(w: u32, h: u32, seed: u32) -> RgbaImage {
    let mut dice = crate::dice::Dice(seed.into());
    let mut image = painting(w, h, seed);
    for pixel in image.pixels_mut() {
        pixel.0[..3].iter_mut().for_each(|value| *value = value.saturating_add(dice.below(8) as u8));
    }
    image
}

fn with_art() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut soft = on_canvas(30, 30, 3, 4, &painting(20, 20, 0));
    (soft[(9, 9)][3], soft[(12, 12)][3]) = (0, 90);
    sandbox
        .png("art/soft.png", &soft)
        .png("art/wall.png", &painting(40, 24, 1))
        .png("art/wall_n.png", &painting(40, 24, 2));
    sandbox
}

fn pages(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.ok(&format!("{arguments} --json")).stdout).unwrap()["atlases"][0]["pages"]
        .take()
}

#[test]
fn a_lossless_webp_has_every_value_of_the_png_under_alpha_0_too() {
    let sandbox = with_art();
    for flags in [
        "",
        "--effort fast",
        "--effort best --alpha premultiply",
        "--pixel-format RGB565",
        "--pixel-format INDEXED8",
        "--map normal=_n --scale 0.5,1",
    ] {
        sandbox.ok(&format!("pack art --image-format webp,png {flags}"));
        assert_eq!(sandbox.json("out/atlas.json")["atlas"]["name"], "atlas.webp");
        for name in sandbox.names("out").iter().filter(|name| name.ends_with(".png")) {
            let webp = sandbox.image(&format!("out/{}", name.replace(".png", ".webp")));
            assert!(webp == sandbox.image(&format!("out/{name}")), "{name} with {flags}");
        }
    }
    assert_eq!(sandbox.json("out/atlas.json")["atlas"]["maps"]["normal"], "atlas_n.webp");
}

#[test]
fn the_report_has_the_true_loss_of_each_file() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &grainy(48, 40, 0)).png("art/b.png", &on_canvas(50, 50, 5, 5, &grainy(30, 30, 3)));
    let command = "pack art --image-format png,webp,jpg --quality 85";
    let (report, exact) = (pages(&sandbox, command), sandbox.image("out/atlas.png"));
    assert!(report[0]["psnr"].is_null());
    for page in &report.as_array().unwrap()[1..] {
        let path = format!("out/{}", page["file"].as_str().unwrap());
        let decoded = sandbox.image(&path);
        let pairs = exact.pixels().zip(decoded.pixels()).filter(|(exact, _)| exact[3] > 0);
        let squares =
            Vec::from_iter(pairs.flat_map(|(a, b)| [0, 1, 2, 3].map(|at| f64::from(a[at].abs_diff(b[at])).powi(2))));
        let psnr = 10.0 * (255.0 * 255.0 * squares.len() as f64 / squares.iter().sum::<f64>()).log10();
        assert!(psnr > 33.0 && (page["psnr"].as_f64().unwrap() - psnr).abs() < 0.06, "{psnr} for {page}");
        let sizes = json!([fs::metadata(sandbox.path(path)).unwrap().len(), exact.len()]);
        assert_eq!(json!([page["bytes"], page["gpuBytes"]]), sizes);
    }
    // The same from the cache, and where only the data changes.
    assert_eq!(pages(&sandbox, command), report);
    assert_eq!(pages(&sandbox, &format!("{command} --pivot center")), report);
    sandbox.ok(command).without_warnings().says(&[
        "1 page",
        "atlas.jpg: ",
        " to download, ",
        " on the GPU, lossless",
        " dB",
    ]);
    sandbox.png("art/a.png", &pattern(48, 40, 0)).ok(command).reports(&["visible-loss"]).says(&["atlas.webp"]);
}

#[test]
fn a_page_is_exact_where_a_lossy_one_would_be_larger() {
    let sandbox = Sandbox::new();
    let chequered = RgbaImage::from_fn(64, 64, |x, y| Rgba([RED, [0, 90, 255, 255]][(x + y / 2) as usize % 2]));
    sandbox.png("art/a.png", &chequered).png("photo/a.png", &grainy(64, 64, 0));
    for effort in ["fast", "default", "best"] {
        let [lossy, exact] = ["80", "lossless"].map(|quality| {
            ["art", "photo"].map(|folder| {
                let command = format!("pack {folder} --image-format webp --effort {effort} --quality {quality}");
                (pages(&sandbox, &command)[0].take(), sandbox.image("out/atlas.webp"))
            })
        });
        assert!(lossy[0] == exact[0] && lossy[0].0["psnr"].is_null() && lossy[0].1 == chequered);
        assert!(lossy[1].0["psnr"].is_number() && lossy[1].0["bytes"].as_u64() < exact[1].0["bytes"].as_u64());
    }
}

#[test]
fn a_lossy_page_keeps_its_alpha_and_the_colour_beside_its_sprites() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &on_canvas(120, 120, 27, 29, &grainy(64, 64, 0)));
    for flags in ["", "--alpha premultiply"] {
        sandbox.ok(&format!("pack art --no-trim --image-format webp,png --quality 90 {flags}"));
        let [lossy, exact] = ["webp", "png"].map(|kind| sandbox.image(&format!("out/atlas.{kind}")));
        assert!(lossy != exact && lossy.pixels().zip(exact.pixels()).all(|(a, b)| a[3] == b[3]));
        // Under premultiplied alpha, colour far from the sprite would be drawn as light.
        let checked = if flags.is_empty() { (26, 60) } else { (3, 3) };
        assert!((0..3).all(|at| lossy[checked][at].abs_diff(exact[checked][at]) < 24), "{flags}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let sandbox = with_art();
    for (at, flags) in ["webp", "webp --quality 70", "jpg --pixel-format RGB888"].iter().enumerate() {
        for threads in [1, 3] {
            sandbox.ok(&format!("pack art --max-size 40 --threads {threads} -o {at}/{threads} --image-format {flags}"));
        }
        assert!(sandbox.files(&format!("{at}/1")) == sandbox.files(&format!("{at}/3")), "{flags}");
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_way_out() {
    let sandbox = with_art();
    let stderr = sandbox
        .exits(1, "pack art --image-format png,jpg")
        .reports(&["unsupported-by-format"])
        .says(&["soft.png: ", "RGB888"])
        .stderr;
    assert!(!stderr.contains("wall") && !sandbox.path("out").exists());
    for (flags, code, detail) in [
        ("--image-format webp --quality 0", "invalid-value", "1 to 100"),
        ("--image-format jpeg", "invalid-value", "`jpg`?"),
        ("--image-format webp --format libgdx", "unsupported-by-format", "png, jpg"),
        ("--image-format webp --format love", "unsupported-by-format", "LÖVE"),
        ("--max-memory 32", "invalid-value", "32MB"),
    ] {
        sandbox.exits(2, &format!("pack art {flags}")).reports(&[code]).says(&[detail]);
    }
    sandbox.ok("pack art --image-format png,webp --format libgdx");
    sandbox.png("long/a.png", &solid(16_384, 1, RED));
    sandbox
        .exits(1, "pack long --image-format webp --max-size 16384")
        .reports(&["past-limit"])
        .says(&["16384x1", "16384x1"]);
}

#[test]
fn the_budget_counts_one_scale_with_its_maps() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(32, 16, 0));
    sandbox.ok("pack art --max-memory 2KiB --scale 1,0.5 --image-format png,webp");
    let before = sandbox.files("out");
    sandbox.exits(1, "pack art --max-memory 2kB").reports(&["over-budget"]).says(&[
        "2.0 kB",
        "48 bytes",
        "--max-memory",
    ]);
    sandbox
        .exits(1, "pack art --max-memory 3kB --map normal=_n --pixel-format RGB565")
        .reports(&["over-budget"])
        .says(&["72 bytes"]);
    assert!(sandbox.files("out") == before);
    sandbox.ok("pack art --max-memory 1.1kb --pixel-format RGBA4444");
}

#[test]
fn unpack_and_pack_read_such_pages() {
    let sandbox = with_art();
    sandbox.ok("pack art --image-format webp");
    for data_file in ["atlas.json", "atlas.atlas"] {
        sandbox.ok(&format!("pack out/{data_file} -o again"));
        sandbox.assert_rebuilds("art", "again");
    }
    sandbox.ok("pack art/wall.png --image-format jpg");
    sandbox.ok("unpack out/atlas.json -o loose");
    assert!(sandbox.image("loose/wall.png") == sandbox.image("out/atlas.jpg"));
}

#[test]
fn pages_of_any_type_are_no_art_and_are_not_lost() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &painting(20, 20, 0)).png("art/b.png", &painting(20, 20, 1));
    let command = "pack art -o art --format json --max-size 20 --image-format webp,jpg";
    sandbox.ok(command);
    sandbox.ok(command).without_warnings();
    fs::remove_file(sandbox.path("art/b.png")).unwrap();
    sandbox.png("art/a.png", &painting(20, 20, 2)).ok(&format!("{command} --input-types all")).without_warnings();
    assert_eq!(sandbox.names("art"), ["a.png", "atlas.jpg", "atlas.json", "atlas.webp"]);

    let mut edited = fs::read(sandbox.path("art/atlas.jpg")).unwrap();
    let last_pixels = edited.len() - 5;
    edited[last_pixels] ^= 1;
    sandbox
        .write("art/atlas.jpg", &edited)
        .exits(1, command)
        .reports(&["file-in-the-way"])
        .says(&["atlas.jpg: ", "changed"]);
    sandbox.ok("pack art -o art --format json");
    assert_eq!(sandbox.names("art"), ["a.png", "atlas.jpg", "atlas.json", "atlas.png"]);
}

#[test]
fn the_library_hands_over_every_file() {
    use atlasmith::ImageFormat;
    let packer = atlasmith::Packer::new("dot").image("a", 1, 1, RED).format([]).image_format([
        ImageFormat::WEBP,
        ImageFormat::PNG,
        ImageFormat::WEBP,
    ]);
    let packed = packer.pack().unwrap();
    assert_eq!((packed.pages.len(), packed.files.len(), packed.files[0].0.as_str()), (1, 1, "dot.png"));
    assert!(
        image::load_from_memory_with_format(&packed.pages[0].png, image::ImageFormat::WebP).unwrap().into_rgba8()
            == solid(1, 1, RED)
    );
}

#[test]
fn bc5_warns_of_the_blue_and_the_alpha_that_it_drops() {
    let sandbox = Sandbox::new();
    let pack = |image| sandbox.png("art/a.png", &image).ok("pack art --image-format bc5 --json");
    let run = pack(solid(8, 8, [40, 80, 255, 255])).reports(&["visible-loss"]).says(&["red and green"]);
    // One channel in four is as wrong as it can be: 10 log10(4).
    assert_eq!(crate::targets::report(run)["atlases"][0]["pages"][0]["psnr"], 6.0);
    pack(solid(8, 8, [40, 80, 0, 128])).reports(&["visible-loss", "alpha-dropped"]);
    let mut holed = solid(8, 8, RED);
    holed[(4, 4)].0 = CLEAR;
    pack(holed).reports(&["alpha-dropped"]).says(&["a.png"]);

    sandbox.png("art/a.png", &solid(8, 8, RED)).png("art/a_n.png", &solid(8, 8, [128, 128, 255, 255]));
    sandbox.ok("pack art --image-format bc5 --map normal=_n").without_warnings();
}

#[test]
fn only_gpu_files_for_pixi_lose_the_mark_of_their_scale() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(8, 8, RED));
    sandbox.ok("pack art --engine pixi --scale 2 --image-format bc7,png").says(&["1 page "]);
    assert_eq!(sandbox.names("out"), ["atlas@2x.pixi.json", "atlas@2x.png", "atlas_2x.bc7.dds"]);
    assert_eq!(sandbox.json("out/atlas@2x.pixi.json")["meta"]["image"], "atlas_2x.bc7.dds");
    sandbox.ok("pack art --engine love --scale 2 --image-format bc7");
    assert_eq!(sandbox.names("out"), ["atlas@2x.bc7.dds", "atlas@2x.lua"]);
}
