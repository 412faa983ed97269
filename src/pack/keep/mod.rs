//! Makes a layout in which sprites stay where they were, for `keep-layout`.
//!
//! The preferred placements are granted in order, each if the rules allow it and its space is still free. The sprites
//! that then have no place go into the holes of the kept pages, which may grow for them. What fits no hole is packed
//! afresh on new pages.

mod holes;
mod kinds;
mod new_pages;
mod subset;

use std::collections::{BTreeMap, BTreeSet};

use super::occupancy::Occupancy;
use super::{PackError, PackOptions, PageLayout, PageRules, Placement, SpriteItems, SpriteLocation, check, oversize};
use crate::model::{PageId, PageKind, Parts, Rect, Size, SpriteId, TileId};
use crate::support::sorting::{Sorting, grouped};

/// A place that a sprite had, or that it may inherit.
#[derive(Clone, Copy)]
pub(crate) struct PreferredPlacement {
    pub sprite: SpriteId,
    /// Which of the sprite's pieces the place is for, or 0 for a whole sprite.
    pub part: usize,
    /// The page and the position that the part should get.
    pub location: SpriteLocation,
    /// The kind that the page had.
    pub page_kind: PageKind,
    /// Whether the sprite is unchanged. Any other shares an equal tile if it can, and does not widen a page.
    pub is_firm: bool,
}

/// The pages that [`arrange_around`] makes, and where each sprite is on them.
pub(crate) struct KeptLayout {
    /// The pages by their numbers, which have gaps where pages were emptied.
    pub pages: BTreeMap<PageId, PageLayout>,
    /// For each sprite, the location of each of its parts.
    pub locations: Parts<SpriteLocation>,
}

/// Places every sprite, at a preferred placement where it can. Of two that clash, the earlier in the list wins.
/// `widths` has the widths that the pages had, which they keep.
///
/// Given its own locations as firm placements and its own widths, it returns the same layout again.
pub(crate) fn arrange_around(
    sprites: SpriteItems,
    preferred: &[PreferredPlacement],
    widths: &BTreeMap<PageId, u32>,
    options: PackOptions,
) -> Result<KeptLayout, PackError> {
    let are_items_ordinary = sprites.items.iter().all(|item| item.page_kind == PageKind::ORDINARY);
    if are_items_ordinary && preferred.iter().all(|wanted| wanted.page_kind == PageKind::ORDINARY) {
        return around_one_kind(sprites, preferred, widths, &BTreeSet::new(), options);
    }
    kinds::arrange_around(sprites, preferred, widths, options)
}

/// As [`arrange_around`], for sprites that may all share pages. No new page takes one of the `reserved` numbers.
fn around_one_kind(
    sprites: SpriteItems,
    preferred: &[PreferredPlacement],
    widths: &BTreeMap<PageId, u32>,
    reserved: &BTreeSet<PageId>,
    options: PackOptions,
) -> Result<KeptLayout, PackError> {
    let real_items = sprites.items;
    let kept_rules = options.rules;
    let options = PackOptions { rules: kept_rules.with_border_for(real_items), ..options };
    let items = &*oversize::stand_ins(real_items, options)?;

    // A page of its own is as wide as its sprite is now.
    let mut widths = widths.clone();
    for &PreferredPlacement { location, .. } in preferred {
        if !real_items[location.placement.tile].fits_either_way(options.rules.room()) {
            widths.remove(&location.page);
        }
    }

    let mut builder = LayoutBuilder {
        sprites: SpriteItems { items, ..sprites },
        options,
        kept_rules,
        widths,
        reserved,
        locations: sprites.tiles.map(|_| None),
        copies: vec![Vec::new(); items.len()],
    };
    builder.grant(preferred);
    if builder.locations.all.contains(&None) {
        let mut spaces = builder.free_spaces();
        let left_over = builder.fill_holes(&mut spaces);
        builder.add_pages(&left_over, &spaces)?;
    }
    let mut layout = builder.finish();

    let pages: Vec<PageLayout> = layout.pages.values().cloned().collect();
    check::layout(items, &pages, kept_rules).map_err(PackError::Invalid)?;
    oversize::enlarge(layout.pages.values_mut(), real_items, options.rules);
    Ok(layout)
}

/// A kept layout in the making, in which some parts may have no place yet.
struct LayoutBuilder<'a> {
    sprites: SpriteItems<'a>,
    /// The options for new places, whose border suits every item.
    options: PackOptions,
    /// The rules for places that are kept. With these, an item that needs a wider border moves no other.
    kept_rules: PageRules,
    /// The width that each page keeps.
    widths: BTreeMap<PageId, u32>,
    /// The numbers of the pages of other kinds.
    reserved: &'a BTreeSet<PageId>,
    /// The location of each part that has one. Those of one sprite are all on one page.
    locations: Parts<Option<SpriteLocation>>,
    /// For each tile, its places so far.
    copies: Vec<Vec<SpriteLocation>>,
}

