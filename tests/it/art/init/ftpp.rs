//! `init --from` a project of free-tex-packer.

use serde_json::{Value, json};

use super::tps::with_art;

pub fn project(options: Value) -> String {
    let image = json!({ "name": "logo.png", "path": "C:/Users/me/game/misc/logo.png", "folder": "" });
    let folders = ["C:\\Users\\me\\game\\art"];
    json!({ "meta": { "version": "0.6.7" }, "savePath": "", "images": [image], "folders": folders, "packOptions": options })
        .to_string()
}

#[test]
fn names_have_their_folders_or_none_at_all() {
    for (options, expected) in [
        (json!({}), ["art/a.png", "art/hero/b.png", "logo.png"]),
        (json!({ "prependFolderName": false, "removeFileExtension": true }), ["a", "b", "logo"]),
    ] {
        let sandbox = with_art(&["game/art/a.png", "game/art/hero/b.png", "game/misc/logo.png", "game/misc/other.png"]);
        sandbox.write("game/x.ftpp", project(options)).ok("init --from game/x.ftpp").without_warnings();
        sandbox.ok("build").without_warnings();
        assert_eq!(
            Vec::from_iter(sandbox.json("out/texture.hash.json")["frames"].as_object().unwrap().keys()),
            expected
        );
    }
}

#[test]
fn options_are_carried_over_or_listed_without_the_key_of_tinypng() {
    let sandbox = with_art(&["art/a.png", "art/x/a.png", "misc/logo.png"]);
    let options = json!({
        "textureName": "ui", "exporter": "Phaser 3", "prependFolderName": false, "scale": 0.5, "padding": 2, "extrude": 1,
        "alphaThreshold": "7", "width": 512, "height": 256, "filter": "grayscale", "tinify": true, "tinifyKey": "c0ffee",
    });
    let said = sandbox.write("x.ftpp", project(options)).ok("init --from x.ftpp");
    let said = said.reports(&["not-carried-over"]).says(&[
        "`allowRotation`",
        "`filter = grayscale`",
        "`tinifyKey`",
        "a.png: ",
    ]);
    let config = sandbox.text("atlasmith.toml");
    for line in [
        "engine = \"phaser\"",
        "trim-threshold = 7",
        "padding = 6",
        "max-size = \"256x128\"",
        "source-scale = 2",
        "[atlas.ui]",
    ] {
        assert!(config.lines().any(|found| found == line), "{line} is not in {config}");
    }
    sandbox.ok("build");
    assert!(!config.contains("c0ffee") && !said.stderr.contains("c0ffee"));
}

#[test]
fn only_names_that_the_packer_writes_count_as_its_old_pages() {
    let sandbox = with_art(&["art/hero1.png", "art/hero-.png", "art/hero-0.png", "art/hero.png"]);
    let options = json!({ "textureName": "hero", "prependFolderName": false });
    let project = json!({ "savePath": "art", "folders": ["art"], "packOptions": options });
    sandbox.write("x.ftpp", project.to_string()).ok("init --from x.ftpp");
    sandbox.ok("build --format json -o new");
    assert_eq!(sandbox.sprite_names("new/hero.json"), ["hero-.png", "hero1.png"]);
}
