//! Reading the value of an option from a word.

use super::{Diagnostic, Size, fault};

/// A value that a flag or a config key gives as one word. The error says what was expected.
pub(crate) trait Word: Sized {
    const CHOICES: &'static [&'static str] = &[];
    fn from_word(word: &str) -> Result<Self, Diagnostic>;
}

impl Word for Size {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let (w, h) = word.split_once(['x', 'X', ',']).unwrap_or((word, word));
        let size = w.trim().parse().and_then(|w| Ok(Self::new(w, h.trim().parse()?)));
        size.map_err(|_| fault!("expected a size like 2048 or 2048x1024, found `{word}`"))
    }
}

macro_rules! parsed_word {
    ($($type:ty: $expected:literal,)+) => {$(
        impl Word for $type {
            fn from_word(word: &str) -> Result<Self, Diagnostic> {
                word.parse().map_err(|_| fault!("expected {}, found `{word}`", $expected))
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
