//! Makes one atlas of two, and parts them again.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::atlases::{folder_layer, merged_into, remove_everywhere};
use super::difference::{self, Timeline, What};
use super::draft::{Draft, overruled};
use super::matching::Matchables;
use super::{animations, confine, restore};
use crate::config::{LOOSE_FILES, Options, escape_glob};
use crate::editor::document::{Document, keys};
use crate::editor::effective;
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::ResolvedAtlas;

/// Moves the sprites of `from` to `into`. In every target, they keep their names, their settings and their animations.
/// Returns a notice if a value that held for a whole atlas no longer reaches all later art.
pub(super) fn merge(draft: &mut Draft, from: &AtlasId, into: &AtlasId) -> Result<Option<String>, Diagnostic> {
    let old = draft.old;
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
    draft.in_every_target(|view| check_merge(view, from, into))?;

    // Sprites of two tables have nothing in their names that tells which they are from.
    let is_narrowed = !has_one_table && (is_confined || draft.now.text != merged_text);
    let notice = "Each sprite has kept its values, and new frames of its animation get them too. Check the values of \
        other art that you add, since those for a whole atlas may now name its sprites.";
    Ok(is_narrowed.then(|| notice.to_owned()))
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

/// Gives an atlas that has just left its `host` the settings and the animations that its sprites had there.
pub(super) fn take_back(draft: &mut Draft, atlas: &AtlasId, host: &AtlasId) -> Result<(), Diagnostic> {
    let (Some(merged), Some(_)) = (draft.old.find(host), draft.now.find(atlas)) else { return Ok(()) };
    // The rules of the loose files are those of the table, which reach every subfolder.
    if host.folder.is_some() {
        take_rules_back(draft, merged, atlas, host)?;
    }
    let now = draft.now.clone();
    let parted = now.atlas(atlas)?;
    let own: HashSet<&str> = parted.sprites.iter().map(|sprite| sprite.path()).collect();
    for animation in &merged.animations {
        let name = &animation.animation.name;
        let timeline = Timeline::of(merged, animation);
        let Some(clip) = &animation.clip else { continue };
        if timeline.paths().all(|path| own.contains(path)) {
            if !parted.clips().any(|other| other.name == clip.name && other.frames == clip.frames) {
                animations::move_entry(draft, clip, host, atlas)?;
            }
        } else if timeline.paths().any(|path| own.contains(path)) {
            return Err(diagnostic!(
                ChangeRefused,
                "the animation `{name}` has frames of both; change or delete it first"
            ));
        }
    }
    restore::moved_sprites(draft, &[host], atlas)
}

/// Gives an atlas the rules of its former host that match its sprites. The host keeps the globs that it needs itself.
fn take_rules_back(
    draft: &mut Draft,
    merged: &ResolvedAtlas,
    atlas: &AtlasId,
    host: &AtlasId,
) -> Result<(), Diagnostic> {
    // Ownership goes by files, since a sheet's cells exist only once its rule is back.
    let parted = draft.now.atlas(atlas)?;
    let of_sprites = parted.sprites.iter().map(|sprite| &sprite.file_path);
    let own: HashSet<String> = of_sprites.chain(parted.sheets.iter().map(|sheet| &sheet.path)).cloned().collect();
    let sprites = Matchables::of_sprites([merged].into_iter());
    let sheets = Matchables::of_sheets([merged].into_iter());
    let files_matched_by = |glob: &String| -> Vec<&String> {
        let globs = [vec![glob.clone()]];
        let of_sprites = sprites.matched_by(&globs).remove(0).into_iter().map(|index| &merged.sprites[index].file_path);
        let of_sheets = sheets.matched_by(&globs).remove(0).into_iter().map(|index| &merged.sheets[index].path);
        of_sprites.chain(of_sheets).collect()
    };
    let is_own = |file: &&String| own.contains(*file);
    draft.change(|document, _| {
        for layer in document.layers().into_iter().filter(|layer| layer.in_target(None) == Layer::of(host)) {
            let mut taken_rules = Vec::new();
            let mut rules = document.entries(&layer, "rule");
            for index in (0..rules.tables().len()).rev() {
                let mut taken = Vec::new();
                let mut kept = Vec::new();
                for glob in keys::texts(rules.table(index).get("match")) {
                    let matched = files_matched_by(&glob);
                    if matched.iter().any(is_own) {
                        taken.push(glob.clone());
                    }
                    if matched.is_empty() || !matched.iter().all(is_own) {
                        kept.push(glob);
                    }
                }
                if taken.is_empty() {
                    continue;
                }
                let mut rule = rules.keys_and_values(index);
                rule.iter_mut().filter(|(key, _)| key == "match").for_each(|(_, globs)| *globs = json!(taken));
                taken_rules.push(rule);
                if kept.is_empty() {
                    rules.remove(index);
                } else {
                    keys::set_texts(rules.table(index), "match", kept);
                }
            }
            for rule in taken_rules.iter().rev() {
                document.entries(&Layer::of(atlas).in_target(layer.target.as_deref()), "rule").push(rule);
            }
        }
    })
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
    const CARRIED_KEYS: [&str; 6] = ["name", "input-types", "include", "exclude", "per-folder", "merge-into"];
    let options: Vec<String> = Options::specs().into_iter().map(|spec| spec.key).collect();
    // The loose files of a table share its layer with the subfolders, which keep it.
    let stays = |layer: &Layer| layer.table.as_ref() == Some(&into.table) && layer.folder.is_none();
    for layer in document.layers().into_iter().filter(|layer| layer.in_target(None) == Layer::of(from) && !stays(layer))
    {
        let host_layers = document.layers_of(into, layer.target.as_deref());
        for key in options.iter().filter(|key| !CARRIED_KEYS.contains(&key.as_str()) && !is_key_of_rules_too(key)) {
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

/// Whether a rule can say for some sprites what this option says for all.
fn is_key_of_rules_too(key: &str) -> bool {
    key != "scale" && effective::keys().any(|other| other == key)
}

/// Turns the options of a subfolder's atlas into rules of `into` for its `folders`, so that later art gets them too.
fn keep_options_as_rules(document: &mut Document, from: &AtlasId, into: &AtlasId, folders: &[&str]) {
    let globs: Vec<String> = folders.iter().map(|folder| format!("{}/**", escape_glob(folder))).collect();
    for layer in document.layers().into_iter().filter(|layer| layer.in_target(None) == Layer::of(from)) {
        let stated = |key: &'static str| Some((key, keys::to_json(document.get(&layer)?.get(key)?)));
        let mut rule: Vec<_> = effective::keys().filter(|key| is_key_of_rules_too(key)).filter_map(stated).collect();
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
    for layer in document.layers().into_iter().filter(|layer| layer.in_target(None) == Layer::of(from)) {
        for key in ["rule", "animation"] {
            for index in 0..document.entries(&layer, key).tables().len() {
                let entry = document.entries(&layer, key).keys_and_values(index);
                document.entries(&Layer::of(into).in_target(layer.target.as_deref()), key).push(&entry);
            }
        }
    }
    remove_everywhere(document, &Layer::of(from));
}
