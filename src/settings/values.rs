//! The values that options take, and how each is read from a word.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind};
use crate::geometry::Size;

/// A value that a flag or a config key gives as one word. The error says what was expected.
pub(crate) trait Word: Sized {
    const CHOICES: &'static [&'static str] = &[];
    fn from_word(word: &str) -> Result<Self, String>;
}

/// "; did you mean `x`?" for the candidate nearest to `word`, if one is near.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::jaro(&word, &candidate) + strsim::normalized_damerau_levenshtein(&word, &candidate)
    };
    let nearest =
        candidates.into_iter().map(|candidate| (likeness(candidate), candidate)).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.filter(|(score, _)| *score > 1.0).map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

fn not_one_of(word: &str, choices: &[&str]) -> String {
    format!("expected one of {}, found `{word}`{}", choices.join(", "), suggestion(word, choices.iter().copied()))
}

/// Declares a public enum whose variants users name with a word.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl Word for $name {
            const CHOICES: &'static [&'static str] = &[$($word),+];

            fn from_word(word: &str) -> Result<Self, String> {
                let at = Self::CHOICES.iter().position(|choice| choice.eq_ignore_ascii_case(word));
                at.map(|at| [$(Self::$variant),+][at]).ok_or_else(|| not_one_of(word, Self::CHOICES))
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
    Format {
        /// MLEM's data texture atlas, `STEM.atlas`.
        Mlem = "mlem",
        /// Atlas and AtlasImages, `STEM.json`.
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
    }
}

choice! {
    /// What becomes of the colour under alpha 0.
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

impl PixelFormat {
    pub(crate) fn is_opaque(self) -> bool {
        matches!(self, Self::Rgb888 | Self::Rgb565)
    }
}

/// The point of the untrimmed image that a game places, turns and scales a sprite around.
///
/// ```
/// use atlasmith::Pivot;
/// assert_eq!("bottom-center".parse::<Pivot>()?, Pivot::Fraction(0.5, 1.0));
/// assert_eq!("12px,30px".parse::<Pivot>()?, Pivot::Pixels(12.0, 30.0));
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pivot {
    /// Fractions of the width and the height, from the top left corner.
    Fraction(f64, f64),
    /// Pixels of the source, from the top left corner.
    Pixels(f64, f64),
}

const NAMED_PIVOTS: [(&str, f64, f64); 13] = [
    ("top-left", 0.0, 0.0),
    ("top-center", 0.5, 0.0),
    ("top-right", 1.0, 0.0),
    ("center-left", 0.0, 0.5),
    ("center", 0.5, 0.5),
    ("center-right", 1.0, 0.5),
    ("bottom-left", 0.0, 1.0),
    ("bottom-center", 0.5, 1.0),
    ("bottom-right", 1.0, 1.0),
    ("top", 0.5, 0.0),
    ("left", 0.0, 0.5),
    ("right", 1.0, 0.5),
    ("bottom", 0.5, 1.0),
];

impl Pivot {
    pub(crate) fn check(self) -> Result<(), String> {
        let (x, y, limit) = match self {
            Self::Fraction(x, y) => (x, y, 100.0),
            Self::Pixels(x, y) => (x, y, 1e6),
        };
        if x.abs() <= limit && y.abs() <= limit {
            return Ok(());
        }
        Err(format!("expected fractions up to 100 or pixels up to 1000000px, found {x},{y}"))
    }
}

impl Word for Pivot {
    fn from_word(word: &str) -> Result<Self, String> {
        if let Some(&(_, x, y)) = NAMED_PIVOTS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word)) {
            return Ok(Self::Fraction(x, y));
        }
        let pair = |unit: &str| {
            let number = |text: &str| text.trim().strip_suffix(unit)?.trim().parse().ok();
            word.split_once(',').and_then(|(x, y)| number(x).zip(number(y)))
        };
        let pivot = pair("px").map(|(x, y)| Self::Pixels(x, y)).or_else(|| pair("").map(|(x, y)| Self::Fraction(x, y)));
        let pivot = pivot.ok_or_else(|| {
            let near = suggestion(word, NAMED_PIVOTS.map(|(name, ..)| name));
            format!("expected a place like center, fractions like 0.5,1 or pixels like 12px,30px, found `{word}`{near}")
        })?;
        pivot.check().map(|()| pivot)
    }
}

impl FromStr for Pivot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_word(text).map_err(|cause| Error::new(ErrorKind::Options, format!("pivot: {cause}")))
    }
}

impl Word for Size {
    fn from_word(word: &str) -> Result<Self, String> {
        let (w, h) = word.split_once(['x', 'X', ',']).unwrap_or((word, word));
        let size = w.trim().parse().and_then(|w| Ok(Self::new(w, h.trim().parse()?)));
        size.map_err(|_| format!("expected a size like 2048 or 2048x1024, found `{word}`"))
    }
}

impl Word for String {
    fn from_word(word: &str) -> Result<Self, String> {
        Ok(word.to_owned())
    }
}

macro_rules! parsed_word {
    ($($type:ty: $expected:literal,)+) => {$(
        impl Word for $type {
            fn from_word(word: &str) -> Result<Self, String> {
                word.parse().map_err(|_| format!("expected {}, found `{word}`", $expected))
            }
        }
    )+};
}

parsed_word! {
    bool: "true or false",
    u8: "a whole number from 0 to 255",
    u32: "a whole number, 0 or more",
    f64: "a number",
}
