//! Parses the numbers that a data file writes as text, and converts numbers to whole pixels within the limits.

use super::field::FieldError;
use super::raw::Pair;
use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// Parses the first `N` numbers between commas in the text of the field `key`. Braces, as in a plist's
/// `{{1,2},{3,4}}`, are skipped.
pub(super) fn parse_numbers<const N: usize>(key: &str, text: &str) -> Result<[f64; N], FieldError> {
    let error = || {
        let expected = if N == 1 { "a number".to_owned() } else { format!("{N} numbers between commas") };
        FieldError::new(format!("`{key}` is {}", quoted(text)), format!("expected {expected}"))
    };
    let mut parts = text.split(',').map(|part| part.trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}'));
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        *number = parts.next().and_then(|part| part.parse().ok()).ok_or_else(error)?;
    }
    Ok(numbers)
}

/// Parses the text of the field `key` as one number.
pub(super) fn parse_number(key: &str, text: &str) -> Result<f64, FieldError> {
    let [number] = parse_numbers(key, text)?;
    Ok(number)
}

/// Converts a point, which may be negative, to whole pixels. `what` names it in the error if it is past the limit.
pub(super) fn checked_point(what: &str, point: Pair) -> Result<[i64; 2], Diagnostic> {
    whole_pixels(what, point, -f64::from(limits::IMAGE_SIDE))
}

/// Converts two lengths to whole pixels. `what` names them in the error if one is negative or past the limit.
pub(super) fn checked_lengths(what: &str, lengths: Pair) -> Result<[u32; 2], Diagnostic> {
    Ok(whole_pixels(what, lengths, 0.0)?.map(|length| length as u32))
}

/// Rounds two numbers down, as PixiJS does. Fails unless both are between `min` and the limit on an image's side.
fn whole_pixels(what: &str, pair: Pair, min: f64) -> Result<[i64; 2], Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if pair.iter().all(|value| (min..=f64::from(limit)).contains(value)) {
        return Ok(pair.map(|value| value.floor() as i64));
    }
    let [x, y] = pair.map(format_number);
    Err(diagnostic!(InvalidDataFile, "its {what} is {x}, {y}; expected numbers from {min} to the limit of {limit}"))
}

/// Writes a number for a message or a name: never with hundreds of digits, and never as `-0`.
pub(super) fn format_number(value: f64) -> String {
    if value.abs() < 1e15 { format!("{}", value + 0.0) } else { format!("{value:e}") }
}
