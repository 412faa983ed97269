//! Sizes to placements. This stage sees no pixels, names or paths.

mod cell;
mod check;
mod fit;
mod fit_index;
mod free_space;
mod grid;
mod guillotine;
mod keep;
mod occupancy;
mod own_pages;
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

pub(crate) use keep::{PreferredPlacement, arrange_around};
pub(crate) use occupancy::Occupancy;
pub(crate) use page_rules::PageRules;
use places::Places;
pub(crate) use sprites::Sprites;

use crate::model::{Algorithm, Diagnostic, Effort, PageId, Size, SpriteId, TileId};
use crate::support::limits;
use size_needed::size_needed;

/// What this stage knows of a tile. A list of items is indexed by [`TileId`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub size: Size,
    pub may_rotate: bool,
}

impl Item {
    fn fits_either_way(&self, room: Size) -> bool {
        self.size.fits(room) || self.fits_rotated(room)
    }

    fn fits_rotated(&self, room: Size) -> bool {
        self.may_rotate && self.size.rotated_if(true).fits(room)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub rules: PageRules,
    pub algorithm: Algorithm,
    pub effort: Effort,
    pub single_page: bool,
    pub pot_split: bool,
    /// Whether an item that is larger than a page gets one to itself.
    pub own_pages: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub tile: TileId,
    pub x: u32,
    pub y: u32,
    pub rotated: bool,
}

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
    /// One page is not enough. A page of this size is, if the limit allows one.
    NeedsLargerPage(Option<Size>),
    /// One page is not enough unless kept sprites move.
    NoRoomAroundKept,
    TooManyForGuillotine,
    /// No page holds all the pieces of these sprites.
    Split(Vec<SpriteId>),
    /// The layout failed its own check.
    Invalid(Diagnostic),
}

/// Places every item. The tiles of a group share a page whenever they fit on one; a tile that several groups
/// hold is repeated on more than one page where nothing else achieves that.
pub(crate) fn arrange(
    real_items: &[Item],
    groups: &[Vec<TileId>],
    request: Request,
) -> Result<Vec<PageLayout>, PackError> {
    let items = &*own_pages::stand_ins(real_items, request)?;
    if request.algorithm == Algorithm::Guillotine && items.len() > limits::GUILLOTINE_SPRITES {
        return Err(PackError::TooManyForGuillotine);
    }
    let Some(mut pages) = strategy::best_pages(items, groups, request) else {
        return Err(PackError::NeedsLargerPage(size_needed(items, request)));
    };
    check::layout(items, &pages, request.rules).map_err(PackError::Invalid)?;
    own_pages::enlarge(&mut pages, real_items, request.rules);
    Ok(pages)
}
