//! What the names in the config would have to be, to mean the same art again after files were renamed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::matching::{Matchables, glob_of_folder};
use crate::config::escape_glob;
use crate::editor::project::Project;
use crate::editor::renames::{Move, Renames};
use crate::run::resolved::{ResolvedAtlas, ResolvedSprite};
use crate::support::names::split_extension;

/// Turns a path into what the config says for it. A frame is named by its plain path, and a rule escapes it.
pub(super) type Spelling = fn(&str) -> String;

/// The renamed files of one table.
pub(super) struct Successors<'a> {
    moves: Vec<Move<'a>>,
    /// The paths that files have come to since the config was written.
    arrivals: HashSet<&'a str>,
    atlases: Vec<&'a ResolvedAtlas>,
    /// Each way to name one moved file, with the same for its new name.
    by_name: HashMap<String, &'a str>,
    /// The files that each name of the config matches in the table, if it matches any.
    matched_files: HashMap<&'a str, HashSet<&'a str>>,
}

impl<'a> Successors<'a> {
    /// `names` are all those that will be asked about.
    pub fn new(project: &'a Project, table: &str, renames: &'a Renames, names: &'a [String]) -> Self {
        let moves = renames.moves(table);
        let atlases: Vec<&ResolvedAtlas> = project.atlases.iter().filter(|atlas| atlas.table == table).collect();
        let mut by_name = HashMap::new();
        for &Move { from, to, .. } in &moves {
            for (old, new) in [(from, to), (stem(from), stem(to))] {
                by_name.extend([old.to_owned(), escape_glob(old)].map(|name| (name, new)));
            }
        }
        let sprites: Vec<&ResolvedSprite> = atlases.iter().flat_map(|atlas| &atlas.sprites).collect();
        let mut matched_files = HashMap::new();
        for (name, matched) in names.iter().zip(Matchables::of_sprites(atlases.iter().copied()).matched_by_each(names))
        {
            if !matched.is_empty() {
                matched_files.insert(&**name, matched.iter().map(|&index| &*sprites[index].file_path).collect());
            }
        }
        Self { moves, arrivals: renames.arrivals(table), atlases, by_name, matched_files }
    }

    /// Whether a name of the config matches some sprite.
    pub fn is_live(&self, name: &str) -> bool {
        self.matched_files.contains_key(name)
    }

    /// Whether some art is in a folder of this name.
    pub fn is_live_folder(&self, folder: &str) -> bool {
        self.sprites().any(|sprite| is_in_folder(&sprite.file_path, folder))
    }

    /// Whether a name that stands for these files still means some of the art that it was written for. That is so
    /// unless all of them are newcomers. `was_meant` tells whether the name stood for a file at an old path.
    fn is_kept_by(&self, files: &HashSet<&str>, was_meant: impl Fn(&str) -> bool) -> bool {
        !files.is_subset(&self.arrivals) || self.moves.iter().any(|one| files.contains(one.to) && was_meant(one.from))
    }

    fn is_kept(&self, name: &str, was_meant: impl Fn(&str) -> bool) -> bool {
        self.matched_files.get(name).is_some_and(|files| self.is_kept_by(files, was_meant))
    }

    /// The successor of an entry in a rule's `match`.
    pub fn of_glob(&self, glob: &str) -> Option<String> {
        if self.atlases.iter().flat_map(|atlas| atlas.clips()).any(|clip| escape_glob(&clip.name) == glob) {
            return self.of_animation(glob, escape_glob);
        }
        self.of_sprites(glob, escape_glob)
    }

    /// The successor of a name or a glob that stands for sprites.
    pub fn of_sprites(&self, name: &str, spell: Spelling) -> Option<String> {
        match self.by_name.get(name) {
            Some(_) if self.is_kept(name, |_| false) => None,
            Some(new) => Some(spell(new)).filter(|new| new != name),
            None => self.of_shared_name(name, spell, |_| true),
        }
    }

    /// The successor of the name of an `[[animation]]`. It has one if it replaces an animation that comes from the art.
    pub fn of_animation(&self, name: &str, spell: Spelling) -> Option<String> {
        self.of_shared_name(name, spell, |rest| stem(rest).ends_with(|c: char| c.is_ascii_digit()))
    }

