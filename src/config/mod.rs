//! Options, rules and the config file, which all come down to the [`Settings`] of a table.

mod file;
mod globs;
mod options;
mod rules;
mod table;
mod value;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use file::Config;
pub(crate) use globs::Globs;
#[cfg(feature = "cli")]
pub(crate) use options::Spec;
pub(crate) use options::{Options, check_name};
pub use rules::Rule;
pub(crate) use rules::{RuleSet, SpriteSettings};
pub(crate) use table::option_table;
#[cfg(feature = "cli")]
pub(crate) use value::Shape;
pub(crate) use value::Value;

use crate::model::{Algorithm, Diagnostic, Image, fault};

/// What a user asks for, through a table of the config file, flags or a `Packer`. It is not yet checked as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    pub images: Vec<MemoryImage>,
    pub rules: Vec<Rule>,
}

/// An image that a program hands over.
#[derive(Clone, Debug)]
pub(crate) struct MemoryImage {
    pub name: String,
    pub image: Result<Arc<Image>, Diagnostic>,
}

impl Settings {
    /// The folders and files that the user named.
    pub fn named_paths(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().chain(&self.options.script).map(PathBuf::as_path)
    }

    /// The options with their lists in order, if they are in range and agree with each other.
    pub fn checked_options(&self) -> Result<Options, Diagnostic> {
        let mut options = self.options.clone();
        options.check_ranges().map_err(|wrong| wrong.expected.prefixed(format_args!("--{}: ", wrong.key)))?;
        if options.pot && !options.align.is_power_of_two() {
            return Err(fault!("no power of two is a multiple of {}; change --align, or drop --pot", options.align));
        }
        if options.pot_split && !options.pot {
            return Err("--pot-split applies to powers of two; add --pot".into());
        }
        if options.keep_layout && options.algorithm == Algorithm::Grid {
            return Err("a grid is in name order, so a new sprite moves others; drop --keep-layout or the grid".into());
        }
        options.format.sort();
        options.format.dedup();
        // Scale 1 comes first, and the others from large to small.
        options.scale.sort_by(|a, b| (*a != 1.0).cmp(&(*b != 1.0)).then(b.total_cmp(a)));
        options.scale.dedup();
        Ok(options)
    }
}
