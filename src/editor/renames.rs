//! Notices art that is renamed while the editor runs, by its pixels.

use std::collections::{HashMap, HashSet};

use super::project::Project;
use crate::config::escape_glob;

/// The sprites that have gone and come since the editor started.
#[derive(Default)]
pub(super) struct Renames {
    /// The hash of each sprite that is gone, by its path.
    gone: HashMap<String, u128>,
    /// The paths of the sprites that are new, by their hashes.
    come: HashMap<u128, HashSet<String>>,
}

impl Renames {
    /// Records what has changed from one state of the project to the next.
    pub fn note(&mut self, old: &Project, new: &Project) {
        let before = sprites(old);
        let after = sprites(new);
        for (&(_, path), &hash) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
            self.gone.insert(path.to_owned(), hash);
            self.come.entry(hash).or_default().remove(path);
        }
        for (&(_, path), &hash) in after.iter().filter(|(key, _)| !before.contains_key(key)) {
            self.gone.remove(path);
            self.come.entry(hash).or_default().insert(path.to_owned());
        }
    }

    /// What a name or a glob that matches nothing would have to be, in order to match its art again.
    ///
    /// Its start, up to the first wildcard, is replaced as the paths of most of that art were.
    pub fn successor(&self, name: &str) -> Option<String> {
        let (start, wildcards) = name.split_at(name.find(['*', '?', '{']).unwrap_or(name.len()));
        let mut votes: HashMap<String, usize> = HashMap::new();
        for (old, hash) in &self.gone {
            // A frame is named by its plain path, and a rule escapes it.
            let spell: fn(&str) -> String = if old.starts_with(start) { str::to_owned } else { escape_glob };
            let old = spell(old);
            let Some(rest) = old.strip_prefix(start) else { continue };
            if wildcards.is_empty() && rest.starts_with(char::is_alphabetic) {
                continue;
            }
            for new in self.come.get(hash).into_iter().flatten() {
                if let Some(new_start) = spell(new).strip_suffix(rest).filter(|new_start| !new_start.is_empty()) {
                    *votes.entry(new_start.to_owned()).or_default() += 1;
                }
            }
        }
        let (new_start, _) = votes.into_iter().max_by(|a, b| a.1.cmp(&b.1).then_with(|| b.0.cmp(&a.0)))?;
        Some(new_start + wildcards)
    }
}

/// The hash of each sprite, by its table and its path.
fn sprites(project: &Project) -> HashMap<(&str, &str), u128> {
    let mut hashes = HashMap::new();
    for atlas in &project.atlases {
        hashes.extend(atlas.sprites.iter().map(|sprite| ((atlas.table.as_str(), sprite.path()), sprite.hash)));
    }
    hashes
}
