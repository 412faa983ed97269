//! Drafts a first config from the art in a folder and the engine that it is for.

use std::collections::BTreeSet;
use std::path::Path;

use super::Draft;
use super::needs::ArtNeeds;
use super::text::{comment, first_free, quoted};
use crate::export::engines::EngineSpec;
use crate::model::{Engine, FromWord, InputType, Result};
use crate::run::AtlasConfig;
use crate::source::SourceFile;
use crate::support::names::{natural_order, top_folder};
use crate::support::wording::first_few;

/// Folders that hold other programs' PNGs.
const NOT_ART: [&str; 2] = ["target", "node_modules"];

/// Drafts a config for the art in `folder`. It reads the folder, and writes and prints nothing.
pub(crate) fn draft(folder: &Path, engine: Option<&EngineSpec>) -> Result<Draft> {
    let mut table = AtlasConfig::default();
    table.settings.inputs = vec![folder.to_owned()];
    table.settings.options.exclude = NOT_ART.map(str::to_owned).into();
    table.settings.options.input_types = vec![InputType::All];
    let mut art = table.list(&BTreeSet::new())?.files;
    art.sort_by(|a, b| natural_order(&a.path, &b.path));
    let input = common_folder(&art);
    let needs = ArtNeeds::of(&art, input.len(), engine);
    let survey = Survey { folder, art: &art, input, needs: &needs, engine };
    let subfolders = survey.atlas_subfolders();
    let name = first_free("sprites", "", |name| !subfolders.iter().any(|folder| folder.eq_ignore_ascii_case(name)));
    let first_atlas = subfolders.first().copied().unwrap_or(&name);
    let advice = engine.map(|engine| engine.advice(first_atlas));
    let text = survey.config_text(&name, &subfolders);
    Ok(Draft { text, images: art.len(), notes: needs.notes(), warnings: Vec::new(), advice })
}

/// The deepest folder that holds all files. It is empty, or ends in `/`.
///
/// It becomes the input, so that with art in `assets/art/…` the atlases are the folders inside `art`.
fn common_folder(art: &[SourceFile]) -> &str {
    let mut folder = art[0].path.as_str();
    for file in art {
        while !(folder.is_empty() || (folder.ends_with('/') && file.path.starts_with(folder))) {
            let end_of_parent = folder.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1);
            folder = &folder[..end_of_parent];
        }
    }
    folder
}

/// What is known about a folder of art, from which its config is written.
struct Survey<'a> {
    /// The folder that the config goes to.
    folder: &'a Path,
    /// The files in it, in natural order.
    art: &'a [SourceFile],
    /// The deepest folder that holds all those files, as [`common_folder`] gives it.
    input: &'a str,
    needs: &'a ArtNeeds,
    engine: Option<&'a EngineSpec>,
}

impl Survey<'_> {
    /// The subfolders of the input that each get an atlas. There are none if all sprites have to be in one atlas.
    fn atlas_subfolders(&self) -> Vec<&str> {
        // A skin names its regions in one atlas.
        if self.needs.is_skin || self.engine.is_some_and(|engine| engine.wants_one_atlas) {
            return Vec::new();
        }
        let mut subfolders: Vec<&str> =
            self.art.iter().filter_map(|file| top_folder(&file.path[self.input.len()..])).collect();
        subfolders.dedup();
        subfolders
    }

    /// The whole config. `name` is that of its one table.
    fn config_text(&self, name: &str, subfolders: &[&str]) -> String {
        let engines = comment(&format!("The engine that draws the atlases: {}.", Engine::CHOICES.join(", ")));
        let choice = match self.engine {
            Some(spec) => format!("engine = \"{}\"\n", spec.engine),
            None if self.needs.is_skin => "engine = \"libgdx\"\n".to_owned(),
            None => "# Without one, the data files are MLEM's .atlas and a JSON.\n# engine = \"godot\"\n".to_owned(),
        };
        let example_glob = subfolders.first().map_or("*.png".to_owned(), |subfolder| format!("{subfolder}/**"));
        format!(
            include_str!("init.toml.in"),
            output = self.free_folder_name("out"),
            preview = self.free_folder_name("previews"),
            engine = engines + &choice,
            filter = if self.needs.types.contains(&InputType::Aseprite) { "" } else { "# " },
            name = name,
            table = self.table_text(name, subfolders),
            glob = quoted(&example_glob),
        )
    }

    /// A name for a folder to write to, starting with `stem`, that is neither a folder of art nor a file.
    fn free_folder_name(&self, stem: &str) -> String {
        first_free(stem, "-", |name| {
            let is_inside =
                |file: &SourceFile| top_folder(&file.path).is_some_and(|top| top.eq_ignore_ascii_case(name));
            !self.art.iter().any(is_inside) && !self.folder.join(name).is_file()
        })
    }

    /// The lines under the header `[atlas.NAME]`.
    fn table_text(&self, name: &str, subfolders: &[&str]) -> String {
        let mut text = format!("input = [{}]\n", quoted(self.input.strip_suffix('/').unwrap_or(".")));
        let mut excludes = Vec::new();
        if self.input.is_empty() && NOT_ART.iter().any(|name| self.folder.join(name).is_dir()) {
            excludes.extend(NOT_ART.map(quoted));
        }
        if !self.needs.exports.is_empty() {
            excludes.extend_from_slice(&self.needs.exports);
            text += "# PNGs that are named after an Aseprite file are taken for its exports.\n";
        }
        if !excludes.is_empty() {
            text += &format!("exclude = [{}]\n", excludes.join(", "));
        }
        if subfolders.is_empty() {
            text += "# With subfolders, this makes one atlas of each.\n# per-folder = true\n";
        } else {
            let names = first_few(subfolders);
            text += &format!("# One atlas for each subfolder: {}.\nper-folder = true\n", names.escape_debug());
        }
        text + &self.needs.lines(name)
    }
}
