//! The error that the library returns: one or more diagnostics, and the stage at which the job failed.

use std::fmt;
use std::io;
use std::path::Path;

use super::{Diagnostic, Report, Spelling, diagnostic, setting};
use crate::support::files;
use crate::support::sorting::distinct;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed. The message names the files, the cause and the fix.
///
/// `Debug` prints the same message as `Display`, so a `?` in `main` reads well.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    /// What the run did besides failing, if it got as far as its atlases.
    run: Option<Box<PartialRun>>,
}

/// A run in which at least one atlas failed.
#[derive(Clone)]
struct PartialRun {
    report: Report,
    failures: Vec<Failure>,
}

/// An atlas that was not built, or a target that is over its budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The name of the atlas or, if its art was not even found, that of its table. It is empty for a budget.
    pub name: String,
    /// The target, if the config has targets.
    pub target: Option<String>,
    /// What is wrong with this atlas alone.
    pub error: Error,
}

impl Failure {
    /// How messages name what has failed, such as `web/ui`.
    #[cfg(feature = "cli")]
    pub(crate) fn label(&self) -> String {
        match &self.target {
            _ if !self.name.is_empty() => super::label_of_atlas(self.target.as_deref(), &self.name),
            Some(target) => target.clone(),
            None => "all atlases".to_owned(),
        }
    }
}

/// The stage at which a job failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is out of range, or two options contradict each other.
    Options,
    /// The config file is unreadable or wrong.
    Config,
    /// An input is missing, unreadable, damaged or past a limit.
    Input,
    /// The sprites do not fit the pages that the options allow.
    DoesNotFit,
    /// A format cannot hold a sprite, or a script failed.
    Export,
    /// The output cannot be written.
    Output,
}

impl Error {
    /// The stage at which the job failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each thing that is wrong, with its code and what it concerns. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Each atlas that failed, with its own error. There is none if the run as a whole failed, as with a wrong config.
    pub fn failures(&self) -> &[Failure] {
        self.run.as_ref().map_or(&[], |run| &run.failures)
    }

    /// The report of the atlases that did not fail, with the warnings of all. There is none without
    /// [`failures`](Self::failures).
    pub fn report(&self) -> Option<&Report> {
        self.run.as_ref().map(|run| &run.report)
    }

    /// Adds what the run that ends in this error has done.
    pub(crate) fn with_run(self, report: Report, failures: Vec<Failure>) -> Self {
        Self { run: Some(Box::new(PartialRun { report, failures })), ..self }
    }

    /// An error with one diagnostic.
    pub(crate) fn new(kind: ErrorKind, fault: impl Into<Diagnostic>) -> Self {
        Self { kind, diagnostics: vec![fault.into()], run: None }
    }

    /// An error with one diagnostic, which concerns the file at `path`.
    pub(crate) fn at(kind: ErrorKind, path: &Path, fault: impl Into<Diagnostic>) -> Self {
        Self::new(kind, fault.into().in_file(path))
    }

    /// An error in the value of the option with this key.
    pub(crate) fn of_option(key: &str, cause: Diagnostic) -> Self {
        Self::new(ErrorKind::Options, cause.prefixed(format_args!("{key}: ")).of_option(key))
    }

    /// Whether one of its faults has this code.
    #[cfg(feature = "cli")]
    pub(crate) fn has_code(&self, code: super::Code) -> bool {
        self.diagnostics().iter().any(|fault| fault.has_code(code))
    }

    /// The error for an output that cannot be written.
    pub(crate) fn writing(path: &Path, cause: &io::Error) -> Self {
        let fix = files::fix_for_writing(cause);
        let fault = diagnostic!(CannotWrite, "cannot write: {cause}; {fix}, or choose another {}", setting("output"));
        Self::at(ErrorKind::Output, path, fault)
    }

    /// An error with several diagnostics, so that one run shows all there is to fix. There must be at least one.
    pub(crate) fn listing(kind: ErrorKind, faults: Vec<impl Into<Diagnostic>>) -> Self {
        Self { kind, diagnostics: faults.into_iter().map(Into::into).collect(), run: None }
    }

    /// Fails with all these diagnostics, unless there are none.
    pub(crate) fn unless_empty(kind: ErrorKind, faults: Vec<impl Into<Diagnostic>>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::listing(kind, faults)) }
    }

    /// The error of an atlas that `--deny-warnings` has stopped, because of these warnings.
    pub(crate) fn warnings_denied<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        let codes = distinct(warnings.into_iter().map(Diagnostic::code)).join(", ");
        let fix = format!("mend their causes, or add them to {}", setting("allow"));
        Self::new(
            ErrorKind::Input,
            diagnostic!(WarningsDenied, "--deny-warnings refuses these warnings: {codes}; {fix}"),
        )
    }

    /// Puts the warnings that have led to the error before its own diagnostics.
    pub(crate) fn with_warnings(mut self, warnings: Vec<Diagnostic>) -> Self {
        self.diagnostics.splice(..0, warnings);
        self
    }

    /// Changes each of its diagnostics.
    pub(crate) fn map(self, change: impl Fn(Diagnostic) -> Diagnostic) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(change).collect(), ..self }
    }

    /// Sets how its messages write the options that they name.
    pub(crate) fn spelt(self, spelling: &Spelling) -> Self {
        self.map(|fault| fault.spelt(spelling))
    }

    /// The message with the code of each diagnostic, as a terminal shows it.
    #[cfg(feature = "cli")]
    pub(crate) fn with_codes_shown(&self) -> String {
        self.text(Diagnostic::with_code_shown)
    }

    /// The whole message, in which `line_of` writes each diagnostic. Several are counted and listed.
    fn text(&self, line_of: fn(&Diagnostic) -> String) -> String {
        let lines: Vec<String> = self.diagnostics.iter().map(line_of).collect();
        if lines.len() == 1 { lines.concat() } else { format!("{} problems:\n  {}", lines.len(), lines.join("\n  ")) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(Diagnostic::to_string))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
