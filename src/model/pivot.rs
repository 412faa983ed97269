//! Pivots, and how users write them.

use std::str::FromStr;

use super::{Diagnostic, Error, FromWord, diagnostic};
use crate::support::wording::suggestion;

/// The point of the untrimmed image that a game places, turns and scales a sprite around.
///
/// ```
/// use atlasmith::Pivot;
/// assert_eq!("bottom-center".parse::<Pivot>()?, Pivot::Fraction(0.5, 1.0));
/// assert_eq!("12px,30px".parse::<Pivot>()?, Pivot::Pixels(12.0, 30.0));
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pivot {
    /// Fractions of the width and the height, from the top left corner.
    Fraction(f64, f64),
    /// Pixels of the source, from the top left corner.
    Pixels(f64, f64),
    /// No pivot, even if the art, an option or an earlier rule has set one.
    None,
}

/// The pivots that have names, each with its fractions of the width and the height.
const NAMED_PIVOTS: [(&str, f64, f64); 13] = [
    ("top-left", 0.0, 0.0),
    ("top-center", 0.5, 0.0),
    ("top-right", 1.0, 0.0),
    ("center-left", 0.0, 0.5),
    ("center", 0.5, 0.5),
    ("center-right", 1.0, 0.5),
    ("bottom-left", 0.0, 1.0),
    ("bottom-center", 0.5, 1.0),
    ("bottom-right", 1.0, 1.0),
    ("top", 0.5, 0.0),
    ("left", 0.0, 0.5),
    ("right", 1.0, 0.5),
    ("bottom", 0.5, 1.0),
];

impl Pivot {
    /// Fails if a coordinate is implausibly large, or not a number.
    pub(crate) fn check(self) -> Result<(), Diagnostic> {
        let (x, y, limit) = match self {
            Self::Fraction(x, y) => (x, y, 100.0),
            Self::Pixels(x, y) => (x, y, 1e6),
            Self::None => return Ok(()),
        };
        if x.abs() <= limit && y.abs() <= limit {
            return Ok(());
        }
        let hint = self.meant_as_pixels().map(|pixels| format!("; for pixels, write {pixels}")).unwrap_or_default();
        Err(diagnostic!(InvalidValue, "expected fractions up to 100 or pixels up to 1000000px, found {x},{y}{hint}"))
    }

    /// The same numbers written as pixels, if they are fractions so far outside the image that pixels are likelier.
    pub(crate) fn meant_as_pixels(self) -> Option<String> {
        let Self::Fraction(x, y) = self else { return None };
        let distance = x.abs().max(y.abs());
        let are_whole = x.fract() == 0.0 && y.fract() == 0.0;
        (distance > 2.0 || (distance == 2.0 && are_whole)).then(|| format!("{x}px,{y}px"))
    }
}

impl FromWord for Pivot {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        if word.eq_ignore_ascii_case("none") {
            return Ok(Self::None);
        }
        if let Some(&(_, x, y)) = NAMED_PIVOTS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word)) {
            return Ok(Self::Fraction(x, y));
        }
        let pivot = if let Some((x, y)) = parse_pair("px", word) {
            Self::Pixels(x, y)
        } else if let Some((x, y)) = parse_pair("", word) {
            Self::Fraction(x, y)
        } else {
            let expected = "expected a place like center, fractions like 0.5,1, pixels like 12px,30px, or none";
            let hint = suggestion(word, NAMED_PIVOTS.map(|(name, ..)| name));
            return Err(diagnostic!(InvalidValue, "{expected}, found `{word}`{hint}"));
        };
        pivot.check()?;
        Ok(pivot)
    }
}

/// Reads two numbers around a comma, each followed by `unit`.
fn parse_pair(unit: &str, word: &str) -> Option<(f64, f64)> {
    let number = |text: &str| text.trim().strip_suffix(unit)?.trim().parse().ok();
    let (x, y) = word.split_once(',')?;
    Some((number(x)?, number(y)?))
}

impl FromStr for Pivot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_word(text).map_err(|cause| Error::of_option("pivot", cause))
    }
}
