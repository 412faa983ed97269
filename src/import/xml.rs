//! Reads the elements of an XML file one after the other. Entities that a file defines itself are never expanded.

use std::borrow::Cow;
use std::fmt;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// A cursor in an XML text. It is always inside one element, the current one, or else outside the root.
pub(crate) struct Document<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    /// How many elements the cursor is inside.
    depth: usize,
}

/// The start tag of an element, with its name and attributes.
pub(crate) struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.name().into_inner()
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

impl<'a> Document<'a> {
    /// A cursor before the root element.
    pub fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self { text, reader, depth: 0 }
    }

    /// Gives a diagnostic the line that the cursor has reached. That takes counting the lines, so it is only for errors
    /// that end the reading.
    pub fn fault(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        cause.into().at_offset(self.text, self.reader.buffer_position() as usize)
    }

    /// Wraps an error of the XML parser, at the line that the cursor has reached.
    fn syntax_error(&self, cause: impl fmt::Display) -> Diagnostic {
        let cause = quoted(&cause.to_string());
        self.fault(diagnostic!(InvalidDataFile, "cannot read the XML: {cause}; correct it, or export it again"))
    }

    /// Reads the next tag or text. It fails if elements nest too deep, or if the file ends inside one.
    fn next_event(&mut self) -> Result<Event<'a>, Diagnostic> {
        let event = self.reader.read_event().map_err(|cause| self.syntax_error(cause))?;
        match event {
            Event::Start(_) if self.depth > limits::DATA_FILE_DEPTH => {
                let limit = limits::DATA_FILE_DEPTH;
                let fault =
                    diagnostic!(PastLimit, "elements are nested past the limit of {limit} levels; flatten them");
                return Err(self.fault(fault));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => {
                return Err(self.fault(diagnostic!(InvalidDataFile, "the file is cut short; export it again")));
            }
            _ => {}
        }
        Ok(event)
    }

    /// Enters the next child of the current element, or leaves that element if it has no more.
    pub fn next_child(&mut self) -> Result<Option<Element<'a>>, Diagnostic> {
        loop {
            match self.next_event()? {
                Event::Start(start) => return Ok(Some(Element(start))),
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Skips whatever the current element still holds, and leaves it.
    pub fn leave(&mut self) -> Result<(), Diagnostic> {
        while self.next_child()?.is_some() {
            self.leave()?;
        }
        Ok(())
    }

    /// Reads the text of the current element, and leaves the element. It fails if that has a child.
    pub fn text(&mut self) -> Result<String, Diagnostic> {
        let mut text = String::new();
        loop {
            match self.next_event()? {
                Event::Text(part) => text += &part.xml10_content(),
                Event::CData(part) => text += &part.xml10_content(),
                Event::GeneralRef(name) => {
                    text += &escape::unescape(&format!("&{};", &*name)).map_err(|cause| self.syntax_error(cause))?;
                }
                Event::Start(_) => {
                    return Err(self.fault(diagnostic!(InvalidDataFile, "expected text, found an element; correct it")));
                }
                Event::End(_) | Event::Eof => return Ok(text),
                _ => {}
            }
        }
    }

    /// Fails if another element follows the root, as happens where two files were joined.
    pub fn finish(mut self) -> Result<(), Diagnostic> {
        if self.next_child()?.is_some() {
            return Err(self.fault(diagnostic!(InvalidDataFile, "there is a second root element; split the file")));
        }
        Ok(())
    }
}
