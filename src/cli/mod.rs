//! The `atlasmith` command. It is public only for the binary's sake and is no part of the library's API.

mod arguments;
mod cache;
mod console;
mod edit;
mod explain;
mod init;
mod json_report;
mod review;
mod summary;
mod unpack;
mod watch;
mod wildcards;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::ArgMatches;

use crate::config::{CONFIG_NAME, Options, Settings, config_schema};
use crate::model::{Error, ErrorKind, Result, Spelling, diagnostic};
use crate::run::live::LiveBuild;
use crate::run::{AtlasConfig, Batch, RunOptions};
use crate::{decode, export};
use summary::Printer;

/// The exit status for options that are wrong or contradict each other.
const WRONG_USAGE: u8 = 2;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    decode::silence_guarded_panics();
    let command = arguments::command();
    let result = match edit::launch::of_arguments(&command) {
        Some(launch) => launch.and_then(|launch| edit::run(&launch)),
        None => run(&command.get_matches()),
    };
    result.unwrap_or_else(|error| {
        console::error(None, &error);
        if error.kind() == ErrorKind::Options { ExitCode::from(WRONG_USAGE) } else { ExitCode::FAILURE }
    })
}

/// Runs the subcommand.
fn run(matches: &ArgMatches) -> Result<ExitCode> {
    match matches.subcommand() {
        Some(("pack", matches)) => pack_or_build(matches, false, &|| batch_of_pack(matches)),
        Some(("build", matches)) => pack_or_build(matches, true, &|| batch_of_build(matches)),
        Some(("explain", matches)) => explain::run(matches),
        Some(("audit", matches)) => review::audit(matches),
        Some(("diff", matches)) => review::diff(matches),
        Some(("edit", matches)) => edit::run(&edit::Launch::of(matches)),
        Some(("init", matches)) => init::run(matches),
        Some(("unpack", matches)) => unpack::run(matches),
        Some(("cache", matches)) => cache::run(matches),
        Some(("schema", _)) => console::result(format!("{:#}", config_schema())).map(|()| ExitCode::SUCCESS),
        Some(("completions", matches)) => completions(matches),
        _ => unreachable!("clap requires a known command"),
    }
}

/// The one atlas that the arguments of `pack` describe.
fn batch_of_pack(matches: &ArgMatches) -> Result<Batch> {
    let mut config = AtlasConfig::default();
    config.settings.inputs = wildcards::paths(matches, "INPUT")?;
    config.settings.page = matches.get_one("image").cloned();
    arguments::apply_flags(matches, &mut config.settings.options)?;
    Ok(Batch::of_one(config, Spelling::Flags))
}

/// The atlases that the arguments of `build` describe.
fn batch_of_build(matches: &ArgMatches) -> Result<Batch> {
    let mut batch = batch_of_config(matches, "CONFIG")?;
    let formats = arguments::added_formats(matches)?;
    if !formats.is_empty() {
        for config in &mut batch.configs {
            config.settings.change_all(|settings| export::add_formats(&mut settings.options, &formats));
        }
    }
    Ok(batch)
}

/// The atlases of the config file, with the flags laid over them. `config_argument` names the argument for that file.
fn batch_of_config(matches: &ArgMatches, config_argument: &str) -> Result<Batch> {
    let mut batch = load_config(matches.get_one(config_argument))?;
    batch.only = matches.get_many("only").into_iter().flatten().cloned().collect();
    batch.targets = matches.get_many("target").into_iter().flatten().cloned().collect();
    apply_flags_to_batch(matches, &mut batch)?;
    if let Some(output) = matches.get_one::<OsString>("output") {
        batch.redirect(Path::new(output));
    }
    if let Some(preview) = matches.get_one::<OsString>("preview") {
        batch.send_to(Path::new(preview), |options, folder| options.preview = Some(folder));
    }
    Ok(batch)
}

/// Lays the flags of options over every table and subfolder.
fn apply_flags_to_batch(matches: &ArgMatches, batch: &mut Batch) -> Result<()> {
    for AtlasConfig { settings, .. } in &mut batch.configs {
        batch.spelling = Spelling::Keys { except: override_config(matches, settings)? };
        for subfolder in &mut settings.subfolders {
            override_config(matches, &mut subfolder.settings)?;
        }
    }
    Ok(())
}

/// Lays the flags over the settings of a config, and returns the keys of the options that they set.
fn override_config(matches: &ArgMatches, settings: &mut Settings) -> Result<Vec<String>> {
    let config = settings.options.clone();
    let keeps_layout = export::keeps_layout(settings);
    let keys = arguments::apply_flags(matches, &mut settings.options)?;
    // No sprite moves for these options.
    let overridden = Options {
        allow: config.allow.clone(),
        budget: config.budget,
        output: config.output.clone(),
        effort: config.effort,
        quality: config.quality,
        gpu_quality: config.gpu_quality,
        max_memory: config.max_memory,
        preview: config.preview.clone(),
        stated: config.stated.clone(),
        ..settings.options.clone()
    };
    settings.is_one_off = keeps_layout && overridden != config;
    Ok(keys)
}

/// Reads the config that [`find_config`] finds. If what is `given` is no config but a target, the error says so.
fn load_config(given: Option<&PathBuf>) -> Result<Batch> {
    let file = find_config(given)?;
    if let Some(word) = given.and_then(|path| path.to_str()).filter(|_| !file.exists())
        && let Ok(nearest) = find_config(None).and_then(|nearest| Batch::load(&nearest))
        && let Some(hint) = nearest.hint_at_target(word)
    {
        return Err(Error::at(ErrorKind::Config, &file, diagnostic!(WrongUsage, "there is no such config{hint}")));
    }
    Batch::load(&file)
}

/// The config file that the user has `given`, by itself or by its folder, or else the nearest one here or further up.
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
    let fix = "name one, or run `atlasmith init`";
    Err(Error::new(
        ErrorKind::Config,
        diagnostic!(UnreadableFile, "there is no {CONFIG_NAME} here or further up; {fix}"),
    ))
}

/// Runs `pack` or `build`. `load` gives the batch afresh each time, since under `--watch` the config file may change.
fn pack_or_build(matches: &ArgMatches, is_build: bool, load: &dyn Fn() -> Result<Batch>) -> Result<ExitCode> {
    let quiet = matches.get_flag("quiet");
    let check = matches.get_flag("check");
    let printer = Printer { quiet, check, json: matches.get_flag("json"), table: is_build };
    let run = RunOptions {
        force: matches.get_flag("force"),
        no_cache: matches.get_flag("no-cache"),
        repack: matches.get_flag("repack"),
        check,
        deny_warnings: matches.get_flag("deny-warnings"),
        threads: matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into()),
        ..RunOptions::default()
    };
    if matches.get_flag("watch") {
        let live = LiveBuild::new(load, run, matches.get_flag("poll")).inspect_err(|error| printer.abort(error))?;
        return watch::forever(live, printer);
    }
    let start = Instant::now();
    let result = console::with_progress(quiet, |progress| load()?.run(&RunOptions { progress, ..run }));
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

/// Prints the script that completes commands in the chosen shell.
fn completions(matches: &ArgMatches) -> Result<ExitCode> {
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<clap_complete::Shell>("SHELL") {
        clap_complete::generate(shell, &mut arguments::command(), "atlasmith", &mut script);
    }
    console::result(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}
