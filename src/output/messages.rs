//! Words what a plan has found, and how the user can mend it.

use super::plan::{Obstacle, Spared};
use crate::model::{Diagnostic, Remedy, diagnostic, setting};

/// The error for an obstacle, without its file.
pub(super) fn of_obstacle(obstacle: &Obstacle) -> Diagnostic {
    let output = setting("output");
    let name = setting("name");
    let force = Remedy::Force;
    match obstacle {
        Obstacle::Unlisted => diagnostic!(
            FileInTheWay,
            "this file was not written by atlasmith, as far as its manifest knows; \
             move it, choose another {name}, or replace it with {force}"
        ),
        Obstacle::Changed => {
            diagnostic!(
                FileInTheWay,
                "this file was changed after atlasmith wrote it; move it, or replace it with {force}"
            )
        }
        Obstacle::ReadOnly => diagnostic!(ReadOnlyFile, "this file is read-only; check it out, or make it writable"),
        Obstacle::Input => diagnostic!(
            WouldReplaceInput,
            "the output would replace this input; move it away if it is a page that was edited, \
             and otherwise choose another {output} or {name}"
        ),
        Obstacle::Folder => diagnostic!(
            CannotWrite,
            "cannot write, since a folder has this name; move it, or choose another {output} or {name}"
        ),
        Obstacle::Special => {
            diagnostic!(CannotWrite, "cannot write, since this is a broken link or no ordinary file; mend or remove it")
        }
        Obstacle::OtherAtlas(atlas) => {
            diagnostic!(OutputClash, "the atlas `{atlas}` has a file of this name too; choose another {name}")
        }
        Obstacle::Duplicate => {
            diagnostic!(OutputClash, "the atlas has a second file of this name; rename one of its sprites or maps")
        }
    }
}

/// The warning for a leftover that is not deleted, without its file.
pub(super) fn of_spared(why: Spared) -> Diagnostic {
    let reason = match why {
        Spared::Changed => "was changed",
        Spared::Linked => "is reached through a link",
        Spared::OtherOwner => "was written for another config or command",
    };
    diagnostic!(FileStays, "it is no longer an output, but {reason}, so it stays")
}
