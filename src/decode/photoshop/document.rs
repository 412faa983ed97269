//! The structure of a Photoshop file. The pixels stay in the file, and are referred to by their byte ranges.

use std::ops::Range;

use super::blend::BlendMode;
use super::check_size;
use crate::decode::Profile;
use crate::decode::layers::{self, LayerNode};
use crate::model::{Diagnostic, Rect, Size};
use crate::support::wording::quoted;

/// A parsed Photoshop file, without its pixels.
pub(in crate::decode) struct Document {
    /// The size of the canvas.
    pub(super) size: Size,
    pub(super) storage: Storage,
    pub(super) colours: Colours,
    /// What the file says about its colours, or `None` if they are sRGB.
    pub(super) profile: Option<Profile>,
    /// Where the composite is in the file. All its channels lie one below the other, as if they were one.
    pub(super) composite: Range<usize>,
    pub(super) composite_channels: u32,
    /// Whether the composite is the picture. Without *Maximize Compatibility*, it is a placeholder.
    pub(super) has_composite: bool,
    /// Whether the composite's channel after the colours is its transparency, and not a saved selection.
    pub(super) has_transparency: bool,
    /// All layers and groups, from the bottom up. A group comes before its layers.
    pub(super) layers: Vec<Layer>,
    /// Whether the picture is painted from the layers, and is not the composite.
    pub(super) paints_layers: bool,
    /// The index of each layer or group that is a sprite of its own.
    pub(super) parts: Vec<usize>,
}

/// How all channels of a file are stored.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    /// Whether the file is a PSB, in which many lengths take twice the bytes.
    pub is_big: bool,
    /// The bytes of a sample: 1 or 2.
    pub sample_bytes: usize,
}

/// The colour mode.
pub(super) enum Colours {
    Rgb,
    Grey,
    /// Where the palette's reds, greens and blues are in the file, and the index that stands for transparency.
    Indexed {
        palette: Range<usize>,
        transparent_index: Option<u16>,
    },
}

/// A layer, or a group of layers.
#[derive(Default)]
pub(super) struct Layer {
    pub name: String,
    pub is_group: bool,
    /// The index of the group that holds this layer.
    pub parent: Option<usize>,
    /// The index of the layer or group below, if this shows only where that does.
    pub clipped_to: Option<usize>,
    /// Whether the layer's own eye icon is on.
    pub is_visible: bool,
    /// Whether the layer is painted, once its groups and the `LayerChoice` are taken into account.
    pub is_shown: bool,
    pub bounds: Bounds,
    /// Where each channel is in the file, by its id: 0 to 2 for colours, -1 for alpha and -2 for the mask.
    pub channels: Vec<(i16, Range<usize>)>,
    pub mask: Option<Mask>,
    pub blend_mode: BlendMode,
    pub opacity: u8,
    /// The second opacity, which Photoshop calls Fill.
    pub fill: u8,
    /// Whether layers that are clipped to this one are blended with it first, as they usually are.
    pub blends_clipped_as_group: bool,
    /// What the layer has that cannot be painted, if anything.
    pub flaw: Option<Flaw>,
}

/// A layer's mask of pixels.
pub(super) struct Mask {
    pub bounds: Bounds,
    /// The value of the mask outside its bounds.
    pub outside: u8,
    /// Whether Photoshop has rendered it from a vector mask, together with any mask of pixels.
    pub is_from_vectors: bool,
}

/// A rectangle that may reach beyond the canvas.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounds {
    pub left: i64,
    pub top: i64,
    pub size: Size,
}

/// Something of Photoshop's that is not painted here.
#[derive(Clone, Copy)]
pub(super) enum Flaw {
    Adjustment,
    Artboard,
    BlendMode,
    BlendingOptions,
    Effect,
    MaskOptions,
    Shape,
    VectorMask,
}

