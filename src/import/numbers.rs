//! Numbers that a data file writes as text, and numbers as pixels.

use super::raw::Pair;
use crate::model::{Diagnostic, fault};
use crate::support::limits;
use crate::support::wording::quoted;

/// The first `N` numbers between commas, in the field `key`. Braces, as in a plist's `{{1,2},{3,4}}`, are skipped.
pub(super) fn numbers<const N: usize>(key: &str, text: &str) -> Result<[f64; N], Diagnostic> {
    if let Some(numbers) = parse_numbers(text) {
        return Ok(numbers);
    }
    let expected = if N == 1 { "a number".to_owned() } else { format!("{N} numbers between commas") };
    Err(fault!("`{key}` is {}; expected {expected}", quoted(text)))
}

fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let mut parts = text.split(',');
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        *number = parts.next()?.trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}').parse().ok()?;
    }
    Some(numbers)
}

/// As [`numbers`], for a field that holds one.
pub(super) fn number(key: &str, text: &str) -> Result<f64, Diagnostic> {
    let [number] = numbers(key, text)?;
    Ok(number)
}

pub(super) fn missing(key: &str) -> Diagnostic {
    fault!("`{key}` is missing; add it")
}

/// A place, which may lie before the corner. Fractions are rounded down, as PixiJS does.
pub(super) fn point(what: &str, pair: Pair) -> Result<[i64; 2], Diagnostic> {
    within(what, pair, -f64::from(limits::IMAGE_SIDE))
}

pub(super) fn lengths(what: &str, pair: Pair) -> Result<[u32; 2], Diagnostic> {
    Ok(within(what, pair, 0.0)?.map(|length| length as u32))
}

fn within(what: &str, pair: Pair, least: f64) -> Result<[i64; 2], Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if pair.iter().all(|value| (least..=f64::from(limit)).contains(value)) {
        return Ok(pair.map(|value| value.floor() as i64));
    }
    let [across, down] = pair.map(shown);
    Err(fault!("its {what} is {across}, {down}; expected numbers from {least} to the limit of {limit}"))
}

/// A number for a message: never hundreds of digits, and never `-0`.
pub(super) fn shown(value: f64) -> String {
    if value.abs() < 1e15 { format!("{}", value + 0.0) } else { format!("{value:e}") }
}
