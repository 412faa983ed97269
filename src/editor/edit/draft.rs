//! A new text of the config on its way to the disk. After each step it is resolved, so that the next can see its effect.

use std::collections::HashSet;
use std::sync::Arc;

use super::difference::{self, Difference};
use crate::editor::document::Document;
use crate::editor::project::Project;
use crate::model::{Diagnostic, diagnostic};
use crate::source::SharedReads;
use crate::support::names::fold_case;

#[derive(Clone)]
pub(super) struct Draft<'a> {
    /// The project before the edit.
    pub old: &'a Project,
    /// The project after the steps so far.
    pub now: Arc<Project>,
    reads: &'a SharedReads,
}

impl<'a> Draft<'a> {
    pub fn new(old: &'a Arc<Project>, reads: &'a SharedReads) -> Self {
        Self { old, now: Arc::clone(old), reads }
    }

    /// Takes one step. `change` gets the document, and the project before the step. It fails if the result does not load.
    pub fn change(&mut self, change: impl FnOnce(&mut Document, &Project)) -> Result<(), Diagnostic> {
        let mut document = self.now.document();
        change(&mut document, &self.now);
        let text = document.into_text();
        if text != self.now.text {
            let project = self.old.with_text(text, self.reads);
            // The place is left out, since it is a line of a text that the user never sees.
            self.now =
                Arc::new(project.map_err(|error| diagnostic!(ChangeRefused, "{}", error.diagnostics()[0].cause()))?);
        }
        Ok(())
    }

    /// Takes the steps of `attempt` if that succeeds, and otherwise none of them.
    pub fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        let mut trial = self.clone();
        attempt(&mut trial)?;
        *self = trial;
        Ok(())
    }

    /// Takes the steps of `edit`, for which the project as it is now is the old one.
    pub fn as_own_edit(&mut self, edit: impl FnOnce(&mut Draft) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        let start = Arc::clone(&self.now);
        let mut inner = Draft::new(&start, self.reads);
        edit(&mut inner)?;
        self.now = inner.now;
        Ok(())
    }

    /// Takes the steps of `edit` once for the project outside of all targets, and then in each target, after its parent.
    pub fn in_every_target(
        &mut self,
        mut edit: impl FnMut(&mut Draft) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if self.old.config.targets.is_empty() {
            return edit(self);
        }
        let document = self.old.document();
        let mut targets: Vec<Option<&str>> =
            self.old.config.targets.iter().map(|one| Some(one.name.as_str())).collect();
        targets.push(None);
        targets.sort_by_key(|&target| std::iter::successors(target, |&heir| document.parent_of(heir)).count());

        let mut latest = Arc::clone(&self.now);
        for target in targets {
            let old = self.old.in_target(target, self.reads);
            let mut inner = Draft { old: &old, now: Arc::new(latest.in_target(target, self.reads)), reads: self.reads };
            edit(&mut inner).map_err(|refusal| match target {
                Some(target) => refusal.prefixed(format_args!("in the target `{target}`, ")),
                None => refusal,
            })?;
            latest = inner.now;
        }
        if latest.text != self.now.text {
            self.now = Arc::new(latest.in_target(self.old.target.as_deref(), self.reads));
        }
        Ok(())
    }

    pub fn differences(&self) -> Vec<Difference<'_>> {
        difference::between(self.old, &self.now)
    }

    /// Fails if the project now differs from the old one in anything but what `is_asked`.
    pub fn refuse_other_differences(&self, is_asked: impl Fn(&Difference) -> bool) -> Result<(), Diagnostic> {
        match self.differences().into_iter().find(|difference| !is_asked(difference)) {
            Some(difference) => Err(diagnostic!(ChangeRefused, "that would also change {difference}")),
            None => Ok(()),
        }
    }

    /// Fails if two atlases would now write the same files, which stops every build.
    pub fn refuse_new_clash(&self) -> Result<(), Diagnostic> {
        match clashing_name(&self.now).filter(|_| clashing_name(self.old).is_none()) {
            Some(name) => Err(diagnostic!(ChangeRefused, "there would be two atlases `{name}`; choose another name")),
            None => Ok(()),
        }
    }
}

fn clashing_name(project: &Project) -> Option<&str> {
    let mut seen = HashSet::new();
    let with_art = project.atlases.iter().filter(|atlas| !atlas.sprites.is_empty());
    with_art
        .map(|atlas| (&atlas.options.output, &atlas.name))
        .find_map(|(output, name)| (!seen.insert((output, fold_case(name)))).then_some(name.as_str()))
}

/// The refusal of an edit that the config cannot be made to say, since something else in it wins.
pub(super) fn overruled() -> Diagnostic {
    diagnostic!(ChangeRefused, "another setting of the config would overrule that; change it in a text editor")
}