    /// The successor of a subfolder whose art has all left: the one that most of it went to.
    pub fn of_folder(&self, folder: &str) -> Option<String> {
        let folders = |path: &'a str| path.split('/').rev().skip(1).collect::<Vec<_>>().into_iter().rev();
        let files = self.sprites().map(|sprite| &*sprite.file_path).filter(|path| is_in_folder(path, folder)).collect();
        if self.is_kept_by(&files, |old_path| is_in_folder(old_path, folder)) {
            return None;
        }
        let pairs =
            self.moves.iter().filter_map(|one| folders(one.from).zip(folders(one.to)).find(|(old, new)| old != new));
        most_frequent(pairs.filter(|(old, _)| *old == folder).map(|(_, new)| new.to_owned()))
    }

    /// The successor of the subfolder that an entry of `exclude` is for.
    pub fn of_excluded_folder(&self, glob: &str) -> Option<String> {
        let mut folders = self.moves.iter().flat_map(|one| one.from.split('/').rev().skip(1));
        let successor = self.of_folder(folders.find(|folder| glob_of_folder(folder) == glob)?)?;
        let mut files = self.sprites().map(|sprite| &*sprite.file_path).filter(|path| is_in_folder(path, &successor));
        files.all(|path| self.arrivals.contains(path)).then_some(successor.clone())
    }

    /// The old and the new paths of the renamed files, and those of new files, which may have taken over a name.
    pub fn concerned_files(&self) -> HashSet<&'a str> {
        self.moves.iter().flat_map(|one| [one.from, one.to]).chain(self.arrivals.iter().copied()).collect()
    }

    /// The successor of a name that is not that of one file. `may_follow` is as for [`Self::of_several`].
    fn of_shared_name(&self, name: &str, spell: Spelling, may_follow: fn(&str) -> bool) -> Option<String> {
        if self.is_kept(name, |old_path| rest_after(name, &spell(old_path)).is_some_and(may_follow)) {
            return None;
        }
        self.of_part(name, spell).or_else(|| self.of_several(name, spell, may_follow))
    }

    /// The successor of a cell, a frame or a tag of a file.
    fn of_part(&self, name: &str, spell: Spelling) -> Option<String> {
        self.moves.iter().filter(|one| one.has_parts).find_map(|one| {
            let rest = name.strip_prefix(&spell(stem(one.from)))?;
            let is_numbered = rest.strip_prefix('_').is_some_and(|end| end.starts_with(|c: char| !c.is_alphabetic()));
            (is_numbered || rest.starts_with('/')).then(|| spell(stem(one.to)) + rest)
        })
    }

    /// The successor of a glob, or of the name that numbered files share.
    ///
    /// Its start, up to the first wildcard, is replaced as the paths of most of its art were. A path counts if
    /// `may_follow` holds for the rest of it. The result must match no art but what has been renamed.
    fn of_several(&self, name: &str, spell: Spelling, may_follow: fn(&str) -> bool) -> Option<String> {
        let new_start = |one: &Move| {
            let old = spell(one.from);
            let rest = rest_after(name, &old).filter(|rest| may_follow(rest))?;
            Some(spell(one.to).strip_suffix(rest)?.to_owned()).filter(|start| !start.is_empty())
        };
        let successor = most_frequent(self.moves.iter().filter_map(new_start))? + split_at_wildcard(name).1;
        let moved: HashSet<&str> = self.moves.iter().map(|one| one.to).collect();
        let sprites: Vec<&ResolvedSprite> = self.sprites().collect();
        let matched = Matchables::of_sprites(self.atlases.iter().copied()).matched_by(&[vec![successor.clone()]]);
        let is_moved = |&index: &usize| moved.contains(sprites[index].file_path.as_str());
        (!matched[0].is_empty() && matched[0].iter().all(is_moved)).then_some(successor)
    }

    fn sprites(&self) -> impl Iterator<Item = &ResolvedSprite> {
        self.atlases.iter().flat_map(|atlas| &atlas.sprites)
    }
}

fn split_at_wildcard(name: &str) -> (&str, &str) {
    name.split_at(name.find(['*', '?', '{']).unwrap_or(name.len()))
}

/// What follows the start of a name, up to its first wildcard, in a path that the name may stand for.
fn rest_after<'p>(name: &str, path: &'p str) -> Option<&'p str> {
    let (start, wildcards) = split_at_wildcard(name);
    let rest = path.strip_prefix(start)?;
    let is_other_word = wildcards.is_empty() && rest.starts_with(char::is_alphabetic);
    (!is_other_word).then_some(rest)
}

fn is_in_folder(path: &str, folder: &str) -> bool {
    path.split('/').rev().skip(1).any(|part| part == folder)
}

fn stem(path: &str) -> &str {
    split_extension(path).0
}

fn most_frequent(texts: impl Iterator<Item = String>) -> Option<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for text in texts {
        *counts.entry(text).or_default() += 1;
    }
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(text, _)| text)
}
