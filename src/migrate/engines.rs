//! The engines that a config can be started for, and what each wants.

use crate::model::{Diagnostic, fault};
use crate::support::wording::{quoted, suggestion};

pub(crate) struct Engine {
    /// What `--engine` takes.
    pub word: &'static str,
    aliases: &'static [&'static str],
    /// Its name for people.
    pub label: &'static str,
    pub formats: &'static [&'static str],
    pub settings: &'static [Setting],
    /// Whether it looks all sprites up in one atlas, so that subfolders get none of their own.
    pub wants_one_atlas: bool,
    /// What to do with the files that are built. `NAME` stands for the name of an atlas.
    next_step: &'static str,
}

/// A line of the config.
pub(crate) struct Setting {
    pub key: &'static str,
    /// In TOML.
    pub value: &'static str,
    pub reason: &'static str,
}

impl Setting {
    /// Such a setting suits a new game. One that exists already asks for the names that it has.
    pub fn changes_names(&self) -> bool {
        [BARE_NAMES.key, NINE_PATCHES.key].contains(&self.key)
    }
}

const BARE_NAMES: Setting =
    Setting { key: "trim-names", value: "true", reason: "Its sprites' names have no extension." };
const NINE_PATCHES: Setting = Setting {
    key: "nine-patch",
    value: "true",
    reason: "`button.9.png` is the sprite `button`, with the borders that its frame marks.",
};

const fn untrimmed(reason: &'static str) -> Setting {
    Setting { key: "trim", value: "false", reason }
}

const fn kept_layout(reason: &'static str) -> Setting {
    Setting { key: "keep-layout", value: "true", reason }
}

const fn one_page(reason: &'static str) -> Setting {
    Setting { key: "single-page", value: "true", reason }
}

const fn engine(
    word: &'static str,
    label: &'static str,
    formats: &'static [&'static str],
    next_step: &'static str,
) -> Engine {
    Engine { word, aliases: &[], label, formats, settings: &[], wants_one_atlas: false, next_step }
}

