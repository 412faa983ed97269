//! The keys of a `[[rule]]` and of an `[[animation]]`.

use super::values::{Value, pairs, parsed, table, word, words};
use crate::config::{Clip, Globs, Hit, Options, Rule};
use crate::model::{Diagnostic, NineSlice, Pivot, Slice, Word, fault};
use crate::support::wording::suggestion;

pub(super) const RULE_KEYS: [&str; 19] = [
    "match",
    "pivot",
    "trim",
    "trim-symmetric",
    "extrude",
    "nine-slice",
    "data",
    "fps",
    "loop",
    "animation",
    "slice",
    "layers",
    "hide-layers",
    "pieces",
    "piece-cost",
    "mesh",
    "vertex-cost",
    "hit-area",
    "hit-threshold",
];
const CLIP_KEYS: [&str; 6] = ["name", "frames", "fps", "durations", "loop", "direction"];

pub(super) fn rule_setting(key: &str, value: &Value, rule: &mut Rule) -> Result<(), Diagnostic> {
    let settings = &mut rule.settings;
    match key {
        "match" => {
            rule.globs = words(value)?;
            Globs::new(&rule.globs)?;
        }
        "pivot" => settings.pivot = Some(parsed::<Pivot>(value)?),
        "trim" => settings.trim = Some(parsed(value)?),
        "trim-symmetric" => settings.trim_symmetric = Some(parsed(value)?),
        "animation" => settings.animation = Some(parsed(value)?),
        "slice" => settings.slice = Some(Slice::from_word(&pairs(value)?.join(","))?),
        "layers" => settings.layers = Some(words(value)?),
        "hide-layers" => settings.hide_layers = Some(words(value)?),
        "extrude" => settings.extrude = Some(parsed(value)?),
        "fps" => settings.fps = Some(parsed(value)?),
        "loop" => settings.looping = Some(parsed(value)?),
        "nine-slice" => settings.nine_slice = Some(nine_slice(value)?),
        "pieces" => settings.shapes.pieces = Some(parsed(value)?),
        "piece-cost" => settings.shapes.piece_cost = Some(parsed(value)?),
        "mesh" => settings.shapes.mesh = Some(parsed(value)?),
        "vertex-cost" => settings.shapes.vertex_cost = Some(parsed(value)?),
        "hit-area" => settings.shapes.hit = Some(hit(value)?),
        "hit-threshold" => settings.shapes.hit_threshold = Some(parsed(value)?),
        "data" => {
            for (key, value) in table(value, "a table such as { team = \"blue\" }")? {
                settings.data.insert(key.get_ref().to_string(), word(value)?);
            }
        }
        "frames" | "durations" | "direction" => return Err("this belongs in an [[animation]] table".into()),
        _ if key == "input" || Options::specs().iter().any(|spec| spec.key == key) => {
            return Err("this is an option of the whole atlas; move it above the atlas's first rule".into());
        }
        _ => return Err(fault!("unknown key; a rule takes {}{}", RULE_KEYS.join(", "), suggestion(key, RULE_KEYS))),
    }
    Ok(())
}

fn hit(value: &Value) -> Result<Hit, Diagnostic> {
    let Some(points) = value.get_ref().as_array() else { return parsed(value).map(Hit::Traced) };
    let point = |point: &Value| {
        let whole: Option<Vec<i32>> = words(point).ok()?.iter().map(|word| word.parse().ok()).collect();
        whole?.try_into().ok()
    };
    let points: Option<_> = points.iter().map(point).collect();
    points.map(Hit::Points).ok_or_else(|| "expected points in whole pixels, such as [[0, 0], [16, 0], [8, 12]]".into())
}

fn nine_slice(value: &Value) -> Result<NineSlice, Diagnostic> {
    let expected = "expected one border for all sides, [left, top, right, bottom], or a table of these four";
    let borders: Vec<u32> = match value.get_ref().as_table() {
        Some(sides) if sides.len() == 4 => {
            let side = |name| parsed(sides.get(name).ok_or(expected)?);
            ["left", "top", "right", "bottom"].into_iter().map(side).collect::<Result<_, _>>()?
        }
        Some(_) => Vec::new(),
        None => numbers(value)?,
    };
    match borders[..] {
        [all] => Ok(NineSlice { left: all, top: all, right: all, bottom: all }),
        [left, top, right, bottom] => Ok(NineSlice { left, top, right, bottom }),
        _ => Err(expected.into()),
    }
}

pub(super) fn clip_setting(key: &str, value: &Value, clip: &mut Clip) -> Result<(), Diagnostic> {
    match key {
        "name" => clip.name = word(value)?,
        "frames" => clip.frames = words(value)?,
        "fps" => clip.fps = Some(parsed(value)?),
        "durations" => clip.durations = numbers(value)?,
        "loop" => clip.looping = Some(parsed(value)?),
        "direction" => clip.direction = parsed(value)?,
        _ => {
            return Err(fault!(
                "unknown key; an animation takes {}{}",
                CLIP_KEYS.join(", "),
                suggestion(key, CLIP_KEYS)
            ));
        }
    }
    Ok(())
}

fn numbers<T: Word>(value: &Value) -> Result<Vec<T>, Diagnostic> {
    words(value)?.iter().map(|word| T::from_word(word)).collect()
}
