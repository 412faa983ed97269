//! Helpers for files: reading one within a size limit, and finding, resolving and comparing paths.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf, Prefix};

/// Why a file was not read. It prints as a cause and its fix.
#[derive(Debug)]
pub(crate) enum ReadError {
    Unreadable(io::Error),
    TooLarge { limit: u64 },
    NotText,
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        Self::Unreadable(cause)
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(cause) => write!(f, "cannot read: {cause}; check the path and its permissions"),
            Self::TooLarge { limit } => write!(f, "the file is larger than the limit of {} MiB; split it", limit >> 20),
            Self::NotText => f.write_str("the file is not UTF-8 text; save it as UTF-8"),
        }
    }
}

/// Reads a whole file, unless it has more than `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limit {
        return Err(ReadError::TooLarge { limit });
    }
    // Stopping at a file's length spares a call to find its end, which shows with thousands of files. A pipe has no
    // length, so it is read until it is past the limit.
    let most_to_read = if length == 0 { limit + 1 } else { length };
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(most_to_read).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(ReadError::TooLarge { limit }) } else { Ok(bytes) }
}

/// Reads a whole file as [`decode_text`] does, unless it has more than `limit` bytes.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, ReadError> {
    decode_text(&read_bytes(path, limit)?)
}

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark, and drops the mark. Bytes that are malformed or hold a
/// NUL are not text.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<String, ReadError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(ReadError::NotText);
    }
    Ok(text.into_owned())
}

/// The advice that a message gives after this error in writing a file.
pub(crate) fn fix_for_writing(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
        io::ErrorKind::ResourceBusy => "close any program that has it open, and check its permissions",
        _ => "check the path and its permissions",
    }
}

/// The folder that holds a file, which is `.` for a bare name.
#[cfg(feature = "cli")]
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder that `ATLASMITH_CACHE_DIR` names.
pub(crate) fn named_cache_folder() -> Option<PathBuf> {
    std::env::var_os("ATLASMITH_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// The folder for atlasmith's caches: `ATLASMITH_CACHE_DIR`, or else one in the user's cache folder, if there is one.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    if let Some(folder) = named_cache_folder() {
        return Some(folder);
    }
    #[cfg(feature = "cli")]
    if let Ok(folders) = etcetera::base_strategy::choose_native_strategy() {
        return Some(etcetera::BaseStrategy::cache_dir(&folders).join("atlasmith"));
    }
    None
}

/// The relative path from the folder `base` to `path`, with `/`. Both must have been through [`resolve`].
pub(crate) fn relative(path: &Path, base: &Path) -> String {
    pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned()).to_string_lossy().replace('\\', "/")
}

/// Makes a path absolute and follows its links, so that it can be compared with others. The path need not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    if let Ok(real) = fs::canonicalize(path) {
        return without_verbatim_prefix(real);
    }
    let mut parts = path.components();
    match parts.next_back() {
        Some(Component::Normal(leaf)) => resolve(parts.as_path()).join(leaf),
        Some(Component::ParentDir) => {
            let mut folder = resolve(parts.as_path());
            folder.pop();
            folder
        }
        _ => path.to_owned(),
    }
}

/// Turns a real path of Windows, such as `\\?\C:\art`, into `C:\art`, since no message or config should show the
/// prefix.
///
/// Even long paths lose it, so that a folder's path stays a prefix of those of its files. The standard library puts it
/// back where a path is too long without it.
fn without_verbatim_prefix(real: PathBuf) -> PathBuf {
    let mut parts = real.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return real };
    let mut plain = PathBuf::from(match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}", server.display(), share.display()),
        _ => return real,
    });
    plain.extend(parts);
    plain
}
