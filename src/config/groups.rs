//! The headings under which `--help` and the editor list the options, the common ones first.

use super::{Options, Spec};

#[rustfmt::skip]
const GROUPS: [(&str, &[&str]); 6] = [
    ("Common options", &[
        "output", "name", "format", "scale", "filter", "max-size", "pivot", "trim-names", "per-folder", "effort", "preview",
        "allow",
    ]),
    ("Art", &["input-types", "include", "exclude", "prefix-folder", "slice", "nine-patch", "map", "source-scale"]),
    ("Trimming and shapes", &[
        "trim", "trim-threshold", "trim-symmetric", "dedupe", "pieces", "piece-cost", "mesh", "vertex-cost", "hit-area",
        "hit-threshold",
    ]),
    ("Layout", &[
        "padding", "extrude", "border", "oversize", "single-page", "pot", "pot-split", "square", "align", "algorithm",
        "keep-layout", "rotate",
    ]),
    ("Pixels and page files", &[
        "image-format", "quality", "pixel-format", "dither", "alpha", "bleed", "mipmaps", "flip-y", "max-memory",
    ]),
    ("Data files", &["file-name", "script", "pivot-relative"]),
];

/// Each with its heading. A new option is listed even before it has a group.
pub(crate) fn grouped_specs() -> Vec<(&'static str, Spec)> {
    let place = |spec: &Spec| {
        let mut all = GROUPS.iter().flat_map(|&(heading, keys)| keys.iter().map(move |key| (heading, key))).enumerate();
        all.find(|(_, (_, key))| **key == spec.key)
            .map_or((usize::MAX, "Other options"), |(at, (heading, _))| (at, heading))
    };
    let mut specs = Options::specs();
    specs.sort_by_cached_key(place);
    specs.into_iter().map(|spec| (place(&spec).1, spec)).collect()
}
