//! Gives sprites their values again where an edit of something else has changed those.
//!
//! A rule can match a sprite by its animation or its table, so a sprite may lose or gain values along with those.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::difference::{self, What};
use super::draft::Draft;
use super::sprites::{self, About, Statement, has_value};
use crate::editor::effective;
use crate::editor::protocol::{AtlasId, Selection};
use crate::model::Diagnostic;
use crate::run::resolved::{ResolvedAtlas, ResolvedSprite};

/// The path of a sprite, a key, and the value that the sprite is to have.
pub(super) type Lost<'k> = (String, &'k str, Value);

/// How the rules that give values back are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub only_for_target: bool,
    /// Whether they are for later art beside the sprites too.
    pub is_wide: bool,
}

/// Restores the values of an atlas's sprites in every target, after its animations have changed.
pub(super) fn frames(draft: &mut Draft, atlas: &AtlasId) -> Result<(), Diagnostic> {
    // Without rules of their own, all targets lose the same.
    if !draft.old.has_rules_for_targets() {
        return restore(draft, atlas, atlas, Reach::default());
    }
    draft.in_every_target(|view| restore(view, atlas, atlas, Reach { only_for_target: true, is_wide: false }))
}

/// Restores the values in every target, for the sprites that have come to `atlas` from one of the `origins`.
/// What they lose has held for a whole atlas, so later art gets it too.
pub(super) fn moved_sprites(draft: &mut Draft, origins: &[&AtlasId], atlas: &AtlasId) -> Result<(), Diagnostic> {
    let reach = Reach { only_for_target: true, is_wide: true };
    draft.in_every_target(|view| origins.iter().try_for_each(|origin| restore(view, origin, atlas, reach)))
}

fn restore(draft: &mut Draft, origin: &AtlasId, atlas: &AtlasId, reach: Reach) -> Result<(), Diagnostic> {
    let (Some(old), Some(now)) = (draft.old.find(origin), draft.now.find(atlas)) else { return Ok(()) };
    let mut lost = Vec::new();
    for what in difference::sprites(old, now) {
        if let What::Setting(sprite, key) = what
            && !(key == "data" && has_kept_data(sprite, now))
        {
            lost.push((sprite.path().to_owned(), key, effective::value(&old.options, &sprite.settings, key)));
        }
    }
    give_values(draft, atlas, lost, reach)
}

/// Gives sprites these values. Those that get the same share a rule.
pub(super) fn give_values(
    draft: &mut Draft,
    atlas: &AtlasId,
    values: Vec<Lost>,
    reach: Reach,
) -> Result<(), Diagnostic> {
    let mut groups: BTreeMap<(&str, String), (Value, Vec<String>)> = BTreeMap::new();
    for (path, key, value) in values {
        groups.entry((key, value.to_string())).or_insert((value, Vec::new())).1.push(path);
    }
    for ((key, _), (value, paths)) in groups {
        let selection = Selection::Sprites { paths: paths.clone() };
        let about = if reach.is_wide { About::SpritesAndKin(&paths) } else { About::Sprites(&selection) };
        let paths: HashSet<&str> = paths.iter().map(String::as_str).collect();
        let statement = Statement { atlas, about, key, value: &value };
        sprites::state(draft, &statement, reach.only_for_target, |now| has_value(now, &paths, key, &value))?;
    }
    Ok(())
}

/// Whether a sprite still has all of its custom data. It may have gained more, which no rule can take away.
fn has_kept_data(sprite: &ResolvedSprite, now: &ResolvedAtlas) -> bool {
    let same = now.sprites.iter().find(|other| other.path() == sprite.path());
    same.is_some_and(|same| sprite.settings.data.iter().all(|(key, value)| same.settings.data.get(key) == Some(value)))
}