impl Bounds {
    /// The part that lies in `area`, if any does.
    pub fn within(self, area: Rect) -> Option<Rect> {
        let span = |start: i64, length: u32, least: u32, most: u32| {
            [start, start + i64::from(length)].map(|edge| edge.clamp(least.into(), most.into()) as u32)
        };
        let [left, right] = span(self.left, self.size.w, area.x, area.right());
        let [top, bottom] = span(self.top, self.size.h, area.y, area.bottom());
        (left < right && top < bottom).then(|| Rect::new(left, top, Size::new(right - left, bottom - top)))
    }
}

impl Layer {
    /// Where the channel with this id is in the file.
    pub fn channel(&self, id: i16) -> Option<Range<usize>> {
        self.channels.iter().find(|&&(other, _)| other == id).map(|(_, data)| data.clone())
    }
}

impl Document {
    pub(in crate::decode) fn layer_nodes(&self) -> Vec<LayerNode<'_>> {
        let nodes = self.layers.iter().map(|layer| LayerNode {
            name: &layer.name,
            parent: layer.parent,
            is_group: layer.is_group,
            is_visible: layer.is_visible,
            is_reference: false,
            clipped_to: layer.clipped_to,
        });
        nodes.collect()
    }

    /// The indexes of a layer or group, and of all that is in it.
    pub(super) fn members(&self, root: usize) -> Range<usize> {
        layers::members(root, |index| self.layers.get(index)?.parent)
    }

    /// The layers and groups that are directly in a group, or else at the top, from the bottom up.
    pub(super) fn children(&self, group: Option<usize>) -> impl Iterator<Item = usize> {
        self.siblings_from(group.map_or(0, |group| group + 1), group)
    }

    /// The layers and groups that are clipped to one, from the bottom up.
    pub(super) fn clipped_to(&self, base: usize) -> impl Iterator<Item = usize> {
        let above = self.siblings_from(self.members(base).end, self.layers[base].parent);
        above.take_while(move |&index| self.layers[index].clipped_to == Some(base))
    }

    /// The index `first` and those above it, as long as they are directly in `group`.
    fn siblings_from(&self, first: usize, group: Option<usize>) -> impl Iterator<Item = usize> {
        let indexes = std::iter::successors(Some(first), |&index| Some(self.members(index).end));
        indexes.take_while(move |&index| self.layers.get(index).is_some_and(|layer| layer.parent == group))
    }

    /// Whether anything of a layer or group is painted.
    pub(super) fn shows(&self, root: usize) -> bool {
        self.layers[self.members(root)].iter().any(|layer| layer.is_shown && !layer.is_group)
    }

    /// The number of colour channels.
    pub(super) fn colour_channels(&self) -> usize {
        if matches!(self.colours, Colours::Rgb) { 3 } else { 1 }
    }

    /// Counts the pixels of the layers, masks and groups that painting will make, and checks the size of each.
    pub(super) fn count_pixels_to_paint(&self) -> Result<u64, Diagnostic> {
        let mut pixels = 0;
        for (index, layer) in self.layers.iter().enumerate().filter(|&(index, _)| self.shows(index)) {
            let sizes = [layer.bounds.size].into_iter().chain(layer.mask.as_ref().map(|mask| mask.bounds.size));
            for size in sizes.filter(|size| size.area() > 0) {
                check_size(size)
                    .map_err(|error| error.prefixed(format_args!("in the layer {}, ", quoted(&layer.name))))?;
                pixels += size.area();
            }
            if layer.is_group {
                pixels += self.area_of(index).map_or(0, |area| area.size().area());
            }
        }
        Ok(pixels)
    }

    /// The part of the canvas that a layer or group paints, if any.
    pub(super) fn area_of(&self, root: usize) -> Option<Rect> {
        let painted = self.layers[self.members(root)].iter().filter(|layer| layer.is_shown && !layer.is_group);
        painted.filter_map(|layer| layer.bounds.within(Rect::new(0, 0, self.size))).reduce(Rect::union)
    }
}
