//! The patterns of includes, excludes, rules and frames.

use std::collections::{BTreeSet, HashMap};

use glob::{MatchOptions, Pattern};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::{Diagnostic, fault};
use crate::support::names;

const MOST_ALTERNATIVES: usize = 1000;
const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// Patterns for paths inside an input folder, each with a number. A pattern that matches a folder matches all that is
/// in it. They are indexed by their plain text, so a path meets only the few that could match it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    /// Every pattern as it is written, since the name `btn[1].png` is meant to match itself.
    exact: HashMap<String, Vec<usize>>,
    /// Those with wildcards, by a hash of the plain text at their two ends.
    by_ends: HashMap<u64, Vec<(Pattern, usize)>>,
    /// The lengths that those ends have.
    end_lengths: BTreeSet<[usize; 2]>,
}

impl Globs {
    /// Each has its place in the list for a number.
    pub fn new(globs: &[String]) -> Result<Self, Diagnostic> {
        let mut all = Self::default();
        for (number, glob) in globs.iter().enumerate() {
            all.add(glob, number)?;
        }
        Ok(all)
    }

    pub fn add(&mut self, glob: &str, number: usize) -> Result<(), Diagnostic> {
        let path = names::normalize(glob).replace('\\', "/");
        let path = path.trim_start_matches("./").trim_matches('/');
        let choices = alternatives(path)
            .ok_or_else(|| fault!("expected at most {MOST_ALTERNATIVES} alternatives in the glob `{glob}`"))?;
        if choices.len() > 1 {
            self.exact.entry(path.to_owned()).or_default().push(number);
        }
        for choice in choices {
            // `open[.png` can only be the name of a file.
            let is_name = choice.contains('.') && !choice.contains(['*', '?']) && Pattern::new(&choice).is_err();
            if let Some((first, last)) = choice.find(WILDCARDS).zip(choice.rfind(WILDCARDS)).filter(|_| !is_name) {
                // `*.bak.png` is meant for every folder.
                let anywhere = if choice.starts_with('*') && !choice.contains('/') { "**/" } else { "" };
                let pattern = Pattern::new(&format!("{anywhere}{choice}"))
                    .map_err(|cause| fault!("expected a glob, found `{glob}`: {}", cause.msg))?;
                // The slash of `**/` can stand for nothing.
                let (start, end) = (&choice[..first], choice[last + 1..].trim_start_matches('/'));
                self.end_lengths.insert([start.len(), end.len()]);
                self.by_ends.entry(hash_ends(start.as_bytes(), end.as_bytes())).or_default().push((pattern, number));
            }
            self.exact.entry(choice).or_default().push(number);
        }
        Ok(())
    }

    /// Adds the numbers of the patterns that match, in any order and perhaps twice.
    pub fn find(&self, path: &str, numbers: &mut Vec<usize>) {
        if self.exact.is_empty() {
            return;
        }
        for (slash, _) in path.match_indices('/') {
            self.find_for_whole(&path[..slash], numbers);
        }
        self.find_for_whole(path, numbers);
    }

    /// As [`Self::find`], without the patterns that match only a folder on the way.
    pub fn find_for_whole(&self, path: &str, numbers: &mut Vec<usize>) {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        numbers.extend(self.exact.get(path).into_iter().flatten());
        let bytes = path.as_bytes();
        for &[start, end] in &self.end_lengths {
            if start + end > bytes.len() {
                continue;
            }
            let key = hash_ends(&bytes[..start], &bytes[bytes.len() - end..]);
            for (pattern, number) in self.by_ends.get(&key).into_iter().flatten() {
                if pattern.matches_with(path, options) {
                    numbers.push(*number);
                }
            }
        }
    }
}

fn hash_ends(start: &[u8], end: &[u8]) -> u64 {
    xxh3_64_with_seed(end, xxh3_64(start))
}

/// Spells out `{a,b}`, unless that gives too many patterns.
fn alternatives(glob: &str) -> Option<Vec<String>> {
    let (mut open, mut done) = (vec![glob.to_owned()], Vec::new());
    while let Some(glob) = open.pop() {
        let group = glob.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
        match group.filter(|((_, choices), _)| choices.contains(',')) {
            Some(((head, choices), tail)) => {
                open.extend(
                    choices.split(',').take(MOST_ALTERNATIVES + 1).map(|choice| format!("{head}{choice}{tail}")),
                );
            }
            None => done.push(glob),
        }
        if open.len() + done.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

#[cfg(test)]
mod tests {
    use super::*;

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
        ] {
            let mut found = Vec::new();
            Globs::new(&[glob.into()]).unwrap().find(path, &mut found);
            assert_eq!(!found.is_empty(), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn the_index_finds_what_trying_every_pattern_finds() {
        let pieces = ["a", "b/", "é", "*", "?", "[ab]", "**/", "/**"];
        let triples = |pieces: &[&str]| {
            let pieces = [pieces, &[""]].concat();
            let pairs: Vec<String> =
                pieces.iter().flat_map(|a| pieces.iter().map(move |b| format!("{a}{b}"))).collect();
            Vec::from_iter(pairs.iter().flat_map(|pair| pieces.iter().map(move |c| format!("{pair}{c}"))))
        };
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
    fn a_flood_of_alternatives_is_refused() {
        assert!(Globs::new(&["{a,b}".repeat(40)]).unwrap_err().cause().contains("at most 1000"));
    }
}
