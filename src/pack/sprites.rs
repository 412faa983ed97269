//! Which tiles belong together, and which of their places each sprite then shows.

use super::{Item, PackError, PageLayout, Places, SpriteLocation};
use crate::model::{Parts, SpriteId, TileId};

/// What this stage knows of an atlas's sprites.
#[derive(Clone, Copy)]
pub(crate) struct Sprites<'a> {
    pub items: &'a [Item],
    /// Those of one sprite must share a page.
    pub tiles: &'a Parts<TileId>,
    /// The frames of each animation, which should share a page.
    pub groups: &'a [Vec<SpriteId>],
}

impl Sprites<'_> {
    /// The tiles of each animation, and then those of each sprite in pieces.
    pub fn tile_groups(self) -> Vec<Vec<TileId>> {
        let in_pieces = self.tiles.by_sprite().filter(|(_, tiles)| tiles.len() > 1).map(|(_, tiles)| tiles.to_vec());
        self.groups.iter().map(|frames| self.tiles_of(frames)).chain(in_pieces).collect()
    }

    fn tiles_of(self, frames: &[SpriteId]) -> Vec<TileId> {
        frames.iter().flat_map(|&frame| &self.tiles[frame]).copied().collect()
    }

    /// A frame takes the copies of its tiles that are on the page of its animation.
    pub fn homes(self, pages: &[PageLayout]) -> Result<Parts<SpriteLocation>, PackError> {
        let places = Places::new(pages);
        let mut chosen = Vec::from_iter(self.tiles.by_sprite().map(|(_, tiles)| places.common(tiles)));
        for frames in self.groups {
            let common = places.common(&self.tiles_of(frames));
            frames.iter().for_each(|&frame| chosen[frame] = common.or(chosen[frame]));
        }
        let (mut homes, mut split) = (Parts::default(), Vec::new());
        for ((sprite, tiles), page) in self.tiles.by_sprite().zip(chosen) {
            match page {
                Some(page) => homes.push(
                    tiles.iter().filter_map(|&tile| Some(SpriteLocation { page, placement: places.on(tile, page)? })),
                ),
                None => split.push(sprite),
            }
        }
        if split.is_empty() { Ok(homes) } else { Err(PackError::Split(split)) }
    }
}
