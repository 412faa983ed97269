//! Finds the sprites that a rule matches, and the shortest globs that match exactly some given sprites.

use std::collections::{BTreeSet, HashSet};
use std::slice;
use std::sync::Arc;

use super::view::View;
use crate::config::{Globs, escape_glob};
use crate::model::{Diagnostic, diagnostic};

/// What some globs match, as indexes into a [`Matchables`].
pub(super) type Matched = BTreeSet<usize>;

/// Everything that the rules of one table can match: its sprites, or its files.
pub(super) struct Matchables<'a> {
    /// For each of them, the names that a glob may call it by, starting with its path.
    aliases: Vec<&'a [String]>,
}

/// The sprites or files that a change is for, with globs that match those and no others.
pub(super) struct Target {
    pub matched: Matched,
    pub globs: Vec<String>,
}

impl<'a> Matchables<'a> {
    /// The sprites of all atlases in the table of `view`. Those of `view` come first, so they keep their indexes.
    pub fn of_table(view: &'a View, all_views: &'a [Arc<View>]) -> Self {
        let others = all_views.iter().filter(|other| other.table == view.table && other.name != view.name);
        let sprites = view.sprites.iter().chain(others.flat_map(|other| &other.sprites));
        Self { aliases: sprites.map(|sprite| sprite.aliases.as_slice()).collect() }
    }

    /// The files of a table, for a rule that decides how a file is read.
    pub fn of_files(paths: &'a [String]) -> Self {
        Self { aliases: paths.iter().map(slice::from_ref).collect() }
    }

    /// What each list of globs matches.
    pub fn matched_by(&self, lists: &[Vec<String>]) -> Vec<Matched> {
        let mut globs = Globs::default();
        for (list_index, list) in lists.iter().enumerate() {
            for glob in list {
                // A text that is no glob matches nothing.
                let _ = globs.add(glob, list_index);
            }
        }
        let mut matched = vec![Matched::new(); lists.len()];
        let mut matching_lists = Vec::new();
        for (index, aliases) in self.aliases.iter().enumerate() {
            for alias in *aliases {
                globs.find(alias, &mut matching_lists);
            }
            for list_index in matching_lists.drain(..) {
                matched[list_index].insert(index);
            }
        }
        matched
    }

    /// The target that is the first sprite or file alone, named by its path.
    pub fn target_of_first(&self) -> Target {
        let matched = Matched::from([0]);
        Target { globs: self.globs_of_paths(&matched), matched }
    }

    /// The target for these sprites of `view`. It has one glob, such as an animation's name or a folder, if that
    /// matches just them, and otherwise the path of each.
    pub fn target(&self, view: &View, names: &[&str]) -> Result<Target, Diagnostic> {
        let names: HashSet<&str> = names.iter().copied().collect();
        let is_named = |&index: &usize| names.contains(view.sprites[index].name.as_str());
        let matched: Matched = (0..view.sprites.len()).filter(is_named).collect();
        let Some(&first) = matched.first().filter(|_| matched.len() == names.len()) else {
            return Err(diagnostic!(ChangeRefused, "a sprite of this change is no longer in the atlas; try again"));
        };
        let mut choices = Vec::new();
        if names.len() > 1 {
            choices.extend(self.group_globs(first).into_iter().map(|glob| vec![glob]));
        }
        choices.push(self.globs_of_paths(&matched));
        let Some(exact) = self.matched_by(&choices).iter().position(|of_choice| *of_choice == matched) else {
            return Err(diagnostic!(
                ChangeRefused,
                "a rule for these names would match other sprites too; rename them"
            ));
        };
        Ok(Target { globs: choices.swap_remove(exact), matched })
    }

    /// The target for the frames of an animation. Its glob is the animation's name, if that matches just those frames.
    /// Two tags may have the same frames, and then only a name tells them apart.
    pub fn target_of_animation(&self, view: &View, frames: &[&str], name: &str) -> Result<Target, Diagnostic> {
        let mut target = self.target(view, frames)?;
        let by_name = vec![escape_glob(name)];
        if self.matched_by(slice::from_ref(&by_name))[0] == target.matched {
            target.globs = by_name;
        }
        Ok(target)
    }

    /// The globs that may match a sprite together with others, best first: its other names, its folders, and
    /// everything.
    fn group_globs(&self, index: usize) -> Vec<String> {
        let (path, other_names) = self.aliases[index].split_first().expect("a sprite has a path");
        let mut globs: Vec<String> = other_names.iter().rev().map(|name| escape_glob(name)).collect();
        for (slash, _) in path.rmatch_indices('/') {
            globs.push(format!("{}/**", escape_glob(&path[..slash])));
        }
        globs.push("**".to_owned());
        globs
    }

    /// A glob for the path of each.
    fn globs_of_paths(&self, matched: &Matched) -> Vec<String> {
        matched.iter().map(|&index| escape_glob(&self.aliases[index][0])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_globs_matches_names_with_braces() {
        let paths = ["a{b}.png", "{a,b}.png", "x{.png", "y,z}.png", "{c}/d,e.png", "a.png", "ab.png"].map(String::from);
        let files = Matchables::of_files(&paths);
        let with_braces: Matched = (0..5).collect();
        let lists = [files.globs_of_paths(&with_braces), vec![format!("{}/**", escape_glob("{c}"))]];
        assert_eq!(files.matched_by(&lists), [with_braces, Matched::from([4])]);
    }
}
