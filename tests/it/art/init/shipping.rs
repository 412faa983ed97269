//! What `init` writes for shipping: pages of their own for backgrounds, and targets.

use image::DynamicImage;

use super::engines::all_engines;
use crate::support::*;

fn save_jpeg(sandbox: &Sandbox, path: &str, side: u32, blue: u8) {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture = DynamicImage::from(solid(side, side, [40, 90, blue, 255])).into_rgb8();
    picture.write_to(&mut bytes, image::ImageFormat::Jpeg).unwrap();
    sandbox.write(path, bytes.into_inner());
}

#[test]
fn large_opaque_pictures_are_shipped_as_they_are() {
    let sandbox = Sandbox::new();
    let backgrounds = ["land/beach1.jpg", "land/beach2.jpg", "ui/title.jpg", "ui/sky.png"];
    for (blue, path) in (0..).step_by(50).zip(&backgrounds[..3]) {
        save_jpeg(&sandbox, &format!("art/{path}"), 256, blue);
    }
    save_jpeg(&sandbox, "art/ui/face.jpg", 64, 0);
    sandbox.png("art/ui/sky.png", &solid(512, 512, [1, 2, 3, 255])).png("art/ui/tile.png", &solid(256, 256, [9; 4]));
    sandbox.png("art/ui/fog.png", &solid(512, 512, [1, 2, 3, 254]));
    sandbox.ok("init --engine pixi").says(&["pages of their own: land/beach1.jpg"]);
    assert!(sandbox.text("atlasmith.toml").contains(r#"match = ["land/*.jpg", "ui/title.jpg", "ui/sky.png"]"#));
    sandbox.ok("build").without_warnings();
    let art = sandbox.files("art");
    let outputs = sandbox.files("out");
    for path in backgrounds {
        assert!(outputs.values().any(|page| *page == art[path]), "{path}");
    }
    assert_eq!(outputs.keys().filter(|name| name.ends_with(".png") || name.ends_with(".jpg")).count(), 5);
}

#[test]
fn the_targets_of_every_engine_build() {
    for engine in all_engines() {
        let sandbox = Sandbox::new();
        save_jpeg(&sandbox, "art/sky.jpg", 258, 0);
        sandbox.png("art/dot.png", &pattern(5, 7, 1));
        let said = sandbox.ok(&format!("init --engine {engine} --targets")).without_warnings();
        assert!(!said.stderr.contains("no target"), "{}", said.stderr);
        let report = crate::targets::report(sandbox.ok("build --effort fast --json"));
        let names: Vec<&str> =
            report["targets"].as_array().unwrap().iter().map(|target| target["name"].as_str().unwrap()).collect();
        let (expected, page) = match &*engine.to_string() {
            "pixi" | "phaser" | "css" => (&["dev", "web"][..], "web/sprites.webp"),
            "love" => (&["dev", "desktop", "phone"][..], "desktop/sprites.bc7.dds"),
            "bevy" => (&["dev", "desktop", "phone"][..], "phone/sprites.astc4x4.zst.ktx2"),
            "libgdx" => (&["dev", "release", "phone"][..], "phone/sprites.astc4x4.ktx"),
            _ => (&["dev", "release"][..], "release/sprites.png"),
        };
        assert_eq!(names, expected, "{engine}");
        let written = sandbox.names(super::engines::output_for(&engine));
        assert!(written.iter().any(|name| name == page), "{engine}: {written:?}");
    }
}

#[test]
fn a_target_that_would_not_build_is_left_out_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.png("art/strip.png", &solid(16_384, 1, [1, 2, 3, 255]));
    sandbox.ok("init --engine pixi --targets").says(&["no target `web`", "16383"]);
    sandbox.ok("build");
    assert_eq!(sandbox.names("out"), ["dev/sprites.pixi.json", "dev/sprites.png"]);
    sandbox.exits(2, "init new --targets --from game.tps").reports(&["conflicting-options"]);
}
