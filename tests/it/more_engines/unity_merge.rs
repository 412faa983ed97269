//! A `.meta` that Unity, the user or another packer has written too.

use yaml_rust2::{Yaml, YamlEmitter};

use super::unity::*;
use super::*;

const GUID: &str = "0123456789abcdef0123456789abcdef";

fn ids(sandbox: &Sandbox, path: &str) -> BTreeMap<String, (Yaml, Yaml)> {
    let table = &importer(sandbox, path)["spriteSheet"]["nameFileIdTable"];
    let sprites = sprites(sandbox, path);
    assert!(sprites.iter().all(|(name, sprite)| table[name.as_str()] == sprite["internalID"]));
    sprites
        .into_iter()
        .map(|(name, sprite)| (name, (sprite["spriteID"].clone(), sprite["internalID"].clone())))
        .collect()
}

/// Changes the first `old` after a sprite's name.
fn edit_sprite(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    let text = sandbox.text(META);
    let (before, after) = text.split_at(text.find(&format!("name: {name}\n")).unwrap());
    sandbox.write(META, before.to_owned() + &after.replacen(old, new, 1));
}

/// Replaces all of the importer's `userData`, as a script in Unity would.
fn set_user_data(sandbox: &Sandbox, value: &str) {
    let text = sandbox.text(META);
    let before = text.split_once("  userData:").unwrap().0;
    let after = text.split_once("  assetBundleName:").unwrap().1;
    sandbox.write(META, format!("{before}  userData: {value}\n  assetBundleName:{after}"));
}

/// Sets a pivot, a border and a physics shape, as in the Sprite Editor.
fn work_on(sandbox: &Sandbox, name: &str) {
    edit_sprite(sandbox, name, "alignment: 9", "alignment: 6");
    edit_sprite(
        sandbox,
        name,
        "physicsShape: []",
        "physicsShape:\n      - - {x: -2.5, y: 1.5}\n        - {x: 1, y: 0}",
    );
    edit_sprite(sandbox, name, "{x: 0, y: 0, z: 0, w: 0}", "{x: 1, y: 0, z: 0, w: 1}");
}

/// What [`work_on`] sets, on whichever page the sprite is.
fn work(sandbox: &Sandbox, name: &str) -> ([f64; 2], Vec<Vec<[f64; 2]>>, [f64; 4]) {
    let mut pages = outputs_ending_in(sandbox, ".png").into_iter();
    let sprite = pages.find_map(|page| sprites(sandbox, &format!("{page}.meta")).remove(name)).unwrap();
    let height = numbers(&sprite["rect"], ["height"])[0];
    let pivot = if sprite["alignment"].as_i64() == Some(6) { [0.0, height] } else { pivot(&sprite) };
    (pivot, rings(&sprite["physicsShape"]), numbers(&sprite["border"], ["x", "y", "z", "w"]))
}

/// With keys and lists in the other order, and numbers in seven digits.
fn reversed(node: Yaml, key: &str) -> Yaml {
    match node {
        Yaml::Hash(map) => {
            let entries =
                map.into_iter().rev().map(|(key, value)| (key.clone(), reversed(value, key.as_str().unwrap())));
            Yaml::Hash(entries.collect())
        }
        Yaml::Array(list) if key == "sprites" => {
            Yaml::Array(list.into_iter().rev().map(|item| reversed(item, "")).collect())
        }
        Yaml::Real(number) => Yaml::Real(format!("{:.6e}", number.parse::<f64>().unwrap())),
        other => other,
    }
}

