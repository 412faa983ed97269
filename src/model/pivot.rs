//! Pivots, and how users write them.

use std::str::FromStr;

use super::{Error, ErrorKind, Word};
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
}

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
    pub(crate) fn check(self) -> Result<(), String> {
        let (x, y, limit) = match self {
            Self::Fraction(x, y) => (x, y, 100.0),
            Self::Pixels(x, y) => (x, y, 1e6),
        };
        if x.abs() <= limit && y.abs() <= limit {
            return Ok(());
        }
        Err(format!("expected fractions up to 100 or pixels up to 1000000px, found {x},{y}"))
    }
}

impl Word for Pivot {
    fn from_word(word: &str) -> Result<Self, String> {
        if let Some(&(_, x, y)) = NAMED_PIVOTS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word)) {
            return Ok(Self::Fraction(x, y));
        }
        let pair = |unit: &str| {
            let number = |text: &str| text.trim().strip_suffix(unit)?.trim().parse().ok();
            word.split_once(',').and_then(|(x, y)| number(x).zip(number(y)))
        };
        let pivot = pair("px").map(|(x, y)| Self::Pixels(x, y)).or_else(|| pair("").map(|(x, y)| Self::Fraction(x, y)));
        let pivot = pivot.ok_or_else(|| {
            let near = suggestion(word, NAMED_PIVOTS.map(|(name, ..)| name));
            format!("expected a place like center, fractions like 0.5,1 or pixels like 12px,30px, found `{word}`{near}")
        })?;
        pivot.check().map(|()| pivot)
    }
}

impl FromStr for Pivot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_word(text).map_err(|cause| Error::new(ErrorKind::Options, format!("pivot: {cause}")))
    }
}
