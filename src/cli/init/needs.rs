//! The options that some art needs.

use std::collections::{BTreeSet, HashSet};

use crate::config::Options;
use crate::model::InputType;
use crate::source::animation::split_number;
use crate::source::{SourceFile, hints};

/// Kinds of maps with their usual suffixes. One letter could mean east or south, so it counts only beside normals.
const OTHER_MAPS: [(&str, &[&str]); 2] =
    [("emissive", &["_emissive", "_emission", "_emit", "_e"]), ("specular", &["_specular", "_spec", "_s"])];

pub(super) struct Needs {
    pub types: BTreeSet<InputType>,
    /// Whether it has nine-patches, as the raw folder of a libGDX skin does.
    pub is_skin: bool,
    /// The PNGs that were exported from Aseprite files beside them, as quoted paths inside the input.
    pub exports: Vec<String>,
    /// As `normal = "_n"`.
    maps: Vec<String>,
    /// The quoted paths of numbered files that libGDX takes for no frames.
    not_frames: Vec<String>,
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Needs {
    /// The input starts `input_length` bytes into the paths.
    pub fn of(art: &[SourceFile], input_length: usize) -> Self {
        let inner = |file: &SourceFile| quoted(&file.path[input_length..]);
        let of_type = |kind| art.iter().filter(move |file| file.kind() == Some(kind));
        let originals: HashSet<&str> = of_type(InputType::Aseprite).map(SourceFile::stem).collect();
        let is_export = |file: &&SourceFile| {
            let numbered =
                split_number(file.stem()).filter(|numbered| !file.stem()[numbered.name.len()..].contains('/'));
            originals.contains(file.stem()) || numbered.is_some_and(|numbered| originals.contains(numbered.name))
        };
        let is_skin = art.iter().any(|file| file.stem_of_nine_patch().is_some());
        let is_no_frame = |file: &&SourceFile| {
            let stem = file.stem_of_nine_patch().unwrap_or(file.stem());
            is_skin && split_number(stem).is_some_and(|numbered| !stem.ends_with(&format!("_{}", numbered.number)))
        };
        Self {
            types: art.iter().filter_map(hints::type_needed).chain([InputType::Png]).collect(),
            is_skin,
            exports: of_type(InputType::Png).filter(is_export).map(inner).collect(),
            maps: maps(art),
            not_frames: art.iter().filter(is_no_frame).map(inner).collect(),
        }
    }

    /// For the end of the table `atlas`.
    pub fn lines(&self, atlas: &str) -> String {
        let mut lines = String::new();
        if self.types.len() > 1 {
            let types = Vec::from_iter(self.types.iter().map(|kind| format!("\"{kind}\"")));
            lines += &format!("# The types of files to pack.\ninput-types = [{}]\n", types.join(", "));
        }
        if !self.maps.is_empty() {
            lines += "# Files with these suffixes are no sprites, but go to pages of the same layout.\n";
            lines += &format!("map = {{ {} }}\n", self.maps.join(", "));
        }
        if self.is_skin {
            lines += "# As libGDX packs a skin: `button.9.png` is the nine-slice `button`, and nothing is cut.\n";
            lines += "nine-patch = true\ntrim-names = true\ntrim = false\n";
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
    for (kind, suffixes) in OTHER_MAPS {
        let is_used =
            |suffix: &&&str| (suffix.len() > 2 || normal == Some("_n")) && !hints::with_suffix(art, suffix).is_empty();
        maps.extend(suffixes.iter().find(is_used).map(|suffix| format!("{kind} = \"{suffix}\"")));
    }
    maps
}
