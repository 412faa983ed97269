//! Formats strings, lists and comments for the text of a config.

/// The width at which comments and lists are wrapped.
const LINE_WIDTH: usize = 120;

/// A text as a TOML string, in quotes and with escapes.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

/// Texts as a TOML list of strings. A long list gets a line for each.
pub(super) fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<String> = items.iter().map(|item| quoted(item.as_ref())).collect();
    let line = items.join(", ");
    if line.len() <= LINE_WIDTH - 20 { format!("[{line}]") } else { format!("[\n    {},\n]", items.join(",\n    ")) }
}

/// Any text as wrapped lines of TOML comment. If it is a list item, `- …`, the lines after the first are indented.
pub(super) fn comment(text: &str) -> String {
    let mut lines = String::new();
    let mut line = String::from("#");
    for word in text.split(' ') {
        if line.len() > 3 && line.len() + word.len() >= LINE_WIDTH {
            lines += &format!("{line}\n");
            line = if text.starts_with("- ") { "#  " } else { "#" }.to_owned();
        }
        line.push(' ');
        for c in word.chars() {
            if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
        }
    }
    format!("{lines}{line}\n")
}

/// The first name that is free, among `stem` and then `stem` with the separator and a number from 2 on.
pub(super) fn first_free(stem: &str, separator: &str, is_free: impl Fn(&str) -> bool) -> String {
    let mut name = stem.to_owned();
    let mut number = 1;
    while !is_free(&name) {
        number += 1;
        name = format!("{stem}{separator}{number}");
    }
    name
}
