//! The XML of a `.tps` since TexturePacker 3, as a tree of values. It is no property list.

use serde_json::{Map, Value};

use crate::import::xml::{Document, Element};
use crate::model::Diagnostic;

/// Keys in a row share the value that follows. Each gets a copy of one that is no longer than this.
const COPIED_BYTES: usize = 60;
/// For a longer value they become one key, joined by this, which XML cannot hold.
pub(super) const KEY_SEPARATOR: &str = "\0";

pub(super) fn read(text: &str) -> Result<Value, Diagnostic> {
    let mut document = Document::new(text);
    for expected in ["data", "struct"] {
        if document.next_child()?.is_none_or(|element| element.name() != expected) {
            return Err("expected <data> with a <struct>; name a project that TexturePacker has saved".into());
        }
    }
    let settings = object(&mut document)?;
    document.leave()?;
    document.finish()?;
    Ok(settings)
}

fn value(document: &mut Document, element: &Element) -> Result<Value, Diagnostic> {
    match element.name() {
        "struct" | "map" | "QSize" => object(document),
        "array" => {
            let mut items = Vec::new();
            while let Some(item) = document.next_child()? {
                items.push(value(document, &item)?);
            }
            Ok(Value::Array(items))
        }
        "string" | "filename" => document.text().map(Value::String),
        "int" | "uint" | "double" | "float" | "enum" | "point_f" | "rect" => Ok(document.text()?.trim().into()),
        name => {
            document.leave()?;
            Ok(name.parse().map_or_else(|_| format!("<{name}>").into(), Value::Bool))
        }
    }
}

fn object(document: &mut Document) -> Result<Value, Diagnostic> {
    let (mut entries, mut keys) = (Map::new(), Vec::new());
    while let Some(element) = document.next_child()? {
        if element.name() == "key" {
            keys.push(document.text()?);
        } else if keys.is_empty() {
            return Err(document.fault("expected a <key> before this value; correct it, or save the project again"));
        } else {
            let (value, mut keys) = (value(document, &element)?, std::mem::take(&mut keys));
            if keys.len() > 1 && value.to_string().len() > COPIED_BYTES {
                keys = vec![keys.join(KEY_SEPARATOR)];
            }
            let last = keys.pop().expect("there is a key");
            let count = entries.len() + keys.len() + 1;
            entries.extend(keys.into_iter().map(|key| (key, value.clone())));
            entries.insert(last, value);
            if entries.len() < count {
                return Err(document.fault("this value's key is given twice; remove one"));
            }
        }
    }
    if !keys.is_empty() {
        return Err(document.fault("expected a value after the last <key>; correct it, or save the project again"));
    }
    Ok(Value::Object(entries))
}
