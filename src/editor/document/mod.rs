//! The config as a TOML document that keeps its comments, order and spelling, and the layers of settings in it.

mod comments;
mod entries;
pub(super) mod keys;

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

pub(super) use self::entries::Entries;
use super::protocol::{AtlasId, Layer};
use crate::model::{Diagnostic, diagnostic};

/// A parsed config. Whatever is not changed is written back as it was.
pub(super) struct Document<'t> {
    original: &'t str,
    root: DocumentMut,
}

impl Layer {
    /// The narrowest layer of an atlas that holds for every target.
    pub(super) fn of(atlas: &AtlasId) -> Self {
        Self { target: None, table: Some(atlas.table.clone()), folder: atlas.folder.clone() }
    }

    pub(super) fn of_table(table: &str) -> Self {
        Self { table: Some(table.to_owned()), ..Self::default() }
    }

    pub(super) fn of_target(target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::default() }
    }

    /// The same layer inside a target, or outside of all.
    pub(super) fn in_target(&self, target: Option<&str>) -> Self {
        Self { target: target.map(str::to_owned), ..self.clone() }
    }

    /// Whether the layer is for this atlas, in the targets that it is for at all.
    pub(super) fn covers(&self, atlas: &AtlasId) -> bool {
        self.table.as_ref().is_none_or(|table| *table == atlas.table)
            && (self.folder.is_none() || self.folder == atlas.folder)
    }
}

impl<'t> Document<'t> {
    pub fn parse(text: &'t str) -> Result<Self, Diagnostic> {
        let not_toml = |_| diagnostic!(InvalidConfig, "the file is not TOML; mend it in a text editor first");
        Ok(Self { original: text, root: text.parse().map_err(not_toml)? })
    }

    /// The changed text. It has every comment of the original, even those of keys and tables that are gone.
    pub fn into_text(self) -> String {
        comments::restore(self.original, self.root.to_string())
    }

    /// The TOML table of a layer, if the file has it.
    pub fn get(&self, layer: &Layer) -> Option<&dyn TableLike> {
        self.item(&self.keys_to(layer))?.as_table_like()
    }

    /// The TOML table of a layer, to be changed. It is created if it is missing.
    pub fn get_or_create(&mut self, layer: &Layer) -> &mut Item {
        if let (Some(table), Some(_)) = (&layer.table, &layer.folder) {
            self.give_atlas_a_table(table);
        }
        let keys = self.keys_to(layer);
        let mut item = self.root.as_item_mut();
        for key in keys {
            let empty = empty_table_for(item);
            item = item.as_table_like_mut().expect("a config that loads has tables here").entry(key).or_insert(empty);
        }
        item
    }

    /// Gives a key of a layer a value, or removes it if the value is null.
    pub fn set(&mut self, layer: &Layer, key: &str, value: &serde_json::Value) {
        if value.is_null() && self.get(layer).is_none() {
            return;
        }
        let item = self.get_or_create(layer);
        let table = item.as_table_like_mut().expect("a layer is a table");
        keys::set(table, key, value);
        if table.is_empty() && layer.folder.is_some() {
            self.remove(layer);
        } else if table.is_empty() && layer.target.is_some() && layer.table.is_none() {
            self.create_target(layer);
        }
    }

    /// Makes sure that a target has a heading, so that it exists even without keys.
    pub fn create_target(&mut self, layer: &Layer) {
        if let Some(table) = self.get_or_create(layer).as_table_mut() {
            table.set_implicit(false);
            table.set_dotted(false);
        }
    }

    /// Takes a layer out of the file, with all that is inside it. The target that it is in stays.
    pub fn remove(&mut self, layer: &Layer) -> Option<Item> {
        let keys = self.keys_to(layer);
        let (last, parents) = keys.split_last()?;
        let mut parent = self.root.as_item_mut();
        for key in parents {
            parent = parent.as_table_like_mut()?.get_mut(key)?;
        }
        let removed = parent.as_table_like_mut()?.remove(last)?;
        if let (Some(target), Some(_)) = (&layer.target, &layer.table)
            && !self.root.to_string().parse::<DocumentMut>().is_ok_and(|root| has_target(&root, target))
        {
            self.create_target(&Layer::of_target(target));
        }
        Some(removed)
    }

