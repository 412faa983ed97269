//! Finds the sprites that a rule matches, and the globs for what a user has selected.

use std::collections::{BTreeSet, HashSet};
use std::slice;

use crate::config::{Globs, escape_glob};
use crate::editor::project::{Project, id_of};
use crate::editor::protocol::{AtlasId, Selection};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::{ResolvedAtlas, ResolvedSprite};
use crate::support::names::{split_extension, split_number};

/// What some globs match, as indexes into a [`Matchables`].
pub(super) type Matched = BTreeSet<usize>;

/// Everything that the rules of one table can match: its sprites, or its files.
pub(super) struct Matchables<'a> {
    /// For each of them, the names that a glob may call it by, starting with its path.
    aliases: Vec<&'a [String]>,
}

/// The sprites or files that a change is for, with the globs that stand for them in a rule.
pub(super) struct Subject {
    pub matched: Matched,
    pub globs: Vec<String>,
    /// Whether the globs also match art that is added later.
    pub is_wide: bool,
}

impl<'a> Matchables<'a> {
    /// The sprites of these atlases, one after the other.
    pub fn of_sprites(atlases: impl Iterator<Item = &'a ResolvedAtlas>) -> Self {
        Self { aliases: atlases.flat_map(|atlas| &atlas.sprites).map(|sprite| sprite.aliases.as_slice()).collect() }
    }

    /// The sheets of these atlases, for a rule that decides how a file is read.
    pub fn of_sheets(atlases: impl Iterator<Item = &'a ResolvedAtlas>) -> Self {
        Self { aliases: atlases.flat_map(|atlas| &atlas.sheets).map(|sheet| slice::from_ref(&sheet.path)).collect() }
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

    /// What each of these globs matches by itself.
    pub fn matched_by_each<'g>(&self, globs: impl IntoIterator<Item = &'g String>) -> Vec<Matched> {
        let lists: Vec<Vec<String>> = globs.into_iter().map(|glob| vec![glob.clone()]).collect();
        self.matched_by(&lists)
    }

    /// Whether a glob that matches just these is the path of one, or a plain name that matches nothing.
    pub fn is_plain_name(&self, glob: &str, matched: &Matched) -> bool {
        match matched.first() {
            Some(&index) => matched.len() == 1 && self.is_path_of(glob, index),
            None => !glob.contains(['*', '?', '{']) && glob.contains('.'),
        }
    }

    fn is_path_of(&self, glob: &str, index: usize) -> bool {
        let path = &self.aliases[index][0];
        glob == path || glob == escape_glob(path)
    }

    /// The subject that has just these, each named by its path.
    pub fn by_paths(&self, matched: Matched) -> Subject {
        let globs = matched.iter().map(|&index| escape_glob(&self.aliases[index][0])).collect();
        Subject { matched, globs, is_wide: false }
    }

    /// The subject for some sprites of the first atlas. It is `wide_glob` if that matches them and no others.
    pub fn subject(&self, matched: Matched, wide_glob: Option<String>) -> Subject {
        let globs: Vec<String> = wide_glob.into_iter().collect();
        if self.matched_by(slice::from_ref(&globs))[0] == matched {
            return Subject { matched, globs, is_wide: true };
        }
        self.by_paths(matched)
    }
}

/// The glob for all art in a folder.
pub(super) fn glob_of_folder(folder: &str) -> String {
    format!("{}/**", escape_glob(folder))
}

/// The widest globs that match just some sprites: their folders or their series of numbered files, and else their paths.
/// So art that is added beside them is matched too. `matched` counts through the sprites of all these `atlases`.
pub(super) fn widest_globs(atlases: &[&ResolvedAtlas], matched: &Matched) -> Vec<String> {
    let sprites: Vec<&ResolvedSprite> = atlases.iter().flat_map(|atlas| &atlas.sprites).collect();
    let choices: Vec<Vec<String>> = matched.iter().map(|&index| globs_from_widest(sprites[index])).collect();
    let distinct: BTreeSet<&String> = choices.iter().flatten().collect();
    let reaches = Matchables::of_sprites(atlases.iter().copied()).matched_by_each(distinct.iter().copied());
    let fits = |reach: &Matched| !reach.is_empty() && reach.is_subset(matched);
    let fitting: HashSet<&String> =
        distinct.into_iter().zip(&reaches).filter(|(_, reach)| fits(reach)).map(|(glob, _)| glob).collect();
    let chosen = choices.iter().filter_map(|globs| globs.iter().find(|glob| fitting.contains(glob)).or(globs.last()));
    let mut seen = HashSet::new();
    chosen.filter(|glob| seen.insert(*glob)).cloned().collect()
}

