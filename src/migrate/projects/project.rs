//! What has been carried over from a project so far, and what could not be.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::art::Art;
use super::cover::Rule;
use super::fields::{Fields, Harmless};
use super::places;
use crate::config::{Config, Options, OtherPacker};
use crate::export;
use crate::migrate::engines::Engine;
use crate::migrate::text::{list, quoted};
use crate::model::{Error, ErrorKind, Result};
use crate::support::{files, limits, wording};

pub(super) struct Project {
    pub packer: OtherPacker,
    pub engine: &'static Engine,
    /// The real path of the folder that its paths start from.
    pub base: PathBuf,
    /// Keys and values in TOML. Together with the engine's formats, they pass every check of a build.
    pub options: Vec<(&'static str, String)>,
    pub atlases: Vec<Atlas>,
    /// The folder that the other packer exports to.
    pub exports: Option<PathBuf>,
    /// What is not carried over.
    pub lost: Vec<String>,
    /// What else its user should know.
    pub notes: Vec<String>,
    /// The inputs that are not on this machine, as the project has them.
    pub missing: Vec<String>,
    /// The inputs that were found elsewhere, by what the project has for them.
    pub moved: HashMap<String, PathBuf>,
}

pub(super) struct Atlas {
    pub name: String,
    pub art: Art,
    pub rules: Vec<Rule>,
    /// The names of animations of one frame, each with a glob for it.
    pub lone_frames: Vec<(String, String)>,
}

/// A packer's words for its kinds of data files, each with the word of an engine.
pub(super) struct Exporters {
    /// The setting that has the word.
    pub key: &'static str,
    /// The game's code can read our file as it reads theirs.
    pub same_loader: &'static [(&'static str, &'static str)],
    pub other_loader: &'static [(&'static str, &'static str)],
}

impl Atlas {
    pub fn new(name: &str, art: Art) -> Self {
        Self { name: name.to_owned(), art, rules: Vec::new(), lone_frames: Vec::new() }
    }
}

impl Project {
    pub fn new(packer: OtherPacker, folder: &Path, engine: &'static Engine) -> Self {
        let needed = engine.settings.iter().filter(|setting| !setting.changes_names());
        Self {
            packer,
            engine,
            base: files::resolve(folder),
            options: needed.map(|setting| (setting.key, setting.value.to_owned())).collect(),
            atlases: Vec::new(),
            exports: None,
            lost: Vec::new(),
            notes: Vec::new(),
            missing: Vec::new(),
            moved: HashMap::new(),
        }
    }

    /// For a project `file` that exports with `exporter`, unless the user has `chosen` an engine.
    pub fn exporting(
        packer: OtherPacker,
        file: &Path,
        chosen: Option<&'static Engine>,
        exporter: &str,
        exporters: &Exporters,
    ) -> Self {
        let among = |table: &'static [(&str, &str)]| table.iter().find(|(word, _)| word.eq_ignore_ascii_case(exporter));
        let word = among(exporters.same_loader).or(among(exporters.other_loader)).map_or("json", |(_, word)| word);
        let engine = chosen.unwrap_or_else(|| Engine::named(word).expect("it is in the table"));
        let mut project = Self::new(packer, places::folder_of(file), engine);
        if chosen.is_none() && among(exporters.same_loader).is_none() {
            let reason = format_args!("the game has to load the format {} instead", engine.formats[0]);
            project.lose(&format!("{} = {exporter}", exporters.key), reason);
        }
        project
    }

    /// Sets an option if it agrees with those so far. If not, the project's setting `origin` is listed with the reason.
    pub fn set(&mut self, key: &'static str, value: impl Display, origin: &str) -> bool {
        let value = value.to_string();
        if let Some(wanted) = self.engine.setting(key).filter(|setting| !setting.changes_names()) {
            if wanted.value != value {
                self.lose(origin, format_args!("{} wants {key} = {}", self.engine.label, wanted.value));
            }
            return wanted.value == value;
        }
        let before = self.options.clone();
        self.options.retain(|(other, _)| *other != key);
        if !Options::specs().iter().any(|spec| spec.key == key && spec.default == [value.trim_matches('"')]) {
            self.options.push((key, value));
        }
        let Err(error) = self.check() else { return true };
        self.options = before;
        for fault in error.diagnostics() {
            // The fix that follows is about flags.
            self.lose(origin, fault.cause().split(';').next().unwrap_or_default());
        }
        false
    }

