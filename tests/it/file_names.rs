//! `file-name`, with hashes and without.

use std::collections::BTreeMap;

use crate::support::*;

fn two_pages() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(9, 9, 0)).png("art/b.png", &pattern(9, 8, 1));
    sandbox
}

fn index(sandbox: &Sandbox) -> BTreeMap<String, String> {
    serde_json::from_value(sandbox.json("out/atlas.index.json")).unwrap()
}

#[test]
fn a_pattern_names_pages_and_scales_and_keeps_them_apart_if_it_does_not() {
    let sandbox = two_pages();
    for (pattern, expected) in [
        (
            "{name}_{page}@{scale}x",
            [
                "atlas@0.5x.css",
                "atlas@1x.css",
                "atlas_1@0.5x.png",
                "atlas_1@1x.png",
                "atlas_2@0.5x.png",
                "atlas_2@1x.png",
            ],
        ),
        (
            "{name}.v2",
            [
                "atlas-2.v2.png",
                "atlas-2@0.5x.v2.png",
                "atlas.v2.css",
                "atlas.v2.png",
                "atlas@0.5x.v2.css",
                "atlas@0.5x.v2.png",
            ],
        ),
        (
            "{name}{scale}{page}",
            ["atlas-2.png", "atlas.css", "atlas.png", "atlas@0.5x-2.png", "atlas@0.5x.css", "atlas@0.5x.png"],
        ),
    ] {
        sandbox.ok(&format!("pack art --max-size 9 --scale 1,0.5 --format css --file-name {pattern}"));
        assert_eq!(sandbox.names("out"), expected);
        let sheets =
            expected.iter().filter(|name| name.ends_with(".css")).map(|name| sandbox.text(&format!("out/{name}")));
        let sheets = String::from_iter(sheets);
        assert!(
            sheets.contains(".atlas-a {")
                && expected.iter().all(|name| name.ends_with(".css") || sheets.contains(name))
        );
    }
    for pattern in ["x{name}", "{name}/{page}", "{name}-{pages}", "{name}{", "{name}{}", "{name}-{hash}-{hash}"] {
        sandbox
            .exits(2, &format!("pack art --file-name {pattern}"))
            .reports(&["invalid-value"])
            .says(&["--file-name: ", "{name}"]);
    }
}

#[test]
fn a_hashed_name_never_stands_for_two_contents_and_stays_while_its_page_does() {
    let (sandbox, mut seen) = (two_pages(), BTreeMap::new());
    // The pages of `defold`, `monogame-extended` and `tiled` follow other rules, and `unity` takes no hash.
    let is_apart = |format: &str| ["html", "defold", "monogame-extended", "tiled", "unity"].contains(&format);
    let formats = all_formats().into_iter().filter(|format| !is_apart(format)).collect::<Vec<_>>().join(",");
    let mut pack = |flags: &str| {
        sandbox.ok(&format!("pack art --max-size 9 --keep-layout --map normal=_n --format {formats} --file-name {{name}}.{{hash}} {flags}"));
        let (index, mut files) = (index(&sandbox), sandbox.files("out"));
        for hashed in index.values() {
            let bytes = files.remove(hashed).unwrap();
            assert!(*seen.entry(hashed.clone()).or_insert(bytes.clone()) == bytes, "{hashed} has changed");
        }
        files.retain(|name, _| {
            !name.ends_with(".import") && !["atlas.cs", "atlas.gd", "atlas.ts"].contains(&name.as_str())
        });
        assert_eq!(Vec::from_iter(files.into_keys()), [".atlas.atlasmith", "atlas.index.json", "atlas.layout"]);
        assert_eq!(sandbox.json(&format!("out/{}", index["atlas-2.json"]))["atlas"]["name"], index["atlas-2.png"]);
        assert_eq!(
            sandbox.json(&format!("out/{}", index["atlas.pixi.json"]))["meta"]["related_multi_packs"][0],
            index["atlas-2.pixi.json"]
        );
        index
    };
    let first = pack("");
    let second_page = sandbox.sprite_names(&format!("out/{}", first["atlas-2.json"])).remove(0);
    sandbox.png(format!("art/{}", if second_page == "a.png" { "b.png" } else { "a.png" }), &pattern(9, 8, 5));
    assert_eq!(pack("")["atlas-2.png"], first["atlas-2.png"]);
    sandbox.png(format!("art/{second_page}"), &pattern(9, 8, 6));
    assert_ne!(pack("")["atlas-2.png"], first["atlas-2.png"]);
    pack("--pivot center");
}

#[test]
fn files_with_old_hashes_go_and_their_lookalikes_stay() {
    let sandbox = two_pages();
    let command = "pack art --max-size 12 --map normal=_n --image-format webp,bc1.ktx --file-name {name}-{page}-{hash}";
    sandbox.ok(command);
    sandbox.png("art/a.png", &pattern(9, 9, 7)).write("out/atlas-1-00000000.json", "mine").ok(command);
    sandbox.ok(&format!("{command} -o cold"));
    std::fs::remove_file(sandbox.path("out/atlas-1-00000000.json")).unwrap();
    assert!(sandbox.files("out") == sandbox.files("cold"));
}
