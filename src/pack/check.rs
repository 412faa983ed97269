//! The check that every layout passes before a pixel is drawn. It shares no arithmetic with the algorithms.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Item, PageLayout, PageRules};
use crate::model::{Diagnostic, Rect, Size, fault};

pub(super) fn layout(items: &[Item], pages: &[PageLayout], rules: PageRules) -> Result<(), Diagnostic> {
    let mut placed = vec![false; items.len()];
    for page in pages {
        if !is_allowed_size(page.size, rules) {
            return Err(fault!("a page of {} breaks the rules for its size", page.size));
        }
        let mut rects = Vec::with_capacity(page.placements.len());
        for placement in &page.placements {
            let item = items[placement.tile];
            let rect = Rect::new(placement.x, placement.y, item.size.rotated_if(placement.rotated));
            if !is_allowed_place(rect, page.size, rules) || (placement.rotated && !item.may_rotate) {
                return Err(fault!("the sprite at {},{} is out of place", rect.x, rect.y));
            }
            placed[placement.tile] = true;
            rects.push(Rect { w: rect.w + rules.gap, h: rect.h + rules.gap, ..rect });
        }
        if let Some(rect) = first_overlap(rects) {
            return Err(fault!("the sprite at {},{} is too close to another", rect.x, rect.y));
        }
    }
    if placed.contains(&false) {
        return Err(fault!("a sprite has no place"));
    }
    Ok(())
}

fn is_allowed_size(page: Size, rules: PageRules) -> bool {
    let Size { w, h } = page;
    page.fits(rules.max) && is_allowed_side(w, rules) && is_allowed_side(h, rules) && (!rules.square || w == h)
}

fn is_allowed_side(side: u32, rules: PageRules) -> bool {
    side.is_multiple_of(rules.align) && (!rules.pot || side.is_power_of_two())
}

fn is_allowed_place(rect: Rect, page: Size, rules: PageRules) -> bool {
    let is_inside = rect.x.min(rect.y) >= rules.border
        && Size::new(rect.right() + rules.border, rect.bottom() + rules.border).fits(page);
    is_inside && rect.x.is_multiple_of(rules.align) && rect.y.is_multiple_of(rules.align)
}

/// Sweeps a line down the page and keeps the spans that it crosses.
fn first_overlap(mut rects: Vec<Rect>) -> Option<Rect> {
    rects.sort_unstable_by_key(|rect| rect.y);
    let mut right_by_left = BTreeMap::new();
    let mut endings = BinaryHeap::new();
    for rect in rects {
        while let Some(&Reverse((bottom, left))) = endings.peek()
            && bottom <= rect.y
        {
            right_by_left.remove(&left);
            endings.pop();
        }
        if right_by_left.range(..rect.right()).next_back().is_some_and(|(_, &right)| right > rect.x) {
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
        let rules = PageRules { max: Size::new(32, 32), gap: 2, border: 1, align: 1, pot: false, square: false };
        let items = [Item { size: Size::new(10, 10), may_rotate: false }; 2];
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
