//! Matches paths against the globs of includes, excludes, rules and frames.

use std::collections::{BTreeSet, HashMap};

use glob::{MatchOptions, Pattern, PatternError};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::{Diagnostic, diagnostic};
use crate::support::names;

/// The most globs that the `{a,b}` groups of one glob may expand to.
const MOST_ALTERNATIVES: usize = 1000;
/// How many globs may share their prefix and suffix before further ones are indexed by the text between wildcards.
const MOST_WITH_SAME_AFFIXES: usize = 4;
const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// A set of globs for paths inside an input folder. Each has a number, by which a search says that it matches.
///
/// A glob that matches a folder matches all that is in it. The globs are indexed by the plain text before their first
/// wildcard and after their last, or else by text between wildcards, so a path is tried against only the few that could
/// match it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    /// The numbers of all globs by their text, since the name `btn[1].png` is meant to match itself.
    by_text: HashMap<String, Vec<usize>>,
    /// The globs that have wildcards, with their numbers, by a hash of their plain prefix and suffix.
    by_affixes: HashMap<u64, Vec<(Pattern, usize)>>,
    /// Every pair of the lengths of a prefix and a suffix that occurs in `by_affixes`.
    affix_lengths: BTreeSet<[usize; 2]>,
    /// The globs whose affixes are too common to tell them apart, such as `**/hero/*`, by a text that each match holds.
    by_infix: HashMap<Vec<u8>, Vec<(Pattern, usize)>>,
    /// The lengths of the keys of `by_infix`.
    infix_lengths: BTreeSet<usize>,
}

impl Globs {
    /// A set in which the number of each glob is its index in the list.
    pub fn new(globs: &[String]) -> Result<Self, Diagnostic> {
        let mut set = Self::default();
        for (index, glob) in globs.iter().enumerate() {
            set.add(glob, index)?;
        }
        Ok(set)
    }

    /// Adds a glob with this number, which other globs may have too. Fails if the glob is invalid.
    pub fn add(&mut self, glob: &str, number: usize) -> Result<(), Diagnostic> {
        let normalized = names::normalize(glob).replace('\\', "/");
        let normalized = normalized.trim_start_matches("./").trim_matches('/');
        let Some(alternatives) = expand_braces(normalized) else {
            return Err(diagnostic!(
                InvalidValue,
                "expected at most {MOST_ALTERNATIVES} alternatives in the glob `{glob}`"
            ));
        };
        // The name `{a,b}.png` matches itself too.
        if alternatives.len() > 1 {
            self.by_text.entry(normalized.to_owned()).or_default().push(number);
        }
        for alternative in alternatives {
            self.add_pattern(&alternative, number)
                .map_err(|cause| diagnostic!(InvalidValue, "expected a glob, found `{glob}`: {}", cause.msg))?;
            self.by_text.entry(alternative).or_default().push(number);
        }
        Ok(())
    }

    /// Adds a glob without `{a,b}` groups to `by_affixes` or `by_infix`, if it has wildcards.
    fn add_pattern(&mut self, glob: &str, number: usize) -> Result<(), PatternError> {
        let Some(first_wildcard) = glob.find(WILDCARDS) else { return Ok(()) };
        let last_wildcard = glob.rfind(WILDCARDS).unwrap_or(first_wildcard);
        // `open[.png` can only be the name of a file.
        if glob.contains('.') && !glob.contains(['*', '?']) && Pattern::new(glob).is_err() {
            return Ok(());
        }
        // `*.bak.png` is meant for every folder.
        let any_folder = if glob.starts_with('*') && !glob.contains('/') { "**/" } else { "" };
        let pattern = Pattern::new(&format!("{any_folder}{glob}"))?;

        let prefix = &glob[..first_wildcard];
        // The slash of `**/` can stand for nothing.
        let suffix = glob[last_wildcard + 1..].trim_start_matches('/');
        let affixes = hash_affixes(prefix.as_bytes(), suffix.as_bytes());
        let is_crowded = self.by_affixes.get(&affixes).is_some_and(|globs| globs.len() >= MOST_WITH_SAME_AFFIXES);
        let globs_with = |text: &&str| self.by_infix.get(text.as_bytes()).map_or(0, Vec::len);
        if is_crowded && let Some(infix) = plain_texts(glob).min_by_key(globs_with) {
            self.infix_lengths.insert(infix.len());
            self.by_infix.entry(infix.into()).or_default().push((pattern, number));
        } else {
            self.affix_lengths.insert([prefix.len(), suffix.len()]);
            self.by_affixes.entry(affixes).or_default().push((pattern, number));
        }
        Ok(())
    }

