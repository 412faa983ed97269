//! Changing the config's TOML so that all else stays as it was written: comments, order and spelling.

use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value};

use crate::model::{Diagnostic, fault};

/// A longer list gets a line for each item.
const LONGEST_LIST: usize = 90;

/// The top of the file, the table of an atlas, or that of one of its subfolders.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub table: Option<&'a str>,
    pub subfolder: Option<&'a str>,
}

impl Scope<'_> {
    /// From the narrowest to the widest.
    pub fn and_wider(self) -> [Self; 3] {
        [self, Self { subfolder: None, ..self }, Self { table: None, subfolder: None }]
    }
}

pub(super) struct Document(DocumentMut);

impl Document {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        text.parse().map(Self).map_err(|_| "the file is not TOML; mend it in a text editor first".into())
    }

    pub fn into_text(self) -> String {
        self.0.to_string()
    }

    /// Without tables, the top of the file is the one atlas.
    pub fn has_tables(&self) -> bool {
        self.0.contains_key("atlas")
    }

    fn keys_to<'a>(&self, Scope { table, subfolder }: Scope<'a>) -> Vec<&'a str> {
        let table = table.filter(|_| self.has_tables());
        let steps = [("atlas", table), ("folder", table.and(subfolder))];
        steps.into_iter().filter_map(|(key, name)| Some([key, name?])).flatten().collect()
    }

    pub fn get(&self, scope: Scope) -> Option<&dyn TableLike> {
        self.keys_to(scope).into_iter().try_fold(self.0.as_item(), |item, key| item.get(key))?.as_table_like()
    }

    /// Makes the table of a subfolder if that is missing.
    pub fn get_mut(&mut self, scope: Scope) -> Result<&mut Item, Diagnostic> {
        let keys = self.keys_to(scope);
        let mut item = self.0.as_item_mut();
        for (depth, key) in keys.into_iter().enumerate() {
            let mut table = Table::new();
            table.set_implicit(true);
            let new = if item.is_table() { Item::Table(table) } else { Item::Value(InlineTable::new().into()) };
            let parent = item.as_table_like_mut().filter(|parent| depth > 1 || parent.contains_key(key));
            item = parent.ok_or_else(|| fault!("the file has no table `{key}`"))?.entry(key).or_insert(new);
        }
        Ok(item)
    }
}

/// Null removes the key. Its comments stay either way.
pub(super) fn set(table: &mut dyn TableLike, key: &str, new: &Json) {
    let Some(mut new) = to_toml(new) else { return remove(table, key) };
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => {
            // In braces, the space before the closing one belongs to the last value.
            if let Some(last) = table.iter_mut().last().and_then(|(_, item)| item.as_value_mut())
                && text_of(last.decor().suffix()) == " "
            {
                last.decor_mut().set_suffix("");
            }
            table.insert(key, Item::Value(new));
        }
    }
}

fn remove(table: &mut dyn TableLike, key: &str) {
    let Some((old_key, old)) = table.get_key_value(key) else { return };
    let beside = old.as_value().map_or("", |value| text_of(value.decor().suffix())).trim_start();
    let comments =
        text_of(old_key.leaf_decor().prefix()).to_owned() + beside + if beside.is_empty() { "" } else { "\n" };
    let values = Vec::from_iter(table.iter().filter(|(_, item)| item.is_value()).map(|(key, _)| key.to_owned()));
    let at = values.iter().position(|other| other == key).unwrap_or(0);
    table.remove(key);
    if !comments.contains('#') {
        return;
    }
    if let Some(mut next) = values.get(at + 1).and_then(|next| table.key_mut(next)) {
        prepend(next.leaf_decor_mut(), &comments);
    } else if let Some(before) = at.checked_sub(1).and_then(|at| table.get_mut(&values[at])?.as_value_mut()) {
        let suffix = format!("{}\n{}", text_of(before.decor().suffix()), comments.trim_end());
        before.decor_mut().set_suffix(suffix);
    } else {
        table.insert(ORPHANS, toml_edit::value(comments));
    }
}

/// Where comments wait that have lost their key, in a table that has no other. No option has a space.
const ORPHANS: &str = " comments";

/// Puts those comments above the table's header.
pub(super) fn reattach_comments(item: &mut Item) {
    let Some(comments) = item.as_table_like_mut().and_then(|table| table.remove(ORPHANS)) else { return };
    if let (Some(table), Some(comments)) = (item.as_table_mut(), comments.as_str()) {
        let prefix = format!("{}{comments}", text_of(table.decor().prefix()));
        table.decor_mut().set_prefix(prefix);
    }
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or("")
}

