//! One table of the config file, or the one `pack` command or `Packer`, and the atlases that its inputs make.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::config::{Settings, Subfolder};
use crate::export::Custom;
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, diagnostic};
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
    /// The target whose settings are laid over those of the table, if the config has targets.
    pub target: Option<String>,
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
    /// What the search has to say about the files of this atlas alone.
    pub warnings: Vec<Diagnostic>,
}

impl AtlasConfig {
    /// Checks the config's own settings, and then those of each subfolder that has some.
    pub(super) fn check_settings(&self) -> Result<Vec<CheckedSettings>> {
        self.settings.all().map(|settings| CheckedSettings::new(settings, &self.closures)).collect()
    }

    /// Lays the overlays over what a search has found in the inputs, and divides the art among the table's atlases.
    /// `outputs` are the real paths of the folders that the run writes to.
    pub(super) fn divide(
        &self,
        mut settings: Vec<CheckedSettings>,
        mut listing: Listing,
        outputs: &BTreeSet<PathBuf>,
    ) -> Result<FoundArt<'_>> {
        listing.lay_over(&self.settings, &settings[0].options, outputs)?;
        let mut listing = self.complete(listing)?;
        for checked in &mut settings {
            let guess = source::inherit_alpha(&listing.files, &mut checked.options);
            listing.warnings.extend(guess.filter(|guess| !listing.warnings.contains(guess)));
        }
        let files = std::mem::take(&mut listing.files);
        let name = settings[0].options.name.clone();
        let mut atlases = if settings[0].options.per_folder {
            divide_by_folder(files, &name, &self.settings.subfolders)
        } else {
            vec![AtlasFiles { name, is_subfolder: false, settings_index: 0, files, warnings: Vec::new() }]
        };
        // Each skipped image is told of with the atlas that it would have belonged to, if there is one.
        listing.warnings.retain(|warning| !warning.has_code(Code::SkippedImages));
        let mut skipped = group_by_folder(std::mem::take(&mut listing.other_images), settings[0].options.per_folder);
        for atlas in &mut atlases {
            let options = &settings[atlas.settings_index].options;
            let folder = atlas.subfolder().map(str::to_owned);
            let skipped_here = skipped.remove(&folder).unwrap_or_default();
            atlas.warnings.extend(hints::skipped_images_warning(&skipped_here, &options.input_types));
            atlas.warnings.extend(hints::warnings(&atlas.files, &listing.data_files, options));
        }
        let skipped_elsewhere: Vec<SourceFile> = skipped.into_values().flatten().collect();
        listing.warnings.extend(hints::skipped_images_warning(&skipped_elsewhere, &settings[0].options.input_types));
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

    /// Searches the inputs, and fails if they hold no art. `outputs` are as for [`Self::divide`].
    #[cfg(feature = "cli")]
    pub fn list(&self, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
        self.complete(self.search(outputs)?)
    }

    /// Lists what the inputs hold.
    pub(super) fn search(&self, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
        let selection = Selection::new(&self.settings).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
        list_art(&self.settings, &selection, outputs)
    }

    /// Adds the warnings about skipped files to a listing, and fails if it holds no art.
    fn complete(&self, mut listing: Listing) -> Result<Listing> {
        listing.forget_exported_images();
        listing.warnings.extend(listing.conflict_warning());
        listing
            .warnings
            .extend(hints::skipped_images_warning(&listing.other_images, &self.settings.options.input_types));
        listing.refuse_if_empty(&self.settings)?;
        Ok(listing)
    }
}

impl AtlasFiles {
    /// The subfolder of the inputs that it is made from, if its table has `per-folder`.
    pub fn subfolder(&self) -> Option<&str> {
        self.files[0].subfolder().filter(|_| self.is_subfolder)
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
    let mut atlases = Vec::new();
    for (folder, files) in group_by_folder(files, true) {
        let is_subfolder = folder.is_some();
        atlases.push(match subfolders.iter().position(|subfolder| Some(&subfolder.folder) == folder.as_ref()) {
            Some(index) => AtlasFiles {
                name: subfolders[index].atlas.clone(),
                is_subfolder,
                settings_index: index + 1,
                files,
                warnings: Vec::new(),
            },
            None => AtlasFiles {
                name: folder.unwrap_or_else(|| name.to_owned()),
                is_subfolder,
                settings_index: 0,
                files,
                warnings: Vec::new(),
            },
        });
    }
    atlases.sort_by(|a, b| names::natural_order(&a.name, &b.name));
    atlases
}

/// Groups files by the direct subfolder that they are in. Unless `per_folder` is set, all are in the group `None`.
fn group_by_folder(files: Vec<SourceFile>, per_folder: bool) -> BTreeMap<Option<String>, Vec<SourceFile>> {
    let mut groups: BTreeMap<Option<String>, Vec<SourceFile>> = BTreeMap::new();
    for file in files {
        groups.entry(file.subfolder().filter(|_| per_folder).map(str::to_owned)).or_default().push(file);
    }
    groups
}
