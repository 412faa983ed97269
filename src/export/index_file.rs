//! The file that leads from the plain names of an atlas's files to those with hashes.

use super::text::json_string;
use crate::model::File;

pub(super) const SUFFIX: &str = ".index.json";

pub(crate) fn file(atlas: &str, mut names: Vec<(String, String)>) -> File {
    names.sort();
    let lines = Vec::from_iter(
        names.iter().map(|(plain, hashed)| format!("  {}: {}", json_string(plain), json_string(hashed))),
    );
    File::new(format!("{atlas}{SUFFIX}"), format!("{{\n{}\n}}\n", lines.join(",\n")))
}
