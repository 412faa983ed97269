//! Reads `atlasmith.toml` into the [`Settings`] of each of its tables.

mod entries;
mod other_packers;
mod reader;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use toml::de::DeTable;

#[cfg(feature = "cli")]
pub(crate) use self::other_packers::OtherPacker;
pub(crate) use self::other_packers::refuse_project;
use self::reader::ConfigReader;
use super::Settings;
use crate::model::{Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::support::{files, limits};

/// What a config file says. Its relative paths have been joined to the file's folder.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    /// The output folder of the atlases that name none.
    pub output: PathBuf,
    /// Each table's name and settings, in the file's order.
    pub atlases: Vec<(String, Settings)>,
}

impl Config {
    /// Reads the config file at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        if let Some(fault) = refuse_project(path) {
            return Err(Error::at(ErrorKind::Config, path, fault));
        }
        match files::read_text(path, limits::CONFIG_FILE_BYTES) {
            Ok(text) => Self::parse(&text, path),
            Err(cause) => Err(Error::at(ErrorKind::Config, path, cause)),
        }
    }

    /// Reads `text` as if it were the config file at `path`. The error lists every key that is wrong.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let root =
            DeTable::parse(text).map_err(|cause| Error::at(ErrorKind::Config, path, syntax_error(text, &cause)))?;
        let config = ConfigReader::new(text, path).read(root.get_ref())?;
        if config.atlases.is_empty() {
            let fault = diagnostic!(
                InvalidConfig,
                "there is no atlas; add a table such as [atlas.sprites] with input = [\"art\"]"
            );
            return Err(Error::at(ErrorKind::Config, path, fault));
        }
        Ok(config)
    }
}

/// The error for a text that is not TOML.
fn syntax_error(text: &str, cause: &toml::de::Error) -> Diagnostic {
    let offset = cause.span().unwrap_or_default().start;
    let fault = diagnostic!(InvalidConfig, "{}", cause.message()).at_offset(text, offset);
    let line = fault.line().and_then(|number| text.lines().nth(number - 1));
    // The likely cause is a Windows path in double quotes.
    if line.is_some_and(|line| line.contains('\\')) {
        return fault.suffixed("; write paths with `/`, or in single quotes");
    }
    fault
}
