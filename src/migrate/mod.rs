//! Writes a first config, with comments: for the art in a folder, or for the project of another packer.

mod atlas_names;
mod backgrounds;
mod copies;
mod mending;
mod needs;
mod plan;
pub(crate) mod projects;
pub(crate) mod survey;
mod targets;
mod text;

use std::path::Path;

pub(crate) use self::plan::NOT_ART;
use self::text::first_free;
use crate::config::{CONFIG_NAME, refuse_project};
use crate::decode::{self, Encoded, FileHeaders};
use crate::model::{Diagnostic, Error, ErrorKind, File, InputType, Result, diagnostic};
use crate::output;
use crate::source::SourceFile;

/// The `.gitignore` of the folder of previews. It is committed itself, so that it holds in every clone.
const IGNORE_PREVIEWS: &str = "# `atlasmith build` writes the previews.\n*\n!.gitignore\n";

/// A config that is not yet written, and what to tell its user.
pub(crate) struct Draft {
    /// The text of the config file.
    pub text: String,
    /// The name of its folder of previews, which does not exist yet.
    pub preview: String,
    /// How many images its atlases have.
    pub images: usize,
    /// What its user should know, such as what was guessed about the art.
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// How the engine loads what is built.
    pub advice: Option<String>,
}

impl Draft {
    /// Writes the config into `folder`, unless that has got one meanwhile, and makes git ignore the previews.
    pub fn save(&self, folder: &Path) -> Result<()> {
        refuse_folder(folder)?;
        let ignore_file = File::new(format!("{}/.gitignore", self.preview), IGNORE_PREVIEWS.to_owned());
        output::write_files(folder, [Ok(ignore_file), Ok(File::new(CONFIG_NAME.into(), self.text.clone()))])
    }
}

/// A name, starting with `stem`, that nothing in `folder` has. So no file of the user's is in the way of a build.
fn free_folder_name(folder: &Path, stem: &str) -> String {
    // The config may be used on a system that does not tell case apart.
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let taken: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    first_free(stem, "-", |name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name)))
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

/// Reads the headers of an image, or gives `None` if it is faulty. A PNG is opened with all its frames.
fn open_image(file: &SourceFile) -> Option<(Encoded, FileHeaders)> {
    let named_type = file.input_type()?;
    let bytes = file.read().ok()?;
    let kind = match decode::type_by_content(&bytes).unwrap_or(named_type) {
        InputType::Png => InputType::Apng,
        other => other,
    };
    Encoded::open(bytes, kind, Default::default()).ok()
}
