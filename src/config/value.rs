//! The types that options have, and how each is read from the words after a flag or a key.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::model::{
    Algorithm, Alpha, Borders, Budget, CodeName, ColorKey, ColorProfile, Diagnostic, Effort, Engine, Filter, Format,
    FromWord, HitArea, ImageFormat, InputType, MapKind, Memory, Oversize, Pivot, PixelFormat, Size, Slice, Split,
    diagnostic,
};

/// Whether an option is a switch, takes one value or takes a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OptionKind {
    /// `--x` and `--no-x`.
    Switch,
    /// One value after the flag.
    Single,
    /// Several values, by repeating the flag.
    List,
}

/// A type that an option can have.
pub(crate) trait OptionValue: Sized {
    const KIND: OptionKind = OptionKind::Single;
    /// The words that the type takes, if it takes only a fixed few.
    const CHOICES: &'static [&'static str] = &[];

    /// Reads a value from the words after a flag or a config key. Relative paths are taken from `base`.
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic>;

    /// Replaces the value. The setters of `Packer` call this where the option's row says `assign`.
    fn assign(&mut self, value: Self) {
        *self = value;
    }

    /// Takes the `value` that a flag or a config key gives, where `self` is the default or the inherited value.
    fn override_with(&mut self, value: Self) {
        *self = value;
    }
}

fn as_utf8(word: &OsString) -> Result<&str, Diagnostic> {
    word.to_str().ok_or_else(|| diagnostic!(InvalidValue, "expected UTF-8 text, found {word:?}"))
}

/// Joins words with commas, so that a list such as `[0.5, 1]` in a config file reads like `0.5,1` after a flag.
fn joined(words: &[OsString]) -> Result<String, Diagnostic> {
    let texts: Vec<&str> = words.iter().map(as_utf8).collect::<Result<_, _>>()?;
    Ok(texts.join(","))
}

/// Reads a list whose items are separate words, or are separated by commas within a word.
fn comma_list<T: FromWord>(words: &[OsString]) -> Result<Vec<T>, Diagnostic> {
    let list = joined(words)?;
    let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
    items.map(T::from_word).collect()
}

/// Makes each of these [`FromWord`] types the type of an option with one value.
macro_rules! single_values {
    ($($type:ty),+) => {$(
        impl OptionValue for $type {
            const CHOICES: &'static [&'static str] = <$type as FromWord>::CHOICES;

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
    Borders,
    Effort,
    Engine,
    Filter,
    HitArea,
    Memory,
    Oversize,
    ColorProfile,
    Pivot,
    PixelFormat,
    Slice,
    Split,
    ColorKey
);

/// Makes a `Vec` of each of these [`FromWord`] types the type of an option that is a list.
macro_rules! comma_lists {
    ($($type:ty),+) => {$(
        impl OptionValue for Vec<$type> {
            const KIND: OptionKind = OptionKind::List;
            const CHOICES: &'static [&'static str] = <$type as FromWord>::CHOICES;

            fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
                comma_list(words)
            }
        }
    )+};
}

comma_lists!(Format, ImageFormat, InputType, MapKind, f64);

impl OptionValue for Vec<CodeName> {
    const KIND: OptionKind = OptionKind::List;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        comma_list(words)
    }

    /// Keeps the inherited codes, so that allowing one more warning does not bring the others back.
    fn override_with(&mut self, codes: Self) {
        let inherited = std::mem::replace(self, codes);
        self.extend(inherited);
    }
}

impl OptionValue for Budget {
    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        Self::from_word(&joined(words)?)
    }

    /// Keeps the inherited limit that the new budget does not name.
    fn override_with(&mut self, later: Self) {
        *self = self.merged_with(later);
    }
}

/// The quality of lossy pages. There is none if it is unset, or is set to `lossless`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quality(pub Option<u32>);

impl OptionValue for Quality {
    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        let word = joined(words)?;
        if words.is_empty() || word.eq_ignore_ascii_case("lossless") {
            return Ok(Self(None));
        }
        let wrong = |_| diagnostic!(InvalidValue, "expected 1 to 100 or `lossless`, found `{word}`");
        word.parse().map(|quality| Self(Some(quality))).map_err(wrong)
    }
}

impl OptionValue for String {
    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        match words {
            [word] => Ok(as_utf8(word)?.to_owned()),
            _ => Err(diagnostic!(InvalidValue, "expected one value, found a list of {}", words.len())),
        }
    }
}

impl OptionValue for bool {
    const KIND: OptionKind = OptionKind::Switch;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        Self::from_word(&joined(words)?)
    }
}

impl<T: OptionValue> OptionValue for Option<T> {
    const CHOICES: &'static [&'static str] = T::CHOICES;

    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic> {
        if words.is_empty() { Ok(None) } else { T::from_words(words, base).map(Some) }
    }

    fn override_with(&mut self, value: Self) {
        match (self, value) {
            (Some(inherited), Some(value)) => inherited.override_with(value),
            (slot, value) => *slot = value,
        }
    }
}

/// Reads a path that is absolute or relative to `base`.
///
/// A leading `~` is refused, since only a shell expands it. It would make a folder of that name, which is hard to
/// delete safely.
fn path_from(base: &Path, word: &OsString) -> Result<PathBuf, Diagnostic> {
    if Path::new(word).starts_with("~") {
        return Err(diagnostic!(
            InvalidValue,
            "`~` is not expanded here, in {word:?}; write the path in full, or a relative one"
        ));
    }
    Ok(base.join(word))
}

impl OptionValue for PathBuf {
    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic> {
        match words {
            [path] if !path.is_empty() => path_from(base, path),
            _ => Err(diagnostic!(InvalidValue, "expected one path")),
        }
    }
}

impl OptionValue for Vec<PathBuf> {
    const KIND: OptionKind = OptionKind::List;

    fn from_words(words: &[OsString], base: &Path) -> Result<Self, Diagnostic> {
        words.iter().map(|path| path_from(base, path)).collect()
    }
}

impl OptionValue for Vec<String> {
    const KIND: OptionKind = OptionKind::List;

    fn from_words(words: &[OsString], _: &Path) -> Result<Self, Diagnostic> {
        words.iter().map(|word| as_utf8(word).map(str::to_owned)).collect()
    }
}
