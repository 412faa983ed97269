//! A program that uses every released item of the library and of the generated module, with its type.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use atlasmith::mlem::{Area, DataTextureAtlas, Diagnostic, Pivots, Region};
use atlasmith::{
    Algorithm, Alpha, Animation, Atlas, AtlasImage, AtlasReport, Effort, Error, ErrorKind, Filter, Format, NineSlice,
    Packed, Packer, Page, PageReport, Pivot, PixelFormat, Progress, Project, Report, Rule,
};

use crate::support::*;

fn is_value<T: Clone + Debug + Send + Sync>() {}
fn is_comparable<T: Clone + Debug + PartialEq + Send + Sync>() {}
fn is_error<T: std::error::Error + Clone + Send + Sync + 'static>() {}

fn words<T: Copy + Debug + Display + Ord + Hash>(choices: &[T]) -> String {
    Vec::from_iter(choices.iter().map(T::to_string)).join(" ")
}

#[test]
fn the_types_keep_their_traits_and_the_choices_their_words() {
    is_value::<(Packer, Project, Rule, Packed, Page, Report, AtlasReport, DataTextureAtlas, Progress)>();
    is_comparable::<(Atlas, AtlasImage, Animation, NineSlice, PageReport, Pivot, ErrorKind, Region, Area, Pivots)>();
    is_error::<Error>();
    is_error::<Diagnostic>();
    let _: (Packer, Report, AtlasImage, DataTextureAtlas, Area) = Default::default();
    let _: fn(&Packer) -> Result<Report, Error> = Packer::run_in_build_script;
    let _: fn(&Project) -> Result<Report, Error> = Project::run_in_build_script;

    use Format::*;
    let formats =
        [Mlem, Json, Rust, Pixi, JsonHash, JsonArray, Phaser, Libgdx, Spine, Sparrow, Cocos, Godot, Css, Love, Html];
    assert_eq!(
        words(&formats),
        "mlem json rust pixi json-hash json-array phaser libgdx spine sparrow cocos godot css love html"
    );
    assert_eq!(words(&[Alpha::Bleed, Alpha::Clear, Alpha::Keep, Alpha::Premultiply]), "bleed clear keep premultiply");
    assert_eq!(words(&[Algorithm::Skyline, Algorithm::Guillotine, Algorithm::Grid]), "skyline guillotine grid");
    assert_eq!(words(&[Effort::Fast, Effort::Default, Effort::Best]), "fast default best");
    assert_eq!(words(&[Filter::Smooth, Filter::Nearest]), "smooth nearest");
    use PixelFormat::*;
    assert_eq!(
        words(&[Rgba8888, Rgb888, Rgba4444, Rgba5551, Rgb565, Indexed8]),
        "RGBA8888 RGB888 RGBA4444 RGBA5551 RGB565 INDEXED8"
    );
    assert_eq!("1px,2px".parse::<Pivot>().unwrap(), Pivot::Pixels(1.0, 2.0));
}

fn with_every_setter(sandbox: &Sandbox) -> Packer {
    sandbox.png("art/run_1.png", &on_canvas(12, 10, 2, 1, &pattern(8, 6, 0))).png("art/run_2.png", &pattern(4, 4, 1));
    sandbox.png("art/old.png", &pattern(2, 2, 2)).write("count.lua", "function export(images) write(#images) end");
    let run = Rule::new("run").pivot(Pivot::Pixels(3.0, 4.0)).trim(true).extrude(0).data("team", "blue");
    Packer::new("first")
        .name(String::from("game"))
        .input(sandbox.path("art"))
        .image("panel", 4, 4, [200; 64])
        .rule(run.fps(5.0).looping(false))
        .rule(Rule::new("panel").nine_slice(NineSlice { left: 1, top: 1, right: 2, bottom: 1 }))
        .output(sandbox.path("out"))
        .format([Format::Json])
        .exclude("old.png")
        .trim_names(true)
        .trim(true)
        .trim_threshold(0u8)
        .dedupe(true)
        .padding(2u32)
        .extrude(1u32)
        .border(0u32)
        .alpha(Alpha::Bleed)
        .bleed(2u32)
        .max_size(64u32, 64u32)
        .single_page(true)
        .pot(true)
        .pot_split(false)
        .square(true)
        .align(1u32)
        .algorithm(Algorithm::Skyline)
        .effort(Effort::Default)
        .pivot(Pivot::Fraction(0.5, 0.5))
        .rotate(false)
        .script(sandbox.path("count.lua"))
        .scale([1.0])
        .filter(Filter::Smooth)
        .pixel_format(PixelFormat::Rgba8888)
        .dither(false)
        .per_folder(false)
        .pivot_relative(false)
        .force(false)
        .threads(1usize)
}

