//! Collects what has been carried over from a project so far, and what could not be.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::cover::RuleDraft;
use super::fields::{Fields, Harmless};
use super::inputs::AtlasInputs;
use super::paths;
use crate::config::{Config, Options, OtherPacker};
use crate::export;
use crate::export::engines::Engine;
use crate::migrate::text::{list, quoted};
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, Spelling};
use crate::support::{files, limits, wording};

/// Another packer's project on its way to a config: the options and atlases so far, and what has been lost.
pub(super) struct Migration {
    pub packer: OtherPacker,
    /// The engine that the config is for.
    pub engine: &'static Engine,
    /// The real path of the folder that the project's paths start from.
    pub base: PathBuf,
    /// The key and the TOML value of each option. Together with the engine's formats, they pass every check of a build.
    pub options: Vec<(&'static str, String)>,
    pub atlases: Vec<AtlasDraft>,
    /// The folder that the other packer exports to.
    pub exports: Option<PathBuf>,
    /// A message for each thing that is not carried over.
    pub lost: Vec<String>,
    /// What else the user should know.
    pub notes: Vec<String>,
    /// The inputs that were not found, as the project has written them.
    pub missing: Vec<String>,
    /// The inputs that were found somewhere else, by the paths that the project has for them.
    pub moved: HashMap<String, PathBuf>,
}

/// One `[atlas.NAME]` table of the new config.
pub(super) struct AtlasDraft {
    pub name: String,
    pub art: AtlasInputs,
    pub rules: Vec<RuleDraft>,
    /// The names of animations of one frame, each with a glob for it.
    pub single_frame_animations: Vec<(String, String)>,
}

/// A packer's names for its kinds of data files, each with the `--engine` word that takes its place.
pub(super) struct ExporterTable {
    /// The project's setting that names the exporter.
    pub key: &'static str,
    /// The exporters whose files atlasmith writes too, so that the game's code can stay.
    pub same_loader: &'static [(&'static str, &'static str)],
    /// The exporters for whose engine atlasmith writes other files, which the game has to load in another way.
    pub other_loader: &'static [(&'static str, &'static str)],
}

impl AtlasDraft {
    pub fn new(name: &str, art: AtlasInputs) -> Self {
        Self { name: name.to_owned(), art, rules: Vec::new(), single_frame_animations: Vec::new() }
    }
}

impl Migration {
    /// Starts with the options that the engine needs, except those that would rename sprites. `folder` is the
    /// project's.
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

    /// As [`Self::new`], with the engine that takes the place of the project's `exporter`, unless the user has `chosen`
    /// one.
    pub fn exporting(
        packer: OtherPacker,
        file: &Path,
        chosen: Option<&'static Engine>,
        exporter: &str,
        exporters: &ExporterTable,
    ) -> Self {
        let engine_in = |table: &[(&str, &'static str)]| {
            table.iter().find(|(name, _)| name.eq_ignore_ascii_case(exporter)).map(|&(_, engine)| engine)
        };
        let with_same_loader = engine_in(exporters.same_loader);
        let word = with_same_loader.or(engine_in(exporters.other_loader)).unwrap_or("json");
        let engine = chosen.unwrap_or_else(|| Engine::named(word).expect("it is in the table"));
        let mut migration = Self::new(packer, files::folder_of(file), engine);
        if chosen.is_none() && with_same_loader.is_none() {
            let reason = format_args!("the game has to load the format {} instead", engine.formats[0]);
            migration.lose(&format!("{} = {exporter}", exporters.key), reason);
        }
        migration
    }

    /// Sets an option to a TOML value if that agrees with the engine and the options so far, and returns whether it
    /// does.
    ///
    /// If not, the project's setting `origin` is listed as lost, with the reason. A default is not written down.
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
        let is_default =
            Options::specs().iter().any(|spec| spec.key == key && spec.default == [value.trim_matches('"')]);
        if !is_default {
            self.options.push((key, value));
        }
        let Err(error) = self.check() else { return true };
        self.options = before;
        for fault in error.diagnostics() {
            self.lose(origin, cause_without_fix(fault));
        }
        false
    }

    /// As [`Self::set`], for a value that needs quotes.
    pub fn set_text(&mut self, key: &'static str, value: &str, origin: &str) -> bool {
        self.set(key, quoted(value), origin)
    }