#[test]
fn another_spelling_of_the_same_meaning_is_left_alone() {
    let sandbox = with_art();
    let long = "long ".repeat(30) + "name";
    let pack = format!("{PACK} --mesh --hit-area hull --pivot 0.3,0.7");
    sandbox.png(format!("art/{long}.png"), &pattern(3, 3, 0)).ok(&pack);
    let (own, own_ids, mut emitted) = (sandbox.text(META), ids(&sandbox, META), String::new());
    YamlEmitter::new(&mut emitted).dump(&reversed(meta(&sandbox, META), "")).unwrap();
    let folded = long.replacen(" name", "\n        name", 1);
    for text in [
        emitted,
        format!("\u{feff}{}", own.replace('\n', "\r\n")),
        own.replace("serializedVersion: 11", "serializedVersion: 13")
            .replace("      outline:", "      customData: \n      outline:"),
        own.replace("name: block", "name: 'block'")
            .replace("name: slab", "name: \"sl\\x61\\\n        b\"")
            .replace(": 0.", ": ."),
        own.replace(&format!("name: {long}"), &format!("name: {folded}"))
            .replace(&format!("{long}: "), &format!("? {folded}\n      : ")),
        own.replace('\n', "  \n"),
        own.replace("\\U0001F600", "\\uD83D\\uDE00"),
    ] {
        assert_ne!(text, own);
        sandbox.write(META, &text);
        assert_is_left_alone(&sandbox, &pack, META);
        if !text.contains("uD83D") {
            sandbox.ok(&format!("{pack} --border 1")).without_warnings();
            assert_eq!(ids(&sandbox, META), own_ids);
            assert_eq!(sandbox.text(META).contains("\r\n"), text.contains("\r\n"));
            sandbox.ok(&pack);
        }
    }
}

#[test]
fn settings_and_ids_outlast_every_kind_of_run() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let guid = meta(&sandbox, META)["guid"].as_str().unwrap().to_owned();
    let block_id = ids(&sandbox, META)["block"].1.as_i64().unwrap();
    sandbox.write(META, sandbox.text(META).replace(&block_id.to_string(), "21300000"));
    let changes = [
        (&*guid, GUID),
        ("filterMode: 1", "filterMode: 0"),
        ("spritePixelsToUnits: 100", "spritePixelsToUnits: 16.5"),
        ("textureCompression: 0", "textureCompression: 2"),
        ("assetBundleName: ", "assetBundleName: 007\n  fromTheFuture:\n  - a: [1, 2]"),
        ("tessellationDetail: 0", "tessellationDetail: 0.25"),
    ];
    changes.iter().for_each(|(old, new)| edit(&sandbox, META, old, new));
    let user_data = "'{\"a\": \"it''s\n\n    name: x\n\n    '";
    set_user_data(&sandbox, user_data);
    sandbox.ok(PACK).without_warnings();
    let (before, others) = (ids(&sandbox, META), ["out/atlas.json.meta", "out.meta", "out/atlas-2.png.meta"]);
    for other in others {
        sandbox.write(other, "Unity's");
    }
    assert_is_left_alone(&sandbox, PACK, META);
    for (seed, flags) in (0..).zip(["", "--force", "--format json --keep-layout", "--keep-layout --repack", ""]) {
        sandbox.png("art/a.png", &pattern(9 + seed, 30, seed)).ok(&format!("{PACK} {flags}")).without_warnings();
        assert!(changes.iter().all(|(_, new)| sandbox.text(META).contains(new)), "{}", sandbox.text(META));
        assert!(sandbox.text(META).contains(&format!("  userData: {user_data}\n")));
        let mut now = ids(&sandbox, META);
        assert!(now.remove("a").is_some() && now == before);
        delete(&sandbox, "out/.atlas.atlasmith");
        delete(&sandbox, "out/atlas.png");
        let _ = std::fs::remove_file(sandbox.path("out/atlas.json"));
    }
    delete(&sandbox, "art/block.png");
    sandbox.ok(PACK).reports(&["references-lost"]).says(&["1 sprite", "left", "block"]);
    sandbox.png("art/block.png", &pattern(3, 3, 0)).ok(PACK).without_warnings();
    assert_eq!(ids(&sandbox, META)["block"].1.as_i64(), Some(21_300_000));

    // Neither a dropped format nor a dropped atlas takes the file along.
    let text = sandbox.text(META);
    sandbox.config("format = 'unity'\nkeep-layout = false").ok("build");
    sandbox.ok("build --format json").without_warnings();
    sandbox.ok("build");
    sandbox.write("atlasmith.toml", "[atlas.other]\ninput = 'art'\nformat = 'json'");
    sandbox.ok("build").reports(&["file-stays"]).says(&["atlas.png.meta: "]);
    assert!(sandbox.text(META) == text && !sandbox.path("out/atlas.png").exists());
    assert!(others.iter().all(|other| sandbox.text(other) == "Unity's"));
}

