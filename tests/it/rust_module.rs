//! The generated module under the real compiler, and a crate whose build script Cargo really runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::*;

/// Returns what it printed, on both streams.
#[track_caller]
fn run(command: &mut Command, succeeds: bool) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    assert_eq!(output.status.success(), succeeds, "{text}");
    text
}

#[test]
fn any_name_compiles_and_the_frames_are_right() {
    let sandbox = Sandbox::new();
    let names = [
        "1up",
        "self",
        "ALL",
        "é火",
        "-",
        "a b{c}'",
        "run_1_2",
        "run_12",
        "hero/run_1",
        "hero/run_2",
        "Some",
        "x\u{202e}y",
    ];
    for (seed, name) in (0..).zip(names) {
        sandbox.png(format!("art/{name}.png"), &on_canvas(12, 9, 2, 1, &pattern(5, 3, seed)));
    }
    sandbox.png("art/Some_n.png", &pattern(12, 9, 99));
    let config = "format = 'rust'\nmap = 'normal=_n'\nmax-size = '5x8'\nborder = 0\n[atlas.sprites]\ninput = 'art'\n[[rule]]\nmatch = 'hero'\n\
                  pivot = 'bottom-center'\nfps = 7.5\nloop = false\ndata = { 'a\"' = '\\' }\n\
                  [[animation]]\nname = 'blink'\nframes = ['self', 'ALL', 'self']\ndurations = [100, 50, 850]";
    sandbox.write("atlasmith.toml", config).ok("build");
    let library = "#![no_std]\n#![deny(warnings, missing_docs)]\n//! Uses little.\nmod sprites { include!(\"out/sprites.rs\"); }\n\
                   /// A constant.\npub const W: u32 = sprites::Sprite::_1up.frame().w;";
    let program = r#"
        #![deny(warnings)]
        #[path = "out/sprites.rs"] mod sprites;
        use sprites::{Animation, PAGES, Sprite};
        fn main() {
            assert_eq!(Sprite::ALL.len(), 12);
            assert!(Sprite::ALL.iter().all(|&sprite| Sprite::from_name(sprite.name()) == Some(sprite)));
            assert_eq!(Sprite::from_name("nothing"), None);
            assert_eq!([Sprite::Self_, Sprite::ALL_, Sprite::EU706B].map(Sprite::name), ["self.png", "ALL.png", "é火.png"]);
            let run = Animation::HeroRun;
            assert_eq!((run.frames(), run.fps(), run.looping()), (&[Sprite::HeroRun1, Sprite::HeroRun2][..], 7.5, false));
            assert_eq!(Sprite::HeroRun1.data(), [("a\"", "\\")]);
            assert_eq!((Animation::Blink.durations(), run.frame_at(9.0)), (&[100.0, 50.0, 850.0][..], Sprite::HeroRun2));
            assert_eq!([0.09, 0.11, 0.16, 1.11].map(|time| Animation::Blink.frame_at(time)), [Sprite::Self_, Sprite::ALL_, Sprite::Self_, Sprite::ALL_]);
            assert_eq!((PAGES[1].map("normal").unwrap(), PAGES[1].map("glow")), (&std::fs::read("out/sprites-2_n.png").unwrap()[..], None));
            let frame = Sprite::HeroRun2.frame();
            assert_eq!([frame.x, frame.y, frame.w, frame.h, frame.crop_x, frame.crop_y, frame.src_w, frame.src_h], [0, 5, 5, 3, 2, 1, 12, 9]);
            assert_eq!((frame.pivot, frame.offset, frame.uv), ([6.0, 9.0], [-4.0, -8.0], [0.0, 0.625, 1.0, 1.0]));
            assert_eq!(frame.anchor, [4.0 / 5.0 - 0.5, 0.5 - 8.0 / 3.0]);
            assert_eq!(Sprite::Run12.frame().offset, [2.0, 1.0]);
            assert_eq!(PAGES[frame.page].png, std::fs::read(format!("out/{}", PAGES[frame.page].file)).unwrap());
        }"#;
    sandbox.write("lib.rs", library).write("main.rs", program);
    let rustc = |arguments: &[&str]| run(Command::new("rustc").args(arguments).current_dir(sandbox.path("")), true);
    rustc(&["lib.rs", "--crate-type=lib", "--edition=2021"]);
    rustc(&["main.rs", "--edition=2024"]);
    run(Command::new(sandbox.path("main")).current_dir(sandbox.path("")), true);
}

