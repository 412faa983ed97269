//! Reading the value of an option from a word.

use super::{Diagnostic, Size, diagnostic};

/// A value that a flag or a config key gives as one word. The error says what was expected.
pub(crate) trait FromWord: Sized {
    /// Every word that is allowed, if the type has a fixed list of them.
    const CHOICES: &'static [&'static str] = &[];
    fn from_word(word: &str) -> Result<Self, Diagnostic>;
}

impl FromWord for Size {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let (w, h) = word.split_once(['x', 'X', ',']).unwrap_or((word, word));
        match (w.trim().parse(), h.trim().parse()) {
            (Ok(w), Ok(h)) => Ok(Self::new(w, h)),
            _ => Err(diagnostic!(InvalidValue, "expected a size like 2048 or 2048x1024, found `{word}`")),
        }
    }
}

/// Implements [`FromWord`] for types that `str::parse` reads, each with what its error says was expected.
macro_rules! parsed_word {
    ($($type:ty: $expected:literal,)+) => {$(
        impl FromWord for $type {
            fn from_word(word: &str) -> Result<Self, Diagnostic> {
                word.parse().map_err(|_| diagnostic!(InvalidValue, "expected {}, found `{word}`", $expected))
            }
        }
    )+};
}

parsed_word! {
    bool: "true or false",
    u8: "a whole number from 0 to 255",
    u32: "a whole number, 0 or more",
    f64: "a number",
}
