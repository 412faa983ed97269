//! Which files of the inputs are art: by their types, and by the globs that include and exclude.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};

use super::maps::split_suffix;
use crate::config::{Globs, Options, Settings};
use crate::model::{Diagnostic, InputType, MapKind};
use crate::support::names;

/// For a table, and for those of its subfolders that have options of their own.
#[derive(Default)]
pub(crate) struct Selection {
    table: Sieve,
    subfolders: HashMap<String, Sieve>,
}

pub(super) struct Sieve {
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

    fn find_in(self, globs: &Globs, numbers: &mut Vec<usize>) {
        globs.find(self.whole, numbers);
        if self.prefix_length > 0 {
            globs.find(self.inner(), numbers);
        }
    }
}

impl Selection {
    pub fn new(settings: &Settings) -> Result<Self, Diagnostic> {
        let mut subfolders = HashMap::new();
        for subfolder in &settings.subfolders {
            subfolders.insert(subfolder.folder.clone(), Sieve::new(&subfolder.settings.options)?);
        }
        Ok(Self { table: Sieve::new(&settings.options)?, subfolders })
    }

    pub(super) fn sieve(&self, path: InputPath) -> &Sieve {
        let subfolder = names::top_folder(path.inner()).filter(|_| !self.subfolders.is_empty());
        subfolder.and_then(|folder| self.subfolders.get(folder)).unwrap_or(&self.table)
    }

    /// For a file or a region that the user has named, whatever its type.
    pub(super) fn admits(&self, path: &str) -> bool {
        let path = InputPath::plain(path);
        !self.sieve(path).excludes(path) && self.sieve(path).includes(path)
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

impl Default for Sieve {
    fn default() -> Self {
        Self::new(&Options::default()).expect("the defaults have no globs")
    }
}

impl Sieve {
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
        !self.matches(&self.excludes, path).is_empty()
    }

    pub fn includes(&self, path: InputPath) -> bool {
        let numbers = self.matches(&self.includes, path);
        for &number in &numbers {
            self.uses[number].1.store(true, Ordering::Relaxed);
        }
        self.uses.is_empty() || !numbers.is_empty()
    }

    /// A glob for a sprite's file is one for its maps too.
    fn matches(&self, globs: &Globs, path: InputPath) -> Vec<usize> {
        let mut numbers = Vec::new();
        path.find_in(globs, &mut numbers);
        if self.maps.is_empty() {
            return numbers;
        }
        let (stem, extension) = names::split_extension(path.inner());
        if let Some((_, sprite)) = split_suffix(stem, &self.maps) {
            let whole = &format!("{}{sprite}.{extension}", &path.whole[..path.prefix_length]);
            InputPath { whole, ..path }.find_in(globs, &mut numbers);
        }
        numbers
    }
}
