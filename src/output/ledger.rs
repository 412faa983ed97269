//! The hidden file `.atlasmith.toml.outputs`, which lists the output folders that single tables of a config have set.
//!
//! When such a table is deleted, the config no longer says where its atlas is, but this list does. It only says where
//! to look: the manifests there say what to delete.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::busy::with_retry;
use super::write_files;
use crate::model::{Error, File, Result};
use crate::support::{files, limits, line_ends, merge};

const HEADING: &str = "atlasmith output folders, version 1";

/// The list of one config's output folders.
pub(crate) struct Ledger {
    /// The real path of the config's folder.
    home: PathBuf,
    /// The name of the list's file.
    name: String,
    /// The output folder at the top of the config, which needs no line.
    main_output: PathBuf,
    /// The file's text with Unix line ends. It is empty if there is no file.
    text: String,
}

impl Ledger {
    /// Reads the list beside a config file.
    pub fn of(config: &Path, main_output: &Path) -> Option<Self> {
        let home = files::resolve(config.parent()?);
        let name = format!(".{}.outputs", config.file_name()?.to_string_lossy());
        let text = files::read_text(&home.join(&name), limits::TEXT_FILE_BYTES).unwrap_or_default();
        Some(Self { home, name, main_output: files::resolve(main_output), text: line_ends::to_lf(&text) })
    }

    /// The real paths of the listed folders, and that of the config's main output folder.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::from([self.main_output.clone()]);
        for version in merge::versions(self.text.clone()) {
            let lines = version.lines().filter(|line| *line != HEADING);
            folders.extend(lines.map(|line| files::resolve(&self.home.join(line))));
        }
        folders
    }

    /// Makes the list name exactly these folders. Its file is deleted if that leaves it empty.
    pub fn record(&mut self, folders: &BTreeSet<PathBuf>) -> Result<()> {
        let mut text = String::new();
        for folder in folders.iter().filter(|folder| **folder != self.main_output) {
            text += &format!("{}\n", files::relative(folder, &self.home));
        }
        if !text.is_empty() {
            text.insert_str(0, &format!("{HEADING}\n"));
        }
        if text == self.text {
            return Ok(());
        }
        self.text.clone_from(&text);
        if text.is_empty() {
            let path = self.home.join(&self.name);
            return match with_retry(|| fs::remove_file(&path)) {
                // Another run may have been quicker.
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::writing(&path, &cause)),
                _ => Ok(()),
            };
        }
        write_files(&self.home, [Ok(File::new(self.name.clone(), text))])
    }
}
