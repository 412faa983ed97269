//! Carries out what the page posts.

use super::builder::Order;
use super::history::Direction;
use super::protocol::{Action, Answer};
use super::session::Session;
use super::state;
use super::workspace::Workspace;
use crate::export::engines::EngineSpec;
use crate::migrate::survey::Survey;
use crate::model::{Diagnostic, Spelling, diagnostic};
use crate::support::files;

/// Carries out an action, and asks for a build. An error says why the action was refused.
pub(super) fn carry_out(session: &Session, action: &Action) -> Result<Answer, Diagnostic> {
    let mut workspace = session.workspace();
    let mut notice = None;
    let mut atlas = None;
    let mut order = None;
    let mut attempt = || -> Result<(), Diagnostic> {
        match action {
            Action::Start { engine } => write_first_config(session, &mut workspace, engine)?,
            Action::Edit { base, target, edit } => {
                let edited = workspace.edit(base, target.as_deref(), edit)?;
                notice = edited.notice;
                atlas = edited.atlas;
            }
            Action::Undo { base } | Action::Redo { base } => {
                let is_undo = matches!(action, Action::Undo { .. });
                match workspace.step(base, if is_undo { Direction::Undo } else { Direction::Redo })? {
                    Some(changed) => atlas = changed,
                    None => notice = Some(format!("There is nothing to {}.", if is_undo { "undo" } else { "redo" })),
                }
            }
            Action::ShowTarget { name } => workspace.show_target(name)?,
            Action::BuildAll => order = Some(Order::BuildAll),
            Action::Rebuild { atlas, remedy } => order = Some(Order::Rebuild(atlas.clone(), *remedy)),
            Action::KeepNames => workspace.renames.forget(),
            Action::Refresh => workspace.forget_art(),
            Action::Quit => workspace.check_no_offer()?,
        }
        Ok(())
    };
    let result = attempt();
    // A refusal may come of a change to the files, which the page should then show.
    session.request_build(&workspace, order);
    result?;
    if *action == Action::Quit {
        drop(workspace);
        session.wait_for_the_build();
        workspace = session.workspace();
    }
    Ok(Answer { state: state::of(session, &mut workspace), notice, atlas })
}

/// Writes a config for the art in the config's folder, as `atlasmith init --engine` does.
fn write_first_config(session: &Session, workspace: &mut Workspace, engine: &str) -> Result<(), Diagnostic> {
    let folder = files::folder_of(session.config_file());
    let engine = EngineSpec::named(engine)?;
    let draft = Survey::of(folder).and_then(|survey| survey.draft(Some(engine), false));
    let saved = draft.and_then(|draft| draft.save(folder).map(|()| draft));
    let draft = saved.map_err(|error| diagnostic!(ChangeRefused, "{}", error.spelt(&Spelling::KEYS)))?;
    workspace.notes = draft.notes;
    workspace
        .notes
        .extend(draft.warnings.iter().map(|warning| super::problems::message_for_page(warning, session.config_file())));
    Ok(())
}
