//! The settings of a project file. Reading one takes it out, so what is left at the end has not been carried over.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::wording::quoted;

/// Keys whose values must reach neither a config nor a log.
const SECRETS: [&str; 2] = ["contentProtection.key", "tinifyKey"];
/// Keys are repeated for all that is nested in them.
const KEY_BYTES: usize = 200;

/// Nested keys are joined with dots. A value of an unexpected type stays in.
#[derive(Clone, Default)]
pub(super) struct Fields(BTreeMap<String, Value>);

/// Keys with the values that need no counterpart: their defaults in any version, or `*` for any value.
pub(super) type Harmless = [(&'static str, &'static [&'static str])];

impl Fields {
    pub fn of(object: Value) -> Self {
        let mut fields = Self::default();
        fields.add(String::new(), object);
        fields
    }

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

    pub fn take<T>(&mut self, key: &str, read: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let found = read(self.0.get(key)?)?;
        self.0.remove(key);
        Some(found)
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.take(key, |value| plain(value).to_lowercase().parse().ok())
    }

    pub fn number(&mut self, key: &str) -> Option<f64> {
        self.take(key, number)
    }

    pub fn whole(&mut self, key: &str) -> Option<u16> {
        let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..=u16::MAX.into()).contains(number);
        self.take(key, |value| number(value).filter(is_whole)).map(|number| number as u16)
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        self.take(key, |value| value.as_str().map(str::to_owned))
    }

    /// Numbers with commas between them.
    pub fn numbers<const N: usize>(&mut self, key: &str) -> Option<[f64; N]> {
        self.take(key, |value| {
            let numbers: Option<Vec<f64>> = value.as_str()?.split(',').map(|word| number(&word.into())).collect();
            numbers?.try_into().ok()
        })
    }

    /// Takes a list if `read` understands all of it.
    pub fn list<T>(&mut self, key: &str, read: impl Fn(&Value) -> Option<T>) -> Vec<T> {
        self.take(key, |value| value.as_array()?.iter().map(read).collect()).unwrap_or_default()
    }

    pub fn texts(&mut self, key: &str) -> Vec<String> {
        self.list(key, |item| item.as_str().map(str::to_owned))
    }

    pub fn objects(&mut self, key: &str) -> Vec<Self> {
        self.list(key, |item| item.is_object().then(|| Self::of(item.clone())))
    }

    /// The counterpart of a word, in any case. A word that has none stays in.
    pub fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        self.take(key, |value| {
            let word = value.as_str()?;
            choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(word)).map(|&(_, counterpart)| counterpart)
        })
    }

    pub fn overlay(&mut self, later: &Self) {
        self.0.extend(later.0.clone());
    }

    /// Drops the keys that `other` has with the same value.
    pub fn drop_those_of(&mut self, other: &Self) {
        self.0.retain(|key, value| other.0.get(key) != Some(value));
    }

    /// What has not been taken, as `key = value`.
    pub fn rest(self, harmless: &Harmless) -> Vec<String> {
        let mut rest = Vec::new();
        for (key, value) in self.0 {
            let text = plain(&value);
            let values = harmless.iter().find(|(known, _)| *known == key).map_or(&[][..], |(_, values)| values);
            if values.iter().any(|&known| known == "*" || known.eq_ignore_ascii_case(&text)) {
                continue;
            }
            let is_secret = SECRETS.iter().any(|secret| key.ends_with(secret));
            rest.push(quoted(&if is_secret { key } else { format!("{key} = {text}") }));
        }
        rest
    }
}

/// From a number or from text, since the packers mix the two.
pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
