//! `atlasmith audit` and `atlasmith diff`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, ValueHint};

use super::arguments::{self, path, switch, with_option_flags};
use super::console;
use crate::config::CONFIG_NAME;
use crate::import::is_data_file;
use crate::model::{Error, ErrorKind, File, Result, Spelling, diagnostic};
use crate::output;
use crate::review::audit::TargetAudit;
use crate::review::diff::Diff;
use crate::review::{self, Document};
use crate::run::{AtlasConfig, Batch, RunOptions};
use crate::support::files;

const DIFF_USAGE: &str = "atlasmith diff [OPTIONS] OLD NEW\n       atlasmith diff [OPTIONS] --since REVISION [CONFIG]";

pub(super) fn audit_command() -> Command {
    let command = Command::new("audit").about("Show where memory and download go, and what would save most").args([
        path("CONFIG").help("The config file, its folder, or a folder of art [default: as for build]"),
        target_flag(),
        switch("json", "Print the report as JSON"),
        html_flag(),
    ]);
    command
        .defer(with_option_flags)
        .after_help("It takes the options of build too, and writes nothing but the --html file.")
}

pub(super) fn diff_command() -> Command {
    Command::new("diff").about("Compare two builds sprite by sprite").override_usage(DIFF_USAGE).args([
        path("OLD").required_unless_present("since").help("An output folder or a data file. With --since, the config"),
        path("NEW").required_unless_present("since").conflicts_with("since").help("The same for the other side"),
        Arg::new("since")
            .long("since")
            .value_name("REVISION")
            .help("Compare the art and the config at this git revision with those here"),
        target_flag().conflicts_with("NEW"),
        switch("json", "Print the report as JSON"),
        switch("markdown", "Print a short comment for a pull request").conflicts_with("json"),
        html_flag(),
        switch("pivot-relative", "Read .atlas pivots as MLEM's pivotRelative: true does").conflicts_with("since"),
        switch("check", "Fail if any sprite or animation differs"),
    ])
}

fn target_flag() -> Arg {
    Arg::new("target").long("target").value_name("NAME").help("The target to build [default: the first]")
}

fn html_flag() -> Arg {
    path("html")
        .long("html")
        .value_name("FILE")
        .value_hint(ValueHint::FilePath)
        .help("Also write a web page with pictures")
}

pub(super) fn audit(matches: &ArgMatches) -> Result<ExitCode> {
    let page = page_to_write(matches)?;
    if let Some(file) = matches.get_one::<PathBuf>("CONFIG").filter(|file| file.is_file() && is_data_file(file)) {
        let fault = diagnostic!(InvalidConfig, "an audit needs the art and not its output; name a config or a folder");
        return Err(Error::at(ErrorKind::Config, file, fault));
    }
    let batch = match matches
        .get_one::<PathBuf>("CONFIG")
        .filter(|given| given.is_dir() && !given.join(CONFIG_NAME).exists())
    {
        Some(folder) => batch_of_folder(folder, matches)?,
        None => {
            let mut batch = super::load_config(matches.get_one("CONFIG"))?;
            super::apply_flags_to_batch(matches, &mut batch)?;
            batch
        }
    };
    let batch = Batch { targets: matches.get_one::<String>("target").into_iter().cloned().collect(), ..batch };
    let audit = console::with_progress(false, |progress| {
        TargetAudit::of(&batch, &RunOptions { progress, ..RunOptions::default() }, page.is_some())
    })?;
    let document = audit.document();
    write_page(page, &document)?;
    if matches.get_flag("json") { console::result(audit.json()) } else { console::report(document.text()) }?;
    Ok(ExitCode::SUCCESS)
}

/// The atlas that `pack` would make of a folder.
fn batch_of_folder(folder: &Path, matches: &ArgMatches) -> Result<Batch> {
    let mut config = AtlasConfig::default();
    config.settings.inputs.push(folder.to_owned());
    arguments::apply_flags(matches, &mut config.settings.options)?;
    Ok(Batch::of_one(config, Spelling::Flags))
}

pub(super) fn diff(matches: &ArgMatches) -> Result<ExitCode> {
    let page = page_to_write(matches)?;
    let [old, new] = ["OLD", "NEW"].map(|name| matches.get_one::<PathBuf>(name));
    let diff = match (matches.get_one::<String>("since"), old, new) {
        (Some(revision), config, _) => {
            let config = super::find_config(config)?;
            let target = matches.get_one::<String>("target").map(String::as_str);
            console::with_progress(false, |progress| {
                Diff::since(revision, &config, target, &RunOptions { progress, ..RunOptions::default() })
            })?
        }
        (None, Some(old), Some(new)) => {
            let mut warnings = Vec::new();
            let diff = Diff::of_outputs(old, new, matches.get_flag("pivot-relative"), &mut warnings);
            warnings.iter().for_each(console::warning);
            diff?
        }
        _ => unreachable!("clap requires both sides"),
    };
    let document = diff.document();
    write_page(page, &document)?;
    if matches.get_flag("json") {
        console::result(diff.json())?;
    } else {
        console::report(if matches.get_flag("markdown") { document.markdown() } else { document.text() })?;
    }
    Ok(if matches.get_flag("check") && !diff.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The file of `--html`, if that is given. It fails if something else than an earlier report is there.
fn page_to_write(matches: &ArgMatches) -> Result<Option<&Path>> {
    let Some(file) = matches.get_one::<PathBuf>("html") else { return Ok(None) };
    let is_replaceable =
        || file.is_file() && fs::read(file).is_ok_and(|bytes| bytes.is_empty() || review::is_own_page(&bytes));
    if file.file_name().is_none() || (file.exists() && !is_replaceable()) {
        let fault = diagnostic!(FileInTheWay, "this is no report of atlasmith's; give --html another name");
        return Err(Error::at(ErrorKind::Output, file, fault));
    }
    Ok(Some(file))
}

fn write_page(file: Option<&Path>, document: &Document) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    output::write_files(files::folder_of(file), [Ok(File::new(name, document.html()))])
}
