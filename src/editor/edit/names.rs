//! The edit that mends names which match nothing, as after art was renamed.

use std::collections::HashSet;

use serde_json::{Value, json};
use toml_edit::TableLike;

use super::difference::What;
use super::draft::Draft;
use super::matching::Matchables;
use super::sprites;
use crate::editor::document::{Document, keys};
use crate::editor::project::Project;
use crate::editor::protocol::{AtlasId, DeadName, Layer};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::ResolvedAtlas;

/// Replaces each name by its successor, or removes it, wherever the config has it and it matches nothing.
pub(super) fn mend(draft: &mut Draft, names: &[DeadName]) -> Result<(), Diagnostic> {
    let old = draft.old;
    draft.change(|document, project| {
        for layer in document.layers() {
            let names = applying_in(project, &layer, names);
            for (list, key) in [("rule", "match"), ("animation", "frames")] {
                replace_in_list(document, &layer, list, key, &names);
            }
        }
        mend_folders(document, project, names);
    })?;
    if draft.now.text == old.text {
        return Err(diagnostic!(ChangeRefused, "that name matches something again, or its successor matches nothing"));
    }

    let successors: Vec<String> = names.iter().filter_map(|name| name.successor.clone()).collect();
    let now = &draft.now;
    draft.refuse_other_differences(|difference| {
        let is_renamed_folder = |folder: &String| successors.contains(folder);
        let (Some(before), Some(after)) = (old.find(&difference.atlas), now.find(&difference.atlas)) else {
            return difference.atlas.folder.as_ref().is_some_and(is_renamed_folder)
                || names.iter().any(|name| difference.atlas.folder.as_ref() == Some(&name.name));
        };
        let was_faulty = |name| before.faulty_clips.iter().any(|clip| clip.name == name);
        let paths: HashSet<&str> =
            [before, after].into_iter().flat_map(|atlas| matched_paths(atlas, &successors)).collect();
        difference.atlas.folder.as_ref().is_some_and(is_renamed_folder)
            || matches!(difference.what, What::Animation(name) if was_faulty(name))
            || sprites::concerns(&difference.what, &paths, before, after)
    })
}

/// Removes a glob from the rules of an atlas, if it matches nothing there.
pub(super) fn remove_from_rules(draft: &mut Draft, atlas: &AtlasId, glob: &str) -> Result<(), Diagnostic> {
    let names = [DeadName { name: glob.to_owned(), successor: None }];
    draft.change(|document, project| {
        for layer in document.layers_of(atlas, project.target.as_deref()) {
            if document.has_key(&layer, "rule") {
                replace_in_list(document, &layer, "rule", "match", &applying_in(project, &layer, &names));
            }
        }
    })
}

fn matched_paths<'p>(atlas: &'p ResolvedAtlas, globs: &[String]) -> Vec<&'p str> {
    let matched = Matchables::of_sprites([atlas].into_iter()).matched_by(&[globs.to_vec()]).remove(0);
    matched.into_iter().map(|index| atlas.sprites[index].path()).collect()
}

/// Those of the names that match nothing in the table of a layer, and whose successor, if any, matches something.
fn applying_in<'n>(project: &Project, layer: &Layer, names: &'n [DeadName]) -> Vec<&'n DeadName> {
    let atlases = project.atlases.iter().filter(|atlas| layer.table.as_ref().is_none_or(|table| *table == atlas.table));
    let matchables = Matchables::of_sprites(atlases);
    let of_names = matchables.matched_by(&names.iter().map(|name| vec![name.name.clone()]).collect::<Vec<_>>());
    let successors: Vec<Vec<String>> = names.iter().map(|name| name.successor.iter().cloned().collect()).collect();
    let of_successors = matchables.matched_by(&successors);
    let applies = |&index: &usize| {
        of_names[index].is_empty() && (names[index].successor.is_none() || !of_successors[index].is_empty())
    };
    (0..names.len()).filter(applies).map(|index| &names[index]).collect()
}

/// Mends the names under `key` in each entry of a layer's `list`. An entry that has no name left is removed.
fn replace_in_list(document: &mut Document, layer: &Layer, list: &'static str, key: &str, names: &[&DeadName]) {
    if !document.has_key(layer, list) {
        return;
    }
    let mut entries = document.entries(layer, list);
    for index in (0..entries.tables().len()).rev() {
        let table = entries.table(index);
        let old = keys::texts(table.get(key));
        let mended = |text: &String| match names.iter().find(|name| name.name == *text) {
            Some(name) => name.successor.clone(),
            None => Some(text.clone()),
        };
        let new: Vec<Option<String>> = old.iter().map(mended).collect();
        drop_durations(table, &new);
        let new: Vec<String> = new.into_iter().flatten().collect();
        if new.is_empty() {
            entries.remove(index);
        } else if new != old && list == "rule" {
            keys::set_texts(table, key, new);
        } else if new != old {
            keys::set(table, key, &json!(new));
        }
    }
}

/// Removes the durations of the frames that are gone, if the entry has one for each frame.
fn drop_durations(entry: &mut dyn TableLike, frames: &[Option<String>]) {
    if let Some(Value::Array(durations)) = entry.get("durations").map(keys::to_json)
        && durations.len() == frames.len()
        && frames.contains(&None)
    {
        let kept = durations.into_iter().zip(frames).filter(|(_, frame)| frame.is_some());
        keys::set(entry, "durations", &kept.map(|(duration, _)| duration).collect());
    }
}

/// Moves the settings of subfolders that are gone to their successors, or removes them.
fn mend_folders(document: &mut Document, project: &Project, names: &[DeadName]) {
    for layer in document.layers() {
        let Some(DeadName { name, successor }) = names.iter().find(|name| layer.folder.as_ref() == Some(&name.name))
        else {
            continue;
        };
        let has_art_in = |folder: &str| {
            let atlases = project.atlases.iter().filter(|atlas| layer.table.as_ref() == Some(&atlas.table));
            let mut paths = atlases.flat_map(|atlas| &atlas.sprites).map(|sprite| sprite.path());
            paths.any(|path| path.split('/').rev().skip(1).any(|part| part == folder))
        };
        let new_layer = Layer { folder: successor.clone(), ..layer.clone() };
        let can_move = |folder: &String| has_art_in(folder) && document.get(&new_layer).is_none();
        if has_art_in(name) || !successor.as_ref().is_none_or(can_move) {
            continue;
        }
        if let Some(settings) = document.remove(&layer).filter(|_| successor.is_some()) {
            *document.get_or_create(&new_layer) = settings;
        }
    }
}
