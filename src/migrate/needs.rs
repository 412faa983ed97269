//! Works out which options the files in a folder of art need in their first config.

use std::collections::BTreeSet;

use super::text::{exact_glob, list};
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::model::Format;
use crate::model::InputType;
use crate::source::{SourceFile, hints};
use crate::support::names::split_number;

/// The kinds of maps other than normals, each with its usual suffixes.
const OTHER_MAPS: [(&str, &[&str]); 2] =
    [("emissive", &["_emissive", "_emission", "_emit", "_e"]), ("specular", &["_specular", "_spec", "_s"])];

/// What was found in a folder of art that its config has to provide for.
pub(super) struct ArtNeeds {
    /// The types of its files. PNG is always among them.
    pub types: BTreeSet<InputType>,
    /// Whether it looks like the raw folder of a libGDX skin: a tenth of it are nine-patches, some at its top.
    pub is_skin: bool,
    /// The kinds of maps among its files, each with its suffix.
    maps: Vec<(&'static str, &'static str)>,
    /// A glob for each numbered file that libGDX takes for no frame.
    not_frames: Vec<String>,
}

impl ArtNeeds {
    /// Looks at the files of one input.
    pub fn of(art: &[SourceFile], engine: Option<&EngineSpec>) -> Self {
        let nine_patches: Vec<&SourceFile> = art.iter().filter(|file| file.stem_of_nine_patch().is_some()).collect();
        let is_skin = engine.is_none_or(|engine| engine.formats.contains(&Format::Libgdx))
            && nine_patches.len() * 10 >= art.len()
            && nine_patches.iter().any(|file| !file.path.contains('/'));
        let mut types: BTreeSet<InputType> =
            art.iter().filter_map(SourceFile::input_type).chain([InputType::Png]).collect();
        types.extend(of_type(art, InputType::Png).filter_map(hints::type_other_than_png));
        if of_type(art, InputType::Png).any(hints::has_frames) {
            types.insert(InputType::Apng);
        }
        let mut not_frames = Vec::new();
        if is_skin {
            not_frames
                .extend(art.iter().filter(|file| has_number_but_no_index(file)).map(|file| exact_glob(&file.path)));
        }
        Self { types, is_skin, maps: maps(art), not_frames }
    }

    /// The suffixes of its maps.
    pub fn map_suffixes(&self) -> Vec<&'static str> {
        self.maps.iter().map(|&(_, suffix)| suffix).collect()
    }

    /// The entries of the option `map`, such as `normal = "_n"`.
    fn map_entries(&self) -> String {
        let entries: Vec<String> = self.maps.iter().map(|(kind, suffix)| format!("{kind} = \"{suffix}\"")).collect();
        entries.join(", ")
    }

    /// What a user should know before building.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.is_skin {
            notes.push("it looks like a libGDX skin, so it makes one untrimmed atlas in that format".to_owned());
        }
        if !self.maps.is_empty() {
            notes.push(format!("files with these suffixes are maps, and no sprites: {}", self.map_entries()));
        }
        notes
    }

    /// The lines that make a table pick up every type of file, or none if there are only PNGs.
    pub fn type_lines(&self) -> String {
        if self.types.len() == 1 {
            return String::new();
        }
        let types: Vec<String> = self.types.iter().map(InputType::to_string).collect();
        format!("# The types of files to pack.\ninput-types = {}\n", list(&types))
    }

    /// The lines that meet the other needs, for the end of the table named `atlas`.
    pub fn lines(&self, atlas: &str) -> String {
        let mut lines = String::new();
        if !self.maps.is_empty() {
            lines += "# Files with these suffixes are no sprites, but go to pages of the same layout.\n";
            lines += &format!("map = {{ {} }}\n", self.map_entries());
        }
        if self.is_skin {
            lines += "# As libGDX packs a skin.\ntrim = false\n";
        }
        if !self.not_frames.is_empty() {
            lines += "\n# To libGDX, only a number after `_` is that of a frame.\n";
            lines += &format!("[[atlas.{atlas}.rule]]\nmatch = {}\nanimation = false\n", list(&self.not_frames));
        }
        lines
    }
}

fn of_type(art: &[SourceFile], kind: InputType) -> impl Iterator<Item = &SourceFile> {
    art.iter().filter(move |file| file.input_type() == Some(kind))
}

/// Whether a file's name ends in a number that libGDX does not take for a frame's index, since no `_` comes before it.
fn has_number_but_no_index(file: &SourceFile) -> bool {
    let stem = file.plain_stem();
    split_number(stem).is_some_and(|numbered| !stem.ends_with(&format!("_{}", numbered.number)))
}

/// The kinds of maps among the files, each with its suffix.
fn maps(art: &[SourceFile]) -> Vec<(&'static str, &'static str)> {
    let mut maps = Vec::new();
    let normal_suffix = hints::normal_suffix(art, &Options::default());
    if let Some(suffix) = normal_suffix {
        maps.push(("normal", suffix));
    }
    // `_e` and `_s` could mean east and south, so they count only beside `_n`, and where no file points west.
    let accepts_one_letter = normal_suffix == Some("_n") && hints::with_suffix(art, "_w").is_empty();
    let is_used =
        |suffix: &str| (suffix.len() > 2 || accepts_one_letter) && !hints::with_suffix(art, suffix).is_empty();
    for (kind, suffixes) in OTHER_MAPS {
        if let Some(suffix) = suffixes.iter().find(|suffix| is_used(suffix)) {
            maps.push((kind, *suffix));
        }
    }
    maps
}
