//! Edits that give sprites a value through rules.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::difference::{self, Timeline, What};
use super::draft::{Draft, overruled};
use super::matching::{self, Matchables, Subject};
use super::rules;
use crate::config::{Config, RuleSet, SpriteSettings};
use crate::editor::document::keys;
use crate::editor::effective::{self, EXCEPTION_KEYS, TOOL_KEYS};
use crate::editor::project::Project;
use crate::editor::protocol::{AtlasId, Layer, Selection, SharedValue};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::{ResolvedAtlas, ResolvedSprite};

/// What a rule is to say, and about what.
pub(super) struct Statement<'a> {
    pub atlas: &'a AtlasId,
    pub about: About<'a>,
    pub key: &'a str,
    pub value: &'a Value,
}

pub(super) enum About<'a> {
    Sprites(&'a Selection),
    /// The files with these paths.
    Sheets(&'a [String]),
}

/// Gives the selected sprites a value, and nothing else. Returns a notice if later art will not follow, as was asked.
pub(super) fn set(
    draft: &mut Draft,
    atlas: &AtlasId,
    selection: &Selection,
    key: &str,
    value: &Value,
    only_for_target: bool,
) -> Result<Option<String>, Diagnostic> {
    if !TOOL_KEYS.contains(&key) && !EXCEPTION_KEYS.contains(&key) {
        return Err(diagnostic!(UnknownKey, "a sprite has no setting `{key}`"));
    }
    let old = draft.old.atlas(atlas)?;
    let (indexes, wide_glob) = matching::selected(old, selection)?;
    let paths: HashSet<&str> = indexes.iter().map(|&index| old.sprites[index].path()).collect();
    let usual = effective::usual_value(&old.options, key);
    let value = if value.is_null() { &usual } else { value };
    let wanted = effective::value(&old.options, &settings_with(key, value)?, key);
    let holds = |now: &ResolvedAtlas| has_value(now, &paths, key, &wanted);
    let statement = Statement { atlas, about: About::Sprites(selection), key, value };

    // The usual value needs no rule, unless a wider one says otherwise. Other targets may have another usual value.
    let mut is_done = false;
    if wanted == usual && (only_for_target || draft.old.target.is_none()) {
        let layer = layers_for_rules(draft.old, atlas, only_for_target).remove(0);
        write(draft, &layer, &Statement { value: &Value::Null, about: About::Sprites(selection), ..statement })?;
        is_done = holds(draft.now.atlas(atlas)?);
    }
    if !is_done {
        state(draft, &statement, only_for_target, holds)?;
    }
    draft.refuse_other_differences(|difference| {
        difference.atlas == *atlas
            && matches!(difference.what, What::Setting(sprite, other) if other == key && paths.contains(sprite.path()))
    })?;
    let matchables = Matchables::of_sprites(matching::table_from(draft.old, atlas));
    let is_listed = wide_glob.is_some() && !matchables.subject(indexes, wide_glob).is_wide;
    let notice =
        "Saved for the sprites that are there now. Later art will not follow, since other sprites share that name.";
    Ok(is_listed.then(|| notice.to_owned()))
}

/// Gives each group of sprites its value. Each group is checked as an edit of its own.
pub(super) fn set_each(
    draft: &mut Draft,
    atlas: &AtlasId,
    key: &str,
    values: &[SharedValue],
) -> Result<(), Diagnostic> {
    for SharedValue { paths, value } in values {
        let selection = Selection::Sprites { paths: paths.clone() };
        draft.as_own_edit(|draft| set(draft, atlas, &selection, key, value, false).map(drop))?;
    }
    Ok(())
}

/// Whether a difference between two states of an atlas is in one of these sprites, or in an animation that shows one.
pub(super) fn concerns(what: &What, paths: &HashSet<&str>, old: &ResolvedAtlas, now: &ResolvedAtlas) -> bool {
    match what {
        What::Sprite(sprite) | What::Setting(sprite, _) => paths.contains(sprite.path()),
        What::Animation(name) => {
            let mut timelines = [old, now].into_iter().filter_map(|atlas| Timeline::named(atlas, name));
            timelines.any(|timeline| timeline.paths().any(|path| paths.contains(path)))
        }
        What::Existence | What::Option(_) => false,
    }
}

/// Gives the sprites of `old` that are now in `atlas` their old values again, where the steps so far have changed those.
///
/// A rule can match a sprite by its animation or its table, so a sprite may lose or gain values along with those.
pub(super) fn restore_settings(draft: &mut Draft, old: &ResolvedAtlas, atlas: &AtlasId) -> Result<(), Diagnostic> {
    let mut lost = Vec::new();
    let now = draft.now.atlas(atlas)?;
    for what in difference::sprites(old, now) {
        if let What::Setting(sprite, key) = what {
            if key == "data" && has_kept_data(sprite, now) {
                continue;
            }
            lost.push((sprite.path().to_owned(), key, effective::value(&old.options, &sprite.settings, key)));
        }
    }
    give_values(draft, atlas, lost)
}

/// Gives each sprite with one of these paths a value for a key. Those that get the same share a rule.
pub(super) fn give_values(
    draft: &mut Draft,
    atlas: &AtlasId,
    values: Vec<(String, &str, Value)>,
) -> Result<(), Diagnostic> {
    let mut groups: BTreeMap<(&str, String), (Value, Vec<String>)> = BTreeMap::new();
    for (path, key, value) in values {
        groups.entry((key, value.to_string())).or_insert((value, Vec::new())).1.push(path);
    }
    for ((key, _), (value, paths)) in groups {
        let selection = Selection::Sprites { paths: paths.clone() };
        let paths: HashSet<&str> = paths.iter().map(String::as_str).collect();
        let statement = Statement { atlas, about: About::Sprites(&selection), key, value: &value };
        state(draft, &statement, false, |now| has_value(now, &paths, key, &value))?;
    }
    Ok(())
}

/// Whether a sprite still has all of its custom data. It may have gained more, which no rule can take away.
fn has_kept_data(sprite: &ResolvedSprite, now: &ResolvedAtlas) -> bool {
    let same = now.sprites.iter().find(|other| other.path() == sprite.path());
    same.is_some_and(|same| sprite.settings.data.iter().all(|(key, value)| same.settings.data.get(key) == Some(value)))
}

/// Writes a rule for all targets or, if `only_for_target`, for the one that is shown. Where the shown target has rules
/// that win, it writes one there too, until the statement `holds`.
pub(super) fn state(
    draft: &mut Draft,
    statement: &Statement,
    only_for_target: bool,
    holds: impl Fn(&ResolvedAtlas) -> bool,
) -> Result<(), Diagnostic> {
    for layer in layers_for_rules(&draft.now, statement.atlas, only_for_target) {
        write(draft, &layer, statement)?;
        if holds(draft.now.atlas(statement.atlas)?) {
            return Ok(());
        }
    }
    Err(overruled())
}

/// The layers that a new rule for an atlas may go to, the widest first. A subfolder's is needed only if it has rules.
pub(super) fn layers_for_rules(project: &Project, atlas: &AtlasId, only_for_target: bool) -> Vec<Layer> {
    let document = project.document();
    let last_list = |target: Option<&str>| {
        let narrowest = Layer::of(atlas).in_target(target);
        if document.has_key(&narrowest, "rule") { narrowest } else { Layer::of_table(&atlas.table).in_target(target) }
    };
    let mut layers = Vec::new();
    if !only_for_target || project.target.is_none() {
        layers.push(last_list(None));
    }
    if let Some(target) = project.target.as_deref() {
        layers.extend([last_list(Some(target)), Layer::of(atlas).in_target(Some(target))]);
    }
    layers.dedup();
    layers
}

/// Writes a statement into the rules of one layer.
pub(super) fn write(draft: &mut Draft, layer: &Layer, statement: &Statement) -> Result<(), Diagnostic> {
    let project = draft.now.clone();
    let atlas = project.atlas(statement.atlas)?;
    let table = matching::table_from(&project, statement.atlas);
    let (matchables, subject): (Matchables, Subject) = match statement.about {
        About::Sprites(selection) => {
            let (matched, wide_glob) = matching::selected(atlas, selection)?;
            let matchables = Matchables::of_sprites(table);
            let subject = matchables.subject(matched, wide_glob);
            (matchables, subject)
        }
        About::Sheets(paths) => {
            let paths: HashSet<&String> = paths.iter().collect();
            let matched = (0..atlas.sheets.len()).filter(|&index| paths.contains(&atlas.sheets[index].path)).collect();
            let matchables = Matchables::of_sheets(table);
            let subject = matchables.by_paths(matched);
            (matchables, subject)
        }
    };
    draft.change(|document, _| {
        if !statement.value.is_null() || document.has_key(layer, "rule") {
            rules::set(&mut document.entries(layer, "rule"), &matchables, &subject, statement.key, statement.value);
        }
    })
}

fn has_value(atlas: &ResolvedAtlas, paths: &HashSet<&str>, key: &str, value: &Value) -> bool {
    let mut selected = atlas.sprites.iter().filter(|sprite| paths.contains(sprite.path()));
    selected.all(|sprite| effective::value(&atlas.options, &sprite.settings, key) == *value)
}

/// The settings that a rule with this one key would give. The error says what is wrong with the value.
pub(super) fn settings_with(key: &str, value: &Value) -> Result<SpriteSettings, Diagnostic> {
    let value = keys::to_toml(value).map(|value| value.to_string()).unwrap_or_default();
    let text = format!("input = '.'\n[[rule]]\nmatch = 'sprite'\n{key} = {value}");
    let config = Config::parse(&text, Path::new(""));
    let config = config.map_err(|error| diagnostic!(ChangeRefused, "{}", error.diagnostics()[0].cause()))?;
    let mut settings = SpriteSettings::default();
    RuleSet::new(&config.atlases[0].1.rules)?.apply(&["sprite"], &mut settings);
    Ok(settings)
}
