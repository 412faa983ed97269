//! Inputs to named sprites, in three steps: files are found, each is probed for the sprites that it holds, and it is
//! decoded once for all of them.

pub(crate) mod animation;
pub(crate) mod decode;
mod discover;
pub(crate) mod existing;
mod file;
mod probe;
mod walk;

use std::borrow::Cow;
use std::sync::LazyLock;

pub(crate) use discover::{Listing, discover};
pub(crate) use file::{Decoded, OpenFile, SourceFile};
pub(crate) use probe::{Probe, SpritesByFile, match_rules, probe};

use crate::config::SpriteSettings;
use crate::model::{Diagnostic, Size};

/// A sprite as it is known before decoding. That of a plain file owns no memory, which thousands of them would show.
pub(crate) struct Source<'a> {
    /// The path inside the input folder, which globs match.
    path: Cow<'a, str>,
    /// How much of the path is the name.
    name_length: usize,
    file: &'a SourceFile,
    /// Its file's place among those of the probe.
    file_index: usize,
    /// Which of its file's sprites it is, unless it is the whole file.
    part: Option<u32>,
    settings: Option<Box<SpriteSettings>>,
    pub size: Size,
    /// Of all that decides its pixels.
    pub hash: u128,
}

impl Source<'_> {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[..self.name_length]
    }

    pub fn settings(&self) -> &SpriteSettings {
        static NONE: LazyLock<SpriteSettings> = LazyLock::new(SpriteSettings::default);
        self.settings.as_deref().unwrap_or(&NONE)
    }

    /// How a message names the source.
    pub fn label(&self) -> String {
        match self.part {
            Some(_) => format!("{} (region `{}`)", self.file.file.display(), self.path),
            None => self.file.file.display().to_string(),
        }
    }

    pub fn fault(&self, cause: impl Into<Diagnostic>) -> Diagnostic {
        let fault = cause.into().in_file(&self.file.file);
        if self.part.is_some() { fault.of_region(&self.path) } else { fault.of_sprite(&self.path) }
    }

    /// The pixels that decoding and scaling will make.
    pub fn pixels(&self, scales: &[f64]) -> u64 {
        let scaled: u64 = scales.iter().map(|&scale| self.size.scaled(scale).area()).sum();
        scaled.max(self.size.area())
    }
}
