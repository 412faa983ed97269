//! `atlasmith init`: a commented config for the art in a folder.

mod needs;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use self::needs::{Needs, quoted};
use super::{CONFIG_NAME, console};
use crate::build::Table;
use crate::model::{Error, ErrorKind, File, InputType, Result};
use crate::output;
use crate::source::SourceFile;
use crate::support::files;
use crate::support::names::{natural_order, top_folder};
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
    table.settings.options.input_types = vec![InputType::All];
    let mut art = table.list(&BTreeSet::new())?.files;
    art.sort_by(|a, b| natural_order(&a.path, &b.path));
    let input = common_folder(&art);
    let needs = Needs::of(&art, input.len());
    output::write_files(folder, [Ok(File::new(CONFIG_NAME.into(), config_text(folder, &art, input, &needs)))])?;
    needs.notes().into_iter().for_each(console::note);
    let place = if files::resolve(folder) == files::resolve(Path::new(".")) {
        String::new()
    } else {
        format!(" {}", folder.display())
    };
    let count = counted(art.len(), "image");
    console::note(format_args!("wrote {} for {count}; now run `atlasmith build{place}`", config.display()));
    Ok(ExitCode::SUCCESS)
}

/// In `assets/art/…`, the atlases are the folders inside `art`. It is empty, or ends in `/`.
fn common_folder(art: &[SourceFile]) -> &str {
    let mut folder = art[0].path.as_str();
    for file in art {
        while !(folder.is_empty() || (folder.ends_with('/') && file.path.starts_with(folder))) {
            folder = &folder[..folder.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)];
        }
    }
    folder
}

fn config_text(folder: &Path, art: &[SourceFile], input: &str, needs: &Needs) -> String {
    let [output, preview] = ["out", "previews"].map(|stem| {
        first_free(stem, "-", |name| {
            let is_art = |file: &SourceFile| top_folder(&file.path).is_some_and(|top| top.eq_ignore_ascii_case(name));
            !art.iter().any(is_art) && !folder.join(name).is_file()
        })
    });
    // A skin names its regions in one atlas.
    let mut subfolders: Vec<&str> =
        art.iter().filter_map(|file| top_folder(&file.path[input.len()..])).filter(|_| !needs.is_skin).collect();
    subfolders.dedup();
    let name = first_free("sprites", "", |name| !subfolders.iter().any(|folder| folder.eq_ignore_ascii_case(name)));

    let mut table = format!("input = [{}]\n", quoted(input.strip_suffix('/').unwrap_or(".")));
    let mut excludes = needs.exports.clone();
    if input.is_empty() && NOT_ART.iter().any(|name| folder.join(name).is_dir()) {
        excludes.splice(..0, NOT_ART.map(quoted));
    }
    if !needs.exports.is_empty() {
        table += "# PNGs that are named after an Aseprite file are taken for its exports.\n";
    }
    if !excludes.is_empty() {
        table += &format!("exclude = [{}]\n", excludes.join(", "));
    }
    table += &match subfolders[..] {
        [] => "# With subfolders, this makes one atlas of each.\n# per-folder = true\n".to_owned(),
        _ => format!("# One atlas for each subfolder: {}.\nper-folder = true\n", first_few(&subfolders).escape_debug()),
    };
    table += &needs.lines(&name);
    format!(
        include_str!("init.toml.in"),
        output = output,
        preview = preview,
        formats = if needs.is_skin { r#""libgdx", "json""# } else { r#""mlem", "json""# },
        filter = if needs.types.contains(&InputType::Aseprite) { "" } else { "# " },
        name = name,
        table = table,
        glob = quoted(&subfolders.first().map_or("*.png".to_owned(), |subfolder| format!("{subfolder}/**"))),
    )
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
