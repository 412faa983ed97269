//! The names by which the config calls art, and the edit that takes out those which match nothing.

use std::collections::HashSet;

use serde_json::{Value, json};
use toml_edit::TableLike;

use super::difference::What;
use super::draft::Draft;
use super::matching::Matchables;
use crate::editor::document::{Document, keys};
use crate::editor::project::Project;
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::{Diagnostic, diagnostic};
use crate::support::names::normalize;

/// The lists of a layer that name art, each with the key that does.
pub(super) const NAMING_KEYS: [(&str, &str); 3] = [("rule", "match"), ("animation", "frames"), ("animation", "name")];

/// Every name and glob that stands for art, in any layer.
pub(super) fn all(document: &mut Document) -> Vec<String> {
    let mut names = Vec::new();
    for layer in document.layers() {
        for (list, key) in NAMING_KEYS {
            if document.has_key(&layer, list) {
                let mut entries = document.entries(&layer, list);
                names.extend(entries.tables().iter().flat_map(|table| keys::texts(table.get(key))));
            }
        }
    }
    names.iter().map(|name| normalize(name).into_owned()).collect()
}

/// Removes each name wherever the config has it and it matches nothing.
pub(super) fn forget(draft: &mut Draft, names: &[String]) -> Result<(), Diagnostic> {
    let old = draft.old;
    draft.change(|document, project| {
        for layer in document.layers() {
            let dead = dead_in(project, &layer, names);
            for (list, key) in [("rule", "match"), ("animation", "frames")] {
                remove_from_list(document, &layer, list, key, &dead);
            }
            if layer
                .folder
                .as_ref()
                .is_some_and(|folder| names.contains(folder) && !has_art_in(project, &layer, folder))
            {
                document.remove(&layer);
            }
        }
    })?;
    if draft.now.text == old.text {
        return Err(diagnostic!(ChangeRefused, "that name matches something again"));
    }
    // An animation that had a fault plays again, and the rules for it reach its frames again.
    draft.refuse_other_differences(|difference| {
        let faulty = old.find(&difference.atlas).map_or(&[][..], |atlas| &atlas.faulty_clips);
        let was_faulty = |name: &str| faulty.iter().any(|clip| clip.name == name);
        let is_its_frame = |path: &str| {
            let sprites = draft.now.find(&difference.atlas).into_iter().flat_map(|atlas| &atlas.sprites);
            sprites
                .filter(|sprite| sprite.path() == path)
                .flat_map(|sprite| &sprite.aliases)
                .any(|alias| was_faulty(alias))
        };
        match difference.what {
            What::Animation(name) if was_faulty(name) => true,
            What::Setting(sprite, _) if is_its_frame(sprite.path()) => true,
            _ => difference.atlas.folder.as_ref().is_some_and(|folder| names.contains(folder)),
        }
    })
}

/// Removes a glob from the rules of an atlas, if it matches nothing there.
pub(super) fn remove_from_rules(draft: &mut Draft, atlas: &AtlasId, glob: &str) -> Result<(), Diagnostic> {
    let names = [glob.to_owned()];
    draft.change(|document, project| {
        for layer in document.layers() {
            if layer.covers(atlas) && document.has_key(&layer, "rule") {
                remove_from_list(document, &layer, "rule", "match", &dead_in(project, &layer, &names));
            }
        }
    })
}

/// Removes the names from the rules of a table that have matched only art which it no longer has. A glob that starts
/// with a wildcard is meant for any art, and stays.
pub(super) fn remove_those_of_removed_art(draft: &mut Draft, table: &str) -> Result<(), Diagnostic> {
    let old = draft.old;
    let mut names = all(&mut old.document());
    names.retain(|name| !name.starts_with('*'));
    let dead_before = dead_in(old, &Layer::of_table(table), &names);
    draft.change(|document, project| {
        let dead = &dead_in(project, &Layer::of_table(table), &names) - &dead_before;
        for layer in document.layers().into_iter().filter(|layer| layer.table.as_deref() == Some(table)) {
            remove_from_list(document, &layer, "rule", "match", &dead);
        }
    })
}

/// Those of the names that match nothing in the table of a layer.
fn dead_in<'n>(project: &Project, layer: &Layer, names: &'n [String]) -> HashSet<&'n String> {
    let atlases = project.atlases.iter().filter(|atlas| layer.table.as_ref().is_none_or(|table| *table == atlas.table));
    let matched = Matchables::of_sprites(atlases).matched_by_each(names);
    names.iter().zip(matched).filter(|(_, matched)| matched.is_empty()).map(|(name, _)| name).collect()
}

fn has_art_in(project: &Project, layer: &Layer, folder: &str) -> bool {
    let atlases = project.atlases.iter().filter(|atlas| layer.table.as_ref() == Some(&atlas.table));
    let mut paths = atlases.flat_map(|atlas| &atlas.sprites).map(|sprite| sprite.path());
    paths.any(|path| path.split('/').rev().skip(1).any(|part| part == folder))
}

/// Removes names under `key` in each entry of a layer's `list`. An entry that has no name left is removed.
fn remove_from_list(document: &mut Document, layer: &Layer, list: &'static str, key: &str, names: &HashSet<&String>) {
    if !document.has_key(layer, list) {
        return;
    }
    let mut entries = document.entries(layer, list);
    for index in (0..entries.tables().len()).rev() {
        let table = entries.table(index);
        let old = keys::texts(table.get(key));
        let stays: Vec<bool> = old.iter().map(|text| !names.contains(text)).collect();
        let new: Vec<String> = old.into_iter().filter(|text| !names.contains(text)).collect();
        if new.is_empty() {
            entries.remove(index);
        } else if new.len() < stays.len() && list == "rule" {
            keys::set_texts(table, key, new);
        } else if new.len() < stays.len() {
            drop_durations(table, &stays);
            keys::set(table, key, &json!(new));
        }
    }
}

/// Removes the durations of the frames that do not stay, if the entry has one for each frame.
fn drop_durations(entry: &mut dyn TableLike, stays: &[bool]) {
    if let Some(Value::Array(durations)) = entry.get("durations").map(keys::to_json)
        && durations.len() == stays.len()
    {
        let kept = durations.into_iter().zip(stays).filter(|(_, stays)| **stays);
        keys::set(entry, "durations", &kept.map(|(duration, _)| duration).collect());
    }
}
