//! The link between sprites and tiles: which tiles belong on one page, and which copy of a tile each sprite shows.

use super::{Item, PackError, PageLayout, Places, SpriteLocation};
use crate::model::{PageId, Parts, SpriteId, TileId};

/// What this stage knows of an atlas's sprites.
#[derive(Clone, Copy)]
pub(crate) struct SpriteItems<'a> {
    /// The size of each tile, and whether it may rotate.
    pub items: &'a [Item],
    /// The tiles of each sprite. Those of one sprite must share a page.
    pub tiles: &'a Parts<TileId>,
    /// The frames of each animation, which should share a page.
    pub groups: &'a [Vec<SpriteId>],
}

impl SpriteItems<'_> {
    /// The lists of tiles that should share a page: one for each animation, and then one for each sprite in pieces.
    pub fn tile_groups(self) -> Vec<Vec<TileId>> {
        let mut groups: Vec<Vec<TileId>> = self.groups.iter().map(|frames| self.tiles_of(frames)).collect();
        for (_, tiles) in self.tiles.by_sprite() {
            if tiles.len() > 1 {
                groups.push(tiles.to_vec());
            }
        }
        groups
    }

    fn tiles_of(self, frames: &[SpriteId]) -> Vec<TileId> {
        frames.iter().flat_map(|&frame| &self.tiles[frame]).copied().collect()
    }

    /// Finds the location of each part of each sprite. Where a tile is on several pages, a frame takes the copy on the
    /// page of its animation. It fails if no page holds all the pieces of a sprite.
    pub fn locations(self, pages: &[PageLayout]) -> Result<Parts<SpriteLocation>, PackError> {
        let places = Places::new(pages);
        let mut page_by_sprite: Vec<Option<PageId>> =
            self.tiles.by_sprite().map(|(_, tiles)| places.common_page(tiles)).collect();
        for frames in self.groups {
            if let Some(page) = places.common_page(&self.tiles_of(frames)) {
                for &frame in frames {
                    page_by_sprite[frame] = Some(page);
                }
            }
        }

        let mut locations = Parts::default();
        let mut split = Vec::new();
        for (sprite, tiles) in self.tiles.by_sprite() {
            let Some(page) = page_by_sprite[sprite] else {
                split.push(sprite);
                continue;
            };
            let placements = tiles.iter().filter_map(|&tile| places.placement_on(tile, page));
            locations.push(placements.map(|placement| SpriteLocation { page, placement }));
        }
        if split.is_empty() { Ok(locations) } else { Err(PackError::Split(split)) }
    }
}
