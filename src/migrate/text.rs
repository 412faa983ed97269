//! Formats strings, lists and comments for the text of a config.

use crate::config::escape_glob;
use crate::model::{Code, Diagnostic, Spelling};

/// The width at which comments and lists are wrapped.
const LINE_WIDTH: usize = 120;

/// A text as a TOML string, in quotes and with escapes.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

/// A relative path as a config writes it. A leading `~` gets a `./`, so that it stays a plain name.
pub(super) fn config_path(path: &str) -> String {
    match path {
        "" => ".".to_owned(),
        _ if path.starts_with('~') => format!("./{path}"),
        _ => path.to_owned(),
    }
}

/// A glob for one path. What a glob cannot spell, such as `\`, becomes a class without ASCII's letters, digits and `_-.`.
pub(super) fn exact_glob(path: &str) -> String {
    let glob = escape_glob(path);
    let between_question_marks: Vec<String> = glob.split("[?]").map(|part| part.replace('?', "[!]-z -[]")).collect();
    between_question_marks.join("[?]")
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

/// What a diagnostic says is wrong, for a comment in the config. Options are spelt as keys.
///
/// Its place is left out, since that is in a trial config. So is its fix, which is about options that the user never
/// set.
pub(super) fn cause_without_fix(fault: &Diagnostic) -> String {
    let message = Diagnostic::new(Code::NotCarriedOver, fault.cause()).spelt(&Spelling::KEYS).message();
    message.split(';').next().unwrap_or_default().to_owned()
}
