//! The changes that the page asks for, made in the config file. `page/link.js` has their types.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::Value as Json;

use super::document::{self, Document, Entries, Scope};
use super::matching::Subjects;
use super::session::{Session, Snapshot};
use super::view::View;
use super::{history, rules};
use crate::config::Options;
use crate::migrate::engines::Engine;
use crate::migrate::survey;
use crate::model::{Diagnostic, fault};

/// Those that the page's tools set.
const RULE_KEYS: [&str; 3] = ["pivot", "nine-slice", "hit-area"];
const TIMING_KEYS: [&str; 3] = ["fps", "durations", "loop"];

pub(super) fn apply(session: &Session, change: &Json) -> Result<(), Diagnostic> {
    let (file, snapshot, mut history) = (session.file(), session.snapshot(None), session.history());
    match text(change, "kind")? {
        "quit" => session.end(ExitCode::SUCCESS),
        "start" => start(file, text(change, "engine")?)?,
        kind => {
            let old = history::read(file)?;
            // The page would build on what it has not seen.
            if text(change, "base")? != format!("{:x}", history::stamp(&old)) {
                session.note_save();
                return Err(
                    fault!("another program has changed it, and the page now shows that; try again").in_file(file)
                );
            }
            match kind {
                "undo" | "redo" => history.step(file, old, kind == "undo")?,
                _ => history.change(file, old, |text| changed_text(text, kind, change, &snapshot))?,
            }
        }
    }
    session.note_save();
    Ok(())
}

fn text<'a>(change: &'a Json, key: &str) -> Result<&'a str, Diagnostic> {
    change[key].as_str().ok_or_else(|| fault!("the change has no `{key}`"))
}

fn start(file: &Path, engine: &str) -> Result<(), Diagnostic> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    survey::draft(folder, Some(Engine::named(engine)?))
        .and_then(|draft| draft.save(folder))
        .map_err(|error| error.to_string().into())
}

fn changed_text(old: &str, kind: &str, change: &Json, snapshot: &Snapshot) -> Result<String, Diagnostic> {
    let mut document = Document::parse(old)?;
    if kind == "option" {
        set_option(&mut document, change)?;
    } else if kind == "slice" {
        set_slice(&mut document, change, snapshot)?;
    } else {
        let is_meant = |view: &&Arc<View>| change["table"] == *view.table && change["atlas"] == *view.name;
        let view = snapshot.views.iter().find(is_meant).ok_or("there is no such atlas any more")?;
        let mut atlas = Atlas { document: &mut document, view, subjects: Subjects::of_table(view, &snapshot.views) };
        match kind {
            "rule" if RULE_KEYS.contains(&text(change, "key")?) => {
                let names = Vec::from_iter(change["sprites"].as_array().into_iter().flatten().filter_map(Json::as_str));
                atlas.set_rule(&names, text(change, "key")?, &change["value"])?;
            }
            "animation" => atlas.set_animation(text(change, "name")?, &change["keys"])?,
            "remove-animation" => atlas.remove_animation(text(change, "name")?)?,
            _ => return Err("there is no such kind of change".into()),
        }
    }
    Ok(document.into_text())
}

fn set_option(document: &mut Document, change: &Json) -> Result<(), Diagnostic> {
    let key = text(change, "key")?;
    if !Options::specs().iter().any(|spec| spec.key == key) {
        return Err(fault!("there is no option `{key}`"));
    }
    let scope = Scope { table: change["table"].as_str(), subfolder: change["subfolder"].as_str() };
    let item = document.get_mut(scope)?;
    document::set(item.as_table_like_mut().ok_or("the atlas is no table")?, key, &change["value"]);
    document::reattach_comments(item);
    Ok(())
}

fn set_slice(document: &mut Document, change: &Json, snapshot: &Snapshot) -> Result<(), Diagnostic> {
    let sheet = snapshot.sheet(text(change, "sheet")?).ok_or("there is no such image any more")?;
    let views = snapshot.views.iter().filter(|view| view.table == sheet.table);
    let others = views.flat_map(|view| &view.sheets).map(|other| &other.path).filter(|path| **path != sheet.path);
    let paths = Vec::from_iter([&sheet.path].into_iter().chain(others).cloned());
    let (subjects, target) = Subjects::of_files(&paths);
    let own = Scope { table: Some(&sheet.table), subfolder: sheet.subfolder.as_deref() };
    let is_option =
        own.and_wider().into_iter().any(|scope| document.get(scope).is_some_and(|keys| keys.contains_key("slice")));
    let mut entries = entries(document, &sheet.table, sheet.subfolder.as_deref(), "rule")?;
    rules::set(&mut entries, &subjects, &target, "slice", &change["value"]);
    if change["value"].is_null() && (is_option || rules::decide(&mut entries, &subjects, &target, "slice")) {
        rules::set(&mut entries, &subjects, &target, "slice", &Json::Bool(false));
    }
    Ok(())
}

