//! The check that every layout passes before a pixel is drawn. It shares no arithmetic with the algorithms.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Item, PageLayout, PageRules};
use crate::model::{Diagnostic, Rect, Size, diagnostic};

/// Fails unless every page has an allowed size, and every item has an allowed place that keeps its gap from the others.
pub(super) fn layout(items: &[Item], pages: &[PageLayout], rules: PageRules) -> Result<(), Diagnostic> {
    let mut is_placed = vec![false; items.len()];
    for page in pages {
        if !is_allowed_size(page.size, rules) {
            return Err(diagnostic!(Internal, "a page of {} breaks the rules for its size", page.size));
        }
        let mut rects = Vec::with_capacity(page.placements.len());
        for placement in &page.placements {
            let item = items[placement.tile];
            let rect = Rect::new(placement.x, placement.y, item.size.rotated_if(placement.rotated));
            if !is_allowed_place(rect, page.size, rules.with_border_for(&[item]))
                || (placement.rotated && !item.may_rotate)
            {
                return Err(diagnostic!(Internal, "the sprite at {},{} is out of place", rect.x, rect.y));
            }
            is_placed[placement.tile] = true;
            rects.push(Rect { w: rect.w + rules.gap, h: rect.h + rules.gap, ..rect });
        }
        if let Some(rect) = first_overlap(rects) {
            return Err(diagnostic!(Internal, "the sprite at {},{} is too close to another", rect.x, rect.y));
        }
    }
    if is_placed.contains(&false) {
        return Err(diagnostic!(Internal, "a sprite has no place"));
    }
    Ok(())
}

fn is_allowed_size(page: Size, rules: PageRules) -> bool {
    let Size { w, h } = page;
    page.fits(rules.max) && is_allowed_side(w, rules) && is_allowed_side(h, rules) && (!rules.square || w == h)
}

fn is_allowed_side(side: u32, rules: PageRules) -> bool {
    side.is_multiple_of(rules.side_multiple) && (!rules.pot || side.is_power_of_two())
}

/// Whether a rectangle is aligned, and lies within the page's border.
fn is_allowed_place(rect: Rect, page: Size, rules: PageRules) -> bool {
    let far_corner = Size::new(rect.right() + rules.border, rect.bottom() + rules.border);
    let is_inside = rect.x.min(rect.y) >= rules.border && far_corner.fits(page);
    is_inside && rect.x.is_multiple_of(rules.align) && rect.y.is_multiple_of(rules.align)
}

/// Finds a rectangle that overlaps another. It sweeps a line down the page, and compares each rectangle only with those
/// that the line crosses.
fn first_overlap(mut rects: Vec<Rect>) -> Option<Rect> {
    rects.sort_unstable_by_key(|rect| rect.y);
    // The left and right edges of the rectangles that the line crosses.
    let mut right_by_left = BTreeMap::new();
    // The bottom and left edges of the same rectangles, with the one that ends first on top.
    let mut endings = BinaryHeap::new();
    for rect in rects {
        while let Some(&Reverse((bottom, left))) = endings.peek()
            && bottom <= rect.y
        {
            right_by_left.remove(&left);
            endings.pop();
        }
        let nearest = right_by_left.range(..rect.right()).next_back();
        if nearest.is_some_and(|(_, &right)| right > rect.x) {
            return Some(rect);
        }
        right_by_left.insert(rect.x, rect.right());
        endings.push(Reverse((rect.bottom(), rect.x)));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::TileId;
    use crate::pack::Placement;

    /// Checks two items of 10x10 at these corners of a square page.
    fn verdict(side: u32, corners: &[(u32, u32)]) -> Result<(), Diagnostic> {
        let rules = PageRules {
            max: Size::new(32, 32),
            gap: 2,
            border: 1,
            align: 1,
            side_multiple: 1,
            pot: false,
            square: false,
        };
        let items = [Item { size: Size::new(10, 10), ..Item::default() }; 2];
        let placements = TileId::of_each(corners).map(|(tile, &(x, y))| Placement { tile, x, y, rotated: false });
        layout(&items, &[PageLayout { size: Size::new(side, side), placements: placements.collect() }], rules)
    }

    #[test]
    fn each_kind_of_bad_layout_is_caught() {
        assert_eq!(verdict(24, &[(1, 1), (13, 1)]), Ok(()));
        assert_eq!(verdict(24, &[(1, 1), (1, 13)]), Ok(()));
        for (side, corners, fault) in [
            (24, &[(1, 1), (12, 12)][..], "too close"),
            (24, &[(12, 1), (1, 12)], "too close"),
            (24, &[(1, 1), (14, 1)], "out of place"),
            (24, &[(0, 1), (13, 1)], "out of place"),
            (33, &[(1, 1), (13, 1)], "breaks the rules"),
            (24, &[(1, 1)], "no place"),
        ] {
            assert!(verdict(side, corners).unwrap_err().cause().contains(fault), "{corners:?}");
        }
    }
}
