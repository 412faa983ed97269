//! Turns what the user has done into a new text of the config.
//!
//! Each kind of edit changes a [`Draft`], and then checks that the resolved project differs from the old one in what was
//! asked and in nothing else. If it does not, nothing is saved.

mod animations;
mod atlases;
mod carry;
mod confine;
mod difference;
mod draft;
mod matching;
mod merge;
mod names;
mod options;
mod reset;
mod restore;
mod rules;
mod sheets;
mod side_effects;
mod sprites;
mod successors;

use std::sync::Arc;

pub(super) use self::carry::{Effect, effect_on_offer, offers};
use self::draft::Draft;
use super::project::Project;
use super::protocol::{AtlasId, Edit};
use super::renames::Renames;
use crate::model::{Diagnostic, diagnostic};
use crate::source::SharedReads;

/// The result of an edit, which is yet to be saved.
pub(super) struct Edited {
    pub project: Arc<Project>,
    /// The atlas that it changes or makes, if it is one.
    pub atlas: Option<AtlasId>,
    pub notice: Option<String>,
    pub effect: Effect,
}

/// Works out the project after an edit. An error says why the edit is refused.
pub(super) fn apply(
    old: &Arc<Project>,
    edit: &Edit,
    reads: &SharedReads,
    renames: &Renames,
) -> Result<Edited, Diagnostic> {
    let mut draft = Draft::new(old, reads);
    let mut changed = atlas_of(edit);
    let mut notice = None;
    match edit {
        Edit::SetOption { layer, key, value } => notice = options::set(&mut draft, layer, key, value)?,
        Edit::AddTarget { name, inherits } => options::add_target(&mut draft, name, inherits.as_deref())?,
        Edit::RemoveTarget { name } => notice = Some(options::remove_target(&mut draft, name)?),
        Edit::SetSprites { atlas, selection, key, value, only_for_target } => {
            notice = sprites::set(&mut draft, atlas, selection, key, value, *only_for_target)?;
        }
        Edit::SetEach { atlas, key, values } => sprites::set_each(&mut draft, atlas, key, values)?,
        Edit::Slice { atlas, sheets, value } => sheets::slice(&mut draft, atlas, sheets, value)?,
        Edit::Split { atlas, sheets, value } => sheets::split(&mut draft, atlas, sheets, value)?,
        Edit::AddAnimation { atlas, name, frames } => animations::add(&mut draft, atlas, name, frames)?,
        Edit::ChangeAnimation { atlas, name, change } => notice = animations::change(&mut draft, atlas, name, change)?,
        Edit::RemoveAnimation { atlas, name } => animations::remove(&mut draft, atlas, name)?,
        Edit::AddAtlas { name, folders, per_folder } => changed = atlases::add(&mut draft, name, folders, *per_folder)?,
        Edit::RenameAtlas { atlas, name } => atlases::rename(&mut draft, atlas, name)?,
        Edit::RemoveAtlas { atlas } => notice = Some(atlases::remove(&mut draft, atlas)?),
        Edit::SetFolders { table, folders } => atlases::set_folders(&mut draft, table, folders)?,
        Edit::ResetFolder { table, folder } => notice = reset::folder(&mut draft, table, folder)?,
        Edit::MergeAtlases { from, into } => notice = merge::merge(&mut draft, from, into)?,
        Edit::CarryOver { renames: offered } => carry::carry_over(&mut draft, renames, offered)?,
        Edit::ForgetNames { names } => names::forget(&mut draft, names)?,
    }
    draft.refuse_new_clash()?;
    if changes_sprites(edit) {
        notice = notice.or_else(|| side_effects::notice(&draft));
    }
    let is_carry_over = matches!(edit, Edit::CarryOver { .. });
    let effect = if is_carry_over { Effect::KeepsOffer } else { effect_on_offer(old, &draft.now, renames) };
    if effect == Effect::MixesNames {
        return Err(diagnostic!(
            ChangeRefused,
            "art has been renamed; first carry its settings over or leave them as they are, with the \
            buttons at the bottom"
        ));
    }
    // Other folders can give the same art other names, which the config does not know yet.
    let effect = if matches!(edit, Edit::SetFolders { .. }) { Effect::KeepsOffer } else { effect };
    Ok(Edited { project: draft.now, atlas: changed, notice, effect })
}

/// Whether an edit changes which files an atlas has, or how they are sliced or split.
fn changes_sprites(edit: &Edit) -> bool {
    match edit {
        Edit::SetOption { key, .. } => matches!(key.as_str(), "slice" | "split"),
        _ => matches!(edit, Edit::Slice { .. } | Edit::Split { .. } | Edit::SetFolders { .. }),
    }
}

/// The one atlas that an edit is about, if it is about one that exists.
fn atlas_of(edit: &Edit) -> Option<AtlasId> {
    match edit {
        Edit::SetSprites { atlas, .. }
        | Edit::SetEach { atlas, .. }
        | Edit::Slice { atlas, .. }
        | Edit::Split { atlas, .. }
        | Edit::AddAnimation { atlas, .. }
        | Edit::ChangeAnimation { atlas, .. }
        | Edit::RemoveAnimation { atlas, .. }
        | Edit::RenameAtlas { atlas, .. }
        | Edit::RemoveAtlas { atlas }
        | Edit::MergeAtlases { into: atlas, .. } => Some(atlas.clone()),
        Edit::SetOption { layer, .. } => {
            layer.table.clone().map(|table| AtlasId { table, folder: layer.folder.clone() })
        }
        Edit::ResetFolder { table, folder } => Some(AtlasId { table: table.clone(), folder: Some(folder.clone()) }),
        Edit::SetFolders { table, .. } => Some(AtlasId { table: table.clone(), folder: None }),
        Edit::AddAtlas { .. }
        | Edit::AddTarget { .. }
        | Edit::RemoveTarget { .. }
        | Edit::CarryOver { .. }
        | Edit::ForgetNames { .. } => None,
    }
}
