//! Sound data files of every readable format, and those that no engine loads.

use std::fs;
use std::path::Path;

use image::{RgbaImage, imageops};
use serde_json::json;

use crate::support::{RED, Sandbox, on_canvas, pattern, rebuild, solid, visible};

const READABLE: [(&str, &str); 13] = [
    ("bevy", ".bevy.json"),
    ("mlem", ".atlas"),
    ("json", ".json"),
    ("pixi", ".pixi.json"),
    ("json-hash", ".hash.json"),
    ("json-array", ".array.json"),
    ("phaser", ".phaser.json"),
    ("libgdx", ".gdx.atlas"),
    ("spine", ".spine.atlas"),
    ("sparrow", ".xml"),
    ("cocos", ".plist"),
    ("unreal", ".paper2dsprites"),
    ("monogame-extended", ".mge.json"),
];

/// What every file in `tests/data/sheets` calls `block`. It shows up wrong turns, swapped sides and flipped offsets.
fn block() -> RgbaImage {
    on_canvas(12, 9, 2, 1, &pattern(5, 3, 1))
}

/// The files of `tests/data/sheets`, and their page: the block upright, turned clockwise, and turned the other way.
fn sheets() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/sheets")).unwrap().flatten() {
        sandbox.write(file.file_name(), fs::read(file.path()).unwrap());
    }
    let picture = pattern(5, 3, 1);
    let mut page = on_canvas(16, 8, 1, 2, &picture);
    imageops::replace(&mut page, &imageops::rotate90(&picture), 8, 1);
    imageops::replace(&mut page, &imageops::rotate270(&picture), 12, 1);
    sandbox.png("page.png", &page).png("mlem.png", &page).png("tex-packer.png", &page);
    sandbox
}

#[test]
fn every_dialect_gives_the_block_with_its_pivot_and_borders() {
    let sandbox = sheets();
    for (file, has_pivot, has_borders) in [
        ("mlem.atlas", true, false),
        ("own.json", true, true),
        ("hash.json", true, true),
        ("multiatlas.json", true, true),
        ("aseprite.json", false, false),
        ("tex-packer.json", false, false),
        ("legacy.atlas", false, true),
        ("keyed.atlas", false, false),
        ("sparrow.xml", true, false),
        ("format3.plist", true, false),
        ("format2.plist", false, false),
    ] {
        sandbox.ok(&format!("unpack {file} -o loose/{file}"));
        assert!(sandbox.image(&format!("loose/{file}/block.png")) == block(), "{file}");
        sandbox.ok(&format!("pack {file} --trim-names --format json"));
        let entry = sandbox.entry("out/atlas.json", "block");
        assert!(rebuild(&sandbox.image("out/atlas.png"), &entry) == block(), "{file}");
        let borders = has_borders.then(|| json!({ "left": 1, "top": 2, "right": 3, "bottom": 4 }));
        let expected = json!([has_pivot.then_some(6), has_pivot.then_some(9), borders]);
        assert_eq!(json!([entry["pivotX"], entry["pivotY"], entry["nineSlice"]]), expected, "{file}");
    }
    assert_eq!(sandbox.names("loose/format3.plist"), ["block.png", "this & that.png"]);
}

/// Long sprites of both directions that take several pages, a blank one, and an animation.
fn art() -> Sandbox {
    let sandbox = Sandbox::new();
    for n in 1..=6 {
        sandbox.png(format!("art/run_{n}.png"), &on_canvas(31, 16, n % 3, n, &pattern(25, 3 + n, n)));
        sandbox.png(format!("art/tall/{}é & co.png", "i".repeat(n as usize)), &pattern(2 + n, 27, n));
    }
    sandbox.png("art/blank.png", &RgbaImage::new(7, 5)).png("art/copy.png", &pattern(3, 27, 1));
    sandbox
}

/// The data files in `folder`, as arguments.
fn data_files(sandbox: &Sandbox, folder: &str, suffix: &str) -> String {
    let names = sandbox.names(folder).into_iter().filter(|name| name.ends_with(suffix));
    names.map(|name| format!("{folder}/{name} ")).collect()
}

#[test]
fn sprites_survive_pack_and_unpack_in_every_readable_format() {
    let sandbox = art();
    for (format, suffix) in READABLE {
        let rotate = if matches!(format, "bevy" | "mlem" | "phaser") { "" } else { "--rotate" };
        sandbox.ok(&format!("pack art -o {format} --name a#% --format {format} --max-size 64x30 {rotate}"));
        assert!(sandbox.path(format!("{format}/a#%-2.png")).exists());
        sandbox.ok(&format!("unpack {} -o loose/{format}", data_files(&sandbox, format, suffix)));
        assert_eq!(sandbox.names(&format!("loose/{format}")), sandbox.names("art"), "{format}");
        for name in sandbox.names("art") {
            let [loose, source] =
                [format!("loose/{format}/{name}"), format!("art/{name}")].map(|path| sandbox.image(&path));
            assert!(visible(&loose) == source, "{name} in {format}");
        }
    }
    assert!(sandbox.text("json/a#%.json").contains("rotation") || sandbox.text("json/a#%-2.json").contains("rotation"));
}

