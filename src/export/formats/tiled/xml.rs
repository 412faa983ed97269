//! An XML file as a tree that keeps what it does not know, and is written in Tiled's layout.

use std::fmt::{self, Display, Write};

use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;
use crate::support::xml::{Token, XmlError, XmlReader, escape};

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
        let mut reader = XmlReader::new(text, limits::DATA_FILE_DEPTH);
        let cause = match Self::read_top_level(text, &mut reader) {
            Ok(mut roots) if roots.len() == 1 => return Ok(roots.remove(0)),
            Ok(_) | Err(XmlError::CutShort) => "it is not one whole element".to_owned(),
            Err(XmlError::TooDeep) => "it nests too deep".to_owned(),
            Err(XmlError::Syntax(cause)) => cause,
        };
        Err(diagnostic!(InvalidSharedFile, "cannot read the XML: {}", quoted(&cause)).at_offset(text, reader.offset()))
    }

    /// Builds a tree for each outermost element from the tokens of `reader`, which reads `text`.
    fn read_top_level(text: &str, reader: &mut XmlReader) -> Result<Vec<Self>, XmlError> {
        // The innermost open element. At first it is a nameless one that receives the root.
        let mut current = Self::default();
        let mut parents = Vec::new();
        loop {
            let start = reader.offset();
            let token = reader.next_token()?;
            let written = text.get(start..reader.offset()).unwrap_or_default();
            match token {
                Token::Start(tag) => {
                    let opened = Self { attributes: tag.strict_attributes()?, ..Self::new(tag.name(), &[]) };
                    parents.push(std::mem::replace(&mut current, opened));
                }
                Token::End => {
                    // Space between children is only indentation.
                    if !current.children.is_empty() && current.text.trim().is_empty() {
                        current.text.clear();
                    }
                    let parent = parents.pop().ok_or_else(|| XmlError::Syntax("a tag ends nothing".to_owned()))?;
                    let child = std::mem::replace(&mut current, parent);
                    current.children.push(child);
                }
                Token::EndOfFile => return Ok(current.children),
                // What stands outside the root, such as the declaration, is dropped.
                _ if parents.is_empty() => {}
                Token::Comment => current.children.push(Self { text: written.to_owned(), ..Self::default() }),
                Token::Content(_) => current.text.push_str(written),
            }
        }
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