#[test]
fn an_atlas_in_memory_has_its_fields() {
    let (sandbox, stages) = (Sandbox::new(), Arc::new(Mutex::new(HashSet::new())));
    let seen = Arc::clone(&stages);
    let packer = with_every_setter(&sandbox)
        .exporter("csv", |images: &[AtlasImage], atlas: &Atlas| format!("{},{}", atlas.name, images.len()))
        .on_progress(move |Progress { atlas, stage, done, total, .. }| {
            seen.lock().unwrap().insert((atlas.to_owned(), stage.to_owned(), done <= total));
        });
    let Packed { pages, files, warnings, .. } = packer.pack().unwrap();
    assert!(stages.lock().unwrap().contains(&("game".to_owned(), "decoding".to_owned(), true)));
    assert_eq!(warnings, Vec::<String>::new());
    assert_eq!(files[1..], [("game.txt".to_owned(), b"3".to_vec()), ("game.csv".to_owned(), b"game.png,3".to_vec())]);

    let Page { atlas, images, png, .. } = pages[0].clone();
    let Atlas { name, scale, format, w, h, premultiplied, animations, .. } = atlas;
    assert_eq!((name.as_str(), scale, format, premultiplied), ("game.png", 1f64, PixelFormat::Rgba8888, false));
    let page = image::load_from_memory(&png).unwrap().into_rgba8();
    assert_eq!(page.dimensions(), (w, h));
    let Animation { name, frames, fps, looping, .. } = animations[0].clone();
    assert_eq!(
        (name.as_str(), frames.join(" ").as_str(), fps, looping),
        ("run", "run_1 run_2", Some(5f64), Some(false))
    );

    assert_eq!(images[0].nine_slice, Some(NineSlice { left: 1u32, top: 1, right: 2, bottom: 1 }));
    let AtlasImage { name, is_trimmed, x, y, w, h, pivot, rotation, data, .. } = images[1].clone();
    let AtlasImage { src_w, src_h, crop_x, crop_y, crop_w, crop_h, .. } = images[1];
    assert_eq!((name.as_str(), is_trimmed, pivot), ("run_1", true, Some((3f64, 4f64))));
    assert_eq!([src_w, src_h, crop_x, crop_y, crop_w, crop_h, rotation], [12u32, 10, 2, 1, 8, 6, 0]);
    assert_eq!(data, BTreeMap::from([("team".to_owned(), "blue".to_owned())]));
    assert_eq!(image::imageops::crop_imm(&page, x, y, w, h).to_image(), pattern(8, 6, 0));
}

#[test]
fn a_report_has_its_fields() {
    let sandbox = Sandbox::new();
    let packer = with_every_setter(&sandbox);
    assert!(!packer.check().unwrap().is_up_to_date());
    let Report { atlases, removed, warnings, .. } = packer.run().unwrap();
    assert_eq!((removed, warnings), (Vec::<PathBuf>::new(), Vec::<String>::new()));
    let AtlasReport { name, output, sprites, duplicates, pages, cached, written, removed, .. } = atlases[0].clone();
    assert_eq!((name.as_str(), output, sprites, duplicates), ("game", sandbox.path("out"), 3usize, 0usize));
    assert_eq!((cached, removed), (false, Vec::<String>::new()));
    assert_eq!(written, ["game.png", "game.json", "game.txt", ".game.atlasmith"]);
    let PageReport { file, scale, w, h, fill, bytes, .. } = pages[0].clone();
    assert_eq!((scale, (w, h)), (1f64, sandbox.image("out/game.png").dimensions()));
    assert_eq!(bytes, sandbox.files("out")[&file].len() as u64);
    assert!((0.1f64..1.0).contains(&fill));

    sandbox.write("atlasmith.toml", "[atlas.one]\ninput = 'art'\n[atlas.two]\ninput = 'art'");
    let project = Project::load(sandbox.path("atlasmith.toml")).unwrap().only("two").force(false).threads(1usize);
    assert_eq!(project.run().unwrap().atlases[0].name, "two");
    assert!(project.check().unwrap().is_up_to_date());
}

