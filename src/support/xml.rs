//! Reads XML one token after the other, and escapes text for it. Entities that a file defines itself are never expanded.

use std::borrow::Cow;
use std::fmt::Display;

pub(crate) use quick_xml::escape::escape;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// Why a text cannot be read as XML. The caller words the message, since the fix depends on what the file is for.
pub(crate) enum XmlError {
    /// The text is malformed, for this cause.
    Syntax(String),
    /// More elements are open at once than the reader allows.
    TooDeep,
    /// The text ends inside an element.
    CutShort,
}

fn syntax_error(cause: impl Display) -> XmlError {
    XmlError::Syntax(cause.to_string())
}

/// One part of an XML text. An empty element, as in `<a/>`, gives a `Start` and an `End`.
pub(crate) enum Token<'a> {
    Start(StartTag<'a>),
    End,
    Comment,
    Content(XmlContent<'a>),
    EndOfFile,
}

/// The start tag of an element, with its name and attributes.
pub(crate) struct StartTag<'a>(BytesStart<'a>);

impl StartTag<'_> {
    pub fn name(&self) -> &str {
        self.0.name().into_inner()
    }

    /// The keys and unescaped values of the attributes. It fails if one cannot be parsed.
    pub fn strict_attributes(&self) -> Result<Vec<(String, String)>, XmlError> {
        let mut attributes = Vec::new();
        // The parser's check for repeats is off, since it compares every attribute with every other.
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(syntax_error)?;
            let value = attribute.normalized_value(XmlVersion::Explicit1_0).map_err(syntax_error)?;
            attributes.push((attribute.key.into_inner().to_owned(), value.into_owned()));
        }
        Ok(attributes)
    }

    /// The keys and unescaped values of the attributes, without those that cannot be parsed. Like Haxe's parser, this
    /// keeps an `&` that starts no entity.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, String)> {
        let mut attributes = self.0.html_attributes();
        attributes.with_checks(false);
        attributes.flatten().map(|attribute| {
            let unescaped = attribute.normalized_value(XmlVersion::Explicit1_0).map(Cow::into_owned);
            (attribute.key.into_inner(), unescaped.unwrap_or_else(|_| attribute.value.into_owned()))
        })
    }
}

/// Anything between tags that is no comment: text, CDATA, an entity, a declaration or a processing instruction.
pub(crate) struct XmlContent<'a>(Event<'a>);

impl XmlContent<'_> {
    /// Appends the text that this stands for, if any. It fails for an unknown entity.
    pub fn append_to(&self, text: &mut String) -> Result<(), XmlError> {
        match &self.0 {
            Event::Text(part) => text.push_str(&part.xml10_content()),
            Event::CData(part) => text.push_str(&part.xml10_content()),
            Event::GeneralRef(name) => text.push_str(&unescape(&format!("&{};", &**name)).map_err(syntax_error)?),
            _ => {}
        }
        Ok(())
    }
}

/// Splits an XML text into tokens, and checks that its elements nest properly.
pub(crate) struct XmlReader<'a> {
    reader: Reader<&'a [u8]>,
    /// How many elements are open.
    depth: usize,
    max_depth: usize,
}

impl<'a> XmlReader<'a> {
    /// A reader at the start of `text`, which allows `max_depth` elements to be open at once.
    pub fn new(text: &'a str, max_depth: usize) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, depth: 0, max_depth }
    }

    /// Makes the reader take an `&` that starts no entity as text.
    pub fn allow_lone_ampersands(&mut self) {
        self.reader.config_mut().allow_dangling_amp = true;
    }

    /// How many bytes of the text have been read.
    pub fn offset(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    pub fn next_token(&mut self) -> Result<Token<'a>, XmlError> {
        match self.reader.read_event().map_err(syntax_error)? {
            Event::Start(_) if self.depth == self.max_depth => Err(XmlError::TooDeep),
            Event::Start(tag) => {
                self.depth += 1;
                Ok(Token::Start(StartTag(tag)))
            }
            Event::End(_) => {
                self.depth = self.depth.saturating_sub(1);
                Ok(Token::End)
            }
            Event::Eof if self.depth > 0 => Err(XmlError::CutShort),
            Event::Eof => Ok(Token::EndOfFile),
            Event::Comment(_) => Ok(Token::Comment),
            content => Ok(Token::Content(XmlContent(content))),
        }
    }
}
