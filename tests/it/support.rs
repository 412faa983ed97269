//! A scratch folder to run the command in, and an oracle that rebuilds sprites with the `image` crate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use image::{Rgba, RgbaImage, imageops};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const CLEAR: [u8; 4] = [0; 4];

/// With this variable, the tests run that Windows program under Wine.
const EXE: &str = "ATLASMITH_EXE";

pub fn is_under_wine() -> bool {
    env::var_os(EXE).is_some()
}

/// A property test that tries the same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

pub fn solid(w: u32, h: u32, colour: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(w, h, Rgba(colour))
}

/// Opaque pixels that differ from each other and from those of any other seed.
pub fn pattern(w: u32, h: u32, seed: u32) -> RgbaImage {
    RgbaImage::from_fn(w, h, |x, y| {
        let [red, green, blue, _] = ((seed << 14) + (y << 7) + x + 1).wrapping_mul(0x9E37_79B1).to_be_bytes();
        Rgba([red, green, blue, 255])
    })
}

/// `picture` at `x`, `y` on a transparent canvas.
pub fn on_canvas(w: u32, h: u32, x: u32, y: u32, picture: &RgbaImage) -> RgbaImage {
    let mut canvas = RgbaImage::new(w, h);
    imageops::replace(&mut canvas, picture, x.into(), y.into());
    canvas
}

/// The image with the colour under alpha 0 cleared.
pub fn visible(image: &RgbaImage) -> RgbaImage {
    let mut image = image.clone();
    image.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = Rgba(CLEAR));
    image
}

