//! The state of a batch's files, as hashes of their names, sizes and times. No art is read for it.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::output::{Manifest, OutputFolder};
use crate::run::{AtlasConfig, Batch};
use crate::source::{self, Listing, Selection};

/// Hashes that change whenever the config, the art or the outputs of a batch do.
pub(super) struct Stamps {
    /// The hash of the config's text. There is none while the file is missing.
    pub config: Option<u64>,
    /// The inputs of each table.
    pub tables: Vec<InputStamp>,
    pub outputs: u64,
    /// The files and folders whose changes matter.
    pub roots: BTreeSet<PathBuf>,
}

/// The state of one table's inputs.
#[derive(Default, PartialEq, Eq)]
pub(super) struct InputStamp {
    hash: u64,
    art_files: usize,
}

impl Stamps {
    /// Looks at all files of the batch.
    pub fn take(batch: &Batch) -> Self {
        let mut roots = BTreeSet::new();
        if let Some(config_file) = batch.owner.config_file() {
            roots.insert(config_file.to_owned());
        }
        let tables = batch.configs.iter().map(|table| of_inputs(table, &mut roots)).collect();
        roots.extend(output_folders(batch).into_iter().map(Path::to_owned));
        Self { config: of_config(batch), tables, outputs: of_outputs(batch), roots }
    }

    /// How many files of art there are.
    pub fn art_files(&self) -> usize {
        self.tables.iter().map(|table| table.art_files).sum()
    }
}

/// Hashes the text of the config file. Its time would miss a quick second save, and nothing else reads it again.
pub(super) fn of_config(batch: &Batch) -> Option<u64> {
    Some(hash_of(fs::read(batch.owner.config_file().filter(|file| file.is_file())?).ok()?))
}

/// Looks at the inputs of one table, and adds the paths that must be watched for them to `roots`.
fn of_inputs(table: &AtlasConfig, roots: &mut BTreeSet<PathBuf>) -> InputStamp {
    let settings = &table.settings;
    roots.extend(settings.named_paths().map(Path::to_owned));
    let mut stamp = InputStamp { hash: of_files(settings.named_paths().filter(|path| !path.is_dir())), art_files: 0 };
    let no_outputs = BTreeSet::new();
    let listing = source::discover(settings, &Selection::new(settings).unwrap_or_default(), &no_outputs);
    let with_overlays =
        |mut listing: Listing| listing.lay_over(settings, &settings.options, &no_outputs).map(|()| listing);
    let more = match listing.and_then(with_overlays) {
        Ok(listing) => {
            roots.extend(listing.other_inputs.iter().cloned());
            stamp.art_files = listing.files.len();
            let others = listing.other_inputs.iter().map(PathBuf::as_path);
            of_files(listing.files.iter().map(|found| &*found.disk_path).chain(others))
                ^ hash_of((&listing.warnings, listing.broken_links.len(), listing.other_images.len()))
        }
        Err(error) => hash_of(error.to_string()),
    };
    stamp.hash = hash_of([stamp.hash, more]);
    stamp
}

fn output_folders(batch: &Batch) -> BTreeSet<&Path> {
    batch.configs.iter().flat_map(|table| table.settings.output_folders()).collect()
}

/// Hashes the state of the output folders: the manifests, the files that they list, and the names of the others.
pub(super) fn of_outputs(batch: &Batch) -> u64 {
    let mut hashes = Vec::new();
    for folder in output_folders(batch) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        hashes.push(entries.map(|entry| hash_of(entry.file_name())).fold(0, u64::wrapping_add));
        for atlas in OutputFolder::read(folder).written {
            let manifest = Manifest::read(folder, &atlas).unwrap_or_default();
            let paths =
                manifest.entries().into_iter().map(|entry| entry.path.clone()).chain([Manifest::file_name(&atlas)]);
            hashes.push(of_files(paths.map(|path| folder.join(path))));
        }
    }
    hash_of(hashes)
}

/// Hashes the names, sizes and times of these files. Their order plays no part.
fn of_files(paths: impl Iterator<Item = impl AsRef<Path>>) -> u64 {
    let mut sum = 0u64;
    for path in paths {
        let state = fs::metadata(&path).ok().map(|file| (file.len(), file.modified().ok(), last_change(&file)));
        sum = sum.wrapping_add(hash_of((path.as_ref(), state)));
    }
    sum
}

/// A value that changes with any change to the file, even where a copy keeps its time or only its permissions change.
#[cfg(unix)]
fn last_change(file: &Metadata) -> impl Hash + use<> {
    use std::os::unix::fs::MetadataExt;
    (file.ino(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn last_change(file: &Metadata) -> impl Hash + use<> {
    file.created().ok()
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
