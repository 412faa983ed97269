//! What the editor knows of the last build: its atlases, its errors and its warnings.

use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::view::View;
use crate::decode;
use crate::model::{Diagnostic, Error, Result};
use crate::run::{AtlasConfig, Outcome};

/// The state of the live build at one moment.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    /// A number that grows whenever something happens that the page should hear of.
    pub revision: u64,
    /// The hash of the config that the build has last read.
    pub config_hash: Option<u64>,
    pub is_building: bool,
    /// The atlases, in the natural order of their names.
    pub views: Vec<Arc<View>>,
    /// The errors and warnings of the last build.
    pub problems: Vec<Problem>,
    /// The errors that keep the config from loading. While there are any, the last good config stays in force.
    pub config_errors: Vec<Problem>,
}

/// An error or a warning for the page to show.
#[derive(Clone)]
pub(super) struct Problem {
    pub is_error: bool,
    pub diagnostic: Diagnostic,
    /// The image that an error is about, if it is about a whole one. Slicing that image may mend the error.
    pub sheet: Option<SheetLocation>,
}

/// Where an image that can be sliced is, in the config and on the disk.
#[derive(Clone)]
pub(super) struct SheetLocation {
    /// The name of the config's table whose input it is.
    pub table: String,
    /// The subfolder, if its atlas is one of a `per-folder` table.
    pub subfolder: Option<String>,
    /// Its path inside its input folder, which is what rules match.
    pub path: String,
    /// Its path on the disk.
    pub file: PathBuf,
}

/// The id by which the page asks for an image of a table. It stands in for the path, which the page never sends.
pub(super) fn id_of_sheet(table: &str, path: &str) -> String {
    format!("{:x}", xxh3_64(format!("{table}\0{path}").as_bytes()))
}

impl Snapshot {
    /// Finds the image with this id. Only the build's own inputs are found.
    pub fn find_sheet(&self, id: &str) -> Option<SheetLocation> {
        for view in &self.views {
            if let Some(sheet) = view.sheets.iter().find(|sheet| id_of_sheet(&view.table, &sheet.path) == id) {
                return Some(SheetLocation {
                    table: view.table.clone(),
                    subfolder: view.subfolder.clone(),
                    path: sheet.path.clone(),
                    file: sheet.file.clone(),
                });
            }
        }
        let mut with_errors = self.problems.iter().filter_map(|problem| problem.sheet.as_ref());
        with_errors.find(|sheet| id_of_sheet(&sheet.table, &sheet.path) == id).cloned()
    }
}

/// The errors of a build, followed by its warnings.
pub(super) fn problems_of_build(result: Result<Outcome>, configs: &[AtlasConfig]) -> Vec<Problem> {
    let outcome = match result {
        Ok(outcome) => outcome,
        Err(error) => return problems_of_error(&error, configs),
    };
    let mut problems = Vec::new();
    for failure in &outcome.failures {
        problems.extend(problems_of_error(&failure.error, configs));
    }
    for diagnostic in outcome.report.diagnostics {
        problems.push(Problem { is_error: false, diagnostic, sheet: None });
    }
    problems
}

/// One problem for each diagnostic of an error.
pub(super) fn problems_of_error(error: &Error, configs: &[AtlasConfig]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for diagnostic in error.diagnostics() {
        problems.push(Problem { is_error: true, diagnostic: diagnostic.clone(), sheet: sheet_of(diagnostic, configs) });
    }
    problems
}

/// The input image that a diagnostic is about, if its sprite is that whole image.
fn sheet_of(diagnostic: &Diagnostic, configs: &[AtlasConfig]) -> Option<SheetLocation> {
    let file = diagnostic.file()?;
    let path = diagnostic.sprite()?;
    let config = configs.iter().find(|config| config.settings.inputs.iter().any(|input| file.starts_with(input)))?;
    let is_whole_image = decode::type_of(path).is_some() && file.ends_with(path.rsplit('/').next()?);
    if !is_whole_image {
        return None;
    }
    Some(SheetLocation { table: config.name.clone(), subfolder: None, path: path.to_owned(), file: file.to_owned() })
}
