//! Writes the file that leads from the plain names of an atlas's files to those with hashes.

use super::text::json_string;
use crate::model::File;
use crate::support::sorting::Sorting;

/// What follows the atlas's name in the name of the index.
pub(super) const SUFFIX: &str = ".index.json";

/// Makes the index of an atlas, a JSON object. `names` has the plain and the hashed name of each file.
pub(crate) fn file(atlas: &str, mut names: Vec<(String, String)>) -> File {
    names.order();
    let mut lines = Vec::with_capacity(names.len());
    for (plain, hashed) in &names {
        lines.push(format!("  {}: {}", json_string(plain), json_string(hashed)));
    }
    File::new(format!("{atlas}{SUFFIX}"), format!("{{\n{}\n}}\n", lines.join(",\n")))
}
