//! Each finding names its sprites, and its fix saves what it has promised.

use std::fs;

use serde_json::json;

use super::*;

/// An atlas of sharp sprites in which there is nothing to find, with these lines in its table.
fn project(lines: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for seed in 0..12 {
        sandbox.png(format!("art/thing{}.png", char::from(b'a' + seed as u8)), &painting(20 + seed, 40 - seed, seed));
    }
    sandbox.config(lines);
    sandbox
}

/// The only finding, which must have this code and these sprites.
#[track_caller]
fn only_finding(sandbox: &Sandbox, code: &str, sprites: &[&str]) -> Value {
    let mut findings = report(sandbox, "audit")["findings"].take();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings:#}");
    assert_eq!([&findings[0]["code"], &findings[0]["sprites"]], [&json!(code), &json!(sprites)]);
    findings[0].take()
}

/// The memory and the download that a real build reports.
fn costs(sandbox: &Sandbox) -> [f64; 2] {
    let built = report(sandbox, "build --budget memory=1GB");
    ["gpuBytes", "downloadBytes"].map(|key| built["targets"][0][key].as_f64().unwrap())
}

/// Asserts that after `apply` the finding is gone, and that a build has saved what was promised, within a tenth.
/// The download may also be off by a few hundredths of the whole, since all sprites get new neighbours.
#[track_caller]
fn assert_keeps_promise(sandbox: &Sandbox, finding: &Value, apply: impl FnOnce()) {
    let before = costs(sandbox);
    apply();
    let after = costs(sandbox);
    for (index, kind) in ["GpuBytes", "DownloadBytes"].into_iter().enumerate() {
        let [saved, added] = ["saved", "added"].map(|verb| finding[format!("{verb}{kind}")].as_f64().unwrap());
        let real = before[index] - after[index];
        let noise = if index == 0 { 0.0 } else { 0.03 * before[index] };
        assert!((real - (saved - added)).abs() <= (real.abs() / 10.0).max(noise), "{kind}: {real} for {finding:#}");
    }
    let mut findings = report(sandbox, "audit")["findings"].take();
    findings.as_array_mut().unwrap().retain(|other| other["code"] == finding["code"]);
    assert_eq!(findings, json!([]));
}

/// Pastes the fix at the end of the config.
#[track_caller]
fn assert_rule_keeps_promise(sandbox: &Sandbox, finding: &Value) {
    let config = format!("{}\n{}\n", sandbox.text("atlasmith.toml"), finding["fix"].as_str().unwrap());
    assert_keeps_promise(sandbox, finding, || {
        sandbox.write("atlasmith.toml", config);
    });
}

#[test]
fn sound_art_has_no_finding_and_the_totals_are_those_of_a_build() {
    let sandbox = project("scale = [0.5, 1]");
    let audit = report(&sandbox, "audit");
    assert!(!sandbox.path("out").exists());
    assert_eq!(audit["findings"], json!([]));
    assert_eq!(["gpuBytes", "downloadBytes"].map(|key| audit[key].as_f64().unwrap()), costs(&sandbox));
    assert_eq!(audit["atlases"][0]["sprites"][0], json!({ "name": "thinga.png", "gpuBytes": 20 * 40 * 4 }));
    assert_eq!(report(&sandbox, "audit art")["gpuBytes"], audit["gpuBytes"]);
}

#[test]
fn faint_pixels_are_trimmed_by_a_rule_whatever_the_other_options() {
    let options = [
        "",
        "pot = true",
        "scale = 0.5",
        "image-format = 'bc3'\nmipmaps = 1",
        "max-size = 400\nrotate = true\nformat = 'json'",
    ];
    for lines in options {
        let sandbox =
            project(&format!("{lines}\nallow = ['visible-loss']\n[[rule]]\nmatch = 'coin*'\nlossless = false"));
        sandbox.png("art/coin [1].png", &coin_with_corners(400, 7));
        assert_rule_keeps_promise(&sandbox, &only_finding(&sandbox, "stray-pixels", &["coin [1].png"]));
    }
}

#[test]
fn opaque_specks_are_to_be_erased_but_sparks_and_shadows_are_art() {
    let sandbox = project("");
    let mut sparks = solid(200, 200, CLEAR);
    (0..8).for_each(|spark| sparks[(spark * 28, spark * 77 % 200)] = Rgba(RED));
    let mut shadowed = solid(100, 100, [0, 0, 0, 12]);
    image::imageops::replace(&mut shadowed, &pattern(20, 20, 5), 40, 40);
    sandbox
        .png("art/sparks.png", &sparks)
        .png("art/shadowed.png", &shadowed)
        .png("art/coin.png", &coin_with_corners(300, 255));
    let finding = only_finding(&sandbox, "stray-pixels", &["coin.png"]);
    assert_eq!(finding["notes"], json!(["300x300 for a picture of 32x32 at 150,150"]));
    assert_keeps_promise(&sandbox, &finding, || {
        sandbox.png("art/coin.png", &coin_with_corners(300, 0));
    });
}

#[test]
fn a_build_warns_only_where_nearly_invisible_pixels_cost_much() {
    let sandbox = project("");
    sandbox.png("art/light.png", &glow(300)).png("art/coin.png", &coin_with_corners(70, 2));
    sandbox.ok("build").without_warnings();
    sandbox.png("art/coin.png", &coin_with_corners(400, 255)).ok("build").without_warnings();
    sandbox.png("art/coin.png", &coin_with_corners(400, 2));
    for _ in ["built", "cached"] {
        sandbox.ok("build").reports(&["stray-pixels"]).says(&["coin.png", "trim-threshold = 2"]);
    }
    for flags in ["--trim-threshold 2", "--no-trim", "--pieces"] {
        sandbox.ok(&format!("build {flags}")).without_warnings();
    }
}