#[test]
fn a_sprite_that_was_renamed_in_unity_shares_no_id_with_a_new_one_of_its_old_name() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let before = ids(&sandbox, META);
    edit(&sandbox, META, "name: block", "name: old block");
    // Unity ends a quote after a line break at the start of the line, which YAML does not allow.
    set_user_data(&sandbox, "'a\n\n'");
    sandbox.png("art/old block.png", &sandbox.image("art/block.png")).ok(PACK);
    edit(&sandbox, META, "userData: 'a\n\n'", "userData: ");
    let now = ids(&sandbox, META);
    assert!(
        now["old block"] == before["block"]
            && now["block"].0 != before["block"].0
            && now["block"].1 != before["block"].1
    );
}

#[test]
fn a_stale_or_missing_file_is_found_and_mended() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let good = sandbox.text(META);
    edit_sprite(&sandbox, "slab", "width: 22", "width: 21");
    sandbox.exits(1, &format!("{PACK} --check")).says(&["atlas.png.meta"]);
    sandbox.ok(PACK);
    assert_eq!(sandbox.text(META), good);
    delete(&sandbox, META);
    sandbox.ok(PACK);
    assert_eq!(sandbox.text(META), good);
}

#[test]
fn what_is_set_in_the_sprite_editor_stays_on_the_image_when_the_trim_changes() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    // The block is 5x3, at 2,1 of its image. This is its bottom left corner.
    edit_sprite(&sandbox, "block", "alignment: 9", "alignment: 6");
    edit_sprite(&sandbox, "block", "physicsShape: []", "physicsShape:\n      - - {x: -2.5, y: 1.5}");
    edit_sprite(&sandbox, "block", "{x: 0, y: 0, z: 0, w: 0}", "{x: 1, y: 0, z: 0, w: 1}");
    edit_sprite(&sandbox, "twin", "bones: []", "bones:\n      - name: root");
    assert_is_left_alone(&sandbox, PACK, META);
    sandbox.ok(&format!("{PACK} --no-trim")).reports(&["check-in-unity"]).says(&["bones", ": twin"]);
    let all = sprites(&sandbox, META);
    assert_eq!([pivot(&all["block"]), pivot(&all["twin"])], [[2.0, 4.0], [5.5, 6.5]]);
    assert_eq!(rings(&all["block"]["physicsShape"]), [[[-4.0, 3.5]]]);
    assert_eq!(numbers(&all["block"]["border"], ["x", "y", "z", "w"]), [3.0, 0.0, 0.0, 2.0]);
    sandbox.ok(PACK);
    assert_eq!(pivot(&sprites(&sandbox, META)["block"]), [0.0, 3.0]);

    // Art that moves by a pixel keeps its size, and atlasmith's own pivot must follow it.
    sandbox.png("art/wide.png", &on_canvas(29, 13, 2, 3, &pattern(27, 8, 2))).ok(PACK).without_warnings();
    assert_eq!(pivot(&sprites(&sandbox, META)["wide"]), [12.5, 3.5]);
    delete(&sandbox, "out/.atlas.atlasmith");
    sandbox.ok(PACK).without_warnings();
    set_user_data(&sandbox, "");
    delete(&sandbox, "out/.atlas.atlasmith");
    sandbox.ok(PACK).reports(&["check-in-unity"]).says(&["record", ": block;"]);
    assert_eq!(pivot(&sprites(&sandbox, META)["block"]), [0.0, 3.0]);
    sandbox.ok(&format!("{PACK} --pivot center"));
    assert_draws_the_art(&sandbox, [0.5; 2], "outline");
}

