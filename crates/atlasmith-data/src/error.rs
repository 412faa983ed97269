//! Why a file cannot be used.

use std::fmt;

/// A text that is not an atlas's JSON, or files that do not agree with each other.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The text is not JSON, or lacks a key.
    Json(serde_json::Error),
    /// The values contradict each other. The text says how.
    Invalid(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(cause) => {
                write!(f, "{cause}; a `.bevy.json` is an `AtlasFile`, and the `.json` of a page a `PageFile`")
            }
            Self::Invalid(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Json(cause)
    }
}
