//! Files that atlasmith shares with another program, which saves them too. What such a file holds is an input: a format
//! merges its own part into it, and leaves it as it is if that changes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::{Diagnostic, Error, ErrorKind, File, Notes, Result, SharedFile};
use crate::support::{files, limits};

/// The folder of an atlas's shared files, before the run writes to it.
pub(crate) struct SharedFolder<'a> {
    pub path: &'a Path,
    /// The files of the last run, if its manifest is there.
    pub notes: BTreeMap<&'a str, &'a Notes>,
}

#[derive(Default)]
pub(crate) struct Merged {
    pub files: Vec<SharedFile>,
    /// Warnings that the next run will not repeat.
    pub warnings: Vec<Diagnostic>,
}

/// A shared file as the run finds it.
pub(super) struct Found {
    path: PathBuf,
    bytes: Vec<u8>,
    /// With Unix line ends.
    pub text: String,
}

impl SharedFolder<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.path.join(name).is_file()
    }

    pub(super) fn read(&self, name: &str) -> Result<Option<Found>> {
        if !self.has(name) {
            return Ok(None);
        }
        let path = self.path.join(name);
        let unreadable = |cause| Error::at(ErrorKind::Input, &path, cause);
        let bytes = files::read_bytes(&path, limits::SHARED_FILE_BYTES).map_err(unreadable)?;
        let text = files::decode_text(&bytes).map_err(unreadable)?.replace("\r\n", "\n");
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")) {
            let cause = "a merge has left conflict markers, and other files depend on the ids here; resolve it";
            return Err(Error::at(ErrorKind::Input, &path, Diagnostic::from(cause).at_line(line + 1)));
        }
        Ok(Some(Found { path, bytes, text }))
    }

    /// How a message names a file.
    pub(super) fn label(&self, name: &str) -> String {
        self.path.join(name).display().to_string()
    }
}

impl Found {
    /// For a file that cannot be understood. It is never replaced.
    pub fn error(&self, cause: Diagnostic) -> Error {
        let fix = "; correct or restore it, or move it away to start with new ids and settings";
        Error::at(ErrorKind::Input, &self.path, cause.suffixed(fix))
    }
}

/// The shared file `name` as it is to be. Unless its meaning `has_changed`, it keeps the bytes that were found.
/// It keeps its line ends either way.
pub(super) fn shared_file(
    name: String,
    found: Option<Found>,
    has_changed: bool,
    text: impl FnOnce() -> String,
) -> SharedFile {
    let bytes = match found {
        Some(found) if !has_changed => found.bytes,
        Some(found) => text().replace('\n', files::usual_line_end(&String::from_utf8_lossy(&found.bytes))).into_bytes(),
        None => text().into_bytes(),
    };
    SharedFile { file: File::new(name, bytes), notes: Notes::new() }
}