#[test]
fn errors_keep_their_kinds() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    let packer = Packer::new("a").image("dot", 2, 2, [9; 16]).output(sandbox.path("out"));
    let kind = |packer: Packer| packer.run().unwrap_err().kind();
    assert_eq!(kind(packer.clone().align(0)), ErrorKind::Options);
    assert_eq!(Project::load(sandbox.path("missing.toml")).unwrap_err().kind(), ErrorKind::Config);
    assert_eq!(kind(packer.clone().input(sandbox.path("missing"))), ErrorKind::Input);
    assert_eq!(kind(packer.clone().max_size(1, 1)), ErrorKind::DoesNotFit);
    assert_eq!(kind(packer.clone().image("a\nb", 1, 1, [9; 4])), ErrorKind::Export);
    assert_eq!(kind(packer.output(sandbox.path("file/out"))), ErrorKind::Output);
}

#[test]
fn the_reader_of_mlem_keeps_its_items() {
    let sandbox = Sandbox::new();
    sandbox.write("a.atlas", "gem loc 1 2 3 4 piv 2 2 dat k v\nore");
    let atlas = DataTextureAtlas::load(sandbox.path("a.atlas"), Pivots::Relative).unwrap();
    let gem: &Region = atlas.get("gem").unwrap();
    assert_eq!((gem.name(), gem.area(), gem.pivot()), ("gem", Area { x: 1i32, y: 2, w: 3, h: 4 }, (2f64, 2f64)));
    assert_eq!(gem.data(), &BTreeMap::from([("k".to_owned(), "v".to_owned())]));
    assert_eq!((atlas.names().len(), &atlas.regions()[0], &atlas.to_map()["gem"]), (1, gem, gem));
    let warning: &Diagnostic = &atlas.warnings()[0];
    assert_eq!((warning.line(), warning.column(), warning.message().is_empty()), (2usize, 1usize, false));
    let error: Diagnostic = DataTextureAtlas::parse("a loc 1", Pivots::default()).unwrap_err();
    assert_eq!(error.line(), 1);
    let (Pivots::Absolute | Pivots::Relative) = Pivots::default();
}

/// The patterns have no `..`, so a new field of `Frame` or `Page` fails to compile.
const GAME: &str = r#"
#![deny(warnings)]
mod sprites { include!("out/atlas.rs"); }
use sprites::{Animation, Frame, PAGES, Page, Sprite};

fn is_key<T: Copy + std::fmt::Debug + Ord + std::hash::Hash>() {}

const FRAME: Frame = Sprite::Run1.frame();
const SPRITE: (&str, &[(&str, &str)]) = (Sprite::Run1.name(), Sprite::Run1.data());
const RUN: (&str, &[Sprite], f32, bool) =
    (Animation::Run.name(), Animation::Run.frames(), Animation::Run.fps(), Animation::Run.looping());

fn main() {
    is_key::<(Sprite, Animation)>();
    let Frame { page, x, y, w, h, crop_x, crop_y, src_w, src_h, pivot, uv, offset, anchor, nine_slice } = FRAME;
    let Page { file, width, height, png } = PAGES[page];
    assert_eq!([x, y, w, h, crop_x, crop_y, src_w, src_h, width, height], [0u32, 0, 4, 2, 1, 3, 8, 8, 4, 2]);
    assert_eq!((pivot, uv, offset, anchor), ([0f32, 0.0], [0f32, 0.0, 1.0, 1.0], [1f32, 3.0], [0.25f32, 0.0]));
    assert_eq!((nine_slice, file, &png[1..4]), (None::<[u32; 4]>, "atlas.png", &b"PNG"[..]));
    assert_eq!(SPRITE, ("run_1.png", &[][..]));
    assert_eq!(RUN, ("run", Sprite::ALL, 12.0, true));
    assert_eq!((Animation::ALL, Sprite::Run2 as usize), (&[Animation::Run][..], 1));
    assert_eq!(Sprite::from_name("run_1.png").map(Sprite::frame), Some(FRAME));
    assert!(!format!("{:?}", PAGES[0]).is_empty());
}"#;

#[test]
fn the_generated_module_keeps_its_items_and_gains_no_field() {
    let (sandbox, frame) = (Sandbox::new(), on_canvas(8, 8, 1, 3, &pattern(4, 2, 0)));
    sandbox
        .png("art/run_1.png", &frame)
        .png("art/run_2.png", &frame)
        .write("game.rs", GAME)
        .ok("pack art --format rust");
    for command in [Command::new("rustc").args(["game.rs", "--edition=2021"]), &mut Command::new(sandbox.path("game"))]
    {
        let output = command.current_dir(sandbox.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
