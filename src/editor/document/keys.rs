//! Sets and removes single keys of a TOML table, and converts their values from and to JSON.

use serde_json::Value as Json;
use toml_edit::{Array, InlineTable, Item, RawString, TableLike, Value};

/// The most characters that a list may have on one line. A longer list gets a line for each item.
const LONGEST_LIST: usize = 90;

/// Gives the key a value, or removes it if the value is null.
pub(in crate::editor) fn set(table: &mut dyn TableLike, key: &str, value: &Json) {
    let Some(mut new) = to_toml(value) else { return drop(table.remove(key)) };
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

/// The spaces and comments that stand before or after an item, or "" if there are none.
pub(super) fn text_of(decoration: Option<&RawString>) -> &str {
    decoration.and_then(RawString::as_str).unwrap_or("")
}

/// Converts a value from the page to TOML. Null gives `None`, and is left out of lists and tables.
pub(in crate::editor) fn to_toml(json: &Json) -> Option<Value> {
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
pub(in crate::editor) fn to_json(item: &Item) -> Json {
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

/// The texts of a value that is a text or a list of them, such as a rule's `match`.
pub(in crate::editor) fn texts(item: Option<&Item>) -> Vec<String> {
    let as_text = |value: Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match item.map(to_json) {
        Some(Json::Array(items)) => items.into_iter().map(as_text).collect(),
        other => other.into_iter().map(as_text).collect(),
    }
}

/// Sets a key to one text, or to a list of several.
///
/// A list with comments is edited in place, so that the texts which stay keep their lines and comments.
pub(in crate::editor) fn set_texts(table: &mut dyn TableLike, key: &str, mut texts: Vec<String>) {
    let list = table.get_mut(key).and_then(Item::as_array_mut);
    let Some(list) = list.filter(|list| list.to_string().contains('#')) else {
        return set(table, key, &if texts.len() == 1 { texts.remove(0).into() } else { texts.into() });
    };
    list.retain(|old| texts.iter().any(|text| old.as_str() == Some(text)));
    for text in texts {
        if !list.iter().any(|old| old.as_str() == Some(&text)) {
            list.push(text);
        }
    }
}