    /// The rules or the animations of a layer. `key` is `rule` or `animation`.
    pub fn entries(&mut self, layer: &Layer, key: &'static str) -> Entries<'_> {
        Entries { parent: self.get_or_create(layer), key }
    }

    pub fn has_key(&self, layer: &Layer, key: &str) -> bool {
        self.get(layer).is_some_and(|table| table.contains_key(key))
    }

    /// Turns a file whose top is its one atlas into one with a table of this name, so that there can be more.
    /// Its rules and animations go along, since they are not meant for the art of other atlases.
    pub fn give_atlas_a_table(&mut self, table: &str) {
        if self.root.contains_key("atlas") {
            return;
        }
        let mut own = Table::new();
        for key in ["input", "image", "name", "rule", "animation"] {
            let Some((key, mut item)) = self.root.remove_entry(key) else { continue };
            // Without a position, an entry follows the table that it is in.
            for entry in item.as_array_of_tables_mut().into_iter().flat_map(|entries| entries.iter_mut()) {
                entry.set_position(None);
            }
            own.insert_formatted(&key, item);
        }
        let mut tables = empty_table_for(self.root.as_item());
        tables[table] = Item::Table(own);
        self.root.insert("atlas", tables);
    }

    /// Every layer that the file has a table for.
    pub fn layers(&self) -> Vec<Layer> {
        let mut layers = Vec::new();
        for target in [None].into_iter().chain(self.names_under(&["target"]).into_iter().map(Some)) {
            let top = Layer::default().in_target(target);
            let tables = self.names_under(&[self.keys_to(&top), vec!["atlas"]].concat());
            layers.push(top.clone());
            for table in tables {
                let of_table = Layer::of_table(table).in_target(target);
                let folders = self.names_under(&[self.keys_to(&of_table), vec!["folder"]].concat());
                layers.push(of_table.clone());
                layers.extend(folders.iter().map(|&folder| Layer { folder: Some(folder.into()), ..of_table.clone() }));
            }
        }
        layers
    }

    /// The tables that the file has for just this atlas, outside of all targets and inside each.
    pub fn own_layers(&self, atlas: &AtlasId) -> Vec<Layer> {
        self.layers().into_iter().filter(|layer| layer.in_target(None) == Layer::of(atlas)).collect()
    }

    /// The layers that decide the settings of an atlas in a target, whether or not the file has them. A later one wins.
    pub fn layers_of(&self, atlas: &AtlasId, target: Option<&str>) -> Vec<Layer> {
        let mut levels = vec![Layer::default(), Layer::of_table(&atlas.table), Layer::of(atlas)];
        levels.dedup();
        let mut lineage: Vec<&str> = std::iter::successors(target, |&target| self.parent_of(target)).collect();
        lineage.reverse();
        let mut layers = levels.clone();
        for level in &levels {
            layers.extend(lineage.iter().map(|&target| level.in_target(Some(target))));
        }
        if !self.root.contains_key("atlas") {
            layers.retain(|layer| *layer != Layer::of_table(&atlas.table));
        }
        layers
    }

    /// The target that a target inherits from.
    pub fn parent_of(&self, target: &str) -> Option<&str> {
        self.item(&["target", target, "inherits"])?.as_str()
    }

    fn item(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.root.as_item(), |item, key| item.get(key))
    }

    fn names_under(&self, keys: &[&str]) -> Vec<&str> {
        let tables = self.item(keys).and_then(Item::as_table_like);
        tables.map(|tables| tables.iter().map(|(name, _)| name).collect()).unwrap_or_default()
    }

    /// The keys that lead from the top of the file to a layer. In a file without tables, the top is the one atlas.
    fn keys_to<'l>(&self, layer: &'l Layer) -> Vec<&'l str> {
        let has_tables = self.root.contains_key("atlas") || layer.target.is_some() || layer.folder.is_some();
        let table = layer.table.as_ref().filter(|_| has_tables);
        let steps = [("target", layer.target.as_ref()), ("atlas", table), ("folder", layer.folder.as_ref())];
        steps.into_iter().filter_map(|(kind, name)| Some([kind, name?.as_str()])).flatten().collect()
    }
}

fn has_target(root: &DocumentMut, target: &str) -> bool {
    root.get("target").is_some_and(|targets| targets.get(target).is_some())
}

/// An empty table that can go into `parent`: one with a header, or one in braces if the parent is in braces.
fn empty_table_for(parent: &Item) -> Item {
    if !parent.is_table() {
        return Item::Value(InlineTable::new().into());
    }
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}
