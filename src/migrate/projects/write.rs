//! Turns a project that has been read into the text of a config and the messages that go with it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::inputs::SUBFOLDERS;
use super::mending;
use super::migration::{AtlasDraft, Migration};
use crate::config::{CONFIG_NAME, Config, check_name};
use crate::migrate::text::{comment, config_path, first_free, list, quoted};
use crate::migrate::{Draft, free_folder_name};
use crate::model::{Diagnostic, Error, ErrorKind, InputType, Result, Spelling, diagnostic};
use crate::source::SourceFile;
use crate::support::wording::{counted, first_few};
use crate::support::{files, limits};

/// Drafts a config that builds. `file` is the project that the user named, and `folder` is where the config goes.
pub(super) fn draft(mut migration: Migration, file: &Path, folder: &Path) -> Result<Draft> {
    drop_empty_atlases(&mut migration, file)?;
    finish_atlases(&mut migration);
    loop {
        let mut seen = HashSet::new();
        migration.lost.retain(|item| seen.insert(item.clone()));
        let draft = untried_draft(&migration, file, folder);
        if mending::try_once(&mut migration, load(&draft.text, file)?)? {
            return Ok(draft);
        }
        drop_empty_atlases(&mut migration, file)?;
    }
}

/// Drops the atlases that have no art, and fails if none is left.
fn drop_empty_atlases(migration: &mut Migration, file: &Path) -> Result<()> {
    migration.atlases.retain(|atlas| !atlas.art.files.is_empty());
    if migration.atlases.is_empty() {
        return Err(Error::at(ErrorKind::Input, file, without_art(migration)));
    }
    Ok(())
}

/// The text of the config and its messages, for the project as it stands.
fn untried_draft(migration: &Migration, file: &Path, folder: &Path) -> Draft {
    let home = files::resolve(folder);
    let output = free_folder_name(folder, "out");
    let preview = free_folder_name(folder, "previews");
    let advice = migration.engine.advice(&migration.atlases[0].name);
    let mut notes = Vec::new();
    notes.extend(note_on_moved_inputs(migration, &home));
    notes.extend_from_slice(&migration.notes);

    let mut text = opening_comments(migration, &path_from(&home, &files::resolve(file)));
    text += "\n";
    if let Some(exports) = &migration.exports {
        let exports = quoted(&path_from(&home, exports));
        let how = format!(
            "To write where {} did, set output = {exports}, and replace its pages with one `build --force`.",
            migration.packer
        );
        text += &comment(&how);
        notes.push(format!("The atlas goes to `{output}`. {how}"));
    }
    text += &format!("output = \"{output}\"\npreview = \"{preview}\"\n\n{}", comment(&advice));
    text += &format!("engine = \"{}\"\n\n", migration.engine.engine);
    for (key, value) in &migration.options {
        text += &format!("{key} = {value}\n");
    }
    for atlas in &migration.atlases {
        text += &table(atlas, &home);
    }
    Draft {
        text,
        preview,
        images: migration.atlases.iter().map(|atlas| atlas.art.files.len()).sum(),
        notes,
        warnings: warnings(migration),
        advice: Some(advice),
    }
}

/// The lists of what the config lacks, each with its heading. Empty lists are left out.
fn losses(migration: &Migration) -> Vec<(&'static str, &[String])> {
    let mut losses = vec![
        ("these inputs are missing, so their sprites are left out", &migration.missing[..]),
        ("not carried over", &migration.lost[..]),
    ];
    losses.retain(|(_, items)| !items.is_empty());
    losses
}

/// The comments at the top of the config: the `source` that it comes from, what it lacks, and the notes.
fn opening_comments(migration: &Migration, source: &str) -> String {
    let mut text = comment(&format!("Carried over from {source}, a project of {}.", migration.packer));
    text += &comment("Paths are relative to this file. `atlasmith build --help` lists all keys.");
    for (heading, items) in losses(migration) {
        text += "#\n";
        text += &comment(&format!("{}{}:", heading[..1].to_uppercase(), &heading[1..]));
        for item in items {
            text += &comment(&format!("- {item}"));
        }
    }
    for note in &migration.notes {
        text += "#\n";
        text += &comment(note);
    }
    text
}

/// One warning for each list of what the config lacks.
fn warnings(migration: &Migration) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (heading, items) in losses(migration) {
        let lines: String = items.iter().map(|item| format!("\n  {}", item.replace('\n', "\\n"))).collect();
        warnings.push(diagnostic!(NotCarriedOver, "{heading}:{lines}"));
    }
    warnings
}

