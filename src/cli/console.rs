//! Prints to the terminal. A closed pipe is no reason to stop, let alone to panic.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::model::{Callback, Diagnostic, Error, ErrorKind, Progress, Result, diagnostic};

/// Work shorter than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(150);

/// Prints on standard output. A reader may leave early, but a file that it is redirected to must get all of it.
pub(super) fn result(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Output,
            diagnostic!(CannotWrite, "standard output: cannot write: {cause}; redirect it to another place"),
        )),
        _ => Ok(()),
    }
}

/// Prints text for people on standard output.
pub(super) fn report(text: impl Display) -> Result<()> {
    result(with_controls_shown(text))
}

/// Prints on standard error.
pub(super) fn note(text: impl Display) {
    let _ = io::stderr().write_all((with_controls_shown(text) + "\n").as_bytes());
}

/// Text in which the control characters of a file's name are shown, so that a terminal does not obey them.
fn with_controls_shown(text: impl Display) -> String {
    let mut shown = String::new();
    for c in text.to_string().chars() {
        if c.is_control() && c != '\n' { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

pub(super) fn warning(warning: &Diagnostic) {
    note(format_args!("warning: {}", warning.with_code_shown()));
}

/// Prints an error. `atlas` is the name to put before it, if the run has several.
pub(super) fn error(atlas: Option<&str>, error: &Error) {
    let atlas = atlas.map(|name| format!("{name}: ")).unwrap_or_default();
    note(format_args!("error: {atlas}{}", error.with_codes_shown()));
}

/// Shows a progress bar during `work`, if there is a terminal to show it on.
pub(super) fn with_progress<R>(quiet: bool, work: impl FnOnce(Option<Callback>) -> R) -> R {
    let bar = if quiet { None } else { Bar::on_terminal() };
    work(bar.as_ref().map(Bar::callback))
}

/// A progress bar that clears itself when it is dropped.
struct Bar(ProgressBar);

impl Bar {
    fn on_terminal() -> Option<Self> {
        let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}").ok()?.progress_chars("=> ");
        io::stderr().is_terminal().then(|| Self(ProgressBar::no_length().with_style(style)))
    }

    fn callback(&self) -> Callback {
        let bar = self.0.clone();
        let start = Instant::now();
        Arc::new(move |Progress { atlas, stage, done, total }| {
            if start.elapsed() > BAR_DELAY && done.is_multiple_of(total / 100 + 1) {
                bar.update(|state| {
                    state.set_len(total as u64);
                    state.set_pos(done as u64);
                });
                bar.set_message(format!("{stage} {}", atlas.escape_debug()));
            }
        })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
