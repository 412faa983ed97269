//! The structure of an Aseprite file. The pixels stay in the file, and are referred to by their byte ranges.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::blend::BlendMode;
use super::damaged;
use super::user_data::UserData;
use crate::decode::layers::{self, LayerNode, UniqueNames};
use crate::decode::{Profile, Tag, check_size};
use crate::model::{Diagnostic, Pixel, Size, diagnostic};
use crate::support::limits;
use crate::support::wording::quoted;

/// A parsed Aseprite file, without its pixels.
#[derive(Default)]
pub(in crate::decode) struct Document {
    /// The size of the canvas.
    pub(super) size: Size,
    /// The width and the height of a pixel, in proportion to each other.
    pub(super) pixel_ratio: [u8; 2],
    /// What the file says about its colours, or `None` if they are sRGB.
    pub(super) profile: Option<Profile>,
    /// The bytes of a stored pixel: 4 for RGBA, 2 for grey with alpha, and 1 for an index into the palette.
    pub(super) pixel_bytes: usize,
    /// The index of the palette that stands for transparency, on every layer but the background.
    pub(super) transparent_index: u8,
    /// Whether each group is painted on a canvas of its own, and then blended as a whole.
    pub(super) composes_groups: bool,
    /// All layers and groups, from the bottom up. A group comes before its layers.
    pub(super) layers: Vec<Layer>,
    pub(super) frames: Vec<Frame>,
    /// The tilesets by their ids.
    pub(super) tilesets: BTreeMap<u32, Tileset>,
    pub(super) tags: Vec<Tag>,
    /// The user data of each tag.
    pub(super) tag_data: Vec<UserData>,
    pub(super) slices: Vec<AsepriteSlice>,
    /// The user data of the file as a whole.
    pub(super) data: UserData,
    /// Whether any user data could not be read. The pixels do not depend on it.
    pub(super) has_unreadable_data: bool,
    /// What the file is split into, if it is.
    pub(super) parts: Vec<DocumentPart>,
}

/// The index of a layer, a group or a slice that gives sprites of its own.
#[derive(Clone, Copy)]
pub(super) enum DocumentPart {
    Layer(usize),
    Slice(usize),
}

/// A layer, or a group of layers.
pub(super) struct Layer {
    pub name: String,
    pub kind: LayerKind,
    /// The index of the group that holds this layer.
    pub parent: Option<usize>,
    /// Whether the layer's own eye icon is on in Aseprite, whatever those of its groups say.
    pub is_visible: bool,
    /// Whether the layer is painted, once its groups and the `LayerChoice` are taken into account.
    pub is_shown: bool,
    /// Whether this is the opaque background layer.
    pub is_background: bool,
    /// Whether the layer holds a picture to trace, which is no part of the sprite.
    pub is_reference: bool,
    pub blend_mode: BlendMode,
    pub opacity: u8,
    pub data: UserData,
}

/// What a layer holds: pixels, other layers, or tiles from the tileset with the given id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerKind {
    Image,
    Group,
    Tilemap { tileset_id: u32 },
}

pub(super) struct Frame {
    /// How long the frame is shown, in milliseconds.
    pub duration: u16,
    pub palette: Arc<[Pixel; 256]>,
    /// The frame's cels by the indexes of their layers.
    pub cels: BTreeMap<usize, Cel>,
}

/// What one layer shows in one frame, and where on the canvas.
pub(super) struct Cel {
    pub x: i64,
    pub y: i64,
    pub opacity: u8,
    /// How many layers above its own the cel is painted.
    pub z_index: i64,
    pub content: CelContent,
}

/// The pixels of a cel, or its tiles if it is on a tilemap layer. Linked cels have the same content.
#[derive(Clone)]
pub(super) struct CelContent {
    /// The size in pixels, or in tiles for a tilemap.
    pub size: Size,
    /// Where the pixels or tiles are in the file.
    pub data: Range<usize>,
    pub is_compressed: bool,
    /// How each tile is stored, if this is a tilemap.
    pub tile_format: Option<TileFormat>,
}

/// How a tilemap stores each of its tiles: as an integer whose bits hold an index into the tileset and three flips.
#[derive(Clone, Copy)]
pub(super) struct TileFormat {
    /// The length of the integer.
    pub bytes: usize,
    pub index_mask: u32,
    pub flip_x_mask: u32,
    pub flip_y_mask: u32,
    pub flip_diagonal_mask: u32,
}

/// The pictures that the tiles of a tilemap refer to.
pub(super) struct Tileset {
    pub tile_size: Size,
    pub tile_count: u32,
    /// Whether the index 0 stands for no tile.
    pub first_is_empty: bool,
    /// Where the compressed pixels are in the file, one tile below the other. `None` if they are in another file.
    pub data: Option<Range<usize>>,
}

