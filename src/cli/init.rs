//! `atlasmith init`: a commented config for the art in a folder.

use std::path::Path;
use std::process::ExitCode;

use super::{CONFIG_NAME, console};
use crate::api::packer::Packer;
use crate::config::Plan;
use crate::model::{Error, ErrorKind, File, Result};
use crate::output;
use crate::source::discover;
use crate::support::files;
use crate::support::wording::{counted, first_few};

/// Folders that hold other programs' PNGs.
const NOT_ART: [&str; 2] = ["target", "node_modules"];

pub(super) fn run(folder: &Path) -> Result<ExitCode> {
    let config = folder.join(CONFIG_NAME);
    if config.symlink_metadata().is_ok() {
        return Err(Error::at(ErrorKind::Output, &config, "it exists already; edit it, or delete it first"));
    }
    if folder.is_file() {
        return Err(Error::at(ErrorKind::Input, folder, "this is a file; name the folder that holds the art"));
    }
    let packer = NOT_ART.into_iter().fold(Packer::default().input(folder), Packer::exclude);
    let sources = discover::discover(&packer, &Plan::new(&packer)?)?.sources;
    let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
    output::write_files(folder, [Ok(File::new(CONFIG_NAME.into(), config_text(folder, paths)))])?;
    let place = if files::resolve(folder) == files::resolve(Path::new(".")) {
        String::new()
    } else {
        format!(" {}", folder.display())
    };
    let count = counted(sources.len(), "sprite");
    console::note(format_args!("wrote {} for {count}; now run `atlasmith build{place}`", config.display()));
    Ok(ExitCode::SUCCESS)
}

fn config_text(folder: &Path, mut paths: Vec<&str>) -> String {
    let holds_art =
        |name: &str| paths.iter().any(|path| top_folder(path).is_some_and(|top| top.eq_ignore_ascii_case(name)));
    let mut outputs = ["out".to_owned()].into_iter().chain((2..).map(|number| format!("out-{number}")));
    let output = outputs.find(|name| !holds_art(name) && !folder.join(name).is_file()).unwrap_or_default();
    // In `assets/art/…`, the atlases are the folders inside `art`.
    let mut input = Vec::new();
    while let Some(only) = top_folder(paths[0]).filter(|only| paths.iter().all(|path| top_folder(path) == Some(only))) {
        paths.iter_mut().for_each(|path| *path = &path[only.len() + 1..]);
        input.push(only);
    }
    let mut subfolders: Vec<&str> = paths.iter().filter_map(|path| top_folder(path)).collect();
    subfolders.dedup();
    let is_free = |name: &String| !subfolders.iter().any(|subfolder| subfolder.eq_ignore_ascii_case(name));
    let mut names = ["sprites".to_owned()].into_iter().chain((2..).map(|number| format!("sprites{number}")));
    let name = names.find(is_free).unwrap_or_default();

    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let mut table = format!("input = [{}]\n", quoted(&if input.is_empty() { ".".to_owned() } else { input.join("/") }));
    if input.is_empty() && NOT_ART.iter().any(|name| folder.join(name).is_dir()) {
        table += &format!("exclude = {NOT_ART:?}\n");
    }
    table += &match subfolders[..] {
        [] => "# With subfolders, this makes one atlas of each.\n# per-folder = true\n".to_owned(),
        _ => format!("# One atlas for each subfolder: {}.\nper-folder = true\n", first_few(&subfolders).escape_debug()),
    };
    let glob = quoted(&subfolders.first().map_or("*.png".to_owned(), |subfolder| format!("{subfolder}/**")));
    format!(include_str!("init.toml.in"), output = output, name = name, table = table, glob = glob)
}

fn top_folder(path: &str) -> Option<&str> {
    path.split_once('/').map(|(folder, _)| folder)
}
