//! Decides which layers are painted: the visible ones, or those that rules choose.

use std::collections::BTreeSet;

use super::document::Layer;
use crate::config::Globs;
use crate::model::{Diagnostic, diagnostic};
use crate::support::names;
use crate::support::wording::{first_few, quoted};

/// The layers of an Aseprite file that rules ask to show or hide.
///
/// Each glob may match the name of a layer or a group, or its path through the groups.
#[derive(Clone, Copy, Default)]
pub(crate) struct LayerChoice<'a> {
    /// Globs for the only layers to show, even if they are invisible in Aseprite. Inside a chosen group, each layer's
    /// own visibility counts again. If the list is empty, the visible layers are shown.
    pub only: &'a [String],
    /// Globs for the layers that are never shown.
    pub hidden: &'a [String],
}

/// Sets `is_shown` on every layer, and returns the globs of `choice` that match any layer.
///
/// Fails if `choice.only` has globs and none of them matches.
pub(super) fn mark_shown(layers: &mut [Layer], choice: LayerChoice) -> Result<Vec<String>, Diagnostic> {
    // A glob is known by its index in this list.
    let patterns = [choice.only, choice.hidden].concat();
    let is_in_only = |glob: &usize| *glob < choice.only.len();
    let globs = Globs::new(&patterns)?;
    let mut used_globs = BTreeSet::new();
    // For each layer so far, whether it or a group around it is hidden or is a reference.
    let mut excluded_layers: Vec<bool> = Vec::with_capacity(layers.len());
    for index in 0..layers.len() {
        let mut matching_globs = Vec::new();
        if !patterns.is_empty() {
            globs.find_for_whole(&names::normalize(&layers[index].name), &mut matching_globs);
            globs.find_for_whole(&names::normalize(&layer_path(layers, index)), &mut matching_globs);
        }
        let is_chosen = matching_globs.iter().any(is_in_only);
        let is_hidden = matching_globs.iter().any(|glob| !is_in_only(glob));

        let Layer { parent, is_visible, is_reference, .. } = layers[index];
        let is_parent_shown = match parent {
            Some(parent) => layers[parent].is_shown,
            None => choice.only.is_empty(),
        };
        let is_excluded = is_hidden || is_reference || parent.is_some_and(|parent| excluded_layers[parent]);
        layers[index].is_shown = !is_excluded && (is_chosen || (is_visible && is_parent_shown));
        excluded_layers.push(is_excluded);
        used_globs.extend(matching_globs);
    }
    if !choice.only.is_empty() && !used_globs.iter().any(is_in_only) {
        let wanted = choice.only.join(", ");
        let names: Vec<_> = layers.iter().map(|layer| quoted(&layer.name)).collect();
        let names = first_few(&names);
        return Err(diagnostic!(MissingLayer, "no layer matches `{wanted}`, among {names}; mend the rule's `layers`"));
    }
    Ok(used_globs.into_iter().map(|glob| patterns[glob].clone()).collect())
}

/// The name of a layer after those of the groups around it, as in `body/arms/left`.
fn layer_path(layers: &[Layer], index: usize) -> String {
    let layer = &layers[index];
    match layer.parent {
        Some(parent) => format!("{}/{}", layer_path(layers, parent), layer.name),
        None => layer.name.clone(),
    }
}
