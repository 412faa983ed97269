//! The names in an output folder, and which atlas each would belong to. A name only says where to look for proof.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::{Manifest, proof};
use crate::export;
use crate::model::{FileNames, ImageFormat};
use crate::support::names;

/// Beyond this, `icons-2024.png` is more likely a name than a page of `icons`.
const MOST_PAGE_DIGITS: usize = 3;

/// An output folder as it was when a run began.
#[derive(Default)]
pub(crate) struct OutputFolder {
    names: BTreeSet<String>,
    /// The atlases that have a manifest.
    pub written: BTreeSet<String>,
    /// The atlases that the run's tables make.
    pub planned: BTreeSet<String>,
    /// For each of those, what the stems of its maps' pages end in.
    pub map_suffixes: BTreeMap<String, Vec<String>>,
    /// And the patterns of their names, where they have one.
    pub patterns: BTreeMap<String, FileNames>,
    /// Those of the written atlases that are the run's own and no longer exist. Others may take their files over.
    pub gone: BTreeSet<String>,
    /// Whether a table takes art from it.
    pub holds_art: bool,
}

/// What follows the stem in a file of `atlas`: `.png` for `ui-2@0.5x.png`, and `.godot` for `ui.godot/a.tres`.
fn suffix_in<'a>(atlas: &str, path: &'a str) -> Option<&'a str> {
    let mut rest = path.split('/').next()?.strip_prefix(atlas)?;
    if let Some(number) = rest.strip_prefix('-') {
        rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &number[..number.len() - rest.len()];
        if digits.is_empty() || digits == "1" || digits.starts_with('0') || digits.len() > MOST_PAGE_DIGITS {
            return None;
        }
    }
    if let Some(scale) = rest.strip_prefix('@') {
        let (scale, after) = scale.split_once('x')?;
        rest = scale.parse::<f64>().is_ok().then_some(after)?;
    }
    rest.starts_with('.').then_some(rest)
}

impl OutputFolder {
    pub fn read(folder: &Path) -> Self {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let names: BTreeSet<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let written = names.iter().filter_map(|name| names::atlas_of_manifest(name)).map(str::to_owned).collect();
        Self { names, written, ..Self::default() }
    }

    /// The known atlas that a file is named after. Of `ui` and `ui-2`, the file `ui-2.png` is the latter's.
    pub(super) fn atlas_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut stems = path.rmatch_indices(['.', '-', '@']).map(|(at, _)| &path[..at]);
        stems.find(|&stem| self.knows(stem) && suffix_in(stem, path).is_some())
    }

    fn knows(&self, atlas: &str) -> bool {
        self.written.contains(atlas) || self.planned.contains(atlas)
    }

    /// The files that are named as pages or built-in data files of `atlas`.
    pub(super) fn named_after(&self, folder: &Path, atlas: &str) -> Vec<String> {
        let mut paths = Vec::new();
        for name in self.names.range(atlas.to_owned()..).take_while(|name| name.starts_with(atlas)) {
            let is_named_so = match self.atlas_of(name) {
                Some(other) if other != atlas => false,
                _ => self.output_suffix(atlas, name).is_some() || self.is_named_as_map(atlas, name),
            };
            if is_named_so {
                add_files(folder, name.clone(), &mut paths);
            }
        }
        paths
    }

    fn is_named_as_map(&self, atlas: &str, name: &str) -> bool {
        let suffixes = self.map_suffixes.get(atlas).into_iter().flatten();
        let mut stems = suffixes.filter_map(|suffix| ImageFormat::split(name)?.0.strip_suffix(suffix));
        stems.any(|stem| self.output_suffix(atlas, &format!("{stem}.png")) == Some(".png"))
    }

    /// The suffix of a page or of a built-in format, if it follows a stem that `atlas` could have.
    pub(super) fn output_suffix<'a>(&self, atlas: &str, path: &'a str) -> Option<&'a str> {
        let is_output = |suffix: &&str| is_of_page(suffix) || export::handwriting(suffix).is_some();
        suffix_in(atlas, path).filter(is_output).or_else(|| {
            let (pattern, rest) = (self.patterns.get(atlas)?, path.split('/').next()?.strip_prefix(atlas)?);
            let dots = rest.match_indices('.').filter(|&(dot, _)| pattern.could_give(&rest[..dot]));
            dots.map(|(dot, _)| &rest[dot..]).find(is_output)
        })
    }

    /// The other atlases whose files could have the names of those of `atlas`, on a system that ignores case too.
    pub(super) fn neighbours(&self, atlas: &str) -> Vec<&str> {
        let name = atlas.to_lowercase();
        let may_collide = |other: &&str| {
            let other_name = other.to_lowercase();
            *other != atlas && (other_name.starts_with(&name) || name.starts_with(&other_name))
        };
        self.written.union(&self.planned).map(String::as_str).filter(may_collide).collect()
    }

    /// Pages that atlasmith wrote for no atlas that is known. Their manifest is lost, so nothing says whose they are.
    pub fn unclaimed_pages(&self, folder: &Path) -> Vec<&str> {
        let images = self.names.iter().map(String::as_str).filter(|name| ImageFormat::split(name).is_some());
        let is_claimed = |name: &str| name.match_indices(['.', '-', '@']).any(|(at, _)| self.knows(&name[..at]));
        let mut pages: Vec<&str> =
            images.filter(|name| !is_claimed(name) && proof::is_own_page(&folder.join(name))).collect();
        // A map or a pattern may put anything after the name.
        for atlas in self.written.union(&self.planned) {
            if pages.iter().any(|name| name.starts_with(atlas)) {
                let files = Manifest::read(folder, atlas).unwrap_or_default().files;
                let is_named_so = |name| self.output_suffix(atlas, name).is_some() || self.is_named_as_map(atlas, name);
                pages.retain(|name| files.iter().all(|entry| entry.path != *name) && !is_named_so(name));
            }
        }
        pages
    }
}

fn is_of_page(suffix: &str) -> bool {
    ImageFormat::split(suffix).is_some_and(|(stem, _)| stem.is_empty())
}

/// Adds a file, or all that are in a folder. Links to folders are not followed.
fn add_files(folder: &Path, path: String, paths: &mut Vec<String>) {
    let place = folder.join(&path);
    if !fs::symlink_metadata(&place).is_ok_and(|entry| entry.is_dir()) {
        return paths.push(path);
    }
    for entry in fs::read_dir(place).into_iter().flatten().flatten() {
        if let Some(name) = entry.file_name().to_str() {
            add_files(folder, format!("{path}/{name}"), paths);
        }
    }
}
