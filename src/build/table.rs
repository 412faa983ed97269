//! A table of the config file, or the one command or packer, and the atlases that its inputs make.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::plan::Plan;
use crate::config::{Globs, Settings};
use crate::export::Custom;
use crate::model::Result;
use crate::output;
use crate::source::{self, Listing, SourceFile};
use crate::support::{files, names};

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub name: String,
    pub settings: Settings,
    /// The exporters that a program adds.
    pub closures: Vec<Custom>,
    /// Where kept layouts are read from, if not from the output folder.
    pub layout_folder: Option<PathBuf>,
}

/// A table whose inputs have been found.
pub(super) struct FoundTable<'a> {
    pub name: &'a str,
    pub table: &'a Table,
    pub plan: Plan,
    /// Its files have gone to the atlases.
    pub listing: Listing,
    pub atlases: Vec<AtlasFiles>,
}

pub(super) struct AtlasFiles {
    pub name: String,
    /// Whether it is named after a subfolder of the inputs.
    pub is_subfolder: bool,
    pub files: Vec<SourceFile>,
}

impl Table {
    pub(super) fn plan(&self) -> Result<Plan> {
        Plan::new(&self.settings, &self.closures)
    }

    /// `outputs` are the real paths of the folders that the run writes to.
    pub(super) fn find(&self, outputs: &BTreeSet<PathBuf>) -> Result<FoundTable<'_>> {
        let plan = self.plan()?;
        let mut listing = list_art(&self.settings, &plan.excludes, outputs)?;
        listing.refuse_if_empty(&self.settings.inputs)?;
        let (files, name) = (std::mem::take(&mut listing.files), plan.options.name.clone());
        let atlases = match plan.options.per_folder {
            true => by_folder(files, &name),
            false => vec![AtlasFiles { name, is_subfolder: false, files }],
        };
        Ok(FoundTable { name: &self.name, table: self, plan, listing, atlases })
    }

    /// The paths of the art inside the inputs, in natural order.
    #[cfg(feature = "cli")]
    pub fn art(&self) -> Result<Vec<String>> {
        let atlases = self.find(&BTreeSet::new())?.atlases;
        let mut paths: Vec<String> = atlases.into_iter().flat_map(|atlas| atlas.files).map(|file| file.path).collect();
        paths.sort_by(|a, b| names::natural_order(a, b));
        Ok(paths)
    }
}

impl FoundTable<'_> {
    pub fn art(&self) -> impl Iterator<Item = &Path> {
        self.atlases.iter().flat_map(|atlas| &atlas.files).map(|file| &*file.file)
    }
}

/// What the inputs hold, without the pages that earlier runs have written among them.
fn list_art(settings: &Settings, excludes: &Globs, outputs: &BTreeSet<PathBuf>) -> Result<Listing> {
    let mut listing = source::discover(settings, excludes, outputs)?;
    for folder in &listing.output_folders {
        let here = listing.files.iter().map(|found| &*found.file).filter(|file| file.parent() == Some(folder));
        let pngs: Vec<&str> = here.filter_map(|file| file.file_name()?.to_str()).collect();
        let pages = output::own_pages_among(folder, &pngs, outputs.contains(&files::resolve(folder)));
        let pages: HashSet<PathBuf> = pages.into_iter().map(|name| folder.join(name)).collect();
        listing.files.retain(|found| !pages.contains(&*found.file));
    }
    Ok(listing)
}

/// What a run must not touch, besides the art of the tables that were found.
#[derive(Default)]
pub(super) struct Protected {
    pub files: Vec<PathBuf>,
    /// The real paths of the output folders in which art lives.
    pub folders: BTreeSet<PathBuf>,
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
        let named_files = settings.inputs.iter().filter(|input| input.is_file());
        self.folders.extend(named_files.filter_map(|file| file.parent()).map(files::resolve));
        match found {
            Some(found) => self.add_listing(&found.listing),
            None => self.add_failed_table(settings, outputs),
        }
    }

    fn add_listing(&mut self, listing: &Listing) {
        self.files.extend(listing.files.iter().map(|found| found.file.to_path_buf()));
        self.files.extend(listing.other_inputs.iter().cloned());
        self.folders.extend(listing.output_folders.iter().map(|folder| files::resolve(folder)));
    }

    /// Finds what can be found of each input alone. A data file that cannot be read may name any page near it.
    fn add_failed_table(&mut self, settings: &Settings, outputs: &BTreeSet<PathBuf>) {
        let excludes = Globs::new(&settings.options.exclude).unwrap_or_default();
        let list = |input: &Path, excludes: &Globs| {
            list_art(&Settings { inputs: vec![input.to_owned()], ..Settings::default() }, excludes, outputs)
        };
        for input in &settings.inputs {
            let listing = match (list(input, &excludes), input.parent()) {
                (Err(_), Some(folder)) if input.is_file() => list(&files::resolve(folder), &Globs::default()),
                (listing, _) => listing,
            };
            self.add_listing(&listing.unwrap_or_default());
        }
    }
}

/// One atlas for each direct subfolder, under its name. The files beside them go under `name`.
fn by_folder(files: Vec<SourceFile>, name: &str) -> Vec<AtlasFiles> {
    let mut folders: BTreeMap<Option<String>, Vec<SourceFile>> = BTreeMap::new();
    for file in files {
        folders.entry(names::top_folder(&file.path).map(str::to_owned)).or_default().push(file);
    }
    let mut atlases = Vec::new();
    for (folder, files) in folders {
        atlases.push(AtlasFiles { is_subfolder: folder.is_some(), name: folder.unwrap_or(name.to_owned()), files });
    }
    atlases.sort_by(|a, b| names::natural_order(&a.name, &b.name));
    atlases
}
