//! The error for one field of a data file that is missing or holds the wrong kind of value.

use crate::model::{Diagnostic, diagnostic};

/// Why a field of a data file cannot be read.
///
/// The problem and the fix are kept apart. For a required field both go into a [`Diagnostic`]. An optional field is
/// ignored instead, and its warning states only the problem.
pub(super) struct FieldError {
    /// What is wrong, such as "`x` is not a number".
    pub problem: String,
    /// What to do about it, such as "correct it".
    fix: String,
}

impl FieldError {
    pub fn new(problem: String, fix: impl Into<String>) -> Self {
        Self { problem, fix: fix.into() }
    }

    /// The error for a key that must be there and is not.
    pub fn missing(key: &str) -> Self {
        Self::new(format!("`{key}` is missing"), "add it")
    }

    /// Says what holds the field, as in "in a piece, `x` is missing".
    pub fn inside(self, container: &str) -> Self {
        Self { problem: format!("in {container}, {}", self.problem), fix: self.fix }
    }
}

impl From<FieldError> for Diagnostic {
    fn from(error: FieldError) -> Self {
        diagnostic!(InvalidDataFile, "{}; {}", error.problem, error.fix)
    }
}
