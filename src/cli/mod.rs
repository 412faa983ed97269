//! The `atlasmith` command. It is public only for the binary's sake and is no part of the library's API.

mod arguments;
mod console;
mod edit;
mod init;
mod summary;
mod unpack;
mod watch;
mod wildcards;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::ArgMatches;

use crate::api::Project;
use crate::build::live::LiveBuild;
use crate::build::{Batch, Run, Table};
use crate::config::{Options, Settings};
use crate::model::{Error, ErrorKind, Result};
use crate::source::decode;
use summary::Printer;

const CONFIG_NAME: &str = "atlasmith.toml";
const WRONG_USAGE: u8 = 2;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    decode::silence_guarded_panics();
    let command = arguments::command();
    let result = match edit::launch::of_arguments(&command) {
        Some(launch) => edit::run(&launch),
        None => run(&command.get_matches()),
    };
    result.unwrap_or_else(|error| {
        console::error(&error);
        if error.kind() == ErrorKind::Options { ExitCode::from(WRONG_USAGE) } else { ExitCode::FAILURE }
    })
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    match matches.subcommand() {
        Some(("pack", matches)) => pack_or_build(matches, false, &|| command(matches)),
        Some(("build", matches)) => pack_or_build(matches, true, &|| project(matches)),
        Some(("edit", matches)) => edit::run(&edit::Launch::of(matches)),
        Some(("init", matches)) => init::run(matches),
        Some(("unpack", matches)) => unpack::run(matches),
        Some(("completions", matches)) => completions(matches),
        _ => unreachable!("clap requires a known command"),
    }
}

fn command(matches: &ArgMatches) -> Result<Batch> {
    let mut table = Table::default();
    table.settings.inputs = wildcards::paths(matches, "INPUT")?;
    table.settings.page = matches.get_one("image").cloned();
    arguments::apply_flags(matches, &mut table.settings.options)?;
    Ok(Batch::of(table))
}

fn project(matches: &ArgMatches) -> Result<Batch> {
    let mut batch = Project::load(find_config(matches.get_one("CONFIG"))?)?.batch;
    if let Some(output) = matches.get_one::<std::ffi::OsString>("output") {
        batch.redirect(Path::new(output));
    }
    for Table { settings, .. } in &mut batch.tables {
        override_config(matches, settings)?;
        for subfolder in &mut settings.subfolders {
            override_config(matches, &mut subfolder.settings)?;
        }
    }
    batch.only = matches.get_many("only").into_iter().flatten().cloned().collect();
    Ok(batch)
}

/// Lays the flags over the settings of a config.
fn override_config(matches: &ArgMatches, settings: &mut Settings) -> Result<()> {
    let config = settings.options.clone();
    arguments::apply_flags(matches, &mut settings.options)?;
    // No sprite moves for these options.
    let overridden = Options {
        effort: config.effort,
        quality: config.quality,
        preview: config.preview.clone(),
        stated: config.stated.clone(),
        ..settings.options.clone()
    };
    settings.is_one_off = config.keep_layout && overridden != config;
    Ok(())
}

fn find_config(given: Option<&PathBuf>) -> Result<PathBuf> {
    if let Some(path) = given {
        return Ok(if path.is_dir() { path.join(CONFIG_NAME) } else { path.clone() });
    }
    let depth = std::env::current_dir().map_or(1, |here| here.ancestors().count());
    let mut folder = PathBuf::new();
    for _ in 0..depth {
        if folder.join(CONFIG_NAME).is_file() {
            return Ok(folder.join(CONFIG_NAME));
        }
        folder.push("..");
    }
    let cause = format!("there is no {CONFIG_NAME} here or further up; name one, or run `atlasmith init`");
    Err(Error::new(ErrorKind::Config, cause))
}

/// `load` gives the batch afresh, since under `--watch` the config file may change.
fn pack_or_build(matches: &ArgMatches, is_build: bool, load: &dyn Fn() -> Result<Batch>) -> Result<ExitCode> {
    let (quiet, check) = (matches.get_flag("quiet"), matches.get_flag("check"));
    let printer = Printer { quiet, check, json: matches.get_flag("json"), table: is_build };
    let threads = matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into());
    let run =
        Run { force: matches.get_flag("force"), repack: matches.get_flag("repack"), check, threads, ..Run::default() };
    if matches.get_flag("watch") {
        return watch::forever(LiveBuild::new(load, run, matches.get_flag("poll"))?, printer);
    }
    let start = Instant::now();
    let result = console::with_progress(quiet, |progress| load()?.run(&Run { progress, ..run }));
    let mut outcome = result.inspect_err(|error| printer.abort(error))?;
    // Options that contradict each other are wrong usage on the command line, and a faulty atlas in a config file.
    if let Some(failure) = outcome.failures.pop_if(|failure| !is_build && failure.error.kind() == ErrorKind::Options) {
        printer.abort(&failure.error);
        return Err(failure.error);
    }
    printer.outcome(&outcome, start.elapsed())?;
    let is_done = outcome.failures.is_empty() && (!check || outcome.report.is_up_to_date());
    Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn completions(matches: &ArgMatches) -> Result<ExitCode> {
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<clap_complete::Shell>("SHELL") {
        clap_complete::generate(shell, &mut arguments::command(), "atlasmith", &mut script);
    }
    console::result(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}
