//! Inputs to named sources in natural order, with the rules applied.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::walk::Walk;
use super::{Origin, PageFile, Source, existing};
use crate::api::packer::Packer;
use crate::config::{Plan, SpriteSettings};
use crate::model::{Error, ErrorKind, Pivot, Result};
use crate::support::names::natural_order;
use crate::support::wording::{counted, first_few};
use crate::support::{files, limits, names};

pub(super) const NOT_UNICODE: &str = "the path is not valid Unicode, so no data file can hold it; rename it";

#[derive(Default)]
pub(crate) struct Discovery {
    pub sources: Vec<Source>,
    /// Files that are read besides the sources' own: the targets of links, data files and their pages.
    pub other_inputs: Vec<PathBuf>,
    /// For each rule, whether it matched a sprite.
    pub rules_used: Vec<bool>,
    pub warnings: Vec<String>,
    pub other_images: Vec<String>,
}

pub(crate) fn discover(packer: &Packer, plan: &Plan) -> Result<Discovery> {
    let mut found = Discovery::default();
    found.add_inputs(&packer.inputs, plan)?;
    for (name, image) in &packer.images {
        let origin = image.clone().map_or_else(Origin::Faulty, Origin::Memory);
        found.sources.push(Source::new(names::normalize(name), name.into(), origin));
    }
    found.other_images.sort();
    let others = counted(found.other_images.len(), "image");
    let skipped = format!(
        "skipped {others} of another type than PNG: {}; export or exclude them",
        first_few(&found.other_images)
    );
    found.warnings.extend((!found.other_images.is_empty()).then_some(skipped));
    if found.sources.is_empty() {
        return Err(found.nothing_found(&packer.inputs));
    }
    for source in found.sources.iter_mut().filter(|_| plan.options.trim_names) {
        source
            .name
            .truncate(names::strip_png(&source.name).filter(|stem| !stem.is_empty()).unwrap_or(&source.name).len());
    }
    found.sources.par_sort_unstable_by(|a, b| natural_order(&a.name, &b.name).then_with(|| a.file.cmp(&b.file)));
    found.mark_clashes();
    found.apply_rules(plan);
    Ok(found)
}

impl Discovery {
    pub fn absorb(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.other_inputs.extend(other.other_inputs);
        self.other_images.extend(other.other_images);
    }

    fn add_inputs(&mut self, inputs: &[PathBuf], plan: &Plan) -> Result<()> {
        let walk = Walk { excludes: &plan.excludes, entries: 0.into() };
        let (mut faults, mut seen, mut pages) = (Vec::new(), HashSet::new(), BTreeSet::new());
        for input in inputs.iter().filter(|input| seen.insert(files::resolve(input))) {
            let name = input.file_name().unwrap_or_default().to_string_lossy();
            let fault = |cause: &str| format!("{}: {cause}", input.display());
            match fs::metadata(input) {
                Err(cause) => faults.push(fault(&format!("cannot read this input: {cause}; check the path"))),
                Ok(kind) if kind.is_dir() => self.absorb(walk.input(input)),
                Ok(kind) if !kind.is_file() => faults.push(fault("this is neither a file nor a folder")),
                Ok(_) if names::strip_png(&name).is_some() => self.add_file(input, &name, plan),
                Ok(_) if existing::is_data_file(input) => match self.add_data_file(input, plan) {
                    Ok(more) => pages.extend(more),
                    Err(error) => faults.push(error.to_string()),
                },
                Ok(_) => faults.push(fault("this is not a PNG, a folder or an atlas's data file; export it as a PNG")),
            }
            if self.sources.len() > limits::SPRITES {
                let cause =
                    format!("with this input, the atlas is past the limit of {} sprites; split it", limits::SPRITES);
                return Err(Error::at(ErrorKind::Input, input, cause));
            }
            if walk.is_past_limit() {
                let cause =
                    format!("the input holds more than the limit of {} files and folders", limits::FOLDER_ENTRIES);
                return Err(Error::at(ErrorKind::Input, input, cause + "; exclude some"));
            }
        }
        // A page that lies in an input folder comes in through its regions, and not once more as a whole.
        let leaves: HashSet<_> = pages.iter().map(|page| page.file_name()).collect();
        self.sources.retain(|Source { file, .. }| {
            !(leaves.contains(&file.file_name()) && pages.contains(&files::resolve(file)))
        });
        self.other_inputs.extend(pages);
        Error::unless_empty(ErrorKind::Input, faults)
    }

