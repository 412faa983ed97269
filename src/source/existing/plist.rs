//! An XML property list to a tree of values.

use super::tree::{Budget, Node};
use super::xml::{Document, Element};
use crate::model::Diagnostic;

/// The one value inside `<plist>`.
pub(super) fn read(document: &mut Document) -> Result<Node, Diagnostic> {
    let root = document.next_child()?.ok_or_else(|| document.fault("the plist is empty; export it again"))?;
    let root = value(document, &root, &mut Budget::default(), 0)?;
    if document.next_child()?.is_some() {
        return Err(document.fault("the plist holds a second value; split the file"));
    }
    Ok(root)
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

fn dict(document: &mut Document, budget: &mut Budget, depth: usize) -> Result<Node, Diagnostic> {
    let mut entries = Vec::new();
    while let Some(key) = document.next_child()? {
        let name = if key.name() == "key" { Some(document.text()?) } else { None };
        match (name, document.next_child()?) {
            (Some(name), Some(element)) if element.name() != "key" => {
                entries.push((name.into(), value(document, &element, budget, depth + 1)?));
            }
            _ => return Err(document.fault("expected a <key> and then its value; correct the <dict>")),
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
