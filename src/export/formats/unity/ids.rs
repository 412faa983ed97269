//! Finds and makes the ids by which scenes refer to pages and sprites. An id that a `.meta` has stays, and a new one is
//! a hash of a name.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use super::yaml::{YamlNode, literal, unquoted};
use crate::support::files;
use crate::support::sorting::Sorting;

/// The key of the table in a sprite sheet that gives the file id for each name.
const NAME_TABLE: &str = "nameFileIdTable";
/// Unity's number for the class `Sprite`.
const SPRITE_CLASS: &str = "213";

/// The guid for a new `.meta` of `image` in `folder`. It depends on the path from `Assets`, since two folders of a
/// project may have pages of one name.
pub(super) fn guid(folder: &Path, image: &str) -> String {
    let folder = files::resolve(folder);
    let root = folder.ancestors().find(|root| root.ends_with("Assets") || root.ends_with("Packages"));
    let path_from_root = root.map(|root| files::relative(&folder, root)).unwrap_or_default();
    hex_id(&format!("page {path_from_root}/{image}"))
}

/// The `spriteID` that a new sprite of this name gets.
pub(super) fn sprite_id(name: &str) -> String {
    hex_id(&format!("sprite {name}"))
}

/// A hash of `text` as 32 hex digits, which is the form of Unity's guids.
fn hex_id(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

/// Reads a file id. Unity writes 0 for none.
fn file_id(node: &YamlNode) -> Option<i64> {
    node.string().parse().ok().filter(|&id| id != 0)
}

/// For each name of a sprite that a page has or had, its file id: the number by which scenes refer to it.
pub(super) struct FileIds(HashMap<String, i64>);

impl FileIds {
    /// Reads the ids from the `TextureImporter` of a `.meta`.
    ///
    /// Unity has kept them in four places over the years. The later place counts, for a name as for an id, since the
    /// tables may still have the name that a sprite had before.
    pub fn of(importer: &YamlNode) -> Self {
        let sheet = importer.get("spriteSheet");
        let mut listed: Vec<(String, Option<i64>)> = Vec::new();
        for (id, name) in importer.get("fileIDToRecycleName").entries() {
            listed.push((name.string(), id.parse().ok()));
        }
        for pair in importer.get("internalIDToNameTable").items() {
            listed.push((pair.get("second").string(), file_id(pair.get("first").get(SPRITE_CLASS))));
        }
        for (name, id) in sheet.get(NAME_TABLE).entries() {
            listed.push((unquoted(name), file_id(id)));
        }
        for sprite in sheet.get("sprites").items() {
            listed.push((sprite.get("name").string(), file_id(sprite.get("internalID"))));
        }

        let mut ids = HashMap::new();
        let mut taken = HashSet::new();
        for (name, id) in listed.into_iter().rev() {
            let Some(id) = id else { continue };
            if !ids.contains_key(&name) && taken.insert(id) {
                ids.insert(name, id);
            }
        }
        Self(ids)
    }

    /// Whether the page has an id for a sprite of this name.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Gives every sprite of `sheet` a `spriteID` and a file id, and writes the sheet's table of names.
    ///
    /// The names of sprites that are gone stay in the table, so that they get their ids back if they return.
    pub fn complete(mut self, sheet: &mut YamlNode) {
        if let YamlNode::List(sprites) = sheet.get_or_insert("sprites") {
            let mut taken_file_ids: HashSet<i64> = self.0.values().copied().collect();
            let mut taken_sprite_ids: HashSet<String> =
                sprites.iter().map(|sprite| sprite.get("spriteID").string()).collect();
            for sprite in sprites {
                let name = sprite.get("name").string();
                if sprite.get("spriteID").string().len() != 32 {
                    *sprite.get_or_insert("spriteID") = YamlNode::Text(take_sprite_id(&name, &mut taken_sprite_ids));
                }
                // A sprite that comes from another page brings an id along.
                let brought = file_id(sprite.get("internalID"));
                let id = self.0.entry(name).or_insert_with_key(|name| take_file_id(name, brought, &mut taken_file_ids));
                *sprite.get_or_insert("internalID") = YamlNode::Text(id.to_string());
            }
        }
        let mut table: Vec<(String, i64)> = self.0.into_iter().collect();
        table.order();
        let entries = table.into_iter().map(|(name, id)| (literal(&name), YamlNode::Text(id.to_string())));
        *sheet.get_or_insert(NAME_TABLE) = YamlNode::Map(entries.collect());
    }
}

/// Makes a `spriteID` for `name` that is not `taken`, and adds it there.
fn take_sprite_id(name: &str, taken: &mut HashSet<String>) -> String {
    let mut id = sprite_id(name);
    // A sprite that was renamed in Unity may have the id that this name gives.
    while !taken.insert(id.clone()) {
        id = sprite_id(&id);
    }
    id
}

/// Picks a file id that is not `taken`, and adds it there: the `preferred` one, or else a hash of `name`.
fn take_file_id(name: &str, preferred: Option<i64>, taken: &mut HashSet<i64>) -> i64 {
    if let Some(id) = preferred
        && taken.insert(id)
    {
        return id;
    }
    let mut seed = 0;
    loop {
        let id = xxh3_64_with_seed(name.as_bytes(), seed) as i64;
        if id != 0 && taken.insert(id) {
            return id;
        }
        seed += 1;
    }
}