#[test]
fn a_sprite_that_changes_its_page_is_named() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(20, 20, 0)).png("art/b.png", &pattern(18, 18, 1));
    sandbox.ok(&format!("{PACK} --max-size 20 --scale 1,0.25"));
    let second = sprites(&sandbox, "out/atlas-2.png.meta").into_keys().next().unwrap();
    edit(&sandbox, "out/atlas-2.png.meta", "tessellationDetail: 0", "tessellationDetail: 1");
    let moved = format!(": {second};");
    let afresh = format!("{PACK} --scale 1,0.25 --repack --force");
    let finished = sandbox.ok(&afresh).reports(&["references-lost"]).says(&["1 sprite", "moved", &moved]);
    assert_eq!(finished.stderr.matches("warning").count(), 1);
    assert_eq!(sprites(&sandbox, META)[&second]["tessellationDetail"].as_i64(), Some(1));
    assert!(sandbox.path("out/atlas-2.png.meta").exists() && !sandbox.path("out/atlas-2.png").exists());
    sandbox.ok(&format!("{PACK} --force")).without_warnings();

    let kept = format!("{PACK} --max-size 20 --keep-layout");
    sandbox.ok(&kept).reports(&["references-lost"]).says(&["1 sprite", "moved", &moved]);
    sandbox.png("art/0.png", &pattern(20, 20, 2)).ok(&kept).without_warnings();
    assert_draws_the_art(&sandbox, [0.5; 2], "outline");
}

#[test]
fn the_file_that_unity_made_by_itself_is_taken_over() {
    let head = format!("fileFormatVersion: 2\nguid: {GUID}\n");
    let plain = "TextureImporter:\n  serializedVersion: 13\n  nPOTScale: 1\n  spriteMode: 0\n  textureType: 0\n  isReadable: 1\n";
    for text in [format!("{head}timeCreated: 1"), format!("{head}{plain}")] {
        let sandbox = with_art();
        sandbox.ok("pack art --format json");
        sandbox.write(META, &text).ok(PACK).without_warnings();
        assert!(sandbox.text(META).starts_with(&head));
        let expected = [8.0, 2.0, 0.0, f64::from(text.contains("isReadable"))];
        assert_eq!(
            numbers(&importer(&sandbox, META), ["textureType", "spriteMode", "nPOTScale", "isReadable"]),
            expected
        );
        assert_draws_the_art(&sandbox, [0.5; 2], "outline");
    }
}

#[test]
fn scenes_survive_a_switch_from_another_packer() {
    let sprite = |name: &str, size: [u32; 2], rest: &str| {
        format!("    - name: {name}\n      rect: {{x: 0, y: 0, width: {}, height: {}}}\n{rest}", size[0], size[1])
    };
    let list = [
        sprite("block", [12, 9], &format!("      alignment: 7\n      spriteID: {GUID}\n      internalID: -5\n")),
        sprite("hero-run_1", [10, 12], "      alignment: 0\n"),
        sprite("slab.png", [22, 20], "      internalID: 0\n"),
        sprite("twin", [5, 3], ""),
        sprite("old", [1, 1], "      internalID: 9\n"),
    ];
    let tables = "  fileIDToRecycleName:\n    21300002: hero-run_1\n  internalIDToNameTable:\n  - first:\n      213: 7\n    second: slab.png\n";
    let sheet = format!("  spriteSheet:\n    sprites:\n{}    nameFileIdTable:\n      twin: 8\n", list.concat());
    let sandbox = with_art();
    sandbox.write(META, format!("fileFormatVersion: 2\nguid: {GUID}\nTextureImporter:\n{tables}{sheet}"));
    sandbox
        .png("out/atlas.png", &pattern(40, 40, 0))
        .exits(1, PACK)
        .reports(&["file-in-the-way"])
        .says(&["atlas.png: "]);
    sandbox.ok(&format!("{PACK} --force")).reports(&["references-lost"]).says(&["left", ": old;"]);
    let (all, ids) = (sprites(&sandbox, META), ids(&sandbox, META));
    assert_eq!(
        ["block", "hero-run_1", "slab.png", "twin"].map(|name| ids[name].1.as_i64().unwrap()),
        [-5, 21_300_002, 7, 8]
    );
    assert_eq!([ids["block"].0.as_str(), meta(&sandbox, META)["guid"].as_str()], [Some(GUID); 2]);
    assert_eq!([pivot(&all["block"]), pivot(&all["hero-run_1"])], [[4.0, 8.0], [4.0, 2.0]]);
    assert_eq!(all.len(), sandbox.names("art").len());
    assert_is_left_alone(&sandbox, PACK, META);
}

