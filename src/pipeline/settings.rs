//! Settings that are in range and agree with each other. No art is read before they have been checked.

use std::iter;
use std::path::PathBuf;

use crate::config::{ClipSet, Options, RuleSet, Settings};
use crate::encode::{Encoder, Encoding};
use crate::export::{self, Custom, Exporters, Implied, Settled};
use crate::model::{Diagnostic, Error, ErrorKind, Result};
use crate::source::ProbeSettings;

/// The settings of one atlas, in the form that the stages use.
pub(crate) struct CheckedSettings {
    pub options: Options,
    /// The options whose values an engine has asked for.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `explain` shows them"))]
    pub implied: Vec<Implied>,
    pub rules: RuleSet,
    pub clips: ClipSet,
    pub exporters: Exporters,
    /// Where kept layouts and shared files are read from, if not from the output folder.
    pub layout_folder: Option<PathBuf>,
    /// See [`Settings::is_one_off`].
    pub is_one_off: bool,
}

impl CheckedSettings {
    /// Checks `settings`. `closures` are the exporters that a program has added.
    pub fn new(settings: &Settings, closures: &[Custom]) -> Result<Self> {
        let wrong_options = |fault| Error::new(ErrorKind::Options, fault);
        let Settled { options, implied } = export::settle(settings).map_err(wrong_options)?;
        for &format in &options.image_format {
            Encoder::new(Encoding::of(&options, format, None)).map_err(wrong_options)?;
        }
        let exporters = Exporters::new(&options, closures)?;
        let mut rules = RuleSet::new(&settings.rules).map_err(wrong_options)?;
        rules.ignores_own_page = options.derived.pages_of_one_size;
        Ok(Self {
            rules,
            clips: ClipSet::new(&settings.clips, options.per_folder).map_err(wrong_options)?,
            exporters,
            implied,
            layout_folder: settings.layout_folder.clone(),
            is_one_off: settings.is_one_off,
            options,
        })
    }

    /// The part of the settings that decides how art is read.
    pub fn probe_settings(&self) -> ProbeSettings<'_> {
        ProbeSettings { options: &self.options, rules: &self.rules, clips: &self.clips, shared_reads: None }
    }

    /// A warning for each rule and each animation that has matched no sprite of this table so far.
    pub fn unused_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let of_rules = RuleSet::unused_warnings(iter::once(&self.rules), iter::once(&self.rules));
        let of_clips = self.clips.filter_by_use(false).map(|clip| clip.unused_warning());
        of_rules.into_iter().chain(of_clips)
    }
}
