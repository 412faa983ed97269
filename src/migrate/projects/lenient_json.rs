//! Reads JSON as libGDX does: with comments, and with quotes and the commas at the ends of lines left out.
//!
//! Neither JSON5 nor Hjson reads `{filterMin: Linear, filterMag: Linear}` that way.

use serde_json::{Map, Value};

use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;

/// Reads a text that holds one object. Its numbers and booleans all become strings.
pub(super) fn read(text: &str) -> Result<Value, Diagnostic> {
    let mut reader = Parser { rest: text };
    let root = reader.root();
    root.map_err(|fault| fault.suffixed("; correct it").at_offset(text, text.len() - reader.rest.len()))
}

/// A parser that works through a text from its start.
struct Parser<'a> {
    /// The part of the text that has not been read yet.
    rest: &'a str,
}

impl Parser<'_> {
    /// Reads the whole text as one object.
    fn root(&mut self) -> Result<Value, Diagnostic> {
        if !self.eat('{') {
            return Err(diagnostic!(InvalidProject, "expected `{{`"));
        }
        let root = self.object(0)?;
        self.skip_space();
        if self.rest.is_empty() {
            Ok(root)
        } else {
            Err(diagnostic!(InvalidProject, "expected nothing after the last `}}`"))
        }
    }

    /// Skips white space and comments.
    fn skip_space(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with("//") {
                self.rest = self.rest.trim_start_matches(|c| c != '\n' && c != '\r');
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.rest = comment.split_once("*/").map_or("", |(_, after)| after);
            } else {
                return;
            }
        }
    }

    /// Skips this character if it comes next, after any space. Returns whether it did.
    fn eat(&mut self, mark: char) -> bool {
        self.skip_space();
        let Some(after) = self.rest.strip_prefix(mark) else { return false };
        self.rest = after;
        true
    }

    /// Reads an object, a list or a word. `depth` is how many objects and lists it is inside.
    fn value(&mut self, depth: usize) -> Result<Value, Diagnostic> {
        if depth > limits::DATA_FILE_DEPTH {
            return Err(diagnostic!(
                InvalidProject,
                "values are nested past the limit of {} levels",
                limits::DATA_FILE_DEPTH
            ));
        }
        if self.eat('{') {
            return self.object(depth);
        }
        if !self.eat('[') {
            return self.word(&[',', ']', '}'], "a value").map(Value::String);
        }
        let mut items = Vec::new();
        while !self.eat(']') {
            items.push(self.value(depth + 1)?);
            self.eat(',');
        }
        Ok(Value::Array(items))
    }

    /// Reads the rest of an object whose `{` has been read.
    fn object(&mut self, depth: usize) -> Result<Value, Diagnostic> {
        let mut entries = Map::new();
        while !self.eat('}') {
            let key = self.word(&[':', ',', '}'], "a key or `}`")?;
            let after_key = self.rest;
            if !self.eat(':') {
                self.rest = after_key;
                return Err(diagnostic!(InvalidProject, "expected `:` after the key"));
            }
            entries.insert(key, self.value(depth + 1)?);
            self.eat(',');
        }
        Ok(Value::Object(entries))
    }

    /// Reads a key or a plain value. Without quotes, it runs to one of the `ends`, a comment or the end of the line.
    ///
    /// `expected` is what an error says is missing.
    fn word(&mut self, ends: &[char], expected: &str) -> Result<String, Diagnostic> {
        if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            let Some(Ok(word)) = strings.next() else {
                return Err(diagnostic!(InvalidProject, "expected a closing quote, and only JSON's escapes"));
            };
            self.rest = &self.rest[strings.byte_offset()..];
            return Ok(word);
        }
        let starts_comment =
            |index: usize| self.rest[index..].starts_with("//") || self.rest[index..].starts_with("/*");
        let is_end = |&(index, c): &(usize, char)| ends.contains(&c) || c == '\n' || c == '\r' || starts_comment(index);
        let end = self.rest.char_indices().find(is_end).map_or(self.rest.len(), |(index, _)| index);
        let (word, after) = self.rest.split_at(end);
        self.rest = after;
        if word.is_empty() {
            Err(diagnostic!(InvalidProject, "expected {expected}"))
        } else {
            Ok(word.trim_end().to_owned())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_gives_the_same_values() {
        for text in [
            r#"{"pot": false, "filterMin": "Linear", "scale": [1, 0.5], "scaleSuffix": ["", "a,\"b"]}"#,
            r#"{pot:false,filterMin:Linear,scale:[1,0.5],scaleSuffix:["","a,\"b"]}"#,
            "// top\r\n{ pot : false // why\r\n filterMin: Linear /* } */,\r scale: [1\n0.5,]\nscaleSuffix: [\"\", \"a,\\\"b\"],}\n",
        ] {
            let expected =
                json!({"pot": "false", "filterMin": "Linear", "scale": ["1", "0.5"], "scaleSuffix": ["", "a,\"b"]});
            assert_eq!(read(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn a_fault_has_its_line() {
        let deep = format!("{{a:{}", "[".repeat(100_000));
        for (text, line) in [("", 1), ("{\na: 1\n", 3), ("{\na 1}", 2), ("{a: [1\n}", 2), ("{}\n{}", 2), (&deep, 1)] {
            assert_eq!(read(text).unwrap_err().line(), Some(line), "{text}");
        }
    }
}
