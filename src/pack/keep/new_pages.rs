//! Packs the sprites that fit no kept page afresh, on pages that are added to the layout.

use std::collections::{BTreeMap, BTreeSet};

use super::LayoutBuilder;
use super::holes::FreeSpaces;
use crate::model::{PageId, Parts, SpriteId, TileId};
use crate::pack::{Item, PackError, Placement, SpriteItems, SpriteLocation, arrange};

impl LayoutBuilder<'_> {
    /// Packs these groups of sprites on new pages, which get the lowest numbers that `kept_pages` leave free.
    pub(super) fn add_pages(&mut self, groups: &[Vec<SpriteId>], kept_pages: &FreeSpaces) -> Result<(), PackError> {
        if groups.is_empty() {
            return Ok(());
        }
        if self.options.single_page && !kept_pages.is_empty() {
            return Err(PackError::NoRoomAroundKept);
        }
        let subset = Subset::new(self.sprites, groups);
        let sprites = SpriteItems { items: &subset.items, tiles: &subset.tiles, groups: &subset.groups };
        let pages = arrange(sprites.items, &sprites.tile_groups(), self.options)?;
        let locations = sprites.locations(&pages).map_err(|error| subset.with_atlas_ids(error))?;

        let used_pages: BTreeSet<PageId> = locations.all.iter().map(|location| location.page).collect();
        let free_numbers = (0..).map(PageId).filter(|number| !kept_pages.contains_key(number));
        let numbers: BTreeMap<PageId, PageId> = used_pages.into_iter().zip(free_numbers).collect();
        for (&page, &number) in &numbers {
            self.widths.insert(number, pages[page].size.w);
        }
        for (sprite, of_parts) in locations.by_sprite() {
            for (part, &SpriteLocation { page, placement }) in of_parts.iter().enumerate() {
                let placement = Placement { tile: subset.atlas_tiles[placement.tile], ..placement };
                let location = SpriteLocation { page: numbers[&page], placement };
                self.set_location(subset.atlas_sprites[sprite], part, location);
            }
        }
        Ok(())
    }
}

/// Some of an atlas's sprites with their tiles, numbered anew from 0, since [`arrange`] places all that it is given.
struct Subset {
    /// For each sprite of the subset, its id in the atlas.
    atlas_sprites: Vec<SpriteId>,
    /// For each tile of the subset, its id in the atlas.
    atlas_tiles: Vec<TileId>,
    items: Vec<Item>,
    tiles: Parts<TileId>,
    groups: Vec<Vec<SpriteId>>,
}

impl Subset {
    /// Takes the sprites of `atlas_groups` out of the atlas. They keep their order, and so do their tiles.
    fn new(atlas: SpriteItems, atlas_groups: &[Vec<SpriteId>]) -> Self {
        let atlas_sprites = sorted_once_each(atlas_groups.concat());
        let repeated_tiles = atlas_sprites.iter().flat_map(|&sprite| &atlas.tiles[sprite]);
        let atlas_tiles = sorted_once_each(repeated_tiles.copied().collect());
        let new_sprite_id = |old: &SpriteId| SpriteId(atlas_sprites.partition_point(|sprite| sprite < old));
        let new_tile_id = |old: &TileId| TileId(atlas_tiles.partition_point(|tile| tile < old));

        let items = atlas_tiles.iter().map(|&tile| atlas.items[tile]).collect();
        let mut tiles = Parts::default();
        for &sprite in &atlas_sprites {
            tiles.push(atlas.tiles[sprite].iter().map(new_tile_id));
        }
        let mut groups: Vec<Vec<SpriteId>> = Vec::new();
        for group in atlas_groups {
            if group.len() > 1 {
                groups.push(group.iter().map(new_sprite_id).collect());
            }
        }
        groups.sort();
        Self { atlas_sprites, atlas_tiles, items, tiles, groups }
    }

    /// Changes the sprites that an error names from their ids in the subset to those in the atlas.
    fn with_atlas_ids(&self, error: PackError) -> PackError {
        match error {
            PackError::Split(sprites) => {
                PackError::Split(sprites.into_iter().map(|sprite| self.atlas_sprites[sprite]).collect())
            }
            other => other,
        }
    }
}

fn sorted_once_each<T: Ord>(mut ids: Vec<T>) -> Vec<T> {
    ids.sort_unstable();
    ids.dedup();
    ids
}
