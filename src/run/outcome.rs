//! What a batch did, and which of its atlases failed.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::model::{Code, Diagnostic, Error, Failure, Report, Result, Spelling};

/// The result of a batch. One faulty atlas does not stop the others, so it can have both a report and failures.
#[derive(Default)]
pub(crate) struct Outcome {
    pub report: Report,
    pub failures: Vec<Failure>,
    /// The files that were read besides those in the input folders, such as the pages of existing atlases.
    pub other_inputs: Vec<PathBuf>,
}

impl Outcome {
    /// Records that the atlas or the table `name` has failed. Its target then has no totals.
    pub(super) fn fail(&mut self, target: Option<&str>, name: &str, error: Error) {
        self.report.targets.retain(|totals| totals.name.as_deref() != target);
        let error = error.map(|fault| fault.in_atlas(name, false).in_target(target));
        self.failures.push(Failure { name: name.to_owned(), target: target.map(str::to_owned), error });
    }

    /// Records that the atlases of a target have failed together.
    pub(super) fn fail_target(&mut self, target: Option<&str>, error: Error) {
        let error = error.map(|fault| fault.in_target(target));
        self.failures.push(Failure { name: String::new(), target: target.map(str::to_owned), error });
    }

    /// Keeps one of each warning that all of the run's targets have, which are `count` many, and drops its target.
    pub(super) fn merge_warnings_of_all_targets(&mut self, count: usize) {
        let bare = |warning: &Diagnostic| warning.clone().in_target(None);
        let mut targets_with: HashMap<Diagnostic, HashSet<String>> = HashMap::new();
        for warning in &self.report.diagnostics {
            targets_with.entry(bare(warning)).or_default().extend(warning.target().map(str::to_owned));
        }
        let mut seen = HashSet::new();
        self.report.diagnostics.retain_mut(|warning| {
            if targets_with[&bare(warning)].len() < count {
                return true;
            }
            *warning = bare(warning);
            seen.insert(warning.clone())
        });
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
        for fault in self.failures.iter().flat_map(|failure| failure.error.diagnostics()).cloned() {
            faults.push(if has_other_atlases || fault.target().is_some() { fault.with_label() } else { fault });
        }
        // A caller that only prints the error must still learn which warnings were denied.
        let is_denied = faults.iter().any(|fault| fault.has_code(Code::WarningsDenied));
        let warnings = if is_denied { self.report.diagnostics.clone() } else { Vec::new() };
        Err(Error::listing(kind, faults).with_warnings(warnings).with_run(self.report, self.failures))
    }
}
