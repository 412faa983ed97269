//! The colour that stands for transparency in art on a solid background.

use super::{ALPHA, COLOUR, Diagnostic, FromWord, Image, Pixel, diagnostic};

/// Which colour of an image becomes transparent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorKey {
    /// No colour does.
    None,
    /// The colour of the top left pixel, unless that is transparent already.
    Corner,
    /// The colour with exactly this red, green and blue.
    Rgb(u8, u8, u8),
}

impl ColorKey {
    /// Makes the pixels of this colour transparent.
    pub(crate) fn apply(self, image: &mut Image) {
        let key = match (self, image.pixels.first()) {
            (Self::Rgb(red, green, blue), _) => Pixel::from_ne_bytes([red, green, blue, 0]),
            (Self::Corner, Some(&corner)) if corner & ALPHA != 0 => corner & COLOUR,
            _ => return,
        };
        for pixel in &mut image.pixels {
            *pixel = if *pixel & COLOUR == key { 0 } else { *pixel };
        }
    }
}

impl FromWord for ColorKey {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        // A shell takes `#` for the start of a comment, so it may be left out.
        let digits = word.strip_prefix('#').unwrap_or(word);
        match (word.to_ascii_lowercase().as_str(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
            ("none" | "false", _) => Ok(Self::None),
            ("corner", _) => Ok(Self::Corner),
            (_, Ok([_, red, green, blue])) if digits.len() == 6 && !digits.starts_with('+') => {
                Ok(Self::Rgb(red, green, blue))
            }
            _ => Err(diagnostic!(InvalidValue, "expected a colour like \"#ff00ff\", corner or none, found `{word}`")),
        }
    }
}
