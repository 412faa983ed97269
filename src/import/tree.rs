//! The values of a JSON or plist file. Unlike `serde_json::Value` it keeps repeated keys, each of which may be a sprite.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde_core::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Messages;
use super::numbers::{missing, shown};
use crate::model::{Diagnostic, diagnostic, fault};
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

    /// A binary plist can use one long string many times over. The next value finds out if that was too much.
    fn spend_on(&mut self, text: impl AsRef<[u8]>) {
        self.0 += text.as_ref().len() / 32;
    }
}

impl Node {
    pub fn from_json(text: &str, warnings: &mut Messages) -> Result<Self, Diagnostic> {
        let mut json = serde_json::Deserializer::from_str(text);
        let root = Self::deserialize(&mut json)
            .map_err(|cause| fault!("cannot read the JSON: {cause}; correct it, or export it again"))?;
        if json.end().is_err() {
            warnings.push(diagnostic!(OddDataFile, "something follows the JSON, and is ignored"));
        }
        Ok(root)
    }

    #[cfg(feature = "cocos")]
    pub fn from_binary_plist(bytes: &[u8]) -> Result<Self, Diagnostic> {
        plist::from_bytes(bytes).map_err(|cause| fault!("cannot read the binary plist: {cause}; export it again"))
    }

    #[cfg(not(feature = "cocos"))]
    pub fn from_binary_plist(_: &[u8]) -> Result<Self, Diagnostic> {
        Err("this build of atlasmith cannot read binary plists; turn on its feature `cocos`, or save it as XML".into())
    }

    /// The keys and values of a map, and nothing for any other value.
    pub fn entries(&self) -> &[(Box<str>, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn by_key(&self) -> HashMap<&str, &Self> {
        self.entries().iter().map(|(key, value)| (&**key, value)).collect()
    }

    /// The values of a list, and nothing for any other value.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    /// To JavaScript a number is a name too.
    pub fn as_name(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.to_string()),
            Self::Number(number) => Some(shown(*number)),
            _ => None,
        }
    }

    /// The last value of `key`, as in JavaScript. Null counts as none.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let (_, value) = self.entries().iter().rfind(|(name, _)| **name == *key)?;
        Some(value).filter(|value| !matches!(value, Self::Null))
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The value of `key`, or one that holds nothing.
    pub fn section(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Self::Null)
    }

    pub fn list(&self, key: &str) -> &[Self] {
        self.section(key).items()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        if let Self::Text(text) = self.section(key) { Some(text) } else { None }
    }

    pub fn flag(&self, key: &str) -> bool {
        match self.section(key) {
            Self::Flag(on) => *on,
            Self::Text(text) if text.trim().eq_ignore_ascii_case("true") => true,
            other => other.as_number().is_some_and(|number| number != 0.0),
        }
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, Diagnostic> {
        let number = |value: &Self| value.as_number().filter(|number| number.is_finite());
        self.get(key)
            .map(|value| number(value).ok_or_else(|| fault!("`{key}` is not a number; correct it")))
            .transpose()
    }

    /// The map under `key`, with its numbers and switches as text.
    pub fn strings_in(&self, key: &str) -> Result<BTreeMap<String, String>, Diagnostic> {
        let mut strings = BTreeMap::new();
        for (name, value) in self.section(key).entries() {
            let text = if let Self::Flag(on) = value { Some(on.to_string()) } else { value.as_name() };
            let text = text.ok_or_else(|| fault!("`{key}` holds more than text, at {}; flatten it", quoted(name)))?;
            strings.insert(name.to_string(), text);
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
        let Some(map) = self.get(key) else { return Ok(None) };
        let numbers = map.numbers(keys).map_err(|fault| fault.prefixed(format_args!("in `{key}`, ")))?;
        Ok(Some(numbers))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(file: D) -> Result<Self, D::Error> {
        Builder { budget: &mut Budget::default(), depth: 0 }.deserialize(file)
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

    fn deserialize<D: Deserializer<'de>>(self, file: D) -> Result<Node, D::Error> {
        self.budget.spend(self.depth).map_err(de::Error::custom)?;
        file.deserialize_any(self)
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
        self.budget.spend_on(text);
        Ok(Node::Text(text.into()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Node, E> {
        self.budget.spend_on(bytes);
        Ok(Node::Null)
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
        while let Some(key) = map.next_key::<Box<str>>()? {
            self.budget.spend_on(&*key);
            entries.push((key, map.next_value_seed(self.child())?));
        }
        Ok(Node::Map(entries.into()))
    }
}
