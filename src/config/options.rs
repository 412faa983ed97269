//! The options of an atlas as one struct, made from the rows of `table.rs`, and the values that follow from them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::option_table;
use super::place::Place;
use super::value::{OptionKind, OptionValue, Quality};
use crate::model::{
    Algorithm, Alpha, Borders, Budget, Code, CodeName, ColorKey, ColorProfile, Diagnostic, Effort, Engine, FileNames,
    Filter, Format, HitArea, ImageFormat, InputType, MapKind, Memory, Oversize, PageKind, Pivot, PixelFormat, Size,
    Slice, Split, diagnostic,
};

/// How a user has set an option or a key of a rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stated {
    /// The value, as the words that would follow its flag. A setter leaves none.
    pub words: Vec<String>,
    /// The line of the config, unless a flag or a setter has set it.
    pub place: Option<Place>,
}

/// What an atlas's engines need and no option says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Derived {
    /// Whether the sides of pages are multiples of 4, wherever the sprites lie.
    pub sides_of_whole_blocks: bool,
    /// Whether the colours of GPU files are multiplied by alpha, whatever `alpha` says.
    pub premultiplied_gpu_files: bool,
    /// Whether `trim-symmetric` also cuts as much from the top as from the bottom.
    pub symmetric_rows: bool,
    /// Whether a sprite may be rotated only if its pivot is one of the nine named ones.
    pub rotates_only_named_pivots: bool,
    /// Whether an engine loads no JPEG.
    pub lacks_jpeg: bool,
    /// Whether an engine misreads a JPEG that has a single channel of grey.
    pub lacks_grey_jpeg: bool,
    /// Whether the names of GPU files have `_2x` in place of `@2x`.
    pub unmarked_gpu_files: bool,
    /// Whether all pages must have one size, so that no sprite can have its own.
    pub pages_of_one_size: bool,
}

/// The description of one option, from which its flag, its config key and its control in the editor are made.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only --help reads the descriptions"))]
pub(crate) struct OptionSpec {
    /// The config key, such as `max-size`. The flag is the same after `--`.
    pub key: String,
    pub help: &'static str,
    /// What `--help` calls the value, such as `DIR`.
    pub value_name: &'static str,
    /// The default as the words after the flag. There are none if the option is unset by default.
    pub default: &'static [&'static str],
    pub kind: OptionKind,
    /// The words that the option takes, if it takes only a fixed few.
    pub choices: &'static [&'static str],
}

/// Makes the struct `Options`, its defaults and its descriptions from the rows of `option_table!`.
macro_rules! declare_options {
    ($(
        #[doc = $help:literal]
        $field:ident: $type:ty = [$($default:literal)?] $value_name:literal,
        $how:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
    )+) => {
        /// The value of every option of an atlas.
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct Options {
            $(pub $field: $type,)+
            /// How the user has set each field, by its name. An engine or an existing atlas may decide the others.
            pub stated: BTreeMap<&'static str, Stated>,
            pub derived: Derived,
        }

        impl Default for Options {
            fn default() -> Self {
                Self {
                    $($field: OptionValue::from_words(&[$($default.into())?], Path::new("")).expect("defaults are valid"),)+
                    stated: BTreeMap::new(),
                    derived: Derived::default(),
                }
            }
        }

        impl Options {
            /// The description of every option, in the order of the table.
            pub fn specs() -> Vec<OptionSpec> {
                vec![$(OptionSpec {
                    key: stringify!($field).replace('_', "-"),
                    help: $help.trim_start(),
                    value_name: $value_name,
                    default: &[$($default)?],
                    kind: <$type as OptionValue>::KIND,
                    choices: <$type as OptionValue>::CHOICES,
                }),+]
            }

            /// Takes over each option that a later `layer` of the config sets.
            pub fn override_with(&mut self, layer: &Self) {
                $(if let Some(stated) = layer.stated.get(stringify!($field)) {
                    self.$field.override_with(layer.$field.clone());
                    self.stated.insert(stringify!($field), stated.clone());
                })+
            }

            /// Reads `words` into the field of the option `key`, without checking the range of the value.
            fn set_unchecked(&mut self, key: &str, words: &[OsString], base: &Path) -> Result<(), Diagnostic> {
                match key.replace('-', "_").as_str() {
                    $(stringify!($field) => {
                        self.$field.override_with(read_value(key, words, base)?);
                        let words = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
                        self.stated.insert(stringify!($field), Stated { words, place: None });
                    })+
                    _ => return Err(diagnostic!(UnknownKey, "no such option")),
                }
                Ok(())
            }
        }
    };
}

option_table!(declare_options);

