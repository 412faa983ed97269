//! Decides which layers of a file are painted, and which of them become sprites of their own, under what names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use crate::config::Globs;
use crate::model::{Diagnostic, Split, diagnostic};
use crate::support::names;
use crate::support::wording::{first_few, quoted, suggestion};

/// What the options and the rules say about the layers of a file.
///
/// Each glob may match the name of a layer or a group, or its path through the groups.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct LayerChoice<'a> {
    /// Globs for the only layers to show, even if they are invisible in the file. Inside a chosen group, each layer's
    /// own visibility counts again. If the list is empty, the visible layers are shown.
    pub only: &'a [String],
    /// Globs for the layers that are never shown.
    pub hidden: &'a [String],
    pub split: Split,
}

impl Default for LayerChoice<'_> {
    fn default() -> Self {
        Self { only: &[], hidden: &[], split: Split::None }
    }
}

/// A layer or a group, as far as all types of file agree on it.
///
/// A list of them runs from the bottom up, and a group comes just before its layers.
#[derive(Clone, Copy)]
pub(super) struct LayerNode<'a> {
    pub name: &'a str,
    /// The index of the group that holds it.
    pub parent: Option<usize>,
    pub is_group: bool,
    /// Whether its own eye icon is on, whatever those of its groups say.
    pub is_visible: bool,
    /// Whether it holds a picture to trace, which is no part of the sprite.
    pub is_reference: bool,
    /// The index of the layer or group that it is clipped to, and whose sprite it therefore belongs to.
    pub clipped_to: Option<usize>,
}

/// What a [`LayerChoice`] comes to in one file.
pub(super) struct ChosenLayers {
    /// For each layer, whether it is painted.
    pub is_shown: Vec<bool>,
    /// The globs that match at least one layer.
    pub used_globs: Vec<String>,
    /// The layers and groups that become sprites, each with its path. There are none unless the layers are split.
    pub parts: Vec<(usize, String)>,
}

/// Applies a choice. Fails if `choice.only` has globs and none matches, or if a split would give no sprite.
pub(super) fn choose(layers: &[LayerNode], choice: LayerChoice) -> Result<ChosenLayers, Diagnostic> {
    let (is_shown, used_globs) = find_shown(layers, choice)?;
    let mut parts = Vec::new();
    if matches!(choice.split, Split::Layers | Split::AllLayers) && !layers.is_empty() {
        let mut paths = sprite_paths(layers);
        let roots = find_parts(layers, &is_shown, choice.split);
        parts.extend(roots.into_iter().map(|root| (root, std::mem::take(&mut paths[root]))));
        if parts.is_empty() {
            return Err(diagnostic!(
                MissingLayer,
                "all its layers are hidden, so splitting it gives no sprite; name some in a rule's `layers`, or fewer in `hide-layers`"
            ));
        }
    }
    Ok(ChosenLayers { is_shown, used_globs, parts })
}

/// For each layer whether it is painted, and the globs of `choice` that match any layer.
fn find_shown(layers: &[LayerNode], choice: LayerChoice) -> Result<(Vec<bool>, Vec<String>), Diagnostic> {
    // A glob is known by its index in this list.
    let patterns = [choice.only, choice.hidden].concat();
    let is_in_only = |glob: &usize| *glob < choice.only.len();
    let globs = Globs::new(&patterns)?;
    let sprite_paths = if patterns.is_empty() { Vec::new() } else { sprite_paths(layers) };
    let mut used_globs = BTreeSet::new();
    let mut shown_layers: Vec<bool> = Vec::with_capacity(layers.len());
    // For each layer so far, whether it or a group around it is hidden or is a reference.
    let mut excluded_layers: Vec<bool> = Vec::with_capacity(layers.len());
    for (index, layer) in layers.iter().enumerate() {
        let mut matching_globs = Vec::new();
        if !patterns.is_empty() {
            // The sprite's path tells two layers of one name apart.
            for name in [layer.name, &layer_path(layers, index), &sprite_paths[index]] {
                globs.find_for_whole(&names::normalize(name), &mut matching_globs);
            }
        }
        let is_chosen = matching_globs.iter().any(is_in_only);
        let is_hidden = matching_globs.iter().any(|glob| !is_in_only(glob));

        let is_owner_shown = match layer.clipped_to.or(layer.parent) {
            Some(owner) => shown_layers[owner],
            None => choice.only.is_empty(),
        };
        let is_excluded = is_hidden || layer.is_reference || layer.parent.is_some_and(|parent| excluded_layers[parent]);
        shown_layers.push(!is_excluded && (is_chosen || (layer.is_visible && is_owner_shown)));
        excluded_layers.push(is_excluded);
        used_globs.extend(matching_globs);
    }
    if !choice.only.is_empty() && !used_globs.iter().any(is_in_only) {
        let wanted = choice.only.join(", ");
        let names: Vec<_> = layers.iter().map(|layer| quoted(layer.name)).collect();
        let among = if names.is_empty() { "as it has none".to_owned() } else { format!("among {}", first_few(&names)) };
        let hint = suggestion(&choice.only[0], layers.iter().map(|layer| layer.name));
        return Err(diagnostic!(MissingLayer, "no layer matches `{wanted}`, {among}; mend the rule's `layers`{hint}"));
    }
    Ok((shown_layers, used_globs.into_iter().map(|glob| patterns[glob].clone()).collect()))
}

