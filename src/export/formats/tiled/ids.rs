//! Keeps the id of each tile the same from run to run, since maps refer to tiles by id.
//!
//! Properties in the tileset record which sprite or animation a tile shows, and which ids have been given out.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::xml::Element;
use crate::model::{Diagnostic, diagnostic};

/// The property of a tile that names its sprite.
pub(super) const SPRITE: &str = "atlasmith.sprite";
/// The property of a tile that names its animation.
pub(super) const ANIMATION: &str = "atlasmith.animation";
/// The property of the tileset that holds the next id to give out.
const NEXT_ID: &str = "atlasmith.next-id";
/// Every id is below this, since a map keeps flags in the higher bits.
const ID_LIMIT: u32 = 1 << 28;

/// What a tile shows: its kind, which is [`SPRITE`] or [`ANIMATION`], and the name of the sprite or the animation.
pub(super) type Key = (&'static str, String);

/// Every id that has been given out, also to sprites that are gone.
#[derive(Default)]
pub(super) struct Ids {
    by_key: HashMap<Key, u32>,
    /// The id that the next new tile gets.
    next: u32,
}

impl Ids {
    /// The id of the tile for `key`. A new key is given the next free one.
    pub fn get_or_assign(&mut self, key: &Key) -> u32 {
        match self.by_key.entry(key.clone()) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let id = self.next;
                self.next += 1;
                *entry.insert(id)
            }
        }
    }

    /// Takes over the ids that the tileset of another scale has given out since this one was last written.
    pub fn follow(&mut self, other: &Self) {
        for (key, &id) in &other.by_key {
            if id >= self.next {
                self.by_key.entry(key.clone()).or_insert(id);
            }
        }
        self.next = self.next.max(other.next);
    }
}

/// The `<tile>` elements of a tileset.
pub(super) fn tiles(tileset: &Element) -> impl Iterator<Item = &Element> {
    tileset.children.iter().filter(|child| child.name == "tile")
}

/// The name and the value of each custom property of a tile or a tileset.
pub(super) fn properties(element: &Element) -> impl Iterator<Item = (&str, &str)> {
    let list = element.child("properties").map_or(&[][..], |properties| &properties.children);
    list.iter().map(|property| (property.get("name").unwrap_or_default(), property.get("value").unwrap_or_default()))
}

/// What a tile shows, as its properties say. A tile that the user has added has no key.
pub(super) fn key_of(tile: &Element) -> Option<Key> {
    properties(tile).find_map(|(name, value)| Some((kind_named(name)?, value.to_owned())))
}

/// The constant [`SPRITE`] or [`ANIMATION`], if `name` is one of the two.
fn kind_named(name: &str) -> Option<&'static str> {
    [SPRITE, ANIMATION].into_iter().find(|&kind| kind == name)
}

/// Reads the kind and the id from a name such as `atlasmith.sprite.7`. A tileset has such a property for each id that
/// it reserves for the return of a sprite or an animation that is gone.
fn parse_reservation(name: &str) -> Option<(&'static str, u32)> {
    let (kind, id) = name.rsplit_once('.')?;
    let id = id.parse().ok().filter(|&id| id < ID_LIMIT)?;
    Some((kind_named(kind)?, id))
}

/// The value of a tileset's [`NEXT_ID`] property, as it is written.
fn recorded_next_id(tileset: &Element) -> Option<&str> {
    properties(tileset).find(|&(name, _)| name == NEXT_ID).map(|(_, value)| value)
}

/// Reads a tileset and the ids that it has given out. Fails if atlasmith did not write it, or if its ids clash.
pub(super) fn read(text: &str) -> Result<(Element, Ids), Diagnostic> {
    let tileset = Element::parse(text)?;
    let next_id = recorded_next_id(&tileset);
    let has_our_properties = next_id.is_some() || tiles(&tileset).any(|tile| key_of(tile).is_some());
    if tileset.name != "tileset" || !has_our_properties {
        return Err(diagnostic!(InvalidSharedFile, "this is no tileset that atlasmith wrote"));
    }

    let mut by_key = HashMap::new();
    let mut taken = HashSet::new();
    for tile in tiles(&tileset) {
        let Some(id) = tile.number("id").filter(|&id| id < ID_LIMIT) else {
            return Err(diagnostic!(InvalidSharedFile, "a tile has no id that a map can hold"));
        };
        // Git may also merge two new tiles of the same id into one with two names.
        let name_count = properties(tile).filter(|(name, _)| kind_named(name).is_some()).count();
        if !taken.insert(id) || name_count > 1 {
            let fix = "after a merge, remove one of them, build, and mend the maps that used it";
            return Err(diagnostic!(InvalidSharedFile, "two tiles have the id {id}; {fix}"));
        }
        if let Some(key) = key_of(tile) {
            by_key.entry(key).or_insert(id);
        }
    }
    for (name, value) in properties(&tileset) {
        if let Some((kind, id)) = parse_reservation(name)
            && taken.insert(id)
        {
            by_key.entry((kind, value.to_owned())).or_insert(id);
        }
    }

    let recorded: u32 = next_id.and_then(|value| value.parse().ok()).unwrap_or(0);
    let after_taken = taken.into_iter().max().map_or(0, |id| id + 1);
    let next = recorded.min(ID_LIMIT).max(after_taken);
    Ok((tileset, Ids { by_key, next }))
}

/// Writes the next id and the reserved ids into the properties of the tileset, so that no id is given out twice, and a
/// sprite that returns gets its own. Properties that are right already keep their places.
pub(super) fn record_ids(tileset: &mut Element, ids: &Ids) {
    let mut missing = id_properties(tileset, ids);
    let list = &mut tileset.child_mut("properties", &["tile", "wangsets"]).children;
    list.retain(|property| {
        let name = property.get("name").unwrap_or_default();
        if missing.get(name).is_some_and(|value| property.get("value") == Some(value)) {
            missing.remove(name);
            return true;
        }
        // The user's properties stay, and those of ours that are out of date go.
        name != NEXT_ID && parse_reservation(name).is_none()
    });
    for (name, value) in &missing {
        list.push(Element::new("property", &[("name", name), ("value", value)]));
    }
}

/// The properties, by name, that the tileset must have to record `ids`.
fn id_properties(tileset: &Element, ids: &Ids) -> BTreeMap<String, String> {
    let present: HashSet<Key> = tiles(tileset).filter_map(key_of).collect();
    let mut wanted = BTreeMap::new();
    for (key, id) in &ids.by_key {
        if !present.contains(key) {
            let (kind, name) = key;
            wanted.insert(format!("{kind}.{id}"), name.clone());
        }
    }
    // A tile that the user adds moves `ids.next` on, which alone is no reason to write the file. So the recorded value
    // stays while it is past all ids of ours.
    let after_ours = ids.by_key.values().max().map_or(0, |id| id + 1);
    let next = match recorded_next_id(tileset).and_then(|value| value.parse().ok()) {
        Some(recorded) if recorded >= after_ours => recorded,
        _ => ids.next,
    };
    wanted.insert(NEXT_ID.to_owned(), next.to_string());
    wanted
}
