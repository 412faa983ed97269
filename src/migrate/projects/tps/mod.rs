//! The project file of TexturePacker: its sheets and their art.

mod binary;
mod options;
mod sprites;
mod tables;
mod xml;

use std::path::Path;

use glob::Pattern;
use serde_json::{Map, Value};

use self::sprites::Sprites;
use self::tables::{EXPORTERS, HARMLESS, WITHOUT_EXTENSIONS};
use super::art::Art;
use super::cover::Reach;
use super::fields::Fields;
use super::project::{Atlas, Project};
use super::{indexes, places};
use crate::config::{Options, OtherPacker};
use crate::migrate::engines::Engine;
use crate::migrate::text::quoted;
use crate::model::{Diagnostic, Error, ErrorKind, Result};
use crate::source::{SourceFile, hints};
use crate::support::{files, limits, names};

/// What the names of its exports can hold in place of a variant's name and a page's number.
const PLACEHOLDERS: [&str; 5] = ["{v}", "{n}", "{n0}", "{n1}", "{n01}"];

struct Sheet {
    /// Empty, unless the project divides its sprites by hand.
    name: String,
    files: Vec<String>,
}

pub(super) fn read(file: &Path, engine: Option<&'static Engine>) -> Result<Project> {
    let mut root = parse(file).map_err(|fault| Error::at(ErrorKind::Input, file, fault))?;
    let [lists, individuals] = ["fileLists", "individualSpriteSettings"].map(|key| take_map(&mut root, key));
    let mut fields = Fields::of(root);
    let exporter = fields.text("dataFormat").unwrap_or_else(|| "cocos2d".into());
    let mut project = Project::exporting(OtherPacker::TexturePacker, file, engine, &exporter, &EXPORTERS);
    let has_bare_names = fields.flag("trimSpriteNames") == Some(true) || WITHOUT_EXTENSIONS.contains(&&*exporter);
    project.set("trim-names", has_bare_names, "trimSpriteNames");

    let sheets = sheets(&mut project, &mut fields, lists);
    let export = export_path(&mut fields, file);
    let main_mark = fields.text("mainExtension").unwrap_or_default();
    let name = atlas_name(&export, &main_mark, file);
    project.exports = places::find(&project.base, export.rsplit_once('/').map_or(".", |(folder, _)| folder));
    if sheets.len() == 1 && PLACEHOLDERS[1..].iter().any(|number| export.contains(number)) {
        project.lose(&export, format_args!("the pages are named {name}, {name}-2 and so on"));
    }
    let (has_prefix, ignored) = (fields.flag("prependSmartFolderName") == Some(true), fields.texts("ignoreFileList"));
    let mut atlases = Vec::new();
    for sheet in &sheets {
        let inputs = project.locate(&sheet.files);
        let mut art = Art::find(&mut project, inputs, has_prefix)?;
        leave_out_ignored(&mut project, &mut art, &ignored)?;
        leave_out_old_pages(&mut project, &mut art, &export)?;
        atlases.push(Atlas::new(&if sheets.len() > 1 { format!("{name}-{}", sheet.name) } else { name.clone() }, art));
    }

    carry_normal_maps(&mut project, &mut fields, &atlases);
    options::carry(&mut project, &mut fields, &exporter, &main_mark);
    let sprites = Sprites::read(&mut project, &mut fields, individuals, &exporter);
    sprites.carry(&mut project, &mut atlases, &exporter);
    let has_animations = fields.flag("autodetectAnimations").unwrap_or(true);
    for atlas in atlases.iter_mut().filter(|_| exporter == "libgdx" || !has_animations) {
        indexes::carry(&mut project, atlas, |_| has_animations);
    }
    project.atlases = atlases;
    project.lose_rest(fields, HARMLESS, "");
    Ok(project)
}

fn parse(file: &Path) -> Result<Value, Diagnostic> {
    let bytes = files::read_bytes(file, limits::DATA_FILE_BYTES)?;
    if binary::is_binary(&bytes) {
        let fault = "cannot read this project of TexturePacker 2; open it in a later version, and save it again";
        return binary::read(&bytes).ok_or_else(|| fault.into());
    }
    xml::read(&files::decode_text(&bytes)?)
}

/// Its keys are the user's, and so are no fields.
fn take_map(root: &mut Value, key: &str) -> Map<String, Value> {
    root.get_mut(key).and_then(Value::as_object_mut).map(std::mem::take).unwrap_or_default()
}

