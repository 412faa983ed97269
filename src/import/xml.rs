//! An XML file as elements, read one after the other. Entities that a file defines itself are never expanded.

use std::borrow::Cow;
use std::fmt;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use crate::model::{Diagnostic, fault};
use crate::support::limits;
use crate::support::wording::quoted;

pub(crate) struct Document<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
}

pub(crate) struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.name().into_inner()
    }

    /// All that can be made out. Like Haxe's parser, this lets an `&` stand that starts no entity.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, String)> {
        let mut all = self.0.html_attributes();
        all.with_checks(false);
        all.flatten().map(|one| {
            let value = one.normalized_value(XmlVersion::Explicit1_0).map(Cow::into_owned);
            (one.key.into_inner(), value.unwrap_or_else(|_| one.value.into_owned()))
        })
    }
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self { text, reader, depth: 0 }
    }

    /// A fault at the place that the reading has reached. It counts lines, so it is for faults that end the reading.
    pub fn fault(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        cause.into().at_offset(self.text, self.reader.buffer_position() as usize)
    }

    fn damaged(&self, cause: impl fmt::Display) -> Diagnostic {
        self.fault(fault!("cannot read the XML: {}; correct it, or export it again", quoted(&cause.to_string())))
    }

    fn next_event(&mut self) -> Result<Event<'a>, Diagnostic> {
        let event = self.reader.read_event().map_err(|cause| self.damaged(cause))?;
        match event {
            Event::Start(_) if self.depth > limits::DATA_FILE_DEPTH => {
                let limit = limits::DATA_FILE_DEPTH;
                return Err(self.fault(fault!("elements are nested past the limit of {limit} levels; flatten them")));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => return Err(self.fault("the file is cut short; export it again")),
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

    /// Leaves the current element, whatever it still holds.
    pub fn leave(&mut self) -> Result<(), Diagnostic> {
        while self.next_child()?.is_some() {
            self.leave()?;
        }
        Ok(())
    }

    /// The text of the current element, which it then leaves.
    pub fn text(&mut self) -> Result<String, Diagnostic> {
        let mut text = String::new();
        loop {
            match self.next_event()? {
                Event::Text(part) => text += &part.xml10_content(),
                Event::CData(part) => text += &part.xml10_content(),
                Event::GeneralRef(name) => {
                    text += &escape::unescape(&format!("&{};", &*name)).map_err(|cause| self.damaged(cause))?;
                }
                Event::Start(_) => return Err(self.fault("expected text, found an element; correct it")),
                Event::End(_) | Event::Eof => return Ok(text),
                _ => {}
            }
        }
    }

    /// Checks that nothing follows the root element, as it does where two files were joined.
    pub fn finish(mut self) -> Result<(), Diagnostic> {
        if self.next_child()?.is_some() {
            return Err(self.fault("there is a second root element; split the file"));
        }
        Ok(())
    }
}
