//! Packs bare rectangles, which have no pixels and no names.

use super::packing::{pack_options_of, page_fault};
use crate::config::Options;
use crate::model::{Diagnostic, Error, ErrorKind, Result, Size, diagnostic, setting};
use crate::pack::{self, Item, PackError, PageLayout};
use crate::support::limits;

/// Places rectangles of these sizes. The tile of a placement is the index of its size.
pub(crate) fn pack_rects(sizes: &[Size], options: &Options) -> Result<Vec<PageLayout>> {
    let pack_options = pack_options_of(options, options.padding, options.border);
    let too_large = |index: usize| -> Diagnostic {
        let cause =
            format!("rectangle {index} is {}, but a page has room for {}", sizes[index], pack_options.rules.room());
        diagnostic!(SpriteTooLarge, "{cause}; raise {}, or make it smaller", setting("max-size"))
    };
    if sizes.len() > limits::SPRITES {
        let fault =
            diagnostic!(PastLimit, "there are more than the limit of {} rectangles; split them", limits::SPRITES);
        return Err(Error::new(ErrorKind::Input, fault));
    }
    if let Some(index) = sizes.iter().position(|size| size.w.max(size.h) > limits::PAGE_SIDE) {
        return Err(Error::new(ErrorKind::DoesNotFit, too_large(index)));
    }
    if sizes.is_empty() {
        return Ok(Vec::new());
    }

    // An empty rectangle, such as the glyph of a space, still gets a place of its own.
    let item = |size: &Size| Item {
        size: Size::new(size.w.max(1), size.h.max(1)),
        may_rotate: options.rotate,
        ..Item::default()
    };
    let items: Vec<Item> = sizes.iter().map(item).collect();
    pack::arrange(&items, &[], pack_options).map_err(|error| {
        let faults = match error {
            PackError::TooLarge(tiles) => tiles.iter().map(|tile| too_large(tile.0)).collect(),
            other => vec![page_fault(other, "the rectangles", pack_options.rules.largest())],
        };
        Error::listing(ErrorKind::DoesNotFit, faults)
    })
}
