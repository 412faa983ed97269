//! How to run, as opposed to what to make.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::MemoryCaches;
use crate::config::Options;
use crate::model::SharedFile;
use crate::model::{Callback, ProgressReporter};
use crate::pipeline::BuildOutput;
use crate::support::disk_cache::DiskCache;
use crate::support::files;

/// The flags of a run, and what its caller wants to be told.
#[derive(Clone, Default)]
pub(crate) struct RunOptions {
    /// Ignore the cache, and replace the files in the way.
    pub force: bool,
    /// Neither read nor write the block cache on the disk.
    pub no_cache: bool,
    /// The cache folder of a build script, unless the user has named one.
    pub own_cache_folder: Option<PathBuf>,
    /// Start kept layouts afresh.
    pub repack: bool,
    /// Write nothing, and only report what would change.
    pub check: bool,
    /// Fail, and write nothing, where there is a warning.
    pub deny_warnings: bool,
    /// Whether nothing in the output folder is a user's, as in Cargo's `OUT_DIR`.
    pub owns_folder: bool,
    /// The number of threads, or 0 for one on each core.
    pub threads: usize,
    pub progress: Option<Callback>,
    /// What a live build keeps in memory for its next run.
    pub memory: Option<Arc<MemoryCaches>>,
    pub observer: Option<Arc<dyn Observer>>,
}

impl RunOptions {
    /// The block cache on the disk, if the run is to use one.
    pub(super) fn blocks_on_disk(&self) -> Option<DiskCache> {
        if self.no_cache || self.force {
            return None;
        }
        let folder = files::named_cache_folder().or(self.own_cache_folder.clone()).or_else(files::cache_folder)?;
        Some(DiskCache::new(&folder, self.check))
    }

    /// What reports the progress of one atlas.
    pub(super) fn progress_reporter<'a>(&'a self, atlas: &'a str) -> ProgressReporter<'a> {
        ProgressReporter { atlas, callback: self.progress.as_ref() }
    }
}

/// Someone who wants to see each atlas in full as it is built, as the editor does.
pub(crate) trait Observer: Send + Sync {
    /// Whether it has already seen this state of the atlas. If not, the atlas is built even if its files are up to date.
    fn has_seen(&self, atlas: &BuiltAtlas) -> bool;

    /// Shows it an atlas that has been built, and whose files are about to be written.
    fn see(&self, atlas: &BuiltAtlas, output: &BuildOutput, shared_files: &[SharedFile]);

    /// Tells it the keys of the atlases that still exist.
    fn keep_only(&self, keys: &HashSet<PathBuf>);
}

/// Identifies an atlas, and the state of its art and settings, to an [`Observer`].
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "the only observer is the editor"))]
pub(crate) struct BuiltAtlas<'a> {
    /// It tells the atlas from every other, also from one run to the next.
    pub key: &'a Path,
    pub name: &'a str,
    pub target: Option<&'a str>,
    /// The name of its table in the config.
    pub table: &'a str,
    /// The subfolder of the inputs that it is made from, if its table has `per-folder`.
    pub subfolder: Option<&'a str>,
    pub options: &'a Options,
    pub fingerprint: Option<u128>,
}
