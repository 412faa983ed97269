//! Narrows the names in the config before other art comes within their reach.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde_json::json;

use super::draft::Draft;
use super::matching::{self, Matchables, Matched};
use crate::config::escape_glob;
use crate::editor::document::{Document, keys};
use crate::editor::protocol::{AtlasId, Layer};
use crate::model::Diagnostic;
use crate::run::resolved::ResolvedSprite;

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

/// Puts the prefix of its folder before each name that a new folder of a table has too. With `prefix-folder`, a name
/// without a prefix stands for the art of every folder.
pub(super) fn names_to_old_folders(draft: &mut Draft, table: &str) -> Result<(), Diagnostic> {
    let old_sprites = draft.old.atlases.iter().filter(|atlas| atlas.table == table).flat_map(|atlas| &atlas.sprites);
    let old_files: HashSet<&PathBuf> = old_sprites.map(|sprite| &sprite.disk_path).collect();
    draft.change(|document, project| {
        let atlases = || project.atlases.iter().filter(|atlas| atlas.table == table && atlas.options.prefix_folder);
        let sprites: Vec<&ResolvedSprite> = atlases().flat_map(|atlas| &atlas.sprites).collect();
        let prefixed = |name: &str, matched: &Matched| {
            let (old, new): (Vec<&ResolvedSprite>, Vec<_>) =
                matched.iter().map(|&index| sprites[index]).partition(|sprite| old_files.contains(&sprite.disk_path));
            let prefixes: BTreeSet<&str> = old.iter().filter_map(|sprite| sprite.path().split('/').next()).collect();
            let is_shared = !old.is_empty() && !new.is_empty() && !name.starts_with('*');
            is_shared.then(|| prefixes.iter().map(|prefix| format!("{}/{name}", escape_glob(prefix))).collect())
        };
        let matchables = Matchables::of_sprites(atlases());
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
    let single_names: Vec<Vec<String>> = old_lists.iter().flatten().map(|name| vec![name.clone()]).collect();
    let mut all_matched = matchables.matched_by(&single_names).into_iter();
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
