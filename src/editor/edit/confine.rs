//! Narrows the names in the config before other art comes within their reach.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::json;

use super::draft::Draft;
use super::matching::{self, Matchables, Matched};
use super::names;
use crate::config::escape_glob;
use crate::editor::document::{Document, keys};
use crate::editor::project::Project;
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::Diagnostic;
use crate::run::resolved::{ResolvedAtlas, ResolvedSprite};
use crate::support::names::normalize;

/// Makes the rules of an atlas, in every target, match nothing of the `other` that it is about to be merged with.
pub(super) fn rules_to_own_sprites(draft: &mut Draft, atlas: &AtlasId, other: &AtlasId) -> Result<(), Diagnostic> {
    draft.in_every_target(|view| {
        let (Some(own), Some(other)) = (view.old.find(atlas), view.old.find(other)) else { return Ok(()) };
        let both = [own, other];
        let matchables = Matchables::of_sprites(both.into_iter());
        let narrowed = |_: &str, matched: &Matched| {
            let own_part: Matched = matched.range(..own.sprites.len()).copied().collect();
            (own_part.len() < matched.len()).then(|| matching::widest_globs(&both, &own_part))
        };
        view.change(|document, project| {
            for layer in document.layers_of(atlas, project.target.as_deref()) {
                if layer.in_target(None) == Layer::of(atlas) {
                    replace_names(document, &layer, ("rule", "match"), &matchables, narrowed);
                }
            }
        })
    })
}

/// Puts the prefix of its folder before each name that would also stand for art in a new folder of a table. With
/// `prefix-folder`, a name without a prefix stands for the art of every folder.
pub(super) fn names_to_old_folders(draft: &mut Draft, table: &str) -> Result<(), Diagnostic> {
    let old_sprites: Vec<&ResolvedSprite> = with_prefixes(draft.old, table).flat_map(|atlas| &atlas.sprites).collect();
    let old_prefixes: HashSet<&str> = old_sprites.iter().map(|sprite| prefix_of(sprite)).collect();
    let names = names::all(&mut draft.old.document());
    let all_matched = Matchables::of_sprites(with_prefixes(draft.old, table)).matched_by_each(&names);
    let meant: HashMap<&str, Matched> = names.iter().map(String::as_str).zip(all_matched).collect();

    draft.change(|document, project| {
        let sprites: Vec<&ResolvedSprite> = with_prefixes(project, table).flat_map(|atlas| &atlas.sprites).collect();
        let prefixed = |name: &str, matched: &Matched| {
            let own: BTreeSet<&str> =
                meant.get(&*normalize(name))?.iter().map(|&index| prefix_of(old_sprites[index])).collect();
            let has_spread = matched.iter().any(|&index| !old_prefixes.contains(prefix_of(sprites[index])));
            let is_narrowed = has_spread && !own.is_empty() && !name.starts_with('*');
            is_narrowed.then(|| own.iter().map(|prefix| format!("{}/{name}", escape_glob(prefix))).collect())
        };
        let matchables = Matchables::of_sprites(with_prefixes(project, table));
        let has_one_table = project.config.atlases.len() == 1;
        for layer in document.layers() {
            if has_one_table || layer.table.as_deref() == Some(table) {
                for list in [("rule", "match"), ("animation", "frames")] {
                    replace_names(document, &layer, list, &matchables, prefixed);
                }
            }
        }
    })
}

/// The atlases of a table whose sprites have the name of their folder before their own.
fn with_prefixes<'p>(project: &'p Project, table: &str) -> impl Iterator<Item = &'p ResolvedAtlas> {
    project.atlases.iter().filter(move |atlas| atlas.table == table && atlas.options.prefix_folder)
}

fn prefix_of(sprite: &ResolvedSprite) -> &str {
    sprite.path().split_once('/').map_or("", |(prefix, _)| prefix)
}

/// Replaces the names under `key` in each entry of a layer's `list`, and removes an entry that has none left.
/// `replacement` gets a name with what it matches, and gives `None` to keep it.
fn replace_names(
    document: &mut Document,
    layer: &Layer,
    (list, key): (&'static str, &str),
    matchables: &Matchables,
    replacement: impl Fn(&str, &Matched) -> Option<Vec<String>>,
) {
    if !document.has_key(layer, list) {
        return;
    }
    let mut entries = document.entries(layer, list);
    let old_lists: Vec<Vec<String>> = entries.tables().iter().map(|entry| keys::texts(entry.get(key))).collect();
    let mut all_matched = matchables.matched_by_each(old_lists.iter().flatten()).into_iter();
    let mut new_lists = Vec::new();
    for names in &old_lists {
        let replace = |(name, matched): (&String, Matched)| replacement(name, &matched).unwrap_or(vec![name.clone()]);
        new_lists.push(names.iter().zip(&mut all_matched).flat_map(replace).collect::<Vec<_>>());
    }
    // Going backwards keeps the indexes right when an entry is removed.
    for (index, new) in new_lists.into_iter().enumerate().rev().filter(|(index, new)| *new != old_lists[*index]) {
        match list {
            _ if new.is_empty() => entries.remove(index),
            "rule" => keys::set_texts(entries.table(index), key, new),
            _ => keys::set(entries.table(index), key, &json!(new)),
        }
    }
}
