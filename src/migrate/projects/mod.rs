//! Drafts a config from the project of another packer. Each packer has a module that fills a [`Migration`].

mod cover;
mod fields;
mod ftpp;
mod indexes;
mod inputs;
mod lenient_json;
mod libgdx;
mod mending;
mod migration;
mod paths;
mod scales;
mod tps;
mod write;

use std::path::Path;

use self::migration::Migration;
use super::Draft;
use crate::config::OtherPacker;
use crate::export::engines::EngineSpec;
use crate::import;
use crate::model::{Error, ErrorKind, Result, diagnostic};
use crate::support::files;
use crate::support::files::ReadError;

/// Drafts a config, to be saved in `folder`, from the project at `file`. It writes and prints nothing.
///
/// An `engine` replaces the one that the project exports for.
pub(crate) fn draft(file: &Path, folder: &Path, engine: Option<&'static EngineSpec>) -> Result<Draft> {
    write::draft(read(file, engine)?, file, folder)
}

/// Reads the project with the module of the packer that it belongs to. A folder is taken for one of libGDX.
fn read(file: &Path, engine: Option<&'static EngineSpec>) -> Result<Migration> {
    let metadata = file.metadata().map_err(|cause| Error::at(ErrorKind::Input, file, ReadError::from(cause)))?;
    if metadata.is_dir() {
        return libgdx::read(file, engine);
    }
    let cause = match OtherPacker::of(file) {
        Some(OtherPacker::TexturePacker) => return tps::read(file, engine),
        Some(OtherPacker::FreeTexPacker) => return ftpp::read(file, engine),
        Some(OtherPacker::Libgdx) => return libgdx::read(files::folder_of(file), engine),
        None if import::is_data_file(file) => {
            "this is no project; if it is an atlas's data file, give it to `atlasmith pack` or `atlasmith unpack`"
        }
        None => "this is no project; name a .tps, an .ftpp, or libGDX's pack.json or its folder",
    };
    Err(Error::at(ErrorKind::Input, file, diagnostic!(InvalidProject, "{cause}")))
}
