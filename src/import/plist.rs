//! Parses an XML property list into a tree of values.

use super::tree::{Node, ValueCounter};
use super::xml::XmlCursor;
use crate::model::{Diagnostic, diagnostic};
use crate::support::xml::StartTag;

/// Parses the first value inside `<plist>`, or the root element if that is itself a value.
pub(super) fn read(root: &StartTag, document: &mut XmlCursor) -> Result<Node, Diagnostic> {
    let mut parser = Parser { document, counter: ValueCounter::default() };
    if root.name() != "plist" {
        return parser.read_value(root, 0);
    }
    let Some(first) = parser.document.next_child()? else {
        return Err(parser.document.locate(diagnostic!(InvalidDataFile, "the plist is empty; export it again")));
    };
    let tree = parser.read_value(&first, 0)?;
    parser.document.leave()?;
    Ok(tree)
}

/// Turns the elements of a property list into values. Each method reads the element that the document has just
/// entered, up to its end tag.
struct Parser<'p, 'a> {
    document: &'p mut XmlCursor<'a>,
    counter: ValueCounter,
}

impl Parser<'_, '_> {
    fn read_value(&mut self, element: &StartTag, depth: usize) -> Result<Node, Diagnostic> {
        self.counter.count_in_xml(depth, self.document)?;
        match element.name() {
            "dict" => self.read_dict(depth),
            "array" => self.read_array(depth),
            name @ ("true" | "false") => {
                self.document.leave()?;
                Ok(Node::Flag(name == "true"))
            }
            // Numbers stay text too, and are parsed when they are asked for.
            _ => Ok(Node::Text(self.document.text()?.into())),
        }
    }

    /// Reads a `<dict>`. As in Cocos2d-x, a value belongs to the last key before it.
    fn read_dict(&mut self, depth: usize) -> Result<Node, Diagnostic> {
        let mut entries = Vec::new();
        let mut last_key = None;
        while let Some(element) = self.document.next_value(|key| last_key = Some(key))? {
            let Some(key) = last_key.take() else {
                let fault = diagnostic!(InvalidDataFile, "expected a <key> before this value; correct the <dict>");
                return Err(self.document.locate(fault));
            };
            entries.push((key.into(), self.read_value(&element, depth + 1)?));
        }
        Ok(Node::Map(entries.into()))
    }

    fn read_array(&mut self, depth: usize) -> Result<Node, Diagnostic> {
        let mut items = Vec::new();
        while let Some(element) = self.document.next_child()? {
            items.push(self.read_value(&element, depth + 1)?);
        }
        Ok(Node::List(items.into()))
    }
}
