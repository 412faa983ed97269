//! Changes how whole files become sprites: how they are sliced, and how they are split.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::sprites::{About, Statement, concerns, layers_for_rules, settings_with, state, write};
use super::{Draft, names};
use crate::config::escape_glob;
use crate::editor::project::id_of;
use crate::editor::protocol::AtlasId;
use crate::model::{Diagnostic, FromWord, Slice, Split, diagnostic};
use crate::run::resolved::{ResolvedAnimation, ResolvedAtlas, Sheet};
use crate::support::wording::first_few;

/// Slices some images, or leaves them whole if `value` is null.
pub(super) fn slice(draft: &mut Draft, atlas: &AtlasId, sheets: &[String], value: &Value) -> Result<(), Diagnostic> {
    let wanted = settings_with("slice", if value.is_null() { &Value::Bool(false) } else { value })?.slice;
    let statement = Statement { atlas, about: About::Sheets(sheets), key: "slice", value };
    set(draft, statement, sheets, |sheet| sheet.can_be_sliced, |sheet| sheet.slice.or(Some(Slice::NONE)) == wanted)
}

/// Splits some layered files, or makes one picture of each if `word` is `none`.
pub(super) fn split(draft: &mut Draft, atlas: &AtlasId, sheets: &[String], word: &str) -> Result<(), Diagnostic> {
    let wanted = Split::from_word(word)?;
    let is_sliced = |sheet: &&Sheet| sheet.can_be_sliced && sheet.slice.is_some_and(|slice| slice != Slice::NONE);
    if wanted != Split::None
        && draft.old.atlas(atlas)?.sheets.iter().filter(is_sliced).any(|sheet| sheets.contains(&sheet.path))
    {
        return Err(diagnostic!(ChangeRefused, "a file that is sliced cannot be split; undo that under Slice first"));
    }
    let value = &if wanted == Split::None { Value::Null } else { Value::from(wanted.to_string()) };
    let statement = Statement { atlas, about: About::Sheets(sheets), key: "split", value };
    set(draft, statement, sheets, |sheet| sheet.split.is_some(), |sheet| sheet.split == Some(wanted))
}

/// Writes a statement about the files with these paths, each of which it must suit. A null value turns its key off.
fn set(
    draft: &mut Draft,
    statement: Statement,
    paths: &[String],
    suits: impl Fn(&Sheet) -> bool,
    is_as_wanted: impl Fn(&Sheet) -> bool,
) -> Result<(), Diagnostic> {
    let atlas = statement.atlas;
    let old = draft.old.atlas(atlas)?;
    let known: HashSet<&String> = old.sheets.iter().filter(|sheet| suits(sheet)).map(|sheet| &sheet.path).collect();
    if paths.is_empty() || !paths.iter().all(|path| known.contains(path)) {
        return Err(diagnostic!(ChangeRefused, "there is no such image any more"));
    }
    let chosen: HashSet<&String> = paths.iter().collect();
    let holds = |now: &ResolvedAtlas| now.sheets.iter().filter(|sheet| chosen.contains(&sheet.path)).all(&is_as_wanted);
    if statement.value.is_null() {
        write(draft, &layers_for_rules(draft.old, atlas, false)[0], &statement)?;
        if !holds(draft.now.atlas(atlas)?) {
            state(draft, &Statement { value: &Value::Bool(false), ..statement }, false, holds)?;
        }
    } else {
        state(draft, &statement, false, holds)?;
    }

    let now = draft.now.atlas(atlas)?;
    let of_sheets = old.sprites.iter().chain(&now.sprites).filter(|sprite| chosen.contains(&sprite.file_path));
    let paths: HashSet<&str> = of_sheets.map(|sprite| sprite.path()).collect();
    draft.refuse_other_differences(|difference| {
        difference.atlas == *atlas && concerns(&difference.what, &paths, old, now)
    })
}

/// Says what a new slicing or splitting does to the user's other work, which names sprites and not pixels.
pub(super) fn notice(draft: &Draft) -> Option<String> {
    let named: HashSet<String> = names::all(&mut draft.old.document()).into_iter().collect();
    let is_named = |name: &str| named.contains(name) || named.contains(&escape_glob(name));
    let mut recut = Vec::new();
    let mut gone = Vec::new();
    let mut shortened = Vec::new();
    for old in &draft.old.atlases {
        let Some(now) = draft.now.find(&id_of(old)) else { continue };
        let hashes: HashMap<&str, u128> = now.sprites.iter().map(|sprite| (sprite.path(), sprite.hash)).collect();
        let (whole, parts): (Vec<_>, Vec<_>) = old.sprites.iter().partition(|sprite| sprite.path() == sprite.file_path);
        // A rule for a whole file holds for its parts too, so only the rules for parts are at stake.
        for part in parts.into_iter().filter(|part| is_named(part.path())) {
            match hashes.get(part.path()) {
                None => gone.push(part.path()),
                Some(&hash) if hash != part.hash => recut.push(part.path()),
                Some(_) => {}
            }
        }
        let is_cut_up = |path: &&str| !hashes.contains_key(path);
        let cut_up: HashSet<&str> = whole.into_iter().map(|sprite| sprite.path()).filter(is_cut_up).collect();
        let remaining: HashSet<&String> = now.animations.iter().map(|one| &one.animation.name).collect();
        for ResolvedAnimation { animation, frames, .. } in &old.animations {
            if frames.iter().any(|&frame| cut_up.contains(old.sprites[frame].path())) {
                shortened.push(&*animation.name);
            } else if !remaining.contains(&animation.name) && is_named(&animation.name) {
                gone.push(&animation.name);
            }
        }
    }
    let sentences = [
        (recut, "These keep their settings, but now show other pixels"),
        (gone, "These are gone, so their settings have no effect"),
        (shortened, "These animations have lost a frame"),
    ];
    let sentences = sentences.iter().filter(|(names, _)| !names.is_empty());
    let text: String = sentences.map(|(names, start)| format!("{start}: {}. ", first_few(names))).collect();
    (!text.is_empty()).then(|| text + "Undo takes that back.")
}
