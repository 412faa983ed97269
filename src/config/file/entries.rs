//! Reads one key of a `[[rule]]` or of an `[[animation]]` table.

use std::iter;

use crate::config::ranges::check_globs;
use crate::config::toml_values::{TomlValue, parsed, parsed_list, word, words};
use crate::config::{Clip, Options, Rule, SpriteSettings};
use crate::model::{Code, Diagnostic, diagnostic};
use crate::support::wording::suggestion;

/// The keys of an `[[animation]]` table.
const CLIP_KEYS: [&str; 6] = ["name", "frames", "fps", "durations", "loop", "direction"];

/// The keys of a `[[rule]]` table.
pub(super) fn rule_keys() -> impl Iterator<Item = &'static str> {
    iter::once("match").chain(SpriteSettings::keys())
}

/// Reads one key of a `[[rule]]` table into `rule`, and checks its value.
pub(super) fn read_rule_key(key: &str, value: &TomlValue, rule: &mut Rule) -> Result<(), Diagnostic> {
    if key == "match" {
        rule.globs = words(value)?;
        return check_globs(&rule.globs);
    }
    // A rejected value must not stay, or it would be blamed on every later key too.
    let mut settings = rule.settings.clone();
    if !settings.read(key, value).map_err(invalid_value)? {
        return Err(unknown_rule_key(key));
    }
    settings.check().map_err(invalid_value)?;
    rule.settings = settings;
    Ok(())
}

/// The error for a key that a rule does not have. It says where the key belongs, if anywhere.
fn unknown_rule_key(key: &str) -> Diagnostic {
    if ["frames", "durations", "direction"].contains(&key) {
        return diagnostic!(InvalidConfig, "this belongs in an [[animation]] table");
    }
    if key == "input" || Options::specs().iter().any(|spec| spec.key == key) {
        return diagnostic!(
            InvalidConfig,
            "this is an option of the whole atlas; move it above the atlas's first rule"
        );
    }
    let keys: Vec<&str> = rule_keys().collect();
    diagnostic!(UnknownKey, "unknown key; a rule takes {}{}", keys.join(", "), suggestion(key, rule_keys()))
}

/// Reads one key of an `[[animation]]` table into `clip`. The values are checked together, once all are read.
pub(super) fn read_clip_key(key: &str, value: &TomlValue, clip: &mut Clip) -> Result<(), Diagnostic> {
    match key {
        "name" => clip.name = word(value)?,
        "frames" => clip.frames = words(value)?,
        "fps" => clip.fps = Some(parsed(value).map_err(invalid_value)?),
        "durations" => clip.durations = parsed_list(value).map_err(invalid_value)?,
        "loop" => clip.looping = Some(parsed(value).map_err(invalid_value)?),
        "direction" => clip.direction = parsed(value).map_err(invalid_value)?,
        _ => {
            let hint = suggestion(key, CLIP_KEYS);
            return Err(diagnostic!(UnknownKey, "unknown key; an animation takes {}{hint}", CLIP_KEYS.join(", ")));
        }
    }
    Ok(())
}

/// Gives the error of a parser or a check the code for a wrong value.
fn invalid_value(fault: Diagnostic) -> Diagnostic {
    fault.with_code(Code::InvalidValue)
}
