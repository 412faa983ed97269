//! The report that `--json` prints.

use std::time::Duration;

use serde_json::{Value, json};

use super::summary::status;
use crate::model::{AtlasReport, Diagnostic, Error, Failure, PageReport};
use crate::run::Outcome;

/// The report of a run that has ended.
pub(super) fn of_outcome(Outcome { report, failures, .. }: &Outcome, check: bool, elapsed: Duration) -> Value {
    let errors = failures.iter().map(|Failure { name, error }| json!({ "atlas": name, "message": error.to_string() }));
    let faults = failures.iter().flat_map(|failure| failure.error.diagnostics());
    json!({
        "atlases": report.atlases.iter().map(|atlas| of_atlas(atlas, check)).collect::<Value>(),
        "removed": report.removed.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
        "warnings": report.warnings,
        "errors": errors.collect::<Value>(),
        "diagnostics": report.diagnostics.iter().chain(faults).map(of_diagnostic).collect::<Value>(),
        "seconds": (elapsed.as_secs_f64() * 1e3).round() / 1e3,
    })
}

/// The report of a run that failed before any atlas was built.
pub(super) fn of_error(error: &Error) -> Value {
    json!({
        "atlases": [],
        "removed": [],
        "warnings": [],
        "errors": [{ "message": error.to_string() }],
        "diagnostics": error.diagnostics().iter().map(of_diagnostic).collect::<Value>(),
    })
}

fn of_atlas(atlas: &AtlasReport, check: bool) -> Value {
    json!({
        "name": atlas.name,
        "output": atlas.output.to_string_lossy(),
        "status": status(atlas, check),
        "cached": atlas.cached,
        "sprites": atlas.sprites,
        "duplicates": atlas.duplicates,
        "pages": atlas.pages.iter().map(PageReport::to_json).collect::<Value>(),
        "written": atlas.written,
        "removed": atlas.removed,
    })
}

/// An error or a warning. The fields that do not apply to it are left out.
fn of_diagnostic(diagnostic: &Diagnostic) -> Value {
    let fields = [
        ("severity", json!(diagnostic.severity().word())),
        ("code", json!(diagnostic.code())),
        ("message", json!(diagnostic.message())),
        ("atlas", json!(diagnostic.atlas())),
        ("file", json!(diagnostic.file().map(|file| file.to_string_lossy()))),
        ("line", json!(diagnostic.line())),
        ("sprites", json!(Some(diagnostic.sprites()).filter(|sprites| !sprites.is_empty()))),
        ("option", json!(diagnostic.option())),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
