//! Lists folders for the page to choose from. It tells their names and how many images they hold, and opens no file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::project::Project;
use super::protocol::{Folder, Folders};
use crate::decode;
use crate::migrate::NOT_ART;
use crate::model::InputType;
use crate::support::files;
use crate::support::names::natural_order;

/// How many files and folders are looked at to count the images in one folder.
const MOST_ENTRIES: usize = 2000;

/// The subfolders of the folder that has this path from the config's.
pub(super) fn inside(project: &Project, path: &str) -> Option<Folders> {
    let folder = Some(files::resolve(&project.folder().join(path))).filter(|folder| folder.is_dir())?;
    Some(Folders {
        path: project.relative(&folder),
        parent: folder.parent().map(|parent| project.relative(parent)),
        folders: describe(project, subfolders(&folder)),
    })
}

/// The folders beside the inputs that hold images, and that no table reads or writes.
pub(super) fn with_new_art(project: &Project) -> Vec<Folder> {
    let of_targets = project.config.targets.iter().flat_map(|target| &target.atlases);
    let tables = || project.config.atlases.iter().chain(of_targets.clone()).map(|(_, settings)| settings);
    let used: BTreeSet<PathBuf> =
        tables().flat_map(|table| table.named_paths().chain(table.output_folders())).map(files::resolve).collect();
    let root = files::resolve(project.folder());
    let inputs = tables().flat_map(|table| &table.inputs).map(|input| files::resolve(input));
    let parents: BTreeSet<PathBuf> = inputs.filter_map(|input| Some(input.parent()?.to_owned())).collect();

    let mut siblings: Vec<PathBuf> =
        parents.iter().filter(|parent| parent.starts_with(&root)).flat_map(|parent| subfolders(parent)).collect();
    siblings.retain(|folder| {
        !used.iter().any(|used| used.starts_with(folder) || folder.starts_with(used))
            && !NOT_ART.iter().any(|name| folder.ends_with(name))
    });
    let mut folders = describe(project, siblings);
    folders.retain(|folder| folder.images > 0);
    folders
}

/// The type of each image in a folder and its subfolders, as far as they are looked at.
pub(super) fn image_types(folder: &Path) -> impl Iterator<Item = InputType> + use<> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    entries.take(MOST_ENTRIES).flatten().filter_map(|entry| decode::type_of(entry.file_name().to_str()?))
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.is_dir() && !is_hidden(path)).collect()
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_none_or(|name| name.starts_with('.'))
}

fn describe(project: &Project, paths: Vec<PathBuf>) -> Vec<Folder> {
    let mut folders_of_atlases = Vec::new();
    for atlas in &project.atlases {
        let folders: BTreeSet<&Path> = atlas.sprites.iter().filter_map(|sprite| sprite.disk_path.parent()).collect();
        folders_of_atlases.push((&atlas.name, folders.into_iter().map(files::resolve).collect::<Vec<_>>()));
    }
    let mut described = Vec::new();
    for path in paths {
        let real = files::resolve(&path);
        let users = folders_of_atlases.iter().filter(|(_, folders)| folders.iter().any(|used| used.starts_with(&real)));
        described.push(Folder {
            path: project.relative(&path),
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            images: image_types(&path).count(),
            atlases: users.map(|(name, _)| (*name).clone()).collect(),
        });
    }
    described.sort_by(|a, b| natural_order(&a.path, &b.path));
    described
}
