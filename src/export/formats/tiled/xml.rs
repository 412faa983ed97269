//! An XML file as a tree that keeps what it does not know, and is written in Tiled's layout.

use std::fmt::{self, Display, Write};

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// An XML element with all that is inside it, or a comment.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Element {
    /// The name of the tag. It is empty for a comment.
    pub name: String,
    /// The keys and the unescaped values, in the order of the file.
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    /// The text directly inside the element, or the whole comment, as it is written in the file, with its escapes.
    text: String,
}

impl Element {
    /// An element with these attributes and nothing inside.
    pub fn new(name: &str, attributes: &[(&str, &dyn Display)]) -> Self {
        let attributes = attributes.iter().map(|(key, value)| ((*key).to_owned(), value.to_string())).collect();
        Self { name: name.to_owned(), attributes, ..Self::default() }
    }

    /// Reads a document, and returns its root element.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self::read(text, &mut reader).map_err(|cause| {
            diagnostic!(InvalidSharedFile, "cannot read the XML: {}", quoted(&cause))
                .at_offset(text, reader.buffer_position() as usize)
        })
    }

    /// Builds the tree from the events of `reader`, which reads `text`. The error is a cause without a place.
    fn read(text: &str, reader: &mut Reader<&[u8]>) -> Result<Self, String> {
        // The innermost open element. At first it is a nameless one that receives the root.
        let mut current = Self::default();
        let mut parents = Vec::new();
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|cause| cause.to_string())?;
            let written = text.get(start..reader.buffer_position() as usize).unwrap_or_default();
            match event {
                Event::Start(_) if parents.len() == limits::DATA_FILE_DEPTH => return Err("it nests too deep".into()),
                Event::Start(tag) => parents.push(std::mem::replace(&mut current, Self::opened_by(&tag)?)),
                Event::End(_) => {
                    // Space between children is only indentation.
                    if !current.children.is_empty() && current.text.trim().is_empty() {
                        current.text.clear();
                    }
                    let parent = parents.pop().ok_or("a tag ends nothing")?;
                    let child = std::mem::replace(&mut current, parent);
                    current.children.push(child);
                }
                Event::Eof if parents.is_empty() && current.children.len() == 1 => {
                    return Ok(current.children.remove(0));
                }
                Event::Eof => return Err("it is not one whole element".into()),
                // What stands outside the root, such as the declaration, is dropped.
                _ if parents.is_empty() => {}
                Event::Comment(_) => current.children.push(Self { text: written.to_owned(), ..Self::default() }),
                _ => current.text.push_str(written),
            }
        }
    }

    /// The element that a start tag opens, with its attributes and nothing inside yet.
    fn opened_by(tag: &BytesStart) -> Result<Self, String> {
        let mut element = Self::new(tag.name().into_inner(), &[]);
        // The parser's check for repeats is off, since it compares every attribute with every other.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| cause.to_string())?;
            let value = attribute.normalized_value(XmlVersion::Explicit1_0).map_err(|cause| cause.to_string())?;
            element.attributes.push((attribute.key.into_inner().to_owned(), value.into_owned()));
        }
        Ok(element)
    }

    /// The value of the attribute `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    /// The value of the attribute `key`, if it is a whole number.
    pub fn number(&self, key: &str) -> Option<u32> {
        self.get(key)?.parse().ok()
    }

    /// Sets the attribute `key`. A new one comes after the others.
    pub fn set(&mut self, key: &str, value: impl Display) {
        match self.attributes.iter_mut().find(|(name, _)| name == key) {
            Some((_, old_value)) => *old_value = value.to_string(),
            None => self.attributes.push((key.to_owned(), value.to_string())),
        }
    }

    /// The first child with this tag name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The first child with this tag name. If there is none, it is added before any child with one of the `later`
    /// names.
    pub fn child_mut(&mut self, name: &str, later: &[&str]) -> &mut Self {
        if let Some(index) = self.children.iter().position(|child| child.name == name) {
            return &mut self.children[index];
        }
        let index = self.children.iter().take_while(|child| !later.contains(&child.name.as_str())).count();
        self.children.insert(index, Self::new(name, &[]));
        &mut self.children[index]
    }

    /// Appends the element as XML, indented by `depth` spaces. Tiled indents each level by one more.
    pub fn write(&self, out: &mut String, depth: usize) -> fmt::Result {
        let Self { name, text, .. } = self;
        if name.is_empty() {
            return writeln!(out, "{:depth$}{text}", "");
        }
        write!(out, "{:depth$}<{name}", "")?;
        for (key, value) in &self.attributes {
            write!(out, r#" {key}="{}""#, escape_attribute(value))?;
        }
        if self.children.is_empty() {
            return if text.is_empty() { writeln!(out, "/>") } else { writeln!(out, ">{text}</{name}>") };
        }
        writeln!(out, ">{}", text.trim())?;
        for child in &self.children {
            child.write(out, depth + 1)?;
        }
        writeln!(out, "{:depth$}</{name}>", "")
    }
}

/// Escapes the value of an attribute. That includes line breaks and tabs, which a reader would turn into spaces.
fn escape_attribute(value: &str) -> String {
    escape(value).replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;")
}