/// Reads the value of the option `key` from its words.
fn read_value<T: OptionValue>(key: &str, words: &[OsString], base: &Path) -> Result<T, Diagnostic> {
    T::from_words(words, base).map_err(|fault| fault.with_code(Code::InvalidValue).of_option(key))
}

impl Options {
    /// Sets the option `key` from the words after its flag or its config key. Relative paths are taken from `base`.
    ///
    /// The error says what was expected. A value that is out of range stays set.
    pub fn set(&mut self, key: &str, words: &[OsString], base: &Path) -> Result<(), Diagnostic> {
        self.set_unchecked(key, words, base)?;
        self.check_ranges()
    }

    /// A copy in which the option `key` has a value that an engine wants. It does not count as set by the user.
    pub fn with_implied(&self, key: &str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.set_unchecked(key, &[value.into()], Path::new("")).expect("an engine's settings are valid");
        changed.stated.clone_from(&self.stated);
        changed
    }

    /// Whether the user has set the option `key`, even if to its default.
    pub fn is_set(&self, key: &str) -> bool {
        self.stated_as(key).is_some()
    }

    /// How the user has set the option `key`, if they have.
    pub fn stated_as(&self, key: &str) -> Option<&Stated> {
        self.stated.get(key.replace('-', "_").as_str())
    }

    /// The line of the config that sets the option `key`, if one does and no flag overrides it.
    pub fn place_of(&self, key: &str) -> Option<&Place> {
        self.stated_as(key)?.place.as_ref()
    }

    /// Records that the option `key`, which has just been set, stands at this place in a config.
    pub(super) fn set_place(&mut self, key: &str, place: Place) {
        if let Some(stated) = self.stated.get_mut(key.replace('-', "_").as_str()) {
            stated.place = Some(place);
        }
    }

    /// Whether the colours of pages of this type are multiplied by alpha.
    pub fn is_premultiplied(&self, file: ImageFormat) -> bool {
        self.alpha == Alpha::Premultiply || (self.derived.premultiplied_gpu_files && file.codec().is_some())
    }

    /// The number that the sides of pages are multiples of.
    pub fn side_multiple(&self) -> u32 {
        least_common_multiple(self.align, if self.derived.sides_of_whole_blocks { 4 } else { 1 })
    }

    /// Whether the user has asked not to see this warning.
    pub fn allows(&self, warning: &Diagnostic) -> bool {
        self.allow.iter().any(|code| code.0 == warning.code())
    }

    /// How many pixels deep colour bleeds into transparency on this kind of page. It is 0 for a pixel format without
    /// alpha, where it would show.
    pub fn bleed_depth(&self, kind: PageKind) -> u32 {
        if self.alpha == Alpha::Bleed && !self.pixel_format_of(kind).is_opaque() { self.bleed } else { 0 }
    }

    /// The pattern for the names of the output files: that of `file-name`, or else the usual one.
    pub fn file_names(&self) -> FileNames {
        match &self.file_name {
            Some(pattern) => FileNames::parse(pattern).unwrap_or_default(),
            None => FileNames::default(),
        }
    }

    /// The side in pixels of a texel of the last mip level. Crops, places and extrusions are whole texels.
    pub fn mip_texel(&self) -> u32 {
        1 << self.mipmaps
    }

    /// How many edge pixels are repeated around a sprite. `of_rule` is the `extrude` of its rule, if it has one.
    ///
    /// With mipmaps it is whole texels of the last level, and at least one, since filtering reaches that far.
    pub fn extrusion(&self, of_rule: Option<u32>) -> u32 {
        let depth = of_rule.unwrap_or(self.extrude);
        if self.mipmaps == 0 { depth } else { depth.max(1).next_multiple_of(self.mip_texel()) }
    }

    /// The least multiple of `length` that is whole texels, and whole blocks of every codec, in every mip level.
    fn in_whole_blocks(&self, length: u32) -> u32 {
        let mut multiple = least_common_multiple(length, self.mip_texel());
        for codec in self.image_format.iter().filter_map(|format| format.codec()) {
            let block = codec.block();
            multiple = least_common_multiple(multiple, block.w * self.mip_texel());
            multiple = least_common_multiple(multiple, block.h * self.mip_texel());
        }
        multiple
    }

    /// The least length in pixels that is whole blocks in every mip level. Pieces are cut on a grid of this side.
    pub fn gpu_unit(&self) -> u32 {
        self.in_whole_blocks(1)
    }

    /// How many pixels deep a piece is surrounded on the page by the pixels that surround it in its sprite.
    pub fn piece_margin(&self) -> u32 {
        self.extrusion(None).max(self.gpu_unit())
    }

