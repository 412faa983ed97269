//! Which tile is whose, and which ids have been given out. Properties in the tileset say so.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::xml::Element;
use crate::model::{Diagnostic, fault};

/// Properties of a tile, which hold a name.
pub(super) const SPRITE: &str = "atlasmith.sprite";
pub(super) const ANIMATION: &str = "atlasmith.animation";
/// Properties of the tileset. An id that waits for its sprite's return has one such as `atlasmith.sprite.7`.
const NEXT_ID: &str = "atlasmith.next-id";
/// A map keeps flags in the bits above.
const ID_LIMIT: u32 = 1 << 28;

/// What a tile stands for: one of the two properties, and its value.
pub(super) type Key = (&'static str, String);

/// Every id that has been given out.
#[derive(Default)]
pub(super) struct Ids {
    by_key: HashMap<Key, u32>,
    next: u32,
}

impl Ids {
    pub fn of(&mut self, key: &Key) -> u32 {
        *self.by_key.entry(key.clone()).or_insert_with(|| {
            self.next += 1;
            self.next - 1
        })
    }

    /// Takes over the ids that the tileset of another scale has given out since this one was last written.
    pub fn follow(&mut self, other: &Self) {
        for (key, &id) in other.by_key.iter().filter(|(_, id)| **id >= self.next) {
            self.by_key.entry(key.clone()).or_insert(id);
        }
        self.next = self.next.max(other.next);
    }
}

pub(super) fn tiles(tileset: &Element) -> impl Iterator<Item = &Element> {
    tileset.children.iter().filter(|child| child.name == "tile")
}

/// Names and values.
pub(super) fn properties(element: &Element) -> impl Iterator<Item = (&str, &str)> {
    let all = element.child("properties").into_iter().flat_map(|properties| &properties.children);
    all.map(|property| (property.get("name").unwrap_or_default(), property.get("value").unwrap_or_default()))
}

/// A tile that the user has added has none.
pub(super) fn key_of(tile: &Element) -> Option<Key> {
    properties(tile)
        .find_map(|(name, value)| Some(([SPRITE, ANIMATION].into_iter().find(|&kind| kind == name)?, value.into())))
}

/// The id and the kind that a property of the tileset keeps.
fn waiting_id(name: &str) -> Option<(u32, &'static str)> {
    let (kind, id) = name.rsplit_once('.')?;
    Some((id.parse().ok().filter(|&id| id < ID_LIMIT)?, [SPRITE, ANIMATION].into_iter().find(|&known| known == kind)?))
}

pub(super) fn read(text: &str) -> Result<(Element, Ids), Diagnostic> {
    let tileset = Element::parse(text)?;
    let next = properties(&tileset).find(|&(name, _)| name == NEXT_ID).map(|(_, value)| value.parse().unwrap_or(0));
    if tileset.name != "tileset" || (next.is_none() && tiles(&tileset).all(|tile| key_of(tile).is_none())) {
        return Err("this is no tileset that atlasmith wrote".into());
    }
    let (mut ids, mut taken) = (Ids { next: next.unwrap_or(0).min(ID_LIMIT), ..Ids::default() }, HashSet::new());
    for tile in tiles(&tileset) {
        let id = tile.number("id").filter(|&id| id < ID_LIMIT).ok_or("a tile has no id that a map can hold")?;
        let names = properties(tile).filter(|(name, _)| [SPRITE, ANIMATION].contains(name));
        if !taken.insert(id) || names.count() > 1 {
            let fix = "after a merge, remove one of them, build, and mend the maps that used it";
            return Err(fault!("two tiles have the id {id}; {fix}"));
        }
        if let Some(key) = key_of(tile) {
            ids.by_key.entry(key).or_insert(id);
        }
    }
    for (name, value) in properties(&tileset) {
        if let Some((id, kind)) = waiting_id(name).filter(|&(id, _)| taken.insert(id)) {
            ids.by_key.entry((kind, value.to_owned())).or_insert(id);
        }
    }
    ids.next = taken.into_iter().map(|id| id + 1).fold(ids.next, u32::max);
    Ok((tileset, ids))
}

/// So that no id is given out twice, and a sprite that returns gets its own.
pub(super) fn record_ids(tileset: &mut Element, ids: &Ids) {
    let present: HashSet<Key> = tiles(tileset).filter_map(key_of).collect();
    let waiting = ids.by_key.iter().filter(|(key, _)| !present.contains(key));
    let mut wanted = BTreeMap::from_iter(waiting.map(|((kind, name), id)| (format!("{kind}.{id}"), name.clone())));
    // A tile that the user adds moves this on, which alone is no reason to write the file.
    let own_next = ids.by_key.values().map(|id| id + 1).max().unwrap_or(0);
    let recorded = properties(tileset).find(|&(name, _)| name == NEXT_ID).and_then(|(_, value)| value.parse().ok());
    wanted.insert(NEXT_ID.to_owned(), recorded.filter(|&next| next >= own_next).unwrap_or(ids.next).to_string());

    let list = &mut tileset.child_mut("properties", &["tile", "wangsets"]).children;
    list.retain(|property| {
        let name = property.get("name").unwrap_or_default();
        let is_right = wanted.get(name).is_some_and(|value| property.get("value") == Some(value));
        if is_right {
            wanted.remove(name);
        }
        is_right || (name != NEXT_ID && waiting_id(name).is_none())
    });
    list.extend(wanted.iter().map(|(name, value)| Element::new("property", &[("name", name), ("value", value)])));
}
