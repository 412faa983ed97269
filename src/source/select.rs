//! Which files of the inputs are art: by their types, and by the globs that include and exclude.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use super::maps::split_suffix;
use super::{Listing, SourceFile};
use crate::config::{Globs, Options, Settings};
use crate::model::{Diagnostic, InputType, MapKind};
use crate::support::names;

/// For a table, and for those of its subfolders that have options of their own.
#[derive(Default)]
pub(crate) struct Selection {
    table: FileFilter,
    subfolders: HashMap<String, FileFilter>,
}

pub(super) struct FileFilter {
    pub types: Vec<InputType>,
    maps: Vec<MapKind>,
    excludes: Globs,
    includes: Globs,
    /// Each glob of `includes`, and whether it has matched.
    uses: Vec<(String, AtomicBool)>,
}

/// A path as sprite names have it, and the same inside its input folder. A glob may match either.
#[derive(Clone, Copy)]
pub(super) struct InputPath<'a> {
    pub whole: &'a str,
    pub prefix_length: usize,
}

impl<'a> InputPath<'a> {
    pub fn plain(whole: &'a str) -> Self {
        Self { whole, prefix_length: 0 }
    }

    fn inner(self) -> &'a str {
        &self.whole[self.prefix_length..]
    }

    /// The numbers of the globs that match.
    fn matches(self, globs: &Globs) -> Vec<usize> {
        let mut numbers = Vec::new();
        globs.find(self.whole, &mut numbers);
        if self.prefix_length > 0 {
            globs.find(self.inner(), &mut numbers);
        }
        numbers
    }
}

impl Selection {
    pub fn new(settings: &Settings) -> Result<Self, Diagnostic> {
        let mut subfolders = HashMap::new();
        for subfolder in &settings.subfolders {
            subfolders.insert(subfolder.folder.clone(), FileFilter::new(&subfolder.settings.options)?);
        }
        Ok(Self { table: FileFilter::new(&settings.options)?, subfolders })
    }

    pub(super) fn sieve(&self, path: InputPath) -> &FileFilter {
        let subfolder = names::top_folder(path.inner()).filter(|_| !self.subfolders.is_empty());
        subfolder.and_then(|folder| self.subfolders.get(folder)).unwrap_or(&self.table)
    }

    /// For a file or a region that the user has named, whatever its type.
    pub(super) fn admits(&self, path: &str) -> bool {
        let sieve = self.sieve(InputPath::plain(path));
        let is_map_of_included = |sprite: &str| sieve.includes(InputPath::plain(&format!("{sprite}.png")));
        !sieve.excludes(InputPath::plain(path))
            && (sieve.includes(InputPath::plain(path)) || sieve.sprite_of_map(path).is_some_and(is_map_of_included))
    }

    /// A map goes with its sprite: it is packed if that is, whatever `include` says, and excluded along with it.
    pub(super) fn let_maps_follow(&self, listing: &mut Listing) {
        let (spare, excluded) = (std::mem::take(&mut listing.spare_maps), std::mem::take(&mut listing.excluded));
        if spare.is_empty() && excluded.is_empty() {
            return;
        }
        let packed: HashSet<String> = listing.files.iter().map(|file| bare_stem(&file.path).to_owned()).collect();
        let excluded: HashSet<&str> = excluded.iter().map(|path| bare_stem(path)).collect();
        let is_map_of = |file: &SourceFile, test: &dyn Fn(&str) -> bool| {
            let sieve = self.sieve(InputPath { whole: &file.path, prefix_length: file.prefix_length });
            sieve.sprite_of_map(&file.path).is_some_and(test)
        };
        listing.files.retain(|file| !is_map_of(file, &|sprite| excluded.contains(sprite) && !packed.contains(sprite)));
        listing.files.extend(spare.into_iter().filter(|file| is_map_of(file, &|sprite| packed.contains(sprite))));
    }

    /// The globs of `include` that have matched nothing so far.
    pub(super) fn unused_includes(&self) -> Vec<&str> {
        let with_use = |used: bool| -> BTreeSet<&str> {
            let all = self.subfolders.values().chain([&self.table]).flat_map(|sieve| &sieve.uses);
            all.filter(|(_, flag)| flag.load(Ordering::Relaxed) == used).map(|(glob, _)| glob.as_str()).collect()
        };
        with_use(false).difference(&with_use(true)).copied().collect()
    }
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
            excludes: Globs::new(&options.exclude)?,
            includes: Globs::new(&options.include)?,
            uses: options.include.iter().map(|glob| (glob.clone(), AtomicBool::new(false))).collect(),
        })
    }

    pub fn excludes(&self, path: InputPath) -> bool {
        !path.matches(&self.excludes).is_empty()
    }

    pub fn includes(&self, path: InputPath) -> bool {
        let numbers = path.matches(&self.includes);
        for &number in &numbers {
            self.uses[number].1.store(true, Ordering::Relaxed);
        }
        self.uses.is_empty() || !numbers.is_empty()
    }

    pub fn has_maps(&self) -> bool {
        !self.maps.is_empty()
    }

    /// `hero` for `hero_n.png`, if that is named as a map.
    pub fn sprite_of_map<'a>(&self, path: &'a str) -> Option<&'a str> {
        split_suffix(bare_stem(path), &self.maps).map(|(_, sprite)| sprite)
    }
}

/// Without the extension, and without the mark of a nine-patch.
pub(super) fn bare_stem(path: &str) -> &str {
    names::strip_ending(path, ".9.png").unwrap_or(names::split_extension(path).0)
}
