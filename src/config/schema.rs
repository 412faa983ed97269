//! The JSON Schema of `atlasmith.toml`, made from the tables of options and of the keys of rules.
//!
//! It has each value in the forms that the manual shows. The reader is more lenient, and also checks ranges.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::{HitSource, Options, Quality, SpriteSettings, option_table};
use crate::model::{
    Algorithm, Alpha, Borders, Budget, CodeName, ColorKey, ColorProfile, Direction, Effort, Engine, Filter, Format,
    HitArea, ImageFormat, InputType, MapKind, Memory, Oversize, Pivot, PixelFormat, Size, Slice, Split, Wrap,
};

/// A type that a key of the config can have.
pub(super) trait HasSchema {
    /// The TOML values that are read as this type.
    fn schema() -> Value;
}

/// Implements [`HasSchema`] for each type, with the expression after it.
macro_rules! schemas {
    ($($type:ty => $schema:expr,)+) => {
        $(impl HasSchema for $type {
            fn schema() -> Value {
                $schema
            }
        })+
    };
}

/// Implements [`HasSchema`] for enums whose variants are named by words.
macro_rules! word_schemas {
    ($($type:ty),+) => {
        schemas!($($type => json!({ "enum": <$type>::WORDS.concat() }),)+);
    };
}

word_schemas!(Algorithm, Alpha, ColorProfile, Direction, Effort, Engine, Filter, Format);
word_schemas!(HitArea, InputType, Oversize, PixelFormat, Wrap);

schemas! {
    bool => json!({ "type": "boolean" }),
    u8 => json!({ "type": "integer", "minimum": 0, "maximum": 255 }),
    u32 => json!({ "type": "integer", "minimum": 0 }),
    f64 => json!({ "type": "number", "exclusiveMinimum": 0 }),
    String => json!({ "type": "string" }),
    PathBuf => String::schema(),
    CodeName => String::schema(),
    Memory => text_such_as(&["4MB"]),
    Quality => any_of([json!({ "type": "integer", "minimum": 1, "maximum": 100 }), json!({ "const": "lossless" })]),
    Size => any_of([u32::schema(), String::schema(), array_of(u32::schema())]),
    Split => any_of([json!({ "enum": Split::WORDS.concat() }), json!({ "const": false })]),
    ImageFormat => json!({ "enum": ImageFormat::all().map(|format| format.to_string()).collect::<Vec<_>>() }),
    ColorKey => any_of([text_such_as(&["none", "corner", "#ff00ff"]), json!({ "const": false })]),
    Pivot => any_of([text_such_as(&["center", "bottom-center", "top-left", "none"]), array_of(number_or_text())]),
    Borders => any_of([Size::schema(), table_of(["left", "top", "right", "bottom"], &u32::schema())]),
    Slice => any_of([text_such_as(&["32x32", "islands", "none"]), Size::schema(), json!({ "type": ["object", "boolean"] })]),
    Budget => any_of([String::schema(), table_of(["download", "memory"], &Memory::schema())]),
    HitSource => any_of([HitArea::schema(), array_of(json!({ "type": "array" }))]),
    BTreeMap<String, String> => table_by_names(json!({ "type": ["string", "number", "boolean"] })),
    Vec<MapKind> => any_of([table_by_names(String::schema()), Vec::<String>::schema()]),
}

impl<T: HasSchema> HasSchema for Option<T> {
    fn schema() -> Value {
        T::schema()
    }
}

/// A list may also be a single value, or a text with commas as after a flag.
impl<T: HasSchema> HasSchema for Vec<T> {
    fn schema() -> Value {
        any_of([array_of(T::schema()), T::schema(), json!({ "type": "string", "pattern": "," })])
    }
}

macro_rules! declare_option_schemas {
    ($(
        #[doc = $help:literal]
        $field:ident: $type:ty = [$($default:literal)?] $value_name:literal,
        $how:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
    )+) => {
        /// The schema of each option's value, in the order of the table.
        const OPTION_SCHEMAS: &[fn() -> Value] = &[$(<$type>::schema),+];
    };
}

option_table!(declare_option_schemas);

