//! Finds a few rules whose globs give each sprite the setting that it is to have, and no other.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::config::{Globs, escape_glob};
use crate::source::SourceFile;
use crate::support::names::{self, split_number};

/// A rule of the new config, which sets one key.
pub(super) struct RuleDraft {
    pub globs: Vec<String>,
    /// Its key and value, as a line of TOML.
    pub line: String,
}

/// A file, and what a rule is to set for it.
pub(super) struct WantedLine<'a> {
    pub file: &'a SourceFile,
    /// The line of TOML that it is to get, or `None` if no rule may match it.
    pub line: Option<String>,
}

/// How wide a glob may be. What it matches beyond today's sprites matters for those that are added later.
#[derive(Clone, Copy)]
pub(super) enum GlobReach {
    /// At most the files whose names differ only in a number at the end.
    Series,
    /// Also a folder in which several sprites agree.
    SharedFolders,
    /// Any folder, for a setting that belongs to folders.
    Folders,
}

/// The rules that [`cover`] has found.
pub(super) struct Cover {
    pub rules: Vec<RuleDraft>,
    /// The paths of the files that get another's line, since no glob tells the two apart.
    pub wrongly_matched: Vec<String>,
}

/// A glob that a rule could use.
struct CandidateGlob {
    glob: String,
    /// How many files it must match to be worth using.
    least_matches: usize,
    /// The indexes of the files that it matches.
    matches: Vec<usize>,
    /// Whether all those files want the same line.
    is_unanimous: bool,
}

/// All globs that could be used for some files.
struct Candidates {
    all: Vec<CandidateGlob>,
    /// For each file, the indexes in `all` of the globs made from its path, from the widest to the path itself.
    by_file: Vec<Vec<usize>>,
}

/// Finds rules that give each file the line that it wants. A file that is not among `wanted_lines` may get any line.
///
/// `reset` is the line that undoes the others, if there is one.
pub(super) fn cover(wanted_lines: &[WantedLine], has_prefix: bool, reach: GlobReach, reset: Option<&str>) -> Cover {
    let candidates = Candidates::new(wanted_lines, has_prefix, reach);
    let mut rules: Vec<RuleDraft> = Vec::new();
    let mut rule_of_line = HashMap::new();
    let mut used_candidates = HashSet::new();
    // With `prefix-folder`, the name `a/x.png` also matches `b/a/x.png`. Such files get rules of their own, below.
    let mut ambiguous = Vec::new();
    for (file_index, wanted) in wanted_lines.iter().enumerate() {
        let Some(line) = &wanted.line else { continue };
        let Some(widest) = candidates.widest_usable(file_index) else {
            ambiguous.extend_from_slice(&candidates.of_own_path(file_index).matches);
            continue;
        };
        if used_candidates.insert(widest) {
            let rule_index = *rule_of_line.entry(line).or_insert(rules.len());
            if rule_index == rules.len() {
                rules.push(RuleDraft { globs: Vec::new(), line: line.clone() });
            }
            rules[rule_index].globs.push(candidates.all[widest].glob.clone());
        }
    }

    // The longer of two such names matches only itself, so its rule comes later and wins.
    let by_length = |&file_index: &usize| (wanted_lines[file_index].file.path.len(), file_index);
    let mut pending: BTreeSet<(usize, usize)> = ambiguous.iter().map(by_length).collect();
    let mut done = HashSet::new();
    let mut wrongly_matched = Vec::new();
    while let Some((_, file_index)) = pending.pop_first() {
        if !done.insert(file_index) {
            continue;
        }
        let wanted = &wanted_lines[file_index];
        let Some(line) = wanted.line.as_deref().or(reset) else {
            wrongly_matched.push(wanted.file.path.clone());
            continue;
        };
        let own_path = candidates.of_own_path(file_index);
        rules.push(RuleDraft { globs: vec![own_path.glob.clone()], line: line.to_owned() });
        pending.extend(own_path.matches.iter().map(by_length));
    }
    Cover { rules, wrongly_matched }
}

impl Candidates {
    /// Makes the globs for each file's path, and finds the files that each glob matches.
    fn new(wanted_lines: &[WantedLine], has_prefix: bool, reach: GlobReach) -> Self {
        let mut all = Vec::new();
        let mut by_file = Vec::new();
        let mut matcher = Globs::default();
        let mut index_of_glob = HashMap::new();
        for wanted in wanted_lines {
            let mut of_file = Vec::new();
            for (glob, least_matches) in globs_for(&wanted.file.path, reach) {
                let index = index_of_glob.entry(glob.clone()).or_insert_with(|| {
                    matcher.add(&glob, all.len()).expect("an escaped name is a glob");
                    all.push(CandidateGlob { glob, least_matches, matches: Vec::new(), is_unanimous: true });
                    all.len() - 1
                });
                of_file.push(*index);
            }
            by_file.push(of_file);
        }
        for (file_index, wanted) in wanted_lines.iter().enumerate() {
            let mut matching = Vec::new();
            for alias in aliases(wanted.file, has_prefix) {
                matcher.find(&alias, &mut matching);
            }
            matching.sort_unstable();
            matching.dedup();
            for index in matching {
                let candidate = &mut all[index];
                candidate.matches.push(file_index);
                candidate.is_unanimous &= wanted_lines[candidate.matches[0]].line == wanted.line;
            }
        }
        Self { all, by_file }
    }

    /// The index of a file's widest glob that matches enough files, all of which want the same line.
    fn widest_usable(&self, file_index: usize) -> Option<usize> {
        self.by_file[file_index].iter().copied().find(|&index| {
            let candidate = &self.all[index];
            candidate.is_unanimous && candidate.matches.len() >= candidate.least_matches
        })
    }

    /// The glob that is a file's own path.
    fn of_own_path(&self, file_index: usize) -> &CandidateGlob {
        &self.all[*self.by_file[file_index].last().expect("a file has a path")]
    }
}

/// The globs that match a path, from the widest to the path itself, each with how many files it must match to be used.
fn globs_for(path: &str, reach: GlobReach) -> Vec<(String, usize)> {
    let mut globs = Vec::new();
    if !matches!(reach, GlobReach::Series) {
        let least_matches = if matches!(reach, GlobReach::Folders) { 1 } else { 2 };
        globs.push(("**".to_owned(), least_matches));
        for (slash, _) in path.match_indices('/') {
            globs.push((format!("{}/**", escape_glob(&path[..slash])), least_matches));
        }
    }
    let (stem, extension) = names::split_extension(path);
    let series = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    if series.len() < stem.len() {
        globs.push((format!("{}[0-9]*.{}", escape_glob(series), escape_glob(extension)), 2));
    }
    globs.push((escape_glob(path), 1));
    globs
}

/// The names that a glob may call the file by.
fn aliases(file: &SourceFile, has_prefix: bool) -> Vec<String> {
    let mut aliases = vec![file.path.clone()];
    aliases.extend(file.stem_of_nine_patch().map(|stem| format!("{stem}.png")));
    for stem in [file.stem()].into_iter().chain(file.stem_of_nine_patch()) {
        aliases.push(stem.to_owned());
        aliases.extend(split_number(stem).map(|numbered| numbered.name.to_owned()));
    }
    if has_prefix {
        let without_prefix: Vec<String> =
            aliases.iter().filter_map(|alias| Some(alias.split_once('/')?.1.to_owned())).collect();
        aliases.extend(without_prefix);
    }
    aliases
}
