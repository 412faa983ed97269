//! Makes the changes that the page asks for in the config file. `page/link.js` has the types of their JSON.

use std::path::Path;
use std::process::ExitCode;

use serde_json::Value as Json;
use toml_edit::Item;

use super::document::{Document, Scope};
use super::entries::Entries;
use super::history::{self, Direction};
use super::matching::{Matchables, Target};
use super::session::Session;
use super::snapshot::Snapshot;
use super::view::View;
use super::{keys, rules};
use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::migrate::survey::Survey;
use crate::model::{Diagnostic, Spelling, diagnostic};
use crate::support::files;

/// The keys of a rule that the page's tools may set for the selected sprites.
const RULE_KEYS: [&str; 3] = ["pivot", "nine-slice", "hit-area"];
/// The keys of an animation that a rule can set too.
const TIMING_KEYS: [&str; 3] = ["fps", "durations", "loop"];

/// Carries out one change from the page, and wakes the build. An error says why the change was refused.
pub(super) fn apply(session: &Session, change: &Json) -> Result<(), Diagnostic> {
    let file = session.config_file();
    let snapshot = session.snapshot();
    let mut history = session.history();
    match text_field(change, "kind")? {
        "quit" => session.end(ExitCode::SUCCESS),
        "start" => write_first_config(file, text_field(change, "engine")?)?,
        kind => {
            let old = history::read_config(file)?;
            // The page must not build on a text that it has not seen.
            if text_field(change, "base")? != format!("{:x}", history::hash_of(&old)) {
                session.note_config_changed();
                let cause = "another program has changed it, and the page now shows that; try again";
                return Err(diagnostic!(ChangeRefused, "{cause}").in_file(file));
            }
            match kind {
                "undo" => history.step(file, old, Direction::Undo)?,
                "redo" => history.step(file, old, Direction::Redo)?,
                _ => history.edit(file, old, |text| changed_text(text, kind, change, &snapshot))?,
            }
        }
    }
    session.note_config_changed();
    Ok(())
}

/// A field of the change that must be there, and must be text.
fn text_field<'a>(change: &'a Json, key: &str) -> Result<&'a str, Diagnostic> {
    change[key].as_str().ok_or_else(|| diagnostic!(ChangeRefused, "the change has no `{key}`"))
}

/// Writes a config for the art in the folder of `file`, as `atlasmith init --engine` does.
fn write_first_config(file: &Path, engine: &str) -> Result<(), Diagnostic> {
    let folder = files::folder_of(file);
    let engine = EngineSpec::named(engine)?;
    let saved =
        Survey::of(folder).and_then(|survey| survey.draft(Some(engine), false)).and_then(|draft| draft.save(folder));
    saved.map_err(|error| diagnostic!(ChangeRefused, "{}", error.spelt(&Spelling::KEYS)))
}

/// The text of the config after the change.
fn changed_text(old: &str, kind: &str, change: &Json, snapshot: &Snapshot) -> Result<String, Diagnostic> {
    let mut document = Document::parse(old)?;
    match kind {
        "option" => set_option(&mut document, change)?,
        "slice" => set_slice(&mut document, change, snapshot)?,
        _ => change_atlas(&mut document, kind, change, snapshot)?,
    }
    Ok(document.into_text())
}

/// Sets or removes an option at the top of the file, in a table, or for one subfolder.
fn set_option(document: &mut Document, change: &Json) -> Result<(), Diagnostic> {
    let key = text_field(change, "key")?;
    if !Options::specs().iter().any(|spec| spec.key == key) {
        return Err(diagnostic!(UnknownKey, "there is no option `{key}`"));
    }
    let scope = Scope { table: change["table"].as_str(), subfolder: change["subfolder"].as_str() };
    let item = document.get_or_create(scope)?;
    let table = item.as_table_like_mut().ok_or_else(|| diagnostic!(ChangeRefused, "the atlas is no table"))?;
    keys::set(table, key, &change["value"]);
    keys::reattach_comments(item);
    Ok(())
}

/// Sets how one image is sliced, with a rule for its path. A value of null leaves the image whole.
fn set_slice(document: &mut Document, change: &Json, snapshot: &Snapshot) -> Result<(), Diagnostic> {
    let Some(sheet) = snapshot.find_sheet(text_field(change, "sheet")?) else {
        return Err(diagnostic!(ChangeRefused, "there is no such image any more"));
    };
    let mut paths = vec![sheet.path.clone()];
    for view in snapshot.views.iter().filter(|view| view.table == sheet.table) {
        let others = view.sheets.iter().filter(|other| other.path != sheet.path);
        paths.extend(others.map(|other| other.path.clone()));
    }
    let files = Matchables::of_files(&paths);
    let target = files.target_of_first();

    let own_scope = Scope { table: Some(&sheet.table), subfolder: sheet.subfolder.as_deref() };
    let has_slice_option = |scope| document.get(scope).is_some_and(|table| table.contains_key("slice"));
    let is_sliced_by_option = own_scope.and_wider().into_iter().any(has_slice_option);
    let mut entries = last_entries(document, own_scope, "rule")?;
    let value = &change["value"];
    rules::set(&mut entries, &files, &target, "slice", value);
    // Removing the image's own rule is not enough if an option or a wider rule still slices it.
    if value.is_null() && (is_sliced_by_option || rules::any_sets(&mut entries, &files, &target, "slice")) {
        rules::set(&mut entries, &files, &target, "slice", &Json::Bool(false));
    }
    Ok(())
}

