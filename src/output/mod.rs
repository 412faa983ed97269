//! The only code that writes or deletes files.

mod commit;
mod manifest;
mod staging;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use commit::{Changes, Destination};
pub(crate) use manifest::{Drawing, Entry, Manifest, OwnerMark, are_own_pages, atlases_in};
pub(crate) use staging::{clear_litter, write_files};

use crate::model::File;
use crate::support::files;

/// The files that a run reads, which it must never replace or delete.
pub(crate) struct Inputs<'a>(pub Vec<&'a Path>);

impl Inputs<'_> {
    /// The real paths of the inputs that could be one of `targets`. Resolving all of them would take too long.
    fn among(&self, targets: &[PathBuf]) -> HashSet<PathBuf> {
        let leaf = |path: &Path| path.file_name().map(|name| name.to_ascii_lowercase());
        let leaves: HashSet<Option<OsString>> = targets.iter().map(|target| leaf(target)).collect();
        let inputs = self.0.iter().filter(|input| !leaves.is_empty() && leaves.contains(&leaf(input)));
        inputs.map(|input| files::resolve(input)).collect()
    }
}
