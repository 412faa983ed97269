//! A layout around sprites that stay: wishes are granted in order, and the rest goes into holes or onto new pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::free_space::{FreeSpace, Offer};
use super::occupancy::Occupancy;
use super::{Item, PackError, PageLayout, Placement, Request, SpriteLocation, Sprites, arrange, check, own_pages};
use crate::model::{PageId, Parts, Rect, Size, SpriteId, TileId};

/// A place that a sprite had, or that it may inherit.
#[derive(Clone, Copy)]
pub(crate) struct PreferredPlacement {
    pub sprite: SpriteId,
    pub part: usize,
    pub home: SpriteLocation,
    /// Whether the sprite is unchanged. Any other shares an equal tile if it can, and does not widen a page.
    pub is_firm: bool,
}

pub(crate) struct KeptLayout {
    /// The numbers have gaps where pages were emptied.
    pub pages: BTreeMap<PageId, PageLayout>,
    pub homes: Parts<SpriteLocation>,
}

/// Given its own homes as firm wishes and its own widths, it returns the same layout again.
pub(crate) fn arrange_around(
    sprites: Sprites,
    wishes: &[PreferredPlacement],
    widths: &BTreeMap<PageId, u32>,
    request: Request,
) -> Result<KeptLayout, PackError> {
    let (real_items, items) = (sprites.items, &*own_pages::stand_ins(sprites.items, request)?);
    let (sprites, mut widths) = (Sprites { items, ..sprites }, widths.clone());
    // A page of its own is as wide as its sprite is now.
    for PreferredPlacement { home, .. } in
        wishes.iter().filter(|wish| !real_items[wish.home.placement.tile].fits_either_way(request.rules.room()))
    {
        widths.remove(&home.page);
    }
    let mut keeper = Keeper {
        sprites,
        request,
        widths,
        homes: sprites.tiles.map(|_| None),
        copies: vec![Vec::new(); sprites.items.len()],
    };
    keeper.grant(wishes);
    if keeper.homes.all.contains(&None) {
        let mut spaces = keeper.free_spaces();
        let left_over = keeper.fill_holes(&mut spaces);
        keeper.add_pages(&left_over, &spaces)?;
    }
    let mut layout = keeper.finish();
    let pages: Vec<PageLayout> = layout.pages.values().cloned().collect();
    check::layout(sprites.items, &pages, request.rules).map_err(PackError::Invalid)?;
    own_pages::enlarge(layout.pages.values_mut(), real_items, request.rules);
    Ok(layout)
}

struct Keeper<'a> {
    sprites: Sprites<'a>,
    request: Request,
    widths: BTreeMap<PageId, u32>,
    /// Those of one sprite are all on one page.
    homes: Parts<Option<SpriteLocation>>,
    /// For each tile, its places so far.
    copies: Vec<Vec<SpriteLocation>>,
}

/// Sprites without a home that want to share a page.
struct Bundle {
    sprites: Vec<SpriteId>,
    /// Where the other frames of their animation are.
    page: Option<PageId>,
}

type Spaces = BTreeMap<PageId, FreeSpace>;

