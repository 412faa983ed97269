//! Every option of an atlas, declared once. Flags, config keys, setters and the cache key follow from this table.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::api::packer::Packer;
use crate::model::{Algorithm, Alpha, Effort, Filter, Format, Pivot, PixelFormat, Size, Word};
use crate::support::limits;

/// How users write an option.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `--x` and `--no-x`.
    Switch,
    Single,
    /// Several values, by repeating the flag.
    List,
}

/// What the command line and the config file need to know about an option.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only --help reads the descriptions"))]
pub(crate) struct Spec {
    pub key: String,
    pub help: &'static str,
    pub value_name: &'static str,
    pub default: &'static [&'static str],
    pub shape: Shape,
    pub choices: &'static [&'static str],
}

/// The type of an option.
trait Value: Sized {
    const SHAPE: Shape = Shape::Single;
    const CHOICES: &'static [&'static str] = &[];

    /// Relative paths are taken from `base`.
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, String>;

    fn set(&mut self, value: Self) {
        *self = value;
    }
}

fn text(word: &OsString) -> Result<&str, String> {
    word.to_str().ok_or_else(|| format!("expected UTF-8 text, found {word:?}"))
}

/// A list such as `[0.5, 1]` in a config file reads like `0.5,1` after a flag.
fn joined(words: &[OsString]) -> Result<String, String> {
    Ok(words.iter().map(text).collect::<Result<Vec<_>, _>>()?.join(","))
}

macro_rules! single_values {
    ($($type:ty),+) => {$(
        impl Value for $type {
            const CHOICES: &'static [&'static str] = <$type as Word>::CHOICES;

            fn from_words(words: &[OsString], _: &Path) -> Result<Self, String> {
                Self::from_word(&joined(words)?)
            }
        }
    )+};
}

single_values!(u8, u32, String, Size, Alpha, Algorithm, Effort, Filter, PixelFormat);

macro_rules! comma_lists {
    ($($type:ty),+) => {$(
        impl Value for Vec<$type> {
            const SHAPE: Shape = Shape::List;
            const CHOICES: &'static [&'static str] = <$type as Word>::CHOICES;

            fn from_words(words: &[OsString], _: &Path) -> Result<Self, String> {
                let list = joined(words)?;
                list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(<$type>::from_word).collect()
            }
        }
    )+};
}

comma_lists!(Format, f64);

impl Value for bool {
    const SHAPE: Shape = Shape::Switch;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, String> {
        Self::from_word(&joined(words)?)
    }
}

impl Value for Option<Pivot> {
    fn from_words(words: &[OsString], _: &Path) -> Result<Self, String> {
        (!words.is_empty()).then(|| Pivot::from_word(&joined(words)?)).transpose()
    }
}

impl Value for PathBuf {
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, String> {
        match words {
            [path] if !path.is_empty() => Ok(base.join(path)),
            _ => Err("expected one path".into()),
        }
    }
}

impl Value for Vec<PathBuf> {
    const SHAPE: Shape = Shape::List;

    fn from_words(words: &[OsString], base: &Path) -> Result<Self, String> {
        Ok(words.iter().map(|path| base.join(path)).collect())
    }
}

impl Value for Vec<String> {
    const SHAPE: Shape = Shape::List;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, String> {
        words.iter().map(|word| text(word).map(str::to_owned)).collect()
    }
}