#[test]
fn premultiplication_is_undone_where_the_format_states_it() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(2, 2, [255, 100, 0, 51]));
    for (format, suffix) in
        READABLE.into_iter().filter(|(format, _)| !matches!(*format, "bevy" | "mlem" | "sparrow" | "unreal"))
    {
        sandbox.ok(&format!("pack art -o {format} --format {format} --alpha premultiply"));
        sandbox.ok(&format!("unpack {format}/atlas{suffix} -o loose --force"));
        assert_eq!(sandbox.image("loose/a.png").get_pixel(1, 1).0, [255, 100, 0, 51], "{format}");
    }
}

#[test]
fn repacking_our_own_files_changes_nothing() {
    let sandbox = art();
    let rules = r#"[atlas.atlas]
        input = ["art"]
        format = ["mlem", "json", "pixi", "json-array"]
        rule = [
            { match = "run_[12].png", pivot = "bottom-center", data = { team = "deep blue" } },
            { match = "copy.png", nine-slice = [1, 2, 0, 4] },
        ]"#;
    sandbox.write("atlasmith.toml", rules);
    for pivots in ["", "--pivot-relative"] {
        sandbox.ok(&format!("build -o first {pivots}"));
        for file in ["atlas.atlas", "atlas.json", "atlas.pixi.json", "atlas.array.json"] {
            sandbox.ok(&format!("pack first/{file} -o second {pivots}"));
            assert_eq!(sandbox.text("second/atlas.json"), sandbox.text("first/atlas.json"), "{file} {pivots}");
        }
    }
}

#[test]
fn regions_join_loose_sprites_with_their_pivots_and_data() {
    let sandbox = Sandbox::new();
    sandbox.png("art/loose.png", &solid(3, 3, RED)).png("art/ui.png", &on_canvas(16, 8, 9, 2, &pattern(4, 4, 1)));
    sandbox.write("art/ui.atlas", "gem loc 8 0 8 8 piv 12 8 dat worth 5\nforgotten");
    sandbox.write("atlasmith.toml", "[atlas.atlas]\ninput = ['art', 'art/ui.atlas']");
    for command in ["pack art art/ui.atlas", "build"] {
        sandbox
            .ok(&format!("{command} -o {}", &command[..4]))
            .reports(&["odd-data-file"])
            .says(&["ui.atlas: line 2, column 1: `forgotten`"]);
        let data = sandbox.json(&format!("{}/atlas.json", &command[..4]));
        let [gem, loose] = &data["atlasImages"].as_array().unwrap()[..] else { panic!("{data}") };
        let found =
            json!([gem["name"], gem["w"], gem["cropX"], gem["pivotX"], gem["pivotY"], gem["data"], loose["name"]]);
        assert_eq!(found, json!(["gem", 4, 1, 4, 8, { "worth": "5" }, "loose.png"]));
    }
}

#[test]
fn the_cache_notices_an_edit_of_the_data_file_or_its_page() {
    let sandbox = Sandbox::new();
    sandbox.png("ui.png", &pattern(8, 8, 1)).write("ui.atlas", "gem loc 0 0 4 4");
    sandbox.ok("pack ui.atlas");
    for text in ["gem loc 1 0 4 4", "gem loc 1 0 4 4 piv 2 2", "gem loc 1 0 4 4 piv 2 2 dat k v"] {
        sandbox.ok("pack ui.atlas --check");
        sandbox.write("ui.atlas", text).exits(1, "pack ui.atlas --check");
        sandbox.ok("pack ui.atlas");
    }
    sandbox.png("ui.png", &pattern(8, 8, 2)).ok("pack ui.atlas");
    let gem = rebuild(&sandbox.image("out/atlas.png"), &sandbox.entry("out/atlas.json", "gem"));
    assert!(gem == imageops::crop_imm(&pattern(8, 8, 2), 1, 0, 4, 4).to_image());
}

