//! Decides which files of the inputs are art: by their types, and by the globs of `include` and `exclude`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use super::maps::split_map_suffix;
use super::{Listing, SourceFile};
use crate::config::{Globs, Options, Settings};
use crate::model::{Diagnostic, InputType, MapKind, diagnostic, setting};
use crate::support::names;

/// The filters that choose a table's files: its own, and one for each subfolder that has options of its own.
#[derive(Default)]
pub(crate) struct Selection {
    table: FileFilter,
    /// The subfolders' filters, by the name of the folder.
    subfolders: HashMap<String, FileFilter>,
}

/// The options that decide which files are packed, with their globs compiled.
pub(super) struct FileFilter {
    /// The types of image that are asked for.
    pub types: Vec<InputType>,
    /// The declared kinds of map, whose suffixes mark a file as a map.
    maps: Vec<MapKind>,
    excludes: TrackedGlobs,
    includes: TrackedGlobs,
}

/// The globs of one option, which record whether any file has matched each so far.
struct TrackedGlobs {
    globs: Globs,
    /// The globs as the user wrote them.
    texts: Vec<String>,
    has_matched: Vec<AtomicBool>,
}

impl TrackedGlobs {
    fn new(texts: &[String]) -> Result<Self, Diagnostic> {
        let has_matched = texts.iter().map(|_| AtomicBool::new(false)).collect();
        Ok(Self { globs: Globs::new(texts)?, texts: texts.to_vec(), has_matched })
    }

    /// Whether any glob matches the path. Those that do are marked as used.
    fn matches(&self, path: InputPath) -> bool {
        let matching = path.matching_globs(&self.globs);
        for &index in &matching {
            self.has_matched[index].store(true, Ordering::Relaxed);
        }
        !matching.is_empty()
    }
}

/// A path as sprite names have it. A glob may match it with or without the name that `prefix-folder` puts before it.
#[derive(Clone, Copy)]
pub(super) struct InputPath<'a> {
    /// The path with the prefix.
    pub whole: &'a str,
    /// The length of the prefix in bytes, or 0.
    pub prefix_length: usize,
}

impl<'a> InputPath<'a> {
    fn unprefixed(whole: &'a str) -> Self {
        Self { whole, prefix_length: 0 }
    }

    fn without_prefix(self) -> &'a str {
        &self.whole[self.prefix_length..]
    }

    /// The indexes of the globs that match the path, with its prefix or without.
    pub fn matching_globs(self, globs: &Globs) -> Vec<usize> {
        let mut indexes = Vec::new();
        globs.find(self.whole, &mut indexes);
        if self.prefix_length > 0 {
            globs.find(self.without_prefix(), &mut indexes);
        }
        indexes
    }
}

impl Selection {
    /// Compiles the globs of a table and of its subfolders.
    pub fn new(settings: &Settings) -> Result<Self, Diagnostic> {
        let mut subfolders = HashMap::new();
        for subfolder in &settings.subfolders {
            subfolders.insert(subfolder.folder.clone(), FileFilter::new(&subfolder.settings.options)?);
        }
        Ok(Self { table: FileFilter::new(&settings.options)?, subfolders })
    }

    /// The filter that applies to a path: that of its top folder if it has one, and otherwise the table's.
    pub(super) fn filter_for(&self, path: InputPath) -> &FileFilter {
        if !self.subfolders.is_empty()
            && let Some(folder) = names::top_folder(path.without_prefix())
            && let Some(filter) = self.subfolders.get(folder)
        {
            return filter;
        }
        &self.table
    }

    /// Whether the globs let through a region, or a file that is itself an input. Its type does not matter, since the
    /// user has named it.
    pub(super) fn admits(&self, path: &str) -> bool {
        let input_path = InputPath::unprefixed(path);
        let filter = self.filter_for(input_path);
        if filter.excludes(input_path) {
            return false;
        }
        let is_sprite_included = |stem: &str| filter.includes(InputPath::unprefixed(&format!("{stem}.png")));
        filter.includes(input_path) || filter.sprite_of_map(path).is_some_and(is_sprite_included)
    }

