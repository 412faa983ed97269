//! Helpers for the names of sprites and files: their normal form, their parts, their order, and those that Windows
//! refuses.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// The characters, besides separators and control characters, that Windows allows in no file name.
pub(crate) const BARRED_ON_WINDOWS: [char; 7] = ['<', '>', ':', '"', '|', '?', '*'];

/// Puts a name in Unicode NFC, so that it is the same whichever file system stored it.
pub(crate) fn normalize(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

/// The form in which file names are compared: NFC and in lower case, since many file systems take names that differ
/// only in those respects for one file.
pub(crate) fn fold_case(name: &str) -> String {
    normalize(name).to_lowercase()
}

/// The name of the atlas, if this is the file name of a manifest: `ui` for `.ui.atlasmith`.
pub(crate) fn atlas_of_manifest(file_name: &str) -> Option<&str> {
    file_name.strip_prefix('.')?.strip_suffix(".atlasmith")
}

/// The file name of an atlas's manifest: `.ui.atlasmith` for `ui`.
pub(crate) fn manifest_of_atlas(atlas: &str) -> String {
    format!(".{atlas}.atlasmith")
}

/// The first folder of a relative path, if it has one: `hero` for `hero/run/1.png`.
pub(crate) fn top_folder(path: &str) -> Option<&str> {
    path.split_once('/').map(|(folder, _)| folder)
}

/// The name without this ending, if it has it in upper or lower case.
pub(crate) fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

/// Splits `icon@2x` into `icon` and 2.
pub(crate) fn split_scale(stem: &str) -> Option<(&str, f64)> {
    let (name, scale) = strip_ending(stem, "x")?.rsplit_once('@')?;
    Some((name, scale.parse().ok()?))
}

/// A name with `_2x` in place of each mark such as `@2x`, wherever that stands.
pub(crate) fn without_scale_marks(name: &str) -> String {
    let mut unmarked = name.to_owned();
    for (at, _) in name.match_indices('@') {
        let after = &name[at + 1..];
        let after_number = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        if after_number.len() < after.len() && after_number.starts_with('x') {
            unmarked.replace_range(at..=at, "_");
        }
    }
    unmarked
}

/// The name without `.png`, or none if it does not end so.
pub(crate) fn strip_png(name: &str) -> Option<&str> {
    strip_ending(name, ".png")
}

/// A name without `.png`, if it has that. Any other extension is part of the name, unless a file of that type gave it.
pub(crate) fn without_png(name: &str) -> &str {
    strip_png(name).unwrap_or(name)
}

/// Splits a file's name into what comes before its last dot and what comes after. Without a dot, the second is empty.
pub(crate) fn split_extension(name: &str) -> (&str, &str) {
    match name.bytes().rposition(|byte| byte == b'.') {
        Some(dot) => (&name[..dot], &name[dot + 1..]),
        None => (name, ""),
    }
}

/// The parts of a name that ends in a number: `hero/run_01` is `hero/run`, `_` and `01`.
#[derive(Clone, Copy)]
pub(crate) struct Numbered<'a> {
    pub name: &'a str,
    pub separator: &'a str,
    pub number: &'a str,
    /// A mark such as `@2x` after the number, or nothing.
    pub scale_mark: &'a str,
}

/// Splits off the number at the end of a stem, if there is one. It may be in brackets, as file managers write it,
/// and before a scale mark.
pub(crate) fn split_number(stem: &str) -> Option<Numbered<'_>> {
    let (stem, scale_mark) = stem.split_at(split_scale(stem).map_or(stem.len(), |(name, _)| name.len()));
    let (rest, bracket) = match stem.as_bytes().last()? {
        b')' => (&stem[..stem.len() - 1], "("),
        b']' => (&stem[..stem.len() - 1], "["),
        _ => (stem, ""),
    };
    let prefix = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    let name = prefix.strip_suffix(bracket)?.trim_end_matches(['_', '-', '/', ' ', '.']);
    let number = &rest[prefix.len()..];
    (!number.is_empty()).then(|| Numbered { name, separator: &prefix[name.len()..], number, scale_mark })
}

/// Whether Windows opens a device for this name, as it does for `NUL` in any folder and with any extension.
pub(crate) fn is_windows_device(file_name: &str) -> bool {
    let stem = file_name.split('.').next().unwrap_or(file_name).trim().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

/// Why this system cannot have a file or a folder of this name. Only Windows has such names.
pub(crate) fn reason_system_refuses(file_name: &str) -> Option<&'static str> {
    if !cfg!(windows) {
        None
    } else if is_windows_device(file_name) {
        Some("Windows keeps this name for a device")
    } else if file_name.contains(BARRED_ON_WINDOWS) {
        Some("Windows allows none of `<>:\"|?*` in a name")
    } else {
        file_name.ends_with(['.', ' ']).then_some("Windows drops a dot or a space at the end of a name")
    }
}

/// Compares runs of digits by value, so `run_2` comes before `run_10`. Only equal names compare equal.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    // Names in one folder share a long prefix. Skip it, up to the number that it may end in.
    let words = a.as_bytes().as_chunks::<8>().0.iter().zip(b.as_bytes().as_chunks().0);
    let mut same = 8 * words.take_while(|(x, y)| x == y).count();
    same += a.as_bytes()[same..].iter().zip(&b.as_bytes()[same..]).take_while(|(x, y)| x == y).count();
    let start = a.as_bytes()[..same].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |index| index + 1);
    let mut left = &a.as_bytes()[start..];
    let mut right = &b.as_bytes()[start..];
    while let (Some(x), Some(y)) = (left.first(), right.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let left_number = take_number(&mut left);
            let right_number = take_number(&mut right);
            (left_number.len(), left_number).cmp(&(right_number.len(), right_number))
        } else {
            left = &left[1..];
            right = &right[1..];
            x.cmp(y)
        };
        if order.is_ne() {
            return order;
        }
    }
    left.len().cmp(&right.len()).then_with(|| a.cmp(b))
}

/// Removes the leading digits from `text` and returns them without leading zeros.
fn take_number<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, rest) = text.split_at(length);
    *text = rest;
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    &digits[zeros..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_is_in_natural_order() {
        let sorted =
            ["", "1", "02", "2", "10", "a", "a01b", "a1b", "a1c", "a19", "a100", "a99999999999999999999999", "é"];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                assert_eq!(natural_order(a, b), i.cmp(&j), "{a} against {b}");
            }
        }
    }
}
