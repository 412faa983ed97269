//! Recognises a double click on the program, or a folder dropped on it, which both open the editor.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Command;

use super::{Launch, is_config_file};
use crate::cli::find_config;
use crate::config::CONFIG_NAME;
use crate::model::{Error, ErrorKind, Result, diagnostic};

/// How to start the editor, if the program was given only a folder or a config, or was started from the desktop with
/// no arguments. `None` leaves the arguments to the usual parser.
///
/// It is an error with neither a desktop nor a terminal, since a script would wait for the editor for ever.
pub(crate) fn of_arguments(command: &Command) -> Option<Result<Launch>> {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let place = match &arguments[..] {
        [] if is_from_the_desktop() => find_config(None).ok().or_else(folder_of_the_program)?,
        [word] if word != "help" && command.find_subcommand(word).is_none() => PathBuf::from(word),
        _ => return None,
    };
    if !place.is_dir() && !is_config_file(&place) {
        return None;
    }
    let has_terminal = io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal();
    if !has_terminal && !is_from_the_desktop() {
        let command = if place.is_dir() && !place.join(CONFIG_NAME).is_file() { "pack" } else { "build" };
        let place = place.display();
        let fix = format!("run `atlasmith {command} {place}`, or `atlasmith edit {place}` for the editor");
        return Some(Err(Error::new(ErrorKind::Options, diagnostic!(WrongUsage, "the command is missing; {fix}"))));
    }
    Some(Ok(Launch { place: Some(place), port: 0, opens_browser: true, ends_with_its_page: is_from_the_desktop() }))
}

/// The folder that holds the executable.
fn folder_of_the_program() -> Option<PathBuf> {
    Some(env::current_exe().ok()?.parent()?.to_owned())
}

/// Whether a desktop started the program, and not a shell or a script.
///
/// A desktop gives a program a display, no terminal, and no pipes to talk through.
#[cfg(unix)]
fn is_from_the_desktop() -> bool {
    use std::os::unix::fs::FileTypeExt;
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
    let has_terminal = io::stderr().is_terminal() || std::fs::File::open("/dev/tty").is_ok();
    let is_piped = |stream| std::fs::metadata(stream).is_ok_and(|file| file.file_type().is_fifo());
    let is_scripted = env::var_os("CI").is_some() || ["/dev/stdin", "/dev/stdout", "/dev/stderr"].iter().any(is_piped);
    has_display && !has_terminal && !is_scripted
}

/// Whether Explorer started the program, and not a shell or a script.
///
/// Explorer makes a console for the program alone, while a shell shares its own.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot ask who shares the console")]
fn is_from_the_desktop() -> bool {
    let mut processes = [0; 2];
    // SAFETY: the call writes at most as many numbers as it is told that the array holds.
    let count = unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(processes.as_mut_ptr(), 2) };
    count == 1 && io::stderr().is_terminal()
}
