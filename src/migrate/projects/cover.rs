//! What each sprite is to have, to few rules whose globs give it just that.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::config::Globs;
use crate::source::SourceFile;
use crate::support::names;
use crate::support::names::split_number;

pub(super) struct Rule {
    pub globs: Vec<String>,
    /// In TOML.
    pub line: String,
}

pub(super) struct Wish<'a> {
    pub file: &'a SourceFile,
    /// The line of its rule, if it is to have one.
    pub line: Option<String>,
}

/// How far a glob may reach. What it matches beyond today's sprites matters for those that are added later.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// Numbered files at most.
    Series,
    /// Also a folder in which several sprites agree.
    SharedFolders,
    /// Any folder, for a setting that belongs to folders.
    Folders,
}

pub(super) struct Cover {
    pub rules: Vec<Rule>,
    /// The sprites that get another's line, since no glob tells the two apart.
    pub strays: Vec<String>,
}

/// A glob that could be used, with the wishes that it matches.
struct Candidate {
    glob: String,
    /// It is worth using if it matches so many.
    least: usize,
    matches: Vec<usize>,
    /// Whether they all wish for the same.
    is_exact: bool,
}

/// A file without a wish may get any line. `reset` is the line that undoes the others, if there is one.
pub(super) fn cover(wishes: &[Wish], has_prefix: bool, reach: Reach, reset: Option<&str>) -> Cover {
    let (candidates, ladders) = candidates(wishes, has_prefix, reach);
    let mut rules: Vec<Rule> = Vec::new();
    let (mut rule_of_line, mut used) = (HashMap::new(), HashSet::new());
    // With `prefix-folder`, the name `a/x.png` also matches `b/a/x.png`. Such sprites get rules of their own.
    let mut entangled = Vec::new();
    for (wish, ladder) in wishes.iter().zip(&ladders) {
        let Some(line) = &wish.line else { continue };
        let is_fit = |&&at: &&usize| candidates[at].is_exact && candidates[at].matches.len() >= candidates[at].least;
        let Some(&widest) = ladder.iter().find(is_fit) else {
            entangled.extend(&candidates[ladder[ladder.len() - 1]].matches);
            continue;
        };
        if used.insert(widest) {
            let at = *rule_of_line.entry(line).or_insert(rules.len());
            if at == rules.len() {
                rules.push(Rule { globs: Vec::new(), line: line.clone() });
            }
            rules[at].globs.push(candidates[widest].glob.clone());
        }
    }
    // The longer of two names matches only itself, so its rule comes later.
    let mut open: BTreeSet<_> = entangled.iter().map(|&at: &usize| (wishes[at].file.path.len(), at)).collect();
    let (mut strays, mut done) = (Vec::new(), HashSet::new());
    while let Some((_, at)) = open.pop_first() {
        if !done.insert(at) {
            continue;
        }
        let own = &candidates[ladders[at][ladders[at].len() - 1]];
        let Some(line) = wishes[at].line.as_deref().or(reset) else {
            strays.push(wishes[at].file.path.clone());
            continue;
        };
        rules.push(Rule { globs: vec![own.glob.clone()], line: line.to_owned() });
        open.extend(own.matches.iter().map(|&other| (wishes[other].file.path.len(), other)));
    }
    Cover { rules, strays }
}

/// All globs, and for each wish the places of its own, from the widest to its very name.
fn candidates(wishes: &[Wish], has_prefix: bool, reach: Reach) -> (Vec<Candidate>, Vec<Vec<usize>>) {
    let (mut candidates, mut ladders) = (Vec::new(), Vec::new());
    let (mut index, mut places) = (Globs::default(), HashMap::new());
    for wish in wishes {
        let mut ladder = Vec::new();
        for (glob, least) in globs_for(&wish.file.path, reach) {
            ladder.push(*places.entry(glob.clone()).or_insert_with(|| {
                index.add(&glob, candidates.len()).expect("an escaped name is a glob");
                candidates.push(Candidate { glob, least, matches: Vec::new(), is_exact: true });
                candidates.len() - 1
            }));
        }
        ladders.push(ladder);
    }
    for (at, wish) in wishes.iter().enumerate() {
        let mut found = Vec::new();
        for alias in aliases(wish.file, has_prefix) {
            index.find(&alias, &mut found);
        }
        found.sort_unstable();
        found.dedup();
        for candidate in found {
            let Candidate { matches, is_exact, .. } = &mut candidates[candidate];
            matches.push(at);
            *is_exact &= wishes[matches[0]].line == wish.line;
        }
    }
    (candidates, ladders)
}

fn globs_for(path: &str, reach: Reach) -> Vec<(String, usize)> {
    let mut globs = Vec::new();
    if !matches!(reach, Reach::Series) {
        let least = if matches!(reach, Reach::Folders) { 1 } else { 2 };
        globs.push(("**".to_owned(), least));
        for (slash, _) in path.match_indices('/') {
            globs.push((format!("{}/**", escaped(&path[..slash])), least));
        }
    }
    let (stem, extension) = names::split_extension(path);
    let series = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    if series.len() < stem.len() {
        globs.push((format!("{}[0-9]*.{}", escaped(series), escaped(extension)), 2));
    }
    globs.push((escaped(path), 1));
    globs
}

/// What a glob may call the file.
fn aliases(file: &SourceFile, has_prefix: bool) -> Vec<String> {
    let mut aliases = vec![file.path.clone()];
    aliases.extend(file.stem_of_nine_patch().map(|stem| format!("{stem}.png")));
    for stem in [file.stem()].into_iter().chain(file.stem_of_nine_patch()) {
        aliases.push(stem.to_owned());
        aliases.extend(split_number(stem).map(|numbered| numbered.name.to_owned()));
    }
    if has_prefix {
        let inner = Vec::from_iter(aliases.iter().filter_map(|alias| Some(alias.split_once('/')?.1.to_owned())));
        aliases.extend(inner);
    }
    aliases
}

/// A glob for this text. What cannot be escaped becomes `?`.
pub(super) fn escaped(text: &str) -> String {
    let has_alternatives = text.contains(',');
    let is_unspeakable = |c: char| c.is_control() || c == '\\' || (has_alternatives && matches!(c, '{' | '}'));
    glob::Pattern::escape(text).replace(is_unspeakable, "?")
}
