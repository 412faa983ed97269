//! Reads the part of YAML that Unity writes, line by line, into a tree of [`YamlNode`]s.

use super::scalar::{closing_quote, find_quote, literal, opening_quote, unquoted};
use super::{EMPTY, YamlNode};
use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// Reads a document, whose top level is a map or a list.
pub(super) fn parse(text: &str) -> Result<YamlNode, Diagnostic> {
    let mut parser = Parser { lines: text.lines().map(Line::new).collect(), index: 0 };
    let root = parser.read_block(0)?;
    if parser.peek().is_some() {
        return Err(parser.unexpected());
    }
    Ok(root)
}

/// One line of the file, or the end of one.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// The column at which the content starts, counted from 0.
    indent: usize,
    content: &'a str,
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Self {
        let content = line.trim_start_matches(' ');
        Self { indent: line.len() - content.len(), content }
    }

    /// Whether the line adds nothing to the tree: it is blank, a comment or the `---` that starts a document.
    fn is_ignored(self) -> bool {
        self.content.trim().is_empty() || self.content.starts_with('#') || self.content.trim_end() == "---"
    }

    /// Whether the line starts an item of a list.
    fn is_item(self) -> bool {
        self.after('-').is_some()
    }

    /// If the line starts with `mark` as a word of its own, what follows that, as if it had a line to itself.
    fn after(self, mark: char) -> Option<Self> {
        let rest = self.content.strip_prefix(mark)?;
        if !rest.is_empty() && !rest.starts_with(' ') {
            return None;
        }
        let content = rest.trim_start_matches(' ');
        Some(Self { indent: self.indent + self.content.len() - content.len(), content })
    }

    /// Splits a line of the form `key: value`. The value may be empty.
    fn key_and_value(self) -> Option<(&'a str, &'a str)> {
        let colon = match self.content.bytes().next()? {
            b'{' | b'[' => return None,
            b'"' | b'\'' => closing_quote(self.content)? + 1,
            _ => self.content.find(": ").unwrap_or(self.content.len() - 1),
        };
        let (key, rest) = self.content.split_at_checked(colon)?;
        let value = Self { content: rest, ..self }.after(':')?;
        Some((key, value.content))
    }
}

/// What a value stands after.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Follows {
    Key,
    Dash,
}

/// The lines of a file, and how far they have been read. The `depth` that its methods take counts the enclosing blocks.
struct Parser<'a> {
    lines: Vec<Line<'a>>,
    /// The index of the current line, which is the first that has not been read.
    index: usize,
}

