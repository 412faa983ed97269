//! Collects what has been carried over from a project so far, and what could not be.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::cover::RuleDraft;
use super::fields::{Fields, Harmless};
use super::inputs::AtlasInputs;
use super::paths;
use crate::config::{Config, Options, OtherPacker};
use crate::export::engines::EngineSpec;
use crate::export::{self, Implied, Settled};
use crate::migrate::text::{cause_without_fix, quoted};
use crate::model::{Engine, Error, ErrorKind, Result};
use crate::support::{files, limits, wording};

/// Another packer's project on its way to a config: the options and atlases so far, and what has been lost.
pub(super) struct Migration {
    pub packer: OtherPacker,
    /// The engine that the config is for.
    pub engine: &'static EngineSpec,
    /// The real path of the folder that the project's paths start from.
    pub base: PathBuf,
    /// The key and the TOML value of each option. Together with the engine, they pass every check of a build.
    pub options: Vec<(&'static str, String)>,
    /// The options as a build would have them, with what the engine brings.
    pub in_force: Options,
    /// The values that the engine has asked for.
    implied: Vec<Implied>,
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
    /// Starts with what the engine brings. `folder` is the project's.
    pub fn new(packer: OtherPacker, folder: &Path, engine: &'static EngineSpec) -> Self {
        let Settled { options: in_force, implied } = trial(engine, &[]).expect("every engine builds as it comes");
        Self {
            packer,
            engine,
            base: files::resolve(folder),
            options: Vec::new(),
            in_force,
            implied,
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
        chosen: Option<&'static EngineSpec>,
        exporter: &str,
        exporters: &ExporterTable,
    ) -> Self {
        let engine_in = |table: &[(&str, &'static str)]| {
            table.iter().find(|(name, _)| name.eq_ignore_ascii_case(exporter)).map(|&(_, engine)| engine)
        };
        let with_same_loader = engine_in(exporters.same_loader);
        let word = with_same_loader.or(engine_in(exporters.other_loader)).unwrap_or("json");
        let engine = chosen.unwrap_or_else(|| EngineSpec::named(word).expect("it is in the table"));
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
    /// If not, the project's setting `origin` is listed as lost, with the reason. A value that is in force anyway is not
    /// written down.
    pub fn set(&mut self, key: &'static str, value: impl Display, origin: &str) -> bool {
        let value = value.to_string();
        if let Some(Implied { engine, setting }) = self.engine_decides(key) {
            if setting.value != value {
                self.lose(origin, format_args!("{engine} wants {key} = {}, since {}", setting.value, setting.reason));
            }
            return setting.value == value;
        }
        let mut others = self.options.clone();
        others.retain(|(other, _)| *other != key);
        let mut options = others.clone();
        options.push((key, value));
        let settled = match trial(self.engine, &options) {
            Ok(settled) => settled,
            Err(error) => {
                for fault in error.diagnostics() {
                    self.lose(origin, cause_without_fix(fault));
                }
                return false;
            }
        };
        let is_same =
            |without: Settled| Options { stated: settled.options.stated.clone(), ..without.options } == settled.options;
        self.options = if trial(self.engine, &others).is_ok_and(is_same) { others } else { options };
        self.in_force = settled.options;
        self.implied = settled.implied;
        true
    }

    /// The value that the engine wants for an option, unless that would rename sprites. New names suit a new game, but
    /// an existing one asks for those that it has.
    pub fn engine_decides(&self, key: &str) -> Option<Implied> {
        self.implied.iter().copied().find(|implied| implied.setting.key == key && key != "trim-names")
    }

    /// Whether the config is for any reader of TexturePacker's JSON, and not for one engine.
    pub fn is_for_plain_json(&self) -> bool {
        matches!(self.engine.engine, Engine::JsonHash | Engine::JsonArray)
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
        let is_for_phaser = exporter.to_lowercase().starts_with("phaser") && self.is_for_plain_json();
        if is_allowed && is_for_phaser {
            self.lose("allowRotation", "Phaser draws rotated frames wrongly");
        } else {
            self.set("rotate", is_allowed, "allowRotation");
        }
    }

    /// Sets `nine-patch` as the other packer has read the files that are named `.9.png`, if there are any.
    pub fn set_nine_patches(&mut self, atlases: &[AtlasDraft], reads_frames: bool) {
        let mut files = atlases.iter().flat_map(|atlas| &atlas.art.files);
        if files.any(|file| file.stem_of_nine_patch().is_some()) {
            self.set("nine-patch", reads_frames, "nine-patches");
        }
    }

    /// Makes the pages JPEGs without alpha. Other packers drop the alpha, where atlasmith would refuse it.
    pub fn set_jpeg(&mut self, quality: f64, origin: &str) {
        if self.set_text("image-format", "jpg", origin) {
            self.set_text("pixel-format", "RGB888", origin);
            self.set("quality", quality.round().clamp(1.0, 100.0), origin);
        }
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

/// Tries these options in a config for the engine. Fails if a build would refuse them.
fn trial(engine: &EngineSpec, options: &[(&str, String)]) -> Result<Settled> {
    let mut text = format!("input = '.'\nengine = '{}'\n", engine.engine);
    for (key, value) in options {
        text += &format!("{key} = {value}\n");
    }
    let (_, settings) = &Config::parse(&text, Path::new(""))?.atlases[0];
    let settled = export::settle(settings).map_err(|fault| Error::new(ErrorKind::Options, fault))?;
    export::Exporters::new(&settled.options, &[])?;
    Ok(settled)
}
