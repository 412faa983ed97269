//! The line ends of text files, which git and editors change between LF and CRLF.

/// The text with LF in place of every CRLF.
pub(crate) fn to_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// The line end that most lines of a text have.
pub(crate) fn usual(text: &str) -> &'static str {
    if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" }
}
