//! The values of a JSON or plist file. Unlike `serde_json::Value` it keeps repeated keys, each of which may be a sprite.

use std::collections::BTreeMap;
use std::fmt;

use serde_core::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::raw::missing;
use crate::model::{Diagnostic, fault};
use crate::support::limits;
use crate::support::wording::quoted;

pub(super) enum Node {
    Null,
    Flag(bool),
    Number(f64),
    Text(Box<str>),
    List(Box<[Node]>),
    Map(Box<[(Box<str>, Node)]>),
}

/// Counts the values of one file against the limits.
#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, depth: usize) -> Result<(), Diagnostic> {
        self.0 += 1;
        if depth > limits::DATA_FILE_DEPTH {
            return Err(fault!("values are nested past the limit of {} levels", limits::DATA_FILE_DEPTH));
        }
        if self.0 > limits::DATA_FILE_VALUES {
            return Err(fault!("the file is past the limit of {} values", limits::DATA_FILE_VALUES));
        }
        Ok(())
    }
}

impl Node {
    pub fn from_json(text: &str) -> Result<Self, Diagnostic> {
        let mut json = serde_json::Deserializer::from_str(text);
        let root = Builder { budget: &mut Budget::default(), depth: 0 }.deserialize(&mut json);
        root.and_then(|root| json.end().map(|()| root))
            .map_err(|cause| fault!("cannot read the JSON: {cause}; correct it, or export it again"))
    }

    /// The keys and values of a map, and nothing for any other value.
    pub fn entries(&self) -> &[(Box<str>, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries().iter().any(|(name, _)| **name == *key)
    }

    /// The value of `key`, where null counts as none.
    pub fn get(&self, key: &str) -> Result<Option<&Self>, Diagnostic> {
        let mut values = self.entries().iter().filter(|(name, _)| **name == *key).map(|(_, value)| value);
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(fault!("`{key}` is given twice; remove one")),
            (value, None) => Ok(value.filter(|value| !matches!(value, Self::Null))),
        }
    }

    fn typed<'a, T>(
        &'a self,
        key: &str,
        expected: &str,
        cast: fn(&'a Self) -> Option<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(value) = self.get(key)? else { return Ok(None) };
        match cast(value) {
            Some(value) => Ok(Some(value)),
            None => Err(fault!("`{key}` is not {expected}; correct it")),
        }
    }

    pub fn flag(&self, key: &str) -> Result<bool, Diagnostic> {
        let flag = self.typed(key, "true or false", |value| if let Self::Flag(on) = value { Some(*on) } else { None });
        flag.map(Option::unwrap_or_default)
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, Diagnostic> {
        self.typed(key, "a number", |value| match value {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        })
    }

    pub fn text(&self, key: &str) -> Result<Option<&str>, Diagnostic> {
        self.typed(key, "a string", |value| if let Self::Text(text) = value { Some(&**text) } else { None })
    }

    pub fn list(&self, key: &str) -> Result<Option<&[Self]>, Diagnostic> {
        self.typed(key, "a list", |value| if let Self::List(items) = value { Some(&**items) } else { None })
    }

    /// The map under `key`, or an empty one.
    pub fn section(&self, key: &str) -> Result<&Self, Diagnostic> {
        let map = self.typed(key, "a map", |value| matches!(value, Self::Map(_)).then_some(value))?;
        Ok(map.unwrap_or(&Self::Null))
    }

    /// The map under `key`, which holds only strings.
    pub fn strings_in(&self, key: &str) -> Result<BTreeMap<String, String>, Diagnostic> {
        let mut strings = BTreeMap::new();
        for (name, value) in self.section(key)?.entries() {
            let Self::Text(text) = value else {
                return Err(fault!("in `{key}`, {} is not a string; put it in quotes", quoted(name)));
            };
            strings.insert(name.to_string(), text.to_string());
        }
        Ok(strings)
    }

    /// Numbers that must all be there.
    pub fn numbers<const N: usize>(&self, keys: [&str; N]) -> Result<[f64; N], Diagnostic> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = self.number(key)?.ok_or_else(|| missing(key))?;
        }
        Ok(numbers)
    }

    /// The numbers of the map under `key`, if there is one.
    pub fn numbers_in<const N: usize>(&self, key: &str, keys: [&str; N]) -> Result<Option<[f64; N]>, Diagnostic> {
        let Some(map) = self.get(key)? else { return Ok(None) };
        let numbers = map.numbers(keys).map_err(|fault| fault.prefixed(format_args!("in `{key}`, ")))?;
        Ok(Some(numbers))
    }
}

struct Builder<'a> {
    budget: &'a mut Budget,
    depth: usize,
}

impl Builder<'_> {
    fn child(&mut self) -> Builder<'_> {
        Builder { budget: self.budget, depth: self.depth + 1 }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Node, D::Error> {
        self.budget.spend(self.depth).map_err(de::Error::custom)?;
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, on: bool) -> Result<Node, E> {
        Ok(Node::Flag(on))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self.child())? {
            items.push(item);
        }
        Ok(Node::List(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key()? {
            entries.push((key, map.next_value_seed(self.child())?));
        }
        Ok(Node::Map(entries.into()))
    }
}
