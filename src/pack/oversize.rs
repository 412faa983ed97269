//! Gives a page of its own to each item that is larger than a page.
//!
//! Such an item is packed as a stand-in that just fills a page, so that the algorithms need not know of it. That page
//! is enlarged afterwards.

use std::borrow::Cow;

use super::{Item, LARGEST_PAGE, PackError, PackOptions, PageLayout, PageRules};
use crate::model::{Size, TileId};

/// Returns the items, with a stand-in for each that is larger than a page. It fails with the items that no page is
/// allowed to hold.
pub(super) fn stand_ins(items: &[Item], options: PackOptions) -> Result<Cow<'_, [Item]>, PackError> {
    let room = options.rules.room();
    let own_page_rules = PageRules { max: LARGEST_PAGE, ..options.rules };
    let own_page_room = own_page_rules.room();
    let mut stand_ins = Cow::Borrowed(items);
    let mut too_large = Vec::new();
    for (tile, item) in TileId::of_each(items) {
        if item.fits_either_way(room) {
            continue;
        }
        if options.allows_oversize && room.area() > 0 && item.size.fits(own_page_room) {
            stand_ins.to_mut()[tile] = Item { size: room, may_rotate: false, border: options.rules.border, ..*item };
        } else {
            too_large.push(tile);
        }
    }
    if too_large.is_empty() { Ok(stand_ins) } else { Err(PackError::TooLarge(too_large)) }
}

/// Resizes each page that holds a stand-in, so that the real item in `items` fits it.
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
