//! Which atlases an output folder holds, and which of the images in a folder of art are their pages.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;

use super::{Entry, Manifest};
use crate::support::names::{self, fold_case, normalize};

/// The atlases of an output folder when a run begins.
#[derive(Default)]
pub(crate) struct OutputFolder {
    /// The atlases that have a manifest, as the file system spells them.
    pub written: BTreeSet<String>,
    /// The atlases that the run's tables make.
    pub planned: BTreeSet<String>,
    /// Those of the written atlases that are the run's own and no longer exist. Others may take their files over.
    pub gone: BTreeSet<String>,
}

impl OutputFolder {
    pub fn read(folder: &Path) -> Self {
        let mut written = BTreeSet::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            written.extend(entry.file_name().to_str().and_then(names::atlas_of_manifest).map(str::to_owned));
        }
        Self { written, ..Self::default() }
    }

    /// The atlases that have a manifest and that the run does not make.
    pub fn unplanned(&self) -> impl Iterator<Item = &String> {
        let planned: HashSet<_> = self.planned.iter().map(|atlas| normalize(atlas)).collect();
        self.written.iter().filter(move |atlas| !planned.contains(&normalize(atlas)))
    }

    /// The other atlases whose files could have the names of those of `atlas`, as `ui-2` could for `ui`.
    pub(super) fn neighbours(&self, atlas: &str) -> Vec<&str> {
        let name = fold_case(atlas);
        let may_collide = |other: &&str| {
            // A folder may hold hundreds of atlases, and most names differ plainly.
            if other.is_ascii()
                && name.is_ascii()
                && other.bytes().zip(name.bytes()).any(|(a, b)| !a.eq_ignore_ascii_case(&b))
            {
                return false;
            }
            let other_name = fold_case(other);
            let is_related = other_name.starts_with(&name) || name.starts_with(&other_name);
            is_related && normalize(other) != normalize(atlas)
        };
        self.written.union(&self.planned).map(String::as_str).filter(may_collide).collect()
    }
}

/// Those of the `images` in `folder` that are pages, and so no art: a manifest lists them as they are now.
pub(crate) fn pages_among<'a>(folder: &Path, images: &[&'a str]) -> HashSet<&'a str> {
    let mut listed: HashMap<String, Vec<Entry>> = HashMap::new();
    for atlas in OutputFolder::read(folder).written {
        for entry in Manifest::read(folder, &atlas).unwrap_or_default().files {
            listed.entry(fold_case(&entry.path)).or_default().push(entry);
        }
    }
    let is_page = |image: &&str| {
        let entries = listed.get(&fold_case(image)).into_iter().flatten();
        entries
            .map(|entry| Entry { path: image.to_string(), digest: entry.digest })
            .any(|entry| entry.is_intact(folder))
    };
    images.iter().copied().filter(is_page).collect()
}
