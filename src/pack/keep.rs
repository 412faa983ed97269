//! A layout around sprites that stay: wishes are granted in order, and the rest goes into holes or onto new pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::free_space::{FreeSpace, Offer};
use super::occupancy::Occupancy;
use super::{Home, Item, Misfit, PageLayout, Placement, Request, arrange, check, own_pages};
use crate::model::{PageId, Rect, Size, SpriteId, TileId};

/// What this stage knows of an atlas's sprites.
#[derive(Clone, Copy)]
pub(crate) struct Sprites<'a> {
    pub items: &'a [Item],
    /// For each sprite, its tile.
    pub tiles: &'a [TileId],
    /// The frames of each animation, which should share a page.
    pub groups: &'a [Vec<SpriteId>],
}

/// A place that a sprite had, or that it may inherit.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub sprite: SpriteId,
    pub home: Home,
    /// Whether the sprite is unchanged. Any other shares an equal tile if it can, and does not widen a page.
    pub is_firm: bool,
}

pub(crate) struct KeptLayout {
    /// The numbers have gaps where pages were emptied.
    pub pages: BTreeMap<PageId, PageLayout>,
    pub homes: Vec<Home>,
}

/// Given its own homes as firm wishes and its own widths, it returns the same layout again.
pub(crate) fn arrange_around(
    sprites: Sprites,
    wishes: &[Wish],
    widths: &BTreeMap<PageId, u32>,
    request: Request,
) -> Result<KeptLayout, Misfit> {
    let (real_items, items) = (sprites.items, &*own_pages::stand_ins(sprites.items, request)?);
    let (sprites, mut widths) = (Sprites { items, ..sprites }, widths.clone());
    // A page of its own is as wide as its sprite is now.
    for Wish { home, .. } in
        wishes.iter().filter(|wish| !real_items[wish.home.placement.tile].fits_either_way(request.rules.room()))
    {
        widths.remove(&home.page);
    }
    let mut keeper = Keeper {
        sprites,
        request,
        widths,
        homes: vec![None; sprites.tiles.len()],
        copies: vec![Vec::new(); sprites.items.len()],
    };
    keeper.grant(wishes);
    if keeper.homes.contains(&None) {
        let mut spaces = keeper.free_spaces();
        let left_over = keeper.fill_holes(&mut spaces);
        keeper.add_pages(&left_over, &spaces)?;
    }
    let mut layout = keeper.finish();
    let pages: Vec<PageLayout> = layout.pages.values().cloned().collect();
    check::layout(sprites.items, &pages, request.rules).map_err(Misfit::Invalid)?;
    own_pages::enlarge(layout.pages.values_mut(), real_items, request.rules);
    Ok(layout)
}

struct Keeper<'a> {
    sprites: Sprites<'a>,
    request: Request,
    widths: BTreeMap<PageId, u32>,
    /// For each sprite.
    homes: Vec<Option<Home>>,
    /// For each tile, its places so far.
    copies: Vec<Vec<Home>>,
}

/// Sprites without a home that want to share a page.
struct Bundle {
    sprites: Vec<SpriteId>,
    /// Where the other frames of their animation are.
    page: Option<PageId>,
}

type Spaces = BTreeMap<PageId, FreeSpace>;

