//! The values of a JSON or plist file as a tree. Unlike `serde_json::Value` it keeps repeated keys, since each of them
//! may be a sprite.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde_core::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Messages;
use super::field::FieldError;
use super::numbers::format_number;
use super::xml::XmlCursor;
use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// A value in a data file. Its methods convert between types as leniently as the engines do.
pub(super) enum Node {
    Null,
    /// `true` or `false`.
    Flag(bool),
    Number(f64),
    Text(Box<str>),
    List(Box<[Node]>),
    /// Keys and values in the file's order, including repeated keys.
    Map(Box<[(Box<str>, Node)]>),
}

/// The words that every error of [`ValueCounter`] has.
const PAST_THE_LIMIT: &str = "past the limit of";

/// Counts the values of one file, to hold it to the limits on their number and their nesting.
#[derive(Default)]
pub(super) struct ValueCounter(usize);

impl ValueCounter {
    /// Counts one value that is nested this deep, and fails if that is past a limit.
    fn count(&mut self, depth: usize) -> Result<(), Diagnostic> {
        self.0 += 1;
        if depth > limits::DATA_FILE_DEPTH {
            let limit = limits::DATA_FILE_DEPTH;
            return Err(diagnostic!(PastLimit, "values are nested {PAST_THE_LIMIT} {limit} levels"));
        }
        if self.0 > limits::DATA_FILE_VALUES {
            return Err(diagnostic!(PastLimit, "the file is {PAST_THE_LIMIT} {} values", limits::DATA_FILE_VALUES));
        }
        Ok(())
    }

    /// Counts one value of an XML file, and fails at the line that `document` has reached if that is past a limit.
    pub fn count_in_xml(&mut self, depth: usize, document: &XmlCursor) -> Result<(), Diagnostic> {
        self.count(depth).map_err(|fault| document.locate(fault.suffixed("; split it")))
    }

    /// Counts a long text as several values, since a binary plist can use one string many times over. The limit is
    /// checked at the next value.
    fn count_length(&mut self, text: impl AsRef<[u8]>) {
        self.0 += text.as_ref().len() / 32;
    }
}

/// The error of one of serde's parsers for a file of this `kind`. It passes on those of [`ValueCounter`] only as text.
fn parser_fault(kind: &str, cause: impl fmt::Display) -> Diagnostic {
    let cause = cause.to_string();
    if cause.contains(PAST_THE_LIMIT) {
        return diagnostic!(PastLimit, "cannot read the {kind}: {cause}; split it");
    }
    diagnostic!(InvalidDataFile, "cannot read the {kind}: {cause}; correct it, or export it again")
}

impl Node {
    /// Parses JSON. Anything after its first value is ignored with a warning.
    pub fn from_json(text: &str, warnings: &mut Messages) -> Result<Self, Diagnostic> {
        let mut json = serde_json::Deserializer::from_str(text);
        let root = Self::deserialize(&mut json).map_err(|cause| parser_fault("JSON", cause))?;
        if json.end().is_err() {
            warnings.push(diagnostic!(OddDataFile, "something follows the JSON, and is ignored"));
        }
        Ok(root)
    }

    #[cfg(feature = "cocos")]
    pub fn from_binary_plist(bytes: &[u8]) -> Result<Self, Diagnostic> {
        plist::from_bytes(bytes).map_err(|cause| parser_fault("binary plist", cause))
    }

    #[cfg(not(feature = "cocos"))]
    pub fn from_binary_plist(_: &[u8]) -> Result<Self, Diagnostic> {
        Err(diagnostic!(
            MissingFeature,
            "this build of atlasmith cannot read binary plists; turn on its feature `cocos`, or save it as XML"
        ))
    }

    /// The keys and values of a map, and nothing for any other value.
    pub fn entries(&self) -> &[(Box<str>, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// The entries of a map for quick look-up. Of a repeated key, the last counts.
    pub fn by_key(&self) -> HashMap<&str, &Self> {
        self.entries().iter().map(|(key, value)| (&**key, value)).collect()
    }

    /// The values of a list, and nothing for any other value.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The value as a number, if it is one or is a text that holds one.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    /// The value as a name, if it is a text or a number. To JavaScript a number is a name too.
    pub fn as_name(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.to_string()),
            Self::Number(number) => Some(format_number(*number)),
            _ => None,
        }
    }

