//! The borders of a nine-slice, as users write them.

use super::{Diagnostic, FromWord, NineSlice, diagnostic};

/// The value of the option or the rule's key `nine-slice`. It is empty for `none`, which removes a sprite's borders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Borders(pub Option<NineSlice>);

impl FromWord for Borders {
    /// Reads `none`, one number for all sides, four numbers, or four pairs such as `left=2`.
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let wrong_form = || {
            let forms = "one border for all sides, [left, top, right, bottom], a table of these four, or none";
            diagnostic!(InvalidValue, "expected {forms}")
        };
        let items: Vec<&str> = word.split(',').map(str::trim).collect();
        let named = |side: &str| items.iter().find_map(|item| item.strip_prefix(side)?.strip_prefix('='));
        let sides = match items[..] {
            [none] if none.eq_ignore_ascii_case("none") => return Ok(Self(None)),
            [_, _, _, _] if word.contains('=') => ["left", "top", "right", "bottom"].map(named),
            [all] if !word.contains('=') => [Some(all); 4],
            [left, top, right, bottom] => [left, top, right, bottom].map(Some),
            _ => return Err(wrong_form()),
        };
        let [left, top, right, bottom] = sides.map(|side| u32::from_word(side.ok_or_else(wrong_form)?));
        Ok(Self(Some(NineSlice { left: left?, top: top?, right: right?, bottom: bottom? })))
    }
}
