//! Reads the project file of TexturePacker, and finds the art of each of its sheets.

mod binary;
mod options;
mod sprites;
mod tables;
mod xml;

use std::path::Path;

use glob::Pattern;
use serde_json::{Map, Value};

use self::sprites::AllSpriteSettings;
use self::tables::{EXPORTERS, HARMLESS, WITHOUT_EXTENSIONS};
use super::cover::GlobReach;
use super::fields::Fields;
use super::inputs::AtlasInputs;
use super::migration::{AtlasDraft, Migration};
use super::{indexes, paths};
use crate::config::{Options, OtherPacker};
use crate::export::engines::EngineSpec;
use crate::migrate::text::quoted;
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::source::{SourceFile, hints};
use crate::support::{files, limits, names};

/// What the names of exported files can hold: first the placeholder for a variant's name, then those for a page's
/// number.
const PLACEHOLDERS: [&str; 5] = ["{v}", "{n}", "{n0}", "{n1}", "{n01}"];

/// A group of a project's inputs that becomes one atlas.
struct SheetInputs {
    /// Its name, which is empty unless the project divides its sprites by hand.
    name: String,
    /// Its files and folders, as the project has written them.
    files: Vec<String>,
}

/// Carries over a `.tps` file. An `engine` replaces the one that it exports for.
pub(super) fn read(file: &Path, engine: Option<&'static EngineSpec>) -> Result<Migration> {
    let mut root = parse(file).map_err(|fault| Error::at(ErrorKind::Input, file, fault))?;
    let lists = take_map(&mut root, "fileLists");
    let individuals = take_map(&mut root, "individualSpriteSettings");
    let mut fields = Fields::of(root);
    let exporter = fields.text("dataFormat").unwrap_or_else(|| "cocos2d".into());
    let mut migration = Migration::exporting(OtherPacker::TexturePacker, file, engine, &exporter, &EXPORTERS);
    let has_bare_names = fields.flag("trimSpriteNames") == Some(true) || WITHOUT_EXTENSIONS.contains(&&*exporter);
    migration.set("trim-names", has_bare_names, "trimSpriteNames");

    let sheets = read_sheets(&mut migration, &mut fields, lists);
    let export = export_path(&mut fields, file);
    let main_mark = fields.text("mainExtension").unwrap_or_default();
    let name = atlas_name(&export, &main_mark, file);
    migration.exports = paths::find(&migration.base, export.rsplit_once('/').map_or(".", |(folder, _)| folder));
    if sheets.len() == 1 && PLACEHOLDERS[1..].iter().any(|number| export.contains(number)) {
        migration.lose(&export, format_args!("the pages are named {name}, {name}-2 and so on"));
    }
    let has_prefix = fields.flag("prependSmartFolderName") == Some(true);
    let ignored = fields.texts("ignoreFileList");
    let mut atlases = Vec::new();
    for sheet in &sheets {
        let inputs = migration.locate(&sheet.files);
        let mut art = AtlasInputs::find(&mut migration, inputs, has_prefix)?;
        leave_out_ignored(&mut migration, &mut art, &ignored)?;
        leave_out_old_pages(&mut migration, &mut art, &export)?;
        let own_name = if sheets.len() > 1 { format!("{name}-{}", sheet.name) } else { name.clone() };
        atlases.push(AtlasDraft::new(&own_name, art));
    }

    carry_normal_maps(&mut migration, &mut fields, &atlases);
    options::carry(&mut migration, &mut fields, &exporter, &main_mark);
    let sprites = AllSpriteSettings::read(&mut migration, &mut fields, individuals, &exporter);
    sprites.carry(&mut migration, &mut atlases, &exporter);
    let has_animations = fields.flag("autodetectAnimations").unwrap_or(true);
    if exporter == "libgdx" || !has_animations {
        for atlas in &mut atlases {
            indexes::carry(&mut migration, atlas, |_| has_animations);
        }
    }
    migration.atlases = atlases;
    migration.lose_rest(fields, HARMLESS, "");
    Ok(migration)
}

/// Reads the file, of any version, as a tree of values.
fn parse(file: &Path) -> Result<Value, Diagnostic> {
    let bytes = files::read_bytes(file, limits::DATA_FILE_BYTES)?;
    if binary::is_binary(&bytes) {
        let cause = "cannot read this project of TexturePacker 2; open it in a later version, and save it again";
        return binary::read(&bytes).ok_or_else(|| diagnostic!(InvalidProject, "{cause}"));
    }
    // The XML reader's own errors have the code for the data file of an atlas.
    xml::read(&files::decode_text(&bytes)?).map_err(|fault| fault.with_code(Code::InvalidProject))
}

/// Takes a map out of the tree. Its keys are the user's names and paths, so they must not become `Fields`.
fn take_map(root: &mut Value, key: &str) -> Map<String, Value> {
    root.get_mut(key).and_then(Value::as_object_mut).map(std::mem::take).unwrap_or_default()
}

