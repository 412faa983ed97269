//! A folder of our own among the system's temporary files.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::model::{Diagnostic, diagnostic};
use crate::support::files;

/// It is deleted, with all that is in it, when it is dropped.
pub(crate) struct TemporaryFolder {
    _folder: TempDir,
    real_path: PathBuf,
}

impl TemporaryFolder {
    pub fn new() -> Result<Self, Diagnostic> {
        let folder = tempfile::Builder::new().prefix("atlasmith-").tempdir().map_err(cannot_write)?;
        Ok(Self { real_path: files::resolve(folder.path()), _folder: folder })
    }

    pub fn path(&self) -> &Path {
        &self.real_path
    }

    /// Writes a file at a path inside the folder, and makes the folders on the way.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(diagnostic!(InvalidName, "the path {path} leads out of its folder; rename the file"));
        }
        let file = self.real_path.join(path);
        fs::create_dir_all(files::folder_of(&file)).and_then(|()| fs::write(&file, bytes)).map_err(cannot_write)
    }
}

fn cannot_write(cause: io::Error) -> Diagnostic {
    diagnostic!(CannotWrite, "cannot write a temporary file: {cause}; {}", files::fix_for_writing(&cause))
}
