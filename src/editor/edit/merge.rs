//! Makes one atlas of two.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::atlases::{folder_layer, merged_into, remove_everywhere};
use super::difference::{self, Timeline, What};
use super::draft::{Draft, overruled};
use super::matching::glob_of_folder;
use super::{confine, restore};
use crate::config::{LOOSE_FILES, Options};
use crate::editor::document::{Document, keys};
use crate::editor::effective;
use crate::editor::project::Project;
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::ResolvedAtlas;

/// Moves the sprites of `from` to `into`. In every target, they keep their names, their settings and their animations.
/// Returns a notice if they take other options, or if a value for a whole atlas no longer reaches all later art.
pub(super) fn merge(draft: &mut Draft, from: &AtlasId, into: &AtlasId) -> Result<Option<String>, Diagnostic> {
    let old = draft.old;
    let moved = old.atlas(from)?;
    let host = old.atlas(into)?;
    refuse_unfit(old, from, into)?;

    let has_one_table = from.table == into.table;
    confine::rules_to_own_sprites(draft, from, into)?;
    // The rules of the loose files are those of the table, which reach every subfolder already.
    if !has_one_table || into.folder.is_some() {
        confine::rules_to_own_sprites(draft, into, from)?;
    }
    let is_confined = draft.now.text != old.text;
    if has_one_table {
        merge_folders(draft, from, into)?
    } else {
        merge_tables(draft, from, into)?
    }
    let merged_text = draft.now.text.clone();
    restore::moved_sprites(draft, &[from, into], into)?;
    let mut taken_keys = BTreeSet::new();
    draft.in_every_target(|view| {
        if let (Some(before), Some(after)) = (view.old.find(from), view.now.find(into)) {
            taken_keys.extend(difference::keys_of_options(before, after));
        }
        check_merge(view, from, into)
    })?;

    let mut sentences = Vec::new();
    let taken: Vec<String> = keys_for_whole_atlases().into_iter().filter(|key| taken_keys.contains(key)).collect();
    if !taken.is_empty() {
        sentences.push(format!("The sprites of {} now take `{}` from {}.", moved.name, taken.join("`, `"), host.name));
    }
    // Sprites of two tables have nothing in their names that tells which they are from.
    if !has_one_table && (is_confined || draft.now.text != merged_text) {
        let kept = "Each sprite has kept its values, and new frames of its animation get them too.";
        let rest =
            "Check the values of other art that you add, since those for a whole atlas may now name its sprites.";
        sentences.push(format!("{kept} {rest}"));
    }
    Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
}

/// Fails if a merge would give sprites other names, or lose an option.
fn refuse_unfit(old: &Project, from: &AtlasId, into: &AtlasId) -> Result<(), Diagnostic> {
    let moved = old.atlas(from)?;
    let host = old.atlas(into)?;
    if from == into {
        return Err(diagnostic!(ChangeRefused, "choose two different atlases"));
    }
    refuse_shared_names(moved, host)?;
    refuse_lost_options(&old.document(), from, into)?;
    let has_one_table = from.table == into.table;
    // The loose files have no table of their own to say it in.
    if has_one_table && from.folder.is_none() {
        let cause = format!("`{}` holds the files outside of all subfolders", moved.name);
        return Err(diagnostic!(ChangeRefused, "{cause}; merge `{}` into it instead, and rename it", host.name));
    }
    if !has_one_table && (old.table(&from.table)?.options.per_folder || old.table(&into.table)?.options.per_folder) {
        let cause = "one is made of a subfolder and the other of other folders, so sprites would get other names";
        return Err(diagnostic!(ChangeRefused, "{cause}; move the art into the other's folder instead"));
    }
    if moved.options.prefix_folder != host.options.prefix_folder {
        let cause = "only one of them has `prefix-folder`, so sprites would get other names";
        return Err(diagnostic!(ChangeRefused, "{cause}; give both the same under Settings"));
    }
    Ok(())
}

/// Fails unless `into` now has the sprites and animations of both atlases as they were, and nothing else has changed.
fn check_merge(draft: &Draft, from: &AtlasId, into: &AtlasId) -> Result<(), Diagnostic> {
    let parts: Vec<&ResolvedAtlas> = [from, into].into_iter().filter_map(|id| draft.old.find(id)).collect();
    let count: usize = parts.iter().map(|part| part.sprites.len()).sum();
    if draft.now.find(from).is_some() || draft.now.find(into).map_or(0, |now| now.sprites.len()) != count {
        return Err(diagnostic!(
            ChangeRefused,
            "the two atlases choose their files differently, so sprites would come or go"
        ));
    }
    for atlas in parts {
        let now = draft.now.atlas(into)?;
        let own: HashSet<&str> = atlas.sprites.iter().map(|sprite| sprite.path()).collect();
        let is_of_other = |what: &What| matches!(what, What::Sprite(sprite) if !own.contains(sprite.path()));
        if !difference::sprites(atlas, now).iter().all(is_of_other) {
            return Err(overruled());
        }
        for animation in &atlas.animations {
            let name = &animation.animation.name;
            if Timeline::named(now, name) != Some(Timeline::of(atlas, animation)) {
                return Err(diagnostic!(ChangeRefused, "that would change the animation `{name}`; rename it first"));
            }
        }
    }
    draft.refuse_other_differences(|difference| difference.atlas == *from || difference.atlas == *into)
}

