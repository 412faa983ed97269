//! The one error type.

use std::fmt;
use std::io;
use std::path::Path;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed. The message names the files, the cause and the fix.
///
/// `Debug` prints the same message as `Display`, so a `?` in `main` reads well.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The stage at which a job failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is out of range, or two options contradict each other.
    Options,
    /// The config file is unreadable or wrong.
    Config,
    /// An input is missing, unreadable, damaged or past a limit.
    Input,
    /// The sprites do not fit the pages that the options allow.
    DoesNotFit,
    /// A format cannot hold a sprite, or a script failed.
    Export,
    /// The output cannot be written.
    Output,
}

impl Error {
    /// The stage at which the job failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// A fault of one file.
    pub(crate) fn at(kind: ErrorKind, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(kind, format!("{}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: &io::Error) -> Self {
        let fix = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
            _ => "check the path and its permissions",
        };
        Self::at(ErrorKind::Output, path, format_args!("cannot write: {cause}; {fix}, or choose another --output"))
    }

    /// Every fault at once, so that one run shows all there is to fix.
    pub(crate) fn listing(kind: ErrorKind, faults: &[String]) -> Self {
        match faults {
            [only] => Self::new(kind, only),
            all => Self::new(kind, format!("{} problems:\n  {}", all.len(), all.join("\n  "))),
        }
    }

    pub(crate) fn unless_empty(kind: ErrorKind, faults: Vec<String>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::listing(kind, &faults)) }
    }
}

/// Separates what worked from the faults.
pub(crate) fn sift<T>(results: impl IntoIterator<Item = Result<T, String>>, faults: &mut Vec<String>) -> Vec<T> {
    results.into_iter().filter_map(|result| result.map_err(|fault| faults.push(fault)).ok()).collect()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
