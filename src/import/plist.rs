//! An XML property list to a tree of values.

use super::tree::{Budget, Node};
use super::xml::{Document, Element};
use crate::model::Diagnostic;

/// The first value inside `<plist>`, or the root if that is itself a value.
pub(super) fn read(root: &Element, document: &mut Document) -> Result<Node, Diagnostic> {
    if root.name() != "plist" {
        return value(document, root, &mut Budget::default(), 0);
    }
    let first = document.next_child()?.ok_or_else(|| document.fault("the plist is empty; export it again"))?;
    let tree = value(document, &first, &mut Budget::default(), 0)?;
    document.leave()?;
    Ok(tree)
}

fn value(document: &mut Document, element: &Element, budget: &mut Budget, depth: usize) -> Result<Node, Diagnostic> {
    budget.spend(depth).map_err(|fault| document.fault(fault.suffixed("; split it")))?;
    match element.name() {
        "dict" => dict(document, budget, depth),
        "array" => array(document, budget, depth),
        name @ ("true" | "false") => {
            document.leave()?;
            Ok(Node::Flag(name == "true"))
        }
        // Numbers too, which are parsed when they are asked for.
        _ => Ok(Node::Text(document.text()?.into())),
    }
}

/// As in Cocos2d-x, a value belongs to the last key before it.
fn dict(document: &mut Document, budget: &mut Budget, depth: usize) -> Result<Node, Diagnostic> {
    let (mut entries, mut key) = (Vec::new(), None);
    while let Some(element) = document.next_child()? {
        if element.name() == "key" {
            key = Some(document.text()?);
        } else {
            let key =
                key.take().ok_or_else(|| document.fault("expected a <key> before this value; correct the <dict>"))?;
            entries.push((key.into(), value(document, &element, budget, depth + 1)?));
        }
    }
    Ok(Node::Map(entries.into()))
}

fn array(document: &mut Document, budget: &mut Budget, depth: usize) -> Result<Node, Diagnostic> {
    let mut items = Vec::new();
    while let Some(element) = document.next_child()? {
        items.push(value(document, &element, budget, depth + 1)?);
    }
    Ok(Node::List(items.into()))
}
