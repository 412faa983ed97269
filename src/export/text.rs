//! Helpers for writing text, which several formats use.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// The first line of an XML file.
pub(super) const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// Runs `write` on an empty string, and returns that string.
pub(super) fn rendered(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("writing to a string cannot fail");
    text
}

/// Pixels as a fraction of a side, rounded to nine places. That many give the pixel back on the largest sprite.
pub(super) fn fraction(pixels: f64, side: u32) -> f64 {
    // Adding zero turns -0 into 0.
    (pixels / f64::from(side) * 1e9).round() / 1e9 + 0.0
}

/// A file name as a relative URL. Only what would change its meaning is escaped, since browsers escape the rest.
pub(super) fn relative_url(file: &str) -> String {
    let escaped = file.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
    match escaped.strip_prefix(' ') {
        Some(rest) => format!("%20{rest}"),
        None => escaped,
    }
}

/// Why XML cannot hold a name, if it cannot.
/// Tabs and line breaks have escapes, but not every engine's parser keeps them.
pub(super) fn xml_unsupported_reason(name: &str) -> Option<&'static str> {
    name.contains(|c| matches!(c, '\0'..' ' | '\u{fffe}' | '\u{ffff}')).then_some("it holds a control character")
}

/// Custom data as a JSON object on one line.
pub(super) fn json_object(data: &BTreeMap<String, String>) -> String {
    let entries: Vec<String> =
        data.iter().map(|(key, value)| format!("{}: {}", json_string(key), json_string(value))).collect();
    format!("{{ {} }}", entries.join(", "))
}

/// Numbers with commas between them.
pub(super) fn number_list(numbers: impl IntoIterator<Item = f64>) -> String {
    rendered(|out| separated(out, ", ", numbers, |out, number| write!(out, "{number}")))
}

/// A string as a JSON literal.
pub(super) fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Prints a string as a literal of C. Protobuf's text format has the same escapes.
pub(super) struct CLiteral<'a>(pub &'a str);

impl fmt::Display for CLiteral<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for byte in self.0.bytes() {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                // Two question marks can start a trigraph, and compilers differ on the encoding of a file.
                b'?' | ..b' ' | 0x7f.. => write!(f, "\\{byte:03o}")?,
                _ => f.write_char(char::from(byte))?,
            }
        }
        f.write_char('"')
    }
}

/// Writes each item with `write`, and `separator` between two.
pub(super) fn separated<T>(
    out: &mut String,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T) -> fmt::Result,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(separator);
        }
        write(out, item)?;
    }
    Ok(())
}
