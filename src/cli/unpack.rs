//! `atlasmith unpack`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, ValueHint};

use super::arguments::{path, switch};
use super::{console, wildcards};
use crate::import::unpack::Unpacker;
use crate::model::{Error, ErrorKind, Result, diagnostic};
use crate::output;
use crate::support::wording::counted;

/// The command's arguments.
pub(super) fn command() -> Command {
    let formats =
        "MLEM, libGDX or Spine .atlas; atlasmith, TexturePacker or Aseprite .json; Sparrow .xml; Cocos .plist";
    let output = path("output").long("output").short('o').value_name("DIR").value_hint(ValueHint::DirPath);
    Command::new("unpack").about("Turn atlases back into loose PNGs, with trim and rotation undone").args([
        path("DATA-FILE").required(true).num_args(1..).help(formats),
        output.required(true).help("The folder for the PNGs, created if missing"),
        image_flag(),
        switch("force", "Replace existing files"),
        switch("pivot-relative", "Read .atlas pivots as MLEM's pivotRelative: true does"),
        switch("quiet", "Print nothing but warnings and errors").short('q'),
    ])
}

/// `--image`, which `pack` has too.
pub(super) fn image_flag() -> Arg {
    path("image").long("image").value_name("PAGE").help("The page, instead of the one that the data file names")
}

/// Writes the regions of the data files as loose PNGs: all of them, or none.
pub(super) fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let path = |name| matches.get_one::<PathBuf>(name).map(PathBuf::as_path);
    let data_files = wildcards::paths(matches, "DATA-FILE")?;
    let unpacker = Unpacker {
        data_files: data_files.iter().map(PathBuf::as_path).collect(),
        output: path("output").unwrap_or(Path::new(".")),
        image: path("image"),
        force: matches.get_flag("force"),
        pivot_relative: matches.get_flag("pivot-relative"),
    };
    if unpacker.image.is_some() && unpacker.data_files.len() > 1 {
        return Err(Error::new(
            ErrorKind::Options,
            diagnostic!(WrongUsage, "--image is the page of one data file; unpack them one by one"),
        ));
    }
    let mut warnings = Vec::new();
    let unpacked = unpacker.prepare(&mut warnings);
    warnings.iter().for_each(console::warning);
    let unpacked = unpacked?;
    output::write_files(unpacker.output, unpacked.files())?;
    if !matches.get_flag("quiet") {
        console::note(format_args!(
            "unpacked {} into {}",
            counted(unpacked.sprites, "sprite"),
            unpacker.output.display()
        ));
        if unpacked.loses_data {
            console::note(
                "PNGs hold no pivots, nine-slices, data or animations; to keep those, give the data file to `pack`",
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}
