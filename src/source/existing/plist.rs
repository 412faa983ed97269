//! An XML property list to a tree of values.

use super::tree::{Budget, Node};
use super::xml::{Document, Element};

/// The one value inside `<plist>`.
pub(super) fn read(document: &mut Document) -> Result<Node, String> {
    let root = document.next_child()?.ok_or_else(|| document.fault("the plist is empty; export it again"))?;
    let root = value(document, &root, &mut Budget::default(), 0)?;
    document.next_child()?.map_or(Ok(root), |_| Err(document.fault("the plist holds a second value; split the file")))
}

fn value(document: &mut Document, element: &Element, budget: &mut Budget, depth: usize) -> Result<Node, String> {
    budget.spend(depth).map_err(|cause| document.fault(cause + "; split it"))?;
    Ok(match element.name() {
        "dict" => {
            let mut entries = Vec::new();
            while let Some(key) = document.next_child()? {
                let name = (key.name() == "key").then(|| document.text()).transpose()?;
                let (name, element) =
                    name.zip(document.next_child()?)
                        .filter(|(_, element)| element.name() != "key")
                        .ok_or_else(|| document.fault("expected a <key> and then its value; correct the <dict>"))?;
                entries.push((name.into(), value(document, &element, budget, depth + 1)?));
            }
            Node::Map(entries.into())
        }
        "array" => {
            let mut items = Vec::new();
            while let Some(element) = document.next_child()? {
                items.push(value(document, &element, budget, depth + 1)?);
            }
            Node::List(items.into())
        }
        name @ ("true" | "false") => document.leave().map(|()| Node::Flag(name == "true"))?,
        // Numbers too, which are parsed when they are asked for.
        _ => Node::Text(document.text()?.into()),
    })
}
