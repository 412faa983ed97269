//! The options whose value is one of a few words.

use std::fmt;

use super::{Diagnostic, FromWord, diagnostic, setting};
use crate::support::wording::suggestion;

/// The error for a word that is none of the choices. `known` has their aliases too.
fn not_one_of(word: &str, choices: &[&str], known: &[&str]) -> Diagnostic {
    let hint = if choices == Format::CHOICES
        && let Ok(engine) = Engine::from_word(word)
    {
        format!("; that is an engine, so write {}", setting(&format!("engine={engine}")))
    } else {
        suggestion(word, known.iter().copied())
    };
    diagnostic!(InvalidValue, "expected one of {}, found `{word}`{hint}", choices.join(", "))
}

/// Declares a public enum whose variants users name with a word, or with one of the aliases after it.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// Every variant, in the order of the words in `CHOICES`.
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            /// For each variant, its word and then its aliases.
            pub(crate) const WORDS: &[&[&str]] = &[$(&[$word $(, $alias)*]),+];
        }

        impl FromWord for $name {
            const CHOICES: &'static [&'static str] = &[$($word),+];

            fn from_word(word: &str) -> Result<Self, Diagnostic> {
                let has_word = |words: &&[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
                match Self::WORDS.iter().position(has_word) {
                    Some(index) => Ok(Self::ALL[index]),
                    None => Err(not_one_of(word, Self::CHOICES, &Self::WORDS.concat())),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(Self::CHOICES[*self as usize])
            }
        }
    };
}

choice! {
    /// A kind of data file, written beside the pages.
    ///
    /// In the file names below, `STEM` marks a file for each page and `NAME` one for all pages.
    Format {
        /// MLEM's data texture atlas, `STEM.atlas`.
        Mlem = "mlem",
        /// The JSON of [`Atlas`](super::Atlas) and its [`AtlasImage`](super::AtlasImage)s, `STEM.json`.
        Json = "json",
        /// A Rust module, `NAME.rs`.
        Rust = "rust",
        /// A PixiJS spritesheet, `STEM.pixi.json`.
        Pixi = "pixi",
        /// TexturePacker's JSON with frames by name, `STEM.hash.json`.
        JsonHash = "json-hash",
        /// TexturePacker's JSON with frames in a list, `STEM.array.json`.
        JsonArray = "json-array",
        /// A Phaser multiatlas with its animations, `NAME.phaser.json`.
        Phaser = "phaser",
        /// A libGDX texture atlas, `NAME.gdx.atlas`.
        Libgdx = "libgdx",
        /// A Spine 4 atlas, `NAME.spine.atlas`.
        Spine = "spine",
        /// The XML of Sparrow, Starling and HaxeFlixel, `STEM.xml`.
        Sparrow = "sparrow",
        /// A Cocos2d property list, `STEM.plist`.
        Cocos = "cocos",
        /// Godot 4 resources, in the folder `NAME.godot`.
        Godot = "godot",
        /// A style sheet with a class for each sprite, `NAME.css`.
        Css = "css",
        /// A Lua table for LÖVE, `NAME.lua`.
        Love = "love",
        /// A preview that opens with a double click, `NAME.html`.
        Html = "html",
        /// The sprites in Unity's import settings of each page, `STEM.png.meta`.
        Unity = "unity",
        /// The files of Defold's TexturePacker extension, `NAME.tpinfo` and `NAME.tpatlas`.
        Defold = "defold",
        /// A sprite sheet for Unreal's Paper2D, `STEM.paper2dsprites`.
        Unreal = "unreal",
        /// A texture atlas for MonoGame.Extended, `STEM.mge.json`.
        MonogameExtended = "monogame-extended",
        /// A Tiled tileset, `NAME.tsx`.
        Tiled = "tiled",
        /// A header for C and C++, `NAME.h`.
        C = "c",
        /// The file of the plugin `bevy_atlasmith`, `NAME.bevy.json`.
        Bevy = "bevy",
        /// The names of the sprites and animations for TypeScript, `NAME.ts`.
        Typescript = "typescript",
        /// The same for C#, `NAME.cs`.
        Csharp = "csharp",
        /// The same for GDScript, `NAME.gd`.
        Gdscript = "gdscript",
    }
}

