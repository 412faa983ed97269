//! Drafts a first config from the art in a folder and the engine that it is for.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::needs::ArtNeeds;
use super::plan::{LargeSprites, Plan, folders_without_art};
use super::text::config_path;
use super::{Draft, backgrounds, copies, free_folder_name, mending, targets};
use crate::export::engines::EngineSpec;
use crate::model::{Diagnostic, InputType, Result, diagnostic};
use crate::run::AtlasConfig;
use crate::source::SourceFile;
use crate::support::names::natural_order;

/// The usual names of a folder that holds all of a game's art.
#[rustfmt::skip]
const ART_FOLDERS: [&str; 15] = [
    "art", "assets", "content", "gfx", "graphics", "images", "img", "raw", "res", "resources", "source", "sprites", "src",
    "static", "textures",
];

/// The art that has been found in a folder.
pub(crate) struct Survey<'a> {
    /// The folder that the config goes to.
    folder: &'a Path,
    /// The folder of the art, as the config names it.
    input: String,
    /// The files in natural order, with their paths inside the input.
    art: Vec<SourceFile>,
}

impl<'a> Survey<'a> {
    /// Lists the art in `folder`. Fails if there is none.
    pub fn of(folder: &'a Path) -> Result<Self> {
        let mut table = AtlasConfig::default();
        table.settings.inputs = vec![folder.to_owned()];
        table.settings.options.exclude = folders_without_art(folder).collect();
        table.settings.options.input_types = vec![InputType::All];
        let mut art = table.list(&BTreeSet::new())?.files;
        art.sort_by(|a, b| natural_order(&a.path, &b.path));

        let common = common_folder(folder, &art).to_owned();
        for file in &mut art {
            file.path.drain(..common.len());
        }
        let input = config_path(common.strip_suffix('/').unwrap_or_default());
        Ok(Self { folder, input, art })
    }

    /// The folder to write to. In an engine's folder of assets, the atlases keep apart from any art.
    fn output_for(&self, engine: Option<&EngineSpec>) -> String {
        let Some(name) = engine.and_then(|engine| engine.assets_folder) else {
            return free_folder_name(self.folder, "out");
        };
        let input = self.folder.join(&self.input);
        let assets = self.folder.join(name);
        if self.art.iter().any(|file| input.join(&file.path).starts_with(&assets)) {
            return format!("{name}/{}", free_folder_name(&assets, "atlases"));
        }
        name.to_owned()
    }

    /// Drafts a config that builds. It reads all the art, and writes and prints nothing.
    pub fn draft(&self, engine: Option<&EngineSpec>, with_targets: bool) -> Result<Draft> {
        let needs = ArtNeeds::of(&self.art, engine);
        let mut backgrounds = HashSet::new();
        if engine.is_none_or(EngineSpec::takes_own_pages) {
            backgrounds = backgrounds::find(&self.art, &needs.map_suffixes());
        }
        let preview = free_folder_name(self.folder, "previews");
        let mut plan = Plan {
            folder: self.folder,
            input: &self.input,
            output: &self.output_for(engine),
            preview: &preview,
            engine,
            art: &self.art,
            needs: &needs,
            copies: &copies::find(&self.art),
            backgrounds: &backgrounds,
            unusable: BTreeMap::new(),
            moved: BTreeMap::new(),
            large_sprites: LargeSprites::Absent,
            targets: Vec::new(),
        };
        // Two names on the disk may be one after Unicode normalisation.
        for pair in self.art.windows(2).filter(|pair| pair[0].path == pair[1].path) {
            plan.leave_out_as_ambiguous(&pair[0].path);
        }
        mending::mend(&mut plan)?;
        let mut notes = plan.notes();
        if with_targets {
            for target in targets::suiting(engine) {
                if let Err(cause) = mending::add_target(&mut plan, target) {
                    notes.push(format!("there is no target `{}`, since it would not build: {cause}", target.name));
                }
            }
        }
        let images = plan.packed().count();
        Ok(Draft {
            text: plan.config_text(),
            preview: preview.clone(),
            images,
            notes,
            warnings: plan.unusable.iter().map(|(path, reason)| self.left_out(path, reason)).collect(),
            advice: engine.map(|engine| engine.advice(&plan.first_atlas())),
        })
    }

    /// The warning that the config excludes a file that cannot be packed.
    fn left_out(&self, path: &str, reason: &str) -> Diagnostic {
        let file = self.folder.join(&self.input).join(path);
        let warning = diagnostic!(SkippedImages, "{reason}, so the config excludes it; mend it, and delete that line");
        warning.in_file(file.strip_prefix(".").unwrap_or(&file))
    }
}

/// The deepest folder in `root` that holds all files, and that a config can name. It is empty, or ends in `/`.
///
/// It becomes the input, so that with art in `assets/art/…` the atlases are the folders inside `art`. It stops
/// above a folder that is the first of those.
fn common_folder<'a>(root: &Path, art: &'a [SourceFile]) -> &'a str {
    let first = &art[0].path;
    let mut common = "";
    for (slash, _) in first.match_indices('/') {
        let folder = &first[..=slash];
        let holds_all = art.iter().all(|file| file.path.len() > folder.len() && file.path.starts_with(folder));
        // A config reads `\` as `/`, and the name on the disk may be in another form of Unicode.
        let can_be_named = !folder.contains(|c: char| c == '\\' || c.is_control()) && root.join(folder).is_dir();
        if !holds_all || !can_be_named || is_first_atlas(root, folder, art) {
            break;
        }
        common = folder;
    }
    common
}

/// Whether the folder that holds all files is one atlas, such as `art/hero`, beside which others will come.
///
/// It has no subfolders and no name for all of the art. It lies in a folder that has such a name, or that holds nothing else.
fn is_first_atlas(root: &Path, folder: &str, art: &[SourceFile]) -> bool {
    let has_name_for_art = |path: &Path| {
        path.file_name().is_some_and(|name| ART_FOLDERS.iter().any(|usual| name.eq_ignore_ascii_case(usual)))
    };
    let path = std::path::absolute(root.join(folder)).unwrap_or_default();
    let Some(parent) = path.parent() else { return false };
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let is_alone = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).count() == 1;
    let has_subfolders = art.iter().any(|file| file.path[folder.len()..].contains('/'));
    !has_subfolders && !has_name_for_art(&path) && (has_name_for_art(parent) || is_alone)
}
