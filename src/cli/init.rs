//! `atlasmith init`: a commented config for the art in a folder.

use std::path::Path;
use std::process::ExitCode;

use super::{CONFIG_NAME, console};
use crate::build::Table;
use crate::model::{Error, ErrorKind, File, Result};
use crate::output;
use crate::support::files;
use crate::support::names::top_folder;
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
    let mut table = Table::default();
    table.settings.inputs = vec![folder.to_owned()];
    table.settings.options.exclude = NOT_ART.map(str::to_owned).into();
    let art = table.art()?;
    let paths = art.iter().map(String::as_str).collect();
    output::write_files(folder, [Ok(File::new(CONFIG_NAME.into(), config_text(folder, paths)))])?;
    let place = if files::resolve(folder) == files::resolve(Path::new(".")) {
        String::new()
    } else {
        format!(" {}", folder.display())
    };
    let count = counted(art.len(), "sprite");
    console::note(format_args!("wrote {} for {count}; now run `atlasmith build{place}`", config.display()));
    Ok(ExitCode::SUCCESS)
}

fn config_text(folder: &Path, mut paths: Vec<&str>) -> String {
    let output = first_free("out", "-", |name| {
        let is_art = |path: &&str| top_folder(path).is_some_and(|top| top.eq_ignore_ascii_case(name));
        !paths.iter().any(is_art) && !folder.join(name).is_file()
    });
    // In `assets/art/…`, the atlases are the folders inside `art`.
    let mut input = Vec::new();
    while let Some(only) = top_folder(paths[0]).filter(|only| paths.iter().all(|path| top_folder(path) == Some(only))) {
        for path in &mut paths {
            *path = &path[only.len() + 1..];
        }
        input.push(only);
    }
    let mut subfolders: Vec<&str> = paths.iter().filter_map(|path| top_folder(path)).collect();
    subfolders.dedup();
    let name = first_free("sprites", "", |name| !subfolders.iter().any(|folder| folder.eq_ignore_ascii_case(name)));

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

/// `stem`, or else `stem` with the separator and a number from 2 on.
fn first_free(stem: &str, separator: &str, is_free: impl Fn(&str) -> bool) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while !is_free(&name) {
        number += 1;
        name = format!("{stem}{separator}{number}");
    }
    name
}
