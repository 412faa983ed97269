//! The project of another packer to the text of a config. Each packer has a module that fills a [`Project`].

mod art;
mod cover;
mod fields;
mod ftpp;
mod indexes;
mod lenient_json;
mod libgdx;
mod places;
mod project;
mod scales;
mod tps;
mod write;

use std::path::Path;

use self::project::Project;
use super::Draft;
use super::engines::Engine;
use crate::config::OtherPacker;
use crate::import;
use crate::model::{Error, ErrorKind, Result};
use crate::support::files::ReadError;

/// For a config in `folder`. `engine` replaces the project's. It writes and prints nothing.
pub(crate) fn draft(file: &Path, folder: &Path, engine: Option<&'static Engine>) -> Result<Draft> {
    write::draft(read(file, engine)?, file, folder)
}

fn read(file: &Path, engine: Option<&'static Engine>) -> Result<Project> {
    let kind = file.metadata().map_err(|cause| Error::at(ErrorKind::Input, file, ReadError::from(cause)))?;
    if kind.is_dir() {
        return libgdx::read(file, engine);
    }
    let fault = match OtherPacker::of(file) {
        Some(OtherPacker::TexturePacker) => return tps::read(file, engine),
        Some(OtherPacker::FreeTexPacker) => return ftpp::read(file, engine),
        Some(OtherPacker::Libgdx) => return libgdx::read(places::folder_of(file), engine),
        None if import::is_data_file(file) => {
            "this is no project; if it is an atlas's data file, give it to `atlasmith pack` or `atlasmith unpack`"
        }
        None => "this is no project; name a .tps, an .ftpp, or libGDX's pack.json or its folder",
    };
    Err(Error::at(ErrorKind::Input, file, fault))
}