pub fn png_bytes(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn cut(image: &RgbaImage, x: u32, y: u32, w: u32, h: u32) -> RgbaImage {
    imageops::crop_imm(image, x, y, w, h).to_image()
}

pub fn number(object: &Value, key: &str) -> u32 {
    object[key].as_u64().unwrap_or_else(|| panic!("no whole number `{key}` in {object}")) as u32
}

/// The untrimmed, upright sprite that an item of `atlasImages` describes.
pub fn rebuild(page: &RgbaImage, entry: &Value) -> RgbaImage {
    let [x, y, w, h, src_w, src_h, crop_x, crop_y, crop_w, crop_h] =
        ["x", "y", "w", "h", "srcW", "srcH", "cropX", "cropY", "cropW", "cropH"].map(|key| number(entry, key));
    if let Some(pieces) = entry["pieces"].as_array() {
        let mut canvas = RgbaImage::new(src_w, src_h);
        for piece in pieces {
            let [x, y, w, h, left, top] = ["x", "y", "w", "h", "cropX", "cropY"].map(|key| number(piece, key));
            imageops::replace(&mut canvas, &cut(page, x, y, w, h), left.into(), top.into());
        }
        return visible(&canvas);
    }
    let stored = imageops::crop_imm(page, x, y, w, h).to_image();
    let upright = match entry["rotation"].as_u64() {
        None => stored,
        Some(90) => imageops::rotate270(&stored),
        Some(270) => imageops::rotate90(&stored),
        Some(other) => panic!("a rotation of {other}"),
    };
    assert_eq!(upright.dimensions(), (crop_w, crop_h), "{entry}");
    visible(&on_canvas(src_w, src_h, crop_x, crop_y, &upright))
}

pub fn files_in(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    entries.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

pub struct Sandbox {
    folder: tempfile::TempDir,
    /// It stands in for the user's cache folder.
    cache: tempfile::TempDir,
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        for phrase in phrases {
            let is_there_but_for_slashes = is_under_wine() && self.stderr.replace('\\', "/").contains(phrase);
            assert!(self.stderr.contains(phrase) || is_there_but_for_slashes, "no `{phrase}` in:\n{}", self.stderr);
        }
        self
    }

    /// Asserts that there is an error or a warning with each of these codes.
    #[track_caller]
    pub fn reports(self, codes: &[&str]) -> Self {
        for code in codes {
            assert!(self.stderr.contains(&format!(" [{code}]\n")), "no `[{code}]` in:\n{}", self.stderr);
        }
        self
    }

    #[track_caller]
    pub fn without_warnings(self) -> Self {
        assert!(!self.stderr.contains("warning"), "{}", self.stderr);
        self
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn png(&self, path: impl AsRef<Path>, image: &RgbaImage) -> &Self {
        self.write(path, png_bytes(image))
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    pub fn image(&self, path: &str) -> RgbaImage {
        image::open(self.path(path)).unwrap_or_else(|cause| panic!("{path}: {cause}")).into_rgba8()
    }

    /// The item of `atlasImages` with this name.
    pub fn entry(&self, json: &str, name: &str) -> Value {
        let entries = self.json(json)["atlasImages"].take();
        entries.as_array().unwrap().iter().find(|entry| entry["name"] == name).expect(name).clone()
    }

    /// The visible pixels of a sprite of `out/atlas.json`, on its untrimmed canvas.
    pub fn sprite(&self, name: &str) -> RgbaImage {
        rebuild(&self.image("out/atlas.png"), &self.entry("out/atlas.json", name))
    }

    /// The names in a JSON file, in its order.
    pub fn sprite_names(&self, json: &str) -> Vec<String> {
        let entries = self.json(json)["atlasImages"].take();
        entries.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Writes a config whose atlas `atlas` has the input `art` and then these lines.
    pub fn config(&self, lines: &str) -> &Self {
        self.write("atlasmith.toml", format!("[atlas.atlas]\ninput = 'art'\n{lines}\n"))
    }

    /// Every file under `folder`, hidden ones too, by its relative path.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.path(folder))
    }

    /// The names of the files under `folder` that are not hidden.
    pub fn names(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_keys().filter(|name| !name.starts_with('.') && !name.ends_with(".atlasmith")).collect()
    }

    /// The command, with `arguments` split at spaces, to be run in this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(if is_under_wine() { "wine" } else { env!("CARGO_BIN_EXE_atlasmith") });
        command.args(env::var_os(EXE)).env("ATLASMITH_CACHE_DIR", self.cache.path());
        command.current_dir(self.path("")).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> Finished {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let finished =
            Finished { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) };
        assert_eq!(finished.code, Some(code), "atlasmith {arguments}\n{}", finished.stderr);
        finished
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Finished {
        self.exits(0, arguments)
    }

    /// Asserts that the JSON files in `output` give back exactly the visible pixels of the PNGs in `input`.
    #[track_caller]
    pub fn assert_rebuilds(&self, input: &str, output: &str) {
        self.assert_rebuilds_atlas(input, output, "");
    }

    /// As [`Self::assert_rebuilds`], for the files whose names start with `atlas`.
    #[track_caller]
    pub fn assert_rebuilds_atlas(&self, input: &str, output: &str, atlas: &str) {
        let mut rebuilt = BTreeMap::new();
        for name in self.names(output).iter().filter(|name| name.starts_with(atlas) && name.ends_with(".json")) {
            let data = self.json(&format!("{output}/{name}"));
            let Some(entries) = data["atlasImages"].as_array() else { continue };
            let page = self.image(&format!("{output}/{}", data["atlas"]["name"].as_str().unwrap()));
            assert_eq!(page.dimensions(), (number(&data["atlas"], "w"), number(&data["atlas"], "h")));
            for entry in entries {
                let twin = rebuilt.insert(entry["name"].as_str().unwrap().to_owned(), rebuild(&page, entry));
                assert!(twin.is_none(), "listed twice: {entry}");
            }
        }
        let sources = self.names(input).into_iter().filter(|name| name.to_lowercase().ends_with(".png"));
        assert_eq!(Vec::from_iter(rebuilt.keys().cloned()), Vec::from_iter(sources));
        for (name, sprite) in rebuilt {
            assert!(sprite == visible(&self.image(&format!("{input}/{name}"))), "{name} differs from its source");
        }
    }
}

/// As the command lists them for an unknown one, so that a new format is tested without a change here.
pub fn all_formats() -> Vec<String> {
    let help = Sandbox::new().exits(2, "pack art --format ?").stderr;
    let list = help.split_once("one of ").unwrap().1.split([';', '\n']).next().unwrap();
    let formats = Vec::from_iter(list.split(", ").take_while(|word| !word.contains(' ')).map(str::to_owned));
    assert!(formats.len() >= 15, "{help}");
    formats
}
