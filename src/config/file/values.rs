//! TOML's values as the words that options and rules are read from.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::model::{Diagnostic, Word, fault};

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

pub(super) fn mismatch(expected: &str, value: &Value) -> Diagnostic {
    fault!("expected {expected}, found a value of type {}", value.get_ref().type_str())
}

pub(super) fn table<'a, 'text>(value: &'a Value<'text>, expected: &str) -> Result<&'a DeTable<'text>, Diagnostic> {
    value.get_ref().as_table().ok_or_else(|| mismatch(expected, value))
}

pub(super) fn parsed<T: Word>(value: &Value) -> Result<T, Diagnostic> {
    T::from_word(&words(value)?.join(","))
}

/// A value as the words that would follow its flag.
pub(super) fn words(value: &Value) -> Result<Vec<String>, Diagnostic> {
    match value.get_ref().as_array() {
        Some(items) => items.iter().map(word).collect(),
        None => Ok(vec![word(value)?]),
    }
}

pub(super) fn word(value: &Value) -> Result<String, Diagnostic> {
    match value.get_ref() {
        DeValue::String(text) => Ok(text.replace("\r\n", "\n")),
        DeValue::Boolean(on) => Ok(on.to_string()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map(|n| n.to_string())
            .map_err(|cause| fault!("{cause}")),
        _ => Err(mismatch("text, a number, true or false", value)),
    }
}

/// As [`words`], but a table gives a word `key=value` for each entry.
pub(super) fn pairs(value: &Value) -> Result<Vec<String>, Diagnostic> {
    let Some(table) = value.get_ref().as_table() else { return words(value) };
    table.iter().map(|(key, value)| Ok(format!("{}={}", key.get_ref(), words(value)?.join("x")))).collect()
}
