//! Splits the text of an MLEM atlas into words.
//!
//! Quotes make one word of several. They pair only within a line, hold at least one character and know no escapes.

use std::fmt;

use super::Diagnostic;
use crate::support::wording::quoted;

const QUOTES: [char; 2] = ['"', '\''];

/// A word without its quotes, and the line and the column where it starts, both from 1. It prints as messages quote it.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub line: usize,
    pub column: usize,
    pub is_quoted: bool,
}

impl Word<'_> {
    /// Makes an error or a warning that points at this word.
    pub fn diagnostic(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic { line: self.line, column: self.column, message: message.to_string() }
    }

    /// Whether the word begins with a quote that found no partner, or with `""`.
    pub fn has_stray_quote(&self) -> bool {
        !self.is_quoted && self.text.starts_with(QUOTES)
    }
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted(self.text))
    }
}

/// An iterator over the words of a text, which keeps track of the line and the column.
pub(super) struct Words<'a> {
    rest: &'a str,
    line: usize,
    column: usize,
}

impl<'a> Words<'a> {
    /// Starts at the beginning of a text, after any byte order mark.
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.strip_prefix('\u{feff}').unwrap_or(text), line: 1, column: 1 }
    }

    /// Moves past the next `bytes` bytes, and updates the line and the column.
    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        for c in passed.chars() {
            if c == '\n' {
                self.line += 1;
                self.column = 1;
            } else {
                self.column += 1;
            }
        }
        self.rest = rest;
    }

    /// The text between the quotes, if the rest starts with a quote that is closed on the same line.
    fn quoted_text(&self) -> Option<&'a str> {
        let quote = self.rest.chars().next().filter(|first| QUOTES.contains(first))?;
        let inner = &self.rest[1..];
        let (end, found) = inner.char_indices().find(|&(index, c)| c == '\n' || (c == quote && index > 0))?;
        (found == quote).then(|| &inner[..end])
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        let whitespace_bytes = self.rest.find(|c: char| !c.is_whitespace())?;
        self.advance(whitespace_bytes);
        let quoted_text = self.quoted_text();
        let text = match quoted_text {
            Some(text) => text,
            None => self.rest.split(char::is_whitespace).next()?,
        };
        let word = Word { text, line: self.line, column: self.column, is_quoted: quoted_text.is_some() };
        let quote_bytes = if word.is_quoted { 2 } else { 0 };
        self.advance(text.len() + quote_bytes);
        Some(word)
    }
}
