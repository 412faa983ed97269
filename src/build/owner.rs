//! Which atlases in an output folder belong to this run's config or command, and the removal of those that are gone.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::Table;
use super::job::Job;
use crate::config::Settings;
use crate::model::{File, Result};
use crate::output;
use crate::output::{Destination, Inputs, Manifest};
use crate::support::{files, limits};

#[derive(Clone)]
pub(crate) enum Owner {
    /// A lone atlas, which nothing outlives.
    None,
    /// The subfolders of the inputs with these names.
    Folders(String),
    /// The tables of a config file. `output` is its top-level output, unless a flag overrides all outputs.
    Config { file: PathBuf, output: Option<PathBuf> },
}

impl Owner {
    pub fn of(settings: &Settings) -> Self {
        if !settings.options.per_folder {
            return Self::None;
        }
        let leaf =
            |input: &PathBuf| files::resolve(input).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let leaves: BTreeSet<String> = settings.inputs.iter().map(leaf).collect();
        Self::Folders(leaves.into_iter().fold(settings.options.name.clone(), |all, leaf| all + "/" + &leaf))
    }

    pub fn config_file(&self) -> Option<&Path> {
        if let Self::Config { file, .. } = self { Some(file) } else { None }
    }

    /// What the manifests in `real_folder` call this family. It stays the same when the whole project moves.
    pub(super) fn id(&self, real_folder: &Path) -> Option<String> {
        let text = match self {
            Self::None => return None,
            Self::Folders(names) => format!("folders {names}"),
            Self::Config { file, .. } => format!("config {}", relative(&files::resolve(file), real_folder)),
        };
        Some(format!("{:016x}", xxh3_64(text.as_bytes())))
    }

    /// Removes this family's atlases that no job makes any more, and returns their files.
    pub(super) fn remove_gone(
        &self,
        tables: &[Table],
        jobs: &[Job],
        inputs: &Inputs,
        check: bool,
        may_remove: impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<PathBuf>> {
        let live: HashSet<(&Path, &str)> = jobs.iter().map(|job| (job.real_folder.as_path(), job.name)).collect();
        let mut in_use: BTreeSet<PathBuf> =
            tables.iter().map(|table| files::resolve(&table.settings.options.output)).collect();
        let ledger = Ledger::of(self);
        let mut removed = Vec::new();
        for folder in in_use.clone().union(&ledger.as_ref().map(Ledger::folders).unwrap_or_default()) {
            let Some(family) = self.id(folder) else { continue };
            for atlas in output::atlases_in(folder).iter().filter(|atlas| !live.contains(&(folder, atlas))) {
                let Some(manifest) = Manifest::read(folder, atlas) else { continue };
                match manifest.owner.as_ref().filter(|owner| owner.id == family) {
                    Some(owner) if may_remove(&owner.table, atlas) => {
                        removed.extend(
                            Destination { folder, atlas, inputs, check, replace_any: false }.remove(&manifest)?,
                        );
                    }
                    Some(_) => _ = in_use.insert(folder.clone()),
                    None => {}
                }
            }
        }
        ledger.filter(|_| !check).map_or(Ok(()), |ledger| ledger.record(&in_use))?;
        Ok(removed)
    }
}

fn relative(path: &Path, base: &Path) -> String {
    pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned()).to_string_lossy().replace('\\', "/")
}

/// A table with an output folder of its own takes the way to that folder along when it is deleted. So a hidden file
/// beside the config lists such folders. It only says where to look; the manifests there say what to delete.
struct Ledger {
    home: PathBuf,
    name: String,
    main_output: PathBuf,
    lines: Vec<String>,
}

impl Ledger {
    const HEADING: &str = "atlasmith output folders, version 1";

    fn of(family: &Owner) -> Option<Self> {
        let Owner::Config { file, output: Some(output) } = family else { return None };
        let (home, name) =
            (files::resolve(file.parent()?), format!(".{}.outputs", file.file_name()?.to_string_lossy()));
        let text = files::read_text(&home.join(&name), limits::TEXT_FILE_BYTES).unwrap_or_default();
        Some(Self {
            lines: text.lines().skip(1).map(str::to_owned).collect(),
            main_output: files::resolve(output),
            home,
            name,
        })
    }

    fn folders(&self) -> BTreeSet<PathBuf> {
        self.lines.iter().map(|line| files::resolve(&self.home.join(line))).chain([self.main_output.clone()]).collect()
    }

    fn record(self, folders: &BTreeSet<PathBuf>) -> Result<()> {
        let lines: Vec<String> = folders
            .iter()
            .filter(|folder| **folder != self.main_output)
            .map(|folder| relative(folder, &self.home))
            .collect();
        if lines == self.lines {
            return Ok(());
        }
        let text = lines.iter().fold(format!("{}\n", Self::HEADING), |text, line| text + line + "\n");
        output::write_files(&self.home, [Ok(File::new(self.name, text))])
    }
}
