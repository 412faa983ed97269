//! Files that atlasmith shares with another program, which saves them too. What such a file holds is an input: a format
//! merges its own part into it, and leaves it as it is if that changes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::decode;
use crate::model::{Code, Diagnostic, Error, ErrorKind, File, Image, Notes, Result, SharedFile, diagnostic};
use crate::support::{files, limits, line_ends};

/// The folder of an atlas's shared files, before the run writes to it.
pub(crate) struct SharedFolder<'a> {
    pub path: &'a Path,
    /// The notes that the last run has left on each shared file, by the file's name. It is empty without a manifest.
    pub notes: BTreeMap<&'a str, &'a Notes>,
    /// The pages that the run is about to write.
    pub new_pages: Vec<&'a File>,
}

/// The shared files with atlasmith's part merged into them, and the warnings that the merge has given.
#[derive(Default)]
pub(crate) struct Merged {
    pub files: Vec<SharedFile>,
    /// Warnings that the next run will not repeat.
    pub warnings: Vec<Diagnostic>,
}

/// A shared file as the run finds it.
pub(super) struct ExistingFile {
    path: PathBuf,
    /// The file's content, exactly as it is on the disk.
    bytes: Vec<u8>,
    /// The file's content as text, with Unix line ends.
    pub text: String,
}

impl SharedFolder<'_> {
    /// Whether the folder has a file of this name.
    pub(super) fn has(&self, name: &str) -> bool {
        self.path.join(name).is_file()
    }

    /// Reads the file of this name, if there is one. Fails if it is not text, or holds the markers of a merge conflict.
    pub(super) fn read(&self, name: &str) -> Result<Option<ExistingFile>> {
        if !self.has(name) {
            return Ok(None);
        }
        let path = self.path.join(name);
        let unreadable = |cause| Error::at(ErrorKind::Input, &path, cause);
        let bytes = files::read_bytes(&path, limits::SHARED_FILE_BYTES).map_err(unreadable)?;
        let text = line_ends::to_lf(&files::decode_text(&bytes).map_err(unreadable)?);
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")) {
            let cause = "a merge has left conflict markers, and other files depend on the ids here; resolve it";
            return Err(Error::at(
                ErrorKind::Input,
                &path,
                diagnostic!(InvalidSharedFile, "{cause}").at_line(line + 1),
            ));
        }
        Ok(Some(ExistingFile { path, bytes, text }))
    }

    /// The pixels of the page of this name that is on the disk, if it can be read.
    pub(super) fn old_page(&self, name: &str) -> Option<Image> {
        if !self.has(name) {
            return None;
        }
        decode::page::load(&self.path.join(name)).ok()
    }

    /// The pixels of the page of this name that the run is about to write.
    pub(super) fn new_page(&self, name: &str) -> Option<Image> {
        let file = self.new_pages.iter().find(|file| file.path == name)?;
        let mut image = Image::default();
        decode::decode_own_page(&file.chunks.concat(), &mut image).ok()?;
        Some(image)
    }

    /// The path by which a message names a file of this folder.
    pub(super) fn label(&self, name: &str) -> String {
        self.path.join(name).display().to_string()
    }
}

impl ExistingFile {
    /// The error that the file cannot be understood, with the fix added to `cause`. Such a file is never replaced.
    pub fn error(&self, cause: Diagnostic) -> Error {
        let fix = "; correct or restore it, or move it away to start with new ids and settings";
        Error::at(ErrorKind::Input, &self.path, cause.with_code(Code::InvalidSharedFile).suffixed(fix))
    }
}

/// Makes the shared file `name` from what `text` gives, with the line ends of the file that was `found`.
///
/// Unless its meaning `has_changed`, a file that was found keeps its bytes, and `text` is not called.
pub(super) fn shared_file(
    name: String,
    found: Option<ExistingFile>,
    has_changed: bool,
    text: impl FnOnce() -> String,
) -> SharedFile {
    let bytes = match found {
        Some(found) if !has_changed => found.bytes,
        Some(found) => {
            let line_end = line_ends::usual(&String::from_utf8_lossy(&found.bytes));
            text().replace('\n', line_end).into_bytes()
        }
        None => text().into_bytes(),
    };
    SharedFile { file: File::new(name, bytes), notes: Notes::new() }
}