    /// The value under a key of this map. Of a repeated key the last counts, as in JavaScript, and null counts as none.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let (_, value) = self.entries().iter().rfind(|(name, _)| **name == *key)?;
        if matches!(value, Self::Null) { None } else { Some(value) }
    }

    /// Whether this is a map with a value other than null under the key.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The value under a key, or null if there is none, so that look-ups can be chained.
    pub fn section(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Self::Null)
    }

    /// The items of the list under a key, and nothing if there is no list.
    pub fn list(&self, key: &str) -> &[Self] {
        self.section(key).items()
    }

    /// The value under a key, if it is a text.
    pub fn text(&self, key: &str) -> Option<&str> {
        if let Self::Text(text) = self.section(key) { Some(text) } else { None }
    }

    /// Whether the value under a key is `true`, the text "true", or a number other than 0.
    pub fn flag(&self, key: &str) -> bool {
        match self.section(key) {
            Self::Flag(on) => *on,
            Self::Text(text) if text.trim().eq_ignore_ascii_case("true") => true,
            other => other.as_number().is_some_and(|number| number != 0.0),
        }
    }

    /// The number under a key, or `None` if the key is missing. It fails if the value is no finite number.
    pub fn number(&self, key: &str) -> Result<Option<f64>, FieldError> {
        let Some(value) = self.get(key) else { return Ok(None) };
        match value.as_number() {
            Some(number) if number.is_finite() => Ok(Some(number)),
            _ => Err(FieldError::new(format!("`{key}` is not a number"), "correct it")),
        }
    }

    /// The number under a key, or `None` if the key is missing or holds something else.
    pub fn lenient_number(&self, key: &str) -> Option<f64> {
        self.get(key)?.as_number()
    }

    /// The map under a key, with all its values as text. It fails if a value is null, a list or a map.
    pub fn strings_in(&self, key: &str) -> Result<BTreeMap<String, String>, FieldError> {
        let mut strings = BTreeMap::new();
        for (name, value) in self.section(key).entries() {
            let text = if let Self::Flag(on) = value { Some(on.to_string()) } else { value.as_name() };
            let Some(text) = text else {
                let problem = format!("`{key}` holds more than text, at {}", quoted(name));
                return Err(FieldError::new(problem, "flatten it"));
            };
            strings.insert(name.to_string(), text);
        }
        Ok(strings)
    }

    /// The numbers under these keys, all of which must be there.
    pub fn numbers<const N: usize>(&self, keys: [&str; N]) -> Result<[f64; N], FieldError> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = self.number(key)?.ok_or_else(|| FieldError::missing(key))?;
        }
        Ok(numbers)
    }

    /// The numbers under `keys` in the map under `map_key`, or `None` if that is missing.
    pub fn numbers_in<const N: usize>(&self, map_key: &str, keys: [&str; N]) -> Result<Option<[f64; N]>, FieldError> {
        let Some(map) = self.get(map_key) else { return Ok(None) };
        let numbers = map.numbers(keys).map_err(|error| error.inside(&format!("`{map_key}`")))?;
        Ok(Some(numbers))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        NodeBuilder { counter: &mut ValueCounter::default(), depth: 0 }.deserialize(deserializer)
    }
}

/// Builds a [`Node`] from what serde's parsers report, and counts its values against the limits.
struct NodeBuilder<'a> {
    counter: &'a mut ValueCounter,
    /// How many lists and maps the value is inside.
    depth: usize,
}

impl NodeBuilder<'_> {
    /// The builder for a value inside this one.
    fn child(&mut self) -> NodeBuilder<'_> {
        NodeBuilder { counter: self.counter, depth: self.depth + 1 }
    }
}

impl<'de> DeserializeSeed<'de> for NodeBuilder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.counter.count(self.depth).map_err(de::Error::custom)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NodeBuilder<'_> {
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
        self.counter.count_length(text);
        Ok(Node::Text(text.into()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Node, E> {
        self.counter.count_length(bytes);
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
            self.counter.count_length(&*key);
            entries.push((key, map.next_value_seed(self.child())?));
        }
        Ok(Node::Map(entries.into()))
    }
}
