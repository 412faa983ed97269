//! Which sprites a rule matches, and the shortest way to say some sprites in a rule.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::view::{Art, View};
use crate::config::Globs;
use crate::model::Diagnostic;

/// Places among the sprites of one table.
pub(super) type Matched = BTreeSet<usize>;

/// All that a table's rules can match.
pub(super) struct Subjects<'a> {
    aliases: Vec<&'a [String]>,
}

/// Some of them, and the globs that say exactly those.
pub(super) struct Target {
    pub matched: Matched,
    pub globs: Vec<String>,
}

impl<'a> Subjects<'a> {
    /// Those of `view` come first.
    pub fn of_table(view: &'a View, all: &'a [Arc<View>]) -> Self {
        let others = all.iter().filter(|other| other.table == view.table && other.name != view.name);
        let sprites = view.sprites.iter().chain(others.flat_map(|other| &other.sprites));
        Self { aliases: sprites.map(|sprite| sprite.aliases.as_slice()).collect() }
    }

    /// The files of the table, for a rule that decides how one is read. The first is the target.
    pub fn of_files(paths: &'a [String]) -> (Self, Target) {
        let subjects = Self { aliases: paths.iter().map(std::slice::from_ref).collect() };
        let target = subjects.by_paths(Matched::from([0]));
        (subjects, target)
    }

    /// For each list of globs.
    pub fn matched_by(&self, lists: &[Vec<String>]) -> Vec<Matched> {
        let (mut globs, mut matched) = (Globs::default(), vec![Matched::new(); lists.len()]);
        for (number, list) in lists.iter().enumerate() {
            // One that is no glob matches nothing.
            list.iter().for_each(|glob| drop(globs.add(glob, number)));
        }
        let mut numbers = Vec::new();
        for (at, aliases) in self.aliases.iter().enumerate() {
            aliases.iter().for_each(|alias| globs.find(alias, &mut numbers));
            numbers.drain(..).for_each(|number| _ = matched[number].insert(at));
        }
        matched
    }

    /// An animation's name or a folder if that says the same, and else each sprite's path.
    pub fn target(&self, view: &View, names: &[&str]) -> Result<Target, Diagnostic> {
        let names: HashSet<&str> = names.iter().copied().collect();
        let is_named = |&(_, sprite): &(usize, &Art)| names.contains(sprite.name.as_str());
        let matched: Matched = view.sprites.iter().enumerate().filter(is_named).map(|(at, _)| at).collect();
        let Some(&first) = matched.first().filter(|_| matched.len() == names.len()) else {
            return Err("a sprite of this change is no longer in the atlas; try again".into());
        };
        let target = self.by_paths(matched);
        let (path, others) = self.aliases[first].split_first().expect("a sprite has a path");
        let folders = path.rmatch_indices('/').map(|(slash, _)| format!("{}/**", escaped(&path[..slash])));
        let shorter = others.iter().rev().map(|name| escaped(name)).chain(folders).chain(["**".to_owned()]);
        let mut choices = Vec::from_iter(shorter.filter(|_| names.len() > 1).map(|glob| vec![glob]));
        choices.push(target.globs);
        let exact = self.matched_by(&choices).iter().position(|matched| *matched == target.matched);
        let exact = exact.ok_or("a rule for these names would match other sprites too; rename them")?;
        Ok(Target { globs: choices.swap_remove(exact), ..target })
    }

    /// By the animation's own name, if that matches just its frames.
    pub fn target_of_animation(&self, view: &View, frames: &[&str], name: &str) -> Result<Target, Diagnostic> {
        let (target, globs) = (self.target(view, frames)?, vec![escaped(name)]);
        Ok(if self.matched_by(std::slice::from_ref(&globs))[0] == target.matched {
            Target { globs, ..target }
        } else {
            target
        })
    }

    fn by_paths(&self, matched: Matched) -> Target {
        Target { globs: matched.iter().map(|&at| escaped(&self.aliases[at][0])).collect(), matched }
    }
}

/// A glob that matches this name and no other.
fn escaped(name: &str) -> String {
    let mut glob = String::new();
    for c in name.chars() {
        match c {
            '*' | '?' | '[' | ']' => glob.extend(['[', c, ']']),
            // A glob has no way to say these.
            '\\' | '{' | '}' => glob.push('?'),
            _ => glob.push(c),
        }
    }
    glob
}
