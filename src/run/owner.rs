//! Who an atlas in an output folder belongs to: a config file, a `--per-folder` command, or nobody.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::config::{Config, Settings};
use crate::output::{Ledger, OwnerMark, Whereabouts};
use crate::support::files;
use crate::support::sorting::distinct;

/// What a batch is built from. It may remove the atlases that it once made and no longer does.
#[derive(Clone)]
pub(crate) enum Owner {
    /// A `pack` command or a `Packer` that makes one atlas. It never removes another.
    None,
    /// A `--per-folder` command, with an atlas for each subfolder of these inputs. The files beside them form the atlas `name`.
    Folders { name: String, inputs: Vec<PathBuf> },
    /// The tables of a config file. `output` is its top-level output, unless a flag overrides all outputs.
    Config { file: PathBuf, output: Option<PathBuf> },
}

impl Owner {
    /// The owner of what a `pack` command or a `Packer` makes.
    pub fn of(settings: &Settings) -> Self {
        if settings.options.per_folder {
            Self::Folders { name: settings.options.name.clone(), inputs: settings.inputs.clone() }
        } else {
            Self::None
        }
    }

    pub fn config_file(&self) -> Option<&Path> {
        if let Self::Config { file, .. } = self { Some(file) } else { None }
    }

    /// Reads the list of the output folders that a config has used.
    pub(super) fn ledger(&self) -> Option<Ledger> {
        let Self::Config { file, output: Some(output) } = self else { return None };
        Ledger::of(file, output)
    }

    /// How a manifest in `real_folder` names this owner and one of its tables.
    pub(super) fn mark(&self, real_folder: &Path, table: &str) -> Option<OwnerMark> {
        let way_to = |path: &PathBuf| files::relative(&files::resolve(path), real_folder);
        let (id, whereabouts) = match self {
            Self::None => return None,
            Self::Folders { name, inputs } => {
                (format!("folders {name}"), Whereabouts::Inputs(distinct(inputs.iter().map(way_to))))
            }
            Self::Config { file, .. } => (hash(&format!("config {}", way_to(file))), Whereabouts::Config(way_to(file))),
        };
        Some(OwnerMark { id, whereabouts, table: table.to_owned() })
    }
}

fn hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

/// The id that the oldest manifests have for a `--per-folder` command: a hash of its name and its inputs' folder names.
fn oldest_id(id: &str, inputs: &[String], real_folder: &Path) -> String {
    let mut leaves = BTreeSet::new();
    for input in inputs {
        leaves
            .insert(format!("/{}", files::resolve(&real_folder.join(input)).file_name().unwrap_or_default().display()));
    }
    let leaves: String = leaves.into_iter().collect();
    hash(&format!("{id}{leaves}"))
}

/// What the owner in a manifest is to the owner of a run.
#[derive(PartialEq, Eq)]
pub(super) enum Relation {
    Same,
    /// It may be the same one, before it moved away from the output folder or was renamed.
    Former,
    Other,
}

/// Compares the owner of a run with the one that a manifest in `real_folder` names.
pub(super) fn relation(ours: &OwnerMark, theirs: &OwnerMark, real_folder: &Path) -> Relation {
    let is_missing = |path: &String| !real_folder.join(path).exists();
    match (&ours.whereabouts, &theirs.whereabouts) {
        (a, b) if ours.id == theirs.id && a == b => Relation::Same,
        (Whereabouts::Config(_), Whereabouts::Unknown) if ours.id == theirs.id => Relation::Same,
        (Whereabouts::Config(_), Whereabouts::Config(file)) if is_missing(file) => Relation::Former,
        (Whereabouts::Inputs(inputs), Whereabouts::Unknown)
            if oldest_id(&ours.id, inputs, real_folder) == theirs.id =>
        {
            Relation::Former
        }
        (Whereabouts::Inputs(_), Whereabouts::Inputs(old)) if ours.id == theirs.id && old.iter().all(is_missing) => {
            Relation::Former
        }
        _ => Relation::Other,
    }
}

/// Decides whether the owner in a manifest still wants its atlas, and if so returns how a message names that owner.
/// `ours` and `inputs` are the mark and the inputs of this run.
pub(super) fn rival(
    ours: Option<&OwnerMark>,
    theirs: &OwnerMark,
    inputs: &[PathBuf],
    real_folder: &Path,
) -> Option<String> {
    if ours.is_some_and(|ours| relation(ours, theirs, real_folder) != Relation::Other) {
        return None;
    }
    let overlaps = |other: &PathBuf| {
        let other = files::resolve(other);
        inputs.iter().map(|input| files::resolve(input)).any(|own| own.starts_with(&other) || other.starts_with(&own))
    };
    match &theirs.whereabouts {
        Whereabouts::Unknown => None,
        Whereabouts::Inputs(paths) => {
            let folders: Vec<PathBuf> = paths.iter().map(|path| files::resolve(&real_folder.join(path))).collect();
            let other_art = folders.iter().find(|folder| folder.exists()).filter(|_| !folders.iter().any(overlaps))?;
            Some(format!("`pack {} --per-folder`", other_art.display()))
        }
        Whereabouts::Config(path) => {
            let file = Some(files::resolve(&real_folder.join(path))).filter(|file| file.is_file())?;
            // A config that cannot be read may well still have the table.
            if Config::load(&file).is_ok_and(|config| config.atlases.iter().all(|(name, _)| *name != theirs.table)) {
                return None;
            }
            Some(file.display().to_string())
        }
    }
}
