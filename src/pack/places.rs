//! An index over a layout, which tells the pages and the positions that a tile has.

use super::{PageLayout, Placement};
use crate::model::{PageId, TileId};

/// The places of the tiles. A tile has at most one on a page, but may be on several pages.
pub(super) struct Places {
    /// Every place, in order of tile and then of page.
    sorted: Vec<TilePlace>,
}

struct TilePlace {
    page: PageId,
    placement: Placement,
}

impl TilePlace {
    fn key(&self) -> (TileId, PageId) {
        (self.placement.tile, self.page)
    }
}

impl Places {
    pub fn new(pages: &[PageLayout]) -> Self {
        let mut sorted = Vec::with_capacity(pages.iter().map(|layout| layout.placements.len()).sum());
        for (page, layout) in PageId::of_each(pages) {
            for &placement in &layout.placements {
                sorted.push(TilePlace { page, placement });
            }
        }
        sorted.sort_unstable_by_key(TilePlace::key);
        Self { sorted }
    }

    /// Where the tile is on this page, if it is there.
    pub fn placement_on(&self, tile: TileId, page: PageId) -> Option<Placement> {
        let index = self.sorted.binary_search_by_key(&(tile, page), TilePlace::key).ok()?;
        Some(self.sorted[index].placement)
    }

    /// The first page that holds the whole group.
    pub fn common_page(&self, group: &[TileId]) -> Option<PageId> {
        for place in self.places_of(*group.first()?) {
            if group.iter().all(|&tile| self.placement_on(tile, place.page).is_some()) {
                return Some(place.page);
            }
        }
        None
    }

    /// Every place of the tile, in order of page.
    fn places_of(&self, tile: TileId) -> impl Iterator<Item = &TilePlace> {
        let start = self.sorted.partition_point(|place| place.placement.tile < tile);
        self.sorted[start..].iter().take_while(move |place| place.placement.tile == tile)
    }
}
