//! A table of the config file, or the one command or packer, and the atlases that its inputs make.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::plan::Plan;
use crate::config::Settings;
use crate::export::Custom;
use crate::model::Result;
use crate::output;
use crate::source::{self, Listing, SourceFile};
use crate::support::names;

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

    pub(super) fn find(&self) -> Result<FoundTable<'_>> {
        let plan = self.plan()?;
        let mut listing = source::discover(&self.settings, &plan.excludes)?;
        leave_out_own_pages(&mut listing);
        listing.refuse_if_empty(&self.settings.inputs)?;
        let (files, name) = (std::mem::take(&mut listing.files), plan.options.name.clone());
        let atlases = match plan.options.per_folder {
            true => by_folder(files, &name),
            false => vec![AtlasFiles { name, is_subfolder: false, files }],
        };
        Ok(FoundTable { name: &self.name, plan, listing, atlases })
    }

    /// The paths of the art inside the inputs, in natural order.
    #[cfg(feature = "cli")]
    pub fn art(&self) -> Result<Vec<String>> {
        let atlases = self.find()?.atlases;
        let mut paths: Vec<String> = atlases.into_iter().flat_map(|atlas| atlas.files).map(|file| file.path).collect();
        paths.sort_by(|a, b| names::natural_order(a, b));
        Ok(paths)
    }
}

impl FoundTable<'_> {
    /// Every file that the table reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let art = self.atlases.iter().flat_map(|atlas| &atlas.files).map(|file| &*file.file);
        art.chain(self.listing.other_inputs.iter().chain(&self.plan.options.script).map(PathBuf::as_path))
    }
}

fn leave_out_own_pages(listing: &mut Listing) {
    for folder in &listing.output_folders {
        let files = listing.files.iter().map(|found| &*found.file);
        let pngs: Vec<&Path> = files.filter(|file| file.parent() == Some(folder)).collect();
        let verdicts = pngs.iter().zip(output::are_own_pages(folder, &pngs));
        let pages: HashSet<PathBuf> = verdicts.filter(|(_, own)| *own).map(|(png, _)| png.to_path_buf()).collect();
        listing.files.retain(|found| !pages.contains(&*found.file));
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