    /// Adds to `numbers` those of the globs that match `path` or a folder that holds it, in any order and perhaps
    /// twice.
    pub fn find(&self, path: &str, numbers: &mut Vec<usize>) {
        if self.by_text.is_empty() {
            return;
        }
        for (slash, _) in path.match_indices('/') {
            self.find_for_whole(&path[..slash], numbers);
        }
        self.find_for_whole(path, numbers);
    }

    /// Adds to `numbers` those of the globs that match the whole of `path`, and not just a folder that holds it.
    pub fn find_for_whole(&self, path: &str, numbers: &mut Vec<usize>) {
        if let Some(equal) = self.by_text.get(path) {
            numbers.extend(equal);
        }
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let bytes = path.as_bytes();
        let mut try_all = |candidates: Option<&Vec<(Pattern, usize)>>| {
            for (pattern, number) in candidates.into_iter().flatten() {
                if pattern.matches_with(path, options) {
                    numbers.push(*number);
                }
            }
        };
        for &[prefix_length, suffix_length] in &self.affix_lengths {
            if prefix_length + suffix_length > bytes.len() {
                continue;
            }
            let hash = hash_affixes(&bytes[..prefix_length], &bytes[bytes.len() - suffix_length..]);
            try_all(self.by_affixes.get(&hash));
        }
        for &length in &self.infix_lengths {
            for (start, infix) in bytes.windows(length).enumerate() {
                let is_first_time = |_: &_| !bytes.windows(length).take(start).any(|earlier| earlier == infix);
                try_all(self.by_infix.get(infix).filter(is_first_time));
            }
        }
    }
}

/// A glob that matches the literal `name`, whatever wildcards that holds.
///
/// A few characters cannot be escaped, and become `?`, so that the glob may match similar names too. They are control
/// characters, `\`, and the braces of a name that also has a comma.
pub(crate) fn escape_glob(name: &str) -> String {
    let has_comma = name.contains(',');
    let has_no_escape = |c: char| c.is_control() || c == '\\' || (has_comma && matches!(c, '{' | '}'));
    Pattern::escape(name).replace(has_no_escape, "?")
}

/// The runs of plain text that every match of a glob holds. They have no slash at their ends, since that of `**/` can
/// stand for nothing, and those among `[...]` classes are passed over.
fn plain_texts(glob: &str) -> impl Iterator<Item = &str> {
    let before_classes = glob.split_once('[').map_or(glob, |(before, _)| before);
    let after_classes = glob.rsplit_once(']').map_or("", |(_, after)| after);
    let texts = before_classes.split(WILDCARDS).chain(after_classes.split(WILDCARDS));
    texts.map(|text| text.trim_matches('/')).filter(|text| !text.is_empty())
}

fn hash_affixes(prefix: &[u8], suffix: &[u8]) -> u64 {
    xxh3_64_with_seed(suffix, xxh3_64(prefix))
}

