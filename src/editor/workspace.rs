//! The config and the art as the editor last saw them, and the one way in which it changes the config.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edit::{self, Edited, Effect};
use super::history::{self, Direction, History};
use super::project::Project;
use super::protocol::{AtlasId, Edit};
use super::renames::Renames;
use crate::model::{Diagnostic, Error, ErrorKind, diagnostic};
use crate::source::SharedReads;
use crate::support::{files, line_ends};

/// What requests share. Only the holder of its lock may change the config.
pub(super) struct Workspace {
    file: PathBuf,
    /// The project as of the last text of the config that loaded.
    pub project: Option<Arc<Project>>,
    /// A number that grows whenever `project` is replaced.
    pub generation: u64,
    /// The hash of the config's bytes, or 0 if it cannot be read.
    pub hash: u64,
    /// Why the config does not load, if it does not.
    pub config_error: Option<Error>,
    /// The target that the user has chosen.
    pub wanted_target: Option<String>,
    pub history: History,
    pub renames: Renames,
    /// What was guessed when the editor wrote the first config.
    pub notes: Vec<String>,
    /// The files of art that have been read, so that an edit need not read them again.
    reads: SharedReads,
    is_stale: bool,
}

impl Workspace {
    pub fn new(file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            project: None,
            generation: 0,
            hash: 0,
            config_error: None,
            wanted_target: None,
            history: History::default(),
            renames: Renames::default(),
            notes: Vec::new(),
            reads: SharedReads::default(),
            is_stale: true,
        }
    }

    /// Makes the next [`Self::refresh`] read all art again.
    pub fn forget_art(&mut self) {
        self.reads = SharedReads::default();
        self.is_stale = true;
    }

    /// Brings the project up to date with the config, and with the art if that was forgotten. Returns the config's bytes.
    pub fn refresh(&mut self) -> Result<Vec<u8>, Diagnostic> {
        let bytes = history::read_config(&self.file);
        let hash = bytes.as_deref().map_or(0, history::hash_of);
        if std::mem::take(&mut self.is_stale) || hash != self.hash {
            self.hash = hash;
            let text = bytes.clone().and_then(|bytes| Ok(files::decode_text(&bytes)?));
            let text = text.map_err(|fault| Error::at(ErrorKind::Config, &self.file, fault));
            let resolve = |text: String| {
                Project::resolve(&self.file, line_ends::to_lf(&text), self.wanted_target.as_deref(), &self.reads)
            };
            match text.and_then(resolve) {
                Ok(project) => {
                    let changed_config = self.project.as_ref().filter(|old| old.text != project.text);
                    let effect = changed_config.map(|old| edit::effect_on_offer(old, &project, &self.renames));
                    self.take(Arc::new(project), effect == Some(Effect::KeepsOffer));
                }
                Err(error) => self.config_error = Some(error),
            }
        }
        bytes
    }

    fn take(&mut self, project: Arc<Project>, keeps_old_names: bool) {
        self.config_error = None;
        if self.project.as_ref().is_some_and(|old| old.equals(&project)) {
            return;
        }
        self.renames.note(&project, keeps_old_names);
        self.project = Some(project);
        self.generation += 1;
    }

    pub fn show_target(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.refresh()?;
        if !self.project.as_ref().is_some_and(|project| project.has_target(name)) {
            return Err(diagnostic!(ChangeRefused, "there is no target `{name}` any more"));
        }
        self.wanted_target = Some(name.to_owned());
        self.is_stale = true;
        Ok(())
    }

    /// Makes an edit and saves it. `base` and `target` say what the user was looking at.
    pub fn edit(&mut self, base: &str, target: Option<&str>, edit: &Edit) -> Result<Edited, Diagnostic> {
        let old_bytes = self.bytes_seen_as(base)?;
        let edited = self.try_edit(target, edit).or_else(|_| {
            // Art may have changed since it was last read, which would look like an effect of the edit.
            self.forget_art();
            self.bytes_seen_as(base)?;
            self.try_edit(target, edit)
        })?;
        if self.project.as_ref().is_some_and(|old| old.text != edited.project.text) {
            let new_bytes =
                history::in_style_of(&old_bytes, &edited.project.text).map_err(|fault| fault.in_file(&self.file))?;
            self.history.save(&self.file, old_bytes, &new_bytes, edited.atlas.clone())?;
            self.hash = history::hash_of(&new_bytes);
            self.renames.note_edit(&edited.project.text);
            self.take(Arc::clone(&edited.project), edited.effect == Effect::KeepsOffer);
            self.wanted_target.clone_from(&edited.project.target);
        }
        if matches!(edit, Edit::CarryOver { .. }) {
            self.renames.note_carry_over();
        }
        Ok(edited)
    }

    fn try_edit(&self, target: Option<&str>, edit: &Edit) -> Result<Edited, Diagnostic> {
        let Some(project) = self.project.as_ref().filter(|_| self.config_error.is_none()) else {
            return Err(
                diagnostic!(ChangeRefused, "it has an error; mend it in a text editor first").in_file(&self.file)
            );
        };
        if project.target.as_deref() != target {
            return Err(diagnostic!(ChangeRefused, "another target is shown now; try again"));
        }
        edit::apply(project, edit, &self.reads, &self.renames)
    }

    /// Undoes or redoes one edit. Returns the atlas that this changes, or `None` if there is no such step.
    pub fn step(&mut self, base: &str, direction: Direction) -> Result<Option<Option<AtlasId>>, Diagnostic> {
        let bytes = self.bytes_seen_as(base)?;
        if !self.history.can_step(direction, self.hash) {
            return Ok(None);
        }
        self.history.step(&self.file, bytes, direction).map(Some)
    }

    /// The bytes of the config, provided that they are those which the page has seen.
    fn bytes_seen_as(&mut self, base: &str) -> Result<Vec<u8>, Diagnostic> {
        let bytes = self.refresh()?;
        if base != self.base() {
            let cause = "another program or tab has changed it or renamed art, and the page now shows that; try again";
            return Err(diagnostic!(ChangeRefused, "{cause}").in_file(&self.file));
        }
        Ok(bytes)
    }

    /// Refuses to let the editor stop while it offers to carry settings over, since the next run cannot know the renames.
    pub fn check_no_offer(&mut self) -> Result<(), Diagnostic> {
        self.forget_art();
        let _ = self.refresh();
        let project = self.project.as_ref().filter(|_| self.config_error.is_none());
        if project.is_some_and(|project| !edit::offers(project, &self.renames).is_empty()) {
            return Err(diagnostic!(
                ChangeRefused,
                "the settings of renamed art; before you quit, carry them over or leave them as they are, with the \
                buttons at the bottom"
            ));
        }
        Ok(())
    }

    /// What the page calls the present text of the config, with the present names of the art.
    pub fn base(&self) -> String {
        format!("{:x}-{}", self.hash, self.renames.count)
    }
}
