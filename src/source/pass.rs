//! One pass over the files of an atlas: how it reads each file, and what it has found.

use std::collections::HashMap;

use super::maps::MapNames;
use super::totals::Totals;
use super::{SharedReads, Source, SourceFile};
use crate::config::{Options, RuleSet, SpriteSettings};
use crate::decode::Tag;
use crate::model::{ColorKey, Cutting, Diagnostic};

/// What reading some files has found.
#[derive(Default)]
pub(super) struct ProbeResult<'a> {
    pub sources: Vec<Source<'a>>,
    /// The animations that the files themselves define.
    pub tags: Vec<FileTag>,
    /// An error for each file or region that cannot be packed.
    pub faults: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// The paths of the animated PNGs of which only the still image is read.
    pub animated_pngs: Vec<&'a str>,
    /// The paths of the files whose colours are not sRGB, and are not converted.
    pub unconverted_files: Vec<&'a str>,
    /// The rules' globs for layers that have matched in a file.
    pub matched_layer_globs: Vec<String>,
    /// The rules' globs for layers that have matched nothing in a file. They may have matched in another.
    pub unmatched_layer_globs: Vec<String>,
}

/// An animation that a file defines as a range of its frames, and which file that is.
pub(super) struct FileTag {
    pub file_index: u32,
    pub tag: Tag,
    /// How many layers or slices the file is split into. Each has the animation.
    pub part_count: u32,
}

impl ProbeResult<'_> {
    /// Appends what other files have given.
    pub fn absorb(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.tags.extend(other.tags);
        self.faults.extend(other.faults);
        self.warnings.extend(other.warnings);
        self.animated_pngs.extend(other.animated_pngs);
        self.unconverted_files.extend(other.unconverted_files);
        self.matched_layer_globs.extend(other.matched_layer_globs);
        self.unmatched_layer_globs.extend(other.unmatched_layer_globs);
    }
}

/// One pass over the files of an atlas, which reads either the sprites or one kind of their maps.
#[derive(Clone, Copy)]
pub(super) struct Pass<'p> {
    pub options: &'p Options,
    pub rules: &'p RuleSet,
    pub shared_reads: Option<&'p SharedReads>,
    pub totals: &'p Totals,
    pub map_names: &'p MapNames<'p>,
    /// The index in the options of the kind of map that this pass reads, or `None` if it reads the sprites.
    pub map_kind: Option<usize>,
    /// The files of the sprites that are split, by their stems. The map of one is split as it is.
    pub split_files: &'p HashMap<&'p str, &'p SourceFile>,
}

impl Pass<'_> {
    /// Whether this pass reads the sprites, rather than maps.
    pub fn is_for_sprites(self) -> bool {
        self.map_kind.is_none()
    }

    /// Whether the file or region with this stem belongs to this pass.
    pub fn covers(self, stem: &str) -> bool {
        self.map_names.kind_of(stem) == self.map_kind
    }

    /// What the rules say about how to read a file, with the `split` that it ends up with.
    pub fn settings_of(self, file: &SourceFile) -> SpriteSettings {
        let Some(kind) = self.map_kind else {
            let settings = file.reading_settings(self.rules);
            return SpriteSettings { split: settings.split.or(Some(self.options.split)), ..settings };
        };
        let stem = file.picture_stem(self.options);
        match self.split_files.get(&stem[..stem.len() - self.options.map[kind].suffix.len()]) {
            Some(sprite_file) => Self { map_kind: None, ..self }.settings_of(sprite_file),
            None => SpriteSettings { split: None, ..file.reading_settings(self.rules) },
        }
    }

    /// The colour key of a file with these settings. Maps hold numbers rather than colours, so they have none.
    pub fn color_key(self, settings: &SpriteSettings) -> ColorKey {
        if self.is_for_sprites() { settings.color_key.unwrap_or(self.options.color_key) } else { ColorKey::None }
    }

    /// How a file with these settings is sliced. Maps are not, since they are later cut as their sprites are.
    pub fn cutting(self, settings: &SpriteSettings) -> Cutting {
        match settings.slice.or(self.options.slice) {
            Some(slice) if self.is_for_sprites() => slice.0,
            _ => Cutting::None,
        }
    }
}
