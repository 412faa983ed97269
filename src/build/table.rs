//! A table of the config file, or the one command or packer, and the atlases that its inputs make.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::plan::{Plan, wrong_options};
use crate::config::{Settings, Subfolder};
use crate::export::Custom;
use crate::model::Result;
use crate::output;
use crate::source::{self, Listing, Selection, SourceFile, hints};
use crate::support::wording::suggestion;
use crate::support::{files, names};

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub name: String,
    pub settings: Settings,
    /// The exporters that a program adds.
    pub closures: Vec<Custom>,
}

/// A table whose inputs have been found.
pub(super) struct FoundTable<'a> {
    pub name: &'a str,
    pub table: &'a Table,
    /// The table's own, and then those of its subfolders.
    pub plans: Vec<Plan>,
    /// Its files have gone to the atlases.
    pub listing: Listing,
    pub atlases: Vec<AtlasFiles>,
}

pub(super) struct AtlasFiles {
    pub name: String,
    /// Whether it is named after a subfolder of the inputs.
    pub is_subfolder: bool,
    /// Its place among the plans of the table.
    pub plan: usize,
    pub files: Vec<SourceFile>,
}

impl Table {
    pub(super) fn plans(&self) -> Result<Vec<Plan>> {
        self.settings.all().map(|settings| Plan::new(settings, &self.closures)).collect()
    }

    /// `outputs` are the real paths of the folders that the run writes to.
    pub(super) fn find(&self, outputs: &BTreeSet<PathBuf>) -> Result<FoundTable<'_>> {
        let (mut plans, subfolders) = (self.plans()?, &self.settings.subfolders);
        let mut listing = self.list(outputs)?;
        let guesses = BTreeSet::from_iter(
            plans.iter_mut().filter_map(|plan| source::inherit_alpha(&listing.files, &mut plan.options)),
        );
        listing.warnings.extend(guesses);
        let (files, name) = (std::mem::take(&mut listing.files), plans[0].options.name.clone());
        let atlases = match plans[0].options.per_folder {
            true => by_folder(files, &name, subfolders),
            false => vec![AtlasFiles { name, is_subfolder: false, plan: 0, files }],
        };
        for atlas in &atlases {
            listing.warnings.extend(hints::warnings(&atlas.files, &listing.data_files, &plans[atlas.plan].options));
        }
        for (plan, Subfolder { folder, .. }) in (1..).zip(subfolders) {
            if atlases.iter().all(|atlas| atlas.plan != plan) {
                let hint = suggestion(folder, atlases.iter().map(|atlas| atlas.name.as_str()));
                listing.warnings.push(format!("the folder `{folder}` has settings, but no sprites{hint}"));
            }
        }
        Ok(FoundTable { name: &self.name, table: self, plans, listing, atlases })
    }

    pub fn list(&self, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
        let mut listing = list_art(&self.settings, &Selection::new(&self.settings).map_err(wrong_options)?, outputs)?;
        listing.warnings.extend(hints::of_other_images(&listing.other_images, &self.settings.options.input_types));
        listing.refuse_if_empty(&self.settings)?;
        Ok(listing)
    }
}

impl FoundTable<'_> {
    pub fn art(&self) -> impl Iterator<Item = &Path> {
        self.atlases.iter().flat_map(|atlas| &atlas.files).map(|file| &*file.file)
    }
}

/// What the inputs hold, without the pages that earlier runs have written among them.
fn list_art(settings: &Settings, selection: &Selection, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
    let mut listing = source::discover(settings, selection, outputs)?;
    for folder in &listing.output_folders {
        let images = listing.files.iter().chain(&listing.other_images);
        let here = images.map(|found| &*found.file).filter(|file| file.parent() == Some(folder));
        let names: Vec<&str> = here.filter_map(|file| file.file_name()?.to_str()).collect();
        let pages = output::pages_among(folder, &names);
        let pages: HashSet<PathBuf> = pages.into_iter().map(|name| folder.join(name)).collect();
        listing.files.retain(|found| !pages.contains(&*found.file));
        listing.other_images.retain(|found| !pages.contains(&*found.file));
    }
    Ok(listing)
}

/// What a run must not touch, besides the art of the tables that were found.
#[derive(Default)]
pub(super) struct Protected {
    pub files: Vec<PathBuf>,
}

impl Protected {
    pub fn add_file(&mut self, file: &Path) {
        self.files.extend([file.to_owned(), files::resolve(file)]);
    }

    pub fn add_table(&mut self, table: &Table, found: Option<&FoundTable>, outputs: &BTreeSet<PathBuf>) {
        let settings = &table.settings;
        for path in settings.named_paths() {
            self.add_file(path);
        }
        match found {
            Some(found) => self.add_listing(&found.listing),
            None => self.add_failed_table(settings, outputs),
        }
    }

    fn add_listing(&mut self, listing: &Listing) {
        self.files.extend(listing.files.iter().map(|found| found.file.to_path_buf()));
        self.files.extend(listing.other_inputs.iter().cloned());
    }

    /// Finds what can be found of each input alone. A data file that cannot be read may name any page near it.
    fn add_failed_table(&mut self, settings: &Settings, outputs: &BTreeSet<PathBuf>) {
        let selection = Selection::new(settings).unwrap_or_default();
        let list = |input: &Path, selection: &Selection| {
            let alone =
                Settings { inputs: vec![input.to_owned()], options: settings.options.clone(), ..Settings::default() };
            list_art(&alone, selection, outputs)
        };
        for input in &settings.inputs {
            let listing = match (list(input, &selection), input.parent()) {
                (Err(_), Some(folder)) if input.is_file() => list(&files::resolve(folder), &Selection::default()),
                (listing, _) => listing,
            };
            self.add_listing(&listing.unwrap_or_default());
        }
    }
}

/// One atlas for each direct subfolder, under its name. The files beside them go under `name`.
fn by_folder(files: Vec<SourceFile>, name: &str, subfolders: &[Subfolder]) -> Vec<AtlasFiles> {
    let mut folders: BTreeMap<Option<String>, Vec<SourceFile>> = BTreeMap::new();
    for file in files {
        folders.entry(file.subfolder().map(str::to_owned)).or_default().push(file);
    }
    let mut atlases = Vec::new();
    for (folder, files) in folders {
        let own = subfolders.iter().position(|subfolder| Some(&subfolder.folder) == folder.as_ref());
        let name = own.map(|own| &*subfolders[own].atlas).or(folder.as_deref()).unwrap_or(name).to_owned();
        atlases.push(AtlasFiles { name, is_subfolder: folder.is_some(), plan: own.map_or(0, |own| own + 1), files });
    }
    atlases.sort_by(|a, b| names::natural_order(&a.name, &b.name));
    atlases
}
