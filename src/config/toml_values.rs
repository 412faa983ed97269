//! Reads the values of a config file as the types that options, rules and animations have.
//!
//! Most values first become the words that would follow a flag, so that both are parsed by the same code.

use std::collections::BTreeMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::HitSource;
use crate::model::{Borders, Diagnostic, FromWord, Point, Slice, diagnostic};
use crate::support::line_ends;

/// A value of the config file, with the range of bytes that it stands in.
pub(super) type TomlValue<'text> = Spanned<DeValue<'text>>;

/// The error for a value that has another TOML type than the `expected` one.
pub(super) fn wrong_type(expected: &str, value: &TomlValue) -> Diagnostic {
    diagnostic!(InvalidValue, "expected {expected}, found a value of type {}", value.get_ref().type_str())
}

/// Reads a table. `expected` describes it in the error.
pub(super) fn table<'a, 'text>(value: &'a TomlValue<'text>, expected: &str) -> Result<&'a DeTable<'text>, Diagnostic> {
    value.get_ref().as_table().ok_or_else(|| wrong_type(expected, value))
}

/// Reads a text, a number or a boolean as one word.
pub(super) fn word(value: &TomlValue) -> Result<String, Diagnostic> {
    match value.get_ref() {
        DeValue::String(text) => Ok(line_ends::to_lf(text)),
        DeValue::Boolean(on) => Ok(on.to_string()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => Ok(number.to_string()),
            Err(cause) => Err(diagnostic!(InvalidValue, "{cause}")),
        },
        _ => Err(wrong_type("text, a number, true or false", value)),
    }
}

/// Reads a list as one word for each item, and any other value as a single word.
pub(super) fn words(value: &TomlValue) -> Result<Vec<String>, Diagnostic> {
    match value.get_ref().as_array() {
        Some(items) => items.iter().map(word).collect(),
        None => Ok(vec![word(value)?]),
    }
}

/// Reads a table as one word `key=value` for each entry, and any other value as [`words`] does.
pub(super) fn words_or_pairs(value: &TomlValue) -> Result<Vec<String>, Diagnostic> {
    let Some(entries) = value.get_ref().as_table() else { return words(value) };
    let mut pairs = Vec::new();
    for (key, value) in entries {
        // `cell = [16, 24]` reads as `cell=16x24`.
        pairs.push(format!("{}={}", key.get_ref(), words(value)?.join("x")));
    }
    Ok(pairs)
}

/// Reads one `T`. A list such as `[0.5, 1]` reads like `0.5,1` after a flag.
pub(super) fn parsed<T: FromWord>(value: &TomlValue) -> Result<T, Diagnostic> {
    T::from_word(&words(value)?.join(","))
}

/// Reads a list as one `T` for each item, and any other value as a single `T`.
pub(super) fn parsed_list<T: FromWord>(value: &TomlValue) -> Result<Vec<T>, Diagnostic> {
    words(value)?.iter().map(|word| T::from_word(word)).collect()
}

/// Reads how a sheet is cut: `"32x32"`, `"islands"`, or a table such as `{ columns = 4, rows = 2 }`.
pub(super) fn slice(value: &TomlValue) -> Result<Slice, Diagnostic> {
    Slice::from_word(&words_or_pairs(value)?.join(","))
}

/// Reads a table of custom data, with each value as text.
pub(super) fn custom_data(value: &TomlValue) -> Result<BTreeMap<String, String>, Diagnostic> {
    let mut data = BTreeMap::new();
    for (key, value) in table(value, "a table such as { team = \"blue\" }")? {
        data.insert(key.get_ref().to_string(), word(value)?);
    }
    Ok(data)
}

/// Reads a hit area: the kind to trace, a list of points, or a list of such lists.
pub(super) fn hit_area(value: &TomlValue) -> Result<HitSource, Diagnostic> {
    let Some(items) = value.get_ref().as_array() else { return parsed(value).map(HitSource::Traced) };
    let parts = match outline(value) {
        Some(only_part) => Some([only_part].into()),
        None => items.iter().map(outline).collect(),
    };
    parts.map(HitSource::Parts).ok_or_else(|| {
        let example = "[[0, 0], [16, 0], [8, 12]]";
        diagnostic!(InvalidValue, "expected points in whole pixels, such as {example}, or a list of such lists")
    })
}

/// Reads a list of points.
fn outline(value: &TomlValue) -> Option<Vec<Point>> {
    value.get_ref().as_array()?.iter().map(point).collect()
}

/// Reads a list of two whole numbers.
fn point(value: &TomlValue) -> Option<Point> {
    let [x, y] = &words(value).ok()?[..] else { return None };
    Some([x.parse().ok()?, y.parse().ok()?])
}

/// Reads the borders of a nine-slice: one number for all sides, a list of four, a table of four, or `"none"`.
pub(super) fn nine_slice(value: &TomlValue) -> Result<Borders, Diagnostic> {
    Borders::from_word(&words_or_pairs(value)?.join(","))
}
