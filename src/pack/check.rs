//! The check that every layout passes before a pixel is drawn. It shares no arithmetic with the algorithms.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Item, PageLayout, PageRules};
use crate::model::{Rect, Size};

pub(super) fn layout(items: &[Item], pages: &[PageLayout], frame: PageRules) -> Result<(), String> {
    let mut placed = vec![false; items.len()];
    for page in pages {
        let Size { w, h } = page.size;
        let aligned = |value: u32| value.is_multiple_of(frame.align);
        let allowed = |side: u32| aligned(side) && (!frame.pot || side.is_power_of_two());
        if !(page.size.fits(frame.max) && allowed(w) && allowed(h) && (!frame.square || w == h)) {
            return Err(format!("a page of {} breaks the rules for its size", page.size));
        }
        let mut rects = Vec::with_capacity(page.placements.len());
        for placement in &page.placements {
            let item = items[placement.item];
            let rect = Rect::new(placement.x, placement.y, item.size.rotated_if(placement.rotated));
            let inside = rect.x.min(rect.y) >= frame.border
                && Size::new(rect.right() + frame.border, rect.bottom() + frame.border).fits(page.size);
            if !(inside && aligned(rect.x) && aligned(rect.y) && (item.may_rotate || !placement.rotated)) {
                return Err(format!("the sprite at {},{} is out of place", rect.x, rect.y));
            }
            placed[placement.item] = true;
            rects.push(Rect { w: rect.w + frame.gap, h: rect.h + frame.gap, ..rect });
        }
        if let Some(rect) = first_overlap(rects) {
            return Err(format!("the sprite at {},{} is too close to another", rect.x, rect.y));
        }
    }
    if placed.contains(&false) { Err("a sprite has no place".into()) } else { Ok(()) }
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
    use crate::pack::Placement;

    #[test]
    fn each_kind_of_bad_layout_is_caught() {
        let frame = PageRules { max: Size::new(32, 32), gap: 2, border: 1, align: 1, pot: false, square: false };
        let items = [Item { size: Size::new(10, 10), may_rotate: false }; 2];
        let verdict = |side, corners: &[(u32, u32)]| {
            let placements = corners.iter().enumerate().map(|(item, &(x, y))| Placement { item, x, y, rotated: false });
            layout(&items, &[PageLayout { size: Size::new(side, side), placements: placements.collect() }], frame)
        };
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
            assert!(verdict(side, corners).unwrap_err().contains(fault), "{corners:?}");
        }
    }
}
