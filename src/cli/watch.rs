//! `--watch`: what a live build tells the user.

use std::process::ExitCode;
use std::time::Instant;

use super::console;
use super::summary::Printer;
use crate::model::{Diagnostic, Error, Failure, Result};
use crate::run::Outcome;
use crate::run::live::{Change, LiveBuild};

/// Builds, and then builds again after every change, until the process is ended.
pub(super) fn forever(mut live: LiveBuild, printer: Printer) -> Result<ExitCode> {
    let mut reporter = Reporter { printer, config_error: None, errors: Vec::new(), warnings: Vec::new() };
    reporter.build(&mut live, &Change::Settings { has_new_art: true })?;
    if !printer.quiet {
        console::note("watching for changes; stop with Ctrl+C");
    }
    loop {
        match live.next_change() {
            Ok(change) => reporter.build(&mut live, &change)?,
            Err(error) => {
                reporter.fail(&error);
                console::note("the last good settings stay in force until the config is mended");
                reporter.config_error = Some(error);
            }
        }
    }
}

/// Prints the outcome of each run. It remembers what the user has been told, so that a run that changes nothing says nothing.
struct Reporter {
    printer: Printer,
    /// The fault of the config file, for as long as that is not mended.
    config_error: Option<Error>,
    /// The errors and the warnings that the user has seen.
    errors: Vec<String>,
    warnings: Vec<Diagnostic>,
}

impl Reporter {
    /// Runs a build, and prints what is new about it.
    fn build(&mut self, live: &mut LiveBuild, change: &Change) -> Result<()> {
        if let Some(warning) = live.follow() {
            console::warning(&warning);
        }
        self.config_error.take_if(|_| matches!(change, Change::Settings { .. }));
        let start = Instant::now();
        let result = console::with_progress(self.printer.quiet, |progress| live.build(change, progress));
        let errors: Vec<String> = match &result {
            Ok(outcome) => outcome.failures.iter().map(|Failure { error, .. }| error.to_string()).collect(),
            Err(error) => vec![error.to_string()],
        };
        // After a save, an error that stays is worth repeating.
        let has_new_errors = errors != self.errors || !(errors.is_empty() || matches!(change, Change::Recheck));
        self.errors = errors;
        match result {
            Ok(mut outcome) => {
                let has_more_to_tell = self.drop_what_was_told(&mut outcome, change);
                if has_more_to_tell || has_new_errors {
                    self.printer.outcome(&outcome, start.elapsed())?;
                    // A program that reads the reports must not take the last one for all being well.
                    self.config_error.iter().for_each(|error| self.printer.abort(error));
                }
            }
            Err(error) if has_new_errors => self.fail(&error),
            Err(_) => {}
        }
        Ok(())
    }

    /// Takes from the outcome what the user knows already, and returns whether anything is left. After new settings,
    /// everything is told again.
    fn drop_what_was_told(&mut self, Outcome { report, .. }: &mut Outcome, change: &Change) -> bool {
        let mut new_warnings = report.diagnostics.clone();
        new_warnings.retain(|warning| !self.warnings.contains(warning));
        match change {
            // A run of some tables does not repeat the warnings of the others.
            Change::Art(_) => self.warnings.extend(new_warnings.iter().cloned()),
            Change::Settings { .. } | Change::Recheck => self.warnings.clone_from(&report.diagnostics),
        }
        if matches!(change, Change::Settings { .. }) {
            return true;
        }
        let has_more_to_tell = !report.is_up_to_date() || !new_warnings.is_empty();
        if !report.is_up_to_date() {
            report.atlases.retain(|atlas| !atlas.is_up_to_date());
        }
        if !self.printer.json {
            report.diagnostics = new_warnings;
        }
        has_more_to_tell
    }

    /// Prints an error that has stopped a whole run.
    fn fail(&self, error: &Error) {
        console::error(None, error);
        self.printer.abort(error);
    }
}