/// At least one.
fn sheets(project: &mut Project, fields: &mut Fields, lists: Map<String, Value>) -> Vec<Sheet> {
    let mut sheets = vec![Sheet { name: String::new(), files: fields.texts("fileList") }];
    let modes = ["MultiPackOff", "MultiPackAuto", "MultiPackManual"].map(|mode| (mode, mode));
    let old_mode = if fields.flag("multiPack") == Some(true) { "MultiPackAuto" } else { "MultiPackOff" };
    let mode = fields.choice("multiPackMode", &modes).unwrap_or(old_mode);
    project.set("single-page", mode != "MultiPackAuto", "multiPackMode");
    for (name, list) in lists {
        let (name, mut list) = (name.replace(xml::KEY_SEPARATOR, "-"), Fields::of(list));
        let files = list.texts("files");
        project.lose_rest(list, &[], &format!(" of the sheet {}", quoted(&name)));
        if mode == "MultiPackManual" {
            sheets.push(Sheet { name, files });
        } else {
            sheets[0].files.extend(files);
        }
    }
    if sheets.iter().any(|sheet| !sheet.files.is_empty()) {
        sheets.retain(|sheet| !sheet.files.is_empty());
    }
    if sheets.len() > 1 {
        project.lose("multiPackMode", "each sheet is an atlas, with data files of its own");
    }
    sheets
}

/// The path of the texture without its extension, with its placeholders. It follows the data file's if it is unset.
fn export_path(fields: &mut Fields, file: &Path) -> String {
    let mut paths = Vec::from_iter(fields.text("textureFileName"));
    paths.extend(fields.text("dataFileName"));
    for kind in ["data", "json", "datafile", "defold"] {
        paths.extend(fields.text(&format!("dataFileNames.{kind}.name")));
    }
    let own = || file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let path = places::with_slashes(&paths.into_iter().find(|path| !path.is_empty()).unwrap_or_else(own));
    let path = [".ccz", ".gz"].iter().find_map(|wrapper| path.strip_suffix(wrapper)).unwrap_or(&path);
    match names::split_extension(path) {
        (stem, extension) if !extension.contains('/') => stem.to_owned(),
        _ => path.to_owned(),
    }
}

fn atlas_name(export: &str, main_mark: &str, file: &Path) -> String {
    let mut name = export.rsplit('/').next().unwrap_or_default().to_owned();
    for placeholder in PLACEHOLDERS {
        name = name.replace(placeholder, "");
    }
    let mut name = name.strip_suffix(main_mark.trim_end_matches('.')).unwrap_or(&name);
    if export.contains('{') {
        name = name.trim_matches(['-', '_', '.', ' ', '@']);
    }
    let own = file.file_stem().unwrap_or_default().to_string_lossy();
    names::normalize(if name.is_empty() { &own } else { name }).into_owned()
}

/// In its patterns, `*` also stands for `/`.
fn wildcards(pattern: &str) -> Option<Pattern> {
    let parts = Vec::from_iter(pattern.split('*').map(|part| Pattern::escape(part).replace("[?]", "?")));
    let mut pattern = parts.join("*");
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    Pattern::new(&pattern).ok()
}

fn leave_out_ignored(project: &mut Project, art: &mut Art, ignored: &[String]) -> Result<()> {
    let (mut globs, mut patterns) = (Vec::new(), Vec::new());
    for written in ignored.iter().map(|written| places::with_slashes(written)) {
        let is_special = |c: char| c.is_control() || matches!(c, '/' | '[' | ']' | '{');
        // Such a pattern means the same as a glob, and goes on working for new files.
        if written.starts_with('*') && !written.contains(is_special) && !written.contains("**") {
            globs.push(written);
        } else {
            patterns.extend(wildcards(&written));
        }
    }
    art.exclude(project, globs)?;
    let base = project.base.clone();
    art.leave_out(project, Reach::SharedFolders, |file| {
        let relative = files::relative(&file.file, &base);
        let paths = [&format!("/{relative}"), &relative, &file.path];
        patterns.iter().any(|pattern| paths.iter().any(|path| pattern.matches(path)))
    })
}

/// Its exports may lie in a smart folder, where it passes over them.
fn leave_out_old_pages(project: &mut Project, art: &mut Art, export: &str) -> Result<()> {
    let mut stem = Pattern::escape(export.rsplit('/').next().unwrap_or_default());
    for placeholder in PLACEHOLDERS {
        stem = stem.replace(placeholder, if placeholder == "{v}" { "*" } else { "[0-9]*" });
    }
    let (Some(exports), Ok(stem)) = (project.exports.clone(), Pattern::new(&stem.replace("**", "*"))) else {
        return Ok(());
    };
    let is_old_page = |file: &SourceFile| {
        stem.matches(&file.file.file_stem().unwrap_or_default().to_string_lossy())
            && files::resolve(places::folder_of(&file.file)) == exports
    };
    art.leave_out(project, Reach::Series, is_old_page)
}

fn carry_normal_maps(project: &mut Project, fields: &mut Fields, atlases: &[Atlas]) {
    if fields.flag("packNormalMaps") != Some(true) {
        return;
    }
    let found = atlases.iter().find_map(|atlas| hints::normal_suffix(&atlas.art.files, &Options::default()));
    let suffix = fields.text("normalMapSuffix").filter(|suffix| !suffix.is_empty());
    let suffix = suffix.as_deref().or(found).unwrap_or("_n");
    project.set("map", format_args!("{{ normal = {} }}", quoted(suffix)), "normalMapSuffix");
}
