//! What an Aseprite file holds. Its pixels stay in the file, and are known by their places there.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::blend::Mode;
use super::damaged;
use crate::decode::{Tag, check_size};
use crate::model::{Diagnostic, Pixel, Size, fault};
use crate::support::limits;
use crate::support::wording::quoted;

#[derive(Default)]
pub(in crate::decode) struct Document {
    pub(super) size: Size,
    /// 4 for RGBA, 2 for grey with alpha, and 1 for an index.
    pub(super) pixel_bytes: usize,
    pub(super) transparent_index: u8,
    /// Whether a group is painted apart, and then blended as a whole.
    pub(super) composes_groups: bool,
    /// From the bottom up. A group comes before its layers.
    pub(super) layers: Vec<Layer>,
    pub(super) frames: Vec<Frame>,
    pub(super) tilesets: BTreeMap<u32, Tileset>,
    pub(super) tags: Vec<Tag>,
    pub(super) slices: Vec<Slice>,
}

pub(super) struct Layer {
    pub name: String,
    pub kind: LayerKind,
    pub parent: Option<usize>,
    /// The eye in the editor, whatever those of its groups say.
    pub is_visible: bool,
    /// Whether it is painted, with its groups and the rules taken into account.
    pub is_shown: bool,
    pub is_background: bool,
    /// A picture to trace, which is no part of the sprite.
    pub is_reference: bool,
    pub mode: Mode,
    pub opacity: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerKind {
    Image,
    Group,
    Tilemap { tileset: u32 },
}

pub(super) struct Frame {
    /// In ms.
    pub duration: u16,
    pub palette: Arc<[Pixel; 256]>,
    /// By layer.
    pub cels: BTreeMap<usize, Cel>,
}

pub(super) struct Cel {
    pub x: i64,
    pub y: i64,
    pub opacity: u8,
    /// How many layers further up it is painted.
    pub z: i64,
    pub picture: Picture,
}

/// Pixels, or the tiles of a map.
#[derive(Clone)]
pub(super) struct Picture {
    pub size: Size,
    pub data: Range<usize>,
    pub is_compressed: bool,
    pub tile_bits: Option<TileBits>,
}

/// How a tile of a map is stored.
#[derive(Clone, Copy)]
pub(super) struct TileBits {
    pub bytes: usize,
    pub number: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub(super) struct Tileset {
    pub tile: Size,
    pub count: u32,
    pub first_is_empty: bool,
    /// One tile below the other, compressed. It is missing if they are in another file.
    pub data: Option<Range<usize>>,
}

pub(super) struct Slice {
    pub name: String,
    /// In the order of their frames.
    pub keys: Vec<SliceKey>,
}

/// A slice from one frame on, in the canvas's pixels.
pub(super) struct SliceKey {
    pub frame: u32,
    pub pivot: Option<[i64; 2]>,
    /// Its left, top, right and bottom edges.
    pub centre: Option<[i64; 4]>,
}

impl Slice {
    pub fn at(&self, frame: u32) -> Option<&SliceKey> {
        self.keys[..self.keys.partition_point(|key| key.frame <= frame)].last()
    }
}

impl Tileset {
    pub fn pixels(&self) -> u64 {
        self.tile.area() * u64::from(self.count)
    }
}

impl Document {
    /// The numbers of the tilesets that the shown layers use.
    pub(super) fn used_tilesets(&self) -> BTreeSet<u32> {
        let mut used = BTreeSet::new();
        for layer in self.layers.iter().filter(|layer| layer.is_shown) {
            if let LayerKind::Tilemap { tileset } = layer.kind {
                used.insert(tileset);
            }
        }
        used
    }

    /// Checks every size that painting will rely on, and adds them up.
    pub(super) fn pixels_to_paint(&self) -> Result<u64, Diagnostic> {
        let mut pixels = 0;
        for number in self.used_tilesets() {
            let tileset = self.tilesets.get(&number).ok_or_else(|| damaged("a tileset is missing"))?;
            if tileset.data.is_none() {
                return Err("a tileset is in another file; store it in this one".into());
            }
            check_size(tileset.tile).map_err(|fault| fault.prefixed("in a tileset, "))?;
            if tileset.pixels() > u64::from(limits::IMAGE_SIDE).pow(2) {
                return Err(fault!("a tileset is past the limit of {0}x{0} pixels; split it", limits::IMAGE_SIDE));
            }
            pixels += tileset.pixels();
        }
        let groups = self.layers.iter().filter(|layer| layer.kind == LayerKind::Group && self.composes_groups);
        pixels += (groups.count() * self.frames.len()) as u64 * self.size.area();
        for (&layer, cel) in self.frames.iter().flat_map(|frame| &frame.cels) {
            let Layer { name, is_shown: true, .. } = &self.layers[layer] else { continue };
            check_size(cel.picture.size)
                .map_err(|fault| fault.prefixed(format_args!("in the layer {}, ", quoted(name))))?;
            pixels += cel.picture.size.area() + if cel.picture.tile_bits.is_some() { self.size.area() } else { 0 };
        }
        Ok(pixels)
    }
}
