//! The parts that keep track of space: the page rules, one pass of the skyline, free space and occupancy.

use proptest::prelude::*;

use super::{any_items, any_rules, are_apart, items, rules, seeded};
use crate::model::{PageId, Rect, Size, TileId};
use crate::pack::cell::Cell;
use crate::pack::fit_index::{FitIndex, Order};
use crate::pack::free_space::{Cost, FreeSpace};
use crate::pack::size_classes::SizeClasses;
use crate::pack::skyline::{Board, Tuning};
use crate::pack::{Occupancy, PageRules};

fn rect(x: u32, y: u32, w: u32, h: u32) -> Rect {
    Rect { x, y, w, h }
}

/// A rectangle within a square of 40.
fn any_rect() -> impl Strategy<Value = Rect> {
    (0..28_u32, 0..28_u32, 1..=12_u32, 1..=12_u32).prop_map(|(x, y, w, h)| rect(x, y, w, h))
}

#[test]
fn the_largest_page_is_rounded_down_to_obey_each_rule() {
    let plain = rules(100, 50);
    assert_eq!(plain.largest(), Size::new(100, 50));
    assert_eq!(PageRules { align: 8, side_multiple: 8, ..plain }.largest(), Size::new(96, 48));
    assert_eq!(PageRules { pot: true, ..plain }.largest(), Size::new(64, 32));
    assert_eq!(PageRules { square: true, ..plain }.largest(), Size::new(50, 50));
}

#[test]
fn the_page_around_sprites_is_rounded_up_to_obey_each_rule() {
    let plain = PageRules { border: 1, ..rules(100, 100) };
    let extent = Size::new(32, 10);
    assert_eq!(plain.page_around(extent), Size::new(33, 11));
    assert_eq!(PageRules { align: 4, side_multiple: 4, ..plain }.page_around(extent), Size::new(36, 12));
    assert_eq!(PageRules { pot: true, ..plain }.page_around(extent), Size::new(64, 16));
    assert_eq!(PageRules { square: true, ..plain }.page_around(extent), Size::new(33, 33));
}

#[test]
fn cells_hold_the_gap_and_start_at_the_first_aligned_pixel_past_the_border() {
    let rules = PageRules { gap: 2, border: 1, align: 4, side_multiple: 4, ..rules(32, 32) };
    assert_eq!([rules.position(0), rules.position(2)], [4, 12]);
    assert_eq!(rules.room(), Size::new(27, 27));
    assert_eq!(rules.cell(Size::new(6, 7)), Size::new(2, 3));
    assert_eq!(rules.footprint(4, 8, Size::new(6, 7)), rect(4, 8, 8, 12));
    assert_eq!(rules.capacity(rules.max), Size::new(7, 7));
    assert_eq!(PageRules { border: 20, ..rules }.capacity(rules.max), Size::new(0, 0));
}

#[test]
fn free_space_fills_a_hole_then_lengthens_the_page_and_widens_it_last() {
    let kept = vec![rect(0, 0, 20, 10), rect(0, 10, 10, 10)];
    let space = FreeSpace::around(kept, Size::new(20, 20), Size::new(1, 1), rules(64, 64));
    let best = |w, h| space.best_candidate(items(&[(w, h)])[0]).map(|best| (best.x, best.y, best.cost));
    assert!(matches!(best(10, 10), Some((10, 10, Cost::Hole { area: 100 }))));
    assert!(matches!(best(15, 10), Some((0, 20, Cost::Longer { by: 10, .. }))));
    assert!(matches!(best(30, 10), Some((0, 20, Cost::Reshaped { .. }))));
    assert!(best(60, 60).is_none());
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_room_is_what_just_fills_the_largest_page(rules in any_rules()) {
        let room = rules.room();
        let start = rules.position(0);
        prop_assert_eq!(rules.page_around(Size::new(start + room.w, start + room.h)), rules.largest());
        prop_assert!(!rules.page_around(Size::new(start + room.w + 1, start + room.h)).fits(rules.max));
    }

    #[test]
    fn a_pass_of_the_skyline_divides_the_page_into_cells_and_holes(items in any_items(), side in 24..80_u32) {
        let mut cells = Vec::new();
        for (tile, item) in TileId::of_each(&items) {
            cells.push(Cell { tile, size: item.size, may_rotate: item.may_rotate });
        }
        let classes = SizeClasses::new(&cells);
        let mut index = FitIndex::new(&classes, Order::Height);
        let mut board = Board::default();
        let page = Size::new(side, side);
        let unplaced = board.pack(&classes, &mut index, page, Tuning::usual(&classes));
        board.close();

        let mut rects = board.holes;
        let mut placed_area = 0;
        for placed in classes.placements(board.moves) {
            let size = items[placed.tile].size.rotated_if(placed.rotated);
            placed_area += size.area();
            rects.push(Rect::new(placed.x, placed.y, size));
        }
        prop_assert!(placed_area > 0);
        prop_assert_eq!(placed_area + unplaced, classes.area);
        prop_assert_eq!(rects.iter().map(|rect| rect.size().area()).sum::<u64>(), page.area());
        for (index, &rect) in rects.iter().enumerate() {
            prop_assert!(rect.right() <= side && rect.bottom() <= side);
            prop_assert!(rects[..index].iter().all(|&other| are_apart(rect, other, 0)));
        }
    }

    #[test]
    fn free_space_has_a_place_exactly_when_there_is_one(
        kept in prop::collection::vec(any_rect(), 0..16),
        w in 1..30_u32,
        h in 1..30_u32,
    ) {
        let page = Size::new(40, 40);
        let space = FreeSpace::around(kept.clone(), page, Size::new(1, 1), rules(page.w, page.h));
        let is_free = |x, y| {
            x + w <= page.w && y + h <= page.h && kept.iter().all(|&other| are_apart(rect(x, y, w, h), other, 0))
        };
        match space.best_candidate(items(&[(w, h)])[0]) {
            Some(best) => prop_assert!(is_free(best.x, best.y)),
            None => prop_assert!((0..page.h).all(|y| (0..page.w).all(|x| !is_free(x, y)))),
        }
    }

    #[test]
    fn occupancy_agrees_with_comparing_every_pair(
        wanted in prop::collection::vec((0..2_usize, any_rect()), 1..30),
        usual_area in 0..200_u64,
    ) {
        let mut occupancy = Occupancy::new(usual_area);
        let mut taken = [Vec::new(), Vec::new()];
        for (page, rect) in wanted {
            let is_free = taken[page].iter().all(|&other| are_apart(rect, other, 0));
            prop_assert_eq!(occupancy.is_free(PageId(page), rect), is_free);
            prop_assert_eq!(occupancy.take(PageId(page), rect), is_free);
            if is_free {
                taken[page].push(rect);
            }
        }
    }
}