#[test]
fn a_sprite_of_several_atlases_is_found_by_its_pixels() {
    let sandbox = project("[atlas.menu]\ninput = 'menu'");
    let logo = pattern(120, 90, 7);
    sandbox
        .png("art/logo.png", &logo)
        .png("menu/title.png", &on_canvas(130, 99, 4, 4, &logo))
        .png("menu/ok.png", &painting(30, 30, 50));
    let finding = only_finding(&sandbox, "duplicate-across-atlases", &["title.png"]);
    assert_eq!([&finding["atlas"], &finding["notes"][0]], ["menu", "120x90, the same as logo.png"]);
    assert_keeps_promise(&sandbox, &finding, || fs::remove_file(sandbox.path("menu/title.png")).unwrap());
}

#[test]
fn a_glow_can_be_halved_unless_a_frame_of_its_animation_is_sharp() {
    let sandbox = project("");
    sandbox.png("art/light.png", &glow(256)).png("art/same.png", &glow(256));
    sandbox.png("art/blast_1.png", &glow(200)).png("art/blast_2.png", &pattern(30, 30, 3));
    let finding = only_finding(&sandbox, "soft-sprite", &["light.png", "same.png"]);
    let before = costs(&sandbox)[0];
    sandbox.config(finding["fix"].as_str().unwrap());
    assert_eq!(before - costs(&sandbox)[0], finding["savedGpuBytes"].as_f64().unwrap());
}

#[test]
fn a_plain_middle_of_a_nine_slice_can_be_cut_out() {
    let panel =
        |w: u32| RgbaImage::from_fn(w, 60, |x, y| Rgba([x.min(w - 1 - x).min(8) as u8 * 30, y as u8 * 4, 9, 255]));
    let sandbox = project("[[rule]]\nmatch = ['panel.png', 'woven.png']\nnine-slice = 8");
    sandbox.png("art/panel.png", &panel(400)).png("art/woven.png", &pattern(100, 100, 4));
    let finding = only_finding(&sandbox, "nine-slice-centre", &["panel.png"]);
    assert_eq!(finding["notes"], json!(["400x60 could be 20x60"]));
    assert_keeps_promise(&sandbox, &finding, || {
        sandbox.png("art/panel.png", &panel(20));
    });
}

/// A picture with too much grain to be halved.
fn photo() -> RgbaImage {
    let mut photo = painting(400, 300, 3);
    photo
        .enumerate_pixels_mut()
        .filter(|(x, ..)| x % 50 < 25)
        .for_each(|(.., pixel)| pixel.0[..3].iter_mut().for_each(|value| *value /= 2));
    photo
}

#[test]
fn a_photo_leaves_its_exact_page_in_the_way_that_suits_its_file() {
    let sandbox = project("input-types = ['png', 'jpeg']");
    image::DynamicImage::from(photo()).to_rgb8().save(sandbox.path("art/sky.jpg")).unwrap();
    assert_rule_keeps_promise(&sandbox, &only_finding(&sandbox, "photo-on-exact-page", &["sky.jpg"]));

    let sandbox = project("");
    sandbox.png("art/sky.png", &photo());
    assert_keeps_promise(&sandbox, &only_finding(&sandbox, "photo-on-exact-page", &["sky.png"]), || {
        sandbox.config("exclude = 'sky.png'\n[atlas.photos]\ninput = 'art/sky.png'\nimage-format = 'jpg'");
    });

    sandbox.config("[[rule]]\nmatch = 'sky.png'\nlossless = true\n[target.desk]\nimage-format = 'bc7'");
    let finding = only_finding(&sandbox, "photo-on-exact-page", &["sky.png"]);
    assert!(finding["fix"].as_str().unwrap().starts_with("[[target.desk.atlas.atlas.rule]]"));
    assert_rule_keeps_promise(&sandbox, &finding);
}

#[test]
fn each_sprite_has_its_own_loss_and_the_worst_can_be_made_exact() {
    let sandbox = project("image-format = 'bc7.dds'");
    sandbox.png("art/noise.png", &pattern(32, 32, 1));
    let audit = report(&sandbox, "audit");
    let finding = only_finding(&sandbox, "harmed-by-codec", &["noise.png"]);

    sandbox.ok("build");
    sandbox.ok("unpack out/atlas.json -o loose");
    for sprite in audit["atlases"][0]["sprites"].as_array().unwrap() {
        let [exact, drawn] =
            ["art", "loose"].map(|folder| sandbox.image(&format!("{folder}/{}", sprite["name"].as_str().unwrap())));
        let squares: f64 = exact.iter().zip(drawn.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
        let psnr = 10.0 * (255.0 * 255.0 * exact.len() as f64 / squares).log10();
        assert!((psnr - sprite["psnr"].as_f64().unwrap()).abs() < 0.3, "{psnr} for {sprite}");
    }
    assert_rule_keeps_promise(&sandbox, &finding);
}

#[test]
fn a_project_that_does_not_build_is_an_error() {
    let sandbox = project("");
    sandbox.exits(1, "audit --target web").says(&["no target `web`"]);
    sandbox.write("art/bad.png", "no picture");
    assert_eq!(sandbox.exits(1, "audit --json").says(&["art/bad.png"]).stdout, "");
}

#[test]
fn an_atlas_past_its_max_memory_is_audited() {
    let sandbox = project("max-memory = '1kB'");
    sandbox.exits(1, "build");
    assert!(report(&sandbox, "audit")["gpuBytes"].as_u64().unwrap() > 1000);
}
