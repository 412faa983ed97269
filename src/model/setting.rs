//! Settings inside messages. A message names an option as a flag or as a config key, whichever its user is looking at.

use std::fmt;

/// These enclose a setting in the text of a message. Unicode reserves them for use inside a program, so a user's text
/// is never taken for a setting.
const START: char = '\u{fdd0}';
const END: char = '\u{fdd1}';

/// An option for a message: its key, as in `max-size`, or its key and a value, as in `oversize=own-page`.
///
/// | Given | As a flag | As a key |
/// |---|---|---|
/// | `max-size` | `--max-size` | `` `max-size` `` |
/// | `filter=nearest` | `--filter nearest` | `` `filter = "nearest"` `` |
/// | `pot=true` | `--pot` | `` `pot = true` `` |
/// | `trim=false` | `--no-trim` | `` `trim = false` `` |
///
/// The result is only for the text of a `Diagnostic`, which spells it out.
pub(crate) fn setting(key_and_value: &str) -> String {
    format!("{START}{key_and_value}{END}")
}

/// A way to run once more that mends a fault. It is a flag on the command line, and a button in the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    Force,
    Repack,
    RepackAndForce,
}

impl Remedy {
    fn flags(self) -> &'static str {
        match self {
            Self::Force => "--force",
            Self::Repack => "--repack",
            Self::RepackAndForce => "--repack --force",
        }
    }

    /// The label of the editor's button.
    pub fn label(self) -> &'static str {
        match self {
            Self::Force => "Replace",
            Self::Repack => "Repack",
            Self::RepackAndForce => "Start afresh",
        }
    }

    /// The remedy that a part of a message stands for, if that is no option.
    pub(super) fn of(setting: &str) -> Option<Self> {
        [Self::Force, Self::Repack, Self::RepackAndForce].into_iter().find(|remedy| remedy.flags() == setting)
    }
}

/// As with [`setting`], the text is only for a `Diagnostic`.
impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&setting(self.flags()))
    }
}

/// How the user of a run has written its options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Spelling {
    /// As flags of `pack`.
    #[default]
    Flags,
    /// As keys of a config, or as setters of the same names. Flags of `build` have overridden those in `except`.
    Keys { except: Vec<String> },
    /// As keys, with remedies as the editor's buttons.
    Editor,
}

impl Spelling {
    pub const KEYS: Self = Self::Keys { except: Vec::new() };

    /// Spells out every setting in the text of a message.
    pub(super) fn apply(&self, message: &str) -> String {
        let mut text = String::new();
        let mut rest = message;
        while let Some((before, setting, after)) = next_setting(rest) {
            text += before;
            text += &self.spell(setting);
            rest = after;
        }
        text + rest
    }

    fn spell(&self, setting: &str) -> String {
        if let Some(remedy) = Remedy::of(setting) {
            return if *self == Self::Editor { format!("the button {}", remedy.label()) } else { setting.to_owned() };
        }
        let key = key_of(setting);
        let value = setting.split_once('=').map(|(_, value)| value);
        let is_flag = match self {
            Self::Flags => true,
            Self::Editor => false,
            Self::Keys { except } => except.iter().any(|flag| flag == key),
        };
        match value {
            None | Some("true") if is_flag => format!("--{key}"),
            Some("false") if is_flag => format!("--no-{key}"),
            Some(value) if is_flag => format!("--{key} {value}"),
            Some(value) if ["true", "false"].contains(&value) || value.parse::<f64>().is_ok() => {
                format!("`{key} = {value}`")
            }
            Some(value) => format!("`{key} = {value:?}`"),
            None => format!("`{key}`"),
        }
    }
}

/// The keys of the settings, and the flags of the remedies, in the text of a message, in order.
pub(super) fn keys_in(message: &str) -> impl Iterator<Item = &str> {
    let settings = std::iter::successors(next_setting(message), |&(_, _, after)| next_setting(after));
    settings.map(|(_, setting, _)| key_of(setting))
}

/// Splits a text into what comes before its first setting, that setting, and the rest.
fn next_setting(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(START)?;
    let (setting, after) = rest.split_once(END)?;
    Some((before, setting, after))
}

fn key_of(setting: &str) -> &str {
    setting.split_once('=').map_or(setting, |(key, _)| key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_spelt_as_its_user_writes_it() {
        let settings = ["max-size", "filter=nearest", "pot=true", "trim=false", "scale=0.5"];
        let message = format!("a --pot.png: {}", settings.map(setting).join(", "));
        assert_eq!(
            Spelling::Flags.apply(&message),
            "a --pot.png: --max-size, --filter nearest, --pot, --no-trim, --scale 0.5"
        );
        assert_eq!(
            Spelling::Keys { except: vec!["trim".into()] }.apply(&message),
            "a --pot.png: `max-size`, `filter = \"nearest\"`, `pot = true`, --no-trim, `scale = 0.5`"
        );
        assert_eq!(keys_in(&message).collect::<Vec<_>>(), ["max-size", "filter", "pot", "trim", "scale"]);
    }
}
