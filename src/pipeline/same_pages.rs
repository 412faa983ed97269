//! Keeps each sprite on the page that a format's shared files record, where there is no kept layout to do so.
//!
//! Only the page matters to the engine. So each page is packed afresh with the sprites that it had, and new sprites go
//! where there is room.

use std::collections::BTreeMap;

use super::layout::{Layout, LayoutInput};
use crate::export::{RecordedPlace, RecordedPlaces};
use crate::model::{PageId, PageKind, SpriteId, TileId};
use crate::pack::{self, PackError, PackOptions, Placement, PreferredPlacement, SpriteLocation};
use crate::support::sorting::distinct;

/// Sprites with the places that they had.
type Places = Vec<(SpriteId, RecordedPlace)>;

/// Returns the `fresh` layout if no sprite changes its page in it, and else one in which as few as possible do.
pub(super) fn lay_out(input: &LayoutInput, fresh: Layout, recorded: &RecordedPlaces) -> Result<Layout, PackError> {
    let mut places = Places::new();
    for (sprite, source) in SpriteId::of_each(input.sources) {
        places.extend(recorded.find(source.name(), source.stem()).map(|place| (sprite, place)));
    }
    if count_moved(&fresh, &places) == 0 {
        return Ok(fresh);
    }
    // The next run starts from the places that this one gives. Doing that now too makes both write the same files.
    let places = places_in(&page_by_page(input, &places)?);
    if count_moved(&fresh, &places) == 0 { Ok(fresh) } else { page_by_page(input, &places) }
}

/// Packs each page's sprites by themselves, and then puts the remaining sprites around them.
///
/// Where a page's sprites do not fit it afresh, either they keep their positions, or those stay that a fresh packing
/// puts on its fullest page. The way that moves fewer sprites wins.
fn page_by_page(input: &LayoutInput, places: &Places) -> Result<Layout, PackError> {
    let mut by_page: BTreeMap<PageId, Places> = BTreeMap::new();
    for &(sprite, place) in places {
        by_page.entry(place.page).or_default().push((sprite, place));
    }
    let mut with_old_positions = Vec::new();
    let mut all_afresh = Vec::new();
    for of_page in by_page.values() {
        let afresh = packed_afresh(input, of_page)?;
        if afresh.len() == of_page.len() {
            with_old_positions.extend_from_slice(&afresh);
        } else {
            with_old_positions.extend(at_old_positions(input, of_page));
        }
        all_afresh.extend(afresh);
    }

    let items = input.items();
    let options = input.pack_options();
    let around = |preferred: &[PreferredPlacement]| {
        let kept = pack::arrange_around(input.sprites(&items), preferred, &BTreeMap::new(), options)?;
        Ok(Layout::new(kept.pages, kept.locations, options.rules.gap))
    };
    let layout = around(&with_old_positions)?;
    let moved = count_moved(&layout, places);
    if moved == 0 {
        return Ok(layout);
    }
    let other = around(&all_afresh)?;
    Ok(if count_moved(&other, places) < moved { other } else { layout })
}

/// New positions for as many of one page's sprites as fit it.
fn packed_afresh(input: &LayoutInput, of_page: &Places) -> Result<Vec<PreferredPlacement>, PackError> {
    let tile_of = |sprite: SpriteId| input.tiles.of_sprite[sprite][0];
    let tiles: Vec<TileId> = distinct(of_page.iter().map(|&(sprite, _)| tile_of(sprite)));
    let all_items = input.items();
    let items: Vec<_> = tiles.iter().map(|&tile| all_items[tile]).collect();
    let pages = pack::arrange(&items, &[], PackOptions { pot_split: false, ..input.pack_options() })?;

    let fullest = pages.iter().max_by_key(|page| page.placements.len());
    let mut by_tile = BTreeMap::new();
    for &placement in fullest.iter().flat_map(|page| &page.placements) {
        let tile = tiles[placement.tile];
        by_tile.insert(tile, Placement { tile, ..placement });
    }
    let mut preferred = Vec::new();
    for &(sprite, place) in of_page {
        preferred.extend(by_tile.get(&tile_of(sprite)).map(|&placement| firmly(sprite, place.page, placement)));
    }
    Ok(preferred)
}

/// The positions that one page's sprites had, moved together to the first corner that the page allows.
fn at_old_positions(input: &LayoutInput, of_page: &Places) -> Vec<PreferredPlacement> {
    let rules = input.pack_options().rules;
    let start = rules.border.next_multiple_of(rules.align);
    let left = of_page.iter().map(|(_, place)| place.x).min().unwrap_or(0);
    let top = of_page.iter().map(|(_, place)| place.y).min().unwrap_or(0);
    let mut preferred = Vec::new();
    for &(sprite, RecordedPlace { page, x, y }) in of_page {
        let tile = input.tiles.of_sprite[sprite][0];
        let placement = Placement { tile, x: x - left + start, y: y - top + start, rotated: false };
        preferred.push(firmly(sprite, page, placement));
    }
    preferred
}

/// The request that a whole sprite gets this very place. No kind of page is recorded, so the sprites decide it.
fn firmly(sprite: SpriteId, page: PageId, placement: Placement) -> PreferredPlacement {
    let location = SpriteLocation { page, placement };
    PreferredPlacement { sprite, part: 0, location, page_kind: PageKind::ORDINARY, is_firm: true }
}

/// The place of every sprite in a layout.
fn places_in(layout: &Layout) -> Places {
    let mut places = Places::new();
    for (sprite, locations) in layout.locations.by_sprite() {
        let SpriteLocation { page, placement } = locations[0];
        places.push((sprite, RecordedPlace { page: layout.numbers[page], x: placement.x, y: placement.y }));
    }
    places
}

/// How many sprites the layout has on another page than `places` do.
fn count_moved(layout: &Layout, places: &Places) -> usize {
    places.iter().filter(|&&(sprite, place)| layout.numbers[layout.locations[sprite][0].page] != place.page).count()
}
