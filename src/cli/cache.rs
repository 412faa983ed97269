//! `atlasmith cache`.

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use super::console;
use crate::model::{Error, ErrorKind, Memory, Result, diagnostic};
use crate::output;
use crate::support::files;
use crate::support::wording::counted;

/// The command's arguments.
pub(super) fn command() -> Command {
    Command::new("cache")
        .about("Show or empty the cache that all projects share; ATLASMITH_CACHE_DIR moves it")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(Command::new("dir").about("Print the cache's folder"))
        .subcommand(Command::new("clean").about("Delete what atlasmith has put in that folder"))
}

/// Runs the command.
pub(super) fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let Some(folder) = files::cache_folder() else {
        let fault = diagnostic!(WrongUsage, "this user has no cache folder; name one in ATLASMITH_CACHE_DIR");
        return Err(Error::new(ErrorKind::Options, fault));
    };
    let folder = std::path::absolute(&folder).unwrap_or(folder);
    if matches.subcommand_name() == Some("clean") {
        let cleaned = output::clean_cache(&folder)?;
        let files = counted(cleaned.files, "file");
        console::note(format_args!("removed {files} ({}) from {}", Memory(cleaned.bytes), folder.display()));
    } else {
        console::result(folder.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