#[test]
fn pieces_meshes_and_hit_areas_are_those_of_the_json() {
    let sandbox = crate::shapes::with_a_hook();
    sandbox.ok("pack art --format rust,json --pieces --mesh --hit-area outline --pivot 10px,20px");
    let program = r#"
        #![deny(warnings)]
        mod sprites { include!("out/atlas.rs"); }
        use sprites::Sprite::{A as Hook, Square as Plain};
        fn main() {
            assert!(Plain.pieces().eq([Plain.frame()]));
            assert_eq!((Hook.frame().w, Hook.frame().anchor), (0, [0.0, 0.0]));
            let hits = [(5.0, 50.0), (50.0, 8.0), (50.0, 50.0), (1.0, 1.0)].map(|(x, y)| Hook.hits(x, y));
            assert_eq!(hits, [true, true, false, false]);
            let pieces = Vec::from_iter(Hook.pieces().map(|one| [one.x, one.y, one.w, one.h, (one.offset[0] + 10.0) as u32, one.crop_y]));
            print!("[{pieces:?}, {:?}, {:?}, {:?}", Hook.vertices(), Hook.vertices_uv(), Hook.triangles());
            print!(", {:?}, {:?}]", Hook.hit_outlines(), Hook.hit_parts());
        }"#;
    sandbox.write("main.rs", program);
    run(Command::new("rustc").args(["main.rs", "--edition=2024"]).current_dir(sandbox.path("")), true);
    let printed: serde_json::Value = serde_json::from_str(&run(&mut Command::new(sandbox.path("main")), true)).unwrap();
    let hook = sandbox.entry("out/atlas.json", "a.png");
    let pieces = hook["pieces"].as_array().unwrap().iter();
    let pieces =
        Vec::from_iter(pieces.map(|piece| ["x", "y", "w", "h", "cropX", "cropY"].map(|key| number(piece, key))));
    let area = &hook["hitArea"];
    let expected = serde_json::json!([
        pieces,
        hook["vertices"],
        hook["verticesUV"],
        hook["triangles"],
        area["outlines"],
        area["convex"]
    ]);
    assert_eq!(printed, expected);
}

#[test]
fn names_that_give_one_identifier_are_both_named() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a-b.png", &pattern(2, 2, 0)).png("art/a_b.png", &pattern(2, 2, 1));
    sandbox.exits(1, "pack art --format rust").reports(&["duplicate-name"]).says(&["a-b.png", "a_b.png", "`AB`"]);
}

