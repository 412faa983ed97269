//! The files that a run must never replace or delete, because some table reads them or would if it had no fault.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::AtlasConfig;
use super::atlas_config::{FoundArt, list_art};
use crate::config::Settings;
use crate::source::{Listing, Selection};
use crate::support::files;

/// The inputs of a run, besides the art that was found for its atlases.
#[derive(Default)]
pub(super) struct ProtectedFiles {
    pub paths: Vec<PathBuf>,
}

impl ProtectedFiles {
    /// Adds a file and, if it is a link, its target.
    pub fn add_file(&mut self, file: &Path) {
        self.paths.extend([file.to_owned(), files::resolve(file)]);
    }

    /// Adds what a table reads. `found` is its art, unless the search for that has failed.
    pub fn add_config(&mut self, config: &AtlasConfig, found: Option<&FoundArt>, outputs: &BTreeSet<PathBuf>) {
        for path in config.settings.named_paths() {
            self.add_file(path);
        }
        match found {
            Some(found) => self.add_listing(&found.listing),
            None => self.add_inputs_one_by_one(&config.settings, outputs),
        }
    }

    fn add_listing(&mut self, listing: &Listing) {
        self.paths.extend(listing.files.iter().map(|found| found.disk_path.to_path_buf()));
        self.paths.extend(listing.other_inputs.iter().chain(&listing.replaced_files).cloned());
    }

    /// Adds what can be found of each input alone, so that one faulty input leaves the others protected.
    fn add_inputs_one_by_one(&mut self, settings: &Settings, outputs: &BTreeSet<PathBuf>) {
        let selection = Selection::new(settings).unwrap_or_default();
        let list = |input: &Path, selection: &Selection| {
            let alone =
                Settings { inputs: vec![input.to_owned()], options: settings.options.clone(), ..Settings::default() };
            list_art(&alone, selection, outputs)
        };
        for input in settings.inputs.iter().chain(&settings.options.overlay) {
            let listing = match (list(input, &selection), input.parent()) {
                // A data file that cannot be read may name any image near it as its page.
                (Err(_), Some(folder)) if input.is_file() => list(&files::resolve(folder), &Selection::default()),
                (listing, _) => listing,
            };
            self.add_listing(&listing.unwrap_or_default());
        }
    }
}