choice! {
    /// The engine or the tool that draws an atlas.
    Engine {
        /// Bevy.
        Bevy = "bevy",
        /// Cocos2d or Axmol.
        Cocos = "cocos" | "cocos2d" | "cocos2d-x" | "axmol",
        /// A style sheet in a browser.
        Css = "css" | "web" | "html",
        /// Defold.
        Defold = "defold",
        /// HaxeFlixel.
        Flixel = "flixel" | "haxeflixel",
        /// Godot 4.
        Godot = "godot",
        /// libGDX.
        Libgdx = "libgdx" | "gdx",
        /// LÖVE.
        Love = "love" | "love2d" | "löve",
        /// macroquad.
        Macroquad = "macroquad",
        /// MonoGame with MLEM.
        Mlem = "mlem" | "monogame",
        /// MonoGame.Extended.
        MonogameExtended = "monogame-extended",
        /// Phaser.
        Phaser = "phaser",
        /// PixiJS.
        Pixi = "pixi" | "pixijs" | "pixi.js",
        /// raylib.
        Raylib = "raylib",
        /// SDL.
        Sdl = "sdl" | "sdl2" | "sdl3",
        /// Spine's runtimes.
        Spine = "spine",
        /// Starling.
        Starling = "starling" | "sparrow",
        /// The map editor Tiled.
        Tiled = "tiled",
        /// Unity.
        Unity = "unity",
        /// Unreal's Paper2D.
        Unreal = "unreal" | "paper2d",
        /// Any reader of TexturePacker's JSON with frames by name.
        JsonHash = "json-hash",
        /// Any reader of TexturePacker's JSON with frames in a list.
        JsonArray = "json-array",
        /// Your own code, which reads atlasmith's JSON.
        Json = "json",
    }
}

choice! {
    /// What becomes of the colour of fully transparent pixels.
    Alpha {
        /// Take it from the nearest visible pixels, so that filtering shows no dark fringe.
        Bleed = "bleed",
        /// Make it black, which compresses best.
        Clear = "clear",
        /// Leave it as it is in the source.
        Keep = "keep",
        /// Multiply every colour by its alpha.
        Premultiply = "premultiply",
    }
}

choice! {
    /// How sprites are placed.
    Algorithm {
        /// A two-tier skyline with a search: the tightest and the fastest.
        Skyline = "skyline",
        /// The rectangle-pack crate, for up to 10,000 sprites.
        Guillotine = "guillotine",
        /// Equal cells in name order.
        Grid = "grid",
    }
}

choice! {
    /// How much time goes into packing and compression.
    Effort {
        /// No search and light compression.
        Fast = "fast",
        /// A short search and fast compression.
        Default = "default",
        /// Seconds of search and the strongest compression.
        Best = "best",
    }
}

choice! {
    /// How sprites are scaled.
    Filter {
        /// Average the pixels, on premultiplied alpha.
        Smooth = "smooth",
        /// Copy pixels, which keeps pixel art exact.
        Nearest = "nearest",
    }
}

choice! {
    /// The precision that a page's values are reduced to.
    PixelFormat {
        /// Eight bits a channel: the source's values.
        Rgba8888 = "RGBA8888",
        /// No alpha.
        Rgb888 = "RGB888",
        /// Four bits a channel.
        Rgba4444 = "RGBA4444",
        /// Five bits a colour, and alpha on or off.
        Rgba5551 = "RGBA5551",
        /// Five, six and five bits, and no alpha.
        Rgb565 = "RGB565",
        /// A palette of up to 256 colours for each page.
        Indexed8 = "INDEXED8",
    }
}

choice! {
    /// A type of file that is picked up in input folders.
    InputType {
        /// `.png`. An animated PNG gives only its still image.
        Png = "png",
        /// `.png` and `.apng`, with their frames.
        Apng = "apng",
        /// `.jpg`, `.jpeg`, `.jpe` and `.jfif`. It needs the feature `images`.
        Jpeg = "jpeg",
        /// `.webp`, with its frames. It needs the feature `images`.
        Webp = "webp",
        /// `.gif`, with its frames. It needs the feature `images`.
        Gif = "gif",
        /// `.bmp`. It needs the feature `images`.
        Bmp = "bmp",
        /// `.tga`. It needs the feature `images`.
        Tga = "tga",
        /// `.qoi`. It needs the feature `images`.
        Qoi = "qoi",
        /// `.aseprite` and `.ase`, with their frames, tags and slices.
        Aseprite = "aseprite",
        /// Photoshop's `.psd` and `.psb`, with their layers. It needs the feature `psd`.
        Psd = "psd",
        /// Krita's `.kra` and OpenRaster's `.ora`, as their merged image. It needs the feature `krita`.
        Krita = "krita",
        /// `.svg`, drawn anew at each scale. It needs the feature `svg`.
        Svg = "svg",
        /// Every type above.
        All = "all",
    }
}

