//! Text to words. Quotes pair only within a line, hold at least one character and know no escapes.

use std::fmt;

use super::Diagnostic;
use crate::support::wording::quoted;

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub line: usize,
    pub column: usize,
    pub is_quoted: bool,
}

impl Word<'_> {
    pub fn says(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic { line: self.line, column: self.column, message: message.to_string() }
    }

    /// Whether it begins with a quote that found no partner, or with `""`.
    pub fn has_stray_quote(&self) -> bool {
        !self.is_quoted && self.text.starts_with(QUOTES)
    }
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted(self.text))
    }
}

pub(super) struct Words<'a> {
    rest: &'a str,
    line: usize,
    column: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.strip_prefix('\u{feff}').unwrap_or(text), line: 1, column: 1 }
    }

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

    fn between_quotes(&self) -> Option<&'a str> {
        let quote = self.rest.chars().next().filter(|first| QUOTES.contains(first))?;
        let inner = &self.rest[1..];
        let (end, found) = inner.char_indices().find(|&(at, c)| c == '\n' || (c == quote && at > 0))?;
        (found == quote).then(|| &inner[..end])
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        self.advance(self.rest.find(|c: char| !c.is_whitespace())?);
        let inner = self.between_quotes();
        let text = inner.or_else(|| self.rest.split(char::is_whitespace).next())?;
        let word = Word { text, line: self.line, column: self.column, is_quoted: inner.is_some() };
        self.advance(text.len() + if word.is_quoted { 2 } else { 0 });
        Some(word)
    }
}
