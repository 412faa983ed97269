//! Finding the sprites whose pixels and maps are equal.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use super::{MapImage, Sprite, Stored};
use crate::model::{Pixel, Sides, TileId};

/// Pixels that take one rectangle on a page, for one sprite or for several equal ones.
pub(crate) struct Tile {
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

pub(crate) struct Tiles {
    pub list: Vec<Tile>,
    /// For each sprite, its tile.
    pub of_sprite: Vec<TileId>,
}

/// Looks up by the hash made during decoding, and then compares the pixels themselves.
struct Pixels<'a>(&'a Sprite);

impl<'a> Pixels<'a> {
    fn maps(&self) -> impl Iterator<Item = Option<&'a [Pixel]>> {
        self.0.maps.iter().map(|map| map.as_ref().map(|map| map.image.pixels()))
    }
}

impl PartialEq for Pixels<'_> {
    fn eq(&self, other: &Self) -> bool {
        let facts = |Self(sprite): &Self| (sprite.hash, sprite.image.size, sprite.dither_phase);
        facts(self) == facts(other) && self.0.image.pixels() == other.0.image.pixels() && self.maps().eq(other.maps())
    }
}

impl Eq for Pixels<'_> {}

impl Hash for Pixels<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.hash, self.0.image.size).hash(state);
        self.0.maps.iter().flatten().for_each(|map| map.hash.hash(state));
    }
}

pub(crate) fn share(sprites: &[Sprite], dedupe: bool) -> Tiles {
    let mut tiles = Tiles { list: Vec::new(), of_sprite: Vec::with_capacity(sprites.len()) };
    #[expect(clippy::mutable_key_type, reason = "stored pixels are sealed before they are compared")]
    let mut seen = HashMap::with_capacity(if dedupe { sprites.len() } else { 0 });
    for sprite in sprites {
        let new = TileId(tiles.list.len());
        let id = if dedupe { *seen.entry(Pixels(sprite)).or_insert(new) } else { new };
        if id == new {
            let Sprite { image, hash, maps, dither_phase, .. } = sprite.clone();
            tiles.list.push(Tile { image, hash, maps, dither_phase, extrusion: [0; 4], may_rotate: true });
        }
        let tile = &mut tiles.list[id];
        tile.extrusion = std::array::from_fn(|side| tile.extrusion[side].max(sprite.extrusion[side]));
        tile.may_rotate &= sprite.may_rotate;
        tiles.of_sprite.push(id);
    }
    tiles
}
