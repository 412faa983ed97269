//! What the names in the config would have to be, to mean the same art again after files were renamed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::matching::Matchables;
use crate::config::escape_glob;
use crate::editor::project::Project;
use crate::editor::renames::Move;
use crate::run::resolved::{ResolvedAtlas, ResolvedSprite};
use crate::support::names::split_extension;

/// Turns a path into what the config says for it. A frame is named by its plain path, and a rule escapes it.
pub(super) type Spelling = fn(&str) -> String;

/// The renamed files of one table.
pub(super) struct Successors<'a> {
    moves: Vec<Move<'a>>,
    atlases: Vec<&'a ResolvedAtlas>,
    /// Each way to name one moved file, with the same for its new name, and whether another file has the old one now.
    by_name: HashMap<String, (&'a str, bool)>,
    /// Those names of the config that match some sprite of the table.
    live_names: HashSet<&'a str>,
}

impl<'a> Successors<'a> {
    /// `names` are all those that will be asked about.
    pub fn new(project: &'a Project, table: &str, moves: Vec<Move<'a>>, names: &'a [String]) -> Self {
        let atlases: Vec<&ResolvedAtlas> = project.atlases.iter().filter(|atlas| atlas.table == table).collect();
        let mut by_name = HashMap::new();
        for &Move { from, to, is_taken, .. } in &moves {
            for (old, new) in [(from, to), (stem(from), stem(to))] {
                by_name.extend([old.to_owned(), escape_glob(old)].map(|name| (name, (new, is_taken))));
            }
        }
        let lists: Vec<Vec<String>> = names.iter().map(|name| vec![name.clone()]).collect();
        let matched = Matchables::of_sprites(atlases.iter().copied()).matched_by(&lists);
        let live = names.iter().zip(matched).filter(|(_, matched)| !matched.is_empty());
        Self { moves, atlases, by_name, live_names: live.map(|(name, _)| name.as_str()).collect() }
    }

    pub fn is_live(&self, name: &str) -> bool {
        self.live_names.contains(name)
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
            Some(&(new, is_taken)) if is_taken || !self.is_live(name) => Some(spell(new)).filter(|new| new != name),
            _ if self.is_live(name) => None,
            _ => self.of_part(name, spell).or_else(|| self.of_several(name, spell, |_| true)),
        }
    }

    /// The successor of the name of an `[[animation]]`. It has one if it replaces an animation that comes from the art.
    pub fn of_animation(&self, name: &str, spell: Spelling) -> Option<String> {
        let is_number = |rest: &str| stem(rest).ends_with(|c: char| c.is_ascii_digit());
        if self.is_live(name) {
            None
        } else {
            self.of_part(name, spell).or_else(|| self.of_several(name, spell, is_number))
        }
    }

    /// The successor of a subfolder that has no art any more: the one that most of its art went to.
    pub fn of_folder(&self, folder: &str) -> Option<String> {
        let folders = |path: &'a str| path.split('/').rev().skip(1).collect::<Vec<_>>().into_iter().rev();
        if self.sprites().any(|sprite| sprite.file_path.split('/').rev().skip(1).any(|part| part == folder)) {
            return None;
        }
        let pairs =
            self.moves.iter().filter_map(|one| folders(one.from).zip(folders(one.to)).find(|(old, new)| old != new));
        most_frequent(pairs.filter(|(old, _)| *old == folder).map(|(_, new)| new.to_owned()))
    }

    /// The old and the new paths of the renamed files.
    pub fn concerned_files(&self) -> HashSet<&'a str> {
        self.moves.iter().flat_map(|one| [one.from, one.to]).collect()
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
    fn of_several(&self, name: &str, spell: Spelling, may_follow: impl Fn(&str) -> bool) -> Option<String> {
        let (start, wildcards) = name.split_at(name.find(['*', '?', '{']).unwrap_or(name.len()));
        let new_start = |one: &Move| {
            let old = spell(one.from);
            let rest = old.strip_prefix(start).filter(|rest| may_follow(rest))?;
            let is_other_word = wildcards.is_empty() && rest.starts_with(char::is_alphabetic);
            let new_start = spell(one.to).strip_suffix(rest)?.to_owned();
            (!is_other_word && !new_start.is_empty()).then_some(new_start)
        };
        let successor = most_frequent(self.moves.iter().filter_map(new_start))? + wildcards;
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
