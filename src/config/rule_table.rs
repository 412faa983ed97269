//! Every key of a rule, declared once. Its field, its setter on [`Rule`], its reading from a config file, its range
//! check and its overriding by a later rule all follow from its row.
//!
//! ```text
//! /// The help of the setter.
//! "config-key" => field: Type, read: READER, check: CHECK,
//!     fn setter(argument: Type) => the value of the field;
//! ```
//!
//! The type of a field is an `Option`, or else another [`RuleField`]. The reader is a function of `toml_values.rs`.
//! `check` may be left out. A key that changes how a whole file is read must also be named in `reads_files_like`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ranges::{check_fps, check_globs, check_scale, check_shape_cost, check_spacing};
use super::toml_values::{self as read, TomlValue};
use super::{HitSource, Rule};
use crate::model::{
    Borders, ColorKey, Diagnostic, Filter, GdxEntry, HitArea, Marks, NineSlice, OriginalFile, Pivot, Rect, Slice,
    Split, Wrap,
};

/// Makes a struct with a field for each row and then the `other_fields`, its methods, and the setters of [`Rule`].
/// `found_by` names the method of `Rule` that gives the struct.
macro_rules! rule_keys {
    (
        $(#[doc = $struct_help:literal])+
        struct $name:ident, found_by: $found_by:ident;
        keys {$(
            #[doc = $help:literal]
            $key:literal => $field:ident: $type:ty, read: $read:path, $(check: $check:expr,)?
            fn $setter:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
        )+}
        other_fields { $($other_fields:tt)* }
    ) => {
        $(#[doc = $struct_help])+
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(crate) struct $name {
            $(pub $field: $type,)+
            $($other_fields)*
        }

        impl $name {
            /// The config keys of the rows.
            const KEYS: &[&str] = &[$($key),+];

            /// The help of each row, in the order of the keys.
            #[cfg(feature = "cli")]
            const HELP: &[&str] = &[$($help),+];

            /// The schema of each row's value, in the order of the keys.
            #[cfg(feature = "cli")]
            const SCHEMAS: &[fn() -> serde_json::Value] = &[$(<$type as super::schema::HasSchema>::schema),+];

            /// Reads `value` into the field of `key`. Returns whether a row has that key.
            fn read_row(&mut self, key: &str, value: &TomlValue) -> Result<bool, Diagnostic> {
                match key {
                    $($key => self.$field.set($read(value)?),)+
                    _ => return Ok(false),
                }
                Ok(true)
            }

            /// Runs the check of each row whose field is set.
            fn check_rows(&self) -> Result<(), Diagnostic> {
                $($(self.$field.value().map_or(Ok(()), $check)?;)?)+
                Ok(())
            }

            /// Takes over the field of each row that is set in `later`.
            fn override_rows(&mut self, later: &Self) {
                $(self.$field.override_with(&later.$field);)+
            }
        }

        impl Rule {
            $(
                #[doc = $help]
                pub fn $setter(mut self, $($argument: $argument_type),+) -> Self {
                    self.$found_by().$field.set($value);
                    self
                }
            )+
        }
    };
}

rule_keys! {
    /// What rules, or the file that a sprite came from, say about the sprite. The atlas's options cover the rest.
    struct SpriteSettings, found_by: sprite_settings;
    keys {
        /// The pivot, on the untrimmed image. The pivot `None` removes one that is set elsewhere.
        "pivot" => pivot: Option<Pivot>, read: read::parsed, check: |&pivot| Pivot::check(pivot),
            fn pivot(pivot: Pivot) => pivot;
        /// Whether transparent borders are cut.
        "trim" => trim: Option<bool>, read: read::parsed,
            fn trim(on: bool) => on;
        /// Whether as much is cut left as right.
        "trim-symmetric" => trim_symmetric: Option<bool>, read: read::parsed,
            fn trim_symmetric(on: bool) => on;
        /// Alpha at or below this counts as transparent when trimming.
        "trim-threshold" => trim_threshold: Option<u8>, read: read::parsed,
            fn trim_threshold(alpha: u8) => alpha;
        /// The size of the sprites, as a multiple of what the atlas's scale makes it.
        "scale" => scale: Option<f64>, read: read::parsed, check: |&scale| check_scale(scale),
            fn scale(factor: f64) => factor;
        /// How the sprites are resampled when they are scaled.
        "filter" => filter: Option<Filter>, read: read::parsed,
            fn filter(filter: Filter) => filter;
        /// Whether the sprites may be stored turned by a quarter.
        "rotate" => rotate: Option<bool>, read: read::parsed,
            fn rotate(on: bool) => on;
        /// Whether the sprites go on exact pages, whatever the image format, the quality and the pixel format are.
        "lossless" => lossless: Option<bool>, read: read::parsed,
            fn lossless(on: bool) => on;
        /// Whether each sprite is a page by itself. A JPEG that needs no change is then copied.
        "own-page" => own_page: Option<bool>, read: read::parsed,
            fn own_page(on: bool) => on;
        /// How the sprites are tiled. A tile is not trimmed, and its extrusion continues it.
        "wrap" => wrap: Option<Wrap>, read: read::parsed,
            fn wrap(wrap: Wrap) => wrap;
        /// Edge pixels repeated into the padding.
        "extrude" => extrude: Option<u32>, read: read::parsed, check: |&pixels| check_spacing(pixels),
            fn extrude(pixels: u32) => pixels;
        /// The borders that do not stretch. Such sprites are never trimmed or rotated. `None` removes them.
        "nine-slice" => stated_borders: Option<Borders>, read: read::nine_slice,
            fn nine_slice(borders: impl Into<Option<NineSlice>>) => Borders(borders.into());
        /// Adds one entry of custom data.
        "data" => data: BTreeMap<String, String>, read: read::custom_data,
            fn data(key: impl Into<String>, value: impl Into<String>) => BTreeMap::from([(key.into(), value.into())]);
        /// The speed of the animations that the sprites are frames of.
        "fps" => fps: Option<f64>, read: read::parsed, check: |&fps| check_fps(fps),
            fn fps(frames_per_second: f64) => frames_per_second;
        /// Whether the animations that the sprites are frames of repeat.
        "loop" => looping: Option<bool>, read: read::parsed,
            fn looping(on: bool) => on;
        /// Whether numbered sprites, and the frames of files, form animations by themselves.
        "animation" => animation: Option<bool>, read: read::parsed,
            fn animation(on: bool) => on;
        /// How the files are cut into sprites.
        "slice" => slice: Option<Slice>, read: read::slice, check: |&slice| Slice::check(slice),
            fn slice(slice: Slice) => slice;
        /// Which layers or slices of the files become sprites of their own.
        "split" => split: Option<Split>, read: read::parsed,
            fn split(split: Split) => split;
        /// The colour of the files that becomes transparent.
        "color-key" => color_key: Option<ColorKey>, read: read::parsed,
            fn color_key(key: ColorKey) => key;
        /// Draws only the layers and groups of layered files that match these globs, even if they are hidden.
        "layers" => layers: Option<Vec<String>>, read: read::words, check: |globs| check_globs(globs),
            fn layers(globs: impl IntoIterator<Item = impl Into<String>>)
                => globs.into_iter().map(Into::into).collect();
        /// Leaves out the layers and groups of layered files that match these globs.
        "hide-layers" => hide_layers: Option<Vec<String>>, read: read::words, check: |globs| check_globs(globs),
            fn hide_layers(globs: impl IntoIterator<Item = impl Into<String>>)
                => globs.into_iter().map(Into::into).collect();
    }
    other_fields {
        /// The keys for pieces, meshes and hit areas, which have their rows below.
        pub shapes: ShapeSettings,
        /// The borders that the sprite ends up with, from its file, the options and the `stated_borders` of rules.
        pub nine_slice: Option<NineSlice>,

        // No rule sets the fields below. They come from the sprite's file alone.
        /// The content area that the frame of a nine-patch marks.
        pub content: ContentArea,
        /// How long the sprite shows as a frame of an animation, in milliseconds.
        pub duration: Option<f64>,
        /// The boxes and the user data of the sprite's file.
        pub marks: Option<Arc<Marks>>,
        /// The sprite's entry in the libGDX atlas that it was read from.
        pub original_entry: Option<Arc<GdxEntry>>,
        /// The part of the canvas that trimming must keep, even where it is transparent.
        pub least_crop: Option<Rect>,
        /// The sprite's file, if the sprite has its own page and the file could be that page.
        pub original_file: Option<Arc<OriginalFile>>,
    }
}

rule_keys! {
    /// What rules, or the file that a sprite came from, say about the sprite's pieces, mesh and hit area.
    struct ShapeSettings, found_by: shape_settings;
    keys {
        /// Whether the sprites are stored as several rectangles where that saves room.
        "pieces" => pieces: Option<bool>, read: read::parsed,
            fn pieces(on: bool) => on;
        /// The pixels that one more piece must save.
        "piece-cost" => piece_cost: Option<u32>, read: read::parsed, check: |&pixels| check_shape_cost(pixels),
            fn piece_cost(pixels: u32) => pixels;
        /// Whether the sprites get an outline to draw.
        "mesh" => mesh: Option<bool>, read: read::parsed,
            fn mesh(on: bool) => on;
        /// The pixels that one more vertex of a mesh must save.
        "vertex-cost" => vertex_cost: Option<u32>, read: read::parsed, check: |&pixels| check_shape_cost(pixels),
            fn vertex_cost(pixels: u32) => pixels;
        /// The hit area that is traced from the alpha.
        "hit-area" => hit: Option<HitSource>, read: read::hit_area, check: HitSource::check,
            fn hit_area(kind: HitArea) => HitSource::Traced(kind);
        /// Alpha above this is solid when a hit area is traced.
        "hit-threshold" => hit_threshold: Option<u8>, read: read::parsed,
            fn hit_threshold(alpha: u8) => alpha;
    }
    other_fields {}
}

/// The borders around a nine-patch's content: left and right, and then top and bottom. Each pair is there only if the
/// frame marks it.
pub(crate) type ContentArea = [Option<[u32; 2]>; 2];

impl Rule {
    /// A hit area of your own: points around it, in pixels of the untrimmed image.
    pub fn hit_points(self, points: impl IntoIterator<Item = [i32; 2]>) -> Self {
        self.hit_parts([points])
    }

    /// A hit area of your own in several parts, each with the points around it.
    pub fn hit_parts(mut self, parts: impl IntoIterator<Item = impl IntoIterator<Item = [i32; 2]>>) -> Self {
        self.settings.shapes.hit = Some(HitSource::Parts(parts.into_iter().map(Vec::from_iter).collect()));
        self
    }

    fn sprite_settings(&mut self) -> &mut SpriteSettings {
        &mut self.settings
    }

    fn shape_settings(&mut self) -> &mut ShapeSettings {
        &mut self.settings.shapes
    }
}

impl SpriteSettings {
    /// The config keys of everything that a rule can set.
    pub(super) fn keys() -> impl Iterator<Item = &'static str> {
        Self::KEYS.iter().chain(ShapeSettings::KEYS).copied()
    }

    /// The schema of each key's value, in the order of [`Self::keys`].
    #[cfg(feature = "cli")]
    pub(super) fn schemas() -> impl Iterator<Item = serde_json::Value> {
        Self::SCHEMAS.iter().chain(ShapeSettings::SCHEMAS).map(|schema| schema())
    }

    /// What a key of a rule means.
    #[cfg(feature = "cli")]
    pub fn help(key: &str) -> &'static str {
        let mut rows = Self::keys().zip(Self::HELP.iter().chain(ShapeSettings::HELP));
        rows.find(|&(other, _)| other == key).map_or("", |(_, help)| help.trim_start())
    }

    /// Reads `value` into the field of `key`, without checking its range. Returns whether a rule has that key.
    pub(super) fn read(&mut self, key: &str, value: &TomlValue) -> Result<bool, Diagnostic> {
        Ok(self.read_row(key, value)? || self.shapes.read_row(key, value)?)
    }

    /// Fails if a value is out of range. The error says what was expected.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        self.check_rows()?;
        self.shapes.check_rows()
    }

    /// Takes over everything that a `later` rule sets, and keeps the rest.
    pub(super) fn override_with(&mut self, later: &Self) {
        self.override_rows(later);
        if let Some(Borders(borders)) = later.stated_borders {
            self.nine_slice = borders;
        }
        self.shapes.override_rows(&later.shapes);
    }

    /// Whether one of the keys is set that apply to a whole file, since they change how it is read.
    pub(super) fn has_file_keys(&self) -> bool {
        !self.reads_files_like(&Self::default())
    }

    /// Whether the two agree in the keys that apply to a whole file.
    pub fn reads_files_like(&self, other: &Self) -> bool {
        (self.slice, self.split, self.color_key) == (other.slice, other.split, other.color_key)
            && (&self.layers, &self.hide_layers) == (&other.layers, &other.hide_layers)
    }

    /// The custom data of the sprite's file, with that of the rules over it.
    pub fn all_data(&self) -> BTreeMap<String, String> {
        let of_file = self.marks.iter().flat_map(|marks| &marks.data);
        of_file.chain(&self.data).map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

/// The type of a field that a rule may set or leave unset.
trait RuleField {
    /// What the field is set to.
    type Value: Clone;

    /// The value, if the field is set.
    fn value(&self) -> Option<&Self::Value>;

    fn set(&mut self, value: Self::Value);

    /// Sets the field to the value of `later`, if that is set.
    fn override_with(&mut self, later: &Self) {
        if let Some(value) = later.value() {
            self.set(value.clone());
        }
    }
}

impl<T: Clone> RuleField for Option<T> {
    type Value = T;

    fn value(&self) -> Option<&T> {
        self.as_ref()
    }

    fn set(&mut self, value: T) {
        *self = Some(value);
    }
}

/// Custom data is merged key by key.
impl RuleField for BTreeMap<String, String> {
    type Value = Self;

    fn value(&self) -> Option<&Self> {
        if self.is_empty() { None } else { Some(self) }
    }

    fn set(&mut self, entries: Self) {
        self.extend(entries);
    }
}
