//! Settings that are in range and agree with each other. Nothing is read before there is a plan.

use crate::config::{Globs, Options, RuleSet, Settings};
use crate::export::{Custom, Exporters};
use crate::model::{Diagnostic, Error, ErrorKind, Result};

pub(super) struct Plan {
    pub options: Options,
    pub excludes: Globs,
    pub rules: RuleSet,
    pub exporters: Exporters,
}

impl Plan {
    pub fn new(settings: &Settings, closures: &[Custom]) -> Result<Self> {
        let wrong = |fault: Diagnostic| Error::new(ErrorKind::Options, fault);
        let options = settings.checked_options().map_err(wrong)?;
        Ok(Self {
            excludes: Globs::new(&options.exclude).map_err(wrong)?,
            rules: RuleSet::new(&settings.rules).map_err(wrong)?,
            exporters: Exporters::new(&options, closures)?,
            options,
        })
    }
}
