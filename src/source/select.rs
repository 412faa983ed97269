//! Decides which files of the inputs are art: by their types, and by the globs of `include` and `exclude`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use super::maps::split_map_suffix;
use super::{Listing, SourceFile};
use crate::config::{Globs, Options, Settings};
use crate::model::{Diagnostic, InputType, MapKind};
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
    excludes: Globs,
    includes: Globs,
    /// One entry for each glob of `includes`, in the same order.
    include_usage: Vec<GlobUsage>,
}

/// A glob as the user wrote it, and whether any file has matched it so far.
struct GlobUsage {
    glob: String,
    has_matched: AtomicBool,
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
    fn matching_globs(self, globs: &Globs) -> Vec<usize> {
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
        let packed: HashSet<String> = listing.files.iter().map(|file| bare_stem(&file.path).to_owned()).collect();
        let excluded: HashSet<&str> = excluded_paths.iter().map(|path| bare_stem(path)).collect();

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

    /// The globs of `include` that have matched nothing so far, in any of the filters.
    pub(super) fn unused_includes(&self) -> Vec<&str> {
        let mut used = BTreeSet::new();
        let mut unused = BTreeSet::new();
        for filter in self.subfolders.values().chain([&self.table]) {
            for usage in &filter.include_usage {
                let set = if usage.has_matched.load(Ordering::Relaxed) { &mut used } else { &mut unused };
                set.insert(usage.glob.as_str());
            }
        }
        unused.difference(&used).copied().collect()
    }
}

impl Default for FileFilter {
    fn default() -> Self {
        Self::new(&Options::default()).expect("the defaults have no globs")
    }
}

impl FileFilter {
    fn new(options: &Options) -> Result<Self, Diagnostic> {
        let unmatched = |glob: &String| GlobUsage { glob: glob.clone(), has_matched: AtomicBool::new(false) };
        Ok(Self {
            types: options.input_types.clone(),
            maps: options.map.clone(),
            excludes: Globs::new(&options.exclude)?,
            includes: Globs::new(&options.include)?,
            include_usage: options.include.iter().map(unmatched).collect(),
        })
    }

    /// Whether a glob of `exclude` matches the path.
    pub fn excludes(&self, path: InputPath) -> bool {
        !path.matching_globs(&self.excludes).is_empty()
    }

    /// Whether `include` is empty or one of its globs matches the path. The globs that match are marked as used.
    pub fn includes(&self, path: InputPath) -> bool {
        let matching = path.matching_globs(&self.includes);
        for &index in &matching {
            self.include_usage[index].has_matched.store(true, Ordering::Relaxed);
        }
        self.include_usage.is_empty() || !matching.is_empty()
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
