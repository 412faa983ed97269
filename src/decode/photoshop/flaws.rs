//! Finds the layers that would not come out as they do in Photoshop.

use std::collections::{BTreeMap, HashSet};
use std::iter::successors;

use super::blend::BlendMode;
use super::document::{Document, Flaw};
use crate::model::{Diagnostic, diagnostic};
use crate::support::wording::{first_few, quoted};

impl Flaw {
    /// What a layer with this flaw has or is, and how an artist does away with that.
    fn cause_and_fix(self) -> (&'static str, &'static str) {
        match self {
            Self::Adjustment => ("an adjustment", "merge it into the layers under it"),
            Self::Artboard => ("an artboard", "ungroup it"),
            Self::BlendMode => ("a blend mode", "merge it into the layers under it"),
            Self::BlendingOptions => ("advanced blending options", "merge it into the layers under it"),
            Self::Effect => ("an effect", "choose Rasterize Layer Style, or convert it to a smart object"),
            Self::MaskOptions => ("a mask with a density or a feather", "apply the mask"),
            Self::Shape => (
                "a shape or a fill without stored pixels, or with two masks,",
                "rasterize it, or convert it to a smart object",
            ),
            Self::VectorMask => {
                ("a vector mask without stored pixels", "rasterize the mask, or convert it to a smart object")
            }
        }
    }
}

/// Fails if any layer that is to be painted has a flaw. The error names all such layers.
pub(super) fn check(document: &Document) -> Result<(), Diagnostic> {
    // The blend modes of these are left to the game, as is that of a group around them.
    let with_groups = |&part: &usize| successors(Some(part), |&index| document.layers[index].parent);
    let outermost: HashSet<usize> = document.parts.iter().flat_map(with_groups).collect();
    let mut names_by_flaw: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (index, layer) in document.layers.iter().enumerate() {
        let is_painted = document.shows(index) && layer.clipped_to.is_none_or(|base| document.shows(base));
        let of_blending = || flaw_of_blending(document, index, outermost.contains(&index));
        if is_painted && let Some(flaw) = layer.flaw.or_else(of_blending) {
            names_by_flaw.entry(flaw.cause_and_fix()).or_default().push(quoted(&layer.name));
        }
    }
    if names_by_flaw.is_empty() {
        return Ok(());
    }
    let describe = |((cause, fix), names): (_, Vec<String>)| format!("{cause} in {} ({fix})", first_few(&names));
    let flaws: Vec<String> = names_by_flaw.into_iter().map(describe).collect();
    Err(diagnostic!(
        UnsupportedLayer,
        "only Photoshop can draw {}; change these layers, or name them in a rule's `hide-layers`",
        flaws.join(", and ")
    ))
}

/// The flaw in the way that a layer or group blends, if there is one. Nothing is under one that `is_outermost`.
fn flaw_of_blending(document: &Document, index: usize, is_outermost: bool) -> Option<Flaw> {
    let layer = &document.layers[index];
    let has_clipped = document.clipped_to(index).any(|clipped| document.shows(clipped));
    if has_clipped && (layer.fill != 255 || !layer.blends_clipped_as_group) {
        return Some(Flaw::BlendingOptions);
    }
    let is_unpaintable = match layer.blend_mode {
        BlendMode::Other => true,
        BlendMode::PassThrough => !document.is_mere_folder(index) && blends_outward(document, index),
        mode => mode.treats_fill_apart() && layer.fill != 255,
    };
    (is_unpaintable && !is_outermost).then_some(Flaw::BlendMode)
}

/// Whether a layer or group mixes its colours with those under it.
fn blends_outward(document: &Document, index: usize) -> bool {
    match document.layers[index].blend_mode {
        BlendMode::Normal => false,
        BlendMode::PassThrough => {
            let mut bases = document.children(Some(index)).filter(|&child| document.layers[child].clipped_to.is_none());
            bases.any(|child| document.shows(child) && blends_outward(document, child))
        }
        _ => true,
    }
}

/// Whether the layer or group `root` is not simply laid over what is under it.
pub(super) fn mixes_with_others(document: &Document, root: usize) -> bool {
    let mut groups = successors(document.layers[root].parent, |&index| document.layers[index].parent);
    blends_outward(document, root) || groups.any(|group| !document.layers[group].blend_mode.is_plain())
}