#[test]
fn a_file_that_cannot_be_understood_stops_the_run() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let good = sandbox.text(META);
    sandbox.png("art/a.png", &pattern(4, 4, 0));
    for (text, phrase) in [
        (good.replace("  nPOTScale", "<<<<<<< HEAD\n=======\n>>>>>>> other\n  nPOTScale"), "conflict"),
        (good.replace("guid: ", "guid: x"), "guid"),
        (good.replace("TextureImporter", "ScriptedImporter"), "ScriptedImporter"),
        (good.replace("assetBundleName: ", "assetBundleName: 'open"), "closed"),
        (good.replace("  nPOTScale", "     nPOTScale"), "`nPOTScale: 0`"),
        (good.replace("secondaryTextures: []", "secondaryTextures: [a]"), "laid out"),
        (good.replace("name: block", "name:"), "no name"),
        ("- ".repeat(100_000), "not write"),
        (String::new(), "ends"),
    ] {
        let before = sandbox.write(META, text).files("out");
        sandbox
            .exits(1, &format!("{PACK} --force"))
            .reports(&["invalid-shared-file"])
            .says(&["atlas.png.meta", phrase]);
        assert!(sandbox.files("out") == before);
    }
}

#[test]
fn packing_in_memory_merges_too_and_writes_nothing() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    edit(&sandbox, META, "Units: 100", "Units: 16");
    let before = sandbox.png("art/a.png", &pattern(4, 4, 0)).files("out");
    let packer = atlasmith::Packer::new("atlas").input(sandbox.path("art")).output(sandbox.path("out"));
    let packed = packer.format([atlasmith::Format::Unity]).pack().unwrap();
    assert!(sandbox.files("out") == before);
    sandbox.ok(PACK);
    assert!(
        packed.files.iter().any(|(name, bytes)| name == "atlas.png.meta" && *bytes == sandbox.text(META).as_bytes())
    );
    assert!(sandbox.text(META).contains("Units: 16"));
}

#[test]
fn a_teammate_gets_the_same_file_whatever_their_manifest_and_pages() {
    for (flags, has_old_outputs) in [("", true), ("", false), ("--max-size 30", true), ("--max-size 30", false)] {
        let (ours, theirs) = (with_art(), with_art());
        ours.ok(PACK);
        work_on(&ours, "block");
        ours.ok(PACK);
        for (name, bytes) in ours.files("out").iter().filter(|_| has_old_outputs) {
            theirs.write(format!("out/{name}"), bytes);
        }
        // The drawing moves on its canvas, and only the art and the `.meta` files are committed.
        let pack = format!("{PACK} {flags}");
        for sandbox in [&ours, &theirs] {
            sandbox.png("art/block.png", &on_canvas(12, 9, 5, 1, &pattern(5, 3, 1)));
        }
        ours.ok(&pack);
        for meta in outputs_ending_in(&ours, ".meta") {
            theirs.write(&meta, ours.text(&meta));
        }
        theirs.ok(&pack).without_warnings();
        assert!(theirs.files("out") == ours.files("out"), "{flags}");
        assert_eq!(work(&theirs, "block").0, [-3.0, 3.0]);
    }
}

#[test]
fn work_returns_with_a_sprite_that_was_away() {
    for has_manifest in [true, false] {
        let sandbox = with_art();
        sandbox.ok(PACK);
        work_on(&sandbox, "block");
        edit_sprite(&sandbox, "slab", "bones: []", "bones:\n      - name: 'a: #b'");
        let before = sprites(&sandbox, META);
        sandbox.ok(&format!("{PACK} --include hero")).reports(&["references-lost"]).says(&["left"]);
        assert_eq!(sandbox.text(META).matches("/away/").count(), 2);
        sandbox.ok(&format!("{PACK} --include hero --border 1")).without_warnings();
        if !has_manifest {
            delete(&sandbox, "out/.atlas.atlasmith");
        }
        sandbox.ok(&format!("{PACK} --force")).without_warnings();
        assert_eq!(sprites(&sandbox, META), before);
        assert!(!sandbox.text(META).contains("/away/"));
    }
}