fn refuse_shared_names(a: &ResolvedAtlas, b: &ResolvedAtlas) -> Result<(), Diagnostic> {
    let paths: HashSet<&str> = a.sprites.iter().map(|sprite| sprite.path()).collect();
    if let Some(sprite) = b.sprites.iter().find(|sprite| paths.contains(sprite.path())) {
        return Err(diagnostic!(ChangeRefused, "both atlases have a sprite {}; rename one file first", sprite.path()));
    }
    let names: HashSet<&String> = a.animations.iter().map(|one| &one.animation.name).collect();
    match b.animations.iter().map(|one| &one.animation.name).find(|name| names.contains(name)) {
        Some(name) => Err(diagnostic!(ChangeRefused, "both atlases have an animation `{name}`; rename one first")),
        None => Ok(()),
    }
}

/// Fails if a layer of `from` sets an option which the same layer of `into` does not, and which no rule can take over.
fn refuse_lost_options(document: &Document, from: &AtlasId, into: &AtlasId) -> Result<(), Diagnostic> {
    let options = keys_for_whole_atlases();
    // The loose files of a table share its layer with the subfolders, which keep it.
    let stays = |layer: &Layer| layer.table.as_ref() == Some(&into.table) && layer.folder.is_none();
    for layer in document.own_layers(from).into_iter().filter(|layer| !stays(layer)) {
        let host_layers = document.layers_of(into, layer.target.as_deref());
        for key in &options {
            let value_in = |layer: &Layer| Some(keys::to_json(document.get(layer)?.get(key)?));
            if value_in(&layer).is_some_and(|own| host_layers.iter().rev().find_map(value_in) != Some(own)) {
                let place =
                    layer.target.as_ref().map(|target| format!(" in the target `{target}`")).unwrap_or_default();
                let cause = format!("this atlas has a `{key}` of its own{place}, which would be lost");
                return Err(diagnostic!(ChangeRefused, "{cause}; reset that, or give the other atlas the same"));
            }
        }
    }
    Ok(())
}

/// The options that hold for all sprites of an atlas alike, without those that name it or choose its art.
pub(super) fn keys_for_whole_atlases() -> Vec<String> {
    const OWN_KEYS: [&str; 6] = ["name", "input-types", "include", "exclude", "per-folder", "merge-into"];
    let keys = Options::specs().into_iter().map(|spec| spec.key);
    keys.filter(|key| !OWN_KEYS.contains(&key.as_str()) && !effective::is_option_too(key)).collect()
}

/// Turns the options of a subfolder's atlas into rules of `into` for its `folders`, so that later art gets them too.
fn keep_options_as_rules(document: &mut Document, from: &AtlasId, into: &AtlasId, folders: &[&str]) {
    let globs: Vec<String> = folders.iter().map(|folder| glob_of_folder(folder)).collect();
    for layer in document.own_layers(from) {
        let stated = |key: &'static str| Some((key, keys::to_json(document.get(&layer)?.get(key)?)));
        let mut rule: Vec<_> =
            effective::keys().filter(|key| effective::is_option_too(key)).filter_map(stated).collect();
        if !rule.is_empty() {
            rule.insert(0, ("match", json!(globs)));
            document.entries(&Layer::of(into).in_target(layer.target.as_deref()), "rule").push(&rule);
        }
    }
}

/// Merges two atlases of one `per-folder` table.
fn merge_folders(draft: &mut Draft, from: &AtlasId, into: &AtlasId) -> Result<(), Diagnostic> {
    let table = draft.old.table(&from.table)?;
    let folders: Vec<&str> = from.folder.as_deref().into_iter().chain(merged_into(table, from)).collect();
    let host = json!(into.folder.as_deref().unwrap_or(LOOSE_FILES));
    draft.change(|document, _| {
        keep_options_as_rules(document, from, into, &folders);
        move_entries(document, from, into);
        for folder in folders {
            document.set(&folder_layer(&from.table, folder), "merge-into", &host);
        }
    })
}

/// Merges two tables that each make one atlas.
fn merge_tables(draft: &mut Draft, from: &AtlasId, into: &AtlasId) -> Result<(), Diagnostic> {
    let old = draft.old;
    let moved = old.table(&from.table)?;
    let host = old.table(&into.table)?;
    let united = |first: Vec<String>, second: Vec<String>| -> Value {
        let mut seen = HashSet::new();
        first.into_iter().chain(second).filter(|text| seen.insert(text.clone())).collect()
    };
    let [our_inputs, their_inputs] =
        [host, moved].map(|table| table.inputs.iter().map(|input| old.relative(input)).collect());
    let [our_types, their_types] =
        [host, moved].map(|table| table.options.input_types.iter().map(ToString::to_string).collect::<Vec<_>>());
    let layer = Layer::of(into);
    draft.change(|document, _| {
        document.set(&layer, "input", &united(our_inputs, their_inputs));
        if their_types.iter().any(|kind| !our_types.contains(kind)) {
            document.set(&layer, "input-types", &united(our_types, their_types));
        }
        if moved.options.exclude != host.options.exclude {
            document.set(&layer, "exclude", &united(host.options.exclude.clone(), moved.options.exclude.clone()));
        }
        if moved.options.include != host.options.include {
            let has_both = !moved.options.include.is_empty() && !host.options.include.is_empty();
            let both = united(host.options.include.clone(), moved.options.include.clone());
            document.set(&layer, "include", &if has_both { both } else { json!([]) });
        }
        move_entries(document, from, into);
    })
}

/// Moves the rules and animations of one atlas to the layers of another, in each target too, and removes its own layers.
fn move_entries(document: &mut Document, from: &AtlasId, into: &AtlasId) {
    for layer in document.own_layers(from) {
        for key in ["rule", "animation"] {
            for index in 0..document.entries(&layer, key).tables().len() {
                let entry = document.entries(&layer, key).keys_and_values(index);
                document.entries(&Layer::of(into).in_target(layer.target.as_deref()), key).push(&entry);
            }
        }
    }
    remove_everywhere(document, &Layer::of(from));
}
