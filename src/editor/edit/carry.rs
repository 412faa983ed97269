//! The edit that carries the settings of renamed art over to its new names.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;

use super::difference::{self, What};
use super::draft::Draft;
use super::matching::{Matchables, glob_of_folder};
use super::names::{self, NAMING_KEYS};
use super::restore::{self, Reach};
use super::sprites;
use super::successors::Successors;
use crate::config::escape_glob;
use crate::editor::document::{Document, keys};
use crate::editor::effective::{self, EXCEPTION_KEYS, TOOL_KEYS};
use crate::editor::project::{Project, id_of};
use crate::editor::protocol::{Layer, Rename};
use crate::editor::renames::Renames;
use crate::model::{Diagnostic, diagnostic};
use crate::support::names::normalize;

/// The names in the config that [`carry_over`] would replace, with their successors.
pub(in crate::editor) fn offers(project: &Project, renames: &Renames) -> Vec<Rename> {
    offer(project, renames).made.into_iter().collect()
}

fn offer(project: &Project, renames: &Renames) -> Rewritten {
    let has_moves = project.config.atlases.iter().any(|(table, _)| !renames.moves(table).is_empty());
    if has_moves { rewrite(&mut project.document(), project, renames) } else { Rewritten::default() }
}

/// What a change of the config does to the offer for renamed art.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::editor) enum Effect {
    /// There is no offer, or the change calls a renamed file by a name that means nothing else.
    UsesNewNames,
    /// It leaves the renamed files alone, so the offer still holds.
    KeepsOffer,
    /// It changes a renamed folder's options, or a renamed file while names have passed to other art.
    MixesNames,
}

pub(in crate::editor) fn effect_on_offer(old: &Project, new: &Project, renames: &Renames) -> Effect {
    let offer = offer(old, renames);
    if offer.made.is_empty() {
        Effect::UsesNewNames
    } else if folder_settings(old, &offer) != folder_settings(new, &offer) {
        Effect::MixesNames
    } else if !changes_files(old, new, &offer) {
        Effect::KeepsOffer
    } else if offer.has_passed_names {
        Effect::MixesNames
    } else {
        Effect::UsesNewNames
    }
}

/// Whether a sprite or an animation of the files that an offer concerns differs between two projects.
fn changes_files(old: &Project, new: &Project, offer: &Rewritten) -> bool {
    old.atlases.iter().any(|before| {
        let Some(after) = new.find(&id_of(before)) else { return false };
        let files = &offer.files[&before.table];
        let moved = before.sprites.iter().chain(&after.sprites).filter(|sprite| files.contains(&sprite.file_path));
        let paths: HashSet<&str> = moved.map(|sprite| sprite.path()).collect();
        let changes = [difference::sprites(before, after), difference::animations(before, after)];
        // An option changes sprites without naming them.
        difference::keys_of_options(before, after).is_empty()
            && changes.iter().flatten().any(|what| sprites::concerns(what, &paths, before, after))
    })
}

/// The keys and values of each layer for a subfolder that an offer names.
fn folder_settings(project: &Project, offer: &Rewritten) -> Vec<(Layer, String, serde_json::Value)> {
    let document = project.document();
    let is_named = |folder: &String| offer.made.iter().any(|rename| rename.from == *folder || rename.to == *folder);
    let mut settings = Vec::new();
    for layer in document.layers().into_iter().filter(|layer| layer.folder.as_ref().is_some_and(is_named)) {
        let entries = document.get(&layer).into_iter().flat_map(|table| table.iter());
        settings.extend(entries.map(|(key, item)| (layer.clone(), key.to_owned(), keys::to_json(item))));
    }
    settings
}

