//! Edits of options and of the list of targets.

use serde_json::Value;

use super::animations;
use super::difference::What;
use super::draft::Draft;
use crate::config::{Options, check_name};
use crate::editor::effective;
use crate::editor::project::{Project, id_of};
use crate::editor::protocol::Layer;
use crate::model::{Diagnostic, diagnostic};
use crate::support::names::{fold_case, strip_ending};
use crate::support::wording::first_few;

/// Sets or removes an option in one layer. Returns a notice if some or all of what is shown does not follow.
pub(super) fn set(draft: &mut Draft, layer: &Layer, key: &str, value: &Value) -> Result<Option<String>, Diagnostic> {
    if !Options::specs().iter().any(|spec| spec.key == key) {
        return Err(diagnostic!(UnknownKey, "there is no option `{key}`"));
    }
    if key == "script" && !value.is_null() && !names_lua_files(value) {
        // The error for another file could quote from it.
        return Err(diagnostic!(ChangeRefused, "the name of a script must end in .lua"));
    }
    let old = draft.old;
    let is_gone = layer.target.as_ref().is_some_and(|target| !old.has_target(target))
        || (layer.folder.is_some() && layer.table.is_none())
        || !(old.document().get(layer).is_some() || old.atlases.iter().any(|atlas| layer.covers(&id_of(atlas))))
        || layer.table.as_ref().is_some_and(|table| old.table(table).is_err());
    if is_gone {
        return Err(diagnostic!(ChangeRefused, "there is no such atlas or target any more"));
    }
    draft.change(|document, project| {
        // In a file without tables, the name is also that by which the atlas is known.
        if key == "name" {
            document.give_atlas_a_table(&project.config.atlases[0].0);
        }
        document.set(layer, key, value);
    })?;
    if key == "prefix-folder" {
        animations::follow_prefix(draft, layer)?;
    }
    // A folder's options can make or empty the atlas that it is in, and no other.
    draft.refuse_other_differences(|difference| {
        layer.covers(&difference.atlas) && !matches!(&difference.what, What::Option(other) if other != key)
    })?;
    let document = old.document();
    let is_for_shown =
        old.atlases.iter().any(|atlas| document.layers_of(&id_of(atlas), old.target.as_deref()).contains(layer));
    let is_hidden = is_for_shown && draft.now.text != old.text && draft.differences().is_empty();
    if is_hidden {
        return Ok(Some(format!("Saved, but what is shown takes `{key}` from somewhere else.")));
    }
    let can_be_overruled = is_for_shown && !value.is_null() && effective::is_option_too(key);
    Ok(if can_be_overruled { notice_of_own_values(&draft.now, layer, key) } else { None })
}

/// Names the sprites of a layer's atlases for which a rule or their file overrules an option.
fn notice_of_own_values(project: &Project, layer: &Layer, key: &str) -> Option<String> {
    let mut names = Vec::new();
    for atlas in project.atlases.iter().filter(|atlas| layer.covers(&id_of(atlas))) {
        let usual = effective::usual_value(&atlas.options, key);
        let own =
            atlas.sprites.iter().filter(|sprite| effective::value(&atlas.options, &sprite.settings, key) != usual);
        names.extend(own.map(|sprite| sprite.path()));
    }
    let fix = "Select them to change it.";
    (!names.is_empty()).then(|| format!("Saved, but these keep their own `{key}`: {}. {fix}", first_few(&names)))
}

fn names_lua_files(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(names_lua_files),
        other => other.as_str().is_some_and(|path| strip_ending(path, ".lua").is_some()),
    }
}

pub(super) fn add_target(draft: &mut Draft, name: &str, inherits: Option<&str>) -> Result<(), Diagnostic> {
    check_name(name)?;
    if draft.old.config.targets.iter().any(|target| fold_case(&target.name) == fold_case(name)) {
        return Err(diagnostic!(ChangeRefused, "there is a target `{name}` already; choose another name"));
    }
    draft.change(|document, _| {
        document.create_target(&Layer::of_target(name));
        document.set(&Layer::of_target(name), "inherits", &inherits.into());
    })?;
    draft.refuse_other_differences(|_| false)
}

/// Removes a target. Its settings go too, which the returned notice says.
pub(super) fn remove_target(draft: &mut Draft, name: &str) -> Result<String, Diagnostic> {
    let old = draft.old;
    let document = old.document();
    if !old.has_target(name) {
        return Err(diagnostic!(ChangeRefused, "there is no target `{name}` any more"));
    }
    if let Some(heir) = old.config.targets.iter().find(|target| document.parent_of(&target.name) == Some(name)) {
        return Err(diagnostic!(ChangeRefused, "the target `{}` inherits from it; remove that first", heir.name));
    }
    draft.change(|document, _| drop(document.remove(&Layer::of_target(name))))?;
    // Another target is shown in place of the removed one.
    draft.refuse_other_differences(|_| old.target.as_deref() == Some(name))?;
    Ok(format!("The target {name} is removed with its settings. Only Undo brings those back."))
}
