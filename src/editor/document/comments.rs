//! Puts back the comments that a change of the document has dropped along with their keys.

use std::collections::HashMap;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Adds each comment that `old` has and `new` lacks to `new`, on a line of its own where the two first differ.
pub(super) fn restore(old: &str, mut new: String) -> String {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for comment in comments(&new) {
        *counts.entry(comment).or_default() += 1;
    }
    let mut lost = String::new();
    for comment in comments(old) {
        match counts.get_mut(comment) {
            Some(count @ 1..) => *count -= 1,
            _ => lost += &format!("{comment}\n"),
        }
    }
    if !lost.is_empty() {
        let same_bytes = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
        // A line break inside a string is no token, so a comment cannot land there.
        let breaks = Source::new(&new).lex().filter(|token| token.kind() == TokenKind::Newline);
        let line_start = breaks.map(|token| token.span().end()).take_while(|&end| end <= same_bytes).last();
        new.insert_str(line_start.unwrap_or(0), &lost);
    }
    new
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| &text[token.span().start()..token.span().end()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_comments_return_where_their_key_was() {
        let old = "a = '#' # one\n# two\nb = [\n  1, # three\n]\nc = 3 # one\n";
        assert_eq!(restore(old, "a = '#' # one\nc = 3\n".into()), "a = '#' # one\n# two\n# three\n# one\nc = 3\n");
        assert_eq!(restore("a = '''\nx''' # one\n", "a = '''\ny'''\n".into()), "# one\na = '''\ny'''\n");
    }
}