fn prepend(decor: &mut Decor, text: &str) {
    decor.set_prefix(format!("{text}{}", text_of(decor.prefix())));
}

fn to_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(on) => (*on).into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => {
            let mut list = Array::from_iter(items.iter().filter_map(to_toml));
            if list.len() > 1 && list.to_string().len() > LONGEST_LIST {
                list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            list.into()
        }
        Json::Object(map) => {
            InlineTable::from_iter(map.iter().filter_map(|(key, one)| Some((key, to_toml(one)?)))).into()
        }
    })
}

pub(super) fn to_json(item: &Item) -> Json {
    match (item.as_value(), item.as_table_like()) {
        (_, Some(table)) => table.iter().map(|(key, item)| (key.to_owned(), to_json(item))).collect(),
        (Some(Value::Array(items)), _) => items.iter().map(|one| to_json(&Item::Value(one.clone()))).collect(),
        (Some(Value::String(text)), _) => text.value().as_str().into(),
        (Some(Value::Integer(number)), _) => (*number.value()).into(),
        (Some(Value::Float(number)), _) => (*number.value()).into(),
        (Some(Value::Boolean(on)), _) => (*on.value()).into(),
        _ => Json::Null,
    }
}

/// The rules or the animations of one table, whether they are written in double brackets or in braces.
pub(super) struct Entries<'a> {
    pub parent: &'a mut Item,
    pub key: &'static str,
}

impl Entries<'_> {
    pub fn list(&mut self) -> Vec<&mut dyn TableLike> {
        match self.parent.as_table_like_mut().and_then(|parent| parent.get_mut(self.key)) {
            Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as _).collect(),
            Some(Item::Value(Value::Array(items))) => {
                items.iter_mut().filter_map(Value::as_inline_table_mut).map(|table| table as _).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn push(&mut self, keys: &[(&str, &Json)]) {
        let mut table = Table::new();
        keys.iter().for_each(|(key, value)| set(&mut table, key, value));
        let empty = if self.parent.is_table() { ArrayOfTables::new().into() } else { Item::Value(Array::new().into()) };
        match self.parent.as_table_like_mut().map(|parent| parent.entry(self.key).or_insert(empty)) {
            Some(Item::ArrayOfTables(tables)) => tables.push(table),
            Some(Item::Value(Value::Array(items))) => {
                let indent = items.iter().last().and_then(|last| text_of(last.decor().prefix()).rsplit_once('\n'));
                match indent.map(|(_, indent)| format!("\n{indent}")) {
                    Some(prefix) => items.push_formatted(Value::from(table.into_inline_table()).decorated(prefix, "")),
                    None => items.push(table.into_inline_table()),
                }
            }
            _ => {}
        }
    }

    /// Removes the entry unless it has a comment. Returns whether it has.
    pub fn remove_if_bare(&mut self, at: usize) -> bool {
        self.comments(at).is_empty() && self.remove(at).is_empty()
    }

    /// Returns its comments.
    pub fn remove(&mut self, at: usize) -> String {
        let comments = self.comments(at);
        match self.parent.as_table_like_mut().and_then(|parent| parent.get_mut(self.key)) {
            Some(Item::ArrayOfTables(tables)) => drop(tables.remove(at)),
            Some(Item::Value(Value::Array(items))) => drop(items.remove(at)),
            _ => {}
        }
        comments
    }

    /// Each on a line of its own.
    fn comments(&self, at: usize) -> String {
        let Some(entry) = self.parent.get(self.key).and_then(|list| list.get(at)) else { return String::new() };
        let mut decors = Vec::from_iter(entry.as_table().map(Table::decor).or(entry.as_value().map(Value::decor)));
        for (keys, value) in entry.as_table_like().map(TableLike::get_values).unwrap_or_default() {
            decors.extend(keys.into_iter().map(|key| key.leaf_decor()).chain([value.decor()]));
            decors.extend(value.as_array().into_iter().flatten().map(Value::decor));
        }
        let texts = decors.into_iter().flat_map(|decor| [text_of(decor.prefix()), text_of(decor.suffix())]);
        texts.flat_map(str::lines).filter(|line| line.contains('#')).map(|line| format!("{}\n", line.trim())).collect()
    }
}

impl Document {
    /// For comments whose entry is gone.
    pub fn append(&mut self, comments: &str) {
        let trailing = format!("{}{comments}", text_of(Some(self.0.trailing())));
        self.0.set_trailing(trailing);
    }
}
