//! What `init` writes builds, whatever the folder holds and whatever the engine is.

use std::collections::{BTreeMap, BTreeSet};

use image::codecs::gif::GifEncoder;
use image::{Frame, RgbaImage};
use proptest::prelude::*;
use proptest::sample::select;

use super::engines::all_engines;
use crate::art::aseprite_writer::{Sprite, cel, layer};
use crate::art::maps::dome;
use crate::support::*;

/// An opaque picture of one colour, which a GIF holds exactly.
fn picture(number: u8) -> RgbaImage {
    solid(4, 4, [number, 9, 9, 255])
}

fn gif(numbers: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    GifEncoder::new(&mut bytes).encode_frames(numbers.iter().map(|&number| Frame::new(picture(number)))).unwrap();
    bytes
}

fn aseprite(numbers: &[u8]) -> Vec<u8> {
    let mut sprite = Sprite::new(4, 4).frame(100, [layer("a"), cel(0, &picture(numbers[0]))]);
    for &number in &numbers[1..] {
        sprite = sprite.frame(100, [cel(0, &picture(number))]);
    }
    sprite.bytes()
}

/// The red of every colour of [`picture`] on the pages, those of maps included.
fn pictures_on_pages(sandbox: &Sandbox, folder: &str) -> BTreeSet<u8> {
    let mut numbers = BTreeSet::new();
    for (_, bytes) in sandbox.files(folder).iter().filter(|(name, _)| name.ends_with(".png")) {
        let page = image::load_from_memory(bytes).unwrap().into_rgba8();
        numbers.extend(page.pixels().filter(|pixel| pixel.0[1..] == [9, 9, 255]).map(|pixel| pixel[0]));
    }
    numbers
}

#[test]
fn only_files_with_the_same_pixels_are_copies() {
    let png = |number| png_bytes(&picture(number));
    let frames = ["bolt_0.png", "bolt_1.png"];
    for (files, copies, extra) in [
        (vec![("bolt.aseprite", aseprite(&[1, 2])), ("bolt.gif", gif(&[1, 2]))], "bolt.gif", &[][..]),
        (
            vec![("bolt.gif", gif(&[1, 2])), ("bolt_0.png", png(1)), ("bolt_1.png", png(2))],
            "bolt_0.png, bolt_1.png",
            &[],
        ),
        (vec![("bolt.aseprite", aseprite(&[1, 2])), ("bolt-1.png", png(1)), ("bolt.png", png(2))], "bolt", &[]),
        (vec![("bolt.aseprite", aseprite(&[1, 2])), ("bolt.gif", gif(&[1, 3]))], "", &frames),
        (vec![("bolt.aseprite", aseprite(&[1, 2])), ("bolt_1.png", png(3))], "", &["bolt_1.png"]),
    ] {
        let sandbox = Sandbox::new();
        for (name, bytes) in files {
            sandbox.write(format!("art/{name}"), bytes);
        }
        let said = sandbox.ok("init").without_warnings();
        sandbox.ok("build").without_warnings();
        assert_eq!(sandbox.sprite_names("out/sprites.json"), frames);
        if copies.is_empty() {
            said.says(&["the atlas `extra`"]);
            assert_eq!(sandbox.sprite_names("out/extra.json"), extra);
            assert_eq!(pictures_on_pages(&sandbox, "out"), [1, 2, 3].into());
        } else {
            said.says(&[&format!("are excluded: {copies}")]);
            assert!(!sandbox.path("out/extra.json").exists());
        }
    }
}

#[test]
fn a_picture_larger_than_a_page_is_packed_for_every_engine() {
    for engine in all_engines() {
        let sandbox = Sandbox::new();
        sandbox.png("art/sky.png", &solid(4100, 2, [1, 9, 9, 255])).png("art/dot.png", &picture(2));
        sandbox.ok(&format!("init --engine {engine}")).without_warnings();
        sandbox.ok("build");
        assert_eq!(pictures_on_pages(&sandbox, super::engines::output_for(&engine)), [1, 2].into(), "{engine}");
    }
}

