//! Edits that add, rename and remove atlases, and choose their folders.

use std::collections::BTreeSet;

use serde_json::json;

use super::difference::{Difference, What};
use super::draft::{Draft, overruled};
use super::matching::glob_of_folder;
use super::{animations, confine, names};
use crate::config::{Clip, LOOSE_FILES, Settings, check_name, escape_glob};
use crate::editor::document::Document;
use crate::editor::folders;
use crate::editor::project::{Project, id_of};
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::{Diagnostic, diagnostic};
use crate::support::files;
use crate::support::names::normalize;

/// Adds a table. Returns its first atlas.
pub(super) fn add(
    draft: &mut Draft,
    name: &str,
    folders: &[String],
    per_folder: bool,
) -> Result<Option<AtlasId>, Diagnostic> {
    check_name(name)?;
    let old = draft.old;
    refuse_missing(old, folders)?;
    if let [folder] = folders
        && !per_folder
        && let Some(atlas) = removed_atlas_in(old, folder)
    {
        return bring_back(draft, &atlas, name).map(|()| Some(atlas));
    }
    // The table of an atlas that was renamed may have this name.
    let mut names = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name}-{number}") });
    let table = names.find(|table| old.table(table).is_err()).expect("some name is free");
    let layer = Layer::of_table(&table);
    draft.change(|document, _| {
        document.give_atlas_a_table(&old.config.atlases[0].0);
        document.set(&layer, "input", &json!(folders));
        document.set(&layer, "name", &json!((table != name).then_some(name)));
    })?;

    // It may inherit options that do not suit it.
    let options = draft.now.table(&table)?.options.clone();
    let types: BTreeSet<_> =
        folders.iter().flat_map(|folder| folders::image_types(&old.folder().join(folder))).collect();
    draft.change(|document, _| {
        if options.per_folder != per_folder {
            document.set(&layer, "per-folder", &json!(per_folder));
        }
        if !types.is_empty() && !types.iter().any(|kind| kind.is_among(&options.input_types)) {
            document.set(&layer, "input-types", &types.iter().map(ToString::to_string).collect());
        }
    })?;
    draft.refuse_other_differences(|difference| difference.atlas.table == table)?;
    Ok(draft.now.atlases.iter().find(|atlas| atlas.table == table).map(id_of))
}

/// The atlas that a folder would make, if it is a subfolder of a `per-folder` table that [`remove`] has excluded.
fn removed_atlas_in(project: &Project, folder: &str) -> Option<AtlasId> {
    let path = files::resolve(&project.folder().join(folder));
    let subfolder = normalize(path.file_name()?.to_str()?).into_owned();
    let (table, _) = project.config.atlases.iter().find(|(_, settings)| {
        settings.options.per_folder
            && settings.options.exclude.contains(&glob_of_folder(&subfolder))
            && settings.inputs.iter().any(|input| Some(&*files::resolve(input)) == path.parent())
    })?;
    Some(AtlasId { table: table.clone(), folder: Some(subfolder) })
}

/// Lifts the exclusion of a subfolder, so that its sprites get the names that they had.
fn bring_back(draft: &mut Draft, atlas: &AtlasId, name: &str) -> Result<(), Diagnostic> {
    let folder = atlas.folder.as_deref().expect("it is the atlas of a subfolder");
    let mut excludes = draft.old.table(&atlas.table)?.options.exclude.clone();
    excludes.retain(|glob| *glob != glob_of_folder(folder));
    draft.change(|document, _| {
        let is_needed = !excludes.is_empty() || document.has_key(&Layer::default(), "exclude");
        document.set(&Layer::of_table(&atlas.table), "exclude", &json!(is_needed.then_some(excludes)));
        if name != folder {
            document.set(&Layer::of(atlas), "name", &json!(name));
        }
    })?;
    draft.now.find(atlas).ok_or_else(overruled)?;
    draft.refuse_other_differences(|difference| is_of_exclusion(difference, atlas))
}

/// Whether a difference is one that excluding an atlas's art makes.
fn is_of_exclusion(difference: &Difference, atlas: &AtlasId) -> bool {
    match &difference.what {
        What::Option(key) => difference.atlas.table == atlas.table && key == "exclude",
        _ => difference.atlas == *atlas,
    }
}

/// Renames an atlas through its option `name`, so that its table and its [`AtlasId`] stay.
pub(super) fn rename(draft: &mut Draft, atlas: &AtlasId, name: &str) -> Result<(), Diagnostic> {
    check_name(name)?;
    draft.old.atlas(atlas)?;
    let name_without_option = atlas.folder.as_ref().unwrap_or(&atlas.table);
    draft.change(|document, _| {
        document.give_atlas_a_table(&atlas.table);
        document.set(&Layer::of(atlas), "name", &json!((name != name_without_option).then_some(name)));
    })?;
    if draft.now.atlas(atlas)?.name != name {
        return Err(overruled());
    }
    // Sprites that are named by a number alone make an animation with the name of their atlas.
    let names = [&*draft.old.atlas(atlas)?.name, name];
    draft.refuse_other_differences(|difference| {
        difference.atlas == *atlas
            && match &difference.what {
                What::Option(key) => key == "name",
                What::Animation(animation) => names.contains(animation),
                _ => false,
            }
    })
}

