//! Phrases that many messages share.

/// Lists the first three names and counts the rest, as in "a, b, c and 4 more".
pub(crate) fn first_few(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = names.iter().take(3).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number with its noun in the singular or the plural, as in "1 page" and "2 pages".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from a file as a message shows it: in backticks, and cut short.
pub(crate) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(120)];
    format!("`{}{}`", shown.replace('\n', "\\n"), if shown.len() < text.len() { "..." } else { "" })
}

/// The words "; did you mean `x`?" for the candidate nearest to `word`, or an empty text if none is near.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let mut nearest = None;
    // A likeness is the sum of two measures from 0 to 1. A candidate is near if it has more than half of the most.
    let mut best_likeness = 1.0;
    for candidate in candidates {
        let lower = candidate.to_lowercase();
        let likeness = strsim::jaro(&word, &lower) + strsim::normalized_damerau_levenshtein(&word, &lower);
        if likeness > 1.0 && likeness >= best_likeness {
            nearest = Some(candidate);
            best_likeness = likeness;
        }
    }
    nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
