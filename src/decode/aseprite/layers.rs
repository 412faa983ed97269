//! Which layers are painted: the visible ones, or those that rules choose.

use std::collections::BTreeSet;

use super::document::Layer;
use crate::config::Globs;
use crate::model::{Diagnostic, fault};
use crate::support::names;
use crate::support::wording::{first_few, quoted};

/// Globs for the name of a layer or a group, or for its path through the groups.
#[derive(Clone, Copy, Default)]
pub(crate) struct LayerChoice<'a> {
    /// If there are any, only these are shown, whatever their eyes say. Inside a group, the eyes count again.
    pub only: &'a [String],
    pub hidden: &'a [String],
}

/// Returns the globs that match a layer.
pub(super) fn choose(layers: &mut [Layer], choice: LayerChoice) -> Result<Vec<String>, Diagnostic> {
    let all = [choice.only, choice.hidden].concat();
    let globs = Globs::new(&all)?;
    let (mut found, mut is_left_out) = (BTreeSet::new(), Vec::<bool>::with_capacity(layers.len()));
    for at in 0..layers.len() {
        let mut numbers = Vec::new();
        if !all.is_empty() {
            globs.find_for_whole(&names::normalize(&layers[at].name), &mut numbers);
            globs.find_for_whole(&names::normalize(&path(layers, at)), &mut numbers);
        }
        let (is_chosen, is_hidden) = (
            numbers.iter().any(|&number| number < choice.only.len()),
            numbers.iter().any(|&number| number >= choice.only.len()),
        );
        let Layer { parent, is_visible, is_reference, .. } = layers[at];
        let is_inherited = is_visible && parent.map_or(choice.only.is_empty(), |parent| layers[parent].is_shown);
        is_left_out.push(is_hidden || is_reference || parent.is_some_and(|parent| is_left_out[parent]));
        layers[at].is_shown = (is_chosen || is_inherited) && !is_left_out[at];
        found.extend(numbers);
    }
    if !choice.only.is_empty() && found.range(..choice.only.len()).next().is_none() {
        let names = first_few(&Vec::from_iter(layers.iter().map(|layer| quoted(&layer.name))));
        return Err(fault!("no layer matches `{}`, among {names}; mend the rule's `layers`", choice.only.join(", ")));
    }
    Ok(found.into_iter().map(|number| all[number].clone()).collect())
}

fn path(layers: &[Layer], at: usize) -> String {
    match layers[at].parent {
        Some(parent) => format!("{}/{}", path(layers, parent), layers[at].name),
        None => layers[at].name.clone(),
    }
}