#[test]
fn a_file_that_cannot_be_packed_is_named_on_the_terminal_and_in_the_config() {
    let sandbox = Sandbox::new();
    let whole = png_bytes(&pattern(40, 40, 0));
    sandbox.write("art/cut[1].png", &whole[..whole.len() / 2]).write("art/text.png", "no picture");
    sandbox.exits(1, "init").reports(&["no-art"]).says(&["cut[1].png"]);
    assert!(!sandbox.path("atlasmith.toml").exists());

    sandbox.write("art/none.aseprite", aseprite(&[1])).png("art/cut1.png", &picture(2));
    sandbox.png("art/wide.png", &solid(16_385, 1, [3, 9, 9, 255]));
    let left_out = ["cut[1].png: ", "text.png: ", "none.aseprite: ", "wide.png: "];
    sandbox.ok("init --engine unreal").says(&left_out).says(&["for 1 image"]);
    assert_eq!(sandbox.text("atlasmith.toml").matches("# It cannot be packed: ").count(), left_out.len());
    sandbox.ok("build").without_warnings();
    assert_eq!(pictures_on_pages(&sandbox, "out"), [2].into());
}

#[test]
fn an_atlas_gets_another_name_where_a_later_page_would_have_its_own() {
    let sandbox = Sandbox::new();
    sandbox.png("art/ui/a.png", &picture(1)).png("art/ui/b.png", &picture(2)).png("art/ui-2/a.png", &picture(3));
    sandbox.ok("init").says(&["`ui-2` is `ui_2`"]);
    sandbox.ok("build --max-size 8").without_warnings();
    assert_eq!(sandbox.sprite_names("out/ui-2.json").len(), 1);
    assert_eq!(sandbox.sprite_names("out/ui_2.json"), ["ui-2/a.png"]);
}

