//! The targets of a first config, chosen by the platforms that its engine is used on.

use super::text::comment;
use crate::export::engines::{EngineSpec, Platform};

/// One `[target.NAME]` table.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TargetDraft {
    pub name: &'static str,
    /// What it is for.
    purpose: &'static str,
    lines: &'static str,
}

const DEV: TargetDraft = TargetDraft {
    name: "dev",
    purpose: "The quickest build, for `atlasmith build --target dev --watch`. The editor shows the first target.",
    lines: "effort = \"fast\"\n",
};

const RELEASE: TargetDraft =
    TargetDraft { name: "release", purpose: "The smallest exact pages.", lines: "effort = \"best\"\n" };

const DESKTOP: TargetDraft = TargetDraft {
    name: "desktop",
    purpose: "BC7 takes a quarter of the GPU memory. It is lossy, except for sprites with a rule `lossless = true`.",
    lines: "image-format = \"bc7\"\n",
};

const PHONE: TargetDraft = TargetDraft {
    name: "phone",
    purpose: "ASTC takes a quarter of the GPU memory. It is lossy, except for sprites with a rule `lossless = true`.",
    lines: "image-format = \"astc4x4\"\n# scale = 0.5\n# budget = { memory = \"128MB\" }\n",
};

const WEB: TargetDraft = TargetDraft {
    name: "web",
    purpose: "WebP is smaller than PNG, and exact. With `quality` it is lossy, and smaller still for painted art.",
    lines: "image-format = \"webp\"\n# quality = 85\n# budget = { download = \"20MB\" }\n",
};

/// The targets that suit an engine. Platforms for which it has no page type of their own share `release`.
pub(super) fn suiting(engine: Option<&EngineSpec>) -> Vec<TargetDraft> {
    let platforms = engine.map_or(&[][..], |engine| engine.platforms);
    let mut targets = vec![DEV];
    if !platforms.contains(&Platform::Desktop) && !platforms.contains(&Platform::Web) {
        targets.push(RELEASE);
    }
    targets.extend(platforms.iter().map(|platform| match platform {
        Platform::Desktop => DESKTOP,
        Platform::Phone => PHONE,
        Platform::Web => WEB,
    }));
    targets
}

/// The tables of these targets, for the end of a config.
pub(super) fn tables(targets: &[TargetDraft]) -> String {
    let mut text = String::new();
    if !targets.is_empty() {
        text += "\n# Each target builds the atlases above with settings of its own, into a subfolder of `output`.\n";
    }
    for TargetDraft { name, purpose, lines } in targets {
        text += &format!("\n{}[target.{name}]\n{lines}", comment(purpose));
    }
    text
}
