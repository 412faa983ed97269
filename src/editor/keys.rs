//! Sets and removes single keys of a TOML table without losing a comment, and converts their values from and to JSON.

use serde_json::Value as Json;
use toml_edit::{Array, InlineTable, Item, RawString, TableLike, Value};

/// The most characters that a list may have on one line. A longer list gets a line for each item.
const LONGEST_LIST: usize = 90;

/// A temporary key that holds the comments of a table's last key after its removal, until [`reattach_comments`] is
/// called. It cannot be an option's key, since none has a space.
const DETACHED_COMMENTS: &str = " comments";

/// Gives the key a value, or removes it if the value is null. Its comments stay either way.
pub(super) fn set(table: &mut dyn TableLike, key: &str, value: &Json) {
    let Some(mut new) = to_toml(value) else { return remove(table, key) };
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        *new.decor_mut() = old.decor().clone();
        *old = new;
        return;
    }
    // In braces, the space before the closing one belongs to the last value.
    if let Some(last) = table.iter_mut().last().and_then(|(_, item)| item.as_value_mut())
        && text_of(last.decor().suffix()) == " "
    {
        last.decor_mut().set_suffix("");
    }
    table.insert(key, Item::Value(new));
}

/// Removes a key. The comments above and beside it move to the next key, or else to the one before.
pub(super) fn remove(table: &mut dyn TableLike, key: &str) {
    let Some((old_key, old)) = table.get_key_value(key) else { return };
    let mut comments = text_of(old_key.leaf_decor().prefix()).to_owned();
    let beside = old.as_value().map_or("", |value| text_of(value.decor().suffix())).trim_start();
    if !beside.is_empty() {
        comments += beside;
        comments.push('\n');
    }
    let keys: Vec<String> = table.iter().filter(|(_, item)| item.is_value()).map(|(key, _)| key.to_owned()).collect();
    let index = keys.iter().position(|other| other == key).unwrap_or(0);
    table.remove(key);
    if !comments.contains('#') {
        return;
    }
    if let Some(mut next) = keys.get(index + 1).and_then(|next| table.key_mut(next)) {
        let prefix = format!("{comments}{}", text_of(next.leaf_decor().prefix()));
        next.leaf_decor_mut().set_prefix(prefix);
    } else if index > 0
        && let Some(previous) = table.get_mut(&keys[index - 1]).and_then(Item::as_value_mut)
    {
        let suffix = format!("{}\n{}", text_of(previous.decor().suffix()), comments.trim_end());
        previous.decor_mut().set_suffix(suffix);
    } else {
        table.insert(DETACHED_COMMENTS, toml_edit::value(comments));
    }
}

/// Moves the comments that [`remove`] had no other key for to the lines above the table's header.
pub(super) fn reattach_comments(item: &mut Item) {
    let Some(comments) = item.as_table_like_mut().and_then(|table| table.remove(DETACHED_COMMENTS)) else { return };
    if let Some(table) = item.as_table_mut()
        && let Some(comments) = comments.as_str()
    {
        let prefix = format!("{}{comments}", text_of(table.decor().prefix()));
        table.decor_mut().set_prefix(prefix);
    }
}

/// The spaces and comments that stand before or after an item, or "" if there are none.
pub(super) fn text_of(decoration: Option<&RawString>) -> &str {
    decoration.and_then(RawString::as_str).unwrap_or("")
}

/// Converts a value from the page to TOML. Null gives `None`, and is left out of lists and tables.
fn to_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => {
            let mut list: Array = items.iter().filter_map(to_toml).collect();
            if list.len() > 1 && list.to_string().len() > LONGEST_LIST {
                for item in list.iter_mut() {
                    item.decor_mut().set_prefix("\n  ");
                }
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            list.into()
        }
        Json::Object(map) => {
            let table: InlineTable = map.iter().filter_map(|(key, value)| Some((key, to_toml(value)?))).collect();
            table.into()
        }
    })
}

/// Converts a value of the config to JSON. Dates and lists in double brackets become null.
pub(super) fn to_json(item: &Item) -> Json {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key.to_owned(), to_json(item))).collect();
    }
    match item.as_value() {
        Some(Value::Array(values)) => values.iter().map(|value| to_json(&Item::Value(value.clone()))).collect(),
        Some(Value::String(text)) => text.value().as_str().into(),
        Some(Value::Integer(number)) => (*number.value()).into(),
        Some(Value::Float(number)) => (*number.value()).into(),
        Some(Value::Boolean(flag)) => (*flag.value()).into(),
        _ => Json::Null,
    }
}
