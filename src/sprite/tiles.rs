//! Finds the sprites and pieces whose pixels and maps are equal, and gives them one tile to share.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use super::{MapImage, Sprite, StoredImage};
use crate::model::{PageKind, Parts, Pixel, Rect, Sides, Size, SpriteId, TileId, Wrap};

/// Pixels that take one rectangle on a page, for one sprite or piece, or for several equal ones.
#[derive(Clone)]
pub(crate) struct Tile {
    /// The size of the tile's rectangle on the page.
    pub size: Size,
    /// How many pixels the image reaches past the rectangle on each side. It is 0 for a whole sprite. A piece has its
    /// true neighbours there, which are drawn in the gap between tiles.
    pub ring: u32,
    pub image: StoredImage,
    /// The hash of the pixels of `image`.
    pub hash: u64,
    /// The map of each kind in `Options::map`, or `None` where the sprite lacks it.
    pub maps: Vec<Option<MapImage>>,
    /// The column and the row of a palette's dither pattern at which the image starts.
    pub dither_phase: [u8; 2],
    /// How many times the edge is repeated on each side, which is the most that any sprite of the tile needs.
    pub extrusion: Sides<u32>,
    pub may_rotate: bool,
    /// What the extrusion shows.
    pub wrap: Wrap,
    pub page_kind: PageKind,
    /// The hash of the file of art that is copied as the tile's page, if one is.
    pub copied_file: Option<u128>,
}

/// All tiles of an atlas at one scale, and which of them each sprite uses.
#[derive(Default)]
pub(crate) struct Tiles {
    pub list: Vec<Tile>,
    /// For each sprite, the tile of each of its parts.
    pub of_sprite: Parts<TileId>,
    /// For each sprite, the rectangle of each of its parts within the sprite's crop.
    pub windows: Parts<Rect>,
    /// The largest `ring` of any tile.
    pub ring: u32,
}

impl Tiles {
    /// Iterates over the tiles of a sprite's parts.
    pub fn of(&self, sprite: SpriteId) -> impl Iterator<Item = &Tile> {
        self.of_sprite[sprite].iter().map(|&tile| &self.list[tile])
    }
}

/// A tile as a key that equals any tile with the same pixels and maps.
///
/// It is looked up by the hashes made during decoding, and then the pixels themselves are compared.
struct TileKey<'a>(&'a Tile);

impl<'a> TileKey<'a> {
    /// Iterates over the pixels of the map of each kind.
    fn maps(&self) -> impl Iterator<Item = Option<&'a [Pixel]>> {
        self.0.maps.iter().map(|map| map.as_ref().map(|map| map.image.pixels()))
    }
}

impl PartialEq for TileKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        let facts = |Self(tile): &Self| {
            (tile.hash, tile.size, tile.ring, tile.dither_phase, tile.wrap, tile.page_kind, tile.copied_file)
        };
        facts(self) == facts(other) && self.0.image.pixels() == other.0.image.pixels() && self.maps().eq(other.maps())
    }
}

impl Eq for TileKey<'_> {}

impl Hash for TileKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.hash, self.0.size).hash(state);
        for map in self.0.maps.iter().flatten() {
            map.hash.hash(state);
        }
    }
}

/// Collects the [`Tiles`] of an atlas, merging equal ones. The sprites must be added in the order of their ids.
pub(super) struct TilesBuilder<'a> {
    pub tiles: Tiles,
    /// The id of each distinct tile so far, or `None` if equal tiles are not merged.
    seen: Option<HashMap<TileKey<'a>, TileId>>,
}

impl<'a> TilesBuilder<'a> {
    /// Makes room for about `capacity` tiles. Equal ones are merged only if `dedupe` is set.
    pub fn new(capacity: usize, dedupe: bool) -> Self {
        Self { tiles: Tiles::default(), seen: dedupe.then(|| HashMap::with_capacity(capacity)) }
    }

    /// Adds the next sprite as one tile.
    pub fn add_whole(&mut self, sprite: &'a Sprite) {
        let id = self.find_or_add(&sprite.tile);
        self.tiles.of_sprite.push([id]);
        self.tiles.windows.push([Rect::new(0, 0, sprite.crop.size())]);
    }

    /// Adds the next sprite as pieces. `windows` says where each is in its crop.
    pub fn add_pieces(&mut self, pieces: &'a [Tile], windows: &[Rect]) {
        let ids: Vec<TileId> = pieces.iter().map(|piece| self.find_or_add(piece)).collect();
        self.tiles.of_sprite.push(ids);
        self.tiles.windows.push(windows.iter().copied());
    }

    /// Returns the id of the tile that equals `own`, adding one if there is none. That tile then also gets the
    /// extrusion that `own` needs, and may rotate only if `own` may.
    fn find_or_add(&mut self, own: &'a Tile) -> TileId {
        let new_id = TileId(self.tiles.list.len());
        let id = match &mut self.seen {
            Some(seen) => *seen.entry(TileKey(own)).or_insert(new_id),
            None => new_id,
        };
        if id == new_id {
            self.tiles.list.push(own.clone());
        }
        let tile = &mut self.tiles.list[id];
        tile.extrusion = std::array::from_fn(|side| tile.extrusion[side].max(own.extrusion[side]));
        tile.may_rotate &= own.may_rotate;
        self.tiles.ring = self.tiles.ring.max(own.ring);
        id
    }
}

/// Makes the tiles for sprites that all stay whole. If `dedupe` is set, equal sprites share one.
pub(crate) fn whole_tiles(sprites: &[Sprite], dedupe: bool) -> Tiles {
    let mut builder = TilesBuilder::new(sprites.len(), dedupe);
    for sprite in sprites {
        builder.add_whole(sprite);
    }
    builder.tiles
}
