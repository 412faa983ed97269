//! The types that options have, and how each is read from the words after a flag or a key.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::model::{
    Algorithm, Alpha, CodeName, Diagnostic, Effort, Filter, Format, HitArea, ImageFormat, InputType, MapKind, Memory,
    Oversize, Pivot, PixelFormat, Size, Slice, Word, fault,
};

/// How users write an option.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `--x` and `--no-x`.
    Switch,
    Single,
    /// Several values, by repeating the flag.
    List,
}

/// The type of an option.
pub(crate) trait Value: Sized {
    const SHAPE: Shape = Shape::Single;
    const CHOICES: &'static [&'static str] = &[];

    /// Relative paths are taken from `base`.
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic>;

    /// What the setter of an option with one value calls.
    fn assign(&mut self, value: Self) {
        *self = value;
    }
}

fn text(word: &OsString) -> Result<&str, Diagnostic> {
    word.to_str().ok_or_else(|| fault!("expected UTF-8 text, found {word:?}"))
}

/// A list such as `[0.5, 1]` in a config file reads like `0.5,1` after a flag.
fn joined(words: &[OsString]) -> Result<String, Diagnostic> {
    Ok(words.iter().map(text).collect::<Result<Vec<_>, _>>()?.join(","))
}

macro_rules! single_values {
    ($($type:ty),+) => {$(
        impl Value for $type {
            const CHOICES: &'static [&'static str] = <$type as Word>::CHOICES;

            fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
                Self::from_word(&joined(words)?)
            }
        }
    )+};
}

single_values!(
    u8,
    u32,
    f64,
    Size,
    Alpha,
    Algorithm,
    Effort,
    Filter,
    HitArea,
    Memory,
    Oversize,
    Pivot,
    PixelFormat,
    Slice
);

macro_rules! comma_lists {
    ($($type:ty),+) => {$(
        impl Value for Vec<$type> {
            const SHAPE: Shape = Shape::List;
            const CHOICES: &'static [&'static str] = <$type as Word>::CHOICES;

            fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
                let list = joined(words)?;
                list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(<$type>::from_word).collect()
            }
        }
    )+};
}

comma_lists!(CodeName, Format, ImageFormat, InputType, MapKind, f64);

impl Value for String {
    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        match words {
            [word] => Ok(text(word)?.to_owned()),
            _ => Err(fault!("expected one value, found a list of {}", words.len())),
        }
    }
}

impl Value for bool {
    const SHAPE: Shape = Shape::Switch;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        Self::from_word(&joined(words)?)
    }
}

impl<T: Value> Value for Option<T> {
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic> {
        if words.is_empty() { Ok(None) } else { T::from_words(words, base).map(Some) }
    }
}

/// Only a shell knows `~`. Taken as it stands, it would make a folder of that name, which is hard to delete safely.
fn path_from(base: &Path, word: &OsString) -> Result<PathBuf, Diagnostic> {
    if Path::new(word).starts_with("~") {
        return Err(fault!("`~` is not expanded here, in {word:?}; write the path in full, or a relative one"));
    }
    Ok(base.join(word))
}

impl Value for PathBuf {
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic> {
        match words {
            [path] if !path.is_empty() => path_from(base, path),
            _ => Err("expected one path".into()),
        }
    }
}

impl Value for Vec<PathBuf> {
    const SHAPE: Shape = Shape::List;

    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic> {
        words.iter().map(|path| path_from(base, path)).collect()
    }
}

impl Value for Vec<String> {
    const SHAPE: Shape = Shape::List;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        words.iter().map(|word| text(word).map(str::to_owned)).collect()
    }
}
