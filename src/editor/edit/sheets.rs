//! Changes how whole files become sprites: how they are sliced, and how they are split.

use std::collections::HashSet;

use serde_json::Value;

use super::Draft;
use super::sprites::{About, Statement, concerns, layers_for_rules, settings_with, state, write};
use crate::editor::protocol::AtlasId;
use crate::model::{Diagnostic, FromWord, Slice, Split, diagnostic};
use crate::run::resolved::{ResolvedAtlas, Sheet};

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
