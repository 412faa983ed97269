//! Turns inputs into named sprites, in three steps. [`discover`] finds the files, [`probe`] finds the sprites that each
//! file holds, and [`OpenFiles::decode`] decodes each file once for all of its sprites.

pub(crate) mod animation;
mod canvas;
mod discover;
mod file;
pub(crate) mod hints;
mod inherited;
mod listing;
mod litter;
mod maps;
mod open;
mod overlay;
mod pass;
mod probe;
mod read;
mod rename;
mod select;
mod shared_reads;
mod shared_search;
mod sheet;
mod totals;
mod walk;
mod warnings;

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::{Arc, LazyLock};

use xxhash_rust::xxh3::xxh3_128_with_seed;

pub(crate) use canvas::Canvas;
pub(crate) use discover::discover;
pub(crate) use file::SourceFile;
pub(crate) use inherited::inherit_alpha;
pub(crate) use listing::Listing;
pub(crate) use maps::MapSources;
pub(crate) use open::OpenFiles;
pub(crate) use probe::{Probe, ProbeSettings, mark_used_rules, probe};
pub(crate) use rename::rename_refused;
pub(crate) use select::{Selection, unused_exclude_warning};
use shared_reads::ReadImage;
pub(crate) use shared_reads::SharedReads;
pub(crate) use shared_search::SharedSearch;

use crate::config::{Options, SpriteSettings};
use crate::decode;
pub(crate) use crate::import::Inherited;
use crate::import::PageFacts;
use crate::model::{Diagnostic, InputType, Rect, Size};
use crate::support::names;

/// A sprite as it is known before decoding: its name, size and settings, and where its pixels are.
///
/// The source of a plain image file allocates nothing, which matters when there are thousands.
#[derive(Clone)]
pub(crate) struct Source<'a> {
    /// The sprite's path inside the input folder, which globs match. Cells and frames have a made-up one, such as
    /// `run_3.png`.
    path: Cow<'a, str>,
    /// Whether the sprite's name is its path without the extension, rather than the whole path.
    is_name_trimmed: bool,
    /// The file that holds the pixels.
    file: &'a SourceFile,
    /// The index of `file` among the files that were probed.
    file_index: u32,
    /// Which of the file's pixels are the sprite.
    part: Part,
    /// What the file and the rules say about the sprite, if anything.
    settings: Option<Box<SpriteSettings>>,
    /// The file's shapes, if the sprite is drawn anew from those at each scale.
    drawing: Option<Arc<ReadImage>>,
    /// The size before trimming and scaling.
    pub size: Size,
    /// A hash of everything that decides the sprite's pixels.
    pub hash: u128,
}

/// Which of its file's pixels a source is. The `Debug` text goes into the source's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// The whole image.
    Whole,
    /// A nine-patch without the frame that holds its marks.
    Inside(Rect),
    /// One cell of a grid.
    Cell(Rect),
    /// One group of touching pixels, with its number and its bounding box.
    Island(u32, Rect),
    /// One frame of an animated file, counted from 0.
    Frame(u32),
    /// One layer or slice of a file that is split, as an index among those, and its frame if the file has several.
    Split(u32, Option<u32>),
    /// One region of an existing atlas, as an index into [`SourceFile::regions`].
    Region(u32),
}

