//! The options of an atlas as one struct, and the ranges of their values.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::value::{Shape, Value};
use super::{Globs, option_table};
use crate::model::{
    Algorithm, Alpha, CodeName, Codec, Diagnostic, Effort, FileNames, Filter, Format, HitArea, ImageFormat, InputType,
    MapKind, Memory, Oversize, Pivot, PixelFormat, Size, Slice, fault,
};
use crate::support::{limits, names};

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

macro_rules! declare_options {
    ($(
        #[doc = $help:literal]
        $field:ident: $type:ty = [$($default:literal)?] $value_name:literal,
        $how:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
    )+) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct Options {
            $(pub $field: $type,)+
            /// The fields that the user has set, of those for which an existing atlas has a value of its own.
            pub stated: BTreeSet<&'static str>,
        }

        impl Default for Options {
            fn default() -> Self {
                Self {
                    $($field: Value::from_words(&[$($default.into())?], Path::new("")).expect("defaults are valid"),)+
                    stated: BTreeSet::new(),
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
            pub fn set(&mut self, key: &str, words: &[OsString], base: &Path) -> Result<(), Diagnostic> {
                let inherited_codes = if key == "allow" { std::mem::take(&mut self.allow) } else { Vec::new() };
                match key.replace('-', "_").as_str() {
                    $(stringify!($field) => {
                        self.$field = Value::from_words(words, base)?;
                        self.note_set(stringify!($field));
                    })+
                    _ => return Err("no such option".into()),
                }
                self.allow.extend(inherited_codes);
                self.check_ranges().map_err(|wrong| wrong.expected.of_option(wrong.key))
            }
        }
    };
}

option_table!(declare_options);

impl Options {
    pub fn note_set(&mut self, field: &'static str) {
        if ["alpha", "filter", "mesh", "pixel_format", "source_scale", "trim"].contains(&field) {
            self.stated.insert(field);
        }
    }

    pub fn is_set(&self, field: &str) -> bool {
        self.stated.contains(field)
    }

    /// Whether the user has asked not to see this warning.
    pub fn allows(&self, warning: &Diagnostic) -> bool {
        self.allow.iter().any(|code| code.0 == warning.code())
    }

    /// How deep colour bleeds. In a format without alpha it would show, so there it does not.
    pub fn bleed_depth(&self) -> u32 {
        if self.alpha == Alpha::Bleed && !self.pixel_format.is_opaque() { self.bleed } else { 0 }
    }

    pub fn file_names(&self) -> FileNames {
        self.file_name.as_deref().and_then(|pattern| FileNames::parse(pattern).ok()).unwrap_or_default()
    }

    /// The side of a texel of the last mip level. Crops, places and extrusions are whole texels.
    pub fn mip_texel(&self) -> u32 {
        1 << self.mipmaps
    }

    /// For a sprite for which a rule may have set it. Filtering reaches one texel past an edge.
    pub fn extrusion(&self, of_rule: Option<u32>) -> u32 {
        let depth = of_rule.unwrap_or(self.extrude);
        if self.mipmaps == 0 { depth } else { depth.max(1).next_multiple_of(self.mip_texel()) }
    }

    /// The least multiple of `step` that is whole blocks in every level.
    fn in_whole_blocks(&self, mut step: u32) -> u32 {
        let blocks = self.image_format.iter().filter_map(|format| format.codec()).map(Codec::block);
        for unit in blocks.flat_map(|block| [block.w, block.h]).chain([1]).map(|side| side << self.mipmaps) {
            step = (step..).step_by(step as usize).find(|both| both % unit == 0).unwrap_or(unit);
        }
        step
    }

    /// The side of the grid on which pieces are cut.
    pub fn gpu_unit(&self) -> u32 {
        self.in_whole_blocks(1)
    }

    /// How deep a piece is surrounded by its true neighbours.
    pub fn ring(&self) -> u32 {
        self.extrusion(None).max(self.gpu_unit())
    }

    /// Whether pixels depend on their place on the canvas only once they are on a page.
    pub fn dithers_a_palette(&self) -> bool {
        self.dither && self.pixel_format == PixelFormat::Indexed8
    }

    /// Grows the alignment and the bleed as far as blocks and mipmaps need. The gap follows from the extrusion.
    pub(super) fn make_room_for_the_gpu(&mut self) {
        self.align = self.in_whole_blocks(self.align);
        if self.mipmaps > 0 {
            self.bleed = self.bleed.max(2 * self.mip_texel());
        }
    }

    /// For each scale, what the sides of the sources are multiplied by.
    pub fn factors(&self) -> impl Iterator<Item = f64> {
        self.scale.iter().map(|scale| scale / self.source_scale)
    }

    pub(super) fn check_ranges(&self) -> Result<(), OutOfRange> {
        let checks = [
            ("padding", check_range(self.padding, 0, limits::SPACING)),
            ("extrude", check_range(self.extrude, 0, limits::SPACING)),
            ("border", check_range(self.border, 0, limits::SPACING)),
            ("align", check_range(self.align, 1, limits::SPACING)),
            ("bleed", check_range(self.bleed, 0, limits::BLEED)),
            ("piece-cost", check_range(self.piece_cost, 0, limits::SHAPE_COST)),
            ("vertex-cost", check_range(self.vertex_cost, 0, limits::SHAPE_COST)),
            ("max-size", check_range(self.max_size.w, 1, limits::PAGE_SIDE)),
            ("max-size", check_range(self.max_size.h, 1, limits::PAGE_SIDE)),
            ("scale", check_scales(&self.scale)),
            ("pivot", self.pivot.map_or(Ok(()), Pivot::check)),
            ("source-scale", check_source_scale(self.source_scale)),
            ("slice", self.slice.map_or(Ok(()), Slice::check)),
            ("quality", check_range(self.quality.unwrap_or(1), 1, 100)),
            ("image-format", if self.image_format.is_empty() { Err("expected at least one".into()) } else { Ok(()) }),
            ("mipmaps", check_range(self.mipmaps, 0, limits::MIP_LEVELS)),
            ("map", check_maps(&self.map)),
            ("include", Globs::new(&self.include).map(drop)),
            ("exclude", Globs::new(&self.exclude).map(drop)),
            ("allow", self.allow.iter().try_for_each(CodeName::check)),
            ("name", check_name(&self.name)),
            ("file-name", self.file_name.as_deref().map(FileNames::parse).transpose().map(drop)),
        ];
        for (key, verdict) in checks {
            verdict.map_err(|expected| OutOfRange { key, expected: Box::new(expected) })?;
        }
        Ok(())
    }
}

/// The first option whose value is out of range.
pub(super) struct OutOfRange {
    pub key: &'static str,
    pub expected: Box<Diagnostic>,
}

pub(super) fn check_range(value: u32, least: u32, most: u32) -> Result<(), Diagnostic> {
    if (least..=most).contains(&value) { Ok(()) } else { Err(fault!("expected {least} to {most}, found {value}")) }
}

fn check_scales(scales: &[f64]) -> Result<(), Diagnostic> {
    if (1..=16).contains(&scales.len()) && scales.iter().all(|scale| (0.001..=limits::SCALE).contains(scale)) {
        return Ok(());
    }
    Err(fault!("expected 1 to 16 numbers from 0.001 to {}, found {scales:?}", limits::SCALE))
}

fn check_source_scale(scale: f64) -> Result<(), Diagnostic> {
    check_scales(&[scale]).map_err(|_| fault!("expected a number from 0.001 to {}, found {scale}", limits::SCALE))
}

fn check_maps(kinds: &[MapKind]) -> Result<(), Diagnostic> {
    if kinds.len() > limits::MAP_KINDS {
        return Err(fault!("expected at most {} kinds of maps, found {}", limits::MAP_KINDS, kinds.len()));
    }
    for (at, kind) in kinds.iter().enumerate() {
        kind.check()?;
        if kinds[..at].iter().any(|other| other.name == kind.name || other.suffix.eq_ignore_ascii_case(&kind.suffix)) {
            return Err(fault!("expected each kind and each suffix once, found {}={} too", kind.name, kind.suffix));
        }
    }
    Ok(())
}

/// An atlas's name becomes the stem of files, which must land in the output folder and be visible there.
pub(crate) fn check_name(name: &str) -> Result<(), Diagnostic> {
    let forbidden = |c: char| c.is_control() || matches!(c, '/' | '\\' | ':');
    if name.is_empty() || name.len() > 200 || name.starts_with('.') || name.contains(forbidden) {
        return Err(fault!(
            "expected a file name of up to 200 bytes without `/`, `\\`, `:` or a leading dot, found {name:?}"
        ));
    }
    match names::reason_system_refuses(&format!("{name}.png")) {
        Some(cause) => Err(fault!("{name:?} cannot name a file here, since {cause}")),
        None => Ok(()),
    }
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
