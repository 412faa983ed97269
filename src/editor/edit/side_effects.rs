//! Tells the user what other slices, layers or folders do to their earlier work, which names sprites and not pixels.

use std::collections::{HashMap, HashSet};

use super::{Draft, names};
use crate::config::escape_glob;
use crate::editor::project::id_of;
use crate::run::resolved::{ResolvedAnimation, ResolvedAtlas};
use crate::support::wording::first_few;

/// The names of the atlases, sprites and animations that an edit has affected.
#[derive(Default)]
struct Affected<'p> {
    gone_atlases: Vec<&'p str>,
    with_other_pixels: Vec<&'p str>,
    gone: Vec<&'p str>,
    shortened: Vec<&'p str>,
}

pub(super) fn notice(draft: &Draft) -> Option<String> {
    let named: HashSet<String> = names::all(&mut draft.old.document()).into_iter().collect();
    let is_named = |name: &str| named.contains(name) || named.contains(&escape_glob(name));
    let mut affected = Affected::default();
    for old in &draft.old.atlases {
        match draft.now.find(&id_of(old)) {
            Some(now) => affected.add(old, now, is_named),
            None => affected.gone_atlases.push(&old.name),
        }
    }
    let sentences = [
        (affected.gone_atlases, "These atlases are no longer made"),
        (affected.with_other_pixels, "These keep their settings, but now show other pixels"),
        (affected.gone, "These are gone, so their settings have no effect"),
        (affected.shortened, "These animations have lost a frame"),
    ];
    let sentences = sentences.iter().filter(|(names, _)| !names.is_empty());
    let text: String = sentences.map(|(names, start)| format!("{start}: {}. ", first_few(names))).collect();
    (!text.is_empty()).then(|| text + "Undo takes that back.")
}

impl<'p> Affected<'p> {
    /// Compares two states of an atlas. `is_named` tells whether the config has settings under a name.
    fn add(&mut self, old: &'p ResolvedAtlas, now: &ResolvedAtlas, is_named: impl Fn(&str) -> bool) {
        let by_path: HashMap<&str, _> = now.sprites.iter().map(|sprite| (sprite.path(), sprite)).collect();
        let files: HashSet<&String> = now.sprites.iter().map(|sprite| &sprite.file_path).collect();
        let mut cut_up = HashSet::new();
        for sprite in &old.sprites {
            let path = sprite.path();
            let has_settings = || sprite.aliases.iter().any(|alias| is_named(alias));
            match by_path.get(path) {
                Some(same) if same.hash == sprite.hash => {}
                // A rule for a whole file is meant for its parts, whatever they are.
                Some(same) if same.disk_path == sprite.disk_path => {
                    self.with_other_pixels.extend(is_named(path).then_some(path));
                }
                Some(_) => self.with_other_pixels.extend(has_settings().then_some(path)),
                None if !files.contains(&sprite.file_path) => self.gone.extend(has_settings().then_some(path)),
                None if path == sprite.file_path => drop(cut_up.insert(path)),
                None => self.gone.extend(is_named(path).then_some(path)),
            }
        }
        let remaining: HashSet<&String> = now.animations.iter().map(|one| &one.animation.name).collect();
        for ResolvedAnimation { animation, frames, .. } in &old.animations {
            if frames.iter().any(|&frame| cut_up.contains(old.sprites[frame].path())) {
                self.shortened.push(&animation.name);
            } else if !remaining.contains(&animation.name) && is_named(&animation.name) {
                self.gone.push(&animation.name);
            }
        }
    }
}
