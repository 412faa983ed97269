//! Options, rules and the config file, resolved into a validated [`Plan`].

mod file;
mod globs;
mod options;
mod rules;

pub(crate) use file::Config;
pub(crate) use globs::Globs;
pub(crate) use options::{Options, check_name};
#[cfg(feature = "cli")]
pub(crate) use options::{Shape, Spec};
pub use rules::Rule;
pub(crate) use rules::SpriteSettings;

use crate::api::packer::Packer;
use crate::export::Exporters;
use crate::model::{Error, ErrorKind, Result};

/// Settings that are in range and agree with each other. Nothing is decoded before there is a plan.
pub(crate) struct Plan {
    pub options: Options,
    pub excludes: Globs,
    pub rules: Vec<(Globs, Rule)>,
    pub exporters: Exporters,
}

impl Plan {
    pub fn new(packer: &Packer) -> Result<Self> {
        let wrong = |message: String| Error::new(ErrorKind::Options, message);
        let mut options = packer.options.clone();
        options.check_ranges().map_err(|(key, expected)| wrong(format!("--{key}: {expected}")))?;
        if options.pot && !options.align.is_power_of_two() {
            let align = options.align;
            return Err(wrong(format!("no power of two is a multiple of {align}; change --align, or drop --pot")));
        }
        if options.pot_split && !options.pot {
            return Err(wrong("--pot-split applies to powers of two; add --pot".into()));
        }
        options.format.sort();
        options.format.dedup();
        options.scale.sort_by(|a, b| (*a != 1.0).cmp(&(*b != 1.0)).then(b.total_cmp(a)));
        options.scale.dedup();
        let compile = |rule: &Rule| match rule.compile() {
            Ok(globs) => Ok((globs, rule.clone())),
            Err(expected) => Err(wrong(format!("the rule for `{}`: {expected}", rule.globs.join(", ")))),
        };
        Ok(Self {
            excludes: Globs::new(&options.exclude).map_err(wrong)?,
            rules: packer.rules.iter().map(compile).collect::<Result<_>>()?,
            exporters: Exporters::new(&options, &packer.closures)?,
            options,
        })
    }
}
