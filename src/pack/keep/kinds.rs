//! Keeps a layout whose pages are of several kinds. Each kind is laid out by itself, on the pages that it had.

use std::collections::{BTreeMap, BTreeSet};

use super::subset::Subset;
use super::{KeptLayout, PreferredPlacement, around_one_kind};
use crate::model::{PageId, PageKind, Parts, SpriteId};
use crate::pack::{PackError, PackOptions, PageLayout, Placement, SpriteItems, SpriteLocation, kinds};
use crate::support::sorting::distinct;

/// Places every sprite on a page of its kind. A place on a page of another kind is not granted.
pub(super) fn arrange_around(
    sprites: SpriteItems,
    preferred: &[PreferredPlacement],
    widths: &BTreeMap<PageId, u32>,
    options: PackOptions,
) -> Result<KeptLayout, PackError> {
    kinds::check(sprites.items, options)?;
    let page_kinds = page_kinds(sprites, preferred);
    let mut merged = Merged {
        sprites,
        numbers: page_kinds.keys().copied().collect(),
        pages: BTreeMap::new(),
        locations: sprites.tiles.map(|_| None),
    };
    for kind in distinct(sprites.items.iter().map(|item| item.page_kind)) {
        let mut of_kind = preferred.to_vec();
        of_kind.retain(|wanted| kind_of(sprites, wanted.sprite) == kind);
        of_kind.retain(|wanted| page_kinds.get(&wanted.location.page) == Some(&kind));
        if options.single_page {
            merged.numbers.clear();
            of_kind.retain(|wanted| wanted.location.page == PageId(0));
        }
        if kind.is_own {
            merged.add_own_pages(kind, &of_kind);
        } else {
            merged.add_shared_pages(kind, of_kind, widths, options)?;
        }
    }
    let locations = merged.locations.map(|location| location.expect("every kind is placed"));
    Ok(KeptLayout { pages: merged.pages, locations })
}

/// The kind of page that a sprite needs, which is the same for all its pieces.
fn kind_of(sprites: SpriteItems, sprite: SpriteId) -> PageKind {
    sprites.items[sprites.tiles[sprite][0]].page_kind
}

/// The kind of each page that stays.
///
/// A page keeps its kind while any of its sprites needs that. If all have gained an exception, it changes with them.
/// If all have lost theirs, it goes, and they join the other sprites.
fn page_kinds(sprites: SpriteItems, preferred: &[PreferredPlacement]) -> BTreeMap<PageId, PageKind> {
    // For each page, whether its best kind so far is a change, and that kind. The least is the best.
    let mut best: BTreeMap<PageId, (bool, PageKind)> = BTreeMap::new();
    for &PreferredPlacement { sprite, location, page_kind: old_kind, .. } in preferred {
        let kind = kind_of(sprites, sprite);
        if kind == old_kind || kind.is_own || old_kind == PageKind::ORDINARY {
            let candidate = (kind != old_kind, kind);
            best.entry(location.page).and_modify(|other| *other = candidate.min(*other)).or_insert(candidate);
        }
    }
    best.into_iter().map(|(page, (_, kind))| (page, kind)).collect()
}

/// The layouts of the kinds so far, as one.
struct Merged<'a> {
    sprites: SpriteItems<'a>,
    /// The numbers that pages have, or are going to keep.
    numbers: BTreeSet<PageId>,
    pages: BTreeMap<PageId, PageLayout>,
    locations: Parts<Option<SpriteLocation>>,
}

impl Merged<'_> {
    fn sprites_of(&self, kind: PageKind) -> Vec<SpriteId> {
        let all = self.sprites.tiles.by_sprite().map(|(sprite, _)| sprite);
        all.filter(|&sprite| kind_of(self.sprites, sprite) == kind).collect()
    }

    /// Lays out the sprites of a kind whose pages hold many. `preferred` has only places on such pages.
    fn add_shared_pages(
        &mut self,
        kind: PageKind,
        mut preferred: Vec<PreferredPlacement>,
        widths: &BTreeMap<PageId, u32>,
        options: PackOptions,
    ) -> Result<(), PackError> {
        let mut groups: Vec<Vec<SpriteId>> = self.sprites_of(kind).into_iter().map(|sprite| vec![sprite]).collect();
        for frames in self.sprites.groups {
            groups.push(frames.iter().copied().filter(|&frame| kind_of(self.sprites, frame) == kind).collect());
        }
        let subset = Subset::new(self.sprites, &groups);
        let mut reserved = self.numbers.clone();
        for PreferredPlacement { sprite, location, .. } in &mut preferred {
            reserved.remove(&location.page);
            *sprite = subset.sprite_id(*sprite);
            location.placement.tile = subset.tile_id(location.placement.tile);
        }

        let kept = around_one_kind(subset.sprites(), &preferred, widths, &reserved, options);
        let kept = kept.map_err(|error| subset.with_atlas_ids(error))?;

        let in_atlas = |placement: Placement| Placement { tile: subset.atlas_tiles[placement.tile], ..placement };
        for (sprite, of_parts) in kept.locations.by_sprite() {
            for (slot, location) in self.locations[subset.atlas_sprites[sprite]].iter_mut().zip(of_parts) {
                *slot = Some(SpriteLocation { page: location.page, placement: in_atlas(location.placement) });
            }
        }
        self.numbers = reserved;
        for (number, PageLayout { size, placements }) in kept.pages {
            self.numbers.insert(number);
            self.pages.insert(number, PageLayout { size, placements: placements.into_iter().map(in_atlas).collect() });
        }
        Ok(())
    }

    /// Gives each sprite of a kind that shares no page the page that it had, or that of an equal sprite, or a new one.
    fn add_own_pages(&mut self, kind: PageKind, preferred: &[PreferredPlacement]) {
        let mut page_by_tile = BTreeMap::new();
        for &PreferredPlacement { sprite, location: SpriteLocation { page, placement }, .. } in preferred {
            let is_free = self.pages.get(&page).is_none_or(|layout| layout.placements[0].tile == placement.tile);
            if is_free && self.locations[sprite][0].is_none() {
                self.put_alone(sprite, page);
                page_by_tile.entry(placement.tile).or_insert(page);
            }
        }
        let mut next = PageId(0);
        for sprite in self.sprites_of(kind) {
            if self.locations[sprite][0].is_none() {
                while self.numbers.contains(&next) {
                    next.0 += 1;
                }
                let page = *page_by_tile.entry(self.sprites.tiles[sprite][0]).or_insert(next);
                self.put_alone(sprite, page);
            }
        }
    }

    /// Makes `page` the own page of a sprite.
    fn put_alone(&mut self, sprite: SpriteId, page: PageId) {
        let tile = self.sprites.tiles[sprite][0];
        let layout = kinds::own_page(tile, self.sprites.items[tile]);
        self.locations[sprite][0] = Some(SpriteLocation { page, placement: layout.placements[0] });
        self.numbers.insert(page);
        self.pages.insert(page, layout);
    }
}