impl Source<'_> {
    /// The sprite's path inside the input folder, with its extension.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// For a layer or a slice, its path inside the file, as in `armour/helmet`.
    fn path_in_file(&self) -> Option<&str> {
        let Part::Split(_, frame) = self.part else { return None };
        let path = &self.path_stem()[self.file.stem().len() + 1..];
        if frame.is_some() { path.rsplit_once('_').map(|(path, _)| path) } else { Some(path) }
    }

    /// The sprite's name in the atlas: its path, without the extension if names are trimmed.
    pub fn name(&self) -> &str {
        if self.is_name_trimmed { self.path_stem() } else { &self.path }
    }

    /// The sprite's path without its extension.
    fn path_stem(&self) -> &str {
        match self.part {
            Part::Whole => self.file.stem(),
            Part::Region(_) if self.is_name_trimmed => decode::without_image_extension(&self.path),
            _ => names::without_png(&self.path),
        }
    }

    /// Whether the sprite's name ends in an image's extension other than `.png`.
    pub fn has_other_extension(&self) -> bool {
        !self.is_name_trimmed && self.path_stem() != names::without_png(&self.path)
    }

    /// The sprite's name without its extension.
    pub fn stem(&self) -> &str {
        if self.is_name_trimmed { names::without_png(self.name()) } else { self.path_stem() }
    }

    /// All the names by which a glob can match the sprite: its own path and that of its file, each with the extension,
    /// without it, and without a final number.
    pub fn aliases(&self) -> Vec<&str> {
        let mut aliases = Vec::new();
        self.file.add_aliases(&self.path, self.path_stem(), &mut aliases);
        if !matches!(self.part, Part::Whole | Part::Region(_)) {
            self.file.add_aliases(&self.file.path, self.file.stem(), &mut aliases);
        }
        aliases
    }

    /// What the sprite's file and the rules say about it. The atlas's options cover the rest.
    pub fn settings(&self) -> &SpriteSettings {
        static EMPTY: LazyLock<SpriteSettings> = LazyLock::new(SpriteSettings::default);
        self.settings.as_deref().unwrap_or(&EMPTY)
    }

    pub fn settings_mut(&mut self) -> &mut SpriteSettings {
        self.settings.get_or_insert_default()
    }

    /// Whether the sprite is all of an image file of this type.
    pub fn is_whole_file_of(&self, kind: InputType) -> bool {
        self.part == Part::Whole && self.file.input_type() == Some(kind)
    }

    /// Puts the sprite on an exact page, as a rule with `lossless` would.
    pub fn make_lossless(&mut self) {
        self.settings_mut().lossless = Some(true);
    }

    /// The file that the sprite comes from.
    #[cfg(feature = "cli")]
    pub fn file(&self) -> &SourceFile {
        self.file
    }

    /// Whether the sprite comes from an image file that is sliced or could be. Frames, layers, nine-patches, regions and
    /// images in memory do not.
    #[cfg(feature = "cli")]
    pub fn is_from_sheet(&self) -> bool {
        matches!(self.part, Part::Whole | Part::Cell(_) | Part::Island(..)) && self.file.input_type().is_some()
    }

    /// Whether the sprite comes from an existing atlas.
    pub fn is_region(&self) -> bool {
        matches!(self.part, Part::Region(_))
    }

    /// What the data file says about the sprite's page, if the sprite comes from an existing atlas.
    pub fn page_facts(&self) -> Option<&PageFacts> {
        self.file.page().map(|page| &page.facts)
    }

    /// Whether the sprite's file can hold other sprites too, so that a message must name both file and sprite.
    fn shares_its_file(&self) -> bool {
        !matches!(self.part, Part::Whole | Part::Inside(_))
    }

    /// How a message names the sprite: by its file, and by its own path too if the file holds others.
    pub fn label(&self) -> String {
        let file = self.file.disk_path.display();
        if self.shares_its_file() { format!("{file} (region `{}`)", self.path) } else { file.to_string() }
    }

    /// Marks a diagnostic as being about this sprite and its file.
    pub fn locate(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        let fault = cause.into().in_file(&self.file.disk_path);
        if self.shares_its_file() { fault.of_region(&self.path) } else { fault.of_sprite(&self.path) }
    }

    /// How many pixels decoding and scaling the sprite will make, those of its maps included.
    pub fn pixel_cost(&self, options: &Options) -> u64 {
        let own_scale = self.settings().own_scale();
        let at_all_scales: u64 = options.factors().map(|factor| self.size.scaled(factor * own_scale).area()).sum();
        let images = 1 + options.map.len() as u64;
        at_all_scales.max(self.size.area()) * images
    }
}

/// Mixes a value into a hash. It uses the value's `Debug` text, which is the same on every machine.
fn hash_with(hash: u128, value: impl Debug) -> u128 {
    hash ^ xxh3_128_with_seed(format!("{value:?}").as_bytes(), hash as u64)
}