impl Keeper<'_> {
    /// The page of those of its parts that have a home.
    fn page_of(&self, sprite: SpriteId) -> Option<PageId> {
        self.homes[sprite].iter().flatten().next().map(|home| home.page)
    }

    /// The parts without a home, each with its tile.
    fn homeless(&self, sprite: SpriteId) -> impl Iterator<Item = (usize, TileId)> {
        self.sprites.tiles[sprite]
            .iter()
            .copied()
            .enumerate()
            .filter(move |&(part, _)| self.homes[sprite][part].is_none())
    }

    fn area(&self, tile: TileId) -> u64 {
        self.sprites.items[tile].size.area()
    }

    fn rect(&self, placement: Placement) -> Rect {
        Rect::new(placement.x, placement.y, self.sprites.items[placement.tile].size.rotated_if(placement.rotated))
    }

    fn footprint(&self, placement: Placement) -> Rect {
        self.request.rules.footprint(placement.x, placement.y, self.rect(placement).size())
    }

    fn settle(&mut self, sprite: SpriteId, part: usize, home: SpriteLocation) {
        self.homes[sprite][part] = Some(home);
        if !self.copies[home.placement.tile].contains(&home) {
            self.copies[home.placement.tile].push(home);
        }
    }

    /// A place that the tile has already, on `page` if one is given.
    fn copy(&self, tile: TileId, page: Option<PageId>) -> Option<SpriteLocation> {
        self.copies[tile].iter().copied().find(|copy| page.is_none_or(|page| copy.page == page))
    }

    fn grant(&mut self, wishes: &[PreferredPlacement]) {
        let items = self.sprites.items;
        let area: u64 = items.iter().map(|item| self.request.rules.footprint(0, 0, item.size).size().area()).sum();
        let mut taken = Occupancy::new(area / items.len().max(1) as u64);
        for &PreferredPlacement { sprite, part, home, is_firm } in wishes {
            if self.homes[sprite][part].is_some() || self.page_of(sprite).is_some_and(|page| page != home.page) {
                continue;
            }
            if self.copies[home.placement.tile].contains(&home) {
                self.settle(sprite, part, home);
            } else if let Some(copy) = self.copy(home.placement.tile, Some(home.page)).filter(|_| !is_firm) {
                self.settle(sprite, part, copy);
            } else if self.is_allowed(home, is_firm) && taken.take(home.page, self.footprint(home.placement)) {
                self.settle(sprite, part, home);
            }
        }
    }

    fn is_allowed(&self, SpriteLocation { page, placement }: SpriteLocation, may_widen: bool) -> bool {
        let (rules, rect) = (self.request.rules, self.rect(placement));
        let reach = Size::new(rect.right() + rules.border, rect.bottom() + rules.border);
        [rect.x, rect.y].iter().all(|&edge| edge >= rules.border && edge.is_multiple_of(rules.align))
            && reach.fits(rules.largest())
            && (may_widen || self.widths.get(&page).is_none_or(|&width| reach.w <= width))
            && (!placement.rotated || self.sprites.items[placement.tile].may_rotate)
            && (!self.request.single_page || page == PageId(0))
    }

    /// The pages that the homes so far make. A page keeps its width, and is as long as it must be.
    fn pages(&self) -> BTreeMap<PageId, PageLayout> {
        let mut placements: BTreeMap<PageId, Vec<Placement>> = BTreeMap::new();
        for home in self.homes.all.iter().flatten() {
            placements.entry(home.page).or_default().push(home.placement);
        }
        let rules = self.request.rules;
        let mut pages = BTreeMap::new();
        for (page, mut placements) in placements {
            placements.sort_unstable_by_key(|placement| (placement.y, placement.x));
            placements.dedup();
            let width = self.widths.get(&page).map_or(0, |&width| width.min(rules.largest().w));
            let corners =
                placements.iter().map(|&one| self.rect(one)).map(|rect| Size::new(rect.right(), rect.bottom()));
            let extent = Size::covering(corners.chain([Size::new(width.saturating_sub(rules.border), 0)]));
            pages.insert(page, PageLayout { size: rules.page_around(extent), placements });
        }
        pages
    }

    fn free_spaces(&self) -> Spaces {
        let mut least = Size::new(u32::MAX, u32::MAX);
        for (&tile, _) in self.sprites.tiles.all.iter().zip(&self.homes.all).filter(|(_, home)| home.is_none()) {
            let Item { size, may_rotate } = self.sprites.items[tile];
            let other_way = size.rotated_if(may_rotate);
            least = Size::new(least.w.min(size.w).min(other_way.w), least.h.min(size.h).min(other_way.h));
        }
        let mut spaces = Spaces::new();
        for (page, layout) in self.pages() {
            let footprints = layout.placements.iter().map(|&placement| self.footprint(placement)).collect();
            spaces.insert(page, FreeSpace::around(footprints, layout.size, least, self.request.rules));
        }
        spaces
    }

    /// The sprites without a home, the largest first.
    fn bundles(&self) -> Vec<Bundle> {
        let mut alone: BTreeSet<SpriteId> =
            self.homes.by_sprite().filter(|(_, homes)| homes.contains(&None)).map(|(sprite, _)| sprite).collect();
        let mut bundles = Vec::new();
        for group in self.sprites.groups {
            let sprites: Vec<SpriteId> = group.iter().copied().filter(|frame| alone.remove(frame)).collect();
            if !sprites.is_empty() {
                bundles.push(Bundle { sprites, page: group.iter().find_map(|&frame| self.page_of(frame)) });
            }
        }
        bundles.extend(alone.into_iter().map(|sprite| Bundle { sprites: vec![sprite], page: None }));
        let largest_first =
            |&sprite: &SpriteId| (Reverse(self.homeless(sprite).map(|(_, tile)| self.area(tile)).sum::<u64>()), sprite);
        for bundle in &mut bundles {
            bundle.sprites.sort_by_cached_key(largest_first);
        }
        bundles.sort_by_cached_key(|bundle| largest_first(&bundle.sprites[0]));
        bundles
    }

    /// Returns the bundles for which the pages have no room.
    fn fill_holes(&mut self, spaces: &mut Spaces) -> Vec<Vec<SpriteId>> {
        let mut left_over = Vec::new();
        for Bundle { mut sprites, page } in self.bundles() {
            if page.is_some() || sprites.len() == 1 || self.request.single_page {
                sprites.retain(|&sprite| !self.place_near(sprite, page, spaces));
            } else if spaces.iter_mut().any(|(&page, space)| self.place_together(&sprites, page, space)) {
                continue;
            }
            if !sprites.is_empty() {
                left_over.push(sprites);
            }
        }
        left_over
    }

    /// A frame that its animation's page has no room for goes where there is some.
    fn place_near(&mut self, sprite: SpriteId, page: Option<PageId>, spaces: &mut Spaces) -> bool {
        if let Some(own) = self.page_of(sprite) {
            if self.place(sprite, Some(own), spaces) {
                return true;
            }
            // Its pieces leave together.
            self.homes[sprite].fill(None);
        }
        (page.is_some() && self.place(sprite, page, spaces)) || self.place(sprite, None, spaces)
    }

    /// On `page` or, without one, on the page where it costs least. Pieces take the first that has room.
    fn place(&mut self, sprite: SpriteId, page: Option<PageId>, spaces: &mut Spaces) -> bool {
        let mut candidates = spaces.iter_mut().filter(|(number, _)| page.is_none_or(|page| page == **number));
        let [tile] = self.sprites.tiles[sprite] else {
            return candidates.any(|(&page, space)| self.place_together(&[sprite], page, space));
        };
        if let Some(copy) = self.copy(tile, page) {
            self.settle(sprite, 0, copy);
            return true;
        }
        let item = self.sprites.items[tile];
        let offers = candidates.filter_map(|(&page, space)| Some((space.best_offer(item)?, page, space)));
        let Some((offer, page, space)) = offers.min_by_key(|(offer, page, _)| (offer.cost, *page)) else {
            return false;
        };
        space.accept(offer, item);
        self.settle(sprite, 0, home_at(offer, page, tile));
        true
    }

    /// All of them, or none.
    fn place_together(&mut self, sprites: &[SpriteId], page: PageId, space: &mut FreeSpace) -> bool {
        let mut parts = Vec::new();
        for &sprite in sprites {
            parts.extend(self.homeless(sprite).map(|(part, tile)| (sprite, part, tile)));
        }
        parts.sort_by_key(|&(.., tile)| Reverse(self.area(tile)));
        let (mut trial, mut homes) = (space.clone(), BTreeMap::new());
        for &(.., tile) in &parts {
            if let Some(copy) = self.copy(tile, Some(page)).or(homes.get(&tile).copied()) {
                homes.insert(tile, copy);
                continue;
            }
            let Some(offer) = trial.best_offer(self.sprites.items[tile]) else { return false };
            trial.accept(offer, self.sprites.items[tile]);
            homes.insert(tile, home_at(offer, page, tile));
        }
        *space = trial;
        parts.into_iter().for_each(|(sprite, part, tile)| self.settle(sprite, part, homes[&tile]));
        true
    }

    /// Packs the bundles afresh, on pages with the lowest numbers that are free.
    fn add_pages(&mut self, bundles: &[Vec<SpriteId>], used: &Spaces) -> Result<(), PackError> {
        if bundles.is_empty() {
            return Ok(());
        }
        if self.request.single_page && !used.is_empty() {
            return Err(PackError::NoRoomAroundKept);
        }
        // `arrange` sees only these sprites and their tiles, under numbers of their own.
        let (all_tiles, sprites) = (self.sprites.tiles, Vec::from_iter(BTreeSet::from_iter(bundles.concat())));
        let tiles = Vec::from_iter(BTreeSet::from_iter(sprites.iter().flat_map(|&sprite| &all_tiles[sprite]).copied()));
        let mut parts = Parts::default();
        for &sprite in &sprites {
            parts.push(all_tiles[sprite].iter().map(|own| TileId(tiles.partition_point(|tile| tile < own))));
        }
        let renumbered = |own: &SpriteId| SpriteId(sprites.partition_point(|sprite| sprite < own));
        let together = bundles.iter().filter(|bundle| bundle.len() > 1);
        let mut groups = Vec::from_iter(together.map(|bundle| Vec::from_iter(bundle.iter().map(renumbered))));
        groups.sort();
        let items = Vec::from_iter(tiles.iter().map(|&tile| self.sprites.items[tile]));
        let few = Sprites { items: &items, tiles: &parts, groups: &groups };
        let pages = arrange(&items, &few.tile_groups(), self.request)?;
        let homes = few.homes(&pages).map_err(|misfit| match misfit {
            PackError::Split(split) => PackError::Split(split.into_iter().map(|sprite| sprites[sprite]).collect()),
            other => other,
        })?;

        let mut free_numbers = (0..).map(PageId).filter(|page| !used.contains_key(page));
        let mut numbers = BTreeMap::new();
        for page in BTreeSet::from_iter(homes.all.iter().map(|home| home.page)) {
            let number = free_numbers.next().expect("the numbers have no end");
            numbers.insert(page, number);
            self.widths.insert(number, pages[page].size.w);
        }
        for (sprite, homes) in homes.by_sprite() {
            for (part, &SpriteLocation { page, placement }) in homes.iter().enumerate() {
                let placement = Placement { tile: tiles[placement.tile], ..placement };
                self.settle(sprites[sprite], part, SpriteLocation { page: numbers[&page], placement });
            }
        }
        Ok(())
    }

    fn finish(self) -> KeptLayout {
        KeptLayout { pages: self.pages(), homes: self.homes.map(|home| home.expect("every sprite has a home")) }
    }
}

fn home_at(Offer { x, y, rotated, .. }: Offer, page: PageId, tile: TileId) -> SpriteLocation {
    SpriteLocation { page, placement: Placement { tile, x, y, rotated } }
}
