//! The report that `--json` prints.

use std::time::Duration;

use serde_json::{Value, json};

use super::summary::status;
use crate::model::{AtlasReport, Diagnostic, Error, Failure, PageReport, TargetReport};
use crate::run::Outcome;

/// The report of a run that has ended.
pub(super) fn of_outcome(Outcome { report, failures, .. }: &Outcome, check: bool, elapsed: Duration) -> Value {
    let errors = failures.iter().map(of_failure);
    let faults = failures.iter().flat_map(|failure| failure.error.diagnostics());
    json!({
        "atlases": report.atlases.iter().map(|atlas| of_atlas(atlas, check)).collect::<Value>(),
        "targets": report.targets.iter().map(of_target).collect::<Value>(),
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
        "targets": [],
        "removed": [],
        "warnings": [],
        "errors": [{ "message": error.to_string() }],
        "diagnostics": error.diagnostics().iter().map(of_diagnostic).collect::<Value>(),
    })
}

fn of_atlas(atlas: &AtlasReport, check: bool) -> Value {
    without_nulls(json!({
        "name": atlas.name,
        "target": atlas.target,
        "output": atlas.output.to_string_lossy(),
        "status": status(atlas, check),
        "cached": atlas.cached,
        "sprites": atlas.sprites,
        "duplicates": atlas.duplicates,
        "pages": atlas.pages.iter().map(PageReport::to_json).collect::<Value>(),
        "written": atlas.written,
        "removed": atlas.removed,
    }))
}

fn of_target(target: &TargetReport) -> Value {
    without_nulls(json!({
        "name": target.name,
        "downloadBytes": target.download_bytes,
        "gpuBytes": target.gpu_bytes,
        "downloadBudget": target.download_budget,
        "gpuBudget": target.gpu_budget,
    }))
}

fn of_failure(Failure { name, target, error }: &Failure) -> Value {
    let atlas = Some(name).filter(|name| !name.is_empty());
    without_nulls(json!({ "target": target, "atlas": atlas, "message": error.to_string() }))
}

/// An object without the fields that do not apply to it.
pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// An error or a warning.
fn of_diagnostic(diagnostic: &Diagnostic) -> Value {
    without_nulls(json!({
        "severity": diagnostic.severity().word(),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "target": diagnostic.target(),
        "atlas": diagnostic.atlas(),
        "file": diagnostic.file().map(|file| file.to_string_lossy()),
        "line": diagnostic.line(),
        "sprites": Some(diagnostic.sprites()).filter(|sprites| !sprites.is_empty()),
        "option": diagnostic.option(),
    }))
}