impl Keeper<'_> {
    fn item(&self, sprite: SpriteId) -> Item {
        self.sprites.items[self.sprites.tiles[sprite]]
    }

    fn rect(&self, placement: Placement) -> Rect {
        Rect::new(placement.x, placement.y, self.sprites.items[placement.tile].size.rotated_if(placement.rotated))
    }

    fn footprint(&self, placement: Placement) -> Rect {
        self.request.rules.footprint(placement.x, placement.y, self.rect(placement).size())
    }

    fn settle(&mut self, sprite: SpriteId, home: Home) {
        self.homes[sprite] = Some(home);
        if !self.copies[home.placement.tile].contains(&home) {
            self.copies[home.placement.tile].push(home);
        }
    }

    /// A place that the sprite's tile has already, on `page` if one is given.
    fn copy(&self, sprite: SpriteId, page: Option<PageId>) -> Option<Home> {
        let copies = &self.copies[self.sprites.tiles[sprite]];
        copies.iter().copied().find(|copy| page.is_none_or(|page| copy.page == page))
    }

    fn grant(&mut self, wishes: &[Wish]) {
        let items = self.sprites.items;
        let area: u64 = items.iter().map(|item| self.request.rules.footprint(0, 0, item.size).size().area()).sum();
        let mut taken = Occupancy::new(area / items.len().max(1) as u64);
        for &Wish { sprite, home, is_firm } in wishes {
            if self.homes[sprite].is_some() {
                continue;
            }
            if self.copies[home.placement.tile].contains(&home) {
                self.settle(sprite, home);
            } else if let Some(copy) = self.copy(sprite, Some(home.page)).filter(|_| !is_firm) {
                self.settle(sprite, copy);
            } else if self.is_allowed(home, is_firm) && taken.take(home.page, self.footprint(home.placement)) {
                self.settle(sprite, home);
            }
        }
    }

    fn is_allowed(&self, Home { page, placement }: Home, may_widen: bool) -> bool {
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
        for home in self.homes.iter().flatten() {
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
        for (sprite, _) in SpriteId::of_each(&self.homes).filter(|(_, home)| home.is_none()) {
            let Item { size, may_rotate } = self.item(sprite);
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
            SpriteId::of_each(&self.homes).filter(|(_, home)| home.is_none()).map(|(sprite, _)| sprite).collect();
        let mut bundles = Vec::new();
        for group in self.sprites.groups {
            let sprites: Vec<SpriteId> = group.iter().copied().filter(|frame| alone.remove(frame)).collect();
            if !sprites.is_empty() {
                bundles.push(Bundle { sprites, page: group.iter().find_map(|&frame| Some(self.homes[frame]?.page)) });
            }
        }
        bundles.extend(alone.into_iter().map(|sprite| Bundle { sprites: vec![sprite], page: None }));
        let largest_first = |&sprite: &SpriteId| (Reverse(self.item(sprite).size.area()), sprite);
        for bundle in &mut bundles {
            bundle.sprites.sort_by_key(largest_first);
        }
        bundles.sort_by_key(|bundle| largest_first(&bundle.sprites[0]));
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
        if page.is_some() && self.place(sprite, page, spaces) {
            return true;
        }
        self.place(sprite, None, spaces)
    }

    /// On `page` or, without one, on the page where it costs least.
    fn place(&mut self, sprite: SpriteId, page: Option<PageId>, spaces: &mut Spaces) -> bool {
        if let Some(copy) = self.copy(sprite, page) {
            self.settle(sprite, copy);
            return true;
        }
        let item = self.item(sprite);
        let candidates = spaces.iter_mut().filter(|(number, _)| page.is_none_or(|page| page == **number));
        let offers = candidates.filter_map(|(&page, space)| Some((space.best_offer(item)?, page, space)));
        let Some((offer, page, space)) = offers.min_by_key(|(offer, page, _)| (offer.cost, *page)) else {
            return false;
        };
        space.accept(offer, item);
        self.settle(sprite, home_at(offer, page, self.sprites.tiles[sprite]));
        true
    }

    /// All of them, or none.
    fn place_together(&mut self, sprites: &[SpriteId], page: PageId, space: &mut FreeSpace) -> bool {
        let mut trial = space.clone();
        let mut homes: BTreeMap<TileId, Home> = BTreeMap::new();
        for &sprite in sprites {
            let (tile, item) = (self.sprites.tiles[sprite], self.item(sprite));
            if let Some(copy) = self.copy(sprite, Some(page)).or(homes.get(&tile).copied()) {
                homes.insert(tile, copy);
                continue;
            }
            let Some(offer) = trial.best_offer(item) else { return false };
            trial.accept(offer, item);
            homes.insert(tile, home_at(offer, page, tile));
        }
        *space = trial;
        for &sprite in sprites {
            self.settle(sprite, homes[&self.sprites.tiles[sprite]]);
        }
        true
    }

    /// Packs the bundles afresh, on pages with the lowest numbers that are free.
    fn add_pages(&mut self, bundles: &[Vec<SpriteId>], used: &Spaces) -> Result<(), Misfit> {
        if bundles.is_empty() {
            return Ok(());
        }
        if self.request.single_page && !used.is_empty() {
            return Err(Misfit::NoRoomAroundKept);
        }
        let all_tiles = self.sprites.tiles;
        // `arrange` sees only these tiles, under numbers of their own.
        let tiles = Vec::from_iter(BTreeSet::from_iter(bundles.iter().flatten().map(|&sprite| all_tiles[sprite])));
        let renumbered = |&sprite: &SpriteId| TileId(tiles.partition_point(|&tile| tile < all_tiles[sprite]));
        let items: Vec<Item> = tiles.iter().map(|&tile| self.sprites.items[tile]).collect();
        let groups: Vec<Vec<TileId>> = bundles.iter().map(|bundle| bundle.iter().map(renumbered).collect()).collect();
        let mut together: Vec<Vec<TileId>> = groups.iter().filter(|group| group.len() > 1).cloned().collect();
        together.sort();
        let pages = arrange(&items, &together, self.request)?;

        let places = super::Places::new(&pages);
        let mut homes = Vec::new();
        for (bundle, group) in bundles.iter().zip(&groups) {
            homes.extend(bundle.iter().copied().zip(places.homes(group)));
        }
        let mut free_numbers = (0..).map(PageId).filter(|page| !used.contains_key(page));
        let mut numbers = BTreeMap::new();
        for page in BTreeSet::from_iter(homes.iter().map(|(_, home)| home.page)) {
            let number = free_numbers.next().expect("the numbers have no end");
            numbers.insert(page, number);
            self.widths.insert(number, pages[page].size.w);
        }
        for (sprite, Home { page, placement }) in homes {
            self.settle(
                sprite,
                Home { page: numbers[&page], placement: Placement { tile: tiles[placement.tile], ..placement } },
            );
        }
        Ok(())
    }

    fn finish(self) -> KeptLayout {
        let pages = self.pages();
        KeptLayout { pages, homes: self.homes.into_iter().map(|home| home.expect("every sprite has a home")).collect() }
    }
}

fn home_at(Offer { x, y, rotated, .. }: Offer, page: PageId, tile: TileId) -> Home {
    Home { page, placement: Placement { tile, x, y, rotated } }
}