/// The indexes of the layers and groups that a split makes sprites of.
fn find_parts(layers: &[LayerNode], is_shown: &[bool], split: Split) -> Vec<usize> {
    let shown = || layers.iter().zip(is_shown).filter(|&(_, &is_shown)| is_shown).map(|(layer, _)| layer);
    // A group stays whole if a layer is clipped to it, since that covers all its layers at once.
    let clip_bases: HashSet<usize> = shown().filter_map(|layer| layer.clipped_to).collect();
    let mut parts = Vec::new();
    let mut index = 0;
    while index < layers.len() {
        let layer = &layers[index];
        if split == Split::AllLayers && layer.is_group && layer.clipped_to.is_none() && !clip_bases.contains(&index) {
            index += 1;
            continue;
        }
        let members = members(index, |other| layers.get(other).and_then(|layer| layer.parent));
        let has_picture = members.clone().any(|member| is_shown[member] && !layers[member].is_group);
        if has_picture && layer.clipped_to.is_none() {
            parts.push(index);
        }
        index = members.end;
    }
    parts
}

/// The indexes of a layer or group and of all that is in it. `parent_of` gives `None` past the last layer too.
pub(super) fn members(root: usize, parent_of: impl Fn(usize) -> Option<usize>) -> Range<usize> {
    let mut end = root + 1;
    while parent_of(end).is_some_and(|parent| parent >= root) {
        end += 1;
    }
    root..end
}

/// The name of a layer after those of the groups around it, as in `body/arms/left`.
fn layer_path(layers: &[LayerNode], index: usize) -> String {
    let layer = &layers[index];
    match layer.parent {
        Some(parent) => format!("{}/{}", layer_path(layers, parent), layer.name),
        None => layer.name.to_owned(),
    }
}

/// The path that each layer has as a sprite. Hidden layers count too, so that hiding one renames no other.
pub(super) fn sprite_paths(layers: &[LayerNode]) -> Vec<String> {
    let mut unique = UniqueNames::default();
    let mut paths: Vec<String> = Vec::with_capacity(layers.len());
    for layer in layers {
        let name = name_for_sprite(layer.name);
        let path = layer.parent.map_or(name.clone(), |parent| format!("{}/{name}", paths[parent]));
        paths.push(unique.claim(path));
    }
    paths
}

/// Makes the name of a layer or a slice fit to be part of a sprite's path. A slash makes a folder.
pub(super) fn name_for_sprite(name: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    let harmless = |c: char| if c.is_control() || c == '\\' { '_' } else { c };
    let name: String = names::normalize(names::without_png(name)).chars().take(MOST_CHARACTERS).map(harmless).collect();
    let segments: Vec<&str> =
        name.split('/').map(str::trim).filter(|part| !part.trim_matches('.').is_empty()).collect();
    if segments.is_empty() { "unnamed".to_owned() } else { segments.join("/") }
}

/// Hands out names that differ by more than their letter case.
#[derive(Default)]
pub(super) struct UniqueNames {
    /// For each name that is taken, the last number that has been tried after it.
    last_numbers: HashMap<String, u32>,
}

impl UniqueNames {
    /// Returns the name itself if it is free, and otherwise the name with `-2`, `-3` and so on.
    pub fn claim(&mut self, name: String) -> String {
        let folded = names::fold_case(&name);
        let mut candidate = name.clone();
        while self.last_numbers.contains_key(&names::fold_case(&candidate)) {
            let number = self.last_numbers.entry(folded.clone()).or_default();
            *number += 1;
            candidate = format!("{name}-{number}");
        }
        self.last_numbers.insert(names::fold_case(&candidate), 1);
        candidate
    }
}

/// The warning for the sprites of layers that look different once each is drawn by itself, if there are any.
pub(super) fn mixing_warning(paths: &[&str]) -> Option<Diagnostic> {
    let names: Vec<String> = paths.iter().map(|path| quoted(path)).collect();
    let cause =
        format!("a sprite holds no blend mode or z-index, so the game must apply that of {}", first_few(&names));
    (!paths.is_empty()).then(|| diagnostic!(BlendIgnored, "{cause}; or merge such a layer with those under it"))
}
