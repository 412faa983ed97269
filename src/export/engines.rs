//! The engines that a config can be started for. Each is described in the module of its format, and listed here.

use super::formats::{
    c_header, cocos, css, defold, godot, json, libgdx, love, mlem, monogame_extended, phaser, pixi, rust, sparrow,
    spine, texture_packer, tiled, unity, unreal,
};
use crate::model::{Diagnostic, diagnostic};
use crate::support::wording::{quoted, suggestion};

/// Every engine, in the order in which they are offered to the user.
pub(crate) static ENGINES: &[Engine] = &[
    rust::BEVY,
    cocos::ENGINE,
    css::ENGINE,
    defold::ENGINE,
    texture_packer::FLIXEL,
    godot::ENGINE,
    libgdx::ENGINE,
    love::ENGINE,
    rust::MACROQUAD,
    mlem::ENGINE,
    monogame_extended::ENGINE,
    phaser::ENGINE,
    pixi::ENGINE,
    c_header::RAYLIB,
    c_header::SDL,
    spine::ENGINE,
    sparrow::STARLING,
    tiled::ENGINE,
    unity::ENGINE,
    unreal::ENGINE,
    texture_packer::ANY_HASH_READER,
    texture_packer::ANY_ARRAY_READER,
    json::OWN_ENGINE,
];

/// A game engine or a tool that a user can name, with the formats and the settings that suit it.
pub(crate) struct Engine {
    /// The word by which `--engine` names it.
    pub word: &'static str,
    /// Other words that `--engine` takes for it.
    pub(super) aliases: &'static [&'static str],
    /// Its name for people.
    pub label: &'static str,
    /// The formats to write for it, as the option `format` names them.
    pub formats: &'static [&'static str],
    /// The options whose defaults do not suit it.
    pub settings: &'static [Setting],
    /// Whether it looks all sprites up in one atlas, so that subfolders get none of their own.
    pub wants_one_atlas: bool,
    /// What to do with the files that are built. `NAME` stands for the name of an atlas.
    pub(super) next_step: &'static str,
}

impl Engine {
    /// Finds an engine by its word, an alias or its label, in upper or lower case.
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        let lower = name.to_lowercase();
        for engine in ENGINES {
            if engine.words().any(|word| word == lower) || engine.label.to_lowercase() == lower {
                return Ok(engine);
            }
        }
        let words: Vec<&str> = ENGINES.iter().map(|engine| engine.word).collect();
        let hint = suggestion(name, ENGINES.iter().flat_map(Self::words));
        Err(diagnostic!(InvalidValue, "expected one of {}, found {}{hint}", words.join(", "), quoted(name)))
    }

    /// The engine's word, and then its aliases.
    fn words(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.word).chain(self.aliases.iter().copied())
    }

    /// Whether the format of this name is written for the engine.
    pub fn has_format(&self, format: &str) -> bool {
        self.formats.contains(&format)
    }

    /// The setting that the engine wants for the option with this key, if it wants one.
    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    /// A sentence that tells the user how the engine loads the files of the atlas of this name.
    pub fn advice(&self, atlas: &str) -> String {
        format!("{}: {}.", self.label, self.next_step.replace("NAME", atlas))
    }
}

/// The value that an engine wants for an option. It becomes a line of the config.
pub(crate) struct Setting {
    pub key: &'static str,
    /// The value, written in TOML.
    pub value: &'static str,
    /// Why the engine wants it, as a sentence for a comment in the config.
    pub reason: &'static str,
}

impl Setting {
    /// Drops the extension from the names of sprites.
    pub(super) const TRIM_NAMES: Self =
        Self { key: "trim-names", value: "true", reason: "Its sprites' names have no extension." };

    /// Reads files that end in `.9.png` as nine-patches.
    pub(super) const NINE_PATCH: Self = Self {
        key: "nine-patch",
        value: "true",
        reason: "`button.9.png` is the sprite `button`, with the borders that its frame marks.",
    };

    /// Whether the setting changes the names of sprites. That suits a new game, but an existing one asks for the names
    /// that it has.
    pub fn changes_names(&self) -> bool {
        [Self::TRIM_NAMES.key, Self::NINE_PATCH.key].contains(&self.key)
    }
}