    pub fn set_text(&mut self, key: &'static str, value: &str, origin: &str) -> bool {
        self.set(key, quoted(value), origin)
    }

    pub fn set_max_size(&mut self, [w, h]: [u32; 2], origin: &str) {
        self.set("max-size", if w == h { w.to_string() } else { quoted(&format!("{w}x{h}")) }, origin);
    }

    /// For a packer that adds its extrusion to its padding, where ours lies within it.
    pub fn set_spacing(&mut self, padding: u32, border: u32, extrude: u32, origin: &str) {
        self.set("padding", padding + 2 * extrude, origin);
        self.set("extrude", extrude, "extrude");
        self.set("border", if border == 0 { 0 } else { border + extrude }, origin);
    }

    pub fn set_rotation(&mut self, is_allowed: bool, exporter: &str) {
        let is_for_phaser = exporter.to_lowercase().starts_with("phaser") && self.engine.word.starts_with("json-");
        if is_allowed && is_for_phaser {
            self.lose("allowRotation", "Phaser draws rotated frames wrongly");
        } else {
            self.set("rotate", is_allowed, "allowRotation");
        }
    }

    /// A JPEG of theirs drops alpha, where ours would refuse it.
    pub fn set_jpeg(&mut self, quality: f64, origin: &str) {
        if self.set_text("image-format", "jpg", origin) {
            self.set_text("pixel-format", "RGB888", origin);
            self.set("quality", quality.round().clamp(1.0, 100.0), origin);
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.options.iter().any(|(other, _)| *other == key)
    }

    fn check(&self) -> Result<()> {
        let mut text = format!("input = '.'\nformat = {}\n", list(self.engine.formats));
        for (key, value) in &self.options {
            text += &format!("{key} = {value}\n");
        }
        let (_, settings) = &Config::parse(&text, Path::new(""))?.atlases[0];
        let options = settings.checked_options().map_err(|fault| Error::new(ErrorKind::Options, fault))?;
        export::Exporters::new(&options, &[]).map(drop)
    }

    pub fn lose(&mut self, setting: &str, reason: impl Display) {
        self.lost.push(format!("{}: {reason}", wording::quoted(setting)));
    }

    /// Lists the fields that no one has taken. `place` says where in the project they are, if not at its top.
    pub fn lose_rest(&mut self, fields: Fields, harmless: &Harmless, place: &str) {
        self.lost.extend(fields.rest(harmless).into_iter().map(|setting| format!("{setting}{place}")));
    }

    /// The inputs that can be found. The others are noted.
    pub fn locate(&mut self, written: &[String]) -> Vec<PathBuf> {
        let mut inputs = Vec::new();
        for written in written {
            let Some(found) = places::find(&self.base, written).filter(|_| !written.is_empty()) else {
                self.missing.push(written.clone());
                continue;
            };
            if !places::as_written(&self.base, written).exists() {
                self.moved.insert(places::with_slashes(written).trim_end_matches('/').to_owned(), found.clone());
            }
            inputs.push(found);
        }
        inputs
    }

    /// Where a file of the inputs is, which has moved if its input has.
    pub fn place_of(&self, written: &str) -> PathBuf {
        let written = places::with_slashes(written);
        let ends = written.match_indices('/').map(|(at, _)| at).chain([written.len()]);
        for end in ends.take(limits::FOLDER_DEPTH) {
            if let Some(input) = self.moved.get(&written[..end]) {
                return places::settled(&places::as_written(input, written[end..].trim_start_matches('/')));
            }
        }
        places::settled(&places::as_written(&self.base, &written))
    }
}