/// Removes an atlas's table or, if that makes other atlases too, excludes its art. Its settings go too, which the
/// returned notice says.
pub(super) fn remove(draft: &mut Draft, atlas: &AtlasId) -> Result<String, Diagnostic> {
    let old = draft.old;
    let removed = old.atlas(atlas)?;
    if old.atlases.len() == 1 {
        return Err(diagnostic!(ChangeRefused, "a project needs an atlas; add another first"));
    }
    // An animation of a wider layer would be left without frames.
    let is_elsewhere = |clip: &Clip| {
        let others = old.atlases.iter().filter(|other| id_of(other) != *atlas);
        let mut clips = others.flat_map(|other| other.clips());
        clips.any(|other| other.name == clip.name && other.frames == clip.frames)
    };
    for clip in removed.clips().filter(|clip| !is_elsewhere(clip)) {
        animations::remove_entry(draft, atlas, clip)?;
    }
    if old.atlases.iter().filter(|other| other.table == atlas.table).count() == 1 {
        draft.change(|document, _| remove_everywhere(document, &Layer::of_table(&atlas.table)))?;
    } else {
        let table = old.table(&atlas.table)?;
        let folders: Vec<&str> = atlas.folder.as_deref().into_iter().chain(merged_into(table, atlas)).collect();
        let mut excludes = table.options.exclude.clone();
        excludes.extend(folders.iter().map(|folder| glob_of_folder(folder)));
        // No glob stands for just the files outside of all subfolders.
        let is_loose =
            |path: &&String| !path.contains('/') || table.options.prefix_folder && path.matches('/').count() == 1;
        let loose: BTreeSet<&String> =
            removed.sprites.iter().map(|sprite| &sprite.file_path).filter(is_loose).collect();
        excludes.extend(loose.into_iter().map(|path| escape_glob(path)));
        draft.change(|document, _| {
            for folder in &folders {
                remove_everywhere(document, &folder_layer(&atlas.table, folder));
            }
            document.set(&Layer::of_table(&atlas.table), "exclude", &json!(excludes));
        })?;
        names::remove_those_of_removed_art(draft, &atlas.table)?;
    }
    if draft.now.find(atlas).is_some() {
        return Err(overruled());
    }
    draft.refuse_other_differences(|difference| is_of_exclusion(difference, atlas))?;
    Ok(format!("{} is removed with its settings and animations. Only Undo brings those back.", removed.name))
}

pub(super) fn set_folders(draft: &mut Draft, table: &str, folders: &[String]) -> Result<(), Diagnostic> {
    let old = draft.old;
    // What the table has already may stay, even if it is a file or is missing.
    let present: Vec<String> = old.table(table)?.inputs.iter().map(|input| old.relative(input)).collect();
    let new: Vec<String> = folders.iter().filter(|folder| !present.contains(folder)).cloned().collect();
    if folders.is_empty() || !new.is_empty() {
        refuse_missing(old, &new)?;
    }
    draft.change(|document, _| document.set(&Layer::of_table(table), "input", &json!(folders)))?;
    let inputs = &draft.now.table(table)?.inputs;
    if draft.now.atlases.iter().any(|atlas| atlas.table == table && atlas.inputs != *inputs) {
        return Err(overruled());
    }
    // The config could not tell two such files apart, so the settings of one would go to both.
    if let Some(path) = shared_path(&draft.now, table).filter(|_| shared_path(old, table).is_none()) {
        let fix = "first tick `prefix-folder` under Settings, which puts the folder's name before that of each sprite";
        return Err(diagnostic!(ChangeRefused, "two of these folders have a {path}; {fix}"));
    }
    confine::names_to_old_folders(draft, table)?;
    draft.refuse_other_differences(|difference| {
        difference.atlas.table == table && !matches!(&difference.what, What::Option(key) if key != "input")
    })
}

/// A path that two images of one atlas of a table have inside their folders.
fn shared_path<'p>(project: &'p Project, table: &str) -> Option<&'p String> {
    project.atlases.iter().filter(|atlas| atlas.table == table).find_map(|atlas| {
        let mut seen = BTreeSet::new();
        atlas.sheets.iter().map(|sheet| &sheet.path).find(|&path| !seen.insert(path))
    })
}

/// The subfolders whose sprites are merged into an atlas.
pub(super) fn merged_into<'s>(table: &'s Settings, atlas: &AtlasId) -> Vec<&'s str> {
    let host = atlas.folder.as_deref().unwrap_or(LOOSE_FILES);
    let merged = table.subfolders.iter().filter(|subfolder| subfolder.settings.merge_into.as_deref() == Some(host));
    merged.map(|subfolder| subfolder.folder.as_str()).collect()
}

pub(super) fn folder_layer(table: &str, folder: &str) -> Layer {
    Layer { folder: Some(folder.to_owned()), ..Layer::of_table(table) }
}

/// Removes a layer, and the same one from each target.
pub(super) fn remove_everywhere(document: &mut Document, layer: &Layer) {
    for found in document.layers() {
        if found.table == layer.table && found.folder.as_deref().map(normalize).as_deref() == layer.folder.as_deref() {
            document.remove(&found);
        }
    }
}

/// Fails unless these are folders. A file is no choice, since an error about it could quote from it.
fn refuse_missing(project: &Project, folders: &[String]) -> Result<(), Diagnostic> {
    if folders.is_empty() {
        return Err(diagnostic!(ChangeRefused, "an atlas needs a folder; choose one"));
    }
    match folders.iter().find(|folder| !project.folder().join(folder.replace('\\', "/")).is_dir()) {
        Some(folder) => Err(diagnostic!(ChangeRefused, "there is no folder {folder}")),
        None => Ok(()),
    }
}
