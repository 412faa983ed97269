//! Packs the sprites that fit no kept page afresh, on pages that are added to the layout.

use std::collections::BTreeMap;

use super::LayoutBuilder;
use super::holes::FreeSpaces;
use super::subset::Subset;
use crate::model::{PageId, SpriteId};
use crate::pack::{PackError, Placement, SpriteLocation, arrange_one_kind};
use crate::support::sorting::distinct;

impl LayoutBuilder<'_> {
    /// Packs these groups of sprites on new pages, which get the lowest numbers that are still free.
    pub(super) fn add_pages(&mut self, groups: &[Vec<SpriteId>], kept_pages: &FreeSpaces) -> Result<(), PackError> {
        if groups.is_empty() {
            return Ok(());
        }
        if self.options.single_page && !kept_pages.is_empty() {
            return Err(PackError::NoRoomAroundKept);
        }
        let subset = Subset::new(self.sprites, groups);
        let sprites = subset.sprites();
        let pages = arrange_one_kind(sprites.items, &sprites.tile_groups(), self.options)?;
        let locations = sprites.locations(&pages).map_err(|error| subset.with_atlas_ids(error))?;

        let used_pages = distinct(locations.all.iter().map(|location| location.page));
        let free_numbers =
            (0..).map(PageId).filter(|number| !kept_pages.contains_key(number) && !self.reserved.contains(number));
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