    fn add_file(&mut self, file: &Path, name: &str, plan: &Plan) {
        let path = names::normalize(name);
        if !plan.excludes.matches(&path) {
            let is_unicode = file.file_name().is_some_and(|name| name.to_str().is_some());
            let origin = if is_unicode { Origin::File } else { Origin::Faulty(NOT_UNICODE.into()) };
            self.other_inputs.extend(file.is_symlink().then(|| files::resolve(file)));
            self.sources.push(Source::new(path, file.to_owned(), origin));
        }
    }

    /// Returns the pages that the file refers to.
    fn add_data_file(&mut self, file: &Path, plan: &Plan) -> Result<Vec<PathBuf>> {
        let imported = existing::read(file, None, plan.options.pivot_relative)?;
        self.warnings.extend(imported.warnings);
        self.other_inputs.push(files::resolve(file));
        let pages = imported.pages.iter().map(|page| files::resolve(&page.image)).collect();
        for page in imported.pages {
            let page_file = Arc::new(PageFile::new(page.image, page.premultiplied));
            for region in page.regions {
                let path = names::normalize(&region.name);
                let pivot = region.pivot.map(|(x, y)| Pivot::Pixels(x, y));
                let settings = SpriteSettings {
                    pivot,
                    nine_slice: region.nine_slice,
                    data: region.data.clone(),
                    ..SpriteSettings::default()
                };
                let origin = Origin::Region(Arc::clone(&page_file), Box::new(region));
                if !plan.excludes.matches(&path) {
                    self.sources.push(Source { settings, ..Source::new(path, file.to_owned(), origin) });
                }
            }
        }
        Ok(pages)
    }

    fn nothing_found(&self, inputs: &[PathBuf]) -> Error {
        let list: Vec<String> = inputs.iter().map(|input| input.display().to_string()).collect();
        let warnings: String = self.warnings.iter().map(|warning| format!(" ({warning})")).collect();
        let message = match &list[..] {
            [] => "there is nothing to pack; add an input or an image".to_owned(),
            list => format!("no PNG files in {}{warnings}; check the path and the excludes", list.join(", ")),
        };
        Error::new(ErrorKind::Input, message)
    }

    fn mark_clashes(&mut self) {
        for equal in self.sources.chunk_by_mut(|a, b| a.name == b.name).filter(|equal| equal.len() > 1) {
            let (name, first) = (equal[0].name.clone(), equal[0].label());
            for later in &mut equal[1..] {
                later.file = later.label().into();
                later.origin =
                    Origin::Faulty(format!("{first} has the sprite name `{name}` too; rename or exclude one"));
            }
        }
    }

    fn apply_rules(&mut self, plan: &Plan) {
        self.rules_used = vec![false; plan.rules.len()];
        for ((globs, rule), used) in plan.rules.iter().zip(&mut self.rules_used) {
            for source in &mut self.sources {
                let animation = crate::source::animation::split_number(&source.path).map(|(prefix, _)| prefix);
                // A rule may name a file, a file without its extension, or an animation.
                if [Some(source.path.as_str()), names::strip_png(&source.path), animation]
                    .into_iter()
                    .flatten()
                    .any(|name| globs.matches(name))
                {
                    source.settings.overlay(&rule.settings);
                    *used = true;
                }
            }
        }
    }
}

/// One list for each direct subfolder, under its name. The files beside them go under `name`.
pub(crate) fn by_folder(sources: Vec<Source>, name: &str) -> Vec<(String, Vec<Source>)> {
    let mut folders: BTreeMap<Option<String>, Vec<Source>> = BTreeMap::new();
    for source in sources {
        folders.entry(source.path.split_once('/').map(|(folder, _)| folder.to_owned())).or_default().push(source);
    }
    let named = |(folder, sources): (Option<String>, _)| (folder.unwrap_or_else(|| name.to_owned()), sources);
    let mut folders: Vec<_> = folders.into_iter().map(named).collect();
    folders.sort_by(|a, b| natural_order(&a.0, &b.0));
    folders
}