impl<'a> Parser<'a> {
    /// Skips the lines that are ignored, and returns the current line without taking it.
    fn peek(&mut self) -> Option<Line<'a>> {
        loop {
            let line = *self.lines.get(self.index)?;
            if !line.is_ignored() {
                return Some(line);
            }
            self.index += 1;
        }
    }

    /// The error that the current line, or the end of the file, does not belong where it is.
    fn unexpected(&self) -> Diagnostic {
        let Some(line) = self.lines.get(self.index) else {
            return diagnostic!(InvalidSharedFile, "the file ends too soon");
        };
        diagnostic!(InvalidSharedFile, "Unity would not write {} here", quoted(line.content)).at_line(self.index + 1)
    }

    /// Reads the list or the map that starts on the current line.
    fn read_block(&mut self, depth: usize) -> Result<YamlNode, Diagnostic> {
        let Some(first) = self.peek() else { return Err(self.unexpected()) };
        if depth >= limits::DATA_FILE_DEPTH {
            return Err(self.unexpected());
        }
        if first.is_item() { self.read_list(first.indent, depth) } else { self.read_map(first.indent, depth) }
    }

    /// Reads the items whose dashes stand at `indent`.
    fn read_list(&mut self, indent: usize, depth: usize) -> Result<YamlNode, Diagnostic> {
        let mut items = Vec::new();
        while let Some(line) = self.peek()
            && line.indent == indent
            && let Some(item) = line.after('-')
        {
            if item.is_item() || item.key_and_value().is_some() {
                // A block starts on the line of the dash. Without the dash, that line reads like the others of the
                // block.
                self.lines[self.index] = item;
                items.push(self.read_block(depth + 1)?);
            } else {
                items.push(self.read_value(item.content, indent, Follows::Dash, depth)?);
            }
        }
        Ok(YamlNode::List(items))
    }

    /// Reads the entries whose keys stand at `indent`.
    fn read_map(&mut self, indent: usize, depth: usize) -> Result<YamlNode, Diagnostic> {
        let mut entries = Vec::new();
        while let Some(line) = self.peek()
            && line.indent >= indent
        {
            if line.indent > indent || line.is_item() {
                return Err(self.unexpected());
            }
            let (key, value_start) = self.read_key(line)?;
            entries.push((key, self.read_value(value_start, indent, Follows::Key, depth)?));
        }
        Ok(YamlNode::Map(entries))
    }

    /// Reads the key that starts on `line`, which is the current one. Returns it, and what its line has after the
    /// colon.
    fn read_key(&mut self, line: Line<'a>) -> Result<(String, &'a str), Diagnostic> {
        // A long key is written as `? key`, with `: value` on a line of its own.
        if let Some(key_start) = line.after('?') {
            let written = self.read_text(key_start.content, line.indent)?;
            let Some(value) = self.peek().and_then(|line| line.after(':')) else { return Err(self.unexpected()) };
            return Ok((literal(&unquoted(&written)), value.content));
        }
        let Some((key, value_start)) = line.key_and_value() else { return Err(self.unexpected()) };
        Ok((key.to_owned(), value_start))
    }

    /// Reads the value of a key or a dash that stands at `indent`. `start` is what the current line has after that.
    fn read_value(
        &mut self,
        start: &str,
        indent: usize,
        follows: Follows,
        depth: usize,
    ) -> Result<YamlNode, Diagnostic> {
        if !start.is_empty() {
            let text = self.read_text(start, indent)?;
            return Ok(match text.trim_end() {
                "[]" => YamlNode::List(Vec::new()),
                "{}" => YamlNode::Map(Vec::new()),
                _ => YamlNode::Text(text),
            });
        }
        self.index += 1;
        let Some(next) = self.peek() else { return Ok(EMPTY.clone()) };
        // A list need not be indented further than its key.
        let is_list_of_key = follows == Follows::Key && next.indent == indent && next.is_item();
        if next.indent > indent || is_list_of_key { self.read_block(depth + 1) } else { Ok(EMPTY.clone()) }
    }

    /// Reads a scalar as it is written. It begins with `start` on the current line, and may go on over further lines.
    fn read_text(&mut self, start: &str, indent: usize) -> Result<String, Diagnostic> {
        let last = self.last_line_of_text(start, indent)?;
        let mut text = start.to_owned();
        for line in &self.lines[self.index + 1..=last] {
            text.push('\n');
            text.extend(std::iter::repeat_n(' ', line.indent));
            text.push_str(line.content);
        }
        self.index = last + 1;
        Ok(text)
    }

    /// The index of the last line of the scalar that begins with `start` on the current line. The scalar takes every
    /// line up to its closing quote, and those that are indented further than `indent`.
    fn last_line_of_text(&self, start: &str, indent: usize) -> Result<usize, Diagnostic> {
        let mut open_quote = if closing_quote(start).is_some() { None } else { opening_quote(start) };
        // Only a block of text or a bracket can hold what looks like a key.
        let may_hold_keys = start.starts_with(['|', '>', '{', '[']);
        let mut last = self.index;
        for (index, line) in self.lines.iter().enumerate().skip(self.index + 1) {
            if let Some(quote) = open_quote {
                if find_quote(line.content, quote).is_some() {
                    open_quote = None;
                }
            } else if line.content.is_empty() {
                continue;
            } else if line.indent <= indent || (!may_hold_keys && line.key_and_value().is_some()) {
                break;
            }
            last = index;
        }
        if open_quote.is_some() {
            return Err(diagnostic!(InvalidSharedFile, "a quote is never closed").at_line(self.index + 1));
        }
        Ok(last)
    }
}