pub(crate) static ENGINES: &[Engine] = &[
    Engine {
        settings: &[untrimmed("A TextureAtlasLayout has no place for trimmed borders.")],
        ..engine("bevy", "Bevy", &["rust"], "take NAME.rs as a module, and fill a TextureAtlasLayout from its frames")
    },
    Engine {
        aliases: &["cocos2d", "cocos2d-x", "axmol"],
        ..engine("cocos", "Cocos2d or Axmol", &["cocos"], "load NAME.plist with `addSpriteFramesWithFile`")
    },
    Engine {
        aliases: &["web", "html"],
        ..engine("css", "CSS", &["css"], "link NAME.css, and give an element a class such as `NAME-icons-gem`")
    },
    Engine {
        settings: &[BARE_NAMES],
        ..engine(
            "defold",
            "Defold",
            &["defold"],
            "keep `output` inside the project, add the TexturePacker extension, and use NAME.tpatlas as an atlas",
        )
    },
    Engine {
        aliases: &["haxeflixel"],
        settings: &[one_page("FlxAtlasFrames reads one page.")],
        ..engine(
            "flixel",
            "HaxeFlixel",
            &["json-hash"],
            "load NAME.png and NAME.hash.json with `FlxAtlasFrames.fromTexturePackerJson`",
        )
    },
    engine("godot", "Godot 4", &["godot"], "keep `output` inside the project, and use the .tres files in NAME.godot"),
    Engine {
        aliases: &["gdx"],
        settings: &[BARE_NAMES, NINE_PATCHES],
        ..engine("libgdx", "libGDX", &["libgdx"], "load NAME.gdx.atlas as a TextureAtlas, and draw with `createSprite`")
    },
    Engine {
        aliases: &["love2d", "löve"],
        ..engine("love", "LÖVE", &["love"], "`require` NAME.lua, and make a quad of each sprite's x, y, w and h")
    },
    engine(
        "macroquad",
        "macroquad",
        &["rust"],
        "take NAME.rs as a module, which has the pages and each sprite's frame",
    ),
    Engine {
        aliases: &["monogame"],
        ..engine(
            "mlem",
            "MonoGame with MLEM",
            &["mlem", "json"],
            "in the content project, build NAME.png and copy NAME.atlas; then call `Content.LoadTextureAtlas`",
        )
    },
    Engine {
        settings: &[BARE_NAMES, one_page("Its content pipeline reads one page.")],
        ..engine(
            "monogame-extended",
            "MonoGame.Extended",
            &["monogame-extended"],
            "add NAME.png and NAME.mge.json to the content project, and load a Texture2DAtlas",
        )
    },
    engine("phaser", "Phaser", &["phaser"], "load NAME.phaser.json with `this.load.multiatlas`"),
    Engine {
        aliases: &["pixijs", "pixi.js"],
        ..engine("pixi", "PixiJS", &["pixi"], "load NAME.pixi.json with `Assets.load`")
    },
    engine("raylib", "raylib", &["c"], "include NAME.h, and draw its rectangles with `DrawTexturePro`"),
    Engine {
        aliases: &["sdl2", "sdl3"],
        ..engine("sdl", "SDL", &["c"], "include NAME.h, and draw its rectangles with `SDL_RenderTexture`")
    },
    Engine {
        settings: &[BARE_NAMES],
        wants_one_atlas: true,
        ..engine("spine", "Spine", &["spine"], "load NAME.spine.atlas as the skeleton's atlas")
    },
    Engine {
        aliases: &["sparrow"],
        settings: &[BARE_NAMES],
        ..engine("starling", "Starling", &["sparrow"], "make a TextureAtlas of NAME.png and NAME.xml")
    },
    Engine {
        settings: &[untrimmed("A tile has no place for trimmed borders.")],
        ..engine("tiled", "Tiled", &["tiled"], "add NAME.tsx to a map as an external tileset")
    },
    Engine {
        settings: &[BARE_NAMES, kept_layout("A sprite that moved to another page would lose its references.")],
        ..engine(
            "unity",
            "Unity",
            &["unity"],
            "set `output` to a folder inside Assets, and commit NAME.png.meta and NAME.layout with the page",
        )
    },
    Engine {
        aliases: &["paper2d"],
        settings: &[BARE_NAMES],
        ..engine("unreal", "Unreal Paper2D", &["unreal"], "import NAME.paper2dsprites in the Content Browser")
    },
    engine("json-hash", "TexturePacker's JSON hash", &["json-hash"], "load NAME.png and NAME.hash.json"),
    engine("json-array", "TexturePacker's JSON array", &["json-array"], "load NAME.png and NAME.array.json"),
    engine("json", "Your own engine", &["json"], "read each sprite's rectangle on NAME.png from NAME.json"),
];

impl Engine {
    /// By its word, an alias or its label, in any case.
    pub fn named(name: &str) -> Result<&'static Self, Diagnostic> {
        let lower = name.to_lowercase();
        let is_meant =
            |engine: &&Self| engine.words().any(|word| word == lower) || engine.label.to_lowercase() == lower;
        ENGINES.iter().find(is_meant).ok_or_else(|| {
            let words = Vec::from_iter(ENGINES.iter().map(|engine| engine.word)).join(", ");
            let hint = suggestion(name, ENGINES.iter().flat_map(Self::words));
            fault!("expected one of {words}, found {}{hint}", quoted(name))
        })
    }

    fn words(&self) -> impl Iterator<Item = &'static str> {
        [self.word].into_iter().chain(self.aliases.iter().copied())
    }

    pub fn has_format(&self, format: &str) -> bool {
        self.formats.contains(&format)
    }

    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    /// With this atlas for an example.
    pub fn advice(&self, atlas: &str) -> String {
        format!("{}: {}.", self.label, self.next_step.replace("NAME", atlas))
    }
}
