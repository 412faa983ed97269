//! A project that has been read, as the text of a config and the messages that go with it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::art::SUBFOLDERS;
use super::project::{Atlas, Project};
use crate::config::CONFIG_NAME;
use crate::config::{Config, check_name};
use crate::migrate::Draft;
use crate::migrate::text::{comment, first_free, list, quoted};
use crate::model::{Error, ErrorKind, InputType, Result, diagnostic, fault};
use crate::source::SourceFile;
use crate::support::wording::{counted, first_few};
use crate::support::{files, limits};

/// `file` is what the user named, and `folder` is where the config goes.
pub(super) fn draft(mut project: Project, file: &Path, folder: &Path) -> Result<Draft> {
    project.atlases.retain(|atlas| !atlas.art.files.is_empty());
    if project.atlases.is_empty() {
        return Err(Error::at(ErrorKind::Input, file, without_art(&project)));
    }
    finish_atlases(&mut project);
    let (home, advice) = (files::resolve(folder), project.engine.advice(&project.atlases[0].name));
    let mut warnings = Vec::new();
    if !project.missing.is_empty() {
        warnings.push(("these inputs are missing, so their sprites are left out", &project.missing));
    }
    if !project.lost.is_empty() {
        warnings.push(("not carried over", &project.lost));
    }
    let source = path_from(&home, &files::resolve(file));
    let mut text = comment(&format!("Carried over from {source}, a project of {}.", project.packer));
    text += &comment("Paths are relative to this file. `atlasmith build --help` lists all keys.");
    for (heading, items) in &warnings {
        text += &format!("#\n{}", comment(&format!("{}{}:", heading[..1].to_uppercase(), &heading[1..])));
        text.extend(items.iter().map(|item| comment(&format!("- {item}"))));
    }
    let [output, preview] = ["out", "previews"].map(|stem| first_free(stem, "-", |name| !folder.join(name).exists()));
    let mut notes = Vec::from_iter(moved_inputs(&project, &home).into_iter().chain(project.notes.clone()));
    text.extend(project.notes.iter().map(|note| format!("#\n{}", comment(note))));
    text += "\n";
    if let Some(exports) = &project.exports {
        let exports = quoted(&path_from(&home, exports));
        let how = format!(
            "To write where {} did, set output = {exports}, and replace its pages with one `build --force`.",
            project.packer
        );
        text += &comment(&how);
        notes.push(format!("The atlas goes to `{output}`. {how}"));
    }
    text += &format!("output = \"{output}\"\npreview = \"{preview}\"\n\n{}", comment(&advice));
    text += &format!("format = {}\n\n", list(project.engine.formats));
    for (key, value) in &project.options {
        text += &format!("{key} = {value}\n");
    }
    for atlas in &project.atlases {
        text += &table(atlas, &home);
    }
    refuse_unloadable(&text, file)?;
    let bullets =
        |items: &[String]| String::from_iter(items.iter().map(|item| format!("\n  {}", item.replace('\n', "\\n"))));
    Ok(Draft {
        text,
        images: project.atlases.iter().map(|atlas| atlas.art.files.len()).sum(),
        notes,
        warnings: warnings
            .iter()
            .map(|(heading, items)| diagnostic!(NotCarriedOver, "{heading}:{}", bullets(items)))
            .collect(),
        advice: Some(advice),
    })
}

fn without_art(project: &Project) -> String {
    match &project.missing[..] {
        [] => format!("it has no images that both {} and atlasmith read; add some", project.packer),
        missing => {
            format!("its inputs are missing: {}; put them there, or correct their paths in it", first_few(missing))
        }
    }
}

/// Gives the atlases names that files can have, and notes what is wrong with their art.
fn finish_atlases(project: &mut Project) {
    let (has_bare_names, mut taken) = (project.has("trim-names"), HashSet::new());
    for atlas in &mut project.atlases {
        let stem = if check_name(&atlas.name).is_ok() && atlas.name.len() < 190 { &atlas.name } else { "sprites" };
        let name = first_free(stem, "_", |name| !taken.contains(&name.to_lowercase()));
        taken.insert(name.to_lowercase());
        if name != atlas.name {
            project.lost.push(format!("the name {:?}: no file can have it here, so the atlas is `{name}`", atlas.name));
        }
        atlas.name = name;
        atlas.art.fold_inputs();
        project.lost.extend(atlas.art.objections(has_bare_names));
    }
    let mut seen = HashSet::new();
    project.lost.retain(|item| seen.insert(item.clone()));
}

fn moved_inputs(project: &Project, home: &Path) -> Option<String> {
    let (written, found) = project.moved.iter().min()?;
    let (count, found) = (counted(project.moved.len(), "input"), path_from(home, found));
    Some(format!("Found {count} near the project and not where it says, such as {found} for {written}."))
}

fn path_from(home: &Path, path: &Path) -> String {
    match files::relative(path, home) {
        path if path.is_empty() => ".".to_owned(),
        path if path.starts_with('~') => format!("./{path}"),
        path => path,
    }
}

fn table(Atlas { name, art, rules, lone_frames }: &Atlas, home: &Path) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    let heading = format!("atlas.{}", if is_bare { name.clone() } else { quoted(name) });
    let mut text = format!("\n[{heading}]\n");
    if art.excludes.iter().any(|glob| glob == SUBFOLDERS) {
        text += "# Names have no folders, so each folder is an input of its own. Add new ones here.\n";
    }
    text += &format!("input = {}\n", list(&Vec::from_iter(art.inputs.iter().map(|input| path_from(home, input)))));
    if art.has_prefix && art.inputs.iter().any(|input| input.is_dir()) {
        text += "prefix-folder = true\n";
    }
    let types: BTreeSet<InputType> = art.files.iter().filter_map(SourceFile::kind).chain([InputType::Png]).collect();
    if types.len() > 1 {
        text += &format!("input-types = {}\n", list(&Vec::from_iter(types.iter().map(InputType::to_string))));
    }
    if !art.excludes.is_empty() {
        text += &format!("exclude = {}\n", list(&art.excludes));
    }
    for rule in rules {
        let globs = if let [only] = &rule.globs[..] { quoted(only) } else { list(&rule.globs) };
        text += &format!("\n[[{heading}.rule]]\nmatch = {globs}\n{}\n", rule.line);
    }
    for (name, glob) in lone_frames {
        text += &format!("\n[[{heading}.animation]]\nname = {}\nframes = {}\n", quoted(name), list(&[glob]));
    }
    text
}

/// A path can hold what a config cannot, and a project can be larger.
fn refuse_unloadable(text: &str, file: &Path) -> Result<()> {
    let fault = if text.len() as u64 > limits::TEXT_FILE_BYTES {
        fault!("its config would be past the limit of {} MiB; split the project", limits::TEXT_FILE_BYTES >> 20)
    } else if let Err(error) = Config::parse(text, Path::new(CONFIG_NAME)) {
        fault!("a config cannot hold one of its paths ({error}); rename the file or folder")
    } else {
        return Ok(());
    };
    Err(Error::at(ErrorKind::Input, file, fault))
}