/// Replaces all names of renamed art at once, so that files can swap their names. `offered` is what the user has seen.
pub(super) fn carry_over(draft: &mut Draft, renames: &Renames, offered: &[Rename]) -> Result<(), Diagnostic> {
    let old = draft.old;
    let mut rewritten = Rewritten::default();
    draft.change(|document, _| rewritten = rewrite(document, old, renames))?;
    if offered.is_empty() || !rewritten.made.iter().eq(offered) {
        return Err(diagnostic!(ChangeRefused, "the art has changed meanwhile; try again"));
    }

    restore_overruled(draft, renames, offered)?;

    let now = &draft.now;
    let is_replaced = |name: &str| {
        offered.iter().any(|rename| rename.from == name || rename.to == name || rename.from == glob_of_folder(name))
    };
    draft.refuse_other_differences(|difference| {
        let files = &rewritten.files[&difference.atlas.table];
        let (before, after) = (old.find(&difference.atlas), now.find(&difference.atlas));
        let all_sprites = before.into_iter().chain(after).flat_map(|atlas| &atlas.sprites);
        let paths: HashSet<&str> =
            all_sprites.filter(|sprite| files.contains(&sprite.file_path)).map(|sprite| sprite.path()).collect();
        let is_explained = match (before, after, &difference.what) {
            (_, _, What::Option(key)) if *key == "exclude" => true,
            (Some(before), _, What::Animation(name)) if before.faulty_clips.iter().any(|clip| clip.name == *name) => {
                true
            }
            (Some(before), Some(after), what) => sprites::concerns(what, &paths, before, after),
            _ => !paths.is_empty(),
        };
        is_explained || difference.atlas.folder.as_deref().is_some_and(is_replaced)
    })
}

/// Gives renamed sprites the values again that they had under their old names, where a later rule covers the new ones.
/// Only the sprites that an `offered` name stands for are changed.
fn restore_overruled(draft: &mut Draft, renames: &Renames, offered: &[Rename]) -> Result<(), Diagnostic> {
    let project = Arc::clone(&draft.now);
    let new_names = [offered.iter().map(|rename| rename.to.clone()).collect()];
    for atlas in &project.atlases {
        let named: HashSet<usize> =
            Matchables::of_sprites([atlas].into_iter()).matched_by(&new_names).into_iter().flatten().collect();
        let arrivals = renames.arrivals(&atlas.table);
        let moves = renames.moves(&atlas.table).into_iter().filter(|one| arrivals.contains(one.to));
        let mut old_settings: HashMap<&str, _> = moves.map(|one| (one.to, one.settings.iter())).collect();
        let mut lost = Vec::new();
        for (index, sprite) in atlas.sprites.iter().enumerate() {
            let old = old_settings.get_mut(&*sprite.file_path).and_then(Iterator::next);
            let Some(old) = old.filter(|_| named.contains(&index)) else { continue };
            for key in TOOL_KEYS.into_iter().chain(EXCEPTION_KEYS) {
                let value = effective::value(&atlas.options, old, key);
                let is_own = value != effective::usual_value(&atlas.options, key);
                if is_own && value != effective::value(&atlas.options, &sprite.settings, key) {
                    lost.push((sprite.path().to_owned(), key, value));
                }
            }
        }
        // Those are the values of the shown target, which others share unless targets have rules.
        let reach = Reach { only_for_target: project.has_rules_for_targets(), is_wide: false };
        restore::give_values(draft, &id_of(atlas), lost, reach)?;
    }
    Ok(())
}

/// What [`rewrite`] has done.
#[derive(Default)]
struct Rewritten {
    made: BTreeSet<Rename>,
    /// Whether some replaced name had come to mean other art.
    has_passed_names: bool,
    /// The paths of the renamed and the new files of each table.
    files: BTreeMap<String, HashSet<String>>,
}

fn rewrite(document: &mut Document, project: &Project, renames: &Renames) -> Rewritten {
    let names = names::all(document);
    let tables = project.config.atlases.iter().map(|(table, _)| table);
    let tables: BTreeMap<&String, Successors> =
        tables.map(|table| (table, Successors::new(project, table, renames, &names))).collect();

    let mut made = BTreeSet::new();
    let mut moving_layers = Vec::new();
    for layer in document.layers() {
        let is_covered = |table: &String| layer.table.as_ref().is_none_or(|own| own == table);
        let covered: Vec<&Successors> =
            tables.iter().filter(|(table, _)| is_covered(table)).map(|(_, one)| one).collect();
        for (list, key) in NAMING_KEYS {
            if document.has_key(&layer, list) {
                rewrite_list(document, &layer, (list, key), &covered, &mut made);
            }
        }
        if let [successors] = covered[..] {
            rewrite_excludes(document, &layer, successors, &mut made);
        }
        if let (Some(folder), [successors]) = (&layer.folder, &covered[..]) {
            let rename =
                |from: &str| Some(Rename { from: from.to_owned(), to: successors.of_folder(&normalize(from))? });
            let host = document.get(&layer).and_then(|table| table.get("merge-into")?.as_str());
            if let Some(rename) = host.and_then(rename) {
                document.set(&layer, "merge-into", &json!(rename.to));
                made.insert(rename);
            }
            moving_layers.extend(rename(folder).map(|rename| (layer.clone(), rename)));
        }
    }
    made.extend(move_layers(document, moving_layers));

    let is_live = |name: &str| tables.values().any(|table| table.is_live(name) || table.is_live_folder(name));
    let has_passed_names = made.iter().any(|rename| is_live(&normalize(&rename.from)));
    let files_of = |successors: &Successors| successors.concerned_files().into_iter().map(str::to_owned).collect();
    let files = tables.iter().map(|(&table, successors)| (table.clone(), files_of(successors))).collect();
    Rewritten { made, has_passed_names, files }
}