/// The schema of a whole config file.
pub(crate) fn config_schema() -> Value {
    let mut definitions = settings();
    let whole_table_keys = ["input", "image", "per-folder", "prefix-folder", "overlay", "budget"];
    let atlases = |kind: &str| described("The atlases, each under its name.", table_by_names(reference(kind)));
    let merge_into =
        described("The subfolder whose atlas takes these files, or `.` for the loose files.", String::schema());
    let folders =
        described("The settings of single subfolders, with `per-folder`.", table_by_names(reference("folder")));
    let inherits = described("The target whose settings this one starts from.", String::schema());
    let targets = described("The targets, each under its name.", table_by_names(reference("target")));

    let folder = section(&definitions, &whole_table_keys, [("merge-into", merge_into)]);
    let atlas = section(&definitions, &["budget"], [("folder", folders)]);
    let target = section(&definitions, &[], [("inherits", inherits), ("atlas", atlases("atlas"))]);
    let top = section(&definitions, &[], [("atlas", atlases("atlas")), ("target", targets)]);
    definitions
        .extend([("folder", folder), ("atlas", atlas), ("target", target)].map(|(key, table)| (key.into(), table)));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "atlasmith.toml",
        "type": "object",
        "properties": top["properties"],
        "additionalProperties": false,
        "definitions": definitions,
    })
}

/// The schema of each key that several kinds of table have: the inputs, the options, the rules and the animations.
fn settings() -> Map<String, Value> {
    let mut keys = Map::new();
    keys.insert("input".into(), described("The folders and files of art.", Vec::<PathBuf>::schema()));
    keys.insert("image".into(), described("The page of the one data file among the inputs.", PathBuf::schema()));
    for (spec, schema) in Options::specs().into_iter().zip(OPTION_SCHEMAS) {
        let default = spec.default.first().map(|words| format!(" Default: `{words}`.")).unwrap_or_default();
        keys.insert(spec.key, described(&format!("{}{default}", spec.help), schema()));
    }
    keys.insert("rule".into(), described("Settings for some of the sprites.", array_of(rule())));
    keys.insert("animation".into(), described("Animations that are written by hand.", array_of(animation())));
    keys
}

fn rule() -> Value {
    let mut keys = Map::new();
    keys.insert("match".into(), described("The globs of the sprites that the rule is for.", Vec::<String>::schema()));
    for (key, schema) in SpriteSettings::keys().zip(SpriteSettings::schemas()) {
        keys.insert(key.into(), described(SpriteSettings::help(key), schema));
    }
    json!({ "type": "object", "required": ["match"], "properties": keys, "additionalProperties": false })
}

fn animation() -> Value {
    let keys = json!({
        "name": described("The animation's name, such as `hero/run`.", String::schema()),
        "frames": described("The names of its sprites, or globs for them.", Vec::<String>::schema()),
        "fps": described("The frames per second.", f64::schema()),
        "durations": described("The milliseconds of each frame, or one time for all.", Vec::<f64>::schema()),
        "loop": described("Whether it repeats.", bool::schema()),
        "direction": described("The order in which the frames play.", Direction::schema()),
    });
    json!({ "type": "object", "required": ["name", "frames"], "properties": keys, "additionalProperties": false })
}

/// A kind of table that has all `settings` but those `left_out`, and its `own` keys.
fn section<const N: usize>(settings: &Map<String, Value>, left_out: &[&str], own: [(&str, Value); N]) -> Value {
    let shared = settings.keys().filter(|key| !left_out.contains(&key.as_str()));
    let mut keys: Map<String, Value> = shared.map(|key| (key.clone(), reference(key))).collect();
    keys.extend(own.map(|(key, schema)| (key.to_owned(), schema)));
    json!({ "type": "object", "properties": keys, "additionalProperties": false })
}

fn reference(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

fn described(help: &str, mut schema: Value) -> Value {
    schema["description"] = help.into();
    schema
}

fn any_of<const N: usize>(schemas: [Value; N]) -> Value {
    json!({ "anyOf": Vec::from(schemas) })
}

fn array_of(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

fn number_or_text() -> Value {
    json!({ "type": ["number", "string"] })
}

/// Any text. An editor offers the `examples`.
fn text_such_as(examples: &[&str]) -> Value {
    json!({ "type": "string", "examples": examples })
}

/// A table that may have these keys, each with a value of one kind.
fn table_of<const N: usize>(keys: [&str; N], value: &Value) -> Value {
    let keys: Map<String, Value> = keys.into_iter().map(|key| (key.to_owned(), value.clone())).collect();
    json!({ "type": "object", "properties": keys, "additionalProperties": false })
}

/// A table whose keys the user chooses.
fn table_by_names(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}
