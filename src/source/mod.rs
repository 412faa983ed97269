//! Inputs to named sprites, in three steps: files are found, each is probed for the sprites that it holds, and it is
//! decoded once for all of them.

pub(crate) mod animation;
mod canvas;
mod discover;
mod file;
pub(crate) mod hints;
mod inherited;
mod maps;
mod open;
mod probe;
mod read;
mod rename;
mod select;
mod sheet;
mod walk;

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_128_with_seed;

pub(crate) use discover::{Listing, discover};
pub(crate) use file::SourceFile;
pub(crate) use inherited::{Inherited, inherit_alpha};
pub(crate) use maps::MapSources;
pub(crate) use open::OpenFiles;
pub(crate) use probe::{Probe, Wanted, match_rules, probe};
pub(crate) use rename::rename_refused;
pub(crate) use select::Selection;

use crate::config::{Options, SpriteSettings};
use crate::model::{Diagnostic, Rect, Size};
use crate::support::names;
use crate::{decode, import};

/// A sprite as it is known before decoding. That of a plain file owns no memory, which thousands of them would show.
#[derive(Clone)]
pub(crate) struct Source<'a> {
    /// The path inside the input folder, which globs match.
    path: Cow<'a, str>,
    /// Whether the name is the path without its extension.
    is_name_trimmed: bool,
    file: &'a SourceFile,
    /// Its file's place among those of the probe.
    file_index: u32,
    part: Part,
    settings: Option<Box<SpriteSettings>>,
    pub size: Size,
    /// Of all that decides its pixels.
    pub hash: u128,
}

/// Which of its file's pixels a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Whole,
    /// All but the frame of a nine-patch.
    Inside(Rect),
    Cell(Rect),
    Island(u32, Rect),
    Frame(u32),
    Region(u32),
}

impl Source<'_> {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        if self.is_name_trimmed { self.path_stem() } else { &self.path }
    }

    fn path_stem(&self) -> &str {
        match self.part {
            Part::Whole => self.file.stem(),
            Part::Region(_) if self.is_name_trimmed => decode::without_extension(&self.path),
            _ => names::without_png(&self.path),
        }
    }

    /// Whether the name ends in the extension of a file that is no PNG.
    pub fn has_other_extension(&self) -> bool {
        !self.is_name_trimmed && self.path_stem() != names::without_png(&self.path)
    }

    /// The name without its extension.
    pub fn stem(&self) -> &str {
        if self.is_name_trimmed { names::without_png(self.name()) } else { self.path_stem() }
    }

    /// What a glob may call it: its path or its file's, with the extension or without, or the name that its number
    /// follows.
    pub fn aliases(&self) -> Vec<&str> {
        let mut aliases = Vec::new();
        self.file.add_aliases(&self.path, self.path_stem(), &mut aliases);
        if !matches!(self.part, Part::Whole | Part::Region(_)) {
            self.file.add_aliases(&self.file.path, self.file.stem(), &mut aliases);
        }
        aliases
    }

    pub fn settings(&self) -> &SpriteSettings {
        static NONE: LazyLock<SpriteSettings> = LazyLock::new(SpriteSettings::default);
        self.settings.as_deref().unwrap_or(&NONE)
    }

    pub fn file(&self) -> &SourceFile {
        self.file
    }

    /// Whether a grid may be laid over its file.
    pub fn is_from_sheet(&self) -> bool {
        matches!(self.part, Part::Whole | Part::Cell(_) | Part::Island(..)) && self.file.kind().is_some()
    }

    /// Whether it comes from an existing atlas.
    pub fn is_region(&self) -> bool {
        matches!(self.part, Part::Region(_))
    }

    pub fn page_facts(&self) -> Option<&import::PageFacts> {
        self.file.page().map(|page| &page.facts)
    }

    fn is_one_of_several(&self) -> bool {
        !matches!(self.part, Part::Whole | Part::Inside(_))
    }

    /// How a message names the source.
    pub fn label(&self) -> String {
        match self.is_one_of_several() {
            true => format!("{} (region `{}`)", self.file.file.display(), self.path),
            false => self.file.file.display().to_string(),
        }
    }

    pub fn fault(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        let fault = cause.into().in_file(&self.file.file);
        if self.is_one_of_several() { fault.of_region(&self.path) } else { fault.of_sprite(&self.path) }
    }

    /// The pixels that decoding and scaling will make, those of its maps included.
    pub fn pixels(&self, options: &Options) -> u64 {
        let scaled: u64 = options.factors().map(|factor| self.size.scaled(factor).area()).sum();
        scaled.max(self.size.area()) * (1 + options.map.len() as u64)
    }
}

/// By its text, which is the same on every machine.
fn hash_with(hash: u128, more: impl Debug) -> u128 {
    hash ^ xxh3_128_with_seed(format!("{more:?}").as_bytes(), hash as u64)
}