/// A named rectangle of the canvas, which may carry a pivot and a nine-slice, and may change from frame to frame.
pub(super) struct AsepriteSlice {
    pub name: String,
    /// The states of the slice, in the order of their frames.
    pub keys: Vec<SliceKey>,
    pub data: UserData,
}

/// The state of a slice from one frame on. Positions are in pixels of the canvas.
pub(super) struct SliceKey {
    pub first_frame: u32,
    /// The top left corner.
    pub corner: [i64; 2],
    /// The size. Without an area, the slice is hidden.
    pub size: Size,
    pub pivot: Option<[i64; 2]>,
    /// The left, top, right and bottom edges of the nine-slice's centre.
    pub centre: Option<[i64; 4]>,
}

impl Cel {
    /// Whether the cel has no pixels. Aseprite skips such a cel.
    pub fn is_empty(&self) -> bool {
        self.content.size.area() == 0
    }
}

impl AsepriteSlice {
    /// The key that is in force in a frame, which is the last one that starts at or before it, unless that hides it.
    pub fn shown_key(&self, frame: usize) -> Option<&SliceKey> {
        let started_keys = self.keys.partition_point(|key| key.first_frame as usize <= frame);
        self.keys[..started_keys].last().filter(|key| key.size.area() > 0)
    }

    /// Whether any key has a feature.
    pub fn has(&self, feature: fn(&SliceKey) -> bool) -> bool {
        self.keys.iter().any(feature)
    }

    /// The size that it first shows with. As a sprite, it has this size in the frames where it is hidden.
    pub fn first_size(&self) -> Option<Size> {
        self.keys.iter().map(|key| key.size).find(|size| size.area() > 0)
    }
}

impl Tileset {
    /// The number of pixels in all tiles together.
    pub fn pixel_count(&self) -> u64 {
        self.tile_size.area() * u64::from(self.tile_count)
    }

    /// Fails if the tiles are not in this file, or if their size is past a limit.
    fn check(&self) -> Result<(), Diagnostic> {
        if self.data.is_none() {
            return Err(diagnostic!(UnsupportedFile, "a tileset is in another file; store it in this one"));
        }
        check_size(self.tile_size).map_err(|error| error.prefixed("in a tileset, "))?;
        let limit = limits::IMAGE_SIDE;
        if self.pixel_count() > u64::from(limit).pow(2) {
            return Err(diagnostic!(PastLimit, "a tileset is past the limit of {limit}x{limit} pixels; split it"));
        }
        Ok(())
    }
}

impl Document {
    pub(in crate::decode) fn layer_nodes(&self) -> Vec<LayerNode<'_>> {
        let nodes = self.layers.iter().map(|layer| LayerNode {
            name: &layer.name,
            parent: layer.parent,
            is_group: layer.kind == LayerKind::Group,
            is_visible: layer.is_visible,
            is_reference: layer.is_reference,
            clipped_to: None,
        });
        nodes.collect()
    }

    /// The path that each slice has as a sprite.
    pub(in crate::decode) fn slice_paths(&self) -> Vec<String> {
        let mut unique = UniqueNames::default();
        self.slices.iter().map(|slice| unique.claim(layers::name_for_sprite(&slice.name))).collect()
    }

    /// The indexes of a layer or group, and of all that is in it.
    pub(super) fn members(&self, root: usize) -> Range<usize> {
        layers::members(root, |index| self.layers.get(index)?.parent)
    }

    /// The ids of the tilesets that the shown layers use.
    pub(super) fn used_tilesets(&self) -> BTreeSet<u32> {
        let mut used = BTreeSet::new();
        for layer in self.layers.iter().filter(|layer| layer.is_shown) {
            if let LayerKind::Tilemap { tileset_id } = layer.kind {
                used.insert(tileset_id);
            }
        }
        used
    }

    /// Counts the pixels of the tilesets, groups and cels that painting will make, and checks the size of each.
    pub(super) fn count_pixels_to_paint(&self) -> Result<u64, Diagnostic> {
        let mut pixels = 0;
        for id in self.used_tilesets() {
            let tileset = self.tilesets.get(&id).ok_or_else(|| damaged("a tileset is missing"))?;
            tileset.check()?;
            pixels += tileset.pixel_count();
        }
        if self.composes_groups {
            let group_count = self.layers.iter().filter(|layer| layer.kind == LayerKind::Group).count();
            pixels += (group_count * self.frames.len()) as u64 * self.size.area();
        }
        for (&layer_index, cel) in self.frames.iter().flat_map(|frame| &frame.cels) {
            let layer = &self.layers[layer_index];
            if !layer.is_shown || cel.is_empty() {
                continue;
            }
            check_size(cel.content.size)
                .map_err(|error| error.prefixed(format_args!("in the layer {}, ", quoted(&layer.name))))?;
            pixels += cel.content.size.area();
            // The size of a tilemap is in tiles, and those may cover the whole canvas.
            if cel.content.tile_format.is_some() {
                pixels += self.size.area();
            }
        }
        Ok(pixels)
    }
}
