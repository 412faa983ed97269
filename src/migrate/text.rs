//! The pieces of a config's text.

const LINE_WIDTH: usize = 120;

/// As a TOML string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

/// As a TOML list of strings, with a line for each if they are long.
pub(super) fn list(items: &[impl AsRef<str>]) -> String {
    let items = Vec::from_iter(items.iter().map(|item| quoted(item.as_ref())));
    let line = items.join(", ");
    if line.len() <= LINE_WIDTH - 20 { format!("[{line}]") } else { format!("[\n    {},\n]", items.join(",\n    ")) }
}

/// Lines of comment, whatever the text holds. Those after the first of an item `- …` are indented.
pub(super) fn comment(text: &str) -> String {
    let (mut lines, mut line) = (String::new(), String::from("#"));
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

/// `stem`, or else `stem` with the separator and a number from 2 on.
pub(super) fn first_free(stem: &str, separator: &str, is_free: impl Fn(&str) -> bool) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while !is_free(&name) {
        number += 1;
        name = format!("{stem}{separator}{number}");
    }
    name
}
