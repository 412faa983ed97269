//! One table of the config file, or the one `pack` command or `Packer`, and the atlases that its inputs make.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::config::{Settings, Subfolder};
use crate::export::Custom;
use crate::model::{Error, ErrorKind, Result, diagnostic};
use crate::output;
use crate::pipeline::CheckedSettings;
use crate::source::{self, Listing, Selection, SourceFile, hints};
use crate::support::names;
use crate::support::wording::suggestion;

/// The settings of one atlas or, with `per-folder`, of one atlas for each subfolder.
#[derive(Clone, Default)]
pub(crate) struct AtlasConfig {
    /// The name of its table, which `--only` takes.
    pub name: String,
    pub settings: Settings,
    /// The exporters that a program adds.
    pub closures: Vec<Custom>,
}

/// The files that were found in the inputs of an [`AtlasConfig`], divided among its atlases.
pub(super) struct FoundArt<'a> {
    pub config: &'a AtlasConfig,
    /// The config's own settings, and then those of each subfolder that has some.
    pub settings: Vec<CheckedSettings>,
    /// What else the search found. Its files of art have moved to `atlases`.
    pub listing: Listing,
    pub atlases: Vec<AtlasFiles>,
}

/// The files of art that make one atlas.
pub(super) struct AtlasFiles {
    pub name: String,
    /// Whether it is named after a subfolder of the inputs.
    pub is_subfolder: bool,
    /// Which of the settings of its [`FoundArt`] apply to it.
    pub settings_index: usize,
    pub files: Vec<SourceFile>,
}

impl AtlasConfig {
    /// Checks the config's own settings, and then those of each subfolder that has some.
    pub(super) fn check_settings(&self) -> Result<Vec<CheckedSettings>> {
        self.settings.all().map(|settings| CheckedSettings::new(settings, &self.closures)).collect()
    }

    /// Checks the settings and searches the inputs. `outputs` are the real paths of the folders that the run writes to.
    pub(super) fn find_art(&self, outputs: &BTreeSet<PathBuf>) -> Result<FoundArt<'_>> {
        let mut settings = self.check_settings()?;
        let mut listing = self.list(outputs)?;
        for checked in &mut settings {
            let guess = source::inherit_alpha(&listing.files, &mut checked.options);
            listing.warnings.extend(guess.filter(|guess| !listing.warnings.contains(guess)));
        }
        let files = std::mem::take(&mut listing.files);
        let name = settings[0].options.name.clone();
        let atlases = if settings[0].options.per_folder {
            divide_by_folder(files, &name, &self.settings.subfolders)
        } else {
            vec![AtlasFiles { name, is_subfolder: false, settings_index: 0, files }]
        };
        for atlas in &atlases {
            let options = &settings[atlas.settings_index].options;
            let hints = hints::warnings(&atlas.files, &listing.data_files, options);
            listing.warnings.extend(hints.into_iter().filter(|hint| !options.allows(hint)));
        }
        for (settings_index, Subfolder { folder, .. }) in (1..).zip(&self.settings.subfolders) {
            if atlases.iter().all(|atlas| atlas.settings_index != settings_index) {
                let hint = suggestion(folder, atlases.iter().map(|atlas| atlas.name.as_str()));
                listing
                    .warnings
                    .push(diagnostic!(UnusedFolder, "the folder `{folder}` has settings, but no sprites{hint}"));
            }
        }
        Ok(FoundArt { config: self, settings, listing, atlases })
    }

    /// Searches the inputs, and fails if they hold no art. `outputs` are as for [`Self::find_art`].
    pub fn list(&self, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
        let selection = Selection::new(&self.settings).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
        let mut listing = list_art(&self.settings, &selection, outputs)?;
        listing
            .warnings
            .extend(hints::skipped_images_warning(&listing.other_images, &self.settings.options.input_types));
        listing.refuse_if_empty(&self.settings)?;
        Ok(listing)
    }
}

impl FoundArt<'_> {
    /// The paths of the files of all its atlases.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.atlases.iter().flat_map(|atlas| &atlas.files).map(|file| &*file.disk_path)
    }
}

/// Lists what the inputs hold, without the pages that earlier runs have written among them.
pub(super) fn list_art(settings: &Settings, selection: &Selection, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
    let mut listing = source::discover(settings, selection, outputs)?;
    for folder in &listing.output_folders {
        let images = listing.files.iter().chain(&listing.other_images).map(|found| &*found.disk_path);
        let in_folder = images.filter(|file| file.parent() == Some(folder));
        let names: Vec<&str> = in_folder.filter_map(|file| file.file_name()?.to_str()).collect();
        let pages: HashSet<PathBuf> =
            output::pages_among(folder, &names).into_iter().map(|name| folder.join(name)).collect();
        listing.files.retain(|found| !pages.contains(&*found.disk_path));
        listing.other_images.retain(|found| !pages.contains(&*found.disk_path));
    }
    Ok(listing)
}

/// Makes one atlas of each direct subfolder, under its name. The files beside them make the atlas `name`.
fn divide_by_folder(files: Vec<SourceFile>, name: &str, subfolders: &[Subfolder]) -> Vec<AtlasFiles> {
    let mut by_folder: BTreeMap<Option<String>, Vec<SourceFile>> = BTreeMap::new();
    for file in files {
        by_folder.entry(file.subfolder().map(str::to_owned)).or_default().push(file);
    }
    let mut atlases = Vec::new();
    for (folder, files) in by_folder {
        let is_subfolder = folder.is_some();
        atlases.push(match subfolders.iter().position(|subfolder| Some(&subfolder.folder) == folder.as_ref()) {
            Some(index) => {
                AtlasFiles { name: subfolders[index].atlas.clone(), is_subfolder, settings_index: index + 1, files }
            }
            None => {
                AtlasFiles { name: folder.unwrap_or_else(|| name.to_owned()), is_subfolder, settings_index: 0, files }
            }
        });
    }
    atlases.sort_by(|a, b| names::natural_order(&a.name, &b.name));
    atlases
}
