//! What an audit finds: a change to some sprites of an atlas, and what it would save.

use serde_json::{Value, json};

use super::{Cost, Memory};

/// The column before which a list of sprites in a rule is wrapped.
const LINE_WIDTH: usize = 110;

/// A change that saves memory or download, or that mends what a codec has harmed.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(crate) enum Fix {
    /// Trim faint pixels, up to this alpha.
    TrimThreshold(u8),
    /// Erase a few pixels that lie far from all others.
    EraseSpecks,
    /// Draw the sprites from the atlas of this name, which has the same pixels.
    DrawFrom(String),
    /// Store the sprites at this scale, which is half of their present one.
    Scale(f64),
    /// Cut most of a nine-slice's stretched part out of the art.
    ShortenMiddle,
    /// Let a JPEG be its own page.
    OwnPage,
    /// Take photos off the exact page that a rule has put them on.
    AllowLoss,
    /// Move photos to an atlas of JPEG pages.
    MoveToJpeg,
    /// Put the sprites on an exact page.
    Lossless,
}

/// One fix for some sprites of an atlas.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub fix: Fix,
    pub sprites: Vec<FoundSprite>,
    /// What the atlas costs less after the fix.
    pub saved: Cost,
    /// What it costs more. Each kind of cost is 0 in one of the two.
    pub added: Cost,
}

/// A sprite that a finding is about.
#[derive(Clone, Debug)]
pub(crate) struct FoundSprite {
    pub name: String,
    /// Its path inside the input folder.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the editor names sprites by their paths"))]
    pub path: String,
    /// The glob that matches just that path.
    pub glob: String,
    /// What was found in it, and for a change to the art also what to do, as in "512x512 could be 40x40".
    pub note: String,
}

impl Fix {
    /// The stable name of the kind of finding.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TrimThreshold(_) | Self::EraseSpecks => "stray-pixels",
            Self::DrawFrom(_) => "duplicate-across-atlases",
            Self::Scale(_) => "soft-sprite",
            Self::ShortenMiddle => "nine-slice-centre",
            Self::OwnPage | Self::AllowLoss | Self::MoveToJpeg => "photo-on-exact-page",
            Self::Lossless => "harmed-by-codec",
        }
    }

    /// What is amiss, as a heading.
    pub fn cause(&self) -> &'static str {
        match self {
            Self::TrimThreshold(_) => "Nearly invisible pixels prevent trimming",
            Self::EraseSpecks => "Stray pixels prevent trimming",
            Self::DrawFrom(_) => "Another atlas has the same pixels",
            Self::Scale(_) => "Soft art would look the same at half its size",
            Self::ShortenMiddle => "The stretched part of a nine-slice is plain",
            Self::OwnPage | Self::AllowLoss | Self::MoveToJpeg => "A photo is on an exact page",
            Self::Lossless => "The codec harms these sprites most",
        }
    }

    /// The key and the value of the rule that makes the change, if a rule can.
    pub fn setting(&self) -> Option<(&'static str, Value)> {
        match *self {
            Self::TrimThreshold(alpha) => Some(("trim-threshold", alpha.into())),
            Self::Scale(scale) => Some(("scale", scale.into())),
            Self::OwnPage => Some(("own-page", true.into())),
            Self::AllowLoss => Some(("lossless", false.into())),
            Self::Lossless => Some(("lossless", true.into())),
            Self::EraseSpecks | Self::DrawFrom(_) | Self::ShortenMiddle | Self::MoveToJpeg => None,
        }
    }

    /// Whether the fix suits only the types of page that were audited, and so belongs to one target.
    #[cfg(feature = "cli")]
    pub fn is_for_target(&self) -> bool {
        matches!(self, Self::OwnPage | Self::AllowLoss | Self::Lossless)
    }

    /// What the user must do by hand, as a sentence. A rule that needs nothing else has none.
    pub fn advice(&self) -> Option<String> {
        Some(match self {
            Self::EraseSpecks => "Erase those pixels in the art.".to_owned(),
            Self::DrawFrom(atlas) => format!("Draw this art from the atlas {atlas}, and delete or exclude it here."),
            Self::Scale(_) => "The game must then draw this art at twice its size.".to_owned(),
            Self::ShortenMiddle => "Cut the middle out of the art, and keep the borders.".to_owned(),
            Self::MoveToJpeg => r#"Move such art to an atlas of its own, with image-format = "jpg"."#.to_owned(),
            Self::TrimThreshold(_) | Self::OwnPage | Self::AllowLoss | Self::Lossless => return None,
        })
    }
}

impl Finding {
    /// What the fix does to the costs, as in "saves 9.00 MB of GPU memory and 12.0 kB of download".
    pub fn effect(&self) -> String {
        let mut clauses = Vec::new();
        for (verb, cost) in [("saves", self.saved), ("adds", self.added)] {
            let amounts = [(cost.memory, "GPU memory"), (cost.download, "download")];
            let named = amounts.into_iter().filter(|&(bytes, _)| bytes > 0);
            let amounts: Vec<String> = named.map(|(bytes, kind)| format!("{} of {kind}", Memory(bytes))).collect();
            if !amounts.is_empty() {
                clauses.push(format!("{verb} {}", amounts.join(" and ")));
            }
        }
        if clauses.is_empty() { "costs nothing".to_owned() } else { clauses.join(", and ") }
    }

    /// The lines of config that make the change, or else the advice. `rule_list` is the key of the list of rules that
    /// they go to, such as `atlas.ui.rule`.
    pub fn fix_text(&self, rule_list: &str) -> String {
        let advice = self.fix.advice();
        let Some((key, value)) = self.fix.setting() else { return advice.unwrap_or_default() };
        let mut lines = vec!["match = [".to_owned()];
        for (index, sprite) in self.sprites.iter().enumerate() {
            let entry = toml_string(&sprite.glob) + if index + 1 < self.sprites.len() { "," } else { "]" };
            match lines.last_mut() {
                Some(line) if index == 0 => *line += &entry,
                Some(line) if line.len() + entry.len() < LINE_WIDTH => *line += &format!(" {entry}"),
                _ => lines.push(format!("  {entry}")),
            }
        }
        let comment = advice.map(|advice| format!("  # {advice}")).unwrap_or_default();
        format!("[[{rule_list}]]\n{}\n{key} = {value}{comment}", lines.join("\n"))
    }

    /// The finding as `audit --json`, the preview and the editor have it. `rule_list` is as for [`Self::fix_text`].
    pub fn to_json(&self, rule_list: &str) -> Value {
        let of_each = |field: fn(&FoundSprite) -> &str| self.sprites.iter().map(field).collect::<Value>();
        json!({
            "code": self.fix.code(),
            "message": format!("{}. The fix {}.", self.fix.cause(), self.effect()),
            "sprites": of_each(|sprite| &sprite.name),
            "notes": of_each(|sprite| &sprite.note),
            "savedGpuBytes": self.saved.memory,
            "savedDownloadBytes": self.saved.download,
            "addedGpuBytes": self.added.memory,
            "addedDownloadBytes": self.added.download,
            "fix": self.fix_text(rule_list),
        })
    }
}

/// A text as TOML writes it. That is as JSON does, but for the one control character that JSON lets pass.
pub(crate) fn toml_string(text: &str) -> String {
    Value::from(text).to_string().replace('\x7f', "\\u007f")
}
