//! Makes a fresh layout of items that need different kinds of pages. Each kind is packed by itself.

use super::{Item, LARGEST_PAGE, PackError, PackOptions, PageLayout, Placement, arrange_one_kind};
use crate::model::{PageKind, TileId};
use crate::support::sorting::grouped;

/// Places every item on a page of its kind. A group is kept together within each kind.
pub(super) fn arrange(
    items: &[Item],
    groups: &[Vec<TileId>],
    options: PackOptions,
) -> Result<Vec<PageLayout>, PackError> {
    check(items, options)?;
    let mut with_kinds: Vec<(PageKind, TileId)> = Vec::new();
    for (tile, item) in TileId::of_each(items) {
        with_kinds.push((item.page_kind, tile));
    }
    let mut pages = Vec::new();
    for (kind, tiles) in grouped(with_kinds) {
        if kind.is_own {
            pages.extend(tiles.into_iter().map(|tile| own_page(tile, items[tile])));
        } else {
            pages.extend(arrange_some(&tiles, items, groups, options)?);
        }
    }
    Ok(pages)
}

/// Fails if an item's own page would be past the limit, or if the kinds rule out the single page that is asked for.
pub(super) fn check(items: &[Item], options: PackOptions) -> Result<(), PackError> {
    let too_large = TileId::of_each(items).filter(|(_, item)| item.page_kind.is_own && !item.size.fits(LARGEST_PAGE));
    let too_large: Vec<TileId> = too_large.map(|(tile, _)| tile).collect();
    if !too_large.is_empty() {
        return Err(PackError::TooLarge(too_large));
    }
    if options.single_page
        && items.len() > 1
        && let Some((tile, Item { page_kind, .. })) = TileId::of_each(items).max_by_key(|(_, item)| item.page_kind)
        && (page_kind.is_own || items.iter().any(|item| item.page_kind != *page_kind))
    {
        return Err(PackError::NeedsPageApart(tile));
    }
    Ok(())
}

/// The page of an item that has one to itself.
pub(super) fn own_page(tile: TileId, item: Item) -> PageLayout {
    PageLayout { size: item.size, placements: vec![Placement { tile, x: 0, y: 0, rotated: false }] }
}

/// Places only these `tiles`, which are in ascending order. They are numbered anew for that, and then back.
fn arrange_some(
    tiles: &[TileId],
    items: &[Item],
    groups: &[Vec<TileId>],
    options: PackOptions,
) -> Result<Vec<PageLayout>, PackError> {
    let new_id = |tile: &TileId| tiles.binary_search(tile).ok().map(TileId);
    let some_items: Vec<Item> = tiles.iter().map(|&tile| items[tile]).collect();
    let mut some_groups: Vec<Vec<TileId>> =
        groups.iter().map(|group| group.iter().filter_map(new_id).collect()).collect();
    some_groups.retain(|group| !group.is_empty());

    let mut pages = arrange_one_kind(&some_items, &some_groups, options).map_err(|error| match error {
        PackError::TooLarge(large) => PackError::TooLarge(large.into_iter().map(|tile| tiles[tile]).collect()),
        other => other,
    })?;
    for placement in pages.iter_mut().flat_map(|page| &mut page.placements) {
        placement.tile = tiles[placement.tile];
    }
    Ok(pages)
}
