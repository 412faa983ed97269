//! The engines that a user can name. Each is described in the module of its format, and listed here.

use super::formats::{
    bevy, c_header, cocos, css, defold, godot, json, libgdx, love, mlem, monogame_extended, phaser, pixi, rust,
    sparrow, spine, texture_packer, tiled, unity, unreal,
};
use super::loader::{Loader, Need, Setting};
use crate::config::Options;
use crate::model::{Diagnostic, Engine, Format, FromWord};
use crate::support::names;

/// A game engine or a tool, with the formats and the conventions that the option `engine` brings for it.
pub(crate) struct EngineSpec {
    pub engine: Engine,
    /// Its name for people.
    pub label: &'static str,
    /// The data files to write for it, unless the user lists others.
    pub formats: &'static [Format],
    /// The options whose usual defaults do not suit it. Unlike the needs of a loader, they are a matter of habit.
    pub(super) conventions: &'static [Setting],
    /// What it needs of the pages, or `None` if the word stands for many engines.
    pub(super) loader: Option<&'static Loader>,
    /// The platforms for which it is worth giving it another type of page than PNG. An engine that compresses its
    /// textures as it imports them has none.
    pub platforms: &'static [Platform],
    /// Whether it looks all sprites up in one atlas, so that subfolders get none of their own.
    pub wants_one_atlas: bool,
    /// The folder of a game that it loads everything from, if there is just one. Its paths start inside that.
    pub assets_folder: Option<&'static str>,
    /// What to do with the files that are built. `NAME` stands for the name of an atlas.
    pub(super) next_step: &'static str,
    /// The lines that load an atlas, if the engine needs any. They may hold `{folder}`, `{name}`, and a sprite's name as
    /// `{sprite}` or, without its extension, as `{bare}`.
    pub(super) loading_code: &'static [&'static str],
}

/// A kind of device that a game ships to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Platform {
    Desktop,
    Phone,
    Web,
}

impl EngineSpec {
    /// All that is known of an engine.
    pub fn of(engine: Engine) -> &'static Self {
        match engine {
            Engine::Bevy => &bevy::ENGINE,
            Engine::Cocos => &cocos::ENGINE,
            Engine::Css => &css::ENGINE,
            Engine::Defold => &defold::ENGINE,
            Engine::Flixel => &texture_packer::FLIXEL,
            Engine::Godot => &godot::ENGINE,
            Engine::Libgdx => &libgdx::ENGINE,
            Engine::Love => &love::ENGINE,
            Engine::Macroquad => &rust::MACROQUAD,
            Engine::Mlem => &mlem::ENGINE,
            Engine::MonogameExtended => &monogame_extended::ENGINE,
            Engine::Phaser => &phaser::ENGINE,
            Engine::Pixi => &pixi::ENGINE,
            Engine::Raylib => &c_header::RAYLIB,
            Engine::Sdl => &c_header::SDL,
            Engine::Spine => &spine::ENGINE,
            Engine::Starling => &sparrow::STARLING,
            Engine::Tiled => &tiled::ENGINE,
            Engine::Unity => &unity::ENGINE,
            Engine::Unreal => &unreal::ENGINE,
            Engine::JsonHash => &texture_packer::ANY_HASH_READER,
            Engine::JsonArray => &texture_packer::ANY_ARRAY_READER,
            Engine::Json => &json::OWN_ENGINE,
        }
    }

    /// Every engine, in the order in which they are offered to the user.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Engine::ALL.iter().copied().map(Self::of)
    }

    /// Finds an engine by a word that the option `engine` takes, or by its label.
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        match Self::all().find(|spec| spec.label.to_lowercase() == name.to_lowercase()) {
            Some(spec) => Ok(spec),
            None => Engine::from_word(name).map(Self::of),
        }
    }

    /// Whether it can draw from pages of different sizes, and so from a sprite's own page.
    pub fn takes_own_pages(&self) -> bool {
        let needs = self.loader.map(|loader| (loader.needs)(&Options::default())).unwrap_or_default();
        !needs.iter().any(|need| matches!(need, Need::PagesOfOneSize))
    }

    /// The code that loads the atlas whose files start with `stem`, and uses one sprite. `folder` is empty or ends in `/`.
    pub fn loading_code(&self, folder: &str, stem: &str, sprite: &str) -> String {
        let mut code = self.loading_code.join("\n");
        let folder = self.path_inside_assets(folder);
        let bare = names::without_png(sprite);
        for (mark, text) in [("{folder}", folder), ("{name}", stem), ("{bare}", bare), ("{sprite}", sprite)] {
            // The texts stand in string literals, whose escapes these languages share.
            code = code.replace(mark, &text.replace('\\', "\\\\").replace('"', "\\\""));
        }
        code
    }

    /// What follows the engine's folder of assets in the path of a `folder`, or all of that if it is not in there.
    fn path_inside_assets<'f>(&self, folder: &'f str) -> &'f str {
        let start = self
            .assets_folder
            .and_then(|assets| Some(format!("/{folder}").find(&format!("/{assets}/"))? + assets.len() + 1));
        &folder[start.unwrap_or(0)..]
    }

    /// A sentence that tells the user how the engine loads the files of the atlas of this name.
    pub fn advice(&self, atlas: &str) -> String {
        format!("{}: {}.", self.label, self.next_step.replace("NAME", atlas))
    }
}
