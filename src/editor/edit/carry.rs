//! The edit that carries the settings of renamed art over to its new names.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::json;

use super::difference::{self, What};
use super::draft::Draft;
use super::sprites;
use super::successors::Successors;
use crate::config::escape_glob;
use crate::editor::document::{Document, keys};
use crate::editor::project::{Project, id_of};
use crate::editor::protocol::{Layer, Rename};
use crate::editor::renames::Renames;
use crate::model::{Diagnostic, diagnostic};
use crate::support::names::normalize;

/// The lists of a layer that name art, each with the key that does.
const NAMING_KEYS: [(&str, &str); 3] = [("rule", "match"), ("animation", "frames"), ("animation", "name")];

/// The names in the config that [`carry_over`] would replace, with their successors.
pub(in crate::editor) fn offers(project: &Project, renames: &Renames) -> Vec<Rename> {
    let has_moves = project.config.atlases.iter().any(|(table, _)| !renames.moves(table).is_empty());
    if has_moves { rewrite(&mut project.document(), project, renames).made.into_iter().collect() } else { Vec::new() }
}

/// What a change of the config does while names have passed from one file to another, and settings have not followed.
#[derive(PartialEq)]
pub(in crate::editor) enum Effect {
    /// There is no such offer.
    NoOffer,
    /// It leaves those files alone, so the offer still holds.
    KeepsOffer,
    /// It changes one of them, by a name that means another file in the rest of the config.
    MixesNames,
}

pub(in crate::editor) fn effect_on_offer(old: &Project, new: &Project, renames: &Renames) -> Effect {
    let moves: BTreeMap<&String, _> =
        old.config.atlases.iter().map(|(table, _)| (table, renames.moves(table))).collect();
    if !moves.values().flatten().any(|one| one.is_taken) || offers(old, renames).is_empty() {
        return Effect::NoOffer;
    }
    for before in &old.atlases {
        let Some(after) = new.find(&id_of(before)) else { continue };
        let files: HashSet<&str> = moves[&before.table].iter().flat_map(|one| [one.from, one.to]).collect();
        let moved = before.sprites.iter().chain(&after.sprites).filter(|sprite| files.contains(&*sprite.file_path));
        let paths: HashSet<&str> = moved.map(|sprite| sprite.path()).collect();
        let changes = [difference::sprites(before, after), difference::animations(before, after)];
        // An option changes sprites without naming them.
        if difference::options(before, after).is_empty()
            && changes.iter().flatten().any(|what| sprites::concerns(what, &paths, before, after))
        {
            return Effect::MixesNames;
        }
    }
    Effect::KeepsOffer
}

/// Replaces all names of renamed art at once, so that files can swap their names. `offered` is what the user has seen.
pub(super) fn carry_over(draft: &mut Draft, renames: &Renames, offered: &[Rename]) -> Result<(), Diagnostic> {
    let old = draft.old;
    let mut rewritten = Rewritten::default();
    draft.change(|document, _| rewritten = rewrite(document, old, renames))?;
    if offered.is_empty() || !rewritten.made.iter().eq(offered) {
        return Err(diagnostic!(ChangeRefused, "the art has changed meanwhile; try again"));
    }

    let now = &draft.now;
    let is_replaced = |name: &str| offered.iter().any(|rename| rename.from == name || rename.to == name);
    draft.refuse_other_differences(|difference| {
        let files = &rewritten.files[&difference.atlas.table];
        let (before, after) = (old.find(&difference.atlas), now.find(&difference.atlas));
        let all_sprites = before.into_iter().chain(after).flat_map(|atlas| &atlas.sprites);
        let paths: HashSet<&str> =
            all_sprites.filter(|sprite| files.contains(&sprite.file_path)).map(|sprite| sprite.path()).collect();
        let is_explained = match (before, after, &difference.what) {
            (Some(before), _, What::Animation(name)) if before.faulty_clips.iter().any(|clip| clip.name == *name) => {
                true
            }
            (Some(before), Some(after), what) => sprites::concerns(what, &paths, before, after),
            _ => !paths.is_empty(),
        };
        is_explained || difference.atlas.folder.as_deref().is_some_and(is_replaced)
    })
}

/// What [`rewrite`] has done.
#[derive(Default)]
struct Rewritten {
    made: BTreeSet<Rename>,
    /// The old and the new paths of the renamed files of each table.
    files: BTreeMap<String, HashSet<String>>,
}

fn rewrite(document: &mut Document, project: &Project, renames: &Renames) -> Rewritten {
    let mut names = Vec::new();
    for layer in document.layers() {
        for (list, key) in NAMING_KEYS {
            if document.has_key(&layer, list) {
                names.extend(
                    document.entries(&layer, list).tables().iter().flat_map(|table| keys::texts(table.get(key))),
                );
            }
        }
    }
    let names: Vec<String> = names.iter().map(|name| normalize(name).into_owned()).collect();
    let tables = project.config.atlases.iter().map(|(table, _)| table);
    let tables: BTreeMap<&String, Successors> =
        tables.map(|table| (table, Successors::new(project, table, renames.moves(table), &names))).collect();

    let mut made = BTreeSet::new();
    for layer in document.layers() {
        let is_covered = |table: &String| layer.table.as_ref().is_none_or(|own| own == table);
        let covered: Vec<&Successors> =
            tables.iter().filter(|(table, _)| is_covered(table)).map(|(_, one)| one).collect();
        for (list, key) in NAMING_KEYS {
            if document.has_key(&layer, list) {
                rewrite_list(document, &layer, (list, key), &covered, &mut made);
            }
        }
        if let (Some(_), [successors]) = (&layer.folder, &covered[..]) {
            rewrite_folder(document, &layer, successors, &mut made);
        }
    }
    let files_of = |successors: &Successors| successors.concerned_files().into_iter().map(str::to_owned).collect();
    Rewritten { made, files: tables.iter().map(|(&table, successors)| (table.clone(), files_of(successors))).collect() }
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

/// Moves the settings of a subfolder that is gone to its successor, and follows the folder that it is merged into.
fn rewrite_folder(document: &mut Document, layer: &Layer, successors: &Successors, made: &mut BTreeSet<Rename>) {
    let rename = |from: &str| Some(Rename { from: from.to_owned(), to: successors.of_folder(&normalize(from))? });
    let host = document.get(layer).and_then(|table| table.get("merge-into")?.as_str());
    if let Some(rename) = host.and_then(rename) {
        document.set(layer, "merge-into", &json!(rename.to));
        made.insert(rename);
    }
    let Some(rename) = layer.folder.as_deref().and_then(rename) else { return };
    let new_layer = Layer { folder: Some(rename.to.clone()), ..layer.clone() };
    if document.get(&new_layer).is_none()
        && let Some(settings) = document.remove(layer)
    {
        *document.get_or_create(&new_layer) = settings;
        made.insert(rename);
    }
}