#[test]
fn work_outlives_a_one_off_flag() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    work_on(&sandbox, "block");
    let before = work(&sandbox, "block");
    let overrides = "--pivot top-right --hit-area hull";
    let one_offs = [overrides, "--no-trim", "--max-size 30", "--scale 0.5", "--format json", "--exclude block.png"];
    for flags in one_offs {
        sandbox.ok(&format!("{PACK} {flags}"));
        if flags == overrides {
            assert_ne!(work(&sandbox, "block"), before);
            sandbox.ok(&format!("{PACK} {flags} --no-trim"));
        }
        // The teammate who goes on has only the committed files.
        for file in sandbox.files("out").into_keys().filter(|name| !name.ends_with(".meta")) {
            delete(&sandbox, &format!("out/{file}"));
        }
        sandbox.ok(PACK);
        assert_eq!(work(&sandbox, "block"), before, "{flags}");
    }
    sandbox.config("format = 'unity'\n[[atlas.atlas.rule]]\nmatch = 'block'\nnine-slice = 2").ok("build");
    assert_ne!(work(&sandbox, "block").2, before.2);
    sandbox.config("format = 'unity'").ok("build");
    assert_eq!(work(&sandbox, "block"), before);
}

#[test]
fn work_outlives_a_trim_that_cuts_it_off() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    work_on(&sandbox, "block");
    let (before, block) = (work(&sandbox, "block"), sandbox.image("art/block.png"));
    for placeholder in [on_canvas(12, 9, 5, 3, &solid(1, 1, RED)), solid(12, 9, CLEAR), solid(20, 20, RED)] {
        sandbox.png("art/block.png", &placeholder).ok(PACK);
        sandbox.png("art/block.png", &block).ok(PACK);
        assert_eq!(work(&sandbox, "block"), before);
    }
    sandbox.ok(&format!("{PACK} --mesh"));
    sandbox.ok(PACK);
    assert_eq!(importer(&sandbox, META)["spriteMeshType"].as_i64(), Some(0));
}

/// Git merges the values of a sprite cleanly, while its rectangle and its note are in conflict.
#[test]
fn a_merge_shifts_nothing_twice_whichever_side_its_notes_are_from() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    work_on(&sandbox, "block");
    sandbox.png("art/a.png", &pattern(4, 4, 0)).ok(PACK);
    let ours = sandbox.text(META);
    sandbox.png("art/block.png", &on_canvas(12, 9, 1, 0, &pattern(5, 3, 1)));
    sandbox.png("art/twin.png", &on_canvas(11, 13, 1, 0, &pattern(5, 3, 1))).ok(PACK);
    let (theirs, right) = (sandbox.text(META), sprites(&sandbox, META));
    let [values, notes] = [theirs.split_once("  userData:").unwrap().0, ours.split_once("  userData:").unwrap().1];
    sandbox.write(META, format!("{values}  userData:{notes}")).ok(PACK);
    assert_eq!(sprites(&sandbox, META), right);
}

#[test]
fn without_any_notes_a_pivot_of_the_users_stays_and_our_own_follows_the_art() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    edit_sprite(&sandbox, "slab", "pivot: {x: 0.5, y: 0.5}", "pivot: {x: 0.25, y: 0.25}");
    set_user_data(&sandbox, "");
    delete(&sandbox, "out/.atlas.atlasmith");
    sandbox.png("art/slab.png", &on_canvas(22, 20, 1, 1, &pattern(20, 18, 4)));
    sandbox.png("art/block.png", &on_canvas(12, 9, 1, 1, &pattern(7, 5, 1)));
    sandbox.ok(&format!("{PACK} --force")).reports(&["check-in-unity"]).says(&["record"]);
    let all = sprites(&sandbox, META);
    assert_eq!([pivot(&all["slab"]), pivot(&all["block"])], [[4.5, 14.0], [5.0, 3.5]]);
}