/// Replaces the names under `key` in each entry of a layer's `list`. `tables` are those that the layer is for.
fn rewrite_list(
    document: &mut Document,
    layer: &Layer,
    (list, key): (&'static str, &str),
    tables: &[&Successors],
    made: &mut BTreeSet<Rename>,
) {
    let successor = |table: &Successors, name: &str| match key {
        "match" => table.of_glob(name),
        "frames" if name.contains(['*', '?']) => table.of_sprites(name, escape_glob),
        "frames" => table.of_sprites(name, str::to_owned),
        _ => table.of_animation(name, str::to_owned),
    };
    for entry in document.entries(layer, list).tables() {
        let old = keys::texts(entry.get(key));
        let mut new = Vec::new();
        for written in &old {
            // A name above the tables may mean art in several, and still be needed for some.
            let name = normalize(written);
            let in_each = tables
                .iter()
                .filter_map(|table| successor(table, &name).or_else(|| table.is_live(&name).then(|| written.clone())));
            let needed: BTreeSet<String> = in_each.collect();
            if needed.is_empty() || (needed.len() > 1 && key != "match") {
                new.push(written.clone());
                continue;
            }
            let added = needed.iter().filter(|to| *to != written && (needed.len() == 1 || !old.contains(to)));
            made.extend(added.clone().map(|to| Rename { from: written.clone(), to: to.clone() }));
            new.extend(needed.get(written).into_iter().chain(added).cloned());
        }
        match key {
            _ if new == old => {}
            "match" => keys::set_texts(entry, key, new),
            "frames" => keys::set(entry, key, &json!(new)),
            _ => keys::set(entry, key, &json!(new[0])),
        }
    }
}

/// Follows the subfolders whose atlases have been removed, so that those stay removed and no others are.
fn rewrite_excludes(document: &mut Document, layer: &Layer, successors: &Successors, made: &mut BTreeSet<Rename>) {
    let old = keys::texts(document.get(layer).and_then(|table| table.get("exclude")));
    let mut new = old.clone();
    for glob in &mut new {
        if let Some(folder) = successors.of_excluded_folder(glob) {
            let from = std::mem::replace(glob, glob_of_folder(&folder));
            made.insert(Rename { from, to: glob.clone() });
        }
    }
    if new != old {
        document.set(layer, "exclude", &json!(new));
    }
}

/// Moves the settings of subfolders to their successors, all at once, so that folders can swap their names. They
/// replace those that the successor has for the same keys, but not its lists of rules. Returns the renames that were made.
fn move_layers(document: &mut Document, mut moving: Vec<(Layer, Rename)>) -> Vec<Rename> {
    let destination = |(layer, rename): &(Layer, Rename)| Layer { folder: Some(rename.to.clone()), ..layer.clone() };
    let is_blocked = |index: usize, moving: &[(Layer, Rename)]| {
        let to = destination(&moving[index]);
        let is_in_both = |list| document.has_key(&to, list) && document.has_key(&moving[index].0, list);
        let stays = (is_in_both("rule") || is_in_both("animation")) && !moving.iter().any(|(layer, _)| *layer == to);
        stays || moving[..index].iter().any(|earlier| destination(earlier) == to)
    };
    while let Some(index) = (0..moving.len()).find(|&index| is_blocked(index, &moving)) {
        moving.remove(index);
    }
    let settings: Vec<_> = moving.iter().map(|(layer, _)| document.remove(layer)).collect();
    for (one, settings) in moving.iter().zip(settings) {
        let settings = settings.expect("the file has each of its layers");
        let table = document.get_or_create(&destination(one));
        match table.as_table_like_mut().filter(|table| !table.is_empty()) {
            Some(table) => {
                for (key, item) in settings.as_table_like().into_iter().flat_map(|moved| moved.iter()) {
                    table.insert(key, item.clone());
                }
            }
            None => *table = settings,
        }
    }
    moving.into_iter().map(|(_, rename)| rename).collect()
}
