//! Walks through the elements of an XML file that is imported, and words the errors in it.

use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;
use crate::support::xml::{StartTag, Token, XmlError, XmlReader};

/// A cursor in an XML text. It is always inside one element, the current one, or else outside the root.
pub(crate) struct XmlCursor<'a> {
    text: &'a str,
    reader: XmlReader<'a>,
}

impl<'a> XmlCursor<'a> {
    /// A cursor before the root element.
    pub fn new(text: &'a str) -> Self {
        // The root does not count as a level.
        let mut reader = XmlReader::new(text, limits::DATA_FILE_DEPTH + 1);
        reader.allow_lone_ampersands();
        Self { text, reader }
    }

    /// Gives a diagnostic the line that the cursor has reached. That takes counting the lines, so it is only for errors
    /// that end the reading.
    pub fn locate(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        cause.into().at_offset(self.text, self.reader.offset())
    }

    /// The diagnostic for an error of the reader, at the line that the cursor has reached.
    fn describe(&self, error: XmlError) -> Diagnostic {
        let fault = match error {
            XmlError::Syntax(cause) => {
                let cause = quoted(&cause);
                diagnostic!(InvalidDataFile, "cannot read the XML: {cause}; correct it, or export it again")
            }
            XmlError::TooDeep => {
                let limit = limits::DATA_FILE_DEPTH;
                diagnostic!(PastLimit, "elements are nested past the limit of {limit} levels; flatten them")
            }
            XmlError::CutShort => diagnostic!(InvalidDataFile, "the file is cut short; export it again"),
        };
        self.locate(fault)
    }

    fn next_token(&mut self) -> Result<Token<'a>, Diagnostic> {
        self.reader.next_token().map_err(|error| self.describe(error))
    }

    /// Enters the next child of the current element, or leaves that element if it has no more.
    pub fn next_child(&mut self) -> Result<Option<StartTag<'a>>, Diagnostic> {
        loop {
            match self.next_token()? {
                Token::Start(tag) => return Ok(Some(tag)),
                Token::End | Token::EndOfFile => return Ok(None),
                _ => {}
            }
        }
    }

    /// Enters the next child that is no `<key>`, as in a property list, or leaves the current element if it has no
    /// more. `each_key` gets the text of every `<key>` on the way.
    pub fn next_value(&mut self, mut each_key: impl FnMut(String)) -> Result<Option<StartTag<'a>>, Diagnostic> {
        while let Some(child) = self.next_child()? {
            if child.name() != "key" {
                return Ok(Some(child));
            }
            each_key(self.text()?);
        }
        Ok(None)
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
            match self.next_token()? {
                Token::Content(content) => content.append_to(&mut text).map_err(|error| self.describe(error))?,
                Token::Start(_) => {
                    return Err(
                        self.locate(diagnostic!(InvalidDataFile, "expected text, found an element; correct it"))
                    );
                }
                Token::End | Token::EndOfFile => return Ok(text),
                _ => {}
            }
        }
    }

    /// Fails if another element follows the root, as happens where two files were joined.
    pub fn finish(mut self) -> Result<(), Diagnostic> {
        if self.next_child()?.is_some() {
            return Err(self.locate(diagnostic!(InvalidDataFile, "there is a second root element; split the file")));
        }
        Ok(())
    }
}