    pub fn set_max_size(&mut self, [w, h]: [u32; 2], origin: &str) {
        self.set("max-size", if w == h { w.to_string() } else { quoted(&format!("{w}x{h}")) }, origin);
    }

    /// Sets `padding`, `extrude` and `border` for a packer that adds its extrusion to its padding. In atlasmith, the
    /// extrusion lies within the padding.
    pub fn set_spacing(&mut self, padding: u32, border: u32, extrude: u32, origin: &str) {
        self.set("padding", padding + 2 * extrude, origin);
        self.set("extrude", extrude, "extrude");
        self.set("border", if border == 0 { 0 } else { border + extrude }, origin);
    }

    /// Sets `rotate`, unless the project exports plain JSON for Phaser.
    pub fn set_rotation(&mut self, is_allowed: bool, exporter: &str) {
        let is_for_phaser = exporter.to_lowercase().starts_with("phaser") && self.engine.word.starts_with("json-");
        if is_allowed && is_for_phaser {
            self.lose("allowRotation", "Phaser draws rotated frames wrongly");
        } else {
            self.set("rotate", is_allowed, "allowRotation");
        }
    }

    /// Makes the pages JPEGs without alpha. Other packers drop the alpha, where atlasmith would refuse it.
    pub fn set_jpeg(&mut self, quality: f64, origin: &str) {
        if self.set_text("image-format", "jpg", origin) {
            self.set_text("pixel-format", "RGB888", origin);
            self.set("quality", quality.round().clamp(1.0, 100.0), origin);
        }
    }

    /// Whether this option is written in the config.
    pub fn has(&self, key: &str) -> bool {
        self.options.iter().any(|(other, _)| *other == key)
    }

    /// Fails if a build would refuse the options so far, by trying them in a config.
    fn check(&self) -> Result<()> {
        let mut text = format!("input = '.'\nformat = {}\n", list(self.engine.formats));
        for (key, value) in &self.options {
            text += &format!("{key} = {value}\n");
        }
        let (_, settings) = &Config::parse(&text, Path::new(""))?.atlases[0];
        let options = settings.checked_options().map_err(|fault| Error::new(ErrorKind::Options, fault))?;
        export::Exporters::new(&options, &[]).map(drop)
    }

    /// Lists one of the project's settings as not carried over.
    pub fn lose(&mut self, setting: &str, reason: impl Display) {
        self.lost.push(format!("{}: {reason}", wording::quoted(setting)));
    }

    /// Lists the fields that were never read as not carried over. `place` says where in the project they are, if not at
    /// its top.
    pub fn lose_rest(&mut self, fields: Fields, harmless: &Harmless, place: &str) {
        self.lost.extend(fields.rest(harmless).into_iter().map(|setting| format!("{setting}{place}")));
    }

    /// Finds the project's inputs on the disk, and notes those that are `missing` or have `moved`.
    pub fn locate(&mut self, written_inputs: &[String]) -> Vec<PathBuf> {
        let mut inputs = Vec::new();
        for written in written_inputs {
            let found = if written.is_empty() { None } else { paths::find(&self.base, written) };
            let Some(found) = found else {
                self.missing.push(written.clone());
                continue;
            };
            if !paths::as_written(&self.base, written).exists() {
                self.moved.insert(paths::with_slashes(written).trim_end_matches('/').to_owned(), found.clone());
            }
            inputs.push(found);
        }
        inputs
    }

    /// Where a file that the project names is on the disk. It has moved if the input that holds it has.
    pub fn path_on_disk(&self, written: &str) -> PathBuf {
        let written = paths::with_slashes(written);
        let ends = written.match_indices('/').map(|(slash, _)| slash).chain([written.len()]);
        for end in ends.take(limits::FOLDER_DEPTH) {
            if let Some(input) = self.moved.get(&written[..end]) {
                return paths::resolve_folder(&paths::as_written(input, written[end..].trim_start_matches('/')));
            }
        }
        paths::resolve_folder(&paths::as_written(&self.base, &written))
    }
}

/// What a diagnostic says is wrong, for a comment in the config. Options are spelt as keys.
///
/// Its place is left out, since that is in a trial config. So is its fix, which is about options that the user never
/// set.
fn cause_without_fix(fault: &Diagnostic) -> String {
    let message = Diagnostic::new(Code::NotCarriedOver, fault.cause()).spelt(&Spelling::KEYS).message();
    message.split(';').next().unwrap_or_default().to_owned()
}
