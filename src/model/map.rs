//! The kinds of maps: images such as normals, which go with sprites on pages of the same layout.

use super::{Diagnostic, FromWord, Pixel, diagnostic};

/// The normal that points at the viewer.
pub(crate) const FLAT_NORMAL: Pixel = Pixel::from_ne_bytes([128, 128, 255, 255]);

/// The words that mark a kind of map as holding numbers for a shader, and not colours.
const DATA_WORDS: &str = "ao bump cavity curvature data depth displacement distance distortion flow gloss glossiness \
    height id index mask masks metal metallic metalness noise normal normals occlusion opacity orm parallax rough \
    roughness sdf smoothness thickness";

/// A kind of map, which users write as `normal=_n`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MapKind {
    pub name: String,
    /// The ending that a map's stem has after that of its sprite, such as `_n`. The map's pages have it too.
    pub suffix: String,
}

impl MapKind {
    /// Whether this is the normal map, whose pixels are directions and not colours.
    pub fn is_normal(&self) -> bool {
        self.name == "normal"
    }

    /// Whether the kind of this name holds sRGB colours, as `glow` does. Kinds such as `height` and `team-mask` hold
    /// linear data.
    pub fn holds_colours(name: &str) -> bool {
        let is_data = |word: &str| DATA_WORDS.split(' ').any(|data| data == word.trim_end_matches("map"));
        !name.split(|c: char| !c.is_ascii_alphabetic()).any(is_data)
    }

    /// Fails unless the name and the suffix are plain words.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let Self { name, suffix } = self;
        // A suffix that starts with a digit would make the name of a map's page that of another page.
        let word = suffix.strip_prefix(['_', '-', '.']).unwrap_or(suffix);
        if !is_word(name) || name.contains(|c: char| c.is_ascii_uppercase()) {
            return Err(diagnostic!(
                InvalidValue,
                "expected a kind of map in small letters, such as `normal`, found `{name}`"
            ));
        }
        if !is_word(word) {
            return Err(diagnostic!(
                InvalidValue,
                "expected a suffix such as `_n` or `-glow` for the map `{name}`, found `{suffix}`"
            ));
        }
        Ok(())
    }
}

/// Whether the text is a letter and then letters, digits, `_` or `-`, with at most 32 in all.
fn is_word(text: &str) -> bool {
    text.len() <= 32
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

impl FromWord for MapKind {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        let Some((name, suffix)) = word.split_once('=') else {
            return Err(diagnostic!(InvalidValue, "expected a kind and a suffix, as in normal=_n, found `{word}`"));
        };
        Ok(Self { name: name.trim().to_ascii_lowercase(), suffix: suffix.trim().to_owned() })
    }
}