/// Reads the project's sheets, of which there is at least one, and sets `single-page` as its multipack mode asks.
fn read_sheets(migration: &mut Migration, fields: &mut Fields, lists: Map<String, Value>) -> Vec<SheetInputs> {
    let mut sheets = vec![SheetInputs { name: String::new(), files: fields.texts("fileList") }];
    let modes = ["MultiPackOff", "MultiPackAuto", "MultiPackManual"];
    let old_mode = if fields.flag("multiPack") == Some(true) { "MultiPackAuto" } else { "MultiPackOff" };
    let mode = fields.word_among("multiPackMode", &modes).unwrap_or(old_mode);
    migration.set("single-page", mode != "MultiPackAuto", "multiPackMode");
    for (name, list) in lists {
        let name = name.replace(xml::KEY_SEPARATOR, "-");
        let mut list = Fields::of(list);
        let files = list.texts("files");
        migration.lose_rest(list, &[], &format!(" of the sheet {}", quoted(&name)));
        if mode == "MultiPackManual" {
            sheets.push(SheetInputs { name, files });
        } else {
            sheets[0].files.extend(files);
        }
    }
    if sheets.iter().any(|sheet| !sheet.files.is_empty()) {
        sheets.retain(|sheet| !sheet.files.is_empty());
    }
    if sheets.len() > 1 {
        migration.lose("multiPackMode", "each sheet is an atlas, with data files of its own");
    }
    sheets
}

/// The path that the texture is exported to, with its placeholders and without its extension.
///
/// If that is unset, it follows the name of the data file, or else that of the project.
fn export_path(fields: &mut Fields, file: &Path) -> String {
    let mut paths = Vec::new();
    paths.extend(fields.text("textureFileName"));
    paths.extend(fields.text("dataFileName"));
    for kind in ["data", "json", "datafile", "defold"] {
        paths.extend(fields.text(&format!("dataFileNames.{kind}.name")));
    }
    let project_name = || file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let path = paths::with_slashes(&paths.into_iter().find(|path| !path.is_empty()).unwrap_or_else(project_name));
    let path = [".ccz", ".gz"].iter().find_map(|wrapper| path.strip_suffix(wrapper)).unwrap_or(&path);
    match names::split_extension(path) {
        (stem, extension) if !extension.contains('/') => stem.to_owned(),
        _ => path.to_owned(),
    }
}

/// The name for the atlas: that of the exported texture, without placeholders and without the mark of the full size.
fn atlas_name(export: &str, main_mark: &str, file: &Path) -> String {
    let mut name = export.rsplit('/').next().unwrap_or_default().to_owned();
    for placeholder in PLACEHOLDERS {
        name = name.replace(placeholder, "");
    }
    let mut name = name.strip_suffix(main_mark.trim_end_matches('.')).unwrap_or(&name);
    if export.contains('{') {
        name = name.trim_matches(['-', '_', '.', ' ', '@']);
    }
    let project_name = file.file_stem().unwrap_or_default().to_string_lossy();
    names::normalize(if name.is_empty() { &project_name } else { name }).into_owned()
}

/// Parses a pattern of TexturePacker's list of files to ignore. In those, `*` also stands for `/`.
fn parse_ignore_pattern(pattern: &str) -> Option<Pattern> {
    let parts: Vec<String> = pattern.split('*').map(|part| Pattern::escape(part).replace("[?]", "?")).collect();
    let mut pattern = parts.join("*");
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    Pattern::new(&pattern).ok()
}

/// Leaves out the files that match the project's patterns to ignore.
fn leave_out_ignored(migration: &mut Migration, art: &mut AtlasInputs, ignored: &[String]) -> Result<()> {
    let mut globs = Vec::new();
    let mut patterns = Vec::new();
    for written in ignored.iter().map(|written| paths::with_slashes(written)) {
        let is_special = |c: char| c.is_control() || matches!(c, '/' | '[' | ']' | '{');
        // Such a pattern means the same as a glob, and goes on working for new files.
        if written.starts_with('*') && !written.contains(is_special) && !written.contains("**") {
            globs.push(written);
        } else {
            patterns.extend(parse_ignore_pattern(&written));
        }
    }
    art.exclude(migration, globs)?;
    let base = migration.base.clone();
    art.leave_out(migration, GlobReach::SharedFolders, |file| {
        let relative = files::relative(&file.disk_path, &base);
        let paths = [&format!("/{relative}"), &relative, &file.path];
        patterns.iter().any(|pattern| paths.iter().any(|path| pattern.matches(path)))
    })
}

/// Leaves out the pages that TexturePacker has exported. They may lie in an input folder, where it passes over them.
fn leave_out_old_pages(migration: &mut Migration, art: &mut AtlasInputs, export: &str) -> Result<()> {
    let mut stem = Pattern::escape(export.rsplit('/').next().unwrap_or_default());
    for placeholder in PLACEHOLDERS {
        stem = stem.replace(placeholder, if placeholder == "{v}" { "*" } else { "[0-9]*" });
    }
    let Some(exports) = migration.exports.clone() else { return Ok(()) };
    let Ok(stem) = Pattern::new(&stem.replace("**", "*")) else { return Ok(()) };
    let is_old_page = |file: &SourceFile| {
        stem.matches(&file.disk_path.file_stem().unwrap_or_default().to_string_lossy())
            && files::resolve(files::folder_of(&file.disk_path)) == exports
    };
    art.leave_out(migration, GlobReach::Series, is_old_page)
}

/// Sets the option `map` if the project packs normal maps. If it names no suffix, the files decide.
fn carry_normal_maps(migration: &mut Migration, fields: &mut Fields, atlases: &[AtlasDraft]) {
    if fields.flag("packNormalMaps") != Some(true) {
        return;
    }
    let found = atlases.iter().find_map(|atlas| hints::normal_suffix(&atlas.art.files, &Options::default()));
    let suffix = fields.text("normalMapSuffix").filter(|suffix| !suffix.is_empty());
    let suffix = suffix.as_deref().or(found).unwrap_or("_n");
    migration.set("map", format_args!("{{ normal = {} }}", quoted(suffix)), "normalMapSuffix");
}
