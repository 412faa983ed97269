//! One table of the config file, or the one `pack` command or `Packer`, and the atlases that its inputs make.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::config::{LOOSE_FILES, Settings, Subfolder};
use crate::export::Custom;
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::output;
use crate::pipeline::CheckedSettings;
use crate::source::{self, Listing, Selection, SourceFile, hints};
use crate::support::names;
use crate::support::sorting::Sorting;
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
    /// The subfolder of the inputs that it is the atlas of, if its table has `per-folder`.
    pub subfolder: Option<String>,
    /// Whether it has the files of other subfolders too.
    has_merged_folders: bool,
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
        let mut atlases = divide_files(files, &self.settings);
        // Each skipped image is told of with the atlas that it would have belonged to, if there is one.
        listing.warnings.retain(|warning| !warning.has_code(Code::SkippedImages));
        let mut skipped = group_by_folder(std::mem::take(&mut listing.other_images), &self.settings);
        for atlas in &mut atlases {
            let options = &settings[atlas.settings_index].options;
            let skipped_here = skipped.remove(&atlas.subfolder).unwrap_or_default();
            atlas.warnings.extend(hints::skipped_images_warning(&skipped_here, &options.input_types));
            atlas.warnings.extend(hints::warnings(&atlas.files, &listing.data_files, options));
        }
        let skipped_elsewhere: Vec<SourceFile> = skipped.into_values().flatten().collect();
        listing.warnings.extend(hints::skipped_images_warning(&skipped_elsewhere, &settings[0].options.input_types));
        for Subfolder { folder, .. } in &self.settings.subfolders {
            if !atlases.iter().any(|atlas| atlas.has_folder(folder)) {
                let hint = suggestion(folder, atlases.iter().map(|atlas| atlas.name.as_str()));
                let warning = diagnostic!(UnusedFolder, "the folder `{folder}` has settings, but no sprites{hint}");
                listing.warnings.push(warning.of_sprite(folder));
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
    /// Whether it is the atlas of this subfolder, or has files of one that is merged into it.
    fn has_folder(&self, folder: &str) -> bool {
        self.subfolder.as_deref() == Some(folder)
            || (self.has_merged_folders && self.files.iter().any(|file| file.subfolder() == Some(folder)))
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

/// Divides a table's files among its atlases. With `per-folder`, each direct subfolder makes one under its name, and
/// the files beside them make one under the table's.
pub(super) fn divide_files(files: Vec<SourceFile>, table: &Settings) -> Vec<AtlasFiles> {
    let mut atlases = Vec::new();
    for (subfolder, files) in group_by_folder(files, table) {
        let index = table.subfolders.iter().position(|other| Some(&other.folder) == subfolder.as_ref());
        let name = index.map(|index| &table.subfolders[index].atlas).or(subfolder.as_ref());
        let host = subfolder.as_deref().unwrap_or(LOOSE_FILES);
        atlases.push(AtlasFiles {
            name: name.unwrap_or(&table.options.name).clone(),
            has_merged_folders: table.subfolders.iter().any(|other| other.settings.merge_into.as_deref() == Some(host)),
            settings_index: index.map_or(0, |index| index + 1),
            subfolder,
            files,
            warnings: Vec::new(),
        });
    }
    atlases.order_by(|a, b| names::natural_order(&a.name, &b.name));
    atlases
}

/// Groups files by the subfolder whose atlas they go to. Unless `per-folder` is set, all are in the group `None`.
fn group_by_folder(files: Vec<SourceFile>, table: &Settings) -> BTreeMap<Option<String>, Vec<SourceFile>> {
    let merged = table.subfolders.iter().filter_map(|one| Some((&*one.folder, one.settings.merge_into.as_deref()?)));
    let hosts: HashMap<&str, &str> = merged.collect();
    let mut groups: BTreeMap<Option<String>, Vec<SourceFile>> = BTreeMap::new();
    for file in files {
        let own = file.subfolder().filter(|_| table.options.per_folder);
        let folder = own.map(|own| hosts.get(own).copied().unwrap_or(own)).filter(|&folder| folder != LOOSE_FILES);
        groups.entry(folder.map(str::to_owned)).or_default().push(file);
    }
    groups
}