#[test]
fn a_damaged_file_is_refused_with_its_cause_by_both_commands() {
    let invalid = "invalid-data-file";
    for (file, sound, damaged, code, detail) in [
        ("own.json", r#""x": 12"#, r#""x": 4294967295"#, invalid, "4294967295, 1"),
        ("own.json", r#""x": 12"#, r#""x": 16"#, invalid, "16x8"),
        ("own.json", r#""srcW": 12"#, r#""srcW": 1e300"#, invalid, "16384"),
        ("own.json", r#""cropW": 5"#, r#""cropW": 4"#, invalid, "disagree"),
        ("own.json", "270", "45", invalid, "quarter"),
        ("hash.json", "\"frames\"", "\"other\"", invalid, "`frames`"),
        ("hash.json", "\"meta\"", "meta", invalid, "line 9 column 3"),
        ("hash.json", "page.png", "gone.png", "missing-page", "gone.png: "),
        ("hash.json", "page.png", ".", "missing-page", "regular file"),
        ("hash.json", "page.png", "data:image/png;base64,AAAA", "missing-page", "file name"),
        ("keyed.atlas", "page.png\n\tsize:16,8\n\tpma:true\n", "", invalid, "line 1: the region `block`"),
        ("legacy.atlas", "12, 1", "12", invalid, "line 7: `xy`"),
        ("sparrow.xml", "</TextureAtlas>", "", invalid, "cut short"),
        ("sparrow.xml", "x=\"8\"", "x=\"NaN\"", invalid, "`x`"),
        ("format3.plist", "<key>textureRotated</key>", "", invalid, "<key>"),
        ("format2.plist", "<key>frames", "<key>particles", invalid, "no region"),
        ("mlem.atlas", "frm right", "frm wrong", invalid, "`wrong`"),
    ] {
        let sandbox = sheets();
        assert!(sandbox.text(file).contains(sound), "no {sound} in {file}");
        sandbox.write(file, sandbox.text(file).replacen(sound, damaged, 1));
        for command in ["unpack", "pack"] {
            sandbox.exits(1, &format!("{command} {file} -o out")).reports(&[code]).says(&[file, detail]);
            assert_eq!(sandbox.names("out"), [""; 0]);
        }
    }
}

#[test]
fn limits_stop_a_short_file_from_claiming_much() {
    let sandbox = sheets();
    let canvases = "a b c d e f g h i loc 0 0 1 1 dat srcW 16384 dat srcH 16384 dat cropX 0 dat cropY 0";
    for (file, text, code, detail) in [
        ("page.atlas", canvases.to_owned(), "past-limit", "2147483648 pixels"),
        ("pages.atlas", "page.png\nsize: 16,8\n\n".repeat(4097), "past-limit", "4096 pages"),
        ("deep.json", "[".repeat(100_000), "past-limit", "32 levels"),
        ("deep.plist", format!("<plist>{}", "<array>".repeat(100_000)), "past-limit", "32 levels"),
        ("deep.xml", "<TextureAtlas>".repeat(100_000), "past-limit", "32 levels"),
        ("name.atlas", format!("page.png\n{}\nbounds: 0,0,1,1", "n".repeat(1 << 20)), "past-limit", "1024 bytes"),
        (
            "faults.json",
            format!(r#"{{"frames":{{{}"z":0}}}}"#, r#""a":0,"#.repeat(5000)),
            "invalid-data-file",
            "4001 more",
        ),
    ] {
        let refusal =
            sandbox.write(file, text).exits(1, &format!("unpack {file} -o out")).reports(&[code]).says(&[file, detail]);
        assert!(refusal.stderr.len() < 100_000);
    }
    fs::File::create(sandbox.path("huge.json")).unwrap().set_len((1 << 26) + 1).unwrap();
    sandbox.exits(1, "unpack huge.json -o out").reports(&["past-limit"]).says(&["huge.json", "64 MiB"]);
}

#[test]
fn a_region_without_pixels_keeps_its_canvas_or_is_left_out() {
    let sandbox = sheets();
    let text = "page.png\nblank\nbounds:-1,-1,0,0\noffsets:0,0,4,3\nrotate:90\nnothing\nbounds:3,3,0,5";
    sandbox
        .write("empty.atlas", text)
        .ok("unpack empty.atlas -o loose")
        .reports(&["region-left-out"])
        .says(&["`nothing`"]);
    assert_eq!(sandbox.names("loose"), ["blank.png"]);
    assert!(sandbox.image("loose/blank.png") == RgbaImage::new(4, 3));
    sandbox.ok("pack empty.atlas");
    assert_eq!(sandbox.entry("out/atlas.json", "blank")["srcW"], 4);
}

#[test]
fn names_that_look_like_another_format_are_still_read_as_mlem() {
    let sandbox = sheets();
    for name in ["size:1,2", "{\"frames\"", "<plist>"] {
        sandbox.write("page.atlas", format!("{name}\nloc 1 2 5 3")).ok("pack page.atlas");
        assert_eq!(sandbox.entry("out/atlas.json", name)["w"], 5);
    }
}
