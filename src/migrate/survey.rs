//! A folder of art and an engine to the text of a config.

use std::collections::BTreeSet;
use std::path::Path;

use super::Draft;
use super::engines::{Engine, Setting};
use super::needs::Needs;
use super::text::{comment, first_free, list, quoted};
use crate::model::{Format, InputType, Result, Word};
use crate::run::AtlasConfig;
use crate::source::SourceFile;
use crate::support::names::{natural_order, top_folder};
use crate::support::wording::first_few;

/// Folders that hold other programs' PNGs.
const NOT_ART: [&str; 2] = ["target", "node_modules"];

/// Reads the folder, and writes and prints nothing.
pub(crate) fn draft(folder: &Path, engine: Option<&Engine>) -> Result<Draft> {
    let mut table = AtlasConfig::default();
    table.settings.inputs = vec![folder.to_owned()];
    table.settings.options.exclude = NOT_ART.map(str::to_owned).into();
    table.settings.options.input_types = vec![InputType::All];
    let mut art = table.list(&BTreeSet::new())?.files;
    art.sort_by(|a, b| natural_order(&a.path, &b.path));
    let input = common_folder(&art);
    let needs = Needs::of(&art, input.len(), engine);
    let (text, advice) = config_text(folder, &art, input, &needs, engine);
    Ok(Draft { text, images: art.len(), notes: needs.notes(), warnings: Vec::new(), advice })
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

/// And the advice for the engine, which it holds too.
fn config_text(
    folder: &Path,
    art: &[SourceFile],
    input: &str,
    needs: &Needs,
    engine: Option<&Engine>,
) -> (String, Option<String>) {
    let [output, preview] = ["out", "previews"].map(|stem| {
        first_free(stem, "-", |name| {
            let is_art = |file: &SourceFile| top_folder(&file.path).is_some_and(|top| top.eq_ignore_ascii_case(name));
            !art.iter().any(is_art) && !folder.join(name).is_file()
        })
    });
    // A skin names its regions in one atlas.
    let is_one_atlas = needs.is_skin || engine.is_some_and(|engine| engine.wants_one_atlas);
    let mut subfolders: Vec<&str> =
        art.iter().filter_map(|file| top_folder(&file.path[input.len()..])).filter(|_| !is_one_atlas).collect();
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
    table += &needs.lines(&name, engine);
    let formats = match engine {
        Some(engine) => engine.formats,
        None if needs.is_skin => &["libgdx", "json"],
        None => &["mlem", "json"],
    };
    let advice = engine.map(|engine| engine.advice(subfolders.first().unwrap_or(&&*name)));
    let mut for_engine = advice.as_deref().map(comment).unwrap_or_default();
    for Setting { key, value, reason } in engine.map_or(&[][..], |engine| engine.settings) {
        for_engine += &format!("\n{}{key} = {value}\n", comment(reason));
    }
    let text = format!(
        include_str!("init.toml.in"),
        output = output,
        preview = preview,
        choices = comment(&format!("The data files to write: {}.", Format::CHOICES.join(", "))),
        formats = list(formats),
        for_engine = for_engine,
        filter = if needs.types.contains(&InputType::Aseprite) { "" } else { "# " },
        name = name,
        table = table,
        glob = quoted(&subfolders.first().map_or("*.png".to_owned(), |subfolder| format!("{subfolder}/**"))),
    );
    (text, advice)
}
