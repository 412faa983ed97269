//! The options that some art needs.

use std::collections::{BTreeSet, HashMap};

use super::engines::Engine;
use super::text::quoted;
use crate::config::Options;
use crate::model::InputType;
use crate::source::{SourceFile, hints};
use crate::support::names::split_number;
use crate::support::wording::first_few;

/// Kinds of maps with their usual suffixes. One letter could mean east or south, so it counts only beside normals,
/// and where nothing points west.
const OTHER_MAPS: [(&str, &[&str]); 2] =
    [("emissive", &["_emissive", "_emission", "_emit", "_e"]), ("specular", &["_specular", "_spec", "_s"])];

pub(super) struct Needs {
    pub types: BTreeSet<InputType>,
    has_nine_patches: bool,
    /// Whether it looks like the raw folder of a libGDX skin: a tenth of it are nine-patches, some at its top.
    pub is_skin: bool,
    /// The PNGs that were exported from Aseprite files beside them, as quoted paths inside the input.
    pub exports: Vec<String>,
    /// As `normal = "_n"`.
    maps: Vec<String>,
    /// The quoted paths of numbered files that libGDX takes for no frames.
    not_frames: Vec<String>,
}

impl Needs {
    /// The input starts `input_length` bytes into the paths.
    pub fn of(art: &[SourceFile], input_length: usize, engine: Option<&Engine>) -> Self {
        let inner = |file: &SourceFile| quoted(&file.path[input_length..]);
        let of_type = |kind| art.iter().filter(move |file| file.kind() == Some(kind));
        let originals: HashMap<&str, bool> =
            of_type(InputType::Aseprite).map(|file| (file.stem(), hints::has_frames(file))).collect();
        let is_export = |file: &&SourceFile| {
            let numbered =
                split_number(file.stem()).filter(|numbered| !file.stem()[numbered.name.len()..].contains('/'));
            originals.contains_key(file.stem())
                || numbered.is_some_and(|numbered| originals.get(numbered.name) == Some(&true))
        };
        let nine_patches = Vec::from_iter(art.iter().filter(|file| file.stem_of_nine_patch().is_some()));
        let is_skin = engine.is_none_or(|engine| engine.has_format("libgdx"))
            && nine_patches.len() * 10 >= art.len()
            && nine_patches.iter().any(|file| !file.path[input_length..].contains('/'));
        let mut types: BTreeSet<InputType> = art.iter().filter_map(SourceFile::kind).chain([InputType::Png]).collect();
        if of_type(InputType::Png).any(hints::has_frames) {
            types.insert(InputType::Apng);
        }
        let is_no_frame = |file: &&SourceFile| {
            let stem = file.stem_of_nine_patch().unwrap_or(file.stem());
            is_skin && split_number(stem).is_some_and(|numbered| !stem.ends_with(&format!("_{}", numbered.number)))
        };
        Self {
            types,
            has_nine_patches: !nine_patches.is_empty(),
            is_skin,
            exports: of_type(InputType::Png).filter(is_export).map(inner).collect(),
            maps: maps(art),
            not_frames: art.iter().filter(is_no_frame).map(inner).collect(),
        }
    }

    /// What a user should know before building.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.is_skin {
            notes.push("it looks like a libGDX skin, so it makes one untrimmed atlas in that format".to_owned());
        }
        if !self.maps.is_empty() {
            notes.push(format!("files with these suffixes are maps, and no sprites: {}", self.maps.join(", ")));
        }
        if !self.exports.is_empty() {
            notes.push(format!("exports of Aseprite files are excluded: {}", first_few(&self.exports)));
        }
        notes
    }

    /// For the end of the table `atlas`.
    pub fn lines(&self, atlas: &str, engine: Option<&Engine>) -> String {
        let is_open = |key| engine.is_none_or(|engine| engine.setting(key).is_none());
        let mut lines = String::new();
        if self.types.len() > 1 {
            let types = Vec::from_iter(self.types.iter().map(|kind| format!("\"{kind}\"")));
            lines += &format!("# The types of files to pack.\ninput-types = [{}]\n", types.join(", "));
        }
        if !self.maps.is_empty() {
            lines += "# Files with these suffixes are no sprites, but go to pages of the same layout.\n";
            lines += &format!("map = {{ {} }}\n", self.maps.join(", "));
        }
        if self.has_nine_patches && is_open("nine-patch") {
            lines += "# `button.9.png` is the sprite `button.png`, with the borders that its frame marks.\nnine-patch = true\n";
        }
        if self.is_skin {
            lines += "# As libGDX packs a skin.\n";
            lines += if is_open("trim-names") { "trim-names = true\ntrim = false\n" } else { "trim = false\n" };
        }
        if !self.not_frames.is_empty() {
            lines += "\n# To libGDX, only a number after `_` is that of a frame.\n";
            lines += &format!("[[atlas.{atlas}.rule]]\nmatch = [{}]\nanimation = false\n", self.not_frames.join(", "));
        }
        lines
    }
}

fn maps(art: &[SourceFile]) -> Vec<String> {
    let normal = hints::normal_suffix(art, &Options::default());
    let mut maps = Vec::from_iter(normal.map(|suffix| format!("normal = \"{suffix}\"")));
    let letters_count = normal == Some("_n") && hints::with_suffix(art, "_w").is_empty();
    for (kind, suffixes) in OTHER_MAPS {
        let is_used =
            |suffix: &&&str| (suffix.len() > 2 || letters_count) && !hints::with_suffix(art, suffix).is_empty();
        maps.extend(suffixes.iter().find(is_used).map(|suffix| format!("{kind} = \"{suffix}\"")));
    }
    maps
}
