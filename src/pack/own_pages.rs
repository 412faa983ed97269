//! Items that are larger than a page. Each is packed as one that just fills a page, and that page is enlarged afterwards.

use std::borrow::Cow;

use super::{Item, PackError, PageLayout, PageRules, Request};
use crate::model::{Size, TileId};
use crate::support::limits;

/// Fails with the items that no page is allowed to hold.
pub(super) fn stand_ins(items: &[Item], request: Request) -> Result<Cow<'_, [Item]>, PackError> {
    let room = request.rules.room();
    let utmost = PageRules { max: Size::new(limits::PAGE_SIDE, limits::PAGE_SIDE), ..request.rules }.room();
    let (mut stand_ins, mut too_large) = (Cow::Borrowed(items), Vec::new());
    for (tile, item) in TileId::of_each(items).filter(|(_, item)| !item.fits_either_way(room)) {
        if request.own_pages && room.area() > 0 && item.size.fits(utmost) {
            stand_ins.to_mut()[tile] = Item { size: room, may_rotate: false };
        } else {
            too_large.push(tile);
        }
    }
    if too_large.is_empty() { Ok(stand_ins) } else { Err(PackError::TooLarge(too_large)) }
}

pub(super) fn enlarge<'a>(pages: impl IntoIterator<Item = &'a mut PageLayout>, items: &[Item], rules: PageRules) {
    for page in pages {
        if let [only] = page.placements[..]
            && !items[only.tile].fits_either_way(rules.room())
        {
            let size = items[only.tile].size;
            page.size = rules.page_around(Size::new(only.x + size.w, only.y + size.h));
        }
    }
}
