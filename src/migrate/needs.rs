//! Works out which options the files in a folder of art need in their first config.

use std::collections::{BTreeSet, HashMap};

use super::text::quoted;
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::model::Format;
use crate::model::InputType;
use crate::source::{SourceFile, hints};
use crate::support::names::split_number;
use crate::support::wording::first_few;

/// The kinds of maps other than normals, each with its usual suffixes.
const OTHER_MAPS: [(&str, &[&str]); 2] =
    [("emissive", &["_emissive", "_emission", "_emit", "_e"]), ("specular", &["_specular", "_spec", "_s"])];

/// What was found in a folder of art that its config has to provide for.
pub(super) struct ArtNeeds {
    /// The types of its files. PNG is always among them.
    pub types: BTreeSet<InputType>,
    has_nine_patches: bool,
    /// Whether it looks like the raw folder of a libGDX skin: a tenth of it are nine-patches, some at its top.
    pub is_skin: bool,
    /// The PNGs that were exported from Aseprite files beside them, as quoted paths inside the input.
    pub exports: Vec<String>,
    /// The entries of the option `map`, such as `normal = "_n"`.
    maps: Vec<String>,
    /// The quoted paths of numbered files that libGDX takes for no frames.
    not_frames: Vec<String>,
}

impl ArtNeeds {
    /// Looks at the files of one input. The first `input_length` bytes of each path are the input's folder.
    pub fn of(art: &[SourceFile], input_length: usize, engine: Option<&EngineSpec>) -> Self {
        let quoted_path = |file: &SourceFile| quoted(&file.path[input_length..]);
        let nine_patches: Vec<&SourceFile> = art.iter().filter(|file| file.stem_of_nine_patch().is_some()).collect();
        let is_skin = engine.is_none_or(|engine| engine.formats.contains(&Format::Libgdx))
            && nine_patches.len() * 10 >= art.len()
            && nine_patches.iter().any(|file| !file.path[input_length..].contains('/'));
        let mut types: BTreeSet<InputType> =
            art.iter().filter_map(SourceFile::input_type).chain([InputType::Png]).collect();
        types.extend(of_type(art, InputType::Png).filter_map(hints::type_other_than_png));
        if of_type(art, InputType::Png).any(hints::has_frames) {
            types.insert(InputType::Apng);
        }
        let mut not_frames = Vec::new();
        if is_skin {
            not_frames.extend(art.iter().filter(|file| has_number_but_no_index(file)).map(quoted_path));
        }
        Self {
            types,
            has_nine_patches: !nine_patches.is_empty(),
            is_skin,
            exports: exports_of_aseprite(art).into_iter().map(quoted_path).collect(),
            maps: maps(art),
            not_frames,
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

    /// The lines that meet these needs, for the end of the table named `atlas`.
    pub fn lines(&self, atlas: &str) -> String {
        let mut lines = String::new();
        if self.types.len() > 1 {
            let types: Vec<String> = self.types.iter().map(|kind| format!("\"{kind}\"")).collect();
            lines += &format!("# The types of files to pack.\ninput-types = [{}]\n", types.join(", "));
        }
        if !self.maps.is_empty() {
            lines += "# Files with these suffixes are no sprites, but go to pages of the same layout.\n";
            lines += &format!("map = {{ {} }}\n", self.maps.join(", "));
        }
        if self.has_nine_patches {
            lines += "# `button.9.png` is the sprite `button.png`, with the borders that its frame marks.\nnine-patch = true\n";
        }
        if self.is_skin {
            lines += "# As libGDX packs a skin.\n";
            lines += "trim-names = true\ntrim = false\n";
        }
        if !self.not_frames.is_empty() {
            lines += "\n# To libGDX, only a number after `_` is that of a frame.\n";
            lines += &format!("[[atlas.{atlas}.rule]]\nmatch = [{}]\nanimation = false\n", self.not_frames.join(", "));
        }
        lines
    }
}

fn of_type(art: &[SourceFile], kind: InputType) -> impl Iterator<Item = &SourceFile> {
    art.iter().filter(move |file| file.input_type() == Some(kind))
}

/// The PNGs that are named after an Aseprite file beside them, with a frame's number if that file is animated.
fn exports_of_aseprite(art: &[SourceFile]) -> Vec<&SourceFile> {
    let is_animated_by_stem: HashMap<&str, bool> =
        of_type(art, InputType::Aseprite).map(|file| (file.stem(), hints::has_frames(file))).collect();
    let is_export = |file: &&SourceFile| {
        let stem = file.stem();
        let numbered = split_number(stem).filter(|numbered| !stem[numbered.name.len()..].contains('/'));
        is_animated_by_stem.contains_key(stem)
            || numbered.is_some_and(|numbered| is_animated_by_stem.get(numbered.name) == Some(&true))
    };
    of_type(art, InputType::Png).filter(is_export).collect()
}

/// Whether a file's name ends in a number that libGDX does not take for a frame's index, since no `_` comes before it.
fn has_number_but_no_index(file: &SourceFile) -> bool {
    let stem = file.stem_of_nine_patch().unwrap_or(file.stem());
    split_number(stem).is_some_and(|numbered| !stem.ends_with(&format!("_{}", numbered.number)))
}

/// The kinds of maps among the files, each as an entry of the option `map`.
fn maps(art: &[SourceFile]) -> Vec<String> {
    let mut maps = Vec::new();
    let normal_suffix = hints::normal_suffix(art, &Options::default());
    if let Some(suffix) = normal_suffix {
        maps.push(format!("normal = \"{suffix}\""));
    }
    // `_e` and `_s` could mean east and south, so they count only beside `_n`, and where no file points west.
    let accepts_one_letter = normal_suffix == Some("_n") && hints::with_suffix(art, "_w").is_empty();
    let is_used =
        |suffix: &str| (suffix.len() > 2 || accepts_one_letter) && !hints::with_suffix(art, suffix).is_empty();
    for (kind, suffixes) in OTHER_MAPS {
        if let Some(suffix) = suffixes.iter().find(|suffix| is_used(suffix)) {
            maps.push(format!("{kind} = \"{suffix}\""));
        }
    }
    maps
}
