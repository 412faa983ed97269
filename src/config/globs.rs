//! The patterns of excludes and rules.

use glob::{MatchOptions, Pattern};

use crate::support::names;

/// Patterns for paths inside an input folder. A pattern that matches a folder matches all that is in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs(Vec<Pattern>);

const MOST_ALTERNATIVES: usize = 1000;

impl Globs {
    pub fn new(globs: &[String]) -> Result<Self, String> {
        let mut patterns = Vec::new();
        for glob in globs {
            let path = names::normalize(glob).replace('\\', "/");
            let choices = alternatives(path.trim_start_matches("./").trim_matches('/'))
                .ok_or_else(|| format!("expected at most {MOST_ALTERNATIVES} alternatives in the glob `{glob}`"))?;
            for choice in choices {
                // `*.bak.png` is meant for every folder.
                let anywhere = if choice.starts_with('*') && !choice.contains('/') { "**/" } else { "" };
                let pattern = Pattern::new(&format!("{anywhere}{choice}"));
                patterns.push(pattern.map_err(|cause| format!("expected a glob, found `{glob}`: {}", cause.msg))?);
            }
        }
        Ok(Self(patterns))
    }

    pub fn matches(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let folders = || path.match_indices('/').map(|(at, _)| &path[..at]);
        self.0.iter().any(|pattern| folders().chain([path]).any(|part| pattern.matches_with(part, options)))
    }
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
        ] {
            assert_eq!(Globs::new(&[glob.into()]).unwrap().matches(path), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn a_flood_of_alternatives_is_refused() {
        assert!(Globs::new(&["{a,b}".repeat(40)]).unwrap_err().contains("at most 1000"));
    }
}
