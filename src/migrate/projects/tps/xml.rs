//! Reads the XML of a `.tps` since TexturePacker 3 into a tree of values. It looks like a property list, but is none.

use serde_json::{Map, Value};

use crate::import::xml::XmlCursor;
use crate::model::{Diagnostic, diagnostic};
use crate::support::xml::StartTag;

/// The longest value that is copied for each key, where several keys in a row share the value that follows.
const COPIED_BYTES: usize = 60;
/// What joins the keys that share a longer value into one key. XML cannot hold this character.
pub(super) const KEY_SEPARATOR: &str = "\0";

/// Reads the whole text, and returns the project's settings as an object.
pub(super) fn read(text: &str) -> Result<Value, Diagnostic> {
    let mut document = XmlCursor::new(text);
    for expected in ["data", "struct"] {
        if document.next_child()?.is_none_or(|element| element.name() != expected) {
            return Err(diagnostic!(
                InvalidProject,
                "expected <data> with a <struct>; name a project that TexturePacker has saved"
            ));
        }
    }
    let settings = object(&mut document)?;
    document.leave()?;
    document.finish()?;
    Ok(settings)
}

/// Reads the content of an element that has just been opened. Numbers stay text.
fn value(document: &mut XmlCursor, element: &StartTag) -> Result<Value, Diagnostic> {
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
            // `<true/>` and `<false/>` are booleans. An unknown element becomes its tag, for a message to show.
            document.leave()?;
            Ok(name.parse().map_or_else(|_| format!("<{name}>").into(), Value::Bool))
        }
    }
}

/// Reads the keys and values of the open element, up to its end.
fn object(document: &mut XmlCursor) -> Result<Value, Diagnostic> {
    let mut entries = Map::new();
    // The keys that wait for their value.
    let mut keys = Vec::new();
    while let Some(element) = document.next_value(|key| keys.push(key))? {
        if keys.is_empty() {
            return Err(fault(document, "expected a <key> before this value; correct it, or save the project again"));
        }
        let value = value(document, &element)?;
        if keys.len() > 1 && value.to_string().len() > COPIED_BYTES {
            keys = vec![keys.join(KEY_SEPARATOR)];
        }
        let expected_count = entries.len() + keys.len();
        let last_key = keys.pop().expect("there is a key");
        entries.extend(keys.drain(..).map(|key| (key, value.clone())));
        entries.insert(last_key, value);
        if entries.len() < expected_count {
            return Err(fault(document, "this value's key is given twice; remove one"));
        }
    }
    if !keys.is_empty() {
        return Err(fault(document, "expected a value after the last <key>; correct it, or save the project again"));
    }
    Ok(Value::Object(entries))
}

/// An error at the line that the document has been read to.
fn fault(document: &XmlCursor, cause: &str) -> Diagnostic {
    document.locate(diagnostic!(InvalidProject, "{cause}"))
}