/// The globs for a sprite's folders, its series, its file and itself.
fn globs_from_widest(sprite: &ResolvedSprite) -> Vec<String> {
    let file = sprite.file_path.as_str();
    let folders = file.match_indices('/').map(|(end, _)| glob_of_folder(&file[..end]));
    let series = split_number(split_extension(file).0).map(|numbered| numbered.name).filter(|name| !name.is_empty());
    folders.chain(series.into_iter().chain([file, sprite.path()]).map(escape_glob)).collect()
}

/// The atlases of the table of `first`, starting with that. So its sprites keep their indexes in a [`Matchables`].
pub(super) fn table_from<'p>(project: &'p Project, first: &AtlasId) -> impl Iterator<Item = &'p ResolvedAtlas> {
    let mut atlases: Vec<&ResolvedAtlas> = project.atlases.iter().filter(|atlas| atlas.table == first.table).collect();
    atlases.sort_by_key(|atlas| id_of(atlas) != *first);
    atlases.into_iter()
}

/// The indexes of the selected sprites, and a glob that includes later art if the selection does.
pub(super) fn selected(atlas: &ResolvedAtlas, selection: &Selection) -> Result<(Matched, Option<String>), Diagnostic> {
    let indexes = |is_selected: &dyn Fn(&str) -> bool| -> Matched {
        (0..atlas.sprites.len()).filter(|&index| is_selected(atlas.sprites[index].path())).collect()
    };
    let (matched, wide_glob) = match selection {
        Selection::Sprites { paths } => {
            let paths: HashSet<&str> = paths.iter().map(String::as_str).collect();
            let matched = indexes(&|path| paths.contains(path));
            (if matched.len() == paths.len() { matched } else { Matched::new() }, None)
        }
        Selection::Animation { name } => match atlas.animations.iter().find(|one| one.animation.name == *name) {
            Some(animation) => {
                let frames: Matched = animation.frames.iter().map(|frame| frame.0).collect();
                // A list of frames by their paths gains none when art is added.
                let is_path = |entry: &String| frames.iter().any(|&frame| atlas.sprites[frame].path() == entry);
                let is_fixed = animation.clip.as_ref().is_some_and(|clip| clip.frames.iter().all(is_path));
                (frames, (!is_fixed).then(|| escape_glob(name)))
            }
            None => (Matched::new(), None),
        },
        Selection::Folder { path } if path.is_empty() => {
            let folder = atlas.subfolder.as_ref().map(|folder| format!("{}/", escape_glob(folder)));
            (indexes(&|_| true), Some(format!("{}**", folder.unwrap_or_default())))
        }
        Selection::Folder { path } => {
            let is_inside = |sprite: &str| sprite.strip_prefix(path.as_str()).is_some_and(|rest| rest.starts_with('/'));
            (indexes(&is_inside), Some(glob_of_folder(path)))
        }
    };
    if matched.is_empty() {
        return Err(diagnostic!(ChangeRefused, "what was selected is no longer in the atlas; select it again"));
    }
    Ok((matched, wide_glob))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_globs_matches_names_with_braces() {
        let paths = ["a{b}.png", "{a,b}.png", "x{.png", "y,z}.png", "{c}/d,e.png", "a.png", "ab.png"].map(String::from);
        let files = Matchables { aliases: paths.iter().map(slice::from_ref).collect() };
        let with_braces: Matched = (0..5).collect();
        let lists = [files.by_paths(with_braces.clone()).globs, vec![format!("{}/**", escape_glob("{c}"))]];
        assert_eq!(files.matched_by(&lists), [with_braces, Matched::from([4])]);
    }
}