impl LayoutBuilder<'_> {
    /// The page of a sprite, if any of its parts is placed.
    fn page_of(&self, sprite: SpriteId) -> Option<PageId> {
        self.locations[sprite].iter().flatten().next().map(|location| location.page)
    }

    /// The pixels that a placed tile covers.
    fn rect(&self, placement: Placement) -> Rect {
        let size = self.sprites.items[placement.tile].size;
        Rect::new(placement.x, placement.y, size.rotated_if(placement.rotated))
    }

    /// The pixels that a placed tile keeps others from, which include its gap.
    fn footprint(&self, placement: Placement) -> Rect {
        self.options.rules.footprint(placement.x, placement.y, self.rect(placement).size())
    }

    /// The distance that a tile must have from the page's edge.
    fn border(&self, tile: TileId) -> u32 {
        self.kept_rules.border.max(self.sprites.items[tile].border)
    }

    /// The size that a page must have for a placed tile and its border.
    fn reach(&self, placement: Placement) -> Size {
        let rect = self.rect(placement);
        let border = self.border(placement.tile);
        Size::new(rect.right() + border, rect.bottom() + border)
    }

    /// Gives a part its location, and records that as a place of its tile.
    fn set_location(&mut self, sprite: SpriteId, part: usize, location: SpriteLocation) {
        self.locations[sprite][part] = Some(location);
        let copies = &mut self.copies[location.placement.tile];
        if !copies.contains(&location) {
            copies.push(location);
        }
    }

    /// Finds a place that the tile has already, on `page` if one is given.
    fn find_copy(&self, tile: TileId, page: Option<PageId>) -> Option<SpriteLocation> {
        self.copies[tile].iter().copied().find(|copy| page.is_none_or(|page| copy.page == page))
    }

    /// Gives each part the first of its preferred placements that is allowed and still free.
    fn grant(&mut self, preferred: &[PreferredPlacement]) {
        let items = self.sprites.items;
        let area: u64 = items.iter().map(|item| self.options.rules.footprint(0, 0, item.size).size().area()).sum();
        let mut taken = Occupancy::new(area / items.len().max(1) as u64);
        for &PreferredPlacement { sprite, part, location, is_firm, .. } in preferred {
            let SpriteLocation { page, placement } = location;
            let is_placed = self.locations[sprite][part].is_some();
            if is_placed || self.page_of(sprite).is_some_and(|own_page| own_page != page) {
                continue;
            }
            if self.copies[placement.tile].contains(&location) {
                self.set_location(sprite, part, location);
            } else if !is_firm && let Some(copy) = self.find_copy(placement.tile, Some(page)) {
                self.set_location(sprite, part, copy);
            } else if self.is_allowed(location, is_firm) && taken.take(page, self.footprint(placement)) {
                self.set_location(sprite, part, location);
            }
        }
    }

    /// Whether the options allow a location, whatever else is there. Unless it `may_widen` its page, the tile must
    /// also end within the width that the page had.
    fn is_allowed(&self, location: SpriteLocation, may_widen: bool) -> bool {
        let SpriteLocation { page, placement } = location;
        let rules = self.options.rules;
        let rect = self.rect(placement);
        let reach = self.reach(placement);
        let may_start_at = |edge: u32| edge >= self.border(placement.tile) && edge.is_multiple_of(rules.align);
        may_start_at(rect.x)
            && may_start_at(rect.y)
            && reach.fits(rules.largest())
            && (may_widen || self.widths.get(&page).is_none_or(|&width| reach.w <= width))
            && (!placement.rotated || self.sprites.items[placement.tile].may_rotate)
            && (!self.options.single_page || page == PageId(0))
    }

    /// The pages that the locations so far make. A page keeps its width, and is as long as it must be.
    fn pages(&self) -> BTreeMap<PageId, PageLayout> {
        let mut with_pages = Vec::new();
        for location in self.locations.all.iter().flatten() {
            with_pages.push((location.page, location.placement));
        }
        // The reach of each tile includes its border.
        let rules = PageRules { border: 0, ..self.options.rules };
        let mut pages = BTreeMap::new();
        for (page, mut placements) in grouped(with_pages) {
            placements.order_by_key(|placement| (placement.y, placement.x));
            placements.dedup();
            let kept_width = self.widths.get(&page).map_or(0, |&width| width.min(rules.largest().w));
            let mut extent = Size::new(kept_width, 0);
            for &placement in &placements {
                extent = Size::covering([extent, self.reach(placement)]);
            }
            pages.insert(page, PageLayout { size: rules.page_around(extent), placements });
        }
        pages
    }

    /// Returns the layout. Every part must be placed by now.
    fn finish(self) -> KeptLayout {
        let locations = self.locations.map(|location| location.expect("every part is placed"));
        KeptLayout { pages: self.pages(), locations }
    }
}
