//! The value that a sprite ends up with for each key of a rule, spelt as a config would.

use serde_json::{Value, json};

use crate::config::{HitSource, Options, SpriteSettings};
use crate::model::{Pivot, Wrap};

/// The keys that the page has tools for.
pub(super) const TOOL_KEYS: [&str; 3] = ["pivot", "nine-slice", "hit-area"];

/// The other keys that hold for a single sprite, and that the page can set.
pub(super) const EXCEPTION_KEYS: [&str; 15] = [
    "scale",
    "lossless",
    "own-page",
    "wrap",
    "filter",
    "trim",
    "trim-threshold",
    "trim-symmetric",
    "rotate",
    "extrude",
    "pieces",
    "piece-cost",
    "mesh",
    "vertex-cost",
    "hit-threshold",
];

/// Every key that [`value`] knows.
pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    TOOL_KEYS.into_iter().chain(EXCEPTION_KEYS).chain(["data"])
}

/// Whether a rule with this key says for some sprites what the option of that name says for all.
pub(super) fn is_option_too(key: &str) -> bool {
    key != "scale" && keys().any(|other| other == key)
}

/// The value of a key for a sprite with these settings of its own, in an atlas with these options.
pub(super) fn value(options: &Options, own: &SpriteSettings, key: &str) -> Value {
    let shapes = &own.shapes;
    match key {
        "pivot" => match own.pivot.or(options.pivot) {
            Some(Pivot::Fraction(x, y)) => json!(format!("{x},{y}")),
            Some(Pivot::Pixels(x, y)) => json!(format!("{x}px,{y}px")),
            Some(Pivot::None) | None => json!("none"),
        },
        "nine-slice" => match own.nine_slice {
            Some(borders) => json!(borders.sides()),
            None => json!("none"),
        },
        "hit-area" => match shapes.hit.clone().unwrap_or(HitSource::Traced(options.hit_area)) {
            HitSource::Traced(kind) => json!(kind.to_string()),
            HitSource::Parts(parts) if parts.len() == 1 => json!(parts[0]),
            HitSource::Parts(parts) => json!(parts[..]),
        },
        "scale" => json!(own.own_scale()),
        "lossless" => json!(own.lossless == Some(true)),
        "own-page" => json!(own.has_own_page()),
        "wrap" => json!(own.wrap.unwrap_or(Wrap::None).to_string()),
        "filter" => json!(own.filter.unwrap_or(options.filter).to_string()),
        "trim" => json!(own.trim.unwrap_or(options.trim)),
        "trim-threshold" => json!(own.trim_threshold.unwrap_or(options.trim_threshold)),
        "trim-symmetric" => json!(own.trim_symmetric.unwrap_or(options.trim_symmetric)),
        "rotate" => json!(own.rotate.unwrap_or(options.rotate)),
        "extrude" => json!(own.extrude.unwrap_or(options.extrude)),
        "pieces" => json!(shapes.pieces.unwrap_or(options.pieces)),
        "piece-cost" => json!(shapes.piece_cost.unwrap_or(options.piece_cost)),
        "mesh" => json!(shapes.mesh.unwrap_or(options.mesh)),
        "vertex-cost" => json!(shapes.vertex_cost.unwrap_or(options.vertex_cost)),
        "hit-threshold" => json!(shapes.hit_threshold.unwrap_or(options.hit_threshold)),
        "data" => json!(own.data),
        _ => unreachable!("`{key}` is not among the keys"),
    }
}

/// The value of a key for a sprite that neither a rule nor its file says anything about.
pub(super) fn usual_value(options: &Options, key: &str) -> Value {
    let nine_slice = options.nine_slice.and_then(|borders| borders.0);
    value(options, &SpriteSettings { nine_slice, ..SpriteSettings::default() }, key)
}
