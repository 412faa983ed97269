//! The command line's grammar. The flags of an atlas come from the table of options.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use crate::config::{OptionKind, OptionSpec, OptionValue, Options, grouped_specs};
use crate::model::{Diagnostic, Error, ErrorKind, Format, FromWord, Result};

const EXAMPLES: &str = "Examples:
  atlasmith pack art                                   out/atlas.png, .atlas and .json
  atlasmith pack art/hero -o game --name hero --format pixi,html --pivot bottom-center
  atlasmith pack art --per-folder --scale 1,0.5 --watch
  atlasmith edit art                                   see and change it all in a browser
  atlasmith init && atlasmith build                    every atlas of atlasmith.toml
  atlasmith build --target web                         those of one target
  atlasmith init --from sprites.tps                    the same, from another packer's project
  atlasmith audit                                      what would save memory and download
  atlasmith diff --since main --html changes.html      what has changed, as pictures
  atlasmith unpack out/atlas.json -o loose             back to loose PNGs

Exit status: 0 done, 1 the job failed or --check found a difference, 2 wrong usage.";

/// The whole command line, with every subcommand.
pub(super) fn command() -> Command {
    let pack = Command::new("pack").about("Pack folders and files into an atlas").arg(
        path("INPUT").required(true).num_args(1..).help("Folders, files of art, and data files of existing atlases"),
    );
    let pack = pack.arg(super::unpack::image_flag());
    let build = Command::new("build")
        .about("Build every atlas of atlasmith.toml; options given here override the file")
        .arg(path("CONFIG").help("The config file or its folder [default: atlasmith.toml, here or further up]"))
        .arg(only_flag().help("Build just this atlas. Repeatable"))
        .arg(target_flag().help("Build just this target. Repeatable"))
        .arg(
            Arg::new("add-format")
                .long("add-format")
                .value_name("LIST")
                .value_parser(Suggest(Format::CHOICES.into()))
                .action(ArgAction::Append)
                .help("Data files to write besides those of the config or its engine"),
        );
    let shell = Arg::new("SHELL").required(true).value_parser(value_parser!(clap_complete::Shell));
    Command::new("atlasmith")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Packs loose art into atlas pages and the data to draw from them")
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([
            // Only the subcommand that runs needs its many flags, which take a noticeable time to make.
            pack.defer(with_packing_flags),
            build.defer(with_packing_flags),
            super::explain::command(),
            super::review::audit_command(),
            super::review::diff_command(),
            super::edit::command(),
            super::init::command(),
            super::unpack::command(),
            super::cache::command(),
        ])
        .subcommand(Command::new("schema").about("Print the JSON Schema by which a text editor checks atlasmith.toml"))
        .subcommand(Command::new("completions").about("Print a script that completes commands in a shell").arg(shell))
}

/// `--only`, which may be repeated.
pub(super) fn only_flag() -> Arg {
    Arg::new("only").long("only").value_name("NAME").action(ArgAction::Append)
}

/// `--target`, which may be repeated.
pub(super) fn target_flag() -> Arg {
    Arg::new("target").long("target").value_name("NAME").action(ArgAction::Append)
}

/// An argument whose value is a path.
pub(super) fn path(name: &'static str) -> Arg {
    Arg::new(name).value_parser(value_parser!(PathBuf)).value_hint(ValueHint::AnyPath)
}

/// A flag without a value.
pub(super) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// Adds a flag for each option of an atlas.
pub(super) fn with_option_flags(command: Command) -> Command {
    let options = grouped_specs()
        .into_iter()
        .flat_map(|(group, spec)| flags(&spec).into_iter().map(move |flag| flag.help_heading(group)));
    command.args_override_self(true).args(options)
}

