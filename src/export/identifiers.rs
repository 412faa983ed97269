//! Turns the names of sprites into identifiers. They are ASCII, since compilers differ on other letters.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Joins the words of a name, each with a capital: `hero/run_1` gives `HeroRun1`.
pub(super) fn pascal_case(name: &str) -> String {
    let mut identifier = String::new();
    let mut starts_word = true;
    let has_letters = name.contains(char::is_alphanumeric);
    for c in name.nfd() {
        let is_accent = is_combining_mark(c) && identifier.ends_with(|c: char| c.is_ascii_alphabetic()) && !starts_word;
        if c.is_ascii_alphanumeric() {
            // Keeps `1_2` apart from `12`, and a digit from the front.
            if starts_word && c.is_ascii_digit() && !identifier.ends_with(|c: char| c.is_ascii_alphabetic()) {
                identifier.push('_');
            }
            identifier.push(if starts_word { c.to_ascii_uppercase() } else { c });
        } else if !is_accent && (!c.is_ascii() || !has_letters) {
            identifier += &format!("U{:04X}", c as u32);
        }
        starts_word = !c.is_ascii_alphanumeric() && !is_accent;
    }
    if identifier.is_empty() { "Png".to_owned() } else { identifier }
}

/// Writes the words of a name in capitals: `hero/run-1` gives `HERO_RUN_1`. The result may start with a digit.
///
/// There are never two underscores in a row, since C++ reserves such names.
pub(super) fn capitals(name: &str) -> String {
    let has_letters = name.contains(char::is_alphanumeric);
    let mut words = Vec::new();
    let mut word = String::new();
    for c in name.nfd() {
        if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_uppercase());
        } else if !is_combining_mark(c) || word.is_empty() {
            words.push(std::mem::take(&mut word));
            if !c.is_ascii() || !has_letters {
                words.push(format!("U{:04X}", c as u32));
            }
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    if words.is_empty() { "PNG".to_owned() } else { words.join("_") }
}

/// Adds an underscore to an identifier that is one of the `reserved` words, which have spaces between them.
pub(super) fn avoiding(reserved: &str, identifier: String) -> String {
    if reserved.split(' ').any(|word| word == identifier) { identifier + "_" } else { identifier }
}
