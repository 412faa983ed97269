//! Edits that give sprites a value through rules.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::difference::{Timeline, What};
use super::draft::{Draft, overruled};
use super::matching::{self, Matchables, Subject};
use super::rules;
use crate::config::{Config, RuleSet, SpriteSettings};
use crate::editor::document::keys;
use crate::editor::effective::{self, EXCEPTION_KEYS, TOOL_KEYS};
use crate::editor::project::Project;
use crate::editor::protocol::{AtlasId, Layer, Selection, SharedValue};
use crate::model::{Diagnostic, diagnostic};
use crate::run::resolved::ResolvedAtlas;

/// What a rule is to say, and about what.
pub(super) struct Statement<'a> {
    pub atlas: &'a AtlasId,
    pub about: About<'a>,
    pub key: &'a str,
    pub value: &'a Value,
}

pub(super) enum About<'a> {
    Sprites(&'a Selection),
    /// The sprites with these paths, and the art that is added to their folders or series, if those are theirs alone.
    SpritesAndKin(&'a [String]),
    /// The files with these paths.
    Sheets(&'a [String]),
}

/// Gives the selected sprites a value, and nothing else. Returns a notice if later art or a target does not follow.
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
    if is_listed {
        return Ok(Some(notice.to_owned()));
    }
    if only_for_target { Ok(None) } else { notice_of_own_values(draft, atlas, &paths, key, &wanted) }
}

/// After sprites have got a value for all targets, names the targets whose rules have said otherwise.
fn notice_of_own_values(
    draft: &mut Draft,
    atlas: &AtlasId,
    paths: &HashSet<&str>,
    key: &str,
    wanted: &Value,
) -> Result<Option<String>, Diagnostic> {
    if !draft.old.has_rules_for_targets() {
        return Ok(None);
    }
    let mut sentences = Vec::new();
    draft.in_every_target(|view| {
        let (Some(target), Some(now)) = (&view.old.target, view.now.find(atlas)) else { return Ok(()) };
        let rules_in = |project: &Project| -> Vec<String> {
            let document = project.document();
            let own = document.layers().into_iter().filter(|layer| layer.target.as_ref() == Some(target));
            own.filter_map(|layer| Some(document.get(&layer)?.get("rule")?.to_string())).collect()
        };
        if !has_value(now, paths, key, wanted) {
            sentences.push(format!("The target {target} keeps its own `{key}`."));
        } else if rules_in(view.old) != rules_in(&view.now) {
            sentences.push(format!("That also replaces the `{key}` that was set for the target {target}."));
        }
        Ok(())
    })?;
    Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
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
        About::SpritesAndKin(paths) => {
            let (matched, _) = matching::selected(atlas, &Selection::Sprites { paths: paths.to_vec() })?;
            let table: Vec<&ResolvedAtlas> = table.collect();
            let globs = matching::widest_globs(&table, &matched);
            (Matchables::of_sprites(table.into_iter()), Subject { matched, globs, is_wide: true })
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

pub(super) fn has_value(atlas: &ResolvedAtlas, paths: &HashSet<&str>, key: &str, value: &Value) -> bool {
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
