//! `atlasmith init`.

mod prompt;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::arguments::{Suggest, path};
use super::console;
use crate::config::CONFIG_NAME;
use crate::export::engines::EngineSpec;
use crate::migrate::survey::Survey;
use crate::migrate::{self, projects};
use crate::model::{Engine, Error, ErrorKind, FromWord, Result, diagnostic};
use crate::support::files;
use crate::support::wording::counted;

/// The command's arguments.
pub(super) fn command() -> Command {
    let words = Suggest(Engine::CHOICES.into());
    let engine = Arg::new("engine").long("engine").value_name("NAME").value_parser(words);
    let from = path("from").long("from").value_name("FILE");
    let targets = Arg::new("targets").long("targets").action(ArgAction::SetTrue);
    Command::new("init").about("Write a commented atlasmith.toml for the art in a folder, or for a project").args([
        path("FOLDER").default_value(".").help("The folder to look at and to write the file in"),
        engine.help("The engine that draws the atlases. On a terminal, init asks for it"),
        targets.help("Also write targets that suit the engine, such as dev, web and phone"),
        from.help("Carry over a TexturePacker .tps, libGDX's pack.json or its folder, or a free-tex-packer .ftpp"),
    ])
}

/// Writes a first config, and tells the user what to do next.
pub(super) fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let folder = matches.get_one::<PathBuf>("FOLDER").map_or(Path::new("."), PathBuf::as_path);
    let project = matches.get_one::<PathBuf>("from");
    let engine = matches.get_one::<OsString>("engine").map(|word| EngineSpec::named(&word.to_string_lossy()));
    let engine = engine.transpose().map_err(|fault| Error::new(ErrorKind::Options, fault.prefixed("--engine: ")))?;
    migrate::refuse_folder(folder)?;
    let with_targets = matches.get_flag("targets");
    let draft = match project {
        Some(_) if with_targets => {
            let cause = "--targets would replace the page types that --from carries over";
            let fault = diagnostic!(ConflictingOptions, "{cause}; drop --targets, and add them to the config by hand");
            return Err(Error::new(ErrorKind::Options, fault));
        }
        Some(project) => projects::draft(project, folder, engine)?,
        None => {
            // The question waits until it is known that there is art.
            let survey = Survey::of(folder)?;
            let asks = engine.is_none() && prompt::has_terminal();
            survey.draft(if asks { prompt::ask_for_engine()? } else { engine }, with_targets)?
        }
    };
    draft.save(folder)?;

    draft.notes.iter().for_each(console::note);
    draft.warnings.iter().for_each(console::warning);
    let is_here = files::resolve(folder) == files::resolve(Path::new("."));
    let build = if is_here { "atlasmith build".to_owned() } else { format!("atlasmith build {}", folder.display()) };
    let config = folder.join(CONFIG_NAME);
    console::note(format_args!("wrote {} for {}; now run `{build}`", config.display(), counted(draft.images, "image")));
    draft.advice.iter().for_each(console::note);
    Ok(ExitCode::SUCCESS)
}
