//! The headings under which `--help` and the editor list the options, the common ones first.

use super::{OptionSpec, Options};

/// Each heading with the keys of its options, in the order in which they are listed.
#[rustfmt::skip]
const GROUPS: [(&str, &[&str]); 6] = [
    ("Common options", &[
        "engine", "output", "name", "format", "scale", "filter", "max-size", "pivot", "trim-names", "per-folder", "effort",
        "preview", "allow",
    ]),
    ("Art", &[
        "input-types", "color-profile", "include", "exclude", "overlay", "prefix-folder", "slice", "split",
        "color-key", "nine-patch", "nine-slice", "map", "source-scale",
    ]),
    ("Trimming and shapes", &[
        "trim", "trim-threshold", "trim-symmetric", "dedupe", "pieces", "piece-cost", "mesh", "vertex-cost", "hit-area",
        "hit-threshold",
    ]),
    ("Layout", &[
        "padding", "extrude", "border", "oversize", "single-page", "pot", "pot-split", "square", "align", "algorithm",
        "keep-layout", "rotate",
    ]),
    ("Pixels and page files", &[
        "image-format", "quality", "gpu-quality", "pixel-format", "dither", "alpha", "bleed", "mipmaps", "flip-y",
        "max-memory", "budget",
    ]),
    ("Data files", &["file-name", "script", "pivot-relative"]),
];

/// The description of every option with its heading, in the order of the groups.
///
/// An option that is in no group comes last, so that a new one is listed even before it has a group.
pub(crate) fn grouped_specs() -> Vec<(&'static str, OptionSpec)> {
    let mut ungrouped = Options::specs();
    let mut listed = Vec::new();
    for (heading, keys) in GROUPS {
        for key in keys {
            if let Some(index) = ungrouped.iter().position(|spec| spec.key == *key) {
                listed.push((heading, ungrouped.remove(index)));
            }
        }
    }
    listed.extend(ungrouped.into_iter().map(|spec| ("Other options", spec)));
    listed
}
