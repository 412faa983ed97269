//! What the formats share that hold only the names of sprites and animations, as constants of a language.

use std::fmt::{self, Write};

use super::format_check::FormatCheck;
use super::spec::{FormatSpec, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::model::{Description, Format};
use crate::support::names::without_png;

/// An atlas at all its scales, as a file of names sees it.
pub(super) struct NamedAtlas<'a> {
    /// There is at least one, and all have the same sprites and animations.
    pub scales: &'a [&'a Description],
    /// All formats of the atlas. A file of names may hold the code that loads one of the others.
    pub formats: &'a [Format],
}

/// The name of a sprite or an animation, and the identifier that stands for it.
pub(super) struct Constant<'a> {
    pub identifier: String,
    pub name: &'a str,
}

impl NamedAtlas<'_> {
    /// A constant for each sprite, in natural order.
    pub fn sprites(&self, identifier: fn(&str) -> String) -> Vec<Constant<'_>> {
        let description = self.scales[0];
        let names = description.images().into_iter().map(|placed| placed.image.name.as_str());
        names.map(|name| Constant { identifier: identifier(description.stem_of(name)), name }).collect()
    }

    /// A constant for each animation.
    pub fn animations(&self, identifier: fn(&str) -> String) -> Vec<Constant<'_>> {
        let names = self.scales[0].animations.iter().map(|animation| animation.name.as_str());
        names.map(|name| Constant { identifier: identifier(without_png(name)), name }).collect()
    }
}

/// The specification of a format of names. It says nothing of pixels, so it goes with every option.
pub(super) const fn spec(
    suffix: &'static str,
    write: fn(&mut String, &NamedAtlas) -> fmt::Result,
    check: fn(&mut FormatCheck),
) -> FormatSpec {
    FormatSpec {
        suffix,
        writer: Writer::Names(write),
        project_file: None,
        check,
        rotation: Rotation::Either,
        premultiplied_alpha: Premultiplied::Understood,
        shapes: ShapeSupport { pieces: true, mesh: false, hit_area: false },
        metadata: &[],
        cannot_play_across_pages: None,
        loader: None,
    }
}

/// Prints a string as a literal of TypeScript, C# and GDScript.
///
/// Beyond ASCII only letters and digits stay as they are, since some other characters end a line or are refused.
pub(super) struct Literal<'a>(pub &'a str);

impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            if matches!(c, '"' | '\\') {
                write!(f, "\\{c}")?;
            } else if matches!(c, ' '..='~') || c.is_alphanumeric() {
                f.write_char(c)?;
            } else {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(f, "\\u{unit:04x}")?;
                }
            }
        }
        f.write_char('"')
    }
}
