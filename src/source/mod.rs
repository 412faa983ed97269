//! Inputs to named sprites, in three steps: files are found, each is probed for the sprites that it holds, and it is
//! decoded once for all of them.

pub(crate) mod animation;
pub(crate) mod decode;
mod discover;
pub(crate) mod existing;
mod file;
mod probe;
mod walk;

use std::path::Path;
use std::sync::Arc;

pub(crate) use discover::{Listing, discover};
pub(crate) use file::{Decoded, OpenFile, SourceFile};
pub(crate) use probe::{Probe, match_rules, probe};

use crate::config::SpriteSettings;
use crate::model::{Diagnostic, Size};

/// A sprite as it is known before decoding.
pub(crate) struct Source {
    pub name: String,
    /// The path inside the input folder, which globs match.
    pub path: String,
    /// What messages name.
    pub file: Arc<Path>,
    /// Which of its file's sprites it is, unless it is the whole file.
    part: Option<usize>,
    pub settings: SpriteSettings,
    pub size: Size,
    /// Of all that decides its pixels.
    pub hash: u128,
}

impl Source {
    /// How a message names the source.
    pub fn label(&self) -> String {
        match self.part {
            Some(_) => format!("{} (region `{}`)", self.file.display(), self.path),
            None => self.file.display().to_string(),
        }
    }

    pub fn fault(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        let fault = cause.into().in_file(&self.file);
        if self.part.is_some() { fault.of_region(&self.path) } else { fault.of_sprite(&self.path) }
    }

    /// The pixels that decoding and scaling will make.
    pub fn pixels(&self, scales: &[f64]) -> u64 {
        let scaled: u64 = scales.iter().map(|&scale| self.size.scaled(scale).area()).sum();
        scaled.max(self.size.area())
    }
}