/// Those of a subfolder come last and win, so a new one goes there if it has any.
fn entries<'d>(
    document: &'d mut Document,
    table: &str,
    subfolder: Option<&str>,
    key: &'static str,
) -> Result<Entries<'d>, Diagnostic> {
    let own = Scope { table: Some(table), subfolder };
    let has_own = document.get(own).is_some_and(|keys| keys.contains_key(key));
    Ok(Entries { parent: document.get_mut(if has_own { own } else { Scope { subfolder: None, ..own } })?, key })
}

/// One atlas, as it was last built and as the file has it.
struct Atlas<'a> {
    document: &'a mut Document,
    view: &'a View,
    subjects: Subjects<'a>,
}

impl<'a> Atlas<'a> {
    fn set_rule(&mut self, names: &[&str], key: &str, value: &Json) -> Result<(), Diagnostic> {
        let target = self.subjects.target(self.view, names)?;
        let mut entries = entries(self.document, &self.view.table, self.view.subfolder.as_deref(), "rule")?;
        rules::set(&mut entries, &self.subjects, &target, key, value);
        Ok(())
    }

    fn frames_of(&self, name: &str) -> Result<Vec<&'a str>, Diagnostic> {
        let animation = self.view.descriptions[0].animations.iter().find(|animation| animation.name == name);
        Ok(animation.ok_or("there is no such animation any more")?.frames.iter().map(String::as_str).collect())
    }

    /// The scope and the place of the `[[animation]]` of this name that is in force.
    fn find_by_hand(&mut self, name: &str) -> Option<(Scope<'a>, usize)> {
        let own = Scope { table: Some(&self.view.table), subfolder: self.view.subfolder.as_deref() };
        for scope in own.and_wider() {
            if self.document.get(scope).is_some() {
                let mut entries = Entries { parent: self.document.get_mut(scope).ok()?, key: "animation" };
                let is_named = |entry: &&mut dyn toml_edit::TableLike| {
                    entry.get("name").and_then(|one| one.as_str()) == Some(name)
                };
                if let Some(at) = entries.list().iter().position(is_named) {
                    return Some((scope, at));
                }
            }
        }
        None
    }

    /// `keys` are those of an `[[animation]]` that change. The speed of one that the art gives needs only a rule.
    fn set_animation(&mut self, name: &str, keys: &Json) -> Result<(), Diagnostic> {
        let keys = keys.as_object().ok_or("the change has no `keys`")?;
        if let Some((scope, at)) = self.find_by_hand(name) {
            let mut entries = Entries { parent: self.document.get_mut(scope)?, key: "animation" };
            let entry = entries.list().swap_remove(at);
            keys.iter().for_each(|(key, value)| document::set(entry, key, value));
            // The page lists frames in the order in which they play.
            if keys.contains_key("frames") {
                document::set(entry, "direction", &Json::Null);
            }
        } else if keys.contains_key("frames") {
            let name = Json::from(name);
            let rest = keys.iter().map(|(key, value)| (key.as_str(), value));
            let all = Vec::from_iter([("name", &name)].into_iter().chain(rest));
            entries(self.document, &self.view.table, self.view.subfolder.as_deref(), "animation")?.push(&all);
        } else {
            let frames = self.frames_of(name)?;
            for (key, value) in
                keys.iter().filter(|(key, value)| TIMING_KEYS.contains(&key.as_str()) && !value.is_null())
            {
                self.set_rule_of_animation(name, &frames, key, value)?;
            }
        }
        Ok(())
    }

    fn remove_animation(&mut self, name: &str) -> Result<(), Diagnostic> {
        let Some((scope, at)) = self.find_by_hand(name) else {
            return self.set_rule_of_animation(name, &self.frames_of(name)?, "animation", &Json::Bool(false));
        };
        let comments = Entries { parent: self.document.get_mut(scope)?, key: "animation" }.remove(at);
        self.document.append(&comments);
        Ok(())
    }

    /// Two tags may have the same frames, and only a name tells them apart.
    fn set_rule_of_animation(
        &mut self,
        name: &str,
        frames: &[&str],
        key: &str,
        value: &Json,
    ) -> Result<(), Diagnostic> {
        let target = self.subjects.target_of_animation(self.view, frames, name)?;
        let mut entries = entries(self.document, &self.view.table, self.view.subfolder.as_deref(), "rule")?;
        rules::set(&mut entries, &self.subjects, &target, key, value);
        Ok(())
    }
}