choice! {
    /// Which parts of a layered file become sprites of their own.
    Split {
        /// The file is one picture.
        None = "none" | "false",
        /// Each layer or group at the top level is a sprite, on the canvas of the file.
        Layers = "layers",
        /// Each layer at any depth is a sprite, on the canvas of the file. Its groups are folders.
        AllLayers = "all-layers",
        /// Each slice of an Aseprite file is a sprite.
        Slices = "slices",
    }
}

choice! {
    /// What becomes of art with another colour profile than sRGB.
    ColorProfile {
        /// The stored values are packed as they are.
        Keep = "keep",
        /// The colours are converted to sRGB. Maps are not.
        Srgb = "srgb",
    }
}

choice! {
    /// What becomes of a sprite that is larger than a page.
    Oversize {
        /// The atlas fails.
        Error = "error",
        /// It gets a page to itself, as large as it needs.
        OwnPage = "own-page",
    }
}

choice! {
    /// How a sprite goes on beyond its edges.
    Wrap {
        /// It is no tile, so its extrusion repeats its edge.
        None = "none",
        /// It is a tile that starts again from the opposite edge.
        Repeat = "repeat",
        /// It is a tile that goes on as its mirror image.
        Mirror = "mirror",
    }
}

choice! {
    /// The hit area that is traced from a sprite's alpha.
    HitArea {
        /// The sprite has no hit area.
        None = "none",
        /// A polygon around each island, which is a group of touching pixels.
        Outline = "outline",
        /// One convex polygon.
        Hull = "hull",
        /// One rectangle.
        Box = "box",
    }
}

choice! {
    /// The order in which an animation plays its frames.
    Direction {
        /// From the first to the last.
        Forward = "forward",
        /// From the last to the first.
        Reverse = "reverse",
        /// From the first to the last, and back.
        Pingpong = "pingpong",
        /// From the last to the first, and back.
        PingpongReverse = "pingpong-reverse",
    }
}

choice! {
    /// How the pixels of a GPU file are stored.
    Codec {
        /// Four bits a pixel, with alpha on or off.
        Bc1 = "bc1",
        /// Eight bits a pixel, with alpha apart from colour.
        Bc3 = "bc3",
        /// Eight bits a pixel, for red and green alone.
        Bc5 = "bc5",
        /// Eight bits a pixel, and the best of these.
        Bc7 = "bc7",
        /// Not compressed.
        Rgba8 = "rgba8",
        /// Eight bits a pixel, for older phones.
        Etc2 = "etc2",
        /// ASTC, with 16 bytes to a block of 4x4 pixels. The other block sizes follow in the order of their numbers in
        /// OpenGL and Vulkan.
        Astc4x4 = "astc4x4",
        Astc5x4 = "astc5x4",
        Astc5x5 = "astc5x5",
        Astc6x5 = "astc6x5",
        Astc6x6 = "astc6x6",
        Astc8x5 = "astc8x5",
        Astc8x6 = "astc8x6",
        Astc8x8 = "astc8x8",
    }
}

choice! {
    /// The kind of a GPU file.
    Container {
        /// The file type of Direct3D.
        Dds = "dds",
        /// The file type of OpenGL.
        Ktx = "ktx",
        /// The file type of Vulkan.
        Ktx2 = "ktx2",
        /// KTX2 whose levels are compressed with Zstandard.
        ZstdKtx2 = "zst.ktx2",
    }
}

impl InputType {
    /// Whether a list of types includes this one. `All` includes every type, and `Apng` includes `Png`.
    pub(crate) fn is_among(self, types: &[Self]) -> bool {
        types.iter().any(|&listed| listed == self || listed == Self::All || (listed == Self::Apng && self == Self::Png))
    }
}

impl PixelFormat {
    /// How many bytes a pixel takes on the GPU, if a game loads the page in this format.
    pub(crate) fn pixel_bytes(self) -> u64 {
        match self {
            Self::Rgba8888 => 4,
            Self::Rgb888 => 3,
            Self::Rgba4444 | Self::Rgba5551 | Self::Rgb565 => 2,
            Self::Indexed8 => 1,
        }
    }

    /// Whether the format has no alpha.
    pub(crate) fn is_opaque(self) -> bool {
        matches!(self, Self::Rgb888 | Self::Rgb565)
    }
}

impl Wrap {
    /// The column or row of a sprite that shows at `position`, which may lie outside the sprite's `side`.
    pub(crate) fn source_index(self, position: i32, side: u32) -> u32 {
        let side = side as i32;
        let index = match self {
            Self::None => position.clamp(0, side - 1),
            Self::Repeat => position.rem_euclid(side),
            Self::Mirror => {
                let in_pair = position.rem_euclid(2 * side);
                in_pair.min(2 * side - 1 - in_pair)
            }
        };
        index as u32
    }
}
