//! `*` and `?` in the paths of a command line. The shells of Windows leave them to the program.

use std::path::{Component, Path, PathBuf};

use clap::ArgMatches;
use glob::MatchOptions;

use crate::model::{Error, ErrorKind, Result, diagnostic};

/// The paths that an argument names. No file of Windows has `*` or `?` in its name, so nothing is mistaken.
pub(super) fn paths(matches: &ArgMatches, argument: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in matches.get_many::<PathBuf>(argument).into_iter().flatten() {
        if cfg!(windows) && path.components().any(has_wildcard) {
            paths.extend(expand(path)?);
        } else {
            paths.push(path.clone());
        }
    }
    Ok(paths)
}

/// Whether one part of a path has a wildcard. The `?` of `\\?\C:` is none.
fn has_wildcard(part: Component) -> bool {
    matches!(part, Component::Normal(name) if name.to_string_lossy().contains(['*', '?']))
}

/// The paths that match a pattern. There is at least one.
fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let fault =
        |cause: String| Error::at(ErrorKind::Input, path, diagnostic!(UnreadableFile, "{cause}; check the path"));
    let options = MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..MatchOptions::new() };
    let pattern = path.to_string_lossy().replace('[', "[[]");
    let found = glob::glob_with(&pattern, options).map_err(|cause| fault(cause.msg.to_owned()))?;
    let found: Vec<PathBuf> = found.collect::<Result<_, _>>().map_err(|cause| fault(cause.to_string()))?;
    if found.is_empty() { Err(fault("no file matches this".to_owned())) } else { Ok(found) }
}
