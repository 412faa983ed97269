//! Converts between a text and its spelling as a YAML scalar, with quotes, escapes and folded lines.

use std::fmt::Write;
use std::str::Chars;

/// The words that some readers of YAML take for a boolean or for null, in any case of letters.
const RESERVED_WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// Spells `text` as a scalar. It is without quotes only where no reader of YAML could take it for anything else.
pub(in crate::export::formats::unity) fn literal(text: &str) -> String {
    if !needs_quotes(text) {
        return text.to_owned();
    }
    let mut out = String::from('"');
    for c in text.chars() {
        // Writing to a string cannot fail.
        let _ = match c {
            '"' | '\\' => write!(out, "\\{c}"),
            ' '..='~' => out.write_char(c),
            ..='\u{ffff}' => write!(out, "\\u{:04X}", c as u32),
            _ => write!(out, "\\U{:08X}", c as u32),
        };
    }
    out + "\""
}

fn needs_quotes(text: &str) -> bool {
    let is_reserved = RESERVED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./ @()+".contains(c));
    let starts_as_name = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    is_reserved || !is_plain || !starts_as_name || text.ends_with(' ')
}

/// The text that a scalar stands for, given the scalar as it is `written`.
pub(in crate::export::formats::unity) fn unquoted(written: &str) -> String {
    let Some(end) = closing_quote(written) else {
        let before_comment = written.split(" #").next().unwrap_or_default();
        return unfolded(before_comment.trim_end(), false);
    };
    let inside = &written[1..end];
    if written.starts_with('\'') {
        unfolded(inside, false).replace("''", "'")
    } else {
        unescaped(&unfolded(inside, true))
    }
}

/// Joins the lines of a scalar as YAML does: a line break becomes a space, and an empty line becomes a line break.
///
/// If the scalar `has_escapes`, a `\` at the end of a line joins it to the next without a space.
fn unfolded(text: &str, has_escapes: bool) -> String {
    let mut lines = text.split('\n').peekable();
    let mut out = lines.next().unwrap_or_default().to_owned();
    let mut empty_lines = 0;
    while let Some(line) = lines.next() {
        if line.trim().is_empty() && lines.peek().is_some() {
            empty_lines += 1;
            continue;
        }
        if has_escapes && ends_with_lone_backslash(&out) {
            out.pop();
        } else {
            out.truncate(out.trim_end_matches(' ').len());
            if empty_lines == 0 {
                out.push(' ');
            }
        }
        out.extend(std::iter::repeat_n('\n', empty_lines));
        empty_lines = 0;
        out.push_str(line.trim_start_matches(' '));
    }
    out
}

/// Whether `text` ends with a `\` that is not itself escaped.
fn ends_with_lone_backslash(text: &str) -> bool {
    text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// Replaces the escapes of a scalar in double quotes by the characters that they stand for.
fn unescaped(text: &str) -> String {
    // The result is collected as units of UTF-16, since a character may be written as two escapes.
    let mut units = Vec::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let code = if c == '\\' { read_escape(&mut chars) } else { c as u32 };
        match char::from_u32(code) {
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    String::from_utf16_lossy(&units)
}

/// Reads what follows a `\`, and returns the code point or the surrogate that it stands for.
fn read_escape(chars: &mut Chars) -> u32 {
    match chars.next().unwrap_or('\\') {
        'x' => read_hex(chars, 2),
        'u' => read_hex(chars, 4),
        'U' => read_hex(chars, 8),
        '0' => 0x00,
        'a' => 0x07,
        'b' => 0x08,
        't' => 0x09,
        'n' => 0x0a,
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => 0x0d,
        'e' => 0x1b,
        'N' => 0x85,
        '_' => 0xa0,
        'L' => 0x2028,
        'P' => 0x2029,
        other => other as u32,
    }
}

/// Reads a number of `count` hex digits. It is 0 if they are not such digits.
fn read_hex(chars: &mut Chars, count: usize) -> u32 {
    let digits: String = chars.take(count).collect();
    u32::from_str_radix(&digits, 16).unwrap_or(0)
}

/// The single or double quote that `text` starts with, if it does.
pub(super) fn opening_quote(text: &str) -> Option<u8> {
    text.bytes().next().filter(|byte| b"'\"".contains(byte))
}

/// The offset of the quote that closes the one that `text` starts with.
pub(super) fn closing_quote(text: &str) -> Option<usize> {
    let quote = opening_quote(text)?;
    find_quote(&text[1..], quote).map(|offset| offset + 1)
}

/// The offset of the first `quote` in `text` that is not escaped. The escapes are `\"` and `''`.
pub(super) fn find_quote(text: &str, quote: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut offset = 0;
    while offset < bytes.len() {
        match (quote, &bytes[offset..]) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => offset += 2,
            _ if bytes[offset] == quote => return Some(offset),
            _ => offset += 1,
        }
    }
    None
}