    /// Packs each map whose sprite is packed, whatever `include` says, and drops each map whose sprite is excluded.
    pub(super) fn keep_maps_with_their_sprites(&self, listing: &mut Listing) {
        let spare_maps = std::mem::take(&mut listing.spare_maps);
        let excluded_paths = std::mem::take(&mut listing.excluded);
        if spare_maps.is_empty() && excluded_paths.is_empty() {
            return;
        }
        let packed: HashSet<String> =
            listing.files.iter().flat_map(|file| stems_for_maps(&file.path)).map(str::to_owned).collect();
        let excluded: HashSet<&str> = excluded_paths.iter().flat_map(|path| stems_for_maps(path)).collect();

        let is_left_out = |sprite: &str| excluded.contains(sprite) && !packed.contains(sprite);
        listing.files.retain(|file| !self.sprite_of_map(file).is_some_and(is_left_out));
        for map in spare_maps {
            if self.sprite_of_map(&map).is_some_and(|sprite| packed.contains(sprite)) {
                listing.files.push(map);
            }
        }
    }

    /// The stem of the sprite that a file would belong to, if the file is named as a map.
    fn sprite_of_map<'f>(&self, file: &'f SourceFile) -> Option<&'f str> {
        let path = InputPath { whole: &file.path, prefix_length: file.prefix_length };
        self.filter_for(path).sprite_of_map(&file.path)
    }

    /// Warns of each glob that has matched nothing in any of the filters, and lists the excludes that have matched.
    pub(super) fn report_use_of_globs(&self, listing: &mut Listing) {
        for (glob, is_used) in self.use_of(|filter| &filter.includes) {
            if !is_used {
                listing.warnings.push(unused_include_warning(glob));
            }
        }
        for (glob, is_used) in self.use_of(|filter| &filter.excludes) {
            if is_used {
                listing.used_excludes.push(glob.to_owned());
            } else {
                listing.warnings.push(unused_exclude_warning(glob));
            }
        }
    }

    /// Each glob of one option, and whether it has matched in any of the filters.
    fn use_of(&self, option: fn(&FileFilter) -> &TrackedGlobs) -> BTreeMap<&str, bool> {
        let mut is_used = BTreeMap::new();
        for globs in self.subfolders.values().chain([&self.table]).map(option) {
            for (text, has_matched) in globs.texts.iter().zip(&globs.has_matched) {
                *is_used.entry(text.as_str()).or_default() |= has_matched.load(Ordering::Relaxed);
            }
        }
        is_used
    }
}

pub(super) fn unused_include_warning(glob: &str) -> Diagnostic {
    diagnostic!(UnusedInclude, "no image matches `{glob}` of {}", setting("include"))
}

pub(crate) fn unused_exclude_warning(glob: &str) -> Diagnostic {
    let fix = "write a path inside the input folder, or remove it";
    diagnostic!(UnusedExclude, "`{glob}` of {} leaves nothing out; {fix}", setting("exclude"))
}

impl Default for FileFilter {
    fn default() -> Self {
        Self::new(&Options::default()).expect("the defaults have no globs")
    }
}

impl FileFilter {
    fn new(options: &Options) -> Result<Self, Diagnostic> {
        Ok(Self {
            types: options.input_types.clone(),
            maps: options.map.clone(),
            excludes: TrackedGlobs::new(&options.exclude)?,
            includes: TrackedGlobs::new(&options.include)?,
        })
    }

    /// Whether a glob of `exclude` matches the path. The globs that match are marked as used.
    pub fn excludes(&self, path: InputPath) -> bool {
        self.excludes.matches(path)
    }

    /// Whether `include` is empty or one of its globs matches the path. The globs that match are marked as used.
    pub fn includes(&self, path: InputPath) -> bool {
        self.includes.texts.is_empty() || self.includes.matches(path)
    }

    /// Whether any kind of map is declared.
    pub fn has_maps(&self) -> bool {
        !self.maps.is_empty()
    }

    /// The stem of the sprite that a map would belong to: `hero` for `hero_n.png`, if `_n` is the suffix of a map.
    pub fn sprite_of_map<'a>(&self, path: &'a str) -> Option<&'a str> {
        split_map_suffix(bare_stem(path), &self.maps).map(|(_, sprite)| sprite)
    }
}

/// A path without its extension, and without the `.9` of a nine-patch.
pub(super) fn bare_stem(path: &str) -> &str {
    names::strip_ending(path, ".9.png").unwrap_or(names::split_extension(path).0)
}

/// The stems that the maps of an image may be named after. They differ for a `.9.png`, which need not be a nine-patch.
pub(super) fn stems_for_maps(path: &str) -> [&str; 2] {
    [bare_stem(path), names::split_extension(path).0]
}