/// Expands each `{a,b}` group of a glob into separate globs. Returns `None` if that gives too many.
fn expand_braces(glob: &str) -> Option<Vec<String>> {
    let mut pending = vec![glob.to_owned()];
    let mut expanded = Vec::new();
    while let Some(glob) = pending.pop() {
        match split_at_group(&glob) {
            Some((before, choices, after)) => {
                for choice in choices.split(',').take(MOST_ALTERNATIVES + 1) {
                    pending.push(format!("{before}{choice}{after}"));
                }
            }
            None => expanded.push(glob),
        }
        if pending.len() + expanded.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(expanded)
}

/// Splits a glob into the text before, inside and after the braces that close first, if those hold a comma.
fn split_at_group(glob: &str) -> Option<(&str, &str, &str)> {
    let (head, after) = glob.split_once('}')?;
    let (before, choices) = head.rsplit_once('{')?;
    choices.contains(',').then_some((before, choices, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(glob: &str, path: &str) -> bool {
        let mut found = Vec::new();
        Globs::new(&[glob.into()]).unwrap().find(path, &mut found);
        !found.is_empty()
    }

    /// Every text that is made of up to three of these pieces.
    fn triples(pieces: &[&str]) -> Vec<String> {
        let pieces = [pieces, &[""]].concat();
        let mut texts = Vec::new();
        for first in &pieces {
            for second in &pieces {
                texts.extend(pieces.iter().map(|third| format!("{first}{second}{third}")));
            }
        }
        texts
    }

    #[test]
    fn patterns_match_as_documented() {
        for (glob, path, expected) in [
            ("hero/**", "hero/run/1.png", true),
            ("hero/*.png", "hero/run/1.png", false),
            ("hero", "hero/run/1.png", true),
            ("hero/", "hero/1.png", true),
            ("hero", "heroine/1.png", false),
            ("hero\\*.png", "hero/1.png", true),
            ("*_old.png", "a/b/c_old.png", true),
            ("a.png", "b/a.png", false),
            ("**/a.png", "a.png", true),
            ("**", "a/b.png", true),
            ("{ui,icons}/?.png", "icons/é.png", true),
            ("{ui,icons}/?.png", "hero/a.png", false),
            ("e\u{301}.png", "é.png", true),
            ("btn[1].png", "btn[1].png", true),
            ("btn[1].png", "btn1.png", true),
            ("ui [old]", "ui [old]/a.png", true),
            ("{a,b}.png", "{a,b}.png", true),
            ("a/**/a", "a/a", true),
            ("./a.png", "a.png", true),
            ("open[.png", "open[.png", true),
            ("{a,{b,c}}.png", "c.png", true),
            ("A.png", "a.png", false),
        ] {
            assert_eq!(matches(glob, path), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn the_index_finds_what_trying_every_pattern_finds() {
        let pieces = ["a", "b/", "é", "*", "?", "[ab]", "**/", "/**"];
        let mut patterns = triples(&pieces).into_iter().map(|glob| format!("b/{glob}a")).collect::<Vec<_>>();
        patterns.retain(|glob| Pattern::new(glob).is_ok());
        let mut index = Globs::default();
        for (number, glob) in patterns.iter().enumerate() {
            index.add(glob, number).unwrap();
        }
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        for path in triples(&["a", "b/", "é"]).into_iter().map(|path| format!("b/{path}a")) {
            let mut found = Vec::new();
            index.find_for_whole(&path, &mut found);
            for (number, glob) in patterns.iter().enumerate() {
                assert_eq!(found.contains(&number), Pattern::new(glob).unwrap().matches_with(&path, options), "{glob}");
            }
        }
    }

    #[test]
    fn globs_that_start_and_end_alike_are_told_apart_by_their_middles() {
        let globs: Vec<String> = (0..1000).map(|number| format!("**/d{number}/*_old*.png")).collect();
        let index = Globs::new(&globs).unwrap();
        let largest = index.by_affixes.values().chain(index.by_infix.values()).map(Vec::len).max();
        assert_eq!(largest, Some(MOST_WITH_SAME_AFFIXES));
        for (path, expected) in [("d77/a_old.png", &[77][..]), ("d7/d7/_old_.png", &[7]), ("xd77/a_old.png", &[])] {
            let mut found = Vec::new();
            index.find_for_whole(path, &mut found);
            assert_eq!(found, expected, "{path}");
        }
    }

    #[test]
    fn only_find_takes_a_folder_for_its_files() {
        let globs = Globs::new(&["hero".into(), "hero/*".into()]).unwrap();
        let mut found = Vec::new();
        globs.find_for_whole("hero/a.png", &mut found);
        assert_eq!(found, [1]);
        found.clear();
        globs.find("hero/a.png", &mut found);
        assert_eq!(found, [0, 1]);
    }

    #[test]
    fn an_escaped_name_matches_itself_and_not_what_its_wildcards_would() {
        for name in triples(&["a", "*", "?", "[", "]", "{", "}", ",", "\\", "\t", "!"]) {
            let name = format!("{name}.png");
            assert!(matches(&escape_glob(&name), &name), "{name:?}");
        }
        for (name, other) in [("*.png", "a.png"), ("a?", "ab"), ("b[1]", "b1"), ("{a,b}", "a"), ("{a}", "(a)")] {
            assert!(!matches(&escape_glob(name), other), "{name} on {other}");
        }
    }

    #[test]
    fn a_flood_of_alternatives_is_refused() {
        assert!(Globs::new(&["{a,b}".repeat(40)]).unwrap_err().cause().contains("at most 1000"));
    }
}