/// A row reads: help, `field: Type = [default words] "VALUE NAME"`, and then the setter, which either sets
/// the field or pushes to it.
macro_rules! options {
    ($(
        #[doc = $help:literal]
        $field:ident: $type:ty = [$($default:literal)?] $value_name:literal,
        $how:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
    )+) => {
        #[derive(Clone, Debug)]
        pub(crate) struct Options {
            $(pub $field: $type,)+
        }

        impl Default for Options {
            fn default() -> Self {
                Self {
                    $($field: Value::from_words(&[$($default.into())?], Path::new("")).expect("defaults are valid"),)+
                }
            }
        }

        impl Options {
            pub fn specs() -> Vec<Spec> {
                vec![$(Spec {
                    key: stringify!($field).replace('_', "-"),
                    help: $help.trim_start(),
                    value_name: $value_name,
                    default: &[$($default)?],
                    shape: <$type as Value>::SHAPE,
                    choices: <$type as Value>::CHOICES,
                }),+]
            }

            /// Replaces the option that has the given key in [`Self::specs`]. The error says what was expected.
            pub fn set(&mut self, key: &str, words: &[OsString], base: &Path) -> Result<(), String> {
                match key.replace('-', "_").as_str() {
                    $(stringify!($field) => self.$field = Value::from_words(words, base)?,)+
                    _ => return Err("no such option".into()),
                }
                self.check_ranges().map_err(|(_, expected)| expected)
            }
        }

        /// The options. Each is also a flag of the command and a key of the config file.
        impl Packer {
            $(
                #[doc = $help]
                $(#[doc = concat!("\n\nDefault: `", $default, "`.")])?
                #[must_use]
                pub fn $field(mut self, $($argument: $argument_type),+) -> Self {
                    self.options.$field.$how($value);
                    self
                }
            )+
        }
    };
}

options! {
    /// The folder to write to, created if missing.
    output: PathBuf = ["out"] "DIR", set(folder: impl Into<PathBuf>) => folder.into();
    /// The stem of the output files.
    name: String = ["atlas"] "NAME", set(name: impl Into<String>) => name.into();
    /// The data files to write beside the pages.
    format: Vec<Format> = ["mlem,json"] "LIST", set(formats: impl IntoIterator<Item = Format>) => Vec::from_iter(formats);
    /// Leave out files and folders whose path inside the input folder matches. Repeatable.
    exclude: Vec<String> = [] "GLOB", push(glob: impl Into<String>) => glob.into();
    /// Drop the extension from sprite names: `load.png` becomes `load`.
    trim_names: bool = ["false"] "", set(on: bool) => on;
    /// Cut transparent borders.
    trim: bool = ["true"] "", set(on: bool) => on;
    /// When trimming, alpha at or below this counts as transparent.
    trim_threshold: u8 = ["0"] "N", set(alpha: u8) => alpha;
    /// Let sprites with equal pixels after trimming share one rectangle.
    dedupe: bool = ["true"] "", set(on: bool) => on;
    /// Pixels between sprites.
    padding: u32 = ["2"] "N", set(pixels: u32) => pixels;
    /// Edge pixels repeated into the padding, on sides that were not trimmed.
    extrude: u32 = ["1"] "N", set(pixels: u32) => pixels;
    /// Pixels between the sprites and the page's edge.
    border: u32 = ["0"] "N", set(pixels: u32) => pixels;
    /// What becomes of the colour under alpha 0.
    alpha: Alpha = ["bleed"] "MODE", set(mode: Alpha) => mode;
    /// How many pixels deep colour bleeds into transparency.
    bleed: u32 = ["2"] "N", set(pixels: u32) => pixels;
    /// The largest page. Further pages are added as needed.
    max_size: Size = ["4096"] "N|WxH", set(width: u32, height: u32) => Size::new(width, height);
    /// Fail, with the size needed, instead of adding a page.
    single_page: bool = ["false"] "", set(on: bool) => on;
    /// Make the sides of pages powers of two.
    pot: bool = ["false"] "", set(on: bool) => on;
    /// With `pot`, prefer several smaller pages to one that is mostly empty.
    pot_split: bool = ["false"] "", set(on: bool) => on;
    /// Make pages square.
    square: bool = ["false"] "", set(on: bool) => on;
    /// Make positions and the sides of pages multiples of this.
    align: u32 = ["1"] "N", set(pixels: u32) => pixels;
    /// How sprites are placed.
    algorithm: Algorithm = ["skyline"] "NAME", set(algorithm: Algorithm) => algorithm;
    /// How much time goes into packing and compression.
    effort: Effort = ["default"] "LEVEL", set(level: Effort) => level;
    /// The pivot on the untrimmed image: `center`, `bottom-center` and the like, `0.5,1` or `12px,30px`.
    pivot: Option<Pivot> = [] "P", set(pivot: Pivot) => Some(pivot);
    /// Allow quarter turns, if every chosen format can express them.
    rotate: bool = ["false"] "", set(on: bool) => on;
    /// A Lua exporter. Repeatable.
    script: Vec<PathBuf> = [] "FILE", push(file: impl Into<PathBuf>) => file.into();
    /// Write one set of files for each of these scales.
    scale: Vec<f64> = ["1"] "LIST", set(scales: impl IntoIterator<Item = f64>) => Vec::from_iter(scales);
    /// How sprites are scaled.
    filter: Filter = ["smooth"] "NAME", set(filter: Filter) => filter;
    /// The precision that the pages' values are reduced to.
    pixel_format: PixelFormat = ["RGBA8888"] "F", set(format: PixelFormat) => format;
    /// Dither when the pixel format loses precision.
    dither: bool = ["false"] "", set(on: bool) => on;
    /// Make one atlas of each direct subfolder, named after it.
    per_folder: bool = ["false"] "", set(on: bool) => on;
    /// Read and write `.atlas` pivots as MLEM's `pivotRelative: true` expects.
    pivot_relative: bool = ["false"] "", set(on: bool) => on;
}

impl Options {
    /// How deep colour bleeds. In a format without alpha it would show, so there it does not.
    pub fn bleed_depth(&self) -> u32 {
        if self.alpha == Alpha::Bleed && !self.pixel_format.is_opaque() { self.bleed } else { 0 }
    }

    /// The error holds the key of the first option out of range, and what was expected.
    pub fn check_ranges(&self) -> Result<(), (&'static str, String)> {
        let numbers = [
            ("padding", self.padding, 0, limits::SPACING),
            ("extrude", self.extrude, 0, limits::SPACING),
            ("border", self.border, 0, limits::SPACING),
            ("align", self.align, 1, limits::SPACING),
            ("bleed", self.bleed, 0, limits::BLEED),
            ("max-size", self.max_size.w, 1, limits::PAGE_SIDE),
            ("max-size", self.max_size.h, 1, limits::PAGE_SIDE),
        ];
        for (key, value, least, most) in numbers {
            check_range(value, least, most).map_err(|expected| (key, expected))?;
        }
        if !(1..=16).contains(&self.scale.len())
            || !self.scale.iter().all(|scale| (0.001..=limits::SCALE).contains(scale))
        {
            return Err((
                "scale",
                format!("expected 1 to 16 numbers from 0.001 to {}, found {:?}", limits::SCALE, self.scale),
            ));
        }
        self.pivot.map_or(Ok(()), Pivot::check).map_err(|expected| ("pivot", expected))?;
        super::Globs::new(&self.exclude).map_err(|expected| ("exclude", expected))?;
        check_name(&self.name).map_err(|expected| ("name", expected))
    }
}

pub(crate) fn check_range(value: u32, least: u32, most: u32) -> Result<(), String> {
    (least..=most).contains(&value).then_some(()).ok_or_else(|| format!("expected {least} to {most}, found {value}"))
}

/// An atlas's name becomes the stem of files, which must land in the output folder and be visible there.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let forbidden = |c: char| c.is_control() || matches!(c, '/' | '\\' | ':');
    if name.is_empty() || name.len() > 200 || name.starts_with('.') || name.contains(forbidden) {
        return Err(format!(
            "expected a file name of up to 200 bytes without `/`, `\\`, `:` or a leading dot, found {name:?}"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_lists_every_option_with_its_default_and_choices() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/options.md")).unwrap();
        let table = manual.lines().skip_while(|line| !line.starts_with("| Option |")).skip(2);
        let rows: Vec<&str> = table.take_while(|line| line.starts_with('|')).collect();
        assert_eq!(rows.len(), Options::specs().len());
        for (row, Spec { key, default, choices, .. }) in rows.into_iter().zip(Options::specs()) {
            let default: String = default.iter().map(|word| format!("`{word}` ")).collect();
            assert!(row.starts_with(&format!("| `{key}` | {default}|")), "{key}: {row}");
            assert!(choices.iter().all(|choice| row.contains(&format!("`{choice}`"))), "{key}: {row}");
        }
    }
}
