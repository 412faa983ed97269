//! The packing stage, which turns the sizes of tiles into places on pages. It sees no pixels, names or paths.
//!
//! [`arrange`] makes a fresh layout: `kinds` parts the tiles by the kind of page that they need, `strategy` decides what
//! to try, `paging` spreads the tiles over pages, and `fit` packs one page with the chosen algorithm. [`arrange_around`]
//! adds to a layout that is kept. Both end with `check`.

mod bundles;
mod cell;
mod check;
mod fit;
mod fit_index;
mod free_space;
mod grid;
mod guillotine;
mod keep;
mod kinds;
mod occupancy;
mod oversize;
mod page_rules;
mod paging;
mod places;
mod pot_split;
mod search;
mod shelves;
mod size_classes;
mod size_needed;
mod skyline;
mod sprites;
mod strategy;
mod strips;
#[cfg(test)]
mod tests;

pub(crate) use keep::{PreferredPlacement, arrange_around};
pub(crate) use occupancy::Occupancy;
pub(crate) use page_rules::PageRules;
use places::Places;
pub(crate) use sprites::SpriteItems;

use crate::model::{Algorithm, Diagnostic, Effort, PageId, PageKind, Size, SpriteId, TileId};
use crate::support::limits;
use size_needed::size_needed;

/// The size that no page exceeds, whatever the options.
const LARGEST_PAGE: Size = Size::new(limits::PAGE_SIDE, limits::PAGE_SIDE);

/// What this stage knows of a tile. A list of items is indexed by [`TileId`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Item {
    /// The size of the tile, or that of its page if it has one to itself.
    pub size: Size,
    pub may_rotate: bool,
    pub page_kind: PageKind,
    /// The distance that it needs from the page's edge, even if the rules ask for less.
    pub border: u32,
}

impl Item {
    /// Whether the item fits `room` upright, or rotated if it may rotate.
    fn fits_either_way(&self, room: Size) -> bool {
        self.size.fits(room) || self.fits_rotated(room)
    }

    /// Whether the item may rotate, and fits `room` after a quarter turn.
    fn fits_rotated(&self, room: Size) -> bool {
        self.may_rotate && self.size.rotated_if(true).fits(room)
    }
}

/// The options that decide how items are packed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackOptions {
    pub rules: PageRules,
    pub algorithm: Algorithm,
    pub effort: Effort,
    /// Whether packing fails if the items need a second page.
    pub single_page: bool,
    /// Whether a largely empty power-of-two page is split into smaller ones.
    pub pot_split: bool,
    /// Whether an item that is larger than a page gets one to itself.
    pub allows_oversize: bool,
    /// Whether the page's file gets smaller if neighbours in name order lie side by side, which is then worth some area.
    pub neighbours_are_alike: bool,
}

/// The position of a tile's top left corner on a page. It is in pixels, except that the algorithms work in units of the
/// alignment until `Fitter::to_page` converts their result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub tile: TileId,
    pub x: u32,
    pub y: u32,
    /// Whether the tile lies on its side.
    pub rotated: bool,
}

/// The size of one page, and the tiles on it.
#[derive(Clone, Debug)]
pub(crate) struct PageLayout {
    pub size: Size,
    pub placements: Vec<Placement>,
}

/// Where a sprite or a piece is. A tile may be in several places, so this says which of them the sprite shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpriteLocation {
    pub page: PageId,
    pub placement: Placement,
}

/// Why there is no layout.
#[derive(Debug)]
pub(crate) enum PackError {
    /// These tiles, in ascending order, are larger than the room on a page.
    TooLarge(Vec<TileId>),
    /// A single page was asked for, and is not enough. The size is a `max-size` that would do, if the limit allows one.
    NeedsLargerPage(Option<Size>),
    /// A single page was asked for, and is not enough unless kept sprites move.
    NoRoomAroundKept,
    /// A single page was asked for, and this tile needs one apart from the others.
    NeedsPageApart(TileId),
    /// There are more items than the guillotine algorithm's limit.
    TooManyForGuillotine,
    /// No page holds all the pieces of these sprites.
    Split(Vec<SpriteId>),
    /// The layout failed its check, which is a bug in this stage.
    Invalid(Diagnostic),
}

/// Places every item. The tiles of a group share a page whenever they fit on one; a tile that several groups
/// hold is repeated on more than one page where nothing else achieves that.
pub(crate) fn arrange(
    items: &[Item],
    groups: &[Vec<TileId>],
    options: PackOptions,
) -> Result<Vec<PageLayout>, PackError> {
    if items.iter().all(|item| item.page_kind == PageKind::ORDINARY) {
        return arrange_one_kind(items, groups, options);
    }
    kinds::arrange(items, groups, options)
}

/// As [`arrange`], for items that may all share pages.
fn arrange_one_kind(
    real_items: &[Item],
    groups: &[Vec<TileId>],
    options: PackOptions,
) -> Result<Vec<PageLayout>, PackError> {
    let options = PackOptions { rules: options.rules.with_border_for(real_items), ..options };
    let items = &*oversize::stand_ins(real_items, options)?;
    if options.algorithm == Algorithm::Guillotine && items.len() > limits::GUILLOTINE_SPRITES {
        return Err(PackError::TooManyForGuillotine);
    }
    let Some(mut pages) = strategy::best_pages(items, groups, options) else {
        return Err(PackError::NeedsLargerPage(size_needed(items, options)));
    };
    check::layout(items, &pages, options.rules).map_err(PackError::Invalid)?;
    oversize::enlarge(&mut pages, real_items, options.rules);
    Ok(pages)
}