#[test]
fn an_animation_moves_to_another_atlas_as_a_whole() {
    let sandbox = Sandbox::new();
    for (number, name) in (0..).zip(["run-1", "run_1", "run_2", "run_3"]) {
        sandbox.png(format!("{name}.png"), &picture(number));
    }
    sandbox.ok("init --engine raylib").without_warnings();
    sandbox.ok("build --format c,json");
    assert_eq!(sandbox.sprite_names("out/extra.json"), ["run_1.png", "run_2.png", "run_3.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_and_links_that_a_config_cannot_spell_do_not_stop_the_build() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    for folder in ["a\\b", "a\tb", "~", "e\u{301}", "a:b"] {
        let sandbox = Sandbox::new();
        sandbox.png(format!("{folder}/x/a.png"), &picture(1)).png(format!("{folder}/y/a_b.png"), &picture(2));
        sandbox.write(format!("{folder}/y/a\\b.png"), "damaged");
        sandbox.png(sandbox.path(folder).join(OsStr::from_bytes(b"\xff.png")), &picture(3));
        symlink("nowhere", sandbox.path(folder).join("broken")).unwrap();
        symlink("..", sandbox.path(folder).join("x/loop")).unwrap();
        sandbox.ok("init --engine json").says(&["a\\b.png: ", "broken: ", "loop: ", "not valid Unicode"]);
        sandbox.ok("build").without_warnings();
        assert_eq!(pictures_on_pages(&sandbox, "out"), [1, 2].into(), "{folder}");
    }
}

/// What a file holds. Its pictures are told apart by their numbers.
#[derive(Clone, Debug)]
enum Content {
    Png(u8),
    Gif(Vec<u8>),
    Aseprite(Vec<u8>),
    Wide(u8),
    Normals(u32),
    Damaged,
    Data,
}

impl Content {
    /// The file's extension and bytes, and the numbers of its pictures.
    fn file(&self) -> (&'static str, Vec<u8>, Vec<u8>) {
        match self {
            &Self::Png(number) => ("png", png_bytes(&picture(number)), vec![number]),
            Self::Gif(numbers) => ("gif", gif(numbers), numbers.clone()),
            Self::Aseprite(numbers) => ("aseprite", aseprite(numbers), numbers.clone()),
            &Self::Wide(number) => ("png", png_bytes(&solid(4200, 1, [number, 9, 9, 255])), vec![number]),
            &Self::Normals(side) => ("png", png_bytes(&dome(side)), Vec::new()),
            Self::Damaged => ("png", png_bytes(&pattern(9, 9, 0))[..60].to_vec(), Vec::new()),
            Self::Data => ("json", b"{}".to_vec(), Vec::new()),
        }
    }
}

fn content() -> impl Strategy<Value = Content> {
    // Few numbers make copies likely, and many make it show when a file is lost.
    let number = || prop_oneof![0..2u8, 2..250u8];
    prop_oneof![
        8 => number().prop_map(Content::Png),
        3 => prop::collection::vec(number(), 1..4).prop_map(Content::Gif),
        3 => prop::collection::vec(number(), 1..4).prop_map(Content::Aseprite),
        1 => number().prop_map(Content::Wide),
        2 => select(&[4, 9][..]).prop_map(Content::Normals),
        1 => Just(Content::Damaged),
        1 => Just(Content::Data),
    ]
}

/// Names that every system can hold, and those that only Linux can.
const FOLDERS: [&[&str]; 2] = [
    &[
        "",
        "ui/",
        "ui-2/",
        "ui_n/",
        "ui.gdx/",
        "ui@2x/",
        "ui/a/",
        "out/",
        "previews/",
        "sprites/",
        "extra/",
        "[é] {a,b}/",
    ],
    &["UI/", "a\\b/", "a:b/", "a\nb/", "*/", "con/", " /"],
];
const STEMS: [&[&str]; 2] = [
    &[
        "a", "a_0", "a_1", "a-1", "a1", "a_01", "a_n", "a_0_n", "a.9", "a b", "a-b", "a_b", "1", "none", "__BASE",
        "sprites", "[a]", "{a,b}", "日本",
    ],
    &["A", "a\\b", "a:b", "a\"b", "a\u{1}", "a?", " a", "a."],
];

/// The paths without extensions, and the contents, of some files. They draw on few names, so that those meet.
fn folder() -> impl Strategy<Value = Vec<(String, Content)>> {
    let some = |names: [&[&'static str]; 2], most| {
        let names = if cfg!(target_os = "linux") && !is_under_wine() { names.concat() } else { names[0].to_vec() };
        prop::collection::vec(select(names), 1..most)
    };
    (some(FOLDERS, 5), some(STEMS, 9)).prop_flat_map(|(folders, mut stems)| {
        stems.push("a");
        let path = (select(folders), select(stems)).prop_map(|(folder, stem)| format!("{folder}{stem}"));
        prop::collection::vec((path, content()), 1..16)
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn what_init_writes_builds_and_loses_no_picture_in_silence(files in folder(), engine in proptest::option::weighted(0.9, select(all_engines())), with_targets in proptest::bool::weighted(0.2)) {
        let sandbox = Sandbox::new();
        sandbox.png("good.png", &picture(255));
        let mut pictures_by_path = BTreeMap::from([("good.png".to_owned(), vec![255])]);
        for (stem, content) in &files {
            let (extension, bytes, numbers) = content.file();
            sandbox.write(format!("{stem}.{extension}"), bytes);
            pictures_by_path.insert(format!("{stem}.{extension}"), numbers);
        }
        let engine = engine.map(|engine| format!("--engine {engine}")).unwrap_or_default();
        let said = sandbox.ok(&format!("init {engine} {}", if with_targets { "--targets" } else { "" })).stderr;
        sandbox.ok("build --effort fast");

        let config = sandbox.text("atlasmith.toml");
        let output = config.lines().find_map(|line| line.strip_prefix("output = ")).unwrap();
        let packed = pictures_on_pages(&sandbox, output.trim_matches('"'));
        for (path, numbers) in &pictures_by_path {
            // Only an odd name, or the frame of a nine-patch, is a reason to leave out a picture that is whole.
            let may_be_refused = path.contains(|c: char| !c.is_ascii_alphanumeric() && !"/_-.".contains(c))
                || ["none.", "__BASE", ".9.", "a..", "con/"].iter().any(|odd| path.contains(odd));
            let is_named = said.contains(&format!("{}: ", path.rsplit(['/', '\n']).next().unwrap().replace('\u{1}', "\\u{1}")));
            prop_assert!(numbers.iter().all(|number| packed.contains(number)) || (may_be_refused && is_named), "{path}\n{said}");
        }
    }
}
