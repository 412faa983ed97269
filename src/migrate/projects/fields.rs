//! Reads the settings of a project file. Reading one removes it, so what is left at the end has not been carried over.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::wording::quoted;

/// Keys whose values must reach neither a config nor a log.
const SECRETS: [&str; 2] = ["contentProtection.key", "tinifyKey"];
/// How much of a key is kept in the keys nested in it. It is repeated in each, so a long one would take much memory.
const KEY_BYTES: usize = 200;

/// The settings of a project that have not been read yet, by their keys. Nested keys are joined with dots.
///
/// Each method that reads a setting removes it, unless its value has an unexpected type.
#[derive(Clone, Default)]
pub(super) struct Fields(BTreeMap<String, Value>);

/// Keys with the values that may be dropped without a warning: their defaults in any version, or `*` for any value.
pub(super) type Harmless = [(&'static str, &'static [&'static str])];

impl Fields {
    pub fn of(object: Value) -> Self {
        let mut fields = Self::default();
        fields.add(String::new(), object);
        fields
    }

    /// Adds a value under this key or, if it is an object, each of its values under a longer key.
    fn add(&mut self, key: String, value: Value) {
        let Value::Object(entries) = value else {
            self.0.insert(key, value);
            return;
        };
        let prefix = if key.is_empty() { key } else { format!("{}.", &key[..key.floor_char_boundary(KEY_BYTES)]) };
        for (inner, value) in entries {
            self.add(format!("{prefix}{inner}"), value);
        }
    }

    /// Reads a setting with `read`, and removes it if that understands it.
    pub fn take<T>(&mut self, key: &str, read: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let found = read(self.0.get(key)?)?;
        self.0.remove(key);
        Some(found)
    }

    /// Takes a setting that is true or false.
    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.take(key, |value| as_text(value).to_lowercase().parse().ok())
    }

    pub fn number(&mut self, key: &str) -> Option<f64> {
        self.take(key, number)
    }

    /// Takes a whole number from 0 to 65535.
    pub fn whole(&mut self, key: &str) -> Option<u16> {
        let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..=u16::MAX.into()).contains(number);
        self.take(key, |value| number(value).filter(is_whole)).map(|number| number as u16)
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        self.take(key, |value| value.as_str().map(str::to_owned))
    }

    /// Takes a text of exactly `N` numbers with commas between them.
    pub fn numbers<const N: usize>(&mut self, key: &str) -> Option<[f64; N]> {
        self.take(key, |value| {
            let numbers: Option<Vec<f64>> = value.as_str()?.split(',').map(|word| number(&word.into())).collect();
            numbers?.try_into().ok()
        })
    }

    /// Takes a list if `read` understands all its items. Otherwise the result is empty.
    pub fn list<T>(&mut self, key: &str, read: impl Fn(&Value) -> Option<T>) -> Vec<T> {
        self.take(key, |value| value.as_array()?.iter().map(read).collect()).unwrap_or_default()
    }

    /// Takes a list of texts.
    pub fn texts(&mut self, key: &str) -> Vec<String> {
        self.list(key, |item| item.as_str().map(str::to_owned))
    }

    /// Takes a list of objects, each as settings of its own.
    pub fn objects(&mut self, key: &str) -> Vec<Self> {
        self.list(key, |item| item.is_object().then(|| Self::of(item.clone())))
    }

    /// Takes a word that is among `choices`, in any letter case, and returns its counterpart there. Another word stays
    /// in.
    pub fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        self.take(key, |value| {
            let word = value.as_str()?;
            choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(word)).map(|&(_, counterpart)| counterpart)
        })
    }

    /// Takes a word that is among `words`, in any letter case, and returns it as it is spelt there. Another word stays
    /// in.
    pub fn word_among(&mut self, key: &str, words: &[&'static str]) -> Option<&'static str> {
        self.take(key, |value| {
            let given = value.as_str()?;
            words.iter().copied().find(|word| word.eq_ignore_ascii_case(given))
        })
    }

    /// Adds the settings of `later`, which win over those with the same keys.
    pub fn overlay(&mut self, later: &Self) {
        self.0.extend(later.0.clone());
    }

    /// Drops the keys that `other` has with the same value.
    pub fn drop_those_of(&mut self, other: &Self) {
        self.0.retain(|key, value| other.0.get(key) != Some(value));
    }

    /// The settings that have not been taken and are not harmless, each as `key = value` for a message.
    pub fn rest(self, harmless: &Harmless) -> Vec<String> {
        let mut rest = Vec::new();
        for (key, value) in self.0 {
            let text = as_text(&value);
            if let Some((_, values)) = harmless.iter().find(|(known, _)| *known == key)
                && values.iter().any(|&known| known == "*" || known.eq_ignore_ascii_case(&text))
            {
                continue;
            }
            let is_secret = SECRETS.iter().any(|secret| key.ends_with(secret));
            rest.push(quoted(&if is_secret { key } else { format!("{key} = {text}") }));
        }
        rest
    }
}

/// Reads a finite number, also from a text, since the packers mix the two.
pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

/// A value as text, without the quotes that JSON would put around a string.
fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
