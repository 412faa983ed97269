//! Puts the sprites that have no place yet into the free space of the kept pages.
//!
//! The largest go first. A frame tries the page of its animation, and a new animation takes the first page that holds
//! all of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::LayoutBuilder;
use crate::model::{PageId, Size, SpriteId, TileId};
use crate::pack::free_space::{Candidate, FreeSpace};
use crate::pack::{Item, Placement, SpriteLocation};
use crate::support::sorting::Sorting;

/// The free space of each kept page.
pub(super) type FreeSpaces = BTreeMap<PageId, FreeSpace>;

/// Unplaced sprites that should share a page: the frames of an animation, or one sprite alone.
struct UnplacedGroup {
    sprites: Vec<SpriteId>,
    /// The page that the placed frames of their animation are on, if there are any.
    page: Option<PageId>,
}

/// A whole sprite or a piece that has no place yet.
#[derive(Clone, Copy)]
struct UnplacedPart {
    sprite: SpriteId,
    part: usize,
    tile: TileId,
}

impl LayoutBuilder<'_> {
    /// Finds the free space around the tiles that are placed so far.
    pub(super) fn free_spaces(&self) -> FreeSpaces {
        let least = self.least_unplaced_size();
        let mut spaces = FreeSpaces::new();
        for (page, layout) in self.pages() {
            let footprints = layout.placements.iter().map(|&placement| self.footprint(placement)).collect();
            spaces.insert(page, FreeSpace::around(footprints, layout.size, least, self.options.rules));
        }
        spaces
    }

    /// Places all the sprites that the kept pages have room for, and returns the others in their groups.
    pub(super) fn fill_holes(&mut self, spaces: &mut FreeSpaces) -> Vec<Vec<SpriteId>> {
        let mut left_over = Vec::new();
        for UnplacedGroup { mut sprites, page } in self.unplaced_groups() {
            if page.is_some() || sprites.len() == 1 || self.options.single_page {
                sprites.retain(|&sprite| !self.place_preferring(sprite, page, spaces));
            } else if spaces.iter_mut().any(|(&page, space)| self.place_together(&sprites, page, space)) {
                continue;
            }
            if !sprites.is_empty() {
                left_over.push(sprites);
            }
        }
        left_over
    }

    /// The least width and the least height that any unplaced tile can take.
    fn least_unplaced_size(&self) -> Size {
        let mut least = Size::new(u32::MAX, u32::MAX);
        for (&tile, location) in self.sprites.tiles.all.iter().zip(&self.locations.all) {
            if location.is_none() {
                let Item { size, may_rotate, .. } = self.sprites.items[tile];
                let other_way = size.rotated_if(may_rotate);
                least.w = least.w.min(size.w).min(other_way.w);
                least.h = least.h.min(size.h).min(other_way.h);
            }
        }
        least
    }

    fn unplaced_parts(&self, sprite: SpriteId) -> impl Iterator<Item = UnplacedPart> {
        let tiles = self.sprites.tiles[sprite].iter().enumerate();
        let parts = tiles.map(move |(part, &tile)| UnplacedPart { sprite, part, tile });
        parts.filter(move |unplaced| self.locations[sprite][unplaced.part].is_none())
    }

    fn tile_area(&self, tile: TileId) -> u64 {
        self.sprites.items[tile].size.area()
    }

    /// Groups the sprites that have unplaced parts by animation. The largest sprites come first, as do their groups.
    fn unplaced_groups(&self) -> Vec<UnplacedGroup> {
        let mut ungrouped = BTreeSet::new();
        for (sprite, locations) in self.locations.by_sprite() {
            if locations.contains(&None) {
                ungrouped.insert(sprite);
            }
        }
        let mut groups = Vec::new();
        for frames in self.sprites.groups {
            let sprites: Vec<SpriteId> = frames.iter().copied().filter(|frame| ungrouped.remove(frame)).collect();
            if !sprites.is_empty() {
                let page = frames.iter().find_map(|&frame| self.page_of(frame));
                groups.push(UnplacedGroup { sprites, page });
            }
        }
        for sprite in ungrouped {
            groups.push(UnplacedGroup { sprites: vec![sprite], page: None });
        }

        let largest_first = |&sprite: &SpriteId| {
            let area: u64 = self.unplaced_parts(sprite).map(|unplaced| self.tile_area(unplaced.tile)).sum();
            (Reverse(area), sprite)
        };
        for group in &mut groups {
            group.sprites.order_by_cached_key(largest_first);
        }
        groups.order_by_cached_key(|group| largest_first(&group.sprites[0]));
        groups
    }

    /// Places a sprite on the page of its placed pieces, or else on `page`, or else on any page. It returns whether
    /// there was room.
    fn place_preferring(&mut self, sprite: SpriteId, page: Option<PageId>, spaces: &mut FreeSpaces) -> bool {
        if let Some(own_page) = self.page_of(sprite) {
            if self.place(sprite, Some(own_page), spaces) {
                return true;
            }
            // The pieces of a sprite must share a page, so they all leave this one.
            self.locations[sprite].fill(None);
        }
        if page.is_some() && self.place(sprite, page, spaces) {
            return true;
        }
        self.place(sprite, None, spaces)
    }

    /// Places a sprite on `page`, and returns whether there was room. Without a page, a whole sprite takes the one
    /// where it costs least, and a sprite in pieces the first that has room.
    fn place(&mut self, sprite: SpriteId, page: Option<PageId>, spaces: &mut FreeSpaces) -> bool {
        let mut allowed = spaces.iter_mut().filter(|(number, _)| page.is_none_or(|page| page == **number));
        let [tile] = self.sprites.tiles[sprite] else {
            return allowed.any(|(&page, space)| self.place_together(&[sprite], page, space));
        };
        if let Some(copy) = self.find_copy(tile, page) {
            self.set_location(sprite, 0, copy);
            return true;
        }
        let item = self.sprites.items[tile];
        let candidates = allowed.filter_map(|(&page, space)| Some((space.best_candidate(item)?, page, space)));
        let Some((best, page, space)) = candidates.min_by_key(|(candidate, page, _)| (candidate.cost, *page)) else {
            return false;
        };
        space.occupy(best, item);
        self.set_location(sprite, 0, location_of(best, page, tile));
        true
    }

    /// Places all the unplaced parts of these sprites on one page or none of them, and returns whether it placed them.
    fn place_together(&mut self, sprites: &[SpriteId], page: PageId, space: &mut FreeSpace) -> bool {
        let mut parts = Vec::new();
        for &sprite in sprites {
            parts.extend(self.unplaced_parts(sprite));
        }
        parts.order_by_key(|unplaced| Reverse(self.tile_area(unplaced.tile)));

        let mut trial = space.clone();
        let mut location_by_tile = BTreeMap::new();
        for &UnplacedPart { tile, .. } in &parts {
            if location_by_tile.contains_key(&tile) {
                continue;
            }
            if let Some(copy) = self.find_copy(tile, Some(page)) {
                location_by_tile.insert(tile, copy);
                continue;
            }
            let item = self.sprites.items[tile];
            let Some(best) = trial.best_candidate(item) else { return false };
            trial.occupy(best, item);
            location_by_tile.insert(tile, location_of(best, page, tile));
        }

        *space = trial;
        for UnplacedPart { sprite, part, tile } in parts {
            self.set_location(sprite, part, location_by_tile[&tile]);
        }
        true
    }
}

/// The location that a tile has once it takes a candidate place on a page.
fn location_of(candidate: Candidate, page: PageId, tile: TileId) -> SpriteLocation {
    let Candidate { x, y, rotated, .. } = candidate;
    SpriteLocation { page, placement: Placement { tile, x, y, rotated } }
}
