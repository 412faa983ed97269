//! The YAML of a `.meta` as a tree whose values keep their spelling. Unity has no types in its text and folds lines in
//! its own way, so a value that went through a YAML library would not come back as it was.

mod parser;
mod scalar;

pub(super) use self::scalar::{literal, unquoted};
use crate::model::Diagnostic;

/// One value of a YAML document.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum YamlNode {
    /// A scalar or `{x: 1, y: 2}` as it is written, with its quotes and further lines.
    Text(String),
    /// The entries of a map in the order of the file. Each key is as it is written, with its quotes.
    Map(Vec<(String, YamlNode)>),
    List(Vec<YamlNode>),
}

/// The value of a key that is missing, or that has nothing after its colon.
static EMPTY: YamlNode = YamlNode::Text(String::new());

impl YamlNode {
    /// Reads a document. Fails on YAML that Unity would not write.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        parser::parse(text)
    }

    /// A scalar that stands for `text`, in quotes if it needs them.
    pub fn of_string(text: &str) -> Self {
        Self::Text(literal(text))
    }

    /// A vector such as `{x: 1, y: 2}`, of up to four components.
    pub fn of_vector(components: &[f64]) -> Self {
        let mut pairs = Vec::new();
        for (key, &component) in "xyzw".chars().zip(components) {
            // Adding 0 turns -0 into 0.
            pairs.push(format!("{key}: {}", component as f32 + 0.0));
        }
        Self::Text(format!("{{{}}}", pairs.join(", ")))
    }

    /// The value of `key` in this map. It is an empty text if there is no such key, or if this is no map.
    pub fn get(&self, key: &str) -> &Self {
        match self.entries().iter().find(|(written, _)| is_key(written, key)) {
            Some((_, value)) => value,
            None => &EMPTY,
        }
    }

    /// The value of `key` in this map, for changing it. A key that is missing is added at the end.
    pub fn get_or_insert(&mut self, key: &str) -> &mut Self {
        let entries = self.entries_mut();
        let index = entries.iter().position(|(written, _)| is_key(written, key)).unwrap_or(entries.len());
        if index == entries.len() {
            entries.push((key.to_owned(), EMPTY.clone()));
        }
        &mut entries[index].1
    }

    /// The keys and values of this map. There are none if this is no map.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// The keys and values of this map, for changing them. Any other node is first replaced by an empty map.
    pub fn entries_mut(&mut self) -> &mut Vec<(String, Self)> {
        if !matches!(self, Self::Map(_)) {
            *self = Self::Map(Vec::new());
        }
        let Self::Map(entries) = self else { unreachable!("it has just been made a map") };
        entries
    }

    /// The items of this list. There are none if this is no list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The text that this scalar stands for, without quotes and escapes. It is empty for a map or a list.
    pub fn string(&self) -> String {
        if let Self::Text(text) = self { unquoted(text) } else { String::new() }
    }

    /// The value of this scalar, if it is a finite number.
    pub fn number(&self) -> Option<f64> {
        parse_finite(&self.string())
    }

    /// The text of `key` in a map of scalars, whether that is written as `{x: 1, y: 2}` or with a line for each key.
    pub fn field(&self, key: &str) -> Option<String> {
        let Self::Text(text) = self else { return Some(self.get(key).string()) };
        let (inside, _) = text.strip_prefix('{')?.rsplit_once('}')?;
        let mut pairs = inside.split(',').filter_map(|pair| pair.split_once(':'));
        let (_, value) = pairs.find(|(written, _)| is_key(written, key))?;
        Some(unquoted(value.trim()))
    }

    /// The [`Self::field`] of each key as a number, if all are finite numbers.
    pub fn numbers<const N: usize>(&self, keys: [&str; N]) -> Option<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = parse_finite(&self.field(key)?)?;
        }
        Some(numbers)
    }

    /// Sets `key` in this map to a number. If it has that number already, its spelling stays.
    pub fn set_number(&mut self, key: &str, number: impl Into<f64>) {
        let number = number.into();
        let has_it_already = self.get(key).number().is_some_and(|old| is_near(&[old], &[number]));
        if !has_it_already {
            *self.get_or_insert(key) = Self::Text((number as f32).to_string());
        }
    }

    /// This map or list as a YAML document, laid out as Unity does it.
    pub fn to_yaml(&self) -> String {
        let mut out = String::new();
        self.write_block(&mut out, 0, false);
        out
    }

    /// Appends the lines of this map or list at `indent`. If it `follows_dash`, its first line is indented already.
    fn write_block(&self, out: &mut String, indent: usize, follows_dash: bool) {
        let start_line = |out: &mut String, index: usize| {
            if index > 0 || !follows_dash {
                out.extend(std::iter::repeat_n(' ', indent));
            }
        };
        for (index, (key, value)) in self.entries().iter().enumerate() {
            start_line(out, index);
            if let Some(text) = value.inline_text() {
                out.extend([key, ": ", text, "\n"]);
            } else {
                out.extend([key, ":\n"]);
                // Unity indents a map below its key, but not a list.
                let inner_indent = if matches!(value, Self::Map(_)) { indent + 2 } else { indent };
                value.write_block(out, inner_indent, false);
            }
        }
        for (index, item) in self.items().iter().enumerate() {
            start_line(out, index);
            out.push_str("- ");
            match item.inline_text() {
                Some(text) => out.extend([text, "\n"]),
                None => item.write_block(out, indent + 2, true),
            }
        }
    }

    /// What is written right after the key or the dash. There is nothing for a map or a list that is not empty.
    fn inline_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Map(entries) => entries.is_empty().then_some("{}"),
            Self::List(items) => items.is_empty().then_some("[]"),
        }
    }
}

/// Whether a key as it is `written`, perhaps in quotes, is `key`. That must be one that needs no escapes.
fn is_key(written: &str, key: &str) -> bool {
    written.trim().trim_matches(['"', '\'']) == key
}

fn parse_finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether two lists of numbers are equal as far as Unity can tell. It keeps 32 bits, and some of its versions print
/// only seven digits.
pub(super) fn is_near(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 2e-6 * a.abs().max(1.0))
}
