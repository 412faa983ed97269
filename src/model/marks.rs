//! The named boxes and the custom data that an art file gives a sprite.

use std::collections::BTreeMap;

use super::round_for_printing;

/// A named rectangle on a sprite, such as a hit box or an attachment point. It comes from a slice of an Aseprite file.
///
/// Its numbers are pixels from the top left corner of the untrimmed image, and it may reach beyond that.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NamedBox {
    /// The name, which no other box of the sprite has.
    pub name: String,
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// The width.
    pub w: f64,
    /// The height.
    pub h: f64,
    /// The pivot, if one was set.
    pub pivot: Option<(f64, f64)>,
    /// The slice's user data.
    pub data: BTreeMap<String, String>,
}

/// What a sprite's file says about it for the game's own use.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    /// Custom data. That of rules wins over it.
    pub data: BTreeMap<String, String>,
    pub boxes: Vec<NamedBox>,
}

impl NamedBox {
    /// The box on a sprite that is scaled by these ratios.
    pub(crate) fn scaled(&self, [across, down]: [f64; 2]) -> Self {
        let point = |(x, y): (f64, f64)| (round_for_printing(x * across), round_for_printing(y * down));
        let (x, y) = point((self.x, self.y));
        let (w, h) = point((self.w, self.h));
        Self { x, y, w, h, pivot: self.pivot.map(point), ..self.clone() }
    }
}

/// Custom data with the boxes among it, for a format that has a place for nothing else.
///
/// The box `hit` is `slice.hit`, with `slice.hit.pivot` and `slice.hit.KEY` for its own data.
pub(crate) fn data_with_boxes(data: &BTreeMap<String, String>, boxes: &[NamedBox]) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for NamedBox { name, x, y, w, h, pivot, data } in boxes {
        // Older versions of MLEM read no key that has a space.
        let mut key = format!("slice.{}", name.replace(char::is_whitespace, "_"));
        while all.contains_key(&key) {
            key.push('_');
        }
        all.extend(data.iter().map(|(own_key, value)| (format!("{key}.{own_key}"), value.clone())));
        all.extend(pivot.map(|(x, y)| (format!("{key}.pivot"), format!("{x},{y}"))));
        all.insert(key, format!("{x},{y},{w},{h}"));
    }
    all.extend(data.clone());
    all
}
