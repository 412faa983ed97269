//! Adds to and removes from the config's lists of rules and of animations.

use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, Item, Table, TableLike, Value};

use super::keys::{self, text_of};

/// The rules or the animations of one layer, whether they are written in double brackets or in braces.
pub(in crate::editor) struct Entries<'a> {
    /// The table that holds the list, or will hold it.
    pub parent: &'a mut Item,
    /// `rule` or `animation`.
    pub key: &'static str,
}

impl Entries<'_> {
    /// The table of each entry, in the order of the file.
    pub fn tables(&mut self) -> Vec<&mut dyn TableLike> {
        match self.list_mut() {
            Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as _).collect(),
            Some(Item::Value(Value::Array(items))) => {
                items.iter_mut().filter_map(Value::as_inline_table_mut).map(|table| table as _).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The table of one entry, which must exist.
    pub fn table(&mut self, index: usize) -> &mut dyn TableLike {
        self.tables().swap_remove(index)
    }

    /// What one entry says.
    pub fn keys_and_values(&mut self, index: usize) -> Vec<(String, Json)> {
        self.table(index).iter().map(|(key, item)| (key.to_owned(), keys::to_json(item))).collect()
    }

    /// Adds an entry with these keys and values to the end, written in the style of the others.
    pub fn push(&mut self, keys_and_values: &[(impl AsRef<str>, Json)]) {
        let mut table = Table::new();
        for (key, value) in keys_and_values {
            keys::set(&mut table, key.as_ref(), value);
        }
        let empty = if self.parent.is_table() { ArrayOfTables::new().into() } else { Item::Value(Array::new().into()) };
        let Some(parent) = self.parent.as_table_like_mut() else { return };
        match parent.entry(self.key).or_insert(empty) {
            Item::ArrayOfTables(tables) => tables.push(table),
            Item::Value(Value::Array(items)) => push_in_braces(items, table),
            _ => {}
        }
    }

    /// Removes an entry unless it has a comment, which would then seem to be about the next. Returns whether it did.
    pub fn remove_unless_commented(&mut self, index: usize) -> bool {
        let entry = &self.parent[self.key][index];
        let above = entry.as_table().map_or("", |table| text_of(table.decor().prefix()));
        if above.contains('#') || entry.to_string().contains('#') {
            return false;
        }
        self.remove(index);
        true
    }

    pub fn remove(&mut self, index: usize) {
        match self.list_mut() {
            Some(Item::ArrayOfTables(tables)) => drop(tables.remove(index)),
            Some(Item::Value(Value::Array(items))) => drop(items.remove(index)),
            _ => {}
        }
        if self.tables().is_empty()
            && let Some(parent) = self.parent.as_table_like_mut()
        {
            parent.remove(self.key);
        }
    }

    fn list_mut(&mut self) -> Option<&mut Item> {
        self.parent.as_table_like_mut()?.get_mut(self.key)
    }
}

/// Adds a table to a list in single brackets. If the last item starts a line, so does the new one, with the same
/// indent.
fn push_in_braces(items: &mut Array, table: Table) {
    let before_last = items.iter().last().map_or("", |last| text_of(last.decor().prefix()));
    let table = Value::from(table.into_inline_table());
    match before_last.rsplit_once('\n') {
        Some((_, indent)) => {
            let prefix = format!("\n{indent}");
            items.push_formatted(table.decorated(prefix, ""));
        }
        None => items.push(table),
    }
}