/// The error for a project that gives no image to pack.
fn without_art(migration: &Migration) -> Diagnostic {
    if migration.missing.is_empty() {
        return diagnostic!(NoArt, "it has no images that both {} and atlasmith read; add some", migration.packer);
    }
    let missing = first_few(&migration.missing);
    diagnostic!(NoArt, "its inputs are missing: {missing}; put them there, or correct their paths in it")
}

/// Gives the atlases names that files can have, and notes what is wrong with their art.
fn finish_atlases(migration: &mut Migration) {
    let mut taken = HashSet::new();
    for atlas in &mut migration.atlases {
        let stem = if check_name(&atlas.name).is_ok() && atlas.name.len() < 190 { &atlas.name } else { "sprites" };
        let name = first_free(stem, "_", |name| !taken.contains(&name.to_lowercase()));
        taken.insert(name.to_lowercase());
        if name != atlas.name {
            migration
                .lost
                .push(format!("the name {:?}: no file can have it here, so the atlas is `{name}`", atlas.name));
        }
        atlas.name = name;
        atlas.art.merge_files_into_folders();
        migration.lost.extend(atlas.art.note_on_animated_files());
    }
}

/// A note that some inputs were found elsewhere than the project says, with one example, if any were.
fn note_on_moved_inputs(migration: &Migration, home: &Path) -> Option<String> {
    let (written, found) = migration.moved.iter().min()?;
    let count = counted(migration.moved.len(), "input");
    let found = path_from(home, found);
    Some(format!("Found {count} near the project and not where it says, such as {found} for {written}."))
}

/// A path as a config in the folder `home` writes it.
fn path_from(home: &Path, path: &Path) -> String {
    config_path(&files::relative(path, home))
}

/// The table of one atlas, with its rules and animations, for a config in the folder `home`.
fn table(atlas: &AtlasDraft, home: &Path) -> String {
    let AtlasDraft { name, art, rules, single_frame_animations } = atlas;
    let is_bare_key = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    let heading = format!("atlas.{}", if is_bare_key { name.clone() } else { quoted(name) });
    let mut text = format!("\n[{heading}]\n");
    if art.excludes.iter().any(|glob| glob == SUBFOLDERS) {
        text += "# Names have no folders, so each folder is an input of its own. Add new ones here.\n";
    }
    let inputs: Vec<String> = art.inputs.iter().map(|input| path_from(home, input)).collect();
    text += &format!("input = {}\n", list(&inputs));
    if art.has_prefix && art.inputs.iter().any(|input| input.is_dir()) {
        text += "prefix-folder = true\n";
    }
    let types: BTreeSet<InputType> =
        art.files.iter().filter_map(SourceFile::input_type).chain([InputType::Png]).collect();
    if types.len() > 1 {
        let names: Vec<String> = types.iter().map(InputType::to_string).collect();
        text += &format!("input-types = {}\n", list(&names));
    }
    if !art.excludes.is_empty() {
        text += &format!("exclude = {}\n", list(&art.excludes));
    }
    for rule in rules {
        let globs = if let [only] = &rule.globs[..] { quoted(only) } else { list(&rule.globs) };
        text += &format!("\n[[{heading}.rule]]\nmatch = {globs}\n{}\n", rule.line);
    }
    for (name, glob) in single_frame_animations {
        text += &format!("\n[[{heading}.animation]]\nname = {}\nframes = {}\n", quoted(name), list(&[glob]));
    }
    text
}

/// Reads the text as a build would. A path can hold what a config cannot, and a project can be larger than a config may
/// be.
fn load(text: &str, file: &Path) -> Result<Config> {
    if text.len() as u64 > limits::CONFIG_FILE_BYTES {
        let limit = limits::CONFIG_FILE_BYTES >> 20;
        let fault = diagnostic!(PastLimit, "its config would be past the limit of {limit} MiB; split the project");
        return Err(Error::at(ErrorKind::Input, file, fault));
    }
    Config::parse(text, Path::new(CONFIG_NAME)).map_err(|error| {
        let error = error.spelt(&Spelling::KEYS);
        let fault =
            diagnostic!(InvalidProject, "a config cannot hold one of its paths ({error}); rename the file or folder");
        Error::at(ErrorKind::Input, file, fault)
    })
}