/// Adds the flags that `pack` and `build` share: one for each option, and those of the run.
fn with_packing_flags(command: Command) -> Command {
    let threads = Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(u16));
    with_option_flags(command)
        .after_help(format!("Every switch has a --no- form.\n\n{EXAMPLES}"))
        .next_help_heading("The run")
        .args([
            switch("quiet", "Print nothing but warnings and errors").short('q'),
            switch("json", "Print the report as JSON on standard output"),
            switch("check", "Write nothing; fail if the outputs are missing or stale").conflicts_with("watch"),
            switch("force", "Ignore the cache, and replace files in the way that were changed or are not atlasmith's"),
            switch("no-cache", "Neither read nor write the cache of GPU blocks that all runs share"),
            switch("deny-warnings", "Fail, and write nothing, where there is a warning that --allow does not list"),
            switch("repack", "With keep-layout, start the layout afresh"),
            switch("watch", "Keep running, and pack again whenever an input changes"),
            switch("poll", "With --watch, look for changes without the system's events: for network drives and WSL")
                .requires("watch"),
            threads.help("The number of threads [default: one for each core]"),
        ])
}

/// The flag of an option and, for a switch, its `--no-` form. None has a default of clap's, which would override the config.
fn flags(spec: &OptionSpec) -> Vec<Arg> {
    let flag = Arg::new(spec.key.clone()).long(spec.key.clone());
    let mut help = spec.help.trim_end_matches('.').replace('`', "");
    match spec.default {
        ["true"] => help += " [default: on]",
        ["false"] | [] => {}
        default => help += &format!(" [default: {}]", default.join(",")),
    }
    if spec.kind == OptionKind::Switch {
        let negation = format!("no-{}", spec.key);
        let off = Arg::new(negation.clone()).long(negation.clone()).help(format!("Turn --{} off", spec.key));
        let off = off.action(ArgAction::SetTrue).hide(spec.default != ["true"]);
        return vec![flag.help(help).action(ArgAction::SetTrue).overrides_with(negation), off];
    }
    let flag = flag
        .help(help)
        .value_name(spec.value_name)
        .value_parser(Suggest(spec.choices.into()))
        .allow_negative_numbers(true);
    let flag = flag.action(if spec.kind == OptionKind::List { ArgAction::Append } else { ArgAction::Set });
    vec![match spec.key.as_str() {
        "output" => flag.short('o').value_hint(ValueHint::DirPath),
        "preview" | "overlay" => flag.value_hint(ValueHint::DirPath),
        "script" => flag.value_hint(ValueHint::FilePath),
        "pivot" => flag.allow_hyphen_values(true),
        _ => flag,
    }]
}

/// Offers choices to help and completions, and leaves judging the value to the option itself.
#[derive(Clone)]
pub(super) struct Suggest(pub Vec<&'static str>);

impl TypedValueParser for Suggest {
    type Value = OsString;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, value: &OsStr) -> Result<OsString, clap::Error> {
        Ok(value.to_owned())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().copied().map(PossibleValue::new)) as _)
    }
}

/// The formats that `--add-format` lists.
pub(super) fn added_formats(matches: &ArgMatches) -> Result<Vec<Format>> {
    let words: Vec<OsString> = matches.get_many("add-format").into_iter().flatten().cloned().collect();
    let formats = OptionValue::from_words(&words, Path::new(""));
    formats.map_err(|fault| Error::new(ErrorKind::Options, fault.prefixed("--add-format: ")))
}

/// Overrides the options that have a flag on the command line, and returns their keys.
pub(super) fn apply_flags(matches: &ArgMatches, options: &mut Options) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for OptionSpec { key, kind, .. } in Options::specs() {
        let words: Vec<OsString> = match kind {
            OptionKind::Switch if matches.get_flag(&key) => vec!["true".into()],
            OptionKind::Switch if matches.get_flag(&format!("no-{key}")) => vec!["false".into()],
            OptionKind::Switch => Vec::new(),
            OptionKind::Single | OptionKind::List => matches.get_many(&key).into_iter().flatten().cloned().collect(),
        };
        if !words.is_empty() {
            let wrong_value = |fault: Diagnostic| {
                Error::new(ErrorKind::Options, fault.prefixed(format!("--{key}: ")).of_option(&key))
            };
            options.set(&key, &words, Path::new("")).map_err(wrong_value)?;
            keys.push(key);
        }
    }
    Ok(keys)
}
