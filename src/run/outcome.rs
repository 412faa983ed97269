//! What a batch did, and which of its atlases failed.

use std::path::PathBuf;

use crate::model::{Code, Error, Failure, Report, Result, Spelling};

/// The result of a batch. One faulty atlas does not stop the others, so it can have both a report and failures.
#[derive(Default)]
pub(crate) struct Outcome {
    pub report: Report,
    pub failures: Vec<Failure>,
    /// The files that were read besides those in the input folders, such as the pages of existing atlases.
    pub other_inputs: Vec<PathBuf>,
}

impl Outcome {
    pub(super) fn fail(&mut self, name: &str, error: Error) {
        self.failures.push(Failure { name: name.to_owned(), error: error.map(|fault| fault.in_atlas(name, false)) });
    }

    /// Completes the messages: they name options as the user has written them, and the report has them as text too.
    pub(super) fn spelt(mut self, spelling: &Spelling) -> Self {
        self.report.diagnostics = self.report.diagnostics.into_iter().map(|warning| warning.spelt(spelling)).collect();
        self.report.warnings = self.report.diagnostics.iter().map(ToString::to_string).collect();
        for failure in &mut self.failures {
            failure.error = failure.error.clone().spelt(spelling);
        }
        self
    }

    /// The report if no atlas failed, and otherwise one error with the faults of all that did, which holds the report.
    pub fn into_result(self) -> Result<Report> {
        let Some(first) = self.failures.first() else { return Ok(self.report) };
        let kind = first.error.kind();
        let has_other_atlases = self.failures.len() > 1 || !self.report.atlases.is_empty();
        let mut faults = Vec::new();
        for Failure { name, error } in &self.failures {
            faults.extend(error.diagnostics().iter().map(|fault| fault.clone().in_atlas(name, has_other_atlases)));
        }
        // A caller that only prints the error must still learn which warnings were denied.
        let is_denied = faults.iter().any(|fault| fault.has_code(Code::WarningsDenied));
        let warnings = if is_denied { self.report.diagnostics.clone() } else { Vec::new() };
        Err(Error::listing(kind, faults).with_warnings(warnings).with_run(self.report, self.failures))
    }
}
