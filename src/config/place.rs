//! The line of a config file that states something, for later messages about it.

use std::path::PathBuf;

use crate::model::Diagnostic;

/// Where a config file states an option, a rule or an animation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: PathBuf,
    /// The line of the key or of the table's heading, counted from 1.
    pub line: usize,
}

/// Gives a diagnostic the file and the line of `place`. A rule or an animation that a program has made has no place.
pub(crate) fn at_place(diagnostic: Diagnostic, place: Option<&Place>) -> Diagnostic {
    match place {
        Some(place) => diagnostic.in_file(&place.file).at_line(place.line),
        None => diagnostic,
    }
}
