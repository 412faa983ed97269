//! A part of an atlas, in a form that can be packed by itself.

use crate::model::{Parts, SpriteId, TileId};
use crate::pack::{Item, PackError, SpriteItems};
use crate::support::sorting::{Sorting, distinct};

/// Some of an atlas's sprites with their tiles, numbered anew from 0, since a packing places all that it is given.
pub(super) struct Subset {
    /// For each sprite of the subset, its id in the atlas.
    pub atlas_sprites: Vec<SpriteId>,
    /// For each tile of the subset, its id in the atlas.
    pub atlas_tiles: Vec<TileId>,
    items: Vec<Item>,
    tiles: Parts<TileId>,
    groups: Vec<Vec<SpriteId>>,
}

impl Subset {
    /// Takes the sprites of `atlas_groups` out of the atlas. They keep their order, and so do their tiles.
    pub fn new(atlas: SpriteItems, atlas_groups: &[Vec<SpriteId>]) -> Self {
        let atlas_sprites = distinct(atlas_groups.concat());
        let repeated_tiles = atlas_sprites.iter().flat_map(|&sprite| &atlas.tiles[sprite]);
        let atlas_tiles = distinct(repeated_tiles.copied());
        let items = atlas_tiles.iter().map(|&tile| atlas.items[tile]).collect();
        let subset = Self { atlas_sprites, atlas_tiles, items, tiles: Parts::default(), groups: Vec::new() };

        let mut tiles = Parts::default();
        for &sprite in &subset.atlas_sprites {
            tiles.push(atlas.tiles[sprite].iter().map(|&tile| subset.tile_id(tile)));
        }
        let mut groups: Vec<Vec<SpriteId>> = Vec::new();
        for group in atlas_groups {
            if group.len() > 1 {
                groups.push(group.iter().map(|&sprite| subset.sprite_id(sprite)).collect());
            }
        }
        groups.order();
        Self { tiles, groups, ..subset }
    }

    /// The id in the subset of one of its sprites, given that in the atlas.
    pub fn sprite_id(&self, in_atlas: SpriteId) -> SpriteId {
        SpriteId(self.atlas_sprites.partition_point(|&sprite| sprite < in_atlas))
    }

    /// The same for a tile.
    pub fn tile_id(&self, in_atlas: TileId) -> TileId {
        TileId(self.atlas_tiles.partition_point(|&tile| tile < in_atlas))
    }

    pub fn sprites(&self) -> SpriteItems<'_> {
        SpriteItems { items: &self.items, tiles: &self.tiles, groups: &self.groups }
    }

    /// Changes the sprites and tiles that an error names from their ids in the subset to those in the atlas.
    pub fn with_atlas_ids(&self, error: PackError) -> PackError {
        match error {
            PackError::Split(sprites) => {
                PackError::Split(sprites.into_iter().map(|sprite| self.atlas_sprites[sprite]).collect())
            }
            PackError::TooLarge(tiles) => {
                PackError::TooLarge(tiles.into_iter().map(|tile| self.atlas_tiles[tile]).collect())
            }
            other => other,
        }
    }
}
