//! Settings that are in range and agree with each other. Nothing is read before there is a plan.

use std::path::PathBuf;

use crate::config::{ClipSet, Options, RuleSet, Settings};
use crate::encode::{Encoder, Encoding};
use crate::export::{Custom, Exporters};
use crate::model::{Diagnostic, Error, ErrorKind, Result};
use crate::source::Wanted;

pub(super) struct Plan {
    pub options: Options,
    pub rules: RuleSet,
    pub clips: ClipSet,
    pub exporters: Exporters,
    /// Where kept layouts and shared files are read from, if not from the output folder.
    pub layout_folder: Option<PathBuf>,
    /// See [`Settings::is_one_off`].
    pub is_one_off: bool,
}

pub(super) fn wrong_options(fault: Diagnostic) -> Error {
    Error::new(ErrorKind::Options, fault)
}

impl Plan {
    pub fn new(settings: &Settings, closures: &[Custom]) -> Result<Self> {
        let mut options = settings.checked_options().map_err(wrong_options)?;
        for &format in &options.image_format {
            Encoder::new(Encoding::of(&options, format, None)).map_err(wrong_options)?;
        }
        let exporters = Exporters::new(&options, closures)?;
        options.trim &= exporters.allow_trim();
        Ok(Self {
            rules: RuleSet::new(&settings.rules).map_err(wrong_options)?,
            clips: ClipSet::new(&settings.clips, options.per_folder).map_err(wrong_options)?,
            exporters,
            layout_folder: settings.layout_folder.clone(),
            is_one_off: settings.is_one_off,
            options,
        })
    }

    pub fn wanted(&self) -> Wanted<'_> {
        Wanted { options: &self.options, rules: &self.rules, clips: &self.clips }
    }

    /// A warning for each rule and each animation that has, or has not, found a sprite so far. Those that several
    /// plans inherit have the same one.
    pub fn warnings_by_use(&self, used: bool) -> impl Iterator<Item = String> {
        let clips = self.clips.with_use(used).map(|clip| clip.unused_warning());
        self.rules.with_use(used).map(|rule| rule.unused_warning()).chain(clips)
    }
}