#[test]
fn cargo_repacks_exactly_when_a_sprite_changes() {
    let (sandbox, home) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let manifest = format!(
        "[package]\nname = 'game'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n\
         [build-dependencies]\natlasmith = {{ path = {home:?}, default-features = false }}"
    );
    let build_script = r#"fn main() -> Result<(), atlasmith::Error> {
        atlasmith::Packer::new("sprites").input("assets/sprites").run_in_build_script()?;
        Ok(())
    }"#;
    let program = r#"mod sprites { include!(concat!(env!("OUT_DIR"), "/sprites.rs")); }
    fn main() {
        assert!(sprites::PAGES[0].png.starts_with(b"\x89PNG") && sprites::Sprite::HeroRun1.frame().page == 0);
        print!("{:?}", sprites::Sprite::ALL.iter().map(|sprite| (sprite.name(), sprite.frame().w)).collect::<Vec<_>>());
    }"#;
    sandbox.write("Cargo.toml", manifest).write("build.rs", build_script).write("src/main.rs", program);
    // The versions that this test was built with, which are on the disk already.
    fs::copy(home.join("Cargo.lock"), sandbox.path("Cargo.lock")).unwrap();
    let cargo = |succeeds| {
        let mut command = Command::new(env!("CARGO"));
        command.args(["run", "--offline", "--color=never"]).current_dir(sandbox.path(""));
        run(command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("game")), succeeds)
    };
    let (first, second) = ("assets/sprites/hero/run_1.png", "assets/sprites/hero/deep/cape.png");

    sandbox.png(first, &pattern(4, 4, 0));
    assert!(cargo(true).ends_with(r#"[("hero/run_1.png", 4)]"#));
    assert!(!cargo(true).contains("Compiling"));
    // A run that the cache answers must still tell Cargo what to watch.
    sandbox.write("assets/sprites/hero/sketch.psd", "");
    let is_warning = |line: &str| line.starts_with("warning: game@0.0.0: ") && line.ends_with("[skipped-images]");
    assert!(cargo(true).lines().any(is_warning));
    sandbox.png(second, &pattern(6, 6, 1));
    assert!(cargo(true).ends_with(r#"[("hero/deep/cape.png", 6), ("hero/run_1.png", 4)]"#));
    sandbox.png(second, &pattern(7, 7, 1));
    assert!(cargo(true).ends_with(r#"[("hero/deep/cape.png", 7), ("hero/run_1.png", 4)]"#));

    // With `keep-layout`, the places come from the committed file, and never from earlier builds.
    let keeping = build_script.replace(".run_in", ".keep_layout(true).output(\"assets/atlas\").run_in");
    let layout = |x: u32| format!("# atlasmith layout, version 1\n\"hero/run_1.png\" 1 {x} 0 4x4 0\n");
    sandbox.write("build.rs", keeping).write("src/main.rs", program.replace("frame().w", "frame().x"));
    for x in [40, 50] {
        sandbox.write("assets/atlas/sprites.layout", layout(x));
        assert!(cargo(true).contains(&format!("(\"hero/run_1.png\", {x})")));
        assert_eq!(sandbox.text("assets/atlas/sprites.layout"), layout(x));
    }

    // A config's target goes straight to `OUT_DIR`, and Cargo watches its overlay.
    let config = "[atlas.sprites]\ninput = 'sprites'\n[target.en]\n[target.de]\noverlay = 'de'";
    let packer = r#"Packer::new("sprites").input("assets/sprites")"#;
    let in_german = build_script.replace(packer, r#"Project::load("assets/atlasmith.toml")?.target("de")"#);
    sandbox.write("assets/atlasmith.toml", config).write("build.rs", in_german).write("src/main.rs", program);
    for width in [8, 9] {
        sandbox.png("assets/de/hero/run_1.png", &pattern(width, 4, 0));
        assert!(cargo(true).ends_with(&format!(r#"[("hero/deep/cape.png", 7), ("hero/run_1.png", {width})]"#)));
    }

    // The ids of a tileset come from the committed file too.
    let with_tiles =
        build_script.replace(".run_in", ".format([atlasmith::Format::Tiled]).output(\"assets/atlas\").run_in");
    let print_tiles = r#"fn main() { print!("{}", include_str!(concat!(env!("OUT_DIR"), "/sprites.tsx"))); "#;
    sandbox.write("build.rs", with_tiles).write("src/main.rs", program.replace("fn main() {", print_tiles));
    for id in [40, 50] {
        let tileset =
            format!("<tileset><properties><property name='atlasmith.next-id' value='{id}'/></properties></tileset>");
        sandbox.write("assets/atlas/sprites.tsx", &tileset);
        assert!(cargo(true).contains(&format!("<tile id=\"{id}\"")));
        assert_eq!(sandbox.text("assets/atlas/sprites.tsx"), tileset);
    }

    fs::remove_file(sandbox.path(first)).unwrap();
    assert!(cargo(false).contains("`HeroRun1`"));
    sandbox.write(first, "");
    assert!(cargo(false).lines().any(|line| line.contains("run_1.png: ") && line.contains("empty")));
}

#[test]
fn the_module_has_the_boxes_and_the_user_data_of_art() {
    let sandbox = Sandbox::new();
    sandbox.write("hero.aseprite", crate::art::splitting::with_marks().bytes()).ok("pack hero.aseprite --format rust");
    let program = r#"
        #![deny(warnings)]
        #[path = "out/atlas.rs"] mod sprites;
        use sprites::{NamedBox, Sprite};
        fn main() {
            let data = &[("sharp", "true")];
            let hit = NamedBox { name: "hit box", x: 2.0, y: 4.0, w: 6.0, h: 2.0, pivot: Some([3.0, 5.0]), data };
            assert_eq!([Sprite::Hero0.boxes(), Sprite::Hero1.boxes()], [&[][..], &[hit]]);
            assert!(Sprite::Hero1.data().contains(&("tag.hit.text", "ouch")));
        }"#;
    sandbox.write("main.rs", program);
    run(Command::new("rustc").args(["--edition=2021", "main.rs"]).current_dir(sandbox.path("")), true);
    run(&mut Command::new(sandbox.path("main")), true);
}
