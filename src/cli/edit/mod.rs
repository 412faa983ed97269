//! `atlasmith edit`.

pub(super) mod launch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::arguments::{path, switch};
use super::{console, find_config};
use crate::config::{CONFIG_NAME, refuse_project};
use crate::editor::Editor;
use crate::model::{Error, ErrorKind, Result, diagnostic};

/// How the editor is to be started.
pub(super) struct Launch {
    /// The config file or its folder, if the user has named one.
    pub place: Option<PathBuf>,
    /// The port, or 0 for any that is free.
    pub port: u16,
    pub opens_browser: bool,
    /// Whether it ends once its page has been closed for a while. Without a terminal, nobody can press Ctrl+C.
    pub ends_with_its_page: bool,
}

/// The command's arguments.
pub(super) fn command() -> Command {
    let port = Arg::new("port").long("port").value_name("N").value_parser(value_parser!(u16));
    Command::new("edit").about("See the atlases in a browser, and set pivots, nine-slices and animations there").args([
        path("CONFIG").help("The config file, or a folder of art [default: atlasmith.toml, here or further up]"),
        port.help("The port on the loopback address [default: any that is free]"),
        switch("no-open", "Print the address, and open no browser"),
    ])
}

impl Launch {
    pub fn of(matches: &ArgMatches) -> Self {
        Self {
            place: matches.get_one("CONFIG").cloned(),
            port: matches.get_one("port").copied().unwrap_or(0),
            opens_browser: !matches.get_flag("no-open"),
            ends_with_its_page: false,
        }
    }
}

/// Starts the editor, and waits until it ends.
pub(super) fn run(launch: &Launch) -> Result<ExitCode> {
    let editor = Editor::listen(config_at(launch.place.as_ref())?, launch.port)?;
    console::note(format_args!("the editor is at {}", editor.address()));
    console::note("stop it with Ctrl+C, or with Quit on its page");
    if launch.opens_browser
        && let Err(cause) = editor.open_browser()
    {
        console::note(format_args!("cannot open a browser: {cause}; paste the address into one"));
    }
    Ok(editor.run(launch.ends_with_its_page, console::warning))
}

fn is_config_file(path: &Path) -> bool {
    path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// The path of the config to edit. The file need not exist, if its folder does and the user has not named it.
fn config_at(place: Option<&PathBuf>) -> Result<PathBuf> {
    let Some(place) = place else { return Ok(find_config(None).unwrap_or_else(|_| CONFIG_NAME.into())) };
    if !place.exists() {
        let fault = diagnostic!(UnreadableFile, "there is no such file or folder; check the path");
        return Err(Error::at(ErrorKind::Config, place, fault));
    }
    if place.is_file() && !is_config_file(place) {
        let other_file = || diagnostic!(WrongUsage, "this is no config file; give the folder that holds the art");
        return Err(Error::at(ErrorKind::Config, place, refuse_project(place).unwrap_or_else(other_file)));
    }
    find_config(Some(place))
}
