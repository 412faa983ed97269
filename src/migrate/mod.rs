//! Writes a first config, with comments: for the art in a folder, or for the project of another packer.

mod needs;
pub(crate) mod projects;
pub(crate) mod survey;
mod text;

use std::path::Path;

use crate::config::{CONFIG_NAME, refuse_project};
use crate::model::{Diagnostic, Error, ErrorKind, File, Result, diagnostic};
use crate::output;

/// A config that is not yet written, and what to tell its user.
pub(crate) struct Draft {
    /// The text of the config file.
    pub text: String,
    /// How many images its atlases have.
    pub images: usize,
    /// What its user should know, such as what was guessed about the art.
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// How the engine loads what is built.
    pub advice: Option<String>,
}

impl Draft {
    /// Writes the config into `folder`, unless that has got one meanwhile.
    pub fn save(&self, folder: &Path) -> Result<()> {
        refuse_folder(folder)?;
        output::write_files(folder, [Ok(File::new(CONFIG_NAME.into(), self.text.clone()))])
    }
}

/// Fails if `folder` has a config already, or is a file.
pub(crate) fn refuse_folder(folder: &Path) -> Result<()> {
    let config = folder.join(CONFIG_NAME);
    if config.symlink_metadata().is_ok() {
        let fault = diagnostic!(FileInTheWay, "it exists already; edit it, or delete it first");
        return Err(Error::at(ErrorKind::Output, &config, fault));
    }
    if folder.is_file() {
        let other_file = || diagnostic!(WrongUsage, "this is a file; name the folder that holds the art");
        return Err(Error::at(ErrorKind::Input, folder, refuse_project(folder).unwrap_or_else(other_file)));
    }
    Ok(())
}
