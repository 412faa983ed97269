//! Finding the sprites whose pixels are equal.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use super::{Sprite, Stored};
use crate::model::{Pixel, Sides, Size, TileId};

/// Pixels that take one rectangle on a page, for one sprite or for several equal ones.
pub(crate) struct Tile {
    pub image: Stored,
    /// Of the pixels.
    pub hash: u64,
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
#[derive(PartialEq, Eq)]
struct Pixels<'a> {
    hash: u64,
    size: Size,
    pixels: &'a [Pixel],
}

impl Hash for Pixels<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.hash, self.size).hash(state);
    }
}

pub(crate) fn share(sprites: &[Sprite], dedupe: bool) -> Tiles {
    let mut tiles = Tiles { list: Vec::new(), of_sprite: Vec::with_capacity(sprites.len()) };
    let mut seen = HashMap::with_capacity(if dedupe { sprites.len() } else { 0 });
    for sprite in sprites {
        let new = TileId(tiles.list.len());
        let pixels = Pixels { hash: sprite.hash, size: sprite.image.size, pixels: sprite.image.pixels() };
        let id = if dedupe { *seen.entry(pixels).or_insert(new) } else { new };
        if id == new {
            let image = sprite.image.clone();
            tiles.list.push(Tile { image, hash: sprite.hash, extrusion: [0; 4], may_rotate: true });
        }
        let tile = &mut tiles.list[id];
        tile.extrusion = std::array::from_fn(|side| tile.extrusion[side].max(sprite.extrusion[side]));
        tile.may_rotate &= sprite.may_rotate;
        tiles.of_sprite.push(id);
    }
    tiles
}