    /// Whether pages are dithered to a palette. Other dithering is done to each sprite, but this is done to the page,
    /// so only there do pixels come to depend on their place on the canvas.
    pub fn dithers_a_palette(&self) -> bool {
        self.dither && self.pixel_format == PixelFormat::Indexed8
    }

    /// Grows the alignment and the bleed as far as blocks and mipmaps need. The gap follows from the extrusion.
    pub(super) fn align_to_blocks_and_mipmaps(&mut self) {
        self.align = self.in_whole_blocks(self.align);
        if self.mipmaps > 0 {
            self.bleed = self.bleed.max(2 * self.mip_texel());
        }
    }

    /// For each scale, what the sides of the sources are multiplied by.
    pub fn factors(&self) -> impl Iterator<Item = f64> {
        self.scale.iter().map(|scale| scale / self.source_scale)
    }
}

pub(super) fn least_common_multiple(a: u32, b: u32) -> u32 {
    let mut multiple = a;
    while !multiple.is_multiple_of(b) {
        multiple += a;
    }
    multiple
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(keys_and_words: &[(&str, &str)]) -> Options {
        let mut options = Options::default();
        for (key, word) in keys_and_words {
            options.set(key, &[word.into()], Path::new("")).unwrap();
        }
        options
    }

    /// A valid value of an option that is not its default.
    fn other_value(spec: &OptionSpec) -> &'static str {
        match spec.key.as_str() {
            "file-name" => "{name}-{page}",
            "slice" => "islands",
            "color-key" => "corner",
            "map" => "normal=_n",
            "pivot" => "center",
            "image-format" => "webp",
            "max-memory" => "32MB",
            "budget" => "memory=32MB",
            "allow" => "unused-rule",
            _ if spec.default == ["true"] => "false",
            _ if spec.default == ["false"] => "true",
            _ => spec.choices.iter().copied().find(|&choice| spec.default != [choice]).unwrap_or("3"),
        }
    }

    /// The names of the fields in which these options differ from the defaults.
    fn changed_fields(options: &Options) -> Vec<&'static str> {
        let defaults = Options::default();
        let mut changed = Vec::new();
        macro_rules! compare_fields {
            ($(
                #[doc = $help:literal]
                $field:ident: $type:ty = [$($default:literal)?] $value_name:literal,
                $how:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
            )+) => {
                $(if options.$field != defaults.$field {
                    changed.push(stringify!($field));
                })+
            };
        }
        option_table!(compare_fields);
        changed
    }

    #[test]
    fn every_key_sets_its_own_field_and_no_other() {
        for spec in Options::specs() {
            let options = with(&[(&spec.key, other_value(&spec))]);
            assert_eq!(changed_fields(&options), [spec.key.replace('-', "_")]);
        }
    }

    #[test]
    fn allow_adds_to_its_list_where_other_lists_are_replaced() {
        let options = with(&[("allow", "polling"), ("allow", "unused-rule"), ("scale", "2"), ("scale", "3")]);
        assert_eq!(options.allow, [CodeName("unused-rule".into()), CodeName("polling".into())]);
        assert_eq!(options.scale, [3.0]);
    }

    #[test]
    fn an_option_counts_as_set_even_with_its_default() {
        assert!(with(&[("source-scale", "1")]).is_set("source-scale"));
        assert!(!Options::default().is_set("source-scale"));
    }

    #[test]
    fn the_gpu_unit_is_whole_blocks_of_every_codec_in_every_level() {
        assert_eq!(Options::default().gpu_unit(), 1);
        assert_eq!(with(&[("mipmaps", "2")]).gpu_unit(), 4);
        assert_eq!(with(&[("image-format", "bc7.dds,astc6x6.ktx"), ("mipmaps", "1")]).gpu_unit(), 24);
    }

    #[test]
    fn the_reference_lists_every_option_with_its_default_and_choices() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/options.md")).unwrap();
        let table = manual.lines().skip_while(|line| !line.starts_with("| Option |")).skip(2);
        let rows: Vec<&str> = table.take_while(|line| line.starts_with('|')).collect();
        assert_eq!(rows.len(), Options::specs().len());
        for (row, OptionSpec { key, default, choices, .. }) in rows.into_iter().zip(Options::specs()) {
            let default: String = default.iter().map(|word| format!("`{word}` ")).collect();
            assert!(row.starts_with(&format!("| `{key}` | {default}|")), "{key}: {row}");
            assert!(choices.iter().all(|choice| row.contains(&format!("`{choice}`"))), "{key}: {row}");
        }
    }
}
