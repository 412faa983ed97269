//! Finding the sprites and pieces whose pixels and maps are equal.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use super::{MapImage, Sprite, Stored};
use crate::model::{Parts, Pixel, Rect, Sides, Size, SpriteId, TileId};

/// Pixels that take one rectangle on a page, for one sprite or piece, or for several equal ones.
#[derive(Clone)]
pub(crate) struct Tile {
    /// Of that rectangle.
    pub size: Size,
    /// The image of a piece starts so much further left and up, and has its true neighbours there. They lie in the gap.
    pub ring: u32,
    pub image: Stored,
    /// Of the pixels.
    pub hash: u64,
    /// One for each kind, unless it is missing.
    pub maps: Vec<Option<MapImage>>,
    /// Where it starts in the pattern of a palette's dither.
    pub dither_phase: [u8; 2],
    /// The most that any of its sprites needs.
    pub extrusion: Sides<u32>,
    pub may_rotate: bool,
}

#[derive(Default)]
pub(crate) struct Tiles {
    pub list: Vec<Tile>,
    pub of_sprite: Parts<TileId>,
    /// Where each part is in its sprite's crop.
    pub windows: Parts<Rect>,
    /// The deepest of any tile.
    pub ring: u32,
}

impl Tiles {
    pub fn of(&self, sprite: SpriteId) -> impl Iterator<Item = &Tile> {
        self.of_sprite[sprite].iter().map(|&tile| &self.list[tile])
    }
}

/// Looks up by the hash made during decoding, and then compares the pixels themselves.
struct Pixels<'a>(&'a Tile);

impl<'a> Pixels<'a> {
    fn maps(&self) -> impl Iterator<Item = Option<&'a [Pixel]>> {
        self.0.maps.iter().map(|map| map.as_ref().map(|map| map.image.pixels()))
    }
}

impl PartialEq for Pixels<'_> {
    fn eq(&self, other: &Self) -> bool {
        let facts = |Self(tile): &Self| (tile.hash, tile.size, tile.ring, tile.dither_phase);
        facts(self) == facts(other) && self.0.image.pixels() == other.0.image.pixels() && self.maps().eq(other.maps())
    }
}

impl Eq for Pixels<'_> {}

impl Hash for Pixels<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.hash, self.0.size).hash(state);
        self.0.maps.iter().flatten().for_each(|map| map.hash.hash(state));
    }
}

/// Takes the sprites in order.
pub(super) struct Sharer<'a> {
    pub tiles: Tiles,
    /// There is none if nothing is shared.
    seen: Option<HashMap<Pixels<'a>, TileId>>,
}

impl<'a> Sharer<'a> {
    pub fn new(sprites: usize, dedupe: bool) -> Self {
        Self { tiles: Tiles::default(), seen: dedupe.then(|| HashMap::with_capacity(sprites)) }
    }

    pub fn add_whole(&mut self, sprite: &'a Sprite) {
        let id = self.id_of(&sprite.tile);
        self.tiles.of_sprite.push([id]);
        self.tiles.windows.push([Rect::new(0, 0, sprite.crop.size())]);
    }

    pub fn add_pieces(&mut self, pieces: &'a [Tile], windows: &[Rect]) {
        let ids = Vec::from_iter(pieces.iter().map(|piece| self.id_of(piece)));
        self.tiles.of_sprite.push(ids);
        self.tiles.windows.push(windows.iter().copied());
    }

    fn id_of(&mut self, own: &'a Tile) -> TileId {
        let new = TileId(self.tiles.list.len());
        let id = self.seen.as_mut().map_or(new, |seen| *seen.entry(Pixels(own)).or_insert(new));
        if id == new {
            self.tiles.list.push(own.clone());
        }
        let tile = &mut self.tiles.list[id];
        tile.extrusion = std::array::from_fn(|side| tile.extrusion[side].max(own.extrusion[side]));
        tile.may_rotate &= own.may_rotate;
        self.tiles.ring = self.tiles.ring.max(own.ring);
        id
    }
}

/// Every sprite is whole.
pub(crate) fn share(sprites: &[Sprite], dedupe: bool) -> Tiles {
    let mut sharer = Sharer::new(sprites.len(), dedupe);
    sprites.iter().for_each(|sprite| sharer.add_whole(sprite));
    sharer.tiles
}
