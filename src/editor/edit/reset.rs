//! Removes the options of a subfolder, or parts it from the atlas that it was merged into.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::atlases::{folder_layer, remove_everywhere};
use super::difference::Timeline;
use super::draft::Draft;
use super::matching::{Matchables, glob_of_folder};
use super::merge::keys_for_whole_atlases;
use super::{animations, restore};
use crate::config::{LOOSE_FILES, Options};
use crate::editor::document::{Document, keys};
use crate::editor::effective;
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::ResolvedAtlas;

/// Resets a subfolder, and returns a notice of what that has done. The work on its sprites and animations stays,
/// unless it has none any more.
pub(super) fn folder(draft: &mut Draft, table: &str, folder: &str) -> Result<Option<String>, Diagnostic> {
    let id =
        |folder: &str| AtlasId { table: table.to_owned(), folder: (folder != LOOSE_FILES).then(|| folder.to_owned()) };
    let atlas = id(folder);
    let own = draft.old.table(table)?.subfolders.iter().find(|subfolder| subfolder.folder == folder);
    let host = own.and_then(|subfolder| subfolder.settings.merge_into.as_deref()).map(id);
    let mut changed_keys = BTreeSet::new();
    draft.change(|document, project| {
        if project.find(&atlas).is_some() && atlas.folder.is_some() {
            changed_keys = remove_options(document, &atlas);
        } else {
            remove_everywhere(document, &folder_layer(table, folder));
        }
    })?;
    if let Some(host) = &host {
        // The options of the loose files are those of the table, which it inherits.
        if host.folder.is_some() && draft.now.find(&atlas).is_some() {
            draft.change(|document, _| changed_keys = copy_options(document, host, &atlas))?;
        }
        take_back(draft, &atlas, host)?;
    }
    draft
        .refuse_other_differences(|difference| difference.atlas == atlas || Some(&difference.atlas) == host.as_ref())?;

    let keys = Vec::from_iter(changed_keys).join("`, `");
    let notice = match host {
        Some(_) => format!("{folder} keeps the `{keys}` that it had while it was merged."),
        None => format!("{folder} no longer has its own `{keys}`."),
    };
    Ok((!keys.is_empty()).then_some(notice))
}

/// Each of these options that the layers of an atlas set, in any target, with its layer and its value.
fn stated_options(document: &Document, atlas: &AtlasId, wanted: &[String]) -> Vec<(Layer, String, Value)> {
    let mut stated = Vec::new();
    for layer in document.own_layers(atlas) {
        let entries = document.get(&layer).into_iter().flat_map(|table| table.iter());
        let options = entries.filter(|(key, _)| wanted.iter().any(|wanted| wanted == key));
        stated.extend(options.map(|(key, item)| (layer.clone(), key.to_owned(), keys::to_json(item))));
    }
    stated
}

/// Removes the options of a subfolder's atlas, and returns their keys.
fn remove_options(document: &mut Document, atlas: &AtlasId) -> BTreeSet<String> {
    let all: Vec<String> = Options::specs().into_iter().map(|spec| spec.key).collect();
    let stated = stated_options(document, atlas, &all);
    for (layer, key, _) in &stated {
        document.set(layer, key, &Value::Null);
    }
    stated.into_iter().map(|(_, key, _)| key).collect()
}

/// Gives an atlas those options of its former host that no rule can say, and returns their keys.
fn copy_options(document: &mut Document, host: &AtlasId, atlas: &AtlasId) -> BTreeSet<String> {
    let stated = stated_options(document, host, &keys_for_whole_atlases());
    for (layer, key, value) in &stated {
        document.set(&Layer::of(atlas).in_target(layer.target.as_deref()), key, value);
    }
    stated.into_iter().map(|(_, key, _)| key).collect()
}

/// Gives an atlas that has just left its `host` the settings and the animations that its sprites had there.
fn take_back(draft: &mut Draft, atlas: &AtlasId, host: &AtlasId) -> Result<(), Diagnostic> {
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
    restore::moved_sprites(draft, &[host], atlas)?;
    remove_idle_rules(draft, atlas);
    Ok(())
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
        for layer in document.own_layers(host) {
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

/// Removes each rule for a whole subfolder that changes nothing, as those do which kept the options of its host off it.
/// They would overrule its own options from now on.
fn remove_idle_rules(draft: &mut Draft, atlas: &AtlasId) {
    let globs = Vec::from_iter(atlas.folder.as_deref().map(glob_of_folder));
    let start = draft.now.clone();
    let mut document = start.document();
    for layer in document.layers().into_iter().filter(|layer| layer.table.as_ref() == Some(&atlas.table)) {
        let mut rules = document.entries(&layer, "rule");
        // Going backwards keeps the indexes right when a rule is removed.
        for (index, rule) in rules.tables().into_iter().enumerate().rev() {
            let is_about_sprites =
                rule.iter().all(|(key, _)| key == "match" || effective::keys().any(|own| own == key));
            if !is_about_sprites || keys::texts(rule.get("match")) != globs {
                continue;
            }
            let remove = |draft: &mut Draft| {
                draft.change(|document, _| document.entries(&layer, "rule").remove(index))?;
                draft.in_every_target(|view| view.refuse_other_differences(|_| false))
            };
            // A rule that does change something stays.
            let _ = draft.as_own_edit(remove);
        }
    }
}