/// Makes a change that concerns the sprites or the animations of one atlas.
fn change_atlas(document: &mut Document, kind: &str, change: &Json, snapshot: &Snapshot) -> Result<(), Diagnostic> {
    let view = snapshot.views.iter().find(|view| change["table"] == *view.table && change["atlas"] == *view.name);
    let view = view.ok_or_else(|| diagnostic!(ChangeRefused, "there is no such atlas any more"))?;
    let mut atlas = EditedAtlas { document, view, sprites: Matchables::of_table(view, &snapshot.views) };
    match kind {
        "rule" if RULE_KEYS.contains(&text_field(change, "key")?) => {
            let names: Vec<&str> =
                change["sprites"].as_array().into_iter().flatten().filter_map(Json::as_str).collect();
            let target = atlas.sprites.target(view, &names)?;
            atlas.set_by_rule(&target, text_field(change, "key")?, &change["value"])
        }
        "animation" => atlas.set_animation(text_field(change, "name")?, &change["keys"]),
        "remove-animation" => atlas.remove_animation(text_field(change, "name")?),
        _ => Err(diagnostic!(ChangeRefused, "there is no such kind of change")),
    }
}

/// The list of rules or of animations that has the last word in a scope, so that a new entry belongs there.
///
/// That is the subfolder's list if it has one, and otherwise that of its table.
fn last_entries<'d>(document: &'d mut Document, scope: Scope, key: &'static str) -> Result<Entries<'d>, Diagnostic> {
    let has_own_list = document.get(scope).is_some_and(|table| table.contains_key(key));
    let scope = if has_own_list { scope } else { Scope { subfolder: None, ..scope } };
    Ok(Entries { parent: document.get_or_create(scope)?, key })
}

/// The atlas that a change is for: the config that is being edited, and the atlas as it was last built.
struct EditedAtlas<'a> {
    document: &'a mut Document,
    view: &'a View,
    /// The sprites of its whole table, since a rule can match any of them.
    sprites: Matchables<'a>,
}

impl<'a> EditedAtlas<'a> {
    /// The narrowest scope of the config that applies to the atlas.
    fn scope(&self) -> Scope<'a> {
        Scope { table: Some(&self.view.table), subfolder: self.view.subfolder.as_deref() }
    }

    /// Changes the rules so that the target's sprites get this value for the key.
    fn set_by_rule(&mut self, target: &Target, key: &str, value: &Json) -> Result<(), Diagnostic> {
        let scope = self.scope();
        let mut entries = last_entries(self.document, scope, "rule")?;
        rules::set(&mut entries, &self.sprites, target, key, value);
        Ok(())
    }

    /// The names of the frames that an animation had in the last build.
    fn frames_of(&self, name: &str) -> Result<Vec<&'a str>, Diagnostic> {
        let animation = self.view.descriptions[0].animations.iter().find(|animation| animation.name == name);
        let animation = animation.ok_or_else(|| diagnostic!(ChangeRefused, "there is no such animation any more"))?;
        Ok(animation.frames.iter().map(String::as_str).collect())
    }

    /// Finds the `[[animation]]` of this name that applies to the atlas: its scope, and its index in the list there.
    fn find_animation_entry(&mut self, name: &str) -> Option<(Scope<'a>, usize)> {
        for scope in self.scope().and_wider() {
            if self.document.get(scope).is_none() {
                continue;
            }
            let mut entries = Entries { parent: self.document.get_or_create(scope).ok()?, key: "animation" };
            let tables = entries.tables();
            if let Some(index) = tables.iter().position(|table| table.get("name").and_then(Item::as_str) == Some(name))
            {
                return Some((scope, index));
            }
        }
        None
    }

    /// Creates or changes an animation. `changed` holds the keys of an `[[animation]]` that are to change.
    ///
    /// An animation that comes from the art gets no `[[animation]]` while only its timing changes, since a rule will
    /// do.
    fn set_animation(&mut self, name: &str, changed: &Json) -> Result<(), Diagnostic> {
        let changed = changed.as_object().ok_or_else(|| diagnostic!(ChangeRefused, "the change has no `keys`"))?;
        if let Some((scope, index)) = self.find_animation_entry(name) {
            let mut entries = Entries { parent: self.document.get_or_create(scope)?, key: "animation" };
            let entry = entries.table(index);
            for (key, value) in changed {
                keys::set(entry, key, value);
            }
            // The page lists frames in the order in which they play.
            if changed.contains_key("frames") {
                keys::remove(entry, "direction");
            }
        } else if changed.contains_key("frames") {
            let name = Json::from(name);
            let mut new_entry = vec![("name", &name)];
            new_entry.extend(changed.iter().map(|(key, value)| (key.as_str(), value)));
            let scope = self.scope();
            last_entries(self.document, scope, "animation")?.push(&new_entry);
        } else {
            let frames = self.frames_of(name)?;
            for (key, value) in changed {
                if TIMING_KEYS.contains(&key.as_str()) && !value.is_null() {
                    let target = self.sprites.target_of_animation(self.view, &frames, name)?;
                    self.set_by_rule(&target, key, value)?;
                }
            }
        }
        Ok(())
    }

    /// Removes the `[[animation]]` of this name or, for one that comes from the art, turns it off with a rule.
    fn remove_animation(&mut self, name: &str) -> Result<(), Diagnostic> {
        let Some((scope, index)) = self.find_animation_entry(name) else {
            let target = self.sprites.target_of_animation(self.view, &self.frames_of(name)?, name)?;
            return self.set_by_rule(&target, "animation", &Json::Bool(false));
        };
        let mut entries = Entries { parent: self.document.get_or_create(scope)?, key: "animation" };
        let comments = entries.remove(index);
        self.document.append_comments(&comments);
        Ok(())
    }
}
